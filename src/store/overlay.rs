//! Rows that are worked out from a snapshot, and that queries see as if they were stored.
//!
//! They are found by postings as stored rows are, and a file's block is made when it is first read.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize};

use super::block::{self, Block, BlockKey, Rows};
use super::schema::{self, Relation};
use super::snapshot::BlockRows;
use crate::error::Result;

/// A term, the position of a block and a row. They are big-endian, so that they sort as bytes.
type Posting = [u8; 16];

/// All that is needed to find rows. It holds while the blocks differ only in cells without postings.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Catalog {
    /// The key of each block's file, in order.
    homes: Vec<BlockKey>,
    counts: Vec<u64>,
    #[serde(deserialize_with = "copied_bytes")]
    postings: Vec<u8>,
}

/// The blocks that have been made for one snapshot.
pub type MadeBlocks = Arc<[OnceLock<Block>]>;

pub struct Overlay {
    pub catalog: Arc<Catalog>,
    pub made: MadeBlocks,
    /// Makes the block at a position.
    pub make: Box<dyn Fn(usize) -> Result<Block> + Send + Sync>,
}

/// Serde would take a list of bytes one by one.
pub fn copied_bytes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    <&[u8]>::deserialize(deserializer).map(<[u8]>::to_vec)
}

impl Catalog {
    /// `blocks` are in the order of their keys.
    pub fn of(blocks: &[Block]) -> Self {
        let mut counts = vec![0; schema::all().len()];
        let mut postings: Vec<Posting> = Vec::new();
        for (position, block) in (0_u128..).zip(blocks) {
            for (count, relation) in counts.iter_mut().zip(schema::all()) {
                *count += u64::from(Rows::of(&block.bytes, relation).count());
            }
            postings.extend(block::postings(&block.bytes).into_iter().map(|(term, row)| {
                (u128::from(term) << 64 | position << 32 | u128::from(row)).to_be_bytes()
            }));
        }
        postings.sort_unstable_by_key(|&posting| u128::from_be_bytes(posting));
        let homes = blocks.iter().map(|block| block.key).collect();
        Self { homes, counts, postings: postings.into_flattened() }
    }

    pub fn no_blocks(&self) -> MadeBlocks {
        self.homes.iter().map(|_| OnceLock::new()).collect()
    }

    fn postings_of(&self, term: u64) -> impl ExactSizeIterator<Item = (usize, u32)> {
        let all: &[Posting] = self.postings.as_chunks().0;
        let term_of = |posting: &Posting| (u128::from_be_bytes(*posting) >> 64) as u64;
        let from_here = &all[all.partition_point(|posting| term_of(posting) < term)..];
        let own = &from_here[..from_here.partition_point(|posting| term_of(posting) == term)];
        own.iter().map(|&posting| {
            let posting = u128::from_be_bytes(posting);
            ((posting >> 32) as u32 as usize, posting as u32)
        })
    }
}

/// A file's block here has another key than its stored one.
fn flipped(BlockKey(key): BlockKey) -> BlockKey {
    BlockKey(key.map(|byte| !byte))
}

impl Overlay {
    pub(super) fn count(&self, relation: &Relation) -> u64 {
        self.catalog.counts[relation.number]
    }

    pub(super) fn count_of(&self, term: u64) -> usize {
        self.catalog.postings_of(term).len()
    }

    /// The rows that are filed under a term, in the file with the key `home` if there is one.
    pub(super) fn seek(&self, term: u64, home: Option<BlockKey>) -> Vec<BlockRows> {
        let postings = Vec::from_iter(self.catalog.postings_of(term));
        let by_block = postings.chunk_by(|a, b| a.0 == b.0);
        let by_home = by_block.map(|rows| (self.catalog.homes[rows[0].0], rows));
        let wanted = by_home.filter(|(own, _)| home.is_none_or(|home| home == *own));
        let place = |(home, rows): (BlockKey, &[(usize, u32)])| BlockRows {
            block: flipped(home),
            rows: Some(rows.iter().map(|&(_, row)| row).collect()),
        };
        wanted.map(place).collect()
    }

    pub(super) fn at_home(&self, home: BlockKey) -> BlockRows {
        BlockRows { block: flipped(home), rows: None }
    }

    pub(super) fn all_blocks(&self) -> impl Iterator<Item = BlockRows> {
        self.catalog.homes.iter().map(|&home| self.at_home(home))
    }

    pub(super) fn block(&self, key: BlockKey) -> Result<Option<&[u8]>> {
        let Ok(position) = self.catalog.homes.binary_search(&flipped(key)) else { return Ok(None) };
        let block = match self.made[position].get() {
            Some(block) => block,
            None => {
                let block = (self.make)(position)?;
                self.made[position].get_or_init(|| block)
            }
        };
        Ok(Some(&block.bytes))
    }
}
