//! The tool that searches code and documents by meaning.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Globs, here, limit, reply};
use crate::agent::workflow::Status;
use crate::agent::{Call, Reply, Run};
use crate::analysis::excerpts::Excerpts;
use crate::analysis::{Analysis, Scope, rounded};
use crate::error::{Error, Result};
use crate::search::{Need, Prose};
use crate::source::{self, Place, Root, path};

const CONFIG: &str = "rag-custom-config.json";
const PROSE_EXTENSIONS: [&str; 4] = ["txt", "rst", "adoc", "org"];
const DEFAULT_PASSAGES: usize = 5;
const DEFAULT_PASSAGE_CHARS: usize = 500;
const MIN_PASSAGE_CHARS: usize = 50;
const MAX_PASSAGE_CHARS: usize = 10_000;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    document_patterns: Vec<String>,
    chunk_size: Option<usize>,
    search_top_k: Option<usize>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

impl Config {
    fn of(root: &Root) -> Result<Self> {
        let Some(text) = root.read(CONFIG)? else { return Ok(Self::default()) };
        serde_json::from_str(&text).map_err(|why| Error::Argument(format!("{CONFIG}: {why}")))
    }

    /// None if every file is searched.
    fn documents(&self) -> Result<Option<Globs>> {
        let patterns = &self.document_patterns;
        let is_root = |pattern: &String| pattern.trim_matches(['.', '/']).is_empty();
        if patterns.is_empty() || patterns.iter().any(is_root) {
            return Ok(None);
        }
        Globs::new(patterns).map(Some)
    }

    fn passage_chars(&self) -> usize {
        self.chunk_size.unwrap_or(DEFAULT_PASSAGE_CHARS).clamp(MIN_PASSAGE_CHARS, MAX_PASSAGE_CHARS)
    }

    fn notice(&self) -> Option<String> {
        let keys: Vec<&str> = self.others.keys().map(String::as_str).collect();
        (!keys.is_empty()).then(|| {
            format!(
                "these keys of {CONFIG} do not apply, as codalog has its own store and model: {}",
                keys.join(", ")
            )
        })
    }
}

/// Search code and documents by meaning, in any language. What it finds is a hypothesis, to be
/// checked with an exact tool.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    pub query: String,
    #[serde(default = "here")]
    pub path: String,
    /// Default 5
    pub top_k: Option<usize>,
}

#[derive(Serialize)]
pub struct Passages {
    query: String,
    status: Status,
    pub results: Vec<Passage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

#[derive(Serialize)]
pub struct Passage {
    pub file: String,
    pub line: u32,
    /// None for prose.
    pub symbol: Option<String>,
    pub content: String,
    pub similarity: f64,
}

impl Search {
    pub fn answer(self, call: &Call) -> Result<Passages> {
        let place = call.bounds.existing(&self.path)?;
        let config = Config::of(&place.home)?;
        let analysis = call.now_at(&place)?;
        let documents = config.documents()?;
        let is_wanted = |file: &str| {
            place.holds(file) && documents.as_ref().is_none_or(|globs| globs.cover(file))
        };
        let mut files = prose_files(&analysis, &place)?;
        files.retain(|file| is_wanted(file));
        call.leave_out_credentials(&place, &mut files);
        let passage_chars = config.passage_chars();
        let prose = Prose { files, passage_chars };
        let scope = Scope { is_wanted: Some(&is_wanted), prose, ..Scope::default() };
        let count = self.top_k.or(config.search_top_k).unwrap_or(DEFAULT_PASSAGES);
        let found = analysis.search(&self.query, limit(Some(count)), &scope, Need::Fetch)?;

        let mut excerpts = Excerpts::new(&place.home).with_screen(&call.bounds.screen);
        let mut results = Vec::new();
        for hit in found.hits {
            let content = excerpts.lines(&hit.file, hit.start_line, hit.end_line).join("\n");
            call.shows(&place.spell(&hit.file));
            if hit.id.is_some() {
                call.suggests(format!("{}:{}", hit.file, hit.qualified));
            }
            results.push(Passage {
                file: place.spell(&hit.file),
                line: hit.line,
                symbol: hit.id.and(Some(hit.qualified)),
                content: source::clipped(content.trim(), passage_chars).to_owned(),
                similarity: rounded(hit.score.into()),
            });
        }
        let note = if results.is_empty() && documents.is_some() {
            Some(format!("only the `document_patterns` of {CONFIG} were searched"))
        } else {
            found.note
        };
        let notice = config.notice();
        Ok(Passages { query: self.query, status: Status::Hypothesis, results, note, notice })
    }
}

impl Run for Search {
    fn run(self, call: &Call) -> Result<Reply> {
        self.answer(call).map(reply)
    }
}

fn prose_files(analysis: &Analysis, place: &Place) -> Result<Vec<String>> {
    // A server remembers the root's files, and need not walk it again.
    let is_root = place.path == place.home.path();
    let mut files = if is_root { analysis.files(None)? } else { source::files(place)? };
    files.retain(|file| PROSE_EXTENSIONS.contains(&&*path::extension(file).to_lowercase()));
    Ok(files)
}
