//! What the graph reads besides the index. It is stamped, so that a kept graph knows when it is stale.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::lang::Language;
use crate::source::{self, Checkouts, Root, Stamp};

pub struct Disk {
    root: Root,
    checkouts: Checkouts,
    /// Every file that is not ignored and is no code, sorted.
    files: Vec<String>,
    /// Of each path that has been asked about, from before the first answer.
    stamps: Mutex<FxHashMap<String, Stamp>>,
}

impl Disk {
    pub fn list(root: &Root) -> Result<Self> {
        let checkouts = source::repositories(root)?.checkouts;
        Ok(Self {
            root: root.clone(),
            checkouts,
            files: other_files(root)?,
            stamps: Mutex::default(),
        })
    }

    pub fn root(&self) -> &Root {
        &self.root
    }

    pub fn checkouts(&self) -> &Checkouts {
        &self.checkouts
    }

    pub fn files(&self) -> &[String] {
        &self.files
    }

    pub fn lists(&self, file: &str) -> bool {
        self.files.binary_search_by(|known| known.as_str().cmp(file)).is_ok()
    }

    /// Whether there is a file or a folder at a path, ignored or not.
    pub fn has(&self, path: &str) -> bool {
        let (stamp, _) = self.stamp(path);
        stamp != Stamp::Absent
    }

    /// The text of any file in the root, if it exists.
    pub fn read(&self, file: &str) -> Result<Option<String>> {
        match self.stamp(file) {
            (Stamp::Absent, false) => Ok(None),
            _ => self.root.read_any(file),
        }
    }

    /// The text of one of the listed files, as the index would read it.
    pub fn read_listed(&self, file: &str) -> Option<String> {
        self.stamp(file);
        source::read(&self.root.path().join(file)).ok().map(|(text, _)| text)
    }

    /// The text of a file that is a gap, whatever its size.
    pub fn read_gap(&self, file: &str) -> Option<String> {
        self.stamp(file);
        self.root.read_listed(file)
    }

    /// Whether each answer so far would be the same now.
    pub fn is_unchanged(&self) -> Result<bool> {
        let now = SystemTime::now();
        let stamps = self.stamps().clone();
        let vouches = |(path, stamp): (&String, &Stamp)| {
            stamp.vouches_for(Stamp::of(&self.root.path().join(path), now))
        };
        Ok(stamps.par_iter().all(vouches) && other_files(&self.root)? == self.files)
    }

    /// Also says whether the path is a link.
    fn stamp(&self, path: &str) -> (Stamp, bool) {
        let (stamp, is_link) = Stamp::of_entry(&self.root.path().join(path), SystemTime::now());
        self.stamps().entry(path.to_owned()).or_insert(stamp);
        (stamp, is_link)
    }

    fn stamps(&self) -> MutexGuard<'_, FxHashMap<String, Stamp>> {
        self.stamps.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn other_files(root: &Root) -> Result<Vec<String>> {
    let mut files = source::files(&root.place())?;
    files.retain(|file| !Language::of(file).is_some_and(Language::is_code));
    files.sort_unstable();
    Ok(files)
}
