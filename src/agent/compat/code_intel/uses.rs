//! Finds the places where code has a name, whichever definition it means.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::agent::Call;
use crate::analysis::Analysis;
use crate::analysis::grep::{FileTypes, MAX_LINE_CHARS};
use crate::error::Result;
use crate::extract::{self, Occurrence};
use crate::index::{MODULE_NAME, on_workers};
use crate::lang::Language;
use crate::query::naming;
use crate::source::{self, Place, path};
use crate::store::Snapshot;

pub struct Use {
    pub file: String,
    pub at: Occurrence,
    /// Its line.
    pub text: String,
}

type Languages = BTreeMap<String, &'static Language>;

/// The language of each indexed file at a place. A `#!` line or the config may have decided it.
pub fn indexed_languages(moment: &Analysis, place: &Place) -> Result<Languages> {
    let mut languages = Languages::new();
    moment.snapshot().scan("file", &[], ["path", "language"], |[file, language]| {
        if place.holds(file.text()) {
            // Fortran's two forms share a name, and their extensions tell them apart.
            let usual = Language::of(file.text()).filter(|usual| usual.name == language.text());
            let language = usual.or_else(|| Language::named(language.text()));
            languages.extend(language.map(|language| (file.text().to_owned(), language)));
        }
    })?;
    Ok(languages)
}

/// In the order of files and lines. `file_type` narrows the files.
pub fn find(call: &Call, place: &Place, name: &str, file_type: Option<&str>) -> Result<Vec<Use>> {
    let moment = call.now_at(place)?;
    let snapshot = moment.snapshot();
    let files = code_files(call, &moment, place, &FileTypes::named(file_type)?)?;
    let cancel = &call.caller.cancel;
    let in_file = |(file, language): &(String, &'static Language)| {
        cancel.check()?;
        let Some(text) = place.home.text_of(file) else { return Ok(Vec::new()) };
        let found = if path::extension(file).eq_ignore_ascii_case("ipynb") {
            in_notebook(snapshot, file, name)?
        } else {
            extract::occurrences(language, &text, name)?
        };
        let lines = Vec::from_iter(text.lines());
        let with_line = |at: Occurrence| {
            let line = lines.get(at.line as usize - 1).map_or("", |line| line.trim());
            Use { file: file.clone(), at, text: source::clipped(line, MAX_LINE_CHARS).to_owned() }
        };
        Ok(Vec::from_iter(found.into_iter().map(with_line)))
    };
    let found = on_workers(|| files.par_iter().map(in_file).collect::<Result<Vec<_>>>())?;
    Ok(found.into_iter().flatten().collect())
}

fn code_files(
    call: &Call,
    moment: &Analysis,
    place: &Place,
    types: &FileTypes,
) -> Result<Vec<(String, &'static Language)>> {
    let indexed = indexed_languages(moment, place)?;
    let mut listed = source::files(place)?;
    // The index leaves out some code, such as what is minified.
    let language_of = |file: &str| indexed.get(file).copied().or_else(|| Language::of(file));
    listed.retain(|file| language_of(file).is_some_and(Language::is_code));
    call.leave_out_credentials(place, &mut listed);
    let regular = FxHashSet::from_iter(&listed);
    let is_link_to_unlisted = |file: &&String| {
        !regular.contains(file)
            && place.home.link_target(file).is_some_and(|real| !regular.contains(&real))
    };
    let code = indexed.iter().filter(|(_, language)| language.is_code()).map(|(file, _)| file);
    let mut files = Vec::new();
    for file in listed.iter().chain(code.filter(is_link_to_unlisted)) {
        files.extend(language_of(file).map(|language| (file.clone(), language)));
    }
    files.retain(|(file, language)| types.has_source(file, language));
    files.sort_unstable_by(|(a, _), (b, _)| a.split('/').cmp(b.split('/')));
    Ok(files)
}

/// A notebook's code lies within JSON, so it is the index that knows its uses.
fn in_notebook(snapshot: &Snapshot, file: &str, name: &str) -> Result<Vec<Occurrence>> {
    let known = [("file", file.into()), ("name", name.into())];
    let mut rows = Vec::new();
    snapshot.scan("call_site", &known, ["line", "caller"], |[line, caller]| {
        rows.push((line.number(), caller.number(), false));
    })?;
    snapshot.scan("reference", &known, ["line", "source", "kind"], |[line, source, kind]| {
        if kind.text() != "string" {
            rows.push((line.number(), source.number(), kind.text() == "write"));
        }
    })?;
    rows.sort_unstable();
    rows.dedup();
    let mut found = Vec::new();
    for (line, owner, is_write) in rows {
        let scope = naming::by_id(snapshot, owner)?.map(|owner| owner.qualified);
        let scope = scope.filter(|scope| scope != MODULE_NAME).unwrap_or_default();
        found.push(Occurrence { line: line as u32, scope, is_write, is_read: !is_write });
    }
    Ok(found)
}
