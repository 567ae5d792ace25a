//! For which test files each node is live, and for which it leads to a target.
//!
//! The tests of one file share a process and its objects, so a class counts as live for the whole
//! file. Each file is one bit. A forward pass, made once for a graph, finds the files for which each
//! node is live. A backward pass for each question finds those for which it leads to a target by
//! edges whose guards hold.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::condensation::{Component, Condensation, Link};
use super::graph::{Graph, Node};
use crate::cancel::Cancel;
use crate::error::Result;

/// How many files one pass serves, which bounds the memory that it works in.
const FILES_PER_PASS: usize = 64 * WORDS;
const WORDS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct FileSet([u64; WORDS]);

impl FileSet {
    const NONE: Self = Self([0; WORDS]);

    fn only(file: usize) -> Self {
        let mut set = Self::NONE;
        set.0[file / 64] = 1 << (file % 64);
        set
    }

    #[inline]
    fn has(self, file: usize) -> bool {
        self.0[file / 64] & (1 << (file % 64)) != 0
    }

    #[inline]
    fn and(mut self, other: Self) -> Self {
        for word in 0..WORDS {
            self.0[word] &= other.0[word];
        }
        self
    }

    #[inline]
    fn or(mut self, other: Self) -> Self {
        for word in 0..WORDS {
            self.0[word] |= other.0[word];
        }
        self
    }
}

/// The order in which components are swept. Along the edges, few sweeps are needed.
#[derive(Clone, Copy)]
enum Direction {
    Forward,
    Backward,
}

/// A set of files for each component, which grow until no link adds to them.
struct Propagation {
    sets: Vec<FileSet>,
    direction: Direction,
    /// A bit for each component that has grown since its last visit, in the order of a sweep.
    pending: Vec<u64>,
}

impl Propagation {
    fn new(count: usize, direction: Direction) -> Self {
        Self { sets: vec![FileSet::NONE; count], direction, pending: vec![0; count.div_ceil(64)] }
    }

    #[inline]
    fn get(&self, component: Component) -> FileSet {
        self.sets[component.position()]
    }

    #[inline]
    fn add(&mut self, component: Component, files: FileSet) {
        let set = &mut self.sets[component.position()];
        let grown = set.or(files);
        if grown != *set {
            *set = grown;
            let turn = self.mirrored(component.position());
            self.pending[turn / 64] |= 1 << (turn % 64);
        }
    }

    /// From the position of a component to its turn in a sweep, and back.
    #[inline]
    fn mirrored(&self, number: usize) -> usize {
        match self.direction {
            Direction::Forward => self.sets.len() - 1 - number,
            Direction::Backward => number,
        }
    }

    fn settle(&mut self, cancel: &Cancel, visit: impl Fn(&mut Self, Component)) -> Result<()> {
        let mut visits = 0;
        while let Some(first) = self.pending.iter().position(|&word| word != 0) {
            for word in first..self.pending.len() {
                while self.pending[word] != 0 {
                    let bit = self.pending[word].trailing_zeros() as usize;
                    self.pending[word] &= !(1 << bit);
                    cancel.check_at(visits)?;
                    visits += 1;
                    visit(self, Component::at(self.mirrored(64 * word + bit)));
                }
            }
        }
        Ok(())
    }
}

/// The outcome of a forward pass. Few of its sets differ, so each is kept once.
struct Live {
    distinct: Vec<FileSet>,
    /// By component, a position in `distinct`.
    choices: Vec<u32>,
}

impl Live {
    /// `roots` has those of each file.
    fn new(graph: &Condensation, roots: &[Vec<Node>], cancel: &Cancel) -> Result<Self> {
        let mut live = Propagation::new(graph.count(), Direction::Forward);
        for (file, roots) in roots.iter().enumerate() {
            for root in roots.iter().filter_map(|&root| graph.component(root)) {
                live.add(root, FileSet::only(file));
            }
        }
        live.settle(cancel, |live, component| {
            let files = live.get(component);
            for link in graph.outgoing(component) {
                live.add(link.to, files.and(live.get(link.guard)));
            }
            for link in graph.guarded_by(component) {
                live.add(link.to, files.and(live.get(link.from)));
            }
        })?;
        Ok(Self::of_sets(&live.sets))
    }

