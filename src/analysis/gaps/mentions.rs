//! Looks for names in the gaps, where the index has no rows for them.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Gap;
use crate::analysis::Analysis;
use crate::error::Result;
use crate::lang::{Family, Language};
use crate::source::{self, GapReason};

/// How many lines of one file the relation `gap_mention` has for one name.
const MAX_LINES_PER_NAME: usize = 100;
const MAX_TEXT_CHARS: usize = 200;
/// Up to this many names, a file is searched for each before its words are looked at.
const FEW_NAMES: usize = 16;

/// A row of `gap_mention`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct GapMention {
    pub file: String,
    pub line: u32,
    pub name: String,
    pub reason: GapReason,
    pub text: String,
}

impl Analysis {
    /// Where these names stand in the gaps, in the order of files and lines.
    pub(crate) fn mentions_of(&self, names: &BTreeSet<String>) -> Result<Vec<GapMention>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let mut wanted = Wanted::default();
        for name in names {
            wanted.add(name, self.families_of(name)?.contains(&Family::Fortran));
        }
        self.unexplained(self.search_gaps(&wanted, usize::MAX)?)
    }

    /// The rows of `gap_mention` for one name, which need not be a symbol's.
    pub(crate) fn mentions_of_name(&self, name: &str) -> Result<Vec<GapMention>> {
        self.mentions_of(&[name.to_owned()].into())
    }

    /// Where the name of any symbol stands in the gaps.
    pub(crate) fn all_mentions(&self) -> Result<Vec<GapMention>> {
        let mut wanted = Wanted::default();
        if !self.gaps_for(GapReason::has_text)?.is_empty() {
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
        let gaps = self.gaps_for(GapReason::has_text)?;
        self.cancel.check()?;
        let in_file = |gaps: &[Gap]| {
            let text = self.project.gap_texts.read(self.root(), &gaps[0].file);
            let text = text.filter(|text| wanted.may_be_in(text));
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
                if may_mean(mention, own_family, &families[name])
                    && !read.contains(&(mention.line, mention.name.clone()))
                {
                    kept.push(mention.clone());
                }
            }
        }
        Ok(kept)
    }

    fn families_of(&self, name: &str) -> Result<BTreeSet<Family>> {
        let mut files = BTreeSet::new();
        self.snapshot().scan("symbol", &[("name", name.into())], ["file"], |[file]| {
            files.insert(file.text().to_owned());
        })?;
        let mut families = BTreeSet::new();
        for file in files {
            let language = match Language::of(&file) {
                None => self.language_of(&file)?,
                usual => usual,
            };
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

/// Whether a word in a file of the family `own` may mean a symbol of one of the families `defining`.
fn may_mean(mention: &GapMention, own: Option<Family>, defining: &BTreeSet<Family>) -> bool {
    // JavaScript's default export is used under any name but that.
    if mention.name == "default" && defining.iter().eq(&[Family::JavaScript]) {
        return false;
    }
    let family = match mention.reason {
        GapReason::InlineScript => Some(Family::JavaScript),
        GapReason::UnreadLanguage | GapReason::Template => None,
        _ => own,
    };
    // A symbol that has been removed has no family any more.
    defining.is_empty() || family.is_none_or(|family| defining.contains(&family))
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
        match self.exact.get(word) {
            Some(name) => Some(name),
            None if self.folded.is_empty() => None,
            None => self.folded.get(&word.to_lowercase()).map(String::as_str),
        }
    }
}

/// Where one name has been found in a file so far.
#[derive(Default)]
struct Seen {
    last_line: u32,
    lines: usize,
}

/// `gaps` are those of one file, in order.
fn search(text: &str, gaps: &[Gap], wanted: &Wanted, limit: usize) -> Vec<GapMention> {
    let mut mentions = Vec::new();
    let mut seen: FxHashMap<&str, Seen> = FxHashMap::default();
    let mut open = gaps;
    for (line, content) in (1..).zip(text.lines()) {
        while open.first().is_some_and(|gap| gap.end_line < line && !gap.has_line(line)) {
            open = &open[1..];
        }
        let Some(gap) = open.first().filter(|gap| gap.has_line(line)) else { continue };
        for (at, word) in identifiers(content) {
            let Some(name) = wanted.find(word) else { continue };
            let seen = seen.entry(name).or_default();
            if seen.last_line != line && seen.lines < limit {
                seen.last_line = line;
                seen.lines += 1;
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
