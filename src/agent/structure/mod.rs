//! The tools that show how directories, files and symbols are built.

mod anchors;
mod directory;
mod file;
mod focus;
pub mod outline;
mod paging;
mod symbol;

use super::{Call, Group, Tool, tool};
use crate::error::Result;
use crate::source::path;
use crate::store::Value;

/// The protocol's limit on the values of one completion.
const MAX_COMPLETIONS: usize = 100;

pub fn tools() -> Vec<Tool> {
    vec![
        tool::<directory::AnalyzeDirectory>("analyze_directory", Group::Structure),
        tool::<file::AnalyzeFile>("analyze_file", Group::Structure),
        tool::<file::AnalyzeModule>("analyze_module", Group::Structure),
        tool::<symbol::AnalyzeSymbol>("analyze_symbol", Group::Structure),
        tool::<anchors::VerifyAnchors>("verify_anchors", Group::Structure),
    ]
}

/// The first values that start with `typed` for an argument, and how many there are. Symbols are
/// those of the file `context`, or else of the project.
pub fn complete(
    call: &Call,
    argument: &str,
    typed: &str,
    context: Option<&str>,
) -> Result<(Vec<String>, usize)> {
    let moment = call.now()?;
    let rows: Vec<[Value; 1]> = match (argument, context) {
        ("path" | "file_path", _) => moment.snapshot().select("file", &[], ["path"])?,
        ("symbol" | "symbols", Some(file)) if let Ok(place) = call.bounds.file(file) => moment
            .snapshot()
            .select("symbol", &[("file", place.relative.as_str().into())], ["name"])?,
        ("symbol" | "symbols", _) => moment.snapshot().select("symbol", &[], ["name"])?,
        _ => Vec::new(),
    };
    let fits = |value: &&str| {
        !value.starts_with('<')
            && (value.starts_with(typed) || path::file_name(value).starts_with(typed))
    };
    let values: std::collections::BTreeSet<&str> =
        rows.iter().filter_map(|[value]| value.as_str()).filter(fits).collect();
    Ok((values.iter().take(MAX_COMPLETIONS).map(|&value| value.to_owned()).collect(), values.len()))
}

/// `120L, 4F`, without what there is none of.
fn counts(numbers: &[(usize, char)]) -> String {
    let present = numbers.iter().filter(|&&(number, unit)| number > 0 || unit == 'L');
    present.map(|(number, unit)| format!("{number}{unit}")).collect::<Vec<_>>().join(", ")
}
