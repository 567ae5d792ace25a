//! The tools that find lines and files by pattern.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Globs, Truncation, below, here, limit, readable, reply, resolved};
use crate::agent::{Call, Reply, Run};
use crate::analysis::grep::{FileTypes, Found, Grep, Hit};
use crate::error::Result;
use crate::source::{self, Place};

const MAX_CONTEXT_LINES: usize = 50;

/// The files at a place that are of one type, if one is named.
fn files(place: &Place, file_type: Option<&str>) -> Result<Vec<String>> {
    let types = FileTypes::named(file_type)?;
    let mut files = source::files(place)?;
    files.retain(|file| types.has(file));
    Ok(files)
}

/// Search file contents with a regex, as ripgrep does. Ignored, hidden and binary files are skipped.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchText {
    pub pattern: String,
    #[serde(default = "here")]
    pub path: String,
    /// Such as py, js, rust
    pub file_type: Option<String>,
    /// Default true
    pub case_sensitive: Option<bool>,
    pub context_lines: Option<usize>,
    /// Default 100
    pub max_results: Option<usize>,
}

#[derive(Serialize)]
pub struct Matches {
    pattern: String,
    path: String,
    #[serde(flatten)]
    truncation: Option<Truncation>,
    total_matches: usize,
    pub matches: Vec<Match>,
}

#[derive(Serialize)]
pub struct Match {
    pub file: String,
    pub line_number: u64,
    pub line_content: String,
    submatches: Vec<Submatch>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    line_truncated: bool,
    #[serde(flatten)]
    context: Option<Context>,
}

/// Its bytes count from the start of the whole line.
#[derive(Serialize)]
struct Submatch {
    r#match: Option<String>,
    start: usize,
    end: usize,
}

#[derive(Serialize)]
struct Context {
    context_before: Vec<String>,
    context_after: Vec<String>,
}

impl Match {
    fn new(hit: Hit, place: &Place, has_context: bool) -> Self {
        let offset = hit.offset.unwrap_or(0);
        let submatches = hit.spans.iter().map(|span| Submatch {
            r#match: hit.text.get(span.clone()).map(str::to_owned),
            start: offset + span.start,
            end: offset + span.end,
        });
        let submatches = submatches.collect();
        let context = Context { context_before: hit.before, context_after: hit.after };
        Self {
            file: place.spell(&hit.file),
            line_number: hit.line,
            line_content: hit.text,
            submatches,
            line_truncated: hit.offset.is_some(),
            context: has_context.then_some(context),
        }
    }
}

impl SearchText {
    pub fn answer(self, call: &Call) -> Result<Matches> {
        let place = readable(call, &self.path)?;
        let context = self.context_lines.unwrap_or(0).min(MAX_CONTEXT_LINES);
        let grep = Grep::new(&self.pattern, self.case_sensitive.unwrap_or(true))?
            .with_screen(&call.bounds.screen)
            .with_context(context);
        let files = files(&place, self.file_type.as_deref())?;
        let Found { hits, total, redactions } =
            grep.find(&place.home, &files, limit(self.max_results), &call.caller.cancel)?;
        call.omits(&place, &redactions);
        let mut matches: Vec<_> =
            hits.into_iter().map(|hit| Match::new(hit, &place, context > 0)).collect();
        let truncation = Truncation::fit(call, &mut matches, total);
        for found in &matches {
            call.shows(&found.file);
        }
        let path = resolved(&place);
        Ok(Matches { pattern: self.pattern, path, truncation, total_matches: total, matches })
    }
}

impl Run for SearchText {
    fn run(self, call: &Call) -> Result<Reply> {
        self.answer(call).map(reply)
    }
}

/// Find files by a gitignore-style glob. Without `/` it matches the name at any depth.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchFiles {
    pattern: String,
    #[serde(default = "here")]
    path: String,
    file_type: Option<String>,
    max_results: Option<usize>,
}

#[derive(Serialize)]
struct Files {
    pattern: String,
    path: String,
    #[serde(flatten)]
    truncation: Option<Truncation>,
    total_files: usize,
    files: Vec<String>,
}

impl Run for SearchFiles {
    fn run(self, call: &Call) -> Result<Reply> {
        let place = call.bounds.existing(&self.path)?;
        let globs = Globs::new(std::slice::from_ref(&self.pattern))?;
        let mut found = files(&place, self.file_type.as_deref())?;
        found.retain(|file| globs.cover(below(&place, file)));
        let total_files = found.len();
        let mut files: Vec<_> =
            found.iter().take(limit(self.max_results)).map(|file| place.spell(file)).collect();
        let truncation = Truncation::fit(call, &mut files, total_files);
        let path = resolved(&place);
        Ok(reply(Files { pattern: self.pattern, path, truncation, total_files, files }))
    }
}
