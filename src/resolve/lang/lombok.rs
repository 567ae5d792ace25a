//! Java: the methods that Lombok generates for a class or a field which bears one of its annotations.
//!
//! The code is taken to compile, so a call of a method that is not written tells which is generated.

use crate::extract::facts::Flags;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, Layer, NameUse, Ty};

/// The prelude's class for the builder of its type argument.
const BUILDER: &str = "$Builder";

pub struct Generated {
    /// The field that the method reads or sets, or the class that it constructs.
    pub source: Option<Candidate>,
    pub result: Ty,
}

/// The method `name` of `object`, whose `layers` do not declare it.
pub fn method(
    resolver: &mut Resolver,
    object: Ty,
    layers: &[Layer],
    name: &str,
) -> Option<Generated> {
    let class = object.class_def()?;
    if resolver.program.is_prelude(class.file) {
        let is_builder = resolver.program.word_of(class).text == BUILDER;
        return is_builder.then(|| of_builder(resolver, object, name));
    }
    let is_annotated = resolver.has_flag(class, Flags::LOMBOK);
    match name {
        "builder" | "toBuilder" if is_annotated || has_annotated_method(resolver, object) => {
            Some(Generated { source: None, result: builder_of(resolver, object) })
        }
        // The usual value of `staticName` and `staticConstructor`.
        "of" if is_annotated && matches!(object, Ty::Class(..)) => {
            Some(Generated { source: Some(class.into()), result: object.instance() })
        }
        _ => accessor(resolver, object, layers, name),
    }
}

/// The type `Parcel.ParcelBuilder`.
pub fn builder_class(resolver: &mut Resolver, object: Ty, name: &str) -> Option<Ty> {
    let class = object.class_def().filter(|&class| resolver.has_flag(class, Flags::LOMBOK))?;
    let is_it = name.strip_suffix("Builder") == Some(resolver.program.word_of(class).text);
    is_it.then(|| builder_of(resolver, object).class())
}

/// `@Builder` may also stand on a constructor.
fn has_annotated_method(resolver: &mut Resolver, object: Ty) -> bool {
    let constructors = resolver.constructors(object.instance());
    constructors.iter().any(|constructor| resolver.has_flag(constructor.def, Flags::LOMBOK))
}

fn builder_of(resolver: &mut Resolver, object: Ty) -> Ty {
    resolver.builtin(resolver.word(BUILDER), &[object.instance()])
}

/// Each method of a builder but `build` takes a value and gives the builder back.
fn of_builder(resolver: &mut Resolver, builder: Ty, name: &str) -> Generated {
    let built = resolver.types.part(builder, 0);
    if name == "build" {
        return Generated { source: built.class_def().map(Candidate::from), result: built };
    }
    let layers = resolver.layers(built);
    Generated { source: field(resolver, built, &layers, name), result: builder }
}

fn accessor(
    resolver: &mut Resolver,
    object: Ty,
    layers: &[Layer],
    name: &str,
) -> Option<Generated> {
    let prefixed = ["get", "is", "set", "with"].into_iter().find_map(|prefix| {
        let rest = name.strip_prefix(prefix).filter(|rest| rest.starts_with(char::is_uppercase))?;
        let (first, rest) = rest.split_at_checked(1)?;
        // A `boolean isOpen` has the accessors `isOpen` and `setOpen`.
        let names = [format!("{}{rest}", first.to_lowercase()), format!("is{first}{rest}")];
        Some((prefix, names.iter().find_map(|name| field(resolver, object, layers, name))?))
    });
    // A fluent accessor has the name of its field.
    let (prefix, field) =
        prefixed.or_else(|| Some(("", field(resolver, object, layers, name)?)))?;
    let mut annotated = [Some(field.def), resolver.program.holder(field.def)].into_iter().flatten();
    if !annotated.any(|def| resolver.has_flag(def, Flags::LOMBOK)) {
        return None;
    }
    let result = match prefix {
        "set" | "with" => object.instance(),
        _ => resolver.variable(&[field]),
    };
    Some(Generated { source: Some(field), result })
}

fn field(resolver: &mut Resolver, object: Ty, layers: &[Layer], name: &str) -> Option<Candidate> {
    let found = resolver.search(object, layers, resolver.word(name), NameUse::Value);
    resolver.variable_among(found)
}
