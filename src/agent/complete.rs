//! Completes the paths and names that a client's user is typing.

use std::collections::BTreeSet;

use super::Call;
use crate::error::Result;
use crate::source::path;

/// The protocol's limit on the values of one completion.
const MAX_COMPLETIONS: usize = 100;

/// The first values that start with `typed` for an argument, and how many there are. Symbols are
/// those of the file `context`, or else of the project.
pub fn complete(
    call: &Call,
    argument: &str,
    typed: &str,
    context: Option<&str>,
) -> Result<(Vec<String>, usize)> {
    let analysis = call.now()?;
    let snapshot = analysis.snapshot();
    let rows = match (argument, context) {
        ("path" | "file_path", _) => snapshot.select("file", &[], ["path"])?,
        ("symbol" | "symbols", Some(file)) if let Ok(place) = call.bounds.file(file) => {
            snapshot.select("symbol", &[("file", place.relative.as_str().into())], ["name"])?
        }
        ("symbol" | "symbols", _) => snapshot.select("symbol", &[], ["name"])?,
        _ => Vec::new(),
    };
    let values: BTreeSet<&str> = rows
        .iter()
        .filter_map(|[value]| value.as_str())
        .filter(|value| !value.starts_with('<'))
        .filter(|value| value.starts_with(typed) || path::file_name(value).starts_with(typed))
        .collect();
    let mut size = 0;
    let fitting = values.iter().take(MAX_COMPLETIONS).take_while(|value| {
        size += value.len();
        size <= call.toolbox.max_chars.room()
    });
    let first = fitting.map(|&value| value.to_owned()).collect();
    Ok((first, values.len()))
}
