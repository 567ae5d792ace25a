//! Leads from a prototype or an overload signature to the definition with the body.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::db::MAX_OVERLOADS;
use super::db::{DefRef, FileId, Key, SpaceId};
use super::lookup::AT_END;
use super::members::Candidates;
use super::resolver::Resolver;
use super::types::{Candidate, Found, Ty, Want};
use crate::extract::facts::{Def, Flags, Kind};
use crate::lang::Family;
use crate::source::path;

impl Resolver<'_> {
    pub fn same_parameters(&mut self, a: Candidate, b: Candidate) -> bool {
        let program = self.program;
        let labels = |def: DefRef| {
            program.parameters(def).iter().map(move |&id| program.word_of(def.with(id)).key)
        };
        if self.rules.labels && !labels(a.def).eq(labels(b.def)) {
            return false;
        }
        let mut types = |function: Candidate| -> SmallVec<[Ty; 4]> {
            let bindings = self.bindings_for(function);
            let parameters =
                self.program.parameters(function.def).iter().map(|&id| function.def.with(id));
            let program = self.program;
            let written = parameters.filter(|&def| !program[def].flags.contains(Flags::RECEIVER));
            written
                .map(|def| {
                    let ty = self.declared(def);
                    self.substitute(ty, &bindings)
                })
                .collect()
        };
        let (a, b) = (types(a), types(b));
        // In C++ a template, or a `void *`, is an overload of its own.
        let is_open = |ty: Ty| ty == Ty::Unknown || self.type_parameter(ty).is_some();
        let is_alike = |a: Ty, b: Ty| !self.rules.textual_imports || is_open(a) == is_open(b);
        a.len() == b.len()
            && a.iter().zip(&b).all(|(&a, &b)| self.is_same_type(a, b) && is_alike(a, b))
    }

    /// The definition of a prototype or an overload signature, or else `def` itself.
    pub fn body_of(&mut self, def: DefRef) -> DefRef {
        if !self.program[def].flags.contains(Flags::DECLARATION) {
            return def;
        }
        self.remember(|m| &mut m.bodies, def, None, |this| this.find_body(def)).unwrap_or(def)
    }

    /// Where several files or `#if` branches define one function, the build links one: likely the
    /// nearest to the
    /// caller, or else the namesake of the header. Those that are just as likely are its rivals.
    pub fn linked(
        &mut self,
        from: FileId,
        prototype: Candidate,
        namesakes: &[Candidate],
    ) -> (Candidate, Candidates) {
        let (program, body) = (self.program, self.body_of(prototype.def));
        let is_const = |def: DefRef| program[def].flags.contains(Flags::READ_ONLY);
        let mut twins = Candidates::new();
        for &other in namesakes.iter().take(MAX_OVERLOADS) {
            let is_twin = (other.def.file == body.file || body != prototype.def)
                && other.layer == prototype.layer
                && self.manner_differences(body, other.def) == 0
                && !program[other.def].flags.contains(Flags::DECLARATION)
                && is_const(other.def) == is_const(body)
                && self.same_parameters(body.into(), other.def.into());
            twins.extend((is_twin || other.def == body).then_some(other));
        }
        let (here, header) = (program[from].path, program[prototype.def.file].path);
        let distance = |twin: &Candidate| {
            let there = program[twin.def.file].path;
            (
                twin.def.file != from,
                twin.def.file != prototype.def.file,
                path::is_test(there) && !path::is_test(here),
                is_for_windows(there) != is_for_windows(here),
                path::stem(there) != path::stem(header),
                Reverse(path::closeness(here, there)),
            )
        };
        let Some(least) = twins.iter().map(distance).min().filter(|_| twins.len() > 1) else {
            return (prototype, Candidates::new());
        };
        twins.retain(|twin| distance(twin) == least);
        (twins.remove(0), twins)
    }

    fn find_body(&mut self, def: DefRef) -> Option<DefRef> {
        let (program, Def { kind, scope, flags, .. }) = (self.program, &self.program[def]);
        let mut word = program.word_of(def);
        let want = if kind.is_callable() { Want::Callable } else { Want::Value };
        let class = program.holder(def).filter(|&holder| program[holder].kind.is_class_like());
        let found = match class.map(|class| self.own_instance(class)) {
            Some(own) => {
                if *kind == Kind::Constructor {
                    word.key = Key::CONSTRUCTOR;
                }
                let layers = self.layers(own);
                let own_layers = layers.iter().take_while(|layer| layer.ty == own).count();
                self.search(own, &layers[..own_layers], word, want)
            }
            None if flags.contains(Flags::PARTIAL) => return self.separate_body(def),
            // An interface block in Fortran declares a procedure that any file may define.
            None if flags.contains(Flags::EXTERN) => {
                self.in_space(SpaceId::root(self.family), word, want, def.file)
            }
            None => self.lookup(def.with(*scope), AT_END, word, want),
        };
        let Found::Defs(found) = found else { return None };
        let found = self.types.candidates(found);
        let is_body = |c: &&Candidate| {
            // The body of a C++ method that is only declared in its class is written outside it.
            let is_apart = class.is_some() && program[def.file].rules.textual_imports;
            !program[c.def].flags.contains(Flags::DECLARATION)
                && program[c.def].kind != Kind::Macro
                && (!is_apart || program[c.def].owner.is_some())
        };
        let mut bodies: Candidates =
            found.iter().filter(is_body).take(MAX_OVERLOADS).copied().collect();
        if program[def.file].rules.overloads && kind.is_callable() {
            let is_const = |def: DefRef| program[def].flags.contains(Flags::READ_ONLY);
            let is_c = |body: &Candidate| !program[body.def.file].rules.overloads;
            let is_alone = found.len() == 2;
            bodies.retain(|body| {
                is_c(body)
                    || self.same_parameters(def.into(), body.def.into())
                    || (is_alone
                        && program.parameters(def).len() == program.parameters(body.def).len())
            });
            bodies.sort_by_key(|body| {
                (is_const(body.def) != is_const(def), self.manner_differences(def, body.def))
            });
        }
        // Where overloads are only signatures of one function, the first stands for a missing body.
        let is_one = program[def.file].family == Family::JavaScript;
        bodies.first().or(found.first().filter(|_| is_one)).map(|body| body.def)
    }
}

/// A file that does not name Windows is taken to be built for another system.
fn is_for_windows(path: &str) -> bool {
    let names = ["win", "win32", "win64", "windows", "w32", "msvc"];
    let mut words = path.split(['/', '_', '-', '.']);
    words.any(|word| names.iter().any(|name| name.eq_ignore_ascii_case(word)))
}
