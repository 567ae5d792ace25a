//! The first sweep: opens a scope for each mark that has one, and tells every mark where it lies.

use super::builder::{Builder, Progress};
use super::captures::{Hints, Part, Role, Syntax};
use super::facts::{DefId, Flags, Kind, Scope, ScopeId, Span};
use super::marks::Mark;
use super::strings::Name;

struct Open<'a> {
    scope: ScopeId,
    span: Span,
    mark: Option<&'a Mark>,
}

/// The kind of definition whose body a mark is.
fn body_kind(role: Role) -> Option<Kind> {
    match role {
        Role::Def(kind) if kind.is_variable() || kind == Kind::TypeParameter => None,
        Role::Def(kind) => Some(kind),
        Role::Expr(Syntax::Lambda) => Some(Kind::Lambda),
        Role::Expr(Syntax::Object) => Some(Kind::Object),
        Role::Expr(Syntax::Class) => Some(Kind::Class),
        _ => None,
    }
}

impl<'a> Builder<'a> {
    pub fn nest_scopes(&mut self) {
        let file = self.push_def(Name::EMPTY, Kind::Module, Flags::empty(), ScopeId::FILE);
        let mut current =
            Open { scope: self.push_scope(None, Some(file)), span: Span::EVERYWHERE, mark: None };
        let mut outer: Vec<Open> = Vec::new();
        for mark in self.marks {
            // A second package clause ends the first.
            let ends = |open: &Open| {
                let both = open.mark.map_or(Hints::empty(), |open| open.hints & mark.hints);
                !open.span.covers(mark.span) || both.contains(Hints::REST_OF_FILE)
            };
            while ends(&current)
                && let Some(parent) = outer.pop()
            {
                current = parent;
            }
            let scope = current.scope;
            let (def, body) = match body_kind(mark.role) {
                // In `const f = () => {}` the lambda is the function `f`, not one inside it.
                Some(_) if is_value_of(&current, mark) => (self.facts[scope].def, None),
                Some(kind) => {
                    let def = self.push_def(Name::EMPTY, kind, mark.flags, scope);
                    (Some(def), Some(self.push_scope(Some(scope), Some(def))))
                }
                None if mark.role == Role::Scope => {
                    (None, Some(self.push_scope(Some(scope), None)))
                }
                None => (None, None),
            };
            self.progress.push(Progress { scope, def, expr: None });
            if let Some(scope) = body {
                let span = if mark.hints.contains(Hints::REST_OF_FILE) {
                    Span::from(mark.span.start)
                } else {
                    mark.span
                };
                self.extents.push((span, scope));
                let mark = Some(mark);
                outer.push(std::mem::replace(&mut current, Open { scope, span, mark }));
            }
        }
    }

    /// The innermost scope around a byte, at which no mark need lie.
    pub fn scope_at(&self, at: u32) -> ScopeId {
        let started = self.extents.partition_point(|(span, _)| span.start <= at);
        let last = self.extents[..started].last().map_or(ScopeId::FILE, |&(_, scope)| scope);
        let holds = |scope: &ScopeId| {
            let found = self.extents.binary_search_by_key(scope, |&(_, scope)| scope);
            found.is_ok_and(|found| self.extents[found].0.has(at))
        };
        self.facts.outward(last).find(holds).unwrap_or(ScopeId::FILE)
    }

    pub fn push_scope(&mut self, parent: Option<ScopeId>, def: Option<DefId>) -> ScopeId {
        let id = ScopeId(self.facts.scopes.len() as u32);
        self.facts.scopes.push(Scope { parent, def, ..Scope::default() });
        if let Some(def) = def {
            self.facts[def].body = Some(id);
        }
        id
    }
}

fn is_value_of(open: &Open, mark: &Mark) -> bool {
    let is_named = |outer: &Mark| {
        let is_it = outer.part(Part::Value) == Some(mark.span) || outer.span == mark.span;
        matches!(outer.role, Role::Def(_)) && is_it
    };
    matches!(mark.role, Role::Expr(_)) && open.mark.is_some_and(is_named)
}
