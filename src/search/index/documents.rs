//! The terms of each symbol of a file, or of each passage of prose.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::segment::{Posting, Version};
use crate::error::Result;
use crate::index::MODULE_NAME;
use crate::search::words::{self, Term};
use crate::source::path;
use crate::store::Snapshot;

/// A part of a document, as in BM25F.
#[derive(Clone, Copy, PartialEq)]
enum Field {
    Name,
    Owner,
    Path,
    Doc,
    /// Documentation that stands within the body, and counts there too.
    Docstring,
    Body,
}

impl Field {
    /// A field that is longer than usual dilutes each of its terms.
    fn weight_of_each(self, length: usize) -> f32 {
        let (weight, usual_length) = match self {
            Self::Name => (2.0, 4.0),
            Self::Owner => (1.0, 4.0),
            Self::Path => (0.4, 8.0),
            Self::Doc => (0.8, 25.0),
            Self::Docstring => (0.3, 25.0),
            Self::Body => (0.7, 100.0),
        };
        weight / (0.4 + 0.6 * length as f32 / usual_length).max(0.8)
    }
}

/// Folders whose files repeat the project's words, in many languages.
const LOCALE_FOLDERS: [&str; 5] = ["locale", "locales", "i18n", "l10n", "translations"];
/// A longer string is data, and no message.
const MAX_MESSAGE_BYTES: usize = 1000;

/// What a format string fills in, and its escapes.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"%(\([a-zA-Z0-9_]*\))?[-+#0-9.lz]*[a-zA-Z@]|\{[^{}]*\}|\\\([^()]*\)|\\[nrt]")
        .unwrap()
});

pub fn is_translation(file: &str) -> bool {
    file.split('/').any(|part| LOCALE_FOLDERS.contains(&part))
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Function,
    Type,
    Value,
    Module,
    /// A part of a file that is no code: a section, a key, or a passage of prose.
    Text,
}

