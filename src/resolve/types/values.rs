//! The type of an expression.

use smallvec::{SmallVec, smallvec};

use crate::extract::facts::{Def, Expr, Flags, Form, Kind, List};
use crate::lang::Family;
use crate::resolve::db::{DefRef, ExprRef, Key, NamespaceId, Table, Word};
use crate::resolve::lang::{cpp, fortran, javascript, ruby};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Found, MAX_ASSIGNMENTS, NameUse, Ty, TyVec, TypeList};

impl Resolver<'_> {
    /// What a name or a member means: once, or once for each type that its object can have.
    pub fn meanings(&mut self, expr: ExprRef, used_as: NameUse) -> SmallVec<[Found; 1]> {
        let unit = &self.program[expr.file];
        match self.program[expr].form {
            Form::Name(name) => smallvec![self.meaning_of_name(expr, unit.word(name), used_as)],
            Form::Member { object, name, is_path } => {
                self.meanings_of_member(expr.with(object), unit.word(name), is_path, used_as)
            }
            Form::Generic { base, arguments } => {
                let meanings = self.meanings(expr.with(base), used_as).into_iter();
                meanings.map(|found| self.of_arity(found, arguments.len as usize)).collect()
            }
            _ => smallvec![Found::Value(self.value(expr))],
        }
    }

    fn meaning_of_name(&mut self, expr: ExprRef, word: Word, used_as: NameUse) -> Found {
        let rules = self.program[expr.file].rules;
        let Expr { scope, at, .. } = self.program[expr];
        let mut found = self.lookup(expr.with(scope), at, word, used_as);
        if rules.is_ruby() {
            found = ruby::on_receiver(self, found, expr.with(scope), word, used_as);
        }
        // Libraries provide types without an import, and so the objects of members.
        let may_be_library = used_as == NameUse::Type
            || rules.builtins.contains(word.text)
            || (rules.ambient_names && !self.has_namesake(word.key));
        match found {
            Found::Nothing if may_be_library => Found::Value(self.types.external(word.text)),
            found => found,
        }
    }

    fn meanings_of_member(
        &mut self,
        object: ExprRef,
        word: Word,
        is_path: bool,
        used_as: NameUse,
    ) -> SmallVec<[Found; 1]> {
        let is_javascript = self.family == Family::JavaScript;
        if is_javascript && let Some(added) = javascript::added_export(self, object, word, used_as)
        {
            return smallvec![added];
        }
        let object_type = self.object_type(object, is_path, used_as);
        let mut meanings = SmallVec::new();
        for ty in self.types.alternatives(object_type) {
            let merged = if is_javascript {
                javascript::merged_member(self, ty, word, used_as)
            } else {
                None
            };
            meanings.push(merged.unwrap_or_else(|| self.member(ty, word, used_as, object.file)));
        }
        meanings
    }

    /// What stands before the dot of a member that is used in this way.
    fn object_type(&mut self, object: ExprRef, is_path: bool, used_as: NameUse) -> Ty {
        let types_are_values = self.program[object.file].rules.types_are_values;
        let ty = if is_path || (used_as == NameUse::Type && !types_are_values) {
            self.type_of(object).class()
        } else if used_as == NameUse::Type {
            // In `box: box.Box` the second `box` is not the parameter.
            let found = self.meanings(object, NameUse::Type)[0];
            self.value_of(found)
        } else {
            self.value(object)
        };
        if self.rules.is_fortran() { fortran::element(self, ty) } else { ty }
    }

    /// Of namesakes, such as C#'s `Task` and `Task<T>`, those with this many type parameters.
    pub fn of_arity(&mut self, found: Found, count: usize) -> Found {
        let Found::Defs(defs) = found else { return found };
        // C++ deduces the type arguments of a function that are not written.
        if self.rules.is_cpp() && self.program[self.types.first(defs).def].kind.is_callable() {
            return found;
        }
        let mut kept = self.types.candidates(defs).to_vec();
        kept.retain(|candidate| self.program.arity(candidate.def) == count);
        self.types.found(&kept).some().unwrap_or(found)
    }

    pub fn has_namesake(&self, name: Key) -> bool {
        let has = |are_methods| {
            self.program.has(Table::Namesakes { family: self.family, name, are_methods })
        };
        has(false) || (self.rules.is_ruby() && has(true))
    }

    fn each(&mut self, owner: ExprRef, list: List, eval: fn(&mut Self, ExprRef) -> Ty) -> TyVec {
        let items = self.program[owner.file].facts.list(list).iter();
        items.map(|&item| eval(self, owner.with(item))).collect()
    }

    pub fn types_of(&mut self, owner: ExprRef, list: List) -> TyVec {
        self.each(owner, list, Self::type_of)
    }

    pub fn value(&mut self, expr: ExprRef) -> Ty {
        self.memoize(|memo| &mut memo.values, expr, Ty::Unknown, |this| this.evaluate(expr))
    }

    fn evaluate(&mut self, expr: ExprRef) -> Ty {
        let unit = &self.program[expr.file];
        let Expr { form, scope, .. } = self.program[expr];
        match form {
            Form::Null => Ty::Null,
            Form::Root => Ty::Namespace(NamespaceId::root(self.family)),
            Form::Expected(context) => context
                .and_then(|context| self.expected_type(expr.file, context))
                .unwrap_or(Ty::Unknown),
            Form::Name(_) | Form::Member { .. } => {
                let meanings = self.meanings(expr, NameUse::Value).into_iter();
                let values: TyVec = meanings.map(|found| self.value_of(found)).collect();
                let value = self.types.union(&values);
                if self.rules.is_fortran() {
                    fortran::across_object(self, expr, value)
                } else {
                    value
                }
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
                let mut items = self.each(expr, items, Self::value);
                // The first function or class of a table says nothing of the others.
                for item in
                    items.iter_mut().filter(|it| matches!(it, Ty::Callable(_) | Ty::Class(..)))
                {
                    *item = Ty::Unknown;
                }
                self.builtin(unit.word(class), &items)
            }
            Form::Either(items) => {
                let items = self.each(expr, items, Self::value);
                if self.rules.is_fortran() {
                    fortran::promoted(self, &items)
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
                let items: TyVec =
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
                let variant = self.meanings(expr.with(variant), NameUse::Callable)[0];
                let Found::Defs(variant) = variant else { return Ty::Unknown };
                let value = self.value(expr.with(value));
                self.payload(self.types.first(variant).def, value, position as usize)
            }
            Form::Via { object, method, optional } => {
                let is_pointer =
                    unit.rules.is_c_or_cpp() && cpp::is_pointer(self, expr.with(object));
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
                let found = self.import(expr.with(import), NameUse::Value);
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
            Ty::Tuple(_) => self.types.part(tuple, position),
            Ty::Instance(def, _) | Ty::This(def, _) if !self.program.parameters(def).is_empty() => {
                self.payload(def, tuple, position)
            }
            Ty::Instance(def, _) if self.rules.is_cpp() => {
                cpp::bound_field(self, def, tuple, position)
            }
            _ if let Some(base) = self.positional_ancestor(tuple) => {
                self.payload(base, tuple, position)
            }
            // As in Go's `value, ok := table[key]`.
            _ if unpack.0.is_empty() && position == 0 => tuple,
            Ty::External(_) if unpack.0.is_empty() => tuple,
            _ if unpack.0.is_empty() => Ty::Unknown,
            _ => self.take_steps(tuple, unpack),
        }
    }

    /// The nearest layer of `ty` that has fields by position.
    fn positional_ancestor(&mut self, ty: Ty) -> Option<DefRef> {
        let layers = self.layers(ty);
        let mut blocks = layers.iter().filter_map(|layer| layer.block);
        blocks.find(|&block| !self.program.parameters(block).is_empty())
    }

    /// A positional field of a variant or a tuple struct.
    pub fn payload(&mut self, def: DefRef, value: Ty, position: usize) -> Ty {
        let Some(&field) = self.program.parameters(def).get(position) else {
            return Ty::Unknown;
        };
        let class = self.constructed_by(def);
        let args = self.view_as(value, class).map_or(TypeList::NONE, |(_, view)| view.parts());
        let ty = self.declared(def.with(field));
        let bindings = self.bindings_of(class, args);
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
                Ty::Instance(self.constructed_by(first.def), TypeList::NONE)
            }
            Kind::Variant => Ty::Class(first.def, TypeList::NONE),
            _ if flags.contains(Flags::SINGLETON) => self.applied(first, &[]),
            _ => self.applied(first, &[]).class(),
        }
    }
}
