//! What arguments, receivers, decorators and dotted strings name.

use rustc_hash::{FxHashMap, FxHashSet};

use super::db::{SpaceId, Table};
use super::edges::{Certainty, Edges, Reference, SymbolRef};
use super::resolver::Resolver;
use super::types::{Found, Ty, Want};
use crate::extract::facts::{ArgumentKind, ExprId, Facts, Form, Mention};
use crate::lang::Family;

/// For each name that has been resolved, by the byte at which it stands.
pub type Targets = FxHashMap<u32, SymbolRef>;

#[derive(Debug, Clone, Copy)]
pub struct ResolvedArgument {
    /// The symbol that it names.
    pub target: Option<SymbolRef>,
    /// The project's class that a library is handed, or is handed an instance of.
    pub class: Option<SymbolRef>,
}

#[derive(Debug, Clone, Copy)]
pub struct ResolvedDecorator {
    pub target: Option<SymbolRef>,
    /// The position of its call among the file's sites.
    pub site: Option<usize>,
    pub registers: bool,
}

impl Resolver<'_> {
    /// A plain name in a string proves nothing, so it has no target. It is kept if a function or a
    /// class has that name, which something may then look up by it.
    pub fn add_string(
        &mut self,
        &Mention { expr, usage, line, receiver, .. }: &Mention,
        edges: &mut Edges,
    ) {
        let unit = &self.program[self.file];
        let Form::Name(name) = unit.facts[expr].form else { return };
        let (word, prefix) = (unit.word(name), &unit.facts.texts[receiver]);
        let holder = self.at_path(prefix);
        let target = match self.member(holder, word, Want::Value, self.file) {
            Found::Defs(defs) => self.symbol(self.types.first(defs).def),
            Found::Value(Ty::Module(module)) => self.symbol(module),
            _ => None,
        };
        let has_namesake = |are_methods| {
            self.program.has(Table::Namesakes { family: self.family, name: word.key, are_methods })
        };
        if target.is_some() || has_namesake(true) || has_namesake(false) {
            let certainty = target.map_or(Certainty::Guess, |_| Certainty::Exact);
            edges.references.push(Reference {
                origin: self.origin_of(self.file.at(expr)),
                receiver_target: None,
                target,
                line,
                name,
                receiver,
                certainty,
                usage,
            });
        }
    }

    /// The module or the class at a dotted path from the top of the project.
    fn at_path(&mut self, path: &str) -> Ty {
        let mut parts = path.split(['.', ':']).filter(|part| !part.is_empty()).peekable();
        let start = match self.family {
            _ if parts.peek().is_none() => None,
            Family::Python => parts.next().and_then(|top| self.top_module(top)),
            Family::Jvm | Family::CSharp => Some(Ty::Space(SpaceId::root(self.family))),
            _ => None,
        };
        parts.fold(start.unwrap_or(Ty::Unknown), |holder, part| {
            let found = self.member(holder, self.word(part), Want::Type, self.file);
            self.value_of(found)
        })
    }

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
        matches!(ty, Ty::Class(..) | Ty::Module(_)).then(|| self.class_or_module(ty))?
    }

    pub fn add_details(&mut self, targets: &Targets, edges: &mut Edges) {
        let facts = &*self.program[self.file].facts;
        let named = |value: ExprId| {
            matches!(facts[value].form, Form::Name(_) | Form::Member { .. })
                .then(|| targets.get(&facts[value].at).copied())?
        };
        for site in &facts.sites {
            let callee = head(facts, site.call);
            let variable = match facts[callee].form {
                Form::Member { object, .. } => named(object),
                _ => None,
            };
            edges.receivers.push(variable.or_else(|| self.named_receiver(callee)));
        }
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
            let class = is_handed.then(|| self.class_of(argument.value)).flatten();
            edges.arguments.push(ResolvedArgument { target: named(argument.value), class });
        }
        self.add_decorators(targets, edges);
    }

    fn class_of(&mut self, value: ExprId) -> Option<SymbolRef> {
        let ty = self.value(self.file.at(value));
        let (class, _) = ty.nominal()?;
        self.program[class].kind.is_class_like().then(|| self.class_or_module(ty))?
    }

    fn add_decorators(&self, targets: &Targets, edges: &mut Edges) {
        let facts = &*self.program[self.file].facts;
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
