//! What a written call runs besides, or in place of, a function of its own name.

use crate::extract::facts::{Flags, Form, Site};
use crate::lang::Family;
use crate::resolve::db::ExprRef;
use crate::resolve::invocation::{Invocation, Target};
use crate::resolve::lang::{cpp_implicit, csharp, jvm, python};
use crate::resolve::output::{Edges, Place};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidates, NameUse};

/// What the implicit calls at a site say of its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Implied {
    Nothing,
    /// It is a property, whose value is called.
    Getter,
    /// No source defines it, and they are all that it runs.
    Callee,
}

impl Resolver<'_> {
    pub fn add_implied_by_call(
        &mut self,
        position: usize,
        site: &Site,
        invocations: &[Invocation],
        edges: &mut Edges,
    ) -> Implied {
        let call = self.file.at(site.call);
        let Form::Call { callee, .. } = self.program[call].form else { return Implied::Nothing };
        let place = Place::of(position, site);
        for invocation in invocations {
            for target in self.run_on_the_way(call, invocation) {
                self.add_implicit(call, place, target, None, edges);
            }
        }
        let name = self.program[self.file].word(site.name).key;
        let is_named = |invocation: &Invocation| match invocation.target {
            Target::Def { chosen, .. } => {
                let def = &self.program[chosen.def];
                self.program.word_of(chosen.def).key == name && !def.flags.contains(Flags::HIDDEN)
            }
            _ => false,
        };
        if invocations.iter().any(is_named) {
            return Implied::Nothing;
        }
        self.add_stand_ins(call.with(callee), place, edges)
    }

    /// The constructors and conversions that an invocation brings about.
    fn run_on_the_way(&mut self, call: ExprRef, invocation: &Invocation) -> Candidates {
        if self.rules.is_python() {
            python::construction_hooks(self, invocation)
        } else if self.rules.is_cpp() {
            cpp_implicit::constructed_in_place(self, call, invocation).into_iter().collect()
        } else if self.rules.is_csharp() {
            csharp::argument_conversions(self, call, invocation)
        } else {
            Candidates::new()
        }
    }

    /// Adds what runs for a callee that is no function of the project's.
    fn add_stand_ins(&mut self, callee: ExprRef, place: Place, edges: &mut Edges) -> Implied {
        if self.family == Family::Jvm
            && let Some(source) = jvm::source_of_generated(self, callee)
        {
            let written = self.written_name(callee);
            self.add_implicit(callee, place, source, written, edges);
            return Implied::Callee;
        }
        let implicit = &self.rules.implicit;
        let is_member = matches!(self.program[callee].form, Form::Member { .. });
        let may_be_property = implicit.accessors && (is_member || self.rules.implicit_receiver);
        if !may_be_property && (implicit.missing_method.is_none() || !is_member) {
            return Implied::Nothing;
        }
        // Neither method is given the arguments as they are written.
        let place = Place { site: None, ..place };
        let mut implied = Implied::Nothing;
        for found in self.meanings(callee, NameUse::Callable) {
            match &implicit.missing_method {
                Some(name) if let Some(method) = self.catch_all(callee, found, name) => {
                    self.add_implicit(callee, place, method, None, edges);
                }
                None if self.add_accessor(callee, place, found, Flags::GETTER, edges) => {
                    implied = Implied::Getter;
                }
                _ => {}
            }
        }
        implied
    }
}
