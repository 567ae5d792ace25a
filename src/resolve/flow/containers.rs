//! Literals of lists, maps and structs, and the taking of their items.

use super::code::{NodeId, NodeKind, Selector, Slot, Store};
use super::lowering::Lowering;
use crate::extract::facts::{ExprId, Form, Kind, List, Shape};
use crate::lang::{Effects, Family};
use crate::resolve::db::DefRef;
use crate::resolve::ty::{NameUse, Ty};

/// A pattern with less text than this says too little of the members that it means.
const MIN_PATTERN_BYTES: usize = 2;

/// The later items of a slice all count as the next one.
const SLICE_POSITIONS: u32 = 3;

/// One step from an object that the syntax implies.
pub struct ImpliedStep {
    pub object: ExprId,
    pub effects: Effects,
    pub key: Option<ExprId>,
    pub position: Option<u32>,
}

impl Lowering<'_, '_> {
    pub fn tuple(&mut self, items: List) -> Option<NodeId> {
        self.listed(items, Some(0))
    }

    /// A list in which the items may stand anywhere.
    pub fn unordered(&mut self, items: List) -> Option<NodeId> {
        self.listed(items, None)
    }

    fn listed(&mut self, items: List, mut position: Option<u32>) -> Option<NodeId> {
        let mut slots = Vec::new();
        for &item in self.facts.list(items) {
            self.add_slots(item, &mut position, &mut slots);
        }
        let is_map = slots.iter().any(|(slot, _)| *slot == Slot::Key);
        self.draft.container(slots, is_map)
    }

    /// There is no `position` after an item that stands for any number of them.
    fn add_slots(
        &mut self,
        item: ExprId,
        position: &mut Option<u32>,
        slots: &mut Vec<(Slot, Option<NodeId>)>,
    ) {
        match (self.facts.values.shape(item), self.facts[item].form) {
            (Some(Shape::Entry { key, value }), _) => {
                let value = self.node(value);
                let slot = value.map_or(Slot::Anywhere, |_| self.slot(key));
                slots.extend([(slot, value), (Slot::Key, self.node(key))]);
            }
            (Some(Shape::Spread { value, has_keys }), _) => {
                let items = self.node(value).map(|it| self.draft.at(it, Slot::Anywhere));
                slots.push((Slot::Anywhere, items));
                slots.extend(has_keys.then_some((Slot::Key, None)));
                *position = None;
            }
            (_, Form::Keyword { name, value }) => {
                let slot = Slot::Named(self.draft.name(&self.facts.names[name]));
                slots.extend([(slot, self.node(value)), (Slot::Key, None)]);
            }
            (_, form) => {
                // JavaScript's `...items` is a step of a loop.
                let is_loop = |step: ImpliedStep| step.effects.contains(Effects::ITERATES);
                if matches!(form, Form::Via { .. }) && self.step_of(item).is_some_and(is_loop) {
                    *position = None;
                }
                slots.push((position.map_or(Slot::Anywhere, Slot::Position), self.node(item)));
                *position = position.map(|position| position + 1);
            }
        }
    }

    /// Where a key puts an item.
    pub fn slot(&mut self, key: ExprId) -> Slot {
        if let Some(Shape::Position(position)) = self.facts.values.shape(key) {
            return Slot::Position(position);
        }
        if let Some(symbol) = self.symbol_key(key) {
            return Slot::Named(self.draft.name(&symbol));
        }
        match self.resolver.constant(self.here(key)).filter(|key| key.is_whole() && !key.is_default)
        {
            Some(key) => Slot::Named(self.draft.name(&key.text)),
            None => Slot::Anywhere,
        }
    }

    /// A name for the JavaScript symbol that a constant holds. No member has such a name.
    pub fn symbol_key(&mut self, key: ExprId) -> Option<String> {
        if self.resolver.family != Family::JavaScript {
            return None;
        }
        let found = *self.resolver.meanings(self.here(key), NameUse::Value).first()?;
        let constant = self.resolver.variable_among(found)?.def;
        let facts = &*self.program[constant.file].facts;
        let Form::Call { callee, .. } = facts[facts[constant.id].value?].form else { return None };
        let maker = match facts[callee].form {
            Form::Member { object, .. } => object,
            _ => callee,
        };
        let is_symbol =
            matches!(facts[maker].form, Form::Name(name) if &facts.names[name] == "Symbol");
        is_symbol.then(|| format!("[{}]", self.program.word_of(constant).text))
    }

