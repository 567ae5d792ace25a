//! Lists the files of a root, and everything whose change could alter that list.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::SystemTime;

use ignore::gitignore::GitignoreBuilder;
use ignore::{DirEntry, WalkBuilder, WalkState};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::config::{self, Config};
use super::{Bounds, Place, Root, Stamp, path};
use crate::error::{Error, Result};

const IGNORE_FILES: [&str; 3] = [".gitignore", ".ignore", ".git/info/exclude"];
/// These are left out even where no ignore file says so.
const DEPENDENCY_FOLDERS: [&str; 3] = ["node_modules", "__pycache__", "bower_components"];
/// A folder that holds one of these is a virtual environment or a build's output.
const MARKERS: [&str; 3] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

pub(super) fn is_dependency(file: &str) -> bool {
    path::folder(file).split('/').any(|folder| DEPENDENCY_FOLDERS.contains(&folder))
}

/// The outcome of one walk.
#[derive(Debug, Default)]
pub struct Listing {
    /// The wanted files, links to folders, and folders that cannot be listed, sorted by path.
    pub files: Vec<(String, Stamp)>,
    /// The folders and ignore files that decided which files those are.
    pub watched: Vec<Watched>,
}

/// A path that decides what a walk finds. It is relative to the root unless it lies outside.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Watched {
    pub path: OsString,
    pub stamp: Stamp,
    pub is_folder: bool,
}

impl Watched {
    pub fn is_unchanged(&self, root: &Root, now: SystemTime) -> bool {
        self.stamp.vouches_for(Stamp::of(&root.path().join(&self.path), now))
    }
}

enum Found {
    File(PathBuf),
    /// A link, or a folder that cannot be listed.
    Obstacle(PathBuf),
    Folder(PathBuf),
    /// A folder that is left out for what it holds.
    Marked(PathBuf),
    /// A folder in which nothing has changed, and which is not listed again.
    Kept(PathBuf),
}

/// The files and the watched paths of an earlier walk.
pub type Before<'a> = (Vec<&'a str>, &'a [Watched]);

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
    let touched: FxHashSet<&Path> =
        changed.iter().flat_map(|watched| Path::new(&watched.path).ancestors()).collect();
    let folders = watched
        .iter()
        .filter(|watched| watched.is_folder && !touched.contains(Path::new(&watched.path)));
    folders.map(|watched| root.path().join(&watched.path)).collect()
}

