//! The files that the layout was made from, such as `package.json` and `Cargo.toml`.
//!
//! Any file of the root can be one, since a config may extend another that is generated and ignored.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::manifest::{Content, Entry};
use crate::lang::modules::{Problem, ProblemKind};
use crate::source::{self, GapReason, Omission, Root, SkipReason, Stamp};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Consulted {
    /// Those whose hash is in the manifest's entries, sorted.
    listed: Vec<String>,
    /// The others, of which most do not exist.
    pub unlisted: Vec<Entry>,
    /// Those that could not be followed.
    pub omissions: Vec<Omission>,
}

/// The entry of a file that is read for the layout, and its text.
pub fn consult(root: &Root, path: &str) -> (Entry, Option<String>) {
    let stamp = Stamp::of(&root.path().join(path), SystemTime::now());
    let real = root.real_path(path).filter(|real| !real.is_dir());
    let (content, text) = match real.map(|real| source::read(&real)) {
        Some(Ok((text, hash))) => (Content::Manifest(hash), Some(text)),
        Some(Err(reason)) => (Content::SkippedData(reason), None),
        None => (Content::Inert, None),
    };
    (Entry { path: path.to_owned(), stamp, target: None, content }, text)
}

impl Consulted {
    /// `read` and `entries` are sorted by path.
    pub fn new(read: impl Iterator<Item = Entry>, problems: &[Problem], entries: &[Entry]) -> Self {
        let omissions = problems.iter().map(omission).collect();
        let mut consulted = Self { omissions, ..Self::default() };
        for entry in read {
            if let Content::SkippedData(reason) = entry.content {
                consulted.omissions.push(unreadable(&entry.path, reason));
            }
            match Entry::find(entries, &entry.path).map(|listed| listed.content) {
                Some(Content::Source { .. } | Content::Manifest(_)) => {
                    consulted.listed.push(entry.path);
                }
                _ => consulted.unlisted.push(entry),
            }
        }
        consulted
    }

    pub fn has_listed(&self, path: &str) -> bool {
        self.listed.binary_search_by(|known| known.as_str().cmp(path)).is_ok()
    }

    /// Whether the unlisted ones are certain to be as they were.
    pub fn is_current(&self, root: &Root) -> bool {
        let now = SystemTime::now();
        let stamp = |entry: &Entry| Stamp::of(&root.path().join(&entry.path), now);
        self.unlisted.iter().all(|entry| entry.stamp.vouches_for(stamp(entry)))
    }
}

fn unreadable(path: &str, reason: SkipReason) -> Omission {
    let detail = reason.as_str().to_owned();
    Omission { detail, ..Omission::new(path, GapReason::BrokenManifest) }
}

fn omission(problem: &Problem) -> Omission {
    let reason = match problem.kind {
        ProblemKind::Broken => GapReason::BrokenManifest,
        ProblemKind::MissingBase => GapReason::MissingBase,
    };
    Omission { detail: problem.message.clone(), ..Omission::new(&problem.file, reason) }
}
