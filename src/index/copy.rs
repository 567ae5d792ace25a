//! The index of a project as it was at a commit, over a copy of its files in the cache.

use std::fs::File;

use super::manifest::{Content, Manifest};
use super::{Index, home};
use crate::error::{Error, Result};
use crate::source::{self, git::Past};
use crate::store::Snapshot;

/// A project has one copy, which each use makes that of another commit. Its index is then updated
/// as after any edit. Nothing else uses or evicts the copy while this lives.
pub struct FormerCopy {
    pub index: Index,
    _claim: File,
    _lock: File,
}

impl Index {
    /// `unlisted` are more files to copy, which the index does not know of.
    #[tracing::instrument(level = "debug", skip_all)]
    pub fn copy_as_it_was(
        &self,
        snapshot: &Snapshot,
        past: &Past,
        mut unlisted: Vec<String>,
    ) -> Result<FormerCopy> {
        // Under such a name it is evicted as an index is.
        let name = blake3::hash(format!("copy of {}", self.root.repo_hash()).as_bytes());
        let folder = self.folder().with_file_name(&name.to_hex()[..16]);
        let claim = home::claim(&folder).map_err(Error::io("write to", &folder))?;
        let lock = source::lock(&folder.join("lock"))?;
        let consulted = Manifest::load(snapshot)?.unwrap_or_default().context.consulted.unlisted;
        let existing = consulted.into_iter().filter(|entry| entry.content != Content::Inert);
        unlisted.extend(existing.map(|entry| entry.path));
        let root = self.root.copy_as_it_was(past, &unlisted, &folder.join("files"))?;
        Ok(FormerCopy { index: Self::new(root, self.home.clone()), _claim: claim, _lock: lock })
    }
}
