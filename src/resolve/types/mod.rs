//! The type of an expression, of a variable and of what is written as a type.

mod expected;
mod generics;
mod layers;
mod options;
mod values;
mod variables;
mod written;
