//! Makes tables, and reads the values in them.

use std::borrow::Cow;

use crate::store::{Table, Value};

pub fn table(columns: &[&str], rows: Vec<Vec<Value>>) -> Table {
    Table { columns: columns.iter().map(|&title| title.to_owned()).collect(), rows }
}

/// The value in one row under a column's title, or null if there is no such column.
pub fn cell<'a>(table: &Table, row: &'a [Value], title: &str) -> &'a Value {
    let position = table.columns.iter().position(|column| column == title);
    position.map_or(&Value::Null, |position| &row[position])
}

pub fn has_column(table: &Table, title: &str) -> bool {
    table.columns.iter().any(|column| column == title)
}

/// A value as people write it: text without quotes, and nothing for null.
pub fn plain(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        other => other.to_string().into(),
    }
}

/// To three decimals.
pub fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}
