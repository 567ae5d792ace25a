//! Lists the files of a root, and everything whose change could alter that list.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::config::{self, Config};
use super::exclusions::Exclusions;
use super::hidden::{Hidden, Repository, Search, Wanted};
use super::visible::{Found, IGNORE_FILES, entries};
use super::{Omission, Place, Root, Stamp, git, links, listing_digest, path};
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
}

#[derive(Debug)]
pub struct Listed {
    pub path: String,
    pub stamp: Stamp,
    /// Where it really is, if a link within the root leads to it.
    pub target: Option<String>,
}

/// A path that decides what a walk finds. It is relative to the root unless it lies outside.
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

/// What the visible folders hold.
#[derive(Default)]
struct Visible {
    files: Vec<String>,
    /// Those among them that are not regular files.
    obstacles: FxHashSet<String>,
    folders: Vec<PathBuf>,
    /// The folders that are left out for what they hold.
    marked: Vec<PathBuf>,
    /// Those in which nothing has changed.
    kept: FxHashSet<String>,
}

impl Visible {
    fn of(root: &Root, found: impl IntoIterator<Item = Found>, is_wanted: Wanted) -> Self {
        let wants =
            |path: &Path| is_wanted(&path.file_name().unwrap_or_default().to_string_lossy());
        let mut visible = Self::default();
        for found in found {
            match found {
                Found::File(path) if !wants(&path) => {}
                Found::Obstacle(path) if !wants(&path) && !path.is_dir() => {}
                Found::File(path) => visible.files.push(root.relative(&path)),
                Found::Obstacle(path) => {
                    visible.files.push(root.relative(&path));
                    visible.obstacles.insert(root.relative(&path));
                }
                Found::Folder(path) => visible.folders.push(path),
                Found::Marked(path) => visible.marked.push(path),
                Found::Kept(path) => _ = visible.kept.insert(root.relative(&path)),
            }
        }
        visible
    }

    fn is_kept(&self, path: &str) -> bool {
        self.kept.contains(path) || path::ancestors(path).any(|folder| self.kept.contains(folder))
    }
}

/// The visible entries at a place, with the files of `before` in its intact folders, and what only
/// git knows of.
fn search(
    place: &Place,
    config: &Config,
    interest: Interest,
    before: &Before,
    now: SystemTime,
) -> Result<(Visible, Hidden)> {
    let root = &place.home;
    let start = if place.path.is_dir() { &place.relative } else { path::folder(&place.relative) };
    let (own, found) = std::thread::scope(|scope| {
        let own = scope.spawn(|| Repository::read(root, start));
        let found = entries(place, config, intact(root, before.watched, now));
        (own.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), found)
    });
    let mut visible = Visible::of(root, found?, interest.is_wanted);
    let kept = before.files.iter().filter(|file| visible.is_kept(file));
    let kept: Vec<String> = kept.map(|&file| file.to_owned()).collect();
    visible.files.extend(kept);

    let is_nested = |folder: &&PathBuf| **folder != place.path && folder.join(".git").exists();
    let nested = visible.folders.par_iter().filter(is_nested);
    let mut repositories: Vec<Repository> =
        nested.map(|folder| Repository::read(root, &root.relative(folder))).collect();
    repositories.push(own);
    let search = Search {
        root,
        exclusions: &Exclusions::new(root, config)?,
        known: visible.files.iter().map(String::as_str).collect(),
        is_wanted: interest.is_wanted,
        is_source: interest.is_source,
    };
    let hidden = search.run(repositories);
    Ok((visible, hidden))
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
    let (visible, mut hidden) = search(&root.place(), config, interest, before, now)?;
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

    let mut watched = watch(root, config, &visible, &hidden, now);
    let is_kept = |old: &&Watched| visible.is_kept(&path::spelled(old.path.as_ref()));
    watched.extend(before.watched.iter().filter(is_kept).cloned());
    watched.par_sort_unstable_by(|a, b| (&a.path, a.is_folder).cmp(&(&b.path, b.is_folder)));
    watched.dedup_by(|a, b| (&a.path, a.is_folder) == (&b.path, b.is_folder));
    Ok(Listing { files, watched, omissions: hidden.omissions.into_iter().collect() })
}

/// The regular files of any type at a place, by the same rules, sorted folder by folder.
pub fn files(place: &Place) -> Result<Vec<String>> {
    let config = Config::of(&place.home)?;
    let (visible, hidden) =
        search(place, &config, Interest::ALL, &Before::default(), SystemTime::now())?;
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
        watched.binary_search_by(|known| known.path.as_os_str().cmp(path.as_os_str())).is_ok()
    };
    let has_new_rules = |folder: &Watched| {
        let mut rules = IGNORE_FILES.iter().map(|name| Path::new(&folder.path).join(name));
        rules.any(|path| !is_known(&path) && root.path().join(path).exists())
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
    folders.map(|watched| root.path().join(&watched.path)).collect()
}

/// Stamps the folders that were listed, and the files that hold the rules.
fn watch(
    root: &Root,
    config: &Config,
    visible: &Visible,
    hidden: &Hidden,
    now: SystemTime,
) -> Vec<Watched> {
    let watch = |path: &Path, is_folder: bool| {
        // The stamp comes second, so that it vouches for the digest too.
        let listing = is_folder.then(|| listing_digest(path)).flatten();
        let stamp = Stamp::of(path, now);
        Watched {
            path: path.strip_prefix(root.path()).unwrap_or(path).into(),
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

    let mut others = [&visible.marked[..], &hidden.git_files].concat();
    for folder in root.path().ancestors() {
        others.extend(IGNORE_FILES.map(|name| folder.join(name)));
    }
    others.extend(config.index.include.iter().map(|path| root.path().join(path)));
    others.push(root.path().join(config::PATH));
    others.extend(ignore::gitignore::gitconfig_excludes_path());
    others.extend(git::config_files());
    if git::is_worktree(root.path()) {
        // It obeys the rules of the main checkout.
        others.push(git::own_folder(root.path()).join("../../info/exclude"));
    }
    watched.extend(others.iter().map(|path| watch(path, false)));
    watched
}
