//! What can be asked of a project: each question once, from typed input to a typed answer.
//!
//! A [`Project`] gives an [`Analysis`], and each file here adds its question to that as a method.

pub mod area;
mod ask;
pub mod call_tree;
pub mod checks;
pub mod citation;
pub mod definitions;
pub mod excerpts;
pub mod explore;
pub mod export;
mod flow;
pub mod frames;
mod gaps;
pub mod graph;
pub mod grep;
pub mod handlers;
pub mod impact;
pub mod inventory;
mod links;
mod meaning;
mod names;
pub mod occurrences;
pub mod outline;
pub mod overview;
mod packages;
mod path_lists;
pub mod picture;
mod project;
mod query_tests;
mod readable;
mod selection;
mod server_config;
pub mod status;
mod supplied;
mod traffic;
mod values;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

pub use ask::Report;
pub use gaps::Doubt;
pub use links::{Links, in_url};
pub use meaning::Scope;
pub use names::Names;
pub use project::Project;
pub use selection::Tests;
use values::cell;
pub use values::{plain, rounded, table};

use crate::cancel::Cancel;
use crate::error::Result;
use crate::index::{Fresh, Revision};
use crate::query::{Library, Supervisor};
use crate::reach::LazyReach;
use crate::source::{self, Checkouts, Root};
use crate::store::{Block, Scratch, Snapshot};

/// Is told what is being done, how much of it has been, and how much there is.
pub(crate) type Listener = Arc<dyn Fn(&str, usize, usize) + Send + Sync>;

/// A project as it was on disk at one moment. Later changes do not show in it.
pub struct Analysis {
    project: Project,
    fresh: Fresh,
    started: Instant,
    library: Library,
    /// The git ref that changes are counted from.
    since: String,
    changes: OnceLock<Block>,
    packages: OnceLock<Vec<Block>>,
    doubts: Arc<gaps::DoubtMemo>,
    reach: OnceLock<Arc<LazyReach>>,
    /// The snapshot as a store of its own, for workers that come after an update.
    copy: OnceLock<Scratch>,
    said_cut_short: OnceLock<()>,
    cancel: Cancel,
    listener: Option<Listener>,
    /// What the next report must say of how it came about.
    notes: Mutex<Vec<String>>,
}

impl Analysis {
    fn new(project: Project, fresh: Fresh, library: Library) -> Self {
        Self {
            doubts: project.doubts_at(fresh.revision),
            project,
            fresh,
            started: Instant::now(),
            library,
            since: "HEAD".to_owned(),
            changes: OnceLock::new(),
            packages: OnceLock::new(),
            reach: OnceLock::new(),
            copy: OnceLock::new(),
            said_cut_short: OnceLock::new(),
            cancel: Cancel::default(),
            listener: None,
            notes: Mutex::default(),
        }
    }

    /// Makes the relation `changed` compare with this git ref, and not with `HEAD`.
    pub fn since(self, git_ref: &str) -> Self {
        Self { since: git_ref.to_owned(), changes: OnceLock::new(), ..self }
    }

    pub(crate) fn watched_by(self, cancel: Cancel, listener: Option<Listener>) -> Self {
        Self { cancel, listener, ..self }
    }

    pub(crate) fn root(&self) -> &Root {
        self.project.root()
    }

    pub(crate) fn snapshot(&self) -> &Snapshot {
        &self.fresh.snapshot
    }

    pub(crate) fn revision(&self) -> Revision {
        self.fresh.revision
    }

    fn checkouts(&self) -> Result<Checkouts> {
        let mut folders = Vec::new();
        self.snapshot()
            .scan("checkout", &[], ["folder"], |[it]| folders.push(it.text().to_owned()))?;
        Ok(Checkouts::new(folders))
    }

    /// The root's files of any type. Those in which `name` cannot stand as a word may be left out.
    pub(crate) fn files(&self, name: Option<&str>) -> Result<Vec<String>> {
        let Some(word_filter) = &self.project.word_filter else {
            return source::files(&self.root().place());
        };
        self.cancel.lock(word_filter)?.files(
            self.root(),
            name,
            self.fresh.quiet_since,
            &self.cancel,
        )
    }

    /// The rows of `changed` and `former_use`.
    fn changes(&self, supervisor: &Supervisor) -> Result<&Block> {
        if let Some(known) = self.changes.get() {
            return Ok(known);
        }
        let changes = supervisor.run_step("the comparison with git", |cancel| {
            self.project.index.changes(self.snapshot(), &self.since, cancel)
        })?;
        Ok(self.changes.get_or_init(|| changes))
    }

    fn report(&self, what: &str, done: usize, total: usize) {
        if let Some(listener) = &self.listener {
            listener(what, done, total);
        }
    }

    fn notes(&self) -> MutexGuard<'_, Vec<String>> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::query::{Query, naming};

    fn small_project() -> (tempfile::TempDir, Analysis) {
        let folder = tempfile::tempdir().unwrap();
        let source = "class C:\n    def größe(self): f()\ndef f(): pass\n";
        std::fs::write(folder.path().join("a.py"), source).unwrap();
        let root = Root::at(folder.path()).unwrap();
        let analysis = Project::with_cache(root, &folder.path().join(".cache")).now().unwrap();
        (folder, analysis)
    }

    #[test]
    fn fuzzed_queries_are_planned_or_refused() {
        let (_folder, analysis) = small_project();
        let queries = analysis.library.iter().map(|saved| saved.query().unwrap().text());
        let seeds = Vec::from_iter(queries.map(|text| text.replace(": Symbol", ": Symbol = 'f'")));
        let plan = |text: &str| analysis.explain(&Query::parse("fuzzed", text)?, &[]);
        crate::fuzz::run(&Vec::from_iter(seeds.iter().map(String::as_str)), |text| {
            plan(text).is_ok()
        });
    }

    /// None of these reads a view once it is under way, and none would end.
    #[test]
    fn a_cancellation_stops_the_engines_own_joins_and_algorithms() {
        for text in [
            "n[x] := x = 0; n[x] := n[y], x = y + 1; ?[x] := n[x]",
            "edge[a, b] <- [[1, 1]]; node[a] <- [[1]]
            ?[walk, start, path] <~ RandomWalk(edge[], node[], node[], steps: 1000000000000)",
        ] {
            let (_folder, analysis) = small_project();
            let cancel = Cancel::default();
            let analysis = analysis.watched_by(cancel.clone(), None);
            std::thread::spawn(move || {
                std::thread::sleep(std::time::Duration::from_millis(300));
                cancel.cancel();
            });
            let outcome = analysis.ask(&Query::parse("endless", text).unwrap(), &[]);
            assert!(matches!(outcome, Err(crate::Error::Cancelled)), "{outcome:?}");
        }
    }

    #[test]
    fn fuzzed_names_mean_symbols_whose_labels_mean_them_too() {
        let (_folder, analysis) = small_project();
        crate::fuzz::run(&["a.py:C.größe", "./a.py:2", "C::größe, f", "a.py"], |name| {
            let found = naming::require(analysis.snapshot(), name).unwrap_or_default();
            for named in &found {
                assert!(naming::find(analysis.snapshot(), &named.label()).unwrap().contains(named));
            }
            !found.is_empty()
        });
    }
}
