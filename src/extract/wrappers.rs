//! Tells a decorator that only wraps its function from one that may keep it for later.

use rustc_hash::FxHashSet;

use super::builder::Builder;
use super::facts::{ExprId, Facts, Flags, Form, Kind};

/// Functions that look at a function, or copy its name to another, and keep neither.
const INSPECTORS: [&str; 11] = [
    "callable",
    "cast",
    "getattr",
    "hasattr",
    "iscoroutinefunction",
    "isfunction",
    "isinstance",
    "setattr",
    "signature",
    "update_wrapper",
    "wraps",
];

impl Builder<'_> {
    /// Flags each parameter and local function that is stored or passed on.
    pub fn mark_kept(&mut self) {
        if !self.rules.runtime.duck_typed {
            return;
        }
        let harmless = harmless_uses(&self.facts);
        for position in 0..self.facts.mentions.len() {
            let id = self.facts.mentions[position].expr;
            let expr = self.facts[id];
            if let Form::Name(name) = expr.form
                && !harmless.contains(&id)
                && let Some(def) = self.visible_def(expr.scope, name)
            {
                self.facts[def].flags |= Flags::KEPT;
            }
        }
        self.mark_called_at_once();
        for id in (0..self.facts.exprs.len() as u32).map(ExprId) {
            if let Form::Def(def) = self.facts[id].form
                && self.facts[def].kind == Kind::Lambda
                && !harmless.contains(&id)
            {
                self.facts[def].flags |= Flags::KEPT;
            }
        }
    }

    /// A decorator that calls what it gets, as in `handlers.append(cls())`, does more than wrap it.
    fn mark_called_at_once(&mut self) {
        for position in 0..self.facts.sites.len() {
            let call = self.facts[self.facts.sites[position].call];
            if let Form::Call { callee, .. } = call.form
                && let Form::Name(name) = self.facts[callee].form
                && let Some(def) = self.visible_def(call.scope, name)
                && self.facts[call.scope].parameters.contains(&def)
            {
                self.facts[def].flags |= Flags::KEPT;
            }
        }
    }
}

/// The expressions that are only returned, inspected, or asked for a member.
fn harmless_uses(facts: &Facts) -> FxHashSet<ExprId> {
    let returned = facts.scopes.iter().flat_map(|scope| &scope.returns);
    let mut harmless: FxHashSet<ExprId> = returned.copied().collect();
    harmless.extend(facts.member_objects());
    for site in &facts.sites {
        if let Form::Call { arguments, .. } = facts[site.call].form
            && INSPECTORS.contains(&&facts.names[site.name])
        {
            harmless.extend(facts.list(arguments));
        }
    }
    harmless
}
