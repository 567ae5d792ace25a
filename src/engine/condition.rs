//! Conditions on one value, which a view tests before the engine sees the row.
//!
//! Each gives what the engine's function does, on the values for which that cannot fail.

use std::fmt;
use std::sync::Arc;

use cozo::DataValue;
use regex::Regex;
use rustc_hash::FxHashSet;

use super::{Datum, Input, numbers};
use crate::store::schema::Kind;
use crate::store::{Cell, Value};

/// A null, a Boolean, a number or a text.
#[derive(Debug, Clone, PartialEq)]
pub struct Constant(DataValue);

impl Constant {
    pub fn new(value: &Value) -> Option<Self> {
        if value.is_array() || value.is_object() {
            return None;
        }
        let mut value = DataValue::from(value);
        numbers::normalize_value(&mut value);
        Some(Self(value))
    }

    pub fn datum(&self) -> Datum<'_> {
        Datum::of(&self.0)
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Constants {
    numbers: FxHashSet<i64>,
    texts: FxHashSet<String>,
    others: Vec<Constant>,
}

impl Constants {
    fn contains(&self, datum: Datum) -> bool {
        match datum {
            Datum::Cell(Cell::Int(number)) => self.numbers.contains(&number),
            Datum::Cell(Cell::Text(text)) => self.texts.contains(text),
            _ => self.others.iter().any(|other| other.datum() == datum),
        }
    }

    pub fn count(&self) -> usize {
        self.numbers.len() + self.texts.len() + self.others.len()
    }
}

#[derive(Debug, Clone)]
pub struct Pattern(Regex);

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum ValueCondition {
    Is(Constant),
    Among(Arc<Constants>),
    StartsWith(String),
    EndsWith(String),
    Includes(String),
    Matches(Pattern),
    Below(f64),
    Above(f64),
}

impl ValueCondition {
    pub fn among(values: &[Value]) -> Option<Self> {
        let mut constants = Constants::default();
        for value in values {
            let constant = Constant::new(value)?;
            match constant.datum() {
                Datum::Cell(Cell::Int(number)) => drop(constants.numbers.insert(number)),
                Datum::Cell(Cell::Text(text)) => drop(constants.texts.insert(text.to_owned())),
                _ => constants.others.push(constant),
            }
        }
        Some(Self::Among(constants.into()))
    }

    /// There is none for a pattern that is not valid. The engine says why.
    pub fn matches(pattern: &str) -> Option<Self> {
        Some(Self::Matches(Pattern(Regex::new(pattern).ok()?)))
    }
}

/// A condition that must hold, or must not.
#[derive(Debug, Clone, PartialEq)]
pub struct Test {
    pub condition: ValueCondition,
    pub holds: bool,
}

impl From<ValueCondition> for Test {
    fn from(condition: ValueCondition) -> Self {
        Self { condition, holds: true }
    }
}

impl Test {
    pub fn negated(self) -> Self {
        Self { holds: !self.holds, ..self }
    }

    /// Whether this column has only values on which the engine's function cannot fail.
    pub fn suits(&self, input: Input, column: usize) -> bool {
        let needed = match self.condition {
            ValueCondition::Is(_) | ValueCondition::Among(_) => return true,
            ValueCondition::Below(_) | ValueCondition::Above(_) => Kind::Int,
            _ => Kind::Text,
        };
        let Input::Stored(relation) = input else { return false };
        let column = &relation.columns[column];
        column.kind == needed && !column.is_nullable()
    }

    /// The one value that passes, if there is just one.
    pub fn only_value(&self) -> Option<&Constant> {
        match &self.condition {
            ValueCondition::Is(constant) if self.holds => Some(constant),
            _ => None,
        }
    }

    /// The least integer that fails, if all below it pass and none above it.
    pub fn upper_bound(&self) -> Option<i64> {
        match (&self.condition, self.holds) {
            (ValueCondition::Below(bound), true) => Some(bound.ceil() as i64),
            (ValueCondition::Above(bound), false) => Some((bound.floor() as i64).saturating_add(1)),
            _ => None,
        }
    }

    pub(super) fn passes(&self, datum: Datum) -> bool {
        let cell = datum.as_cell().unwrap_or(Cell::Null);
        let is_met = match &self.condition {
            ValueCondition::Is(constant) => constant.datum() == datum,
            ValueCondition::Among(constants) => constants.contains(datum),
            ValueCondition::StartsWith(start) => cell.text().starts_with(start),
            ValueCondition::EndsWith(end) => cell.text().ends_with(end),
            ValueCondition::Includes(part) => cell.text().contains(part),
            ValueCondition::Matches(Pattern(regex)) => regex.is_match(cell.text()),
            ValueCondition::Below(bound) => (cell.number() as f64) < *bound,
            ValueCondition::Above(bound) => (cell.number() as f64) > *bound,
        };
        is_met == self.holds
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if !self.holds {
            f.write_str("not ")?;
        }
        match &self.condition {
            ValueCondition::Is(Constant(value)) => write!(f, "{value}"),
            ValueCondition::Among(constants) => write!(f, "one of {}", constants.count()),
            ValueCondition::StartsWith(start) => write!(f, "starting with {start:?}"),
            ValueCondition::EndsWith(end) => write!(f, "ending with {end:?}"),
            ValueCondition::Includes(part) => write!(f, "including {part:?}"),
            ValueCondition::Matches(Pattern(regex)) => write!(f, "matching {:?}", regex.as_str()),
            ValueCondition::Below(bound) => write!(f, "below {bound}"),
            ValueCondition::Above(bound) => write!(f, "above {bound}"),
        }
    }
}
