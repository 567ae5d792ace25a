//! Warns of the names and paths that a query spells out, and that the index does not have.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::columns::is_file;
use super::comparisons::Values;
use super::sources::{Literal, Source};
use crate::error::{Result, near_matches, suggest};
use crate::query::naming;
use crate::query::plan::link::Linker;
use crate::store::schema::Column;
use crate::store::{Cell, Snapshot};

/// Beyond these, the absent names are only listed, since each search for near matches reads all names.
const MAX_EXPLAINED: usize = 10;
/// A shorter name is too often a library's that looks like one of the project's: `print`, `point`.
const MIN_MISSPELLED_CHARS: usize = 6;
const FROM_THE_ROOT: &str = "paths start at the project's root, and have `/` between their parts";
const MAX_SUGGESTED: usize = 5;

/// The sets of texts that a column's values are drawn from.
#[derive(Clone, Copy)]
enum Vocabulary {
    Names,
    QualifiedNames,
    Paths,
    /// The names in calls whose target is the project's.
    ResolvedCalls,
    /// The names in any calls or other uses, which may be a library's.
    Uses,
    Choices(&'static Column),
}

impl Vocabulary {
    fn of(source: &Source) -> Option<Self> {
        let &Source::Stored(relation, column) = source else { return None };
        match (relation.name, column.name) {
            ("symbol", "name") => Some(Self::Names),
            ("symbol", "qualified") => Some(Self::QualifiedNames),
            ("call", "name") => Some(Self::ResolvedCalls),
            ("call_site" | "reference", "name") => Some(Self::Uses),
            _ if is_file(relation, column) => Some(Self::Paths),
            _ => column.choices().map(|_| Self::Choices(column)),
        }
    }
}

pub struct Names<'a> {
    snapshot: &'a Snapshot,
    is_check: bool,
    /// Whether the query that is being looked at adds rows to shared rules.
    pub is_framework: bool,
    /// All the values of a column, by its relation and its name. They are read when first needed.
    columns: FxHashMap<(&'static str, &'static str), FxHashSet<String>>,
    /// The origin and the text of each literal that has been reported.
    reported: FxHashSet<(&'a str, &'a str)>,
    explained: Vec<String>,
    further: BTreeSet<&'a str>,
}

impl<'a> Names<'a> {
    pub fn new(linker: &'a Linker<'a>) -> Self {
        Self {
            snapshot: linker.snapshot,
            is_check: linker.is_check(),
            is_framework: false,
            columns: FxHashMap::default(),
            reported: FxHashSet::default(),
            explained: Vec::new(),
            further: BTreeSet::new(),
        }
    }

    pub fn warnings(mut self) -> Vec<String> {
        if !self.further.is_empty() {
            let further = Vec::from_iter(self.further).join("`, `");
            self.explained.push(format!("these match nothing in the index either: `{further}`"));
        }
        self.explained
    }

    /// Looks for each literal among `given` in the columns that `column` draws on.
    pub fn check(&mut self, column: &Values<'a>, given: &Values<'a>) -> Result<()> {
        let Some(vocabularies) = vocabularies(column) else { return Ok(()) };
        // A check forbids a library's function. A list, or a framework's file, names all that a
        // library offers.
        let may_be_unused = self.is_check || self.is_framework || literals(given).count() > 1;
        for literal in literals(given) {
            let mut is_expected = false;
            for &vocabulary in &vocabularies {
                is_expected =
                    is_expected || self.is_expected(vocabulary, literal.text, may_be_unused)?;
            }
            if !is_expected && self.is_to_be_explained(literal) {
                let cause = absence(vocabularies[0], literal.text);
                let help = self.help(vocabularies[0], literal.text)?;
                self.explain(literal, cause, help);
            }
        }
        Ok(())
    }

