//! The source tree on disk: which files it has, whether they changed, and their text, now
//! and at an earlier commit.

mod bounds;
mod checkouts;
pub mod config;
mod copy;
mod credentials;
mod exclusions;
mod gap;
pub mod git;
mod hidden;
pub mod keys;
mod links;
mod memo;
mod observer;
pub mod path;
mod read;
mod roots;
mod screen;
mod search;
mod stamp;
mod system;
mod text;
mod text_cache;
mod visible;
mod walk;
mod watch;
mod word_filter;
mod write;

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

pub use bounds::{Bounds, Opened, Place};
pub use checkouts::Checkouts;
use credentials::is_credential;
pub use exclusions::Exclusions;
pub use gap::{GapReason, Omission};
pub use memo::Memo;
pub use observer::{EntryKind, Observations, Observer};
pub use read::{ContentHash, SkipReason, decode, has_invalid_bytes, read, read_bytes, read_start};
pub use roots::RootState;
pub use screen::{Redaction, Redactions, Screen, screened};
pub use search::{Repositories, repositories};
pub use stamp::{Stamp, inode, listing_digest};
pub use system::{real_path, rename};
pub use text::{clipped, intern, words};
pub use text_cache::TextCache;
pub use visible::hidden_source;
pub use walk::{Before, Interest, Listed, Listing, Watched, files, walk};
pub use watch::{Watch, Watcher};
pub use word_filter::{WordFilter, Words};
pub use write::{lock, lock_unless, write};

use crate::error::{Error, Result};

/// The folder that is indexed. Every path in the index is relative to it. A copy of a project as it
/// was also knows that project.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Root(PathBuf, Option<Arc<Root>>);

impl Root {
    /// `path` is absolute, and has no links.
    fn new(path: PathBuf) -> Self {
        Self(path, None)
    }

    /// Makes `folder` the root.
    pub fn at(folder: &Path) -> Result<Self> {
        let path = real_path(folder).map_err(Error::io("open", folder))?;
        // Listing it now turns a file, or a folder that cannot be read, into a clear error.
        path.read_dir().map_err(Error::io("list", folder))?;
        Ok(Self::new(path))
    }

    /// The nearest folder from `start` upward that has `.codalog` or `.git`, else `start`.
    pub fn around(start: &Path) -> Result<Self> {
        let start = Self::at(start)?;
        let is_marked = |dir: &&Path| dir.join(".codalog").exists() || dir.join(".git").exists();
        // A home folder may be a repository of dotfiles, but it is no project.
        let home = dirs::home_dir().and_then(|home| real_path(&home).ok());
        let is_vast = |dir: &Path| {
            dir.parent().is_none() || home.as_ref().is_some_and(|home| home.starts_with(dir))
        };
        match start.0.ancestors().take_while(|dir| !is_vast(dir)).find(is_marked) {
            Some(marked) => Ok(Self::new(marked.to_owned())),
            None if is_vast(&start.0) => Err(Error::Argument(format!(
                "{} is not a project, and indexing it could take very long\n\
                 help: go to a project, or name a folder with -C DIR",
                start.0.display()
            ))),
            None => Ok(start),
        }
    }

    /// The absolute path, with symbolic links resolved.
    pub fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn place(&self) -> Place {
        Place {
            home: self.clone(),
            relative: String::new(),
            path: self.0.clone(),
            is_in_root: true,
        }
    }

    fn relative(&self, file: &Path) -> String {
        path::spelled(&self.way_to(file))
    }

    /// The path from here to an absolute one. It starts with `..` if that lies outside.
    fn way_to(&self, file: &Path) -> PathBuf {
        let way = |(steps, above): (usize, &Path)| {
            let mut way = PathBuf::from_iter(std::iter::repeat_n(Component::ParentDir, steps));
            way.extend(file.strip_prefix(above).ok()?);
            Some(way)
        };
        self.0.ancestors().enumerate().find_map(way).unwrap_or_else(|| file.to_owned())
    }

    /// The absolute path of a file or a folder of the index, without the `..` of an outside root.
    pub(crate) fn file(&self, relative: impl AsRef<Path>) -> PathBuf {
        let mut file = self.0.clone();
        for part in relative.as_ref().components() {
            match part {
                Component::ParentDir => _ = file.pop(),
                Component::CurDir => {}
                part => file.push(part),
            }
        }
        file
    }

    /// Whether [`is_credential`] holds of a file's path from the root, or from the top of its own repository.
    pub(crate) fn holds_credentials(&self, file: &str) -> bool {
        let folder = path::folder(file);
        let is_listed = || self.listed().is_ok_and(|all| all.iter().any(|it| it.folder == folder));
        is_credential(file)
            || (is_credential(path::file_name(file))
                && (git::is_top(&self.0.join(folder)) || is_listed()))
    }

    /// Where to read a file of the index. A link is followed only as far as the index follows it.
    pub(crate) fn real_path(&self, file: &str) -> Option<PathBuf> {
        links::target(self, file).map(|target| self.0.join(target))
    }

    /// As [`Self::read_listed`], for a path that a walk has just found. The walk has followed the
    /// links among its folders, which takes a call to the system for each.
    fn read_walked(&self, file: &str) -> Option<String> {
        match read::read_whatever(&self.0.join(file)) {
            Err(SkipReason::Symlink) => self.read_listed(file),
            outcome => outcome.ok(),
        }
    }

    /// The text of a file of the index or of its gaps, whatever its size.
    pub(crate) fn read_listed(&self, file: &str) -> Option<String> {
        read::read_whatever(&self.real_path(file)?).ok()
    }

    /// One of codalog's own files in the project. A cloned repository must not lead it elsewhere.
    pub(crate) fn inside(&self, relative: &str) -> Result<PathBuf> {
        Ok(Bounds::of_root_alone(self.clone()).place(relative)?.path)
    }

    /// The text of such a file, if it exists.
    pub(crate) fn read(&self, relative: &str) -> Result<Option<String>> {
        if self.0.join(relative).symlink_metadata().is_err() {
            return Ok(None);
        }
        Bounds::of_root_alone(self.clone()).read(relative).map(|file| Some(file.text))
    }

    /// The same for any file of the project, in whichever of its roots.
    pub(crate) fn read_any(&self, relative: &str) -> Result<Option<String>> {
        if self.0.join(relative).symlink_metadata().is_err() {
            return Ok(None);
        }
        Bounds::new(self.clone(), Vec::new()).read(relative).map(|file| Some(file.text))
    }

    /// A name for this root that stays the same while its content changes.
    pub fn repo_hash(&self) -> String {
        blake3::hash(self.0.as_os_str().as_encoded_bytes()).to_hex()[..16].to_owned()
    }
}
