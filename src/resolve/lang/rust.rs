//! Rust: the tree of modules, names that are kept apart by their kind, traits and `Deref`.

use crate::extract::facts::{DefId, Facts, Flags, ImportKind, Kind, ScopeId};
use crate::lang::modules::Located;
use crate::resolve::db::{DefRef, ExprRef, FileId, Program, ScopeRef, Table, Word};
use crate::resolve::entries::Entries;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, Found, NameUse, Ty};

/// Bounds the way up to a crate's root, which `#[path]` can make circular.
const MAX_MODULE_DEPTH: usize = 100;
const DEREF: &str = "deref";

/// The module that `crate`, `self` or `super` names.
pub fn module_keyword(program: &Program, scope: ScopeRef, word: Word) -> Option<Ty> {
    let outward = || {
        std::iter::successors(module_at(program, scope), |&module| parent_module(program, module))
    };
    let module = match word.text {
        "self" => outward().next(),
        "super" => outward().nth(1),
        "crate" | "$crate" => outward().take(MAX_MODULE_DEPTH).last(),
        _ => return None,
    };
    Some(module.map_or(Ty::Unknown, Ty::Module))
}

fn parent_module(program: &Program, module: DefRef) -> Option<DefRef> {
    match module.id {
        DefId::FILE => program.defs(Table::Parents(program.key(module.file))).next(),
        _ => module_at(program, module.with(program[module].scope)),
    }
}

fn module_at(program: &Program, scope: ScopeRef) -> Option<DefRef> {
    module_around(&program[scope.file].facts, scope.id).map(|def| scope.with(def))
}

/// The innermost module that holds a scope.
fn module_around(facts: &Facts, scope: ScopeId) -> Option<DefId> {
    let mut defs = facts.outward(scope).filter_map(|scope| facts[scope].def);
    defs.find(|&def| facts[def].kind == Kind::Module)
}

/// Makes the module that holds `mod name;` the parent of that name's file.
pub fn declare_child_modules(program: &Program, entries: &mut Entries) {
    let unit = entries.unit;
    for (import, located) in unit.facts.imports.iter().zip(&unit.located) {
        if import.kind == ImportKind::Child
            && let Some(Located::File(child)) = *located
            && let child = program.key(FileId(child as u32))
            && child != unit.key
            && let Some(module) = module_around(&unit.facts, import.scope)
        {
            entries.add(Table::Parents(child), module);
        }
    }
}

/// Macros, modules and types each have names of their own, which hide no others.
pub fn keeps_apart(kind: Kind, used_as: NameUse) -> bool {
    match kind {
        Kind::Macro => used_as != NameUse::Macro,
        Kind::Module | Kind::Namespace => matches!(used_as, NameUse::Callable | NameUse::Value),
        Kind::Interface | Kind::Alias | Kind::TypeParameter => used_as == NameUse::Callable,
        _ => false,
    }
}

/// What a wrapper such as `Box<T>` holds, where `word` is looked for next.
pub fn deref_target(resolver: &mut Resolver, wrapper: Ty, word: Word) -> Option<Ty> {
    if word.text == DEREF || matches!(wrapper, Ty::Class(..) | Ty::External(_)) {
        return None;
    }
    let deref = resolver.word(DEREF);
    let target = resolver.step(wrapper, deref, false);
    let method = resolver.member(wrapper, deref, NameUse::Callable, resolver.file);
    matches!(method, Found::Defs(_)).then_some(target)
}

/// Whether a method is in an `impl` of no trait. It then hides its namesakes of traits.
pub fn is_inherent(program: &Program, method: DefRef) -> bool {
    let block = program.holder(method).and_then(|block| program.body(block));
    block.is_some_and(|block| block.bases.is_empty())
}

/// `Trait::method(receiver)` means the method of that trait's `impl` for the receiver.
pub fn trait_implementation(
    resolver: &mut Resolver,
    method: Candidate,
    call: ExprRef,
) -> Option<Candidate> {
    let program = resolver.program;
    let Ty::Class(interface, _) = method.receiver else { return None };
    let first = method.def.with(*program.parameters(method.def).first()?);
    if !program.is_in_interface(method.def) || !program[first].flags.contains(Flags::RECEIVER) {
        return None;
    }
    let receiver = resolver.arguments(call).first()?.ty;
    resolver.layers(receiver).iter().find_map(|layer| {
        let block = layer.block.filter(|&block| program[block].kind == Kind::Extension)?;
        let named =
            program.named(block.with(program[block].body?), program.word_of(method.def).key);
        let def = block.with(*named.first()?);
        let implements = |base: &Ty| base.nominal().is_some_and(|(base, _)| base == interface);
        let candidate = Candidate { def, receiver: receiver.class(), layer: layer.ty };
        resolver.bases(block).iter().any(implements).then_some(candidate)
    })
}
