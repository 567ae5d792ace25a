//! The graph of what may run what. It knows nothing of languages: `edges` gives it its meaning.
//!
//! A symbol has two nodes. It is *named* when a change to its text can matter: a class is mentioned,
//! a variable is initialised, a file is loaded. It is *used* when its value is in play: a class has
//! instances, a variable is read, a module is handed on. For a function the two are one, unless it
//! is a decorator: applying that names it, and running what it has wrapped uses it.

use std::num::NonZeroU32;
use std::ops::Index;

use rayon::prelude::*;

use super::adjacency::Adjacency;
use super::code::{Code, FileId, NameId, SymbolId};
use crate::lang::Family;

/// It is counted from 1, so that an optional one takes no more room.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(NonZeroU32);

impl Node {
    #[inline]
    pub fn named(symbol: SymbolId) -> Self {
        Self::at(2 * symbol.0 as usize)
    }

    #[inline]
    pub fn used(code: &Code, symbol: SymbolId) -> Self {
        let is_apart = !code[symbol].is_function() || code[symbol].only_wraps;
        Self::at(2 * symbol.0 as usize + usize::from(is_apart))
    }

    #[inline]
    pub fn at(position: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(position as u32))
    }

    #[inline]
    pub fn position(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A node that is no symbol. It joins many sources to many targets without an edge for each pair.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Hub {
    /// The members of this name, for a receiver of unknown type.
    Member(NameId),
    /// The members of this name in the classes that inheritance connects to this one.
    Related(SymbolId, NameId),
    /// The top-level definitions of this name.
    Global(NameId),
    /// The functions of this name that are added to a type from outside it.
    Extensions(NameId),
    /// The members that a string with this name could find.
    Quoted(NameId),
    /// The top-level definitions that it could find.
    QuotedGlobal(NameId),
    Overrides(SymbolId),
    /// The members of a class that a base outside the project may call.
    Inherited(SymbolId),
    /// Those of them that an installed library may call, where its code tells.
    CalledBack(SymbolId),
    /// The public members of a class and its subclasses, for a library that holds an instance.
    Exposed(SymbolId),
    /// Those of its public members whose names no code uses, and which are thus there for libraries.
    Unnamed(SymbolId),
    /// The members that fit a pattern, in one class or module or in any.
    Computed {
        family: Family,
        holder: Option<SymbolId>,
        pattern: String,
    },
    /// The modules that one kind of computed import may load, by the number of that kind.
    Modules(usize),
    Subclasses(Family, Option<SymbolId>),
    /// The files that are built together with the files of a folder.
    Package {
        family: Family,
        folder: String,
        with_tests: bool,
    },
    /// A file as a program.
    Main(FileId),
    /// All of the project's programs.
    Programs,
    /// The running application: what its framework finds by a scan, or runs for a request.
    Container(Family),
    /// What config files name in one family, or else what is offered to other languages.
    Wiring(Option<Family>),
    /// The entry points whose names start with this word, or all of them.
    Plugins(Option<String>),
    /// The components of this file name that are in no language of the index.
    Component(String),
    Fixture(String),
    AnyFixture,
    /// What runs for every test of the file at this position in the suite.
    Setup(usize),
    /// What runs for the tests of many files, by its number.
    SharedSetup(usize),
    /// The JavaScript sources in a folder, for an import of what is built from them.
    Sources(String),
    /// A route, by its position among the endpoints.
    Route(usize),
    /// The routes of one method, or all of them.
    Routes(Family, String),
    /// The routes that take any method.
    Unrestricted(Family),
    /// What a server in another process has run before a request comes.
    Server(Family),
    /// A server of the project's may be running.
    Listening,
    /// It may get requests that the code does not show.
    Serving(Family),
    /// That is so, and this node is live.
    WhileServing(Family, Node),
}

/// Why one node leads to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum How {
    Call,
    Read,
    Dispatch,
    Inline,
    Fixture,
    /// From a member to its class, and from a class to its fields.
    Part,
    Load,
    Implicit,
    Name,
    String,
    Computed,
    Library,
    Decorator,
    Template,
    Config,
    Program,
    Request,
    /// A request that may go there, or what serving one takes.
    Url,
    Injection,
}

