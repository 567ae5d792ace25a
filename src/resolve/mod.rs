//! The facts of all files to the edges between them. Pure, and the same code for every language.
//!
//! A [`Program`] indexes the facts once. Each file is then resolved by a `Resolver` of its own,
//! which evaluates names and types on demand. No result passes from one file's resolver to
//! another's, so the edges do not depend on the order in which files are resolved.

mod arrays;
mod attach;
mod calls;
mod details;
mod dynamic;
mod edges;
mod expected;
mod extensions;
mod fit;
mod generics;
mod hierarchy;
mod imports;
mod inputs;
mod layers;
mod loads;
mod lookup;
mod members;
mod overloads;
mod passing;
mod procedures;
mod program;
mod prototypes;
mod resolver;
mod spaces;
mod types;
mod values;
mod variables;
mod written;

pub use edges::{Edges, SymbolRef};
pub use inputs::{Bucket, digest};
pub use program::{FileId, Program, Source};
