//! The vertices of a graph that have been met so far, and the edges that leave them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Graph;
use crate::cancel::Cancel;
use crate::engine::select::Reader;
use crate::engine::{Datum, Selection, Tables};
use crate::error::Result;

/// The layer of the values in the rule's own columns, its *nodes*. Each other layer has the values
/// between two hops of a path.
const NODES: usize = 0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Vertex(u32);

impl Vertex {
    pub fn at(position: usize) -> Self {
        Self(position as u32)
    }

    pub fn position(self) -> usize {
        self.0 as usize
    }
}

pub struct Adjacency<'a> {
    cancel: &'a Cancel,
    /// The hops that leave each layer.
    layers: Vec<Vec<OpenHop<'a>>>,
    vertices: Vertices<'a>,
    /// The successors of one vertex after another.
    targets: Vec<Vertex>,
}

struct OpenHop<'a> {
    reader: Reader<'a>,
    from: usize,
    to: usize,
    next_layer: usize,
}

struct Vertices<'a> {
    entries: Vec<Entry<'a>>,
    by_value: Vec<FxHashMap<Datum<'a>, Vertex>>,
}

struct Entry<'a> {
    value: Datum<'a>,
    layer: usize,
    successors: Option<Successors>,
}

/// Positions in `targets`. The nodes come first, in the order of their numbers.
#[derive(Clone, Copy)]
struct Successors {
    start: u32,
    after_nodes: u32,
    end: u32,
}

impl<'a> Vertices<'a> {
    fn add(&mut self, layer: usize, value: Datum<'a>) -> Vertex {
        *self.by_value[layer].entry(value).or_insert_with(|| {
            self.entries.push(Entry { value, layer, successors: None });
            Vertex(self.entries.len() as u32 - 1)
        })
    }

    fn is_node(&self, vertex: Vertex) -> bool {
        self.entries[vertex.position()].layer == NODES
    }
}

impl<'a> Adjacency<'a> {
    pub fn new(graph: &Graph, tables: &Tables<'a>) -> Result<Self> {
        let mut layers = vec![Vec::new()];
        for path in &graph.paths {
            let mut layer = NODES;
            for (position, hop) in path.iter().enumerate() {
                let is_last = position + 1 == path.len();
                let next_layer = if is_last { NODES } else { layers.len() };
                if !is_last {
                    layers.push(Vec::new());
                }
                let reader = tables.reader(&Selection {
                    input: hop.input,
                    key: vec![hop.from],
                    tests: hop.tests.clone(),
                    probes: Vec::new(),
                })?;
                layers[layer].push(OpenHop { reader, from: hop.from, to: hop.to, next_layer });
                layer = next_layer;
            }
        }
        let by_value = vec![FxHashMap::default(); layers.len()];
        let vertices = Vertices { entries: Vec::new(), by_value };
        Ok(Self { cancel: tables.cancel, layers, vertices, targets: Vec::new() })
    }

    pub fn add_node(&mut self, value: Datum<'a>) -> Vertex {
        self.vertices.add(NODES, value)
    }

    /// The node with this value, if it has been met.
    pub fn node(&self, value: Datum) -> Option<Vertex> {
        self.vertices.by_value[NODES].get(&value).copied()
    }

    /// The node with this value, unless it has not been met and no hop leaves it.
    pub fn start(&mut self, value: Datum) -> Result<Option<Vertex>> {
        if let Some(node) = self.node(value) {
            return Ok(Some(node));
        }
        for hop in &self.layers[NODES] {
            if let Some(row) = hop.reader.first(&[value])? {
                return Ok(Some(self.vertices.add(NODES, row.get(hop.from))));
            }
        }
        Ok(None)
    }

    /// Each node that some hop leaves.
    pub fn all_starts(&mut self) -> Result<Vec<Vertex>> {
        let mut starts = Vec::new();
        let mut seen = Marks::default();
        for hop in &self.layers[NODES] {
            hop.reader.visit_all(|row| {
                let node = self.vertices.add(NODES, row.get(hop.from));
                if seen.insert(node) {
                    starts.push(node);
                }
            })?;
        }
        Ok(starts)
    }

