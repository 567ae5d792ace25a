//! The rows of `flow_step`: for each edge, one way by which its value reaches its site.

use rustc_hash::FxHashSet;
use serde_json::json;

use super::graph::Role;
use super::model::{Entity, SiteId, Step, Value};
use super::solver::Solver;
use super::trail::Stop;
use crate::index::site_id;
use crate::resolve::code::Places;
use crate::store;

/// One stop of a value that users have a name for.
struct Named<'s> {
    kind: &'static str,
    entity: Option<Entity>,
    name: &'s str,
    site: Option<SiteId>,
}

impl Solver {
    /// `places` are those of all files.
    pub fn path_rows(&mut self, places: &[Places]) -> Vec<store::Value> {
        let mut rows = Vec::new();
        for (site, targets) in self.targets() {
            let site = &self.model[site];
            let own = &places[site.file as usize];
            let id = site_id(own.module, own.sites[site.position as usize].number.into());
            let mut seen = FxHashSet::default();
            for target in targets.iter().filter(|target| seen.insert(target.callee)) {
                let callee = self.model[target.callee].symbol;
                for (position, named) in self.path(target.arrival.stop).into_iter().enumerate() {
                    let symbol = named.entity.and_then(|entity| self.model[entity].symbol);
                    let place = named.site.map(|site| {
                        let places = &places[self.model[site].file as usize];
                        (&places.path, places.sites[self.model[site].position as usize].line)
                    });
                    let (file, line) = place.unzip();
                    rows.push(json!([
                        id, callee, position, named.kind, symbol, named.name, file, line
                    ]));
                }
            }
        }
        rows
    }

    /// From where the value starts.
    fn path(&self, end: Stop) -> Vec<Named<'_>> {
        let stops = Vec::from_iter(self.trail(end));
        let start = stops.last().map(|start| self.origin(start.value));
        let later = stops.windows(2).rev().filter_map(|pair| self.named(pair[0], pair[1]));
        start.into_iter().chain(later).collect()
    }

    fn origin(&self, value: Value) -> Named<'_> {
        let (kind, entity) = match value {
            Value::Function(function, _) => ("function", Some(function)),
            Value::Class(class, _) => ("class", Some(class)),
            Value::Instance(class, _) => ("instance", Some(class)),
            Value::Module(module) => ("module", Some(module)),
            _ => ("object", None),
        };
        Named { kind, entity, name: "", site: None }
    }

    fn named(&self, stop: Stop, before: Stop) -> Option<Named<'_>> {
        let model = &self.model;
        let plain = Named { kind: "", entity: None, name: "", site: None };
        Some(match self.graph.role(stop.node) {
            Role::Shared(variable) => Named { kind: "variable", entity: Some(variable), ..plain },
            Role::Field { class, name } => {
                Named { kind: "field", entity: Some(class), name: model.names.text(name), ..plain }
            }
            Role::Result(function) => {
                Named { kind: "result", entity: Some(model[function].owner), ..plain }
            }
            Role::Passed(parameter) => Named {
                kind: "argument",
                entity: Some(model[model[parameter].function].owner),
                name: model.names.text(model[parameter].name),
                site: Some(model[self.passer(parameter, before.node)?].site?),
            },
            Role::Applied { step: Step::Items(_), .. } => Named { kind: "item", ..plain },
            _ => return None,
        })
    }
}
