//! Reads the relations as they were at one moment, whatever is written meanwhile.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use heed::{RoTxn, WithoutTls};

use super::Value;
use super::block::{self, Block, BlockKey, Cell, Rows};
use super::overlay::Overlay;
use super::pending::Pending;
use super::schema::{self, Access, Relation};
use super::tables::{self, RecordKey, Tables};
use crate::error::Result;

/// Values that columns must have, each with the column's position.
pub type Filter<'a> = [(usize, Cell<'a>)];

/// Some rows of one block. Without numbers it is all of them.
#[derive(Debug, Clone)]
pub struct BlockRows {
    pub block: BlockKey,
    pub rows: Option<Vec<u32>>,
}

#[derive(Clone)]
pub struct Snapshot {
    stored: Arc<Inner>,
    /// Rows that are computed for one query. Their relations have no indexed columns.
    supplied: Arc<[Block]>,
    overlay: Option<Arc<Overlay>>,
    pending: Option<Arc<Pending>>,
}

struct Inner {
    /// LMDB lets a read transaction pass between threads, but not be used by two at once.
    transaction: Mutex<RoTxn<'static, WithoutTls>>,
    tables: Tables,
    counts: Vec<u64>,
}

impl Snapshot {
    pub(super) fn new(tables: Tables) -> Result<Self> {
        let transaction = tables.0.env.clone().static_read_txn()?;
        let counts = tables.counts(&transaction)?;
        let stored = Arc::new(Inner { transaction: transaction.into(), tables, counts });
        Ok(Self { stored, supplied: Arc::default(), overlay: None, pending: None })
    }

    pub fn with(self, supplied: Vec<Block>) -> Self {
        Self { supplied: supplied.into(), ..self }
    }

    pub fn with_overlay(self, overlay: Overlay) -> Self {
        Self { overlay: Some(overlay.into()), ..self }
    }

    pub fn with_pending(self, pending: Arc<Pending>) -> Self {
        Self { pending: Some(pending), ..self }
    }

    fn rule_out_pending(&self, relation: &Relation, filter: &Filter) -> Result<()> {
        self.pending.as_ref().map_or(Ok(()), |pending| pending.rule_out(relation, filter))
    }

    /// The overlay, if it has rows of a relation.
    fn overlay_of(&self, relation: &Relation) -> Option<&Overlay> {
        self.overlay.as_deref().filter(|overlay| overlay.count(relation) > 0)
    }

    fn transaction(&self) -> MutexGuard<'_, RoTxn<'static, WithoutTls>> {
        self.stored.transaction.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn count(&self, relation: &'static Relation) -> u64 {
        let supplied = self.supplied.iter().map(|block| Rows::of(&block.bytes, relation).count());
        let overlaid = self.overlay_of(relation).map_or(0, |overlay| overlay.count(relation));
        let pending = self.pending.as_ref().map_or(0, |pending| pending.estimate(relation));
        self.stored.counts[relation.number] + overlaid + pending + u64::from(supplied.sum::<u32>())
    }

    /// How many rows have `text` in an indexed column.
    pub fn count_of(&self, relation: &Relation, column: usize, text: &str) -> usize {
        let term = block::term(relation, column, text.into());
        let transaction = self.transaction();
        let postings =
            self.stored.tables.0.map.prefix_iter(&transaction, &tables::postings_prefix(term));
        let postings = postings.into_iter().flatten().map_while(Result::ok);
        let stored: usize = postings.map(|(_, rows)| rows.len() / size_of::<u32>()).sum();
        stored + self.overlay_of(relation).map_or(0, |overlay| overlay.count_of(term))
    }

    pub(super) fn copy_to(&self, empty: &Tables) -> Result<()> {
        empty.fill_from(&self.stored.tables, &self.transaction())
    }

    /// What `decode` makes of one of the writer's records, if there is one.
    pub fn record<T>(&self, key: RecordKey, decode: impl FnOnce(&[u8]) -> T) -> Result<Option<T>> {
        let transaction = self.transaction();
        Ok(self.stored.tables.0.map.get(&transaction, &tables::record_key(key))?.map(decode))
    }

    /// The records whose keys start with `prefix`, each with the rest of its key, in order.
    pub fn records_under(&self, prefix: [u8; 2]) -> Result<Vec<([u8; 8], &[u8])>> {
        let transaction = self.transaction();
        let first = tables::record_key([prefix[0], prefix[1], 0, 0, 0, 0, 0, 0, 0, 0]);
        let mut records = Vec::new();
        for entry in self.stored.tables.0.map.prefix_iter(&transaction, &first[..3])? {
            let (key, value) = entry?;
            // SAFETY: as in `block`.
            let value = unsafe { &*std::ptr::from_ref(value) };
            records.extend(key.last_chunk().map(|&rest| (rest, value)));
        }
        Ok(records)
    }

    /// Each row of each relation, and each posting, as text.
    #[cfg(test)]
    pub fn dump(&self) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        let places = self.all_blocks()?;
        for relation in schema::all() {
            lines.push(format!("{} has {} rows", relation.name, self.count(relation)));
            for place in &places {
                self.visit(relation, place, &[], |rows, row| {
                    let cells = (0..relation.columns.len()).map(|column| rows.cell(row, column));
                    lines.push(format!("{} {:?}", relation.name, Vec::from_iter(cells)));
                })?;
            }
        }
        let postings = self.under_prefix(&tables::postings_prefix(0)[..1], row_numbers)?;
        lines.push(format!("postings {}", blake3::hash(format!("{postings:?}").as_bytes())));
        Ok(lines)
    }

