//! A temporary folder that may hold stores.

use std::path::Path;

use tempfile::TempDir;

use super::lmdb;
use crate::error::{Error, Result};

/// It is removed when it is dropped.
#[derive(Debug)]
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("codalog-").tempdir();
        folder.map(Self).map_err(Error::io("write to", &std::env::temp_dir()))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for Scratch {
    /// Windows removes no file that LMDB has open.
    fn drop(&mut self) {
        lmdb::close_within(self.path());
    }
}