    pub fn literal(&mut self, expr: ExprId, items: List) -> Option<NodeId> {
        if !self.rules.optional_types && self.is_struct_literal(expr) {
            return None;
        }
        let Form::Def(object) = self.facts[expr].form else { return self.tuple(items) };
        let object = self.definition(object)?;
        // The entries of JavaScript's object are its members, as far as their keys are known.
        let mut others = Vec::new();
        for &item in self.facts.list(items) {
            self.add_slots(item, &mut None, &mut others);
        }
        others.retain(|&(slot, value)| {
            let (Slot::Named(name), Some(value)) = (slot, value) else { return true };
            self.draft.code.stores.push(Store { object, name, value });
            false
        });
        let others = self.draft.container(others, true);
        self.draft.either([Some(object), others])
    }

    pub fn slice(&mut self, list: ExprId, start: Option<u32>) -> Option<NodeId> {
        let list = self.node(list)?;
        let Some(start) = start else {
            let item = self.draft.at(list, Slot::Anywhere);
            return self.draft.list([Some(item)]);
        };
        let mut slots = vec![(Slot::Anywhere, Selector::Exactly(Slot::Anywhere))];
        for position in 0..SLICE_POSITIONS {
            let former = Slot::Position(start.saturating_add(position));
            slots.push((Slot::Position(position), Selector::Exactly(former)));
        }
        let later = Selector::From(start.saturating_add(SLICE_POSITIONS));
        slots.push((Slot::Position(SLICE_POSITIONS), later));
        let slots = slots.into_iter().map(|(slot, it)| (slot, Some(self.draft.select(list, it))));
        let slots = Vec::from_iter(slots);
        self.draft.container(slots, false)
    }

    fn is_struct_literal(&mut self, expr: ExprId) -> bool {
        let ty = self.resolver.value(self.here(expr));
        self.struct_of(ty).is_some() && self.container_named_by(ty).is_none()
    }

    fn struct_of(&self, ty: Ty) -> Option<DefRef> {
        let (Ty::Instance(class, _) | Ty::This(class, _)) = ty else { return None };
        let has_fields = matches!(self.program[class].kind, Kind::Class | Kind::Object);
        Some(class).filter(|&class| has_fields && !self.is_library(class))
    }

    /// Gives the fields of `ty` what a literal has for them. The literals within one have no type of
    /// their own, and in C an array has that of its items.
    pub fn fill(&mut self, ty: Ty, literal: ExprId) {
        let Some(Shape::Items(items)) = self.facts.values.shape(literal) else { return };
        let class = self.struct_of(ty);
        let item_type = self.resolver.types.items(ty.parts()).last().copied();
        let mut in_order = class.map(|class| self.fields(class)).unwrap_or_default().into_iter();
        for &item in self.facts.list(items) {
            let (field, value) = match self.facts.values.shape(item) {
                Some(Shape::Entry { key, value }) => (self.field_named(ty, key), value),
                _ => (in_order.next(), item),
            };
            let field_type = field.map(|field| self.resolver.declared(field));
            let is_nested = matches!(self.facts[value].form, Form::Unknown)
                && matches!(self.facts.values.shape(value), Some(Shape::Items(_)));
            let is_of_struct = field_type.is_some_and(|ty| self.struct_of(ty).is_some());
            match (field, field_type) {
                (_, Some(field_type)) if is_nested && is_of_struct => self.fill(field_type, value),
                _ if is_nested && value == item && class.is_some() => self.fill(ty, value),
                (Some(field), Some(field_type)) if self.may_hold_function(field_type) => {
                    if let Some(value) = self.node(value) {
                        let field = self.shared(field);
                        self.draft.copy(value, field);
                    }
                }
                (None, _) if is_nested => self.fill(item_type.unwrap_or(ty), value),
                _ => {}
            }
        }
    }

    /// In the order of the text.
    pub fn fields(&self, class: DefRef) -> Vec<DefRef> {
        let is_field =
            |&def: &DefRef| self.program[def].kind == Kind::Field && self.program[def].ty.is_some();
        self.program.members(class).filter(is_field).collect()
    }

