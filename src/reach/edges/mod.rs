//! Builds the graph from the relations. Wherever they leave room, it errs toward an edge.

mod calls;
mod definitions;
mod frameworks;
mod hubs;
mod modules;
mod notes;
mod requests;
mod setup;
mod strings;
mod tags;
mod uses;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Code, FileId, SymbolId};
use super::graph::{Edge, Edges, Graph, How, Hub, Hubs, Node};
use super::outside::{Outside, TextFile};
use super::paths::Paths;
use super::suite::{ProjectView, Suite};
use crate::error::Result;
use crate::extract::facts::{Kind, Timing};
use crate::http::Traffic;
use crate::store::{Blocks, Cell};
use notes::Notes;

/// How many of the last uses are remembered. They fit the processor's nearest cache.
const RECENT_USES: usize = 2048;

/// Where a use stands.
#[derive(Clone, Copy)]
struct Site {
    source: SymbolId,
    /// The node that makes the use live.
    node: Node,
    line: u32,
}

/// What all passes look things up in.
struct Tables<'a> {
    plugin_keys: FxHashSet<&'a str>,
    components: FxHashMap<&'a str, Vec<&'a TextFile>>,
    /// For each type, one that stands for all that inheritance connects it to.
    hierarchy_roots: FxHashMap<SymbolId, SymbolId>,
    overriders: FxHashMap<SymbolId, Vec<SymbolId>>,
    tags: tags::Tags,
    url_tables: FxHashSet<FileId>,
}

struct Builder<'a> {
    project: &'a ProjectView<'a>,
    code: &'a Code,
    paths: &'a Paths<'a>,
    suite: &'a Suite,
    outside: &'a Outside,
    tables: &'a Tables<'a>,
    hubs: Hubs,
    edges: Edges,
    notes: Notes,
    /// Code repeats its uses, and one edge serves them all. The node that is used picks the slot.
    recent_uses: Vec<Option<(Node, Node, How)>>,
}

#[tracing::instrument(name = "edges", level = "debug", skip_all)]
pub fn build(
    project: &ProjectView,
    suite: &Suite,
    outside: &Outside,
    traffic: &Traffic,
) -> Result<Graph> {
    let code = project.code;
    let tables = Tables {
        plugin_keys: outside.uses.iter().filter_map(|found| found.key.as_deref()).collect(),
        components: outside.components(),
        hierarchy_roots: definitions::hierarchy_roots(code),
        overriders: uses::grouped(code.pairs(project.blocks, "dispatches", ["base", "method"])?),
        tags: tags::Tags::new(code),
        url_tables: frameworks::url_tables(code),
    };
    // A pass also leaves notes for later ones, so in another order edges would be lost unnoticed.
    let mut builder = Builder::new(project, suite, outside, &tables);
    builder.add_calls()?;
    builder.add_references()?;
    // Definitions read the notes of those two passes. Strings read none.
    let mut definitions = Builder { notes: std::mem::take(&mut builder.notes), ..builder.fork() };
    let (strings, defined) =
        rayon::join(|| builder.add_strings(), || definitions.add_definitions());
    strings.and(defined)?;
    builder.merge(definitions);
    // This reads the `top_level_strings`.
    builder.add_inline()?;
    builder.add_extensions()?;
    builder.add_frameworks()?;
    // A file is a program if a pass above has asked for its `Hub::Main`.
    builder.add_modules()?;
    builder.add_tests()?;
    // Every pass adds hubs, and `Hub::Unnamed` depends on which `Hub::Member`s there are.
    builder.expand_hubs()?;
    builder.add_traffic(traffic)?;
    Ok(Graph::new(builder.hubs, builder.edges))
}

impl<'a> Builder<'a> {
    fn new(
        project: &'a ProjectView<'a>,
        suite: &'a Suite,
        outside: &'a Outside,
        tables: &'a Tables<'a>,
    ) -> Self {
        Self {
            project,
            code: project.code,
            paths: project.paths,
            suite,
            outside,
            tables,
            hubs: Hubs::new(project.code),
            edges: Edges::default(),
            notes: Notes::default(),
            recent_uses: vec![None; RECENT_USES],
        }
    }

    /// An empty builder for the same project.
    fn fork(&self) -> Self {
        Self::new(self.project, self.suite, self.outside, self.tables)
    }

    /// Takes what a fork has made, as if it had been made here just now.
    fn merge(&mut self, fork: Self) {
        self.edges.append(fork.edges, self.hubs.merge(fork.hubs));
        self.notes.merge(fork.notes);
    }

    /// Runs a pass on runs of files side by side. It gets a fork, and the notes that there are so far.
    fn in_parallel(
        &mut self,
        pass: impl Fn(&mut Self, &Blocks, &Notes) -> Result<()> + Sync,
    ) -> Result<()> {
        // Files differ in size, so with one run each some threads would be idle for long.
        let runs = self.project.blocks.split(3 * rayon::current_num_threads());
        let forks = runs.par_iter().map(|blocks| {
            let mut fork = self.fork();
            pass(&mut fork, blocks, &self.notes).map(|()| fork)
        });
        for fork in forks.collect::<Result<Vec<_>>>()? {
            self.merge(fork);
        }
        Ok(())
    }

    #[inline]
    fn used(&self, symbol: SymbolId) -> Node {
        Node::used(self.code, symbol)
    }

    #[inline]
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
        let this_use = Some((site.node, to, how));
        let slot = &mut self.recent_uses[to.position() % RECENT_USES];
        if std::mem::replace(slot, this_use) != this_use {
            self.edges.push(Edge { from: site.node, to, guard: None, how, line: site.line });
        }
    }

    fn link_hub_from_site(&mut self, site: Site, hub: Hub, how: How) {
        let to = self.hubs.node(hub);
        self.link_from_site(site, to, how);
    }
}
