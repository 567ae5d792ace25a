//! What can be asked of a project, each thing once. The command line and the server both call these.

mod anchor;
pub mod baseline;
mod cancel;
pub mod check;
mod doubt;
pub mod excerpts;
pub mod explore;
pub mod fixtures;
mod gaps;
pub mod graph;
pub mod grep;
pub mod impact;
mod meaning;
pub mod picture;
mod selection;
pub mod status;
mod supplied;
mod tally;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use serde::de::DeserializeOwned;

pub use cancel::Cancel;
pub use doubt::Doubt;
pub use meaning::Scope;
pub use selection::Tests;

use crate::error::{Error, Result};
use crate::index::{self, Fresh, Home, Index, Progress};
use crate::query::worker::{Outcome, Task};
use crate::query::{Answer, Argument, BUILT_IN_ORIGIN, Library, Query, Worker};
use crate::reach::{LazyReach, SharedReach};
use crate::search::Searcher;
use crate::source::{self, Root, Screen, WordFilter};
use crate::store::{Block, Snapshot, Table, Value};

/// Is told what is being done, how much of it has been, and how much there is.
pub(crate) type Listener = Arc<dyn Fn(&str, usize, usize) + Send + Sync>;

/// A source tree and its index.
#[derive(Debug, Clone)]
pub struct Project {
    index: Index,
    worker: Option<Worker>,
    /// Which credentials the user has allowed.
    screen: Screen,
    searcher: Arc<Searcher>,
    /// It pays only in a process that asks many questions.
    word_filter: Option<Arc<Mutex<WordFilter>>>,
    kept_reach: Arc<Mutex<Option<KeptReach>>>,
}

/// A graph of what may run, with the revision and the start of the quiet time that it is of.
type KeptReach = ((index::Revision, Instant), SharedReach);

/// A project as it was on disk at one moment. Later changes do not show in it.
pub struct Analysis {
    project: Project,
    fresh: Fresh,
    library: Library,
    since: String,
    changes: OnceLock<Block>,
    reach: OnceLock<Arc<LazyReach>>,
    /// The snapshot as a store of its own, for workers that come after an update.
    copy: OnceLock<tempfile::TempDir>,
    cancel: Cancel,
    listener: Option<Listener>,
    /// What the next report must say of how it came about.
    notes: Mutex<Vec<String>>,
}

/// The rows of an answer, and what they may lack.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    pub table: Table,
    pub doubt: Doubt,
    /// The symbols that the parameters name.
    pub(crate) subjects: Vec<i64>,
    remarks: Vec<String>,
    /// Where else the names of the subjects stand.
    accounts: Vec<String>,
}

impl Report {
    fn new(table: Table, subjects: Vec<i64>) -> Self {
        Self { table, doubt: Doubt::default(), subjects, remarks: Vec::new(), accounts: Vec::new() }
    }

    /// What a reader must know besides the rows.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.remarks
            .iter()
            .cloned()
            .chain(self.doubt.describe())
            .chain(self.accounts.iter().cloned())
    }

    pub(crate) fn rows<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        typed(self.table.objects())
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

/// To three decimals.
pub(crate) fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

impl Project {
    /// Keeps the index in `CODALOG_CACHE_DIR`, or else in the user's cache folder.
    pub fn open(root: Root) -> Result<Self> {
        Ok(Self::in_home(root, Home::usual()?.into()))
    }

    pub fn with_cache(root: Root, cache: &Path) -> Self {
        Self::in_home(root, Home::at(cache).into())
    }

    fn in_home(root: Root, home: Arc<Home>) -> Self {
        Self {
            index: Index::new(root, home),
            worker: None,
            screen: Screen::default(),
            searcher: Arc::default(),
            word_filter: None,
            kept_reach: Arc::default(),
        }
    }

    /// Another root, with the same cache and limits.
    pub(crate) fn at(&self, root: Root) -> Self {
        Self { worker: self.worker.clone(), ..Self::in_home(root, self.index.home.clone()) }
    }

    /// For a process that asks many questions.
    pub(crate) fn watched(&self) -> Self {
        Self { index: self.index.resident(), word_filter: Some(Arc::default()), ..self.clone() }
    }

    pub(crate) fn cache(&self) -> &Path {
        &self.index.home.path
    }

    /// Waits until no other process or thread is editing the file at `path`.
    pub(crate) fn lock(&self, path: &Path) -> Result<std::fs::File> {
        let digest = blake3::hash(path.as_os_str().as_encoded_bytes());
        source::lock(&self.cache().join("locks").join(&digest.to_hex()[..2]))
    }

