//! Runs a query: a built-in one in this process, and any other in a worker that can be stopped.

use serde::de::DeserializeOwned;

use super::gaps::Caveats;
use super::{Analysis, Doubt};
use crate::error::{Error, Result};
use crate::query::worker::{Outcome, Task};
use crate::query::{Answer, Argument, Library, Query};
use crate::store::{Table, Value};

/// The rows of an answer, and what they may lack.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    pub table: Table,
    pub doubt: Doubt,
    /// The one of the notes that tells of `doubt`.
    pub(crate) doubt_note: Option<String>,
    /// The symbols that the parameters name.
    pub(crate) subjects: Vec<i64>,
    notes: Vec<String>,
}

impl Report {
    pub(super) fn new(table: Table, subjects: Vec<i64>) -> Self {
        Self { table, doubt: Doubt::default(), doubt_note: None, subjects, notes: Vec::new() }
    }

    /// What a reader must know besides the rows.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.notes.iter().cloned()
    }

    pub(crate) fn rows<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        typed(self.table.objects())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Rows,
    Plan,
}

impl Analysis {
    pub fn ask(&self, query: &Query, arguments: &[(String, Argument)]) -> Result<Report> {
        let answer = self.answer(query, arguments)?;
        let Caveats { doubt, doubt_note, accounts } = self.caveats(query, &answer)?;
        let mut notes = answer.warnings;
        notes.append(&mut self.notes());
        notes.extend(doubt_note.clone());
        notes.extend(accounts);
        Ok(Report { table: answer.table, doubt, doubt_note, subjects: answer.subjects, notes })
    }

    /// Asks the saved query `name`.
    pub fn run(&self, name: &str, arguments: &[(String, Argument)]) -> Result<Report> {
        self.ask(self.library.get(name)?, arguments)
    }

    /// Asks a built-in query, even if one of the project's has its name.
    pub(crate) fn ask_saved(&self, name: &str, arguments: &[(&str, Argument)]) -> Result<Report> {
        self.ask(Library::built_in(name)?, &owned(arguments))
    }

    /// The rows of a built-in query, or of one in `datalog/internal/`, each read by the titles of
    /// its columns.
    pub(crate) fn rows<T: DeserializeOwned>(
        &self,
        name: &str,
        arguments: &[(&str, Argument)],
    ) -> Result<Vec<T>> {
        typed(self.table_of(name, arguments)?.objects())
    }

    /// The same rows, as they are.
    pub(super) fn table_of(&self, name: &str, arguments: &[(&str, Argument)]) -> Result<Table> {
        Ok(self.answer(Library::built_in(name)?, &owned(arguments))?.table)
    }

    pub(crate) fn explain(
        &self,
        query: &Query,
        arguments: &[(String, Argument)],
    ) -> Result<String> {
        match self.evaluate(query, arguments, Wanted::Plan)? {
            Outcome::Explained(plan) => Ok(plan),
            Outcome::Answered(_) => Err(Error::Server("the worker gave rows for a plan".into())),
        }
    }

    pub(super) fn answer(&self, query: &Query, arguments: &[(String, Argument)]) -> Result<Answer> {
        match self.evaluate(query, arguments, Wanted::Rows)? {
            Outcome::Answered(answer) => Ok(answer),
            Outcome::Explained(_) => Err(Error::Server("the worker gave a plan for rows".into())),
        }
    }

    fn evaluate(
        &self,
        query: &Query,
        arguments: &[(String, Argument)],
        wanted: Wanted,
    ) -> Result<Outcome> {
        let library = &self.library;
        let supplied = self.supplied(&query.needs(library, arguments)?)?;
        if let Some(worker) = &self.project.worker
            && !library.is_built_in(query)
        {
            let task = Task {
                root: self.root(),
                store: self.project.index.folder(),
                snapshot: self.snapshot(),
                copy: &self.copy,
                library,
                arguments,
                supplied,
                is_cancelled: &|| self.cancel.check().is_err(),
                explains: wanted == Wanted::Plan,
            };
            return worker.run(query, task);
        }
        self.cancel.check()?;
        let snapshot = self.snapshot().clone().with(supplied).with_operators(self.reach().clone());
        match wanted {
            Wanted::Plan => query.explain(&snapshot, library, arguments).map(Outcome::Explained),
            Wanted::Rows => query.run(&snapshot, library, arguments).map(Outcome::Answered),
        }
    }
}

fn typed<T: DeserializeOwned>(rows: impl Iterator<Item = Value>) -> Result<Vec<T>> {
    rows.map(serde_json::from_value)
        .collect::<Result<_, _>>()
        .map_err(|why| Error::Store(format!("a row is not as expected: {why}")))
}

fn owned(arguments: &[(&str, Argument)]) -> Vec<(String, Argument)> {
    arguments.iter().map(|(name, value)| ((*name).to_owned(), value.clone())).collect()
}
