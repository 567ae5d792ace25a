//! What the rules of the frameworks say, as the rows of the program's own queries.

use serde::Deserialize;

use super::model::Client;

/// A row of `client_calls`, with the place of its site.
#[derive(Debug, Deserialize)]
pub struct ClientCall {
    pub site: i64,
    pub client: Client,
    /// These three list places in the call, of which the first that holds something counts.
    pub method: String,
    pub url: String,
    pub base: String,
    pub caller: i64,
    pub file: String,
    pub line: u32,
    /// It is a call of one of the project's functions.
    pub is_resolved: bool,
}

/// One of the rows of `declared_requests`, `hidden_requests` and `route_names`.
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