    /// The same for `starts_with(file, "folder/")`.
    pub fn check_prefixes(&mut self, column: &Values<'a>, given: &Values<'a>) -> Result<()> {
        let are_paths = |all: Vec<Vocabulary>| all.iter().all(|it| matches!(it, Vocabulary::Paths));
        if !vocabularies(column).is_some_and(are_paths) {
            return Ok(());
        }
        for literal in literals(given) {
            if !naming::is_prefix(self.snapshot, literal.text)? && self.is_to_be_explained(literal)
            {
                let cause = format!("no file's path starts with `{}`", literal.text);
                let help = self.near_folders(literal.text)?;
                self.explain(literal, cause, help);
            }
        }
        Ok(())
    }

    fn is_to_be_explained(&mut self, Literal { text, span }: Literal<'a>) -> bool {
        if !self.reported.insert((&span.source.origin, text)) {
            return false;
        }
        if self.explained.len() >= MAX_EXPLAINED {
            self.further.insert(text);
            return false;
        }
        true
    }

    fn explain(&mut self, literal: Literal, cause: String, help: String) {
        self.explained.push(literal.span.error_with_help(cause, help).to_string());
    }

    fn is_expected(
        &mut self,
        vocabulary: Vocabulary,
        text: &str,
        may_be_unused: bool,
    ) -> Result<bool> {
        Ok(match vocabulary {
            Vocabulary::Names => self.has("symbol", "name", text)?,
            Vocabulary::QualifiedNames => self.column("symbol", "qualified")?.contains(text),
            Vocabulary::Paths => self.has("file", "path", text)?,
            Vocabulary::ResolvedCalls => {
                self.has("symbol", "name", text)? || self.column("call", "name")?.contains(text)
            }
            Vocabulary::Uses => {
                self.has("symbol", "name", text)?
                    || self.has("call_site", "name", text)?
                    || self.has("reference", "name", text)?
                    || (may_be_unused && !self.looks_mistaken(text)?)
            }
            Vocabulary::Choices(column) => column.choices().is_none_or(|all| all.contains(&text)),
        })
    }

    /// Whether a use's name has a receiver in it, or is a slip away from a name of the project's.
    fn looks_mistaken(&mut self, text: &str) -> Result<bool> {
        if naming::last_part(text) != text {
            return Ok(true);
        }
        let length = text.chars().count();
        if length < MIN_MISSPELLED_CHARS {
            return Ok(false);
        }
        let slips = if length < 2 * MIN_MISSPELLED_CHARS { 1 } else { 2 };
        let is_near = |name: &String| {
            name.len().abs_diff(text.len()) <= slips && strsim::osa_distance(name, text) <= slips
        };
        Ok(self.column("symbol", "name")?.iter().any(is_near))
    }

    fn help(&mut self, vocabulary: Vocabulary, text: &str) -> Result<String> {
        let last = naming::last_part(text);
        Ok(match vocabulary {
            Vocabulary::Choices(column) => suggest(text, column.choices().unwrap_or_default()),
            Vocabulary::Paths => self.near_paths(text)?,
            Vocabulary::QualifiedNames => self.near_qualified_names(text)?,
            Vocabulary::Names if last != text && self.has("symbol", "name", last)? => {
                format!("`name` is only the last part, `{last}`; the dotted name is `qualified`")
            }
            Vocabulary::ResolvedCalls | Vocabulary::Uses if last != text => format!(
                "`name` is only the last part, `{last}`; *call_site has the rest in `receiver`, and \
                 a library's full name in `external`"
            ),
            Vocabulary::Names | Vocabulary::ResolvedCalls
                if self.has("call_site", "name", text)? =>
            {
                format!(
                    "what the project calls but does not define is in *call_site{{name: {text:?}}}"
                )
            }
            _ => did_you_mean(text, self.column("symbol", "name")?)
                .unwrap_or_else(|| "no symbol has a name like it".to_owned()),
        })
    }

