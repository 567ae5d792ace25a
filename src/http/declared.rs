//! What the rules of the frameworks say, as the rows of the program's own queries.

use serde::Deserialize;

use super::model::Client;
use super::places::{BaseSource, Sources};

/// A row of `client_calls`, with the place of its site.
#[derive(Debug, Deserialize)]
pub struct ClientCall {
    pub site: i64,
    pub client: Client,
    pub method: Sources,
    pub url: Sources,
    pub base: BaseSource,
    pub caller: i64,
    pub file: String,
    pub line: u32,
    /// It is a call of one of the project's functions.
    pub is_resolved: bool,
}

/// A row of `http-hints`.
#[derive(Debug, Deserialize)]
pub struct Hint {
    pub topic: Topic,
    pub symbol: Option<i64>,
    pub method: String,
    pub text: String,
    pub file: String,
    pub line: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    /// The symbol makes a request for the URL in `text`.
    Declared,
    /// It may make one.
    Hidden,
    /// It starts a server.
    Listener,
    /// The route on this line has the name in `text`.
    RouteName,
    /// Of the routes in this file, the first that fits is taken.
    Ordered,
    /// This file is in the package whose manifest is in `text`.
    Package,
    /// The routes in the folder `file` may be served under the prefix in `text`.
    BasePath,
    /// They are, and their paths start with it.
    ListedBasePath,
    /// There are routes below the prefix in `text` that are not known.
    UnreadRoutes,
    /// This file imports a web framework whose routes are not read.
    UnreadFramework,
}

#[derive(Debug, Default)]
pub struct Declared {
    pub calls: Vec<ClientCall>,
    pub hints: Vec<Hint>,
}

impl Declared {
    pub fn about(&self, topic: Topic) -> impl Iterator<Item = &Hint> {
        self.hints.iter().filter(move |hint| hint.topic == topic)
    }

    /// The symbols that start a server.
    pub fn listeners(&self) -> Vec<i64> {
        self.about(Topic::Listener).filter_map(|hint| hint.symbol).collect()
    }
}
