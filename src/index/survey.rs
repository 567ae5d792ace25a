//! Compares the disk with the manifest, by metadata alone.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;

use super::manifest::{Entry, Manifest};
use crate::source::{self, Root, Stamp, Watched, path};

pub enum Survey {
    /// The files are the same ones, though these may have other contents.
    Restamped(Restamped),
    /// There may be other files.
    Relist,
}

/// New stamps, each with its position in the manifest.
#[derive(Default)]
pub struct Restamped {
    pub entries: Vec<(usize, Stamp)>,
    /// Folders that have been written to, and list what they listed. An editor that saves by renaming
    /// does that.
    pub folders: Vec<(usize, Stamp)>,
}

enum Finding {
    Entry(usize, Stamp),
    Folder(usize, Stamp),
    Relist,
}

impl Survey {
    /// Whether no file was changed, added or removed.
    pub fn is_current(&self) -> bool {
        matches!(self, Self::Restamped(new) if new.entries.is_empty() && new.folders.is_empty())
    }

    /// Looks at everything.
    pub fn of_all(root: &Root, manifest: &Manifest) -> Self {
        let surveyor = Surveyor { root, manifest, now: SystemTime::now() };
        let watched = (0..manifest.watched.len()).into_par_iter();
        let mut findings: Vec<Finding> = watched.filter_map(|at| surveyor.watched(at)).collect();
        findings.extend(surveyor.consulted());
        if !findings.iter().any(|finding| matches!(finding, Finding::Relist)) {
            let entries = (0..manifest.entries.len()).into_par_iter();
            findings.par_extend(entries.filter_map(|at| surveyor.entry(at)));
        }
        Self::of_findings(findings)
    }

    /// Looks at the paths that a watcher has named, and at what it does not watch.
    pub fn of_paths(root: &Root, manifest: &Manifest, paths: &BTreeSet<PathBuf>) -> Self {
        let surveyor = Surveyor { root, manifest, now: SystemTime::now() };
        let folders: BTreeSet<&OsStr> =
            paths.iter().filter_map(|path| path.parent()).map(Path::as_os_str).collect();
        // No event tells that a folder above the root has been replaced, so the root is looked at.
        let is_suspect = |watched: &Watched| {
            !watched.is_folder || watched.path.is_empty() || folders.contains(&*watched.path)
        };
        let watched = manifest.watched.iter().enumerate().filter(|(_, it)| is_suspect(it));
        let watched = watched.filter_map(|(at, _)| surveyor.watched(at));
        let entries = suspects(manifest, paths).into_iter().filter_map(|at| surveyor.entry(at));
        Self::of_findings(watched.chain(surveyor.consulted()).chain(entries))
    }

    fn of_findings(findings: impl IntoIterator<Item = Finding>) -> Self {
        let mut restamped = Restamped::default();
        for finding in findings {
            match finding {
                Finding::Entry(position, stamp) => restamped.entries.push((position, stamp)),
                Finding::Folder(position, stamp) => restamped.folders.push((position, stamp)),
                Finding::Relist => return Self::Relist,
            }
        }
        Self::Restamped(restamped)
    }
}

/// The positions of the entries at these paths, and of those that may be other names for them.
fn suspects(manifest: &Manifest, paths: &BTreeSet<PathBuf>) -> Vec<usize> {
    let paths: BTreeSet<String> = paths.iter().map(|it| path::spelled(it)).collect();
    let named: BTreeSet<usize> = paths.iter().filter_map(|it| manifest.position(it)).collect();
    let inodes: BTreeSet<Option<u64>> =
        named.iter().map(|&at| manifest.entries[at].stamp.inode()).collect();
    let may_be_linked = |entry: &Entry| {
        entry.target.as_ref().is_some_and(|target| paths.contains(target))
            || entry.stamp.inode().is_none()
            || inodes.contains(&entry.stamp.inode())
    };
    let positions = 0..manifest.entries.len();
    positions.filter(|at| named.contains(at) || may_be_linked(&manifest.entries[*at])).collect()
}

struct Surveyor<'a> {
    root: &'a Root,
    manifest: &'a Manifest,
    now: SystemTime,
}

impl Surveyor<'_> {
    fn entry(&self, position: usize) -> Option<Finding> {
        let entry = &self.manifest.entries[position];
        let path = self.root.path().join(&entry.path);
        let (stamp, is_link) = Stamp::of_entry(&path, self.now);
        if entry.stamp.vouches_for(stamp) {
            return None;
        }
        let is_plain = !is_link && entry.target.is_none() && path.is_file();
        Some(if is_plain { Finding::Entry(position, stamp) } else { Finding::Relist })
    }

    fn watched(&self, position: usize) -> Option<Finding> {
        let watched = &self.manifest.watched[position];
        let path = self.root.path().join(&watched.path);
        let stamp = Stamp::of(&path, self.now);
        if watched.stamp.vouches_for(stamp) {
            return None;
        }
        let is_alike =
            watched.listing.is_some() && watched.listing == source::listing_digest(&path);
        Some(if is_alike { Finding::Folder(position, stamp) } else { Finding::Relist })
    }

    fn consulted(&self) -> Option<Finding> {
        let context = &self.manifest.context;
        let is_current = context.consulted.is_current(self.root) && context.libraries.is_current();
        (!is_current).then_some(Finding::Relist)
    }
}
