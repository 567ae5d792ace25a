//! Vue and Svelte: the members of a component's instance, tags, refs and stores.

use crate::extract::facts::{Def, DefId, Flags, Form, Kind, ScopeId};
use crate::lang::component::{camel_case, kebab_case};
use crate::resolve::db::{DefRef, ExprRef, FileId, Word};
use crate::resolve::lang::{auto_imports, javascript};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Found, NameUse, Ty, TyVec, TypeList, UseSite};

/// The options that hold, or return, members of the instance, in the order in which Vue looks. The
/// last three are those of a Pinia store.
const MEMBER_OPTIONS: [&str; 11] = [
    "setup",
    "asyncData",
    "data",
    "props",
    "computed",
    "methods",
    "inject",
    "filters",
    "state",
    "getters",
    "actions",
];
/// The prelude's types that a template looks through.
const WRAPPERS: [&str; 2] = ["Ref", "SvelteStore"];
/// In Svelte these are no stores, even beside a variable of the same name.
const RUNES: [&str; 7] =
    ["$bindable", "$derived", "$effect", "$host", "$inspect", "$props", "$state"];
/// Where a template looks into its file: later than all of it.
const IN_TEMPLATE: UseSite = UseSite { at: 0, is_deferred: true };

fn is_options(resolver: &Resolver, def: DefRef) -> bool {
    resolver.program[def].kind == Kind::Object && resolver.has_flag(def, Flags::COMPONENT)
}

/// The options in which `object` is written, as their `methods` are. Vue gives the functions of both
/// the same `this`.
pub fn options_around(resolver: &Resolver, object: DefRef) -> Option<DefRef> {
    let program = resolver.program;
    let is_part = |&def: &DefRef| program[def].kind == Kind::Object;
    let around = std::iter::successors(Some(object), |&def| program.holder(def));
    around.take_while(is_part).find(|&def| is_options(resolver, def))
}

/// The value of an option, or what it returns if it is a function.
fn option(resolver: &mut Resolver, options: DefRef, name: &str) -> Ty {
    let program = resolver.program;
    let Some(body) = program[options].body else { return Ty::Unknown };
    let Some(&def) = program.named(options.with(body), resolver.word(name).key).first() else {
        return Ty::Unknown;
    };
    let ty = match resolver.declared(options.with(def)) {
        function @ Ty::Callable(_) => resolver.result_of_calling(function),
        ty => ty,
    };
    resolver.step(ty, resolver.word("__await__"), true)
}

/// A member that the project declares, in any of the types that `object` may have.
fn own_member(resolver: &mut Resolver, object: Ty, word: Word, used_as: NameUse) -> Option<Found> {
    resolver.types.alternatives(object).into_iter().find_map(|ty| {
        let found = resolver.member(ty, word, used_as, resolver.file);
        let def = resolver.types.likeliest(found)?.def;
        (!resolver.program.is_library(def.file)).then_some(found)
    })
}

/// The types that have the members of an instance, if `ty` is a component or its options.
fn instances(resolver: &mut Resolver, ty: Ty) -> TyVec {
    let whole = match ty {
        Ty::Callable(_) => resolver.result_of_calling(ty),
        _ => ty,
    };
    let mut instances = TyVec::new();
    for mut part in resolver.types.alternatives(whole) {
        if matches!(part, Ty::Module(_)) {
            let exported = javascript::default_export(resolver, part, NameUse::Value);
            part = resolver.value_of(exported);
        }
        instances.push(match part {
            Ty::Instance(def, _) if is_options(resolver, def) => Ty::This(def, TypeList::NONE),
            Ty::Class(class, arguments) => Ty::This(class, arguments),
            other => other,
        });
    }
    instances
}

/// The instances of what some options mix in or extend. The last mixin overrides the others.
fn inherited(resolver: &mut Resolver, options: DefRef) -> TyVec {
    let mut sources = match option(resolver, options, "mixins") {
        Ty::Tuple(items) => resolver.types.items(items).iter().rev().copied().collect(),
        _ => TyVec::new(),
    };
    sources.push(option(resolver, options, "extends"));
    sources.into_iter().flat_map(|source| instances(resolver, source)).collect()
}

/// What `object.name` means, if the object is a component's instance or a store, a ref or a store of
/// Svelte's, and the name is not simply one of its members.
pub fn member(resolver: &mut Resolver, object: Ty, word: Word, used_as: NameUse) -> Option<Found> {
    let program = resolver.program;
    let (def, arguments) = object.nominal().filter(|_| !matches!(object, Ty::Class(..)))?;
    let is_wrapper = program.is_prelude(def.file) && WRAPPERS.contains(&program.word_of(def).text);
    if !is_wrapper && !is_options(resolver, def) {
        return None;
    }
    let is_declared = !program.named(def.with(program[def].body?), word.key).is_empty();
    let is_this = matches!(object, Ty::This(..));
    if is_declared && !is_this {
        return None;
    }
    if is_wrapper {
        let held = resolver.types.items(arguments).first().copied().unwrap_or(Ty::Unknown);
        return Some(resolver.member(held, word, used_as, resolver.file));
    }
    let found = in_options(resolver, def, word, used_as);
    // An option is no member of the instance.
    found.or(MEMBER_OPTIONS.contains(&word.text).then_some(Found::Nothing))
}

