//! What the disk looked like when the store was last written.
//!
//! Its lists are stored in chunks, so that an edit rewrites one of them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::hash::Hash;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::RuleRow;
use super::consulted::Consulted;
use crate::error::Result;
use crate::lang::Language;
use crate::resolve::digest;
use crate::source::config::Config;
use crate::source::{
    Checkouts, ContentHash, GapReason, Observations, Omission, Root, SkipReason, Stamp, Watched,
};
use crate::store::{Record, RecordKey, Snapshot};

const CHUNK_LENGTH: usize = 128;

#[derive(Debug, Default)]
pub struct Manifest {
    pub summary: Summary,
    /// Sorted by path.
    pub entries: Vec<Entry>,
    pub watched: Vec<Watched>,
    pub context: Context,
}

/// The part that is read for every question, and written by every update.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub head: Head,
    /// Tells each write from all others, so that a process knows whether its copy still holds.
    serial: u64,
    /// The sum of the entries' digests.
    contents: u128,
    /// The sum of what the jobs have read of the installed libraries.
    libraries: u64,
    entry_count: usize,
    watched_count: usize,
}

/// Stands for all rows of the store.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    pub revision: Revision,
    /// The digest of the saved queries, which are rows too.
    rules: u64,
}

/// Changes exactly when the paths or the content of the indexed files and manifests do, or the
/// gaps, or the types that the config declares, or what is read of the installed libraries.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision([u8; 32]);

/// What an edit to a source file leaves alone.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Context {
    pub settings: Settings,
    /// What git knows of and the disk lacks.
    pub omissions: Vec<Omission>,
    pub checkouts: Checkouts,
    pub consulted: Consulted,
    /// What was seen of the installed libraries, including what no job reads any more.
    pub libraries: Observations,
}

/// The tables of the config by which every file is read.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    languages: BTreeMap<String, String>,
    pub types: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub path: String,
    pub stamp: Stamp,
    /// Where it really is, if a link leads to it.
    pub target: Option<String>,
    pub content: Content,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Content {
    /// `language` is a position in [`Language::all`].
    Source {
        hash: ContentHash,
        language: u8,
        /// The digest of what the preprocessor gives it of other files, or 0.
        view: u64,
    },
    Manifest(ContentHash),
    /// It may hold code, and is not in the index.
    Gap {
        reason: GapReason,
        lines: u32,
    },
    SkippedData(SkipReason),
    /// It holds no code, or is not there. It is listed because that may change.
    Inert,
}

/// The parts of a manifest that must be written, besides its summary.
pub enum Unsaved {
    All,
    /// The entries and the watched paths at these positions.
    Items {
        entries: Vec<usize>,
        watched: Vec<usize>,
    },
}

#[derive(Clone, Copy)]
pub enum Part {
    Summary,
    Context,
    Entries,
    Watched,
    /// One record for each file that is preprocessed, by the digest of its path.
    Views,
    /// The macros whose use can change a view.
    Macros,
}

impl Content {
    pub fn source(hash: ContentHash, language: &Language) -> Self {
        Self::Source { hash, language: language.index() as u8, view: 0 }
    }

    pub fn with_text(mut self, text: &str) -> Self {
        if let Self::Source { hash, .. } = &mut self {
            *hash = ContentHash(blake3::hash(text.as_bytes()).into());
        }
        self
    }

    pub fn with_view(mut self, seen: &impl Hash) -> Self {
        if let Self::Source { view, .. } = &mut self {
            *view = digest(seen) | 1;
        }
        self
    }

    pub fn without_view(mut self) -> Self {
        if let Self::Source { view, .. } = &mut self {
            *view = 0;
        }
        self
    }

    pub fn has_view(self) -> bool {
        self != self.without_view()
    }

    pub fn source_hash(self) -> Option<ContentHash> {
        match self {
            Self::Source { hash, .. } => Some(hash),
            _ => None,
        }
    }

    pub fn language(self) -> Option<&'static Language> {
        match self {
            Self::Source { language, .. } => Language::all().get(usize::from(language)),
            _ => None,
        }
    }

    /// Whether it is in no language, and the layout is told of it all the same.
    pub fn may_be_manifest(self) -> bool {
        matches!(self, Self::Manifest(_) | Self::SkippedData(_))
    }
}

impl Entry {
    /// `entries` are sorted by path.
    pub fn find<'a>(entries: &'a [Self], path: &str) -> Option<&'a Self> {
        Self::position(entries, path).map(|position| &entries[position])
    }

    fn position(entries: &[Self], path: &str) -> Option<usize> {
        entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok()
    }

    pub fn real_path(&self, root: &Root) -> PathBuf {
        root.path().join(self.target.as_ref().unwrap_or(&self.path))
    }

    /// What it adds to the revision.
    fn digest(&self) -> u128 {
        if self.content == Content::Inert {
            return 0;
        }
        let hash = blake3::hash(&encoded(&(&self.path, &self.target, self.content)));
        u128::from_le_bytes(hash.as_bytes().as_chunks().0[0])
    }
}

impl Settings {
    pub fn of(config: &Config) -> Self {
        Self { languages: config.languages.clone(), types: config.types.clone() }
    }
}

