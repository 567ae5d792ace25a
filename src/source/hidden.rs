//! The files that git tracks, though a dot or an ignore rule hides them from a walk.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::exclusions::{self, Exclusions};
use super::git::{self, GitError, Tracked};
use super::{GapReason, Omission, Root, path, system};

/// What git tracks in one folder.
pub struct Repository {
    folder: String,
    entries: Result<Vec<Tracked>, GitError>,
}

impl Repository {
    pub fn read(root: &Root, folder: &str) -> Self {
        let path = root.path().join(folder);
        let entries = if git::top(&path).is_some() { git::tracked(&path) } else { Ok(Vec::new()) };
        Self { folder: folder.to_owned(), entries }
    }
}

/// Says by its name whether a file is of interest.
pub type Wanted<'a> = &'a (dyn Fn(&str) -> bool + Sync);

pub struct Search<'a> {
    pub root: &'a Root,
    pub exclusions: &'a Exclusions,
    /// The folders that are searched by themselves.
    pub apart: &'a FxHashSet<PathBuf>,
    /// The files that the walk has found.
    pub known: FxHashSet<&'a str>,
    pub is_wanted: Wanted<'a>,
    /// Whether the lack of such a file is a gap.
    pub is_source: Wanted<'a>,
}

#[derive(Default)]
pub struct Hidden {
    pub files: Vec<String>,
    /// Those in which these files are, or would come back.
    pub folders: BTreeSet<String>,
    /// Where git keeps the lists of what it tracks and excludes.
    pub git_files: Vec<PathBuf>,
    pub omissions: BTreeSet<Omission>,
}

impl Hidden {
    /// Takes in what was found in the checkout at `top`.
    pub fn add(&mut self, top: &str, found: Self) {
        let whole =
            |own: &String| if own.is_empty() { top.to_owned() } else { path::child(top, own) };
        self.files.extend(found.files.iter().map(whole));
        self.folders.extend(found.folders.iter().map(whole));
        self.git_files.extend(found.git_files);
        let omissions = found.omissions.into_iter();
        self.omissions.extend(omissions.map(|it| Omission { path: whole(&it.path), ..it }));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum FolderState {
    Present,
    Missing,
    /// It is a link, or is no part of the project.
    Barred,
}

/// The state of each folder that has been asked about.
type Folders = FxHashMap<String, FolderState>;

impl Search<'_> {
    /// Looks in these repositories, and in their submodules.
    pub fn run(&self, mut pending: Vec<Repository>) -> Hidden {
        let mut seen: FxHashSet<String> = pending.iter().map(|it| it.folder.clone()).collect();
        let mut hidden = Hidden::default();
        let mut folders = Folders::default();
        while let Some(Repository { folder, entries }) = pending.pop() {
            self.watch_index(&folder, &mut hidden);
            let entries = entries.unwrap_or_else(|why| {
                hidden.omissions.insert(failure(&folder, &why));
                Vec::new()
            });
            for entry in entries {
                let file = path::child(&folder, &entry.path);
                if !entry.is_submodule() {
                    self.add_file(file, entry.is_overlooked, &mut folders, &mut hidden);
                } else if self.exclusions.has(&file, true)
                    || self.apart.contains(&self.root.path().join(&file))
                    || !seen.insert(file.clone())
                {
                    continue;
                } else if self.is_checked_out(&file, &mut folders) {
                    pending.push(Repository::read(self.root, &file));
                } else {
                    hidden.omissions.insert(Omission::new(&file, GapReason::Submodule));
                    hidden.git_files.push(self.root.path().join(&file).join(".git/index"));
                }
            }
        }
        hidden
    }

    /// The usual place is listed too, since it marks the folder as the top of a repository.
    fn watch_index(&self, folder: &str, hidden: &mut Hidden) {
        let folder = self.root.path().join(folder);
        if let Some(top) = git::top(&folder) {
            hidden.git_files.extend([top.join(".git/index"), git::own_folder(top).join("index")]);
            hidden.git_files.push(top.join(".git/info/exclude"));
        }
    }

    fn is_checked_out(&self, submodule: &str, folders: &mut Folders) -> bool {
        self.state(submodule, folders) == FolderState::Present
            && self.root.path().join(submodule).join(".git").exists()
    }

    fn add_file(
        &self,
        file: String,
        is_overlooked: bool,
        folders: &mut Folders,
        hidden: &mut Hidden,
    ) {
        let name = path::file_name(&file);
        if self.known.contains(&*file) || !(self.is_wanted)(name) {
            return;
        }
        let state = self.state(path::folder(&file), folders);
        if state == FolderState::Barred || self.exclusions.has(&file, false) {
            return;
        }
        let exists = state == FolderState::Present
            && self.root.path().join(&file).symlink_metadata().is_ok_and(|own| !own.is_dir());
        if is_overlooked && !exists {
            let is_missing = |folder: &&str| self.state(folder, folders) == FolderState::Missing;
            let outermost = path::ancestors(&file).take_while(is_missing).last().unwrap_or(&file);
            if (self.is_source)(name) {
                hidden.omissions.insert(Omission::new(outermost, GapReason::NotCheckedOut));
            }
            return;
        }
        let file = system::as_on_disk(self.root.path(), &file);
        if self.known.contains(&*file) {
            return;
        }
        hidden.folders.extend(path::ancestors(&file).map(str::to_owned));
        if exists {
            hidden.files.push(file);
        }
    }

    fn state(&self, folder: &str, folders: &mut Folders) -> FolderState {
        if folder.is_empty() {
            return FolderState::Present;
        }
        if let Some(&known) = folders.get(folder) {
            return known;
        }
        let path = self.root.path().join(folder);
        let state = match self.state(path::folder(folder), folders) {
            // A forged index could lead out of the root.
            _ if path::file_name(folder) == ".." || folder.starts_with('/') => FolderState::Barred,
            _ if self.apart.contains(&path) => FolderState::Barred,
            FolderState::Present => match path.symlink_metadata() {
                Ok(own) if own.is_dir() && !exclusions::is_marked(&path) => FolderState::Present,
                Ok(_) => FolderState::Barred,
                Err(_) => FolderState::Missing,
            },
            inherited => inherited,
        };
        folders.insert(folder.to_owned(), state);
        state
    }
}

fn failure(folder: &str, why: &GitError) -> Omission {
    Omission {
        path: path::child(folder, ".git"),
        reason: GapReason::GitFailed,
        detail: why.summary(),
    }
}
