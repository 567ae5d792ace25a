//! What a node leads to, by the strongly connected components of all that it reaches.

use std::collections::BinaryHeap;
use std::ops::Range;

use super::{Adjacency, Tarjan, Vertex};
use crate::cancel::Cancel;
use crate::engine::Datum;
use crate::error::Result;

/// One pass over the components follows as many ends as this many words have bits.
const WORDS: usize = 8;
const ENDS_PER_PASS: usize = WORDS * u64::BITS as usize;

type Bits = [u64; WORDS];

#[derive(Default)]
pub struct Components {
    tarjan: Tarjan,
    /// An edge never leads to a later one.
    components: Vec<Component>,
    /// The successors of one component after another, each list in order.
    targets: Vec<u32>,
    descent: Descent,
}

struct Component {
    is_cyclic: bool,
    /// Positions in `targets`.
    successors: Range<usize>,
    /// It leads to every earlier component from this one on.
    leads_to_all_from: u32,
    /// It leads to none before this one.
    lowest: u32,
}

/// A search from one component, which goes only as far down as it is asked to, and can go on later.
#[derive(Default)]
struct Descent {
    source: Option<u32>,
    /// The components that it has come to, as a list and as a set.
    reached: Vec<u32>,
    is_reached: Vec<bool>,
    /// Those whose edges it has not followed, the latest first.
    frontier: BinaryHeap<u32>,
}

impl Descent {
    fn start_from(&mut self, source: u32, count: usize) {
        if self.source.replace(source) == Some(source) {
            return;
        }
        for component in self.reached.drain(..) {
            self.is_reached[component as usize] = false;
        }
        self.is_reached.resize(count, false);
        self.frontier.clear();
        self.frontier.push(source);
    }

    /// Follows the edges of the latest component of the frontier, which are `successors`.
    fn advance(&mut self, successors: &[u32]) {
        self.frontier.pop();
        for &next in successors {
            if !std::mem::replace(&mut self.is_reached[next as usize], true) {
                self.reached.push(next);
                self.frontier.push(next);
            }
        }
    }
}

impl Components {
    /// Whether one or more steps lead from `start` to the node with the value `goal`.
    pub fn leads(&mut self, graph: &mut Adjacency, start: Vertex, goal: Datum) -> Result<bool> {
        let from = self.of(graph, start)?;
        let Some(to) = graph.node(goal).and_then(|node| self.known_of(node)) else {
            return Ok(false);
        };
        let source = &self.components[from as usize];
        if to >= from || to < source.lowest {
            return Ok(to == from && source.is_cyclic);
        }
        Ok(to >= source.leads_to_all_from || self.descends(from, to))
    }

    /// Only the components between the two can be on the way.
    fn descends(&mut self, from: u32, to: u32) -> bool {
        self.descent.start_from(from, self.count());
        while !self.descent.is_reached[to as usize] {
            let Some(&latest) = self.descent.frontier.peek().filter(|&&it| it > to) else {
                return false;
            };
            let component = &self.components[latest as usize];
            if to >= component.leads_to_all_from {
                break;
            }
            self.descent.advance(&self.targets[component.successors.clone()]);
        }
        true
    }

    /// All the others that `from` leads to.
    fn reached_from(&mut self, from: u32) -> &[u32] {
        self.descent.start_from(from, self.count());
        while let Some(&latest) = self.descent.frontier.peek() {
            let successors = self.components[latest as usize].successors.clone();
            self.descent.advance(&self.targets[successors]);
        }
        &self.descent.reached
    }

    pub fn count(&self) -> usize {
        self.components.len()
    }

    /// The component of a vertex that a search has come to.
    pub fn known_of(&self, vertex: Vertex) -> Option<u32> {
        self.tarjan.component(vertex.position())
    }

