//! Finds the type of everything that is written apart from it: Rust's `impl`, Go's methods, C++'s
//! `A::f`, extension functions and the parts of a partial class.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::program::{DefRef, FileId, Key, Program};
use super::resolver::Resolver;
use super::spaces::SpaceId;
use super::types::{Ty, last_segment};
use crate::extract::facts::{Def, DefId, Flags, Kind};
use crate::lang::Family;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    Def(DefRef),
    Space(SpaceId),
    /// A library's type, by its last name.
    External(Family, Key),
    /// Every type, as for `impl<T> Trait for T`.
    Any(Family),
}

#[derive(Default)]
pub struct Attachments {
    blocks: FxHashMap<Owner, Vec<DefRef>>,
    members: FxHashMap<(Owner, Key), Vec<DefRef>>,
    methods: FxHashMap<Owner, Vec<DefRef>>,
    /// For each later part of a class, the first.
    first_parts: FxHashMap<DefRef, DefRef>,
    /// The interfaces that are implemented implicitly, by the name of one of their methods.
    interfaces: FxHashMap<(Family, Key), Vec<DefRef>>,
}

fn slice(defs: Option<&Vec<DefRef>>) -> &[DefRef] {
    defs.map_or(&[], Vec::as_slice)
}

impl Attachments {
    /// The blocks that add members to `owner`. Those that implement an interface come last.
    pub fn blocks(&self, owner: Owner) -> &[DefRef] {
        slice(self.blocks.get(&owner))
    }

    pub fn members(&self, owner: Owner, key: Key) -> &[DefRef] {
        slice(self.members.get(&(owner, key)))
    }

    pub fn methods(&self, owner: Owner) -> &[DefRef] {
        slice(self.methods.get(&owner))
    }

    pub fn first_part(&self, class: DefRef) -> DefRef {
        self.first_parts.get(&class).copied().unwrap_or(class)
    }

    /// Everything that is attached, each with what it is found under.
    pub fn all(&self) -> impl Iterator<Item = (Owner, DefRef, Key)> {
        let blocks = self.blocks.iter().map(|(&owner, defs)| ((owner, Key::CONSTRUCTOR), defs));
        let interfaces =
            self.interfaces.iter().map(|(&(family, key), defs)| ((Owner::Any(family), key), defs));
        let lists =
            blocks.chain(interfaces).chain(self.members.iter().map(|(&entry, defs)| (entry, defs)));
        lists.flat_map(|((owner, key), defs)| defs.iter().map(move |&def| (owner, def, key)))
    }

    pub fn interfaces_with(&self, family: Family, method: Key) -> &[DefRef] {
        slice(self.interfaces.get(&(family, method)))
    }
}

impl Program<'_> {
    pub(super) fn attach(&mut self) {
        for (part, first) in self.each(is_class, |resolver, def| resolver.first_part(def)) {
            self.attachments.first_parts.insert(part, first);
            self.attachments.blocks.entry(Owner::Def(first)).or_default().push(part);
        }
        // Types go first, since a method may belong to a type that is itself written apart.
        let rounds: [fn(&Def) -> bool; 2] = [
            |def| def.owner.is_some() && def.kind == Kind::Class,
            |def| def.owner.is_some() && def.kind != Kind::Class,
        ];
        for round in rounds {
            let mut owned = self.each(round, |resolver, def| resolver.owner(def));
            owned
                .sort_by_key(|&(def, _)| self.body(def).is_some_and(|body| !body.bases.is_empty()));
            for (def, owner) in owned {
                self.attach_to(owner, def);
            }
        }
        let is_interface = |def: &Def| def.kind == Kind::Interface;
        for (interface, key) in
            self.each(is_interface, |resolver, def| resolver.telling_method(def))
        {
            let entry = (self[interface.file].family, key);
            self.attachments.interfaces.entry(entry).or_default().push(interface);
        }
    }

    fn attach_to(&mut self, owner: Owner, def: DefRef) {
        let (kind, key) = (self[def].kind, self.word_of(def).key);
        let attachments = &mut self.attachments;
        let list = match kind {
            Kind::Extension => attachments.blocks.entry(owner).or_default(),
            Kind::Constructor => attachments.members.entry((owner, Key::CONSTRUCTOR)).or_default(),
            _ => attachments.members.entry((owner, key)).or_default(),
        };
        list.push(def);
        if kind == Kind::Method {
            attachments.methods.entry(owner).or_default().push(def);
        }
    }

    /// Asks about each definition that `wanted` picks, in the order of the files.
    fn each<T: Send>(
        &self,
        wanted: fn(&Def) -> bool,
        ask: fn(&mut Resolver, DefRef) -> Option<T>,
    ) -> Vec<(DefRef, T)> {
        let in_file = |index: usize| {
            let file = FileId(index as u32);
            let mut resolver = None;
            let defs = (0..).map(DefId).zip(&self[file].facts.defs);
            let answers = defs.filter(|(_, def)| wanted(def)).filter_map(|(id, _)| {
                let resolver = resolver.get_or_insert_with(|| Resolver::new(self, file));
                Some((file.at(id), ask(resolver, file.at(id))?))
            });
            answers.collect::<Vec<_>>()
        };
        (0..self.units.len()).into_par_iter().flat_map_iter(in_file).collect()
    }
}

