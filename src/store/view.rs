//! A relation as one atom of a query sees it: the columns that it uses, with those that it knows first.

use std::collections::hash_map::Entry;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use cozo::{DataValue, Num};
use rustc_hash::{FxHashMap, FxHasher};

use super::block::Cell;
use super::schema::Relation;
use super::snapshot::{BlockRows, Filter, Snapshot};
use crate::error::Result;

/// After the work of this many scans for values that no postings lead to, the view indexes them itself.
const SCANS_BEFORE_INDEXING: u64 = 2;

#[derive(Debug, Clone)]
pub struct View {
    pub relation: &'static Relation,
    /// Positions in the relation. In the view they are called `c0`, `c1` and so on.
    pub columns: Vec<usize>,
}

type Index = FxHashMap<u64, Vec<BlockRows>>;

/// A view while a query runs.
pub(super) struct Reader {
    view: View,
    /// How many rows have had to be looked at.
    rows_read: AtomicU64,
    /// By the number of leading columns that are known.
    indexes: Mutex<FxHashMap<usize, Index>>,
}

fn digest<'a>(cells: impl Iterator<Item = Cell<'a>>) -> u64 {
    let mut hasher = FxHasher::default();
    for cell in cells {
        cell.hash(&mut hasher);
    }
    hasher.finish()
}

/// No cell equals a list.
fn as_cell(value: &DataValue) -> Option<Cell<'_>> {
    match value {
        DataValue::Null => Some(Cell::Null),
        DataValue::Bool(flag) => Some(Cell::Bool(*flag)),
        DataValue::Num(Num::Int(number)) => Some(Cell::Int(*number)),
        DataValue::Num(Num::Float(float)) => Some(Cell::Float(float.to_bits())),
        DataValue::Str(text) => Some(Cell::Text(text)),
        _ => None,
    }
}

fn as_value(cell: Cell) -> DataValue {
    match cell {
        Cell::Null => DataValue::Null,
        Cell::Bool(flag) => flag.into(),
        Cell::Int(number) => number.into(),
        Cell::Text(text) => text.into(),
        Cell::Float(bits) => f64::from_bits(bits).into(),
        Cell::Vector(bytes) => {
            DataValue::Vec(cozo::Vector::F32(super::block::floats(bytes).into()))
        }
    }
}

impl Reader {
    pub fn new(view: View) -> Self {
        Self { view, rows_read: AtomicU64::new(0), indexes: Mutex::default() }
    }

    fn filter<'a>(&self, known: &'a [DataValue]) -> Option<Vec<(usize, Cell<'a>)>> {
        let pairs = self.view.columns.iter().zip(known);
        pairs.map(|(&column, value)| Some((column, as_cell(value)?))).collect()
    }

    /// Where the rows that start with `known` may be.
    pub fn places(&self, snapshot: &Snapshot, known: &[DataValue]) -> Result<Vec<BlockRows>> {
        let Some(filter) = self.filter(known) else {
            return Ok(Vec::new());
        };
        // Postings that lead to many rows of which few fit cost as much in the end as a scan.
        let all = snapshot.count(self.view.relation);
        let is_worth_indexing =
            self.rows_read.load(Ordering::Relaxed) > SCANS_BEFORE_INDEXING * all;
        if is_worth_indexing && !filter.is_empty() {
            return self.look_up(snapshot, &filter);
        }
        let Some(places) = snapshot.seek(self.view.relation, &filter)? else {
            self.rows_read.fetch_add(all + 1, Ordering::Relaxed);
            return snapshot.all_blocks();
        };
        if filter.len() > 1 {
            let rows: usize = places.iter().flat_map(|place| &place.rows).map(Vec::len).sum();
            self.rows_read.fetch_add(rows as u64, Ordering::Relaxed);
        }
        Ok(places)
    }

    /// Seeks in the view's own index, which is built when it is first needed.
    fn look_up(&self, snapshot: &Snapshot, filter: &Filter) -> Result<Vec<BlockRows>> {
        let mut indexes = self.indexes.lock().unwrap_or_else(PoisonError::into_inner);
        let index = match indexes.entry(filter.len()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(self.index(snapshot, filter)?),
        };
        let places = index.get(&digest(filter.iter().map(|&(_, cell)| cell)));
        Ok(places.cloned().unwrap_or_default())
    }

    fn index(&self, snapshot: &Snapshot, by: &Filter) -> Result<Index> {
        let mut index = Index::default();
        for place in snapshot.all_blocks()? {
            snapshot.visit(self.view.relation, &place, &[], |rows, row| {
                let key = digest(by.iter().map(|&(column, _)| rows.cell(row, column)));
                let places = index.entry(key).or_default();
                match places.last_mut() {
                    Some(BlockRows { block, rows: Some(rows) }) if *block == place.block => {
                        rows.push(row)
                    }
                    _ => places.push(BlockRows { block: place.block, rows: Some(vec![row]) }),
                }
            })?;
        }
        Ok(index)
    }

    /// Each tuple ends with a number of its own. Without it the engine would take two rows that
    /// agree on the view's columns for one, and aggregates would count too few.
    pub fn tuples(
        &self,
        snapshot: &Snapshot,
        place: &BlockRows,
        known: &[DataValue],
    ) -> Result<Vec<Vec<DataValue>>> {
        let mut tuples = Vec::new();
        let filter = self.filter(known).unwrap_or_default();
        snapshot.visit(self.view.relation, place, &filter, |rows, row| {
            let cells = self.view.columns.iter().map(|&column| rows.cell(row, column));
            let number = i64::from_le_bytes(place.block.0).wrapping_add(row.into());
            tuples.push(cells.chain([number.into()]).map(as_value).collect());
        })?;
        Ok(tuples)
    }
}
