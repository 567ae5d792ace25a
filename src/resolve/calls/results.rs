//! What a call gives back, and the signature of a value that can be called.

use std::rc::Rc;

use smallvec::SmallVec;

use crate::extract::facts::{Flags, Kind};
use crate::resolve::db::ExprRef;
use crate::resolve::invocation::{Argument, Invocation, Outcome};
use crate::resolve::lang::fortran;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Bindings, Candidate, Ty, TypeList};

impl Resolver<'_> {
    /// Learns type parameters from the arguments: from plain ones, then from the lambdas before
    /// `lambdas_before`, whose own types hang on what is known so far.
    pub fn inferred(
        &mut self,
        call: ExprRef,
        invocation: &Invocation,
        lambdas_before: usize,
    ) -> Bindings {
        let mut bindings = invocation.bindings.clone();
        let Some(function) = invocation.function else { return bindings };
        let arguments = self.arguments(call);
        let parameters = self.assign(function, &arguments);
        let all = self.program.parameters(function.def);
        if self.explicit_parameters(function).len() < all.len() && function.layer.is_known() {
            let written = self.parameter_type(function.def.with(all[0]));
            self.unify(written, function.receiver, &mut bindings, 0);
        }
        self.learn_from_target(call, function.def, &mut bindings);
        let pairs = || arguments.iter().zip(&parameters);
        let plain = pairs().filter(|(argument, _)| !self.is_lambda(argument));
        let lambdas = pairs().take(lambdas_before).filter(|(argument, _)| self.is_lambda(argument));
        let in_order: SmallVec<[_; 4]> = plain.chain(lambdas).collect();
        for (argument, parameter) in in_order {
            if let Some(parameter) = *parameter {
                let written = self.parameter_type(parameter);
                self.unify(written, argument.ty, &mut bindings, 0);
            }
        }
        bindings
    }

    fn is_lambda(&self, argument: &Argument) -> bool {
        let Ty::Callable(defs) = argument.ty else { return false };
        self.program[self.types.first(defs).def].kind == Kind::Lambda
    }

    pub fn call_result(&mut self, call: ExprRef) -> Ty {
        let mut results = SmallVec::<[Ty; 2]>::new();
        for invocation in self.invocations(call).iter() {
            let general = match invocation.result {
                Outcome::Known(ty) => ty,
                Outcome::ResultOf(function) => self.declared(function),
            };
            let is_generic =
                general.parts() != TypeList::NONE || self.type_parameter(general).is_some();
            let mut bindings = if is_generic {
                self.inferred(call, invocation, usize::MAX)
            } else {
                invocation.bindings.clone()
            };
            if let Some(function) = invocation.function.filter(|_| is_generic) {
                self.learn_from_options(call, function, &mut bindings);
            }
            let mut result = self.substitute(general, &bindings);
            if invocation
                .function
                .is_some_and(|function| self.has_flag(function.def, Flags::ELEMENTAL))
            {
                result = fortran::across_arguments(self, call, result);
            }
            results.push(result);
        }
        self.types.union(&results)
    }

    pub fn result_without_arguments(&mut self, function: Candidate) -> Ty {
        let general = self.declared(function.def);
        let bindings = self.bindings_for(function);
        self.substitute(general, &bindings)
    }

    /// What a function value gives back, whatever it is given.
    pub fn result_of_calling(&mut self, callee: Ty) -> Ty {
        match callee {
            Ty::Callable(defs) => self.result_without_arguments(self.types.first(defs)),
            Ty::Class(def, _) => Ty::Instance(self.constructed_by(def), TypeList::NONE),
            _ => self
                .signature_of(callee)
                .and_then(|parts| parts.last().copied())
                .unwrap_or(Ty::Unknown),
        }
    }

    /// The parameters, and last the result, of a type whose values can be lambdas.
    pub fn signature_of(&mut self, ty: Ty) -> Option<Rc<[Ty]>> {
        let mut alternatives = self.types.alternatives(ty).into_iter();
        alternatives.find_map(|ty| self.own_signature(ty)).filter(|parts| !parts.is_empty())
    }

    /// That of a type which is no union.
    fn own_signature(&mut self, ty: Ty) -> Option<Rc<[Ty]>> {
        let layers = self.layers(ty);
        if let Some(layer) = layers.iter().find(|layer| matches!(layer.ty, Ty::Signature(_))) {
            return Some(self.types.items(layer.ty.parts()));
        }
        let method = match ty {
            Ty::Callable(overloads) => self.types.first(overloads),
            _ if let Some(methods) = self.call_method(ty) => methods[0],
            _ => self.sole_abstract_method(ty)?,
        };
        let bindings = self.bindings_for(method);
        let parameters = self.explicit_parameters(method).iter().map(|&id| method.def.with(id));
        let parts: Vec<Ty> = parameters.chain([method.def]).map(|def| self.declared(def)).collect();
        Some(parts.into_iter().map(|part| self.substitute(part, &bindings)).collect())
    }

    /// The method of an interface that a lambda implements.
    fn sole_abstract_method(&mut self, ty: Ty) -> Option<Candidate> {
        let program = self.program;
        if program[ty.class_def()?].kind != Kind::Interface || !self.rules.overloads {
            return None;
        }
        let mut methods = self.all_methods(ty).into_iter();
        methods.find(|method| program[method.def].flags.contains(Flags::ABSTRACT))
    }
}
