//! A file's facts, with what its path and the manifests add to them.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::files::{FileKey, Files, Host};
use super::locating::{Answer, Question};
use super::names::{Identity, NameTable, takes_package_name};
use super::namespaces::{self, NamespaceId};
use super::refs::{FileId, Key, Word};
use crate::extract::facts::{DefId, Flags, Import, ImportId, ImportKind, Kind, ScopeId};
use crate::extract::{Facts, Name};
use crate::lang::modules::{Layout, Located, Style, platforms};
use crate::lang::{Family, Rules};

pub struct Unit {
    pub path: &'static str,
    pub key: FileKey,
    pub family: Family,
    pub rules: &'static Rules,
    pub facts: Arc<Facts>,
    pub wildcards: FxHashMap<ScopeId, Vec<ImportId>>,
    /// By import, the file or folder that its module names.
    pub located: Vec<Option<Located<'static>>>,
    /// For the imports of JavaScript, the files that declare its types.
    pub typings: FxHashMap<ImportId, FileId>,
    /// The scopes whose names are shared with other files.
    pub namespaces: FxHashMap<ScopeId, NamespaceId>,
    /// One bit for each platform that it is built for.
    pub platforms: u16,
    names: OnceLock<NameTable>,
}

impl Unit {
    pub(super) fn load(file: FileId, files: &Files, host: &dyn Host) -> Self {
        Self::of(file, host.facts(files.source(file)), files, host)
    }

    pub(super) fn of(file: FileId, facts: Arc<Facts>, files: &Files, host: &dyn Host) -> Self {
        let source = files.source(file);
        let family = source.language.family;
        let rules = host.rules(source.language);
        let mut unit = Self {
            path: source.path,
            key: source.key,
            family,
            rules,
            wildcards: FxHashMap::default(),
            located: Vec::with_capacity(facts.imports.len()),
            typings: FxHashMap::default(),
            namespaces: FxHashMap::default(),
            platforms: u16::MAX,
            names: OnceLock::new(),
            facts,
        };
        if !files.is_library(file) {
            unit.namespaces = namespaces::shared_scopes(unit.path, family, rules, &unit.facts);
        }
        if family == Family::Go {
            unit.platforms = platforms(unit.path, &build_constraints(&unit.facts));
        }
        for id in (0..unit.facts.imports.len() as u32).map(ImportId) {
            unit.add_import(id, files, host);
        }
        unit
    }

    fn add_import(&mut self, id: ImportId, files: &Files, host: &dyn Host) {
        let import = &self.facts[id];
        if import.kind == ImportKind::All {
            let is_unscoped = import.flags.contains(Flags::UNSCOPED);
            let scope = if is_unscoped { ScopeId::FILE } else { import.scope };
            self.wildcards.entry(scope).or_default().push(id);
        }
        let ask = |question: Question| question.answer(files, host);
        self.located.push(self.module_question(id).map(ask).and_then(Answer::place));
        if let Some(typings) = self.typings_question(id, files).map(ask).and_then(Answer::file) {
            self.typings.insert(id, typings);
        }
    }

    /// All that loading it has asked of the layout.
    pub(super) fn questions(&self, files: &Files) -> Vec<(Question, Answer)> {
        let answer = |place: Option<Located<'static>>| place.map_or(Answer::Nothing, Answer::Place);
        let mut asked = Vec::new();
        for (id, &located) in (0..).map(ImportId).zip(&self.located) {
            let typings = self.typings.get(&id).map(|file| Located::File(file.index()));
            asked.extend(self.module_question(id).map(|it| (it, answer(located))));
            asked.extend(self.typings_question(id, files).map(|it| (it, answer(typings))));
        }
        asked
    }

    /// There is none for an import that names a namespace or an item.
    pub(super) fn module_question(&self, id: ImportId) -> Option<Question> {
        let facts = &*self.facts;
        let import = &facts[id];
        let module = &facts.names[import.module];
        if import.kind == ImportKind::Child {
            return Some(Question::ChildModule {
                from: self.key,
                inline: inline_modules(facts, import.scope),
                name: facts.names[import.name?].to_owned(),
                attribute: (!module.is_empty()).then(|| module.to_owned()),
            });
        }
        self.names_file(id).then(|| Question::Module {
            from: self.key,
            module: module.to_owned(),
            style: style(import),
        })
    }

