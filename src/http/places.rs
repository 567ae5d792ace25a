//! Where a client's call has its method, its URL and its base URL, as `client_calls` lists them.

use serde::Deserialize;

use crate::resolve::partial::{Place, Start};

#[derive(Debug)]
pub enum Source {
    /// Written in capitals, as `GET` is. It stands for itself, if no place holds anything.
    Constant(String),
    At(Place),
    /// Written with a final `?`. It is passed over if what it holds is not known.
    IfKnown(Place),
}

impl Source {
    fn parse(word: &str) -> Self {
        if word.bytes().all(|it| it.is_ascii_uppercase()) {
            return Self::Constant(word.to_owned());
        }
        match word.strip_suffix('?') {
            Some(place) => Self::IfKnown(Place::parse(place)),
            None => Self::At(Place::parse(word)),
        }
    }
}

/// The first that holds something counts.
#[derive(Debug, Deserialize)]
#[serde(from = "String")]
pub struct Sources(pub Vec<Source>);

impl From<String> for Sources {
    fn from(words: String) -> Self {
        Self(words.split_ascii_whitespace().map(Source::parse).collect())
    }
}

impl Sources {
    /// The keyword, if this is one option of the receiver's that it need not have been made with.
    pub fn optional_keyword(&self) -> Option<&str> {
        match &self.0[..] {
            [Source::IfKnown(Place { start: Start::Receiver, keys })] => {
                keys.first().map(|it| &**it)
            }
            _ => None,
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(from = "String")]
pub enum BaseSource {
    /// The client has no base URL.
    Absent,
    /// It may have one that the code does not show.
    Hidden,
    Among(Sources),
}

impl From<String> for BaseSource {
    fn from(words: String) -> Self {
        match &*words {
            "" => Self::Absent,
            "*" => Self::Hidden,
            _ => Self::Among(words.into()),
        }
    }
}
