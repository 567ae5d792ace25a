//! Looks up what is defined or imported at a place.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::Analysis;
use super::area::Area;
use super::grep::FileTypes;
use crate::error::Result;
use crate::index::MODULE_NAME;
use crate::lang::Language;
use crate::query::naming;
use crate::source::{Place, path};
use crate::store::Cell;

pub struct Symbol {
    pub name: String,
    /// The dotted names of what it stands in.
    pub scope: String,
    pub kind: String,
    pub file: String,
    pub line: u32,
    pub signature: String,
    pub language: &'static Language,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameMatch {
    /// As any command takes the name of a symbol.
    Exact,
    /// Also any name that contains it, in any case.
    Substring,
}

impl Analysis {
    /// The symbols at a place that `is_wanted` picks by id and name, in the order of files and lines.
    pub(crate) fn symbols_at(
        &self,
        place: &Place,
        types: &FileTypes,
        is_wanted: impl Fn(i64, &str) -> bool,
    ) -> Result<Vec<Symbol>> {
        let languages = self.languages_at(place)?;
        let mut found = Vec::new();
        let columns = ["id", "name", "qualified", "kind", "file", "line", "signature"];
        self.snapshot().scan("symbol", &[], columns, |row| {
            let [id, name, qualified, kind, file, line, signature] = row;
            if name.text() != MODULE_NAME
                && is_wanted(id.number(), name.text())
                && let Some(&language) = languages.get(file.text())
                && types.has_source(file.text(), language)
            {
                let scope = qualified.text().strip_suffix(name.text()).unwrap_or_default();
                found.push(Symbol {
                    name: name.text().to_owned(),
                    scope: scope.trim_end_matches('.').to_owned(),
                    kind: kind.text().to_owned(),
                    file: file.text().to_owned(),
                    line: line.number() as u32,
                    signature: signature.text().to_owned(),
                    language,
                });
            }
        })?;
        found.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        Ok(found)
    }

    /// Exact matches come first, and tests last.
    pub(crate) fn definitions_at(
        &self,
        place: &Place,
        types: &FileTypes,
        typed: &str,
        matching: NameMatch,
    ) -> Result<Vec<Symbol>> {
        let exact: FxHashSet<i64> =
            naming::find(self.snapshot(), typed)?.iter().map(|named| named.id).collect();
        let part = typed.to_lowercase();
        let mut found = self.symbols_at(place, types, |id, name| {
            exact.contains(&id)
                || (matching == NameMatch::Substring && name.to_lowercase().contains(&part))
        })?;
        found.sort_by_key(|symbol| (!typed.ends_with(&symbol.name), path::is_test(&symbol.file)));
        Ok(found)
    }

    /// The names that are defined at a place, or called there with no known definition.
    pub(crate) fn names_at(&self, place: &Place) -> Result<BTreeSet<String>> {
        let mut names = BTreeSet::new();
        self.snapshot().scan("symbol", &[], ["name", "file"], |[name, file]| {
            if place.holds(file.text()) {
                names.insert(name.text().to_owned());
            }
        })?;
        let columns = ["name", "file", "callee"];
        self.snapshot().scan("call_site", &[], columns, |[name, file, callee]| {
            if callee == Cell::Null && place.holds(file.text()) {
                names.insert(name.text().to_owned());
            }
        })?;
        Ok(names)
    }

    /// The language of each indexed file at a place. A `#!` line or the config may have decided it.
    pub(crate) fn languages_at(
        &self,
        place: &Place,
    ) -> Result<BTreeMap<String, &'static Language>> {
        let mut languages = BTreeMap::new();
        self.snapshot().scan("file", &[], ["path", "language"], |[file, name]| {
            if !place.holds(file.text()) {
                return;
            }
            // Fortran's two forms share a name, and their extensions tell them apart.
            let by_extension = Language::of(file.text()).filter(|usual| usual.name == name.text());
            if let Some(language) = by_extension.or_else(|| Language::named(name.text())) {
                languages.insert(file.text().to_owned(), language);
            }
        })?;
        Ok(languages)
    }

    /// For each file, the line of its first import whose module or name is written as `imported`.
    pub(crate) fn first_imports(
        &self,
        area: &Area,
        imported: &str,
    ) -> Result<BTreeMap<String, u32>> {
        let mut lines = BTreeMap::<String, u32>::new();
        let columns = ["file", "line", "module", "name"];
        self.snapshot().scan("import", &[], columns, |[file, line, module, name]| {
            if (module.text() == imported || name.text() == imported) && area.holds(file.text()) {
                let line = line.number() as u32;
                let first = lines.entry(file.text().to_owned()).or_insert(line);
                *first = line.min(*first);
            }
        })?;
        Ok(lines)
    }

    /// What `from module import *` brings into a Python file: what the module exports if it has an
    /// `__all__`, or else its public functions and classes. None if it is not the project's.
    pub(crate) fn wildcard_names(&self, file: &str, module: &str) -> Result<Option<Vec<String>>> {
        let snapshot = self.snapshot();
        let import = [("file", file.into()), ("module", module.into()), ("name", "*".into())];
        let targets = snapshot.select("import", &import, ["target_file"])?;
        let Some(target) = targets.iter().find_map(|[target]| target.as_str()) else {
            return Ok(None);
        };
        let in_target = [("file", target.into())];
        let mut names = Vec::new();
        let mut lists_names = false;
        let columns = ["qualified", "kind", "exported"];
        snapshot.scan("symbol", &in_target, columns, |[qualified, kind, exported]| {
            lists_names |= qualified.text() == "__all__";
            let is_top_level = !qualified.text().contains('.');
            if is_top_level && exported.is_true() && matches!(kind.text(), "function" | "class") {
                names.push(qualified.text().to_owned());
            }
        })?;
        if lists_names {
            names.clear();
            snapshot.scan("export", &in_target, ["name"], |[name]| {
                if name.text() != "*" && !names.iter().any(|known| known == name.text()) {
                    names.push(name.text().to_owned());
                }
            })?;
        }
        Ok(Some(names))
    }
}
