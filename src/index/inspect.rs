//! The facts behind a snapshot, for a question that its rows cannot answer.

use super::ids::Ids;
use super::load::{Caching, Loader};
use super::manifest::Manifest;
use super::tree::Tree;
use super::{Index, on_workers};
use crate::error::{Error, Result};
use crate::lang::Detector;
use crate::source::config::Config;
use crate::store::{Cache, Snapshot};

impl Index {
    /// A file's facts are loaded when `job` first looks at them.
    pub fn with_facts<T: Send>(
        &self,
        snapshot: &Snapshot,
        job: impl FnOnce(&Ids) -> Result<T> + Send,
    ) -> Result<T> {
        let detector = Detector::new(&Config::of(&self.root)?)?;
        let manifest = Manifest::load(snapshot)?.unwrap_or_default();
        let cache = Cache::open(&self.facts_folder)?;
        let loader = Loader::new(&self.root, &detector, cache, Caching::Edit);
        on_workers(|| {
            let tree =
                Tree::on_disk(&loader, Some(snapshot), &manifest.entries, Default::default());
            let files = tree.files(&manifest.context);
            let lost = || Err(Error::Store("the cached facts of a file are gone".to_owned()));
            tree.inspect(&files, job)?.unwrap_or_else(lost)
        })
    }
}
