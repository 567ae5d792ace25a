//! What a type that is written in the source stands for.

use super::db::ExprRef;
use super::resolver::Resolver;
use super::types::{Candidate, Found, Ty, Tys, Want};
use crate::extract::facts::{Def, Form, Kind};

impl Resolver<'_> {
    /// The type of the values that a written type describes.
    pub fn type_of(&mut self, expr: ExprRef) -> Ty {
        self.remember(
            |m| &mut m.types,
            expr,
            Ty::Unknown,
            |this| match this.program[expr].form {
                Form::Name(_) | Form::Member { .. } | Form::Builtin(_) => {
                    this.named_type(expr, &[])
                }
                Form::Generic { base, arguments } => {
                    let arguments = this.types_of(expr, arguments);
                    this.named_type(expr.with(base), &arguments)
                }
                Form::Either(items) => {
                    let items = this.types_of(expr, items);
                    this.types.union(&items)
                }
                Form::Tuple(items) => {
                    let items = this.types_of(expr, items);
                    Ty::Tuple(this.types.list(&items))
                }
                Form::Signature { parameters, result } => {
                    let mut parts = this.types_of(expr, parameters);
                    parts
                        .push(result.map_or(Ty::Unknown, |result| this.type_of(expr.with(result))));
                    Ty::Signature(this.types.list(&parts))
                }
                Form::ClassOf(inner) => this.type_of(expr.with(inner)).class(),
                Form::TypeOf(value) => this.value(expr.with(value)),
                Form::Documented(inner) => match this.type_of(expr.with(inner)) {
                    Ty::External(_) => Ty::Unknown,
                    ty => ty,
                },
                Form::Via { object: inner, .. } | Form::Keyword { value: inner, .. } => {
                    this.type_of(expr.with(inner))
                }
                Form::Null
                | Form::Root
                | Form::This
                | Form::Literal { .. }
                | Form::Cast(_)
                | Form::Import(_) => this.value(expr),
                Form::Def(_) => this.value(expr).instance(),
                _ => Ty::Unknown,
            },
        )
    }

    fn named_type(&mut self, name: ExprRef, arguments: &[Ty]) -> Ty {
        match self.program[name].form {
            Form::Builtin(class) => self.builtin(self.program[name.file].word(class), arguments),
            Form::Name(_) | Form::Member { .. } => {
                let found = self.meanings(name, Want::Type)[0];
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

    /// The type that a definition names, given these type arguments.
    pub fn applied(&mut self, named: Candidate, arguments: &[Ty]) -> Ty {
        let (def, arguments) = (named.def, self.types.list(arguments));
        let Def { kind, ty, value, body, .. } = self.program[def];
        let space = body.and_then(|body| self.program[def.file].spaces.get(&body));
        let ty = match kind {
            _ if kind.is_module_like() => {
                return space.map_or(Ty::Module(def), |&space| Ty::Space(space));
            }
            Kind::TypeParameter => Ty::Instance(def, Tys::NONE),
            _ if kind.is_class_like() => {
                return Ty::Instance(self.program.first_part(def), arguments);
            }
            Kind::Alias => {
                let target = ty.map_or(Ty::Unknown, |ty| self.type_of(def.with(ty)));
                // An alias without parameters of its own, such as Python's `List`, passes them on.
                match (target, self.bindings_of(def, arguments)) {
                    (Ty::Instance(class, Tys::NONE), none) if none.is_empty() => {
                        Ty::Instance(class, arguments)
                    }
                    (_, bindings) => self.substitute(target, &bindings),
                }
            }
            _ if kind.is_variable() => {
                match value.map_or(Ty::Unknown, |value| self.type_of(def.with(value))) {
                    Ty::Instance(class, Tys::NONE) => Ty::Instance(class, arguments),
                    other => other,
                }
            }
            // A function that is called with `new` is its own class.
            _ if kind == Kind::Function => return Ty::Instance(def, Tys::NONE),
            _ => Ty::Unknown,
        };
        let bindings = self.bindings_for(named);
        self.substitute(ty, &bindings)
    }
}
