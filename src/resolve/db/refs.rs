//! References to things in files, and the keys by which names are compared.

use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher};

use rustc_hash::FxBuildHasher;

use crate::extract::facts::{DefId, ExprId, ScopeId};
use crate::lang::Rules;

/// A file's position among the sources, which are sorted by path. The preludes come after them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

impl FileId {
    pub fn at<T>(self, id: T) -> In<T> {
        In { file: self, id }
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Something in a particular file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct In<T> {
    pub file: FileId,
    pub id: T,
}

impl<T> In<T> {
    /// Something else in the same file.
    pub fn with<U>(self, id: U) -> In<U> {
        self.file.at(id)
    }
}

pub type DefRef = In<DefId>;
pub type ExprRef = In<ExprId>;
pub type ScopeRef = In<ScopeId>;

/// A name's hash, by which files compare names without sharing a table of strings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key(u64);

impl Key {
    /// Constructors are listed under this key, whatever their language calls them.
    pub const CONSTRUCTOR: Self = Self(0);

    pub fn of(name: &str, rules: &Rules) -> Self {
        let mut hasher = DefaultHasher::new();
        if rules.ignores_case() {
            hasher.write(name.to_lowercase().as_bytes());
        } else {
            hasher.write(name.as_bytes());
        }
        Self(hasher.finish())
    }
}

/// A name to look for.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub key: Key,
}

impl<'a> Word<'a> {
    pub fn new(text: &'a str, rules: &Rules) -> Self {
        Self { text, key: Key::of(text, rules) }
    }
}

pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A quicker digest, for values that are made of digests and tags.
pub fn mix(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}
