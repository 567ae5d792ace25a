//! Reads what the index does not list, such as installed libraries, and notes what it has seen there.
//!
//! A file is found through the listings of its folders. So one stamp for each folder vouches for all
//! the names that were looked for in vain, and no link is followed unless the caller asks for that.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ffi::OsString;
use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::{Memo, Stamp, path, read, real_path};

/// A larger file is not read.
const MAX_OBSERVED_BYTES: u64 = 2_000_000;
/// Python writes this folder beside the modules that it runs.
const BYTECODE_FOLDER: &str = "__pycache__";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum EntryKind {
    File,
    Folder,
    /// A link or a device.
    Other,
}

/// The entries of a folder, by name.
pub type Entries = BTreeMap<String, EntryKind>;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Probe {
    Text(OsString),
    Entries(OsString),
    RealFolder(OsString),
    Variable(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct Outcome {
    /// There is none where looking again is as cheap as a stamp.
    stamp: Option<Stamp>,
    /// There is none if two looks have differed.
    digest: Option<u64>,
}

/// What was looked at, and what was seen.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Observations(BTreeMap<Probe, Outcome>);

#[derive(Default)]
pub struct Observer {
    unreported: Mutex<Observations>,
    entries: Memo<PathBuf, Arc<Entries>>,
    real_folders: Memo<PathBuf, Option<PathBuf>>,
    variables: Memo<&'static str, Option<OsString>>,
}

impl Observer {
    /// What it has seen since this was last called.
    pub fn take_observations(&self) -> Observations {
        std::mem::take(&mut *self.unreported.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The text of a regular file.
    pub fn text(&self, file: &Path) -> Option<String> {
        self.observe(Probe::Text(file.into()), || text(file))
    }

    /// It is empty if there is no such folder.
    pub fn entries(&self, folder: &Path) -> Arc<Entries> {
        let list = || Arc::new(self.observe(Probe::Entries(folder.into()), || entries(folder)));
        self.entries.get(folder, list)
    }

    /// What is at a path below `top`, to which no link leads.
    pub fn kind(&self, top: &Path, relative: &str) -> Option<EntryKind> {
        if relative.is_empty() {
            return Some(EntryKind::Folder);
        }
        self.entries_below(top, path::folder(relative))?.get(path::file_name(relative)).copied()
    }

    /// The entries of a folder below `top`, to which no link leads.
    pub fn entries_below(&self, top: &Path, relative: &str) -> Option<Arc<Entries>> {
        let mut folder = top.to_owned();
        for name in relative.split('/').filter(|name| !name.is_empty()) {
            if self.entries(&folder).get(name) != Some(&EntryKind::Folder) {
                return None;
            }
            folder.push(name);
        }
        Some(self.entries(&folder))
    }

    pub fn has_file(&self, top: &Path, relative: &str) -> bool {
        self.kind(top, relative) == Some(EntryKind::File)
    }

    /// The folder at a path, or the one that a link there leads to.
    pub fn real_folder(&self, place: &Path) -> Option<PathBuf> {
        let follow = || self.observe(Probe::RealFolder(place.into()), || real_folder(place));
        self.real_folders.get(place, follow)
    }

    /// A variable of the environment, unless it is empty.
    pub fn variable(&self, name: &'static str) -> Option<OsString> {
        self.variables.get(&name, || self.observe(Probe::Variable(name.into()), || variable(name)))
    }

    fn observe<T: Hash>(&self, probe: Probe, look: impl FnOnce() -> T) -> T {
        let stamp = probe.stamp(SystemTime::now());
        let seen = look();
        let outcome = Outcome { stamp, digest: Some(digest(&seen)) };
        self.unreported.lock().unwrap_or_else(PoisonError::into_inner).add(probe, outcome);
        seen
    }
}

impl Observations {
    /// Whether all is certain to be as it was seen. No file is read for this.
    pub fn is_current(&self) -> bool {
        let now = SystemTime::now();
        self.0.iter().all(|(probe, outcome)| match outcome.stamp {
            Some(_) => outcome.is_vouched_for(probe.stamp(now)),
            None => outcome.digest == Some(probe.digest()),
        })
    }

    /// Whether all is as it was seen. What has only been touched gets its new stamp.
    pub fn confirm(&mut self) -> bool {
        let now = SystemTime::now();
        self.0.iter_mut().all(|(probe, outcome)| {
            let stamp = probe.stamp(now);
            let is_same = outcome.is_vouched_for(stamp) || outcome.digest == Some(probe.digest());
            outcome.stamp = stamp;
            is_same
        })
    }

    /// Says whether any of them is news.
    pub fn merge(&mut self, later: Self) -> bool {
        let mut has_news = false;
        for (probe, outcome) in later.0 {
            has_news |= self.add(probe, outcome);
        }
        has_news
    }

    fn add(&mut self, probe: Probe, outcome: Outcome) -> bool {
        match self.0.entry(probe) {
            Entry::Vacant(vacant) => _ = vacant.insert(outcome),
            Entry::Occupied(known) if known.get().digest == outcome.digest => return false,
            // Some results rest on each version, so neither may pass for current.
            Entry::Occupied(mut known) => _ = known.insert(Outcome { stamp: None, digest: None }),
        }
        true
    }
}

impl Outcome {
    fn is_vouched_for(self, later: Option<Stamp>) -> bool {
        self.stamp.zip(later).is_some_and(|(stamp, later)| stamp.vouches_for(later))
    }
}

impl Probe {
    fn stamp(&self, now: SystemTime) -> Option<Stamp> {
        match self {
            Self::Text(path) | Self::Entries(path) => Some(Stamp::of(path.as_ref(), now)),
            Self::RealFolder(_) | Self::Variable(_) => None,
        }
    }

    fn digest(&self) -> u64 {
        match self {
            Self::Text(file) => digest(text(file.as_ref())),
            Self::Entries(folder) => digest(entries(folder.as_ref())),
            Self::RealFolder(place) => digest(real_folder(place.as_ref())),
            Self::Variable(name) => digest(variable(name)),
        }
    }
}

fn digest(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

fn text(file: &Path) -> Option<String> {
    file.symlink_metadata().ok().filter(|own| own.len() <= MAX_OBSERVED_BYTES)?;
    read(file).ok().map(|(text, _)| text)
}

fn entries(folder: &Path) -> Entries {
    let described = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok().filter(|name| name != BYTECODE_FOLDER)?;
        let kind = match entry.file_type().ok()? {
            kind if kind.is_file() => EntryKind::File,
            kind if kind.is_dir() => EntryKind::Folder,
            _ => EntryKind::Other,
        };
        Some((name, kind))
    };
    folder.read_dir().into_iter().flatten().flatten().filter_map(described).collect()
}

fn real_folder(place: &Path) -> Option<PathBuf> {
    let own = place.symlink_metadata().ok()?;
    if own.is_symlink() {
        return real_path(place).ok().filter(|real| real.is_dir());
    }
    own.is_dir().then(|| place.to_owned())
}

fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}
