//! The query language. `syntax` reads a query, `plan` joins it with the saved queries that it uses
//! and orders it, `lint` finds what cannot match, and `exec` runs it on a snapshot.

mod arguments;
mod exec;
mod folder;
mod glob;
mod inheritance;
mod library;
mod lint;
pub mod naming;
mod needs;
mod plan;
mod syntax;

pub use arguments::Argument;
pub use exec::supervisor::{Limits, Supervisor};
pub use exec::worker::{self, Worker};
pub use exec::{Answer, Context, Wanted};
pub use folder::{PROJECT_FOLDER, QueryFolder};
pub use glob::Glob;
pub use library::Library;
pub use needs::Needs;
pub use syntax::{ParamType, Query, Severity};