    /// For each of `sources`, the sum of the `weights` of the components that its edges lead to.
    pub fn weights_reached(
        &mut self,
        sources: &[u32],
        weights: &[i64],
        cancel: &Cancel,
    ) -> Result<Vec<i64>> {
        let mut ends = Vec::from_iter((0..self.count()).filter(|&end| weights[end] != 0));
        let mut below = vec![0; self.count()];
        if sources.len() * ENDS_PER_PASS < ends.len() {
            for &source in sources {
                cancel.check()?;
                let reached = self.reached_from(source);
                below[source as usize] = reached.iter().map(|&it| weights[it as usize]).sum();
            }
        } else {
            ends.sort_by_key(|&end| weights[end]);
            let mut sets = vec![Bits::default(); self.count()];
            let of_one_weight = ends.chunk_by(|&a, &b| weights[a] == weights[b]);
            for batch in of_one_weight.flat_map(|ends| ends.chunks(ENDS_PER_PASS)) {
                cancel.check()?;
                self.add_batch(batch, weights[batch[0]], &mut sets, &mut below);
            }
        }
        let total = |source: usize| {
            below[source] + if self.components[source].is_cyclic { weights[source] } else { 0 }
        };
        Ok(sources.iter().map(|&source| total(source as usize)).collect())
    }

    /// Adds to each total `weight` for each other component among `ends`, which are in order, that
    /// it leads to. Only those from the first end on can lead to one.
    fn add_batch(&self, ends: &[usize], weight: i64, sets: &mut [Bits], totals: &mut [i64]) {
        // Most sets are empty, and this spares reading them.
        let mut has_any = vec![false; self.count()];
        let mut next_end = 0;
        for component in ends[0]..self.count() {
            let mut set = Bits::default();
            for &target in self.successors(component).iter().filter(|&&it| has_any[it as usize]) {
                for (word, other) in set.iter_mut().zip(&sets[target as usize]) {
                    *word |= other;
                }
            }
            let is_end = ends.get(next_end) == Some(&component);
            if set == Bits::default() && !is_end {
                continue;
            }
            totals[component] += weight * i64::from(set.map(u64::count_ones).iter().sum::<u32>());
            if is_end {
                set[next_end / u64::BITS as usize] |= 1 << (next_end % u64::BITS as usize);
                next_end += 1;
            }
            sets[component] = set;
            has_any[component] = true;
        }
    }

    fn successors(&self, component: usize) -> &[u32] {
        &self.targets[self.components[component].successors.clone()]
    }

    /// Completes the components of all that `start` reaches, and gives its own.
    pub fn of(&mut self, graph: &mut Adjacency, start: Vertex) -> Result<u32> {
        let own = self.tarjan.visit(start.position(), |vertex, successors| {
            let edges = graph.edges(Vertex::at(vertex))?;
            successors.extend(edges.map(|edge| graph.target(edge).position() as u32));
            Ok(())
        })?;
        while self.count() < self.tarjan.count() {
            self.add_next(graph)?;
        }
        Ok(own)
    }

    /// Notes where the edges of the next component lead.
    fn add_next(&mut self, graph: &mut Adjacency) -> Result<()> {
        let own = self.count() as u32;
        let mut others = Vec::new();
        for member in self.tarjan.members(own as usize) {
            let edges = graph.edges(Vertex::at(member))?;
            others.extend(edges.filter_map(|edge| self.known_of(graph.target(edge))));
        }
        others.sort_unstable();
        others.dedup();
        let is_cyclic = others.pop_if(|last| *last == own).is_some();

        let mut leads_to_all_from = own;
        let mut lowest = own;
        for &number in others.iter().rev() {
            let other = &self.components[number as usize];
            if number + 1 >= leads_to_all_from {
                leads_to_all_from = leads_to_all_from.min(other.leads_to_all_from);
            }
            lowest = lowest.min(other.lowest);
        }
        let successors = self.targets.len()..self.targets.len() + others.len();
        self.targets.extend(others);
        self.components.push(Component { is_cyclic, successors, leads_to_all_from, lowest });
        Ok(())
    }
}
