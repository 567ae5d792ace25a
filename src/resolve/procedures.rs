//! Calls in a language like Fortran, where `f(x)` may be an element of an array, and one name may
//! stand for procedures of other names.

use rustc_hash::FxHashSet;

use super::calls::{Invocation, Target};
use super::db::{DefRef, ExprRef, In, Key, ScopeRef, SpaceId, Table, Word};
use super::lookup::AT_END;
use super::members::Candidates;
use super::resolver::Resolver;
use super::types::{Candidate, Found, Ty, Want};
use crate::extract::facts::{CallStyle, Def, Flags, Form, ImportId, Kind};

/// A generic binding names bindings, and those name procedures.
const MAX_FORWARDS: usize = 2;
/// The prelude's class of a pointer to a procedure.
const PROCEDURE: &str = "$procedure";

impl Resolver<'_> {
    pub fn call_or_subscript(
        &mut self,
        call: ExprRef,
        callee: ExprRef,
        found: Found,
    ) -> Invocation {
        let program = self.program;
        let has_range = self.arguments(call).iter().any(|argument| argument.is_spread);
        let ty = self.value_of(found);
        let variable = match found {
            Found::Defs(defs) => Some(self.types.first(defs)),
            _ => None,
        };
        let variable = variable.filter(|variable| program[variable.def].kind.is_variable());
        let Some(def) = variable.map(|variable| variable.def) else {
            return match has_range {
                true => Invocation::new(Target::Element, Ty::Unknown),
                false => {
                    let invocation = self.call_procedure(call, callee, ty);
                    self.unless_bodiless(invocation)
                }
            };
        };
        let Def { kind, value, .. } = program[def];
        let builtin = ty.nominal().filter(|(class, _)| program.is_prelude(class.file));
        let is_pointer = builtin.is_some_and(|(class, _)| program.word_of(class).text == PROCEDURE);
        let is_element = has_range || self.is_array(ty);
        let mut invocation = if is_pointer || (!is_element && kind == Kind::Parameter) {
            Invocation::new(Target::Unknown, if is_pointer { Ty::Unknown } else { ty })
        } else if !is_element && builtin.is_some() && kind == Kind::Variable && value.is_none() {
            // `real f` gives the result of a function that is defined elsewhere.
            let word = program.word_of(def);
            let root = SpaceId::root(self.family);
            let found = self.in_space(root, word, Want::Callable, def.file).some();
            let target = match found.map(|found| self.value_of(found)) {
                Some(Ty::Callable(defs)) => {
                    Target::Def { chosen: self.types.first(defs), rivals: Candidates::new() }
                }
                _ => Target::External(self.types.label(word.text)),
            };
            return Invocation::new(target, ty);
        } else {
            let element = self.subscripted(call, ty);
            Invocation::new(Target::Element, self.across_object(callee, element))
        };
        invocation.variable = variable;
        invocation
    }

    /// An interface whose body no file holds describes a library's procedure.
    fn unless_bodiless(&mut self, mut invocation: Invocation) -> Invocation {
        if let Target::Def { chosen: Candidate { def, .. }, ref rivals } = invocation.target
            && rivals.is_empty()
            && self.program[def].flags & (Flags::EXTERN | Flags::PARTIAL) == Flags::EXTERN
            && self.body_of(def) == def
        {
            invocation.target = Target::External(self.types.label(self.program.word_of(def).text));
        }
        invocation
    }

    fn call_procedure(&mut self, call: ExprRef, callee: ExprRef, named: Ty) -> Invocation {
        let program = self.program;
        let (generics, fallback) = self.generics(callee, named);
        let procedures = self.forwarded(&generics, 0);
        let arguments = self.arguments(call);
        let mut scored = Vec::new();
        for &procedure in &procedures {
            let shape = self.interface_of(procedure);
            let is_elemental = program[shape.def].flags.contains(Flags::VARIADIC);
            let takes = self.takes(shape, &arguments);
            let mut score = Some(0).filter(|_| takes);
            for (argument, parameter) in arguments.iter().zip(self.assign(shape, &arguments)) {
                let parameter = parameter.map_or(Ty::Unknown, |def| self.parameter_type(def));
                let points = self.agreement(parameter, argument.ty, is_elemental);
                score = score.zip(points).map(|(sum, points)| sum + points);
            }
            scored.push(((score, takes), procedure, shape));
        }
        let best = scored.iter().map(|&(score, ..)| score).max();
        scored.retain(|&(score, ..)| Some(score) == best);
        match scored.first() {
            Some(&((score, _), chosen, shape)) if score.is_some() || !fallback.is_known() => {
                let shape = Ty::Callable(self.types.overloads(&[shape]));
                let mut invocation = self.invoke(call, callee, shape, CallStyle::Plain);
                let rivals = scored[1..].iter().map(|&(_, rival, _)| rival).collect();
                invocation.target = Target::Def { chosen, rivals };
                invocation
            }
            _ => self.invoke(call, callee, fallback, CallStyle::Plain),
        }
    }

    /// Every generic that adds to the name which is called, and what it means if none of them fits.
    fn generics(&mut self, callee: ExprRef, named: Ty) -> (Candidates, Ty) {
        let (program, unit) = (self.program, &self.program[callee.file]);
        let is_forward = |found: &Candidate| program[found.def].flags.contains(Flags::FORWARD);
        let mut generics = Candidates::new();
        if let Ty::Callable(defs) = named {
            let (all, first) = (self.types.candidates(defs), self.types.first(defs));
            if program.is_prelude(first.def.file) {
                return (generics, named);
            }
            if !all.iter().any(is_forward) {
                // Of several external procedures with one name, the nearest is meant.
                return (generics, Ty::Callable(self.types.overloads(&[first])));
            }
            if program[first.def].kind == Kind::Method {
                if !program[first.def].flags.contains(Flags::VIRTUAL) {
                    return ([first][..].into(), Ty::Unknown);
                }
                let word = program.word_of(first.def);
                for &layer in self.layers(first.layer).iter() {
                    if let Found::Defs(defs) =
                        self.search(first.receiver, &[layer], word, Want::Callable)
                    {
                        generics.extend_from_slice(&self.types.candidates(defs));
                    }
                }
                return (generics, Ty::Unknown);
            }
        }
        let (Form::Name(name), Ty::Callable(_) | Ty::Class(..)) = (program[callee].form, named)
        else {
            return (generics, named);
        };
        let (word, mut seen) = (unit.word(name), FxHashSet::default());
        for scope in unit.facts.outward(program[callee].scope) {
            self.gather(callee.with(scope), word, &mut seen, &mut generics);
        }
        // A generic can share its name with a type, or extend an intrinsic.
        let fallback = match generics.iter().copied().find(|found| !is_forward(found)) {
            Some(class) => self.types.found(&[class]),
            None => self.in_prelude(word, Want::Callable),
        };
        generics.retain(|found| is_forward(found));
        (generics, self.value_of(fallback))
    }

    /// Finds the generics and types of one name in a scope and in the modules that it uses.
    fn gather(
        &mut self,
        scope: ScopeRef,
        word: Word,
        seen: &mut FxHashSet<(ScopeRef, Key)>,
        found: &mut Candidates,
    ) {
        if !seen.insert((scope, word.key)) {
            return;
        }
        let unit = &self.program[scope.file];
        for &id in self.program.named(scope, word.key) {
            let Def { kind, flags, value, .. } = unit.facts[id];
            if kind == Kind::Class || (kind == Kind::Function && flags.contains(Flags::FORWARD)) {
                found.push(scope.with(id).into());
            } else if let Some(Form::Import(import)) = value.map(|value| unit.facts[value].form)
                && let Some(name) = unit.facts[import].name
                && let Some(module) = self.used_module(scope.with(import))
            {
                self.gather(module, unit.word(name), seen, found);
            }
        }
        for &id in unit.wildcards.get(&scope.id).into_iter().flatten() {
            if !self.withholds(scope.with(id), word)
                && let Some(module) = self.used_module(scope.with(id))
            {
                self.gather(module, word, seen, found);
            }
        }
    }

    fn used_module(&mut self, id: In<ImportId>) -> Option<ScopeRef> {
        let (program, unit) = (self.program, &self.program[id.file]);
        let root = Ty::Space(SpaceId::root(unit.family));
        let found = self.member(root, unit.word(unit.facts[id.id].module), Want::Type, id.file);
        let Ty::Module(module) = self.value_of(found) else { return None };
        Some(module.with(program[module].body?))
    }

    /// Whether a `use` of a whole module leaves this name out, as renamed or as private.
    pub fn withholds(&mut self, id: In<ImportId>, word: Word) -> bool {
        let unit = &self.program[id.file];
        // A submodule sees all of its parent.
        if !unit.rules.calls_index || unit.facts[id.id].flags.contains(Flags::PARTIAL) {
            return false;
        }
        let later = unit.facts.imports[id.id.0 as usize + 1..].iter();
        let mut renames = later.take_while(|import| import.flags.contains(Flags::HIDDEN));
        if renames.any(|rename| rename.name.is_some_and(|name| unit.word(name).key == word.key)) {
            return true;
        }
        let Some(module) = self.used_module(id) else { return false };
        let unit = &self.program[module.file];
        match self.program.named(module, word.key) {
            [] => {
                let mut uses = unit.wildcards.get(&module.id).into_iter().flatten();
                uses.all(|&id| unit.facts[id].flags.contains(Flags::PRIVATE))
            }
            defs => defs.iter().all(|&def| unit.facts[def].flags.contains(Flags::PRIVATE)),
        }
    }

    /// Replaces each generic and binding by the procedures that it stands for. A deferred binding
    /// has none, and stays.
    pub fn forwarded(&mut self, candidates: &[Candidate], depth: usize) -> Candidates {
        let mut procedures = Candidates::new();
        for &candidate in candidates {
            let flags = self.program[candidate.def].flags;
            if !flags.contains(Flags::FORWARD) || flags.contains(Flags::ABSTRACT) {
                procedures.push(candidate);
            } else if depth < MAX_FORWARDS {
                let named = self.named_by(candidate);
                for procedure in self.forwarded(&named, depth + 1) {
                    if procedures.iter().all(|other| other.def != procedure.def) {
                        procedures.push(procedure);
                    }
                }
            }
        }
        procedures
    }

    /// What has the parameters and the result of a procedure: for a deferred binding, its interface.
    fn interface_of(&mut self, procedure: Candidate) -> Candidate {
        match self.program[procedure.def].flags.contains(Flags::FORWARD) {
            true => self.named_by(procedure).first().copied().unwrap_or(procedure),
            false => procedure,
        }
    }

    fn named_by(&mut self, forward: Candidate) -> Candidates {
        let (program, unit) = (self.program, &self.program[forward.def.file]);
        let Def { name, flags, value, scope, .. } = program[forward.def];
        let written = match value.map(|value| unit.facts[value].form) {
            Some(Form::Either(targets)) => unit.facts.list(targets),
            _ => &[],
        };
        let names = written.iter().filter_map(|&target| match unit.facts[target].form {
            Form::Name(name) => Some(name),
            _ => None,
        });
        let receiver = if flags.contains(Flags::STATIC) { Ty::Unknown } else { forward.receiver };
        let names_bindings = flags.contains(Flags::VIRTUAL);
        let mut named = Candidates::new();
        // A binding that names no procedure stands for its namesake.
        for name in names.chain(written.is_empty().then_some(name)) {
            let word = unit.word(name);
            let found = match names_bindings {
                true => self.member(receiver, word, Want::Callable, self.file),
                false => self.lookup(forward.def.with(scope), AT_END, word, Want::Callable),
            };
            let Found::Defs(found) = found else { continue };
            let is_meant = |other: &&Candidate| {
                let Def { kind, flags, .. } = program[other.def];
                kind.is_callable() && (names_bindings || !flags.contains(Flags::FORWARD))
            };
            let found = self.types.candidates(found);
            named.extend(found.iter().find(is_meant).map(|other| Candidate { receiver, ..*other }));
        }
        named
    }

    /// The interface, in its parent, of a procedure whose body is in a submodule.
    pub fn separate_interface(&mut self, body: DefRef) -> Option<DefRef> {
        let (program, Def { kind, flags, scope, .. }) = (self.program, &self.program[body]);
        let is_separate = |flags: Flags| flags & (Flags::PARTIAL | Flags::DECLARATION);
        if *kind != Kind::Function || is_separate(*flags) != Flags::PARTIAL {
            return None;
        }
        let (scope, word) = (body.with(*scope), program.word_of(body));
        let mut defs = self.visible(scope, (AT_END, true), word, Want::Callable);
        if let Some(Found::Defs(found)) = self.in_wildcards(scope, word, Want::Callable, false) {
            defs.extend(self.types.candidates(found).iter().map(|candidate| candidate.def));
        }
        defs.into_iter()
            .find(|&def| program[def].flags.contains(Flags::PARTIAL | Flags::DECLARATION))
    }

    pub fn separate_body(&mut self, interface: DefRef) -> Option<DefRef> {
        let program = self.program;
        let family = program[interface.file].family;
        let name = program.word_of(interface).key;
        let mut namesakes = program.defs(Table::Namesakes { family, name, are_methods: false });
        namesakes.find(|&body| self.separate_interface(body) == Some(interface))
    }

    /// Such a body need not declare its parameters again.
    pub fn in_interface(&mut self, body: DefRef, word: Word, want: Want) -> Option<Found> {
        let interface = self.separate_interface(body)?;
        let scope = interface.with(self.program[interface].body?);
        let defs = self.visible(scope, (AT_END, true), word, want);
        self.settle(&defs, want).some()
    }
}