    /// Runs each query that is not built in as a child process. Without this they run in this
    /// process, with no limits.
    pub fn with_worker(self, worker: Worker) -> Self {
        Self { worker: Some(worker), ..self }
    }

    pub(crate) fn with_screen(self, screen: Screen) -> Self {
        Self { screen, ..self }
    }

    pub fn root(&self) -> &Root {
        self.index.root()
    }

    /// Brings the index up to date.
    pub fn now(&self) -> Result<Analysis> {
        self.refresh(self.library()?, &|_, _| {})
    }

    pub(crate) fn library(&self) -> Result<Library> {
        Library::of(self.root())
    }

    pub(crate) fn refresh(&self, library: Library, progress: Progress) -> Result<Analysis> {
        Ok(self.moment(self.index.refresh(&library.rows(), progress)?, library))
    }

    pub(crate) fn rebuild(&self, library: Library, progress: Progress) -> Result<Analysis> {
        Ok(self.moment(self.index.rebuild(&library.rows(), progress)?, library))
    }

    fn moment(&self, fresh: Fresh, library: Library) -> Analysis {
        Analysis {
            project: self.clone(),
            fresh,
            library,
            since: "HEAD".to_owned(),
            changes: OnceLock::new(),
            reach: OnceLock::new(),
            copy: OnceLock::new(),
            cancel: Cancel::default(),
            listener: None,
            notes: Mutex::default(),
        }
    }
}

impl Analysis {
    /// Makes the relation `changed` compare with this git ref, and not with `HEAD`.
    pub fn since(self, git_ref: &str) -> Self {
        Self { since: git_ref.to_owned(), changes: OnceLock::new(), ..self }
    }

    pub fn ask(&self, query: &Query, arguments: &[(String, Argument)]) -> Result<Report> {
        let answer = self.answer(query, arguments)?;
        let (doubt, mentions) = self.doubt(&answer)?;
        let accounts = self.accounts(&answer, &mentions)?;
        let mut remarks = answer.warnings;
        remarks.append(&mut self.notes());
        Ok(Report { doubt, remarks, accounts, ..Report::new(answer.table, answer.subjects) })
    }

    pub(crate) fn watched_by(self, cancel: Cancel, listener: Option<Listener>) -> Self {
        Self { cancel, listener, ..self }
    }

    fn report(&self, what: &str, done: usize, total: usize) {
        self.listener.iter().for_each(|listener| listener(what, done, total));
    }

