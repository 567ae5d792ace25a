//! What each call site calls, and how sure that is.

use smallvec::{SmallVec, smallvec};

use super::references::Surroundings;
use crate::extract::Name;
use crate::extract::facts::{CallStyle, ExprId, Form, Kind, LookedUpAs, Mention, Site, Usage};
use crate::lang::Linkage;
use crate::resolve::db::Table;
use crate::resolve::implicit::Implied;
use crate::resolve::invocation::{Invocation, Target};
use crate::resolve::output::{Callee, Certainty, Edges, SymbolRef};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, Ty};
use crate::source::path;

impl Resolver<'_> {
    pub fn add_callees(&mut self, position: usize, site: &Site, edges: &mut Edges) {
        let call = self.file.at(site.call);
        let Form::Call { callee, style, .. } = self.program[call].form else { return };
        let origin = self.origin_of(call);
        let unresolved = Callee {
            site: position,
            origin,
            symbol: None,
            certainty: Certainty::Unresolved,
            is_dynamic: false,
            external: None,
        };
        let invocations = self.invocations(call);
        let has_receiver = self.has_receiver(callee);
        let first = edges.callees.len();
        let mut calls_unknown_value = false;
        for invocation in invocations.iter() {
            let callees = self.callees_of(invocation, has_receiver, &unresolved);
            calls_unknown_value |= callees.is_empty()
                && invocation.variable.is_some_and(|it| !self.program.is_library(it.def.file));
            for callee in callees {
                if edges.callees[first..].iter().all(|other| other.symbol != callee.symbol) {
                    edges.callees.push(callee);
                }
            }
        }
        // With a receiver such as `Options | number`, the call is not just the library's.
        if calls_unknown_value && edges.callees[first..].iter().all(|it| it.symbol.is_none()) {
            edges.callees.truncate(first);
        }
        if self.rules.is_preprocessed() {
            self.add_alternatives(call, first, edges);
        }
        let is_variable = invocations.iter().any(|invocation| invocation.variable.is_some());
        if is_variable {
            let read = Mention {
                expr: callee,
                usage: Usage::Read,
                looked_up_as: LookedUpAs::Value,
                line: site.line,
                receiver: site.receiver,
                access: None,
            };
            self.add_references(&read, Surroundings::default(), edges);
        }
        let implied = self.add_implied_by_call(position, site, &invocations, edges);
        let mut targets = invocations.iter().map(|invocation| &invocation.target);
        // Fortran's `a(i)` is no call.
        let is_element = targets.clone().any(|target| matches!(target, Target::Element));
        // Nor is an attribute or an element of Angular or XAML, unless it names the project's code.
        let is_markup = style == CallStyle::Tag && !self.rules.is_vue();
        if edges.callees.len() > first || is_element || is_markup || implied == Implied::Callee {
            return;
        }
        let is_named = is_variable
            || implied == Implied::Getter
            || style == CallStyle::Macro
            || targets.any(|target| matches!(target, Target::Def { .. }));
        let symbol = self.nearest_namesake(site.name, has_receiver).filter(|_| !is_named);
        let certainty = symbol.map_or(Certainty::Unresolved, |_| Certainty::Guess);
        edges.callees.push(Callee { symbol, certainty, is_dynamic: has_receiver, ..unresolved });
    }

    /// Fills in a copy of `unresolved` for each thing that an invocation may run.
    fn callees_of(
        &mut self,
        invocation: &Invocation,
        has_receiver: bool,
        unresolved: &Callee,
    ) -> SmallVec<[Callee; 1]> {
        let constant = self.called_constant(invocation);
        if let Target::Def { chosen, rivals } = &invocation.target
            && self.symbol(chosen.def).is_some()
        {
            // Which `#define` is in force is a matter of the build.
            let is_c_macro =
                self.rules.is_c_or_cpp() && self.program[chosen.def].kind == Kind::Macro;
            let certainty = if !rivals.is_empty() || is_c_macro {
                Certainty::Guess
            } else if invocation.variable.is_some() || (has_receiver && chosen.receiver.is_object())
            {
                Certainty::Inferred
            } else {
                Certainty::Exact
            };
            let callee = |candidate: &Candidate| Callee {
                symbol: self.symbol(candidate.def),
                certainty,
                is_dynamic: self.is_dynamic(*candidate),
                ..unresolved.clone()
            };
            return [chosen].into_iter().chain(rivals).map(callee).collect();
        }
        if constant.is_some() {
            return smallvec![Callee {
                symbol: constant,
                certainty: Certainty::Exact,
                ..unresolved.clone()
            }];
        }
        let name = match &invocation.target {
            Target::Def { chosen, .. } if self.program.is_library(chosen.def.file) => {
                self.library_path(*chosen)
            }
            Target::External(name) => self.types.text(*name).to_string(),
            _ => return SmallVec::new(),
        };
        smallvec![Callee {
            certainty: Certainty::External,
            external: Some(name),
            ..unresolved.clone()
        }]
    }

    fn has_receiver(&self, callee: ExprId) -> bool {
        match self.program[self.file.at(callee)].form {
            Form::Generic { base, .. } => self.has_receiver(base),
            form => matches!(form, Form::Member { .. }),
        }
    }

    /// A module's constant that holds a function from elsewhere, as `const f = memo(...)` does, is
    /// the only name that function has.
    fn called_constant(&mut self, invocation: &Invocation) -> Option<SymbolRef> {
        let def = invocation.variable?.def;
        let is_top_level = self.program[self.program.holder(def)?].kind.is_module_like();
        let is_alias = matches!(
            self.program[def.with(self.program[def].value?)].form,
            Form::Name(_) | Form::Member { .. }
        );
        self.symbol(def)
            .filter(|_| is_top_level && !is_alias && self.rules.linkage == Linkage::File)
    }

    fn library_path(&self, named: Candidate) -> String {
        if let Some(name) = self.installed_name(named.def) {
            return name;
        }
        let facts = &*self.program[named.def.file].facts;
        match (named.receiver, self.program[named.def].symbol) {
            (Ty::External(label), _) if !named.layer.is_known() => {
                self.types.text(label).to_string()
            }
            (_, Some(symbol)) => facts.texts[facts[symbol].qualified].to_owned(),
            _ => self.program.word_of(named.def).text.to_owned(),
        }
    }

    /// Of the methods or the functions with this name, the one whose file is closest.
    fn nearest_namesake(&mut self, name: Name, has_receiver: bool) -> Option<SymbolRef> {
        let program = self.program;
        let unit = &program[self.file];
        let family = self.family;
        let table =
            |are_methods| Table::Namesakes { family, name: unit.word(name).key, are_methods };
        let may_be_other_kind = has_receiver || self.rules.implicit_receiver;
        let takes_other_kind = may_be_other_kind && !program.has(table(has_receiver));
        let table = table(has_receiver != takes_other_kind);
        // The files are sorted by path, so the closest is a neighbour of this one.
        let files = program.files(table);
        let (before, after) = files.split_at(files.partition_point(|&file| file < self.file));
        let last_before = before.last().and_then(|&file| program.defs_in(table, file).next_back());
        let after = after.iter().flat_map(|&file| program.defs_in(table, file));
        let neighbours = last_before.into_iter().chain(after).take(2);
        let nearest =
            neighbours.max_by_key(|def| path::closeness(unit.path, program.path(def.file)))?;
        self.symbol(nearest)
    }
}
