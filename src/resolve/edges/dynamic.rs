//! What lets code run without a call that names it: values that are handed on, bases in libraries,
//! computed names, and exports.

use rustc_hash::FxHashSet;

use crate::extract::Text;
use crate::extract::facts::{
    Def, DefId, ExprId, Facts, Flags, Form, ImportId, ImportKind, Kind, ScopeId, SymbolIndex, Usage,
};
use crate::lang::Family;
use crate::resolve::db::{DefRef, Program};
use crate::resolve::lang::python;
use crate::resolve::output::{Certainty, Edges, Export, Reference, ResolvedLookup, SymbolRef};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Found, NameUse, Ty, last_segment};

impl Resolver<'_> {
    pub fn add_dynamic(&mut self, member_objects: &FxHashSet<ExprId>, edges: &mut Edges) {
        let facts = &*self.program[self.file].facts;
        for literal in &facts.literals {
            edges.literals.push(self.origin(literal.scope, literal.at));
        }
        self.add_lookups(edges);
        self.add_inline_definitions(edges);
        self.add_imported_values(member_objects, edges);
        self.add_exports(edges);
    }

    fn add_lookups(&mut self, edges: &mut Edges) {
        for (position, lookup) in self.program[self.file].facts.lookups.iter().enumerate() {
            let object = lookup.object.map_or(Ty::Unknown, |id| self.value(self.file.at(id)));
            let holder = self.class_or_module(object);
            if holder.is_some() || !lookup.needs_holder {
                let origin = self.origin(lookup.scope, lookup.at);
                edges.lookups.push(ResolvedLookup { position, origin, holder });
            }
        }
    }

    fn add_inline_definitions(&mut self, edges: &mut Edges) {
        let facts = &*self.program[self.file].facts;
        for position in 0..edges.symbols.len() {
            let index = edges.symbols[position].0;
            let def = &facts[facts[index].def];
            let holder = self.origin(def.scope, def.visible.start).symbol;
            // The members of `module.exports = {...}` wait for a caller, as other exports do.
            let is_export = facts[index].exported && holder.id == SymbolIndex::FILE;
            if (is_inline(facts, def) && !is_export) || def.flags.contains(Flags::ALIASED) {
                edges.inline.push((self.file.at(index), holder));
            }
        }
    }

    /// Adds a reference for each `require("m")` or `import("m")` whose value is handed on whole.
    fn add_imported_values(&mut self, member_objects: &FxHashSet<ExprId>, edges: &mut Edges) {
        let facts = &*self.program[self.file].facts;
        let aliases = facts.defs.iter().filter(|def| def.kind == Kind::Import);
        let bound: FxHashSet<ExprId> = aliases.filter_map(|def| def.value).collect();
        for (id, expr) in (0..).map(ExprId).zip(&facts.exprs) {
            let Form::Import(import) = expr.form else { continue };
            let is_type = facts[import].flags.contains(Flags::TYPE_ONLY);
            if is_type || bound.contains(&id) || member_objects.contains(&id) {
                continue;
            }
            let found = self.import(self.file.at(import), NameUse::Value);
            if let Some(target) = self.offered(found) {
                edges.references.push(Reference {
                    origin: self.origin(expr.scope, expr.at),
                    target: Some(target),
                    line: facts[import].line,
                    name: facts[import].module,
                    receiver: Text::default(),
                    receiver_target: None,
                    certainty: Certainty::Exact,
                    usage: Usage::Read,
                });
            }
        }
    }

    fn offered(&mut self, found: Found) -> Option<SymbolRef> {
        match found {
            Found::Defs(defs) => self.symbol(self.types.first(defs).def),
            Found::Value(ty) => self.symbol_of_value(ty),
            Found::Nothing => None,
        }
    }

    fn add_exports(&mut self, edges: &mut Edges) {
        let unit = &self.program[self.file];
        let facts = &*unit.facts;
        let is_package = python::is_package(unit);
        let offers = |flags: Flags, scope: ScopeId| {
            scope == ScopeId::FILE && (is_package || flags.contains(Flags::OUTWARD))
        };
        let mut offered = Vec::new();
        for &name in &facts.listed {
            let module = self.file.at(DefId::FILE);
            offered.push((Some(name), self.module_member(module, unit.word(name), NameUse::Value)));
        }
        for (id, def) in facts.each_def() {
            if def.kind == Kind::Import && offers(def.flags, def.scope) {
                offered.push((Some(def.name), self.follow(self.file.at(id), NameUse::Value)));
            }
        }
        for (id, import) in (0..).map(ImportId).zip(&facts.imports) {
            if import.kind == ImportKind::All && offers(import.flags, import.scope) {
                offered.push((None, self.import(self.file.at(id), NameUse::Type)));
            }
        }
        for (name, found) in offered {
            edges.exports.extend(self.offered(found).map(|symbol| Export { name, symbol }));
        }
    }

    /// Adds the bases outside the project of a class, or of a block that gives a class its base.
    pub fn add_external_bases(&mut self, def: DefRef, edges: &mut Edges) {
        let names = self.external_bases(def);
        if names.is_empty() || self.implements_by_members(def) {
            return;
        }
        let own = self.self_type(def);
        if let Some(class) = self.class_or_module(own) {
            edges.extends_external.extend(names.into_iter().map(|name| (class, name)));
        }
    }

    /// Adds the members of the blocks that implement a library's trait.
    pub fn add_external_overrides(&mut self, edges: &mut Edges) {
        let program = self.program;
        for (id, member) in program[self.file].facts.each_def() {
            if let Some(symbol) = member.symbol
                && let Some(block) = program.holder(self.file.at(id))
                && self.implements_by_members(block)
            {
                let names = self.external_bases(block).into_iter();
                edges.overrides_external.extend(names.map(|name| (block.with(symbol), name)));
            }
        }
    }

    /// A JavaScript prototype gets its base from a block with no methods of its own.
    fn implements_by_members(&self, block: DefRef) -> bool {
        self.program[block].kind == Kind::Extension && self.family != Family::JavaScript
    }

    fn external_bases(&mut self, def: DefRef) -> Vec<String> {
        let program = self.program;
        let facts = &*program[def.file].facts;
        let mut names = Vec::new();
        for &base in program.body(def).map_or(&[][..], |body| &body.bases) {
            let ty = match self.type_of(def.with(base)) {
                Ty::Unknown => self.value(def.with(base)),
                ty => ty,
            };
            // A variable may hold another base under another condition, as after a failed import.
            if let Found::Defs(defs) = self.meanings(def.with(base), NameUse::Type)[0]
                && program[self.types.first(defs).def].kind.is_variable()
                && ty.nominal().is_none_or(|(class, _)| program.is_prelude(class.file))
                && ty != Ty::Unknown
            {
                names.extend(written_name(facts, base).map(str::to_owned));
            }
            names.extend(match (ty, ty.nominal()) {
                (Ty::External(label), _) => Some(self.types.text(label).to_string()),
                (_, Some((class, _))) if program.is_prelude(class.file) => {
                    Some(program.word_of(class).text.to_owned())
                }
                (Ty::Unknown, _) => written_name(facts, base).map(str::to_owned),
                _ => None,
            });
        }
        names
    }

    /// Whether a decorator may keep its definition. `is_call` tells `@retry(3)` from `@retry`.
    pub fn registers(&mut self, written: &str, target: Option<SymbolRef>, is_call: bool) -> bool {
        let last = last_segment(written);
        if self.rules.runtime.inert_decorators.has(last) {
            return false;
        }
        let Some(target) = target else { return true };
        let decorator = target.with(self.program[target.file].facts[target.id].def);
        let compute = |this: &mut Self| only_wraps(this.program, decorator, is_call);
        !self.memoize(|memo| &mut memo.wrappers, (decorator, is_call), false, compute)
    }
}

