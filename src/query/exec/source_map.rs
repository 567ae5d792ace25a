//! Leads from an error in the engine's script back to the text of the query.

use crate::engine::EngineError;
use crate::error::Error;
use crate::query::syntax::{Span, hints};

pub struct SourceMap {
    /// Where an error points if the engine names no place.
    fallback: Span,
    /// The byte at which each stretch of the script starts, and what it was made from.
    stretches: Vec<(usize, Span)>,
}

impl SourceMap {
    pub fn new(fallback: Span) -> Self {
        Self { fallback, stretches: Vec::new() }
    }

    /// Stretches must be added in the order of the script.
    pub fn add(&mut self, start: usize, origin: &Span) {
        self.stretches.push((start, origin.clone()));
    }

    pub fn locate(&self, error: EngineError) -> Error {
        if let Some(message) = assertion_message(&error) {
            return Error::Query(message);
        }
        let span =
            error.at.and_then(|at| self.span_at(at)).unwrap_or_else(|| self.fallback.clone());
        match hints::engine_help(&error, span.text()) {
            Some(help) => span.error_with_help(error.message, help),
            None => span.error(error.message),
        }
    }

    fn span_at(&self, at: usize) -> Option<Span> {
        let started = self.stretches.partition_point(|&(start, _)| start <= at);
        let (start, mut span) = self.stretches[..started].last()?.clone();
        let within = span.range.start + at - start;
        if within < span.range.end && span.source.text.is_char_boundary(within) {
            span.range.start = within;
        }
        Some(span)
    }
}

/// The engine shows a failed `assert` as the list of its arguments.
fn assertion_message(error: &EngineError) -> Option<String> {
    let quoted =
        error.help.as_ref()?.strip_prefix("assertion failed: [false, ")?.strip_suffix(']')?;
    serde_json::from_str(quoted).ok()
}
