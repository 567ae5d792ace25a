//! Where an assignment declares its variable anew, the branches of a statement each give the
//! variable a meaning of their own, and after the statement it has any of them.

use super::builder::Builder;
use super::captures::{Hints, Part};
use super::facts::{Def, DefId, ExprId, Flags, Form, Kind, ScopeId, Span};
use super::marks::Mark;
use super::strings::Name;

/// A statement with branches that is being read.
pub struct Fork {
    statement: Span,
    scope: ScopeId,
    branches: Vec<Branch>,
}

struct Branch {
    span: Span,
    hints: Hints,
    /// The last binding that it makes of each name.
    bindings: Vec<DefId>,
}

impl Builder<'_> {
    pub fn enter_branch(&mut self, mark: &Mark, scope: ScopeId) {
        let Some(statement) = mark.part(Part::Within) else { return };
        let branch = Branch { span: mark.span, hints: mark.hints, bindings: Vec::new() };
        match self.forks.last_mut() {
            Some(fork) if fork.statement == statement => fork.branches.push(branch),
            _ => self.forks.push(Fork { statement, scope, branches: vec![branch] }),
        }
    }

    /// Ends a local variable's meaning with the branch that it is assigned in, if there is one.
    pub fn confine(&mut self, def: DefId) {
        let Def { name, scope, visible, .. } = self.facts[def];
        if !self.kind_of(scope).is_some_and(Kind::is_callable) {
            return;
        }
        let forks = self.forks.iter_mut().rev().take_while(|fork| fork.scope == scope);
        let mut open = forks.filter_map(|fork| fork.branches.last_mut());
        if let Some(branch) = open.find(|branch| visible.start <= branch.span.end) {
            branch.bindings.retain(|&other| self.facts[other].name != name);
            branch.bindings.push(def);
            self.facts[def].visible.end = visible.end.min(branch.span.end);
        }
    }

    /// Gives the variables of each statement that ends by `at` their meaning after it.
    pub fn join_branches(&mut self, at: u32) {
        while let Some(fork) = self.forks.pop_if(|fork| fork.statement.end <= at) {
            let bindings = fork.branches.iter().flat_map(|branch| &branch.bindings);
            let mut names: Vec<Name> = bindings.map(|&def| self.facts[def].name).collect();
            names.sort_unstable_by_key(|name| name.0);
            names.dedup();
            for name in names {
                self.join(&fork, name);
            }
        }
    }

    fn join(&mut self, fork: &Fork, name: Name) {
        let values = self.values_after(fork, name);
        let any = Form::Either(self.push_list(&values));
        let def = self.push_def(name, Kind::Variable, Flags::HIDDEN, fork.scope);
        self.facts[def].value = Some(self.push_expr(any, fork.scope, fork.statement.end));
        self.facts[def].visible = Span::from(fork.statement.end);
        self.confine(def);
    }

    /// What a variable holds at the end of each way through a statement.
    fn values_after(&mut self, fork: &Fork, name: Name) -> Vec<ExprId> {
        let unchanged = Form::Name(name);
        let mut values = Vec::new();
        for branch in fork.branches.iter().filter(|branch| !branch.hints.contains(Hints::EXITS)) {
            let binding = branch.bindings.iter().find(|&&def| self.facts[def].name == name);
            let form = binding.map_or(unchanged, |&def| Form::Def(def));
            values.push(self.push_expr(form, fork.scope, fork.statement.start));
        }
        if !fork.branches.iter().any(|branch| branch.hints.contains(Hints::OTHERWISE)) {
            values.push(self.push_expr(unchanged, fork.scope, fork.statement.start));
        }
        values
    }
}
