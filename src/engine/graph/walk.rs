//! A recursive rule that follows a graph from its seeds, breadth first.

use super::{Adjacency, Graph, Marks, Vertex};
use crate::engine::{Datum, Derived, Tables};
use crate::error::Result;

/// Its rows have the columns of the seeds. Those that are neither the node nor the hops are carried
/// along, and the seeds that agree in them are searched together.
#[derive(Debug, Clone)]
pub struct Walk {
    pub graph: Graph,
    /// The number of the rule that gives the seeds.
    pub seeds: usize,
    /// The column that moves along the edges.
    pub node: usize,
    pub hops: Option<Hops>,
    /// A seed is among the rows only if a step leads to it.
    pub omits_seeds: bool,
}

/// A column with the least number of steps, which start from the seed's integer there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hops {
    pub column: usize,
    /// No step is taken from a node that is this far away.
    pub limit: i64,
}

struct Search<'w, 'a> {
    walk: &'w Walk,
    seeds: &'a Derived,
    graph: Adjacency<'a>,
    seen: Marks,
    found: Derived,
}

impl Walk {
    pub fn run(&self, tables: &Tables) -> Result<Derived> {
        let seeds = tables.derived(self.seeds)?;
        let mut search = Search {
            walk: self,
            seeds,
            graph: Adjacency::new(&self.graph, tables)?,
            seen: Marks::default(),
            found: Derived::new(seeds.width()),
        };
        let is_carried = |&it: &usize| it != self.node && self.hops.is_none_or(|h| h.column != it);
        let columns = Vec::from_iter((0..seeds.width()).filter(is_carried));
        let carried = |row| columns.iter().map(move |&column| seeds.get(row, column));
        let mut rows = Vec::from_iter(0..seeds.count());
        rows.sort_by(|&a, &b| {
            carried(a).cmp(carried(b)).then_with(|| search.distance(a).cmp(&search.distance(b)))
        });
        for group in rows.chunk_by(|&a, &b| carried(a).eq(carried(b))) {
            tables.cancel.check()?;
            search.follow(group)?;
        }
        Ok(search.found)
    }
}

impl Search<'_, '_> {
    fn distance(&self, seed: u32) -> i64 {
        self.walk.hops.and_then(|hops| self.seeds.get(seed, hops.column).as_number()).unwrap_or(0)
    }

    /// `group` has the seeds that are searched together, the nearest first.
    fn follow(&mut self, group: &[u32]) -> Result<()> {
        self.seen.clear();
        let limit = self.walk.hops.map_or(i64::MAX, |hops| hops.limit);
        let mut waiting = group.iter().copied().peekable();
        let mut frontier: Vec<Vertex> = Vec::new();
        let mut distance = 0;
        loop {
            if frontier.is_empty() {
                let Some(&seed) = waiting.peek() else { return Ok(()) };
                distance = self.distance(seed);
            }
            while let Some(seed) = waiting.next_if(|&seed| self.distance(seed) == distance) {
                let node = self.graph.add_node(self.seeds.get(seed, self.walk.node));
                if self.walk.omits_seeds {
                    frontier.push(node);
                } else if self.seen.insert(node) {
                    frontier.push(node);
                    self.record(seed, node, distance);
                }
            }
            let mut next = Vec::new();
            if distance < limit {
                for node in frontier {
                    self.graph.step(node, &mut self.seen, &mut next)?;
                }
                distance += 1;
            }
            for &node in &next {
                self.record(group[0], node, distance);
            }
            frontier = next;
        }
    }

    fn record(&mut self, seed: u32, node: Vertex, distance: i64) {
        let Walk { node: node_column, hops, .. } = *self.walk;
        self.found.push((0..self.seeds.width()).map(|column| {
            if column == node_column {
                self.graph.value(node)
            } else if hops.is_some_and(|hops| hops.column == column) {
                Datum::from(distance)
            } else {
                self.seeds.get(seed, column)
            }
        }));
    }
}
