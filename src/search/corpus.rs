//! The words of each symbol, and of each passage of prose, kept for as long as its file is the same.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::words::{self, Term};
use crate::error::Result;
use crate::index::MODULE_NAME;
use crate::source::{self, Root, path};
use crate::store::Snapshot;

/// How much a word counts in each field, and the number of words at which the field starts to
/// dilute it.
const NAME: (f32, f32) = (3.0, 4.0);
const OWNER: (f32, f32) = (1.0, 4.0);
const PATH: (f32, f32) = (0.7, 8.0);
const DOC: (f32, f32) = (1.2, 25.0);
const BODY: (f32, f32) = (0.7, 40.0);
/// Folders whose files repeat the project's words, in many languages.
const LOCALE_FOLDERS: [&str; 5] = ["locale", "locales", "i18n", "l10n", "translations"];
const MAX_SUMMARY_CHARS: usize = 120;

/// Files of plain prose, which the index does not hold.
#[derive(Default)]
pub struct Prose {
    pub files: Vec<String>,
    pub passage_chars: usize,
}

pub struct Document {
    /// A passage of prose has none.
    pub id: Option<i64>,
    pub qualified: String,
    pub kind: String,
    pub lines: [u32; 3],
    /// Its first sentence.
    pub summary: String,
    /// How likely it is to be what anyone looks for, up to 1.
    pub prior: f32,
    pub name_terms: Box<[Term]>,
    pub weights: Box<[(Term, f32)]>,
}

pub struct File {
    version: String,
    pub documents: Vec<Document>,
    /// Those of its path and its names, unless it is a test.
    pub vocabulary: Vec<String>,
}

pub type Files = BTreeMap<String, Arc<File>>;

#[derive(Default)]
pub struct Corpus(Files);

impl Corpus {
    pub fn update(&mut self, root: &Root, snapshot: &Snapshot, prose: &Prose) -> Result<Files> {
        let mut wanted = Vec::new();
        snapshot.scan("file", &[], ["path", "hash"], |[path, hash]| {
            wanted.push((path.text().to_owned(), hash.text().to_owned(), false))
        })?;
        let now = std::time::SystemTime::now();
        let version = |file: &String| {
            format!("{:?} {}", source::Stamp::of(&root.path().join(file), now), prose.passage_chars)
        };
        wanted.extend(prose.files.iter().map(|file| (file.clone(), version(file), true)));
        let current = |reader: &mut Reader, (path, version, is_prose): (String, String, bool)| {
            if let Some(known) = self
                .0
                .get(&path)
                .filter(|known| known.version == version && !version.starts_with("Unsettled"))
            {
                return Ok((path, known.clone()));
            }
            let text = root.text_of(&path).unwrap_or_default();
            let documents = match is_prose {
                true => reader.passages(&path, &text, prose.passage_chars),
                false => reader.symbols(snapshot, &path, &text)?,
            };
            let names = documents
                .iter()
                .filter(|document| document.prior > 0.5)
                .map(|document| &document.qualified);
            let mut vocabulary: Vec<String> = names.flat_map(|name| words::telling(name)).collect();
            vocabulary.extend(words::telling(&path).filter(|_| !path::is_test(&path) && !is_prose));
            vocabulary.sort_unstable();
            vocabulary.dedup();
            Ok((path, Arc::new(File { version, documents, vocabulary })))
        };
        let files: Files =
            wanted.into_par_iter().map_init(Reader::default, current).collect::<Result<_>>()?;
        // Prose that this search does not ask for is kept for one that does.
        self.0.retain(|_, file| {
            prose.files.is_empty() && file.documents.iter().any(|document| document.id.is_none())
        });
        self.0.extend(files.clone());
        Ok(files)
    }
}

/// Remembers the terms of each word, since stemming is slow.
#[derive(Default)]
struct Reader(FxHashMap<Box<str>, Vec<Term>>);

impl Reader {
    fn add_terms(&mut self, text: &str, terms: &mut Vec<Term>) {
        for word in words::split(text) {
            match self.0.get(word) {
                Some(known) => terms.extend(known),
                None => terms.extend(
                    self.0.entry(word.into()).or_insert(Vec::from_iter(words::terms(word))).iter(),
                ),
            }
        }
    }

