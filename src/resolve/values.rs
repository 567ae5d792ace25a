//! The type of an expression.

use smallvec::{SmallVec, smallvec};

use super::db::{DefRef, ExprRef, Key, SpaceId, Table};
use super::resolver::Resolver;
use super::types::{Candidate, Found, Ty, Tys, Want};
use crate::extract::facts::{Def, Expr, Flags, Form, Kind, List};
use crate::lang::Family;

pub type TyList = SmallVec<[Ty; 4]>;

/// How many assignments to a field or a variable are tried for one that tells its type.
pub const MAX_ASSIGNMENTS: usize = 8;

impl Resolver<'_> {
    /// What a name or a member means: once, or once for each type that its object can have.
    pub fn meanings(&mut self, expr: ExprRef, want: Want) -> SmallVec<[Found; 1]> {
        let (unit, Expr { form, scope, at }) = (&self.program[expr.file], self.program[expr]);
        match form {
            Form::Name(name) => {
                let word = unit.word(name);
                let mut found = self.lookup(expr.with(scope), at, word, want).some();
                // In Ruby a method is always one of `self`, never of a class further out.
                if let Some(Found::Defs(defs)) = found
                    && unit.rules.open_classes
                    && self.program[self.types.first(defs).def].kind == Kind::Method
                {
                    let receiver = self.receiver_at(expr.with(scope));
                    found = self.member(receiver, word, want, expr.file).some();
                }
                // Libraries provide types without an import, and so the objects of members.
                let is_library = want == Want::Type
                    || unit.rules.builtins.contains(word.text)
                    || (unit.rules.ambient_names && !self.has_namesake(word.key));
                let library = || is_library.then(|| Found::Value(self.types.external(word.text)));
                smallvec![found.or_else(library).unwrap_or(Found::Nothing)]
            }
            Form::Member { object, name, .. }
                if self.family == Family::JavaScript
                    && let Some(added) =
                        self.added_export(expr.with(object), unit.word(name), want) =>
            {
                smallvec![added]
            }
            Form::Member { object, name, is_path } => {
                let object = match is_path || (want == Want::Type && !unit.rules.types_are_values) {
                    true => self.type_of(expr.with(object)).class(),
                    // In `box: box.Box` the second `box` is not the parameter.
                    false if want == Want::Type => {
                        let object = self.meanings(expr.with(object), Want::Type)[0];
                        self.value_of(object)
                    }
                    false => self.value(expr.with(object)),
                };
                let objects = self.types.alternatives(self.element(object)).into_iter();
                let member = |ty| {
                    let merged = self.merged_member(ty, unit.word(name), want);
                    merged.unwrap_or_else(|| self.member(ty, unit.word(name), want, expr.file))
                };
                objects.map(member).collect()
            }
            Form::Generic { base, arguments } => {
                let meanings = self.meanings(expr.with(base), want).into_iter();
                meanings.map(|found| self.of_arity(found, arguments.len as usize)).collect()
            }
            _ => smallvec![Found::Value(self.value(expr))],
        }
    }

    /// Of namesakes, such as C#'s `Task` and `Task<T>`, those with this many type parameters.
    pub fn of_arity(&mut self, found: Found, count: usize) -> Found {
        let Found::Defs(defs) = found else { return found };
        let mut kept = self.types.candidates(defs).to_vec();
        kept.retain(|candidate| self.program.arity(candidate.def) == count);
        self.types.found(&kept).some().unwrap_or(found)
    }

    fn has_namesake(&self, name: Key) -> bool {
        let has = |are_methods| {
            self.program.has(Table::Namesakes { family: self.family, name, are_methods })
        };
        has(false) || (self.rules.open_classes && has(true))
    }

    fn each(&mut self, owner: ExprRef, list: List, eval: fn(&mut Self, ExprRef) -> Ty) -> TyList {
        let items = self.program[owner.file].facts.list(list).iter();
        items.map(|&item| eval(self, owner.with(item))).collect()
    }

    pub fn types_of(&mut self, owner: ExprRef, list: List) -> TyList {
        self.each(owner, list, Self::type_of)
    }

    pub fn value(&mut self, expr: ExprRef) -> Ty {
        self.remember(|m| &mut m.values, expr, Ty::Unknown, |this| this.evaluate(expr))
    }

    fn evaluate(&mut self, expr: ExprRef) -> Ty {
        let (unit, Expr { form, scope, .. }) = (&self.program[expr.file], self.program[expr]);
        match form {
            Form::Null => Ty::Null,
            Form::Root => Ty::Space(SpaceId::root(self.family)),
            Form::Expected(context) => context
                .and_then(|context| self.expected_type(expr.file, context))
                .unwrap_or(Ty::Unknown),
            Form::Name(_) | Form::Member { .. } => {
                let meanings = self.meanings(expr, Want::Value).into_iter();
                let values: TyList = meanings.map(|found| self.value_of(found)).collect();
                let value = self.types.union(&values);
                self.across_object(expr, value)
            }
            Form::Builtin(name) => self.builtin(unit.word(name), &[]).class(),
            Form::Call { .. } => self.call_result(expr),
            Form::Keyword { value, .. } => self.value(expr.with(value)),
            Form::This => self.receiver_at(expr.with(scope)),
            Form::Super => self
                .receiver_at(expr.with(scope))
                .nominal()
                .map_or(Ty::Unknown, |(def, _)| Ty::Super(def)),
            Form::Cast(ty) => self.type_of(expr.with(ty)),
            Form::Literal { class, items } => {
                let items = self.each(expr, items, Self::value);
                self.builtin(unit.word(class), &items)
            }
            Form::Either(items) => {
                let items = self.each(expr, items, Self::value);
                if self.rules.calls_index {
                    self.promoted(&items)
                } else {
                    self.types.union(&items)
                }
            }
            Form::Tuple(items) => {
                let items = self.each(expr, items, Self::value);
                Ty::Tuple(self.types.list(&items))
            }
            Form::Item { tuple, position } => {
                let tuples = self.value(expr.with(tuple));
                let tuples = self.types.alternatives(tuples).into_iter();
                let items: TyList =
                    tuples.map(|tuple| self.item(tuple, position as usize)).collect();
                self.types.union(&items)
            }
            Form::Indexed { object, position, any } => match self.value(expr.with(object)) {
                tuple @ Ty::Tuple(_)
                    if let Some(item) = self.item(tuple, position as usize).known() =>
                {
                    item
                }
                _ => self.value(expr.with(any)),
            },
            Form::Payload { variant, value, position } => {
                let variant = self.meanings(expr.with(variant), Want::Callable)[0];
                let Found::Defs(variant) = variant else { return Ty::Unknown };
                let value = self.value(expr.with(value));
                self.payload(self.types.first(variant).def, value, position as usize)
            }
            Form::Via { object, method, optional } => {
                let is_pointer = unit.rules.textual_imports && self.is_pointer(expr.with(object));
                let object = self.value(expr.with(object));
                if is_pointer { object } else { self.step(object, unit.word(method), optional) }
            }
            Form::Generic { base, .. } => match self.value(expr.with(base)) {
                Ty::Class(..) => self.type_of(expr).class(),
                other => other,
            },
            Form::Def(def) => match self.program[expr.with(def)].kind {
                Kind::Object => self.own_instance(expr.with(def)),
                _ => {
                    let found = self.types.found(&[expr.with(def).into()]);
                    self.value_of(found)
                }
            },
            Form::Import(import) => {
                let found = self.import(expr.with(import), Want::Value);
                self.value_of(found)
            }
            Form::Unknown
            | Form::Spread
            | Form::Signature { .. }
            | Form::ClassOf(_)
            | Form::Documented(_)
            | Form::TypeOf(_) => Ty::Unknown,
        }
    }

    fn item(&mut self, tuple: Ty, position: usize) -> Ty {
        let unpack = &self.rules.unpack;
        match tuple {
            Ty::Tuple(items) => {
                self.types.items(items).get(position).copied().unwrap_or(Ty::Unknown)
            }
            Ty::Instance(def, _) | Ty::This(def, _) if !self.program.parameters(def).is_empty() => {
                self.payload(def, tuple, position)
            }
            Ty::Instance(def, _) if self.rules.unpacks_fields => {
                let program = self.program;
                let mut fields = program.members(def).filter(|&it| program[it].kind == Kind::Field);
                fields.nth(position).map_or(Ty::Unknown, |def| {
                    self.variable(&[Candidate { def, receiver: tuple, layer: tuple }])
                })
            }
            _ if let layers = self.layers(tuple)
                && let Some(base) = layers
                    .iter()
                    .filter_map(|layer| layer.block)
                    .find(|&block| !self.program.parameters(block).is_empty()) =>
            {
                self.payload(base, tuple, position)
            }
            // As in Go's `value, ok := table[key]`.
            _ if unpack.0.is_empty() && position == 0 => tuple,
            Ty::External(_) if unpack.0.is_empty() => tuple,
            _ if unpack.0.is_empty() => Ty::Unknown,
            _ => self.take_steps(tuple, unpack),
        }
    }

    /// A positional field of a variant or a tuple struct.
    pub fn payload(&mut self, def: DefRef, value: Ty, position: usize) -> Ty {
        let Some(&field) = self.program.parameters(def).get(position) else {
            return Ty::Unknown;
        };
        let class = self.constructed_by(def);
        let args = self.view_as(value, class).map_or(Tys::NONE, |(_, view)| view.parts());
        let (ty, bindings) = (self.declared(def.with(field)), self.bindings_of(class, args));
        self.substitute(ty, &bindings)
    }

    /// The enum of a variant, or else the class itself.
    pub fn constructed_by(&self, def: DefRef) -> DefRef {
        let holder = self.program.holder(def);
        holder.filter(|_| self.program[def].kind == Kind::Variant).unwrap_or(def)
    }

    pub fn value_of(&mut self, found: Found) -> Ty {
        let defs = match found {
            Found::Nothing => return Ty::Unknown,
            Found::Value(ty) => return ty,
            Found::Defs(defs) => defs,
        };
        let first = self.types.first(defs);
        let Def { kind, flags, .. } = self.program[first.def];
        if kind.is_variable() {
            let candidates = self.types.candidates(defs);
            return self.variable(&candidates);
        }
        match kind {
            _ if flags.contains(Flags::PROPERTY) => {
                // A setter may be written before its getter.
                let candidates = self.types.candidates(defs);
                let mut results = candidates
                    .iter()
                    .take(MAX_ASSIGNMENTS)
                    .map(|&c| self.result_without_arguments(c));
                results.find(|ty| ty.is_known()).unwrap_or(Ty::Unknown)
            }
            _ if kind.is_callable() => Ty::Callable(defs),
            Kind::Variant if self.program.parameters(first.def).is_empty() => {
                Ty::Instance(self.constructed_by(first.def), Tys::NONE)
            }
            Kind::Variant => Ty::Class(first.def, Tys::NONE),
            _ if flags.contains(Flags::STATIC) && flags.contains(Flags::CONSTANT) => {
                self.applied(first, &[])
            }
            _ => self.applied(first, &[]).class(),
        }
    }
}
