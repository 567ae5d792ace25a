//! C++: the operators, conversions, constructors and destructors that run without a written call.
//!
//! Types leave out pointers, whose operators are not those of their class. So an operand counts only
//! where its declaration shows that it is an object.

use super::cpp;
use crate::extract::facts::{CallStyle, Def, Flags, Form, Kind};
use crate::resolve::db::{DefRef, ExprRef, Word};
use crate::resolve::invocation::{Invocation, Target};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, Found, NameUse, Ty};

/// The names that the query gives to what has no one name.
const DESTRUCTOR: &str = "~";
const TRUTH: &str = "operator bool";
/// Bounds a chain of variables that are each `auto`, or of aliases.
const MAX_STEPS: u32 = 8;

/// What the implicit `call` of `name` on `object` runs.
pub fn target(
    resolver: &mut Resolver,
    call: ExprRef,
    object: ExprRef,
    name: &str,
) -> Option<Candidate> {
    if name == DESTRUCTOR {
        return destructor(resolver, object);
    }
    // Since C++20 a comparison that a class lacks is made of another.
    let rewritten = match name {
        "operator!=" => Some("operator=="),
        "operator<" | "operator<=" | "operator>" | "operator>=" => Some("operator<=>"),
        _ => None,
    };
    [name].into_iter().chain(rewritten).find_map(|name| operator(resolver, call, object, name))
}

/// `object` is what is deleted, or stands for a variable by its type.
fn destructor(resolver: &mut Resolver, object: ExprRef) -> Option<Candidate> {
    let ty = resolver.value(object);
    let class = ty.class_def().filter(|_| resolver.is_project_instance(ty))?;
    let name = format!("~{}", resolver.program.word_of(class).text);
    let destructor = resolver.special_method(None, ty, &name)?;
    match resolver.program[object].form {
        // A variable's class is known exactly.
        Form::Cast(ty) => {
            names_class(resolver, object.with(ty), MAX_STEPS).then(|| destructor.def.into())
        }
        _ => Some(destructor),
    }
}

/// Whether a variable of the written type `ty`, which is `class`, runs a constructor of the project's.
pub fn has_constructor(resolver: &mut Resolver, ty: ExprRef, class: Ty) -> bool {
    !resolver.constructors(class.instance()).is_empty() && names_class(resolver, ty, MAX_STEPS)
}

fn operator(
    resolver: &mut Resolver,
    call: ExprRef,
    object: ExprRef,
    name: &str,
) -> Option<Candidate> {
    if name != TRUTH && !resolver.is_defined_anywhere(name) {
        return None;
    }
    let ty = resolver.value(object);
    if resolver.is_project_instance(ty) {
        if !is_object(resolver, object, MAX_STEPS) {
            return None;
        }
        if name == TRUTH {
            let mut methods = resolver.all_methods(ty).into_iter();
            return methods.find(|it| resolver.program.word_of(it.def).text.starts_with(TRUTH));
        }
        if let Some(method) = resolver.special_method(Some(call), ty, name) {
            return Some(method);
        }
    }
    let function = resolver.operator_function(call, ty, name)?;
    let Form::Call { arguments, .. } = resolver.program[call].form else { return None };
    let arguments = resolver.program[call.file].facts.list(arguments);
    let are_objects = arguments.iter().all(|&argument| {
        let ty = resolver.value(call.with(argument));
        !resolver.is_project_instance(ty) || is_object(resolver, call.with(argument), MAX_STEPS)
    });
    are_objects.then_some(function)
}

/// Whether `expr` is known to be an object or a reference to one, and not a pointer or an array.
fn is_object(resolver: &mut Resolver, expr: ExprRef, steps: u32) -> bool {
    let program = resolver.program;
    let Some(steps) = steps.checked_sub(1) else { return false };
    match program[expr].form {
        Form::Name(_) | Form::Member { .. } => {
            let found = resolver.meanings(expr, NameUse::Value)[0];
            let named = resolver.types.likeliest(found);
            named.is_some_and(|named| declares_object(resolver, named.def, steps))
        }
        Form::Call { style: CallStyle::New, .. } => false,
        Form::Call { .. } => match resolver.invocations(expr).first().map(|it| &it.target) {
            Some(Target::Def { chosen, .. }) => declares_object(resolver, chosen.def, steps),
            _ => false,
        },
        Form::Via { object, method, .. } => {
            let word = program[expr.file].word(method);
            if cpp::is_pointer(resolver, expr.with(object)) {
                return word.text == "operator*"
                    && points_to_object(resolver, expr.with(object), steps);
            }
            let ty = resolver.value(expr.with(object));
            let found = resolver.member(ty, word, NameUse::Callable, resolver.file);
            let method = resolver.types.likeliest(found);
            word.text != "operator&"
                && method.is_some_and(|method| declares_object(resolver, method.def, steps))
        }
        _ => false,
    }
}

