//! The stages that find the type of everything that is written apart from it: Rust's `impl`, Go's
//! methods, C++'s `A::f`, extension functions and the parts of a partial class.

use super::barrels;
use crate::extract::facts::{Def, Flags, Kind};
use crate::lang::Family;
use crate::resolve::db::{DefRef, Entry, FileId, Key, OwnerKey, Program, Stage, Table, digest};
use crate::resolve::entries::Entries;
use crate::resolve::includes;
use crate::resolve::lang::{go, javascript, ruby};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Defs, Owner, Ty, last_segment};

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
    go::name_imports(program, &mut entries);
    barrels::list_names(program, file, &mut entries);
    includes::list_pasted(program, file, &mut entries);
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

fn is_class(def: &Def) -> bool {
    matches!(def.kind, Kind::Class | Kind::Interface)
}

impl Program<'_> {
    fn owner_key(&self, owner: Owner) -> OwnerKey {
        OwnerKey(match owner {
            Owner::Def(def) => digest((self.key(def.file), self[def.file].identity(def.id))),
            Owner::Namespace(namespace) => namespace.key(),
            Owner::External(..) | Owner::Any(_) => digest(owner),
        })
    }

    fn is_in_library(&self, owner: Owner) -> bool {
        match owner {
            Owner::Def(class) => self.is_prelude(class.file),
            Owner::External(..) => true,
            Owner::Namespace(_) | Owner::Any(_) => false,
        }
    }

    /// Whether `def` is a class that can have several parts.
    fn is_open(&self, def: DefRef) -> bool {
        let is_partial = self[def].flags.contains(Flags::PARTIAL);
        is_class(&self[def]) && (is_partial || self[def.file].rules.is_ruby())
    }

    /// The class that `class` adds to, or else itself.
    pub fn first_part(&self, class: DefRef) -> DefRef {
        if !self.is_open(class) {
            return class;
        }
        let unit = self.unit(class.file);
        let scope = self[class].scope;
        let key = self.word_of(class).key;
        let is_part =
            |&other: &DefRef| self.is_open(other) && self.arity(other) == self.arity(class);
        let first = if unit.rules.is_ruby() {
            ruby::openings(self, class).find(is_part)
        } else if let Some(&namespace) = unit.namespaces.get(&scope) {
            self.defs(Table::NamespaceMembers(namespace, key)).find(is_part)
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
        if self.is_installed(first.file) {
            let namesakes = self.named(first.with(self[first].scope), self.word_of(first).key);
            let others = namesakes.iter().map(|&id| first.with(id)).filter(|&it| it != first);
            return others.filter(|&other| self.first_part(other) == first).collect();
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
        let owner = match owner {
            Owner::Def(class) if self.is_installed(class.file) => {
                let added = self.installed_additions(class).into_iter();
                blocks.extend(added.filter(|&block| self[block].kind == Kind::Extension));
                // The project's own blocks know the type by its name alone.
                Owner::External(self[class.file].family, self.word_of(class).key)
            }
            _ => owner,
        };
        blocks.extend(self.defs(Table::AttachedBlocks(self.owner_key(owner))));
        blocks[parts..]
            .sort_by_key(|&block| self.body(block).is_some_and(|it| !it.bases.is_empty()));
        blocks
    }

    /// The members of one name that are written apart from `owner`.
    pub fn attached(&self, owner: Owner, name: Key) -> Defs {
        if let Owner::Def(class) = owner
            && self.is_installed(class.file)
        {
            let methods = self.installed_methods(class);
            return methods.filter(|&method| self.word_of(method).key == name).collect();
        }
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
        let own = self.defs(Table::AttachedMethods(self.owner_key(Owner::Def(class))));
        own.chain(self.installed_methods(class))
    }

    /// Those that are written apart from a type of an installed Go package.
    fn installed_methods(&self, class: DefRef) -> impl Iterator<Item = DefRef> {
        let is_apart = self.is_installed(class.file) && self[class.file].rules.is_go();
        is_apart.then(|| self.installed_additions(class)).into_iter().flatten()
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
        if ty.class_def().is_some_and(|class| self.is_root_class(class)) {
            return Some(Owner::Any(self.family));
        }
        match self.as_owner(ty) {
            None if self.family == Family::JavaScript => javascript::owning_function(self, def),
            owner => owner,
        }
    }

    pub fn as_owner(&self, ty: Ty) -> Option<Owner> {
        match ty {
            Ty::Namespace(namespace) => Some(Owner::Namespace(namespace)),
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
}
