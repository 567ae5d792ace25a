//! What is live from one set of roots, and the chain that leads to each node.

use std::collections::VecDeque;

use super::code::SymbolId;
use super::graph::{Edge, Graph, How, Node};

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

pub struct Search<'g> {
    graph: &'g Graph,
    is_live: Vec<bool>,
    /// The edge by which each node was first reached.
    arrivals: Vec<Option<Edge>>,
    /// The live nodes, in the order in which they were found.
    pub order: Vec<Node>,
}

impl<'g> Search<'g> {
    /// Resolved edges are followed first, so a chain has a weaker one only where it must. The guards
    /// are judged by `wider` if there is one, and else by what this search finds.
    pub fn new(graph: &'g Graph, roots: &[Node], wider: Option<&Search>) -> Self {
        let mut search = Self {
            graph,
            is_live: vec![false; graph.node_count()],
            arrivals: vec![None; graph.node_count()],
            order: Vec::new(),
        };
        let mut resolved: VecDeque<_> = roots.iter().map(|&root| (root, None)).collect();
        let mut possible = VecDeque::new();
        while let Some((node, arrival)) = resolved.pop_front().or_else(|| possible.pop_front()) {
            if std::mem::replace(&mut search.is_live[node.position()], true) {
                continue;
            }
            search.arrivals[node.position()] = arrival;
            search.order.push(node);
            let judge = wider.unwrap_or(&search);
            for edge in graph.outgoing(node).iter().chain(graph.guarded_by(node)) {
                if search.has(edge.from) && judge.allows(edge) && !search.has(edge.to) {
                    let queue = if edge.how.is_resolved() { &mut resolved } else { &mut possible };
                    queue.push_back((edge.to, Some(*edge)));
                }
            }
        }
        search
    }

    pub fn has(&self, node: Node) -> bool {
        self.is_live[node.position()]
    }

    fn allows(&self, edge: &Edge) -> bool {
        edge.guard.is_none_or(|guard| self.has(guard))
    }

    /// The step by which the symbol at a live node was first reached from another.
    pub fn first_step(&self, node: Node) -> Option<Step> {
        let symbol = self.graph.symbol_at(node)?;
        let mut edge = self.arrivals[node.position()];
        while let Some(inner) = edge.filter(|edge| self.graph.symbol_at(edge.from) == Some(symbol))
        {
            edge = self.arrivals[inner.from.position()];
        }
        Some(Step { symbol, via: edge.and_then(|edge| self.via(edge)), edge })
    }

    /// The steps by all edges that hold and end at a node.
    pub fn steps_to(&self, node: Node) -> impl Iterator<Item = Step> {
        let holding = self.graph.incoming(node).iter();
        holding.filter(|edge| self.has(edge.from) && self.allows(edge)).filter_map(move |&edge| {
            Some(Step {
                symbol: self.graph.symbol_at(node)?,
                via: self.via(edge),
                edge: Some(edge),
            })
        })
    }

    /// The nearest edge that leaves a symbol and not a hub, from `last` backward.
    fn departure(&self, last: Edge) -> Option<Edge> {
        let mut behind =
            std::iter::successors(Some(last), |edge| self.arrivals[edge.from.position()]);
        behind.find(|edge| self.graph.symbol_at(edge.from).is_some())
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
