//! The entries of git's index.

use std::path::Path;

use super::command::{Git, GitError};
use crate::error::{self, Error};
use crate::source::path;

pub const SUBMODULE_MODE: &str = "160000";

pub struct Tracked {
    /// From the folder that was asked about.
    pub path: String,
    pub mode: String,
    pub object: String,
    /// git does not look at it on disk: it is outside a sparse checkout, or marked by the user.
    pub is_overlooked: bool,
}

impl Tracked {
    pub fn is_submodule(&self) -> bool {
        self.mode == SUBMODULE_MODE
    }

    /// An entry is a tag, a mode, an object and a stage, then a tab and the path.
    fn parse(entry: &str) -> Option<Self> {
        let (head, path) = entry.split_once('\t')?;
        // No file has such a name there, and in a forged index it could lead out of the root.
        if cfg!(windows) && path.contains(['\\', ':']) {
            return None;
        }
        let mut words = head.split(' ');
        let tag = words.next()?;
        Some(Self {
            path: path.to_owned(),
            mode: words.next()?.to_owned(),
            object: words.next()?.to_owned(),
            is_overlooked: tag == "S" || tag.starts_with(char::is_lowercase),
        })
    }
}

/// What the repository at or above `folder` tracks within it.
pub fn tracked(folder: &Path) -> Result<Vec<Tracked>, GitError> {
    let listed = Git::at(folder).text(&["ls-files", "-z", "--stage", "-v"])?;
    Ok(listed.split_terminator('\0').filter_map(Tracked::parse).collect())
}

/// Makes `top` a repository that tracks just these files. It holds none of their content.
pub fn track<'a>(top: &Path, files: impl Iterator<Item = &'a Path>) -> error::Result<()> {
    // With this folder there, git cannot take the environment's repository for ours.
    let own = top.join(".git");
    std::fs::create_dir_all(&own).map_err(Error::io("create", &own))?;
    // A killed run may have left the lock.
    for name in ["index", "index.lock"] {
        std::fs::remove_file(own.join(name)).ok();
    }
    let git = Git::at(top);
    git.run(&["init", "--quiet", "--template="])?;
    let empty = git.line(&["hash-object", "--stdin"])?;
    let entries = files.map(|file| format!("100644 {empty}\t{}\0", path::spelled(file)));
    git.run_with_input(&["update-index", "-z", "--index-info"], &String::from_iter(entries))?;
    Ok(())
}
