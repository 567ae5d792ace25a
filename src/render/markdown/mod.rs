//! Answers in GitHub's Markdown, for a pull request's comment or a job's summary.
//!
//! Only `text` writes what comes from a project, and only `page` decides what is left out.

mod changes;
mod findings;
mod page;
mod reach;
mod review;
mod text;

pub use findings::findings;
pub use review::review;

use super::columns::cells;
use crate::analysis::plain;
use crate::store::Table;
use page::{MAX_COMMENT_BYTES, counted};
use text::{cell, header, row};

/// The room that is kept for saying what is left out.
const NOTE_BYTES: usize = 200;

pub fn table(table: &Table) -> String {
    if table.rows.is_empty() {
        return "No rows.\n".to_owned();
    }
    let titles = cells(&table.columns, table.columns.iter().cloned());
    let mut text = header(&Vec::from_iter(titles.iter().map(|title| cell(title))));
    for (shown, values) in table.rows.iter().enumerate() {
        let values = cells(&table.columns, values.iter().map(|value| plain(value).into_owned()));
        let line = row(&Vec::from_iter(values.iter().map(|value| cell(value))));
        if text.len() + line.len() + NOTE_BYTES > MAX_COMMENT_BYTES {
            let rest = counted(table.rows.len() - shown, "more row");
            return format!("{text}\n… and {rest}, which `--format csv` lists.\n");
        }
        text += &line;
    }
    text
}
