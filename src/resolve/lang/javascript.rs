//! JavaScript and TypeScript: CommonJS, files of typings, merged declarations, JSX and promises.

use crate::extract::facts::{Def, DefId, Expr, Flags, Form, ImportId, Kind, ScopeId, WHOLE_EXPORT};
use crate::lang::modules::Located;
use crate::resolve::db::{DefRef, ExprRef, FileId, In, Program, Word};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, Found, NameUse, Owner, Ty, UseSite};

pub const DEFAULT_EXPORT: &str = "default";
/// Bounds a chain of modules that export each other whole, which can be circular.
const MAX_REEXPORTS: usize = 100;

/// A CommonJS module has no default export, and is imported whole.
pub fn default_export(resolver: &mut Resolver, module: Ty, used_as: NameUse) -> Found {
    let Ty::Module(def) = module else {
        return Found::Value(module);
    };
    let named = resolver.member(module, resolver.word(DEFAULT_EXPORT), used_as, def.file).some();
    named.or_else(|| whole_export(resolver, module, used_as)).unwrap_or(Found::Value(module))
}

/// What a module gives to `module.exports =`, or to `export =`.
pub fn whole_export(resolver: &mut Resolver, module: Ty, used_as: NameUse) -> Option<Found> {
    let Ty::Module(module) = module else { return None };
    let scope = module.with(resolver.program[module].body?);
    let defs = resolver.visible(scope, UseSite::OUTSIDE, resolver.word(WHOLE_EXPORT), used_as);
    let found = resolver.resolve_defs(&defs, used_as).some()?;
    // With `module.exports = {}` and then `exports.f = ...`, the module has more than the object.
    let is_object = matches!(found, Found::Value(Ty::Instance(..)));
    Some(found).filter(|_| !is_object || used_as == NameUse::Value)
}

/// What a CommonJS module has added under this name to the value that it exports whole, if
/// `object` is that value as an import gives it.
pub fn added_export(
    resolver: &mut Resolver,
    mut object: ExprRef,
    word: Word,
    used_as: NameUse,
) -> Option<Found> {
    let program = resolver.program;
    // One module may export another whole.
    for _ in 0..MAX_REEXPORTS {
        let file = required_file(resolver, object)?;
        let exported = |word: Word| {
            let defs = program.named(file.at(ScopeId::FILE), word.key).iter();
            defs.map(move |&id| file.at(id))
                .find(|&def| program[def].flags.contains(Flags::OUTWARD))
        };
        let whole = exported(resolver.word(WHOLE_EXPORT))?;
        if exported(word).is_some() {
            return resolver.member(Ty::Module(file.at(DefId::FILE)), word, used_as, file).some();
        }
        object = whole.with(program[whole].value?);
    }
    None
}

/// The file that an expression imports whole, or is the name of.
fn required_file(resolver: &Resolver, expr: ExprRef) -> Option<FileId> {
    let program = resolver.program;
    let unit = &program[expr.file];
    let Expr { mut form, scope, at } = program[expr];
    if let Form::Name(name) = form {
        let in_scope = |scope| {
            let defs = resolver.visible(
                expr.with(scope),
                UseSite { at, is_deferred: true },
                unit.word(name),
                NameUse::Value,
            );
            defs.first().copied()
        };
        let def = unit.facts.outward(scope).find_map(in_scope)?;
        let value = program[def].value.filter(|_| program[def].kind == Kind::Import)?;
        form = unit.facts[value].form;
    }
    let Form::Import(import) = form else { return None };
    let name = unit.facts[import].name.map(|name| &unit.facts.names[name]);
    let Some(Located::File(file)) = unit.located[import.0 as usize] else { return None };
    let file = FileId(file as u32);
    let has_default =
        || !program.named(file.at(ScopeId::FILE), resolver.word(DEFAULT_EXPORT).key).is_empty();
    name.is_none_or(|name| name == DEFAULT_EXPORT && !has_default()).then_some(file)
}

