//! Java and Kotlin: how each sees what the other declares, and Java's rules for overloads.

use super::lombok;
use crate::extract::facts::{Flags, Form, Kind};
use crate::resolve::db::{ExprRef, NamespaceId, Program, Table, Word};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, Found, Layer, NameUse, Ty};
use crate::source::path;

const GETTER_PREFIX: &str = "get";
const SETTER_PREFIX: &str = "set";
const FILE_CLASS_SUFFIX: &str = "Kt";

/// Java's `getName()` and Kotlin's `name` are one property.
pub fn accessor(
    resolver: &mut Resolver,
    object: Ty,
    layers: &[Layer],
    word: Word,
    used_as: NameUse,
) -> Option<Found> {
    match used_as {
        NameUse::Callable => match lombok::method(resolver, object, layers, word.text) {
            Some(method) => {
                Some(Found::Value(Ty::Signature(resolver.types.list(&[method.result]))))
            }
            None => implied_getter(resolver, object, layers, word.text),
        },
        NameUse::Type => lombok::builder_class(resolver, object, word.text).map(Found::Value),
        NameUse::Value if resolver.rules.is_kotlin() => {
            implied_property(resolver, object, layers, word.text)
        }
        _ => None,
    }
}

fn implied_getter(
    resolver: &mut Resolver,
    object: Ty,
    layers: &[Layer],
    getter: &str,
) -> Option<Found> {
    let (first, rest) = getter.strip_prefix(GETTER_PREFIX)?.split_at_checked(1)?;
    let name = format!("{}{rest}", first.to_lowercase());
    let property = resolver.search(object, layers, resolver.word(&name), NameUse::Value).some()?;
    let ty = resolver.value_of(property);
    Some(Found::Value(Ty::Signature(resolver.types.list(&[ty]))))
}

fn implied_property(
    resolver: &mut Resolver,
    object: Ty,
    layers: &[Layer],
    property: &str,
) -> Option<Found> {
    let getter = java_accessor(resolver, object, layers, GETTER_PREFIX, property)?;
    Some(Found::Value(resolver.result_without_arguments(getter)))
}

fn java_accessor(
    resolver: &mut Resolver,
    object: Ty,
    layers: &[Layer],
    prefix: &str,
    property: &str,
) -> Option<Candidate> {
    if !property.starts_with(char::is_lowercase) {
        return None;
    }
    let (first, rest) = property.split_at_checked(1)?;
    let name = format!("{prefix}{}{rest}", first.to_uppercase());
    let found = resolver.search(object, layers, resolver.word(&name), NameUse::Callable);
    let Found::Defs(methods) = found else { return None };
    let wanted = usize::from(prefix == SETTER_PREFIX);
    let methods = resolver.types.candidates(methods);
    let fitting = methods.iter().find(|it| resolver.program.parameters(it.def).len() == wanted);
    fitting.or(methods.first()).copied()
}

/// What Kotlin runs for a name that is no property with an accessor: the method of its delegate, or
/// the accessor of a Java class.
pub fn accessor_behind(
    resolver: &mut Resolver,
    name: ExprRef,
    found: Found,
    accessor: Flags,
) -> Option<Candidate> {
    let program = resolver.program;
    let is_getter = accessor == Flags::GETTER;
    let named = resolver.types.likeliest(found);
    if let Some(named) = named.filter(|named| program[named.def.file].rules.is_kotlin()) {
        let value = named.def.with(program[named.def].value?);
        let Form::Via { object, method, .. } = program[value].form else { return None };
        let is_delegate = program[value.file].word(method).text == "getValue";
        let delegate = is_delegate.then(|| resolver.value(value.with(object)))?;
        return resolver.special_method(
            None,
            delegate,
            if is_getter { "getValue" } else { "setValue" },
        );
    }
    let Form::Member { object, name: property, .. } = program[name].form else { return None };
    // A field that Kotlin can see goes before the accessors.
    let is_visible_field = |it: Candidate| {
        program[it.def].kind.is_variable() && !program[it.def].flags.contains(Flags::PRIVATE)
    };
    if !resolver.rules.is_kotlin() || found == Found::Nothing || named.is_some_and(is_visible_field)
    {
        return None;
    }
    let object = resolver.value(name.with(object));
    if !resolver.is_project_instance(object) {
        return None;
    }
    let layers = resolver.layers(object);
    let property = program[name.file].word(property).text;
    match property.strip_prefix("is").filter(|rest| rest.starts_with(char::is_uppercase)) {
        Some(_) if is_getter => {
            let getters =
                resolver.search(object, &layers, resolver.word(property), NameUse::Callable);
            resolver.types.likeliest(getters).filter(|it| program[it.def].kind.is_callable())
        }
        Some(rest) => resolver.special_method(None, object, &format!("{SETTER_PREFIX}{rest}")),
        None if is_getter => java_accessor(resolver, object, &layers, GETTER_PREFIX, property),
        None => java_accessor(resolver, object, &layers, SETTER_PREFIX, property),
    }
}

