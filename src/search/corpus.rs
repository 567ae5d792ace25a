//! The words of each symbol, and of each passage of prose, kept for as long as its file is the same.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::words::{self, Term};
use crate::error::Result;
use crate::index::MODULE_NAME;
use crate::source::{Root, Stamp, clipped, path};
use crate::store::Snapshot;

/// A part of a document, as in BM25F.
#[derive(Clone, Copy)]
struct Field {
    weight: f32,
    /// In words. A longer field dilutes each of them.
    usual_length: f32,
}

const NAME: Field = Field { weight: 3.0, usual_length: 4.0 };
const OWNER: Field = Field { weight: 1.0, usual_length: 4.0 };
const PATH: Field = Field { weight: 0.7, usual_length: 8.0 };
const DOC: Field = Field { weight: 1.2, usual_length: 25.0 };
const BODY: Field = Field { weight: 0.7, usual_length: 40.0 };

impl Field {
    fn weight_of_each(self, length: usize) -> f32 {
        self.weight / (0.3 + 0.7 * length as f32 / self.usual_length).max(0.8)
    }
}

/// The prior of prose, and what tests and translations keep of theirs.
const SECONDARY: f32 = 0.5;
/// Folders whose files repeat the project's words, in many languages.
const LOCALE_FOLDERS: [&str; 5] = ["locale", "locales", "i18n", "l10n", "translations"];
const MAX_SUMMARY_CHARS: usize = 120;

/// Files of plain prose, which the index does not hold.
#[derive(Default)]
pub struct Prose {
    pub files: Vec<String>,
    pub passage_chars: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lines {
    /// The line of the name.
    pub name: u32,
    pub start: u32,
    pub end: u32,
}

impl Lines {
    /// Their indexes in a text that has `count` lines now.
    fn within(self, count: usize) -> Range<usize> {
        let end = (self.end as usize).min(count);
        (self.start as usize - 1).min(end)..end
    }
}

pub struct Document {
    /// A passage of prose has none.
    pub id: Option<i64>,
    pub qualified: String,
    pub kind: String,
    pub lines: Lines,
    /// Its first sentence.
    pub summary: String,
    /// How likely it is to be what anyone looks for, up to 1.
    pub prior: f32,
    pub name_terms: Box<[Term]>,
    pub weights: Box<[(Term, f32)]>,
}

/// What the documents of a file were made from.
#[derive(PartialEq)]
enum Version {
    Indexed { hash: String },
    Prose { stamp: Stamp, passage_chars: usize },
}

impl Version {
    fn vouches_for(&self, now: &Self) -> bool {
        self == now && !matches!(now, Self::Prose { stamp: Stamp::Unsettled, .. })
    }
}

pub struct File {
    version: Version,
    pub documents: Vec<Document>,
    /// Those of its path and its names, unless it is a test.
    pub vocabulary: Vec<String>,
}

impl File {
    fn is_prose(&self) -> bool {
        matches!(self.version, Version::Prose { .. })
    }
}

pub type Files = BTreeMap<String, Arc<File>>;

#[derive(Default)]
pub struct Corpus(Files);

impl Corpus {
    pub fn update(&mut self, root: &Root, snapshot: &Snapshot, prose: &Prose) -> Result<Files> {
        let current = |reader: &mut Reader, (path, version): (String, Version)| {
            let file = match self.0.get(&path) {
                Some(known) if known.version.vouches_for(&version) => known.clone(),
                _ => Arc::new(reader.file(root, snapshot, &path, version)?),
            };
            Ok((path, file))
        };
        let wanted = versions(root, snapshot, prose)?.into_par_iter();
        let files: Files = wanted.map_init(Reader::default, current).collect::<Result<_>>()?;
        // Prose that this search does not ask for is kept for one that does.
        self.0.retain(|_, file| prose.files.is_empty() && file.is_prose());
        self.0.extend(files.clone());
        Ok(files)
    }
}

/// Each file that is searched, as it is now.
fn versions(root: &Root, snapshot: &Snapshot, prose: &Prose) -> Result<Vec<(String, Version)>> {
    let mut versions = Vec::new();
    snapshot.scan("file", &[], ["path", "hash"], |[path, hash]| {
        versions.push((path.text().to_owned(), Version::Indexed { hash: hash.text().to_owned() }));
    })?;
    let now = SystemTime::now();
    for file in &prose.files {
        let stamp = Stamp::of(&root.path().join(file), now);
        versions.push((file.clone(), Version::Prose { stamp, passage_chars: prose.passage_chars }));
    }
    Ok(versions)
}

/// A row of `symbol`.
struct Symbol {
    id: i64,
    is_test: bool,
    name: String,
    qualified: String,
    kind: String,
    doc: String,
    lines: Lines,
}

impl Symbol {
    fn all_in(snapshot: &Snapshot, file: &str) -> Result<Vec<Self>> {
        let mut symbols = Vec::new();
        let columns =
            ["id", "is_test", "name", "qualified", "kind", "doc", "line", "start_line", "end_line"];
        snapshot.scan("symbol", &[("file", file.into())], columns, |row| {
            let [id, is_test, name, qualified, kind, doc, line, start, end] = row;
            symbols.push(Self {
                id: id.number(),
                is_test: is_test.is_true(),
                name: name.text().to_owned(),
                qualified: qualified.text().to_owned(),
                kind: kind.text().to_owned(),
                doc: doc.text().to_owned(),
                lines: Lines {
                    name: line.number() as u32,
                    start: start.number() as u32,
                    end: end.number() as u32,
                },
            });
        })?;
        Ok(symbols)
    }

