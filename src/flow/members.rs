//! The members and items of one value, and the writing of fields.
//!
//! All instances of a class share their fields.

use super::classes::Member;
use super::graph::Role;
use super::model::{Call, Entity, Step, Value};
use super::solver::Solver;
use crate::lang::fits;
use crate::resolve::code::{
    Argument, Binding, Extent, MemberKind, NameId, NodeId, Passing, Selector, Slot,
};

impl Solver {
    /// There is none if such a value has nothing to give for such a step.
    pub fn step_of(&mut self, value: Value, step: Step) -> Option<NodeId> {
        let has_step = match (value, step) {
            (Value::Container(container), Step::Items(selector)) => {
                self.model[container].selected(selector).next().is_some()
            }
            (Value::Container(_), _) => false,
            (Value::Record(object), Step::Items(Selector::At(Slot::Anywhere))) => {
                !self.model[object].is_stateful
            }
            (Value::Function(..) | Value::Class(..) | Value::Instance(..), _) => {
                !matches!(step, Step::Items(_))
            }
            _ => true,
        };
        if !has_step {
            return None;
        }
        if let Some(&known) = self.steps.get(&(value, step)) {
            return Some(known);
        }
        let into = self.graph.node(Role::StepOf(value));
        self.steps.insert((value, step), into);
        if let Some(wrappers) = self.wrappers(value).filter(|_| matches!(step, Step::Member(_))) {
            let results = self.applied(wrappers, step);
            self.graph.copy(results, into);
        }
        match (value, step) {
            (_, Step::Result) => self.call_silently(value, Vec::new(), Some(into)),
            (Value::Function(function, _), Step::Partial) => {
                self.graph.start(into, Value::Function(function, Binding::Partial));
            }
            (_, Step::Partial) => self.graph.start(into, value),
            (_, Step::Items(Selector::Whole)) => self.graph.start(into, value),
            (Value::Container(container), Step::Items(selector)) => {
                for item in self.model[container].selected(selector) {
                    self.graph.copy_actual(item, into);
                }
            }
            (_, Step::Member(name) | Step::Items(Selector::At(Slot::Named(name)))) => {
                self.add_member(value, name, into);
            }
            (_, Step::Members(pattern)) => self.add_members(value, Some(pattern), into),
            (_, Step::Items(Selector::At(Slot::Anywhere))) => self.add_members(value, None, into),
            _ => {}
        }
        Some(into)
    }

    /// What the decorators of a function have put in its place.
    pub fn wrappers(&self, value: Value) -> Option<NodeId> {
        let Value::Function(entity, binding) = value else { return None };
        let function = self.model[entity].function.filter(|_| binding != Binding::Undecorated)?;
        self.model[function].wrappers
    }

    fn call_silently(&mut self, value: Value, arguments: Vec<Argument>, result: Option<NodeId>) {
        let callee = self.constant(value);
        let call =
            self.model.calls.push(Call { callee, arguments, result, site: None, is_static: false });
        self.call(call, value, true);
    }

    fn add_member(&mut self, object: Value, name: NameId, into: NodeId) {
        let Some((holder, extent)) = holder_of(object) else { return };
        for member in self.declarations(object, name) {
            self.add_declared(object, member, into);
        }
        for &class in self.classes.lineage(holder).iter() {
            let field = self.field(class, name);
            self.graph.copy(field, into);
        }
        if extent == Extent::WithSubclasses {
            let below = self.field_below(holder, name);
            self.graph.copy(below, into);
        }
    }

    /// The members with a name that the class of `object` declares, or else its subclasses.
    pub fn declarations(&mut self, object: Value, name: NameId) -> Vec<Member> {
        let Some((holder, extent)) = holder_of(object) else { return Vec::new() };
        match (self.classes.find(holder, name), extent) {
            (None, Extent::WithSubclasses) => self.classes.find_below(holder, name),
            (found, _) => Vec::from_iter(found),
        }
    }

    fn add_declared(&mut self, object: Value, member: Member, into: NodeId) {
        let is_instance = matches!(object, Value::Instance(..) | Value::Record(_));
        let method = Value::Function(member.entity, binding_on(object));
        match member.kind {
            MemberKind::Class => self.graph.start(into, Value::Class(member.entity, Extent::Exact)),
            MemberKind::Variable => {
                let variable = self.shared(member.entity);
                self.graph.copy(variable, into);
            }
            MemberKind::Property if is_instance => {
                self.call_silently(method, Vec::new(), Some(into))
            }
            MemberKind::Property | MemberKind::Setter => {}
            MemberKind::ClassMethod => self.graph.start(into, method),
            _ if is_instance => self.graph.start(into, method),
            _ => self.graph.start(into, Value::Function(member.entity, Binding::Unbound)),
        }
    }

