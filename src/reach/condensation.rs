//! The part of the graph that is live from some roots, with each cycle drawn together.
//!
//! Nodes that lead to each other by edges without guards are always live together, so they are one
//! *component*. Much of a tightly knit project is a single one.

use super::adjacency::Adjacency;
use super::graph::{Graph, Node};
use super::search::Search;
use crate::cancel::Cancel;
use crate::error::Result;

/// An edge without a guard leads to a component with a lower number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Component(u32);

impl Component {
    #[inline]
    pub fn at(position: usize) -> Self {
        Self(position as u32)
    }

    #[inline]
    pub fn position(self) -> usize {
        self.0 as usize
    }
}

/// An edge between components. One without a guard has `from` in its place, which asks nothing more.
#[derive(Clone, Copy)]
pub struct Link {
    pub from: Component,
    pub to: Component,
    pub guard: Component,
}

pub struct Condensation {
    /// By node. One that is not live has none.
    components: Vec<Option<Component>>,
    /// By component, whether no link leads to it. Most tests are such.
    is_source: Vec<bool>,
    outgoing: Adjacency<Link>,
    incoming: Adjacency<Link>,
    guarded: Adjacency<Link>,
}

impl Condensation {
    pub fn new(graph: &Graph, roots: &[Node], cancel: &Cancel) -> Result<Self> {
        let search = Search::new(graph, roots, None, cancel)?;
        let mut tarjan = Tarjan::new(graph);
        // What is found later gets the lower number, so most guarded edges lead downward too.
        for &node in search.order.iter().rev() {
            tarjan.visit(node, cancel)?;
        }
        let links = tarjan.links(cancel)?;
        let Tarjan { components, count, .. } = tarjan;
        let mut is_source = vec![true; count];
        for link in &links {
            is_source[link.to.position()] = false;
        }
        let by_from = links.iter().map(|link| (link.from.position(), *link));
        let inner = links.iter().filter(|link| !is_source[link.from.position()]);
        let (outgoing, incoming) = rayon::join(
            || Adjacency::new(count, by_from),
            || Adjacency::new(count, inner.map(|link| (link.to.position(), *link))),
        );
        let guarded = links.iter().filter(|link| link.guard != link.from);
        let guarded = Adjacency::new(count, guarded.map(|link| (link.guard.position(), *link)));
        Ok(Self { components, is_source, outgoing, incoming, guarded })
    }

    pub fn count(&self) -> usize {
        self.is_source.len()
    }

    #[inline]
    pub fn is_source(&self, component: Component) -> bool {
        self.is_source[component.position()]
    }

    #[inline]
    pub fn component(&self, node: Node) -> Option<Component> {
        self.components[node.position()]
    }

    #[inline]
    pub fn outgoing(&self, component: Component) -> &[Link] {
        self.outgoing.of(component.position())
    }

    /// Those from sources are left out. A walk backward would meet them often, and go no further.
    #[inline]
    pub fn incoming(&self, component: Component) -> &[Link] {
        self.incoming.of(component.position())
    }

    /// The links from other components whose guard is this one.
    #[inline]
    pub fn guarded_by(&self, component: Component) -> &[Link] {
        self.guarded.of(component.position())
    }
}

/// Tarjan's search for strongly connected components, with a stack of its own for long chains.
struct Tarjan<'g> {
    graph: &'g Graph,
    /// By node, its place in `open` counted from 1, or 0 if it has not been met.
    places: Vec<u32>,
    /// The nodes that have been met and have no component yet.
    open: Vec<Node>,
    /// Those that have one, in the order of their components.
    closed: Vec<Node>,
    components: Vec<Option<Component>>,
    count: usize,
}

/// A node on the path of the search.
struct Frame<Successors> {
    node: Node,
    rest: Successors,
    /// The earliest place in `open` that it is known to lead to.
    low: u32,
}

impl<'g> Tarjan<'g> {
    fn new(graph: &'g Graph) -> Self {
        Self {
            graph,
            places: vec![0; graph.node_count()],
            open: Vec::new(),
            closed: Vec::new(),
            components: vec![None; graph.node_count()],
            count: 0,
        }
    }

    fn visit(&mut self, start: Node, cancel: &Cancel) -> Result<()> {
        if self.places[start.position()] != 0 {
            return Ok(());
        }
        let mut path = vec![self.enter(start)];
        while let Some(frame) = path.last_mut() {
            match frame.rest.next() {
                Some(next) if self.places[next.position()] == 0 => path.push(self.enter(next)),
                Some(next) if self.components[next.position()].is_some() => {}
                Some(next) => frame.low = frame.low.min(self.places[next.position()]),
                None => {
                    let Frame { node, low, .. } = *frame;
                    path.pop();
                    if low == self.places[node.position()] {
                        cancel.check_at(self.count)?;
                        self.close(low);
                    } else if let Some(parent) = path.last_mut() {
                        parent.low = parent.low.min(low);
                    }
                }
            }
        }
        Ok(())
    }

    fn enter(&mut self, node: Node) -> Frame<impl Iterator<Item = Node> + use<'g>> {
        self.open.push(node);
        let place = self.open.len() as u32;
        self.places[node.position()] = place;
        let unguarded = self.graph.outgoing(node).filter(|edge| edge.guard.is_none());
        Frame { node, rest: unguarded.map(|edge| edge.to), low: place }
    }

    /// Makes a component of the open nodes from this place on.
    fn close(&mut self, place: u32) {
        for node in self.open.drain(place as usize - 1..) {
            self.components[node.position()] = Some(Component::at(self.count));
            self.closed.push(node);
        }
        self.count += 1;
    }

    /// The edges that can hold and join two components, with few repeats.
    fn links(&self, cancel: &Cancel) -> Result<Vec<Link>> {
        let component = |node: Node| self.components[node.position()];
        let mut links = Vec::new();
        // By component, the last one that has been given a link without a guard to it.
        let mut sources = vec![None; self.count];
        for (step, &node) in self.closed.iter().enumerate() {
            cancel.check_at(step)?;
            for edge in self.graph.outgoing(node) {
                let ends = [node, edge.to, edge.guard.unwrap_or(node)].map(component);
                let [Some(from), Some(to), Some(guard)] = ends else { continue };
                if from != to && sources[to.position()] != Some(from) {
                    links.push(Link { from, to, guard });
                    if guard == from {
                        sources[to.position()] = Some(from);
                    }
                }
            }
        }
        Ok(links)
    }
}
