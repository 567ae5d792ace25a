//! Files that are pasted into others: a body that is included stands in the scope of its includer.

use smallvec::{SmallVec, smallvec};

use super::db::{FileId, In, Program, ScopeRef, Table};
use super::entries::Entries;
use super::resolver::Resolver;
use crate::extract::facts::{ImportId, ScopeId};
use crate::lang::modules::Located;

/// How many includes within includes are followed.
pub const MAX_DEPTH: usize = 8;
/// How many files are taken to lie in one scope.
const MAX_PARTS: usize = 256;

/// One variant of the text of a file.
pub type Variant = In<u32>;
pub type Include = In<ImportId>;
/// The includes by which a variant comes to be compiled, from the inside out.
pub type Chain = SmallVec<[(Variant, Include); 2]>;

/// A scope of one file that is a part of a scope in another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Part {
    pub scope: ScopeRef,
    /// All variants of a file share its outermost scope.
    pub variant: u32,
}

/// Lists a file among the includers of those that it pastes in.
pub fn declare_includes(program: &Program, entries: &mut Entries) {
    let unit = entries.unit;
    for &(id, variant) in unit.facts.preprocessed.pastes.values().flatten() {
        if let Some(Located::File(file)) = unit.located[id.0 as usize] {
            let table = Table::Includers(program.key(FileId(file as u32)), variant);
            entries.add_number(table, id.0 as usize);
        }
    }
}

impl Program<'_> {
    /// In the order of their files.
    fn includers(&self, pasted: Variant) -> Vec<Include> {
        let variants = &self[pasted.file].facts.preprocessed.pasted_as;
        if variants.get(pasted.id as usize).is_none_or(Option::is_none) {
            return Vec::new();
        }
        let table = Table::Includers(self.key(pasted.file), pasted.id);
        let in_file = |&file: &FileId| {
            self.numbers_in(table, file).map(move |id| file.at(ImportId(id as u32)))
        };
        self.files(table).iter().flat_map(in_file).collect()
    }

    /// The variant of its file that an include stands in.
    pub fn variant_of(&self, include: Include) -> Variant {
        let facts = &self[include.file].facts;
        include.with(facts.preprocessed.condition_at(facts[include.id].at).variant())
    }

    /// At most `limit` of the ways in which a variant is included.
    pub fn chains(&self, pasted: Variant, limit: usize) -> Vec<Chain> {
        let mut chains = Vec::new();
        let mut pending: Vec<(Variant, Chain)> = vec![(pasted, smallvec![])];
        while let Some((inner, chain)) = pending.pop().filter(|_| chains.len() < limit) {
            let is_cycle = chain.iter().any(|&(known, _)| known == inner);
            let includers = self.includers(inner);
            if includers.is_empty() || is_cycle || chain.len() == MAX_DEPTH {
                chains.push(chain);
                continue;
            }
            for &include in includers.iter().take(limit).rev() {
                let longer = chain.iter().copied().chain([(inner, include)]);
                pending.push((self.variant_of(include), longer.collect()));
            }
        }
        chains
    }

    /// What the includes in a scope paste into it, directly or not. The outermost scope of a file needs
    /// no such list, as all files share its names.
    pub fn parts(&self, scope: ScopeRef) -> Vec<Part> {
        let mut parts = Vec::new();
        if scope.id != ScopeId::FILE {
            self.add_parts(Part { scope, variant: 0 }, &mut parts);
        }
        let mut done = 0;
        while let Some(&part) = parts.get(done).filter(|_| parts.len() < MAX_PARTS) {
            self.add_parts(part, &mut parts);
            done += 1;
        }
        parts
    }

    fn add_parts(&self, outer: Part, parts: &mut Vec<Part>) {
        let unit = &self[outer.scope.file];
        let pastes = unit.facts.preprocessed.pastes.get(&outer.scope.id).into_iter().flatten();
        for &(id, variant) in pastes.take(MAX_PARTS) {
            let is_in_outer = outer.scope.id != ScopeId::FILE
                || self.variant_of(outer.scope.with(id)).id == outer.variant;
            if let Some(Located::File(file)) = unit.located[id.0 as usize].filter(|_| is_in_outer)
                && let file = FileId(file as u32)
                && let Some(&Some(scope)) =
                    self[file].facts.preprocessed.pasted_as.get(variant as usize)
                && let part = (Part { scope: file.at(scope), variant })
                && !parts.contains(&part)
            {
                parts.push(part);
            }
        }
    }
}

impl Resolver<'_> {
    /// The include through which a variant is seen: one in the file that is resolved, or else the first.
    pub fn includer(&mut self, pasted: Variant) -> Option<Include> {
        let program = self.program;
        if program[pasted.file].facts.preprocessed.pasted_as.is_empty() {
            return None;
        }
        let file = self.file;
        *self.memo.includers.entry(pasted).or_insert_with(|| {
            let all = program.includers(pasted);
            let own = all.iter().find(|include| include.file == file && pasted.file != file);
            own.or(all.first()).copied()
        })
    }

    /// The includes around a variant, from the inside out.
    pub fn includers_around(&mut self, pasted: Variant) -> SmallVec<[Include; 2]> {
        let program = self.program;
        let first = self.includer(pasted);
        let outward =
            std::iter::successors(first, |&inner| self.includer(program.variant_of(inner)));
        outward.take(MAX_DEPTH).collect()
    }
}