/// Whether a definition is written as a value, or within a function.
fn is_inline(facts: &Facts, def: &Def) -> bool {
    let holder = facts[def.scope].def.map(|holder| &facts[holder]);
    let is_named_scope = holder.is_some_and(|holder| match holder.kind {
        Kind::Object => holder.flags.contains(Flags::TYPE_ONLY),
        Kind::Class => holder.symbol.is_some(),
        kind => !kind.is_callable(),
    });
    !is_named_scope && def.owner.is_none()
}

fn written_name(facts: &Facts, expr: ExprId) -> Option<&str> {
    match facts[expr].form {
        Form::Name(name) | Form::Member { name, .. } => Some(&facts.names[name]),
        Form::Generic { base: inner, .. } | Form::Call { callee: inner, .. } => {
            written_name(facts, inner)
        }
        _ => None,
    }
}

/// Whether the function that receives the decorated one keeps neither it nor any wrapper of it.
fn only_wraps(program: &Program, decorator: DefRef, is_factory: bool) -> bool {
    let facts = &*program[decorator.file].facts;
    let Some(body) = program[decorator].body.filter(|_| program[decorator].kind.is_callable())
    else {
        return false;
    };
    let nested = program.nested_functions(decorator.with(body));
    let receiving: Vec<ScopeId> = if is_factory {
        nested.iter().filter(|def| def.scope == body).filter_map(|def| def.body).collect()
    } else {
        vec![body]
    };
    let leaves_alone = |&scope: &ScopeId| {
        let mut flags = facts[scope].parameters.iter().map(|&parameter| facts[parameter].flags);
        let first = flags.find(|flags| !flags.contains(Flags::RECEIVER));
        first.is_some_and(|flags| !flags.intersects(Flags::KEPT | Flags::VARIADIC))
    };
    !receiving.is_empty()
        && receiving.iter().all(leaves_alone)
        && nested.iter().all(|def| !def.flags.contains(Flags::KEPT))
}
