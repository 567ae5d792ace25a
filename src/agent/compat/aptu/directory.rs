//! The tool that shows a directory.

use schemars::JsonSchema;
use serde::Deserialize;

use super::paging::Paging;
use crate::agent::{Call, Reply, Run};
use crate::analysis::area::Area;
use crate::error::Result;
use crate::render::inventory::{list, summary, tree};

const DEFAULT_DEPTH: usize = 3;
const FILES_PER_PAGE: usize = 50;

/// A directory's files with their lines, functions and classes. Start here in an unknown project.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AnalyzeDirectory {
    path: String,
    /// Default 3; 0 is unlimited
    max_depth: Option<usize>,
    /// Only files changed since this git ref
    git_ref: Option<String>,
    /// true: compact; false: a paged list
    summary: Option<bool>,
    cursor: Option<String>,
}

impl Run for AnalyzeDirectory {
    fn run(self, call: &Call) -> Result<Reply> {
        let paging = Paging::new(self.summary, self.cursor.as_deref())?;
        let area = Area::new(call.bounds.folder(&self.path)?, self.git_ref.as_deref())?;
        let depth = self.max_depth.unwrap_or(DEFAULT_DEPTH);
        let inventory = call.now_at(&area.place)?.inventory(&area, depth)?;
        let full = || {
            if !paging.asks_for_pages() {
                return tree(&inventory);
            }
            let total = inventory.files.len();
            let page = paging.range(total, FILES_PER_PAGE);
            let link = paging.link_after(&page, total);
            format!("{}{link}", list(&inventory, page))
        };
        paging.reply(full, || summary(&inventory, &area.place))
    }
}
