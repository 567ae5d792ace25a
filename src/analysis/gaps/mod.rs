//! What the index has not understood, and so what an answer may lack.

mod doubt;
mod frameworks;
mod memo;
mod mentions;
mod tally;
mod verdict;

use std::collections::BTreeSet;

pub use doubt::{Caveats, Doubt};
pub use memo::DoubtMemo;
pub use mentions::GapMention;
pub use tally::{Role, Tally};
pub use verdict::{Listed, without_callers};

use super::Analysis;
use crate::error::Result;
use crate::lang::Language;
use crate::source::GapReason;

/// How many paths stand for a longer list.
const MAX_EXAMPLES: usize = 3;

/// A row of `gap`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gap {
    pub file: String,
    pub start_line: u32,
    pub end_line: u32,
    pub reason: GapReason,
    pub detail: String,
}

impl Gap {
    /// The lines of a skipped file are not always counted.
    fn has_line(&self, line: u32) -> bool {
        self.is_whole_file() || (self.start_line..=self.end_line).contains(&line)
    }

    fn is_whole_file(&self) -> bool {
        self.start_line == 1
            && self.end_line == 1
            && matches!(self.reason, GapReason::Skipped(_) | GapReason::UnreadLanguage)
    }
}

/// A count of files, and the first of them: `5 files: a, b, c, …`.
pub fn some_files<'a>(files: impl IntoIterator<Item = &'a str>) -> String {
    some_of(files, "files")
}

/// The same for gaps, some of which may be folders.
pub fn some_gaps<'a>(gaps: impl IntoIterator<Item = &'a Gap> + Clone) -> String {
    let has_folders = gaps.clone().into_iter().any(|gap| gap.reason.may_be_folder());
    let paths = gaps.into_iter().map(|gap| gap.file.as_str());
    some_of(paths, if has_folders { "folders or files" } else { "files" })
}

fn some_of<'a>(paths: impl IntoIterator<Item = &'a str>, noun: &str) -> String {
    let paths = BTreeSet::from_iter(paths);
    let mut shown: Vec<&str> = paths.iter().copied().take(MAX_EXAMPLES).collect();
    if paths.len() > MAX_EXAMPLES {
        shown.push("…");
    }
    match paths.len() {
        1 => shown.concat(),
        count => format!("{count} {noun}: {}", shown.join(", ")),
    }
}

impl Analysis {
    /// In the order of files and lines.
    pub(crate) fn gaps(&self) -> Result<Vec<Gap>> {
        self.gaps_for(|_| true)
    }

    /// The same for some reasons. Asking for each finds its rows without a look at every file.
    pub(super) fn gaps_for(&self, is_wanted: fn(GapReason) -> bool) -> Result<Vec<Gap>> {
        let mut gaps = Vec::new();
        let columns = ["file", "start_line", "end_line", "detail"];
        for reason in GapReason::all().filter(|&reason| is_wanted(reason)) {
            let known = [("reason", reason.as_str().into())];
            self.snapshot().scan("gap", &known, columns, |[file, start, end, detail]| {
                gaps.push(Gap {
                    file: file.text().to_owned(),
                    start_line: start.number() as u32,
                    end_line: end.number() as u32,
                    reason,
                    detail: detail.text().to_owned(),
                });
            })?;
        }
        gaps.sort_unstable();
        Ok(gaps)
    }

    /// The sources in which nothing can be looked for, in a few words, if there are any.
    pub(super) fn hidden_sources(&self) -> Result<Option<String>> {
        let gaps = self.gaps_for(GapReason::hides_source)?;
        Ok((!gaps.is_empty()).then(|| some_gaps(&gaps)))
    }

    /// That of the index, or for a file that is left out, that of its extension.
    pub(super) fn language_of(&self, file: &str) -> Result<Option<&'static Language>> {
        let mut language = Language::of(file);
        self.snapshot().scan("file", &[("path", file.into())], ["language"], |[name]| {
            language = Language::named(name.text());
        })?;
        Ok(language)
    }
}