/// Walks `root` as git would, leaving out hidden entries and the files that `is_wanted` declines.
/// Only the folders that have changed since `before`, and those above them, are listed again.
pub fn walk(
    root: &Root,
    config: &Config,
    is_wanted: fn(&str) -> bool,
    before: Option<Before>,
) -> Result<Listing> {
    let (now, (old_files, old_watched)) = (SystemTime::now(), before.unwrap_or_default());
    let wants = |path: &Path| is_wanted(&path.file_name().unwrap_or_default().to_string_lossy());
    let (mut files, mut folders, mut others, mut kept) =
        (Vec::new(), Vec::new(), Vec::new(), FxHashSet::default());
    for found in entries(&root.place(), config, intact(root, old_watched, now))? {
        match found {
            Found::File(path) => files.extend(wants(&path).then_some(path)),
            Found::Obstacle(path) => files.extend((wants(&path) || path.is_dir()).then_some(path)),
            Found::Folder(path) => folders.push(path),
            Found::Marked(path) => others.push(path),
            Found::Kept(path) => _ = kept.insert(root.relative(&path)),
        }
    }
    let watch = |path: &Path, is_folder| Watched {
        path: path.strip_prefix(root.path()).unwrap_or(path).into(),
        stamp: Stamp::of(path, now),
        is_folder,
    };
    // A new ignore file changes the stamp of its folder, so only those that exist are watched.
    let inner = folders.par_iter().flat_map_iter(|folder| {
        let rules = IGNORE_FILES.iter().map(|name| watch(&folder.join(name), false));
        rules.filter(|file| file.stamp != Stamp::Absent).chain([watch(folder, true)])
    });
    let mut watched: Vec<Watched> = inner.collect();
    others.extend(
        root.path().ancestors().flat_map(|folder| IGNORE_FILES.map(|name| folder.join(name))),
    );
    others.extend(
        config
            .index
            .include
            .iter()
            .map(String::as_str)
            .chain([config::PATH])
            .map(|path| root.path().join(path)),
    );
    others.extend(ignore::gitignore::gitconfig_excludes_path());
    // A worktree obeys the rules of the main checkout.
    let link = root.read(".git").ok().flatten().unwrap_or_default();
    others.extend(
        link.trim()
            .strip_prefix("gitdir: ")
            .map(|own| root.path().join(own).join("../../info/exclude")),
    );
    let rules =
        watched.iter().filter(|known| !known.is_folder).map(|known| root.path().join(&known.path));
    let links = rules.chain(others.clone()).filter(|path| path.is_symlink());
    others.extend(Vec::from_iter(links.filter_map(|path| path.canonicalize().ok())));
    watched.extend(others.iter().map(|path| watch(path, false)));
    let is_kept = |path: &str| {
        kept.contains(path) || path::ancestors(path).any(|folder| kept.contains(folder))
    };
    watched.extend(
        old_watched.iter().filter(|old| is_kept(&path::spelled(old.path.as_ref()))).cloned(),
    );
    watched.par_sort_unstable_by(|a, b| (&a.path, a.is_folder).cmp(&(&b.path, b.is_folder)));
    watched.dedup_by(|a, b| (&a.path, a.is_folder) == (&b.path, b.is_folder));

    let paths = files
        .iter()
        .map(|path| root.relative(path))
        .chain(old_files.into_iter().filter(|path| is_kept(path)).map(str::to_owned));
    let stamp = |path: String| (Stamp::of(&root.path().join(&path), now), path);
    let mut files: Vec<_> = Vec::from_iter(paths)
        .into_par_iter()
        .map(stamp)
        .map(|(stamp, path)| (path, stamp))
        .collect();
    files.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
    files.dedup_by(|a, b| a.0 == b.0);
    Ok(Listing { files, watched })
}

/// The regular files of any type at a place, by the same rules, sorted folder by folder.
pub fn files(place: &Place) -> Result<Vec<String>> {
    let found = entries(place, &Config::of(&place.home)?, FxHashSet::default())?.into_iter();
    let files = found.filter_map(|found| {
        if let Found::File(path) = found { Some(place.home.relative(&path)) } else { None }
    });
    let mut files: Vec<String> = files.collect();
    files.sort_unstable_by(|a, b| a.split('/').cmp(b.split('/')));
    files.dedup();
    Ok(files)
}

/// A wanted file near the top of `root`, whether or not it is ignored.
pub fn hidden_source(root: &Root, is_wanted: fn(&str) -> bool) -> Option<String> {
    let entries = WalkBuilder::new(root.path())
        .standard_filters(false)
        .hidden(true)
        .max_depth(Some(4))
        .build()
        .flatten();
    entries
        .take(10_000)
        .find(|entry| is_wanted(&entry.file_name().to_string_lossy()))
        .map(|entry| root.relative(entry.path()))
}

/// The walker opens an ignore file wherever it leads, and a device or a pipe would never end.
fn unsafe_rules(root: &Path, folder: &Path) -> Option<PathBuf> {
    let is_unsafe = |file: &PathBuf| {
        let is_odd = file.symlink_metadata().is_ok_and(|own| !own.is_file() && !own.is_dir());
        is_odd
            && file
                .canonicalize()
                .map_or(file.exists(), |real| !(real.is_file() && real.starts_with(root)))
    };
    IGNORE_FILES[..2].iter().map(|name| folder.join(name)).find(is_unsafe)
}

fn is_marked(folder: &Path) -> bool {
    let is_output = folder.ends_with("target")
        && ["Cargo.toml", "pom.xml"].iter().any(|name| folder.with_file_name(name).exists());
    // A worktree is another checkout, with an index of its own. A submodule's link leads to `modules`.
    let is_worktree = || {
        std::fs::read_to_string(folder.join(".git"))
            .is_ok_and(|link| link.trim_end().rsplit(['/', '\\']).nth(1) == Some("worktrees"))
    };
    is_output
        || MARKERS.iter().any(|name| folder.join(name).exists())
        || (folder.join(".git").is_file() && is_worktree())
}

