//! The names that a file shares with the one that pastes it in.

use crate::extract::facts::ScopeId;
use crate::resolve::conditions::Context;
use crate::resolve::db::{ScopeRef, Word};
use crate::resolve::lang::cpp;
use crate::resolve::pasting::{self, Part};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{AT_END, Defs, Found, NameUse, UseSite, Viewer};

impl Resolver<'_> {
    /// What a name means where its file is included. `depth` counts the includes that have been left.
    pub fn in_includer(
        &mut self,
        used: Context,
        word: Word,
        used_as: NameUse,
        depth: usize,
    ) -> Option<Found> {
        let program = self.program;
        let include = self.includer(used.file.at(used.condition.variant()))?;
        let import = &program[include.file].facts[include.id];
        let is_shared = self.rules.is_c_or_cpp() && import.scope == ScopeId::FILE;
        if depth == pasting::MAX_DEPTH || (is_shared && self.declares_itself(used, word, used_as)) {
            return None;
        }
        let scope = include.with(import.scope);
        let found = self.lookup_in(
            program.context(scope, import.at),
            scope,
            AT_END,
            word,
            used_as,
            depth + 1,
        );
        self.memo.has_used_includer |= found.defined().is_some();
        found.some()
    }

    /// Whether a file of C has a name without its includer, as one that is also compiled alone has.
    fn declares_itself(&mut self, used: Context, word: Word, used_as: NameUse) -> bool {
        let found = self.in_block(used.file.at(ScopeId::FILE), UseSite::OUTSIDE, word, used_as);
        let nearest = found.and_then(|found| self.types.likeliest(found));
        nearest.is_some_and(|it| {
            it.def.file == used.file
                || cpp::includes(self, used.file).has(self.program, it.def.file)
        })
    }

    /// What the files that a scope of Fortran includes declare, or take from modules.
    pub fn in_parts(
        &mut self,
        scope: ScopeRef,
        word: Word,
        used_as: NameUse,
        viewer: Viewer,
    ) -> Option<Found> {
        let parts = self.program.parts(scope);
        let defs: Defs =
            parts.iter().flat_map(|&part| self.declared_in(part, word, used_as)).collect();
        let declared = self.resolve_defs(&defs, used_as).some();
        declared.or_else(|| {
            parts.iter().find_map(|part| self.in_wildcards(part.scope, word, used_as, viewer))
        })
    }

    pub fn declared_in(&self, part: Part, word: Word, used_as: NameUse) -> Defs {
        let mut defs = self.visible(part.scope, UseSite::OUTSIDE, word, used_as);
        defs.retain(|&mut def| self.program.condition(def).variant() == part.variant);
        defs
    }
}
