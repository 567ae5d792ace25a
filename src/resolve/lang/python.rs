//! Python: packages, their submodules, and `__all__`.

use crate::extract::facts::{ImportId, Listing};
use crate::resolve::db::{DefRef, In, Program, Unit, Word};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Found, Ty};
use crate::source::path;

const PACKAGE_STEM: &str = "__init__";

/// Whether a file is the one that stands for its folder.
pub fn is_package(unit: &Unit) -> bool {
    unit.rules.is_python() && path::stem(unit.path) == PACKAGE_STEM
}

/// Whether an import is `from package import module`, which loads that module.
pub fn imports_submodule(program: &Program, id: In<ImportId>, module: DefRef) -> bool {
    let facts = &program[id.file].facts;
    let path = program[module.file].path;
    let module_name = match path::stem(path) {
        PACKAGE_STEM => path::file_name(path::folder(path)),
        stem => stem,
    };
    facts[id.id].name.is_some_and(|name| &facts.names[name] == module_name)
}

pub fn submodule(resolver: &mut Resolver, folder: &str, word: Word) -> Option<Found> {
    let located = resolver.program.submodule(folder, word.text)?;
    Some(Found::Value(resolver.located(located)))
}

/// The module or package that an import of this one name would give.
pub fn top_module(resolver: &mut Resolver, name: &str) -> Option<Ty> {
    let located = resolver.program.locate(resolver.file, name)?;
    Some(resolver.located(located))
}

/// Whether a module with an `__all__` has this one in it.
pub fn is_listed(resolver: &Resolver, module: Ty, word: Word) -> Option<bool> {
    let Ty::Module(module) = module else { return None };
    let unit = &resolver.program[module.file];
    (!unit.facts.listed.is_empty()).then(|| unit.is_listed(word))
}

/// Whether a module's `__all__` is written out, so that a wildcard takes no other name from it.
pub fn lists_all(unit: &Unit) -> bool {
    unit.facts.listing == Listing::Whole
}

/// Whether a wildcard import cannot take this name from a module.
pub fn withholds(resolver: &Resolver, module: Ty, word: Word) -> bool {
    let Ty::Module(module) = module else { return false };
    let unit = &resolver.program[module.file];
    lists_all(unit) && !unit.is_listed(word)
}