impl Head {
    pub fn of(snapshot: &Snapshot) -> Result<Option<Self>> {
        Ok(Summary::load(snapshot)?.map(|summary| summary.head))
    }

    pub fn has_rules(&self, rules: &[RuleRow]) -> bool {
        digest(rules) == self.rules
    }
}

impl Summary {
    pub fn load(snapshot: &Snapshot) -> Result<Option<Self>> {
        load(snapshot, Part::Summary, 0)
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&blake3::Hash::from(self.0).to_hex()[..12])
    }
}

impl Manifest {
    pub fn load(snapshot: &Snapshot) -> Result<Option<Self>> {
        let Some(summary) = Summary::load(snapshot)? else { return Ok(None) };
        let entries = load_list(snapshot, Part::Entries, summary.entry_count)?;
        let watched = load_list(snapshot, Part::Watched, summary.watched_count)?;
        Ok(match (entries, watched, load(snapshot, Part::Context, 0)?) {
            (Some(entries), Some(watched), Some(context)) => {
                Some(Self { summary, entries, watched, context })
            }
            _ => None,
        })
    }

    pub fn position(&self, path: &str) -> Option<usize> {
        Entry::position(&self.entries, path)
    }

    pub fn set_entries(&mut self, entries: Vec<Entry>) {
        self.summary.contents = entries.iter().map(Entry::digest).fold(0, u128::wrapping_add);
        self.entries = entries;
    }

    pub fn set_content(&mut self, position: usize, content: Content) {
        let entry = &mut self.entries[position];
        let others = self.summary.contents.wrapping_sub(entry.digest());
        entry.content = content;
        self.summary.contents = others.wrapping_add(entry.digest());
    }

    pub fn add_library_change(&mut self, change: u64) {
        self.summary.libraries = self.summary.libraries.wrapping_add(change);
    }

    /// Gives it a new summary, and the records that bring the store's copy up to date.
    pub fn save(&mut self, rules: &[RuleRow], unsaved: Unsaved) -> Vec<Record> {
        let Context { settings, omissions, checkouts, consulted, .. } = &self.context;
        let unlisted = consulted.unlisted.iter().map(Entry::digest);
        let contents = unlisted.fold(self.summary.contents, u128::wrapping_add);
        let revision = blake3::hash(&encoded(&(
            contents,
            omissions,
            checkouts,
            &settings.types,
            self.summary.libraries,
        )));
        self.summary = Summary {
            head: Head { revision: Revision(revision.into()), rules: digest(rules) },
            serial: digest((self.summary.serial, SystemTime::now(), std::process::id())),
            entry_count: self.entries.len(),
            watched_count: self.watched.len(),
            ..self.summary
        };
        let mut records = vec![record(Part::Summary, 0, &self.summary)];
        match unsaved {
            Unsaved::All => {
                records.push(record(Part::Context, 0, &self.context));
                records.extend(chunks(Part::Entries, &self.entries, 0..self.entries.len()));
                records.extend(chunks(Part::Watched, &self.watched, 0..self.watched.len()));
            }
            Unsaved::Items { entries, watched } => {
                records.extend(chunks(Part::Entries, &self.entries, entries));
                records.extend(chunks(Part::Watched, &self.watched, watched));
            }
        }
        records
    }
}

fn encoded(value: &(impl Serialize + ?Sized)) -> Vec<u8> {
    // Only a sequence of unknown length fails to encode.
    postcard::to_stdvec(value).unwrap_or_default()
}

/// The keys of resolution's records start with a small number.
pub fn key(part: Part, chunk: u64) -> RecordKey {
    let mut key = [u8::MAX, part as u8, 0, 0, 0, 0, 0, 0, 0, 0];
    key[2..].copy_from_slice(&chunk.to_be_bytes());
    key
}

pub fn record(part: Part, chunk: u64, value: &(impl Serialize + ?Sized)) -> Record {
    Record { key: key(part, chunk), value: Some(encoded(value)) }
}

/// The chunks of a list that hold the items at these positions.
fn chunks<T: Serialize>(
    part: Part,
    items: &[T],
    positions: impl IntoIterator<Item = usize>,
) -> impl Iterator<Item = Record> {
    let numbers: BTreeSet<usize> = positions.into_iter().map(|at| at / CHUNK_LENGTH).collect();
    numbers.into_iter().filter_map(move |number| {
        Some(record(part, number as u64, items.chunks(CHUNK_LENGTH).nth(number)?))
    })
}

pub fn load<T: DeserializeOwned>(snapshot: &Snapshot, part: Part, chunk: u64) -> Result<Option<T>> {
    Ok(snapshot.record(key(part, chunk), |bytes| postcard::from_bytes(bytes).ok())?.flatten())
}

fn load_list<T: DeserializeOwned>(
    snapshot: &Snapshot,
    part: Part,
    count: usize,
) -> Result<Option<Vec<T>>> {
    let mut items = Vec::new();
    for number in 0..count.div_ceil(CHUNK_LENGTH) {
        items.extend(load::<Vec<T>>(snapshot, part, number as u64)?.unwrap_or_default());
    }
    Ok((items.len() == count).then_some(items))
}
