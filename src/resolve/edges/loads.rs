//! Which files an import loads, and when.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::extract::facts::{Flags, ImportId, Kind};
use crate::lang::Family;
use crate::lang::modules::{Erasure, Located};
use crate::resolve::db::{DefRef, FileId, In, NamespaceId, Table};
use crate::resolve::lang::{cpp, python};
use crate::resolve::output::{Edges, ResolvedImport, When};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Found, NameUse, Ty};
use crate::source::path;

/// For each namespace, the files that declare what one file uses of it.
type UsedFiles = FxHashMap<NamespaceId, BTreeSet<FileId>>;

impl Resolver<'_> {
    /// The file's calls and references must be in `edges` already.
    pub fn add_imports(&mut self, edges: &mut Edges) {
        let program = self.program;
        let mut used = None;
        for (id, import) in (0..).map(ImportId).zip(&program[self.file].facts.imports) {
            let at = self.file.at(id);
            let found = [NameUse::Type, NameUse::Value, NameUse::Macro]
                .into_iter()
                .find_map(|used_as| self.import(at, used_as).defined());
            let when = self.when(at);
            let files = match found {
                Some(Found::Value(Ty::Namespace(namespace))) => {
                    let used = used.get_or_insert_with(|| self.used_files(edges));
                    self.files_of_namespace(namespace, used)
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
            Erasure::TypeUses if unit.facts[id.id].is_used_as_type && !unit.facts.has_errors => {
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
        let Found::Defs(defs) = self.import(id, NameUse::Value) else { return false };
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
            (_, Some(Found::Value(Ty::Module(module))))
                if unit.rules.is_python() && python::imports_submodule(program, id, module) =>
            {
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
        // Like a `using namespace`, a `using` of one name needs no file for what its own defines.
        if unit.rules.is_c_or_cpp() && !unit.names_file(id.id) {
            files.retain(|&file| file != id.file);
        }
        files.sort_unstable();
        files.dedup();
        files
    }

    /// A Go package is loaded whole. Of a namespace, only what is used is needed, but where no use
    /// is seen any file may be the one that it was imported for.
    fn files_of_namespace(&mut self, namespace: NamespaceId, used: &UsedFiles) -> Vec<FileId> {
        let program = self.program;
        if let Some(used) = used.get(&namespace)
            && !self.rules.is_go()
            && !self.rules.is_c_or_cpp()
        {
            return used.iter().copied().collect();
        }
        let mut files = program.files(Table::NamespaceFiles(namespace)).into_owned();
        files.retain(|&file| file != self.file);
        let is_test = |file: FileId| path::is_test(program.path(file));
        if self.rules.is_go() {
            files.retain(|&file| !program.path(file).ends_with("_test.go"));
        } else if self.rules.is_c_or_cpp() {
            // C++ can use only what the file includes.
            let included = cpp::includes(self, self.file);
            files.retain(|&file| included.has(program, file));
        } else if !files.iter().all(|&file| is_test(file)) {
            files.retain(|&file| !is_test(file));
        }
        files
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
            let top =
                outward.find_map(|def| Some((def, *unit.namespaces.get(&program[def].scope)?)));
            if let Some((top, namespace)) = top {
                let files = self.parts(top).into_iter().map(|part| part.file);
                used.entry(namespace).or_default().extend(files.filter(|&file| file != self.file));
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
