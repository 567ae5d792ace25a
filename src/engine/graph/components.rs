//! What a node leads to, by the strongly connected components of all that it reaches.

use std::ops::Range;

use super::{Adjacency, Vertex};
use crate::cancel::Cancel;
use crate::engine::Datum;
use crate::error::Result;

/// One pass over the components follows as many ends as this many words have bits.
const WORDS: usize = 8;
const ENDS_PER_PASS: usize = WORDS * u64::BITS as usize;

type Bits = [u64; WORDS];

#[derive(Default)]
pub struct Components {
    states: Vec<State>,
    /// In the order in which they were completed, so that an edge never leads to a later one.
    components: Vec<Component>,
    /// The successors of one component after another.
    targets: Vec<u32>,
    /// The component that was last asked about.
    source: Option<u32>,
    /// Those that it leads to, as a list and as a set.
    reached: Vec<u32>,
    is_reached: Vec<bool>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Unseen,
    /// It is at this position on the stack of the search.
    Open(u32),
    /// It belongs to this component.
    Done(u32),
}

struct Component {
    is_cyclic: bool,
    /// Positions in `targets`.
    successors: Range<usize>,
}

/// A vertex whose edges Tarjan's search is going through.
struct Frame {
    edges: Range<usize>,
    position: u32,
    /// The least position on the stack that it is known to reach.
    low: u32,
}

impl Components {
    /// Whether one or more steps lead from `start` to the node with the value `goal`.
    pub fn leads(&mut self, graph: &mut Adjacency, start: Vertex, goal: Datum) -> Result<bool> {
        let from = self.of(graph, start)?;
        let Some(to) = graph.node(goal).and_then(|node| self.known_of(node)) else {
            return Ok(false);
        };
        if to >= from {
            return Ok(to == from && self.components[from as usize].is_cyclic);
        }
        self.mark_reached(from);
        Ok(self.is_reached[to as usize])
    }

    pub fn count(&self) -> usize {
        self.components.len()
    }

    /// The component of a vertex that a search has come to.
    pub fn known_of(&self, vertex: Vertex) -> Option<u32> {
        if let State::Done(component) = self.state(vertex) { Some(component) } else { None }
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
                self.mark_reached(source);
                below[source as usize] = self.reached.iter().map(|&it| weights[it as usize]).sum();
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

    fn state(&self, vertex: Vertex) -> State {
        self.states.get(vertex.position()).copied().unwrap_or_default()
    }

    fn set_state(&mut self, vertex: Vertex, state: State) {
        if self.states.len() <= vertex.position() {
            self.states.resize(vertex.position() + 1, State::Unseen);
        }
        self.states[vertex.position()] = state;
    }

    fn mark_reached(&mut self, from: u32) {
        if self.source.replace(from) == Some(from) {
            return;
        }
        for component in self.reached.drain(..) {
            self.is_reached[component as usize] = false;
        }
        self.is_reached.resize(self.components.len(), false);
        let mut pending = vec![from];
        while let Some(component) = pending.pop() {
            for &next in &self.targets[self.components[component as usize].successors.clone()] {
                if !std::mem::replace(&mut self.is_reached[next as usize], true) {
                    self.reached.push(next);
                    pending.push(next);
                }
            }
        }
    }

    /// Completes the components of all that `start` reaches, and gives its own.
    pub fn of(&mut self, graph: &mut Adjacency, start: Vertex) -> Result<u32> {
        if let State::Done(component) = self.state(start) {
            return Ok(component);
        }
        let mut stack = Vec::new();
        let mut frames = vec![self.enter(graph, start, &mut stack)?];
        while let Some(frame) = frames.last_mut() {
            if let Some(edge) = frame.edges.next() {
                let target = graph.target(edge);
                match self.state(target) {
                    State::Unseen => frames.push(self.enter(graph, target, &mut stack)?),
                    State::Open(position) => frame.low = frame.low.min(position),
                    State::Done(_) => {}
                }
                continue;
            }
            let Frame { position, low, .. } = *frame;
            frames.pop();
            if low == position {
                self.complete(graph, &stack.split_off(position as usize))?;
            } else if let Some(caller) = frames.last_mut() {
                caller.low = caller.low.min(low);
            }
        }
        Ok(self.components.len() as u32 - 1)
    }

    fn enter(
        &mut self,
        graph: &mut Adjacency,
        vertex: Vertex,
        stack: &mut Vec<Vertex>,
    ) -> Result<Frame> {
        let position = stack.len() as u32;
        stack.push(vertex);
        self.set_state(vertex, State::Open(position));
        Ok(Frame { edges: graph.edges(vertex)?, position, low: position })
    }

    fn complete(&mut self, graph: &mut Adjacency, members: &[Vertex]) -> Result<()> {
        let mut is_cyclic = false;
        let mut others = Vec::new();
        for &member in members {
            for edge in graph.edges(member)? {
                match self.state(graph.target(edge)) {
                    State::Done(other) => others.push(other),
                    _ => is_cyclic = true,
                }
            }
        }
        for &member in members {
            self.set_state(member, State::Done(self.components.len() as u32));
        }
        others.sort_unstable();
        others.dedup();
        let successors = self.targets.len()..self.targets.len() + others.len();
        self.targets.extend(others);
        self.components.push(Component { is_cyclic, successors });
        Ok(())
    }
}
