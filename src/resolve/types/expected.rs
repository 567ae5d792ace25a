//! What the surroundings of an expression say about it: the parameters and the receiver of a
//! lambda, and the type of an expression that has none of its own.

use std::rc::Rc;

use crate::extract::facts::{Context, Flags, Kind};
use crate::lang::Family;
use crate::resolve::db::{DefRef, ExprRef, FileId};
use crate::resolve::lang::javascript;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Bindings, NameUse, Ty};

impl Resolver<'_> {
    /// The type as it is written, and what is known of the type parameters in it.
    fn expectation(&mut self, file: FileId, context: Context) -> Option<(Ty, Bindings)> {
        let (call, position) = match context {
            Context::Declared(ty) => return Some((self.type_of(file.at(ty)), Bindings::default())),
            Context::Argument { call, position } => (file.at(call), position as usize),
        };
        let invocations = self.invocations(call);
        let invocation = invocations.iter().find(|invocation| invocation.function.is_some())?;
        let callee = invocation.function?.def;
        if self.program[callee].kind == Kind::Interface {
            return Some((self.own_instance(callee), invocation.bindings.clone()));
        }
        let arguments = self.arguments(call);
        let Some(parameter) = *self.assign(invocation.function?, &arguments).get(position)? else {
            if self.program[file].family != Family::JavaScript {
                return None;
            }
            let attribute = javascript::attribute_type(self, call, position, invocation.function?)?;
            return Some((attribute, self.inferred(call, invocation, position)));
        };
        Some((self.parameter_type(parameter), self.inferred(call, invocation, position)))
    }

    pub fn expected_type(&mut self, file: FileId, context: Context) -> Option<Ty> {
        let (written, bindings) = self.expectation(file, context)?;
        Some(self.substitute(written, &bindings))
    }

    /// Learns the type parameters of `function` from the place that the result of `call` goes to.
    pub fn learn_from_target(&mut self, call: ExprRef, function: DefRef, bindings: &mut Bindings) {
        let Some(&context) = self.program[call.file].facts.targets.get(&call.id) else { return };
        if self.type_parameters(function).is_empty() {
            return;
        }
        let result = self.declared(function);
        if self.type_parameter(result).is_none()
            && let Some(target) = self.target(call.file, context)
        {
            self.unify(result, target, bindings, 0);
        }
    }

    /// What is expected without a look at the other arguments, which may hang on this one.
    fn target(&mut self, file: FileId, context: Context) -> Option<Ty> {
        let (call, position) = match context {
            Context::Declared(ty) => return Some(self.type_of(file.at(ty))),
            Context::Argument { call, position } => (file.at(call), position as usize),
        };
        let invocations = self.invocations(call);
        let invocation = invocations.iter().find(|invocation| invocation.function.is_some())?;
        let function = invocation.function?;
        let mut bindings = invocation.bindings.clone();
        for &parameter in self.type_parameters(function.def).iter() {
            bindings.bind(parameter, Ty::Unknown);
        }
        let parameter = *self.explicit_parameters(function).get(position)?;
        let written = self.parameter_type(function.def.with(parameter));
        Some(self.substitute(written, &bindings))
    }

    fn whole_signature(&mut self, lambda: DefRef) -> Option<Rc<[Ty]>> {
        let Some(context) = self.program.body(lambda)?.context else {
            return self.memoize(
                |memo| &mut memo.signatures,
                lambda,
                None,
                |r| r.as_member(lambda),
            );
        };
        let compute = |this: &mut Self| {
            let (written, bindings) = this.expectation(lambda.file, context)?;
            // The bound of `F: Fn(T)` mentions `T`, but a parameter of the type `T` has no bound.
            let Some(general) = this.signature_of(written) else {
                let actual = this.substitute(written, &bindings);
                return this.signature_of(actual);
            };
            Some(general.iter().map(|&part| this.substitute(part, &bindings)).collect())
        };
        self.memoize(|memo| &mut memo.signatures, lambda, None, compute)
    }

    /// The signature of a method of an object literal in the type that the object should have.
    fn as_member(&mut self, method: DefRef) -> Option<Rc<[Ty]>> {
        let program = self.program;
        let object = program.holder(method).filter(|&def| program[def].kind == Kind::Object)?;
        let expected = self.expected_type(object.file, program.body(object)?.context?)?;
        let member = self.member(expected, program.word_of(method), NameUse::Callable, self.file);
        let member = self.value_of(member);
        self.signature_of(member)
    }

    /// The parameters, and last the result, that a lambda is expected to have.
    pub fn expected_signature(&mut self, lambda: DefRef) -> Option<Rc<[Ty]>> {
        let whole = self.whole_signature(lambda)?;
        Some(if self.receiver_in(&whole).is_some() { whole[1..].into() } else { whole })
    }

    /// What `this` is in a lambda that is run on an object.
    pub fn lambda_receiver(&mut self, lambda: DefRef) -> Option<Ty> {
        let rules = self.program[lambda.file].rules;
        let takes_one =
            rules.implicit_receiver || self.program[lambda].flags.contains(Flags::OWN_THIS);
        rules.receiver_class.as_ref().filter(|_| takes_one)?;
        if self.program[lambda].kind != Kind::Lambda {
            return None;
        }
        let whole = self.whole_signature(lambda)?;
        self.receiver_in(&whole)
    }

    pub fn receiver_in(&self, signature: &[Ty]) -> Option<Ty> {
        let [first, _, ..] = signature else { return None };
        let class = first.class_def()?;
        let name = self.program[class.file].rules.receiver_class.as_deref()?;
        let is_it = self.program.is_prelude(class.file) && self.program.word_of(class).text == name;
        is_it.then(|| self.types.part(*first, 0))
    }
}
