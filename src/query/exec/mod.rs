//! Compiles a query to the engine's script, and runs it: here, or in a child process with limits.

mod emit;
pub mod memory;
mod source_map;
pub mod worker;

use serde::{Deserialize, Serialize};

use super::plan::{Linker, plan};
use super::syntax::{ENTRY, HeadItem};
use super::{Argument, Library, Query, lint};
use crate::error::Result;
use crate::index::on_workers;
use crate::store::{Snapshot, Table};
use emit::{Compiled, Follows, emit};

#[derive(Debug, Serialize, Deserialize)]
pub struct Answer {
    pub table: Table,
    /// The value of each of the query's own parameters.
    pub arguments: Vec<(String, Argument)>,
    /// The symbols that parameters name, also those of the saved queries that it uses.
    pub subjects: Vec<i64>,
    pub follows: Follows,
    /// The names and paths that the query spells out, and that match nothing in the index. Each
    /// text shows its place, with the query's file, as an error does.
    pub warnings: Vec<String>,
}

impl Query {
    /// The titles of the answer's columns.
    pub(crate) fn titles(&self) -> Vec<String> {
        self.definition(ENTRY).head.iter().map(HeadItem::title).collect()
    }

    pub(crate) fn run(
        &self,
        snapshot: &Snapshot,
        library: &Library,
        arguments: &[(String, Argument)],
    ) -> Result<Answer> {
        on_workers(|| {
            let (compiled, mut answer) = self.compile(snapshot, library, arguments)?;
            let Table { columns, rows } = snapshot
                .run(&compiled.script)
                .map_err(|error| compiled.source_map.locate(error))?;
            // A constant's or an algorithm's head may be left empty.
            if answer.table.columns.is_empty() {
                answer.table.columns = columns;
            }
            answer.table.rows = rows;
            Ok(answer)
        })
    }

    /// The script that the engine would run, after a comment that says what each view is.
    pub(crate) fn explain(
        &self,
        snapshot: &Snapshot,
        library: &Library,
        arguments: &[(String, Argument)],
    ) -> Result<String> {
        let (Compiled { script, .. }, _) =
            on_workers(|| self.compile(snapshot, library, arguments))?;
        let mut legend = String::new();
        for (number, view) in script.views.iter().enumerate() {
            let relation = view.relation;
            let columns =
                Vec::from_iter(view.columns.iter().map(|&column| relation.columns[column].name));
            legend += &format!("# v{number} is {}{{{}}}\n", relation.name, columns.join(", "));
        }
        Ok(legend + script.text.as_str())
    }

    /// The script, and the answer without its rows.
    fn compile(
        &self,
        snapshot: &Snapshot,
        library: &Library,
        given: &[(String, Argument)],
    ) -> Result<(Compiled, Answer)> {
        let mut linker = Linker::new(snapshot, library);
        let entry = linker.link(self, given)?;
        let warnings = lint::lint(&linker)?;
        let bounds = linker.bounds()?;
        let subjects = linker.subjects();
        let arguments = linker.named_arguments();

        let (program, answer) = plan(snapshot, linker.program, entry)?;
        let compiled = emit(self, &program, answer, &bounds)?;
        let table = Table { columns: self.titles(), rows: Vec::new() };
        let follows = compiled.follows;
        Ok((compiled, Answer { table, arguments, subjects, follows, warnings }))
    }
}
