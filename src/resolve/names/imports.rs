//! What an import stands for, and what a module offers to those that import it.

use super::barrels;
use crate::extract::facts::{DefId, Flags, Form, ImportId, ImportKind, Kind, ScopeId};
use crate::lang::modules::Located;
use crate::lang::{Exports, Family};
use crate::resolve::db::{DefRef, FileId, In, NamespaceId, ScopeRef, Word, is_exported};
use crate::resolve::lang::{auto_imports, fortran, go, javascript, python, rust};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{AT_END, Defs, Found, NameUse, Ty, UseSite, Viewer};
use crate::source::path;

/// What one wildcard import has for a name.
enum Offer {
    Exported(Found),
    /// It is not exported, and counts only if no other import has the name.
    LastResort(Found),
    Nothing,
}

impl Resolver<'_> {
    /// What a name that was imported, or exported under another name, means.
    pub fn follow(&mut self, def: DefRef, used_as: NameUse) -> Found {
        let Some(value) = self.program[def].value.map(|value| def.with(value)) else {
            return Found::Nothing;
        };
        let compute = |this: &mut Self| match this.program[value].form {
            Form::Import(import) => this.import(def.with(import), used_as),
            Form::Name(_) | Form::Member { .. } => this.meanings(value, used_as)[0],
            _ => Found::Value(this.value(value)),
        };
        self.memoize(|memo| &mut memo.exports, (def, used_as), Found::Nothing, compute)
    }

    pub fn import(&mut self, id: In<ImportId>, used_as: NameUse) -> Found {
        let compute = |this: &mut Self| this.find_import(id, used_as);
        self.memoize(|memo| &mut memo.imports, (id, used_as), Found::Nothing, compute)
    }

    fn find_import(&mut self, id: In<ImportId>, used_as: NameUse) -> Found {
        let unit = &self.program[id.file];
        let import = &unit.facts[id.id];
        let is_child = import.kind == ImportKind::Child;
        // A module and a function may share a name.
        if is_child && used_as != NameUse::Type {
            return Found::Nothing;
        }
        let name = import.name.filter(|_| !is_child).map(|name| unit.word(name));
        if unit.located[id.id.0 as usize].is_none() && !unit.names_file(id.id) {
            return self.import_by_path(id, name, used_as);
        }
        if let Some(name) = name.filter(|_| unit.family == Family::JavaScript)
            && let module = &unit.facts.names[import.module]
            && let Some(found) = auto_imports::imported(self, id.file, module, name, used_as)
        {
            return found;
        }
        let module = self.module_of(id);
        match name {
            Some(name) if name.text == javascript::DEFAULT_EXPORT => {
                javascript::default_export(self, module, used_as)
            }
            Some(name) => {
                let in_code = self.member(module, name, used_as, id.file).some();
                in_code.unwrap_or_else(|| javascript::in_typings(self, id, name, used_as))
            }
            None => javascript::whole_export(self, module, used_as).unwrap_or(Found::Value(module)),
        }
    }

    fn module_of(&mut self, id: In<ImportId>) -> Ty {
        let program = self.program;
        let unit = &program[id.file];
        let import = &unit.facts[id.id];
        let module = &unit.facts.names[import.bound_prefix.unwrap_or(import.module)];
        let located = match import.bound_prefix {
            Some(_) => program.locate(id.file, module),
            None => unit.located[id.id.0 as usize],
        };
        match located {
            Some(Located::Folder(_)) if let Some(package) = self.regular_package(id, module) => {
                package
            }
            Some(located) => self.located(located),
            None if let Some(installed) = self.installed_module(id, module) => installed,
            // A relative import that leads nowhere is broken or generated, not a library's.
            None if module.starts_with('.') || import.kind == ImportKind::Child => Ty::Unknown,
            None => self.types.external(module),
        }
    }

    pub fn located(&mut self, located: Located) -> Ty {
        match located {
            Located::File(file) => Ty::Module(FileId(file as u32).at(DefId::FILE)),
            Located::Folder(folder)
                if self.rules.is_go()
                    && let Some(file) = go::package_in(self.program, folder) =>
            {
                Ty::Namespace(self.program[file].namespaces[&ScopeId::FILE])
            }
            Located::Folder(folder) => Ty::Folder(self.types.label(folder)),
            Located::Missing => Ty::Unknown,
        }
    }

    /// An import that is a path of names, such as `use a::b::c` or `import a.b.C`.
    fn import_by_path(&mut self, id: In<ImportId>, name: Option<Word>, used_as: NameUse) -> Found {
        let unit = &self.program[id.file];
        let import = &unit.facts[id.id];
        let module = unit.facts.names[import.module].split(['.', ':', '\\']).map(str::trim);
        let module = module.filter(|part| !part.is_empty()).map(|part| Word::new(part, unit.rules));
        let path: Vec<Word> = module.chain(name).collect();
        let mut found = Found::Nothing;
        for (position, &word) in path.iter().enumerate() {
            let used_as = if position + 1 == path.len() { used_as } else { NameUse::Type };
            found = match position {
                0 => self.path_start(id.with(import.scope), word, used_as),
                _ => {
                    let object = self.value_of(found);
                    self.member(object, word, used_as, id.file)
                }
            };
        }
        found
    }

    fn path_start(&mut self, scope: ScopeRef, word: Word, used_as: NameUse) -> Found {
        let unit = &self.program[scope.file];
        let found = if unit.rules.is_rust() || unit.rules.nested_namespaces {
            self.lookup(scope, AT_END, word, used_as)
        } else {
            self.in_namespace(NamespaceId::root(unit.family), word, used_as, scope.file)
        };
        found.some().unwrap_or_else(|| Found::Value(self.types.external(word.text)))
    }

    /// What `module` offers under this name.
    pub fn module_member(&mut self, module: DefRef, word: Word, used_as: NameUse) -> Found {
        let program = self.program;
        let unit = &program[module.file];
        let scope = module.with(program[module].body.unwrap_or(ScopeId::FILE));
        if unit.rules.is_rust()
            && let Some(module) = rust::module_keyword(program, scope, word)
        {
            return Found::Value(module);
        }
        if let Some(found) = self.in_installed_module(module, word, used_as) {
            return found;
        }
        let own = self.offered_defs(scope, word, used_as);
        let mut found = self.resolve_defs(&own, used_as).some();
        if unit.rules.is_fortran() {
            found = found.or_else(|| self.in_parts(scope, word, used_as, Viewer::Importer));
        }
        found = found.or_else(|| self.in_wildcards(scope, word, used_as, Viewer::Importer));
        if python::is_package(unit) && program.is_installed(module.file) {
            found = found.or_else(|| self.installed_submodule(module.file, word));
        } else if python::is_package(unit) {
            found = found.or_else(|| python::submodule(self, path::folder(unit.path), word));
        }
        match found.or_else(|| javascript::in_whole_export(self, module, word, used_as)) {
            Some(found) => found,
            None if used_as == NameUse::Macro => self.global_macro(module.file, word),
            None => Found::Nothing,
        }
    }

    /// The definitions of a name in a module's scope that other files see.
    fn offered_defs(&self, scope: ScopeRef, word: Word, used_as: NameUse) -> Defs {
        let mut defs = self.visible(scope, UseSite::OUTSIDE, word, used_as);
        if defs.iter().any(|&def| self.has_flag(def, Flags::OUTWARD)) {
            defs.retain(|&mut def| self.has_flag(def, Flags::OUTWARD));
        } else if !self.program[scope.file].rules.imports_are_exported {
            // Only the file itself sees these, so `export * from` may offer the name instead.
            defs.retain(|&mut def| self.program[def].kind != Kind::Import && self.is_exported(def));
        }
        defs
    }

    /// Looks for a name in what a scope imports wholesale.
    pub fn in_wildcards(
        &mut self,
        scope: ScopeRef,
        word: Word,
        used_as: NameUse,
        viewer: Viewer,
    ) -> Option<Found> {
        let mut last_resort = None;
        let mut dormant = None;
        for id in barrels::wildcards_for(self.program, scope, word, used_as, viewer) {
            if !self.wildcard_applies(scope.with(id), word, viewer) {
                continue;
            }
            match self.in_wildcard(scope.with(id), word, used_as) {
                Offer::Exported(found) if self.is_taken(scope.with(id)) => return Some(found),
                Offer::Exported(found) => dormant = dormant.or(Some(found)),
                Offer::LastResort(found) => last_resort = last_resort.or(Some(found)),
                Offer::Nothing => {}
            }
        }
        dormant.or(last_resort)
    }

    /// Whether an import is in no branch of an `#if` that is likely to be off.
    fn is_taken(&self, id: In<ImportId>) -> bool {
        let facts = &self.program[id.file].facts;
        facts.preprocessed.condition_at(facts[id.id].at).activity.is_taken()
    }

    fn wildcard_applies(&mut self, id: In<ImportId>, word: Word, viewer: Viewer) -> bool {
        let unit = &self.program[id.file];
        let is_reexport = unit.facts[id.id].flags.contains(Flags::OUTWARD);
        let is_seen = match viewer {
            Viewer::Importer => {
                unit.rules.imports_are_exported
                    || (is_reexport && word.text != javascript::DEFAULT_EXPORT)
            }
            Viewer::Own => !is_reexport,
        };
        is_seen && !(unit.rules.is_fortran() && fortran::withholds(self, id, word))
    }

    fn in_wildcard(&mut self, id: In<ImportId>, word: Word, used_as: NameUse) -> Offer {
        let source = self.import(id, NameUse::Type);
        let source = self.value_of(source);
        let is_from_module = matches!(source, Ty::Module(_));
        let is_listed = python::is_listed(self, source, word);
        let exports = self.program[id.file].rules.exports;
        let is_private = exports == Exports::UnlessUnderscore && word.text.starts_with('_');
        if (is_private && is_listed != Some(true)) || python::withholds(self, source, word) {
            return Offer::Nothing;
        }
        let found = self.member(source, word, used_as, id.file);
        match found {
            Found::Nothing => Offer::Nothing,
            // A list that is computed is only partly known.
            _ if is_listed == Some(false) => Offer::LastResort(found),
            Found::Defs(defs) => match self.types.first(defs).def {
                // The prelude has its turn after all imports.
                def if self.program.is_prelude(def.file) && !is_from_module => Offer::Nothing,
                def if self.is_exported(def) => Offer::Exported(found),
                _ => Offer::LastResort(found),
            },
            Found::Value(Ty::Namespace(_))
                if matches!(self.family, Family::CSharp | Family::Jvm) =>
            {
                Offer::Nothing
            }
            // Only a module that imported the name from a library passes it on.
            Found::Value(Ty::External(_)) if !is_from_module => Offer::Nothing,
            Found::Value(_) => Offer::Exported(found),
        }
    }

    fn is_exported(&self, def: DefRef) -> bool {
        is_exported(&self.program[def.file].facts, def.id)
    }
}
