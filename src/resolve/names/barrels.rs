//! Modules that pass on the names of many others by wildcard, such as an `index.ts` of `export *`.
//!
//! To look for a name in each of those would cost every importer as much as there are modules. So a
//! barrel's own job lists, for each name, the wildcards that may lead to it. The lists only rule
//! wildcards out: what one of the others offers is still found by a lookup.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::extract::facts::{Flags, ImportId, ImportKind, Kind, ScopeId, WHOLE_EXPORT};
use crate::resolve::db::{FileId, Key, NamespaceId, Program, ScopeRef, Table, Unit, Word};
use crate::resolve::entries::Entries;
use crate::resolve::lang::python;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{NameUse, Ty, Viewer};
use crate::source::path;

/// Fewer modules than this are searched one by one.
const MIN_MODULES: usize = 16;
/// With this many wildcards a module is a barrel, even if nothing else says that it is meant as one.
const MANY_WILDCARDS: usize = 64;

/// A wildcard's position in the order in which those of its scope are searched.
type Turn = usize;

/// The wildcard imports of one scope.
#[derive(Clone, Copy)]
struct Wildcards<'a> {
    unit: &'a Unit,
    ids: &'a [ImportId],
}

impl<'a> Wildcards<'a> {
    fn of(unit: &'a Unit, scope: ScopeId) -> Self {
        Self { unit, ids: unit.wildcards.get(&scope).map_or(&[], Vec::as_slice) }
    }

    /// Where an import assigns, the last one holds, and so comes first.
    fn at(self, turn: Turn) -> ImportId {
        self.ids[if self.unit.rules.types_are_values { self.ids.len() - 1 - turn } else { turn }]
    }

    /// Those whose names the scope's importers see.
    fn passed_on(self) -> impl Iterator<Item = (Turn, ImportId)> {
        let all = (0..self.ids.len()).map(move |turn| (turn, self.at(turn)));
        all.filter(move |&(_, id)| {
            self.unit.rules.imports_are_exported
                || self.unit.facts[id].flags.contains(Flags::OUTWARD)
        })
    }
}

/// The wildcards of a scope that may have a name, in the order in which they are searched.
pub fn wildcards_for<'a>(
    program: &'a Program,
    scope: ScopeRef,
    word: Word,
    used_as: NameUse,
    viewer: Viewer,
) -> impl Iterator<Item = ImportId> + use<'a> {
    let unit = program.unit(scope.file);
    let wildcards = Wildcards::of(unit, scope.id);
    let barrel = || program.scope_key(scope);
    // Every module has the macros that are global.
    let is_global_macro = || {
        let root = NamespaceId::root(unit.family);
        used_as == NameUse::Macro && program.has(Table::NamespaceMembers(root, word.key))
    };
    let is_listed = wildcards.ids.len() > 1
        && (matches!(viewer, Viewer::Importer) || unit.rules.imports_are_exported)
        && program.has(Table::Barrel(barrel()))
        && !is_global_macro();
    let mut chosen = Vec::new();
    let mut rest = 0..wildcards.ids.len();
    if is_listed {
        let turns = |table| program.numbers_in(table, scope.file);
        rest.start = turns(Table::SharedWildcards(barrel(), word.key)).min().unwrap_or(rest.end);
        chosen.extend(turns(Table::Wildcards(barrel(), word.key)));
        chosen.extend(turns(Table::OpenWildcards(barrel())));
        chosen.retain(|turn| !rest.contains(turn));
        chosen.sort_unstable();
        chosen.dedup();
    }
    chosen.into_iter().chain(rest).map(move |turn| wildcards.at(turn))
}

/// Lists the names behind each barrel of a file.
pub fn list_names(program: &Program, file: FileId, entries: &mut Entries) {
    let unit = entries.unit;
    let mut barrels = Vec::from_iter(unit.wildcards.keys().filter(|&&it| is_barrel(unit, it)));
    if barrels.is_empty() {
        return;
    }
    barrels.sort_unstable();
    let mut resolver = Resolver::new(program, file);
    for &scope in barrels {
        let contents = Contents::of(&mut resolver, file.at(scope));
        if contents.modules.len() >= MIN_MODULES {
            contents.list(program, entries);
        }
    }
}

/// A module that merely uses a few others is none, or each user of a barrel would list it all again.
fn is_barrel(unit: &Unit, scope: ScopeId) -> bool {
    let facts = &unit.facts;
    let is_meant = || {
        !unit.rules.imports_are_exported
            || python::is_package(unit)
            || facts.imports.iter().any(|import| import.kind == ImportKind::Child)
    };
    let count = Wildcards::of(unit, scope).passed_on().count();
    facts[scope].def.is_some_and(|def| facts[def].kind == Kind::Module)
        && (count >= MANY_WILDCARDS || (count > 1 && is_meant()))
}

