//! The evaluator for one file, and the memory that keeps it from going round in circles.

use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Invocation;
use super::db::{DefRef, ExprRef, FileId, In, Key, Program, Word};
use super::layers::Layer;
use super::types::{Found, Ty, Types, Want};
use crate::extract::facts::ImportId;
use crate::lang::{Family, Rules};

/// A type that hangs on a longer chain of others is unknown. This bounds the stack.
const MAX_DEPTH: u32 = 2000;

pub struct Resolver<'a> {
    pub program: &'a Program<'a>,
    /// The file whose edges are wanted.
    pub file: FileId,
    pub family: Family,
    pub rules: &'static Rules,
    pub types: Types,
    pub memo: Memo,
    depth: u32,
}

#[derive(Default)]
pub struct Memo {
    pub values: FxHashMap<ExprRef, Ty>,
    pub types: FxHashMap<ExprRef, Ty>,
    /// A variable's type, or a function's result.
    pub declared: FxHashMap<DefRef, Ty>,
    pub members: FxHashMap<(Ty, Key, Want, FileId), Found>,
    pub imports: FxHashMap<(In<ImportId>, Want), Found>,
    pub exports: FxHashMap<(DefRef, Want), Found>,
    pub layers: FxHashMap<DefRef, Option<Rc<[Layer]>>>,
    pub type_parameters: FxHashMap<DefRef, Option<Rc<[DefRef]>>>,
    pub invocations: FxHashMap<ExprRef, Option<Rc<[Invocation]>>>,
    pub signatures: FxHashMap<DefRef, Option<Rc<[Ty]>>>,
    pub bodies: FxHashMap<DefRef, Option<DefRef>>,
    pub includes: FxHashMap<FileId, Rc<FxHashSet<FileId>>>,
}

impl<'a> Resolver<'a> {
    pub fn new(program: &'a Program<'a>, file: FileId) -> Self {
        Self {
            program,
            file,
            family: program[file].family,
            rules: program[file].rules,
            types: Types::new(),
            memo: Memo::default(),
            depth: 0,
        }
    }

    /// Computes a value once. While it is being computed, asking for it again gives `fallback`:
    /// this is how cyclic imports, inheritance and recursion end.
    pub fn remember<K: Hash + Eq + Copy, V: Clone>(
        &mut self,
        table: fn(&mut Memo) -> &mut FxHashMap<K, V>,
        key: K,
        fallback: V,
        compute: impl FnOnce(&mut Self) -> V,
    ) -> V {
        if let Some(known) = table(&mut self.memo).get(&key) {
            return known.clone();
        }
        if self.depth == MAX_DEPTH {
            return fallback;
        }
        table(&mut self.memo).insert(key, fallback);
        self.depth += 1;
        let value = compute(self);
        self.depth -= 1;
        table(&mut self.memo).insert(key, value.clone());
        value
    }

    pub fn word<'w>(&self, text: &'w str) -> Word<'w> {
        Word::new(text, self.rules)
    }
}
