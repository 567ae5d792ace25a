//! Short ways to write parts, paths and numbers.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::analysis::overview::Overview;
use crate::source::clipped;

/// Folders whose names tell no part from another.
const BLAND: [&str; 7] = ["src", "main", "java", "kotlin", "lib", "app", ".."];

/// For each part, its last name, with as much before that as tells it from the others.
#[derive(Serialize)]
pub struct ShortNames<'a>(BTreeMap<&'a str, String>);

impl<'a> ShortNames<'a> {
    pub fn new(overview: &'a Overview) -> Self {
        let spellings = Vec::from_iter(overview.parts.iter().map(|it| spellings(&it.part)));
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for spelling in spellings.iter().flatten() {
            *counts.entry(spelling).or_default() += 1;
        }
        let mut names = BTreeMap::new();
        for (part, own) in overview.parts.iter().zip(&spellings) {
            let unique = own.iter().find(|spelling| counts[spelling.as_str()] == 1);
            names.insert(part.part.as_str(), unique.unwrap_or(&part.part).clone());
        }
        Self(names)
    }

    /// Within one folder, the last names are enough.
    pub fn seen_from<'s>(&'s self, user: &str, part: &'s str) -> &'s str {
        match split(part) {
            (holder, last) if holder == split(user).0 => last.trim_end_matches('/'),
            _ => self.0.get(part).map_or(part, String::as_str).trim_end_matches('/'),
        }
    }
}

/// The shortest first.
fn spellings(part: &str) -> Vec<String> {
    let (holder, last) = split(part);
    let folders = Vec::from_iter(holder.split_terminator('/'));
    let last = last.trim_end_matches('/');
    let mut spellings = Vec::new();
    if folders.is_empty() || (last != "*" && !BLAND.contains(&last)) {
        spellings.push(if last == "*" { "./*" } else { last }.to_owned());
    }
    for (at, folder) in folders.iter().enumerate().rev().filter(|(_, it)| !BLAND.contains(it)) {
        let gap = if at + 1 < folders.len() { "…/" } else { "" };
        spellings.push(format!("{folder}/{gap}{last}"));
    }
    spellings.dedup();
    spellings
}

/// The folder that holds a part, and the rest of its name.
pub fn split(part: &str) -> (&str, &str) {
    part.split_at(part.trim_end_matches('/').rfind('/').map_or(0, |slash| slash + 1))
}

/// As `840`, `8.4k` or `84k`.
pub fn rounded(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        1000..9950 => format!("{:.1}k", number as f64 / 1000.0),
        _ => format!("{}k", (number + 500) / 1000),
    }
}

pub fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", rounded(number), if number == 1 { "" } else { "s" })
}

/// Cuts a long text after a word.
pub fn shortened(text: &str, max_chars: usize) -> String {
    match clipped(text, max_chars) {
        whole if whole == text => text.to_owned(),
        start => format!("{}…", start.rsplit_once(' ').map_or(start, |(words, _)| words)),
    }
}

/// The first few, and how many more there are.
pub fn some_of(items: &[impl AsRef<str>], most: usize) -> String {
    let shown = Vec::from_iter(items.iter().take(most).map(AsRef::as_ref)).join(", ");
    match items.len().saturating_sub(most) {
        0 => shown,
        more => format!("{shown} +{more}"),
    }
}
