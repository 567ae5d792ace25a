//! Finds the rows of a table that have some values and pass some tests.
//!
//! The first few values are sought through the store's postings, or by a scan. Once that has cost as
//! much as an index in memory would, one is built, which all the atoms of the query share.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::hash_index::{HashIndex, RowId, digest};
use super::{Constant, Datum, Derived, Test};
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::store::schema::{self, Access, Relation};
use crate::store::{Cell, Rows, Snapshot};

/// To look up one key of the store takes as long as to index this many rows.
const LOOK_UP_COST: u64 = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Input {
    Stored(&'static Relation),
    /// The rule with this number.
    Derived(usize),
}

/// Which rows of a table are wanted. Columns are given by their positions.
#[derive(Debug, Clone)]
pub struct Selection {
    pub input: Input,
    /// The columns whose values come with each request.
    pub key: Vec<usize>,
    pub tests: Vec<(usize, Test)>,
    pub probes: Vec<Probe>,
}

impl Selection {
    /// Every row.
    pub fn of(input: Input) -> Self {
        Self { input, key: Vec::new(), tests: Vec::new(), probes: Vec::new() }
    }
}

/// Another table must have a row for the values of some columns, or must have none.
#[derive(Debug, Clone)]
pub struct Probe {
    /// They give the key of `selection`.
    pub columns: Vec<usize>,
    pub selection: Selection,
    pub holds: bool,
}

/// All that one query can read.
pub struct Tables<'a> {
    snapshot: &'a Snapshot,
    /// By the number of the rule. Each is set before anything that uses it starts.
    derived: &'a [OnceLock<Derived>],
    pub(super) cancel: &'a Cancel,
    opened: Mutex<FxHashMap<Input, Arc<OpenTable<'a>>>>,
}

struct OpenTable<'a> {
    input: Input,
    /// What it takes to index it, in rows.
    indexing_cost: u64,
    parts: OnceLock<Vec<Part<'a>>>,
    indexes: Mutex<FxHashMap<Vec<usize>, Arc<LazyIndex>>>,
}

#[derive(Default)]
struct LazyIndex {
    /// What has been spent for want of it.
    spent: AtomicU64,
    built: OnceLock<HashIndex>,
}

#[derive(Clone, Copy)]
enum Part<'a> {
    Block(Rows<'a>),
    Derived(&'a Derived),
}

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    part: Part<'a>,
    number: u32,
}

impl<'a> Part<'a> {
    fn rows(self) -> impl Iterator<Item = Row<'a>> {
        let count = match self {
            Self::Block(rows) => rows.count(),
            Self::Derived(derived) => derived.count(),
        };
        (0..count).map(move |number| Row { part: self, number })
    }
}

impl<'a> Row<'a> {
    #[inline]
    pub fn get(&self, column: usize) -> Datum<'a> {
        match self.part {
            Part::Block(rows) => Datum::Cell(rows.cell(self.number, column)),
            Part::Derived(derived) => derived.get(self.number, column),
        }
    }
}

impl<'a> Tables<'a> {
    pub fn new(
        snapshot: &'a Snapshot,
        derived: &'a [OnceLock<Derived>],
        cancel: &'a Cancel,
    ) -> Self {
        Self { snapshot, derived, cancel, opened: Mutex::default() }
    }