impl How {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Call => "call",
            Self::Read => "read",
            Self::Dispatch => "dispatch",
            Self::Inline => "inline",
            Self::Fixture => "fixture",
            Self::Part => "part",
            Self::Load => "load",
            Self::Implicit => "implicit",
            Self::Name => "name",
            Self::String => "string",
            Self::Computed => "computed",
            Self::Library => "library",
            Self::Decorator => "decorator",
            Self::Template => "template",
            Self::Config => "config",
            Self::Program => "program",
            Self::Request => "request",
            Self::Url => "url",
            Self::Injection => "injection",
        }
    }

    /// Whether the code says so, as opposed to only allowing it.
    #[inline]
    pub fn is_resolved(self) -> bool {
        use How::{Call, Dispatch, Fixture, Injection, Inline, Part, Read, Request};
        matches!(self, Call | Read | Dispatch | Inline | Fixture | Part | Request | Injection)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Edge {
    pub from: Node,
    pub to: Node,
    /// The edge holds only while this node is live too.
    pub guard: Option<Node>,
    pub how: How,
    /// In the file of `from`, or 0 if no one line makes the edge.
    pub line: u32,
}

/// Stands for the position of an edge's chunk, counted from 1, and for its own in that.
#[derive(Debug, Clone, Copy)]
pub struct EdgeId(NonZeroU32);

/// The edges in the order in which they were made. They lie in chunks, so that none is ever moved
/// to make room for more.
#[derive(Default)]
pub struct Edges {
    chunks: Vec<Vec<Edge>>,
}

impl Edges {
    const CHUNK_LENGTH: usize = 1 << 12;

    #[inline]
    pub fn push(&mut self, edge: Edge) {
        match self.chunks.last_mut() {
            Some(chunk) if chunk.len() < Self::CHUNK_LENGTH => chunk.push(edge),
            _ => self.start_chunk(edge),
        }
    }

    fn start_chunk(&mut self, first: Edge) {
        let mut chunk = Vec::with_capacity(Self::CHUNK_LENGTH);
        chunk.push(first);
        self.chunks.push(chunk);
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Edge> {
        self.chunks.iter_mut().flatten()
    }

    /// Adds the edges of `other`, with other numbers for their nodes.
    pub fn append(&mut self, mut other: Self, renumbered: impl Fn(Node) -> Node + Sync) {
        other.chunks.par_iter_mut().for_each(|chunk| {
            for edge in chunk {
                edge.from = renumbered(edge.from);
                edge.to = renumbered(edge.to);
                edge.guard = edge.guard.map(&renumbered);
            }
        });
        self.chunks.append(&mut other.chunks);
    }

    /// The edges that have a `key`, grouped by it.
    fn by(&self, node_count: usize, key: impl Fn(&Edge) -> Option<Node>) -> Adjacency<EdgeId> {
        let key = &key;
        let entries = (1..).zip(&self.chunks).flat_map(|(number, chunk)| {
            chunk.iter().enumerate().filter_map(move |(offset, edge)| {
                let id = NonZeroU32::new((number * Self::CHUNK_LENGTH + offset) as u32)?;
                Some((key(edge)?.position(), EdgeId(id)))
            })
        });
        Adjacency::new(node_count, entries)
    }
}

pub struct Graph {
    hubs: Hubs,
    edges: Edges,
    outgoing: Adjacency<EdgeId>,
    incoming: Adjacency<EdgeId>,
    guarded: Adjacency<EdgeId>,
}

/// The hubs, in the order of their nodes, which come after those of the symbols.
pub struct Hubs {
    first: usize,
    listed: Vec<Hub>,
    nodes: rustc_hash::FxHashMap<Hub, Node>,
}

impl Hubs {
    pub fn new(code: &Code) -> Self {
        Self { first: 2 * code.symbol_ids().len(), listed: Vec::new(), nodes: Default::default() }
    }

    pub fn node(&mut self, hub: Hub) -> Node {
        *self.nodes.entry(hub).or_insert_with_key(|hub| {
            self.listed.push(hub.clone());
            Node::at(self.first + self.listed.len() - 1)
        })
    }

    /// Adds the hubs of `other`, and gives the node here for each node there.
    pub fn merge(&mut self, other: Self) -> impl Fn(Node) -> Node + use<> {
        let nodes: Vec<Node> = other.listed.into_iter().map(|hub| self.node(hub)).collect();
        move |node| node.position().checked_sub(other.first).map_or(node, |hub| nodes[hub])
    }

    pub fn has(&self, hub: &Hub) -> bool {
        self.nodes.contains_key(hub)
    }

    /// A hub that nothing leads to may have no node.
    pub fn find(&self, hub: &Hub) -> Option<Node> {
        self.nodes.get(hub).copied()
    }

    #[inline]
    pub fn symbol_at(&self, node: Node) -> Option<SymbolId> {
        (node.position() < self.first).then_some(SymbolId(node.position() as u32 / 2))
    }

    #[inline]
    pub fn hub_at(&self, node: Node) -> Option<&Hub> {
        self.listed.get(node.position().checked_sub(self.first)?)
    }

    pub fn nth(&self, position: usize) -> Option<(Node, Hub)> {
        Some((Node::at(self.first + position), self.listed.get(position)?.clone()))
    }
}

impl Graph {
    #[tracing::instrument(name = "adjacency", level = "debug", skip_all, fields(chunks = edges.chunks.len()))]
    pub fn new(hubs: Hubs, edges: Edges) -> Self {
        let count = hubs.first + hubs.listed.len();
        let ((outgoing, guarded), incoming) = rayon::join(
            || (edges.by(count, |edge| Some(edge.from)), edges.by(count, |edge| edge.guard)),
            || edges.by(count, |edge| Some(edge.to)),
        );
        Self { hubs, edges, outgoing, incoming, guarded }
    }

    pub fn node_count(&self) -> usize {
        self.hubs.first + self.hubs.listed.len()
    }

    #[inline]
    pub fn symbol_at(&self, node: Node) -> Option<SymbolId> {
        self.hubs.symbol_at(node)
    }

    #[inline]
    pub fn hub_at(&self, node: Node) -> Option<&Hub> {
        self.hubs.hub_at(node)
    }

    /// A hub that nothing leads to may have no node.
    pub fn hub(&self, hub: &Hub) -> Option<Node> {
        self.hubs.find(hub)
    }

    #[inline]
    pub fn outgoing(&self, node: Node) -> impl Iterator<Item = &Edge> {
        self.outgoing.of(node.position()).iter().map(|&id| &self[id])
    }

    #[inline]
    pub fn incoming(&self, node: Node) -> impl Iterator<Item = &Edge> {
        self.incoming.of(node.position()).iter().map(|&id| &self[id])
    }

    /// The edges that can hold only while a node is live: those from it, and those that it guards.
    #[inline]
    pub fn depending_on(&self, node: Node) -> impl Iterator<Item = EdgeId> {
        let position = node.position();
        self.outgoing.of(position).iter().chain(self.guarded.of(position)).copied()
    }
}

impl Index<EdgeId> for Graph {
    type Output = Edge;

    #[inline]
    fn index(&self, id: EdgeId) -> &Edge {
        let number = id.0.get() as usize;
        &self.edges.chunks[number / Edges::CHUNK_LENGTH - 1][number % Edges::CHUNK_LENGTH]
    }
}
