//! The first stage: the entries that a file has by itself, and the questions that they answer.

use std::cmp::Reverse;

use super::db::{DefRef, Entry, FileId, Program, SpaceId, Table, Unit, digest};
use crate::extract::Facts;
use crate::extract::facts::{DefId, Flags, ImportKind, Kind, ScopeId};
use crate::lang::Linkage;
use crate::lang::modules::Located;
use crate::source::path;

/// The result of one job.
pub struct Entries<'a> {
    unit: &'a Unit,
    pub list: Vec<Entry>,
}

impl<'a> Entries<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        Self { unit, list: Vec::new() }
    }

    pub fn add(&mut self, table: Table, def: DefId) {
        self.list.push(Entry { key: table.key(), def, identity: self.unit.identity(def) });
    }

    /// For a table that lists files.
    pub fn add_file(&mut self, table: Table) {
        self.list.push(Entry { key: table.key(), def: DefId::FILE, identity: 0 });
    }
}

pub fn declare(program: &Program, file: FileId) -> Vec<Entry> {
    program.vouch_for_imports();
    if program.is_prelude(file) {
        return Vec::new();
    }
    let mut entries = Entries::new(program.unit(file));
    entries.add_symbols();
    entries.add_imports(program);
    entries.add_namespaces();
    entries.add_shared_names();
    for (variable, class) in program.configured_types() {
        entries.add_configured(variable, false);
        entries.add_configured(class, true);
    }
    entries.list
}

impl Entries<'_> {
    fn add_symbols(&mut self) {
        let unit = self.unit;
        let family = unit.family;
        for symbol in &unit.facts.symbols {
            let def = &unit.facts[symbol.def];
            let is_open =
                unit.rules.open_classes && matches!(def.kind, Kind::Class | Kind::Interface);
            if !(def.kind.is_callable() || def.kind == Kind::Class || is_open) {
                continue;
            }
            let name = unit.word(def.name).key;
            let are_methods = def.kind == Kind::Method;
            self.add(Table::Namesakes { family, name, are_methods }, symbol.def);
            if are_methods && def.flags.contains(Flags::EXTENSION) {
                self.add(Table::ExtensionMethods(family, name), symbol.def);
            }
            if is_open {
                let qualified = digest(&unit.facts.texts[symbol.qualified]);
                self.add(Table::Openings(family, qualified), symbol.def);
            }
        }
    }

    fn add_imports(&mut self, program: &Program) {
        let unit = self.unit;
        for (import, located) in unit.facts.imports.iter().zip(&unit.located) {
            if import.flags.contains(Flags::GLOBAL) {
                self.add_file(Table::GlobalImports(unit.family));
            }
            if import.kind == ImportKind::Child
                && let Some(Located::File(child)) = *located
                && let child = program.key(FileId(child as u32))
                && child != unit.key
                && let Some(module) = module_around(&unit.facts, import.scope)
            {
                self.add(Table::Parents(child), module);
            }
        }
    }

    fn add_namespaces(&mut self) {
        let unit = self.unit;
        for (&scope, &space) in &unit.spaces {
            for declared in std::iter::successors(Some(space), |space| space.parent()) {
                if declared.parent().is_some() {
                    self.add_file(Table::Namespace(declared.key()));
                }
            }
            if unit.rules.linkage == Linkage::Folder && scope == ScopeId::FILE {
                self.add_package(space);
            }
        }
        if unit.rules.textual_imports && path::extension(unit.path).starts_with('h') {
            let mut scopes: Vec<ScopeId> = unit.wildcards.keys().copied().collect();
            scopes.sort_unstable();
            for scope in scopes {
                if let Some(&space) = unit.spaces.get(&scope) {
                    self.add(
                        Table::Directives(space),
                        unit.facts[scope].def.unwrap_or(DefId::FILE),
                    );
                }
            }
        }
    }

    fn add_package(&mut self, package: SpaceId) {
        let name = self.unit.package_name();
        let table = Table::Packages {
            folder: digest(path::folder(self.unit.path)),
            are_libraries: name != "main" && !name.ends_with("_test"),
        };
        self.list.push(Entry { key: table.key(), def: DefId::FILE, identity: package.key() });
        self.add_file(Table::SpaceFiles(package));
    }

    fn add_shared_names(&mut self) {
        let unit = self.unit;
        if unit.spaces.is_empty() && !unit.rules.separate_macros {
            return;
        }
        for (id, scope, key) in unit.declarations() {
            let def = &unit.facts[id];
            let is_shared = match def.kind {
                Kind::Import => unit.rules.textual_imports,
                Kind::Namespace => false,
                _ => id != DefId::FILE,
            };
            if !is_shared {
                continue;
            }
            let is_global = def.flags.contains(Flags::GLOBAL);
            let space = if is_global { SpaceId::root(unit.family) } else { unit.spaces[&scope] };
            self.add(Table::SpaceMembers(space, key), id);
            self.add_file(Table::SpaceFiles(space));
        }
    }

    /// `name` is `qualified` or `path:qualified`.
    fn add_configured(&mut self, name: &str, are_classes: bool) {
        let facts = &self.unit.facts;
        let (file, qualified) = name.rsplit_once(':').unwrap_or(("", name));
        if !self.unit.path.ends_with(file) {
            return;
        }
        for symbol in facts.symbols.iter().filter(|it| &facts.texts[it.qualified] == qualified) {
            let kind = facts[symbol.def].kind;
            let fits = if are_classes { kind.is_class_like() } else { kind.is_variable() };
            if fits {
                self.add(Table::Configured { name: digest(name), are_classes }, symbol.def);
            }
        }
    }
}

/// The innermost Rust module that holds a scope.
pub fn module_around(facts: &Facts, scope: ScopeId) -> Option<DefId> {
    let mut defs = facts.outward(scope).filter_map(|scope| facts[scope].def);
    defs.find(|&def| facts[def].kind == Kind::Module)
}

impl Program<'_> {
    /// A file of the Go package that an import of `folder` means: a library if there is one, and of
    /// several the one with most files.
    pub fn package_in(&self, folder: &str) -> Option<FileId> {
        [true, false].into_iter().find_map(|are_libraries| {
            let table = Table::Packages { folder: digest(folder), are_libraries };
            let files = self.files(table);
            let package = |file: FileId| self.entries(table, file).first().map(|it| it.identity);
            let mut sizes: Vec<(Option<u64>, FileId, usize)> = Vec::new();
            for &file in files.iter() {
                match sizes.iter_mut().find(|(known, ..)| *known == package(file)) {
                    Some((.., size)) => *size += 1,
                    None => sizes.push((package(file), file, 1)),
                }
            }
            sizes.into_iter().min_by_key(|&(.., size)| Reverse(size)).map(|(_, first, _)| first)
        })
    }

    /// The definition that a name in the config's `types` means, if it means just one.
    pub fn configured(&self, name: &str, is_class: bool) -> Option<DefRef> {
        let mut defs = self.defs(Table::Configured { name: digest(name), are_classes: is_class });
        defs.next().filter(|_| defs.next().is_none())
    }

    /// The class that the config gives to a variable.
    pub fn configured_class(&self, variable: DefRef) -> Option<DefRef> {
        let facts = &self.unit(variable.file).facts;
        let qualified = &facts.texts[facts[facts[variable.id].symbol?].qualified];
        let mut lines = self.configured_types().filter(|(name, _)| name.ends_with(qualified));
        lines.find_map(|(name, class)| {
            self.configured(name, false).filter(|&meant| meant == variable)?;
            self.configured(class, true)
        })
    }
}