/// JavaScript has no interfaces, so a module's types are in a file of their own.
pub fn in_typings(
    resolver: &mut Resolver,
    id: In<ImportId>,
    name: Word,
    used_as: NameUse,
) -> Found {
    match resolver.program[id.file].typings.get(&id.id) {
        Some(file) => resolver.member(Ty::Module(file.at(DefId::FILE)), name, used_as, id.file),
        None => Found::Nothing,
    }
}

/// A member of the value that a module exports whole.
pub fn in_whole_export(
    resolver: &mut Resolver,
    module: DefRef,
    word: Word,
    used_as: NameUse,
) -> Option<Found> {
    let whole = whole_export(resolver, Ty::Module(module), NameUse::Value)?;
    if word.text == WHOLE_EXPORT {
        return None;
    }
    let whole = resolver.value_of(whole);
    resolver.member(whole, word, used_as, module.file).some()
}

/// TypeScript merges a namespace into the class, function or namespace of the same name.
pub fn merged_member(
    resolver: &mut Resolver,
    object: Ty,
    word: Word,
    used_as: NameUse,
) -> Option<Found> {
    let program = resolver.program;
    let def = match object {
        Ty::Class(def, _) | Ty::Module(def) => def,
        Ty::Callable(overloads) => resolver.types.first(overloads).def,
        _ => return None,
    };
    // CommonJS hangs further exports on the class or the function that a file exports whole.
    let file = Ty::Module(def.with(DefId::FILE));
    let unit = &program[def.file];
    let is_export = |&id: &DefId| unit.facts[id].flags.contains(Flags::OUTWARD);
    if program.named(def.with(ScopeId::FILE), word.key).iter().any(is_export)
        && let Some(whole) = whole_export(resolver, file, NameUse::Value)
        && resolver.value_of(whole) == object
    {
        return resolver.member(file, word, used_as, resolver.file).some();
    }
    let namesakes = program.named(def.with(program[def].scope), program.word_of(def).key);
    let others = namesakes.iter().map(|&id| def.with(id));
    let mut namespaces = others.filter(|&d| d != def && program[d].kind == Kind::Module);
    namespaces.find_map(|d| resolver.member(Ty::Module(d), word, used_as, resolver.file).some())
}

/// `f.g = function () {}` gives the function `f` a member.
pub fn owning_function(resolver: &mut Resolver, def: DefRef) -> Option<Owner> {
    let Def { owner, kind, .. } = resolver.program[def];
    let owner = owner.filter(|_| kind == Kind::Method)?;
    let value = resolver.value(def.with(owner));
    resolver.as_owner(value).filter(|_| matches!(value, Ty::Callable(_)))
}

/// An attribute of a JSX tag is a member of the component's first parameter.
pub fn attribute_type(
    resolver: &mut Resolver,
    call: ExprRef,
    position: usize,
    tag: Candidate,
) -> Option<Ty> {
    let unit = &resolver.program[call.file];
    let Form::Call { arguments, .. } = unit.facts[call.id].form else { return None };
    let Form::Keyword { name, .. } = unit.facts[unit.facts.list(arguments)[position]].form else {
        return None;
    };
    let first = *resolver.explicit_parameters(tag).first()?;
    let props = resolver.declared(tag.def.with(first));
    let attribute = resolver.member(props, unit.word(name), NameUse::Value, call.file);
    resolver.value_of(attribute).known()
}

/// What an `async` function gives that returns `returned`.
pub fn promise_of(resolver: &mut Resolver, promise_class: &str, returned: Ty) -> Ty {
    let awaited = resolver.step(returned, resolver.word("__await__"), true);
    resolver.builtin(resolver.word(promise_class), &[awaited])
}

/// Whether a static member is looked for on an instance, which lacks those of its class.
pub fn is_static_on_instance(program: &Program, member: Candidate) -> bool {
    let is_class = |def: DefRef| program[def].kind == Kind::Class;
    program[member.def].flags.contains(Flags::STATIC)
        && matches!(member.receiver, Ty::Instance(class, _) if is_class(class))
        && program.holder(member.def).is_some_and(is_class)
}
