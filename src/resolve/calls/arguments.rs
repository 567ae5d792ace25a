//! The arguments of a call, and the parameter that takes each.

use smallvec::SmallVec;

use crate::extract::facts::{Def, DefId, Flags, Form};
use crate::resolve::db::{DefRef, ExprRef};
use crate::resolve::invocation::{Argument, Arguments};
use crate::resolve::lang::swift;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, Ty};

impl<'a> Resolver<'a> {
    pub fn arguments(&mut self, call: ExprRef) -> Arguments {
        let Form::Call { arguments, .. } = self.program[call].form else { return Arguments::new() };
        let arguments = self.program[call.file].facts.list(arguments);
        arguments.iter().map(|&id| self.argument(call.with(id))).collect()
    }

    fn argument(&mut self, expr: ExprRef) -> Argument {
        let mut argument = Argument::plain(self.argument_type(expr));
        match self.program[expr].form {
            Form::Keyword { name, .. } => {
                argument.keyword = Some(self.program[expr.file].word(name).key)
            }
            Form::Def(def) => {
                argument.is_trailing = self.has_flag(expr.with(def), Flags::TRAILING_LAMBDA)
            }
            Form::Spread => argument.is_spread = true,
            _ => {}
        }
        argument
    }

    fn argument_type(&mut self, expr: ExprRef) -> Ty {
        let unit = &self.program[expr.file];
        if unit.facts.expectant(expr.id).is_some() {
            return Ty::Unknown;
        }
        let ty = self.value(expr);
        // A library's value that is known by its own name alone can be of any type.
        if self.rules.overloads
            && let Ty::External(label) = ty
            && let Form::Name(name) = unit.facts[expr.id].form
            && *self.types.text(label) == *unit.word(name).text
        {
            return Ty::Unknown;
        }
        ty
    }

    /// The parameters that arguments are written for: all but a receiver that is already given.
    pub fn explicit_parameters(&self, function: Candidate) -> &'a [DefId] {
        let program = self.program;
        let def = function.def;
        let all = program.parameters(def);
        let Some(&first) = all.first() else { return all };
        let on_instance =
            matches!(function.receiver, Ty::Instance(..) | Ty::This(..) | Ty::Super(_))
                || (matches!(function.receiver, Ty::External(_)) && function.layer.is_known());
        let on_instance = on_instance && !self.is_unbound(function);
        let is_given = if self.has_flag(def.with(first), Flags::RECEIVER) {
            on_instance
                || self.has_flag(def, Flags::CLASS_METHOD)
                || program.word_of(def.with(first)).text == "this"
        } else {
            // Fortran passes the object of a binding as its first argument, whatever that is called.
            on_instance && self.rules.is_fortran()
        };
        &all[usize::from(is_given)..]
    }

    /// The parameter that takes each argument.
    pub fn assign(
        &self,
        function: Candidate,
        arguments: &[Argument],
    ) -> SmallVec<[Option<DefRef>; 4]> {
        let program = self.program;
        let parameters = self.explicit_parameters(function).iter().map(|&id| function.def.with(id));
        let has = |def: &DefRef, flag| program[*def].flags.contains(flag);
        let variadic = parameters.clone().position(|def| has(&def, Flags::VARIADIC));
        let take = |(position, argument): (usize, &Argument)| match argument.keyword {
            Some(key) => {
                let named = parameters.clone().find(|&def| program.word_of(def).key == key);
                named.or_else(|| parameters.clone().find(|def| has(def, Flags::VARIADIC_KEYWORDS)))
            }
            None if self.rules.is_swift() => {
                swift::unlabelled_parameter(program, parameters.clone(), arguments, position)
            }
            None if argument.is_trailing => parameters.clone().next_back(),
            None => parameters.clone().nth(variadic.map_or(position, |last| position.min(last))),
        };
        arguments.iter().enumerate().map(take).collect()
    }

    /// The written type of one argument for `parameter`.
    pub fn parameter_type(&mut self, parameter: DefRef) -> Ty {
        let Def { ty, flags, .. } = self.program[parameter];
        let ty = ty.map_or(Ty::Unknown, |ty| self.type_of(parameter.with(ty)));
        if flags.contains(Flags::VARIADIC) { self.types.part(ty, 0) } else { ty }
    }

    /// Whether each argument has a parameter, and each parameter that needs one an argument.
    pub fn takes(&self, function: Candidate, arguments: &[Argument]) -> bool {
        let assigned = self.assign(function, arguments);
        let is_satisfied = |&id: &DefId| {
            let parameter = function.def.with(id);
            let may_lack = Flags::OPTIONAL | Flags::VARIADIC | Flags::VARIADIC_KEYWORDS;
            self.program[parameter].flags.intersects(may_lack)
                || assigned.contains(&Some(parameter))
        };
        arguments.iter().any(|argument| argument.is_spread)
            || (assigned.iter().all(Option::is_some)
                && self.explicit_parameters(function).iter().all(is_satisfied))
    }
}
