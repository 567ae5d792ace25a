//! Typed answers as tables, for the formats that have rows.

use crate::analysis::{rounded, table};
use crate::reach::Link;
use crate::search::Hit;
use crate::store::Table;

pub fn hits(hits: Vec<Hit>) -> Table {
    let row = |Hit { file, line, qualified, kind, summary, score, .. }| {
        let score = rounded(f64::from(score));
        vec![score.into(), file.into(), line.into(), qualified.into(), kind.into(), summary.into()]
    };
    table(
        &["score", "file", "line", "qualified", "kind", "doc"],
        hits.into_iter().map(row).collect(),
    )
}

/// The way from a test to a change.
pub fn chain(links: Vec<Link>) -> Table {
    let row = |Link { file, line, qualified, reason }| {
        vec![file.into(), line.into(), qualified.into(), reason.into()]
    };
    table(&["file", "line", "qualified", "reason"], links.into_iter().map(row).collect())
}