    fn field_named(&mut self, ty: Ty, key: ExprId) -> Option<DefRef> {
        self.struct_of(ty)?;
        let Form::Name(name) = self.facts[key].form else { return None };
        let name = self.resolver.word(&self.facts.names[name]);
        let found = self.resolver.member(ty, name, NameUse::Value, self.resolver.file);
        Some(self.resolver.variable_among(found)?.def)
    }

    pub fn step_of(&self, expr: ExprId) -> Option<ImpliedStep> {
        let (via, position) = match self.facts[expr].form {
            Form::Indexed { any, position, .. } => (any, Some(position)),
            _ => (expr, None),
        };
        let Form::Via { object, method, .. } = self.facts[via].form else { return None };
        let key = match self.facts.values.shape(expr) {
            Some(Shape::Keyed(key)) => Some(key),
            _ => None,
        };
        let effects = self.rules.library.steps.of(&self.facts.names[method]);
        Some(ImpliedStep { object, effects, key, position })
    }

    pub fn slot_of(&mut self, step: &ImpliedStep) -> Slot {
        match (step.position, step.key) {
            (Some(position), _) => Slot::Position(position),
            (_, Some(key)) => self.slot(key),
            _ => Slot::Anywhere,
        }
    }

    /// What a container gives for a step, or the method of that name.
    pub fn step(&mut self, expr: ExprId) -> Option<NodeId> {
        let step = self.step_of(expr)?;
        let object = self.node(step.object)?;
        let of_container = if step.effects.contains(Effects::TAKES) {
            let slot = self.slot_of(&step);
            let member = self.indexed_member(object, &step);
            // A key that is partly known must not stand for all members.
            let is_narrowed = member.is_some() && slot == Slot::Anywhere;
            let item = (!is_narrowed).then(|| self.draft.at(object, slot));
            self.draft.either([item, member])
        } else if step.effects.is_empty() {
            Some(object)
        } else {
            self.taken(object, step.effects)
        };
        let of_method = self.step_by_method(expr, object);
        self.draft.either([of_container, of_method])
    }

    /// In JavaScript, `object["name"]` is `object.name`.
    fn indexed_member(&mut self, object: NodeId, step: &ImpliedStep) -> Option<NodeId> {
        let key = step.key.filter(|_| self.resolver.family == Family::JavaScript)?;
        self.member_by_key(object, key)
    }

    /// The member, or the members, whose name a string gives.
    pub fn member_by_key(&mut self, object: NodeId, key: ExprId) -> Option<NodeId> {
        if let Some(symbol) = self.symbol_key(key) {
            return Some(self.draft.member(object, &symbol));
        }
        let key = self.resolver.constant(self.here(key)).filter(|key| !key.is_default)?;
        let Some(pattern) = key.pattern else { return Some(self.draft.member(object, &key.text)) };
        if pattern.bytes().filter(|&byte| byte != b'*').count() < MIN_PATTERN_BYTES {
            return None;
        }
        let pattern = self.draft.name(&pattern);
        Some(self.draft.node(NodeKind::Members { object, pattern }))
    }

    fn step_by_method(&mut self, expr: ExprId, object: NodeId) -> Option<NodeId> {
        let via = match self.facts[expr].form {
            Form::Indexed { any, .. } => any,
            _ => expr,
        };
        let Form::Via { method, .. } = self.facts[via].form else { return None };
        let method = &self.facts.names[method];
        if !self.rules.optional_types || !self.has_method_named(method) {
            return None;
        }
        let method = self.draft.member(object, method);
        Some(self.silent_call(method, Vec::new()))
    }

    /// One key, item or entry of a container.
    pub fn taken(&mut self, container: NodeId, effects: Effects) -> Option<NodeId> {
        if effects.intersects(Effects::ITERATES | Effects::LISTS) {
            return Some(self.iterated(container));
        }
        if effects.contains(Effects::LISTS_VALUES) {
            return Some(self.draft.at(container, Slot::Anywhere));
        }
        let key = Some(self.draft.at(container, Slot::Key));
        if effects.intersects(Effects::TAKES_KEY | Effects::LISTS_KEYS) {
            return key;
        }
        let item = Some(self.draft.at(container, Slot::Anywhere));
        self.draft.tuple([key, item])
    }
}
