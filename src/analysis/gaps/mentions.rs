//! Looks for names in the gaps, where the index has no rows for them.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Gap;
use crate::analysis::Analysis;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::lang::{Family, Language};
use crate::source::{self, GapReason, Words};
use crate::store::Blocks;

/// How many lines of one file the relation `gap_mention` has for one name.
const MAX_LINES_PER_NAME: usize = 100;
const MAX_TEXT_CHARS: usize = 200;
/// Up to this many names, a file is searched for each before its words are looked at.
const FEW_NAMES: usize = 16;
/// Beyond this many, it is quicker to search a file than to ask its filter for each.
const MAX_FILTERED_NAMES: usize = 500;
/// Fewer are searched before another thread could start.
const FILES_PER_THREAD: usize = 8;
/// JavaScript's default export is used under any name but this.
const DEFAULT_EXPORT: &str = "default";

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
        if names.is_empty() || self.searchable_gaps()?.is_empty() {
            return Ok(Vec::new());
        }
        let mut wanted = Wanted::default();
        for name in names {
            wanted.add(name, self.families_of(name)?.contains(&Family::Fortran));
        }
        self.unexplained(self.search_gaps(&wanted, usize::MAX, &self.cancel)?, &self.cancel)
    }

    /// The rows of `gap_mention` for one name, which need not be a symbol's.
    pub(crate) fn mentions_of_name(&self, name: &str) -> Result<Vec<GapMention>> {
        self.mentions_of(&[name.to_owned()].into())
    }

    /// Where the name of any symbol stands in the gaps.
    #[tracing::instrument(level = "debug", skip_all)]
    pub(crate) fn all_mentions(&self, cancel: &Cancel) -> Result<Vec<GapMention>> {
        if self.searchable_gaps()?.is_empty() {
            return Ok(Vec::new());
        }
        let mut wanted = Wanted::default();
        let mut last_file = "";
        let mut ignores_case = false;
        let blocks = Blocks::all(self.snapshot(), cancel)?;
        blocks.scan("symbol", ["name", "kind", "file"], |[name, kind, file]| {
            if file.text() != last_file {
                last_file = file.text();
                ignores_case =
                    Language::of(last_file).is_some_and(|it| it.family == Family::Fortran);
            }
            if !matches!(kind.text(), "key" | "section") {
                wanted.add(name.text(), ignores_case);
            }
        })?;
        self.unexplained(self.search_gaps(&wanted, MAX_LINES_PER_NAME, cancel)?, cancel)
    }

    fn searchable_gaps(&self) -> Result<&[Gap]> {
        if let Some(gaps) = self.doubts.searchable.get() {
            return Ok(gaps);
        }
        let gaps = self.gaps_for(GapReason::has_text)?;
        Ok(self.doubts.searchable.get_or_init(|| gaps))
    }

    /// A list for each file, with at most `limit` lines for one name.
    fn search_gaps(
        &self,
        wanted: &Wanted,
        limit: usize,
        cancel: &Cancel,
    ) -> Result<Vec<Vec<GapMention>>> {
        let mut files = Vec::from_iter(self.searchable_gaps()?.chunk_by(|a, b| a.file == b.file));
        if let Some(quiet_since) = self.fresh.quiet_since
            && let Some(names) = wanted.as_words()
        {
            files.retain(|gaps| {
                !self.project.gap_texts.rules_out(&gaps[0].file, &names, quiet_since)
            });
        }
        let in_file = |gaps: &[Gap]| {
            cancel.check()?;
            let text = self.project.gap_texts.read(self.root(), &gaps[0].file);
            let text = text.filter(|text| wanted.may_be_in(text));
            Ok(text.map(|text| search(&text, gaps, wanted, limit)).unwrap_or_default())
        };
        files.into_par_iter().with_min_len(FILES_PER_THREAD).map(in_file).collect()
    }

    /// Leaves out the names that the index has read all the same, and those that no symbol of the
    /// gap's own family of languages has. `found` has a list for each file.
    fn unexplained(&self, found: Vec<Vec<GapMention>>, cancel: &Cancel) -> Result<Vec<GapMention>> {
        let mut kept = Vec::new();
        for mentions in found {
            let Some(first) = mentions.first() else { continue };
            let own_family = self.language_of(&first.file)?.map(|language| language.family);
            for mention in self.unread(mentions)? {
                cancel.check()?;
                let family = family_meant(&mention, own_family);
                if family.is_none() && mention.name != DEFAULT_EXPORT {
                    kept.push(mention);
                    continue;
                }
                if may_mean(&mention.name, family, &self.families_of(&mention.name)?) {
                    kept.push(mention);
                }
            }
        }
        Ok(kept)
    }

    fn families_of(&self, name: &str) -> Result<BTreeSet<Family>> {
        self.doubts.families.get(name, || self.read_families(name))
    }

    fn read_families(&self, name: &str) -> Result<BTreeSet<Family>> {
        let mut families = BTreeSet::new();
        let mut without_extension = BTreeSet::new();
        self.snapshot().scan("symbol", &[("name", name.into())], ["file"], |[file]| {
            match Language::of(file.text()) {
                Some(language) => families.insert(language.family),
                None => without_extension.insert(file.text().to_owned()),
            };
        })?;
        for file in without_extension {
            families.extend(self.language_of(&file)?.map(|language| language.family));
        }
        Ok(families)
    }

    /// Of the mentions in one file, in order, those for which it has no row with that name and line.
    /// A call that is broken may have been taken for a reference, so those do not count.
    fn unread(&self, mentions: Vec<GapMention>) -> Result<Vec<GapMention>> {
        let Some(first) = mentions.first() else { return Ok(mentions) };
        let known = [("file", first.file.as_str().into())];
        let mut is_read = vec![false; mentions.len()];
        for relation in ["symbol", "call_site", "import"] {
            self.snapshot().scan(relation, &known, ["line", "name"], |[line, name]| {
                let line = line.number() as u32;
                let start = mentions.partition_point(|mention| mention.line < line);
                let mut on_line = mentions[start..].iter().take_while(|it| it.line == line);
                if let Some(offset) = on_line.position(|mention| mention.name == name.text()) {
                    is_read[start + offset] = true;
                }
            })?;
        }
        let marked = mentions.into_iter().zip(is_read);
        Ok(marked.filter_map(|(mention, is_read)| (!is_read).then_some(mention)).collect())
    }
}

