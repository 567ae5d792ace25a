//! The tools that find lines and files by pattern.

use ignore::overrides::OverrideBuilder;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{files, here, limit, listing, readable};
use crate::agent::{Call, Reply, Run};
use crate::analysis::grep::{Found, Grep, Hit};
use crate::error::{Error, Result};
use crate::source::path;

const MAX_CONTEXT_LINES: usize = 50;

/// Search file contents with a regex, as ripgrep does. Ignored, hidden and binary files are skipped.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchText {
    pattern: String,
    #[serde(default = "here")]
    path: String,
    /// Such as py, js, rust
    file_type: Option<String>,
    /// Default true
    case_sensitive: Option<bool>,
    context_lines: Option<usize>,
    /// Default 100
    max_results: Option<usize>,
}

impl Run for SearchText {
    fn run(self, call: &Call) -> Result<Reply> {
        let place = readable(call, &self.path)?;
        let grep = Grep::new(&self.pattern, self.case_sensitive.unwrap_or(true))?
            .with_screen(&call.bounds.screen)
            .with_context(self.context_lines.unwrap_or(0).min(MAX_CONTEXT_LINES));
        let files = files(&place, self.file_type.as_deref())?;
        let Found { hits, total, redactions } =
            grep.find(&place.home, &files, limit(self.max_results), &call.caller.cancel)?;
        call.omits(&place, &redactions);
        let entry = |Hit { file, line, text, offset, spans, before, after }: Hit| {
            call.shows(&place.spell(&file));
            let start = offset.unwrap_or(0);
            let spans = spans.iter().map(|span| {
                json!({
                    "match": text.get(span.clone()),
                    "start": start + span.start,
                    "end": start + span.end,
                })
            });
            let spans: Vec<_> = spans.collect();
            let mut entry = json!({
                "file": place.spell(&file),
                "line_number": line,
                "line_content": text,
                "submatches": spans,
            });
            if offset.is_some() {
                entry["line_truncated"] = true.into();
            }
            if self.context_lines > Some(0) {
                (entry["context_before"], entry["context_after"]) = (before.into(), after.into());
            }
            entry
        };
        let answer = json!({ "pattern": self.pattern, "path": place.path.to_string_lossy() });
        Ok(Reply::json(listing(
            answer,
            ["matches", "total_matches"],
            hits.into_iter().map(entry).collect(),
            total,
        )))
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

/// Whether a path matches one of some patterns, or lies in a folder that does.
pub fn globs(patterns: &[String]) -> Result<impl Fn(&str) -> bool + use<>> {
    let unusable = |why: ignore::Error| Error::Argument(why.to_string());
    let mut builder = OverrideBuilder::new(".");
    patterns
        .iter()
        .try_for_each(|pattern| builder.add(pattern.trim_start_matches("./")).map(drop))
        .map_err(unusable)?;
    let globs = builder.build().map_err(unusable)?;
    Ok(move |file: &str| {
        let mut folders = path::ancestors(file).filter(|folder| !folder.is_empty());
        globs.matched(file, false).is_whitelist()
            || folders.any(|folder| globs.matched(folder, true).is_whitelist())
    })
}

impl Run for SearchFiles {
    fn run(self, call: &Call) -> Result<Reply> {
        let place = call.bounds.existing(&self.path)?;
        let fits = globs(std::slice::from_ref(&self.pattern))?;
        let mut found = files(&place, self.file_type.as_deref())?;
        found
            .retain(|file| fits(file.strip_prefix(&path::prefix(&place.relative)).unwrap_or(file)));
        let entries =
            found.iter().take(limit(self.max_results)).map(|file| place.spell(file).into());
        let answer = json!({ "pattern": self.pattern, "path": place.path.to_string_lossy() });
        Ok(Reply::json(listing(answer, ["files", "total_files"], entries.collect(), found.len())))
    }
}
