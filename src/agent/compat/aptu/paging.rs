//! The three forms of an analysis: whole, compact, or a page at a time.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

use crate::agent::Reply;
use crate::error::{Error, Result};

const MAX_CHARS: usize = 50_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Cursor {
    /// The list that is being paged.
    pub mode: String,
    pub offset: usize,
}

pub struct Paging {
    summary: Option<bool>,
    pub cursor: Option<Cursor>,
}

impl Paging {
    pub fn new(summary: Option<bool>, cursor: Option<&str>) -> Result<Self> {
        let decode = |text: &str| {
            let cursor =
                STANDARD.decode(text).ok().and_then(|json| serde_json::from_slice(&json).ok());
            cursor.ok_or_else(|| {
                Error::Argument(format!(
                    "`{text}` is not a cursor\nhelp: pass NEXT_CURSOR back as it came"
                ))
            })
        };
        match cursor.filter(|text| !text.is_empty()).map(decode).transpose()? {
            Some(_) if summary == Some(true) => Err(Error::Argument(
                "a summary has no pages\nhelp: leave out `summary` or `cursor`".to_owned(),
            )),
            cursor => Ok(Self { summary, cursor }),
        }
    }

    pub fn asks_for_pages(&self) -> bool {
        self.summary == Some(false) || self.cursor.is_some()
    }

    /// The positions on this page, among `total`.
    pub fn range(&self, total: usize, size: usize) -> std::ops::Range<usize> {
        let start = self.cursor.as_ref().map_or(0, |cursor| cursor.offset.min(total));
        start..total.min(start + size)
    }

    /// The lines that end a page which is not the last.
    pub fn next(&self, mode: &str, offset: usize) -> String {
        let token = STANDARD.encode(
            serde_json::to_vec(&Cursor { mode: mode.to_owned(), offset }).unwrap_or_default(),
        );
        let hint = self
            .cursor
            .is_none()
            .then_some("There is more: repeat this call with the `cursor` below.\n");
        format!("{}NEXT_CURSOR: {token}\n", hint.unwrap_or_default())
    }

    pub fn reply(
        &self,
        full: impl FnOnce() -> String,
        compact: impl FnOnce() -> String,
    ) -> Result<Reply> {
        let full = (self.summary != Some(true)).then(full);
        let size = full.as_ref().map_or(0, |text| text.chars().count());
        if size > MAX_CHARS && self.asks_for_pages() {
            return Err(Error::Argument(format!(
                "the answer has {size} characters (about {} tokens), and the limit is \
                 {MAX_CHARS}\nhelp: set `summary` to true, or ask for less",
                size / 4
            )));
        }
        let full = full.filter(|_| size <= MAX_CHARS);
        let measures = vec![
            ("summary_mode", full.is_none().into()),
            ("is_paginated", self.cursor.is_some().into()),
        ];
        Ok(Reply { measures, ..Reply::text(full.unwrap_or_else(compact)) })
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
