//! Puts names and places where an answer has ids, which are for other queries and for programs.

use super::Analysis;
use super::values::has_column;
use crate::error::Result;
use crate::query::naming::{self, Named};
use crate::store::{Table, Value};

/// With one of these columns, a row already says which symbol it is about.
const TELLING: [&str; 3] = ["file", "qualified", "definition"];

impl Analysis {
    pub(crate) fn make_readable(&self, table: &mut Table) -> Result<()> {
        if has_column(table, "file") {
            self.name_callers(table)?;
        }
        if table.columns.len() > 1 {
            if !TELLING.iter().any(|title| has_column(table, title)) {
                self.add_places(table)?;
            }
            table.remove("id");
        }
        Ok(())
    }

    fn name_callers(&self, table: &mut Table) -> Result<()> {
        let Some(column) = position(table, "caller") else { return Ok(()) };
        for row in &mut table.rows {
            if let Some(named) = self.symbol_with_id(&row[column])? {
                row[column] = named.qualified.into();
            }
        }
        Ok(())
    }

    /// Also puts the rows in the order of those places.
    fn add_places(&self, table: &mut Table) -> Result<()> {
        let Some(column) = position(table, "id") else { return Ok(()) };
        let mut placed = Vec::new();
        for row in std::mem::take(&mut table.rows) {
            placed.push((self.symbol_with_id(&row[column])?, row));
        }
        placed.sort_by(|a, b| a.0.cmp(&b.0));
        for (named, mut row) in placed {
            let place: Option<[Value; 3]> =
                named.map(|it| [it.qualified.into(), it.file.into(), it.line.into()]);
            row.extend(place.unwrap_or_default());
            table.rows.push(row);
        }
        table.columns.extend(["qualified", "file", "line"].map(str::to_owned));
        Ok(())
    }

    fn symbol_with_id(&self, id: &Value) -> Result<Option<Named>> {
        id.as_i64().map_or(Ok(None), |id| naming::by_id(self.snapshot(), id))
    }
}

fn position(table: &Table, title: &str) -> Option<usize> {
    table.columns.iter().position(|column| column == title)
}
