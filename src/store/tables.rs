//! The keys under which blocks, postings and notes are kept, and the writing of them.

use heed::{PutFlags, RoTxn, RwTxn};
use rayon::prelude::*;

use super::block::{self, Block, BlockKey, Rows};
use super::lmdb::Environment;
use super::schema;
use crate::error::Result;

/// The first byte of a key says what it holds. New tables are written in this order.
pub const BLOCKS: u8 = 0;
const POSTINGS: u8 = 1;
const COUNTS: &[u8] = &[2];
pub const MANIFEST: &[u8] = &[3];
pub const DIGESTS: &[u8] = &[4];
const INPUTS: u8 = 5;

/// A change to a store.
#[derive(Debug, Default)]
pub struct Update {
    /// Each takes the place of the block of the same file.
    pub blocks: Vec<Block>,
    /// The paths whose blocks go.
    pub removed: Vec<String>,
    /// The writer's own record of what the relations reflect.
    pub manifest: Vec<u8>,
    /// For the paths of some blocks, its record of what they were made from.
    pub inputs: Vec<(String, Vec<u8>)>,
    /// Its record of the state of all such inputs, unless that is as before.
    pub digests: Option<Vec<u8>>,
}

#[derive(Clone)]
pub struct Tables(pub Environment);

pub fn block_key(BlockKey(block): BlockKey) -> [u8; 9] {
    let mut key = [BLOCKS; 9];
    key[1..].copy_from_slice(&block);
    key
}

pub fn inputs_key(block: BlockKey) -> [u8; 9] {
    let mut key = block_key(block);
    key[0] = INPUTS;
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

    pub fn apply(&self, update: &Update) -> Result<()> {
        let Environment { env, map } = &self.0;
        env.clear_stale_readers()?;
        let mut transaction = env.write_txn()?;
        let mut counts = self.counts(&transaction)?;
        // Appending in the order of the keys is faster, and fills each page.
        let flags = match map.is_empty(&transaction)? {
            true => PutFlags::APPEND,
            false => PutFlags::empty(),
        };
        for path in &update.removed {
            self.remove(&mut transaction, BlockKey::of(path), &mut counts)?;
        }
        let mut changed: Vec<&Block> = Vec::new();
        for block in &update.blocks {
            if map.get(&transaction, &block_key(block.key))? != Some(&block.bytes) {
                self.remove(&mut transaction, block.key, &mut counts)?;
                changed.push(block);
            }
        }
        changed.sort_unstable_by_key(|block| block.key);
        for (position, block) in (1..).zip(&changed) {
            // A transaction keeps all that it writes in memory, and nobody reads a new store yet.
            if flags == PutFlags::APPEND && position % BLOCKS_PER_COMMIT == 0 {
                transaction.commit()?;
                transaction = env.write_txn()?;
            }
            map.put_with_flags(&mut transaction, flags, &block_key(block.key), &block.bytes)?;
            for (count, relation) in counts.iter_mut().zip(schema::all()) {
                *count += u64::from(Rows::of(&block.bytes, relation).count());
            }
        }
        self.add_postings(&mut transaction, &changed, flags)?;
        map.put(&mut transaction, COUNTS, &postcard::to_stdvec(&counts).unwrap_or_default())?;
        map.put(&mut transaction, MANIFEST, &update.manifest)?;
        update
            .digests
            .iter()
            .try_for_each(|digests| map.put(&mut transaction, DIGESTS, digests))?;
        for (path, inputs) in &update.inputs {
            map.put(&mut transaction, &inputs_key(BlockKey::of(path)), inputs)?;
        }
        Ok(transaction.commit()?)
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

    fn add_postings(
        &self,
        transaction: &mut RwTxn,
        blocks: &[&Block],
        flags: PutFlags,
    ) -> Result<()> {
        let of_block = |(position, block): (usize, &&Block)| {
            let postings = block::postings(&block.bytes).into_iter();
            postings.map(move |(term, row)| (term, position as u32, row))
        };
        let mut postings: Vec<_> = blocks.par_iter().enumerate().flat_map_iter(of_block).collect();
        postings.par_sort_unstable();
        postings.dedup();
        let mut rows = Vec::new();
        for group in postings.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            rows.clear();
            rows.extend(group.iter().flat_map(|(.., row)| row.to_le_bytes()));
            let key = postings_key(group[0].0, blocks[group[0].1 as usize].key);
            self.0.map.put_with_flags(transaction, flags, &key, &rows)?;
        }
        Ok(())
    }

    fn remove(&self, transaction: &mut RwTxn, block: BlockKey, counts: &mut [u64]) -> Result<()> {
        let map = self.0.map;
        let Some(old) = map.get(transaction, &block_key(block))? else {
            return Ok(());
        };
        for (count, relation) in counts.iter_mut().zip(schema::all()) {
            *count = count.saturating_sub(Rows::of(old, relation).count().into());
        }
        for (term, _) in block::postings(old) {
            map.delete(transaction, &postings_key(term, block))?;
        }
        map.delete(transaction, &block_key(block))?;
        map.delete(transaction, &inputs_key(block))?;
        Ok(())
    }
}
