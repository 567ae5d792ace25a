//! Which files an import loads, and when.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::db::{DefRef, FileId, In, SpaceId, Table};
use super::edges::{Edges, Origin};
use super::resolver::Resolver;
use super::types::{Found, Ty, Want};
use crate::extract::facts::{Flags, ImportId, Kind};
use crate::lang::modules::{Erasure, Located};
use crate::lang::{Family, Linkage};
use crate::source::path;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum When {
    /// As the file that imports is loaded.
    Load,
    Deferred,
    /// Never, since only types are taken.
    TypeOnly,
}

impl When {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Load => "load",
            Self::Deferred => "deferred",
            Self::TypeOnly => "type_only",
        }
    }
}

/// An import and one file that it leads to. An import has at least one of these.
#[derive(Debug, Clone, Copy)]
pub struct ResolvedImport {
    pub id: ImportId,
    /// There is none outside the project.
    pub file: Option<FileId>,
    pub when: When,
    pub origin: Origin,
}

/// For each namespace, the files that declare what one file uses of it.
type UsedFiles = FxHashMap<SpaceId, BTreeSet<FileId>>;

impl Resolver<'_> {
    /// The file's calls and references must be in `edges` already.
    pub fn add_imports(&mut self, edges: &mut Edges) {
        let program = self.program;
        let mut used = None;
        for (id, import) in (0..).map(ImportId).zip(&program[self.file].facts.imports) {
            let at = self.file.at(id);
            let found = [Want::Type, Want::Value, Want::Macro]
                .into_iter()
                .find_map(|want| self.import(at, want).defined());
            let when = self.when(at);
            let files = match found {
                Some(Found::Value(Ty::Space(space))) => {
                    let used = used.get_or_insert_with(|| self.used_files(edges));
                    self.files_of_space(space, used)
                }
                _ => self.files_of(at, found, when),
            };
            let origin = self.origin(import.scope, import.at);
            let row = |file| ResolvedImport { id, file, when, origin };
            if files.is_empty() {
                edges.imports.push(row(None));
            }
            edges.imports.extend(files.into_iter().map(Some).map(row));
        }
    }

    fn when(&mut self, id: In<ImportId>) -> When {
        let unit = &self.program[id.file];
        let flags = unit.facts[id.id].flags;
        let is_erased = match self.program.erasure(id.file) {
            Erasure::All => true,
            Erasure::Verbatim => flags.contains(Flags::TYPE_ONLY) && !flags.contains(Flags::INLINE),
            _ if flags.contains(Flags::TYPE_ONLY) => true,
            _ if !flags.contains(Flags::ERASABLE) => false,
            // What the parser could not read may use the value.
            Erasure::TypeUses if flags.contains(Flags::USED_AS_TYPE) && !unit.facts.has_errors => {
                true
            }
            Erasure::TypeUses | Erasure::Types => self.names_only_types(id),
        };
        if is_erased {
            When::TypeOnly
        } else if flags.contains(Flags::DEFERRED) {
            When::Deferred
        } else {
            When::Load
        }
    }

    fn names_only_types(&mut self, id: In<ImportId>) -> bool {
        let Found::Defs(defs) = self.import(id, Want::Value) else { return false };
        let candidates = self.types.candidates(defs);
        let mut kinds = candidates.iter().map(|candidate| self.program[candidate.def].kind);
        kinds.all(|kind| matches!(kind, Kind::Interface | Kind::Alias))
    }

    /// The files of an import that names a module or a definition.
    fn files_of(&mut self, id: In<ImportId>, found: Option<Found>, when: When) -> Vec<FileId> {
        let program = self.program;
        let unit = &program[id.file];
        let typings = unit.typings.get(&id.id).filter(|_| when == When::TypeOnly);
        let mut files = match (unit.located[id.id.0 as usize], found) {
            // In `from package import module` the module is what is loaded.
            (_, Some(Found::Value(Ty::Module(module)))) if self.is_submodule_import(id, module) => {
                vec![module.file]
            }
            (Some(Located::File(file)), _) => vec![*typings.unwrap_or(&FileId(file as u32))],
            (_, Some(Found::Value(Ty::Module(module)))) => vec![module.file],
            // The overloads of a function, and the parts of a class, may lie in several files.
            (_, Some(Found::Defs(defs))) if matches!(self.family, Family::Jvm | Family::CSharp) => {
                let candidates = self.types.candidates(defs);
                let first = candidates[0].def;
                let overloads = candidates.iter().map(|candidate| candidate.def);
                let overloads = overloads.filter(|&def| program[def].kind.is_callable());
                overloads.chain(self.parts(first)).map(|def| def.file).collect()
            }
            (_, Some(Found::Defs(defs))) => vec![self.types.first(defs).def.file],
            _ => Vec::new(),
        };
        files.retain(|&file| !program.is_prelude(file));
        files.sort_unstable();
        files.dedup();
        files
    }

    fn is_submodule_import(&self, id: In<ImportId>, module: DefRef) -> bool {
        let unit = &self.program[id.file];
        let name = unit.facts[id.id].name.map(|name| &unit.facts.names[name]);
        let path = self.program[module.file].path;
        let own_name = match path::stem(path) {
            "__init__" => path::file_name(path::folder(path)),
            stem => stem,
        };
        unit.family == Family::Python && name == Some(own_name)
    }

    /// A Go package is loaded whole. Of a namespace, only what is used is needed, but where no use
    /// is seen any file may be the one that it was imported for.
    fn files_of_space(&mut self, space: SpaceId, used: &UsedFiles) -> Vec<FileId> {
        let program = self.program;
        let all = program.files(Table::SpaceFiles(space));
        let mut files = Vec::from_iter(all.iter().map(|&file| (file, program.path(file))));
        files.retain(|&(file, _)| file != self.file);
        if self.rules.linkage == Linkage::Folder {
            files.retain(|(_, path)| !path.ends_with("_test.go"));
        } else if self.rules.textual_imports {
            // C++ can use only what the file includes.
            let included = self.includes(self.file);
            files.retain(|(file, _)| included.contains(file));
        } else if let Some(used) = used.get(&space) {
            return used.iter().copied().collect();
        } else if files.iter().any(|(_, path)| !path::is_test(path)) {
            files.retain(|(_, path)| !path::is_test(path));
        }
        files.into_iter().map(|(file, _)| file).collect()
    }

    fn used_files(&self, edges: &Edges) -> UsedFiles {
        let program = self.program;
        let called = edges.callees.iter().map(|callee| callee.symbol);
        let referred = edges.references.iter().map(|reference| reference.target);
        let decorators = edges.decorators.iter().map(|decorator| decorator.target);
        let symbols: FxHashSet<_> = called.chain(referred).chain(decorators).flatten().collect();
        let mut used = UsedFiles::default();
        for symbol in symbols.into_iter().filter(|symbol| symbol.file != self.file) {
            let unit = &program[symbol.file];
            let def = symbol.with(unit.facts[symbol.id].def);
            let mut outward = std::iter::successors(Some(def), |&def| program.holder(def));
            let top = outward.find_map(|def| Some((def, *unit.spaces.get(&program[def].scope)?)));
            if let Some((top, space)) = top {
                let files = self.parts(top).into_iter().map(|part| part.file);
                used.entry(space).or_default().extend(files.filter(|&file| file != self.file));
            }
        }
        used
    }

    /// A definition, with the other parts of it if it is a partial class.
    fn parts(&self, def: DefRef) -> Vec<DefRef> {
        let program = self.program;
        if !program[def].flags.contains(Flags::PARTIAL) {
            return vec![def];
        }
        let first = program.first_part(def);
        [first].into_iter().chain(program.later_parts(first)).collect()
    }
}
