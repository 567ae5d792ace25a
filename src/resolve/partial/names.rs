//! The values of variables, parameters, fields and the receiver.

use std::rc::Rc;

use super::evaluator::Evaluator;
use super::library::ROUTE_MARK;
use super::value::{
    Bound, Closure, Frame, Frames, MAX_ALTERNATIVES, Passing, Text, Value, concatenated, outward,
};
use crate::extract::facts::{Def, Flags, Form, Kind, Store};
use crate::lang::Family;
use crate::resolve::db::{DefRef, ExprRef, Key};
use crate::resolve::ty::{Candidate, Found, MAX_ASSIGNMENTS, NameUse};

impl Evaluator<'_> {
    /// The definitions that a name or a member may mean, the one in force first.
    fn bindings(&mut self, expr: ExprRef) -> Rc<[Candidate]> {
        let resolver = self.resolver(expr.file);
        for used_as in [NameUse::Value, NameUse::Callable] {
            if let Some(&Found::Defs(defs)) = resolver.meanings(expr, used_as).first() {
                return resolver.types.candidates(defs);
            }
        }
        Rc::default()
    }

    pub(super) fn of_name(&mut self, name: &Bound) -> Vec<Value> {
        let bindings = self.bindings(name.expr);
        // Some languages leave `this.` unwritten.
        if bindings.first().is_some_and(|first| first.receiver.is_object()) {
            let receivers = self.receiver(name);
            let members = self.members(&receivers, name);
            if members.iter().any(Value::is_known) {
                return members;
            }
        }
        self.of_bindings(&bindings, name)
    }

    pub(super) fn of_member(&mut self, member: &Bound, object: &Bound) -> Vec<Value> {
        let mut objects = self.values(object);
        if objects.is_empty() {
            return objects;
        }
        if objects.iter().all(|it| matches!(it, Value::Unknown(_) | Value::Result(_)))
            && let Some(instance) = self.instance_by_type(object.expr)
        {
            objects = vec![instance];
        }
        let members = self.members(&objects, member);
        if members.iter().any(Value::is_known) || members.is_empty() {
            return members;
        }
        let bindings = self.bindings(member.expr);
        self.of_bindings(&bindings, member)
    }

    fn members(&mut self, objects: &[Value], member: &Bound) -> Vec<Value> {
        let facts = self.facts(member.expr.file);
        let (Form::Name(name) | Form::Member { name, .. }) = facts[member.expr.id].form else {
            return Value::unknown("");
        };
        objects.iter().flat_map(|object| self.item(object, &facts.names[name])).collect()
    }

    fn instance_by_type(&mut self, expr: ExprRef) -> Option<Value> {
        let resolver = self.resolver(expr.file);
        let ty = resolver.value(expr);
        let class = ty.class_def().filter(|_| ty.is_object() && resolver.is_project_class(ty))?;
        Some(Value::Instance(class, None))
    }

    /// The definitions around an expression, the innermost first.
    pub(super) fn around(&self, expr: ExprRef) -> Vec<DefRef> {
        let facts = self.facts(expr.file);
        let defs = facts.outward(facts[expr.id].scope).filter_map(|scope| facts[scope].def);
        defs.map(|def| expr.with(def)).collect()
    }

    /// What `this` is at a place.
    pub(super) fn receiver(&mut self, place: &Bound) -> Vec<Value> {
        let around = self.around(place.expr);
        let frames = outward(&place.frames).filter(|frame| around.contains(&frame.function));
        if let Some(receiver) = frames.filter_map(|frame| frame.receiver.clone()).next() {
            return vec![receiver];
        }
        let program = self.program;
        self.open.extend(around.iter().find(|&&def| program[def].kind == Kind::Method));
        let resolver = self.resolver(place.expr.file);
        let ty = resolver.receiver_at(place.expr.with(program[place.expr].scope));
        ty.class_def().map_or_else(|| Value::unknown(""), |it| vec![Value::Instance(it, None)])
    }

    /// A member of an instance, as its own class has it.
    pub(super) fn member_of(
        &mut self,
        class: DefRef,
        made: &Option<Bound>,
        name: &str,
    ) -> Vec<Value> {
        let resolver = self.resolver(class.file);
        let instance = resolver.own_instance(class);
        let word = resolver.word(name);
        let mut found = [NameUse::Value, NameUse::Callable]
            .into_iter()
            .map(|used_as| resolver.member(instance, word, used_as, class.file));
        let Some(Found::Defs(defs)) = found.find(|it| matches!(it, Found::Defs(_))) else {
            return Value::unknown(name);
        };
        let bindings = resolver.types.candidates(defs);
        let receiver = Value::Instance(class, made.clone());
        if self.program[bindings[0].def].kind.is_callable() {
            return self.of_function(bindings[0].def, &None, Some(receiver));
        }
        let outer = self.constructor_frames(class, made);
        let mut values = Vec::new();
        // A data class takes its fields as keywords.
        let is_data = outward(&outer).all(|it| self.program.parameters(it.function).is_empty());
        if let Some(call) = made.as_ref().filter(|_| is_data) {
            values = self.argument(call, Passing::by(name));
            if values.iter().any(Value::is_known) {
                return values;
            }
        }
        let has_value = bindings.iter().any(|binding| self.program[binding.def].value.is_some());
        for field in bindings.iter().take(MAX_ASSIGNMENTS).map(|binding| binding.def) {
            let function = self.program.holder(field).unwrap_or(class);
            let frame = Frame {
                function,
                call: None,
                receiver: Some(receiver.clone()),
                outer: outer.clone(),
            };
            let frames = Some(Rc::new(frame));
            match self.program[field].value {
                Some(value) => {
                    values.extend(self.values(&Bound { expr: field.with(value), frames }))
                }
                None => {
                    let stored =
                        if has_value { Vec::new() } else { self.stored_in(field, &frames) };
                    // A parameter of the constructor may declare the field.
                    if stored.is_empty() {
                        values.extend(self.constructor_argument(name, &frames));
                    }
                    values.extend(stored);
                }
            }
        }
        if values.is_empty() {
            values = Value::unknown(name);
        }
        if made.is_none()
            && values.iter().all(|it| matches!(it, Value::Text(_) | Value::Unknown(_)))
        {
            values.extend(self.member_of_subclasses(class, name));
        }
        values
    }

    /// What `this.field = value` gives within the field's class, if a constructor has such a statement.
    /// One in another method may not have run.
    fn stored_in(&mut self, field: DefRef, frames: &Frames) -> Vec<Value> {
        let facts = self.facts(field.file);
        let def = &facts[field.id];
        let mut first = Vec::new();
        let mut later = Vec::new();
        for store in self.stores_named_as(field).iter() {
            let target = facts[store.target];
            let Form::Member { object, .. } = target.form else { continue };
            let value = Bound { expr: field.with(store.value), frames: frames.clone() };
            if !matches!(facts[object].form, Form::This)
                || !facts.outward(target.scope).any(|scope| scope == def.scope)
                || self.assigning.contains(&value.expr)
            {
                continue;
            }
            let around = self.around(value.expr);
            let function =
                around.iter().map(|&it| self.program[it].kind).find(|it| it.is_callable());
            let values = if function == Some(Kind::Constructor) { &mut first } else { &mut later };
            self.assign(&value, store.is_addition, values);
        }
        if !first.is_empty() {
            first.extend(later.into_iter().map(Value::into_doubtful));
        }
        first
    }

    /// An instance that is known by its type alone may be a subclass's.
    fn member_of_subclasses(&mut self, class: DefRef, name: &str) -> Vec<Value> {
        let Some(symbol) = self.program[class].symbol else { return Vec::new() };
        let mut values = Vec::new();
        for subclass in (self.overriders)(class.with(symbol), name) {
            let def = subclass.with(self.facts(subclass.file)[subclass.id].def);
            let own = self.item(&Value::Instance(def, None), name).into_iter();
            values.extend(own.map(Value::into_doubtful));
        }
        values
    }

    fn of_bindings(&mut self, bindings: &[Candidate], place: &Bound) -> Vec<Value> {
        let name = self.name_of(place.expr);
        let Some((first, others)) = bindings.split_first() else { return Value::unknown(name) };
        let mut values = self.of_definition(first.def, place, None);
        // Which branch an assignment stands in is not known, so an earlier one may be in force.
        let program = self.program;
        for other in others.iter().take(MAX_ASSIGNMENTS).map(|other| other.def) {
            let Def { kind, visible, flags, .. } = program[other];
            let has_begun =
                other.file != place.expr.file || visible.start <= program[place.expr].at;
            let is_rebound = program[other.file].rules.assignment_declares_fields
                && program[other].scope == program[first.def].scope;
            if kind.is_variable() && has_begun && is_rebound && !flags.contains(Flags::NARROWING) {
                let earlier = self.of_definition(other, place, None);
                values.extend(earlier.into_iter().map(Value::into_doubtful));
            }
        }
        self.add_later_bindings(first.def, place, &mut values);
        for value in &mut values {
            if let Value::Unknown(own) = value
                && own.is_empty()
            {
                name.clone_into(own);
            }
        }
        values
    }

    /// In a loop, an assignment after a use is in force in the next round.
    fn add_later_bindings(&mut self, variable: DefRef, place: &Bound, values: &mut Vec<Value>) {
        let program = self.program;
        let rules = program[variable.file].rules;
        let Form::Name(name) = program[place.expr].form else { return };
        if variable.file != place.expr.file || !rules.assignment_declares_fields {
            return;
        }
        let name = &self.facts(variable.file).names[name];
        let all = program.named(variable.with(program[variable].scope), Key::of(name, rules));
        let later = Vec::from_iter(all.iter().map(|&id| variable.with(id)).filter(|&other| {
            let Def { kind, visible, flags, .. } = program[other];
            kind.is_variable()
                && visible.start > program[place.expr].at
                && !flags.contains(Flags::NARROWING)
        }));
        if later.is_empty() || !self.looks_ahead(values) {
            return;
        }
        self.assigning.push(place.expr);
        for other in later.into_iter().take(MAX_ASSIGNMENTS) {
            let own = self.of_definition(other, place, None);
            values.extend(self.as_doubtful(own));
        }
        self.assigning.pop();
    }

    /// Later assignments matter only to a string that says something, and are read one level deep.
    fn looks_ahead(&mut self, values: &[Value]) -> bool {
        let is_telling =
            |it: &Text| it.is_whole() || it.text.contains('/') || it.text.contains(ROUTE_MARK);
        self.assigning.is_empty() && self.as_texts(values.to_vec(), "").iter().any(is_telling)
    }

    fn as_doubtful(&mut self, values: Vec<Value>) -> Vec<Value> {
        let texts = self.as_texts(values, "").into_iter();
        texts.map(|text| Value::Text(text).into_doubtful()).collect()
    }

    /// `place` is where it is used.
    pub(super) fn of_definition(
        &mut self,
        def: DefRef,
        place: &Bound,
        receiver: Option<Value>,
    ) -> Vec<Value> {
        let Def { kind, value, flags, .. } = self.program[def];
        let initial = match (kind, value) {
            _ if self.program.is_library(def.file) => return Value::unknown(""),
            _ if kind.is_callable() => return self.of_function(def, &place.frames, receiver),
            (Kind::Object, _) if matches!(self.program[place.expr].form, Form::Def(_)) => {
                return vec![Value::Collection(place.clone(), None)];
            }
            (Kind::Object, _) => return vec![Value::Instance(def, None)],
            (Kind::Class, _) => return vec![Value::Class(def)],
            (Kind::Parameter, _) if flags.contains(Flags::RECEIVER) => return self.receiver(place),
            (Kind::Parameter, _) => self.of_parameter(def, place),
            (_, Some(value)) if kind.is_variable() || kind == Kind::Variant => {
                self.values(&Bound { expr: def.with(value), frames: place.frames.clone() })
            }
            _ => Value::unknown(""),
        };
        let held = |value| match value {
            Value::Collection(literal, None) => Value::Collection(literal, Some(def)),
            other => other,
        };
        self.with_assignments(def, place, initial).into_iter().map(held).collect()
    }

    pub(super) fn of_function(
        &mut self,
        function: DefRef,
        frames: &Frames,
        receiver: Option<Value>,
    ) -> Vec<Value> {
        if self.program.is_library(function.file) {
            return Value::unknown("");
        }
        let function = self.resolver(function.file).body_of(function);
        let closure = Closure { function, frames: frames.clone(), receiver };
        if self.program[function].flags.contains(Flags::PROPERTY) {
            self.results(&closure, None)
        } else {
            vec![Value::Function(closure.into())]
        }
    }

    pub(super) fn of_parameter(&mut self, parameter: DefRef, place: &Bound) -> Vec<Value> {
        let program = self.program;
        let name = program.word_of(parameter).text.trim_start_matches('$');
        let function = program.holder(parameter);
        let frames = outward(&place.frames).filter(|frame| Some(frame.function) == function);
        let call = frames.filter_map(|frame| frame.call.as_ref()).next();
        let Some((function, call)) = function.zip(call) else {
            self.open.extend(function);
            let given = function.and_then(|test| self.parametrized(test, name));
            return given.unwrap_or_else(|| Value::unknown(name));
        };
        let Def { flags, value: default, .. } = program[parameter];
        let all = program.parameters(function).iter().map(|&id| function.with(id));
        let mut written = all.filter(|&it| !program[it].flags.contains(Flags::RECEIVER));
        let position = written.position(|it| it == parameter);
        if flags.intersects(Flags::VARIADIC | Flags::VARIADIC_KEYWORDS) {
            return vec![Value::Rest(call.clone(), position.unwrap_or_default())];
        }
        // The attributes of a JSX tag are one object.
        let is_keyword = |it: &Bound| matches!(program[it.expr].form, Form::Keyword { .. });
        if position == Some(0)
            && program[call.expr.file].family == Family::JavaScript
            && self.arguments(call).iter().any(is_keyword)
        {
            return vec![Value::Rest(call.clone(), 0)];
        }
        let position = position.filter(|_| !flags.contains(Flags::KEYWORD_ONLY));
        let passed = self.argument(call, Passing { position, keyword: Some(name) });
        match default.filter(|_| passed.is_empty()) {
            Some(default) => {
                self.values(&Bound { expr: parameter.with(default), frames: place.frames.clone() })
            }
            None => passed,
        }
    }

    /// Adds what a variable is given later. What follows its use holds only in a loop.
    fn with_assignments(
        &mut self,
        variable: DefRef,
        place: &Bound,
        mut values: Vec<Value>,
    ) -> Vec<Value> {
        let facts = self.facts(variable.file);
        let Def { flags, symbol, visible, scope, value: first, .. } = facts[variable.id];
        let is_reassigned = flags.contains(Flags::REASSIGNED);
        if symbol.is_some() && !is_reassigned {
            return values;
        }
        let end = if symbol.is_some() { u32::MAX } else { self.program[place.expr].at };
        let mut is_explained = !is_reassigned;
        for &Store { target, value, is_addition } in self.stores_named_as(variable).iter() {
            let target = facts[target];
            let assigned = Bound { expr: variable.with(value), frames: place.frames.clone() };
            match target.form {
                // The default in a pattern.
                Form::Def(def) if def == variable.id && values.is_empty() => {
                    values = self.values(&assigned);
                }
                Form::Name(_)
                    if visible.has(target.at)
                        && facts.outward(target.scope).any(|outer| outer == scope) =>
                {
                    is_explained = true;
                    if Some(value) == first || self.assigning.contains(&assigned.expr) {
                        continue;
                    }
                    if target.at < end {
                        self.assign(&assigned, is_addition, &mut values);
                    } else if self.looks_ahead(&values) {
                        let mut later = if is_addition { values.clone() } else { Vec::new() };
                        self.assign(&assigned, is_addition, &mut later);
                        values.extend(self.as_doubtful(later));
                    }
                }
                _ => {}
            }
        }
        // In most languages, what `+=` adds is not recorded.
        if !is_explained {
            let heads = self.as_texts(values.clone(), "");
            let longer = concatenated(heads, &[Text::unknown("")]);
            values.extend(longer.into_iter().map(|text| Value::Text(text).into_doubtful()));
        }
        values
    }

    fn assign(&mut self, assigned: &Bound, is_addition: bool, values: &mut Vec<Value>) {
        self.assigning.push(assigned.expr);
        if is_addition {
            let heads = self.as_texts(values.clone(), "");
            values.extend(concatenated(heads, &self.texts(assigned)).into_iter().map(Value::Text));
        } else {
            values.extend(self.values(assigned));
        }
        self.assigning.pop();
        values.truncate(2 * MAX_ALTERNATIVES);
    }
}
