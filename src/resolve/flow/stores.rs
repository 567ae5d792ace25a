//! Assignments, and additions to containers.
//!
//! A container never changes. An addition makes one more, which goes where the first was found.

use super::code::{NodeId, Slot, Store};
use super::lowering::Lowering;
use crate::extract::facts::{self, ExprId, Flags, Form};
use crate::lang::{Effects, Family};
use crate::resolve::ty::{Candidate, Found, NameUse};

/// How many levels of containers and of other names for them an addition is taken back through.
const MAX_LEVELS: u32 = 6;

impl Lowering<'_, '_> {
    /// Must run before any variable gets its node.
    pub fn find_changed_variables(&mut self) {
        let facts = self.facts;
        let adds = |effects: Effects| {
            effects.intersects(Effects::ADDS | Effects::ADDS_ALL | Effects::PUTS)
        };
        let additions = facts.sites.iter().filter_map(|site| {
            let name = &facts.names[site.name];
            match facts[site.call].form {
                Form::Call { arguments, .. } if adds(self.rules.library.functions.of(name)) => {
                    facts.list(arguments).first().copied()
                }
                _ => adds(self.rules.library.methods.of(name)).then_some(site.call),
            }
        });
        let targets = facts.values.stores.iter().map(|store| store.target);
        let mut pending = Vec::from_iter(additions.chain(targets));
        while let Some(target) = pending.pop() {
            match facts[target].form {
                Form::Name(name) => _ = self.changed.insert(name),
                Form::Def(def) => _ = self.changed.insert(facts[def].name),
                Form::Tuple(items) => pending.extend(facts.list(items)),
                Form::Via { object, .. } | Form::Indexed { object, .. } => pending.push(object),
                Form::Generic { base, .. } => pending.push(base),
                Form::Call { callee, .. } => pending.extend(self.receiver(callee)),
                _ => {}
            }
        }
    }

    pub fn receiver(&self, callee: ExprId) -> Option<ExprId> {
        match self.facts[callee].form {
            Form::Member { object, .. } => Some(object),
            Form::Generic { base, .. } => self.receiver(base),
            _ => None,
        }
    }

    pub fn add_store(&mut self, store: facts::Store) {
        let Some(value) = self.node(store.value) else { return };
        if !store.is_addition {
            return self.assign(store.target, value, 0);
        }
        let items = self.draft.at(value, Slot::Anywhere);
        self.add_to(store.target, Slot::Anywhere, items, false, 0);
    }

    /// Puts `item` into the container that `target` names.
    pub fn add_to(&mut self, target: ExprId, slot: Slot, item: NodeId, is_map: bool, level: u32) {
        if let Some(container) = self.draft.container([(slot, Some(item))], is_map) {
            self.assign(target, container, level + 1);
        }
    }

    /// Above `level` 0, the target keeps its container and is only given one more.
    pub fn assign(&mut self, target: ExprId, value: NodeId, level: u32) {
        if level > MAX_LEVELS {
            return;
        }
        match self.facts[target].form {
            Form::Name(_) | Form::Member { .. } => self.assign_to_name(target, value, level),
            Form::Via { .. } | Form::Indexed { .. } => self.assign_to_item(target, value, level),
            Form::Def(def) if self.facts[def].kind.is_variable() => {
                self.assign_to_variable(target, &[self.own(def).into()], value, level);
            }
            Form::Generic { base, .. } => self.assign(base, value, level),
            Form::Tuple(items) if level == 0 => {
                for (position, &item) in (0..).zip(self.facts.list(items)) {
                    let part = self.draft.at(value, Slot::Position(position));
                    self.assign(item, part, level);
                }
            }
            // As in `table.setdefault(key, []).append(item)`.
            Form::Call { callee, arguments, .. }
                if let Some(table) = self.receiver(callee)
                    && self.method_effects(callee).contains(Effects::TAKES) =>
            {
                let key = self.facts.list(arguments).first();
                let slot = key.map_or(Slot::Anywhere, |&key| self.slot(key));
                self.add_to(table, slot, value, true, level);
            }
            _ => {}
        }
    }

    fn assign_to_item(&mut self, target: ExprId, value: NodeId, level: u32) {
        let Some(step) = self.step_of(target) else { return };
        if step.effects.is_empty() {
            return self.assign(step.object, value, level);
        }
        let slot = self.slot_of(&step);
        if let Slot::Named(name) = slot
            && self.resolver.family == Family::JavaScript
            && let Some(object) = self.node(step.object)
        {
            self.draft.code.stores.push(Store { object, name, value });
            // No loop and no computed string finds what is kept under a symbol.
            if step.key.and_then(|key| self.symbol_key(key)).is_some() {
                return;
            }
        }
        let key = step.key.and_then(|key| self.node(key));
        let slots = [(slot, Some(value)), (Slot::Key, key)];
        if let Some(container) = self.draft.container(slots, step.position.is_none()) {
            self.assign(step.object, container, level + 1);
        }
    }

    fn assign_to_name(&mut self, target: ExprId, value: NodeId, level: u32) {
        let found = self.resolver.meanings(self.here(target), NameUse::Value);
        let bindings = match found.first() {
            Some(&Found::Defs(defs)) => self.resolver.types.candidates(defs).to_vec(),
            _ => Vec::new(),
        };
        let is_variable = |it: &Candidate| {
            let def = &self.program[it.def];
            def.kind.is_variable() && !def.flags.contains(Flags::NARROWING)
        };
        let bindings = Vec::from_iter(bindings.into_iter().filter(is_variable));
        let is_of_object = bindings.first().is_none_or(|first| first.layer.is_known());
        if let Form::Member { object, name, .. } = self.facts[target].form
            && self.rules.optional_types
            && is_of_object
        {
            if let Some(object) = self.node(object) {
                let name = self.draft.name(&self.facts.names[name]);
                self.draft.code.stores.push(Store { object, name, value });
            }
        } else if bindings.first().is_some_and(|first| !self.is_library(first.def)) {
            self.assign_to_variable(target, &bindings, value, level);
        }
    }

    fn assign_to_variable(
        &mut self,
        target: ExprId,
        bindings: &[Candidate],
        value: NodeId,
        level: u32,
    ) {
        let Some(local) = self.local(target, bindings) else {
            let shared = self.shared(bindings[0].def);
            return self.draft.copy(value, shared);
        };
        let is_open = self.changed.contains(&self.facts[local].name);
        if let Some(node) =
            self.variable(local).filter(|&it| is_open && !self.draft.is_constant(it))
        {
            self.draft.copy(value, node);
        }
        // After `hooks = self.hooks`, what is added to the one is in the other.
        if let Some(origin) = self.facts[local].value.filter(|_| level > 0) {
            self.assign(origin, value, level + 1);
        }
    }
}