/// What a generated method is made from: the field or property of an accessor, or the class that a
/// builder or the `copy` of a data class constructs.
pub fn source_of_generated(resolver: &mut Resolver, callee: ExprRef) -> Option<Candidate> {
    let program = resolver.program;
    let (object, name) = match program[callee].form {
        Form::Member { object, name, .. } => (resolver.value(callee.with(object)), name),
        Form::Name(name) => (resolver.receiver_at(callee.with(program[callee].scope)), name),
        _ => return None,
    };
    let name = program[callee.file].word(name).text;
    let layers = object.nominal().map(|_| resolver.layers(object))?;
    let declared = resolver.search(object, &layers, resolver.word(name), NameUse::Callable);
    if let Some(method) = resolver.types.likeliest(declared) {
        let is_copy = name == "copy" && resolver.has_flag(method.def, Flags::HIDDEN);
        return program.holder(method.def).filter(|_| is_copy).map(Candidate::from);
    }
    match lombok::method(resolver, object, &layers, name) {
        Some(method) => method.source,
        None => kotlin_property(resolver, object, &layers, name),
    }
}

/// The property for which Kotlin gives Java the accessor `name`.
fn kotlin_property(
    resolver: &mut Resolver,
    object: Ty,
    layers: &[Layer],
    name: &str,
) -> Option<Candidate> {
    let rest = name.strip_prefix(GETTER_PREFIX).or(name.strip_prefix(SETTER_PREFIX))?;
    let (first, rest) = rest.split_at_checked(1).filter(|_| resolver.rules.is_java())?;
    let property = format!("{}{rest}", first.to_lowercase());
    let found = resolver.search(object, layers, resolver.word(&property), NameUse::Value);
    resolver.types.likeliest(found).filter(|it| resolver.program[it.def.file].rules.is_kotlin())
}

/// Whether `function` stands outside any class and cannot take the arguments of `call`. Kotlin then
/// goes on to those of the libraries.
pub fn is_passed_over(resolver: &mut Resolver, function: Candidate, call: ExprRef) -> bool {
    let program = resolver.program;
    if program[function.def].kind != Kind::Function || program.is_prelude(function.def.file) {
        return false;
    }
    let arguments = resolver.arguments(call);
    arguments.len() != program.parameters(function.def).len()
        && !resolver.takes(function, &arguments)
}

/// Java knows the functions of Kotlin's `a.kt` as those of a class `AKt` in its package.
pub fn is_file_class(program: &Program, package: NamespaceId, name: &str) -> bool {
    let Some(stem) = name.strip_suffix(FILE_CLASS_SUFFIX) else { return false };
    let files = program.files(Table::NamespaceFiles(package));
    files.iter().any(|&file| path::stem(program.path(file)).eq_ignore_ascii_case(stem))
}

/// Whether a name in a Java library is, by convention, that of a field and not of a type.
pub fn is_field_name(name: &str) -> bool {
    name.starts_with(char::is_lowercase) || name.contains('_')
}
