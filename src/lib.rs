//! codalog turns a source tree into relations, and answers Datalog over them.
//!
//! ```no_run
//! use codalog::{Project, Query, Root};
//!
//! # fn main() -> codalog::Result<()> {
//! let project = Project::open(Root::at(".".as_ref())?)?;
//! let query = Query::parse("example", "?[name] := *symbol{name, kind: 'class'}")?;
//! for row in project.now()?.ask(&query, &[])?.table.rows {
//!     println!("{}", row[0]);
//! }
//! # Ok(())
//! # }
//! ```
//!
//! [`analyze_str`] reads one text without an index. `docs/architecture.md` is the map of the modules.

mod agent;
mod analysis;
mod cancel;
mod cli;
mod engine;
mod error;
mod extract;
mod flow;
#[cfg(test)]
mod fuzz;
mod http;
mod index;
mod journal;
mod lang;
mod logging;
mod mcp;
mod memory;
mod query;
mod reach;
mod render;
mod resolve;
mod search;
mod settings;
mod source;
mod store;
mod web;

pub use agent::compat::aptu::library::{AnalyzeError, FileAnalysisOutput, analyze_str};
pub use analysis::outline::{
    CallInfo, ClassInfo, FunctionInfo, ImportInfo, ReferenceInfo, SemanticAnalysis,
};
pub use analysis::{Analysis, Doubt, Project, Report};
pub use cli::main;
pub use error::{Error, Result};
#[doc(hidden)]
pub use memory::Allocator;
pub use query::{Argument, Query, Worker};
pub use search::claim_folder as claim_model_folder;
pub use source::Root;
pub use store::{Table, Value};

/// The grammar that a file is parsed with, by its extension. The benchmark's floor uses it.
#[doc(hidden)]
pub fn grammar_of(path: &str) -> Option<tree_sitter::Language> {
    lang::Language::of(path).map(lang::Language::grammar)
}
