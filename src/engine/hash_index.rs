//! Finds rows by a digest of some of their values.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::Datum;

const END: u32 = u32::MAX;

/// A row, by the position of its part among the table's and its own position there.
#[derive(Clone, Copy)]
pub struct RowId {
    pub part: u32,
    pub row: u32,
}

/// Chains in one array, so that building it allocates nothing for each key.
pub struct HashIndex {
    /// The first entry of each bucket. Their number is a power of two.
    heads: Vec<u32>,
    entries: Vec<Entry>,
}

struct Entry {
    digest: u32,
    id: RowId,
    next: u32,
}

pub fn digest<'a>(values: impl Iterator<Item = Datum<'a>>) -> u32 {
    let mut hasher = FxHasher::default();
    for value in values {
        value.hash(&mut hasher);
    }
    hasher.finish() as u32
}

impl HashIndex {
    pub fn new(rows: impl Iterator<Item = (u32, RowId)>) -> Self {
        let mut entries = Vec::from_iter(rows.map(|(digest, id)| Entry { digest, id, next: END }));
        let mut heads = vec![END; (entries.len() + 1).next_power_of_two()];
        let mask = heads.len() - 1;
        for (position, entry) in entries.iter_mut().enumerate().rev() {
            let head = &mut heads[entry.digest as usize & mask];
            entry.next = std::mem::replace(head, position as u32);
        }
        Self { heads, entries }
    }

    /// The rows with this digest, in the order in which they were given.
    pub fn find(&self, digest: u32) -> impl Iterator<Item = RowId> {
        let head = self.heads[digest as usize & (self.heads.len() - 1)];
        let entry = |position: u32| self.entries.get(position as usize);
        std::iter::successors(entry(head), move |previous| entry(previous.next))
            .filter(move |entry| entry.digest == digest)
            .map(|entry| entry.id)
    }
}
