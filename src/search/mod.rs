//! From a question, a bug report or a stack trace to the symbols that it is about.
//!
//! Nothing here runs until a question needs it, so an index never waits for the words or the model.

mod bm25;
mod clues;
mod download;
mod index;
mod language;
mod model;
mod pooling;
mod query;
mod rank;
mod signals;
mod spellings;
mod synonyms;
pub mod trace;
pub mod words;

pub use index::{Prose, Searcher, Sources};
pub use model::{Model, Need, Vector, claim_folder, cosine, restore_environment};
pub use query::{MAX_REQUEST_BYTES, Query};
pub use rank::{Found, Hit, Request, describe, texts};
pub use signals::Signals;

/// Is told what is being done, how much of it has been, and how much there is.
pub type Listener<'a> = &'a (dyn Fn(&str, usize, usize) + Sync);