    fn is_value(&self) -> bool {
        matches!(&*self.kind, "field" | "variable" | "constant" | "variant")
    }

    fn prior(&self, file: &str) -> f32 {
        let by_kind = match &*self.kind {
            "function" | "method" | "class" | "interface" | "enum" | "macro" => 1.0,
            "constructor" | "type" => 0.85,
            "module" | "section" | "constant" => 0.7,
            "key" => 0.4,
            _ => 0.55,
        };
        let is_locale = file.split('/').any(|part| LOCALE_FOLDERS.contains(&part));
        if self.is_test || is_locale { by_kind * SECONDARY } else { by_kind }
    }
}

/// The lines of each symbol. A line belongs to the innermost definition around it, and a field's
/// line to its class too.
fn bodies<'t>(symbols: &[Symbol], text: &'t str) -> Vec<Vec<&'t str>> {
    let lines: Vec<&str> = text.lines().collect();
    let mut owners = vec![0; lines.len()];
    let mut bodies = vec![Vec::new(); symbols.len()];
    for (position, symbol) in symbols.iter().enumerate() {
        let own = symbol.lines.within(lines.len());
        if symbol.is_value() {
            bodies[position].extend_from_slice(&lines[own]);
        } else {
            owners[own].fill(position);
        }
    }
    for (owner, line) in owners.into_iter().zip(lines) {
        if let Some(body) = bodies.get_mut(owner) {
            body.push(line);
        }
    }
    bodies
}

/// Makes documents. It remembers the terms of each word, since stemming is slow.
#[derive(Default)]
struct Reader {
    terms: FxHashMap<Box<str>, Vec<Term>>,
}

impl Reader {
    fn file(
        &mut self,
        root: &Root,
        snapshot: &Snapshot,
        file: &str,
        version: Version,
    ) -> Result<File> {
        let text = root.text_of(file).unwrap_or_default();
        let mut vocabulary = Vec::new();
        let documents = match version {
            Version::Prose { passage_chars, .. } => self.passages(file, &text, passage_chars),
            Version::Indexed { .. } => {
                if !path::is_test(file) {
                    vocabulary.extend(words::telling(file));
                }
                self.symbols(Symbol::all_in(snapshot, file)?, file, &text)
            }
        };
        for document in documents.iter().filter(|document| document.prior > SECONDARY) {
            vocabulary.extend(words::telling(&document.qualified));
        }
        vocabulary.sort_unstable();
        vocabulary.dedup();
        Ok(File { version, documents, vocabulary })
    }

    fn symbols(&mut self, symbols: Vec<Symbol>, file: &str, text: &str) -> Vec<Document> {
        let bodies = bodies(&symbols, text);
        symbols
            .into_iter()
            .zip(bodies)
            .map(|(symbol, body)| self.symbol(symbol, file, &body))
            .collect()
    }

    fn symbol(&mut self, symbol: Symbol, file: &str, body: &[&str]) -> Document {
        let name = if symbol.name == MODULE_NAME { path::stem(file) } else { &symbol.name };
        let owner = symbol.qualified.strip_suffix(name).unwrap_or_default();
        let first_line = symbol.doc.lines().next().unwrap_or_default();
        Document {
            id: Some(symbol.id),
            weights: self.weights(&[
                (NAME, &[name]),
                (OWNER, &[owner]),
                (PATH, &[file]),
                (DOC, &[&symbol.doc]),
                (BODY, body),
            ]),
            name_terms: words::terms(name).into_iter().collect(),
            summary: clipped(first_line, MAX_SUMMARY_CHARS).to_owned(),
            prior: symbol.prior(file),
            qualified: symbol.qualified,
            kind: symbol.kind,
            lines: symbol.lines,
        }
    }

    /// A passage ends at the first blank line after `size` characters, or else at four times that.
    fn passages(&mut self, file: &str, text: &str, size: usize) -> Vec<Document> {
        let mut passages = Vec::new();
        let mut lines = Vec::new();
        let mut length = 0;
        let last = text.lines().count() as u32;
        for (number, line) in (1..).zip(text.lines()) {
            lines.push(line);
            length += line.chars().count();
            if number == last || (length >= size && line.trim().is_empty()) || length >= 4 * size {
                passages.push(self.passage(file, &lines, number));
                lines.clear();
                length = 0;
            }
        }
        passages
    }

    fn passage(&mut self, file: &str, lines: &[&str], end: u32) -> Document {
        let start = end + 1 - lines.len() as u32;
        Document {
            id: None,
            qualified: String::new(),
            kind: "passage".to_owned(),
            lines: Lines { name: start, start, end },
            summary: clipped(lines.join(" ").trim(), MAX_SUMMARY_CHARS).to_owned(),
            prior: SECONDARY,
            name_terms: Box::default(),
            weights: self.weights(&[(PATH, &[file]), (DOC, lines)]),
        }
    }

    fn weights(&mut self, fields: &[(Field, &[&str])]) -> Box<[(Term, f32)]> {
        let mut weights = FxHashMap::<Term, f32>::default();
        let mut terms = Vec::new();
        for &(field, texts) in fields {
            for word in texts.iter().flat_map(|text| words::split(text)) {
                self.add_terms(word, &mut terms);
            }
            let each = field.weight_of_each(terms.len());
            for term in terms.drain(..) {
                *weights.entry(term).or_default() += each;
            }
        }
        weights.into_iter().collect()
    }

    fn add_terms(&mut self, word: &str, terms: &mut Vec<Term>) {
        if let Some(known) = self.terms.get(word) {
            return terms.extend(known);
        }
        let new = Vec::from_iter(words::terms(word));
        terms.extend(&new);
        self.terms.insert(word.into(), new);
    }
}
