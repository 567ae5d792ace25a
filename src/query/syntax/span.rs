//! Ranges of a query's text, and errors that point at them.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use unicode_width::UnicodeWidthStr;

use crate::error::Error;

/// Of a longer line, an error shows this many characters on each side of the fault.
const CONTEXT_CHARS: usize = 100;

#[derive(Debug)]
pub struct Source {
    /// A path, or a word for where the text came from.
    pub origin: String,
    pub text: String,
}

/// A range of a query's text. It also stands for the name that is written there.
#[derive(Debug, Clone)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Source {
    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        Span { source: self.clone(), range }
    }
}

impl Span {
    /// For a name that the planner adds, and no query has.
    pub fn word(text: &str) -> Self {
        Arc::new(Source { origin: "the plan".to_owned(), text: text.to_owned() })
            .span(0..text.len())
    }

    /// Its query and the line there.
    pub fn place(&self) -> String {
        let line = 1 + self.source.text[..self.range.start].matches('\n').count();
        format!("{}:{line}", self.source.origin)
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::Query(self.show(cause))
    }

    pub fn error_with_help(&self, cause: impl Display, help: impl Display) -> Error {
        Error::Query(format!("{}\nhelp: {help}", self.show(cause)))
    }

    fn show(&self, cause: impl Display) -> String {
        let Source { origin, text } = &*self.source;
        let (before, after) = text.split_at(self.range.start);
        let number = (1 + before.matches('\n').count()).to_string();
        let before: Vec<char> = before.chars().rev().take_while(|&c| c != '\n').collect();
        let column = 1 + before.len();
        let before: String = before.iter().take(CONTEXT_CHARS).rev().collect();
        let after: String = after.chars().take_while(|&c| c != '\n').take(CONTEXT_CHARS).collect();
        let marked = after.get(..self.range.len()).unwrap_or(&after);
        let before = before.replace('\t', " ");
        let after = after.replace('\t', " ");
        let margin = " ".repeat(number.len());
        let indent = " ".repeat(before.width());
        let carets = "^".repeat(marked.width().max(1));
        format!(
            "{cause}\n{margin}--> {origin}:{number}:{column}\n\
             {number} | {before}{after}\n{margin} | {indent}{carets}"
        )
    }
}
