//! The stages that find the type of everything that is written apart from it: Rust's `impl`, Go's
//! methods, C++'s `A::f`, extension functions and the parts of a partial class.

use smallvec::SmallVec;

use super::db::{DefRef, Entry, FileId, Key, OwnerKey, Program, SpaceId, Stage, Table, digest};
use super::declarations::Entries;
use super::resolver::Resolver;
use super::types::{Ty, last_segment};
use crate::extract::facts::{Def, Flags, Form, Kind};
use crate::lang::Family;
use crate::lang::modules::Located;

/// What members can be attached to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    Def(DefRef),
    Space(SpaceId),
    /// A library's type, by its last name.
    External(Family, Key),
    /// Every type, as for `impl<T> Trait for T`.
    Any(Family),
}

type Defs = SmallVec<[DefRef; 2]>;

/// The job of [`Stage::Parts`].
pub fn join_parts(program: &Program, file: FileId) -> Vec<Entry> {
    let unit = program.unit(file);
    let mut entries = Entries::new(unit);
    for (id, _) in unit.facts.each_def().filter(|(_, def)| is_class(def)) {
        let first = program.first_part(file.at(id));
        if first != file.at(id) {
            entries.add(Table::Parts(program.owner_key(Owner::Def(first))), id);
        }
    }
    for id in unit.package_imports() {
        let def = &unit.facts[id];
        let package = match def.value.map(|value| unit.facts[value].form) {
            Some(Form::Import(import))
                if let Some(Located::Folder(folder)) = unit.located[import.0 as usize] =>
            {
                program.package_in(folder)
            }
            _ => None,
        };
        let name = package.map_or(&unit.facts.names[def.name], |it| program[it].package_name());
        entries.add(Table::PackageImports(unit.key, Key::of(name, unit.rules)), id);
    }
    entries.list
}

/// The jobs of [`Stage::NestedClasses`] and [`Stage::Members`].
pub fn attach(program: &Program, stage: Stage, file: FileId) -> Vec<Entry> {
    let unit = program.unit(file);
    let mut entries = Entries::new(unit);
    let mut resolver = None;
    for (id, def) in unit.facts.each_def() {
        if def.owner.is_none() || (def.kind == Kind::Class) != (stage == Stage::NestedClasses) {
            continue;
        }
        let resolver = resolver.get_or_insert_with(|| Resolver::new(program, file));
        let Some(owner) = resolver.owner(file.at(id)) else { continue };
        if let Some(body) = def.body.filter(|_| def.kind == Kind::Extension)
            && program.is_in_library(owner)
            && !program.is_prelude(file)
        {
            for &method in program.methods(file.at(body)) {
                let name = program.word_of(file.at(method)).key;
                entries.add_file(Table::LibraryExtensions(unit.family, name));
            }
        }
        let owner = program.owner_key(owner);
        let table = match def.kind {
            Kind::Extension => Table::AttachedBlocks(owner),
            Kind::Constructor => Table::AttachedMembers(stage, owner, Key::CONSTRUCTOR),
            _ => Table::AttachedMembers(stage, owner, unit.word(def.name).key),
        };
        entries.add(table, id);
        if def.kind == Kind::Method {
            entries.add(Table::AttachedMethods(owner), id);
        }
        if def.kind != Kind::Extension {
            entries.add_file(Table::Attaching(stage, owner));
        }
    }
    entries.list
}

/// The job of [`Stage::Interfaces`].
pub fn list_interfaces(program: &Program, file: FileId) -> Vec<Entry> {
    let unit = program.unit(file);
    if !unit.rules.implicit_interfaces || program.is_prelude(file) {
        return Vec::new();
    }
    let mut entries = Entries::new(unit);
    let mut resolver = Resolver::new(program, file);
    for (id, _) in unit.facts.each_def().filter(|(_, def)| def.kind == Kind::Interface) {
        if let Some(method) = resolver.telling_method(file.at(id)) {
            entries.add(Table::Interfaces(unit.family, method), id);
        }
    }
    entries.list
}

