//! One file's definitions by scope and name, and what tells them apart across its edits.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::refs::{Key, digest, mix};
use crate::extract::facts::{Def, DefId, Flags, Kind, ScopeId};
use crate::extract::{Facts, Name};
use crate::lang::{Linkage, Rules};

/// Only this many overloads are compared, so that generated code costs no more than its size.
pub const MAX_OVERLOADS: usize = 64;
/// How many functions of one name a scope keeps. Prototypes count besides their bodies.
pub const MAX_NAMESAKES: usize = 4 * MAX_OVERLOADS;

/// Names a scope or a definition by what edits elsewhere in its file leave as it is.
pub type Identity = u64;

pub struct NameTable {
    /// By [`Name`].
    keys: Vec<Key>,
    /// The definitions of each name in each scope, in the order of the text.
    pub defs: FxHashMap<(ScopeId, Key), SmallVec<[DefId; 2]>>,
    /// The methods that each scope declares.
    pub methods: FxHashMap<ScopeId, Vec<DefId>>,
    /// By [`ScopeId`].
    identities: Vec<Identity>,
    /// The names in a list of exports, such as Python's `__all__`.
    listed: FxHashSet<Key>,
    offers: OnceLock<FxHashMap<ScopeId, Vec<Key>>>,
}

impl NameTable {
    pub fn new(facts: &Facts, rules: &Rules) -> Self {
        let mut table = Self {
            keys: facts.names.iter().map(|name| Key::of(name, rules)).collect(),
            defs: FxHashMap::default(),
            methods: FxHashMap::default(),
            identities: scope_identities(facts),
            listed: facts.listed.iter().map(|&name| Key::of(&facts.names[name], rules)).collect(),
            offers: OnceLock::new(),
        };
        for (id, def) in facts.each_def() {
            table.declare(facts, rules, id, def);
        }
        table
    }

    pub fn key(&self, name: Name) -> Key {
        self.keys[name.0 as usize]
    }

    pub fn named(&self, scope: ScopeId, key: Key) -> &[DefId] {
        self.defs.get(&(scope, key)).map_or(&[], |defs| defs)
    }

    pub fn is_listed(&self, key: Key) -> bool {
        self.listed.contains(&key)
    }

    /// For each module, the names of its own that importers may see, sorted.
    pub fn offers(&self, facts: &Facts, rules: &Rules) -> &FxHashMap<ScopeId, Vec<Key>> {
        let is_offered = |&id: &DefId| {
            let Def { kind, flags, .. } = facts[id];
            rules.imports_are_exported
                || flags.contains(Flags::OUTWARD)
                || (kind != Kind::Import && is_exported(facts, id))
        };
        let is_module =
            |scope: ScopeId| facts[scope].def.is_some_and(|it| facts[it].kind == Kind::Module);
        self.offers.get_or_init(|| {
            let mut offers: FxHashMap<ScopeId, Vec<Key>> = FxHashMap::default();
            for (&(scope, key), defs) in &self.defs {
                if is_module(scope) && defs.iter().any(is_offered) {
                    offers.entry(scope).or_default().push(key);
                }
            }
            for keys in offers.values_mut() {
                keys.sort_unstable();
            }
            offers
        })
    }

    pub fn scope_identity(&self, scope: ScopeId) -> Identity {
        self.identities[scope.0 as usize]
    }

    /// Locals of one name in one scope have the same.
    pub fn identity(&self, facts: &Facts, id: DefId) -> Identity {
        let def = &facts[id];
        if let Some(body) = def.body {
            return self.scope_identity(body);
        }
        let local = || mix((self.scope_identity(def.scope), self.key(def.name)));
        symbol_identity(facts, id).unwrap_or_else(local)
    }

    fn declare(&mut self, facts: &Facts, rules: &Rules, id: DefId, def: &Def) {
        if def.kind == Kind::Method && def.owner.is_none() {
            self.methods.entry(def.scope).or_default().push(id);
        }
        let is_detached = def.owner.is_some() && !def.flags.contains(Flags::EXTENSION);
        let is_unnamed = def.name == Name::EMPTY || takes_package_name(def, rules);
        if is_unnamed || is_detached || def.flags.contains(Flags::UNLISTED) {
            return;
        }
        if def.kind == Kind::Constructor {
            self.defs.entry((def.scope, Key::CONSTRUCTOR)).or_default().push(id);
            // Where it bears the name of its class, that name still means the class.
            if rules.implicit_receiver {
                return;
            }
        }
        let key = self.key(def.name);
        let is_overload = rules.overloads && def.kind.is_callable();
        for scope in facts.outward(def.scope) {
            let namesakes = self.defs.entry((scope, key)).or_default();
            if !is_overload || namesakes.len() < MAX_NAMESAKES {
                namesakes.push(id);
            }
            let holder = facts[scope].def.map(|holder| facts[holder].flags);
            if !holder.is_some_and(|flags| flags.contains(Flags::TRANSPARENT)) {
                break;
            }
        }
    }
}

/// A Go import without an alias binds the name that the package gives itself, not its folder's.
pub fn takes_package_name(def: &Def, rules: &Rules) -> bool {
    rules.linkage == Linkage::Folder
        && def.kind == Kind::Import
        && def.flags.contains(Flags::PACKAGE_NAME)
}

pub fn is_exported(facts: &Facts, def: DefId) -> bool {
    let Def { symbol, flags, .. } = facts[def];
    flags.contains(Flags::EXPORTED) || symbol.is_some_and(|symbol| facts[symbol].exported)
}

fn symbol_identity(facts: &Facts, def: DefId) -> Option<Identity> {
    let symbol = &facts[facts[def].symbol?];
    Some(digest((&facts.texts[symbol.qualified], symbol.ordinal)))
}

/// The body of a symbol is known by its name, and any other scope by its place in its parent.
fn scope_identities(facts: &Facts) -> Vec<Identity> {
    let mut identities: Vec<Identity> = Vec::with_capacity(facts.scopes.len());
    let mut nameless_children = vec![0_u32; facts.scopes.len()];
    for (id, scope) in (0..).map(ScopeId).zip(&facts.scopes) {
        let owner = scope.def.filter(|&def| facts[def].body == Some(id));
        let identity = match (owner.and_then(|def| symbol_identity(facts, def)), scope.parent) {
            (Some(identity), _) => identity,
            (None, Some(ScopeId(parent))) => {
                let place = &mut nameless_children[parent as usize];
                *place += 1;
                digest((identities[parent as usize], *place))
            }
            (None, None) => digest(id),
        };
        identities.push(identity);
    }
    identities
}