    fn of_sets(sets: &[FileSet]) -> Self {
        let mut distinct = vec![FileSet::NONE];
        let mut positions = FxHashMap::default();
        let mut choices = vec![0; sets.len()];
        for (choice, &set) in choices.iter_mut().zip(sets).filter(|(_, set)| **set != FileSet::NONE)
        {
            *choice = *positions.entry(set).or_insert_with(|| {
                distinct.push(set);
                distinct.len() as u32 - 1
            });
        }
        Self { distinct, choices }
    }

    #[inline]
    fn get(&self, component: Component) -> FileSet {
        self.distinct[self.choices[component.position()] as usize]
    }
}

pub struct Liveness {
    graph: Condensation,
    /// One for each run of `FILES_PER_PASS` files.
    passes: Vec<Live>,
}

/// What leads to a target when the tests of one file run.
pub struct Leading<'p> {
    graph: &'p Condensation,
    live: &'p Live,
    sets: &'p Propagation,
    bit: usize,
}

impl Leading<'_> {
    /// Of one of the file's roots.
    pub fn has(&self, root: Node) -> bool {
        let Some(root) = self.graph.component(root) else { return false };
        let leads = |component| self.sets.get(component).has(self.bit);
        let leads_on = |link: &Link| leads(link.to) && self.live.get(link.guard).has(self.bit);
        leads(root)
            || (self.graph.is_source(root) && self.graph.outgoing(root).iter().any(leads_on))
    }
}

impl Liveness {
    /// `roots` has those of each test file, in the order of the suite.
    #[tracing::instrument(name = "liveness", level = "debug", skip_all)]
    pub fn new(graph: &Graph, roots: &[Vec<Node>], cancel: &Cancel) -> Result<Self> {
        let graph = Condensation::new(graph, &roots.concat(), cancel)?;
        let passes = roots.par_chunks(FILES_PER_PASS).map(|roots| Live::new(&graph, roots, cancel));
        let passes = passes.collect::<Result<_>>()?;
        Ok(Self { graph, passes })
    }

    /// Whether the tests of some file may run a node.
    pub fn is_tested(&self, node: Node) -> bool {
        self.graph.component(node).is_some_and(|component| {
            self.passes.iter().any(|live| live.get(component) != FileSet::NONE)
        })
    }

    /// What `each` makes of every file whose tests may run a target, in the order of the suite.
    pub fn files_reaching<T: Send>(
        &self,
        targets: &[Node],
        cancel: &Cancel,
        each: impl Fn(usize, &Leading) -> T + Sync,
    ) -> Result<Vec<T>> {
        let graph = &self.graph;
        let targets = Vec::from_iter(targets.iter().filter_map(|&target| graph.component(target)));
        let in_pass = |(pass, live): (usize, &Live)| {
            let files = targets.iter().fold(FileSet::NONE, |files, &it| files.or(live.get(it)));
            if files == FileSet::NONE {
                return Ok(Vec::new());
            }
            let sets = &self.leading_to(&targets, live, cancel)?;
            let bits = (0..FILES_PER_PASS).filter(|&bit| files.has(bit));
            Ok(bits
                .map(|bit| each(pass * FILES_PER_PASS + bit, &Leading { graph, live, sets, bit }))
                .collect())
        };
        let passes: Result<Vec<Vec<T>>> = self.passes.par_iter().enumerate().map(in_pass).collect();
        Ok(passes?.into_iter().flatten().collect())
    }

    fn leading_to(
        &self,
        targets: &[Component],
        live: &Live,
        cancel: &Cancel,
    ) -> Result<Propagation> {
        let mut leading = Propagation::new(self.graph.count(), Direction::Backward);
        for &target in targets {
            leading.add(target, live.get(target));
        }
        leading.settle(cancel, |leading, component| {
            let files = leading.get(component);
            for link in self.graph.incoming(component) {
                leading.add(link.from, files.and(live.get(link.from)).and(live.get(link.guard)));
            }
        })?;
        Ok(leading)
    }
}
