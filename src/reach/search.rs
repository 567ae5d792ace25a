//! What is live from one set of roots, and the chain that leads to each node.

use std::collections::VecDeque;

use super::code::SymbolId;
use super::graph::{Edge, EdgeId, Graph, How, Node};
use crate::cancel::Cancel;
use crate::error::Result;

/// The symbol from which a step is taken.
#[derive(Debug, Clone, Copy)]
pub struct Via {
    pub symbol: SymbolId,
    /// Of the use in it, or 0.
    pub line: u32,
}

/// One link of a chain.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub symbol: SymbolId,
    /// There is none at a root, which may also be a hub.
    pub via: Option<Via>,
    /// The last edge on the way from there. A root has none.
    pub edge: Option<Edge>,
}

/// How far a node has come. It only moves forward.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Unseen,
    QueuedAsPossible,
    QueuedAsResolved,
    Live,
}

pub struct Search<'g> {
    graph: &'g Graph,
    stages: Vec<Stage>,
    /// The edge by which each node was first reached.
    arrivals: Vec<Option<EdgeId>>,
    /// The live nodes, in the order in which they were found.
    pub order: Vec<Node>,
}

impl<'g> Search<'g> {
    /// Resolved edges are followed first, so a chain has a weaker one only where it must. The guards
    /// are judged by `wider` if there is one, and else by what this search finds.
    pub fn new(
        graph: &'g Graph,
        roots: &[Node],
        wider: Option<&Search>,
        cancel: &Cancel,
    ) -> Result<Self> {
        let mut search = Self {
            graph,
            stages: vec![Stage::Unseen; graph.node_count()],
            arrivals: vec![None; graph.node_count()],
            order: Vec::new(),
        };
        let mut resolved = VecDeque::new();
        let mut possible = VecDeque::new();
        resolved
            .extend(roots.iter().filter(|&&root| search.advance(root, Stage::QueuedAsResolved)));
        while let Some(node) = resolved.pop_front().or_else(|| possible.pop_front()) {
            if !search.advance(node, Stage::Live) {
                continue;
            }
            cancel.check_at(search.order.len())?;
            search.order.push(node);
            for id in graph.depending_on(node) {
                let edge = &graph[id];
                let (queue, stage) = if edge.how.is_resolved() {
                    (&mut resolved, Stage::QueuedAsResolved)
                } else {
                    (&mut possible, Stage::QueuedAsPossible)
                };
                let holds = search.has(edge.from) && wider.unwrap_or(&search).allows(edge);
                if holds && search.advance(edge.to, stage) {
                    search.arrivals[edge.to.position()] = Some(id);
                    queue.push_back(edge.to);
                }
            }
        }
        Ok(search)
    }

    /// Says whether the node had not come so far yet.
    fn advance(&mut self, node: Node, stage: Stage) -> bool {
        let own = &mut self.stages[node.position()];
        let is_further = stage > *own;
        if is_further {
            *own = stage;
        }
        is_further
    }

    #[inline]
    pub fn has(&self, node: Node) -> bool {
        self.stages[node.position()] == Stage::Live
    }

    #[inline]
    pub fn allows(&self, edge: &Edge) -> bool {
        edge.guard.is_none_or(|guard| self.has(guard))
    }

    fn arrival(&self, node: Node) -> Option<Edge> {
        self.arrivals[node.position()].map(|id| self.graph[id])
    }

    /// The step by which the symbol at a live node was first reached from another.
    pub fn first_step(&self, node: Node) -> Option<Step> {
        let symbol = self.graph.symbol_at(node)?;
        let mut edge = self.arrival(node);
        while let Some(inner) = edge.filter(|edge| self.graph.symbol_at(edge.from) == Some(symbol))
        {
            edge = self.arrival(inner.from);
        }
        Some(Step { symbol, via: edge.and_then(|edge| self.via(edge)), edge })
    }

    /// The step by an edge that ends at a symbol, if it holds.
    pub fn step_by(&self, edge: Edge) -> Option<Step> {
        let holds = self.has(edge.from) && self.allows(&edge);
        let symbol = self.graph.symbol_at(edge.to).filter(|_| holds)?;
        Some(Step { symbol, via: self.via(edge), edge: Some(edge) })
    }

    /// The nearest edge that leaves a symbol and not a hub, from `last` backward.
    fn departure(&self, last: Edge) -> Option<Edge> {
        let mut edge = last;
        while self.graph.symbol_at(edge.from).is_none() {
            edge = self.arrival(edge.from)?;
        }
        Some(edge)
    }

    fn via(&self, last: Edge) -> Option<Via> {
        let edge = self.departure(last)?;
        Some(Via { symbol: self.graph.symbol_at(edge.from)?, line: edge.line })
    }

    /// From a root to a live node.
    pub fn chain(&self, end: Node) -> Vec<Step> {
        let before = |step: &Step| self.first_step(self.departure(step.edge?)?.from);
        let mut steps: Vec<Step> = std::iter::successors(self.first_step(end), before).collect();
        steps.reverse();
        steps
    }
}

impl Step {
    pub fn how(&self) -> Option<How> {
        self.edge.map(|edge| edge.how)
    }
}
