//! The tools of code-intel that find text, files and symbols. Each answers with one JSON object.

mod meaning;
mod pack;
mod query;
mod symbols;
mod syntax;
mod text;

use ignore::overrides::{Override, OverrideBuilder};
use serde::Serialize;
use serde_json::json;

pub use query::Visits;

use crate::agent::{Call, Group, Reply, Tool, tool};
use crate::error::{Error, Result};
use crate::source::{self, Place, path};

/// How many entries a list has, unless the call asks for another number.
const DEFAULT_RESULTS: usize = 100;
const MAX_RESULTS: usize = 5000;

pub fn tools() -> Vec<Tool> {
    vec![
        tool::<text::SearchText>("search_text", Group::Search),
        tool::<text::SearchFiles>("search_files", Group::Search),
        tool::<symbols::FindDefinitions>("find_definitions", Group::Search),
        tool::<symbols::FindReferences>("find_references", Group::Search),
        tool::<symbols::GetSymbols>("get_symbols", Group::Search),
        tool::<syntax::AnalyzeStructure>("analyze_structure", Group::Search),
        tool::<syntax::FunctionAtLine>("get_function_at_line", Group::Search),
        tool::<pack::RepoPack>("repo_pack", Group::Search),
        tool::<query::Ask>("query", Group::Search),
        tool::<meaning::Search>("devrag_search", Group::Search),
    ]
}

fn reply(answer: impl Serialize) -> Reply {
    Reply::json(json!(answer))
}

fn here() -> String {
    ".".to_owned()
}

fn limit(asked: Option<usize>) -> usize {
    asked.unwrap_or(DEFAULT_RESULTS).min(MAX_RESULTS)
}

/// The `path` that an answer echoes.
fn resolved(place: &Place) -> String {
    place.path.to_string_lossy().into_owned()
}

/// The path of a file from a folder above it.
fn below<'a>(place: &Place, file: &'a str) -> &'a str {
    file.strip_prefix(&path::prefix(&place.relative)).unwrap_or(file)
}

/// Where a search of the files' text starts. One file that may not be shown is refused.
fn readable(call: &Call, path: &str) -> Result<Place> {
    let place = call.bounds.existing(path)?;
    if let Ok(bytes) = source::read_bytes(&place.path) {
        call.bounds.refuse_credentials(path, &place, &bytes)?;
    }
    Ok(place)
}

/// The fields by which an answer says that it is not whole.
#[derive(Serialize)]
struct Truncation {
    truncated: bool,
    note: String,
}

impl Truncation {
    fn new(note: String) -> Self {
        Self { truncated: true, note }
    }

    /// Cuts a list to the size that clients take, and tells if some of the `total` are not in it.
    fn fit<T: Serialize>(call: &Call, entries: &mut Vec<T>, total: usize) -> Option<Self> {
        let asked = entries.len();
        let mut size = 0;
        entries.retain(|entry| {
            size += json!(entry).to_string().chars().count() + 1;
            size <= call.toolbox.max_chars.room()
        });
        let listed = entries.len();
        let mend = if listed < asked { "" } else { ", or raise `max_results`" };
        (listed < total)
            .then(|| Self::new(format!("{listed} of {total} are listed; narrow the search{mend}")))
    }
}

/// Patterns as a `.gitignore` has them.
struct Globs(Override);

impl Globs {
    fn new(patterns: &[String]) -> Result<Self> {
        let unusable = |why: ignore::Error| Error::Argument(why.to_string());
        let mut builder = OverrideBuilder::new(".");
        for pattern in patterns {
            builder.add(pattern.trim_start_matches("./")).map_err(unusable)?;
        }
        builder.build().map(Self).map_err(unusable)
    }

    /// Whether one matches the file, or a folder that it lies in.
    fn cover(&self, file: &str) -> bool {
        let mut folders = path::ancestors(file).filter(|folder| !folder.is_empty());
        self.0.matched(file, false).is_whitelist()
            || folders.any(|folder| self.0.matched(folder, true).is_whitelist())
    }
}
