//! An overview as a page of text, as JSON, as a diagram, or as a map to click into.

mod diagram;
mod names;
mod page;
mod text;
mod ways_in;

pub use text::text;

use super::explore::Budget;
use super::{Format, picture};
use crate::analysis::Analysis;
use crate::error::{Error, Result};

impl Format {
    /// `within` is a prefix of paths. Only the text keeps to the budget.
    pub fn overview(self, analysis: &Analysis, within: &str, budget: Budget) -> Result<String> {
        match self {
            Self::Table => Ok(text(&analysis.overview(within)?, budget).text),
            Self::Json => Ok(format!("{}\n", serde_json::json!(analysis.overview(within)?))),
            Self::Mermaid => Ok(diagram::mermaid(&analysis.overview(within)?)),
            Self::Html => map(analysis, within),
            _ => Err(Error::Argument(format!(
                "an overview has no format `{}`\nhelp: there are table, json, mermaid and html, \
                 and the queries `parts` and `part-dependencies` have all formats",
                self.as_str()
            ))),
        }
    }
}

pub fn map(analysis: &Analysis, within: &str) -> Result<String> {
    let map = analysis.map(within)?;
    let names = names::ShortNames::new(&map.overview);
    let data = serde_json::json!({ "map": map, "names": names });
    let style = concat!(include_str!("../page/page.css"), include_str!("../page/map.css"));
    Ok(picture::filled(
        include_str!("../page/map.html"),
        style,
        include_str!("../page/map.js"),
        &data,
    ))
}
