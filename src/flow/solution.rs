//! The edges of all files, and the file beside the store that spares other processes their solving.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::edges::FileEdges;
use super::rows;
use crate::error::Result;
use crate::index::flow as records;
use crate::store::{Block, BlockKey, Catalog, Snapshot, copied_bytes};

const FILE_NAME: &str = "flow";

/// It holds for every revision whose codes have its digest.
#[derive(Debug, Serialize, Deserialize)]
pub struct Solution {
    pub digest: [u8; 32],
    /// The files that have any edges, in the order of the catalog.
    files: Vec<EncodedFile>,
    pub catalog: Arc<Catalog>,
    pub is_cut_short: bool,
}

/// A file's edges are decoded when its rows are first read.
#[derive(Debug, Serialize, Deserialize)]
struct EncodedFile {
    key: BlockKey,
    #[serde(deserialize_with = "copied_bytes")]
    edges: Vec<u8>,
}

impl Solution {
    /// `files` are in the order of their keys.
    pub fn new(
        snapshot: &Snapshot,
        digest: [u8; 32],
        mut files: Vec<(BlockKey, FileEdges)>,
        is_cut_short: bool,
    ) -> Result<Self> {
        files.retain(|(_, file)| !file.relays.is_empty());
        let block = |(key, file): &(BlockKey, FileEdges)| {
            Ok(rows::block(file, &records::places(snapshot, *key)?))
        };
        let blocks: Vec<Block> = files.par_iter().map(block).collect::<Result<_>>()?;
        // Only a sequence of unknown length fails to encode.
        let encoded = |(key, file)| EncodedFile {
            key,
            edges: postcard::to_stdvec(&file).unwrap_or_default(),
        };
        let files = files.into_iter().map(encoded).collect();
        Ok(Self { digest, files, catalog: Catalog::of(&blocks).into(), is_cut_short })
    }

    /// The rows of the file at a position, with the lines that it has in `snapshot`.
    pub fn block(&self, snapshot: &Snapshot, position: usize) -> Result<Block> {
        let EncodedFile { key, edges } = &self.files[position];
        Ok(rows::block(&records::decoded(edges)?, &records::places(snapshot, *key)?))
    }

    /// There is none if the file is missing, damaged, or of other codes.
    pub fn load(folder: &Path, digest: [u8; 32]) -> Option<Self> {
        let bytes = fs::read(folder.join(FILE_NAME)).ok()?;
        let (checksum, content) = bytes.split_first_chunk()?;
        let is_sound = content.starts_with(&digest) && blake3::hash(content) == *checksum;
        is_sound.then(|| postcard::from_bytes(content).ok())?
    }

    /// It does not wait for the disk, since the checksum tells a file that a crash has cut short.
    pub fn save(&self, folder: &Path) -> io::Result<()> {
        let content = postcard::to_stdvec(self).map_err(io::Error::other)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(blake3::hash(&content).as_bytes())?;
        draft.write_all(&content)?;
        draft.persist(folder.join(FILE_NAME))?;
        Ok(())
    }
}
