//! Search by meaning: words, the embedding model, and the ranking that joins them with the graph.
//!
//! Nothing here runs until a question needs it, so an index never waits for the model.

mod bm25;
mod corpus;
mod download;
mod model;
mod pooling;
mod rank;
mod synonyms;
pub mod words;

use std::sync::Mutex;

pub use corpus::Prose;
pub use model::{Model, Need, Vector, claim_folder, cosine, restore_environment};
pub use rank::{Found, Hit, Request, describe};

/// Is told what is being done, how much of it has been, and how much there is.
pub type Listener<'a> = &'a (dyn Fn(&str, usize, usize) + Sync);

/// What one project's searches share.
#[derive(Default)]
pub struct Searcher {
    corpus: Mutex<corpus::Corpus>,
}

impl std::fmt::Debug for Searcher {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("Searcher")
    }
}
