//! What a call invokes, and what it gives back.

use std::rc::Rc;

use smallvec::SmallVec;

use super::db::{DefRef, ExprRef, Key, Word};
use super::generics::Bindings;
use super::members::Candidates;
use super::overloads::Argument;
use super::resolver::Resolver;
use super::types::{Candidate, Found, Label, Ty, Tys, Want};
use crate::extract::facts::{CallStyle, Flags, Form, Kind};

/// One of the things that a call may invoke. There are several if the callee's type is a union.
#[derive(Debug, Clone)]
pub struct Invocation {
    pub target: Target,
    /// The variable through which the target was reached.
    pub variable: Option<Candidate>,
    /// The function whose parameters take the arguments.
    pub function: Option<Candidate>,
    /// What is known before the lambdas among the arguments are looked at.
    pub bindings: Bindings,
    result: Outcome,
}

#[derive(Debug, Clone)]
pub enum Target {
    /// A function or a class. With rivals, the arguments do not tell which it is.
    Def {
        chosen: Candidate,
        rivals: Candidates,
    },
    External(Label),
    /// An element of an array, which only looks like a call.
    Element,
    /// A function that is known by its type alone, or not at all.
    Unknown,
}

#[derive(Debug, Clone, Copy)]
enum Outcome {
    Known(Ty),
    /// Asking only when it is needed saves reading the body of each function that is called.
    ResultOf(DefRef),
}

impl Invocation {
    pub fn new(target: Target, result: Ty) -> Self {
        let (bindings, result) = (Bindings::default(), Outcome::Known(result));
        Self { target, variable: None, function: None, bindings, result }
    }
}

const CONSTRUCTOR: Word = Word { text: "", key: Key::CONSTRUCTOR };

