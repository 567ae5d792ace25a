//! What the disk looked like when the store was last written.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::SystemTime;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::RuleRow;
use crate::lang::Language;
use crate::source::config::Config;
use crate::source::{ContentHash, GapReason, Omission, Root, SkipReason, Stamp, Watched};

#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub revision: Revision,
    pub rules: RulesDigest,
    /// Sorted by path.
    pub entries: Vec<Entry>,
    /// The files that module resolution has asked for, and that are not among the entries.
    pub consulted: Vec<Entry>,
    pub watched: Vec<Watched>,
    /// The config's table of that name, by which the entries have their content.
    pub languages: BTreeMap<String, String>,
}

/// The first fields of a [`Manifest`], which can be read without the rest.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    pub revision: Revision,
    rules: RulesDigest,
}

impl Head {
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }

    pub fn has_rules(&self, rules: &[RuleRow]) -> bool {
        RulesDigest::of(rules) == self.rules
    }
}

/// Stands for the saved queries, which are rows of the store too.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RulesDigest([u8; 32]);

impl RulesDigest {
    pub fn of(rules: &[RuleRow]) -> Self {
        Self(blake3::hash(&encoded(rules)).into())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub path: String,
    pub stamp: Stamp,
    /// Where it really is, if a link leads to it.
    pub target: Option<String>,
    pub content: Content,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Content {
    /// `language` is a position in [`Language::all`].
    Source {
        hash: ContentHash,
        language: u8,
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

impl Content {
    pub fn language(self) -> Option<&'static Language> {
        match self {
            Self::Source { language, .. } => Language::all().get(usize::from(language)),
            _ => None,
        }
    }
}

impl Entry {
    pub fn real_path(&self, root: &Root) -> PathBuf {
        root.path().join(self.target.as_ref().unwrap_or(&self.path))
    }
}

/// Changes exactly when the paths or the content of the indexed files and manifests do, or the
/// gaps, or the types that the config declares.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision([u8; 32]);

fn encoded(value: &(impl Serialize + ?Sized)) -> Vec<u8> {
    // Only a sequence of unknown length fails to encode.
    postcard::to_stdvec(value).unwrap_or_default()
}

impl Revision {
    pub(super) fn of<'a>(
        entries: impl Iterator<Item = &'a Entry>,
        omissions: &[Omission],
        config: &Config,
    ) -> Self {
        let telling = entries.filter(|entry| entry.content != Content::Inert);
        let contents: Vec<_> = telling.map(|it| (&it.path, &it.target, it.content)).collect();
        Self(blake3::hash(&encoded(&(contents, omissions, &config.types))).into())
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&blake3::Hash::from(self.0).to_hex()[..12])
    }
}

impl Manifest {
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }

    pub fn encode(&self) -> Vec<u8> {
        encoded(self)
    }

    pub fn find(&self, path: &str) -> Option<&Entry> {
        let found = self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path));
        found.ok().map(|position| &self.entries[position])
    }

    /// Whether metadata alone proves that no file was changed, added or removed.
    pub fn is_current(&self, root: &Root) -> bool {
        let now = SystemTime::now();
        let is_unchanged =
            |entry: &Entry| entry.stamp.vouches_for(Stamp::of(&root.path().join(&entry.path), now));
        self.watched.par_iter().all(|watched| watched.is_unchanged(root, now))
            && self.entries.par_iter().chain(&self.consulted).all(is_unchanged)
    }
}