    pub fn derived(&self, rule: usize) -> Result<&'a Derived> {
        let early = || Error::Query("a rule was read before it was complete".to_owned());
        self.derived[rule].get().ok_or_else(early)
    }

    pub(super) fn is_empty(&self, input: Input) -> bool {
        match input {
            Input::Stored(relation) => self.snapshot.count(relation) == 0,
            Input::Derived(rule) => self.derived[rule].get().is_some_and(|rows| rows.count() == 0),
        }
    }

    pub(super) fn reader(&self, selection: &Selection) -> Result<Reader<'a>> {
        let table = self.open(selection.input)?;
        let mut constants = Vec::new();
        let mut tests = Vec::new();
        for (column, test) in &selection.tests {
            match test.only_value() {
                Some(constant) => constants.push((*column, constant.clone())),
                None => tests.push((*column, test.clone())),
            }
        }
        let known = selection.key.iter().copied().chain(constants.iter().map(|it| it.0));
        let indexed = table.columns_to_index(known.collect());
        let mut probes = Vec::new();
        for Probe { columns, selection, holds } in &selection.probes {
            probes.push(OpenProbe {
                columns: columns.clone(),
                reader: self.reader(selection)?,
                holds: *holds,
            });
        }
        Ok(Reader {
            snapshot: self.snapshot,
            cancel: self.cancel,
            index: table.index_on(&indexed),
            table,
            indexed,
            key: selection.key.clone(),
            constants,
            tests,
            probes,
        })
    }

    fn open(&self, input: Input) -> Result<Arc<OpenTable<'a>>> {
        let mut opened = self.opened.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(table) = opened.get(&input) {
            return Ok(table.clone());
        }
        let (indexing_cost, parts) = match input {
            Input::Stored(relation) => {
                let blocks = self.snapshot.count(schema::relation("file"));
                (self.snapshot.count(relation) + blocks * LOOK_UP_COST / 4, OnceLock::new())
            }
            Input::Derived(rule) => {
                let derived = self.derived(rule)?;
                (derived.count().into(), vec![Part::Derived(derived)].into())
            }
        };
        let table = OpenTable { input, indexing_cost, parts, indexes: Mutex::default() };
        Ok(opened.entry(input).or_insert(table.into()).clone())
    }
}

impl OpenTable<'_> {
    /// A key alone leads to one row, so that its index serves every atom that knows it.
    fn columns_to_index(&self, mut known: Vec<usize>) -> Vec<usize> {
        if let Input::Stored(relation) = self.input
            && let Some(&key) = known.iter().find(|&&it| relation.columns[it].access == Access::Key)
        {
            return vec![key];
        }
        known.sort_unstable();
        known.dedup();
        known
    }

    fn index_on(&self, columns: &[usize]) -> Arc<LazyIndex> {
        let mut indexes = self.indexes.lock().unwrap_or_else(PoisonError::into_inner);
        indexes.entry(columns.to_vec()).or_default().clone()
    }
}

/// A [`Selection`] while a query runs.
pub(super) struct Reader<'a> {
    snapshot: &'a Snapshot,
    cancel: &'a Cancel,
    table: Arc<OpenTable<'a>>,
    index: Arc<LazyIndex>,
    /// The columns of `index`.
    indexed: Vec<usize>,
    key: Vec<usize>,
    constants: Vec<(usize, Constant)>,
    tests: Vec<(usize, Test)>,
    probes: Vec<OpenProbe<'a>>,
}

struct OpenProbe<'a> {
    columns: Vec<usize>,
    reader: Reader<'a>,
    holds: bool,
}

/// The values that columns must have.
type Wanted<'v> = SmallVec<[(usize, Datum<'v>); 4]>;

/// What is done with each row says whether to go on.
type Flow = ControlFlow<Result<()>>;

