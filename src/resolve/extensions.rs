//! Members that a type does not declare: extension functions, and the accessors by which Java and
//! Kotlin see each other's properties.

use super::db::{DefRef, ExprRef, Table, Word};
use super::layers::Layer;
use super::lookup::AT_END;
use super::members::Candidates;
use super::resolver::Resolver;
use super::types::{Candidate, Found, Ty, Want, last_segment};
use crate::extract::facts::{Flags, Form, Kind, ScopeId};
use crate::lang::Family;

impl Resolver<'_> {
    /// Whether an extension method is reached through the class that holds it, as a plain function.
    pub fn is_unbound(&self, method: Candidate) -> bool {
        let program = self.program;
        let holder = || program.holder(method.def).map(|holder| program.first_part(holder));
        program[method.def].flags.contains(Flags::STATIC | Flags::EXTENSION)
            && !matches!(method.layer, Ty::External(_))
            && method.layer.nominal().is_none_or(|(class, _)| Some(class) == holder())
    }

    /// Whether a method is so unfit for a call that a library's among `layers` must be meant.
    pub fn yields_to_library(
        &mut self,
        method: Candidate,
        call: ExprRef,
        layers: &[Layer],
    ) -> bool {
        let program = self.program;
        let is_library_class = |layer: &Layer| match layer.ty {
            // By convention, the interfaces of .NET are named so.
            Ty::External(label) => {
                !matches!(last_segment(&self.types.text(label)).as_bytes(), [b'I', b'A'..=b'Z', ..])
            }
            _ => layer.block.is_some_and(|block| {
                program.is_prelude(block.file)
                    && program[block].kind == Kind::Class
                    && self.rules.root_class.as_deref() != Some(program.word_of(block).text)
            }),
        };
        let is_extension = program[method.def].flags.contains(Flags::EXTENSION);
        let heeds_types = match self.family {
            Family::CSharp => is_extension || layers.iter().any(is_library_class),
            _ => !self.rules.labels,
        };
        let arguments = self.arguments(call);
        !if heeds_types { self.accepts(method, call) } else { self.takes(method, &arguments) }
    }

    /// An extension never hides a member, and counts only in the files that see it.
    pub fn sift_extensions(&mut self, candidates: &mut Candidates) {
        let program = self.program;
        let is_extension =
            |candidate: &Candidate| program[candidate.def].flags.contains(Flags::EXTENSION);
        candidates
            .retain(|c| !is_extension(c) || self.is_unbound(*c) || self.sees_extension(c.def));
        let distance = |c: &Candidate| (program.is_prelude(c.def.file), c.def.file != self.file);
        candidates.sort_by_key(|c| is_extension(c).then(|| distance(c)));
    }

    fn sees_extension(&mut self, def: DefRef) -> bool {
        let (program, here) = (self.program, self.file);
        let holder = program.holder(def).filter(|&holder| program[holder].kind.is_class_like());
        let (named, want) = match holder {
            _ if self.rules.ignores_extensions => return false,
            _ if def.file == here || program.is_prelude(def.file) => return true,
            Some(class) if program[def].flags.contains(Flags::STATIC) => (class, Want::Type),
            // A class's own extensions are seen wherever that class is a receiver.
            Some(_) => return !program[def].flags.contains(Flags::PRIVATE),
            None if program[def].kind.is_callable() => (def, Want::Callable),
            None => (def, Want::Value),
        };
        let innermost = program[here].spaces.keys().max().copied().unwrap_or(ScopeId::FILE);
        let Found::Defs(seen) =
            self.lookup(here.at(innermost), AT_END, program.word_of(named), want)
        else {
            return false;
        };
        let first_part = |def| program.first_part(def);
        self.types.candidates(seen).iter().any(|seen| first_part(seen.def) == first_part(named))
    }

    /// What a library's types extend is not known. A file that imports or declares an extension of
    /// one by name is taken to mean it.
    pub fn named_extension(&mut self, object: Ty, word: Word, want: Want) -> Option<Found> {
        let Ty::External(label) = object else { return None };
        self.rules.receiver_class.as_ref().filter(|_| want != Want::Type)?;
        let (program, here) = (self.program, self.file);
        let scope = program[here].spaces.keys().max().copied().unwrap_or(ScopeId::FILE);
        let named = self.visible(here.at(scope), (AT_END, true), word, want);
        let Found::Defs(named) = self.settle(&named, want) else { return None };
        let is_result = self.types.text(label).ends_with(')');
        let mut fitting = Candidates::new();
        for &Candidate { def, .. } in self.types.candidates(named).iter() {
            let Some(owner) = program[def].owner else { continue };
            let layer = self.type_of(def.with(owner));
            // What a library returns may also be a string or a list.
            if layer.nominal().is_none_or(|(class, _)| is_result && program.is_prelude(class.file))
            {
                fitting.push(Candidate { def, receiver: layer, layer });
            }
        }
        // With extensions of several types, the name does not tell which is meant.
        let first = fitting.first()?.layer;
        fitting.iter().all(|other| other.layer == first).then(|| self.types.found(&fitting))
    }

    /// Whether `object` is a library's value of unknown type, and the file sees an extension method
    /// of this name.
    pub fn may_be_extended(&mut self, object: Ty, word: Word) -> bool {
        let (program, Ty::External(label)) = (self.program, object) else { return false };
        if self.rules.receiver_class.is_some() {
            let scope = program[self.file].spaces.keys().max().copied().unwrap_or(ScopeId::FILE);
            let seen = self.lookup(self.file.at(scope), AT_END, word, Want::Callable);
            let Found::Defs(seen) = seen else { return false };
            return self.types.candidates(seen).iter().any(|&Candidate { def, .. }| {
                program[def].flags.contains(Flags::EXTENSION) && !program.is_prelude(def.file)
            });
        }
        if !self.types.text(label).contains(['.', '(']) {
            return false;
        }
        if self.family == Family::CSharp {
            let mut methods = program.defs(Table::ExtensionMethods(self.family, word.key));
            return methods.any(|method| self.sees_extension(method));
        }
        program.has(Table::LibraryExtensions(self.family, word.key))
    }

    /// The functions outside any class that a call means when none of `members` can take it.
    pub fn past_members(&mut self, call: ExprRef, members: &[Candidate]) -> Option<Candidates> {
        let (program, first) = (self.program, *members.first()?);
        let Form::Call { callee, .. } = program[call].form else { return None };
        program[call.file].rules.receiver_class.as_ref()?;
        let is_passed = |member: &Candidate| {
            member.layer.is_known()
                && !program.is_prelude(member.def.file)
                && !self.accepts(*member, call)
        };
        if !members.iter().all(is_passed) {
            return None;
        }
        let scope = program[call.file].spaces.keys().max().copied().unwrap_or(ScopeId::FILE);
        let outer =
            self.lookup(call.with(scope), AT_END, program.word_of(first.def), Want::Callable);
        let Found::Defs(outer) = outer else { return None };
        let is_bare = matches!(program[call.with(callee)].form, Form::Name(_));
        let mut fitting = Candidates::new();
        for &plain in self.types.candidates(outer).iter() {
            let candidate = match program[plain.def].owner {
                Some(_) => {
                    Candidate { def: plain.def, receiver: first.receiver, layer: first.receiver }
                }
                None if is_bare && program[plain.def].kind.is_callable() => plain,
                None => continue,
            };
            fitting.extend(self.accepts(candidate, call).then_some(candidate));
        }
        Some(fitting).filter(|fitting| !fitting.is_empty())
    }

    /// Java's `getName()` and Kotlin's `name` are one property.
    pub fn accessor(
        &mut self,
        object: Ty,
        layers: &[Layer],
        word: Word,
        want: Want,
    ) -> Option<Found> {
        let prefix = self.rules.getter_prefix.as_deref()?;
        if want == Want::Callable {
            let (first, rest) = word.text.strip_prefix(prefix)?.split_at_checked(1)?;
            let name = format!("{}{rest}", first.to_lowercase());
            let property = self.search(object, layers, self.word(&name), Want::Value).some()?;
            let ty = self.value_of(property);
            return Some(Found::Value(Ty::Signature(self.types.list(&[ty]))));
        }
        let is_read = want == Want::Value
            && !self.rules.separate_functions
            && word.text.starts_with(char::is_lowercase);
        let (first, rest) = word.text.split_at_checked(1).filter(|_| is_read)?;
        let name = format!("{prefix}{}{rest}", first.to_uppercase());
        let Found::Defs(getters) = self.search(object, layers, self.word(&name), Want::Callable)
        else {
            return None;
        };
        Some(Found::Value(self.result_without_arguments(self.types.first(getters))))
    }
}
