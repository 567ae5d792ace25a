//! Typed answers as tables, for the formats that have rows.

use crate::analysis::{rounded, table};
use crate::reach::Link;
use crate::search::{Hit, Signals};
use crate::store::{Table, Value};

/// `with_signals` adds a column for each number that the ranking goes by.
pub fn hits(hits: Vec<Hit>, with_signals: bool) -> Table {
    let shown = |signals: Signals| signals.named_values().into_iter().filter(move |_| with_signals);
    let row = |Hit { file, line, qualified, kind, summary, score, reason, signals, .. }| {
        let score = rounded(f64::from(score));
        let mut row = vec![score.into(), file.into(), line.into()];
        row.extend([qualified, kind, summary, reason].map(Value::from));
        row.extend(shown(signals).map(|(_, value)| Value::from(rounded(value.into()))));
        row
    };
    let mut columns = vec!["score", "file", "line", "qualified", "kind", "doc", "why"];
    columns.extend(shown(Signals::default()).map(|(name, _)| name));
    table(&columns, hits.into_iter().map(row).collect())
}

/// The way from a test to a change.
pub fn chain(links: Vec<Link>) -> Table {
    let row = |Link { file, line, qualified, reason }| {
        vec![file.into(), line.into(), qualified.into(), reason.into()]
    };
    table(&["file", "line", "qualified", "reason"], links.into_iter().map(row).collect())
}
