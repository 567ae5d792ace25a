//! What the arguments of a C++ call say about its target. Types leave out pointers, references and
//! `const`, so these are read from flags.

use super::db::{DefRef, ExprRef};
use super::resolver::Resolver;
use super::types::{Candidate, Found, Want};
use crate::extract::facts::{CallStyle, Flags, Form};

/// What tells apart two parameters of one type.
const MANNER: Flags = Flags::POINTER.union(Flags::MOVED).union(Flags::READ_ONLY);

impl Resolver<'_> {
    /// Whether `expr` is known to be a pointer, whose operators are not those of its type.
    pub fn is_pointer(&mut self, expr: ExprRef) -> bool {
        let program = self.program;
        let is_flagged = |def: DefRef| program[def].flags.contains(Flags::POINTER);
        match program[expr].form {
            Form::This | Form::Null | Form::Call { style: CallStyle::New, .. } => true,
            Form::Via { method, .. } => program[expr.file].word(method).text == "operator&",
            Form::Call { callee, .. } => self.is_pointer(expr.with(callee)),
            Form::Name(_) | Form::Member { .. } => match self.meanings(expr, Want::Value).first() {
                Some(&Found::Defs(defs)) => is_flagged(self.types.first(defs).def),
                _ => false,
            },
            _ => false,
        }
    }

    /// How far the parameters of `function` are from the manner in which `call` passes its arguments.
    pub fn manner_distance(&mut self, call: ExprRef, function: Candidate) -> u32 {
        let program = self.program;
        let Form::Call { arguments, .. } = program[call].form else { return 0 };
        let arguments = program[call.file].facts.list(arguments);
        let mut distance = 0;
        for (&argument, &parameter) in arguments.iter().zip(program.parameters(function.def)) {
            let (argument, flags) =
                (call.with(argument), program[function.def.with(parameter)].flags);
            let is_temporary =
                matches!(program[argument].form, Form::Call { .. } | Form::Literal { .. });
            let is_const = is_temporary || self.has_const_object(argument);
            distance += 4 * u32::from(self.is_pointer(argument) != flags.contains(Flags::POINTER))
                + 2 * u32::from(is_temporary != flags.contains(Flags::MOVED))
                + u32::from(is_const != flags.contains(Flags::READ_ONLY));
        }
        distance
    }

    /// C++ also looks for a function in the namespaces of its arguments' classes.
    pub fn by_arguments(&mut self, call: ExprRef, callee: ExprRef, found: Found) -> Option<Found> {
        let (program, unit) = (self.program, &self.program[call.file]);
        let Form::Name(name) = program[callee].form else { return None };
        let is_own = matches!(found, Found::Defs(defs) if !program.is_prelude(self.types.first(defs).def.file));
        if is_own || !unit.rules.textual_imports || !unit.rules.overloads {
            return None;
        }
        self.arguments(call).iter().find_map(|argument| {
            let class =
                argument.ty.nominal().filter(|_| self.type_parameter(argument.ty).is_none())?.0;
            let home = &program[class.file];
            let space =
                home.facts.outward(program[class].scope).find_map(|s| home.spaces.get(&s))?;
            self.in_space(*space, unit.word(name), Want::Callable, call.file).defined()
        })
    }

    /// How many of two functions' parameters differ in manner.
    pub fn manner_differences(&self, a: DefRef, b: DefRef) -> usize {
        let program = self.program;
        let manners = |function: DefRef| {
            let parameters = program.parameters(function).iter();
            parameters.map(move |&id| program[function.with(id)].flags & MANNER)
        };
        manners(a).zip(manners(b)).filter(|(a, b)| a != b).count()
    }
}
