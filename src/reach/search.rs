//! What is live from one set of roots, and the chain that leads to each node.

use std::collections::VecDeque;

use super::code::SymbolId;
use super::graph::{Edge, Graph, How, Node};

/// One link of a chain.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub symbol: SymbolId,
    /// The symbol before it, and the line of the use there, or 0. A hub may be the root instead.
    pub via: Option<(SymbolId, u32)>,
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
        Some(Step {
            symbol,
            via: edge.and_then(|edge| self.source(edge)).map(|(_, via)| via),
            edge,
        })
    }

    /// The steps by all edges that hold and end at a node.
    pub fn steps_to(&self, node: Node) -> impl Iterator<Item = Step> {
        let holding = self.graph.incoming(node).iter();
        holding.filter(|edge| self.has(edge.from) && self.allows(edge)).filter_map(move |&edge| {
            let via = self.source(edge).map(|(_, via)| via);
            Some(Step { symbol: self.graph.symbol_at(node)?, via, edge: Some(edge) })
        })
    }

    /// The nearest symbol behind an edge: its node, and the line by which it is left.
    fn source(&self, last: Edge) -> Option<(Node, (SymbolId, u32))> {
        let mut behind =
            std::iter::successors(Some(last), |edge| self.arrivals[edge.from.position()]);
        behind.find_map(|edge| Some((edge.from, (self.graph.symbol_at(edge.from)?, edge.line))))
    }

    /// From a root to a live node.
    pub fn chain(&self, end: Node) -> Vec<Step> {
        let before = |step: &Step| self.first_step(self.source(step.edge?)?.0);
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
