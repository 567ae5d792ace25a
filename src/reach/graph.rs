//! The graph of what may run what. It knows nothing of languages: `edges` gives it its meaning.
//!
//! A symbol has two nodes. It is *named* when a change to its text can matter: a class is mentioned,
//! a variable is initialised, a file is loaded. It is *used* when its value is in play: a class has
//! instances, a variable is read, a module is handed on. For a function the two are one, unless it
//! is a decorator: applying that names it, and running what it has wrapped uses it.

use super::code::{Code, FileId, NameId, SymbolId};
use crate::lang::Family;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(u32);

impl Node {
    pub fn named(symbol: SymbolId) -> Self {
        Self(2 * symbol.0)
    }

    pub fn used(code: &Code, symbol: SymbolId) -> Self {
        Self(2 * symbol.0 + u32::from(!code[symbol].is_function() || code[symbol].only_wraps))
    }

    pub fn at(position: usize) -> Self {
        Self(position as u32)
    }

    pub fn position(self) -> usize {
        self.0 as usize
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
    /// The members that a string with this name could find.
    Quoted(NameId),
    /// The top-level definitions that it could find.
    QuotedGlobal(NameId),
    Overrides(SymbolId),
    /// The members of a class that a base outside the project may call.
    Inherited(SymbolId),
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
        }
    }

    /// Whether the code says so, as opposed to only allowing it.
    pub fn is_resolved(self) -> bool {
        use How::{Call, Dispatch, Fixture, Inline, Part, Read};
        matches!(self, Call | Read | Dispatch | Inline | Fixture | Part)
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

/// The edges, grouped by one of their nodes.
struct Adjacency {
    starts: Vec<u32>,
    edges: Vec<Edge>,
}

impl Adjacency {
    fn new(node_count: usize, all: &[Edge], key: fn(&Edge) -> Option<Node>) -> Self {
        let keyed = || all.iter().filter_map(|edge| Some((key(edge)?.position(), edge)));
        let mut starts = vec![0; node_count + 1];
        for (node, _) in keyed() {
            starts[node + 1] += 1;
        }
        for node in 0..node_count {
            starts[node + 1] += starts[node];
        }
        // Only its length counts: each place is filled below.
        let mut edges = all[..starts[node_count] as usize].to_vec();
        let mut next = starts.clone();
        for (node, edge) in keyed() {
            edges[next[node] as usize] = *edge;
            next[node] += 1;
        }
        Self { starts, edges }
    }

    fn of(&self, node: Node) -> &[Edge] {
        let start = self.starts[node.position()] as usize;
        let end = self.starts[node.position() + 1] as usize;
        &self.edges[start..end]
    }
}

pub struct Graph {
    hubs: Hubs,
    outgoing: Adjacency,
    incoming: Adjacency,
    guarded: Adjacency,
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

    pub fn nth(&self, position: usize) -> Option<(Node, Hub)> {
        Some((Node::at(self.first + position), self.listed.get(position)?.clone()))
    }
}

impl Graph {
    pub fn new(hubs: Hubs, edges: &[Edge]) -> Self {
        let count = hubs.first + hubs.listed.len();
        let (outgoing, incoming) = rayon::join(
            || Adjacency::new(count, edges, |edge| Some(edge.from)),
            || Adjacency::new(count, edges, |edge| Some(edge.to)),
        );
        let guarded = Adjacency::new(count, edges, |edge| edge.guard);
        Self { hubs, outgoing, incoming, guarded }
    }

    pub fn node_count(&self) -> usize {
        self.hubs.first + self.hubs.listed.len()
    }

    pub fn symbol_at(&self, node: Node) -> Option<SymbolId> {
        (node.position() < self.hubs.first).then_some(SymbolId(node.0 / 2))
    }

    pub fn hub_at(&self, node: Node) -> Option<&Hub> {
        self.hubs.listed.get(node.position().checked_sub(self.hubs.first)?)
    }

    /// A hub that nothing leads to may have no node.
    pub fn hub(&self, hub: &Hub) -> Option<Node> {
        self.hubs.nodes.get(hub).copied()
    }

    pub fn outgoing(&self, node: Node) -> &[Edge] {
        self.outgoing.of(node)
    }

    pub fn incoming(&self, node: Node) -> &[Edge] {
        self.incoming.of(node)
    }

    /// The edges whose guard is `node`.
    pub fn guarded_by(&self, node: Node) -> &[Edge] {
        self.guarded.of(node)
    }
}
