//! The facts of all files to the edges between them. Pure.
//!
//! `db` loads facts and tables on demand, and notes who reads them. `update` runs the jobs that are
//! due. Each has a `Resolver` of its own, which evaluates names and types on demand. No result passes
//! from one resolver to another, so the edges do not depend on the order in which files are resolved.
//!
//! `names`, `types`, `calls`, `implicit` and `edges` each add methods to the `Resolver`, which may call
//! each other. They share the plain types of `ty`, `invocation` and `output`, and call the hooks in `lang`.

mod calls;
mod conditions;
mod db;
mod edges;
mod entries;
mod flow;
mod format;
mod implicit;
mod includes;
mod invocation;
mod lang;
mod names;
mod output;
pub mod partial;
mod pasting;
mod resolver;
mod strings;
mod ty;
mod types;
mod update;
pub mod wiring;

pub use db::{
    FileId, FileKey, FileOrigin, Files, Host, Program, RecordKey, Records, Source, digest,
};
pub use flow::code;
pub use output::{Edges, EntityRef, Flow, SymbolRef};
pub use update::{Changes, Edit, Resolved, inspect, update};
