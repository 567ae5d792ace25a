//! The rows that follow from names, types and calls: the last stage.

mod callbacks;
mod callees;
mod constructors;
mod details;
mod dynamic;
mod hierarchy;
mod libraries;
mod loads;
mod references;
mod symbols;
mod variants;
mod wiring;

use rustc_hash::FxHashSet;

use crate::extract::facts::ExprId;
use crate::resolve::db::{FileId, Program};
use crate::resolve::flow;
use crate::resolve::output::Edges;
use crate::resolve::resolver::Resolver;

impl Program<'_> {
    pub fn edges(&self, file: FileId) -> Edges {
        let facts = &*self[file].facts;
        let mut resolver = Resolver::new(self, file);
        let mut edges = Edges::default();
        resolver.add_hierarchy(&mut edges);
        resolver.add_symbols(&mut edges);
        for (position, site) in facts.sites.iter().enumerate() {
            if facts.is_implicit(site) {
                resolver.add_implicit_callees(position, site, &mut edges);
                resolver.reconsider_implicit_site(position, site, &mut edges);
            } else {
                resolver.add_callees(position, site, &mut edges);
                resolver.reconsider_site(position, site, &mut edges);
            }
        }
        resolver.add_constructors_of_bases(&mut edges);
        let member_objects: FxHashSet<ExprId> = facts.member_objects().collect();
        let targets = resolver.add_mentions(&member_objects, &mut edges);
        resolver.add_details(&targets, &mut edges);
        resolver.add_dynamic(&member_objects, &mut edges);
        resolver.add_imports(&mut edges);
        resolver.add_not_called_back(&mut edges);
        if flow::is_followed(&self[file]) {
            edges.flow = resolver.flow(&edges);
            edges.wiring = resolver.wiring(&targets);
        }
        resolver.add_other_includers(&member_objects, &mut edges);
        edges
    }
}
