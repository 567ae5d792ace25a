//! The type parameters of a TypeScript library's function that no plain argument decides: those that
//! an object of options does, and those that are left to their defaults.

use crate::extract::facts::{Form, Kind};
use crate::lang::Family;
use crate::resolve::db::{DefRef, ExprRef};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Bindings, Candidate, NameUse, Ty};

impl Resolver<'_> {
    /// Adds to what the arguments of `call` have said.
    pub fn learn_from_options(&mut self, call: ExprRef, function: Candidate, known: &mut Bindings) {
        let program = self.program;
        if self.family != Family::JavaScript || !program.is_installed(function.def.file) {
            return;
        }
        let Form::Call { callee, .. } = program[call].form else { return };
        // With type arguments, the compiler infers nothing.
        let is_explicit = matches!(program[call.with(callee)].form, Form::Generic { .. });
        let inferable =
            if is_explicit { Vec::new() } else { self.infer_from_options(call, function, known) };
        for &parameter in self.type_parameters(function.def).iter() {
            if known.get(parameter).is_none()
                && !inferable.contains(&parameter)
                && let Some(default) = program[parameter].value
            {
                let default = self.type_of(parameter.with(default));
                let default = self.substitute(default, known);
                known.bind(parameter, default);
            }
        }
    }

    /// Gives the type parameters that the compiler may learn from the arguments. Where that is not
    /// followed here, a default would be the wrong type.
    fn infer_from_options(
        &mut self,
        call: ExprRef,
        function: Candidate,
        known: &mut Bindings,
    ) -> Vec<DefRef> {
        let program = self.program;
        let arguments = self.arguments(call);
        let mut inferable = Vec::new();
        for (argument, parameter) in arguments.iter().zip(self.assign(function, &arguments)) {
            let Some(parameter) = parameter else { continue };
            let written = self.parameter_type(parameter);
            let Some(literal) = self.whole_literal(argument.ty) else {
                self.collect_parameters(written, &mut inferable);
                continue;
            };
            for option in program.members(literal).map(|option| program.word_of(option)) {
                let [wanted, given] = [written, argument.ty].map(|object| {
                    let found = self.member(object, option, NameUse::Value, self.file);
                    self.value_of(found)
                });
                self.unify(wanted, given, known, 0);
                let is_understood = wanted.is_known() && !matches!(wanted, Ty::Callable(_));
                self.collect_parameters(
                    if is_understood { wanted } else { written },
                    &mut inferable,
                );
            }
        }
        inferable
    }

    /// An object literal into which nothing is spread.
    fn whole_literal(&self, ty: Ty) -> Option<DefRef> {
        let object = ty.class_def().filter(|&def| self.program[def].kind == Kind::Object)?;
        self.program.body(object)?.bases.is_empty().then_some(object)
    }
}
