//! Which web frameworks a list of routes may lack.

use serde::Deserialize;

use crate::analysis::Analysis;
use crate::analysis::values::has_column;
use crate::error::Result;
use crate::store::Table;

/// A row of `frameworks`.
#[derive(Deserialize)]
pub struct Framework {
    pub name: String,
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
        let note = |Framework { name, file, line, .. }| {
            format!(
                "the routes of {name} are not read, and {file}:{line} imports it; \
                 a file in .codalog/queries can add them"
            )
        };
        Ok(self.frameworks_without_routes()?.into_iter().map(note).collect())
    }

    pub(crate) fn frameworks_without_routes(&self) -> Result<Vec<Framework>> {
        let mut frameworks: Vec<Framework> = self.rows("frameworks", &[])?;
        frameworks.retain(|it| !it.is_read && !self.library.has_addition_for(&it.package));
        Ok(frameworks)
    }
}