impl Resolver<'_> {
    pub fn invocations(&mut self, call: ExprRef) -> Rc<[Invocation]> {
        let compute = |this: &mut Self| {
            let Form::Call { callee, style, .. } = this.program[call].form else { return None };
            let callee = call.with(callee);
            let mut invocations = Vec::new();
            for found in this.callees(callee, style) {
                if this.rules.calls_index {
                    invocations.push(this.call_or_subscript(call, callee, found));
                    continue;
                }
                let found = this.by_arguments(call, callee, found).unwrap_or(found);
                let variable = match found {
                    Found::Defs(defs) => Some(this.types.first(defs)),
                    _ => None,
                };
                let variable = variable.filter(|v| this.program[v.def].kind.is_variable());
                let value = this.value_of(found);
                for ty in this.types.alternatives(value) {
                    let mut invocation = this.invoke(call, callee, ty, style);
                    // `cls()` makes an instance of whichever class the method is called on.
                    if let (Ty::Class(class, args), Some(variable)) = (ty, variable)
                        && this.program[variable.def].flags.contains(Flags::RECEIVER)
                    {
                        invocation.result = Outcome::Known(Ty::This(class, args));
                    }
                    invocations.push(Invocation { variable, ..invocation });
                }
            }
            Some(invocations.into())
        };
        self.remember(|m| &mut m.invocations, call, None, compute).unwrap_or_default()
    }

    fn callees(&mut self, callee: ExprRef, style: CallStyle) -> SmallVec<[Found; 1]> {
        let want = match style {
            CallStyle::Macro => Want::Macro,
            CallStyle::New if self.rules.implicit_receiver || self.rules.module_tree => Want::Type,
            _ => Want::Callable,
        };
        let found = self.meanings(callee, want);
        match self.program[callee].form {
            Form::Expected(_) => [Found::Value(self.value(callee).class())].into(),
            // Ruby's `Class.new`.
            Form::Member { object, name, .. }
                if self.rules.new_method.as_deref()
                    == Some(self.program[callee.file].word(name).text)
                    && found[0].defined().is_none() =>
            {
                [Found::Value(self.value(callee.with(object)))].into()
            }
            _ => found,
        }
    }

    pub fn invoke(
        &mut self,
        call: ExprRef,
        callee: ExprRef,
        ty: Ty,
        style: CallStyle,
    ) -> Invocation {
        let written = match self.program[callee].form {
            Form::Generic { arguments, .. } => self.types_of(callee, arguments),
            _ => SmallVec::new(),
        };
        let is_keyword = matches!(self.program[callee].form, Form::This);
        match ty {
            Ty::Callable(overloads) => {
                let candidates = self.types.candidates(overloads);
                let mut invocation = self.invoke_function(call, &candidates, &written);
                if style == CallStyle::New {
                    invocation.result = Outcome::Known(Ty::Instance(candidates[0].def, Tys::NONE));
                }
                invocation
            }
            Ty::Class(class, args) => {
                let args = if written.is_empty() { args } else { self.types.list(&written) };
                self.construct(call, class, args)
            }
            Ty::This(class, args) if is_keyword => self.construct(call, class, args),
            Ty::Module(module) if self.program[module.file].rules.callable_files => {
                let target = Target::Def { chosen: module.into(), rivals: Candidates::new() };
                Invocation::new(target, Ty::Unknown)
            }
            Ty::Super(class) => match self.superclass(class) {
                Some(Ty::Instance(base, args)) => self.construct(call, base, args),
                Some(Ty::External(label)) => Invocation::new(Target::External(label), Ty::Unknown),
                _ => Invocation::new(Target::Unknown, Ty::Unknown),
            },
            Ty::External(label) => {
                let result = self.library_result(call, label, &written, style);
                Invocation::new(Target::External(label), result)
            }
            _ => match self.call_method(ty) {
                Some(methods) => self.invoke_function(call, &methods, &written),
                None => {
                    let result = self.signature_of(ty).and_then(|parts| parts.last().copied());
                    Invocation::new(Target::Unknown, result.unwrap_or(Ty::Unknown))
                }
            },
        }
    }

    fn call_method(&mut self, ty: Ty) -> Option<Rc<[Candidate]>> {
        let name = self.word(self.rules.call_method.as_ref()?);
        match self.member(ty, name, Want::Callable, self.file) {
            Found::Defs(defs) if self.program[self.types.first(defs).def].kind.is_callable() => {
                Some(self.types.candidates(defs))
            }
            _ => None,
        }
    }

    /// A library gives back something of its own, unless it was given something of the project's.
    fn library_result(
        &mut self,
        call: ExprRef,
        callee: Label,
        written: &[Ty],
        style: CallStyle,
    ) -> Ty {
        let name = self.types.text(callee);
        let last = super::types::last_segment(&name);
        let is_class = last.starts_with(char::is_uppercase)
            && self.rules.exports != crate::lang::Exports::Capitalized;
        if style == CallStyle::New
            || (is_class && !self.rules.ignore_case && self.rules.root_class.is_none())
        {
            return Ty::External(callee);
        }
        let arguments = self.arguments(call);
        // Go passes the project's values as interfaces. Only generics give them back, and those
        // take collections.
        let is_opaque = |ty: Ty| {
            self.rules.implicit_interfaces
                && ty.parts() == Tys::NONE
                && !matches!(ty, Ty::Callable(_))
        };
        let values = arguments.iter().map(|argument| argument.ty).filter(|&ty| !is_opaque(ty));
        let values = values.chain(written.iter().copied());
        let is_own = |ty: Ty| {
            matches!(ty, Ty::Callable(_))
                || ty.nominal().is_some_and(|(def, _)| !self.program.is_prelude(def.file))
        };
        let mut parts =
            values.flat_map(|ty| [ty].into_iter().chain(self.types.items(ty.parts()).to_vec()));
        match parts.any(is_own) {
            true => Ty::Unknown,
            false => self.types.external(&format!("{}()", name.trim_end_matches("()"))),
        }
    }

    fn invoke_function(
        &mut self,
        call: ExprRef,
        candidates: &[Candidate],
        written: &[Ty],
    ) -> Invocation {
        let outer = self.past_members(call, candidates);
        let (chosen, rivals) = self.choose(call, outer.as_deref().unwrap_or(candidates));
        let chosen = self.implementation(chosen, call).unwrap_or(chosen);
        // A library's base may have the overload that the project lacks.
        if self.rules.overloads
            && !self.program.is_prelude(chosen.def.file)
            && chosen.layer.is_known()
            && let layers = self.layers(chosen.receiver)
            && let Some(library) = self.library_among(&layers)
            && self.yields_to_library(chosen, call, &layers)
        {
            let name =
                format!("{}.{}", self.types.text(library), self.program.word_of(chosen.def).text);
            return Invocation::new(Target::External(self.types.label(&name)), Ty::Unknown);
        }
        let mut bindings = self.bindings_for(chosen);
        for (&parameter, &ty) in self.type_parameters(chosen.def).iter().zip(written) {
            bindings.bind(parameter, ty);
        }
        Invocation {
            target: Target::Def { chosen, rivals },
            variable: None,
            function: Some(chosen),
            bindings,
            result: Outcome::ResultOf(chosen.def),
        }
    }

    pub fn constructors(&mut self, instance: Ty) -> Rc<[Candidate]> {
        let layers = self.layers(instance);
        match self.search(instance, &layers, CONSTRUCTOR, Want::Callable) {
            Found::Defs(defs) => self.types.candidates(defs),
            _ => Rc::default(),
        }
    }

    fn construct(&mut self, call: ExprRef, def: DefRef, args: Tys) -> Invocation {
        let class = self.constructed_by(def);
        let own = self.own_instance(class);
        let mut invocation =
            Invocation::new(Target::Def { chosen: def.into(), rivals: Candidates::new() }, own);
        invocation.bindings = self.bindings_of(class, args);
        let constructors = self.constructors(own);
        invocation.function = match constructors.is_empty() {
            true => Some(def.into()),
            false => Some(self.choose(call, &constructors).0),
        };
        if self.type_parameter(own).is_some() {
            invocation.target = Target::Unknown;
        }
        invocation
    }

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
        for wants_lambdas in [false, true] {
            for (position, (argument, parameter)) in arguments.iter().zip(&parameters).enumerate() {
                let is_due = match self.is_lambda(argument) {
                    true => wants_lambdas && position < lambdas_before,
                    false => !wants_lambdas,
                };
                if let Some(parameter) = parameter.filter(|_| is_due) {
                    let written = self.parameter_type(parameter);
                    self.unify(written, argument.ty, &mut bindings, 0);
                }
            }
        }
        bindings
    }

    fn is_lambda(&self, argument: &Argument) -> bool {
        matches!(argument.ty, Ty::Callable(defs) if self.program[self.types.first(defs).def].kind == Kind::Lambda)
    }

    pub fn call_result(&mut self, call: ExprRef) -> Ty {
        let mut results = SmallVec::<[Ty; 2]>::new();
        for invocation in self.invocations(call).iter() {
            let general = match invocation.result {
                Outcome::Known(ty) => ty,
                Outcome::ResultOf(function) => self.declared(function),
            };
            let is_generic = general.parts() != Tys::NONE || self.type_parameter(general).is_some();
            let bindings = match is_generic {
                true => self.inferred(call, invocation, usize::MAX),
                false => invocation.bindings.clone(),
            };
            let mut result = self.substitute(general, &bindings);
            let is_elemental = |f: Candidate| self.program[f.def].flags.contains(Flags::VARIADIC);
            if self.rules.calls_index && invocation.function.is_some_and(is_elemental) {
                result = self.across_arguments(call, result);
            }
            results.push(result);
        }
        self.types.union(&results)
    }

    pub fn result_without_arguments(&mut self, function: Candidate) -> Ty {
        let (general, bindings) = (self.declared(function.def), self.bindings_for(function));
        self.substitute(general, &bindings)
    }

    /// What a function value gives back, whatever it is given.
    pub fn result_of_calling(&mut self, callee: Ty) -> Ty {
        match callee {
            Ty::Callable(defs) => self.result_without_arguments(self.types.first(defs)),
            Ty::Class(def, _) => Ty::Instance(self.constructed_by(def), Tys::NONE),
            _ => self
                .signature_of(callee)
                .and_then(|parts| parts.last().copied())
                .unwrap_or(Ty::Unknown),
        }
    }

    /// The parameters, and last the result, of a type whose values can be lambdas.
    pub fn signature_of(&mut self, ty: Ty) -> Option<Rc<[Ty]>> {
        let mut alternatives = self.types.alternatives(ty).into_iter();
        let signature = alternatives.find_map(|ty| {
            let layers = self.layers(ty);
            let written = layers.iter().find(|layer| matches!(layer.ty, Ty::Signature(_)));
            if let Some(layer) = written {
                return Some(self.types.items(layer.ty.parts()));
            }
            let method = match ty {
                Ty::Callable(overloads) => self.types.first(overloads),
                _ => {
                    let method = self.call_method(ty).map(|methods| methods[0]);
                    method.or_else(|| self.sole_abstract_method(ty))?
                }
            };
            let bindings = self.bindings_for(method);
            let parameters = self.explicit_parameters(method).iter().map(|&id| method.def.with(id));
            let parts: Vec<Ty> =
                parameters.chain([method.def]).map(|def| self.declared(def)).collect();
            Some(parts.into_iter().map(|part| self.substitute(part, &bindings)).collect())
        });
        signature.filter(|parts: &Rc<[Ty]>| !parts.is_empty())
    }

    /// The method of an interface that a lambda implements.
    fn sole_abstract_method(&mut self, ty: Ty) -> Option<Candidate> {
        let program = self.program;
        if program[ty.nominal()?.0].kind != Kind::Interface || !self.rules.overloads {
            return None;
        }
        let mut methods = self.all_methods(ty).into_iter();
        methods.find(|method| program[method.def].flags.contains(Flags::ABSTRACT))
    }
}
