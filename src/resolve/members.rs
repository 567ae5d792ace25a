//! What `object.name` means, for each kind of object.

use smallvec::SmallVec;

use super::attach::Owner;
use super::db::{DefRef, FileId, Key, Word};
use super::layers::Layer;
use super::resolver::Resolver;
use super::types::{Candidate, Found, Label, Ty, Want, last_segment};
use crate::extract::facts::{Def, DefId, Flags, Kind, ScopeId};
use crate::lang::{Family, Steps};

pub type Candidates = SmallVec<[Candidate; 2]>;

/// How many wrappers, such as `Rc<Box<T>>`, are looked through.
const MAX_DEREFS: usize = 4;
/// A library's name stops growing here, however long a chain of calls on it is.
const MAX_LABEL_BYTES: usize = 200;

impl Resolver<'_> {
    /// `from` is the file that asks, which decides what is visible.
    pub fn member(&mut self, object: Ty, word: Word, want: Want, from: FileId) -> Found {
        if !object.is_known() {
            return Found::Nothing;
        }
        let asker = if matches!(object, Ty::Space(_)) { from } else { self.file };
        let key = (object, word.key, want, asker);
        self.remember(
            |m| &mut m.members,
            key,
            Found::Nothing,
            |this| match object {
                Ty::Module(module) => this.module_member(module, word, want),
                Ty::Folder(folder) => {
                    let folder = this.types.text(folder);
                    this.submodule(&folder, word).unwrap_or(Found::Nothing)
                }
                Ty::Space(space) => {
                    this.in_space(space, word, want, from).some().unwrap_or_else(|| {
                        // Libraries share leading packages, such as `org`, with the project.
                        let name = space.name();
                        match name.is_empty() {
                            true if this.rules.ambient_names => {
                                Found::Value(this.types.external(word.text))
                            }
                            true => Found::Nothing,
                            false => this.library_member(name, word, want),
                        }
                    })
                }
                Ty::Union(_) => {
                    let members = this.types.alternatives(object).into_iter();
                    let found: SmallVec<[_; 4]> =
                        members.map(|ty| this.member(ty, word, want, from)).collect();
                    found.iter().find_map(|found| found.defined()).unwrap_or(found[0])
                }
                Ty::Tuple(items) => match word.text.parse::<usize>() {
                    Ok(at) => Found::Value(
                        this.types.items(items).get(at).copied().unwrap_or(Ty::Unknown),
                    ),
                    Err(_) => {
                        let item = this.types.union(&this.types.items(items));
                        let list = this.list_of(item);
                        this.member(list, word, want, from)
                    }
                },
                Ty::Instance(def, _) | Ty::This(def, _) if let Ok(position) = word.text.parse() => {
                    Found::Value(this.payload(def, object, position))
                }
                _ => this.member_of_type(object, word, want),
            },
        )
    }

    fn member_of_type(&mut self, object: Ty, word: Word, want: Want) -> Found {
        let mut current = object;
        let mut library = None;
        for _ in 0..MAX_DEREFS {
            let layers = match current {
                Ty::Super(class) => self.super_layers(class),
                _ => self.layers(current).to_vec(),
            };
            let declared = self.search(current, &layers, word, want).some();
            if let Some(found) = declared.or_else(|| self.accessor(current, &layers, word, want)) {
                return found;
            }
            if let Some(method) = &self.rules.member_method
                && !word.text.starts_with(['_', '['])
                && let Found::Defs(any) = self.search(current, &layers, self.word(method), want)
            {
                return Found::Value(self.result_without_arguments(self.types.first(any)));
            }
            // An object has the members of a module that is spread into it.
            let modules = layers.iter().filter(|layer| matches!(layer.ty, Ty::Module(_)));
            let mut spread = modules.map(|layer| self.member(layer.ty, word, want, self.file));
            if let Some(found) = spread.find_map(Found::some) {
                return found;
            }
            library = self.library_among(&layers);
            let is_deref = self.rules.deref.0.iter().any(|step| step.method == word.text);
            if self.rules.deref.0.is_empty()
                || is_deref
                || matches!(current, Ty::Class(..) | Ty::External(_))
            {
                break;
            }
            let inner = self.take_steps(current, &self.rules.deref);
            let wraps = self.member(
                current,
                self.word(&self.rules.deref.0[0].method),
                Want::Callable,
                self.file,
            );
            match inner.known() {
                _ if !matches!(wraps, Found::Defs(_)) => break,
                Some(inner) => current = inner,
                // What the wrapper holds is unknown, and may well have the member.
                None => return Found::Nothing,
            }
        }
        let mut layers = vec![Layer { ty: current, block: None }];
        let any = Owner::Any(self.family);
        self.add_blocks(current, any, &mut layers);
        let attached = self.program.attached(any, word.key).into_iter();
        let mut attached: Candidates =
            attached.map(|def| Candidate { def, receiver: object, layer: current }).collect();
        self.sift_extensions(&mut attached);
        let universal = self.search(object, &layers[1..], word, want).some();
        let universal = universal.or(self.types.found(&attached).some());
        let universal = universal.or_else(|| self.named_extension(object, word, want));
        let library = library.filter(|_| !self.may_be_extended(object, word));
        let in_library =
            || library.map(|name| self.library_member(&self.types.text(name), word, want));
        universal.or_else(in_library).unwrap_or(Found::Nothing)
    }

    /// TypeScript merges a namespace into the class, function or namespace of the same name.
    pub fn merged_member(&mut self, object: Ty, word: Word, want: Want) -> Option<Found> {
        let program = self.program;
        let def = match object {
            _ if self.family != Family::JavaScript => return None,
            Ty::Class(def, _) | Ty::Module(def) => def,
            Ty::Callable(overloads) => self.types.first(overloads).def,
            _ => return None,
        };
        // CommonJS hangs further exports on the class or the function that a file exports whole.
        let (file, unit) = (Ty::Module(def.with(DefId::FILE)), &program[def.file]);
        let is_export = |&id: &DefId| unit.facts[id].flags.contains(Flags::OUTWARD);
        if program.named(def.with(ScopeId::FILE), word.key).iter().any(is_export)
            && let Some(whole) = self.whole_export(file, Want::Value)
            && self.value_of(whole) == object
        {
            return self.member(file, word, want, self.file).some();
        }
        let namesakes = program.named(def.with(program[def].scope), program.word_of(def).key);
        let others = namesakes.iter().map(|&id| def.with(id));
        let mut namespaces = others.filter(|&d| d != def && program[d].kind == Kind::Module);
        namespaces.find_map(|d| self.member(Ty::Module(d), word, want, self.file).some())
    }

    fn super_layers(&mut self, class: DefRef) -> Vec<Layer> {
        let own = self.own_instance(class);
        let layers = self.layers(own);
        layers.iter().filter(|layer| layer.ty != own).copied().collect()
    }

    /// The name of a library's type that may have the members that the project does not declare.
    pub fn library_among(&mut self, layers: &[Layer]) -> Option<Label> {
        let program = self.program;
        let is_root = |def| self.rules.root_class.as_deref() == Some(program.word_of(def).text);
        let is_open = |layer: &&Layer| match layer.ty.nominal() {
            Some((def, _)) => {
                program.is_prelude(def.file)
                    && program[def].kind != Kind::TypeParameter
                    && !is_root(def)
            }
            None => true,
        };
        match layers.iter().find(is_open)?.ty {
            Ty::External(label) => Some(label),
            Ty::Instance(def, _) => Some(self.types.label(program.word_of(def).text)),
            _ => Some(self.types.label("function")),
        }
    }

    /// The definitions of a name in the first layer that has it, with its overloads in the others.
    pub fn search(&mut self, receiver: Ty, layers: &[Layer], word: Word, want: Want) -> Found {
        let program = self.program;
        let mut found = Candidates::new();
        for &layer in layers {
            if found.first().is_some_and(|&first| self.hides(first, layer, word, want)) {
                break;
            }
            let declared = layer.block.into_iter().flat_map(|block| {
                let named =
                    program[block].body.map(|body| program.named(block.with(body), word.key));
                named.into_iter().flatten().map(move |&id| block.with(id))
            });
            let is_first_block = layer.block == layer.ty.nominal().map(|(def, _)| def);
            let owner = self.as_owner(layer.ty).filter(|_| is_first_block);
            let attached = owner.map(|owner| program.attached(owner, word.key));
            let defs = declared.chain(attached.into_iter().flatten());
            let candidates = defs.map(|def| Candidate { def, receiver, layer: layer.ty });
            found.extend(candidates.filter(|&candidate| self.is_reachable(candidate, want)));
        }
        // A class and its instances may each have a member of one name.
        if matches!(self.family, Family::JavaScript | Family::Ruby) {
            let is_static = |c: &Candidate| program[c.def].flags.contains(Flags::STATIC);
            let on_class = matches!(receiver, Ty::Class(..));
            let is_mixed = found.iter().any(is_static) && !found.iter().all(is_static);
            found.retain(|candidate| !is_mixed || is_static(candidate) == on_class);
        }
        found.sort_by_key(|candidate| program.platform_rank(self.file, candidate.def));
        self.sift_extensions(&mut found);
        self.narrow(&found, want)
    }

    /// Whether a member that has been found ends the search before `layer`.
    fn hides(&self, found: Candidate, layer: Layer, word: Word, want: Want) -> bool {
        let (rules, Def { kind, flags, ty, .. }) = (self.rules, &self.program[found.def]);
        let is_final = match want {
            _ if kind.is_callable() => !rules.overloads || word.key == Key::CONSTRUCTOR,
            Want::Callable => !rules.separate_functions && !rules.names_by_use,
            // An assignment in a subclass says less than the declaration in its base.
            _ => !flags.contains(Flags::MEMBER) || ty.is_some(),
        };
        // What a trait declares comes before what is implemented for all that have the trait.
        let is_of_trait = rules.module_tree && self.program.is_in_interface(found.def);
        is_final && (found.layer != layer.ty || is_of_trait)
    }

    /// Whether a name in a class's body is one that `receiver.name` can mean.
    fn is_reachable(&self, Candidate { def, receiver, .. }: Candidate, want: Want) -> bool {
        let (program, rules) = (self.program, self.rules);
        let is_class = |def: DefRef| program[def].kind == Kind::Class;
        // In JavaScript an instance lacks the static members of its class.
        let is_withheld = self.family == Family::JavaScript
            && program[def].flags.contains(Flags::STATIC)
            && matches!(receiver, Ty::Instance(class, _) if is_class(class))
            && program.holder(def).is_some_and(is_class);
        let fits = match program[def].kind {
            Kind::Import | Kind::Parameter => false,
            Kind::TypeParameter => want == Want::Type,
            kind if kind.is_variable() && want == Want::Callable => {
                !(rules.separate_functions && rules.names_by_use)
            }
            _ => true,
        };
        fits && !is_withheld && self.suits(def, want)
    }

    /// A member of something in a library. The prelude describes those of the standard library.
    fn library_member(&mut self, owner: &str, word: Word, want: Want) -> Found {
        let name = match (owner.len() < MAX_LABEL_BYTES, self.family) {
            (false, _) => owner.to_owned(),
            (true, Family::Rust | Family::C) if !owner.contains('(') => {
                format!("{owner}::{}", word.text)
            }
            (true, _) => format!("{owner}.{}", word.text),
        };
        let external = self.types.external(&name);
        let top = owner.split(['.', ':', '/']).next().unwrap_or(owner);
        let is_module = !last_segment(owner).starts_with(char::is_uppercase) || top == "System";
        if self.rules.standard_modules.contains(top)
            && is_module
            && !owner.contains('(')
            && let Found::Defs(defs) = self.in_prelude(word, want)
        {
            let candidates = self.types.candidates(defs);
            let from_library =
                |candidate: &Candidate| Candidate { receiver: external, ..*candidate };
            return self.types.found(&candidates.iter().map(from_library).collect::<Candidates>());
        }
        Found::Value(external)
    }

    /// Calls each of `steps` in turn, without arguments.
    pub fn take_steps(&mut self, start: Ty, steps: &Steps) -> Ty {
        let steps = steps.0.iter();
        steps.fold(start, |ty, step| self.step(ty, self.word(&step.method), step.optional))
    }

    pub fn step(&mut self, object: Ty, method: Word, optional: bool) -> Ty {
        let mut results = SmallVec::<[Ty; 2]>::new();
        for ty in self.types.alternatives(object) {
            results.push(match (ty, self.member(ty, method, Want::Callable, self.file)) {
                // `List[int]` as a value is still the class.
                (Ty::Class(..), _)
                    if self.rules.types_are_values && method.text == "__getitem__" =>
                {
                    ty
                }
                (_, Found::Defs(defs)) => self.result_without_arguments(self.types.first(defs)),
                _ if optional => ty,
                _ => Ty::Unknown,
            });
        }
        self.types.union(&results)
    }

    /// The language's own list of `item`.
    pub fn list_of(&mut self, item: Ty) -> Ty {
        let class = self.rules.list_class.as_ref();
        class.map_or(Ty::Unknown, |class| self.builtin(self.word(class), &[item]))
    }

    /// An instance of a class of the prelude, or of a library's type that it does not describe.
    pub fn builtin(&mut self, class: Word, args: &[Ty]) -> Ty {
        match self.in_prelude(class, Want::Type) {
            Found::Defs(defs) => self.applied(self.types.first(defs), args),
            _ => self.types.external(class.text),
        }
    }
}
