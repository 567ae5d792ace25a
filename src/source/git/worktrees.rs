//! The checkouts of one repository. They are read from git's files, as a server asks at each call.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{own_folder, top};
use crate::source::{Root, decode, read_bytes, real_path};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Worktree {
    pub top: PathBuf,
    /// Tells it from one that had the same path before. The main checkout has none.
    added: Option<SystemTime>,
}

/// All the checkouts of the repository that holds a root.
#[derive(Debug, Default)]
pub struct Worktrees {
    pub all: Vec<Worktree>,
    /// The way from the top of each to its root.
    below: PathBuf,
}

impl Worktrees {
    pub fn of(root: &Root) -> Self {
        Self::read(root.path()).unwrap_or_default()
    }

    fn read(root: &Path) -> Option<Self> {
        let own = top(root)?;
        let repository = repository_of(own)?;
        let mut all = linked(&repository);
        let is_linked = all.iter().any(|worktree| worktree.top == own);
        let main = if is_linked { super::main_checkout(own) } else { Some(own.to_owned()) };
        // A `.git` file can name any repository, so that must know of this checkout in turn.
        if !is_linked && real_path(&own_folder(own)).ok()? != repository {
            return None;
        }
        all.sort_by(|a, b| a.top.cmp(&b.top));
        all.splice(0..0, main.map(|top| Worktree { top, added: None }));
        Some(Self { all, below: root.strip_prefix(own).ok()?.to_owned() })
    }

    /// The root's counterpart in a worktree. Its branch may lack that folder.
    pub fn root_in(&self, worktree: &Worktree) -> PathBuf {
        worktree.top.components().chain(self.below.components()).collect()
    }

    /// The one whose top or root is this folder, which has no links in it.
    pub fn at(&self, folder: &Path) -> Option<&Worktree> {
        self.all.iter().find(|it| it.top == folder || self.root_in(it) == folder)
    }
}

/// The folder that all the worktrees of a repository share.
fn repository_of(top: &Path) -> Option<PathBuf> {
    let own = own_folder(top);
    real_path(&path_in(&own, "commondir").unwrap_or(own)).ok()
}

fn linked(repository: &Path) -> Vec<Worktree> {
    let entries = repository.join("worktrees").read_dir().into_iter().flatten().flatten();
    entries.filter_map(|entry| linked_by(&entry.path())).collect()
}

/// An entry outlives a worktree that was deleted, so it counts only if that links back to it.
fn linked_by(entry: &Path) -> Option<Worktree> {
    let link = path_in(entry, "gitdir")?;
    let top = real_path(link.parent()?).ok()?;
    let links_back = real_path(&own_folder(&top)).ok()? == entry;
    links_back.then(|| Worktree { top, added: link.metadata().and_then(|it| it.modified()).ok() })
}

/// The path that a file of `folder` holds, which may start from there.
fn path_in(folder: &Path, file: &str) -> Option<PathBuf> {
    let text = decode(&read_bytes(&folder.join(file)).ok()?);
    Some(folder.join(text.trim_end_matches(['\r', '\n'])))
}
