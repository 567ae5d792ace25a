//! The conditions that a pattern puts on the text of what it captures.

use std::sync::OnceLock;

use regex::bytes::Regex;

use super::CaptureId;

pub struct Predicate {
    /// It must hold for each node that has this capture.
    pub capture: CaptureId,
    pub condition: Condition,
    pub is_negated: bool,
}

pub enum Condition {
    OneOf(Vec<String>),
    SameAs(CaptureId),
    Matches(LazyRegex),
}

/// A command that parses one file comes to few of a language's regexes.
pub struct LazyRegex {
    source: String,
    compiled: OnceLock<Option<Regex>>,
}

impl LazyRegex {
    pub fn new(source: String) -> Self {
        Self { source, compiled: OnceLock::new() }
    }

    /// One that is invalid matches nothing. tree-sitter reports it when it checks the queries.
    fn is_match(&self, text: &[u8]) -> bool {
        let regex = self.compiled.get_or_init(|| Regex::new(&self.source).ok());
        regex.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}

impl Predicate {
    /// `texts` gives those of the nodes that have a capture.
    pub fn holds<'t, Texts>(&self, texts: impl Fn(CaptureId) -> Texts) -> bool
    where
        Texts: Iterator<Item = &'t [u8]>,
    {
        texts(self.capture).all(|text| {
            let is_met = match &self.condition {
                Condition::OneOf(words) => words.iter().any(|word| word.as_bytes() == text),
                Condition::SameAs(other) => texts(*other).any(|other| other == text),
                Condition::Matches(regex) => regex.is_match(text),
            };
            is_met != self.is_negated
        })
    }
}
