//! What the names that are not called refer to.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::extract::facts::{ExprId, Form, LookedUpAs, Mention, Usage};
use crate::lang::Family;
use crate::resolve::db::{NamespaceId, Table};
use crate::resolve::lang::{csharp, go, python};
use crate::resolve::output::{Certainty, Edges, Reference, SymbolRef, Targets};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Found, NameUse, Ty};

/// What one meaning of a name adds to its mention.
struct Referent {
    target: Option<SymbolRef>,
    certainty: Certainty,
    usage: Usage,
}

/// What the expression around a name says of it.
#[derive(Clone, Copy, Default)]
pub struct Surroundings {
    /// It stands before a dot, where a module is only a part of a path.
    is_object: bool,
    /// How many type arguments it has, where that tells namesakes apart.
    arity: Option<usize>,
}

impl Surroundings {
    pub fn of_name(is_object: bool) -> Self {
        Self { is_object, arity: None }
    }
}

impl Resolver<'_> {
    /// Adds the references of all the file's mentions, and gives their targets.
    pub fn add_mentions(
        &mut self,
        member_objects: &FxHashSet<ExprId>,
        edges: &mut Edges,
    ) -> Targets {
        let facts = &*self.program[self.file].facts;
        let arities = match self.family {
            Family::CSharp => csharp::written_arities(facts),
            _ => FxHashMap::default(),
        };
        let mut targets = Targets::default();
        for mention in &facts.mentions {
            let first = edges.references.len();
            if mention.usage == Usage::String {
                self.add_string(mention, edges);
            } else {
                let is_object = member_objects.contains(&mention.expr);
                let arity = arities.get(&mention.expr).copied();
                let surroundings = Surroundings { is_object, arity };
                self.add_references(mention, surroundings, edges);
                self.reconsider_mention(mention, surroundings, first, edges);
            }
            if let Some(target) = edges.references.get(first).and_then(|reference| reference.target)
            {
                targets.insert(facts[mention.expr].at, target);
            }
        }
        drop_failed_patterns(&mut edges.references);
        targets
    }

    pub fn add_references(
        &mut self,
        mention: &Mention,
        Surroundings { is_object, arity }: Surroundings,
        edges: &mut Edges,
    ) {
        let expr = self.file.at(mention.expr);
        let (Form::Name(name) | Form::Member { name, .. }) = self.program[expr].form else {
            return;
        };
        let used_as = match mention.looked_up_as {
            LookedUpAs::Value => NameUse::Value,
            LookedUpAs::Type => NameUse::Type,
            LookedUpAs::Callable => NameUse::Callable,
        };
        let first = edges.references.len();
        for found in self.meanings(expr, used_as) {
            let found = arity.map_or(found, |arity| self.of_arity(found, arity));
            self.add_accessors(mention, found, edges);
            let Some(Referent { target, certainty, usage }) =
                self.referent(found, mention, is_object)
            else {
                continue;
            };
            if edges.references[first..].iter().all(|other| other.target != target) {
                edges.references.push(Reference {
                    origin: self.origin_of(expr),
                    receiver_target: self.named_receiver(expr.id),
                    target,
                    line: mention.line,
                    name,
                    receiver: mention.receiver,
                    certainty,
                    usage,
                });
            }
        }
    }

    /// There is none for what users have no name for, such as a local variable.
    fn referent(&mut self, found: Found, mention: &Mention, is_object: bool) -> Option<Referent> {
        let program = self.program;
        let is_member = matches!(program[self.file.at(mention.expr)].form, Form::Member { .. });
        let is_type = mention.looked_up_as == LookedUpAs::Type;
        let mut usage = mention.usage;
        let (target, certainty) = match found {
            Found::Defs(defs) => {
                let named = self.types.first(defs);
                if self.rules.is_go() && !is_object {
                    usage = go::refined_usage(usage, program[named.def].kind);
                }
                match self.symbol(program.first_part(named.def)) {
                    Some(symbol) if is_member && named.receiver.is_object() => {
                        (Some(symbol), Certainty::Inferred)
                    }
                    Some(symbol) => (Some(symbol), Certainty::Exact),
                    None if program.is_library(named.def.file) => (None, Certainty::External),
                    None => return None,
                }
            }
            Found::Value(Ty::External(_)) => (None, Certainty::External),
            Found::Value(ty) if self.rules.runtime.duck_typed && !is_object && !is_type => {
                (Some(self.symbol_of_value(ty)?), Certainty::Exact)
            }
            Found::Nothing if is_member => (None, Certainty::Unresolved),
            _ => return None,
        };
        Some(Referent { target, certainty, usage })
    }

    /// A plain name in a string proves nothing, so it has no target. It is kept if a function or a
    /// class has that name, which something may then look up by it.
    fn add_string(
        &mut self,
        &Mention { expr, usage, line, receiver, .. }: &Mention,
        edges: &mut Edges,
    ) {
        let unit = &self.program[self.file];
        let Form::Name(name) = unit.facts[expr].form else { return };
        let word = unit.word(name);
        let holder = self.at_path(&unit.facts.texts[receiver]);
        let target = match self.member(holder, word, NameUse::Value, self.file) {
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
            Family::Python => parts.next().and_then(|top| python::top_module(self, top)),
            Family::Jvm | Family::CSharp => Some(Ty::Namespace(NamespaceId::root(self.family))),
            _ => None,
        };
        parts.fold(start.unwrap_or(Ty::Unknown), |holder, part| {
            let found = self.member(holder, self.word(part), NameUse::Type, self.file);
            self.value_of(found)
        })
    }
}

/// A bare label of a `switch` is looked up in two ways, of which one fails.
fn drop_failed_patterns(references: &mut Vec<Reference>) {
    let is_pattern = |used: &Reference| used.usage == Usage::Pattern;
    let resolved = references.iter().filter(|used| is_pattern(used) && used.target.is_some());
    let resolved: FxHashSet<_> = resolved.map(|used| (used.line, used.name)).collect();
    references.retain(|used| {
        !is_pattern(used) || used.target.is_some() || !resolved.contains(&(used.line, used.name))
    });
}
