//! The types of variables, parameters, results and receivers.

use smallvec::SmallVec;

use crate::extract::facts::{Def, Flags, Kind};
use crate::resolve::db::{DefRef, ScopeRef};
use crate::resolve::lang::{angular, components, fortran, javascript, python};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, MAX_ASSIGNMENTS, Ty, TyVec, TypeList};

impl Resolver<'_> {
    /// The type of a variable from its bindings, of which the first is the one in force.
    pub fn variable(&mut self, bindings: &[Candidate]) -> Ty {
        let program = self.program;
        let current = bindings[0];
        if let Some(class) = program.configured_class(current.def) {
            return self.own_instance(class);
        }
        let is_field = current.layer.is_known();
        let is_rebound = is_field || program[current.def.file].rules.types_are_values;
        let mut order: SmallVec<[Candidate; 2]> =
            bindings.iter().take(if is_rebound { MAX_ASSIGNMENTS } else { 1 }).copied().collect();
        if is_field {
            order.sort_by_key(|binding| program[binding.def].ty.is_none());
        }
        let mut was_null = true;
        for binding in order {
            if is_field || was_null || program[binding.def].ty.is_some() {
                let ty = self.declared(binding.def);
                if ty.is_known() {
                    let generics = self.bindings_for(binding);
                    let ty = self.substitute(ty, &generics);
                    return python::through_descriptor(self, binding, ty).unwrap_or(ty);
                }
                was_null &= ty == Ty::Null;
            }
        }
        Ty::Unknown
    }

    /// The type of one binding of a variable, or the result of a function.
    pub fn declared(&mut self, def: DefRef) -> Ty {
        self.memoize(|memo| &mut memo.declared, def, Ty::Unknown, |this| this.infer_declared(def))
    }

    fn infer_declared(&mut self, def: DefRef) -> Ty {
        let Def { kind, flags, ty, value, .. } = self.program[def];
        let written = ty.map_or(Ty::Unknown, |ty| self.type_of(def.with(ty)));
        if kind == Kind::Parameter {
            let is_fortran = self.rules.is_fortran();
            let known = written
                .known()
                .or_else(|| is_fortran.then(|| fortran::included_type(self, def))?);
            return known.unwrap_or_else(|| self.untyped_parameter(def));
        }
        // `select type` narrows the elements of an array, which stays one.
        if self.rules.is_fortran()
            && flags.contains(Flags::NARROWING)
            && let Some(value) = value
        {
            let selector = self.value(def.with(value));
            return fortran::shaped_like(self, selector, written);
        }
        if written.is_known() && !self.has_gaps(written) {
            return written;
        }
        let evident = self.evident_type(def, written);
        self.fill_gaps(written, evident)
    }

    /// The type that a variable's value or a function's `return`s show.
    fn evident_type(&mut self, def: DefRef, written: Ty) -> Ty {
        let program = self.program;
        let rules = program[def.file].rules;
        let Def { flags, ty, value, .. } = program[def];
        let is_unsaid = ty.is_none() || (rules.has_jsdoc_types() && !written.is_known());
        let returns = program.body(def).filter(|_| is_unsaid).map(|body| &body.returns[..]);
        let sources = returns.unwrap_or(value.as_slice());
        let values: TyVec = sources.iter().map(|&source| self.value(def.with(source))).collect();
        let evident = self.types.union(&values);
        match &rules.promise_class {
            Some(class) if returns.is_some() && flags.contains(Flags::ASYNC) => {
                javascript::promise_of(self, class, evident)
            }
            _ => evident,
        }
    }

    /// As `Vec<_>` has.
    pub fn has_gaps(&self, ty: Ty) -> bool {
        self.types.items(ty.parts()).contains(&Ty::Unknown)
    }

    fn fill_gaps(&mut self, written: Ty, evident: Ty) -> Ty {
        match (written, evident) {
            (Ty::Instance(a, _), Ty::Instance(b, args)) if a == b && args != TypeList::NONE => {
                evident
            }
            _ => written.known().unwrap_or(evident),
        }
    }

    fn untyped_parameter(&mut self, def: DefRef) -> Ty {
        let Def { flags, value, scope, .. } = self.program[def];
        let function = self.program.holder(def);
        if flags.contains(Flags::RECEIVER) {
            let receiver = self.receiver_of(def.with(scope), false);
            let takes_class =
                function.is_some_and(|f| self.program[f].flags.contains(Flags::CLASS_METHOD));
            return if takes_class { receiver.class() } else { receiver };
        }
        let expected = function.and_then(|function| {
            let position = self.program.parameters(function).iter().position(|&id| id == def.id)?;
            let signature = self.expected_signature(function)?;
            signature[..signature.len() - 1].get(position)?.known()
        });
        // A default that is a function says nothing about which function is passed.
        let default = || {
            value
                .map(|value| self.value(def.with(value)))
                .filter(|ty| matches!(ty, Ty::Instance(..)))
        };
        expected.or_else(default).unwrap_or(Ty::Unknown)
    }

    pub fn receiver_at(&mut self, scope: ScopeRef) -> Ty {
        let receiver = self.receiver_of(scope, true);
        if self.runs_on_class(scope) { receiver.class() } else { receiver }
    }

    /// Whether the receiver in `scope` is a class, as it is in a `class_method` without a parameter
    /// for it.
    fn runs_on_class(&self, scope: ScopeRef) -> bool {
        let facts = &*self.program[scope.file].facts;
        let mut defs = facts.outward(scope.id).filter_map(|scope| facts[scope].def);
        let nearest = defs.find(|&def| facts[def].kind != Kind::Lambda);
        self.rules.implicit_receiver
            && nearest.is_some_and(|def| facts[def].flags.contains(Flags::CLASS_METHOD))
    }

    /// What `this`, `self` or `Self` is in `scope`.
    fn receiver_of(&mut self, scope: ScopeRef, heeds_parameter: bool) -> Ty {
        let program = self.program;
        let unit = &program[scope.file];
        let mut in_method = false;
        for def in unit.facts.outward(scope.id).filter_map(|scope| unit.facts[scope].def) {
            let Def { kind, flags, owner, .. } = unit.facts[def];
            let def = scope.with(def);
            if let Some(receiver) = self.lambda_receiver(def) {
                return receiver;
            }
            if unit.rules.is_angular()
                && let Some(class) = angular::owner(program, scope, 0)
            {
                return self.self_type(class);
            }
            let first = program.parameters(def).first().map(|&id| &unit.facts[id]);
            let this_parameter =
                first.filter(|p| heeds_parameter && &unit.facts.names[p.name] == "this");
            // The methods of a component say `this: any` to quiet the compiler.
            if let Some(ty) = this_parameter.and_then(|parameter| parameter.ty)
                && let ty = self.type_of(def.with(ty))
                && (ty.is_known() || !unit.rules.is_vue())
            {
                return ty;
            }
            let is_own_receiver = (kind.is_class_like() && (kind != Kind::Object || in_method))
                || (owner.is_some()
                    && !(unit.rules.implicit_receiver
                        && flags.contains(Flags::STATIC | Flags::EXTENSION)));
            if is_own_receiver && (kind != Kind::Variant || in_method) {
                let def = components::options_around(self, def).unwrap_or(def);
                return self.self_type(def);
            }
            // A JavaScript `function` gets its receiver from whoever calls it.
            if flags.contains(Flags::OWN_THIS) && kind != Kind::Method {
                break;
            }
            in_method = kind == Kind::Method && !flags.contains(Flags::STATIC);
        }
        Ty::Unknown
    }

    /// The receiver within a class, an extension of one, or a method written apart from one.
    pub fn self_type(&mut self, def: DefRef) -> Ty {
        let Def { kind, owner, .. } = self.program[def];
        let ty = match owner.filter(|_| kind != Kind::Class) {
            Some(owner) => self.type_of(def.with(owner)),
            None => self.own_instance(def),
        };
        ty.nominal().map_or(ty, |(def, args)| Ty::This(def, args))
    }
}