    /// The `wanted` columns of the rows that have the `known` values.
    pub(crate) fn select<const N: usize>(
        &self,
        relation: &str,
        known: &[(&str, Cell)],
        wanted: [&str; N],
    ) -> Result<Vec<[Value; N]>> {
        let mut found = Vec::new();
        self.scan(relation, known, wanted, |cells| found.push(cells.map(Into::into)))?;
        Ok(found)
    }

    /// One column of texts from those rows.
    pub(crate) fn texts(
        &self,
        relation: &str,
        known: &[(&str, Cell)],
        column: &str,
    ) -> Result<Vec<String>> {
        let mut found = Vec::new();
        self.scan(relation, known, [column], |[cell]| found.push(cell.text().to_owned()))?;
        Ok(found)
    }

    /// Any columns of those rows, read in place.
    pub(crate) fn scan<const N: usize>(
        &self,
        relation: &str,
        known: &[(&str, Cell)],
        wanted: [&str; N],
        mut each: impl FnMut([Cell; N]),
    ) -> Result<()> {
        let relation = schema::relation(relation);
        let filter: Vec<_> =
            known.iter().map(|&(name, cell)| (relation.column(name), cell)).collect();
        let wanted = wanted.map(|name| relation.column(name));
        let places = self.seek(relation, &filter)?;
        for place in places.map_or_else(|| self.all_blocks(), Ok)? {
            self.visit(relation, &place, &filter, |rows, row| each(rows.cells(row, &wanted)))?;
        }
        Ok(())
    }

    pub(crate) fn has_row(&self, relation: &'static Relation, filter: &Filter) -> Result<bool> {
        let mut is_found = false;
        for place in self.seek(relation, filter)?.map_or_else(|| self.all_blocks(), Ok)? {
            self.visit(relation, &place, filter, |_, _| is_found = true)?;
            if is_found {
                break;
            }
        }
        Ok(is_found)
    }

    /// The places of all rows that may pass `filter`, unless none of its columns leads to them.
    pub(crate) fn seek(
        &self,
        relation: &'static Relation,
        filter: &Filter,
    ) -> Result<Option<Vec<BlockRows>>> {
        self.rule_out_pending(relation, filter)?;
        let usable = filter.iter().filter(|(_, cell)| *cell != Cell::Null);
        let ways = usable.map(|&(column, cell)| (relation.columns[column].access, column, cell));
        let home = ways.clone().find_map(|(access, _, cell)| match cell {
            Cell::Text(path) if access == Access::Home => Some(BlockKey::of(path)),
            _ => None,
        });
        // An id narrows more than a name does.
        let overlay = self.overlay_of(relation);
        let Some((Access::Key | Access::Indexed, column, cell)) =
            ways.min_by_key(|&(access, _, cell)| (access, matches!(cell, Cell::Text(_))))
        else {
            return Ok(home.map(|block| {
                let mut places = vec![BlockRows { block, rows: None }];
                places.extend(overlay.map(|overlay| overlay.at_home(block)));
                places
            }));
        };
        let term = block::term(relation, column, cell);
        let mut places = overlay.map_or_else(Vec::new, |overlay| overlay.seek(term, home));
        if self.stored.counts[relation.number] > 0 {
            let mut prefix = tables::postings_prefix(term).to_vec();
            prefix.extend(home.iter().flat_map(|block| block.0));
            places.splice(..0, self.under_prefix(&prefix, row_numbers)?);
        }
        Ok(Some(places))
    }

