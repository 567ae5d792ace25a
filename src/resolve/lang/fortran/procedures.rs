//! Fortran's calls: `f(x)` may be an element of an array, and one name may stand for procedures of
//! other names.

use rustc_hash::FxHashSet;
use smallvec::smallvec;

use super::arrays::{across_object, agreement, is_array, subscripted};
use super::modules::gather;
use crate::extract::facts::{CallStyle, Def, Flags, Form, Kind};
use crate::resolve::db::{DefRef, ExprRef, NamespaceId, Program};
use crate::resolve::invocation::{Argument, Invocation, Target};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{AT_END, Candidate, Candidates, Found, NameUse, Ty};

/// A generic binding names bindings, and those name procedures.
const MAX_FORWARDS: usize = 2;
/// The prelude's class of a pointer to a procedure.
const PROCEDURE: &str = "$procedure";

/// One of the procedures that a generic stands for, and how well a call suits it.
struct Specific {
    procedure: Candidate,
    /// What declares its parameters.
    interface: Candidate,
    score: Score,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    /// There is none if an argument is known not to fit.
    agreement: Option<u32>,
    takes_arguments: bool,
}

/// `f(x)` is a call, unless `f` is a variable that can be indexed.
pub fn call_or_subscript(
    resolver: &mut Resolver,
    call: ExprRef,
    callee: ExprRef,
    found: Found,
) -> Invocation {
    let has_range = resolver.arguments(call).iter().any(|argument| argument.is_spread);
    let ty = resolver.value_of(found);
    match resolver.variable_among(found) {
        Some(variable) => call_variable(resolver, call, callee, variable, ty, has_range),
        None if has_range => Invocation::new(Target::Element, Ty::Unknown),
        None => {
            let invocation = call_procedure(resolver, call, callee, ty);
            unless_bodiless(resolver, invocation)
        }
    }
}

fn call_variable(
    resolver: &mut Resolver,
    call: ExprRef,
    callee: ExprRef,
    variable: Candidate,
    ty: Ty,
    has_range: bool,
) -> Invocation {
    let program = resolver.program;
    let Def { kind, value, .. } = program[variable.def];
    let builtin = ty.class_def().filter(|class| program.is_prelude(class.file));
    let is_procedure_pointer =
        builtin.is_some_and(|class| program.word_of(class).text == PROCEDURE);
    let is_element = has_range || is_array(resolver, ty);
    let invocation = if is_procedure_pointer {
        Invocation::new(Target::Unknown, Ty::Unknown)
    } else if !is_element && kind == Kind::Parameter {
        Invocation::new(Target::Unknown, ty)
    } else if !is_element && builtin.is_some() && kind == Kind::Variable && value.is_none() {
        return Invocation::new(external_function(resolver, variable.def), ty);
    } else {
        let element = subscripted(resolver, call, ty);
        Invocation::new(Target::Element, across_object(resolver, callee, element))
    };
    Invocation { variable: Some(variable), ..invocation }
}

/// `real f` gives the result of a function that is defined elsewhere.
fn external_function(resolver: &mut Resolver, declaration: DefRef) -> Target {
    let word = resolver.program.word_of(declaration);
    let root = NamespaceId::root(resolver.family);
    let found = resolver.in_namespace(root, word, NameUse::Callable, declaration.file);
    match resolver.value_of(found) {
        Ty::Callable(defs) => Target::only(resolver.types.first(defs)),
        _ => Target::External(resolver.types.label(word.text)),
    }
}

/// An interface whose body no file holds describes a library's procedure.
fn unless_bodiless(resolver: &mut Resolver, mut invocation: Invocation) -> Invocation {
    if let Target::Def { chosen: Candidate { def, .. }, ref rivals } = invocation.target
        && rivals.is_empty()
        && resolver.program[def].flags & (Flags::EXTERN | Flags::SEPARATE) == Flags::EXTERN
        && resolver.body_of(def) == def
    {
        invocation.target =
            Target::External(resolver.types.label(resolver.program.word_of(def).text));
    }
    invocation
}

fn call_procedure(
    resolver: &mut Resolver,
    call: ExprRef,
    callee: ExprRef,
    named: Ty,
) -> Invocation {
    let (generics, fallback) = generics(resolver, callee, named);
    let procedures = specifics(resolver, &generics);
    let arguments = resolver.arguments(call);
    let mut scored: Vec<Specific> = procedures
        .iter()
        .map(|&procedure| score_specific(resolver, procedure, &arguments))
        .collect();
    let best = scored.iter().map(|specific| specific.score).max();
    scored.retain(|specific| Some(specific.score) == best);
    match scored.split_first() {
        Some((first, rivals)) if first.score.agreement.is_some() || !fallback.is_known() => {
            let interface = Ty::Callable(resolver.types.overloads(&[first.interface]));
            let invocation = resolver.invoke(call, callee, interface, CallStyle::Plain);
            let rivals = rivals.iter().map(|rival| rival.procedure).collect();
            Invocation { target: Target::Def { chosen: first.procedure, rivals }, ..invocation }
        }
        _ => resolver.invoke(call, callee, fallback, CallStyle::Plain),
    }
}

fn score_specific(
    resolver: &mut Resolver,
    procedure: Candidate,
    arguments: &[Argument],
) -> Specific {
    let interface = interface_of(resolver, procedure);
    let is_elemental = resolver.has_flag(interface.def, Flags::ELEMENTAL);
    let takes_arguments = resolver.takes(interface, arguments);
    let mut sum = takes_arguments.then_some(0);
    for (argument, parameter) in arguments.iter().zip(resolver.assign(interface, arguments)) {
        let parameter = parameter.map_or(Ty::Unknown, |def| resolver.parameter_type(def));
        let points = agreement(resolver, parameter, argument.ty, is_elemental);
        sum = sum.zip(points).map(|(sum, points)| sum + points);
    }
    Specific { procedure, interface, score: Score { agreement: sum, takes_arguments } }
}

