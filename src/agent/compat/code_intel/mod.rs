//! The tools that find text, files and symbols. Each answers with one JSON object.

mod meaning;
mod pack;
mod query;
mod symbols;
mod syntax;
mod text;
pub mod uses;

use serde_json::json;

pub use query::Packed;

use crate::agent::{Call, Group, MAX_CHARS, Tool, tool};
use crate::analysis::grep::FileTypes;
use crate::error::Result;
use crate::source::{self, Place};
use crate::store::Value;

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

fn here() -> String {
    ".".to_owned()
}

fn limit(asked: Option<usize>) -> usize {
    asked.unwrap_or(DEFAULT_RESULTS).min(MAX_RESULTS)
}

/// Where a search of the files' text starts. One file that may not be shown is refused.
fn readable(call: &Call, path: &str) -> Result<Place> {
    let place = call.bounds.existing(path)?;
    if let Ok(bytes) = source::read_bytes(&place.path) {
        call.bounds.refuse_credentials(path, &place, &bytes)?;
    }
    Ok(place)
}

/// The files at a place that are of one type, if one is named.
fn files(place: &Place, file_type: Option<&str>) -> Result<Vec<String>> {
    let types = FileTypes::named(file_type)?;
    let mut files = source::files(place)?;
    files.retain(|file| types.has(file));
    Ok(files)
}

/// Adds a list and its count to an answer, and says so if some of the `total` are not in it.
fn listing(
    mut answer: Value,
    [list, count]: [&str; 2],
    mut entries: Vec<Value>,
    total: usize,
) -> Value {
    let asked = entries.len();
    let mut size = 0;
    entries.retain(|entry| {
        size += entry.to_string().len();
        size <= MAX_CHARS
    });
    if entries.len() < total {
        let mend = if entries.len() < asked { "" } else { ", or raise `max_results`" };
        let note = format!("{} of {total} are listed; narrow the search{mend}", entries.len());
        (answer["truncated"], answer["note"]) = (true.into(), note.into());
    }
    (answer[count], answer[list]) = (json!(total), entries.into());
    answer
}
