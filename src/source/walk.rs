//! Lists the files of a root, and everything whose change could alter that list.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::config::Config;
use super::hidden::Wanted;
use super::search::{Findings, Unchanged, search};
use super::visible::IGNORE_FILES;
use super::{Checkouts, Omission, Place, Root, Stamp, git, links, listing_digest, path};
use crate::error::Result;

/// The outcome of one walk.
#[derive(Debug, Default)]
pub struct Listing {
    /// The wanted files, links to folders, and folders that cannot be listed, sorted by path.
    pub files: Vec<Listed>,
    /// The folders and ignore files that decided which files those are.
    pub watched: Vec<Watched>,
    /// What git knows of and the disk lacks.
    pub omissions: Vec<Omission>,
    pub checkouts: Checkouts,
}

#[derive(Debug)]
pub struct Listed {
    pub path: String,
    pub stamp: Stamp,
    /// Where it really is, if a link within the root leads to it.
    pub target: Option<String>,
}

/// A path that decides what a walk finds. It is relative to the root.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Watched {
    pub path: OsString,
    pub stamp: Stamp,
    pub is_folder: bool,
    /// For a folder that had settled, the [`listing_digest`] of what the walk has found in it.
    pub listing: Option<u64>,
}

impl Watched {
    pub fn is_unchanged(&self, root: &Root, now: SystemTime) -> bool {
        self.stamp.vouches_for(Stamp::of(&root.path().join(&self.path), now))
    }
}

/// What an earlier walk has found.
#[derive(Default)]
pub struct Before<'a> {
    pub files: Vec<&'a str>,
    pub watched: &'a [Watched],
}

/// What a walk looks for, by the names of files.
#[derive(Clone, Copy)]
pub struct Interest<'a> {
    pub is_wanted: Wanted<'a>,
    /// Whether the lack of such a file is a gap.
    pub is_source: Wanted<'a>,
}

impl Interest<'_> {
    pub const ALL: Self = Self { is_wanted: &|_| true, is_source: &|_| false };
}

/// Lists what git tracks, and whatever else is neither hidden nor ignored. Only the folders that have
/// changed since `before`, and those above them, are listed again. `now` is a time before `config`
/// was read, so that the stamp of its file vouches for it.
pub fn walk(
    root: &Root,
    config: &Config,
    interest: Interest,
    before: &Before,
    now: SystemTime,
) -> Result<Listing> {
    let unchanged = Unchanged { folders: intact(root, before.watched, now), files: &before.files };
    let mut found = search(&root.place(), config, interest, unchanged)?;
    let Findings { visible, hidden, .. } = &mut found;
    let listed = |path: &String| {
        let (stamp, is_link) = Stamp::of_entry(&root.path().join(path), now);
        let target = if is_link { links::target(root, path) } else { None };
        (Listed { path: path.clone(), stamp, target }, is_link.then(|| path.clone()))
    };
    let (mut files, links): (Vec<Listed>, Vec<Option<String>>) =
        visible.files.par_iter().chain(&hidden.files).map(listed).unzip();
    let links: FxHashSet<String> = links.into_iter().flatten().collect();
    if !links.is_empty() {
        // What a kept folder held under a link is worked out anew.
        files.retain(|file| !path::ancestors(&file.path).any(|folder| links.contains(folder)));
        let targets = files.iter().filter_map(|file| file.target.as_deref());
        hidden.folders.extend(targets.flat_map(path::ancestors).map(str::to_owned));
    }
    files.par_sort_unstable_by(|a, b| a.path.cmp(&b.path));
    files.dedup_by(|a, b| a.path == b.path);
    links::add_copies(root, &mut files, now);

    let mut watched = watch(root, &found, now);
    let is_kept = |old: &&Watched| found.visible.is_kept(&path::spelled(old.path.as_ref()));
    watched.extend(before.watched.iter().filter(is_kept).cloned());
    watched.par_sort_unstable_by(|a, b| (&a.path, a.is_folder).cmp(&(&b.path, b.is_folder)));
    watched.dedup_by(|a, b| (&a.path, a.is_folder) == (&b.path, b.is_folder));
    let omissions = found.hidden.omissions.into_iter().collect();
    Ok(Listing { files, watched, omissions, checkouts: found.checkouts })
}

