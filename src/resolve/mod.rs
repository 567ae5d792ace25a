//! The facts of all files to the edges between them. Pure, and the same code for every language.
//!
//! `db` loads facts and tables on demand, and notes who reads them. `update` runs the jobs that are
//! due. Each has a `Resolver` of its own, which evaluates names and types on demand. No result passes
//! from one resolver to another, so the edges do not depend on the order in which files are resolved.

mod arrays;
mod attach;
mod calls;
mod db;
mod declarations;
mod details;
mod dynamic;
mod edges;
mod expected;
mod extensions;
mod fit;
mod generics;
mod hierarchy;
mod imports;
mod layers;
mod loads;
mod lookup;
mod members;
mod overloads;
mod passing;
mod procedures;
mod prototypes;
mod resolver;
mod types;
mod update;
mod values;
mod variables;
mod written;

pub use db::{
    FileId, FileKey, FileOrigin, Files, Host, Program, RecordKey, Records, Source, digest,
};
pub use edges::{Edges, SymbolRef};
pub use update::{Changes, Edit, Resolved, update};
