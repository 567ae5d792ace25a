//! Which web frameworks a list of routes may lack.

use serde::Deserialize;

use crate::analysis::Analysis;
use crate::analysis::values::has_column;
use crate::error::Result;
use crate::store::Table;

/// A row of `frameworks`.
#[derive(Deserialize)]
struct Framework {
    name: String,
    is_read: bool,
    file: String,
    line: u32,
    package: String,
}

impl Analysis {
    /// A note for each, if `table` lists routes.
    pub(crate) fn unread_frameworks(&self, table: &Table) -> Result<Vec<String>> {
        if !has_column(table, "route") || !has_column(table, "handler") {
            return Ok(Vec::new());
        }
        let mut notes = Vec::new();
        for Framework { name, is_read, file, line, package } in self.rows("frameworks", &[])? {
            if !is_read && !self.library.has_addition_for(&package) {
                notes.push(format!(
                    "the routes of {name} are not read, and {file}:{line} imports it; \
                     a file in .codalog/queries can add them"
                ));
            }
        }
        Ok(notes)
    }
}