fn is_class(def: &Def) -> bool {
    matches!(def.kind, Kind::Class | Kind::Interface)
}

impl Resolver<'_, '_> {
    /// The class that `def` adds to, if it is not the first part.
    fn first_part(&mut self, def: DefRef) -> Option<DefRef> {
        let (program, unit) = (self.program, &self.program[def.file]);
        let is_open =
            |def: DefRef| unit.rules.open_classes || program[def].flags.contains(Flags::PARTIAL);
        if !is_open(def) {
            return None;
        }
        let key = program.word_of(def).key;
        let is_part = |&other: &DefRef| {
            is_class(&program[other])
                && is_open(other)
                && program.arity(other) == program.arity(def)
        };
        let path = |def: DefRef| {
            let facts = program[def.file].facts;
            program[def].symbol.map(|symbol| &facts.texts[facts[symbol].qualified])
        };
        let first = match unit.spaces.get(&program[def].scope) {
            // What holds an open class is reopened too, so only their full names tell the parts.
            _ if unit.rules.open_classes => {
                let mut namesakes =
                    program.namesakes.get(&(unit.family, key, false))?.iter().copied();
                namesakes.find(|other| is_part(other) && path(*other) == path(def))
            }
            Some(&space) => program.spaces[space].members.get(&key)?.iter().copied().find(is_part),
            None => {
                unit.named(program[def].scope, key).iter().map(|&id| def.with(id)).find(is_part)
            }
        };
        first.filter(|&first| first != def)
    }

    fn owner(&mut self, def: DefRef) -> Option<Owner> {
        let mut ty = self.type_of(def.with(self.program[def].owner?));
        if let Some(parameter) = self.type_parameter(ty) {
            let bounds = self.bases(parameter);
            let Some(&bound) = bounds.iter().find(|bound| bound.nominal().is_some()) else {
                let is_for_functions = bounds.iter().any(|bound| matches!(bound, Ty::Signature(_)));
                return (!is_for_functions).then_some(Owner::Any(self.family));
            };
            ty = bound;
        }
        let is_root = |(class, _): (DefRef, _)| {
            self.program.is_prelude(class.file)
                && self.rules.root_class.as_deref() == Some(self.program.word_of(class).text)
        };
        if ty.nominal().is_some_and(is_root) {
            return Some(Owner::Any(self.family));
        }
        self.as_owner(ty).or_else(|| self.owning_function(def))
    }

    /// In JavaScript, `f.g = function () {}` gives the function `f` a member.
    fn owning_function(&mut self, def: DefRef) -> Option<Owner> {
        let Def { owner, kind, .. } = self.program[def];
        let owner = owner.filter(|_| self.family == Family::JavaScript && kind == Kind::Method)?;
        let value = self.value(def.with(owner));
        self.as_owner(value).filter(|_| matches!(value, Ty::Callable(_)))
    }

    pub fn as_owner(&self, ty: Ty) -> Option<Owner> {
        match ty {
            Ty::Space(space) => Some(Owner::Space(space)),
            Ty::Callable(overloads) if self.family == Family::JavaScript => {
                Some(Owner::Def(self.types.first(overloads).def))
            }
            Ty::External(label) => {
                let key = self.word(last_segment(&self.types.text(label))).key;
                Some(Owner::External(self.family, key))
            }
            _ => ty.nominal().map(|(def, _)| Owner::Def(def)),
        }
    }

    /// A method that every type which implements `interface` without saying so must have.
    fn telling_method(&mut self, interface: DefRef) -> Option<Key> {
        if !self.rules.implicit_interfaces || self.program.is_prelude(interface.file) {
            return None;
        }
        let ty = self.own_instance(interface);
        // The rarest one leaves the fewest types to be tried.
        let keys =
            self.all_methods(ty).into_iter().map(|method| self.program.word_of(method.def).key);
        keys.min_by_key(|&key| {
            self.program.namesakes.get(&(self.family, key, true)).map(SmallVec::len)
        })
    }
}
