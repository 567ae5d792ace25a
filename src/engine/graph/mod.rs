//! A rule of two columns as a graph, whose edges are read when a search comes to them.
//!
//! A clause that joins several tables is a path of hops, and each value between two hops is a
//! vertex of its own. So a thousand calls of a method with a thousand overrides are two thousand
//! edges, where the rule has a million rows.

mod adjacency;
mod components;
mod counts;
mod tarjan;
mod walk;

pub(super) use adjacency::{Adjacency, Marks, Vertex};
pub(super) use components::Components;
pub use counts::Counts;
pub use tarjan::Tarjan;
pub use walk::{Hops, Walk};

use super::{Input, Test};

#[derive(Debug, Clone, PartialEq)]
pub struct Graph {
    /// Each leads from the rule's first column to its second.
    pub paths: Vec<Vec<Hop>>,
}

/// From the value in one column of a table to that in another, or in the same.
#[derive(Debug, Clone, PartialEq)]
pub struct Hop {
    pub input: Input,
    pub from: usize,
    pub to: usize,
    pub tests: Vec<(usize, Test)>,
}

impl Graph {
    pub fn reversed(mut self) -> Self {
        for path in &mut self.paths {
            path.reverse();
            for hop in path {
                std::mem::swap(&mut hop.from, &mut hop.to);
            }
        }
        self
    }

    pub fn hops(&self) -> impl Iterator<Item = &Hop> {
        self.paths.iter().flatten()
    }
}
