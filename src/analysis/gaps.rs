//! What the index has not understood, and the names that stand in it.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Analysis;
use crate::error::Result;
use crate::lang::{Family, Language};
use crate::source::{self, GapReason, SkipReason};

/// How many lines of one file the relation `gap_mention` has for one name.
const MAX_LINES_PER_NAME: usize = 100;
const MAX_TEXT_CHARS: usize = 200;
/// Up to this many names, a file is searched for each before its words are looked at.
const FEW_NAMES: usize = 16;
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

/// A row of `gap_mention`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct GapMention {
    pub file: String,
    pub line: u32,
    pub name: String,
    pub reason: GapReason,
    pub text: String,
}

impl Gap {
    /// Source code is there, and no name can be looked for in it.
    pub fn hides_source(&self) -> bool {
        use SkipReason::{Symlink, Unreadable};
        self.reason.may_be_folder()
            || matches!(self.reason, GapReason::Skipped(Unreadable | Symlink))
    }

    /// The lines of a skipped file are not always counted.
    fn has_line(&self, line: u32) -> bool {
        self.is_whole_file() || (self.start_line..=self.end_line).contains(&line)
    }

    fn is_whole_file(&self) -> bool {
        (self.start_line, self.end_line) == (1, 1)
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
    shown.extend((paths.len() > MAX_EXAMPLES).then_some("…"));
    match paths.len() {
        1 => shown.concat(),
        count => format!("{count} {noun}: {}", shown.join(", ")),
    }
}

impl Analysis {
    /// In the order of files and lines.
    pub(crate) fn gaps(&self) -> Result<Vec<Gap>> {
        let mut gaps = Vec::new();
        let columns = ["file", "start_line", "end_line", "reason", "detail"];
        self.snapshot().scan("gap", &[], columns, |[file, start, end, reason, detail]| {
            gaps.extend(GapReason::parse(reason.text()).map(|reason| Gap {
                file: file.text().to_owned(),
                start_line: start.number() as u32,
                end_line: end.number() as u32,
                reason,
                detail: detail.text().to_owned(),
            }));
        })?;
        gaps.sort_unstable();
        Ok(gaps)
    }

    /// The sources in which nothing can be looked for, in a few words, if there are any.
    pub(super) fn hidden_sources(&self) -> Result<Option<String>> {
        let mut gaps = self.gaps()?;
        gaps.retain(Gap::hides_source);
        Ok((!gaps.is_empty()).then(|| some_gaps(&gaps)))
    }

    /// Where these names stand in the gaps, in the order of files and lines.
    pub(super) fn mentions_of(&self, names: &BTreeSet<String>) -> Result<Vec<GapMention>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let mut wanted = Wanted::default();
        for name in names {
            wanted.add(name, self.families_of(name)?.contains(&Family::Fortran));
        }
        self.unexplained(self.search_gaps(&wanted, usize::MAX)?)
    }

    /// Where the name of any symbol stands in the gaps.
    pub(super) fn all_mentions(&self) -> Result<Vec<GapMention>> {
        let mut wanted = Wanted::default();
        if self.gaps()?.iter().any(|gap| gap.reason.has_text()) {
            let columns = ["name", "kind", "file"];
            self.snapshot().scan("symbol", &[], columns, |[name, kind, file]| {
                if !matches!(kind.text(), "key" | "section") {
                    let family = Language::of(file.text()).map(|language| language.family);
                    wanted.add(name.text(), family == Some(Family::Fortran));
                }
            })?;
        }
        self.unexplained(self.search_gaps(&wanted, MAX_LINES_PER_NAME)?)
    }

    /// Keeps at most `limit` lines of one file for one name.
    fn search_gaps(&self, wanted: &Wanted, limit: usize) -> Result<Vec<GapMention>> {
        let mut gaps = self.gaps()?;
        gaps.retain(|gap| gap.reason.has_text());
        self.cancel.check()?;
        let in_file = |gaps: &[Gap]| {
            let text = self.root().read_listed(&gaps[0].file).filter(|it| wanted.may_be_in(it));
            text.map(|text| search(&text, gaps, wanted, limit)).unwrap_or_default()
        };
        Ok(gaps.par_chunk_by(|a, b| a.file == b.file).flat_map_iter(in_file).collect())
    }

    /// Leaves out the names that the index has read all the same, and those that no symbol of the
    /// gap's own family of languages has.
    fn unexplained(&self, found: Vec<GapMention>) -> Result<Vec<GapMention>> {
        let mut families: FxHashMap<&str, BTreeSet<Family>> = FxHashMap::default();
        let mut kept = Vec::new();
        for mentions in found.chunk_by(|a, b| a.file == b.file) {
            let file = &mentions[0].file;
            let own_family = self.language_of(file)?.map(|language| language.family);
            let read = self.names_by_line(file)?;
            for mention in mentions {
                let name = mention.name.as_str();
                if !families.contains_key(name) {
                    families.insert(name, self.families_of(name)?);
                }
                let family = match mention.reason {
                    GapReason::InlineScript => Some(Family::JavaScript),
                    GapReason::UnreadLanguage | GapReason::Template => None,
                    _ => own_family,
                };
                // A symbol that has been removed has no family any more.
                let defining = &families[name];
                let may_mean =
                    defining.is_empty() || family.is_none_or(|it| defining.contains(&it));
                // JavaScript's default export is used under any name but that.
                let is_keyword = name == "default" && defining.iter().eq(&[Family::JavaScript]);
                if may_mean && !is_keyword && !read.contains(&(mention.line, mention.name.clone()))
                {
                    kept.push(mention.clone());
                }
            }
        }
        Ok(kept)
    }

