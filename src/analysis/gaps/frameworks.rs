//! Which routes an answer about routes or requests may lack.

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

/// A row of `unread-routes`.
#[derive(Deserialize)]
struct UnreadRoutes {
    prefix: String,
    source: String,
    file: String,
    line: u32,
}

impl Analysis {
    /// A note for each framework that is not read, if `table` lists routes or requests.
    pub(crate) fn unread_frameworks(&self, table: &Table) -> Result<Vec<String>> {
        let has_columns = |titles: [&str; 2]| titles.iter().all(|it| has_column(table, it));
        if !has_columns(["route", "handler"]) && !has_columns(["method", "url"]) {
            return Ok(Vec::new());
        }
        let note = |Framework { name, file, line, .. }| {
            format!(
                "the routes of {name} are not read, and {file}:{line} imports it; \
                 a file in .codalog/queries can add them"
            )
        };
        let notes = self.frameworks_without_routes()?.into_iter().map(note);
        Ok(notes.chain(self.note_of_unread_routes()?).collect())
    }

    pub(crate) fn frameworks_without_routes(&self) -> Result<Vec<Framework>> {
        let mut frameworks: Vec<Framework> = self.rows("frameworks", &[])?;
        frameworks.retain(|it| !it.is_read && !self.library.has_addition_for(&it.package));
        Ok(frameworks)
    }

    fn note_of_unread_routes(&self) -> Result<Option<String>> {
        if !self.library.has_additions("unread_routes", self.snapshot())? {
            return Ok(None);
        }
        let all: Vec<UnreadRoutes> = self.rows("unread-routes", &[])?;
        Ok(all.first().map(|UnreadRoutes { prefix, source, file, line }| {
            let others = match all.len() - 1 {
                0 => String::new(),
                count => format!(", and {count} more like it"),
            };
            format!(
                "routes under {prefix} are not read: {file}:{line} takes them from {source}, \
                 which is not in the project{others}"
            )
        }))
    }
}
