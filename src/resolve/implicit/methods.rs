//! What an operator, a loop or a conversion runs.

use smallvec::{SmallVec, smallvec};

use crate::extract::facts::{Flags, Form, Kind};
use crate::resolve::db::ExprRef;
use crate::resolve::lang::{cpp_implicit, csharp, fortran, python, rust};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, Candidates, Found, NameUse, Ty, TyVec, last_segment};

impl Resolver<'_> {
    /// There is one at most for each type that the object of `call` can have.
    pub fn implicit_targets(&mut self, call: ExprRef) -> Candidates {
        let program = self.program;
        let Form::Call { callee, .. } = program[call].form else { return Candidates::new() };
        let Form::Member { object, name, .. } = program[call.with(callee)].form else {
            return Candidates::new();
        };
        let object = call.with(object);
        let name = program[call.file].word(name).text;
        if self.rules.is_cpp() {
            return cpp_implicit::target(self, call, object, name).into_iter().collect();
        }
        let mut targets = self.on_object(call, object, name);
        if targets.is_empty() && self.rules.is_python() {
            targets.extend(python::reflected_method(self, call, object, name));
        }
        targets
    }

    fn on_object(&mut self, call: ExprRef, object: ExprRef, name: &str) -> Candidates {
        let mut choices = self.rules.implicit.choices(name);
        let is_rust = self.rules.is_rust();
        let own_name = |name| if is_rust { last_segment(name) } else { name };
        if !choices.any(|name| self.is_defined_anywhere(own_name(name))) {
            return Candidates::new();
        }
        let ty = self.value(object);
        let mut targets = Candidates::new();
        for receiver in self.types.alternatives(ty) {
            targets.extend(match name {
                _ if self.rules.is_rust() => rust::trait_method(self, call, receiver, name),
                _ if self.rules.is_fortran() => None,
                "implicit" | "explicit" if self.rules.is_csharp() => {
                    let to = self.arguments(call).first().map_or(Ty::Unknown, |to| to.ty);
                    csharp::conversion(self, receiver, to, name)
                }
                _ => self.special_method(Some(call), receiver, name),
            });
        }
        if targets.is_empty() && self.rules.implicit.operator_functions {
            targets.extend(self.operator_function(call, ty, name));
        }
        targets
    }

    /// The method `name` of `receiver`, or the one that stands in for it. `call` has its arguments.
    pub fn special_method(
        &mut self,
        call: Option<ExprRef>,
        receiver: Ty,
        name: &str,
    ) -> Option<Candidate> {
        for name in self.rules.implicit.choices(name) {
            let methods = self.methods_named(receiver, name);
            match (methods.first(), call) {
                (Some(first), _) if self.is_of_root_class(*first) => {}
                (Some(_), Some(call)) => return self.only_overload(call, &methods),
                (Some(&first), None) => return Some(first),
                // A library's base may well have the method.
                (None, _) if self.has_library_members(receiver) => return None,
                (None, _) => {}
            }
        }
        None
    }

    /// Those that the language would find: an instance's own, or those of a class as a class.
    fn methods_named(&mut self, receiver: Ty, name: &str) -> Candidates {
        let found = self.member(receiver, self.word(name), NameUse::Callable, self.file);
        let is_class = matches!(receiver, Ty::Class(..));
        if !matches!(found, Found::Defs(_)) || !(is_class || receiver.is_object()) {
            return Candidates::new();
        }
        let mut methods: Candidates = match (self.variable_among(found), found) {
            (None, Found::Defs(defs)) => self.types.candidates(defs)[..].into(),
            // As in `__radd__ = __add__`.
            _ if let Ty::Callable(defs) = self.value_of(found) => {
                smallvec![Candidate { receiver, ..self.types.first(defs) }]
            }
            _ => Candidates::new(),
        };
        methods.retain(|method| {
            let def = &self.program[method.def];
            let is_of_class = def.flags.intersects(Flags::STATIC | Flags::CLASS_METHOD)
                && !def.flags.contains(Flags::EXTENSION);
            def.kind.is_callable() && is_of_class == is_class
        });
        methods
    }

    fn is_of_root_class(&self, method: Candidate) -> bool {
        self.program.holder(method.def).is_some_and(|class| self.is_root_class(class))
    }

    /// Whether `ty` is, or extends, a library's type whose members are not all known.
    pub fn has_library_members(&mut self, ty: Ty) -> bool {
        let layers = self.layers(ty);
        layers.iter().any(|layer| {
            let is_root = layer.block.is_some_and(|block| self.is_root_class(block));
            let empty_bases = &self.rules.implicit.empty_bases;
            !is_root && self.library_name(layer.ty).is_some_and(|name| !empty_bases.contains(&name))
        })
    }

    /// There is none if the arguments fit no overload, or several.
    pub fn only_overload(&mut self, call: ExprRef, methods: &[Candidate]) -> Option<Candidate> {
        let (chosen, rivals) = self.choose(call, methods);
        let fits = !self.rules.overloads || self.accepts(chosen, call);
        (fits && rivals.is_empty()).then_some(chosen)
    }

    /// The function that takes the object of `call`, and then its arguments, as its parameters.
    pub fn operator_function(
        &mut self,
        call: ExprRef,
        object: Ty,
        name: &str,
    ) -> Option<Candidate> {
        let mut operands: TyVec = smallvec![object];
        operands.extend(self.arguments(call).iter().map(|argument| argument.ty));
        if !operands.iter().any(|&operand| self.is_project_instance(operand)) {
            return None;
        }
        self.rules.implicit.choices(name).find_map(|name| self.best_operator(call, &operands, name))
    }

    fn best_operator(&mut self, call: ExprRef, operands: &[Ty], name: &str) -> Option<Candidate> {
        let mut functions = self.operators_in_sight(call, operands, name);
        if self.rules.is_fortran() {
            functions = fortran::specifics(self, &functions);
        }
        let scored = |function: Candidate| Some((self.operand_fit(function, operands)?, function));
        let scored: SmallVec<[_; 4]> = functions.into_iter().filter_map(scored).collect();
        let &(best, chosen) = scored.iter().max_by_key(|(fit, _)| *fit)?;
        let mut equals = scored.iter().filter(|(fit, _)| *fit == best);
        equals
            .all(|(_, other)| self.body_of(other.def) == self.body_of(chosen.def))
            .then_some(chosen)
    }

    /// The functions of a name in the operands' classes, in their namespaces, and around `call`.
    fn operators_in_sight(&mut self, call: ExprRef, operands: &[Ty], name: &str) -> Candidates {
        let program = self.program;
        let word = self.word(name);
        let scope = call.with(program[call].scope);
        let mut found = vec![self.lookup(scope, program[call].at, word, NameUse::Callable)];
        let mut functions = Candidates::new();
        for &operand in operands {
            let Some(class) = operand.class_def().filter(|_| self.is_project_instance(operand))
            else {
                continue;
            };
            let methods = self.all_methods(operand).into_iter();
            functions.extend(methods.filter(|method| program.word_of(method.def).key == word.key));
            if self.rules.is_cpp() {
                found.extend(cpp_implicit::around_class(self, class, word));
            }
        }
        for found in found {
            if let Found::Defs(defs) = found {
                functions.extend(self.types.candidates(defs).iter().copied());
            }
        }
        // A member of a C++ class has its first operand as `this`, unless it is a friend.
        functions.retain(|function| {
            let def = &program[function.def];
            let has_this = def.kind == Kind::Method && !def.flags.contains(Flags::GLOBAL);
            def.kind.is_callable() && !(self.rules.is_cpp() && has_this)
        });
        functions
    }

    /// There is none unless one of the parameters asks for the project's class that it is given.
    fn operand_fit(&mut self, function: Candidate, operands: &[Ty]) -> Option<u32> {
        let parameters = self.program.parameters(function.def);
        if parameters.len() != operands.len() {
            return None;
        }
        let mut total = 0;
        let mut is_evident = false;
        for (&parameter, &operand) in parameters.iter().zip(operands) {
            let wanted = self.parameter_type(function.def.with(parameter));
            total += self.fit(wanted, operand)?;
            is_evident |= self.is_project_instance(operand)
                && wanted.class_def().is_some_and(|class| self.view_as(operand, class).is_some());
        }
        is_evident.then_some(total)
    }
}