/// The family whose symbols a word can mean, in a file of the family `own`. Without one it is any.
fn family_meant(mention: &GapMention, own: Option<Family>) -> Option<Family> {
    match mention.reason {
        GapReason::InlineScript => Some(Family::JavaScript),
        GapReason::UnreadLanguage | GapReason::Template => None,
        _ => own,
    }
}

/// Whether a word that is meant in `family` may be a symbol of one of the families `defining`.
fn may_mean(name: &str, family: Option<Family>, defining: &BTreeSet<Family>) -> bool {
    if name == DEFAULT_EXPORT && defining.iter().eq(&[Family::JavaScript]) {
        return false;
    }
    // A symbol that has been removed has no family any more.
    defining.is_empty() || family.is_none_or(|family| defining.contains(&family))
}

/// The names to look for.
#[derive(Default)]
struct Wanted<'n> {
    exact: FxHashSet<&'n str>,
    /// Those of a language that ignores letter case, by their lower case.
    folded: FxHashMap<String, &'n str>,
}

impl<'n> Wanted<'n> {
    fn add(&mut self, name: &'n str, ignores_case: bool) {
        self.exact.insert(name);
        if ignores_case {
            self.folded.insert(name.to_lowercase(), name);
        }
    }

    /// There are none if a filter of words cannot tell where the names are.
    fn as_words(&self) -> Option<Vec<Words>> {
        let can_filter = self.folded.is_empty() && self.exact.len() <= MAX_FILTERED_NAMES;
        can_filter.then(|| self.exact.iter().map(|name| Words::of(name)).collect())
    }

    fn may_be_in(&self, text: &str) -> bool {
        self.exact.len() > FEW_NAMES
            || !self.folded.is_empty()
            || self.exact.iter().any(|name| text.contains(name))
    }

    /// The name that a word stands for.
    fn find(&self, word: &str) -> Option<&str> {
        match self.exact.get(word) {
            Some(name) => Some(name),
            None if self.folded.is_empty() => None,
            None => self.folded.get(&word.to_lowercase()).copied(),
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
