//! What `object.name` means, for each kind of object.

use smallvec::SmallVec;

use crate::extract::facts::{Def, Flags, Kind};
use crate::lang::{Family, Steps};
use crate::resolve::db::{DefRef, FileId, Key, NamespaceId, Word};
use crate::resolve::lang::{auto_imports, components, javascript, jvm, python, rust};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{
    Candidate, Candidates, Found, Label, Layer, NameUse, Owner, Ty, TypeList, last_segment,
};

/// How many wrappers, such as `Rc<Box<T>>`, are looked through.
const MAX_DEREFS: usize = 4;
/// A library's name stops growing here, however long a chain of calls on it is.
const MAX_LABEL_BYTES: usize = 200;

impl Resolver<'_> {
    /// `from` is the file that asks, which decides what is visible.
    pub fn member(&mut self, object: Ty, word: Word, used_as: NameUse, from: FileId) -> Found {
        if !object.is_known() {
            return Found::Nothing;
        }
        let asker = if matches!(object, Ty::Namespace(_)) { from } else { self.file };
        let key = (object, word.key, used_as, asker);
        let compute = |this: &mut Self| this.find_member(object, word, used_as, from);
        self.memoize(|memo| &mut memo.members, key, Found::Nothing, compute)
    }

    fn find_member(&mut self, object: Ty, word: Word, used_as: NameUse, from: FileId) -> Found {
        match object {
            Ty::Module(module) => self.module_member(module, word, used_as),
            Ty::Folder(folder) => {
                let folder = self.types.text(folder);
                python::submodule(self, &folder, word).unwrap_or(Found::Nothing)
            }
            Ty::Namespace(namespace) => self.member_of_namespace(namespace, word, used_as, from),
            Ty::Union(_) => {
                let members = self.types.alternatives(object).into_iter();
                let found: SmallVec<[_; 4]> =
                    members.map(|ty| self.member(ty, word, used_as, from)).collect();
                found.iter().find_map(|found| found.defined()).unwrap_or(found[0])
            }
            Ty::Tuple(_) if let Ok(position) = word.text.parse() => {
                Found::Value(self.types.part(object, position))
            }
            Ty::Tuple(items) => {
                let list = self.tuple_as_list(items);
                self.member(list, word, used_as, from)
            }
            Ty::Instance(def, _) | Ty::This(def, _) if let Ok(position) = word.text.parse() => {
                Found::Value(self.payload(def, object, position))
            }
            _ if self.family == Family::JavaScript
                && let Some(found) = components::member(self, object, word, used_as) =>
            {
                found
            }
            _ => self.member_of_type(object, word, used_as),
        }
    }

    fn member_of_namespace(
        &mut self,
        namespace: NamespaceId,
        word: Word,
        used_as: NameUse,
        from: FileId,
    ) -> Found {
        if let Some(found) = self.in_namespace(namespace, word, used_as, from).some() {
            return found;
        }
        match namespace.name() {
            "" if self.rules.ambient_names => Found::Value(self.types.external(word.text)),
            "" => Found::Nothing,
            // Libraries share leading packages, such as `org`, with the project.
            name => self.library_member(name, word, used_as),
        }
    }

    fn member_of_type(&mut self, object: Ty, word: Word, used_as: NameUse) -> Found {
        let mut current = object;
        let mut library = None;
        for _ in 0..MAX_DEREFS {
            let layers = match current {
                Ty::Super(class) => self.super_layers(class),
                _ => self.layers(current).to_vec(),
            };
            if let Some(found) = self.in_layers(current, &layers, word, used_as) {
                return found;
            }
            library = self.library_among(&layers);
            if !self.rules.is_rust() {
                break;
            }
            match rust::deref_target(self, current, word) {
                Some(inner) if inner.is_known() => current = inner,
                // What the wrapper holds is unknown, and may well have the member.
                Some(_) => return Found::Nothing,
                None => break,
            }
        }
        // An instance of Vue, or the context of Nuxt, has what plugins add.
        if library.is_some()
            && self.family == Family::JavaScript
            && word.text.starts_with('$')
            && let Some(found) = auto_imports::instance_property(self, self.file, word)
        {
            return found;
        }
        let universal = self.universal_member(object, current, word, used_as);
        let extension = universal.or_else(|| self.named_extension(object, word, used_as));
        let library = library.filter(|_| !self.may_be_extended(object, word));
        match (extension, library) {
            (Some(found), _) => found,
            (None, Some(name)) => self.library_member(&self.types.text(name), word, used_as),
            (None, None) => Found::Nothing,
        }
    }

    /// A member that one of `layers` declares or implies.
    fn in_layers(
        &mut self,
        object: Ty,
        layers: &[Layer],
        word: Word,
        used_as: NameUse,
    ) -> Option<Found> {
        if let Some(found) = self.search(object, layers, word, used_as).some() {
            return Some(found);
        }
        if self.family == Family::Jvm
            && let Some(found) = jvm::accessor(self, object, layers, word, used_as)
        {
            return Some(found);
        }
        if let Some(method) = &self.rules.member_method
            && !word.text.starts_with(['_', '['])
            && let Found::Defs(any) = self.search(object, layers, self.word(method), used_as)
        {
            return Some(Found::Value(self.result_without_arguments(self.types.first(any))));
        }
        // An object has the members of a module that is spread into it.
        let mut modules = layers.iter().filter(|layer| matches!(layer.ty, Ty::Module(_)));
        modules.find_map(|layer| self.member(layer.ty, word, used_as, self.file).some())
    }

    /// A member that is added to every type. `layer` is `object`, or what that wraps.
    fn universal_member(
        &mut self,
        object: Ty,
        layer: Ty,
        word: Word,
        used_as: NameUse,
    ) -> Option<Found> {
        let any = Owner::Any(self.family);
        let mut layers = vec![Layer { ty: layer, block: None }];
        self.add_blocks(layer, any, &mut layers);
        let attached = self.program.attached(any, word.key).into_iter();
        let mut attached: Candidates =
            attached.map(|def| Candidate { def, receiver: object, layer }).collect();
        self.keep_visible_extensions(&mut attached);
        let in_blocks = self.search(object, &layers[1..], word, used_as).some();
        in_blocks.or(self.types.found(&attached).some())
    }

    fn super_layers(&mut self, class: DefRef) -> Vec<Layer> {
        let own = self.own_instance(class);
        let layers = self.layers(own);
        layers.iter().filter(|layer| layer.ty != own).copied().collect()
    }

    /// The name of a library's type that may have the members that the project does not declare.
    pub fn library_among(&mut self, layers: &[Layer]) -> Option<Label> {
        let program = self.program;

        let is_open = |layer: &&Layer| match layer.ty.nominal() {
            Some((def, _)) => {
                program.is_library(def.file)
                    && program[def].kind != Kind::TypeParameter
                    && !self.is_root_class(def)
            }
            None => true,
        };
        match layers.iter().find(is_open)?.ty {
            Ty::External(label) => Some(label),
            Ty::Instance(def, _) if let Some(name) = self.installed_name(def) => {
                Some(self.types.label(&name))
            }
            Ty::Instance(def, _) => Some(self.types.label(program.word_of(def).text)),
            _ => Some(self.types.label("function")),
        }
    }

    /// The definitions of a name in the first layer that has it, with its overloads in the others.
    pub fn search(
        &mut self,
        receiver: Ty,
        layers: &[Layer],
        word: Word,
        used_as: NameUse,
    ) -> Found {
        let program = self.program;
        let mut found = Candidates::new();
        for &layer in layers {
            if found.first().is_some_and(|&first| self.hides(first, layer, word, used_as)) {
                break;
            }
            let declared = layer.block.into_iter().flat_map(|block| {
                let named =
                    program[block].body.map(|body| program.named(block.with(body), word.key));
                named.into_iter().flatten().map(move |&id| block.with(id))
            });
            let is_first_block = layer.block == layer.ty.class_def();
            let owner = self.as_owner(layer.ty).filter(|_| is_first_block);
            let attached = owner.map(|owner| program.attached(owner, word.key));
            let defs = declared.chain(attached.into_iter().flatten());
            let candidates = defs.map(|def| Candidate { def, receiver, layer: layer.ty });
            found.extend(candidates.filter(|&candidate| self.is_reachable(candidate, used_as)));
        }
        // A class and its instances may each have a member of one name.
        if matches!(self.family, Family::JavaScript | Family::Ruby) {
            let is_static = |c: &Candidate| program[c.def].flags.contains(Flags::STATIC);
            let on_class = matches!(receiver, Ty::Class(..));
            let is_mixed = found.iter().any(is_static) && !found.iter().all(is_static);
            found.retain(|candidate| !is_mixed || is_static(candidate) == on_class);
        }
        found.sort_by_key(|candidate| program.platform_rank(self.file, candidate.def));
        self.keep_visible_extensions(&mut found);
        self.best_suited(&found, used_as)
    }

    /// Whether a member that has been found ends the search before `layer`.
    fn hides(&self, found: Candidate, layer: Layer, word: Word, used_as: NameUse) -> bool {
        let rules = self.rules;
        let Def { kind, flags, ty, .. } = self.program[found.def];
        let is_final = match used_as {
            _ if kind.is_callable() => !rules.overloads || word.key == Key::CONSTRUCTOR,
            NameUse::Callable => !rules.separate_functions && !rules.names_by_use,
            // An assignment in a subclass says less than the declaration in its base.
            _ => !flags.contains(Flags::MEMBER) || ty.is_some(),
        };
        // What a trait declares comes before what is implemented for all that have the trait.
        let is_of_trait = rules.is_rust() && self.program.is_in_interface(found.def);
        is_final && (found.layer != layer.ty || is_of_trait)
    }

    /// Whether a name in a class's body is one that `receiver.name` can mean.
    fn is_reachable(&self, member: Candidate, used_as: NameUse) -> bool {
        let fits = match self.program[member.def].kind {
            Kind::Import | Kind::Parameter => false,
            Kind::TypeParameter => used_as == NameUse::Type,
            kind if kind.is_variable() && used_as == NameUse::Callable => {
                !(self.rules.separate_functions && self.rules.names_by_use)
            }
            _ => true,
        };
        let is_withheld = self.family == Family::JavaScript
            && javascript::is_static_on_instance(self.program, member);
        fits && !is_withheld && self.suits(member.def, used_as)
    }

    /// A member of something in a library. The prelude describes those of the standard library.
    fn library_member(&mut self, owner: &str, word: Word, used_as: NameUse) -> Found {
        let name = match self.family {
            _ if owner.len() >= MAX_LABEL_BYTES => owner.to_owned(),
            Family::Rust | Family::C if !owner.contains('(') => format!("{owner}::{}", word.text),
            _ => format!("{owner}.{}", word.text),
        };
        let external = self.types.external(&name);
        if let Some(Found::Defs(defs)) = self.described_member(owner, word, used_as) {
            let candidates = self.types.candidates(defs);
            let from_library =
                |candidate: &Candidate| Candidate { receiver: external, ..*candidate };
            return self.types.found(&candidates.iter().map(from_library).collect::<Candidates>());
        }
        Found::Value(external)
    }

    /// What the prelude says of a name in a library's module.
    pub fn described_member(&mut self, owner: &str, word: Word, used_as: NameUse) -> Option<Found> {
        let top = owner.split(['.', ':', '/']).next().unwrap_or(owner);
        let is_module = !last_segment(owner).starts_with(char::is_uppercase) || top == "System";
        if !is_module || owner.contains('(') {
            return None;
        }
        if self.rules.standard_modules.contains(top) {
            return self.in_prelude(word, used_as).defined();
        }
        if self.family != Family::JavaScript {
            return None;
        }
        let owner = auto_imports::described_as(owner);
        let mut preludes = self.program.preludes(self.family).iter();
        let module = preludes.find_map(|&prelude| self.declared_module(prelude, owner))?;
        self.member(Ty::Module(module), word, used_as, self.file).defined()
    }

    /// Calls each of `steps` in turn, without arguments.
    pub fn take_steps(&mut self, start: Ty, steps: &Steps) -> Ty {
        let steps = steps.0.iter();
        steps.fold(start, |ty, step| self.step(ty, self.word(&step.method), step.optional))
    }

    pub fn step(&mut self, object: Ty, method: Word, optional: bool) -> Ty {
        let mut results = SmallVec::<[Ty; 2]>::new();
        for ty in self.types.alternatives(object) {
            results.push(match (ty, self.member(ty, method, NameUse::Callable, self.file)) {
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

    /// The language's own list, of any of these items.
    pub fn tuple_as_list(&mut self, items: TypeList) -> Ty {
        let item = self.types.union(&self.types.items(items));
        let class = self.rules.list_class.as_ref();
        class.map_or(Ty::Unknown, |class| self.builtin(self.word(class), &[item]))
    }

    /// An instance of a class of the prelude, or of a library's type that it does not describe.
    pub fn builtin(&mut self, class: Word, args: &[Ty]) -> Ty {
        match self.in_prelude(class, NameUse::Type) {
            Found::Defs(defs) => self.applied(self.types.first(defs), args),
            _ => self.types.external(class.text),
        }
    }
}
