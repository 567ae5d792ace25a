//! The edges of all files, and the file beside the store that spares other processes their solving.

use std::io;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::basis::Basis;
use super::edges::FileEdges;
use super::rows;
use crate::error::Result;
use crate::index::flow::{self as records, Digest};
use crate::store::{Block, BlockKey, Catalog, Snapshot, copied_bytes, sidecar};

const FILE_NAME: &str = "flow";

#[derive(Debug, Serialize, Deserialize)]
pub struct Solution {
    /// That of all codes. It comes first, so that a file of other codes is not read to its end.
    digest: Digest,
    pub basis: Basis,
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
    /// `edges` are those of each file of the basis.
    pub fn new(
        snapshot: &Snapshot,
        digest: Digest,
        basis: Basis,
        edges: Vec<FileEdges>,
        is_cut_short: bool,
    ) -> Result<Self> {
        let mut files = Vec::from_iter(basis.files.iter().map(|file| file.key).zip(edges));
        files.retain(|(_, file)| !file.relays.is_empty());
        let block = |(key, file): &(BlockKey, FileEdges)| {
            Ok(rows::block(file, &records::places(snapshot, *key)?))
        };
        let blocks: Vec<Block> = files.par_iter().map(block).collect::<Result<_>>()?;
        let encoded = |(key, file)| EncodedFile { key, edges: records::encoded(&file) };
        let files = files.into_iter().map(encoded).collect();
        Ok(Self { digest, basis, files, catalog: Catalog::of(&blocks).into(), is_cut_short })
    }

    /// The rows of the file at a position, with the lines that it has in `snapshot`.
    pub fn block(&self, snapshot: &Snapshot, position: usize) -> Result<Block> {
        let EncodedFile { key, edges } = &self.files[position];
        Ok(rows::block(&records::decoded(edges)?, &records::places(snapshot, *key)?))
    }

    /// There is none if the file is missing or damaged, or has another digest than a `wanted` one.
    pub fn load(folder: &Path, wanted: Option<Digest>) -> Option<Self> {
        let start = wanted.as_ref().map_or(&[][..], |digest| digest);
        sidecar::load_starting_with(&folder.join(FILE_NAME), start)
    }

    pub fn save(&self, folder: &Path) -> io::Result<()> {
        sidecar::save(&folder.join(FILE_NAME), self)
    }
}
