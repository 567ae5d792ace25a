//! What a `use` of a Fortran module brings in, and the procedures whose bodies are in submodules.

use rustc_hash::FxHashSet;

use crate::extract::facts::{Def, DefId, Flags, Form, ImportId, Kind};
use crate::resolve::db::{
    DefRef, In, Key, MAX_OVERLOADS, NamespaceId, Program, ScopeRef, Table, Word,
};
use crate::resolve::entries::Entries;
use crate::resolve::names::barrels;
use crate::resolve::output::SymbolRef;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidates, Found, NameUse, Ty, UseSite, Viewer};
use crate::source::path;

/// Finds the generics and types of one name in a scope and in the modules that it uses.
pub fn gather(
    resolver: &mut Resolver,
    scope: ScopeRef,
    word: Word,
    seen: &mut FxHashSet<(ScopeRef, Key)>,
    found: &mut Candidates,
) {
    if !seen.insert((scope, word.key)) {
        return;
    }
    for part in resolver.program.parts(scope) {
        let defs = resolver.declared_in(part, word, NameUse::Callable);
        gather_in(
            resolver,
            part.scope,
            &Vec::from_iter(defs.iter().map(|def| def.id)),
            word,
            seen,
            found,
        );
    }
    gather_in(resolver, scope, resolver.program.named(scope, word.key), word, seen, found);
}

/// `defs` are those of the name in `scope`.
fn gather_in(
    resolver: &mut Resolver,
    scope: ScopeRef,
    defs: &[DefId],
    word: Word,
    seen: &mut FxHashSet<(ScopeRef, Key)>,
    found: &mut Candidates,
) {
    let unit = &resolver.program[scope.file];
    for &id in defs {
        let Def { kind, flags, value, .. } = unit.facts[id];
        if kind == Kind::Class || (kind == Kind::Function && flags.contains(Flags::FORWARD)) {
            found.push(scope.with(id).into());
        } else if let Some(Form::Import(import)) = value.map(|value| unit.facts[value].form)
            && let Some(name) = unit.facts[import].name
            && let Some(module) = used_module(resolver, scope.with(import))
        {
            gather(resolver, module, unit.word(name), seen, found);
        }
    }
    for id in barrels::wildcards_for(resolver.program, scope, word, NameUse::Type, Viewer::Own) {
        if !withholds(resolver, scope.with(id), word)
            && let Some(module) = used_module(resolver, scope.with(id))
        {
            gather(resolver, module, word, seen, found);
        }
    }
}

fn used_module(resolver: &mut Resolver, id: In<ImportId>) -> Option<ScopeRef> {
    let program = resolver.program;
    let unit = &program[id.file];
    let root = Ty::Namespace(NamespaceId::root(unit.family));
    let found = resolver.member(root, unit.word(unit.facts[id.id].module), NameUse::Type, id.file);
    let Ty::Module(module) = resolver.value_of(found) else { return None };
    Some(module.with(program[module].body?))
}

/// Whether a `use` of a whole module leaves this name out, as renamed or as private.
pub fn withholds(resolver: &mut Resolver, id: In<ImportId>, word: Word) -> bool {
    let unit = &resolver.program[id.file];
    // A submodule sees all of its parent.
    if unit.facts[id.id].flags.contains(Flags::SEES_PRIVATE) {
        return false;
    }
    let later = unit.facts.imports[id.id.0 as usize + 1..].iter();
    let mut renames = later.take_while(|import| import.flags.contains(Flags::RENAME));
    if renames.any(|rename| rename.name.is_some_and(|name| unit.word(name).key == word.key)) {
        return true;
    }
    let Some(module) = used_module(resolver, id) else { return false };
    let unit = &resolver.program[module.file];
    if unit.facts.preprocessed.pastes.contains_key(&module.id) {
        return is_private_in_parts(resolver, module, word);
    }
    match resolver.program.named(module, word.key) {
        [] => {
            let mut uses = unit.wildcards.get(&module.id).into_iter().flatten();
            uses.all(|&id| unit.facts[id].flags.contains(Flags::PRIVATE))
        }
        defs => defs.iter().all(|&def| unit.facts[def].flags.contains(Flags::PRIVATE)),
    }
}

/// A module that includes files may declare a name in one, and make it public in another.
fn is_private_in_parts(resolver: &Resolver, module: ScopeRef, word: Word) -> bool {
    let program = resolver.program;
    let parts = program.parts(module);
    let scopes = || parts.iter().map(|part| part.scope).chain([module]);
    let said = |name: &str| {
        let said_in = |scope: ScopeRef| {
            program[scope.file].facts.preprocessed.is_private.get(&(scope.id, name.to_owned()))
        };
        scopes().find_map(said_in).copied()
    };
    let is_default = said("") == Some(true);
    let named =
        |scope: ScopeRef| program.named(scope, word.key).iter().map(move |&id| scope.with(id));
    let flags: Vec<Flags> = scopes().flat_map(named).map(|def| program[def].flags).collect();
    let is_private = |flags: &Flags| {
        flags.contains(Flags::PRIVATE) || (is_default && !flags.contains(Flags::EXPORTED))
    };
    said(&word.text.to_lowercase())
        .unwrap_or_else(|| if flags.is_empty() { is_default } else { flags.iter().all(is_private) })
}

