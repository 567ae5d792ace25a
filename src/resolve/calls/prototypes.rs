//! Leads from a prototype or an overload signature to the definition with the body.

use crate::extract::facts::{Def, Flags, Kind};
use crate::lang::Family;
use crate::resolve::db::{DefRef, Key, MAX_OVERLOADS, NamespaceId};
use crate::resolve::lang::{cpp, fortran, swift};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{AT_END, Candidate, Candidates, Found, NameUse, Ty, TyVec};

impl Resolver<'_> {
    pub fn same_parameters(&mut self, a: Candidate, b: Candidate) -> bool {
        if self.rules.is_swift() && !swift::same_labels(self.program, a.def, b.def) {
            return false;
        }
        let a = self.parameter_types(a);
        let b = self.parameter_types(b);
        // In C++ a template, or a `void *`, is an overload of its own.
        let is_open = |ty: Ty| ty == Ty::Unknown || self.type_parameter(ty).is_some();
        let is_alike = |a: Ty, b: Ty| !self.rules.is_c_or_cpp() || is_open(a) == is_open(b);
        a.len() == b.len()
            && a.iter().zip(&b).all(|(&a, &b)| self.is_same_type(a, b) && is_alike(a, b))
    }

    /// Without the receiver's.
    fn parameter_types(&mut self, function: Candidate) -> TyVec {
        let bindings = self.bindings_for(function);
        let mut types = TyVec::new();
        for &id in self.program.parameters(function.def) {
            let parameter = function.def.with(id);
            if !self.has_flag(parameter, Flags::RECEIVER) {
                let ty = self.declared(parameter);
                types.push(self.substitute(ty, &bindings));
            }
        }
        types
    }

    /// The definition of a prototype or an overload signature, or else `def` itself.
    pub fn body_of(&mut self, def: DefRef) -> DefRef {
        if !self.program[def].flags.contains(Flags::DECLARATION) {
            return def;
        }
        self.memoize(|memo| &mut memo.bodies, def, None, |this| this.find_body(def)).unwrap_or(def)
    }

    fn find_body(&mut self, prototype: DefRef) -> Option<DefRef> {
        let program = self.program;
        let unit = &program[prototype.file];
        let class =
            program.holder(prototype).filter(|&holder| program[holder].kind.is_class_like());
        if class.is_none() && self.has_flag(prototype, Flags::SEPARATE) {
            return fortran::separate_body(self, prototype);
        }
        let Found::Defs(namesakes) = self.namesakes_of(prototype, class) else { return None };
        let namesakes = self.types.candidates(namesakes);
        // The body of a C++ method that is only declared in its class is written outside it.
        let is_apart = class.is_some() && unit.rules.is_c_or_cpp();
        let is_body = |namesake: &&Candidate| {
            let Def { kind, flags, owner, .. } = program[namesake.def];
            !flags.contains(Flags::DECLARATION)
                && kind != Kind::Macro
                && (!is_apart || owner.is_some())
        };
        let mut bodies: Candidates =
            namesakes.iter().filter(is_body).take(MAX_OVERLOADS).copied().collect();
        if unit.rules.overloads && program[prototype].kind.is_callable() {
            let is_only_pair = namesakes.len() == 2;
            self.keep_same_overload(prototype, &mut bodies, is_only_pair);
        }
        match bodies.first() {
            Some(body) => Some(body.def),
            // TypeScript's overloads are signatures of one function, so the first stands for it.
            None if unit.family == Family::JavaScript => Some(namesakes[0].def),
            None => None,
        }
    }

    /// The definitions among which a prototype's body would be.
    fn namesakes_of(&mut self, prototype: DefRef, class: Option<DefRef>) -> Found {
        let Def { kind, scope, flags, .. } = self.program[prototype];
        let mut word = self.program.word_of(prototype);
        let used_as = if kind.is_callable() { NameUse::Callable } else { NameUse::Value };
        match class {
            Some(class) => {
                if kind == Kind::Constructor {
                    word.key = Key::CONSTRUCTOR;
                }
                let own = self.own_instance(class);
                let layers = self.layers(own);
                let own_layers = layers.iter().take_while(|layer| layer.ty == own).count();
                self.search(own, &layers[..own_layers], word, used_as)
            }
            None if flags.contains(Flags::EXTERN) => {
                self.in_namespace(NamespaceId::root(self.family), word, used_as, prototype.file)
            }
            None => self.lookup(prototype.with(scope), AT_END, word, used_as),
        }
    }

    /// Keeps the bodies with the prototype's parameters, the most alike first. With `is_only_pair`
    /// the name has no other overload, and their number is enough.
    fn keep_same_overload(
        &mut self,
        prototype: DefRef,
        bodies: &mut Candidates,
        is_only_pair: bool,
    ) {
        let program = self.program;
        let count = |function: DefRef| program.parameters(function).len();
        bodies.retain(|body| {
            let is_c = !program[body.def.file].rules.overloads;
            is_c || self.same_parameters(prototype.into(), body.def.into())
                || (is_only_pair && count(prototype) == count(body.def))
        });
        let is_const = |def: DefRef| program[def].flags.contains(Flags::READ_ONLY);
        bodies.sort_by_key(|body| {
            (
                is_const(body.def) != is_const(prototype),
                cpp::manner_differences(self, prototype, body.def),
            )
        });
    }
}