fn is_class(def: &Def) -> bool {
    matches!(def.kind, Kind::Class | Kind::Interface)
}

impl Program<'_> {
    fn owner_key(&self, owner: Owner) -> OwnerKey {
        OwnerKey(match owner {
            Owner::Def(def) => digest((self.key(def.file), self[def.file].identity(def.id))),
            Owner::Space(space) => space.key(),
            Owner::External(..) | Owner::Any(_) => digest(owner),
        })
    }

    fn is_in_library(&self, owner: Owner) -> bool {
        match owner {
            Owner::Def(class) => self.is_prelude(class.file),
            Owner::External(..) => true,
            Owner::Space(_) | Owner::Any(_) => false,
        }
    }

    /// Whether `def` is a class that can have several parts.
    fn is_open(&self, def: DefRef) -> bool {
        let is_partial = self[def].flags.contains(Flags::PARTIAL);
        is_class(&self[def]) && (is_partial || self[def.file].rules.open_classes)
    }

    /// The class that `class` adds to, or else itself.
    pub fn first_part(&self, class: DefRef) -> DefRef {
        if !self.is_open(class) {
            return class;
        }
        let unit = self.unit(class.file);
        let Def { scope, symbol, .. } = self[class];
        let key = self.word_of(class).key;
        let is_part =
            |&other: &DefRef| self.is_open(other) && self.arity(other) == self.arity(class);
        let first = if unit.rules.open_classes {
            // What holds an open class is reopened too, so only their full names tell the parts.
            let qualified =
                symbol.map(|symbol| digest(&unit.facts.texts[unit.facts[symbol].qualified]));
            qualified.and_then(|name| self.defs(Table::Openings(unit.family, name)).find(is_part))
        } else if let Some(&space) = unit.spaces.get(&scope) {
            self.defs(Table::SpaceMembers(space, key)).find(is_part)
        } else {
            self.named(class.with(scope), key).iter().map(|&id| class.with(id)).find(is_part)
        };
        first.unwrap_or(class)
    }

    /// The parts of a class that come after its first.
    pub fn later_parts(&self, first: DefRef) -> Defs {
        if !self.is_open(first) {
            return Defs::new();
        }
        self.defs(Table::Parts(self.owner_key(Owner::Def(first)))).collect()
    }

    /// The blocks that add members to `owner`. Those that implement an interface come last.
    pub fn blocks(&self, owner: Owner) -> Defs {
        let mut blocks = match owner {
            Owner::Def(class) => self.later_parts(class),
            _ => Defs::new(),
        };
        let parts = blocks.len();
        blocks.extend(self.defs(Table::AttachedBlocks(self.owner_key(owner))));
        blocks[parts..]
            .sort_by_key(|&block| self.body(block).is_some_and(|it| !it.bases.is_empty()));
        blocks
    }

    /// The members of one name that are written apart from `owner`.
    pub fn attached(&self, owner: Owner, name: Key) -> Defs {
        let owner = self.owner_key(owner);
        let mut members = Defs::new();
        for stage in [Stage::NestedClasses, Stage::Members] {
            // Most types have none, and asking that first notes one input for all their names.
            if self.has(Table::Attaching(stage, owner)) {
                members.extend(self.defs(Table::AttachedMembers(stage, owner, name)));
            }
        }
        members
    }

    pub fn attached_methods(&self, class: DefRef) -> impl Iterator<Item = DefRef> {
        self.defs(Table::AttachedMethods(self.owner_key(Owner::Def(class))))
    }
}

impl Resolver<'_> {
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

    /// A method that every type which implements `interface` without saying so must have. The rarest
    /// one leaves the fewest types to be tried.
    fn telling_method(&mut self, interface: DefRef) -> Option<Key> {
        let program = self.program;
        let family = self.family;
        let ty = self.own_instance(interface);
        let names = self.all_methods(ty).into_iter().map(|method| program.word_of(method.def).key);
        names.min_by_key(|&name| {
            program.files(Table::Namesakes { family, name, are_methods: true }).len()
        })
    }
}
