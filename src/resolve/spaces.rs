//! Names that files share without importing each other: packages, namespaces, the global scope.

use std::cmp::Reverse;
use std::ops::Index;

use rustc_hash::FxHashMap;

use super::inputs::digest;
use super::program::{DefRef, FileId, Key, ScopeRef, Unit};
use crate::extract::Name;
use crate::extract::facts::{DefId, Flags, Form, Kind, ScopeId};
use crate::lang::modules::Located;
use crate::lang::{Family, Linkage};
use crate::source::path;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SpaceId(u32);

#[derive(Default)]
pub struct Space {
    family: Option<Family>,
    /// A hash of its name, or of a package's folder and name.
    pub id: u64,
    /// The dotted path from the family's root.
    pub name: String,
    pub parent: Option<SpaceId>,
    pub children: FxHashMap<Key, SpaceId>,
    pub members: FxHashMap<Key, Vec<DefRef>>,
    /// The files that declare names directly in it, or all those of a package.
    pub files: Vec<FileId>,
    /// The scopes in headers that import other spaces into it wholesale.
    pub directives: Vec<ScopeRef>,
}

#[derive(Default)]
pub struct Spaces<'a> {
    spaces: Vec<Space>,
    roots: FxHashMap<Family, SpaceId>,
    /// By folder. A command or an external test may share a library's folder.
    packages: FxHashMap<(Family, &'a str), Vec<(&'a str, SpaceId)>>,
}

