//! The state shared by the passes that turn a file's facts into its [`Code`](super::code::Code).

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Constant, EntityId, NodeId, NodeKind, SiteId};
use super::draft::Draft;
use crate::extract::facts::{DefId, ExprId, Form, ScopeId, SymbolIndex};
use crate::extract::{Facts, Name};
use crate::lang::Rules;
use crate::resolve::db::{DefRef, ExprRef, Program};
use crate::resolve::output::{Edges, EntityRef, SymbolRef};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::Ty;

pub struct Lowering<'r, 'a> {
    pub resolver: &'r mut Resolver<'a>,
    pub program: &'a Program<'a>,
    pub facts: &'a Facts,
    pub rules: &'static Rules,
    pub edges: &'r Edges,
    pub draft: Draft<'a>,
    /// For each expression that has been looked at, its node, if it can hold anything.
    pub exprs: Vec<Option<Option<NodeId>>>,
    pub variables: FxHashMap<DefId, Option<NodeId>>,
    pub parameter_nodes: FxHashSet<NodeId>,
    /// The byte at which each lambda starts.
    pub starts: FxHashMap<DefId, u32>,
    /// What each generator yields.
    pub yields: FxHashMap<ScopeId, Vec<ExprId>>,
    /// What a function returns, where that decides no type.
    pub returned: FxHashMap<ScopeId, Vec<ExprId>>,
    /// The names of the variables that are assigned or added to after their declaration.
    pub changed: FxHashSet<Name>,
    /// The result of each call that has been written.
    pub results: FxHashMap<ExprId, NodeId>,
    /// Those of the results that are used.
    pub used_results: FxHashSet<NodeId>,
    /// For each call, its number among the file's sites, and its site once it has one.
    pub sites: FxHashMap<ExprId, (i32, Option<SiteId>)>,
    /// What each implicit call is known to run, by its position among the sites.
    pub implicit_callees: FxHashMap<usize, Vec<SymbolRef>>,
    /// The definitions that pass a function as an argument.
    pub passers: FxHashSet<SymbolIndex>,
    pub wrappers: FxHashMap<DefId, NodeId>,
    pub may_hold_function: FxHashMap<Ty, bool>,
}

impl<'r, 'a> Lowering<'r, 'a> {
    pub fn new(resolver: &'r mut Resolver<'a>, edges: &'r Edges) -> Self {
        let program = resolver.program;
        let facts = &*program[resolver.file].facts;
        let named = (0..).zip(&facts.sites);
        let nameless = (1..).map(|number| -number).zip(&facts.values.nameless_calls);
        let lambdas = facts.exprs.iter().filter_map(|expr| match expr.form {
            Form::Def(def) => Some((def, expr.at)),
            _ => None,
        });
        let mut implicit_callees = FxHashMap::<usize, Vec<SymbolRef>>::default();
        for (site, symbol) in
            edges.implicit_calls.iter().filter_map(|it| Some((it.place.site?, it.symbol)))
        {
            implicit_callees.entry(site).or_default().push(symbol);
        }
        Self {
            program,
            facts,
            rules: resolver.rules,
            resolver,
            edges,
            draft: Draft::default(),
            exprs: vec![None; facts.exprs.len()],
            variables: FxHashMap::default(),
            parameter_nodes: FxHashSet::default(),
            starts: lambdas.collect(),
            yields: by_body(&facts.values.yields),
            returned: by_body(&facts.values.results),
            changed: FxHashSet::default(),
            results: FxHashMap::default(),
            used_results: FxHashSet::default(),
            sites: named.chain(nameless).map(|(number, it)| (it.call, (number, None))).collect(),
            implicit_callees,
            passers: FxHashSet::default(),
            wrappers: FxHashMap::default(),
            may_hold_function: FxHashMap::default(),
        }
    }

    pub fn here(&self, expr: ExprId) -> ExprRef {
        self.resolver.file.at(expr)
    }

    pub fn own(&self, def: DefId) -> DefRef {
        self.resolver.file.at(def)
    }

    pub fn entity(&mut self, def: DefRef) -> EntityId {
        let entity = self.entity_ref(def);
        self.draft.entity(entity)
    }

    pub fn entity_ref(&mut self, def: DefRef) -> EntityRef {
        let def =
            if self.program[def].kind.is_class_like() { self.program.first_part(def) } else { def };
        match self.resolver.symbol(def) {
            Some(symbol) => EntityRef::Symbol(symbol),
            None => EntityRef::Nameless(def.with(self.program[def.file].identity(def.id))),
        }
    }

    pub fn symbol(&mut self, symbol: SymbolRef) -> EntityId {
        self.draft.entity(EntityRef::Symbol(symbol))
    }

    /// There is none for what a library defines.
    pub fn constant(&mut self, constant: Constant, def: DefRef) -> Option<NodeId> {
        if self.is_library(def) {
            return None;
        }
        let entity = self.entity(def);
        Some(self.draft.node(NodeKind::Constant(constant, entity)))
    }

    pub fn is_library(&self, def: DefRef) -> bool {
        self.program.is_prelude(def.file)
    }
}

fn by_body(values: &[(ScopeId, ExprId)]) -> FxHashMap<ScopeId, Vec<ExprId>> {
    let mut groups = FxHashMap::<ScopeId, Vec<ExprId>>::default();
    for &(body, value) in values {
        groups.entry(body).or_default().push(value);
    }
    groups
}
