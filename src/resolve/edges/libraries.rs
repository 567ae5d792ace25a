//! Asks the installed libraries about what the project's own files leave open.
//!
//! Each site is first resolved as if nothing were installed. So a library can only add to what is
//! known, a call keeps the name under which it is imported, and nothing is read that is not needed.

use super::references::Surroundings;
use crate::extract::facts::{Def, ExprId, Form, Kind, Mention, ScopeId, Site};
use crate::resolve::db::DefRef;
use crate::resolve::invocation::Target;
use crate::resolve::output::{Callee, Certainty, Edges, ImplicitCall};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{NameUse, UseSite};

impl<'a> Resolver<'a> {
    /// A resolver of the same file that reads libraries, if any may be installed.
    pub fn informed(&mut self) -> Option<&mut Resolver<'a>> {
        let Self { program, file, .. } = *self;
        let make = || Box::new(Resolver::with_libraries(program, file));
        let informed =
            self.informed.get_or_insert_with(|| program.may_have_libraries(file).then(make));
        informed.as_deref_mut()
    }

    /// Improves on the callees of the site that was added last.
    pub fn reconsider_site(&mut self, position: usize, site: &Site, edges: &mut Edges) {
        let count = edges.callees.iter().rev().take_while(|it| it.site == position).count();
        let first = edges.callees.len() - count;
        let known = &edges.callees[first..];
        let is_stated = |callee: &Callee| callee.certainty.is_stated();
        let is_external = |callee: &Callee| callee.certainty == Certainty::External;
        let Form::Call { callee, .. } = self.program[self.file.at(site.call)].form else { return };
        let was_external = known.iter().any(is_external);
        if known.iter().any(is_stated) || (was_external && self.is_imported_path(callee)) {
            return;
        }
        let was_guessed = known.iter().any(|callee| callee.certainty == Certainty::Guess);
        let Some(informed) = self.informed() else { return };
        // A type that seems to lack the member may have been misread, so the guess stays.
        if was_guessed && !informed.has_declared_target(site) {
            return;
        }
        let mut better = Edges::default();
        informed.add_callees(position, site, &mut better);
        informed.name_installed_variable(site, &mut better.callees);
        better.callees.retain(|callee| is_stated(callee) || is_external(callee));
        let has_target = better.callees.iter().any(is_stated);
        if has_target {
            informed.drop_undeclared(site, &mut better.callees);
        }
        if has_target || (!was_external && !better.callees.is_empty()) {
            edges.callees.splice(first.., better.callees);
        }
        adopt(better.implicit_calls, edges);
        // A field that is called is also read.
        for read in better.references.into_iter().filter(|read| read.target.is_some()) {
            let mut on_line = edges.references.iter().rev().take_while(|it| it.line == read.line);
            if on_line.all(|other| other.target != read.target) {
                edges.references.push(read);
            }
        }
    }

    /// The same for an operator, a loop or the like.
    pub fn reconsider_implicit_site(&mut self, position: usize, site: &Site, edges: &mut Edges) {
        let is_known =
            edges.implicit_calls.last().is_some_and(|it| it.place.site == Some(position));
        if !is_known && let Some(informed) = self.informed() {
            informed.add_implicit_callees(position, site, edges);
        }
    }

    fn has_declared_target(&mut self, site: &Site) -> bool {
        let invocations = self.invocations(self.file.at(site.call));
        invocations
            .iter()
            .any(|it| it.variable.is_some() || matches!(it.target, Target::Def { .. }))
    }

    /// A conditional type is read as a union of its branches, of which some lack the member.
    fn drop_undeclared(&mut self, site: &Site, callees: &mut Vec<Callee>) {
        for invocation in self.invocations(self.file.at(site.call)).iter() {
            if let Target::External(name) = invocation.target {
                callees.retain(|it| it.external.as_deref() != Some(&*self.types.text(name)));
            }
        }
    }

    /// A library may declare a method as a field that holds a function.
    fn name_installed_variable(&mut self, site: &Site, callees: &mut [Callee]) {
        let [callee @ Callee { certainty: Certainty::Unresolved, .. }] = callees else { return };
        let invocations = self.invocations(self.file.at(site.call));
        let mut variables = invocations.iter().filter_map(|invocation| invocation.variable);
        if let Some(name) = variables.find_map(|variable| self.name_of_field(variable.def)) {
            callee.certainty = Certainty::External;
            callee.external = Some(name);
            callee.is_dynamic = false;
        }
    }

    /// The name of a library's field, or of the one that `const { name } = object` has taken.
    fn name_of_field(&mut self, variable: DefRef) -> Option<String> {
        if let Some(name) = self.installed_name(variable) {
            return Some(name);
        }
        let Def { kind, value, .. } = self.program[variable];
        let value = variable.with(value.filter(|_| kind == Kind::Constant)?);
        let found = self.meanings(value, NameUse::Value)[0];
        self.installed_name(self.variable_among(found)?.def)
    }

    /// Improves on the references of a mention, which are those from `first` on.
    pub fn reconsider_mention(
        &mut self,
        mention: &Mention,
        surroundings: Surroundings,
        first: usize,
        edges: &mut Edges,
    ) {
        let known = &edges.references[first..];
        let is_member =
            matches!(self.program[self.file.at(mention.expr)].form, Form::Member { .. });
        if !is_member || known.is_empty() || known.iter().any(|it| it.target.is_some()) {
            return;
        }
        if known[0].certainty == Certainty::External && self.is_imported_path(mention.expr) {
            return;
        }
        let Some(informed) = self.informed() else { return };
        let mut better = Edges::default();
        informed.add_references(mention, surroundings, &mut better);
        better.references.retain(|reference| reference.certainty != Certainty::Unresolved);
        if !better.references.is_empty() {
            edges.references.splice(first.., better.references);
        }
        adopt(better.implicit_calls, edges);
    }

    /// Whether an expression is an imported name, or a path that starts with one. If that is a
    /// library's, no value of the project's has a part in it.
    fn is_imported_path(&self, expr: ExprId) -> bool {
        let unit = &self.program[self.file];
        match unit.facts[expr].form {
            Form::Generic { base, .. } => self.is_imported_path(base),
            Form::Member { object, .. } => {
                !matches!(unit.facts[object].form, Form::Generic { .. })
                    && self.is_imported_path(object)
            }
            Form::Name(name) => {
                let mut scopes = unit.facts.outward(unit.facts[expr].scope);
                let in_scope = |scope: ScopeId| {
                    let scope = self.file.at(scope);
                    self.visible(scope, UseSite::OUTSIDE, unit.word(name), NameUse::Value).pop()
                };
                scopes.find_map(in_scope).is_none_or(|def| self.program[def].kind == Kind::Import)
            }
            _ => false,
        }
    }
}

/// Adds the calls that their place does not have yet.
fn adopt(calls: Vec<ImplicitCall>, edges: &mut Edges) {
    for call in calls {
        let mut known = edges.implicit_calls.iter().rev().take_while(|it| it.place == call.place);
        if known.all(|other| other.symbol != call.symbol) {
            edges.implicit_calls.push(call);
        }
    }
}
