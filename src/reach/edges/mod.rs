//! Builds the graph from the relations. Wherever they leave room, it errs toward an edge.

mod calls;
mod definitions;
mod frameworks;
mod hubs;
mod modules;
mod setup;
mod strings;
mod uses;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Code, FileId, NameId, SymbolId};
use super::graph::{Edge, Graph, How, Hub, Hubs, Node};
use super::outside::Outside;
use super::paths::Paths;
use super::suite::Suite;
use crate::error::Result;
use crate::extract::facts::{Kind, Timing};
use crate::store::{Cell, Snapshot};

/// Where a use stands.
#[derive(Clone, Copy)]
struct Site {
    source: SymbolId,
    /// The node that makes the use live.
    node: Node,
    line: u32,
}

struct Builder<'a> {
    snapshot: &'a Snapshot,
    code: &'a Code,
    suite: &'a Suite,
    outside: &'a Outside,
    paths: Paths<'a>,
    plugin_keys: FxHashSet<&'a str>,
    hubs: Hubs,
    edges: Vec<Edge>,
    /// By node, the last use that led to it. Code repeats its uses, and one edge serves them all.
    last_uses: Vec<Option<(Node, How)>>,
    /// For each type, one that stands for all that inheritance connects it to.
    hierarchy_roots: FxHashMap<SymbolId, SymbolId>,
    overriders: FxHashMap<SymbolId, Vec<SymbolId>>,
    /// The variables, classes and modules whose own code makes a call.
    calling: FxHashSet<SymbolId>,
    /// Each symbol in `calling` with each line on which it makes a call.
    lines_with_calls: FxHashSet<(SymbolId, u32)>,
    /// The functions that set an attribute of some object of unknown type.
    writers: FxHashSet<SymbolId>,
    /// The functions that call `Object.defineProperty`.
    definers: FxHashSet<SymbolId>,
    /// By module and line, a function that top-level code calls.
    top_level_callees: FxHashMap<(SymbolId, u32), SymbolId>,
    /// The names that a top-level string spells, each with its module and line.
    top_level_strings: FxHashSet<(SymbolId, u32, NameId)>,
    /// The classes that some code calls or reads, and the decorated functions that the product does.
    mentioned: FxHashSet<SymbolId>,
    url_tables: FxHashSet<FileId>,
    /// The functions and classes that the `url_tables` name.
    views: FxHashSet<SymbolId>,
    /// The names that resolved uses have.
    names_in_use: FxHashSet<NameId>,
    /// The classes with a metaclass of the project's.
    metaclassed: Vec<SymbolId>,
    /// The C# methods that can be called on a value of another class.
    extension_methods: FxHashSet<SymbolId>,
}

pub fn build(snapshot: &Snapshot, code: &Code, suite: &Suite, outside: &Outside) -> Result<Graph> {
    let new_builder = || Builder {
        snapshot,
        code,
        suite,
        outside,
        paths: Paths::new(code),
        plugin_keys: outside.uses.iter().filter_map(|found| found.key.as_deref()).collect(),
        hubs: Hubs::new(code),
        edges: Vec::new(),
        last_uses: Vec::new(),
        hierarchy_roots: definitions::hierarchy_roots(code),
        overriders: FxHashMap::default(),
        calling: FxHashSet::default(),
        lines_with_calls: FxHashSet::default(),
        writers: FxHashSet::default(),
        definers: FxHashSet::default(),
        top_level_callees: FxHashMap::default(),
        top_level_strings: FxHashSet::default(),
        mentioned: FxHashSet::default(),
        views: FxHashSet::default(),
        url_tables: frameworks::url_tables(code),
        names_in_use: FxHashSet::default(),
        metaclassed: Vec::new(),
        extension_methods: FxHashSet::default(),
    };
    // A pass also notes facts for later ones, so in another order edges would be lost unnoticed.
    // Uses come first. They fill `calling`, `mentioned`, `views`, `metaclassed` and their like.
    let (uses, strings) = rayon::join(
        || new_builder().with_pass(Builder::add_uses),
        || new_builder().with_pass(Builder::add_strings),
    );
    let mut builder = uses?;
    builder.merge(strings?);
    // Definitions read those, and the `top_level_strings`.
    builder.add_definitions()?;
    builder.add_frameworks();
    // A file is a program if a pass above has asked for its `Hub::Main`.
    builder.add_modules();
    builder.add_tests();
    // Every pass adds hubs, and `Hub::Unnamed` depends on which `Hub::Member`s there are.
    builder.expand_hubs();
    Ok(Graph::new(builder.hubs, &builder.edges))
}

