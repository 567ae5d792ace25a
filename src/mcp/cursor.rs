//! Where the next page of an answer starts.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::Deserialize;
use serde_json::json;

use crate::error::{Error, Result};
use crate::index::Revision;

#[derive(Debug, Default, Deserialize)]
pub struct Cursor {
    #[serde(rename = "g")]
    offset: usize,
    /// The revision that the earlier pages came from. A cursor made by a client has none.
    #[serde(rename = "r")]
    revision: Option<String>,
}

/// Which items of an answer a page has.
pub struct Page {
    pub items: Range<usize>,
    pub next_cursor: Option<String>,
}

impl Cursor {
    fn encode(offset: usize, revision: Revision) -> String {
        URL_SAFE_NO_PAD.encode(json!({ "g": offset, "r": revision.to_string() }).to_string())
    }

    pub fn decode(text: &str) -> Result<Self> {
        let cursor =
            URL_SAFE_NO_PAD.decode(text).ok().and_then(|json| serde_json::from_slice(&json).ok());
        cursor.ok_or_else(|| {
            Error::Argument(format!("`{text}` is not a cursor; pass `next_cursor` back as it came"))
        })
    }

    /// The page of at most `size` items that starts here, in an answer of `total` as of `revision`.
    pub fn page(&self, size: usize, total: usize, revision: Revision) -> Result<Page> {
        let refuse =
            |why: &str| Err(Error::Argument(format!("{why}; read again without a cursor")));
        if self.revision.as_ref().is_some_and(|earlier| *earlier != revision.to_string()) {
            return refuse("files have changed since the last page");
        }
        if self.offset > total {
            return refuse("the cursor is past the end of this answer");
        }
        let end = total.min(self.offset + size);
        let next_cursor = (end < total).then(|| Self::encode(end, revision));
        Ok(Page { items: self.offset..end, next_cursor })
    }
}
