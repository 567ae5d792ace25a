//! What only one language has, or one family: a file of hooks for each.
//!
//! The shared code calls a hook under its language's name. It asks the rules of the file that the
//! hook concerns, which is not always the one being resolved: C includes headers that are read as
//! C++, and Java calls Kotlin.

pub mod angular;
pub mod auto_imports;
pub mod components;
pub mod cpp;
pub mod cpp_implicit;
pub mod csharp;
pub mod fortran;
pub mod go;
pub mod javascript;
pub mod jvm;
pub mod lombok;
pub mod python;
pub mod ruby;
pub mod rust;
pub mod swift;
pub mod templates;