impl Builder<'_> {
    fn with_pass(mut self, pass: fn(&mut Self) -> Result<()>) -> Result<Self> {
        pass(&mut self).map(|()| self)
    }

    /// Takes what the pass over strings has made in a builder of its own.
    fn merge(&mut self, other: Self) {
        let renumbered = self.hubs.merge(other.hubs);
        self.edges.extend(other.edges.into_iter().map(|edge| Edge {
            from: renumbered(edge.from),
            to: renumbered(edge.to),
            guard: edge.guard.map(&renumbered),
            ..edge
        }));
        self.top_level_strings = other.top_level_strings;
    }

    fn used(&self, symbol: SymbolId) -> Node {
        Node::used(self.code, symbol)
    }

    fn loaded(&self, file: FileId) -> Node {
        Node::named(self.code[file].module)
    }

    /// Finds the node that must be live for the code at this place to run. An alias has none.
    fn site(&mut self, source: SymbolId, timing: Timing, line: u32) -> Option<Site> {
        let code = self.code;
        let node = match (timing, code[source].kind) {
            (Timing::Alias, _) => return None,
            (Timing::Main, _) => self.hubs.node(Hub::Main(code[source].file)),
            (_, Kind::Module) => Node::named(source),
            (Timing::Direct, _) if code[source].only_wraps => Node::named(source),
            (Timing::Direct, Kind::Class) if self.runs_at_load(source) => {
                self.loaded(code[source].file)
            }
            _ => self.used(source),
        };
        Some(Site { source, node, line })
    }

    /// The same for the `source`, `timing` and `line` of a row.
    fn site_of_row(&mut self, source: Cell, timing: Cell, line: Cell) -> Option<Site> {
        self.site(self.code.at(source)?, Timing::parse(timing.text()), line.number() as u32)
    }

    /// Whether the statements of a class run when its file is loaded.
    fn runs_at_load(&self, class: SymbolId) -> bool {
        let code = self.code;
        code.file_of(class).runtime().class_bodies_run
            && code.outward(class).all(|outer| !code[outer].is_function())
    }

    fn link(&mut self, from: Node, to: Node, how: How) {
        self.link_if(from, to, how, None);
    }

    fn link_if(&mut self, from: Node, to: Node, how: How, guard: Option<Node>) {
        if from != to {
            self.edges.push(Edge { from, to, guard, how, line: 0 });
        }
    }

    fn link_hub(&mut self, from: Node, hub: Hub, how: How) {
        let to = self.hubs.node(hub);
        self.link(from, to, how);
    }

    /// Unlike `link`, it keeps the line of the use, which explains a selection.
    fn link_from_site(&mut self, site: Site, to: Node, how: How) {
        if self.last_uses.len() <= to.position() {
            self.last_uses.resize(to.position() + 1, None);
        }
        let this_use = Some((site.node, how));
        if std::mem::replace(&mut self.last_uses[to.position()], this_use) != this_use {
            self.edges.push(Edge { from: site.node, to, guard: None, how, line: site.line });
        }
    }

    fn link_hub_from_site(&mut self, site: Site, hub: Hub, how: How) {
        let to = self.hubs.node(hub);
        self.link_from_site(site, to, how);
    }
}
