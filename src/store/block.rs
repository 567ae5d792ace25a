//! The rows that one file contributes to all relations, as bytes that are read in offset.
//!
//! A block is the row count of each relation, then the rows, then a heap. Every cell is four
//! bytes: a small value itself, or the offset in the heap of a text or an id, each kept once.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};
use serde::{Deserialize, Serialize};

use super::schema::{self, Access, Kind, Relation};
use super::{Value, as_integer};

const NULL: u32 = u32::MAX;
const WORD: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cell<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Text(&'a str),
    /// The bits of a float.
    Float(u64),
    /// Floats of 32 bits, as bytes.
    Vector(&'a [u8]),
}

impl<'a> Cell<'a> {
    /// Empty if it is no text.
    pub fn text(self) -> &'a str {
        self.as_text().unwrap_or_default()
    }

    pub fn is_true(self) -> bool {
        self == Self::Bool(true)
    }

    pub fn as_text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_number(self) -> Option<i64> {
        if let Self::Int(number) = self { Some(number) } else { None }
    }

    /// Zero if it is no integer.
    pub fn number(self) -> i64 {
        self.as_number().unwrap_or_default()
    }
}

pub fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl From<bool> for Cell<'_> {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<u32> for Cell<'_> {
    fn from(number: u32) -> Self {
        Self::Int(number.into())
    }
}

impl From<i64> for Cell<'_> {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

/// A whole number is an integer, so that it joins with one.
impl From<f64> for Cell<'_> {
    fn from(float: f64) -> Self {
        as_integer(float).map_or(Self::Float(float.to_bits()), Self::Int)
    }
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl From<Cell<'_>> for Value {
    fn from(cell: Cell) -> Self {
        match cell {
            Cell::Null => Self::Null,
            Cell::Bool(flag) => flag.into(),
            Cell::Int(number) => number.into(),
            Cell::Text(text) => text.into(),
            Cell::Float(bits) => f64::from_bits(bits).into(),
            Cell::Vector(bytes) => floats(bytes).into(),
        }
    }
}

/// Names a block, by the path of its file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BlockKey(pub [u8; 8]);

impl BlockKey {
    pub fn of(path: &str) -> Self {
        let mut key = [0; 8];
        key.copy_from_slice(&blake3::hash(path.as_bytes()).as_bytes()[..8]);
        Self(key)
    }
}

/// What the postings of one value in one column are filed under. Readers check each row they get.
pub fn term(relation: &Relation, column: usize, value: Cell) -> u64 {
    let mut hasher = FxHasher::default();
    (value, relation.number, column).hash(&mut hasher);
    hasher.finish()
}

#[derive(Debug, Clone, Hash, Serialize, Deserialize)]
pub struct Block {
    pub(super) key: BlockKey,
    pub(super) bytes: Vec<u8>,
}

impl Block {
    /// Rows that are computed for one query. Each is an array, in the order of the schema.
    pub fn of_rows(name: &str, rows: &[Value]) -> Self {
        let relation = schema::relation(name);
        let values = rows.iter().filter_map(Value::as_array).flatten();
        let values = Vec::from_iter(values.map(|value| (value, vector_bytes(value))));
        let mut block = BlockBuilder::default();
        for row in values.chunks(relation.columns.len()) {
            let cells = relation.columns.iter().zip(row);
            let cells = cells
                .map(|(column, (value, bytes))| (column.name, as_cell(column.kind, value, bytes)));
            block.push(relation, &Vec::from_iter(cells));
        }
        // No file has such a path.
        block.finish(&format!("/{name}"))
    }
}

/// Empty unless `value` is an array.
fn vector_bytes(value: &Value) -> Vec<u8> {
    let items = value.as_array().into_iter().flatten();
    items.flat_map(|item| (item.as_f64().unwrap_or(0.0) as f32).to_le_bytes()).collect()
}

fn as_cell<'a>(kind: Kind, value: &'a Value, vector_bytes: &'a [u8]) -> Cell<'a> {
    match kind {
        Kind::Text => value.as_str().into(),
        Kind::Int | Kind::Id => value.as_i64().into(),
        Kind::Bool => value.as_bool().into(),
        Kind::Float => value.as_f64().map_or(Cell::Null, |float| Cell::Float(float.to_bits())),
        Kind::Vector => Cell::Vector(vector_bytes),
    }
}

pub struct BlockBuilder<'a> {
    cells: Vec<Vec<u32>>,
    heap: Vec<u8>,
    offsets: FxHashMap<Cell<'a>, u32>,
}

impl Default for BlockBuilder<'_> {
    fn default() -> Self {
        Self {
            cells: vec![Vec::new(); schema::all().len()],
            heap: Vec::new(),
            offsets: FxHashMap::default(),
        }
    }
}

