//! Which tests may run some nodes, and how near each is to them.

use std::collections::VecDeque;

use super::Reach;
use super::graph::{Edge, Graph, Hub, Node};
use super::liveness::{Leading, Liveness};
use super::suite::TestCase;
use crate::cancel::Cancel;
use crate::error::Result;

/// The tests whose depth is wanted. That of the others takes a search of most of the graph.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depths {
    OfResolved,
    OfAll,
}

/// How near a test is to a target. A resolved path is nearer than any other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Distance {
    pub is_only_possible: bool,
    /// The number of symbols on the shortest path, the test's own left out, if it is wanted.
    pub depth: Option<u32>,
}

impl Distance {
    pub const NEAREST: Self = Self { is_only_possible: false, depth: Some(0) };
}

/// The selected tests of one file.
#[derive(Debug)]
pub struct Selected {
    /// Its position in the suite.
    pub file: usize,
    /// Set if what all its tests share may run a target.
    pub whole: Option<Distance>,
    /// By their positions in the file. Of a whole file, only those with a resolved path.
    pub cases: Vec<(usize, Distance)>,
}

/// For each node, how many symbols lie between it and the nearest target, guards aside.
fn depths(
    graph: &Graph,
    targets: &[Node],
    follows: impl Fn(&Edge) -> bool,
    cancel: &Cancel,
) -> Result<Vec<Option<u32>>> {
    let mut depths = vec![None; graph.node_count()];
    let mut pending = VecDeque::new();
    for &target in targets {
        depths[target.position()] = Some(0);
        pending.push_back((target, 0));
    }
    let mut visits = 0;
    while let Some((node, depth)) = pending.pop_front() {
        // A shorter way has been found since.
        if depths[node.position()] != Some(depth) {
            continue;
        }
        cancel.check_at(visits)?;
        visits += 1;
        for edge in graph.incoming(node).filter(|edge| follows(edge)) {
            let known = &mut depths[edge.from.position()];
            if known.is_some_and(|known| known <= depth) {
                continue;
            }
            if !adds_depth(graph, edge) {
                *known = Some(depth);
                pending.push_front((edge.from, depth));
            } else if known.is_none() {
                *known = Some(depth + 1);
                pending.push_back((edge.from, depth + 1));
            }
        }
    }
    Ok(depths)
}

/// Whether an edge enters another symbol, unless it is the test runner that does.
fn adds_depth(graph: &Graph, edge: &Edge) -> bool {
    let symbol = graph.symbol_at(edge.to);
    symbol.is_some()
        && symbol != graph.symbol_at(edge.from)
        && !matches!(graph.hub_at(edge.from), Some(Hub::Setup(_) | Hub::SharedSetup(_)))
}

/// The distances of all nodes from one set of targets.
struct Distances {
    resolved: Vec<Option<u32>>,
    possible: Option<Vec<Option<u32>>>,
}

impl Distances {
    fn new(graph: &Graph, targets: &[Node], wanted: Depths, cancel: &Cancel) -> Result<Self> {
        let (resolved, possible) = rayon::join(
            || depths(graph, targets, |edge| edge.how.is_resolved(), cancel),
            || (wanted == Depths::OfAll).then(|| depths(graph, targets, |_| true, cancel)),
        );
        Ok(Self { resolved: resolved?, possible: possible.transpose()? })
    }

    /// Of a node that leads to a target.
    fn of(&self, node: Node) -> Distance {
        let resolved = self.resolved[node.position()];
        let depth = resolved.or_else(|| self.possible.as_ref()?[node.position()]);
        Distance { is_only_possible: resolved.is_none(), depth }
    }
}

impl Reach {
    pub(super) fn setup_node(&self, file: usize) -> Node {
        self.graph.hub(&Hub::Setup(file)).expect("each test file has been given one")
    }

    pub(super) fn case_roots(&self, case: &TestCase) -> impl Iterator<Item = Node> {
        let symbols = std::iter::once(&case.symbol).chain(&case.classes);
        symbols.map(|&symbol| Node::used(&self.code, symbol))
    }

    pub(super) fn file_roots(&self, file: usize) -> Vec<Node> {
        let cases = self.suite.files[file].cases.iter().flat_map(|case| self.case_roots(case));
        cases.chain([self.setup_node(file)]).collect()
    }

    pub(super) fn liveness(&self, cancel: &Cancel) -> Result<&Liveness> {
        let reach = self.shared();
        self.liveness.get(cancel, move |cancel| {
            let roots = (0..reach.suite.files.len()).map(|file| reach.file_roots(file));
            Liveness::new(&reach.graph, &Vec::from_iter(roots), cancel)
        })
    }

    /// The tests that may run one of `targets`, in the order of the suite.
    #[tracing::instrument(level = "debug", skip_all)]
    pub(super) fn select(
        &self,
        targets: &[Node],
        depths: Depths,
        cancel: &Cancel,
    ) -> Result<Vec<Selected>> {
        let liveness = self.liveness(cancel)?;
        if !targets.iter().any(|&target| liveness.is_tested(target)) {
            return Ok(Vec::new());
        }
        let distances = Distances::new(&self.graph, targets, depths, cancel)?;
        liveness.files_reaching(targets, cancel, |file, leading| {
            self.selected(file, leading, &distances)
        })
    }

    fn selected(&self, file: usize, leading: &Leading, distances: &Distances) -> Selected {
        let distance = |root: Node| leading.has(root).then(|| distances.of(root));
        let whole = distance(self.setup_node(file));
        let mut cases = Vec::new();
        for (position, case) in self.suite.files[file].cases.iter().enumerate() {
            if let Some(nearest) = self.case_roots(case).filter_map(distance).min()
                && (whole.is_none() || !nearest.is_only_possible)
            {
                cases.push((position, nearest));
            }
        }
        Selected { file, whole, cases }
    }
}