fn entries(
    place: &Place,
    config: &Config,
    intact: FxHashSet<PathBuf>,
) -> Result<mpsc::Receiver<Found>> {
    let (root, (sender, receiver)) = (&place.home, mpsc::channel());
    let unusable = |why: ignore::Error| Error::Argument(format!("{}: {why}", config::PATH));
    let mut excluded = GitignoreBuilder::new(root.path());
    config
        .index
        .exclude
        .iter()
        .try_for_each(|line| excluded.add_line(None, line).map(drop))
        .map_err(unusable)?;
    let (excluded, marks, top) =
        (excluded.build().map_err(unusable)?, sender.clone(), root.path().to_owned());
    let mut above = place.path.ancestors().take_while(|folder| folder.starts_with(&top));
    if let Some(file) = above.find_map(|folder| unsafe_rules(&top, folder)) {
        return Err(Error::Argument(format!(
            "{} leads outside the project, or is no regular file\nhelp: remove it",
            file.display()
        )));
    }
    let is_kept = Arc::new(move |entry: &DirEntry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        let is_dependency =
            is_folder && DEPENDENCY_FOLDERS.iter().any(|name| entry.file_name() == *name);
        // A rule such as `!*/` would bring hidden entries back.
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let passed_over = match entry.path() {
            path if is_dependency || is_hidden || excluded.matched(path, is_folder).is_ignore() => {
                return false;
            }
            path if is_folder && is_marked(path) => Found::Marked(path.into()),
            path if is_folder && intact.contains(path) => Found::Kept(path.into()),
            path if is_folder && unsafe_rules(&top, path).is_some() => Found::Obstacle(path.into()),
            _ => return true,
        };
        marks.send(passed_over).is_err()
    });
    let mut starts = vec![(place.path.clone(), true)];
    for included in &config.index.include {
        let included = Bounds::new(root.clone(), Vec::new()).place(included)?;
        starts.extend(
            place
                .holds(&included.relative)
                .then_some((included.path, false))
                .filter(|(path, _)| path.exists()),
        );
    }
    // Outside a repository a `.gitignore` still says what is generated, but not one above the root.
    let in_repository = root.path().ancestors().any(|folder| folder.join(".git").exists());
    for (start, heeds_ignores) in starts {
        let (mut builder, is_kept) = (WalkBuilder::new(&start), is_kept.clone());
        builder
            .standard_filters(heeds_ignores)
            .hidden(true)
            .require_git(in_repository)
            .parents(in_repository && heeds_ignores);
        for above in start
            .ancestors()
            .skip(1)
            .filter(|above| !in_repository && heeds_ignores && above.starts_with(root.path()))
        {
            builder.current_dir(above).add_ignore(above.join(IGNORE_FILES[0]));
        }
        builder.filter_entry(move |entry| is_kept(entry)).build_parallel().run(|| {
            Box::new(|entry| match classify(entry).map(|found| sender.send(found)) {
                Some(Err(_)) => WalkState::Quit,
                _ => WalkState::Continue,
            })
        });
    }
    Ok(receiver)
}

/// A bad line in an ignore file is passed over, as git does.
fn classify(entry: Result<DirEntry, ignore::Error>) -> Option<Found> {
    match entry {
        Ok(entry) if entry.file_type()?.is_dir() => Some(Found::Folder(entry.into_path())),
        Ok(entry) if entry.file_type()?.is_file() => Some(Found::File(entry.into_path())),
        Ok(entry) => Some(Found::Obstacle(entry.into_path())),
        Err(ignore::Error::WithDepth { err, .. }) => classify(Err(*err)),
        Err(ignore::Error::WithPath { path, err }) if err.is_io() => Some(Found::Obstacle(path)),
        Err(_) => None,
    }
}

impl Root {
    fn relative(&self, file: &Path) -> String {
        path::spelled(file.strip_prefix(self.path()).unwrap_or(file))
    }
}
