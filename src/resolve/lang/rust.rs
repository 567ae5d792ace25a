//! Rust: the tree of modules, names that are kept apart by their kind, traits and `Deref`.

use crate::extract::facts::{DefId, Flags, Form, ImportKind, Kind};
use crate::lang::modules::Located;
use crate::resolve::db::{DefRef, ExprRef, FileId, Program, ScopeRef, Table, Word};
use crate::resolve::entries::Entries;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Bindings, Candidate, Candidates, Found, NameUse, Ty};

/// Bounds the way up to a crate's root, which `#[path]` can make circular.
const MAX_MODULE_DEPTH: usize = 100;
const DEREF: &str = "deref";

/// The module that `crate`, `self` or `super` names.
pub fn module_keyword(program: &Program, scope: ScopeRef, word: Word) -> Option<Ty> {
    let outward = || {
        std::iter::successors(program.module_around(scope), |&module| {
            parent_module(program, module)
        })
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
        DefId::FILE if program.is_installed(module.file) => program.installed_parent(module.file),
        DefId::FILE => program.defs(Table::Parents(program.key(module.file))).next(),
        _ => program.module_around(module.with(program[module].scope)),
    }
}

/// Makes the module that holds `mod name;` the parent of that name's file.
pub fn declare_child_modules(program: &Program, entries: &mut Entries) {
    let unit = entries.unit;
    for (import, located) in unit.facts.imports.iter().zip(&unit.located) {
        if import.kind == ImportKind::Child
            && let Some(Located::File(child)) = *located
            && let child = program.key(FileId(child as u32))
            && child != unit.key
            && let Some(module) = unit.facts.module_around(import.scope)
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

/// The method that an `impl` gives `receiver` for a `path` such as `Add::add`.
pub fn trait_method(
    resolver: &mut Resolver,
    call: ExprRef,
    receiver: Ty,
    path: &str,
) -> Option<Candidate> {
    let (interface, name) = path.split_once("::")?;
    let found = resolver.member(receiver, resolver.word(name), NameUse::Callable, resolver.file);
    let Found::Defs(defs) = found else { return None };
    let mut methods: Candidates = resolver.types.candidates(defs)[..].into();
    // Only indexing looks through the project's own wrappers. Others may derive the trait.
    let stays = resolver.is_project_class(receiver) && !interface.starts_with("Index");
    methods.retain(|method| {
        implements(resolver.program, method.def, interface)
            && (!stays || method.receiver == receiver)
    });
    // The comparison of a type with itself is mostly derived, so one that is written must fit.
    if interface.starts_with("Partial") {
        let other = resolver.arguments(call).first()?.ty;
        methods.retain(|method| compares_with(resolver, *method, other));
    }
    (receiver.is_object() && !methods.is_empty()).then(|| resolver.only_overload(call, &methods))?
}

/// Whether `method` is the one for `other`. If that is unknown, only a comparison with `Self` counts.
fn compares_with(resolver: &mut Resolver, method: Candidate, other: Ty) -> bool {
    let Some(&parameter) = resolver.explicit_parameters(method).first() else { return false };
    let wanted = resolver.parameter_type(method.def.with(parameter));
    resolver.is_same_type(wanted.instance(), other.known().unwrap_or(method.receiver).instance())
}

/// Whether a method is in an `impl` of a trait with this last name.
fn implements(program: &Program, method: DefRef, interface: &str) -> bool {
    let block = program.holder(method).filter(|&block| program[block].kind == Kind::Extension);
    let base = block.and_then(|block| program.body(block)?.bases.first());
    let Some(mut form) = base.map(|&base| program[method.with(base)].form) else { return false };
    if let Form::Generic { base, .. } = form {
        form = program[method.with(base)].form;
    }
    matches!(form, Form::Name(name) | Form::Member { name, .. } if program[method.file].word(name).text == interface)
}

/// In `Arc::clone(&a)` or `Clone::clone(&a)`, the path says less of `Self` than the first argument.
pub fn receiver_by_argument(
    resolver: &mut Resolver,
    method: Candidate,
    call: ExprRef,
) -> Option<Candidate> {
    let program = resolver.program;
    let first = method.def.with(*program.parameters(method.def).first()?);
    let is_by_path = matches!(method.receiver, Ty::Class(..) | Ty::External(_));
    let Form::Call { callee, .. } = program[call].form else { return None };
    if !is_by_path
        || !matches!(program[call.with(callee)].form, Form::Member { is_path: true, .. })
        || !program.is_prelude(method.def.file)
        || !program[first].flags.contains(Flags::RECEIVER)
    {
        return None;
    }
    let receiver = resolver.arguments(call).first()?.ty;
    let word = program.word_of(method.def);
    let found = resolver.member(receiver, word, NameUse::Callable, resolver.file);
    let own = resolver.types.likeliest(found)?;
    Some(Candidate { receiver: own.receiver.class(), ..own })
}

/// A method's `where T: Default` is a definition of its own, but speaks of the `T` of its `impl`.
pub fn bind_where_clauses(program: &Program, method: DefRef, bindings: &mut Bindings) {
    let own = program.body(method).map_or(&[][..], |body| &body.type_parameters);
    for parameter in own.iter().map(|&id| method.with(id)) {
        let around = method.with(program[method].scope);
        let mut namesakes = program.named(around, program.word_of(parameter).key).iter();
        if let Some(ty) = namesakes.find_map(|&id| bindings.get(method.with(id))) {
            bindings.bind(parameter, ty);
        }
    }
}
