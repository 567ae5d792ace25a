//! A project's text in Markdown, so that it stays text.
//!
//! A backslash would not do: GitHub finds `@user`, `#12` and `:smile:` in the rendered page, and
//! leaves only code alone.

use std::collections::BTreeSet;

use crate::analysis::Links;
use crate::render::columns::printable;
use crate::source::{clipped, path};

/// A longer name, path or line is cut. A delimiter then stays below the 80 backticks that GitHub reads.
const MAX_CHARS: usize = 500;
/// These fit the width of a comment: the names in a summary, a line of code, and a path in a table.
const MAX_SUMMARY_CHARS: usize = 60;
const MAX_LINE_CHARS: usize = 90;
const MAX_PATH_CHARS: usize = 44;

/// On one line, and with nothing that turns the direction of what follows.
fn visible(text: &str, max_chars: usize) -> String {
    let start = clipped(text, max_chars);
    let mut shown = String::new();
    for character in printable(start).chars() {
        match character {
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                shown.extend(character.escape_unicode());
            }
            _ => shown.push(character),
        }
    }
    if start.len() < text.len() {
        shown.push('…');
    }
    shown
}

/// A code span. It ends at the next run of as many backticks as it starts with.
pub fn code(text: &str) -> String {
    let text = visible(text, MAX_CHARS);
    if text.is_empty() {
        return text;
    }
    let runs = BTreeSet::from_iter(text.split(|it| it != '`').map(str::len));
    let length = (1..=runs.len() + 1).find(|length| !runs.contains(length));
    let delimiter = "`".repeat(length.unwrap_or(1));
    let has_odd_end = text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']);
    let pad = if has_odd_end && !text.trim_matches(' ').is_empty() { " " } else { "" };
    format!("{delimiter}{pad}{text}{pad}{delimiter}")
}

/// The first few names, for a `<summary>`, in which no Markdown is read.
pub fn examples<'a>(names: impl ExactSizeIterator<Item = &'a str> + Clone) -> String {
    let mut length = 0;
    let fits = |name: &&str| {
        length += name.chars().count();
        length <= MAX_SUMMARY_CHARS
    };
    let count = names.clone().take(3).take_while(fits).count();
    some(names.map(html_code), count.max(1))
}

fn html_code(text: &str) -> String {
    let text = visible(text, MAX_SUMMARY_CHARS);
    format!("<code>{}</code>", text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
}

/// A sentence, in which all but plain words and numbers is code. It must not start a line.
pub fn prose(text: &str) -> String {
    let text = visible(text, MAX_CHARS);
    let words = Vec::from_iter(text.split(' '));
    let run = |words: &[&str]| match is_plain(words[0]) {
        true => words.join(" "),
        false => code(&words.join(" ")),
    };
    Vec::from_iter(words.chunk_by(|a, b| is_plain(a) == is_plain(b)).map(run)).join(" ")
}

fn is_plain(word: &str) -> bool {
    let word = word.strip_suffix([',', '.', ';', ':']).unwrap_or(word);
    let is_word = |part: &str| !part.is_empty() && part.chars().all(char::is_alphabetic);
    let is_number = word.len() < 7 && word.bytes().all(|digit| digit.is_ascii_digit());
    is_number || word.split(['-', '\'']).all(is_word)
}

/// A value of a query's answer.
pub fn cell(value: &str) -> String {
    if value.split(' ').all(is_plain) { visible(value, MAX_CHARS) } else { code(value) }
}

/// The two versions of a line. Neither can end the block, since each starts with its sign.
pub fn difference(before: &str, after: &str) -> String {
    let before = Vec::from_iter(before.split(' '));
    let after = Vec::from_iter(after.split(' '));
    let is_long = [&before, &after].iter().any(|words| words.join(" ").len() > MAX_LINE_CHARS);
    let shared = before.iter().zip(&after).take_while(|(a, b)| a == b).count();
    // A block does not wrap its lines, so a long start that both have would hide what differs.
    let skipped = if is_long { shared.saturating_sub(2) } else { 0 };
    let mark = if skipped > 0 { "… " } else { "" };
    let [before, after] =
        [before, after].map(|words| visible(&words[skipped..].join(" "), MAX_CHARS));
    format!("```diff\n- {mark}{before}\n+ {mark}{after}\n```\n")
}

/// A line of a file, or all of it.
pub fn place(links: &Links, file: &str, line: Option<u32>) -> String {
    let line_part = line.map(|line| format!(":{line}")).unwrap_or_default();
    match links.to(file, line) {
        Some(url) => format!("[{}]({url})", code(&format!("{}{line_part}", end_of(file)))),
        None => code(&format!("{file}{line_part}")),
    }
}

/// A name that links to its place, or else stands above it.
pub fn name_at(links: &Links, name: &str, file: &str, line: u32) -> String {
    match links.to(file, Some(line)) {
        Some(url) => format!("[{}]({url})", code(name)),
        None => format!("{}<br>{}", code(name), place(links, file, Some(line))),
    }
}

/// A link says the rest, and a long path would crowd the other columns out of a comment.
fn end_of(file: &str) -> String {
    if file.chars().count() <= MAX_PATH_CHARS {
        return file.to_owned();
    }
    let ends = file.match_indices('/').map(|(slash, _)| &file[slash + 1..]);
    let mut short = ends.filter(|end| end.chars().count() <= MAX_PATH_CHARS - 2);
    short.next().map_or_else(|| path::file_name(file).to_owned(), |end| format!("…/{end}"))
}

/// A bar ends a cell even within code, unless it is escaped.
pub fn row(cells: &[impl AsRef<str>]) -> String {
    let cells = cells.iter().map(|cell| cell.as_ref().replace('|', "\\|"));
    format!("| {} |\n", Vec::from_iter(cells).join(" | "))
}

pub fn header(titles: &[impl AsRef<str>]) -> String {
    format!("{}|{}\n", row(titles), "---|".repeat(titles.len()))
}

/// The first `max` of some items, and how many more there are.
pub fn some(items: impl ExactSizeIterator<Item = String>, max: usize) -> String {
    let rest = items.len().saturating_sub(max);
    let shown = Vec::from_iter(items.take(max)).join(", ");
    if rest == 0 { shown } else { format!("{shown} and {rest} more") }
}