/// The regular files of any type at a place, by the same rules, sorted folder by folder.
pub fn files(place: &Place) -> Result<Vec<String>> {
    let config = Config::of(&place.home)?;
    let Findings { visible, hidden, .. } =
        search(place, &config, Interest::ALL, Unchanged::default())?;
    let is_regular = |file: &String| {
        place.home.path().join(file).symlink_metadata().is_ok_and(|own| own.is_file())
    };
    let mut files = visible.files;
    files.retain(|file| !visible.obstacles.contains(file));
    files.extend(hidden.files.into_iter().filter(|file| place.holds(file) && is_regular(file)));
    files.sort_unstable_by(|a, b| a.split('/').cmp(b.split('/')));
    files.dedup();
    Ok(files)
}

/// The folders that hold what they held, at any depth. There are none if a rule may have changed.
fn intact(root: &Root, watched: &[Watched], now: SystemTime) -> FxHashSet<PathBuf> {
    let changed: Vec<&Watched> =
        watched.par_iter().filter(|watched| !watched.is_unchanged(root, now)).collect();
    let is_known = |path: &Path| {
        // On Windows, the names that are joined here have `/`, and the known paths do not.
        let path = PathBuf::from_iter(path);
        watched.binary_search_by(|known| known.path.as_os_str().cmp(path.as_os_str())).is_ok()
    };
    let has_new_rules = |folder: &Watched| {
        let mut rules = IGNORE_FILES.iter().map(|name| Path::new(&folder.path).join(name));
        let is_new_repository = git::is_top(&root.path().join(&folder.path))
            && !is_known(&Path::new(&folder.path).join(".git/index"));
        is_new_repository || rules.any(|path| !is_known(&path) && root.path().join(path).exists())
    };
    if changed.iter().any(|watched| !watched.is_folder || has_new_rules(watched)) {
        return FxHashSet::default();
    }
    // A nested repository is asked again each time, so the walk must come by it.
    let indexes = watched.iter().filter(|it| Path::new(&it.path).ends_with(".git/index"));
    let touched = changed.into_iter().chain(indexes);
    let touched: FxHashSet<&Path> =
        touched.flat_map(|watched| Path::new(&watched.path).ancestors()).collect();
    let folders = watched
        .iter()
        .filter(|watched| watched.is_folder && !touched.contains(Path::new(&watched.path)));
    folders.map(|watched| root.file(&watched.path)).collect()
}

/// Stamps the folders that were listed, and the files that hold the rules.
fn watch(root: &Root, found: &Findings, now: SystemTime) -> Vec<Watched> {
    let Findings { visible, hidden, rule_files, .. } = found;
    let watch = |path: &Path, is_folder: bool| {
        // The stamp comes second, so that it vouches for the digest too.
        let listing = is_folder.then(|| listing_digest(path)).flatten();
        let stamp = Stamp::of(path, now);
        Watched {
            path: root.way_to(path).into(),
            stamp,
            is_folder,
            listing: listing.filter(|_| stamp != Stamp::Unsettled),
        }
    };
    // A new ignore file changes the stamp of its folder, so only those that exist are watched.
    let inner = visible.folders.par_iter().flat_map_iter(|folder| {
        let rules = IGNORE_FILES.iter().map(|name| watch(&folder.join(name), false));
        rules.filter(|file| file.stamp != Stamp::Absent).chain([watch(folder, true)])
    });
    let mut watched: Vec<Watched> = inner.collect();
    watched.extend(hidden.folders.iter().map(|folder| watch(&root.path().join(folder), true)));

    let mut others = [&visible.marked[..], &hidden.git_files, rule_files].concat();
    others.extend(ignore::gitignore::gitconfig_excludes_path());
    others.extend(git::config_files());
    watched.extend(others.iter().map(|path| watch(path, false)));
    watched
}
