//! Ruby: classes that are opened again, `new`, and the receiver of a bare name.

use crate::extract::facts::{Form, Kind, Symbol};
use crate::resolve::db::{DefRef, ExprRef, Program, ScopeRef, Table, Unit, Word, digest};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Found, NameUse, Ty};

/// The blocks that open a class of this name, the first first. What holds a class is opened again
/// too, so only their full names tell its parts.
pub fn openings(program: &Program, class: DefRef) -> impl Iterator<Item = DefRef> {
    let unit = program.unit(class.file);
    let table = program[class].symbol.map(|symbol| openings_table(unit, &unit.facts[symbol]));
    table.into_iter().flat_map(|table| program.defs(table))
}

pub fn openings_table(unit: &Unit, class: &Symbol) -> Table {
    Table::Openings(unit.family, digest(&unit.facts.texts[class.qualified]))
}

/// `Class.new` constructs, unless the class has a method of that name.
pub fn constructed_class(resolver: &mut Resolver, callee: ExprRef, found: Found) -> Option<Ty> {
    let Form::Member { object, name, .. } = resolver.program[callee].form else { return None };
    let is_new = resolver.program[callee.file].word(name).text == "new";
    (is_new && found.defined().is_none()).then(|| resolver.value(callee.with(object)))
}

/// A method that a bare name finds is always one of `self`, never of a class further out.
pub fn on_receiver(
    resolver: &mut Resolver,
    found: Found,
    scope: ScopeRef,
    word: Word,
    used_as: NameUse,
) -> Found {
    match resolver.types.likeliest(found) {
        Some(method) if resolver.program[method.def].kind == Kind::Method => {
            let receiver = resolver.receiver_at(scope);
            resolver.member(receiver, word, used_as, scope.file)
        }
        _ => found,
    }
}
