//! Which overloads a call of C++ can mean at all: those that it sees, and whose template it fills in.

use super::cpp;
use crate::extract::facts::{Def, DefId, ExprId, Facts, Flags, Form, Kind};
use crate::resolve::db::{DefRef, ExprRef, MAX_OVERLOADS, Program};
use crate::resolve::includes::is_header;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, Candidates, NameUse};

/// Leaves the candidates as they are where a rule would rule out all.
pub fn viable(
    resolver: &mut Resolver,
    call: ExprRef,
    candidates: &[Candidate],
    written: usize,
) -> Candidates {
    let program = resolver.program;
    let mut viable = Candidates::from(candidates);
    if viable.len() == 1 {
        return viable;
    }
    let included = cpp::includes(resolver, call.file);
    let is_near = |it: &Candidate| it.def.file == call.file || included.has(program, it.def.file);
    // A source may have the body of a prototype that is seen.
    if viable.iter().any(is_near) {
        viable.retain(|it| is_near(it) || it.layer.is_known() || !is_header(&program[it.def.file]));
    }
    let starts_with_value = first_argument_is_value(resolver, call);
    let is_filled = |it: &Candidate| {
        can_fill_template(program, it.def, written)
            && (!starts_with_value || takes_value(program, it.def))
    };
    if viable.iter().any(|it| is_filled(it) && program[it.def].owner.is_none()) {
        // The defaults of a method that is defined outside its class stand at its prototype.
        viable.retain(|it| is_filled(it) || program[it.def].owner.is_some());
    }
    viable
}

/// A constraint is not evaluated. So the plain overloads that take the arguments are as likely as a
/// constrained template that fits them better.
pub fn note_plain_rivals(
    resolver: &mut Resolver,
    call: ExprRef,
    chosen: Candidate,
    all: &[Candidate],
) {
    if !resolver.has_flag(chosen.def, Flags::CONSTRAINED) {
        return;
    }
    let is_rival = |other: &Candidate| {
        !resolver.has_flag(other.def, Flags::CONSTRAINED)
            && resolver.body_of(other.def) != resolver.body_of(chosen.def)
            && resolver.accepts(*other, call)
    };
    let rivals: Candidates = all.iter().take(MAX_OVERLOADS).copied().filter(is_rival).collect();
    let others = resolver.memo.alternatives.entry(call).or_default();
    others.is_open |= !rivals.is_empty();
    others.twins.extend(rivals);
}

/// Whether the first template argument that a call writes is known to be no type.
fn first_argument_is_value(resolver: &mut Resolver, call: ExprRef) -> bool {
    let program = resolver.program;
    let facts = &*program[call.file].facts;
    let Form::Call { callee, .. } = facts[call.id].form else { return false };
    let Form::Generic { arguments, .. } = facts[callee].form else { return false };
    let Some(&first) = facts.list(arguments).first() else { return false };
    match facts[first].form {
        Form::Name(_) => {
            let found = resolver.meanings(call.with(first), NameUse::Value)[0];
            resolver.types.likeliest(found).is_some_and(|named| {
                let Def { kind, flags, .. } = program[named.def];
                kind.is_variable() || kind == Kind::Variant || flags.contains(Flags::READ_ONLY)
            })
        }
        form => matches!(form, Form::Literal { .. }),
    }
}

fn takes_value(program: &Program, function: DefRef) -> bool {
    let first = program.body(function).and_then(|body| body.type_parameters.first());
    first.is_some_and(|&id| program[function.with(id)].flags.contains(Flags::READ_ONLY))
}

/// Whether each template parameter is among the `written` first, has a default, or can be deduced.
fn can_fill_template(program: &Program, function: DefRef, written: usize) -> bool {
    let facts = &*program[function.file].facts;
    let Some(body) = program.body(function).filter(|_| !program.is_prelude(function.file)) else {
        return true;
    };
    let is_known = |&id: &DefId| {
        let mut types = body.parameters.iter().map(|&parameter| facts[parameter].ty);
        facts[id].flags.contains(Flags::OPTIONAL)
            || types.any(|ty| ty.is_none_or(|ty| may_name(facts, ty, id)))
    };
    (written == 0 || !body.type_parameters.is_empty())
        && body.type_parameters.iter().skip(written).all(is_known)
}

/// Whether a written type may have a template parameter in it.
fn may_name(facts: &Facts, ty: ExprId, parameter: DefId) -> bool {
    let has = |inner: ExprId| may_name(facts, inner, parameter);
    match facts[ty].form {
        Form::Name(name) => name == facts[parameter].name,
        Form::Member { object, .. } => has(object),
        Form::Generic { base, arguments } => {
            has(base) || facts.list(arguments).iter().copied().any(has)
        }
        _ => true,
    }
}
