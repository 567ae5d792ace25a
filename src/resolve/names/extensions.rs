//! Extension functions: members that a type does not declare.

use std::cmp::Reverse;

use crate::extract::facts::{Flags, Form};
use crate::resolve::db::{DefRef, ExprRef, Table, Word};
use crate::resolve::lang::csharp;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{AT_END, Candidate, Candidates, Found, Layer, NameUse, Ty, UseSite};
use crate::source::path;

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
        let heeds_types = if self.rules.is_csharp() {
            self.has_flag(method.def, Flags::EXTENSION)
                || layers.iter().any(|layer| csharp::is_library_class(self, layer))
        } else {
            !self.rules.is_swift()
        };
        let arguments = self.arguments(call);
        if heeds_types { !self.accepts(method, call) } else { !self.takes(method, &arguments) }
    }

    /// An extension never hides a member, and counts only in the files that see it.
    pub fn keep_visible_extensions(&mut self, candidates: &mut Candidates) {
        let program = self.program;
        let is_extension =
            |candidate: &Candidate| program[candidate.def].flags.contains(Flags::EXTENSION);
        candidates
            .retain(|c| !is_extension(c) || self.is_unbound(*c) || self.sees_extension(c.def));
        let distance = |c: &Candidate| {
            let is_prelude = program.is_prelude(c.def.file);
            (is_prelude, c.def.file != self.file, Reverse(self.closeness(c.def)))
        };
        candidates.sort_by_key(|c| is_extension(c).then(|| distance(c)));
    }

    /// The projects of a C# solution often each have an extension of one name, and mean their own.
    fn closeness(&self, def: DefRef) -> usize {
        let program = self.program;
        if !self.rules.is_csharp() || program.is_prelude(def.file) {
            return 0;
        }
        path::closeness(program.path(self.file), program.path(def.file))
    }

    pub fn sees_extension(&mut self, def: DefRef) -> bool {
        let program = self.program;
        let here = self.file;
        let holder = program.holder(def).filter(|&holder| program[holder].kind.is_class_like());
        let (named, used_as) = match holder {
            _ if self.rules.is_java() => return false,
            _ if def.file == here || program.is_prelude(def.file) => return true,
            Some(class) if program[def].flags.contains(Flags::STATIC) => (class, NameUse::Type),
            // A class's own extensions are seen wherever that class is a receiver.
            Some(_) => return !program[def].flags.contains(Flags::PRIVATE),
            None if program[def].kind.is_callable() => (def, NameUse::Callable),
            None => (def, NameUse::Value),
        };
        let scope = self.innermost_namespace(here);
        let Found::Defs(seen) = self.lookup(scope, AT_END, program.word_of(named), used_as) else {
            return false;
        };
        let first_part = |def| program.first_part(def);
        let seen = self.types.candidates(seen);
        // A class of the same name, in a project that lies further off, hides no extension.
        seen.iter().any(|seen| first_part(seen.def) == first_part(named))
            || seen.iter().all(|seen| self.closeness(seen.def) < self.closeness(def))
    }

    /// What a library's types extend is not known. A file that imports or declares an extension of
    /// one by name is taken to mean it.
    pub fn named_extension(&mut self, object: Ty, word: Word, used_as: NameUse) -> Option<Found> {
        let Ty::External(label) = object else { return None };
        self.rules.receiver_class.as_ref().filter(|_| used_as != NameUse::Type)?;
        let program = self.program;
        let named =
            self.visible(self.innermost_namespace(self.file), UseSite::OUTSIDE, word, used_as);
        let Found::Defs(named) = self.resolve_defs(&named, used_as) else { return None };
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
        let Ty::External(label) = object else { return false };
        let program = self.program;
        if self.rules.receiver_class.is_some() {
            let seen =
                self.lookup(self.innermost_namespace(self.file), AT_END, word, NameUse::Callable);
            let Found::Defs(seen) = seen else { return false };
            return self.types.candidates(seen).iter().any(|&Candidate { def, .. }| {
                program[def].flags.contains(Flags::EXTENSION) && !program.is_prelude(def.file)
            });
        }
        if !self.types.text(label).contains(['.', '(']) {
            return false;
        }
        if self.rules.is_csharp() {
            return csharp::sees_extension_method(self, word);
        }
        program.has(Table::LibraryExtensions(self.family, word.key))
    }

    /// The functions outside any class that a call means when none of `members` can take it.
    pub fn shadowed_functions(
        &mut self,
        call: ExprRef,
        members: &[Candidate],
    ) -> Option<Candidates> {
        let program = self.program;
        let first = *members.first()?;
        let Form::Call { callee, .. } = program[call].form else { return None };
        program[call.file].rules.receiver_class.as_ref()?;
        let is_passed = |member: &Candidate| {
            member.layer.is_known()
                && !program.is_library(member.def.file)
                && !self.accepts(*member, call)
        };
        if !members.iter().all(is_passed) {
            return None;
        }
        let scope = self.innermost_namespace(call.file);
        let outer = self.lookup(scope, AT_END, program.word_of(first.def), NameUse::Callable);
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
            if self.accepts(candidate, call) {
                fitting.push(candidate);
            }
        }
        Some(fitting).filter(|fitting| !fitting.is_empty())
    }
}