    fn near_qualified_names(&mut self, text: &str) -> Result<String> {
        // It may be a name as commands take it: a part of the dotted name, or an inherited member.
        let meant = naming::find(self.snapshot, text)?;
        let meant = FxHashSet::from_iter(meant.into_iter().map(|named| named.qualified));
        Ok(match first_few(meant.iter()) {
            Some(help) => help,
            None => did_you_mean(text, self.column("symbol", "qualified")?)
                .unwrap_or_else(|| "no symbol has a name like it".to_owned()),
        })
    }

    fn near_paths(&mut self, text: &str) -> Result<String> {
        let paths = self.column("file", "path")?;
        let folder = format!("{}/", text.trim_end_matches('/'));
        if paths.iter().any(|path| path.starts_with(&folder)) {
            return Ok(format!("it is a folder: write starts_with(file, {folder:?})"));
        }
        Ok(did_you_mean(text, paths).unwrap_or_else(|| FROM_THE_ROOT.to_owned()))
    }

    fn near_folders(&mut self, text: &str) -> Result<String> {
        let mut folders = FxHashSet::default();
        for path in self.column("file", "path")? {
            folders.extend(path.match_indices('/').map(|(slash, _)| path[..=slash].to_owned()));
        }
        Ok(did_you_mean(text, &folders).unwrap_or_else(|| FROM_THE_ROOT.to_owned()))
    }

    /// For a column whose value leads straight to its rows.
    fn has(&self, relation: &str, column: &str, text: &str) -> Result<bool> {
        let mut is_found = false;
        self.snapshot.scan(relation, &[(column, Cell::Text(text))], [], |[]| is_found = true)?;
        Ok(is_found)
    }

    fn column(
        &mut self,
        relation: &'static str,
        column: &'static str,
    ) -> Result<&FxHashSet<String>> {
        match self.columns.entry((relation, column)) {
            Entry::Occupied(entry) => Ok(entry.into_mut()),
            Entry::Vacant(entry) => {
                let mut texts = FxHashSet::default();
                self.snapshot.scan(relation, &[], [column], |[cell]| {
                    if !texts.contains(cell.text()) {
                        texts.insert(cell.text().to_owned());
                    }
                })?;
                Ok(entry.insert(texts))
            }
        }
    }
}

/// There are none unless each source has one.
fn vocabularies(column: &Values) -> Option<Vec<Vocabulary>> {
    let all: Vec<Vocabulary> = column.sources.iter().map(Vocabulary::of).collect::<Option<_>>()?;
    (!all.is_empty()).then_some(all)
}

/// An empty text stands for no name.
fn literals<'a>(values: &Values<'a>) -> impl Iterator<Item = Literal<'a>> {
    values.sources.iter().filter_map(|source| match source {
        Source::Literal(literal) if !literal.text.is_empty() => Some(*literal),
        _ => None,
    })
}

fn absence(vocabulary: Vocabulary, text: &str) -> String {
    match vocabulary {
        Vocabulary::Names => format!("no symbol is named `{text}`"),
        Vocabulary::QualifiedNames => format!("no symbol has the qualified name `{text}`"),
        Vocabulary::Paths => format!("`{text}` matches no file in the index"),
        Vocabulary::ResolvedCalls => format!("no call of a symbol has the name `{text}`"),
        Vocabulary::Uses => format!("no symbol, call or other use has the name `{text}`"),
        Vocabulary::Choices(column) => format!("`{}` is never `{text}`", column.name),
    }
}

fn did_you_mean(text: &str, candidates: &FxHashSet<String>) -> Option<String> {
    let near = near_matches(text, candidates.iter().map(String::as_str));
    (!near.is_empty()).then(|| format!("did you mean {}?", near.join(", ")))
}

fn first_few<'s>(names: impl Iterator<Item = &'s String>) -> Option<String> {
    let sorted = BTreeSet::from_iter(names.map(String::as_str));
    let few = Vec::from_iter(sorted.into_iter().take(MAX_SUGGESTED));
    (!few.is_empty()).then(|| format!("did you mean {}?", few.join(", ")))
}