    /// Without a pattern, all that the holder itself declares.
    fn add_members(&mut self, object: Value, pattern: Option<NameId>, into: NodeId) {
        let Some((holder, extent)) = holder_of(object) else { return };
        let mut holders = match pattern {
            Some(_) => self.classes.lineage(holder).to_vec(),
            None => vec![holder],
        };
        if extent == Extent::WithSubclasses {
            holders.extend(self.classes.descendants(holder).iter());
        }
        let names = &self.model.names;
        let is_meant = |name| pattern.is_none_or(|it| fits(names.text(it), names.text(name)));
        let members = holders.iter().flat_map(|&holder| self.classes.members(holder));
        let mut meant = Vec::from_iter(members.map(|it| it.name).filter(|&name| is_meant(name)));
        meant.sort_unstable();
        meant.dedup();
        for name in meant {
            self.add_member(object, name, into);
        }
        if let (Value::Record(record), None) = (object, pattern) {
            let written = self.record_field(record);
            self.graph.copy(written, into);
        }
    }

    pub fn store(&mut self, object: Value, name: NameId, value: NodeId) {
        let Some((holder, _)) = holder_of(object) else { return };
        if let Some(setter) = self.setter(object, name) {
            let arguments = vec![Argument { passing: Passing::Position(0), value }];
            return self.call_silently(
                Value::Function(setter, binding_on(object)),
                arguments,
                None,
            );
        }
        // A method that is replaced on one instance stays what it is on the others.
        let is_method = |member: Member| member.kind == MemberKind::Method;
        if matches!(object, Value::Instance(_, Extent::Exact))
            && self.classes.find(holder, name).is_some_and(is_method)
        {
            return;
        }
        let field = self.field(holder, name);
        self.graph.copy_actual(value, field);
        if self.written.insert((holder, name)) {
            self.raise(holder, name, field);
            if let Value::Record(record) = object {
                let any = self.record_field(record);
                self.graph.copy(field, any);
            }
        }
    }

    pub fn setter(&mut self, object: Value, name: NameId) -> Option<Entity> {
        let (Value::Instance(class, _) | Value::Record(class)) = object else { return None };
        self.classes.setter(class, name)
    }

    /// Makes each class's variables visible to the code of its ancestors.
    pub fn raise_class_variables(&mut self) {
        for (holder, member) in self.classes.all_members(self.model.entities.ids()) {
            if let (MemberKind::Variable, Some(node)) =
                (member.kind, self.model[member.entity].node)
            {
                self.raise(holder, member.name, node);
            }
        }
    }

    fn raise(&mut self, class: Entity, name: NameId, values: NodeId) {
        for &ancestor in &self.classes.lineage(class)[1..] {
            let below = self.field_below(ancestor, name);
            self.graph.copy(values, below);
        }
    }

    fn field(&mut self, class: Entity, name: NameId) -> NodeId {
        let new = || self.graph.node(Role::Field { class, name });
        *self.fields.entry((class, name)).or_insert_with(new)
    }

    fn field_below(&mut self, class: Entity, name: NameId) -> NodeId {
        *self.fields_below.entry((class, name)).or_insert_with(|| self.graph.node(Role::Local))
    }

    fn record_field(&mut self, record: Entity) -> NodeId {
        *self.record_fields.entry(record).or_insert_with(|| self.graph.node(Role::Local))
    }
}

fn holder_of(object: Value) -> Option<(Entity, Extent)> {
    match object {
        Value::Class(class, extent) | Value::Instance(class, extent) => Some((class, extent)),
        Value::Record(holder) | Value::Module(holder) | Value::Function(holder, _) => {
            Some((holder, Extent::Exact))
        }
        _ => None,
    }
}

/// How a method is bound that is found on `object`.
pub fn binding_on(object: Value) -> Binding {
    match holder_of(object) {
        Some((_, Extent::WithSubclasses)) => Binding::Dynamic,
        _ => Binding::Bound,
    }
}
