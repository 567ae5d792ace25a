//! The three forms of an answer: whole, compact, or a page at a time.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::agent::Reply;
use crate::error::{Error, Result};

const MAX_CHARS: usize = 50_000;
const CHARS_PER_TOKEN: usize = 4;

/// The list that is being paged.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum List {
    Callers,
    Callees,
    DefUse,
    /// The only one of its answer.
    #[serde(other)]
    Default,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Cursor {
    #[serde(rename = "mode")]
    pub list: List,
    pub offset: usize,
}

impl Cursor {
    fn decode(token: &str) -> Result<Self> {
        let cursor =
            STANDARD.decode(token).ok().and_then(|json| serde_json::from_slice(&json).ok());
        cursor.ok_or_else(|| {
            let help = "pass NEXT_CURSOR back as it came";
            Error::Argument(format!("`{token}` is not a cursor\nhelp: {help}"))
        })
    }
}

pub struct Paging {
    summary: Option<bool>,
    pub cursor: Option<Cursor>,
}

impl Paging {
    pub fn new(summary: Option<bool>, token: Option<&str>) -> Result<Self> {
        let cursor = token.filter(|token| !token.is_empty()).map(Cursor::decode).transpose()?;
        if cursor.is_some() && summary == Some(true) {
            let why = "a summary has no pages\nhelp: leave out `summary` or `cursor`";
            return Err(Error::Argument(why.to_owned()));
        }
        Ok(Self { summary, cursor })
    }

    pub fn asks_for_pages(&self) -> bool {
        self.summary == Some(false) || self.cursor.is_some()
    }

    pub fn is_first_page(&self) -> bool {
        self.cursor.is_none()
    }

    /// The positions on this page, among `total`.
    pub fn range(&self, total: usize, size: usize) -> Range<usize> {
        let start = self.cursor.map_or(0, |cursor| cursor.offset.min(total));
        start..total.min(start + size)
    }

    /// The lines that end a page which is not the last.
    pub fn link_to(&self, next: Cursor) -> String {
        let link = format!("NEXT_CURSOR: {}\n", STANDARD.encode(json!(next).to_string()));
        if self.is_first_page() {
            return format!("There is more: repeat this call with the `cursor` below.\n{link}");
        }
        link
    }

    /// The same for an answer of one list, or nothing after its last page.
    pub fn link_after(&self, page: &Range<usize>, total: usize) -> String {
        if page.end == total {
            return String::new();
        }
        self.link_to(Cursor { list: List::Default, offset: page.end })
    }

    pub fn reply(
        &self,
        full: impl FnOnce() -> String,
        compact: impl FnOnce() -> String,
    ) -> Result<Reply> {
        let full = if self.summary == Some(true) { None } else { self.if_it_fits(full())? };
        let measures = vec![
            ("summary_mode", full.is_none().into()),
            ("is_paginated", self.cursor.is_some().into()),
        ];
        Ok(Reply { measures, ..Reply::text(full.unwrap_or_else(compact)) })
    }

    fn if_it_fits(&self, text: String) -> Result<Option<String>> {
        let size = text.chars().count();
        if size > MAX_CHARS && self.asks_for_pages() {
            return Err(Error::Argument(format!(
                "the answer has {size} characters (about {} tokens), and the limit is \
                 {MAX_CHARS}\nhelp: set `summary` to true, or ask for less",
                size / CHARS_PER_TOKEN
            )));
        }
        Ok((size <= MAX_CHARS).then_some(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_cursors_give_a_range_within_the_list() {
        crate::fuzz::run(&[r#"{"mode":"default","offset":50}"#], |text| {
            let paging = Paging::new(None, Some(&STANDARD.encode(text)));
            paging.map(|paging| assert!(paging.range(70, 50).all(|position| position < 70))).is_ok()
        });
    }
}
