//! Finds the places where code has a name, whichever definition it means.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Analysis;
use super::grep::{FileTypes, MAX_LINE_CHARS};
use crate::error::Result;
use crate::extract::{self, Occurrence};
use crate::index::{MODULE_NAME, on_workers};
use crate::lang::Language;
use crate::query::naming;
use crate::source::{self, Place, Redactions, Screen, path};

pub struct Use {
    pub file: String,
    pub at: Occurrence,
    /// Its line.
    pub text: String,
}

pub struct Uses {
    /// In the order of files and lines.
    pub sites: Vec<Use>,
    /// The credentials that were not searched.
    pub redactions: Redactions,
}

struct CodeFile {
    path: String,
    language: &'static Language,
}

impl Analysis {
    pub(crate) fn occurrences(
        &self,
        place: &Place,
        types: &FileTypes,
        screen: &Screen,
        name: &str,
    ) -> Result<Uses> {
        let mut redactions = Redactions::default();
        let mut files = self.code_files(place, screen, &mut redactions)?;
        files.retain(|file| types.has_source(&file.path, file.language));
        let by_file = on_workers(|| {
            files.par_iter().map(|file| self.occurrences_in(file, name)).collect::<Result<Vec<_>>>()
        })?;
        Ok(Uses { sites: by_file.into_iter().flatten().collect(), redactions })
    }

    /// The lines that use a name, each once, without those that define it.
    pub(crate) fn references(
        &self,
        place: &Place,
        types: &FileTypes,
        screen: &Screen,
        name: &str,
    ) -> Result<Uses> {
        let mut uses = self.occurrences(place, types, screen, name)?;
        let definitions = self.symbols_at(place, &FileTypes::default(), |_, own| own == name)?;
        let defining: FxHashSet<_> =
            definitions.iter().map(|symbol| (&symbol.file, symbol.line)).collect();
        uses.sites.retain(|site| !defining.contains(&(&site.file, site.at.line)));
        uses.sites.dedup_by(|a, b| a.file == b.file && a.at.line == b.at.line);
        Ok(uses)
    }

    fn code_files(
        &self,
        place: &Place,
        screen: &Screen,
        redactions: &mut Redactions,
    ) -> Result<Vec<CodeFile>> {
        let indexed = self.languages_at(place)?;
        let mut files = Vec::new();
        for path in source::files(place)? {
            // The index leaves out some code, such as what is minified.
            let language = indexed.get(&path).copied().or_else(|| Language::of(&path));
            let Some(language) = language.filter(|language| language.is_code()) else { continue };
            match screen.redaction(&place.home, &path, &[]) {
                None => files.push(CodeFile { path, language }),
                redaction => redactions.add(&path, redaction),
            }
        }
        // A walk passes over links, and one of them may be the only way to its target.
        let listed: FxHashSet<String> = files.iter().map(|file| file.path.clone()).collect();
        for (path, language) in indexed {
            if language.is_code()
                && !listed.contains(&path)
                && place.home.link_target(&path).is_some_and(|target| !listed.contains(&target))
            {
                files.push(CodeFile { path, language });
            }
        }
        files.sort_unstable_by(|a, b| a.path.split('/').cmp(b.path.split('/')));
        Ok(files)
    }

    fn occurrences_in(&self, file: &CodeFile, name: &str) -> Result<Vec<Use>> {
        self.cancel.check()?;
        let Some(text) = self.root().text_of(&file.path) else { return Ok(Vec::new()) };
        let found = if path::extension(&file.path).eq_ignore_ascii_case("ipynb") {
            self.occurrences_in_notebook(&file.path, name)?
        } else {
            extract::occurrences(file.language, &text, name)?
        };
        let lines: Vec<&str> = text.lines().collect();
        let with_line = |at: Occurrence| {
            let line = lines.get(at.line as usize - 1).map_or("", |line| line.trim());
            let text = source::clipped(line, MAX_LINE_CHARS).to_owned();
            Use { file: file.path.clone(), at, text }
        };
        Ok(found.into_iter().map(with_line).collect())
    }

    /// A notebook's code lies within JSON, so it is the index that knows its uses.
    fn occurrences_in_notebook(&self, file: &str, name: &str) -> Result<Vec<Occurrence>> {
        let snapshot = self.snapshot();
        let known = [("file", file.into()), ("name", name.into())];
        let mut rows = BTreeSet::new();
        snapshot.scan("call_site", &known, ["line", "caller"], |[line, caller]| {
            rows.insert((line.number(), caller.number(), false));
        })?;
        snapshot.scan(
            "reference",
            &known,
            ["line", "source", "kind"],
            |[line, source, kind]| {
                if kind.text() != "string" {
                    rows.insert((line.number(), source.number(), kind.text() == "write"));
                }
            },
        )?;
        let mut found = Vec::new();
        for (line, owner, is_write) in rows {
            let scope = naming::by_id(snapshot, owner)?.map(|owner| owner.qualified);
            let scope = scope.filter(|scope| scope != MODULE_NAME).unwrap_or_default();
            found.push(Occurrence { line: line as u32, scope, is_write, is_read: !is_write });
        }
        Ok(found)
    }
}
