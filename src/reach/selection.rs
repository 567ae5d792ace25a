//! Which tests may run some nodes.
//!
//! The tests of one file share a process and its objects, so a class counts as live for the whole
//! file. Each file is one bit: a forward pass finds the files for which each node is live, and a
//! backward pass the files for which each node leads to a target by edges whose guards hold.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::Reach;
use super::graph::{Edge, Graph, Hub, Node};
use super::suite::TestCase;

/// How many files one pass serves. Memory stays in proportion to the graph, however many there are.
const FILES_PER_PASS: usize = 64 * WORDS;
const WORDS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
struct FileSet([u64; WORDS]);

impl FileSet {
    const NONE: Self = Self([0; WORDS]);
    const ALL: Self = Self([u64::MAX; WORDS]);

    fn insert(&mut self, file: usize) {
        self.0[file / 64] |= 1 << (file % 64);
    }

    fn has(self, file: usize) -> bool {
        self.0[file / 64] & (1 << (file % 64)) != 0
    }

    fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    fn or(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

/// How near a test is to a target. A resolved path is nearer than any other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Distance {
    pub is_only_possible: bool,
    /// The number of symbols on the shortest path, the test's own left out.
    pub depth: u32,
}

impl Distance {
    pub const NEAREST: Self = Self { is_only_possible: false, depth: 0 };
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

/// A set of files for each node, which grow until no edge adds to them.
struct Propagation {
    sets: Vec<FileSet>,
    has_grown: Vec<bool>,
}

impl Propagation {
    fn new(graph: &Graph) -> Self {
        let count = graph.node_count();
        Self { sets: vec![FileSet::NONE; count], has_grown: vec![false; count] }
    }

    fn get(&self, node: Node) -> FileSet {
        self.sets[node.position()]
    }

    fn add(&mut self, node: Node, files: FileSet) {
        let grown = self.get(node).or(files);
        if grown != self.get(node) {
            self.sets[node.position()] = grown;
            self.has_grown[node.position()] = true;
        }
    }

    /// The files for which an edge's guard is live.
    fn allowed(&self, edge: &Edge) -> FileSet {
        edge.guard.map_or(FileSet::ALL, |guard| self.get(guard))
    }

    /// Visits the nodes that have grown, in sweeps. In a good order few sweeps are needed.
    fn settle(
        &mut self,
        order: impl Iterator<Item = Node> + Clone,
        visit: impl Fn(&mut Self, Node),
    ) {
        while self.has_grown.contains(&true) {
            for node in order.clone() {
                if std::mem::take(&mut self.has_grown[node.position()]) {
                    visit(self, node);
                }
            }
        }
    }
}

/// All nodes, each before those that it leads to, as far as cycles allow.
fn reverse_postorder(graph: &Graph) -> Vec<Node> {
    let mut is_seen = vec![false; graph.node_count()];
    let mut order = Vec::with_capacity(graph.node_count());
    let successors = |node| graph.outgoing(node).iter().chain(graph.guarded_by(node));
    for start in (0..graph.node_count()).map(Node::at) {
        if std::mem::replace(&mut is_seen[start.position()], true) {
            continue;
        }
        let mut stack = vec![(start, successors(start))];
        while let Some((node, rest)) = stack.last_mut() {
            match rest.find(|edge| !std::mem::replace(&mut is_seen[edge.to.position()], true)) {
                Some(edge) => stack.push((edge.to, successors(edge.to))),
                None => {
                    order.push(*node);
                    stack.pop();
                }
            }
        }
    }
    order.reverse();
    order
}

/// For each node, how many symbols lie between it and the nearest target, guards aside.
fn depths(graph: &Graph, targets: &[Node], follows: fn(&Edge) -> bool) -> Vec<Option<u32>> {
    let mut depths = vec![None; graph.node_count()];
    let mut pending: VecDeque<(Node, u32)> = targets.iter().map(|&target| (target, 0)).collect();
    while let Some((node, depth)) = pending.pop_front() {
        if depths[node.position()].is_some() {
            continue;
        }
        depths[node.position()] = Some(depth);
        let symbol = graph.symbol_at(node);
        for edge in graph.incoming(node) {
            if !follows(edge) || depths[edge.from.position()].is_some() {
                continue;
            }
            let is_setup = matches!(graph.hub_at(edge.from), Some(Hub::Setup(_)));
            let is_same_symbol = symbol.is_none() || symbol == graph.symbol_at(edge.from);
            if is_same_symbol || is_setup {
                pending.push_front((edge.from, depth));
            } else {
                pending.push_back((edge.from, depth + 1));
            }
        }
    }
    depths
}

/// The distances of all nodes from one set of targets.
struct Distances {
    resolved: Vec<Option<u32>>,
    possible: Vec<Option<u32>>,
}

impl Distances {
    fn new(graph: &Graph, targets: &[Node]) -> Self {
        let (resolved, possible) = rayon::join(
            || depths(graph, targets, |edge| edge.how.is_resolved()),
            || depths(graph, targets, |_| true),
        );
        Self { resolved, possible }
    }

