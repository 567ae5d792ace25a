//! Tarjan's search for strongly connected components, with a stack of its own for long chains.

use std::ops::Range;

use crate::error::Result;

/// Nodes are small numbers. Components are numbered as they are completed, so an edge never leads to
/// a later one.
#[derive(Default)]
pub struct Tarjan {
    states: Vec<State>,
    /// The nodes of one component after another, and where each component starts among them.
    members: Vec<u32>,
    starts: Vec<u32>,
    /// The nodes that have been met and have no component yet.
    open: Vec<u32>,
    path: Vec<Frame>,
    /// The successors of one node on the path after another.
    successors: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Unseen,
    /// It is at this position in `open`.
    Open(u32),
    /// It belongs to this component.
    Done(u32),
}

/// A node on the path of the search.
struct Frame {
    /// The positions in `successors` that are still to be followed.
    rest: Range<usize>,
    /// Its position in `open`, and the least that it is known to lead to.
    position: u32,
    low: u32,
}

impl Tarjan {
    pub fn count(&self) -> usize {
        self.starts.len()
    }

    /// The component of a node that a search has come to.
    #[inline]
    pub fn component(&self, node: usize) -> Option<u32> {
        if let State::Done(component) = self.state(node) { Some(component) } else { None }
    }

    pub fn members(&self, component: usize) -> impl Iterator<Item = usize> {
        let end = self.starts.get(component + 1).map_or(self.members.len(), |&it| it as usize);
        self.members[self.starts[component] as usize..end].iter().map(|&node| node as usize)
    }

    /// Completes the components of all that `start` reaches, and gives its own. `add_successors` is
    /// called once for each node. After an error the search is of no more use.
    pub fn visit(
        &mut self,
        start: usize,
        mut add_successors: impl FnMut(usize, &mut Vec<u32>) -> Result<()>,
    ) -> Result<u32> {
        if let Some(component) = self.component(start) {
            return Ok(component);
        }
        self.enter(start, &mut add_successors)?;
        while let Some(frame) = self.path.last_mut() {
            let Some(edge) = frame.rest.next() else {
                self.leave();
                continue;
            };
            let next = self.successors[edge] as usize;
            match self.states.get(next).copied().unwrap_or_default() {
                State::Unseen => self.enter(next, &mut add_successors)?,
                State::Open(position) => frame.low = frame.low.min(position),
                State::Done(_) => {}
            }
        }
        Ok(self.count() as u32 - 1)
    }

    #[inline]
    fn state(&self, node: usize) -> State {
        self.states.get(node).copied().unwrap_or_default()
    }

    fn enter(
        &mut self,
        node: usize,
        add_successors: &mut impl FnMut(usize, &mut Vec<u32>) -> Result<()>,
    ) -> Result<()> {
        if self.states.len() <= node {
            self.states.resize(node + 1, State::Unseen);
        }
        let position = self.open.len() as u32;
        self.states[node] = State::Open(position);
        self.open.push(node as u32);
        let first = self.successors.len();
        add_successors(node, &mut self.successors)?;
        self.path.push(Frame { rest: first..self.successors.len(), position, low: position });
        Ok(())
    }

    fn leave(&mut self) {
        let Some(Frame { position, low, .. }) = self.path.pop() else { return };
        self.successors.truncate(self.path.last().map_or(0, |parent| parent.rest.end));
        if low == position {
            self.complete(position);
        } else if let Some(parent) = self.path.last_mut() {
            parent.low = parent.low.min(low);
        }
    }

    /// Makes a component of the open nodes from this position on.
    fn complete(&mut self, position: u32) {
        let component = State::Done(self.count() as u32);
        self.starts.push(self.members.len() as u32);
        for node in self.open.drain(position as usize..) {
            self.states[node as usize] = component;
            self.members.push(node);
        }
    }
}
