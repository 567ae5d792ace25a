//! Turns a file's facts into the [`code`] from which the module `flow` works out where values go.
//!
//! It is written once for all languages. Where types are optional, functions, classes, instances and
//! modules are followed. Elsewhere the types tell the rest, and only functions are.

mod calls;
pub mod code;
mod containers;
mod definitions;
mod draft;
mod exprs;
mod library;
mod lowering;
mod stores;
mod types;

use lowering::Lowering;

use super::db::Unit;
use super::output::{Edges, Flow};
use super::resolver::Resolver;
use crate::extract::facts::{ExprId, Form, Shape};
use crate::lang::Family;

/// A longer script is taken for a bundle.
const MAX_SCRIPT_LINES: u32 = 20_000;

/// A bundle is left out. It has its modules in one table, which would mix all their values.
pub fn is_followed(unit: &Unit) -> bool {
    let is_bundle = unit.facts.lines > MAX_SCRIPT_LINES
        || [".min.js", ".bundle.js"].iter().any(|ending| unit.path.ends_with(ending));
    match unit.family {
        Family::Data => false,
        Family::JavaScript => !(is_bundle && unit.rules.has_jsdoc_types()),
        _ => true,
    }
}

impl Resolver<'_> {
    pub fn flow(&mut self, edges: &Edges) -> Flow {
        let mut lowering = Lowering::new(self, edges);
        lowering.add_all();
        lowering.draft.finish()
    }
}

impl Lowering<'_, '_> {
    fn add_all(&mut self) {
        let facts = self.facts;
        self.find_changed_variables();
        self.add_decorators();
        for (id, _) in facts.each_def() {
            self.add_definition(id);
        }
        for &store in &facts.values.stores {
            self.add_store(store);
        }
        self.add_calls();
        if self.rules.optional_types {
            self.add_stateful_objects();
            for (position, mention) in facts.mentions.iter().enumerate() {
                self.add_access(position, mention);
            }
        } else {
            self.add_struct_literals();
        }
        for &(base, method) in &self.edges.dispatches {
            let pair = (self.symbol(base), self.symbol(method));
            self.draft.code.dispatches.push(pair);
        }
        for call in &mut self.draft.code.calls {
            call.result.take_if(|result| !self.used_results.contains(result));
        }
    }

    fn add_calls(&mut self) {
        let exprs = (0..).map(ExprId).zip(&self.facts.exprs);
        let calls = exprs.filter(|(_, expr)| matches!(expr.form, Form::Call { .. }));
        for (call, _) in calls.clone() {
            self.add_project_call(call);
            self.add_library_effects(call);
            self.add_field_arguments(call);
        }
        // Only now is it known which definitions pass functions on. All their calls count.
        if !self.passers.is_empty() {
            for (call, expr) in calls {
                if self.passers.contains(&self.facts.owner(expr.scope, expr.at)) {
                    self.add_project_call(call);
                }
            }
        }
    }

    fn add_struct_literals(&mut self) {
        for &(expr, shape) in &self.facts.values.shapes {
            if matches!(shape, Shape::Items(_)) && !matches!(self.facts[expr].form, Form::Unknown) {
                let ty = self.resolver.value(self.here(expr));
                self.fill(ty, expr);
            }
        }
    }
}
