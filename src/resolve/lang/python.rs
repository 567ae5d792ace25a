//! Python: packages, their submodules, `__all__`, and the special methods of its data model.

use crate::extract::facts::{Def, Facts, Flags, Form, ImportId, Kind, Listing};
use crate::lang::modules::Located;
use crate::resolve::db::{DefRef, ExprRef, FileId, In, Program, Unit, Word};
use crate::resolve::invocation::{Invocation, Target};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, Candidates, Found, NameUse, Ty};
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
    let is_named = facts[id.id].name.is_some_and(|name| &facts.names[name] == module_name);
    match program[id.file].located[id.id.0 as usize] {
        Some(Located::File(file)) => is_named && is_child(path, program.path(FileId(file as u32))),
        _ => is_named,
    }
}

/// Whether a module lies directly in the package of the file `holder`, which may also pass on one
/// from elsewhere. Only the folder's name counts, since a package can be spread over several roots.
fn is_child(module: &str, holder: &str) -> bool {
    let place = if path::stem(module) == PACKAGE_STEM { path::folder(module) } else { module };
    path::stem(holder) == PACKAGE_STEM
        && path::file_name(path::folder(place)) == path::file_name(path::folder(holder))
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

/// Whether `def` gives a method the name of a special one, as `__radd__ = __add__` does.
pub fn is_method_alias(facts: &Facts, def: &Def) -> bool {
    def.kind == Kind::Field
        && facts.names[def.name].starts_with("__")
        && def.value.is_some_and(|value| matches!(facts[value].form, Form::Name(_)))
}

/// The method of the right operand that runs when the left one has none for it.
pub fn reflected_method(
    resolver: &mut Resolver,
    call: ExprRef,
    left: ExprRef,
    method: &str,
) -> Option<Candidate> {
    let reflected = reflection(method).filter(|name| resolver.is_defined_anywhere(name))?;
    let left = resolver.value(left);
    let is_builtin =
        left.nominal().is_some_and(|(class, _)| resolver.program.is_prelude(class.file));
    let declines = match resolver.library_name(left) {
        // A string formats whatever follows its `%`.
        Some(name) => is_builtin && !(reflected == "__rmod__" && matches!(&*name, "str" | "bytes")),
        None => resolver.is_project_instance(left) && !resolver.has_library_members(left),
    };
    let right = declines.then(|| resolver.arguments(call))?.first()?.ty;
    resolver.special_method(None, right, &reflected)
}

fn reflection(method: &str) -> Option<String> {
    const BINARY: [&str; 13] = [
        "add", "and", "floordiv", "lshift", "matmul", "mod", "mul", "or", "pow", "rshift", "sub",
        "truediv", "xor",
    ];
    let mirrored = match method.trim_matches('_') {
        same @ ("eq" | "ne") => same,
        "lt" => "gt",
        "gt" => "lt",
        "le" => "ge",
        "ge" => "le",
        word => {
            let plain = word.strip_prefix('i').unwrap_or(word);
            return BINARY.contains(&plain).then(|| format!("__r{plain}__"));
        }
    };
    Some(format!("__{mirrored}__"))
}

/// The method that takes over an access: the class's `__setattr__`, or a descriptor's.
pub fn attribute_hook(
    resolver: &mut Resolver,
    member: ExprRef,
    found: Found,
    accessor: Flags,
) -> Option<Candidate> {
    let (of_class, of_descriptor) = match accessor {
        Flags::GETTER => ("__getattribute__", "__get__"),
        Flags::SETTER => ("__setattr__", "__set__"),
        _ => ("__delattr__", "__delete__"),
    };
    let hook = resolver.object_with(member, of_class);
    let hook = hook.and_then(|object| resolver.special_method(None, object, of_class));
    hook.or_else(|| descriptor_method(resolver, found, accessor, of_descriptor))
}

/// Only what the body of a class gives an attribute can be a descriptor.
fn descriptor_method(
    resolver: &mut Resolver,
    found: Found,
    accessor: Flags,
    name: &str,
) -> Option<Candidate> {
    let field = resolver.types.likeliest(found)?;
    let def = &resolver.program[field.def];
    let value = field.def.with(def.value?);
    let is_made_in_class = def.kind == Kind::Field
        && !def.flags.contains(Flags::MEMBER)
        && matches!(resolver.program[value].form, Form::Call { .. });
    // Assigning through the class replaces the descriptor.
    let reaches_it = field.receiver.is_object() || accessor == Flags::GETTER;
    if !is_made_in_class || !reaches_it || !resolver.is_defined_anywhere(name) {
        return None;
    }
    let descriptor = resolver.value(value);
    resolver.special_method(None, descriptor, name)
}

/// What a call of a class runs besides `__init__`. The `__init__` that a data class is given calls
/// its `__post_init__`.
pub fn construction_hooks(resolver: &mut Resolver, invocation: &Invocation) -> Candidates {
    let mut hooks = Candidates::new();
    let Target::Def { chosen, .. } = invocation.target else { return hooks };
    if resolver.program[chosen.def].kind != Kind::Class
        || resolver.program.is_prelude(chosen.def.file)
    {
        return hooks;
    }
    let instance = resolver.own_instance(chosen.def);
    let has_no_init = invocation.function.is_none_or(|function| function.def == chosen.def);
    for name in ["__new__", "__post_init__", "__attrs_post_init__"] {
        let is_new = name == "__new__";
        if (is_new || has_no_init) && resolver.is_defined_anywhere(name) {
            let receiver = if is_new { instance.class() } else { instance };
            let hook = resolver.special_method(None, receiver, name);
            // The class is known exactly, so no override runs.
            hooks.extend(hook.map(|hook| Candidate::from(hook.def)));
        }
    }
    hooks
}

/// What an instance gets from a field of its class that holds a library's descriptor, as it gets a `T`
/// from SQLAlchemy's `Mapped[T]`.
pub fn through_descriptor(resolver: &mut Resolver, field: Candidate, ty: Ty) -> Option<Ty> {
    let Ty::Instance(class, _) = ty else { return None };
    if !resolver.rules.is_python()
        || !resolver.program.is_installed(class.file)
        || !field.receiver.is_object()
        || resolver.has_flag(field.def, Flags::MEMBER)
    {
        return None;
    }
    let getters = resolver.member(ty, resolver.word("__get__"), NameUse::Callable, resolver.file);
    let Found::Defs(getters) = getters else { return None };
    let getters = resolver.types.candidates(getters);
    // The overload for the class itself has to come first, since `None` is an object too.
    let overload = getters.iter().rfind(|getter| resolver.has_flag(getter.def, Flags::DECLARATION));
    Some(resolver.result_without_arguments(*overload.unwrap_or(&getters[0])))
}
