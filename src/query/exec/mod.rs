//! Runs a query within its limits: in this process, or in a child that can be killed.
//!
//! | Files | Job |
//! |---|---|
//! | `options`, `atoms`, `emit`, `source_map` | A stage of the plan to a script for the engine |
//! | `rows`, `run`, `schedule`, `threads` | The stages to the answer |
//! | `supervisor`, `meter` | The limits, and what each clause takes |
//! | `explain`, `profile`, `follows` | What is said of a query |
//! | `worker` | The child process |

mod atoms;
mod emit;
mod explain;
mod follows;
mod meter;
mod options;
mod profile;
mod rows;
mod run;
mod schedule;
mod source_map;
pub mod supervisor;
mod threads;
pub mod worker;

use serde::{Deserialize, Serialize};

use super::plan::Linker;
use super::syntax::{ENTRY, HeadItem};
use super::{Argument, Library, Query, lint};
use crate::error::Result;
use crate::reach::LazyReach;
use crate::store::{Snapshot, Table};
use follows::Follows;
use rows::Linked;
use supervisor::Supervisor;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wanted {
    Rows,
    RowsAndProfile,
    /// It is not run.
    Plan,
}

#[derive(Debug, Default, Serialize, Deserialize)]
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
    /// The plan or the profile, if one is wanted.
    pub plan_or_profile: String,
}

/// What a query runs on.
pub struct Context<'a> {
    pub snapshot: &'a Snapshot,
    pub library: &'a Library,
    pub reach: &'a LazyReach,
    pub supervisor: &'a Supervisor,
}

impl Query {
    /// The titles of the answer's columns.
    pub(crate) fn titles(&self) -> Vec<String> {
        self.definition(ENTRY).head.iter().map(HeadItem::title).collect()
    }

    #[tracing::instrument(level = "debug", name = "query", skip_all, fields(origin = self.origin()))]
    pub(crate) fn evaluate(
        &self,
        context: &Context,
        arguments: &[(String, Argument)],
        wanted: Wanted,
    ) -> Result<Answer> {
        let supervisor = context.supervisor;
        let profile = || profile::profile(self, supervisor.costs());
        let afterword = || match wanted {
            Wanted::RowsAndProfile => format!("\n\n{}", profile().trim_end()),
            Wanted::Rows | Wanted::Plan => String::new(),
        };
        let job = || {
            let mut answer = Answer::default();
            let linked = supervisor.charge(|| self.link(context, arguments, &mut answer))?;
            if wanted == Wanted::Plan {
                answer.plan_or_profile = linked.explain(context)?;
                return Ok(answer);
            }
            let (table, follows) = linked.rows(context)?;
            answer.table = self.titled(table);
            answer.follows = follows;
            if wanted == Wanted::RowsAndProfile {
                answer.plan_or_profile = profile();
            }
            Ok(answer)
        };
        supervisor.run_query(job, afterword)
    }

    /// Fills in all of `answer` that does not come from the rows.
    #[tracing::instrument(level = "debug", skip_all)]
    fn link(
        &self,
        context: &Context,
        given: &[(String, Argument)],
        answer: &mut Answer,
    ) -> Result<Linked> {
        let mut linker = Linker::new(context.snapshot, context.library);
        let entry = linker.link(self, given)?;
        answer.warnings = lint::lint(&linker)?;
        answer.subjects = linker.subjects();
        answer.arguments = linker.named_arguments();
        let bounds = linker.bounds()?;
        let finish = options::finish(self, (&linker.program, entry), bounds, context.supervisor)?;
        Ok(Linked { program: linker.program, entry, finish })
    }

    /// A constant's or an algorithm's head may be left empty.
    fn titled(&self, Table { columns, rows }: Table) -> Table {
        let mut titles = self.titles();
        titles.extend((titles.len()..columns.len()).map(|position| format!("_{position}")));
        Table { columns: titles, rows }
    }
}