    fn of(&self, node: Node) -> Option<Distance> {
        let resolved = self.resolved[node.position()];
        let depth = resolved.or(self.possible[node.position()])?;
        Some(Distance { is_only_possible: resolved.is_none(), depth })
    }
}

impl Reach {
    pub(super) fn setup_node(&self, file: usize) -> Node {
        self.graph.hub(&Hub::Setup(file)).expect("each test file has been given one")
    }

    pub(super) fn case_roots(&self, case: &TestCase) -> impl Iterator<Item = Node> {
        let symbols = std::iter::once(case.symbol).chain(case.classes.clone());
        symbols.map(|symbol| Node::used(&self.code, symbol))
    }

    pub(super) fn file_roots(&self, file: usize) -> impl Iterator<Item = Node> {
        let cases = self.suite.files[file].cases.iter().flat_map(|case| self.case_roots(case));
        cases.chain([self.setup_node(file)])
    }

    fn order(&self) -> &[Node] {
        self.order.get_or_init(|| reverse_postorder(&self.graph))
    }

    /// For each node, those of `files` for which it is live, by their positions in that list.
    fn live_in(&self, files: &[usize]) -> Propagation {
        let mut live = Propagation::new(&self.graph);
        for (bit, &file) in files.iter().enumerate() {
            let mut only = FileSet::NONE;
            only.insert(bit);
            for root in self.file_roots(file) {
                live.add(root, only);
            }
        }
        live.settle(self.order().iter().copied(), |live, node| {
            for edge in self.graph.outgoing(node).iter().chain(self.graph.guarded_by(node)) {
                live.add(edge.to, live.get(edge.from).and(live.allowed(edge)));
            }
        });
        live
    }

    /// For each node, the files for which it leads to a target.
    fn leading_to(&self, targets: &[Node], live: &Propagation) -> Propagation {
        let mut leading = Propagation::new(&self.graph);
        for &target in targets {
            leading.add(target, live.get(target));
        }
        leading.settle(self.order().iter().rev().copied(), |leading, node| {
            for edge in self.graph.incoming(node) {
                let files = leading.get(node).and(live.allowed(edge)).and(live.get(edge.from));
                leading.add(edge.from, files);
            }
        });
        leading
    }

    /// By node, whether the tests of some file may run it.
    pub(super) fn tested_nodes(&self) -> Vec<bool> {
        let files: Vec<usize> = (0..self.suite.files.len()).collect();
        // It is made here, so that the parallel passes do not wait for it.
        self.order();
        let passes = files.par_chunks(FILES_PER_PASS).map(|files| {
            self.live_in(files).sets.iter().map(|&set| set != FileSet::NONE).collect::<Vec<bool>>()
        });
        let none = || vec![false; self.graph.node_count()];
        passes.reduce(none, |a, b| a.iter().zip(b).map(|(&a, b)| a || b).collect())
    }

    /// The tests that may run one of `targets`, in the order of the suite.
    pub(super) fn select(&self, targets: &[Node]) -> Vec<Selected> {
        let (distances, _) = rayon::join(|| Distances::new(&self.graph, targets), || self.order());
        let may_lead =
            |&file: &usize| self.file_roots(file).any(|root| distances.of(root).is_some());
        let candidates: Vec<usize> = (0..self.suite.files.len()).filter(may_lead).collect();
        let passes = candidates.par_chunks(FILES_PER_PASS).flat_map_iter(|files| {
            let leading = self.leading_to(targets, &self.live_in(files));
            let selected = files.iter().enumerate().filter_map(|(bit, &file)| {
                self.selected(file, |root| {
                    distances.of(root).filter(|_| leading.get(root).has(bit))
                })
            });
            selected.collect::<Vec<_>>()
        });
        passes.collect()
    }

    fn selected(
        &self,
        file: usize,
        distance: impl Fn(Node) -> Option<Distance>,
    ) -> Option<Selected> {
        let whole = distance(self.setup_node(file));
        let mut cases = Vec::new();
        for (position, case) in self.suite.files[file].cases.iter().enumerate() {
            if let Some(nearest) = self.case_roots(case).filter_map(&distance).min()
                && (whole.is_none() || !nearest.is_only_possible)
            {
                cases.push((position, nearest));
            }
        }
        (whole.is_some() || !cases.is_empty()).then_some(Selected { file, whole, cases })
    }
}
