//! A value in a row, wherever that row is kept.

use std::cmp::Ordering;

use cozo::{DataValue, Num};

use crate::store::{Cell, floats};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Datum<'a> {
    Cell(Cell<'a>),
    /// A list, or another value that only a query can make.
    Compound(&'a DataValue),
}

impl<'a> Datum<'a> {
    pub(super) fn of(value: &'a DataValue) -> Self {
        Self::Cell(match value {
            DataValue::Null => Cell::Null,
            DataValue::Bool(flag) => Cell::Bool(*flag),
            DataValue::Num(Num::Int(number)) => Cell::Int(*number),
            DataValue::Num(Num::Float(float)) => Cell::from(*float),
            DataValue::Str(text) => Cell::Text(text),
            _ => return Self::Compound(value),
        })
    }

    pub(super) fn to_value(self) -> DataValue {
        match self {
            Self::Cell(Cell::Null) => DataValue::Null,
            Self::Cell(Cell::Bool(flag)) => flag.into(),
            Self::Cell(Cell::Int(number)) => number.into(),
            Self::Cell(Cell::Text(text)) => text.into(),
            Self::Cell(Cell::Float(bits)) => f64::from_bits(bits).into(),
            Self::Cell(Cell::Vector(bytes)) => {
                DataValue::Vec(cozo::Vector::F32(floats(bytes).into()))
            }
            Self::Compound(value) => value.clone(),
        }
    }

    pub fn as_cell(self) -> Option<Cell<'a>> {
        if let Self::Cell(cell) = self { Some(cell) } else { None }
    }

    pub fn as_number(self) -> Option<i64> {
        self.as_cell()?.as_number()
    }
}

impl<'a, T: Into<Cell<'a>>> From<T> for Datum<'a> {
    fn from(value: T) -> Self {
        Self::Cell(value.into())
    }
}

/// The order in which the engine sorts.
impl Ord for Datum<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Cell(Cell::Int(a)), Self::Cell(Cell::Int(b))) => a.cmp(b),
            (Self::Cell(Cell::Text(a)), Self::Cell(Cell::Text(b))) => a.cmp(b),
            (Self::Compound(a), Self::Compound(b)) => a.cmp(b),
            _ => self.to_value().cmp(&other.to_value()),
        }
    }
}

impl PartialOrd for Datum<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
