//! How many nodes each node leads to, without a row for each pair.

use super::{Adjacency, Components, Graph, Vertex};
use crate::engine::{Datum, Derived, Tables};
use crate::error::Result;

/// Its rows are a start and the weight of all that one or more steps lead to from it, if that is
/// not zero. The rules are given by their numbers.
#[derive(Debug, Clone)]
pub struct Counts {
    pub graph: Graph,
    /// The starts to count for. Without it they are all.
    pub starts: Option<usize>,
    /// The nodes that count, each with its weight. Without it each weighs 1.
    pub weights: Option<usize>,
}

impl Counts {
    pub fn run(&self, tables: &Tables) -> Result<Derived> {
        let mut graph = Adjacency::new(&self.graph, tables)?;
        let starts = match self.starts {
            Some(rule) => {
                let rows = tables.derived(rule)?;
                (0..rows.count()).map(|row| graph.add_node(rows.get(row, 0))).collect()
            }
            None => graph.all_starts()?,
        };
        let mut components = Components::default();
        let sources = starts.iter().map(|&start| components.of(&mut graph, start));
        let sources = sources.collect::<Result<Vec<_>>>()?;

        let weights = self.weights_of_components(&graph, &components, tables)?;
        let totals = components.weights_reached(&sources, &weights, tables.cancel)?;
        let mut found = Derived::new(2);
        for (start, total) in starts.into_iter().zip(totals).filter(|&(_, total)| total > 0) {
            found.push([graph.value(start), Datum::from(total)]);
        }
        Ok(found)
    }

    fn weights_of_components(
        &self,
        graph: &Adjacency,
        components: &Components,
        tables: &Tables,
    ) -> Result<Vec<i64>> {
        let mut weights = vec![0; components.count()];
        let mut add = |node: Vertex, weight: i64| {
            if let Some(component) = components.known_of(node) {
                weights[component as usize] += weight;
            }
        };
        if let Some(rule) = self.weights {
            let rows = tables.derived(rule)?;
            for row in 0..rows.count() {
                if let Some(node) = graph.node(rows.get(row, 0)) {
                    add(node, rows.get(row, 1).as_number().unwrap_or_default());
                }
            }
        } else {
            for node in graph.nodes() {
                add(node, 1);
            }
        }
        Ok(weights)
    }
}
