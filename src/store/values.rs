//! Values and rows as callers get them.

use serde::{Deserialize, Serialize};

/// A value in a query's parameters or in its answer.
pub type Value = serde_json::Value;

/// Below this, a float holds every integer exactly.
pub const EXACT_BELOW: i64 = 1 << 53;

/// The integer that `float` is, if it is one.
pub fn as_integer(float: f64) -> Option<i64> {
    (float.fract() == 0.0 && float.abs() < EXACT_BELOW as f64).then_some(float as i64)
}

/// The rows of an answer, under the titles of its columns.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
}

impl Table {
    /// Each row, keyed by column.
    pub fn objects(&self) -> impl Iterator<Item = Value> {
        self.rows.iter().map(|row| self.columns.iter().zip(row.iter().cloned()).collect())
    }

    /// Takes out the column with this title, if there is one.
    pub(crate) fn remove(&mut self, title: &str) {
        if let Some(position) = self.columns.iter().position(|column| column == title) {
            self.columns.remove(position);
            for row in &mut self.rows {
                row.remove(position);
            }
        }
    }
}