impl<'a> Reader<'a> {
    /// Calls `each` with the selected rows that have the values `key`.
    pub fn visit(&self, key: &[Datum], mut each: impl FnMut(Row<'a>)) -> Result<()> {
        self.visit_until(key, &mut |row| {
            each(row);
            Flow::Continue(())
        })
    }

    /// Calls `each` with the selected rows, whatever their key.
    pub fn visit_all(&self, each: impl FnMut(Row<'a>)) -> Result<()> {
        self.visit(&[], each)
    }

    pub fn first(&self, key: &[Datum]) -> Result<Option<Row<'a>>> {
        let mut first = None;
        self.visit_until(key, &mut |row| {
            first = Some(row);
            Flow::Break(Ok(()))
        })?;
        Ok(first)
    }

    fn visit_until(&self, key: &[Datum], each: &mut dyn FnMut(Row<'a>) -> Flow) -> Result<()> {
        let mut wanted = Wanted::from_iter(self.key.iter().copied().zip(key.iter().copied()));
        wanted.extend(self.constants.iter().map(|(column, value)| (*column, value.datum())));
        let mut offer = |row: Row<'a>| match self.accepts(&row, &wanted) {
            Ok(true) => each(row),
            Ok(false) => Flow::Continue(()),
            Err(error) => Flow::Break(Err(error)),
        };
        let is_worth_indexing = self.index.spent.load(Ordering::Relaxed) > self.table.indexing_cost;
        let has_indexed_values = !self.indexed.is_empty() && key.len() == self.key.len();
        let flow = if is_worth_indexing && has_indexed_values {
            self.look_up(&wanted, &mut offer)?
        } else if let Some(flow) = self.seek(&wanted, &mut offer)? {
            flow
        } else {
            self.scan(&mut offer)?
        };
        flow.break_value().unwrap_or(Ok(()))
    }

    fn accepts(&self, row: &Row, wanted: &Wanted) -> Result<bool> {
        let is_fit = wanted.iter().all(|&(column, value)| row.get(column) == value)
            && self.tests.iter().all(|(column, test)| test.passes(row.get(*column)));
        if !is_fit {
            return Ok(false);
        }
        for probe in &self.probes {
            let key = SmallVec::<[_; 4]>::from_iter(probe.columns.iter().map(|&it| row.get(it)));
            if probe.reader.first(&key)?.is_some() != probe.holds {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn parts(&self) -> Result<&[Part<'a>]> {
        if let Input::Stored(relation) = self.table.input
            && self.table.parts.get().is_none()
        {
            let blocks = self.snapshot.all_rows(relation)?;
            self.table.parts.get_or_init(|| blocks.into_iter().map(Part::Block).collect());
        }
        Ok(self.table.parts.get().map_or(&[], Vec::as_slice))
    }

    fn scan(&self, offer: &mut impl FnMut(Row<'a>) -> Flow) -> Result<Flow> {
        self.index.spent.fetch_add(self.table.indexing_cost + 1, Ordering::Relaxed);
        for part in self.parts()? {
            self.cancel.check()?;
            if let stop @ Flow::Break(_) = part.rows().try_for_each(&mut *offer) {
                return Ok(stop);
            }
        }
        Ok(Flow::Continue(()))
    }

    /// It gives nothing if no postings lead to the rows.
    fn seek(
        &self,
        wanted: &Wanted,
        offer: &mut impl FnMut(Row<'a>) -> Flow,
    ) -> Result<Option<Flow>> {
        let Input::Stored(relation) = self.table.input else { return Ok(None) };
        let cells = wanted.iter().map(|&(column, value)| Some((column, value.as_cell()?)));
        let Some(cells) = cells.collect::<Option<SmallVec<[(usize, Cell); 4]>>>() else {
            return Ok(Some(Flow::Continue(())));
        };
        let Some(places) = self.snapshot.seek(relation, &cells)? else { return Ok(None) };
        let spend = |cost| self.index.spent.fetch_add(cost, Ordering::Relaxed);
        spend(LOOK_UP_COST + places.len() as u64);
        for place in places {
            let Some(block) = self.snapshot.block(place.block)? else { continue };
            let rows = Rows::of(block, relation);
            let part = Part::Block(rows);
            let count = place.rows.as_ref().map_or(rows.count().into(), |rows| rows.len() as u64);
            spend(LOOK_UP_COST + count);
            let flow = match place.rows {
                Some(rows) => rows.into_iter().try_for_each(|number| offer(Row { part, number })),
                None => part.rows().try_for_each(&mut *offer),
            };
            if flow.is_break() {
                return Ok(Some(flow));
            }
        }
        Ok(Some(Flow::Continue(())))
    }

    fn look_up(&self, wanted: &Wanted, offer: &mut impl FnMut(Row<'a>) -> Flow) -> Result<Flow> {
        let parts = self.parts()?;
        let index = self.index.built.get_or_init(|| self.build_index(parts));
        let value_of = |&column: &usize| wanted.iter().find(|it| it.0 == column).map(|it| it.1);
        let mut found = index.find(digest(self.indexed.iter().filter_map(value_of)));
        Ok(found.try_for_each(|id| offer(Row { part: parts[id.part as usize], number: id.row })))
    }

    fn build_index(&self, parts: &[Part]) -> HashIndex {
        HashIndex::new((0..).zip(parts).flat_map(|(position, part)| {
            part.rows().map(move |row| {
                let digest = digest(self.indexed.iter().map(|&column| row.get(column)));
                (digest, RowId { part: position, row: row.number })
            })
        }))
    }
}
