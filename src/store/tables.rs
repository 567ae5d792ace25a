//! The keys under which blocks, postings and records are kept, and the writing of them.

use heed::{PutFlags, RoTxn, RwTxn};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::block::{self, Block, BlockKey, Rows};
use super::lmdb::Environment;
use super::schema;
use crate::error::Result;

/// The first byte of a key says what it holds. New tables are written in this order.
pub const BLOCKS: u8 = 0;
const POSTINGS: u8 = 1;
const COUNTS: &[u8] = &[2];
const RECORDS: u8 = 3;

pub type RecordKey = [u8; 10];

/// Something that the writer keeps beside the rows. One without a value is removed.
#[derive(Debug)]
pub struct Record {
    pub key: RecordKey,
    pub value: Option<Vec<u8>>,
}

/// A change to a store.
#[derive(Debug, Default)]
pub struct Update {
    /// Each takes the place of the block of the same file.
    pub blocks: Vec<Block>,
    /// The paths whose blocks go.
    pub removed: Vec<String>,
    /// No two have the same key.
    pub records: Vec<Record>,
}

#[derive(Clone)]
pub struct Tables(pub Environment);

pub fn block_key(BlockKey(block): BlockKey) -> [u8; 9] {
    let mut key = [BLOCKS; 9];
    key[1..].copy_from_slice(&block);
    key
}

pub fn record_key(record: RecordKey) -> [u8; 11] {
    let mut key = [RECORDS; 11];
    key[1..].copy_from_slice(&record);
    key
}

/// A key of postings is this and then a block's key. Its value is the numbers of the rows.
pub fn postings_prefix(term: u64) -> [u8; 9] {
    let mut key = [POSTINGS; 9];
    key[1..].copy_from_slice(&term.to_be_bytes());
    key
}

fn postings_key(term: u64, BlockKey(block): BlockKey) -> [u8; 17] {
    let mut key = [0; 17];
    key[..9].copy_from_slice(&postings_prefix(term));
    key[9..].copy_from_slice(&block);
    key
}

const BLOCKS_PER_COMMIT: usize = 1000;
const BYTES_PER_COMMIT: usize = 32 << 20;

impl Tables {
    /// The number of rows of each relation.
    pub fn counts(&self, transaction: &RoTxn) -> Result<Vec<u64>> {
        let stored = self.0.map.get(transaction, COUNTS)?;
        let stored = stored.and_then(|bytes| postcard::from_bytes(bytes).ok());
        Ok(stored.unwrap_or_else(|| vec![0; schema::all().len()]))
    }

    pub fn apply(&self, mut update: Update) -> Result<()> {
        let Environment { env, .. } = &self.0;
        env.clear_stale_readers()?;
        update.blocks.sort_unstable_by_key(|block| block.key);
        update.records.par_sort_unstable_by_key(|record| record.key);
        let transaction = env.write_txn()?;
        if self.0.map.is_empty(&transaction)? {
            self.fill(transaction, update)
        } else {
            self.amend(transaction, &update)
        }
    }

