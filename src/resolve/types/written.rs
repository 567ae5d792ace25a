//! What a type that is written in the source stands for.

use crate::extract::facts::{Def, Form, Kind};
use crate::resolve::db::ExprRef;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Bindings, Candidate, Found, NameUse, Ty, TypeList};

impl Resolver<'_> {
    /// The type of the values that a written type describes.
    pub fn type_of(&mut self, expr: ExprRef) -> Ty {
        self.memoize(|memo| &mut memo.types, expr, Ty::Unknown, |this| this.evaluate_type(expr))
    }

    fn evaluate_type(&mut self, expr: ExprRef) -> Ty {
        match self.program[expr].form {
            Form::Name(_) | Form::Member { .. } | Form::Builtin(_) => self.named_type(expr, &[]),
            Form::Generic { base, arguments } => {
                let arguments = self.types_of(expr, arguments);
                self.named_type(expr.with(base), &arguments)
            }
            Form::Either(items) => {
                let items = self.types_of(expr, items);
                self.types.union(&items)
            }
            Form::Tuple(items) => {
                let items = self.types_of(expr, items);
                Ty::Tuple(self.types.list(&items))
            }
            Form::Signature { parameters, result } => {
                let mut parts = self.types_of(expr, parameters);
                parts.push(result.map_or(Ty::Unknown, |result| self.type_of(expr.with(result))));
                Ty::Signature(self.types.list(&parts))
            }
            Form::ClassOf(inner) => self.type_of(expr.with(inner)).class(),
            Form::TypeOf(value) => self.value(expr.with(value)),
            Form::Documented(inner) => match self.type_of(expr.with(inner)) {
                Ty::External(_) => Ty::Unknown,
                ty => ty,
            },
            Form::Via { object: inner, .. } | Form::Keyword { value: inner, .. } => {
                self.type_of(expr.with(inner))
            }
            Form::Null
            | Form::Root
            | Form::This
            | Form::Literal { .. }
            | Form::Cast(_)
            | Form::Import(_) => self.value(expr),
            Form::Def(_) => self.value(expr).instance(),
            _ => Ty::Unknown,
        }
    }

    fn named_type(&mut self, name: ExprRef, arguments: &[Ty]) -> Ty {
        match self.program[name].form {
            Form::Builtin(class) => self.builtin(self.program[name.file].word(class), arguments),
            Form::Name(_) | Form::Member { .. } => {
                let found = self.meanings(name, NameUse::Type)[0];
                match self.of_arity(found, arguments.len()) {
                    Found::Nothing => Ty::Unknown,
                    Found::Value(ty) => ty.instance(),
                    Found::Defs(defs) => {
                        let named = self.types.first(defs);
                        let arguments = self.with_defaults(named.def, arguments);
                        self.applied(named, &arguments)
                    }
                }
            }
            _ => self.type_of(name),
        }
    }

    /// Python's `Pair = tuple[K, V]` has the type variables in it as its parameters.
    fn with_free_parameters(&mut self, target: Ty, arguments: TypeList) -> Ty {
        let mut parameters = Vec::new();
        self.collect_parameters(target, &mut parameters);
        let arguments = self.types.items(arguments);
        let types = parameters.into_iter().zip(arguments.iter().copied()).collect();
        self.substitute(target, &Bindings { types, receiver: None })
    }

    /// The type that a definition names, given these type arguments.
    pub fn applied(&mut self, named: Candidate, arguments: &[Ty]) -> Ty {
        let def = named.def;
        let arguments = self.types.list(arguments);
        let Def { kind, ty, value, body, .. } = self.program[def];
        let namespace = body.and_then(|body| self.program[def.file].namespaces.get(&body));
        let ty = match kind {
            _ if kind.is_module_like() => {
                return namespace.map_or(Ty::Module(def), |&namespace| Ty::Namespace(namespace));
            }
            Kind::TypeParameter => Ty::Instance(def, TypeList::NONE),
            _ if kind.is_class_like() => {
                return Ty::Instance(self.program.first_part(def), arguments);
            }
            Kind::Alias => {
                let target = ty.map_or(Ty::Unknown, |ty| self.type_of(def.with(ty)));
                // An alias without parameters of its own, such as Python's `List`, passes them on.
                match (target, self.bindings_of(def, arguments)) {
                    (Ty::Instance(class, TypeList::NONE), none) if none.is_empty() => {
                        Ty::Instance(class, arguments)
                    }
                    (_, bindings) => self.substitute(target, &bindings),
                }
            }
            _ if kind.is_variable() => {
                match value.map_or(Ty::Unknown, |value| self.type_of(def.with(value))) {
                    Ty::Instance(class, TypeList::NONE) => Ty::Instance(class, arguments),
                    other => self.with_free_parameters(other, arguments),
                }
            }
            // A function that is called with `new` is its own class.
            _ if kind == Kind::Function => return Ty::Instance(def, TypeList::NONE),
            _ => Ty::Unknown,
        };
        let bindings = self.bindings_for(named);
        self.substitute(ty, &bindings)
    }
}
