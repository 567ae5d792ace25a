//! The tools of aptu-coder that show how directories, files and symbols are built.

mod anchors;
mod directory;
mod file;
pub mod library;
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
