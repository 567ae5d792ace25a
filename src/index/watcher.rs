//! Tells a long-lived process which files it must look at.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::manifest::Manifest;
use crate::source::{Root, Stamp, Watch, Watched, Watcher};

/// No event tells of a write through a hard link in another folder, so all files are looked at
/// after this long in any case.
const TRUST: Duration = Duration::from_secs(5);

pub struct ChangeWatcher {
    watcher: Option<Watcher>,
    /// The folders that are watched, as they were then.
    folders: FxHashMap<OsString, Stamp>,
    /// When all files were last looked at while all their folders were watched.
    swept: Option<Instant>,
}

impl ChangeWatcher {
    pub fn new() -> Self {
        Self { watcher: Watcher::new(), folders: FxHashMap::default(), swept: None }
    }

    /// The only paths at which something can have changed since the last call, if that is known.
    pub fn changed_paths(&mut self) -> Option<BTreeSet<PathBuf>> {
        let paths = self.watcher.as_mut()?.changed_paths();
        self.swept = self.swept.filter(|at| paths.is_some() && at.elapsed() < TRUST);
        self.swept.and(paths)
    }

    /// Takes the outcome of a look at all files. A folder that was not watched during it may have
    /// changed since, so then it takes one more.
    pub fn learn(&mut self, root: &Root, manifest: &Manifest) {
        let Some(watcher) = &mut self.watcher else { return };
        let mut before = std::mem::take(&mut self.folders);
        let mut was_complete = true;
        for Watched { path, stamp, .. } in manifest.watched.iter().filter(|it| it.is_folder) {
            // A folder whose stamp is new may be another folder under the old name.
            if !before.remove(path).is_some_and(|old| old.vouches_for(*stamp)) {
                match watcher.watch(root.path(), Path::new(path)) {
                    Watch::Continued => {}
                    Watch::Started => was_complete = false,
                    Watch::Failed if root.path().join(path).is_dir() => {
                        self.watcher = None;
                        return;
                    }
                    // Its parent tells if it comes back.
                    Watch::Failed => was_complete &= *stamp == Stamp::Absent,
                }
            }
            self.folders.insert(path.clone(), *stamp);
        }
        self.swept = was_complete.then(Instant::now);
    }
}