impl<'a> Spaces<'a> {
    /// Gathers the shared names, and tells each unit which of its scopes are shared.
    pub fn new(units: &mut [Unit<'a>]) -> Self {
        let mut spaces = Self::default();
        for (file, unit) in (0..).map(FileId).zip(&mut *units) {
            let root = spaces.open_root(unit.family);
            match unit.rules.linkage {
                Linkage::File => {}
                Linkage::Folder => {
                    let package = spaces.open_package(unit);
                    unit.spaces.insert(ScopeId::FILE, package);
                    spaces.spaces[package.0 as usize].files.push(file);
                }
                Linkage::Global => spaces.open_namespaces(unit, root),
            }
            spaces.add_members(file, unit, root);
        }
        let in_packages = units.iter_mut().filter(|unit| unit.rules.linkage == Linkage::Folder);
        in_packages.for_each(|unit| spaces.rename_imports(unit));
        spaces
    }

    pub fn all(&self) -> impl Iterator<Item = (Family, &Space)> {
        self.spaces.iter().filter_map(|space| Some((space.family?, space)))
    }

    /// Each folder with the name of the package that an import of it means.
    pub fn packages(&self) -> impl Iterator<Item = (Family, &str, &str)> {
        self.packages
            .keys()
            .filter_map(|&(family, folder)| Some((family, folder, self.package(family, folder)?.0)))
    }

    pub fn root(&self, family: Family) -> Option<SpaceId> {
        self.roots.get(&family).copied()
    }

    /// The package that an import of `folder` means, with its name.
    pub fn package(&self, family: Family, folder: &str) -> Option<(&'a str, SpaceId)> {
        let rank = |&(name, space): &(&str, SpaceId)| {
            (name == "main" || name.ends_with("_test"), Reverse(self[space].files.len()))
        };
        let packages: &FxHashMap<(Family, &str), _> = &self.packages;
        packages.get(&(family, folder))?.iter().copied().min_by_key(rank)
    }

    fn open_root(&mut self, family: Family) -> SpaceId {
        *self.roots.entry(family).or_insert_with(|| {
            self.spaces.push(Space { family: Some(family), ..Space::default() });
            SpaceId(self.spaces.len() as u32 - 1)
        })
    }

    fn open_package(&mut self, unit: &Unit<'a>) -> SpaceId {
        let facts = unit.facts;
        let clause = facts.defs.iter().find(|def| def.kind == Kind::Namespace);
        let name = clause.map_or("", |def| &facts.names[def.name]);
        let packages = self.packages.entry((unit.family, path::folder(unit.path))).or_default();
        if let Some(&(_, space)) = packages.iter().find(|(other, _)| *other == name) {
            return space;
        }
        let space = SpaceId(self.spaces.len() as u32);
        let id = digest((path::folder(unit.path), name));
        self.spaces.push(Space { family: Some(unit.family), id, ..Space::default() });
        packages.push((name, space));
        space
    }

    /// An import without an alias binds the name that the package gives itself, not its folder's.
    fn rename_imports(&self, unit: &mut Unit) {
        let facts = unit.facts;
        for (id, def) in (0..).map(DefId).zip(&facts.defs) {
            if def.kind == Kind::Import
                && def.flags.contains(Flags::FORWARD)
                && let Some(Form::Import(import)) = def.value.map(|value| facts[value].form)
                && let Some(Located::Folder(folder)) = unit.located[import.0 as usize]
                && let Some((name, _)) = self.package(unit.family, folder)
            {
                let guessed = (def.scope, unit.word(def.name).key);
                unit.names_mut().entry(guessed).or_default().retain(|other| *other != id);
                let given = (def.scope, Key::of(name, unit.rules));
                unit.names_mut().entry(given).or_default().push(id);
            }
        }
    }

    fn child(&mut self, parent: SpaceId, key: Key, name: &str) -> SpaceId {
        let next = SpaceId(self.spaces.len() as u32);
        let child = *self.spaces[parent.0 as usize].children.entry(key).or_insert(next);
        if child == next {
            let name = format!("{}.{name}", self[parent].name);
            let (name, family) = (name.trim_start_matches('.').to_owned(), self[parent].family);
            let id = digest((family, &name));
            self.spaces.push(Space { family, id, name, parent: Some(parent), ..Space::default() });
        }
        child
    }

    fn open_namespaces(&mut self, unit: &mut Unit, root: SpaceId) {
        unit.spaces.insert(ScopeId::FILE, root);
        let facts = unit.facts;
        let namespaces = facts.defs.iter().filter(|def| def.kind == Kind::Namespace);
        for def in namespaces.filter(|def| def.name != Name::EMPTY) {
            let outer = facts.outward(def.scope).find_map(|scope| unit.spaces.get(&scope));
            let parts = facts.names[def.name].split(['.', ':', '\\']).map(str::trim);
            let parts = parts.filter(|part| !part.is_empty());
            let space = parts.fold(*outer.unwrap_or(&root), |space, part| {
                self.child(space, Key::of(part, unit.rules), part)
            });
            unit.spaces.extend(def.body.map(|body| (body, space)));
        }
    }

    fn add_members(&mut self, file: FileId, unit: &Unit, root: SpaceId) {
        if unit.spaces.is_empty() && !unit.rules.separate_macros {
            return;
        }
        if unit.rules.textual_imports && path::extension(unit.path).starts_with('h') {
            for &scope in unit.wildcards.keys() {
                if let Some(space) = unit.spaces.get(&scope) {
                    self.spaces[space.0 as usize].directives.push(file.at(scope));
                }
            }
        }
        for (&(scope, key), defs) in &unit.tables().names {
            for &id in defs {
                let def = &unit.facts[id];
                let is_global = def.flags.contains(Flags::GLOBAL);
                let space = is_global.then_some(&root).or(unit.spaces.get(&scope));
                let is_pasted = def.kind == Kind::Import && unit.rules.textual_imports;
                let is_shared = is_pasted
                    || (!matches!(def.kind, Kind::Import | Kind::Namespace) && id != DefId::FILE);
                if let Some(space) = space.filter(|_| is_shared) {
                    let space = &mut self.spaces[space.0 as usize];
                    space.members.entry(key).or_default().push(file.at(id));
                    if space.files.last() != Some(&file) {
                        space.files.push(file);
                    }
                }
            }
        }
    }
}

impl Index<SpaceId> for Spaces<'_> {
    type Output = Space;

    fn index(&self, id: SpaceId) -> &Space {
        &self.spaces[id.0 as usize]
    }
}
