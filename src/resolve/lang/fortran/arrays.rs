//! Fortran's arrays: each value has a rank, and a type for its elements.
//!
//! An array is an instance of the prelude's `$array1`, `$array2` and so on, with the element as its
//! type argument. The type argument of a number is its kind.

use crate::extract::facts::Form;
use crate::resolve::db::ExprRef;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::Ty;

const ARRAY: &str = "$array";

pub fn is_array(resolver: &Resolver, ty: Ty) -> bool {
    ty.class_def().is_some_and(|def| resolver.program.word_of(def).text.starts_with(ARRAY))
}

/// A scalar is its own element.
pub fn element(resolver: &Resolver, ty: Ty) -> Ty {
    if is_array(resolver, ty) { resolver.types.part(ty, 0) } else { ty }
}

/// A scalar has the rank 0. There is none where the type does not tell it.
fn rank(resolver: &Resolver, ty: Ty) -> Option<usize> {
    let (def, _) = ty.nominal().filter(|_| resolver.type_parameter(ty).is_none())?;
    let digits = resolver.program.word_of(def).text.strip_prefix(ARRAY);
    digits.map_or(Some(0), |digits| digits.parse().ok())
}

fn array_of(resolver: &mut Resolver, rank: usize, ty: Ty) -> Ty {
    let element = element(resolver, ty);
    match rank {
        0 => element,
        _ => resolver.builtin(resolver.word(&format!("{ARRAY}{rank}")), &[element]),
    }
}

/// `ty` with the rank of `model`, if that is an array.
pub fn shaped_like(resolver: &mut Resolver, model: Ty, ty: Ty) -> Ty {
    match rank(resolver, model).filter(|_| is_array(resolver, model)) {
        Some(rank) => array_of(resolver, rank, ty),
        None => ty,
    }
}

/// A component of an array is an array of components.
pub fn across_object(resolver: &mut Resolver, expr: ExprRef, ty: Ty) -> Ty {
    match resolver.program[expr].form {
        Form::Member { object, .. } => {
            let object = resolver.value(expr.with(object));
            shaped_like(resolver, object, ty)
        }
        _ => ty,
    }
}

/// An element, or the section that the ranges and vectors among the subscripts select.
pub fn subscripted(resolver: &mut Resolver, call: ExprRef, array: Ty) -> Ty {
    let subscripts = resolver.arguments(call);
    let rank = subscripts.iter().filter(|s| s.is_spread || is_array(resolver, s.ty)).count();
    if is_array(resolver, array) { array_of(resolver, rank, array) } else { array }
}

/// An elemental function gives an array for an array.
pub fn across_arguments(resolver: &mut Resolver, call: ExprRef, result: Ty) -> Ty {
    let arguments = resolver.arguments(call);
    arguments.iter().fold(result, |result, argument| shaped_like(resolver, argument.ty, result))
}

/// The result of arithmetic: of the types and kinds, the one that the prelude lists last.
pub fn promoted(resolver: &mut Resolver, operands: &[Ty]) -> Ty {
    let order = |ty: Ty| {
        let (def, kind) = ty.nominal().filter(|_| rank(resolver, ty).is_some())?;
        let kind = resolver.types.items(kind).first().and_then(|kind| kind.nominal());
        resolver.program.is_prelude(def.file).then_some((def, kind.map(|(kind, _)| kind)))
    };
    let elements = operands.iter().map(|&ty| element(resolver, ty));
    let widest = if elements.clone().all(|ty| order(ty).is_some()) {
        elements.max_by_key(|&ty| order(ty)).unwrap_or(Ty::Unknown)
    } else {
        Ty::Unknown
    };
    operands.iter().fold(widest, |result, &operand| shaped_like(resolver, operand, result))
}

/// In how many of rank, type and kind an argument is known to agree with its parameter. There
/// is no answer if it is known to differ, since nothing converts.
pub fn agreement(
    resolver: &mut Resolver,
    parameter: Ty,
    argument: Ty,
    is_elemental: bool,
) -> Option<u32> {
    let rank_points = match (rank(resolver, parameter), rank(resolver, argument)) {
        (Some(wanted), Some(given)) if wanted == given => 1,
        (Some(_), Some(_)) if !is_elemental => return None,
        _ => 0,
    };
    let wanted = element(resolver, parameter);
    let given = element(resolver, argument);
    let is_any = |def| resolver.program.word_of(def).text == "$any";
    let class = wanted.class_def().filter(|&def| !is_any(def));
    let Some(class) = class.filter(|_| rank(resolver, given).is_some()) else {
        return Some(rank_points + u32::from(wanted.is_known() && wanted == given));
    };
    let (distance, view) = resolver.view_as(given, class)?;
    Some(rank_points + 1 + u32::from(distance == 0) + u32::from(view.parts() == wanted.parts()))
}
