//! All that running a symbol may run or read, and so which tests a change needs.
//!
//! This is rapid type analysis over the relations, made exact wherever they resolve a name. `edges`
//! builds one graph for the project, `search` follows it from some roots, and `liveness` from all
//! test files at once. `suite` knows the test runners, and `assets` the files that are not code.

mod added_imports;
mod adjacency;
mod answer;
mod assets;
mod changes;
mod code;
mod condensation;
mod disk;
mod edges;
mod governing;
mod graph;
mod kept;
mod liveness;
mod loose;
mod memo;
mod operators;
mod outside;
mod paths;
mod reasons;
mod search;
mod selection;
mod suite;
mod unread;
mod words;

pub use answer::{Link, Selection, Test};
pub use changes::{AddedImport, Change, FileChange};
pub use kept::{LazyReach, SharedReach};
pub use operators::{Algorithm, ComputedRelation};
pub use selection::Depths;
pub use suite::{Invocation, Runner, quoted};

use std::sync::{Arc, Weak};

use crate::cancel::Cancel;
use crate::error::Result;
use crate::http::Traffic;
use crate::source::Root;
use crate::store::{Blocks, Snapshot};
use code::Code;
use disk::Disk;
use graph::Graph;
use liveness::Liveness;
use memo::Memo;
use outside::Outside;
use paths::Paths;
use suite::{ProjectView, Suite};
use unread::UnreadGroup;

/// The graph of one revision, with the files outside the index as they were when it was built.
pub struct Reach {
    this: Weak<Self>,
    disk: Disk,
    code: Code,
    outside: Outside,
    suite: Suite,
    traffic: Arc<Traffic>,
    graph: Graph,
    liveness: Memo<Liveness>,
    unread: Memo<Vec<UnreadGroup>>,
}

impl Reach {
    #[tracing::instrument(name = "reach", level = "debug", skip_all)]
    fn new(
        root: &Root,
        snapshot: &Snapshot,
        traffic: Arc<Traffic>,
        cancel: &Cancel,
    ) -> Result<Arc<Self>> {
        let blocks = Blocks::all(snapshot, cancel)?;
        let (code, disk) =
            rayon::join(|| Code::read(snapshot, &blocks, cancel), || Disk::list(root));
        let code = code?;
        let disk = disk?;
        let paths = Paths::new(&code, disk.checkouts());
        let project = ProjectView {
            disk: &disk,
            snapshot,
            blocks: &blocks,
            code: &code,
            paths: &paths,
            cancel,
        };
        let (suite, outside) = rayon::join(
            || Suite::discover(&project),
            || Outside::read(&disk, &code, &paths, cancel),
        );
        let suite = suite?;
        let outside = outside?;
        let graph = edges::build(&project, &suite, &outside, &traffic)?;
        Ok(Arc::new_cyclic(|this| Self {
            this: this.clone(),
            disk,
            code,
            outside,
            suite,
            traffic,
            graph,
            liveness: Memo::default(),
            unread: Memo::default(),
        }))
    }

    /// For the job of a memo, which may outlast its caller.
    fn shared(&self) -> Arc<Self> {
        self.this.upgrade().expect("it is borrowed from an Arc")
    }
}

impl std::fmt::Debug for Reach {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Reach").field(self.disk.root()).finish()
    }
}
