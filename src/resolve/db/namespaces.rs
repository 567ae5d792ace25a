//! What files share without importing each other: packages, namespaces and the global scope.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::refs::{Word, digest};
use crate::extract::facts::{Flags, Kind, ScopeId};
use crate::extract::{Facts, Name};
use crate::lang::{Family, Linkage, Rules};
use crate::source::path;

/// A namespace or a package. It is known by its name, whether or not a file declares it.
#[derive(Clone, Copy)]
pub struct NamespaceId(&'static Namespace);

struct Namespace {
    key: u64,
    name: String,
    parent: Option<NamespaceId>,
}

impl NamespaceId {
    /// The global scope of a family of languages.
    pub fn root(family: Family) -> Self {
        Self::interned(digest(family), String::new, None)
    }

    fn package(family: Family, folder: &str, name: &str) -> Self {
        Self::interned(digest((family, folder, name)), String::new, None)
    }

    pub fn child(self, word: Word) -> Self {
        let name = || match self.name() {
            "" => word.text.to_owned(),
            outer => format!("{outer}.{}", word.text),
        };
        Self::interned(self.child_key(word), name, Some(self))
    }

    /// That of a child, for asking whether there is one.
    pub fn child_key(self, word: Word) -> u64 {
        digest((self.key(), word.key))
    }

    pub fn key(self) -> u64 {
        self.0.key
    }

    /// The dotted path from the family's root. A Go package has none.
    pub fn name(self) -> &'static str {
        &self.0.name
    }

    pub fn parent(self) -> Option<Self> {
        self.0.parent
    }

    /// Only namespaces that some file declares get here, so there are few.
    fn interned(key: u64, name: impl FnOnce() -> String, parent: Option<Self>) -> Self {
        static KNOWN: LazyLock<RwLock<FxHashMap<u64, NamespaceId>>> =
            LazyLock::new(RwLock::default);
        if let Some(&known) = KNOWN.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return known;
        }
        let leaked = || Self(Box::leak(Box::new(Namespace { key, name: name(), parent })));
        *KNOWN.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert_with(leaked)
    }
}

impl PartialEq for NamespaceId {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for NamespaceId {}

impl Hash for NamespaceId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl fmt::Debug for NamespaceId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("NamespaceId").field(&self.name()).finish()
    }
}

/// The name in a Go file's package clause.
pub fn package_name(facts: &Facts) -> &str {
    let clause = facts.defs.iter().find(|def| def.kind == Kind::Namespace);
    clause.map_or("", |def| &facts.names[def.name])
}

/// The scopes of a file whose names it shares with other files.
pub fn shared_scopes(
    file: &str,
    family: Family,
    rules: &Rules,
    facts: &Facts,
) -> FxHashMap<ScopeId, NamespaceId> {
    let top = match rules.linkage {
        Linkage::File => return FxHashMap::default(),
        Linkage::Folder => NamespaceId::package(family, path::folder(file), package_name(facts)),
        Linkage::Global => NamespaceId::root(family),
    };
    let mut shared = FxHashMap::from_iter([(ScopeId::FILE, top)]);
    if rules.linkage == Linkage::Folder {
        return shared;
    }
    for def in facts.defs.iter().filter(|def| def.kind == Kind::Namespace) {
        let Some(body) = def.body.filter(|_| def.name != Name::EMPTY) else { continue };
        // A namespace within an inline one is named without that.
        let is_inline = |scope: ScopeId| {
            facts[scope].def.is_some_and(|it| facts[it].flags.contains(Flags::TRANSPARENT))
        };
        let mut around = facts.outward(def.scope).filter(|&scope| !is_inline(scope));
        let outer = around.find_map(|scope| shared.get(&scope).copied());
        let parts = facts.names[def.name].split(['.', ':', '\\']).map(str::trim);
        let words = parts.filter(|part| !part.is_empty()).map(|part| Word::new(part, rules));
        shared.insert(body, words.fold(outer.unwrap_or(top), NamespaceId::child));
    }
    shared
}