    fn weights(&mut self, fields: &[(&[&str], (f32, f32))]) -> Box<[(Term, f32)]> {
        let (mut weights, mut terms) = (FxHashMap::<Term, f32>::default(), Vec::new());
        for &(texts, (weight, usual)) in fields {
            texts.iter().for_each(|text| self.add_terms(text, &mut terms));
            let each = weight / (0.3 + 0.7 * terms.len() as f32 / usual).max(0.8);
            terms.drain(..).for_each(|term| *weights.entry(term).or_default() += each);
        }
        weights.into_iter().collect()
    }

    /// Each line belongs to the innermost definition around it. A field's line is its class's too.
    fn symbols(&mut self, snapshot: &Snapshot, file: &str, text: &str) -> Result<Vec<Document>> {
        let mut symbols = Vec::new();
        let columns =
            ["id", "is_test", "name", "qualified", "kind", "doc", "line", "start_line", "end_line"];
        snapshot.scan(
            "symbol",
            &[("file", file.into())],
            columns,
            |[id, is_test, name, qualified, kind, doc, lines @ ..]| {
                let texts = [name, qualified, kind, doc].map(|cell| cell.text().to_owned());
                symbols.push((
                    id.number(),
                    is_test == true.into(),
                    texts,
                    lines.map(|line| line.number() as u32),
                ));
            },
        )?;
        let lines: Vec<&str> = text.lines().collect();
        let range = |[_, start, end]: [u32; 3]| {
            (start as usize - 1).min(lines.len())..(end as usize).min(lines.len())
        };
        let mut owners = vec![0; lines.len()];
        let mut bodies = vec![Vec::new(); symbols.len()];
        let is_value = |kind: &str| matches!(kind, "field" | "variable" | "constant" | "variant");
        for (position, (_, _, [_, _, kind, _], span)) in symbols.iter().enumerate() {
            match is_value(kind) {
                true => bodies[position].extend(lines.get(range(*span)).into_iter().flatten()),
                false => owners
                    .get_mut(range(*span))
                    .into_iter()
                    .for_each(|owners| owners.fill(position)),
            }
        }
        owners.iter().zip(&lines).for_each(|(&owner, line)| {
            bodies.get_mut(owner).into_iter().for_each(|body| body.push(*line))
        });
        let is_locale = file.split('/').any(|part| LOCALE_FOLDERS.contains(&part));
        let document = |((id, is_test, [name, qualified, kind, doc], lines), body): (
            (_, _, [String; 4], _),
            Vec<&str>,
        )| {
            let name = if name == MODULE_NAME { path::stem(file) } else { &name };
            let owner = qualified.strip_suffix(name).unwrap_or_default();
            let by_kind = match &*kind {
                "function" | "method" | "class" | "interface" | "enum" | "macro" => 1.0,
                "constructor" | "type" => 0.85,
                "module" | "section" | "constant" => 0.7,
                "key" => 0.4,
                _ => 0.55,
            };
            Document {
                id: Some(id),
                weights: self.weights(&[
                    (&[name], NAME),
                    (&[owner], OWNER),
                    (&[file], PATH),
                    (&[&doc], DOC),
                    (&body, BODY),
                ]),
                name_terms: words::terms(name).into_iter().collect(),
                summary: source::clipped(doc.lines().next().unwrap_or_default(), MAX_SUMMARY_CHARS)
                    .to_owned(),
                prior: by_kind * if is_test || is_locale { 0.5 } else { 1.0 },
                qualified,
                kind,
                lines,
            }
        };
        Ok(symbols.into_iter().zip(bodies).map(document).collect())
    }

    /// A passage ends at the first blank line after `size` characters.
    fn passages(&mut self, file: &str, text: &str, size: usize) -> Vec<Document> {
        let mut passages = Vec::new();
        let mut lines = Vec::new();
        let mut length = 0;
        let last = text.lines().count() as u32;
        for (number, line) in (1..).zip(text.lines()) {
            lines.push(line);
            length += line.chars().count();
            if number == last || (length >= size && line.trim().is_empty()) || length >= 4 * size {
                let start = number + 1 - lines.len() as u32;
                passages.push(Document {
                    id: None,
                    qualified: String::new(),
                    kind: "passage".to_owned(),
                    lines: [start, start, number],
                    summary: source::clipped(lines.join(" ").trim(), MAX_SUMMARY_CHARS).to_owned(),
                    prior: 0.5,
                    name_terms: Box::default(),
                    weights: self.weights(&[(&[file], PATH), (&lines, DOC)]),
                });
                (lines, length) = (Vec::new(), 0);
            }
        }
        passages
    }
}
