//! What a name means beyond its file: in a namespace that files share, or in the prelude.

use std::cmp::Reverse;

use crate::extract::facts::{DefId, ScopeId};
use crate::lang::Family;
use crate::resolve::db::{DefRef, FileId, NamespaceId, Table, Word};
use crate::resolve::lang::{auto_imports, components, cpp, csharp, jvm};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Defs, Found, NameUse, Owner, Ty, UseSite};
use crate::source::path;

impl Resolver<'_> {
    /// The members of a namespace that `from` can see, the nearest first, or else a namespace within it.
    pub fn in_namespace(
        &mut self,
        namespace: NamespaceId,
        word: Word,
        used_as: NameUse,
        from: FileId,
    ) -> Found {
        let program = self.program;
        let mut defs: Defs = program.defs(Table::NamespaceMembers(namespace, word.key)).collect();
        self.add_private_members(Table::PrivateMembers(namespace, word.key), from, &mut defs);
        defs.extend(program.attached(Owner::Namespace(namespace), word.key));
        defs.retain(|&mut def| self.suits(def, used_as));
        if !defs.is_empty() {
            self.keep_linked(&mut defs, word, from);
        }
        self.resolve_defs(&defs, used_as).some().unwrap_or_else(|| match used_as {
            NameUse::Type | NameUse::Value => self.inner_namespace(namespace, word),
            _ => Found::Nothing,
        })
    }

    /// Adds those of `from` and of what it pastes in, and keeps `defs` in the order of the files.
    fn add_private_members(&mut self, table: Table, from: FileId, defs: &mut Defs) {
        let program = self.program;
        let files = program.files(table);
        if files.is_empty() {
            return;
        }
        let near = cpp::includes(self, from).among(program, &files);
        defs.extend(near.into_iter().chain([from]).flat_map(|file| program.defs_in(table, file)));
        defs.sort_unstable();
        defs.dedup();
    }

    /// Keeps the definitions that `from` can be built with, the nearest first.
    fn keep_linked(&mut self, defs: &mut Defs, word: Word, from: FileId) {
        let program = self.program;
        let unit = &program[from];
        let included = cpp::includes(self, from);
        let is_near = |file| file == from || included.has(program, file);
        defs.retain(|&mut def| is_near(def.file) || !program[def.file].is_file_private(def.id));
        // A project's stand-in for a function of the C library counts only where it is declared.
        let is_stand_in = unit.rules.is_c_or_cpp() && unit.rules.builtins.contains(word.text);
        if is_stand_in && !defs.iter().any(|def| is_near(def.file)) {
            defs.clear();
        }
        // A repository's own definition hides another's. In C it may be a mere declaration.
        let is_own = |def: &DefRef| !program.are_apart(from, def.file);
        if !unit.rules.is_c_or_cpp() && defs.iter().any(is_own) {
            defs.retain(|def| is_own(def));
        }
        defs.sort_by_cached_key(|def| {
            let there = program[def.file].path;
            let is_stray_test = path::is_test(there) && !path::is_test(unit.path);
            (
                def.file != from,
                !is_near(def.file),
                program[def.file].facts.preprocessed.is_unbuilt
                    && !unit.facts.preprocessed.is_unbuilt,
                !is_own(def),
                is_stray_test,
                program.platform_rank(from, *def),
                Reverse(path::closeness(unit.path, there)),
            )
        });
        // A twin for another platform is no candidate, even if it is of a likelier kind.
        let best = defs.first().map(|&def| program.platform_rank(from, def));
        defs.retain(|&mut def| Some(program.platform_rank(from, def)) == best);
    }

    fn inner_namespace(&self, namespace: NamespaceId, word: Word) -> Found {
        if self.program.has(Table::Namespace(namespace.child_key(word))) {
            Found::Value(Ty::Namespace(namespace.child(word)))
        } else if self.rules.is_java() && jvm::is_file_class(self.program, namespace, word.text) {
            Found::Value(Ty::Namespace(namespace))
        } else {
            Found::Nothing
        }
    }

    /// What a name means that no scope of `file` has.
    pub fn beyond_file(&mut self, file: FileId, word: Word, used_as: NameUse) -> Found {
        let unit = &self.program[file];
        if unit.rules.is_rust()
            && used_as == NameUse::Type
            && let Some(root) = self.program.extern_crate(file, word.text)
        {
            return Found::Value(Ty::Module(root.at(DefId::FILE)));
        }
        if unit.rules.is_svelte()
            && let Some(found) = components::store(self, file, word)
        {
            return found;
        }
        if unit.family == Family::JavaScript
            && let Some(found) = auto_imports::free_name(self, file, word, used_as)
        {
            return found;
        }
        if let Some(found) = self.in_libraries(file, word, used_as) {
            return found;
        }
        if used_as == NameUse::Macro
            && let Some(found) = self.global_macro(file, word).some()
        {
            return found;
        }
        if unit.rules.is_csharp()
            && let Some(found) = csharp::in_global_imports(self, file, word, used_as)
        {
            return found;
        }
        self.in_prelude(word, used_as)
    }

    pub fn global_macro(&mut self, from: FileId, word: Word) -> Found {
        self.in_namespace(NamespaceId::root(self.program[from].family), word, NameUse::Macro, from)
    }

    pub fn in_prelude(&mut self, word: Word, used_as: NameUse) -> Found {
        let mut defs = Defs::new();
        for prelude in self.program.preludes(self.family) {
            defs.extend(self.visible(prelude.at(ScopeId::FILE), UseSite::OUTSIDE, word, used_as));
        }
        self.resolve_defs(&defs, used_as)
    }
}
