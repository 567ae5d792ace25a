//! Partial evaluation: the strings that one call is passed, given the calls that lead to it.
//!
//! `strings` gives every argument in the index one value, from constants alone. This runs when a
//! question is asked, for a few calls, and so can afford to enter functions, objects and instances,
//! and to keep each value that a choice may have.

mod calls;
mod chain;
mod collections;
mod evaluator;
mod library;
mod names;
mod pytest;
mod value;

pub use chain::{Call, Function, Place, Run, Runs, Start};
pub use evaluator::Evaluator;
pub use library::ROUTE_MARK;
pub use value::Text;
