//! A table for programs: JSON, CSV or TSV.

use crate::analysis::plain;
use crate::error::{Error, Result};
use crate::store::{Table, Value};

/// One array, with a row on each line.
pub fn json(table: &Table) -> String {
    let rows: Vec<String> = table.objects().map(|object| format!("\n{object}")).collect();
    format!("[{}{}]\n", rows.join(","), if rows.is_empty() { "" } else { "\n" })
}

/// A spreadsheet would run text that starts like a formula, unless an apostrophe comes first.
fn inert(value: &Value) -> String {
    match value {
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => {
            format!("'{text}")
        }
        _ => plain(value).into(),
    }
}

pub fn separated(table: &Table, delimiter: u8) -> Result<String> {
    let bytes = write_separated(table, delimiter).ok();
    let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
    text.ok_or_else(|| Error::Argument("these rows cannot be written as CSV".to_owned()))
}

fn write_separated(table: &Table, delimiter: u8) -> csv::Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    writer.write_record(&table.columns)?;
    for row in &table.rows {
        writer.write_record(row.iter().map(inert))?;
    }
    Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
}
