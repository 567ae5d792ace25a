//! What the arguments and receivers of calls, and decorators, name.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::extract::facts::{ArgumentKind, ExprId, Facts, Form, SymbolIndex};
use crate::resolve::output::{Edges, ResolvedArgument, ResolvedDecorator, SymbolRef, Targets};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::Ty;

impl Resolver<'_> {
    /// The class or module that the receiver of a member is, if it is no instance.
    pub fn named_receiver(&mut self, member: ExprId) -> Option<SymbolRef> {
        let facts = &*self.program[self.file].facts;
        let Form::Member { object, is_path, .. } = facts[member].form else { return None };
        let ty = match facts[object].form {
            _ if is_path => self.type_of(self.file.at(object)).class(),
            Form::Name(_) | Form::Member { .. } | Form::Import(_) => {
                self.value(self.file.at(object))
            }
            _ => return None,
        };
        match ty {
            Ty::Class(..) | Ty::Module(_) => self.class_or_module(ty),
            _ => None,
        }
    }

    pub fn add_details(&mut self, targets: &Targets, edges: &mut Edges) {
        let facts = &*self.program[self.file].facts;
        let named = |value: ExprId| match facts[value].form {
            Form::Name(_) | Form::Member { .. } => targets.get(&facts[value].at).copied(),
            _ => None,
        };
        for site in facts.sites.iter().take_while(|site| !facts.is_implicit(site)) {
            let callee = head(facts, site.call);
            let variable = match facts[callee].form {
                Form::Member { object, .. } => named(object),
                _ => None,
            };
            edges.receivers.push(variable.or_else(|| self.named_receiver(callee)));
        }
        edges.receivers.resize(facts.sites.len(), None);
        let inert_calls = &self.rules.runtime.inert_calls;
        let to_libraries = edges.callees.iter().filter(|callee| {
            callee
                .external
                .as_ref()
                .is_some_and(|name| !inert_calls.has(name) && name.contains('.'))
        });
        let to_libraries: FxHashSet<usize> = to_libraries.map(|callee| callee.site).collect();
        for argument in &facts.arguments {
            let is_handed = to_libraries.contains(&(argument.site as usize))
                && matches!(argument.kind, ArgumentKind::Name | ArgumentKind::Expression);
            let class = if is_handed { self.class_of(argument.value) } else { None };
            let value = self.constant(self.file.at(argument.value));
            edges.arguments.push(ResolvedArgument { target: named(argument.value), class, value });
        }
        self.add_constants(edges);
        self.add_decorators(targets, edges);
    }

    /// A variable that is bound more than once has no one value.
    fn add_constants(&mut self, edges: &mut Edges) {
        let facts = &*self.program[self.file].facts;
        let mut bindings = FxHashMap::<SymbolIndex, usize>::default();
        for symbol in facts.defs.iter().filter_map(|def| def.symbol) {
            *bindings.entry(symbol).or_default() += 1;
        }
        for &(symbol, _) in edges.symbols.iter().filter(|(it, _)| bindings.get(it) == Some(&1)) {
            let value = self.constant_of(self.file.at(facts[symbol].def));
            edges.constants.extend(value.map(|value| (symbol, value)));
        }
    }

    fn class_of(&mut self, value: ExprId) -> Option<SymbolRef> {
        let ty = self.value(self.file.at(value));
        if self.program[ty.class_def()?].kind.is_class_like() {
            self.class_or_module(ty)
        } else {
            None
        }
    }

    fn add_decorators(&mut self, targets: &Targets, edges: &mut Edges) {
        let program = self.program;
        let facts = &*program[self.file].facts;
        if facts.decorators.is_empty() {
            return;
        }
        let name_at = |site: usize| facts[head(facts, facts.sites[site].call)].at;
        let calls = edges.callees.iter().rev();
        let calls: FxHashMap<u32, _> = calls.map(|callee| (name_at(callee.site), callee)).collect();
        for written in &facts.decorators {
            let call = calls.get(&written.at);
            let called =
                call.filter(|call| call.certainty.is_stated()).and_then(|call| call.symbol);
            let target = called.or(targets.get(&written.at).copied());
            edges.decorators.push(ResolvedDecorator {
                target,
                site: call.map(|call| call.site),
                registers: self.registers(
                    &facts.texts[written.name],
                    target,
                    written.has_arguments,
                ),
            });
        }
    }
}

/// The name or member that a call starts from.
fn head(facts: &Facts, mut expr: ExprId) -> ExprId {
    while let Form::Call { callee: inner, .. } | Form::Generic { base: inner, .. } =
        facts[expr].form
    {
        expr = inner;
    }
    expr
}
