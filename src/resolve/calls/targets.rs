//! What a call invokes.

use std::rc::Rc;

use smallvec::SmallVec;

use crate::extract::facts::{CallStyle, Flags, Form};
use crate::lang::Exports;
use crate::resolve::db::{DefRef, ExprRef, Key, Word};
use crate::resolve::invocation::{Invocation, Outcome, Target};
use crate::resolve::lang::{
    angular, components, cpp, csharp, fortran, go, jvm, ruby, rust, templates,
};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, Found, Label, NameUse, Ty, TypeList, last_segment};

const CONSTRUCTOR: Word = Word { text: "", key: Key::CONSTRUCTOR };

impl Resolver<'_> {
    pub fn invocations(&mut self, call: ExprRef) -> Rc<[Invocation]> {
        let compute = |this: &mut Self| this.find_invocations(call);
        self.memoize(|memo| &mut memo.invocations, call, None, compute).unwrap_or_default()
    }

    fn find_invocations(&mut self, call: ExprRef) -> Option<Rc<[Invocation]>> {
        let Form::Call { callee, style, .. } = self.program[call].form else { return None };
        let callee = call.with(callee);
        let mut invocations = Vec::new();
        for mut found in self.callees(callee, style) {
            if self.rules.is_preprocessed() {
                found = self.compiled_with(call, found);
            }
            if self.rules.is_fortran() {
                invocations.push(fortran::call_or_subscript(self, call, callee, found));
                continue;
            }
            if self.program[call.file].rules.is_cpp() {
                found = cpp::argument_dependent_lookup(self, call, callee, found).unwrap_or(found);
            }
            let variable = self.variable_among(found);
            let is_receiver =
                variable.is_some_and(|variable| self.has_flag(variable.def, Flags::RECEIVER));
            let value = self.value_of(found);
            for ty in self.types.alternatives(value) {
                let mut invocation = self.invoke(call, callee, ty, style);
                // `cls()` makes an instance of whichever class the method is called on.
                if is_receiver && let Ty::Class(class, args) = ty {
                    invocation.result = Outcome::Known(Ty::This(class, args));
                }
                invocations.push(Invocation { variable, ..invocation });
            }
        }
        Some(invocations.into())
    }

    /// What was found, if it is a variable.
    pub fn variable_among(&self, found: Found) -> Option<Candidate> {
        self.types.likeliest(found).filter(|found| self.program[found.def].kind.is_variable())
    }

    fn callees(&mut self, callee: ExprRef, style: CallStyle) -> SmallVec<[Found; 1]> {
        let used_as = match style {
            CallStyle::Tag if self.rules.is_vue() => return [components::tag(self, callee)].into(),
            CallStyle::Tag if self.rules.is_csharp() => {
                return [csharp::in_xaml(self, callee)].into();
            }
            CallStyle::Tag => return [angular::tag(self, callee)].into(),
            CallStyle::Macro => NameUse::Macro,
            CallStyle::New if self.rules.implicit_receiver || self.rules.is_rust() => NameUse::Type,
            _ => NameUse::Callable,
        };
        let found = self.meanings(callee, used_as);
        match self.program[callee].form {
            Form::Expected(_) => [Found::Value(self.value(callee).class())].into(),
            _ if self.rules.is_ruby()
                && let Some(class) = ruby::constructed_class(self, callee, found[0]) =>
            {
                [Found::Value(class)].into()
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
            // A tag has no arguments by which to choose.
            Ty::Callable(overloads) if style == CallStyle::Tag => {
                Invocation::new(Target::only(self.types.first(overloads)), Ty::Unknown)
            }
            Ty::Callable(overloads) => {
                let candidates = self.types.candidates(overloads);
                let mut invocation = self.invoke_function(call, &candidates, &written);
                if style == CallStyle::New {
                    invocation.result =
                        Outcome::Known(Ty::Instance(candidates[0].def, TypeList::NONE));
                }
                invocation
            }
            Ty::Class(class, args) => {
                let args = if written.is_empty() { args } else { self.types.list(&written) };
                self.construct(call, class, args)
            }
            Ty::This(class, args) if is_keyword => self.construct(call, class, args),
            // An Astro file is a component, and calling it runs its top-level code.
            Ty::Module(module) if self.program[module.file].rules.is_astro() => {
                Invocation::new(Target::only(module.into()), Ty::Unknown)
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

    pub fn call_method(&mut self, ty: Ty) -> Option<Rc<[Candidate]>> {
        let name = self.word(self.rules.call_method.as_ref()?);
        match self.member(ty, name, NameUse::Callable, self.file) {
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
        if style == CallStyle::New || self.is_class_name(&name) {
            return Ty::External(callee);
        }
        let arguments = self.arguments(call);
        let values = arguments.iter().map(|argument| argument.ty);
        let values = values.filter(|&ty| !(self.rules.is_go() && go::is_opaque_argument(ty)));
        if values.chain(written.iter().copied()).any(|ty| self.holds_project_value(ty)) {
            return Ty::Unknown;
        }
        self.types.external(&format!("{}()", name.trim_end_matches("()")))
    }

    /// Whether a capital shows that a call of a library's name constructs.
    fn is_class_name(&self, name: &str) -> bool {
        let capitals_mean_classes = self.rules.exports != Exports::Capitalized
            && !self.rules.ignores_case()
            && self.rules.root_class.is_none();
        capitals_mean_classes && last_segment(name).starts_with(char::is_uppercase)
    }

    fn holds_project_value(&self, ty: Ty) -> bool {
        let is_own = |ty: Ty| matches!(ty, Ty::Callable(_)) || self.is_project_class(ty);
        is_own(ty) || self.types.items(ty.parts()).iter().any(|&part| is_own(part))
    }

    fn invoke_function(
        &mut self,
        call: ExprRef,
        candidates: &[Candidate],
        written: &[Ty],
    ) -> Invocation {
        let viable =
            self.rules.is_cpp().then(|| templates::viable(self, call, candidates, written.len()));
        let candidates = viable.as_deref().unwrap_or(candidates);
        let outer = self.shadowed_functions(call, candidates);
        let (chosen, rivals) = self.choose(call, outer.as_deref().unwrap_or(candidates));
        if self.rules.is_cpp() {
            templates::note_plain_rivals(self, call, chosen, candidates);
        }
        let chosen = if self.rules.is_rust() {
            rust::trait_implementation(self, chosen, call)
                .or_else(|| rust::receiver_by_argument(self, chosen, call))
                .unwrap_or(chosen)
        } else {
            chosen
        };
        if let Some(name) = self.library_overload(chosen, call) {
            return Invocation::new(Target::External(name), Ty::Unknown);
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

    /// A library's base may have the overload that the project lacks.
    fn library_overload(&mut self, method: Candidate, call: ExprRef) -> Option<Label> {
        if self.rules.is_kotlin() && jvm::is_passed_over(self, method, call) {
            return Some(self.types.label(self.program.word_of(method.def).text));
        }
        if !self.rules.overloads
            || self.program.is_library(method.def.file)
            || !method.layer.is_known()
        {
            return None;
        }
        let layers = self.layers(method.receiver);
        let library = self.library_among(&layers)?;
        if !self.yields_to_library(method, call, &layers) {
            return None;
        }
        let name =
            format!("{}.{}", self.types.text(library), self.program.word_of(method.def).text);
        Some(self.types.label(&name))
    }

    pub fn constructors(&mut self, instance: Ty) -> Rc<[Candidate]> {
        let layers = self.layers(instance);
        match self.search(instance, &layers, CONSTRUCTOR, NameUse::Callable) {
            Found::Defs(defs) => self.types.candidates(defs),
            _ => Rc::default(),
        }
    }

    fn construct(&mut self, call: ExprRef, def: DefRef, args: TypeList) -> Invocation {
        let class = self.constructed_by(def);
        let own = self.own_instance(class);
        let mut invocation = Invocation::new(Target::only(def.into()), own);
        invocation.bindings = self.bindings_of(class, args);
        let constructors = self.constructors(own);
        let constructor =
            if constructors.is_empty() { def.into() } else { self.choose(call, &constructors).0 };
        invocation.function = Some(constructor);
        if self.type_parameter(own).is_some() {
            invocation.target = Target::Unknown;
        }
        invocation
    }
}
