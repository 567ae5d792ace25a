//! Fortran: arrays, generic procedures, and modules.

mod arrays;
mod modules;
mod procedures;

pub use arrays::{across_arguments, across_object, element, promoted, shaped_like};
pub use modules::{in_separate_interface, separate_body, withholds};
pub use procedures::{call_or_subscript, specifics};
