//! All that running a symbol may run or read, and so which tests a change needs.
//!
//! This is rapid type analysis over the relations, made exact wherever they resolve a name. `edges`
//! builds one graph for the project, `search` follows it from some roots, and `selection` from all
//! test files at once. `suite` knows the test runners, and `assets` the files that are not code.

mod answer;
mod assets;
mod changes;
mod code;
mod edges;
mod governing;
mod graph;
mod operators;
mod outside;
mod paths;
mod reasons;
mod search;
mod selection;
mod suite;
mod unread;
mod words;

use std::sync::OnceLock;

pub use answer::{Link, Selection, Test};
pub use changes::{Change, FileChange};
pub use operators::{ALGORITHMS, RELATIONS};
pub use suite::{Invocation, Runner, quoted};

use crate::cancel::Cancel;
use crate::error::Result;
use crate::source::Root;
use crate::store::Snapshot;
use code::Code;
use graph::{Graph, Node};
use outside::{Outside, Texts};
use suite::Suite;

/// The graph of one revision, with the files outside the index as they were when it was built.
pub struct Reach {
    root: Root,
    code: Code,
    outside: Outside,
    suite: Suite,
    graph: Graph,
    /// The order in which `selection` sweeps the nodes.
    order: OnceLock<Vec<Node>>,
}

impl Reach {
    fn new(root: &Root, snapshot: &Snapshot) -> Result<Self> {
        let (code, texts) = rayon::join(|| Code::read(snapshot), || Texts::read(root));
        let code = code?;
        let outside = Outside::new(texts?, &code);
        let suite = Suite::discover(root, snapshot, &code, &outside)?;
        let graph = edges::build(snapshot, &code, &suite, &outside)?;
        Ok(Self { root: root.clone(), code, outside, suite, graph, order: OnceLock::new() })
    }
}

impl std::fmt::Debug for Reach {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Reach").field(&self.root).finish()
    }
}

/// Builds the graph when a question first needs it.
pub struct LazyReach {
    root: Root,
    snapshot: Snapshot,
    built: SharedReach,
    cancel: Cancel,
}

/// Where the graph is kept, for all who ask about the same state of the disk.
pub type SharedReach = std::sync::Arc<OnceLock<Reach>>;

impl LazyReach {
    pub fn new(root: &Root, snapshot: &Snapshot, built: SharedReach, cancel: Cancel) -> Self {
        Self { root: root.clone(), snapshot: snapshot.clone(), built, cancel }
    }

    /// No lock is held while it is built: a thread that waits for its parallel work may take up
    /// another question that needs the graph.
    pub fn get(&self) -> Result<&Reach> {
        if let Some(built) = self.built.get() {
            return Ok(built);
        }
        self.cancel.check()?;
        let reach = Reach::new(&self.root, &self.snapshot)?;
        Ok(self.built.get_or_init(|| reach))
    }
}
