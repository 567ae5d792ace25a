//! The evaluator for one file, and the memory that keeps it from going round in circles.

use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::db::{DefRef, ExprRef, FileId, In, Key, Program, ScopeRef, Word};
use super::includes::Includes;
use super::invocation::{Alternatives, Invocation};
use super::ty::{Found, Layer, NameUse, Owner, Ty, Types};
use crate::extract::facts::{Flags, ImportId, ScopeId};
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
    /// Otherwise, all that is imported from an installed library is known by its name alone.
    pub reads_libraries: bool,
    /// Its twin that reads them, once it is known whether there can be one.
    pub informed: Option<Option<Box<Self>>>,
    depth: u32,
}

#[derive(Default)]
pub struct Memo {
    pub values: FxHashMap<ExprRef, Ty>,
    pub types: FxHashMap<ExprRef, Ty>,
    /// A variable's type, or a function's result.
    pub declared: FxHashMap<DefRef, Ty>,
    pub members: FxHashMap<(Ty, Key, NameUse, FileId), Found>,
    pub imports: FxHashMap<(In<ImportId>, NameUse), Found>,
    pub exports: FxHashMap<(DefRef, NameUse), Found>,
    pub layers: FxHashMap<DefRef, Option<Rc<[Layer]>>>,
    /// The types without a class whose layers are being gathered.
    pub open_owners: Vec<Owner>,
    pub type_parameters: FxHashMap<DefRef, Option<Rc<[DefRef]>>>,
    pub invocations: FxHashMap<ExprRef, Option<Rc<[Invocation]>>>,
    pub signatures: FxHashMap<DefRef, Option<Rc<[Ty]>>>,
    pub bodies: FxHashMap<DefRef, Option<DefRef>>,
    /// Whether a decorator, bare or called, only wraps what it decorates.
    pub wrappers: FxHashMap<(DefRef, bool), bool>,
    /// Whether any function of the project has a name.
    pub defined: FxHashMap<Key, bool>,
    pub includes: FxHashMap<FileId, Rc<Includes>>,
    /// The include through which each variant of a pasted file is seen.
    pub includers: FxHashMap<In<u32>, Option<In<ImportId>>>,
    /// Some result may differ for another includer.
    pub has_used_includer: bool,
    /// By call.
    pub alternatives: FxHashMap<ExprRef, Alternatives>,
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
            reads_libraries: false,
            informed: None,
            depth: 0,
        }
    }

    /// Only a job of the last stage may have one, so that no table depends on what is installed.
    pub fn with_libraries(program: &'a Program<'a>, file: FileId) -> Self {
        Self { reads_libraries: true, ..Self::new(program, file) }
    }

    /// Computes a value once. While it is being computed, asking for it again gives `fallback`:
    /// this is how cyclic imports, inheritance and recursion end.
    pub fn memoize<K: Hash + Eq + Copy, V: Clone>(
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

    /// The last namespace that a file opens, from which all its top-level names and imports are seen.
    pub fn innermost_namespace(&self, file: FileId) -> ScopeRef {
        file.at(self.program[file].namespaces.keys().max().copied().unwrap_or(ScopeId::FILE))
    }

    /// Whether `class` is the one that every class extends.
    pub fn is_root_class(&self, class: DefRef) -> bool {
        self.program.is_prelude(class.file)
            && self.rules.root_class.as_deref() == Some(self.program.word_of(class).text)
    }

    /// Whether `ty` is a class of the project, or an instance of one.
    pub fn is_project_class(&self, ty: Ty) -> bool {
        ty.class_def().is_some_and(|class| !self.program.is_library(class.file))
    }

    pub fn has_flag(&self, def: DefRef, flag: Flags) -> bool {
        self.program[def].flags.contains(flag)
    }

    pub fn word<'w>(&self, text: &'w str) -> Word<'w> {
        Word::new(text, self.rules)
    }
}
