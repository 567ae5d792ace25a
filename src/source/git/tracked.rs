//! The entries of git's index.

use std::path::Path;

use super::command::{Git, GitError};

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