/// Whether what `pointer` points to is known to be no pointer in turn.
fn points_to_object(resolver: &mut Resolver, pointer: ExprRef, steps: u32) -> bool {
    if matches!(resolver.program[pointer].form, Form::This) {
        return true;
    }
    let found = resolver.meanings(pointer, NameUse::Value)[0];
    let Some(Candidate { def, .. }) = resolver.types.likeliest(found) else { return false };
    let Def { flags, ty, .. } = resolver.program[def];
    !flags.contains(Flags::INDIRECT)
        && ty.is_some_and(|ty| names_class(resolver, def.with(ty), steps))
}

/// Whether a variable, a function's result or a type is a class. A template's argument may be a pointer.
fn declares_object(resolver: &mut Resolver, def: DefRef, steps: u32) -> bool {
    let program = resolver.program;
    let Def { kind, flags, ty, value, .. } = program[def];
    if kind.is_class_like() || flags.contains(Flags::POINTER) || kind == Kind::TypeParameter {
        return kind.is_class_like();
    }
    let written =
        ty.map(|ty| def.with(ty)).filter(|&ty| !matches!(program[ty].form, Form::Unknown));
    match (written, value, steps.checked_sub(1)) {
        (Some(ty), _, Some(steps)) => names_class(resolver, ty, steps),
        (None, Some(value), _) => is_object(resolver, def.with(value), steps),
        _ => false,
    }
}

fn names_class(resolver: &mut Resolver, ty: ExprRef, steps: u32) -> bool {
    let found = resolver.meanings(ty, NameUse::Type)[0];
    let named = resolver.types.likeliest(found);
    named.is_some_and(|named| declares_object(resolver, named.def, steps))
}

/// What has a name in the namespaces around `class`, where its operators are looked for.
pub fn around_class(resolver: &mut Resolver, class: DefRef, word: Word) -> Vec<Found> {
    let program = resolver.program;
    let home = &program[class.file];
    let namespaces =
        home.facts.outward(program[class].scope).filter_map(|it| home.namespaces.get(&it));
    let file = resolver.file;
    namespaces
        .map(|&namespace| resolver.in_namespace(namespace, word, NameUse::Callable, file))
        .collect()
}

/// The class whose constructor a library's function passes its arguments on to.
pub fn constructed_in_place(
    resolver: &mut Resolver,
    call: ExprRef,
    invocation: &Invocation,
) -> Option<Candidate> {
    let program = resolver.program;
    if matches!(invocation.target, Target::Def { chosen, .. } if !program.is_prelude(chosen.def.file))
    {
        return None;
    }
    let Form::Call { callee, .. } = program[call].form else { return None };
    let made = match program[call.with(callee)].form {
        Form::Generic { base, arguments } => {
            let (Form::Name(name) | Form::Member { name, .. }) = program[call.with(base)].form
            else {
                return None;
            };
            let makes = is_maker(program[call.file].word(name).text);
            *makes.then(|| resolver.types_of(call, arguments))?.first()?
        }
        Form::Member { object, name, .. } => {
            emplaced(resolver, call, call.with(object), program[call.file].word(name).text)?
        }
        _ => return None,
    };
    let class = made.class_def().filter(|&class| program[class].kind == Kind::Class)?;
    Some(class.into())
}

fn is_maker(name: &str) -> bool {
    matches!(
        name.trim_end_matches("_for_overwrite"),
        "allocate_shared"
            | "emplace"
            | "make_any"
            | "make_optional"
            | "make_shared"
            | "make_unique"
    )
}

/// The type of the item that `container.method(...)` makes.
fn emplaced(
    resolver: &mut Resolver,
    call: ExprRef,
    container: ExprRef,
    method: &str,
) -> Option<Ty> {
    let skipped = match method {
        "emplace" | "emplace_back" | "emplace_front" => 0,
        "try_emplace" | "emplace_after" | "emplace_hint" => 1,
        _ => return None,
    };
    let container = resolver.value(container);
    let name = resolver.library_name(container).filter(|_| container.nominal().is_some())?;
    let is_map = name.ends_with("map");
    let takes_position = method == "emplace" && matches!(&*name, "vector" | "deque" | "list");
    let skipped = match method {
        "try_emplace" => skipped,
        _ => skipped + usize::from(is_map || takes_position),
    };
    let item = resolver.types.part(container, usize::from(is_map));
    // One argument may be a pointer for a container of pointers, or an item to copy.
    match *resolver.arguments(call).get(skipped..)? {
        [only] if resolver.library_name(only.ty).is_none() => {
            let is_other = resolver.is_project_instance(only.ty)
                && resolver.view_as(only.ty, item.class_def()?).is_none();
            is_other.then_some(item)
        }
        [only] => cpp::has_converting_constructor(resolver, item, only.ty).then_some(item),
        _ => Some(item),
    }
}
