//! Runs a query: a built-in one in this process, and any other in a worker that can be killed.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::gaps::Caveats;
use super::traffic::Readings;
use super::{Analysis, Doubt};
use crate::error::{Error, Result};
use crate::http::Scope;
use crate::query::worker::Task;
use crate::query::{Answer, Argument, Context, Library, Limits, Query, Supervisor, Wanted, Worker};
use crate::reach::{LazyReach, SharedReach};
use crate::store::{Snapshot, Table, Value};

#[derive(Clone, Copy)]
pub(super) enum Stage<'s> {
    /// The queries from which the traffic is worked out cannot see it. What they read is noted.
    BeforeTraffic(&'s Readings),
    WithTraffic,
}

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

impl Analysis {
    pub fn ask(&self, query: &Query, arguments: &[(String, Argument)]) -> Result<Report> {
        self.report_on(query, self.answer(query, arguments)?)
    }

    /// Also gives the rows and the time of each rule, as text.
    pub(crate) fn profile(
        &self,
        query: &Query,
        arguments: &[(String, Argument)],
    ) -> Result<(Report, String)> {
        let mut answer = self.evaluate(query, arguments, Wanted::RowsAndProfile)?;
        let profile = std::mem::take(&mut answer.plan_or_profile);
        Ok((self.report_on(query, answer)?, profile))
    }

    fn report_on(&self, query: &Query, answer: Answer) -> Result<Report> {
        let Caveats { doubt, handler_notes, doubt_note, closing_lines } =
            self.caveats(query, &answer)?;
        let mut notes = answer.warnings;
        notes.append(&mut self.notes());
        notes.extend(handler_notes);
        notes.extend(doubt_note.clone());
        notes.extend(closing_lines);
        notes.extend(self.unread_frameworks(&answer.table)?);
        Ok(Report { table: answer.table, doubt, doubt_note, subjects: answer.subjects, notes })
    }

    /// Asks the saved query `name`.
    pub fn run(&self, name: &str, arguments: &[(String, Argument)]) -> Result<Report> {
        self.ask(self.saved(name)?, arguments)
    }

    pub(crate) fn saved(&self, name: &str) -> Result<&Query> {
        self.library.get(name)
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
        Ok(self.evaluate(query, arguments, Wanted::Plan)?.plan_or_profile)
    }

    pub(super) fn answer(&self, query: &Query, arguments: &[(String, Argument)]) -> Result<Answer> {
        self.evaluate(query, arguments, Wanted::Rows)
    }

    /// The limits of one query, or of other work that is as dear.
    pub(super) fn supervisor(&self) -> Supervisor {
        let limits = self.project.worker.as_ref().map_or(Limits::NONE, Worker::limits);
        Supervisor::new(limits, &self.cancel, None)
    }

    fn evaluate(
        &self,
        query: &Query,
        arguments: &[(String, Argument)],
        wanted: Wanted,
    ) -> Result<Answer> {
        self.evaluate_at(Stage::WithTraffic, query, arguments, wanted)
    }

    pub(super) fn evaluate_at(
        &self,
        stage: Stage,
        query: &Query,
        arguments: &[(String, Argument)],
        wanted: Wanted,
    ) -> Result<Answer> {
        let library = &self.library;
        let supervisor = self.supervisor();
        let needs = query.needs(library, self.snapshot(), arguments)?;
        let mut supplied = self.supplied(&needs, &supervisor)?;
        match stage {
            Stage::BeforeTraffic(readings) => readings.note(&needs, &supplied),
            Stage::WithTraffic => supplied.extend(self.traffic_rows(&needs)?),
        }
        let has_graph = matches!(stage, Stage::WithTraffic) && needs.has_reach;
        let bare =
            LazyReach::new(self.root(), self.snapshot(), Arc::default(), SharedReach::default());
        let reach = if has_graph { self.reach()? } else { &bare };
        let in_process = |snapshot: &Snapshot, supervisor: &Supervisor| {
            let snapshot = &snapshot.clone().with(supplied.clone());
            let context = Context { snapshot, library, reach, supervisor };
            query.evaluate(&context, arguments, wanted)
        };
        let is_users = needs.has_additions || !library.is_built_in(query);
        let worker = self.project.worker.as_ref().filter(|_| is_users);
        let may_skip_flow = needs.has_flow && wanted == Wanted::Rows && query.is_about_symbols();
        if may_skip_flow
            && worker.is_none()
            && let Some(answer) = self.without_solving(|it| in_process(it, &self.supervisor()))?
        {
            return Ok(answer);
        }
        // A worker finds the solution that this saves.
        let snapshot = match needs.has_flow {
            true => self.with_flow(&supervisor)?,
            false => self.snapshot().clone(),
        };
        if let Some(worker) = worker {
            let task = Task {
                root: self.root(),
                store: self.project.index.folder(),
                snapshot: self.snapshot(),
                copy: &self.copy,
                library,
                arguments,
                supplied,
                has_flow: needs.has_flow,
                traffic: has_graph
                    .then(|| self.traffic(Scope::Routed))
                    .transpose()?
                    .as_deref()
                    .cloned(),
                idle: &self.project.idle_worker,
                cancel: &self.cancel,
                limits: supervisor.limits(),
                quiet_since: self.fresh.quiet_since,
                wanted,
            };
            return worker.run(query, task);
        }
        in_process(&snapshot, &supervisor)
    }
}

pub(super) fn typed<T: DeserializeOwned>(rows: impl Iterator<Item = Value>) -> Result<Vec<T>> {
    rows.map(serde_json::from_value)
        .collect::<Result<_, _>>()
        .map_err(|why| Error::Store(format!("a row is not as expected: {why}")))
}

fn owned(arguments: &[(&str, Argument)]) -> Vec<(String, Argument)> {
    arguments.iter().map(|(name, value)| ((*name).to_owned(), value.clone())).collect()
}
