//! Finds a file's [`Wiring`]. This file goes over what has a value, and `values` says what that is.

mod items;
mod types;
mod values;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::extract::facts::{
    Def, DefId, ExprId, Facts, Flags, Form, Kind, ScopeId, SymbolIndex, WHOLE_EXPORT,
};
use crate::lang::Family;
use crate::resolve::lang::javascript::DEFAULT_EXPORT;
use crate::resolve::output::Targets;
use crate::resolve::resolver::Resolver;
use crate::resolve::wiring::{Lambda, ValueRef, Wiring};

struct Wirer<'r, 'a> {
    resolver: &'r mut Resolver<'a>,
    facts: &'a Facts,
    /// The position of each written call among the sites.
    sites: FxHashMap<ExprId, usize>,
    /// The members of each object literal, by its body.
    members: FxHashMap<ScopeId, Vec<DefId>>,
    /// The local variables that an assignment gives one more value.
    reassigned: FxHashSet<DefId>,
    exprs: Vec<Option<Option<ValueRef>>>,
    locals: FxHashMap<DefId, Option<ValueRef>>,
    depth: u32,
    wiring: Wiring,
}

impl Resolver<'_> {
    pub fn wiring(&mut self, targets: &Targets) -> Wiring {
        if matches!(self.family, Family::C | Family::Fortran | Family::Bash) {
            return Wiring::default();
        }
        let mut wirer = Wirer::new(self);
        wirer.add_stores();
        wirer.add_sites();
        wirer.add_lambdas();
        for (id, def) in wirer.facts.each_def() {
            wirer.add_definition(id, def);
        }
        wirer.add_results();
        wirer.add_blocks();
        wirer.add_types(targets);
        wirer.wiring
    }
}

impl<'r, 'a> Wirer<'r, 'a> {
    fn new(resolver: &'r mut Resolver<'a>) -> Self {
        let program = resolver.program;
        let facts = &*program[resolver.file].facts;
        let written = facts.sites.iter().take_while(|site| !facts.is_implicit(site));
        let mut members = FxHashMap::<_, Vec<_>>::default();
        for (id, def) in facts.each_def() {
            if facts[def.scope].def.is_some_and(|holder| facts[holder].kind == Kind::Object) {
                members.entry(def.scope).or_default().push(id);
            }
        }
        Self {
            resolver,
            facts,
            sites: written.map(|site| site.call).zip(0..).collect(),
            members,
            reassigned: FxHashSet::default(),
            exprs: vec![None; facts.exprs.len()],
            locals: FxHashMap::default(),
            depth: 0,
            wiring: Wiring::default(),
        }
    }

    fn add_holds(&mut self, holder: ValueRef, value: ExprId) {
        if let Some(value) = self.value(value).filter(|&value| value != holder) {
            self.wiring.holds.push((holder, value));
        }
    }

    /// Must come first, since it decides which local variables stand for their first values.
    fn add_stores(&mut self) {
        let stores = &self.facts.values.stores;
        for store in stores {
            if let Some(local) = self.local_named(store.target) {
                self.reassigned.insert(local);
            }
        }
        for store in stores {
            if matches!(
                self.facts[store.target].form,
                Form::Name(_) | Form::Member { .. } | Form::Def(_)
            ) && let Some(holder @ (ValueRef::Symbol(_) | ValueRef::Def(_))) =
                self.value(store.target)
            {
                self.add_holds(holder, store.value);
            }
        }
    }

    fn add_sites(&mut self) {
        let facts = self.facts;
        for (position, site) in facts.sites.iter().take(self.sites.len()).enumerate() {
            let result = ValueRef::Result(position);
            if let Some(receiver) = receiver_of(facts, site.call).and_then(|it| self.value(it)) {
                self.wiring.receivers.push((result, receiver));
            }
            if let Some(lambda) = self.lambda_around(facts[site.call].scope) {
                self.wiring.enclosed.push((result, lambda));
            }
        }
        self.wiring.arguments = facts.arguments.iter().map(|it| self.value(it.value)).collect();
    }

    fn add_lambdas(&mut self) {
        let facts = self.facts;
        for expr in &facts.exprs {
            if let Form::Def(def) = expr.form
                && facts[def].kind.is_callable()
                && facts[def].symbol.is_none()
            {
                let owner = self.resolver.origin(expr.scope, expr.at).symbol;
                let outer = self.lambda_around(expr.scope);
                self.wiring.lambdas.push(Lambda { value: ValueRef::Def(def), owner, outer });
            }
        }
    }

    fn add_results(&mut self) {
        let facts = self.facts;
        for &(body, result) in &facts.values.results {
            if let Some(function) = facts[body].def
                && let Some(result) = self.value(result)
            {
                let function = self.own(function);
                self.wiring.returns.push((function, result));
            }
        }
    }

    fn add_blocks(&mut self) {
        for &(call, block) in &self.facts.values.blocks {
            if let Some(&site) = self.sites.get(&call)
                && let Some(block) = self.value(block)
            {
                self.wiring.blocks.push((ValueRef::Result(site), block));
            }
        }
    }

    fn lambda_around(&self, scope: ScopeId) -> Option<ValueRef> {
        let facts = self.facts;
        let mut around = facts.outward(scope).filter_map(|scope| facts[scope].def);
        let function = around.find(|&def| facts[def].kind.is_callable())?;
        facts[function].symbol.is_none().then_some(ValueRef::Def(function))
    }

    fn add_definition(&mut self, id: DefId, def: &Def) {
        if def.kind.is_callable() {
            return self.add_function(id, def);
        }
        let Some(value) = def.value else { return };
        let file = self.resolver.file;
        let name = &self.facts.names[def.name];
        if def.scope == ScopeId::FILE && [DEFAULT_EXPORT, WHOLE_EXPORT].contains(&name) {
            self.add_holds(ValueRef::Symbol(file.at(SymbolIndex::FILE)), value);
        }
        if def.kind.is_variable()
            && !def.flags.contains(Flags::NARROWING)
            && let Some(symbol) = def.symbol
        {
            self.add_holds(ValueRef::Symbol(file.at(symbol)), value);
        }
    }

    fn add_function(&mut self, id: DefId, def: &Def) {
        let function = self.own(id);
        let facts = self.facts;
        for &result in def.body.iter().flat_map(|&body| &facts[body].returns) {
            if let Some(result) = self.value(result) {
                self.wiring.returns.push((function, result));
            }
        }
    }

    /// A function or class of this file.
    fn own(&mut self, def: DefId) -> ValueRef {
        let symbol = self.resolver.symbol(self.resolver.file.at(def));
        symbol.map_or(ValueRef::Def(def), ValueRef::Symbol)
    }
}

fn receiver_of(facts: &Facts, call: ExprId) -> Option<ExprId> {
    let Form::Call { mut callee, .. } = facts[call].form else { return None };
    while let Form::Generic { base, .. } = facts[callee].form {
        callee = base;
    }
    match facts[callee].form {
        Form::Member { object, .. } => Some(object),
        _ => None,
    }
}
