//! What a `use` of a Fortran module brings in, and the procedures whose bodies are in submodules.

use rustc_hash::FxHashSet;

use crate::extract::facts::{Def, Flags, Form, ImportId, Kind};
use crate::resolve::db::{DefRef, In, Key, NamespaceId, ScopeRef, Table, Word};
use crate::resolve::names::barrels;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidates, Found, NameUse, Ty, UseSite, Viewer};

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
    let unit = &resolver.program[scope.file];
    for &id in resolver.program.named(scope, word.key) {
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
    match resolver.program.named(module, word.key) {
        [] => {
            let mut uses = unit.wildcards.get(&module.id).into_iter().flatten();
            uses.all(|&id| unit.facts[id].flags.contains(Flags::PRIVATE))
        }
        defs => defs.iter().all(|&def| unit.facts[def].flags.contains(Flags::PRIVATE)),
    }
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