    pub(super) fn all_blocks(&self) -> Result<Vec<BlockRows>> {
        let mut places = self.under_prefix(&[tables::BLOCKS], |_| None)?;
        places.extend(self.supplied.iter().map(|block| BlockRows { block: block.key, rows: None }));
        places.extend(self.overlay.iter().flat_map(|overlay| overlay.all_blocks()));
        Ok(places)
    }

    /// The keys of both blocks and postings end with the key of a block.
    fn under_prefix(
        &self,
        prefix: &[u8],
        rows: fn(&[u8]) -> Option<Vec<u32>>,
    ) -> Result<Vec<BlockRows>> {
        let transaction = self.transaction();
        let mut places = Vec::new();
        for entry in self.stored.tables.0.map.prefix_iter(&transaction, prefix)? {
            let (key, value) = entry?;
            if let Some(&block) = key.last_chunk() {
                places.push(BlockRows { block: BlockKey(block), rows: rows(value) });
            }
        }
        Ok(places)
    }

    /// The lock is held only for the look-up, so that threads read their blocks side by side.
    pub(crate) fn block(&self, key: BlockKey) -> Result<Option<&[u8]>> {
        if let Some(supplied) = self.supplied.iter().find(|block| block.key == key) {
            return Ok(Some(&supplied.bytes));
        }
        if let Some(overlay) = &self.overlay
            && let Some(block) = overlay.block(key)?
        {
            return Ok(Some(block));
        }
        let transaction = self.transaction();
        let block = self.stored.tables.0.map.get(&transaction, &tables::block_key(key))?;
        // SAFETY: the bytes lie in LMDB's map, where they stay as they are until the read
        // transaction ends. `self` keeps it open, and nothing resets it.
        Ok(block.map(|bytes| unsafe { &*std::ptr::from_ref(bytes) }))
    }

    /// The rows of a relation, for each block that has any.
    pub(crate) fn all_rows(&self, relation: &'static Relation) -> Result<Vec<Rows<'_>>> {
        self.rule_out_pending(relation, &[])?;
        let mut all = Vec::new();
        if self.stored.counts[relation.number] > 0 {
            let transaction = self.transaction();
            for entry in self.stored.tables.0.map.prefix_iter(&transaction, &[tables::BLOCKS])? {
                // SAFETY: as in `block`.
                all.push(Rows::of(unsafe { &*std::ptr::from_ref(entry?.1) }, relation));
            }
        }
        all.extend(self.supplied.iter().map(|block| Rows::of(&block.bytes, relation)));
        for place in self.overlay_of(relation).into_iter().flat_map(Overlay::all_blocks) {
            all.extend(self.block(place.block)?.map(|block| Rows::of(block, relation)));
        }
        all.retain(|rows| rows.count() > 0);
        Ok(all)
    }

    /// Calls `each` with the rows at `place` that pass `filter`.
    pub(super) fn visit(
        &self,
        relation: &'static Relation,
        place: &BlockRows,
        filter: &Filter,
        mut each: impl FnMut(Rows, u32),
    ) -> Result<()> {
        let Some(block) = self.block(place.block)? else { return Ok(()) };
        let rows = Rows::of(block, relation);
        let visit_row = |row| {
            if filter.iter().all(|&(column, cell)| rows.cell(row, column) == cell) {
                each(rows, row);
            }
        };
        match &place.rows {
            Some(numbers) => numbers.iter().copied().for_each(visit_row),
            None => (0..rows.count()).for_each(visit_row),
        }
        Ok(())
    }
}

fn row_numbers(posting: &[u8]) -> Option<Vec<u32>> {
    Some(posting.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}