/// What the wildcards of a barrel lead to, directly or not.
struct Contents {
    barrel: ScopeRef,
    /// The folder whose modules are listed. Those elsewhere may well be behind many barrels.
    home: &'static str,
    modules: FxHashMap<ScopeRef, Reached>,
    /// The wildcards that lead to names which are not listed.
    open: BTreeSet<Turn>,
    /// How many wildcards the barrel has.
    turns: usize,
}

#[derive(Clone, Copy)]
struct Reached {
    first: Turn,
    /// Later wildcards lead there too, which counts if the first withholds a name.
    is_shared: bool,
}

impl Contents {
    fn of(resolver: &mut Resolver, barrel: ScopeRef) -> Self {
        let unit = resolver.program.unit(barrel.file);
        let wildcards = Wildcards::of(unit, barrel.id);
        let home = if wildcards.ids.len() >= MANY_WILDCARDS { "" } else { path::folder(unit.path) };
        let turns = wildcards.ids.len();
        let mut contents =
            Self { barrel, home, modules: FxHashMap::default(), open: BTreeSet::new(), turns };
        for (turn, id) in wildcards.passed_on() {
            contents.follow(resolver, turn, id);
        }
        contents
    }

    fn follow(&mut self, resolver: &mut Resolver, turn: Turn, wildcard: ImportId) {
        let program = resolver.program;
        let mut pending = vec![self.barrel.with(wildcard)];
        while let Some(import) = pending.pop() {
            let source = resolver.import(import, NameUse::Type);
            let module = match resolver.value_of(source) {
                Ty::Module(module) => module.with(program[module].body.unwrap_or(ScopeId::FILE)),
                // No wildcard takes a name from a library.
                Ty::External(_) => continue,
                _ => {
                    self.open.insert(turn);
                    continue;
                }
            };
            if module == self.barrel || !self.reach(module, turn) {
                continue;
            }
            let is_first = self.modules[&module].first == turn;
            if !self.is_listed(program, module) {
                // An earlier wildcard may withhold its names, and a third that leads here is not seen.
                let last = if is_first { turn } else { self.turns - 1 };
                self.open.extend(turn..=last);
            } else if !python::lists_all(&program[module.file]) {
                if is_first && has_unwritten_names(resolver, module) {
                    self.open.insert(turn);
                }
                let onward = Wildcards::of(program.unit(module.file), module.id).passed_on();
                pending.extend(onward.map(|(_, id)| module.with(id)));
            }
        }
    }

    /// Says whether that is news for what lies behind the module, as it is at most twice.
    fn reach(&mut self, module: ScopeRef, turn: Turn) -> bool {
        match self.modules.entry(module) {
            Entry::Vacant(vacant) => {
                vacant.insert(Reached { first: turn, is_shared: false });
                true
            }
            Entry::Occupied(known) => {
                let reached = known.into_mut();
                reached.first != turn && !std::mem::replace(&mut reached.is_shared, true)
            }
        }
    }

    fn is_listed(&self, program: &Program, module: ScopeRef) -> bool {
        path::is_within(program.path(module.file), self.home)
    }

    fn list(&self, program: &Program, entries: &mut Entries) {
        let barrel = program.scope_key(self.barrel);
        entries.add_file(Table::Barrel(barrel));
        for &turn in &self.open {
            entries.add_number(Table::OpenWildcards(barrel), turn);
        }
        let mut modules = Vec::from_iter(&self.modules);
        modules.retain(|&(&module, _)| self.is_listed(program, module));
        modules.sort_unstable_by_key(|(_, reached)| reached.first);
        for (&module, reached) in modules {
            let table = if reached.is_shared { Table::SharedWildcards } else { Table::Wildcards };
            for name in names_for_wildcards(program, module) {
                entries.add_number(table(barrel, name), reached.first);
            }
        }
    }
}

/// An `__all__` has all that its module passes on, wherever that comes from.
fn names_for_wildcards(program: &Program, module: ScopeRef) -> Vec<Key> {
    let unit = &program[module.file];
    if python::lists_all(unit) {
        return unit.facts.listed.iter().map(|&name| unit.word(name).key).collect();
    }
    program.offered_names(module).to_vec()
}

/// A Python package also has its submodules, a CommonJS module the members of its value, and a module
/// of Fortran what it includes.
fn has_unwritten_names(resolver: &Resolver, module: ScopeRef) -> bool {
    let program = resolver.program;
    python::is_package(&program[module.file])
        || program[module.file].facts.preprocessed.pastes.contains_key(&module.id)
        || !program.named(module, resolver.word(WHOLE_EXPORT).key).is_empty()
}
