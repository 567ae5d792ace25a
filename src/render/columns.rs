//! A table in aligned columns, for a terminal.

use unicode_width::UnicodeWidthStr;

use crate::analysis::plain;
use crate::store::Table;

/// A first column with one of these titles becomes a heading over its rows.
const HEADINGS: [&str; 2] = ["definition", "topic"];
/// One wider cell does not push all the others aside.
const MAX_PADDED_WIDTH: usize = 80;

/// Source text must not move the cursor or break the row.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character.is_control() {
            true => shown.extend(character.escape_default()),
            false => shown.push(character),
        }
    }
    shown
}

/// `file` and then `line`, with any one prefix, are shown as `path:line`, which editors can follow.
fn joins_previous(titles: &[String], column: usize) -> bool {
    let prefix = titles[column].strip_suffix("line");
    prefix.is_some() && column > 0 && titles[column - 1].strip_suffix("file") == prefix
}

fn cells(titles: &[String], row: impl Iterator<Item = String>) -> Vec<String> {
    let mut cells: Vec<String> = Vec::new();
    for (column, cell) in row.enumerate() {
        match cells.last_mut().filter(|_| joins_previous(titles, column)) {
            Some(file) if !cell.is_empty() => *file = format!("{file}:{cell}"),
            Some(_) => {}
            None => cells.push(cell),
        }
    }
    cells
}

pub fn aligned(table: &Table) -> String {
    let titles = &table.columns;
    let header = cells(titles, titles.iter().cloned());
    let rows: Vec<_> = table
        .rows
        .iter()
        .map(|row| cells(titles, row.iter().map(|value| printable(&plain(value)))))
        .collect();
    let width = |column: usize| {
        let widths = rows.iter().chain([&header]).map(|row| row[column].width());
        widths.filter(|&width| width <= MAX_PADDED_WIDTH).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..header.len()).map(width).collect();
    let has_headings = header.len() > 1 && HEADINGS.contains(&&*header[0]);
    let line = |row: &[String]| {
        let padded = row.iter().zip(&widths).skip(usize::from(has_headings));
        let padded = padded
            .map(|(cell, width)| format!("{cell}{:1$}", "", width.saturating_sub(cell.width())));
        let indent = if has_headings { "  " } else { "" };
        format!("{indent}{}", padded.collect::<Vec<_>>().join("  ").trim_end())
    };
    let group = |group: &[Vec<String>]| {
        let heading = if has_headings { group[0][0].clone() } else { line(&header) };
        [heading]
            .into_iter()
            .chain(group.iter().map(|row| line(row)))
            .map(|line| line + "\n")
            .collect()
    };
    let groups: Vec<String> =
        rows.chunk_by(|a, b| !has_headings || a[0] == b[0]).map(group).collect();
    groups.join("\n")
}