fn in_options(
    resolver: &mut Resolver,
    options: DefRef,
    word: Word,
    used_as: NameUse,
) -> Option<Found> {
    for name in MEMBER_OPTIONS {
        let holder = option(resolver, options, name);
        if let Some(found) = own_member(resolver, holder, word, used_as) {
            return Some(found);
        }
    }
    let mut bases = inherited(resolver, options).into_iter();
    let found = bases.find_map(|base| own_member(resolver, base, word, used_as));
    found.or_else(|| auto_imports::instance_property(resolver, options.file, word))
}

/// What a name in the template of `component` means, if it is none of the template's own variables.
pub fn in_template(
    resolver: &mut Resolver,
    component: DefRef,
    word: Word,
    used_as: NameUse,
) -> Option<Found> {
    if used_as == NameUse::Type {
        return None;
    }
    let (options, props): (TyVec, TyVec) =
        own_instances(resolver, component).into_iter().partition(|ty| matches!(ty, Ty::This(..)));
    let in_any = |resolver: &mut Resolver, types: TyVec| {
        types.into_iter().find_map(|ty| own_member(resolver, ty, word, used_as))
    };
    in_any(resolver, options)
        .or_else(|| resolver.in_block(component.with(ScopeId::FILE), IN_TEMPLATE, word, used_as))
        .or_else(|| in_any(resolver, props))
        .or_else(|| auto_imports::instance_property(resolver, component.file, word))
}

fn own_instances(resolver: &mut Resolver, component: DefRef) -> TyVec {
    let whole = resolver.declared(component);
    instances(resolver, whole)
}

/// Svelte's `$cart` is the value of the store `cart`.
pub fn store(resolver: &mut Resolver, file: FileId, word: Word) -> Option<Found> {
    let name = word.text.strip_prefix('$').filter(|_| !RUNES.contains(&word.text))?;
    resolver.in_block(file.at(ScopeId::FILE), IN_TEMPLATE, resolver.word(name), NameUse::Value)
}

/// The component that a tag of Vue names. The name is in Pascal case.
pub fn tag(resolver: &mut Resolver, callee: ExprRef) -> Found {
    let unit = &resolver.program[callee.file];
    let Form::Name(name) = unit.facts[callee.id].form else { return Found::Nothing };
    let word = unit.word(name);
    let mut around = unit.facts.outward(unit.facts[callee.id].scope);
    let is_component = |&def: &DefId| unit.facts[def].flags.contains(Flags::COMPONENT);
    let own = around.find_map(|scope| unit.facts[scope].def.filter(is_component));
    let Some(own) = own.map(|own| callee.with(own)) else { return Found::Nothing };
    let is_recursive = resolver.program.word_of(own).key == word.key;
    let found = in_components_option(resolver, own, word)
        .or_else(|| in_script(resolver, callee.file, word))
        .or_else(|| auto_imports::component(resolver, callee.file, word))
        .or_else(|| is_recursive.then(|| resolver.types.found(&[own.into()])));
    match found {
        Some(found) => loaded(resolver, found).unwrap_or(found),
        None if resolver.has_namesake(word.key) => Found::Nothing,
        None => Found::Value(resolver.types.external(word.text)),
    }
}

fn in_components_option(resolver: &mut Resolver, component: DefRef, word: Word) -> Option<Found> {
    let mut holders = own_instances(resolver, component);
    if let Some(options) = holders.iter().find_map(|ty| ty.class_def()) {
        holders.extend(inherited(resolver, options));
    }
    let spellings = [word.text.to_owned(), camel_case(word.text), kebab_case(word.text)];
    for options in holders.into_iter().filter_map(|ty| ty.class_def()) {
        let components = option(resolver, options, "components");
        for spelling in &spellings {
            let found = own_member(resolver, components, resolver.word(spelling), NameUse::Value);
            if let Some(found) = found {
                return Some(auto_imports::original(resolver, found));
            }
        }
    }
    None
}

fn in_script(resolver: &mut Resolver, file: FileId, word: Word) -> Option<Found> {
    let scope = file.at(ScopeId::FILE);
    let program = resolver.program;
    // An import that leads nowhere still says that no other component is meant.
    if !program.named(scope, word.key).is_empty() {
        let found = resolver.in_block(scope, IN_TEMPLATE, word, NameUse::Value);
        let named = found.and_then(|found| resolver.types.likeliest(found));
        let is_type = named.is_some_and(|it| {
            matches!(program[it.def].kind, Kind::Interface | Kind::Alias | Kind::Enum)
        });
        if !is_type {
            return Some(found.unwrap_or(Found::Nothing));
        }
    }
    let camel = camel_case(word.text);
    let found = resolver.in_block(scope, IN_TEMPLATE, resolver.word(&camel), NameUse::Value)?;
    loaded(resolver, found)
}

/// The component of a file that something is, or that it loads as `() => import("./A.vue")` does.
fn loaded(resolver: &mut Resolver, found: Found) -> Option<Found> {
    let is_component = |resolver: &Resolver, ty: Ty| match ty {
        Ty::Callable(defs) => {
            let Def { flags, .. } = resolver.program[resolver.types.first(defs).def];
            flags.contains(Flags::COMPONENT)
        }
        _ => false,
    };
    let mut ty = resolver.value_of(found);
    if matches!(ty, Ty::Callable(_)) && !is_component(resolver, ty) {
        let promise = resolver.result_of_calling(ty);
        ty = resolver.step(promise, resolver.word("__await__"), false);
    }
    if matches!(ty, Ty::Module(_)) {
        let exported = javascript::default_export(resolver, ty, NameUse::Value);
        ty = resolver.value_of(exported);
    }
    is_component(resolver, ty).then_some(Found::Value(ty))
}
