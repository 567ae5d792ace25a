//! What a long-lived process keeps between questions, so that it need not look at every file again.

use std::ffi::OsString;
use std::time::{Duration, Instant, SystemTime};

use rustc_hash::FxHashMap;

use super::manifest::{Manifest, Revision};
use crate::source::{Root, Stamp, Watched, Watcher};

/// No event tells of a write through a hard link in another folder, so the files are looked at
/// after this long in any case.
const TRUST: Duration = Duration::from_secs(5);

pub struct Vigil {
    watcher: Option<Watcher>,
    /// The folders that are watched, as they were then.
    folders: FxHashMap<OsString, Stamp>,
    /// What the last look at the files found while all their folders were watched, and when.
    verified: Option<(Revision, Instant)>,
    /// The ignore files and settings, some of which lie outside the watched folders.
    others: Vec<Watched>,
}

impl Vigil {
    pub fn new() -> Self {
        Self {
            watcher: Watcher::new(),
            folders: FxHashMap::default(),
            verified: None,
            others: Vec::new(),
        }
    }

    /// The revision that the disk was found to be at, and when, if nothing has happened since.
    pub fn vouches(&mut self, root: &Root) -> Option<(Revision, Instant)> {
        let (is_quiet, now) = (self.watcher.as_mut()?.is_quiet(), SystemTime::now());
        self.verified = self.verified.filter(|(_, at)| {
            is_quiet
                && at.elapsed() < TRUST
                && self.others.iter().all(|other| other.is_unchanged(root, now))
        });
        self.verified
    }

    /// Takes the outcome of a look at the files. A folder that was not watched during it may have
    /// changed since, so then it takes one more look.
    pub fn learn(&mut self, root: &Root, manifest: &Manifest) {
        let Some(watcher) = &mut self.watcher else { return };
        let (folders, others): (Vec<&Watched>, Vec<&Watched>) =
            manifest.watched.iter().partition(|watched| watched.is_folder);
        // No event tells that a folder above the root has been replaced.
        let others = others.into_iter().chain(folders.first().copied());
        let (mut was_complete, mut before) = (true, std::mem::take(&mut self.folders));
        for Watched { path, stamp, .. } in folders {
            // A folder whose stamp is new may be another folder under the old name.
            let is_watched = before.remove(path).is_some_and(|old| old.vouches_for(*stamp));
            if !is_watched
                && !watcher.watch(&root.path().join(path))
                && root.path().join(path).is_dir()
            {
                return self.watcher = None;
            }
            was_complete &= is_watched;
            self.folders.insert(path.clone(), *stamp);
        }
        let consulted = manifest.consulted.iter().map(|entry| Watched {
            path: entry.path.clone().into(),
            stamp: entry.stamp,
            is_folder: false,
        });
        self.verified = was_complete.then(|| (manifest.revision, Instant::now()));
        self.others = others.cloned().chain(consulted).collect();
    }
}
