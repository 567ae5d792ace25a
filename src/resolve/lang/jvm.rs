//! Java and Kotlin: how each sees what the other declares, and Java's rules for overloads.

use crate::resolve::db::{NamespaceId, Program, Table, Word};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Found, Layer, NameUse, Ty};
use crate::source::path;

const GETTER_PREFIX: &str = "get";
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
        NameUse::Callable => implied_getter(resolver, object, layers, word.text),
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
    if !property.starts_with(char::is_lowercase) {
        return None;
    }
    let (first, rest) = property.split_at_checked(1)?;
    let name = format!("{GETTER_PREFIX}{}{rest}", first.to_uppercase());
    let getters = resolver.search(object, layers, resolver.word(&name), NameUse::Callable);
    let getter = resolver.types.likeliest(getters)?;
    Some(Found::Value(resolver.result_without_arguments(getter)))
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