/// The type of a parameter that a file which its procedure includes declares.
pub fn included_type(resolver: &mut Resolver, parameter: DefRef) -> Option<Ty> {
    let program = resolver.program;
    let word = program.word_of(parameter);
    let parts = program.parts(parameter.with(program[parameter].scope));
    let mut defs =
        parts.into_iter().flat_map(|part| resolver.declared_in(part, word, NameUse::Value));
    let declaration = defs.next()?;
    Some(resolver.declared(declaration))
}

pub fn declare_conditional_uses(entries: &mut Entries) {
    let unit = entries.unit;
    for import in unit.facts.imports.iter().filter(|_| unit.rules.is_fortran()) {
        if unit.facts.preprocessed.condition_at(import.at).has_tests() {
            entries.add_file(Table::ConditionalUses(unit.word(import.module).key));
        }
    }
}

/// If an `#if` decides whether a procedure's module is used, its namesakes in other such modules.
pub fn twins_by_use(program: &Program, procedure: SymbolRef) -> Candidates {
    let unit = &program[procedure.file];
    let def = procedure.with(unit.facts[procedure.id].def);
    let is_optional = |&def: &DefRef| {
        let module = program.holder(def).filter(|module| module.id != DefId::FILE);
        module.is_some_and(|it| program.has(Table::ConditionalUses(program.word_of(it).key)))
    };
    if !is_optional(&def) {
        return Candidates::new();
    }
    let name = program.word_of(def).key;
    let namesakes =
        program.defs(Table::Namesakes { family: unit.family, name, are_methods: false });
    namesakes.take(MAX_OVERLOADS).filter(is_optional).map(Into::into).collect()
}

/// If several files define a procedure's module, and nothing tells which of them a caller is built
/// with, its namesakes in the others.
pub fn twins_by_build(resolver: &mut Resolver, procedure: SymbolRef) -> Candidates {
    let program = resolver.program;
    let unit = &program[procedure.file];
    let def = procedure.with(unit.facts[procedure.id].def);
    let Some(module) = module_of(resolver, def) else { return Candidates::new() };
    let own_module = program.word_of(module).key;
    let root = NamespaceId::root(unit.family);
    if program.files(Table::NamespaceMembers(root, own_module)).len() < 2 {
        return Candidates::new();
    }
    let caller = resolver.file;
    let includers = resolver.includers_around(caller.at(0));
    let nearness = |module: DefRef| {
        let is_own = module.file == caller || includers.iter().any(|it| it.file == module.file);
        let closeness = path::closeness(program.path(caller), program.path(module.file));
        (is_own, !program[module.file].facts.preprocessed.is_unbuilt, closeness)
    };
    let name = program.word_of(def).key;
    let namesakes =
        program.defs(Table::Namesakes { family: unit.family, name, are_methods: false });
    let is_twin = |&other: &DefRef| {
        other.file != def.file
            && module_of(resolver, other).is_some_and(|rival| {
                rival.file != module.file
                    && program.word_of(rival).key == own_module
                    && nearness(rival) == nearness(module)
            })
    };
    namesakes.take(MAX_OVERLOADS).filter(is_twin).map(Into::into).collect()
}

/// The module that has a procedure, or that includes its file.
fn module_of(resolver: &mut Resolver, procedure: DefRef) -> Option<DefRef> {
    let program = resolver.program;
    let includers =
        resolver.includers_around(procedure.with(program.condition(procedure).variant()));
    let included_at = includers.iter().map(|it| it.with(program[it.file].facts[it.id].scope));
    let scopes = [procedure.with(program[procedure].scope)].into_iter().chain(included_at);
    let mut holders = scopes.filter_map(|scope| Some(scope.with(program[scope].def?)));
    holders.find(|&it| program[it].kind == Kind::Module && !program.word_of(it).text.is_empty())
}

/// The interface, in its parent, of a procedure whose body is in a submodule.
fn separate_interface(resolver: &mut Resolver, body: DefRef) -> Option<DefRef> {
    let program = resolver.program;
    let Def { kind, flags, scope, .. } = program[body];
    let is_separate_body = flags.contains(Flags::SEPARATE) && !flags.contains(Flags::DECLARATION);
    if kind != Kind::Function || !is_separate_body {
        return None;
    }
    let scope = body.with(scope);
    let word = program.word_of(body);
    let mut defs = resolver.visible(scope, UseSite::OUTSIDE, word, NameUse::Callable);
    if let Some(Found::Defs(found)) =
        resolver.in_wildcards(scope, word, NameUse::Callable, Viewer::Own)
    {
        defs.extend(resolver.types.candidates(found).iter().map(|candidate| candidate.def));
    }
    defs.into_iter().find(|&def| program[def].flags.contains(Flags::SEPARATE | Flags::DECLARATION))
}

pub fn separate_body(resolver: &mut Resolver, interface: DefRef) -> Option<DefRef> {
    let program = resolver.program;
    let family = program[interface.file].family;
    let name = program.word_of(interface).key;
    let mut namesakes = program.defs(Table::Namesakes { family, name, are_methods: false });
    namesakes.find(|&body| separate_interface(resolver, body) == Some(interface))
}

/// Such a body need not declare its parameters again.
pub fn in_separate_interface(
    resolver: &mut Resolver,
    body: DefRef,
    word: Word,
    used_as: NameUse,
) -> Option<Found> {
    let interface = separate_interface(resolver, body)?;
    let scope = interface.with(resolver.program[interface].body?);
    let defs = resolver.visible(scope, UseSite::OUTSIDE, word, used_as);
    resolver.resolve_defs(&defs, used_as).some()
}
