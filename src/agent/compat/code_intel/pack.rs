//! The tool that puts many files into one document.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Globs, Truncation, below, readable, reply, resolved};
use crate::agent::{Call, Reply, Run};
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
    /// Default: what fits in 50000 characters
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
        let files = self.files(&place)?;
        let limit = call.toolbox.max_chars;
        let mut max_bytes = self.max_bytes.unwrap_or(limit.room()).min(MAX_BYTES);
        loop {
            let (packed, names) = self.pack(call, &place, &files, max_bytes)?;
            let reply = reply(packed);
            if self.max_bytes.is_some() || limit.holds(&reply.text) || names.is_empty() {
                for name in &names {
                    call.shows(name);
                }
                return Ok(Reply { has_own_limit: self.max_bytes.is_some(), ..reply });
            }
            // The escapes of JSON have made it too long.
            max_bytes = max_bytes / 4 * 3;
        }
    }
}

impl RepoPack {
    /// Also gives the names of the files that fit.
    fn pack(
        &self,
        call: &Call,
        place: &Place,
        files: &[String],
        max_bytes: usize,
    ) -> Result<(Packed, Vec<String>)> {
        let mut pack = Pack::new(self.format, max_bytes);
        let mut names = Vec::new();
        for file in files {
            call.caller.cancel.check()?;
            let name = place.spell(file);
            if let Some(text) = showable_text(call, place, file)
                && pack.add(&name, &text)
            {
                names.push(name);
            }
        }
        let content = pack.document(&place.shown());
        let packed = Packed {
            path: resolved(place),
            format: self.format,
            size_bytes: content.len(),
            truncation: pack.note().map(Truncation::new),
            content,
        };
        Ok((packed, names))
    }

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
