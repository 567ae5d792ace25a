//! Checks a citation of a line, and of a symbol near it, against a file's text.

use crate::error::Result;
use crate::extract;
use crate::lang::Language;
use crate::source;

/// How many lines away a symbol may be.
const WINDOW: i64 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Citation {
    NoFile,
    NoLine,
    /// The line exists, and no symbol was cited.
    Line,
    NoSymbol,
    /// The first line nearby that has the symbol outside a comment.
    SymbolAt(i64),
}

impl Citation {
    pub fn check(
        text: &str,
        language: Option<&'static Language>,
        line: i64,
        symbol: Option<&str>,
    ) -> Result<Self> {
        if !(1..=text.lines().count() as i64).contains(&line) {
            return Ok(Self::NoLine);
        }
        let Some(symbol) = symbol else { return Ok(Self::Line) };
        let code = match language {
            Some(language) => extract::without_comments(language, text)?,
            None => text.to_owned(),
        };
        for (number, code) in (1_i64..).zip(code.lines()) {
            if (number - line).abs() <= WINDOW && source::words(code, symbol).next().is_some() {
                return Ok(Self::SymbolAt(number));
            }
        }
        Ok(Self::NoSymbol)
    }

    pub fn holds(self) -> bool {
        matches!(self, Self::Line | Self::SymbolAt(_))
    }
}
