//! What names mean in installed libraries, for a resolver that reads them.

use crate::extract::facts::{DefId, ImportId, Kind, ScopeId, SymbolIndex};
use crate::lang::modules::Style;
use crate::resolve::db::{DefRef, FileId, In, Word};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Defs, Found, NameUse, Ty, UseSite};

fn module(file: FileId) -> Ty {
    Ty::Module(file.at(DefId::FILE))
}

impl Resolver<'_> {
    /// The module that an import names as `name`, which is not the project's.
    pub fn installed_module(&self, id: In<ImportId>, name: &str) -> Option<Ty> {
        let file = self.reads_libraries.then(|| self.program.installed_import(id, name))??;
        Some(self.declared_module(file, name).map_or(module(file), Ty::Module))
    }

    /// An installed Python package comes before a folder of the project without `__init__.py`, as
    /// `alembic` does before the folder of its migrations.
    pub fn regular_package(&self, id: In<ImportId>, name: &str) -> Option<Ty> {
        let package = self.rules.is_python().then(|| self.installed_module(id, name))??;
        matches!(package, Ty::Module(it) if self.program.is_on_disk(it.file)).then_some(package)
    }

    /// TypeScript's `declare module "name"`.
    pub fn declared_module(&self, file: FileId, name: &str) -> Option<DefRef> {
        let program = self.program;
        ['"', '\''].into_iter().find_map(|quote| {
            let key = self.word(&format!("{quote}{name}{quote}")).key;
            let mut defs = program.named(file.at(ScopeId::FILE), key).iter().map(|&id| file.at(id));
            // In a file that is a module, the block only adds to what that exports.
            let is_script = || program.offered_names(file.at(ScopeId::FILE)).len() == 1;
            defs.find(|&def| program[def].kind == Kind::Module)
                .filter(|_| program.is_prelude(file) || is_script())
        })
    }

    /// What a name means beyond its file thanks to a library: a crate, or a name of a Go package.
    pub fn in_libraries(&mut self, file: FileId, word: Word, used_as: NameUse) -> Option<Found> {
        let program = self.program;
        if !self.reads_libraries || program.is_prelude(file) {
            return None;
        }
        if self.rules.is_rust() && used_as == NameUse::Type {
            let root = program.find_installed(file, word.text, Style::Plain)?;
            return Some(Found::Value(module(root)));
        }
        self.in_installed_package(file, word, used_as)
    }

    /// What an installed module offers that its own file does not show, or shows less well.
    pub fn in_installed_module(
        &mut self,
        module: DefRef,
        word: Word,
        used_as: NameUse,
    ) -> Option<Found> {
        let name = self.program.installed_module(module.file)?;
        // A prelude says where the project's values go, which the real declarations may not.
        let described = self.described_member(name, word, used_as);
        described.or_else(|| self.in_installed_package(module.file, word, used_as))
    }

    fn in_installed_package(&mut self, file: FileId, word: Word, used: NameUse) -> Option<Found> {
        let program = self.program;
        if !self.rules.is_go() || !program.is_installed(file) {
            return None;
        }
        let mut defs = Defs::new();
        for file in program.installed_package(file) {
            defs.extend(self.visible(file.at(ScopeId::FILE), UseSite::OUTSIDE, word, used));
        }
        defs.retain(|&mut def| !matches!(program[def].kind, Kind::Import | Kind::Namespace));
        defs.sort_by_key(|&def| program.platform_rank(self.file, def));
        self.resolve_defs(&defs, used).some()
    }

    /// The module of this name in an installed Python package.
    pub fn installed_submodule(&self, package: FileId, word: Word) -> Option<Found> {
        let file =
            self.program.find_installed(package, &format!(".{}", word.text), Style::Plain)?;
        Some(Found::Value(module(file)))
    }

    /// The name of a definition in an installed library, with that of its package or module.
    pub fn installed_name(&self, def: DefRef) -> Option<String> {
        let module = self.program.installed_module(def.file)?;
        let unit = &self.program[def.file];
        let facts = &*unit.facts;
        let symbol = facts[def.id].symbol.unwrap_or(facts.enclosing_symbol(facts[def.id].scope));
        let qualified = &facts.texts[facts[symbol].qualified];
        let separator = if unit.rules.is_rust() { "::" } else { "." };
        let name = self.program.word_of(def).text;
        Some(match symbol == SymbolIndex::FILE {
            true => format!("{module}{separator}{name}"),
            false => format!("{module}{separator}{qualified}"),
        })
    }
}
