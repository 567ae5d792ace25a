//! A file's [`Code`] while it is being written, with each node and name once.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::code::{
    Assignment, Code, Constant, EntityId, Member, MemberKind, NameId, NodeId, NodeKind, Places,
    Selector, Slot,
};
use crate::resolve::output::{EntityRef, Flow};

const FEW_COPIES: usize = 8;

#[derive(Default)]
pub struct Draft<'a> {
    pub code: Code,
    pub members: Vec<Member<EntityRef>>,
    pub places: Places,
    entities: FxHashMap<EntityRef, EntityId>,
    names: FxHashMap<String, NameId>,
    texts: FxHashMap<&'a str, u32>,
    nodes: FxHashMap<NodeKind, NodeId>,
}

impl<'a> Draft<'a> {
    pub fn entity(&mut self, entity: EntityRef) -> EntityId {
        let next = EntityId(self.entities.len() as u32);
        *self.entities.entry(entity).or_insert(next)
    }

    pub fn name(&mut self, name: &str) -> NameId {
        if let Some(&known) = self.names.get(name) {
            return known;
        }
        let id = NameId(self.names.len() as u32);
        self.names.insert(name.to_owned(), id);
        id
    }

    pub fn text(&mut self, text: &'a str) -> u32 {
        *self.texts.entry(text).or_insert_with(|| {
            self.places.texts.push(text.to_owned());
            self.places.texts.len() as u32 - 1
        })
    }

    pub fn local(&mut self) -> NodeId {
        self.push(NodeKind::Local)
    }

    fn push(&mut self, node: NodeKind) -> NodeId {
        self.code.nodes.push(node);
        NodeId(self.code.nodes.len() as u32 - 1)
    }

    /// A node whose values follow from what it is.
    pub fn node(&mut self, node: NodeKind) -> NodeId {
        if let Some(&known) = self.nodes.get(&node) {
            return known;
        }
        let id = self.push(node.clone());
        self.nodes.insert(node, id);
        id
    }

    pub fn is_constant(&self, node: NodeId) -> bool {
        matches!(self.code.nodes[node.0 as usize], NodeKind::Constant(..))
    }

    pub fn is_function(&self, node: NodeId) -> bool {
        matches!(self.code.nodes[node.0 as usize], NodeKind::Constant(Constant::Function(_), _))
    }

    pub fn copy(&mut self, from: NodeId, to: NodeId) {
        if from != to {
            self.code.copies.push(Assignment { from, to });
        }
    }

    pub fn either(&mut self, options: impl IntoIterator<Item = Option<NodeId>>) -> Option<NodeId> {
        let mut options = options.into_iter().flatten();
        let first = options.next()?;
        let mut all = None;
        for other in options.filter(|&other| other != first) {
            let all = *all.get_or_insert_with(|| {
                let all = self.local();
                self.copy(first, all);
                all
            });
            self.copy(other, all);
        }
        all.or(Some(first))
    }

    pub fn member(&mut self, object: NodeId, name: &str) -> NodeId {
        let name = self.name(name);
        self.node(NodeKind::Member { object, name })
    }

    pub fn select(&mut self, container: NodeId, selector: Selector) -> NodeId {
        self.node(NodeKind::Items { container, selector })
    }

    pub fn at(&mut self, container: NodeId, slot: Slot) -> NodeId {
        self.select(container, Selector::At(slot))
    }

    /// There is none if it would hold nothing.
    pub fn container(
        &mut self,
        slots: impl IntoIterator<Item = (Slot, Option<NodeId>)>,
        is_map: bool,
    ) -> Option<NodeId> {
        let slots = slots.into_iter().filter_map(|(slot, node)| Some((slot, node?)));
        let slots = Vec::from_iter(slots);
        (!slots.is_empty()).then(|| self.push(NodeKind::Container { slots, is_map }))
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = Option<NodeId>>) -> Option<NodeId> {
        self.container(items.into_iter().map(|item| (Slot::Anywhere, item)), false)
    }

    pub fn tuple(&mut self, items: impl IntoIterator<Item = Option<NodeId>>) -> Option<NodeId> {
        self.container((0..).map(Slot::Position).zip(items), false)
    }

    /// Makes one container of all that are copied to a node. Otherwise each key that is sought in a
    /// table would be sought in each addition to it.
    fn merge_additions(&mut self) {
        let mut merged = BTreeMap::<(NodeId, bool), Vec<(Slot, NodeId)>>::new();
        let mut counts = FxHashMap::<NodeId, usize>::default();
        for copy in &self.code.copies {
            *counts.entry(copy.to).or_default() += 1;
        }
        self.code.copies.retain(|copy| match &self.code.nodes[copy.from.0 as usize] {
            NodeKind::Container { slots, is_map } if counts[&copy.to] > FEW_COPIES => {
                merged.entry((copy.to, *is_map)).or_default().extend(slots);
                false
            }
            _ => true,
        });
        for ((to, is_map), slots) in merged {
            let all = self.push(NodeKind::Container { slots, is_map });
            self.copy(all, to);
        }
    }

    fn list_methods(&mut self) {
        for position in 0..self.members.len() {
            let Member { holder, kind, entity, .. } = self.members[position];
            if matches!(kind, MemberKind::Method | MemberKind::Constructor | MemberKind::Property)
                && let Some(&method) = self.entities.get(&entity)
            {
                let class = self.entity(holder);
                self.code.methods.push((method, class));
            }
        }
    }

    pub fn finish(mut self) -> Flow {
        self.merge_additions();
        self.list_methods();
        self.code.names = in_order(self.names, |name| name.0);
        let entities = in_order(self.entities, |entity| entity.0);
        Flow { code: self.code, entities, members: self.members, places: self.places }
    }
}

fn in_order<K, V: Copy>(numbered: FxHashMap<K, V>, number: impl Fn(V) -> u32) -> Vec<K> {
    let mut pairs = Vec::from_iter(numbered);
    pairs.sort_unstable_by_key(|&(_, id)| number(id));
    pairs.into_iter().map(|(key, _)| key).collect()
}
