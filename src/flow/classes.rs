//! Which class inherits from which, and which declaration of a member it sees.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::Entity;
use crate::resolve::code::{MemberKind, NameId};

/// Classes beyond this many, above or below, are not searched.
const MAX_ANCESTORS: usize = 64;
const MAX_DESCENDANTS: usize = 256;

#[derive(Debug, Clone, Copy)]
pub struct Member {
    pub name: NameId,
    pub kind: MemberKind,
    pub entity: Entity,
}

/// Modules and object literals are here too, as classes without bases.
#[derive(Default)]
pub struct Classes {
    bases: FxHashMap<Entity, Vec<Entity>>,
    subclasses: FxHashMap<Entity, Vec<Entity>>,
    members: FxHashMap<Entity, Vec<Member>>,
    by_name: FxHashMap<(Entity, NameId), Member>,
    setters: FxHashMap<(Entity, NameId), Entity>,
    specials: FxHashMap<(Entity, MemberKind), Entity>,
    lineages: FxHashMap<Entity, Arc<[Entity]>>,
    descendants: FxHashMap<Entity, Arc<[Entity]>>,
}

impl Classes {
    pub fn add_base(&mut self, class: Entity, base: Entity) {
        self.bases.entry(class).or_default().push(base);
        self.subclasses.entry(base).or_default().push(class);
    }

    /// Of several with one name the last counts, as it does when a class's body runs.
    pub fn add_member(&mut self, holder: Entity, member: Member) {
        if member.kind == MemberKind::Setter {
            self.setters.insert((holder, member.name), member.entity);
            return;
        }
        self.members.entry(holder).or_default().push(member);
        self.by_name.insert((holder, member.name), member);
        if matches!(member.kind, MemberKind::Constructor | MemberKind::CallMethod) {
            self.specials.insert((holder, member.kind), member.entity);
        }
    }

    pub fn members(&self, holder: Entity) -> &[Member] {
        self.members.get(&holder).map_or(&[], Vec::as_slice)
    }

    pub fn all_members(&self, holders: impl Iterator<Item = Entity>) -> Vec<(Entity, Member)> {
        holders.flat_map(|it| self.members(it).iter().map(move |&member| (it, member))).collect()
    }

    /// A class and its ancestors, in the order in which they are searched: depth first, and a shared
    /// ancestor after all that inherit from it.
    pub fn lineage(&mut self, class: Entity) -> Arc<[Entity]> {
        if let Some(known) = self.lineages.get(&class) {
            return known.clone();
        }
        let mut order = Vec::new();
        self.visit_bases(class, &mut FxHashSet::default(), &mut order);
        order.reverse();
        self.lineages.entry(class).or_insert(order.into()).clone()
    }

    fn visit_bases(&self, class: Entity, seen: &mut FxHashSet<Entity>, order: &mut Vec<Entity>) {
        if seen.len() == MAX_ANCESTORS || !seen.insert(class) {
            return;
        }
        for &base in self.bases.get(&class).into_iter().flatten().rev() {
            self.visit_bases(base, seen, order);
        }
        order.push(class);
    }

    /// The nearest first.
    pub fn descendants(&mut self, class: Entity) -> Arc<[Entity]> {
        if let Some(known) = self.descendants.get(&class) {
            return known.clone();
        }
        let mut found = vec![class];
        let mut seen = FxHashSet::from_iter([class]);
        let mut next = 0;
        while let Some(base) = found.get(next).filter(|_| found.len() <= MAX_DESCENDANTS) {
            let subclasses = self.subclasses.get(base).into_iter().flatten();
            let room = MAX_DESCENDANTS + 1 - found.len();
            found.extend(subclasses.filter(|&&it| seen.insert(it)).take(room));
            next += 1;
        }
        self.descendants.entry(class).or_insert(found[1..].into()).clone()
    }

    pub fn find(&mut self, class: Entity, name: NameId) -> Option<Member> {
        self.lineage(class).iter().find_map(|&it| self.by_name.get(&(it, name)).copied())
    }

    pub fn setter(&mut self, class: Entity, name: NameId) -> Option<Entity> {
        self.lineage(class).iter().find_map(|&it| self.setters.get(&(it, name)).copied())
    }

    /// The declarations that the subclasses see of a member which `class` lacks.
    pub fn find_below(&mut self, class: Entity, name: NameId) -> Vec<Member> {
        let mut seen = FxHashSet::default();
        let descendants = self.descendants(class);
        let found = descendants.iter().filter_map(|&subclass| self.find(subclass, name));
        found.filter(|member| seen.insert(member.entity)).collect()
    }

    /// The constructor, or the method that runs when an instance is called.
    pub fn special(&mut self, class: Entity, kind: MemberKind) -> Option<Entity> {
        let lineage = self.lineage(class);
        lineage.iter().find_map(|&holder| self.specials.get(&(holder, kind)).copied())
    }
}