impl<'a> BlockBuilder<'a> {
    /// Adds a row that names every column, in the order of the schema.
    pub fn push(&mut self, relation: &Relation, row: &[(&str, Cell<'a>)]) {
        let names = relation.columns.iter().map(|column| column.name);
        debug_assert!(
            names.eq(row.iter().map(|(name, _)| name.trim_start_matches("r#"))),
            "{}",
            relation.name
        );
        for (column, &(_, cell)) in relation.columns.iter().zip(row) {
            let word = match cell {
                Cell::Null => NULL,
                Cell::Bool(flag) => flag.into(),
                Cell::Int(number) if column.kind == Kind::Int => number as u32,
                _ => self.intern(cell),
            };
            self.cells[relation.number].push(word);
        }
    }

    /// The offset of a value in the heap.
    fn intern(&mut self, cell: Cell<'a>) -> u32 {
        *self.offsets.entry(cell).or_insert_with(|| {
            let offset = self.heap.len() as u32;
            let mut sized = |bytes: &[u8]| {
                self.heap.extend((bytes.len() as u32).to_le_bytes());
                self.heap.extend(bytes);
            };
            match cell {
                Cell::Int(id) => self.heap.extend(id.to_le_bytes()),
                Cell::Float(bits) => self.heap.extend(bits.to_le_bytes()),
                Cell::Text(text) => sized(text.as_bytes()),
                Cell::Vector(bytes) => sized(bytes),
                Cell::Null | Cell::Bool(_) => {}
            }
            offset
        })
    }

    pub fn finish(self, path: &str) -> Block {
        let tables = schema::all().iter().zip(&self.cells);
        let counts = tables.map(|(relation, cells)| (cells.len() / relation.columns.len()) as u32);
        let words = self.cells.iter().map(|cells| 1 + cells.len()).sum::<usize>();
        let mut bytes = Vec::with_capacity(WORD * words + self.heap.len());
        for word in counts.chain(self.cells.iter().flatten().copied()) {
            bytes.extend(word.to_le_bytes());
        }
        bytes.extend(self.heap);
        Block { key: BlockKey::of(path), bytes }
    }
}

/// The rows of one relation in one block.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    relation: &'static Relation,
    cells: &'a [u8],
    heap: &'a [u8],
}

/// Nearly all texts are short and ASCII, and for those the full check costs several times as much.
#[inline]
fn as_text(bytes: &[u8]) -> Option<&str> {
    if bytes.is_ascii() {
        // SAFETY: ASCII is UTF-8.
        return Some(unsafe { str::from_utf8_unchecked(bytes) });
    }
    str::from_utf8(bytes).ok()
}

#[inline]
fn bytes_at<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

#[inline]
fn word_at(bytes: &[u8], at: usize) -> Option<u32> {
    bytes_at(bytes, at).map(u32::from_le_bytes)
}

impl<'a> Rows<'a> {
    pub fn of(block: &'a [u8], relation: &'static Relation) -> Self {
        let mut end = WORD * schema::all().len();
        let mut range = 0..0;
        for other in schema::all() {
            let count = word_at(block, WORD * other.number).unwrap_or(0) as usize;
            let start = end;
            end += WORD * count * other.columns.len();
            if other.number == relation.number {
                range = start..end;
            }
        }
        let cells = block.get(range);
        let heap = block.get(end..);
        Self { relation, cells: cells.unwrap_or_default(), heap: heap.unwrap_or_default() }
    }

    pub fn count(&self) -> u32 {
        (self.cells.len() / WORD / self.relation.columns.len()) as u32
    }

    #[inline]
    pub fn cells<const N: usize>(&self, row: u32, columns: &[usize; N]) -> [Cell<'a>; N] {
        let mut cells = [Cell::Null; N];
        for (cell, &column) in cells.iter_mut().zip(columns) {
            *cell = self.cell(row, column);
        }
        cells
    }

    #[inline(always)]
    pub fn cell(&self, row: u32, column: usize) -> Cell<'a> {
        let at = WORD * (row as usize * self.relation.columns.len() + column);
        let Some(word) = word_at(self.cells, at).filter(|&word| word != NULL) else {
            return Cell::Null;
        };
        let offset = word as usize;
        let sized = || self.heap.get(offset + WORD..)?.get(..word_at(self.heap, offset)? as usize);
        match self.relation.columns[column].kind {
            Kind::Bool => Cell::Bool(word != 0),
            Kind::Int => word.into(),
            Kind::Id => bytes_at(self.heap, offset).map(i64::from_le_bytes).into(),
            Kind::Float => bytes_at(self.heap, offset).map(f64::from_le_bytes).into(),
            Kind::Text => sized().and_then(as_text).into(),
            Kind::Vector => sized().map_or(Cell::Null, Cell::Vector),
        }
    }
}

/// The term and the row of each indexed cell of a block that is not null.
pub fn postings(block: &[u8]) -> Vec<(u64, u32)> {
    let mut postings = Vec::new();
    for relation in schema::all() {
        let rows = Rows::of(block, relation);
        let columns = relation.columns.iter().enumerate();
        for (column, _) in columns.filter(|(_, column)| column.access <= Access::Indexed) {
            let cells = (0..rows.count()).map(|row| (rows.cell(row, column), row));
            let present = cells.filter(|(cell, _)| *cell != Cell::Null);
            postings.extend(present.map(|(cell, row)| (term(relation, column, cell), row)));
        }
    }
    postings
}
