//! A table in aligned columns, for a terminal.

use unicode_width::UnicodeWidthStr;

use crate::analysis::plain;
use crate::store::Table;

/// A first column with one of these titles becomes a heading over its rows.
const HEADINGS: [&str; 2] = ["definition", "topic"];
/// One wider cell does not push all the others aside.
const MAX_PADDED_WIDTH: usize = 80;
/// In a longer table each group has its own widths. Nobody sees them together, and an agent pays for
/// the spaces.
const SCREEN_ROWS: usize = 40;
/// The spaces between two columns.
const GUTTER: usize = 2;

/// Source text must not move the cursor or break the row.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// `file` and then `line`, with any one prefix, are shown as `path:line`, which editors can follow.
fn joins_previous(titles: &[String], column: usize) -> bool {
    let prefix = titles[column].strip_suffix("line");
    prefix.is_some() && column > 0 && titles[column - 1].strip_suffix("file") == prefix
}

pub fn cells(titles: &[String], row: impl Iterator<Item = String>) -> Vec<String> {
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
    if table.rows.is_empty() {
        return String::new();
    }
    let titles = &table.columns;
    let header = cells(titles, titles.iter().cloned());
    let rows: Vec<_> = table
        .rows
        .iter()
        .map(|row| cells(titles, row.iter().map(|value| printable(&plain(value)))))
        .collect();
    let widths = widths(&header, &rows);
    if header.len() < 2 || !HEADINGS.contains(&header[0].as_str()) {
        return [&header].into_iter().chain(&rows).map(|row| padded(row, &widths) + "\n").collect();
    }
    let mut groups = Vec::new();
    for rows in rows.chunk_by(|a, b| a[0] == b[0]) {
        let mut group = format!("{}\n", rows[0][0]);
        let own = (table.rows.len() > SCREEN_ROWS).then(|| self::widths(&header, rows));
        let widths = own.as_ref().unwrap_or(&widths);
        for row in rows {
            group += &format!("  {}\n", padded(&row[1..], &widths[1..]));
        }
        groups.push(group);
    }
    groups.join("\n")
}

fn widths(header: &[String], rows: &[Vec<String>]) -> Vec<usize> {
    let width = |(column, title): (usize, &String)| {
        let widths = rows.iter().map(|row| row[column].width()).chain([title.width()]);
        widths.filter(|&width| width <= MAX_PADDED_WIDTH).max().unwrap_or(0)
    };
    header.iter().enumerate().map(width).collect()
}

fn padded(cells: &[String], widths: &[usize]) -> String {
    let mut line = String::new();
    for (cell, width) in cells.iter().zip(widths) {
        line += cell;
        line += &" ".repeat(width.saturating_sub(cell.width()) + GUTTER);
    }
    line.trim_end().to_owned()
}
