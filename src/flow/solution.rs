//! The edges of all files, and the file beside the store that spares other processes their solving.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::basis::Basis;
use super::edges::FileEdges;
use super::rows;
use crate::error::Result;
use crate::index::flow::{self as records, Digest};
use crate::store::{Block, BlockKey, Catalog, Snapshot, copied_bytes};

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
        let mut file = File::open(folder.join(FILE_NAME)).ok()?;
        let mut checksum = [0; blake3::OUT_LEN];
        let mut digest = Digest::default();
        file.read_exact(&mut checksum).ok()?;
        file.read_exact(&mut digest).ok()?;
        if wanted.is_some_and(|wanted| wanted != digest) {
            return None;
        }
        let mut content = digest.to_vec();
        file.read_to_end(&mut content).ok()?;
        (blake3::hash(&content) == checksum).then(|| postcard::from_bytes(&content).ok())?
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