    /// The nodes that have been met.
    pub fn nodes(&self) -> impl Iterator<Item = Vertex> {
        self.vertices.by_value[NODES].values().copied()
    }

    pub fn value(&self, vertex: Vertex) -> Datum<'a> {
        self.vertices.entries[vertex.position()].value
    }

    pub fn is_node(&self, vertex: Vertex) -> bool {
        self.vertices.is_node(vertex)
    }

    /// The edges that leave a vertex, as positions for [`Self::target`].
    pub fn edges(&mut self, vertex: Vertex) -> Result<Range<usize>> {
        let Successors { start, end, .. } = self.successors(vertex)?;
        Ok(start as usize..end as usize)
    }

    pub fn target(&self, edge: usize) -> Vertex {
        self.targets[edge]
    }

    fn successors(&mut self, vertex: Vertex) -> Result<Successors> {
        let Entry { value, layer, successors } = self.vertices.entries[vertex.position()];
        if let Some(successors) = successors {
            return Ok(successors);
        }
        self.cancel.check()?;
        let start = self.targets.len();
        for hop in &self.layers[layer] {
            hop.reader.visit(&[value], |row| {
                self.targets.push(self.vertices.add(hop.next_layer, row.get(hop.to)));
            })?;
        }
        let mut found = self.targets.split_off(start);
        found.sort_unstable_by_key(|&target| (!self.is_node(target), target));
        found.dedup();
        let nodes = found.partition_point(|&target| self.is_node(target));
        self.targets.extend(found);
        let successors = Successors {
            start: start as u32,
            after_nodes: (start + nodes) as u32,
            end: self.targets.len() as u32,
        };
        self.vertices.entries[vertex.position()].successors = Some(successors);
        Ok(successors)
    }

    /// Adds to `found` the nodes at the ends of the paths from `vertex`. It passes no vertex that is
    /// marked, and marks those that it passes.
    pub fn step(
        &mut self,
        vertex: Vertex,
        seen: &mut Marks,
        found: &mut Vec<Vertex>,
    ) -> Result<()> {
        let Successors { start, after_nodes, end } = self.successors(vertex)?;
        let nodes = &self.targets[start as usize..after_nodes as usize];
        found.extend(nodes.iter().filter(|&&node| seen.insert(node)));
        for edge in after_nodes..end {
            let between = self.targets[edge as usize];
            if seen.insert(between) {
                self.step(between, seen, found)?;
            }
        }
        Ok(())
    }

    /// Whether a path leads from `vertex` to the node `goal`, or without one to any node.
    pub fn has_step(&mut self, vertex: Vertex, goal: Option<Datum>) -> Result<bool> {
        let Successors { start, after_nodes, end } = self.successors(vertex)?;
        let nodes = &self.targets[start as usize..after_nodes as usize];
        let is_there = |goal| self.node(goal).is_some_and(|it| nodes.binary_search(&it).is_ok());
        if !nodes.is_empty() && goal.is_none_or(is_there) {
            return Ok(true);
        }
        for edge in after_nodes..end {
            if self.has_step(self.targets[edge as usize], goal)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// A set of vertices that is emptied in constant time.
#[derive(Default)]
pub struct Marks {
    /// For each vertex, one more than the round in which it was last marked.
    rounds: Vec<u32>,
    round: u32,
}

impl Marks {
    /// Whether it is new.
    pub fn insert(&mut self, vertex: Vertex) -> bool {
        if self.rounds.len() <= vertex.position() {
            self.rounds.resize(vertex.position() + 1, 0);
        }
        std::mem::replace(&mut self.rounds[vertex.position()], self.round + 1) <= self.round
    }

    pub fn clear(&mut self) {
        self.round += 1;
    }
}