/// Every generic that adds to the name which is called, and what it means if none of them fits.
fn generics(resolver: &mut Resolver, callee: ExprRef, named: Ty) -> (Candidates, Ty) {
    let program = resolver.program;
    if let Ty::Callable(defs) = named {
        let first = resolver.types.first(defs);
        if program.is_prelude(first.def.file) {
            return (Candidates::new(), named);
        }
        if !resolver.types.candidates(defs).iter().any(|found| is_forward(program, found)) {
            // Of several external procedures with one name, the nearest is meant.
            return (Candidates::new(), Ty::Callable(resolver.types.overloads(&[first])));
        }
        if program[first.def].kind == Kind::Method {
            return (merged_bindings(resolver, first), Ty::Unknown);
        }
    }
    let (Form::Name(name), Ty::Callable(_) | Ty::Class(..)) = (program[callee].form, named) else {
        return (Candidates::new(), named);
    };
    let unit = &program[callee.file];
    let word = unit.word(name);
    let mut seen = FxHashSet::default();
    let mut generics = Candidates::new();
    let variant = unit.facts.preprocessed.condition_at(program[callee].at).variant();
    let includers = resolver.includers_around(callee.with(variant)).into_iter();
    let included_at =
        includers.map(|include| include.with(program[include.file].facts[include.id].scope));
    for start in [callee.with(program[callee].scope)].into_iter().chain(included_at) {
        for scope in program[start.file].facts.outward(start.id) {
            gather(resolver, start.with(scope), word, &mut seen, &mut generics);
        }
    }
    // A generic can share its name with a type, or extend an intrinsic.
    let fallback = match generics.iter().copied().find(|found| !is_forward(program, found)) {
        Some(class) => resolver.types.found(&[class]),
        None => resolver.in_prelude(word, NameUse::Callable),
    };
    generics.retain(|found| is_forward(program, found));
    (generics, resolver.value_of(fallback))
}

fn is_forward(program: &Program, candidate: &Candidate) -> bool {
    program[candidate.def].flags.contains(Flags::FORWARD)
}

/// A binding, and if it is generic its namesakes in the type's ancestors, to which it adds.
fn merged_bindings(resolver: &mut Resolver, binding: Candidate) -> Candidates {
    if !resolver.has_flag(binding.def, Flags::GENERIC_BINDING) {
        return smallvec![binding];
    }
    let word = resolver.program.word_of(binding.def);
    let mut bindings = Candidates::new();
    for &layer in resolver.layers(binding.layer).iter() {
        if let Found::Defs(defs) =
            resolver.search(binding.receiver, &[layer], word, NameUse::Callable)
        {
            bindings.extend_from_slice(&resolver.types.candidates(defs));
        }
    }
    bindings
}

/// Replaces each generic and binding by the procedures that it stands for. A deferred binding
/// has none, and stays.
pub fn specifics(resolver: &mut Resolver, candidates: &[Candidate]) -> Candidates {
    forwarded(resolver, candidates, 0)
}

fn forwarded(resolver: &mut Resolver, candidates: &[Candidate], depth: usize) -> Candidates {
    let mut procedures = Candidates::new();
    for &candidate in candidates {
        let flags = resolver.program[candidate.def].flags;
        if !flags.contains(Flags::FORWARD) || flags.contains(Flags::ABSTRACT) {
            procedures.push(candidate);
        } else if depth < MAX_FORWARDS {
            let named = named_by(resolver, candidate);
            for procedure in forwarded(resolver, &named, depth + 1) {
                if procedures.iter().all(|other| other.def != procedure.def) {
                    procedures.push(procedure);
                }
            }
        }
    }
    procedures
}

/// What has the parameters and the result of a procedure: for a deferred binding, its interface.
fn interface_of(resolver: &mut Resolver, procedure: Candidate) -> Candidate {
    if !is_forward(resolver.program, &procedure) {
        return procedure;
    }
    named_by(resolver, procedure).first().copied().unwrap_or(procedure)
}

fn named_by(resolver: &mut Resolver, forward: Candidate) -> Candidates {
    let program = resolver.program;
    let unit = &program[forward.def.file];
    let Def { name, flags, value, scope, .. } = program[forward.def];
    let written = match value.map(|value| unit.facts[value].form) {
        Some(Form::Either(targets)) => unit.facts.list(targets),
        _ => &[],
    };
    let names = written.iter().filter_map(|&target| match unit.facts[target].form {
        Form::Name(name) => Some(name),
        _ => None,
    });
    let receiver = if flags.contains(Flags::STATIC) { Ty::Unknown } else { forward.receiver };
    let names_bindings = flags.contains(Flags::GENERIC_BINDING);
    let mut named = Candidates::new();
    // A binding that names no procedure stands for its namesake.
    for name in names.chain(written.is_empty().then_some(name)) {
        let word = unit.word(name);
        let found = if names_bindings {
            resolver.member(receiver, word, NameUse::Callable, resolver.file)
        } else {
            resolver.lookup(forward.def.with(scope), AT_END, word, NameUse::Callable)
        };
        let Found::Defs(found) = found else { continue };
        let is_meant = |other: &&Candidate| {
            let Def { kind, flags, .. } = program[other.def];
            kind.is_callable() && (names_bindings || !flags.contains(Flags::FORWARD))
        };
        let found = resolver.types.candidates(found);
        named.extend(found.iter().find(is_meant).map(|other| Candidate { receiver, ..*other }));
    }
    named
}
