//! The rows of a rule that is complete.

use std::hash::{Hash, Hasher};

use cozo::DataValue;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Datum, numbers};
use crate::store::Cell;

#[derive(Debug, Default)]
pub struct Derived {
    width: usize,
    count: u32,
    /// The values, row after row.
    slots: Vec<Slot>,
    texts: String,
    compounds: Vec<DataValue>,
}

#[derive(Debug, Clone, Copy)]
enum Slot {
    Null,
    Bool(bool),
    Int(i64),
    Float(u64),
    Text { start: usize, length: u32 },
    Compound(usize),
}

impl Derived {
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// Takes over what a script has given.
    pub(super) fn of_tuples(width: usize, tuples: Vec<Vec<DataValue>>) -> Self {
        let mut derived = Self::new(width);
        derived.slots.reserve_exact(width * tuples.len());
        for mut tuple in tuples {
            for value in &mut tuple {
                numbers::normalize_value(value);
            }
            derived.push(tuple.iter().map(Datum::of));
        }
        derived
    }

    /// `row` has a value for each column.
    pub fn push<'a>(&mut self, row: impl IntoIterator<Item = Datum<'a>>) {
        for datum in row {
            let slot = self.keep(datum);
            self.slots.push(slot);
        }
        self.count += 1;
        debug_assert_eq!(self.slots.len(), self.width * self.count as usize);
    }

    fn keep(&mut self, datum: Datum) -> Slot {
        match datum {
            Datum::Cell(Cell::Null) => Slot::Null,
            Datum::Cell(Cell::Bool(flag)) => Slot::Bool(flag),
            Datum::Cell(Cell::Int(number)) => Slot::Int(number),
            Datum::Cell(Cell::Float(bits)) => Slot::Float(bits),
            Datum::Cell(Cell::Text(text)) => {
                let start = self.texts.len();
                self.texts.push_str(text);
                Slot::Text { start, length: text.len() as u32 }
            }
            Datum::Cell(Cell::Vector(_)) | Datum::Compound(_) => {
                self.compounds.push(datum.to_value());
                Slot::Compound(self.compounds.len() - 1)
            }
        }
    }

    /// Each row once, where it first stood.
    #[expect(clippy::mutable_key_type, reason = "a regex value has a cache, which is not hashed")]
    pub fn distinct(self) -> Self {
        let mut seen = FxHashSet::with_capacity_and_hasher(self.count as usize, FxBuildHasher);
        let kept = Vec::from_iter((0..self.count).filter(|&row| seen.insert(RowOf(&self, row))));
        drop(seen);
        self.rearranged(&kept)
    }

    /// In the order in which the engine gives a rule's rows.
    pub fn sorted(self) -> Self {
        // Most rules start with an id, which then decides nearly every comparison.
        let lead = |row| self.row(row).next().and_then(Datum::as_number);
        let mut order = Vec::from_iter((0..self.count).map(|row| (lead(row), row)));
        order.sort_unstable_by(|a, b| match (a.0, b.0) {
            (Some(left), Some(right)) if left != right => left.cmp(&right),
            _ => self.row(a.1).cmp(self.row(b.1)),
        });
        self.rearranged(&Vec::from_iter(order.into_iter().map(|(_, row)| row)))
    }

    fn rearranged(self, rows: &[u32]) -> Self {
        let mut slots = Vec::with_capacity(self.width * rows.len());
        for &row in rows {
            slots.extend_from_slice(&self.slots[row as usize * self.width..][..self.width]);
        }
        Self { count: rows.len() as u32, slots, ..self }
    }

    /// With how many rows, itself included, a row shares its value in `column`, going by a sample.
    #[expect(clippy::mutable_key_type, reason = "a regex value has a cache, which is not hashed")]
    pub fn fan_out(&self, column: usize) -> f64 {
        const SAMPLE: u32 = 256;
        let mut seen = FxHashMap::<Datum, f64>::default();
        let mut size = 0.0;
        let mut equal_pairs = 0.0;
        for row in (0..self.count).step_by((self.count / SAMPLE).max(1) as usize) {
            let earlier = seen.entry(self.get(row, column)).or_default();
            equal_pairs += *earlier;
            *earlier += 1.0;
            size += 1.0;
        }
        let pairs = f64::max(size * (size - 1.0) / 2.0, 1.0);
        1.0 + f64::from(self.count.saturating_sub(1)) * equal_pairs / pairs
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    #[inline]
    pub fn get(&self, row: u32, column: usize) -> Datum<'_> {
        Datum::Cell(match self.slots[row as usize * self.width + column] {
            Slot::Null => Cell::Null,
            Slot::Bool(flag) => Cell::Bool(flag),
            Slot::Int(number) => Cell::Int(number),
            Slot::Float(bits) => Cell::Float(bits),
            Slot::Text { start, length } => Cell::Text(&self.texts[start..start + length as usize]),
            Slot::Compound(position) => return Datum::Compound(&self.compounds[position]),
        })
    }

    fn row(&self, row: u32) -> impl Iterator<Item = Datum<'_>> {
        (0..self.width).map(move |column| self.get(row, column))
    }
}

/// A row, compared by its values.
struct RowOf<'a>(&'a Derived, u32);

impl PartialEq for RowOf<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.row(self.1).eq(other.0.row(other.1))
    }
}

impl Eq for RowOf<'_> {}

impl Hash for RowOf<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for datum in self.0.row(self.1) {
            datum.hash(state);
        }
    }
}
