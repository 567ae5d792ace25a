//! The tools that show how directories, files and symbols are built.

mod anchors;
mod directory;
mod file;
mod focus;
pub mod outline;
mod paging;
mod symbol;

use crate::agent::{Group, Tool, tool};

pub fn tools() -> Vec<Tool> {
    vec![
        tool::<directory::AnalyzeDirectory>("analyze_directory", Group::Structure),
        tool::<file::AnalyzeFile>("analyze_file", Group::Structure),
        tool::<file::AnalyzeModule>("analyze_module", Group::Structure),
        tool::<symbol::AnalyzeSymbol>("analyze_symbol", Group::Structure),
        tool::<anchors::VerifyAnchors>("verify_anchors", Group::Structure),
    ]
}

/// `120L, 4F`, without what there is none of.
fn counts(numbers: &[(usize, char)]) -> String {
    let present = numbers.iter().filter(|&&(number, unit)| number > 0 || unit == 'L');
    present.map(|(number, unit)| format!("{number}{unit}")).collect::<Vec<_>>().join(", ")
}