    /// That of the index, or for a file that is left out, that of its extension.
    pub(super) fn language_of(&self, file: &str) -> Result<Option<&'static Language>> {
        let mut language = Language::of(file);
        self.snapshot().scan("file", &[("path", file.into())], ["language"], |[name]| {
            language = Language::named(name.text());
        })?;
        Ok(language)
    }

    fn families_of(&self, name: &str) -> Result<BTreeSet<Family>> {
        let mut files = BTreeSet::new();
        self.snapshot().scan("symbol", &[("name", name.into())], ["file"], |[file]| {
            files.insert(file.text().to_owned());
        })?;
        let mut families = BTreeSet::new();
        for file in files {
            let language =
                Language::of(&file).map_or_else(|| self.language_of(&file), |it| Ok(Some(it)))?;
            families.extend(language.map(|language| language.family));
        }
        Ok(families)
    }

    /// The names that a file's rows have, each with its line. A call that is broken may have been
    /// taken for a reference, so those do not count.
    fn names_by_line(&self, file: &str) -> Result<FxHashSet<(u32, String)>> {
        let mut read = FxHashSet::default();
        for relation in ["symbol", "call_site", "import"] {
            let known = [("file", file.into())];
            self.snapshot().scan(relation, &known, ["line", "name"], |[line, name]| {
                read.insert((line.number() as u32, name.text().to_owned()));
            })?;
        }
        Ok(read)
    }
}

/// The names to look for.
#[derive(Default)]
struct Wanted {
    exact: FxHashSet<String>,
    /// Those of a language that ignores letter case, by their lower case.
    folded: FxHashMap<String, String>,
}

impl Wanted {
    fn add(&mut self, name: &str, ignores_case: bool) {
        if !self.exact.contains(name) {
            self.exact.insert(name.to_owned());
        }
        if ignores_case {
            self.folded.insert(name.to_lowercase(), name.to_owned());
        }
    }

    fn may_be_in(&self, text: &str) -> bool {
        self.exact.len() > FEW_NAMES
            || !self.folded.is_empty()
            || self.exact.iter().any(|name| text.contains(name.as_str()))
    }

    /// The name that a word stands for.
    fn find(&self, word: &str) -> Option<&str> {
        let folded = || (!self.folded.is_empty()).then(|| self.folded.get(&word.to_lowercase()))?;
        self.exact.get(word).or_else(folded).map(String::as_str)
    }
}

/// `gaps` are those of one file, in order.
fn search(text: &str, gaps: &[Gap], wanted: &Wanted, limit: usize) -> Vec<GapMention> {
    let mut mentions = Vec::new();
    // For each name, the last line that had it, and how many have.
    let mut seen: FxHashMap<&str, (u32, usize)> = FxHashMap::default();
    let mut open = gaps;
    for (line, content) in (1..).zip(text.lines()) {
        while open.first().is_some_and(|gap| gap.end_line < line && !gap.has_line(line)) {
            open = &open[1..];
        }
        let Some(gap) = open.first().filter(|gap| gap.has_line(line)) else { continue };
        for (at, name) in
            identifiers(content).filter_map(|(at, word)| Some((at, wanted.find(word)?)))
        {
            let (last, count) = seen.entry(name).or_default();
            if *last != line && *count < limit {
                *last = line;
                *count += 1;
                mentions.push(GapMention {
                    file: gap.file.clone(),
                    line,
                    name: name.to_owned(),
                    reason: gap.reason,
                    text: excerpt(content, at).to_owned(),
                });
            }
        }
    }
    mentions
}

/// Each word with its first byte, and again with the signs that some languages allow in a name:
/// `$store`, `valid?`, `save!`.
fn identifiers(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| !word.is_empty()).flat_map(move |word| {
        let start = word.as_ptr().addr() - line.as_ptr().addr();
        let end = start + word.len();
        let with_dollar = line[..start].ends_with('$').then(|| &line[start - 1..end]);
        let with_mark = line[end..].starts_with(['?', '!']).then(|| &line[start..=end]);
        [Some(word), with_dollar, with_mark].into_iter().flatten().map(move |name| (start, name))
    })
}

/// Of a long line, the part around the byte `at`.
fn excerpt(line: &str, at: usize) -> &str {
    let is_long = line.len() > MAX_TEXT_CHARS;
    let start =
        if is_long { line.floor_char_boundary(at.saturating_sub(MAX_TEXT_CHARS / 4)) } else { 0 };
    source::clipped(line[start..].trim_start(), MAX_TEXT_CHARS).trim_end()
}
