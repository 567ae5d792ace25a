//! Fortran: arrays, generic procedures, and modules.

mod arrays;
mod modules;
mod procedures;

pub use arrays::{across_arguments, across_object, element, promoted, shaped_like};
pub use modules::{
    declare_conditional_uses, in_separate_interface, included_type, separate_body, twins_by_build,
    twins_by_use, withholds,
};
pub use procedures::{call_or_subscript, specifics};
