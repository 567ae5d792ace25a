//! The sums for each tool, which the export file gets when the server stops.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use crate::error::{Error, Result};
use crate::settings::METRICS_EXPORT_FILE;
use crate::source;

#[derive(Default)]
pub struct Totals(BTreeMap<&'static str, Total>);

#[derive(Default, Serialize)]
struct Total {
    tool: &'static str,
    call_count: u64,
    total_duration_ms: u64,
    total_output_chars: usize,
}

impl Totals {
    pub fn add(&mut self, tool: &'static str, milliseconds: u64, output_chars: usize) {
        let total = self.0.entry(tool).or_insert(Total { tool, ..Total::default() });
        total.call_count += 1;
        total.total_duration_ms += milliseconds;
        total.total_output_chars += output_chars;
    }

    /// It writes nothing unless the user has named a file.
    pub fn export(&self, session_id: &str) -> Result<()> {
        let Some(path) = METRICS_EXPORT_FILE.path() else { return Ok(()) };
        if !path.is_absolute() {
            let name = METRICS_EXPORT_FILE.name();
            return Err(Error::Argument(format!(
                "{name} is not an absolute path, so nothing is exported"
            )));
        }
        let totals = Vec::from_iter(self.0.values());
        let summary = json!({
            "session_id": session_id,
            "tool_calls": totals,
            "total_duration_ms": totals.iter().map(|total| total.total_duration_ms).sum::<u64>(),
            "total_output_chars": totals.iter().map(|total| total.total_output_chars).sum::<usize>(),
        });
        source::write(&path, format!("{summary:#}\n").as_bytes())
    }
}
