//! The part of the graph that is live from some roots, with each cycle drawn together.
//!
//! Nodes that lead to each other by edges without guards are always live together, so they are one
//! *component*. Much of a tightly knit project is a single one.

use super::adjacency::Adjacency;
use super::graph::{Graph, Node};
use super::search::Search;
use crate::cancel::Cancel;
use crate::engine::Tarjan;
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
        let tarjan = components_of(graph, &search.order, cancel)?;
        let count = tarjan.count();
        let component = |node| tarjan.component(node).map(Component);
        let components = Vec::from_iter((0..graph.node_count()).map(component));
        let links = links(graph, &tarjan, cancel)?;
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

/// `live` is in the order in which a search has found the nodes.
fn components_of(graph: &Graph, live: &[Node], cancel: &Cancel) -> Result<Tarjan> {
    let mut tarjan = Tarjan::default();
    // What is found later gets the lower number, so most guarded edges lead downward too.
    for start in live.iter().rev() {
        tarjan.visit(start.position(), |node, successors| {
            let unguarded = graph.outgoing(Node::at(node)).filter(|edge| edge.guard.is_none());
            successors.extend(unguarded.map(|edge| edge.to.position() as u32));
            cancel.check_at(node)
        })?;
    }
    Ok(tarjan)
}

/// The edges that can hold and join two components, with few repeats.
fn links(graph: &Graph, tarjan: &Tarjan, cancel: &Cancel) -> Result<Vec<Link>> {
    let component = |node: Node| tarjan.component(node.position()).map(Component);
    let mut links = Vec::new();
    // By component, the last one that has been given a link without a guard to it.
    let mut sources = vec![None; tarjan.count()];
    for position in 0..tarjan.count() {
        cancel.check_at(position)?;
        let from = Component::at(position);
        for edge in tarjan.members(position).flat_map(|node| graph.outgoing(Node::at(node))) {
            let guard = edge.guard.map_or(Some(from), component);
            let (Some(to), Some(guard)) = (component(edge.to), guard) else { continue };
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
