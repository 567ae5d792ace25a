//! Swift: the labels of parameters are part of a function's name, and `_` stands for none.

use crate::extract::facts::Flags;
use crate::resolve::db::{DefRef, Program};
use crate::resolve::invocation::Argument;

pub fn same_labels(program: &Program, a: DefRef, b: DefRef) -> bool {
    let labels = |function: DefRef| {
        program.parameters(function).iter().map(move |&id| program.word_of(function.with(id)).key)
    };
    labels(a).eq(labels(b))
}

/// The parameter that takes the argument at `position`, which has no label.
pub fn unlabelled_parameter(
    program: &Program,
    mut parameters: impl DoubleEndedIterator<Item = DefRef> + Clone,
    arguments: &[Argument],
    position: usize,
) -> Option<DefRef> {
    if arguments[position].is_trailing {
        // With several trailing closures, the first goes to the last parameter that is left.
        return parameters.nth_back(arguments.len() - 1 - position);
    }
    let earlier = arguments[..position].iter().filter(|other| other.keyword.is_none()).count();
    let is_unlabelled = |def: &DefRef| matches!(program.word_of(*def).text, "_" | "");
    let unlabelled = parameters.clone().filter(is_unlabelled).nth(earlier);
    unlabelled.or_else(|| parameters.find(|&def| program[def].flags.contains(Flags::VARIADIC)))
}