    /// Appending in the order of the keys is faster, and fills each page.
    fn fill<'e>(&'e self, transaction: RwTxn<'e>, update: Update) -> Result<()> {
        let map = self.0.map;
        let mut counts = self.counts(&transaction)?;
        for block in &update.blocks {
            count_rows(&block.bytes, &mut counts, u64::saturating_add);
        }
        // Only this thread may write, and it mostly waits for the disk.
        let mut postings = Vec::new();
        let mut transaction = rayon::in_place_scope(|scope| {
            scope.spawn(|_| postings = sorted_postings(&update.blocks));
            self.append_blocks(transaction, &update.blocks)
        })?;
        let keys: Vec<BlockKey> = update.blocks.into_iter().map(|block| block.key).collect();
        self.append_postings(&mut transaction, postings, &keys)?;
        map.put(&mut transaction, COUNTS, &postcard::to_stdvec(&counts).unwrap_or_default())?;
        for Record { key, value } in update.records {
            if let Some(value) = value {
                map.put_with_flags(&mut transaction, PutFlags::APPEND, &record_key(key), &value)?;
            }
        }
        Ok(transaction.commit()?)
    }

    fn amend(&self, mut transaction: RwTxn, update: &Update) -> Result<()> {
        let map = self.0.map;
        let mut counts = self.counts(&transaction)?;
        for path in &update.removed {
            self.replace_block(&mut transaction, BlockKey::of(path), &[], &mut counts)?;
        }
        for block in &update.blocks {
            self.replace_block(&mut transaction, block.key, &block.bytes, &mut counts)?;
        }
        map.put(&mut transaction, COUNTS, &postcard::to_stdvec(&counts).unwrap_or_default())?;
        for Record { key, value } in &update.records {
            let key = record_key(*key);
            match value {
                Some(value) if map.get(&transaction, &key)? == Some(value) => {}
                Some(value) => map.put(&mut transaction, &key, value)?,
                None => _ = map.delete(&mut transaction, &key)?,
            }
        }
        Ok(transaction.commit()?)
    }

    /// Without bytes, the block goes. Each posting that is written costs a page, so only those that
    /// differ are.
    #[tracing::instrument(level = "trace", skip_all)]
    fn replace_block(
        &self,
        transaction: &mut RwTxn,
        block: BlockKey,
        new: &[u8],
        counts: &mut [u64],
    ) -> Result<()> {
        let map = self.0.map;
        let old = map.get(transaction, &block_key(block))?.unwrap_or_default();
        if old == new {
            return Ok(());
        }
        count_rows(old, counts, u64::saturating_sub);
        count_rows(new, counts, u64::saturating_add);
        let mut stale = rows_by_term(old);
        for (term, rows) in rows_by_term(new) {
            if stale.remove(&term).as_ref() != Some(&rows) {
                map.put(transaction, &postings_key(term, block), &rows)?;
            }
        }
        for term in stale.into_keys() {
            map.delete(transaction, &postings_key(term, block))?;
        }
        if new.is_empty() {
            map.delete(transaction, &block_key(block))?;
        } else {
            map.put(transaction, &block_key(block), new)?;
        }
        Ok(())
    }

    /// Fills these tables, which are empty, with all that `reading` sees of `other`.
    pub fn fill_from(&self, other: &Self, reading: &RoTxn) -> Result<()> {
        let Environment { env, map } = &self.0;
        let mut transaction = env.write_txn()?;
        let mut uncommitted = 0;
        for entry in other.0.map.iter(reading)? {
            let (key, value) = entry?;
            map.put_with_flags(&mut transaction, PutFlags::APPEND, key, value)?;
            uncommitted += key.len() + value.len();
            if uncommitted > BYTES_PER_COMMIT {
                transaction.commit()?;
                transaction = env.write_txn()?;
                uncommitted = 0;
            }
        }
        Ok(transaction.commit()?)
    }

    /// Gives the transaction that is open at the end.
    fn append_blocks<'e>(
        &'e self,
        mut transaction: RwTxn<'e>,
        blocks: &[Block],
    ) -> Result<RwTxn<'e>> {
        let Environment { env, map } = &self.0;
        // A transaction keeps all that it writes in memory, and nobody reads a new store yet.
        for blocks in blocks.chunks(BLOCKS_PER_COMMIT) {
            for block in blocks {
                let key = block_key(block.key);
                map.put_with_flags(&mut transaction, PutFlags::APPEND, &key, &block.bytes)?;
            }
            if blocks.len() == BLOCKS_PER_COMMIT {
                transaction.commit()?;
                transaction = env.write_txn()?;
            }
        }
        Ok(transaction)
    }

    fn append_postings(
        &self,
        transaction: &mut RwTxn,
        postings: Vec<Posting>,
        blocks: &[BlockKey],
    ) -> Result<()> {
        let mut rows = Vec::new();
        for group in postings.chunk_by(|a, b| a.term == b.term && a.block == b.block) {
            let Posting { term, block, .. } = group[0];
            rows.clear();
            rows.extend(group.iter().flat_map(|posting| posting.row.to_le_bytes()));
            let key = postings_key(term, blocks[block as usize]);
            self.0.map.put_with_flags(transaction, PutFlags::APPEND, &key, &rows)?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Posting {
    term: u64,
    /// A position among blocks that are sorted by key.
    block: u32,
    row: u32,
}

fn sorted_postings(blocks: &[Block]) -> Vec<Posting> {
    let of_block = |(position, block): (usize, &Block)| {
        let postings = block::postings(&block.bytes).into_iter();
        postings.map(move |(term, row)| Posting { term, block: position as u32, row })
    };
    let mut postings: Vec<_> = blocks.par_iter().enumerate().flat_map_iter(of_block).collect();
    postings.par_sort_unstable();
    postings.dedup();
    postings
}

fn count_rows(block: &[u8], counts: &mut [u64], operation: fn(u64, u64) -> u64) {
    for (count, relation) in counts.iter_mut().zip(schema::all()) {
        *count = operation(*count, Rows::of(block, relation).count().into());
    }
}

/// The values of a block's postings.
fn rows_by_term(block: &[u8]) -> FxHashMap<u64, Vec<u8>> {
    let mut postings = block::postings(block);
    postings.sort_unstable();
    postings.dedup();
    let value = |group: &[(u64, u32)]| {
        (group[0].0, group.iter().flat_map(|(_, row)| row.to_le_bytes()).collect())
    };
    postings.chunk_by(|a, b| a.0 == b.0).map(value).collect()
}