    fn typings_question(&self, id: ImportId, files: &Files) -> Option<Question> {
        let Some(Located::File(code)) = self.located[id.0 as usize] else { return None };
        let import = &self.facts[id];
        (self.family == Family::JavaScript).then(|| Question::Typings {
            from: self.key,
            module: self.facts.names[import.module].to_owned(),
            style: style(import),
            code: files.source(FileId(code as u32)).key,
        })
    }

    /// Whether an import names a file, as opposed to a namespace or an item.
    pub fn names_file(&self, id: ImportId) -> bool {
        matches!(self.facts[id].kind, ImportKind::File | ImportKind::Child)
            || (Layout::imports_files(self.family) && !self.rules.nested_namespaces)
    }

    pub fn word(&self, name: Name) -> Word<'_> {
        Word { text: &self.facts.names[name], key: self.names().key(name) }
    }

    /// Whether the file's list of exports has a name.
    pub fn is_listed(&self, word: Word) -> bool {
        self.names().is_listed(word.key)
    }

    /// A member of a transparent block, such as a namespace without a name, is as private as that is.
    pub fn is_file_private(&self, id: DefId) -> bool {
        let facts = &self.facts;
        let holder = facts[facts[id].scope].def.map(|holder| facts[holder].flags);
        let lent = holder.filter(|flags| flags.contains(Flags::TRANSPARENT));
        (facts[id].flags | lent.unwrap_or_default()).contains(Flags::PRIVATE)
    }

    pub fn identity(&self, def: DefId) -> Identity {
        self.names().identity(&self.facts, def)
    }

    /// The name in a Go file's package clause.
    pub fn package_name(&self) -> &str {
        namespaces::package_name(&self.facts)
    }

    /// The imports of a Go file that take their package's name. They are in no scope's names.
    pub fn package_imports(&self) -> impl Iterator<Item = DefId> {
        let defs = self.facts.each_def();
        defs.filter(|(_, def)| takes_package_name(def, self.rules)).map(|(id, _)| id)
    }

    /// The definitions that other files may share, each with a scope and a name that it is found under.
    pub fn declarations(&self) -> Vec<(DefId, ScopeId, Key)> {
        let mut declarations = Vec::new();
        for (&(scope, key), defs) in &self.names().defs {
            let is_shared = self.namespaces.contains_key(&scope);
            let is_wanted =
                |&&id: &&DefId| is_shared || self.facts[id].flags.contains(Flags::GLOBAL);
            declarations.extend(defs.iter().filter(is_wanted).map(|&id| (id, scope, key)));
        }
        declarations.sort_unstable();
        declarations
    }

    pub(super) fn names(&self) -> &NameTable {
        self.names.get_or_init(|| NameTable::new(&self.facts, self.rules))
    }
}

/// The `//go:build` lines, which the query makes keys.
pub(super) fn build_constraints(facts: &Facts) -> Vec<&str> {
    let lines = facts.defs.iter().filter(|def| def.kind == Kind::Key);
    lines.map(|def| &facts.names[def.name]).collect()
}

/// The names of Rust's `mod name { }` blocks around a scope, the outermost first.
fn inline_modules(facts: &Facts, scope: ScopeId) -> Vec<String> {
    let around = facts.outward(scope).filter_map(|scope| facts[scope].def);
    let modules = around.filter(|&def| def != DefId::FILE && facts[def].kind == Kind::Module);
    let mut names: Vec<String> = modules.map(|def| facts.names[facts[def].name].into()).collect();
    names.reverse();
    names
}

fn style(import: &Import) -> Style {
    if import.flags.contains(Flags::REQUIRED) {
        Style::Require
    } else if import.flags.contains(Flags::SYSTEM) {
        Style::System
    } else {
        Style::Plain
    }
}