impl Role {
    pub fn of(kind: &str) -> Self {
        match kind {
            "class" | "interface" | "enum" | "type" => Self::Type,
            "field" | "variable" | "constant" | "variant" => Self::Value,
            "module" => Self::Module,
            "section" | "key" => Self::Text,
            _ => Self::Function,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    Symbol(i64),
    Passage { start: u32, end: u32 },
}

#[derive(Serialize, Deserialize)]
pub struct Document {
    pub origin: Origin,
    pub role: Role,
    /// It is a test, or a translated text.
    pub is_secondary: bool,
    /// The position in its file of the definition around it, unless that is the file's module.
    pub owner: Option<u32>,
    /// Without those of the definitions within it.
    pub lines: u32,
    pub name_words: u32,
}

impl Document {
    pub fn id(&self) -> Option<i64> {
        if let Origin::Symbol(id) = self.origin { Some(id) } else { None }
    }
}

pub struct ReadFile {
    pub path: String,
    pub version: Option<Version>,
    pub documents: Vec<Document>,
    /// In the order of the documents.
    pub postings: Vec<(Term, Posting)>,
}

impl ReadFile {
    pub fn new(path: &str, version: Option<Version>) -> Self {
        Self { path: path.to_owned(), version, documents: Vec::new(), postings: Vec::new() }
    }

    fn push(&mut self, document: Document, postings: FxHashMap<Term, Posting>) {
        let number = self.documents.len() as u32;
        let numbered = |(term, posting)| (term, Posting { document: number, ..posting });
        self.postings.extend(postings.into_iter().map(numbered));
        self.documents.push(document);
    }
}

/// A row of `symbol`.
struct Symbol {
    id: i64,
    parent: Option<i64>,
    is_test: bool,
    name: String,
    qualified: String,
    role: Role,
    doc: String,
    /// From 0.
    lines: Range<usize>,
}

impl Symbol {
    /// The outer ones first.
    fn all_in(snapshot: &Snapshot, file: &str) -> Result<Vec<Self>> {
        let mut symbols = Vec::new();
        let columns = [
            "id",
            "parent",
            "is_test",
            "name",
            "qualified",
            "kind",
            "doc",
            "start_line",
            "end_line",
        ];
        snapshot.scan("symbol", &[("file", file.into())], columns, |row| {
            let [id, parent, is_test, name, qualified, kind, doc, start, end] = row;
            symbols.push(Self {
                id: id.number(),
                parent: parent.as_number(),
                is_test: is_test.is_true(),
                name: name.text().to_owned(),
                qualified: qualified.text().to_owned(),
                role: Role::of(kind.text()),
                doc: doc.text().to_owned(),
                lines: (start.number() as usize).saturating_sub(1)..end.number() as usize,
            });
        })?;
        Ok(symbols)
    }

    fn doc_field(&self, body: &[&str]) -> Field {
        let summary = self.doc.lines().next().unwrap_or_default();
        if body.iter().any(|line| line.contains(summary)) { Field::Docstring } else { Field::Doc }
    }
}

/// A generated line may declare thousands of values, each of which would have all its words.
const MAX_VALUE_LINE_CHARS: usize = 500;

/// The lines of each symbol. A line belongs to the innermost definition around it, and a field's
/// line to its class too.
fn bodies<'t>(symbols: &[Symbol], text: &'t str) -> Vec<Vec<&'t str>> {
    let lines: Vec<&str> = text.lines().collect();
    let mut owners = vec![0; lines.len()];
    let mut bodies = vec![Vec::new(); symbols.len()];
    for (position, symbol) in symbols.iter().enumerate() {
        let end = symbol.lines.end.min(lines.len());
        let own = symbol.lines.start.min(end)..end;
        if symbol.role == Role::Value {
            let clipped = |line: &&'t str| crate::source::clipped(line, MAX_VALUE_LINE_CHARS);
            bodies[position].extend(lines[own].iter().map(clipped));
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

/// The trigrams of the strings of each symbol.
fn messages(snapshot: &Snapshot, file: &str) -> Result<FxHashMap<i64, Vec<Term>>> {
    let mut messages: FxHashMap<i64, Vec<Term>> = FxHashMap::default();
    let known = [("file", file.into()), ("kind", "string".into())];
    snapshot.scan("literal", &known, ["source", "text"], |[source, text]| {
        let text = text.text();
        if text.contains(' ') && text.len() <= MAX_MESSAGE_BYTES {
            let parts = PLACEHOLDER.split(text).flat_map(words::trigrams);
            messages.entry(source.number()).or_default().extend(parts);
        }
    })?;
    Ok(messages)
}

/// Makes documents. It remembers the terms of each identifier, since stemming is slow.
#[derive(Default)]
pub struct Reader {
    terms: FxHashMap<Box<str>, Vec<Term>>,
    stems: FxHashMap<String, Vec<Term>>,
}

impl Reader {
    pub fn add_symbols(
        &mut self,
        file: &mut ReadFile,
        snapshot: &Snapshot,
        text: &str,
    ) -> Result<()> {
        let symbols = Symbol::all_in(snapshot, &file.path)?;
        let has_code = symbols.iter().any(|it| !matches!(it.role, Role::Text | Role::Module));
        let is_data = !has_code && symbols.iter().any(|it| it.role == Role::Text);
        let is_translated = is_data && is_translation(&file.path);
        let positions: FxHashMap<i64, u32> = symbols.iter().map(|it| it.id).zip(0..).collect();
        let mut messages = messages(snapshot, &file.path)?;
        for (symbol, body) in symbols.iter().zip(bodies(&symbols, text)) {
            let name =
                if symbol.name == MODULE_NAME { path::stem(&file.path) } else { &symbol.name };
            let mut postings = self.postings(&[
                (Field::Name, &[name]),
                (Field::Owner, &[symbol.qualified.strip_suffix(name).unwrap_or_default()]),
                (Field::Path, &[path::folder(&file.path), path::stem(&file.path)]),
                (symbol.doc_field(&body), &[&symbol.doc]),
                (Field::Body, &body),
            ]);
            if symbol.role == Role::Value {
                // Its lines count for the file as those of its owner.
                for posting in postings.values_mut() {
                    posting.count = u8::from(posting.in_name);
                }
            }
            if !symbol.is_test {
                for trigram in messages.remove(&symbol.id).unwrap_or_default() {
                    postings.entry(trigram).or_default();
                }
            }
            let owner = symbol.parent.and_then(|parent| positions.get(&parent).copied());
            let document = Document {
                origin: Origin::Symbol(symbol.id),
                role: if is_data { Role::Text } else { symbol.role },
                is_secondary: symbol.is_test || is_translated,
                owner: owner.filter(|&owner| symbols[owner as usize].parent.is_some()),
                lines: body.len() as u32,
                name_words: words::telling(name).count() as u32,
            };
            file.push(document, postings);
        }
        Ok(())
    }

    /// A passage ends at the first blank line after `size` characters, or else at four times that.
    pub fn add_passages(&mut self, file: &mut ReadFile, text: &str, size: usize) {
        let mut lines = Vec::new();
        let mut length = 0;
        let last = text.lines().count() as u32;
        for (number, line) in (1..).zip(text.lines()) {
            lines.push(line);
            length += line.chars().count();
            if number == last || (length >= size && line.trim().is_empty()) || length >= 4 * size {
                self.add_passage(file, &lines, number);
                lines.clear();
                length = 0;
            }
        }
    }

    fn add_passage(&mut self, file: &mut ReadFile, lines: &[&str], end: u32) {
        let postings = self.postings(&[(Field::Path, &[&file.path]), (Field::Body, lines)]);
        let document = Document {
            origin: Origin::Passage { start: end + 1 - lines.len() as u32, end },
            role: Role::Text,
            is_secondary: false,
            owner: None,
            lines: lines.len() as u32,
            name_words: 0,
        };
        file.push(document, postings);
    }

    fn postings(&mut self, fields: &[(Field, &[&str])]) -> FxHashMap<Term, Posting> {
        let mut postings = FxHashMap::<Term, Posting>::default();
        let mut terms = Vec::new();
        for &(field, texts) in fields {
            for identifier in texts.iter().flat_map(|text| words::identifiers(text)) {
                self.add_terms(identifier, &mut terms);
            }
            let each = field.weight_of_each(terms.len());
            let counts = u8::from(matches!(field, Field::Name | Field::Body));
            for term in terms.drain(..) {
                let posting = postings.entry(term).or_default();
                posting.weight += each;
                posting.count = posting.count.saturating_add(counts);
                posting.in_name |= field == Field::Name;
                posting.in_path |= field == Field::Path;
            }
        }
        postings
    }

    fn add_terms(&mut self, identifier: &str, terms: &mut Vec<Term>) {
        if let Some(known) = self.terms.get(identifier) {
            return terms.extend(known);
        }
        let mut new = Vec::from_iter(words::compound(identifier));
        for word in words::telling(identifier) {
            new.extend_from_slice(
                self.stems.entry(word).or_insert_with_key(|it| words::terms_of(it)),
            );
        }
        terms.extend(&new);
        self.terms.insert(identifier.into(), new);
    }
}