    fn notes(&self) -> MutexGuard<'_, Vec<String>> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn root(&self) -> &Root {
        self.project.root()
    }

    pub(crate) fn snapshot(&self) -> &Snapshot {
        &self.fresh.snapshot
    }

    /// The root's files of any type. Those in which `name` cannot stand as a word may be left out.
    pub(crate) fn files(&self, name: Option<&str>) -> Result<Vec<String>> {
        let Some(word_filter) = &self.project.word_filter else {
            return source::files(&self.root().place());
        };
        let mut word_filter = word_filter.lock().unwrap_or_else(PoisonError::into_inner);
        word_filter.files(self.root(), name, self.fresh.quiet_since)
    }

    pub(crate) fn ask_saved(&self, name: &str, arguments: &[(&str, Argument)]) -> Result<Report> {
        self.ask(Library::built_in(name)?, &owned(arguments))
    }

    /// The rows of a built-in query, or of one in `datalog/internal/`, each read by the titles of its columns.
    pub(crate) fn rows<T: DeserializeOwned>(
        &self,
        name: &str,
        arguments: &[(&str, Argument)],
    ) -> Result<Vec<T>> {
        typed(self.answer(Library::built_in(name)?, &owned(arguments))?.table.objects())
    }

    /// The rows of a query that this program holds, each read as a tuple.
    pub(crate) fn select<T: DeserializeOwned>(
        &self,
        text: &str,
        arguments: &[(&str, Argument)],
    ) -> Result<Vec<T>> {
        let answer = Query::parse(BUILT_IN_ORIGIN, text)?.run(
            self.snapshot(),
            &self.library,
            &owned(arguments),
        )?;
        typed(answer.table.rows.into_iter().map(Value::Array))
    }

    /// Asks the saved query `name`.
    pub fn run(&self, name: &str, arguments: &[(String, Argument)]) -> Result<Report> {
        self.ask(self.library.get(name)?, arguments)
    }

    pub(crate) fn revision(&self) -> index::Revision {
        self.fresh.revision
    }

    pub(crate) fn explain(
        &self,
        query: &Query,
        arguments: &[(String, Argument)],
    ) -> Result<String> {
        match self.evaluate(query, arguments, true)? {
            Outcome::Explained(plan) => Ok(plan),
            Outcome::Answered(_) => {
                Err(Error::Server("the worker gave rows for a plan".to_owned()))
            }
        }
    }

    fn answer(&self, query: &Query, arguments: &[(String, Argument)]) -> Result<Answer> {
        match self.evaluate(query, arguments, false)? {
            Outcome::Answered(answer) => Ok(answer),
            Outcome::Explained(_) => {
                Err(Error::Server("the worker gave a plan for rows".to_owned()))
            }
        }
    }

    fn evaluate(
        &self,
        query: &Query,
        arguments: &[(String, Argument)],
        explains: bool,
    ) -> Result<Outcome> {
        let library = &self.library;
        let supplied = self.supplied(&query.needs(library, arguments)?)?;
        if let Some(worker) = self.project.worker.as_ref().filter(|_| !library.is_built_in(query)) {
            let task = Task {
                root: self.root(),
                store: self.project.index.folder(),
                snapshot: self.snapshot(),
                copy: &self.copy,
                library,
                arguments,
                supplied,
                is_cancelled: &|| self.cancel.check().is_err(),
                explains,
            };
            return worker.run(query, task);
        }
        self.cancel.check()?;
        let snapshot =
            self.fresh.snapshot.clone().with(supplied).with_operators(self.reach().clone());
        match explains {
            true => query.explain(&snapshot, library, arguments).map(Outcome::Explained),
            false => query.run(&snapshot, library, arguments).map(Outcome::Answered),
        }
    }

    fn changes(&self) -> Result<&Block> {
        if let Some(known) = self.changes.get() {
            return Ok(known);
        }
        let changes = self.project.index.changes(&self.fresh.snapshot, &self.since)?;
        Ok(self.changes.get_or_init(|| changes))
    }

    /// The bare answer of a built-in query with one parameter, a set of symbols.
    fn about(&self, name: &str, param: &str, ids: Vec<i64>) -> Result<Answer> {
        self.answer(Library::built_in(name)?, &[(param.to_owned(), Argument::Symbols(ids))])
    }
}

/// The value in one row under a column's title, or null if there is no such column.
fn cell<'a>(table: &Table, row: &'a [Value], title: &str) -> &'a Value {
    let position = table.columns.iter().position(|column| column == title);
    position.map_or(&Value::Null, |position| &row[position])
}

pub(crate) fn table(columns: &[&str], rows: Vec<Vec<Value>>) -> Table {
    Table { columns: columns.iter().map(|&title| title.to_owned()).collect(), rows }
}

/// A value as people write it: text without quotes, and nothing for null.
pub(crate) fn plain(value: &Value) -> std::borrow::Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        other => other.to_string().into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::query::naming;

    fn small_project() -> (tempfile::TempDir, Analysis) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(
            folder.path().join("a.py"),
            "class C:\n    def größe(self): f()\ndef f(): pass\n",
        )
        .unwrap();
        let project =
            Project::with_cache(Root::at(folder.path()).unwrap(), &folder.path().join(".cache"));
        let moment = project.now().unwrap();
        (folder, moment)
    }

    #[test]
    fn fuzzed_queries_are_planned_or_refused() {
        let (_folder, moment) = small_project();
        let texts = Vec::from_iter(
            moment
                .library
                .iter()
                .map(|saved| saved.query().unwrap().text().replace(": Symbol", ": Symbol = 'f'")),
        );
        let plan = |text: &str| {
            Query::parse("fuzzed", text)?.explain(moment.snapshot(), &moment.library, &[])
        };
        crate::fuzz::run(&Vec::from_iter(texts.iter().map(String::as_str)), |text| {
            plan(text).is_ok()
        });
    }

    #[test]
    fn fuzzed_names_mean_symbols_whose_labels_mean_them_too() {
        let (_folder, moment) = small_project();
        crate::fuzz::run(&["a.py:C.größe", "./a.py:2", "C::größe, f", "a.py"], |name| {
            let found = naming::require(moment.snapshot(), name).unwrap_or_default();
            found.iter().for_each(|named| {
                assert!(naming::find(moment.snapshot(), &named.label()).unwrap().contains(named))
            });
            !found.is_empty()
        });
    }
}
