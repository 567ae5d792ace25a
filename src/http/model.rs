//! The requests of a project, each with the routes that it reaches.

use serde::{Deserialize, Serialize};

/// That of a route which takes all methods, and of a request whose method is not known.
pub const ANY_METHOD: &str = "ANY";

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traffic {
    pub endpoints: Vec<Endpoint>,
    pub requests: Vec<Request>,
    /// The symbols that start a server.
    pub listeners: Vec<i64>,
    /// A symbol, and one that a framework runs for it or hands to it.
    pub injections: Vec<(i64, i64)>,
}

/// A row of `endpoints`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Endpoint {
    pub method: String,
    pub path: String,
    /// The path as its framework spells it.
    pub written: String,
    pub handler: Option<i64>,
    pub file: String,
    pub line: u32,
    pub is_test: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Client {
    Network,
    /// It calls an application in its own process, as a framework's test client does.
    Test,
    /// The call only looks like a request.
    Apparent,
    /// A response that tells a client to make another request.
    Redirect,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Status {
    Matched,
    /// Which route it reaches depends on a part that is not known.
    Ambiguous,
    Unmatched,
    /// It fits no known route, and may be for one that is not read.
    Unread,
    /// Its host is another's.
    External,
    /// Nothing is known of its path.
    Unknown,
}

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Matched => "matched",
            Self::Ambiguous => "ambiguous",
            Self::Unmatched => "unmatched",
            Self::Unread => "unread",
            Self::External => "external",
            Self::Unknown => "unknown",
        }
    }
}

/// Routes, by their positions among the endpoints.
#[derive(Debug, Default, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Matches {
    pub sure: Vec<usize>,
    pub possible: Vec<usize>,
    /// The sure ones have a prefix that the URL lacks, or lack one that it has.
    pub is_inferred: bool,
    /// It may also reach any other route of its method.
    pub is_unbounded: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Request {
    pub file: String,
    pub line: u32,
    pub caller: i64,
    pub method: String,
    /// Without its query string. An unknown part stands as its name in braces.
    pub url: String,
    pub client: Client,
    pub status: Status,
    /// Otherwise it only may be made, and counts for nothing but what may run.
    pub is_stated: bool,
    pub matches: Matches,
}

impl Traffic {
    /// Those of tests do not count.
    pub fn has_routes(&self) -> bool {
        self.endpoints.iter().any(|endpoint| !endpoint.is_test)
    }
}

impl Request {
    pub fn is_matched(&self) -> bool {
        !self.matches.sure.is_empty()
    }

    pub fn into_possible(mut self) -> Self {
        self.is_stated = false;
        self.matches.possible.append(&mut self.matches.sure);
        self
    }
}
