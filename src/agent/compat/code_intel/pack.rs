//! The tool that puts many files into one document.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Globs, Truncation, below, readable, reply, resolved};
use crate::agent::{Call, MAX_CHARS, Reply, Run};
use crate::error::Result;
use crate::render::pack::{Markup, Pack};
use crate::source::{self, Place, Redaction};

const MAX_BYTES: usize = 10_000_000;

/// The text files of a directory as one document, after a list of them.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RepoPack {
    path: String,
    #[serde(default)]
    format: Markup,
    /// Globs
    #[serde(default)]
    include: Vec<String>,
    #[serde(default)]
    exclude: Vec<String>,
    /// Default 80000
    max_bytes: Option<usize>,
}

#[derive(Serialize)]
struct Packed {
    path: String,
    format: Markup,
    size_bytes: usize,
    #[serde(flatten)]
    truncation: Option<Truncation>,
    content: String,
}

impl Run for RepoPack {
    fn run(self, call: &Call) -> Result<Reply> {
        let place = readable(call, &self.path)?;
        let mut pack = Pack::new(self.format, self.max_bytes.unwrap_or(MAX_CHARS).min(MAX_BYTES));
        for file in self.files(&place)? {
            call.caller.cancel.check()?;
            let name = place.spell(&file);
            if let Some(text) = showable_text(call, &place, &file)
                && pack.add(&name, &text)
            {
                call.shows(&name);
            }
        }
        let content = pack.document(&place.shown());
        Ok(reply(Packed {
            path: resolved(&place),
            format: self.format,
            size_bytes: content.len(),
            truncation: pack.note().map(Truncation::new),
            content,
        }))
    }
}

impl RepoPack {
    fn files(&self, place: &Place) -> Result<Vec<String>> {
        let included = Globs::new(&self.include)?;
        let excluded = Globs::new(&self.exclude)?;
        let mut files = source::files(place)?;
        files.retain(|file| {
            let file = below(place, file);
            (self.include.is_empty() || included.cover(file)) && !excluded.cover(file)
        });
        Ok(files)
    }
}

/// None for credentials and for binary data.
fn showable_text(call: &Call, place: &Place, file: &str) -> Option<String> {
    let bytes = source::read_bytes(&place.home.path().join(file)).ok()?;
    let redaction = call.bounds.screen.redaction(&place.home, file, &bytes);
    call.redacts(&place.spell(file), redaction);
    let text = source::screened(&bytes, redaction);
    (redaction != Some(Redaction::File) && !text.contains('\0')).then_some(text)
}
