//! The wildcards of tsconfig's `include` and `paths`, and of a package's `exports`.

use serde_json::{Map, Value};

use crate::source::path;

/// An entry of `include` or `exclude`, as a path from the root.
pub struct FilePattern {
    /// The parts before the first that has a wildcard.
    scope: String,
    rest: Vec<String>,
}

impl FilePattern {
    /// A last part with neither a wildcard nor a dot is a folder.
    pub fn included(text: &str) -> Self {
        if path::file_name(text).contains(['.', '*', '?']) {
            return Self::new(text);
        }
        Self::new(&path::child(text, "**/*"))
    }

    /// It covers all that lies within what it names.
    pub fn excluded(text: &str) -> Self {
        Self::new(&path::child(text, "**"))
    }

    fn new(text: &str) -> Self {
        let parts: Vec<&str> = text.split('/').collect();
        let plain = parts.iter().take_while(|part| !part.contains(['*', '?'])).count();
        let rest = parts[plain..].iter().map(|&part| part.to_owned()).collect();
        Self { scope: parts[..plain].join("/"), rest }
    }

    pub fn scope(&self) -> &str {
        &self.scope
    }

    pub fn fits(&self, file: &str) -> bool {
        if !path::is_within(file, &self.scope) {
            return false;
        }
        let parts = file[self.scope.len()..].split('/').filter(|part| !part.is_empty());
        let parts: Vec<&str> = parts.collect();
        let fits_part = |pattern: &String, part: &&str| {
            let fits_byte = |&wanted: &u8, &byte: &u8| wanted == b'?' || wanted == byte;
            fits_all(pattern.as_bytes(), part.as_bytes(), |&byte| byte == b'*', fits_byte)
        };
        fits_all(&self.rest, &parts, |pattern| pattern == "**", fits_part)
    }
}

/// Matches items against a pattern in which a star stands for any run of them.
fn fits_all<P, T>(
    pattern: &[P],
    items: &[T],
    is_star: impl Fn(&P) -> bool,
    fits: impl Fn(&P, &T) -> bool,
) -> bool {
    let mut in_pattern = 0;
    let mut in_items = 0;
    // Only the last star needs to take more when a match fails.
    let mut last_star = None;
    while in_items < items.len() {
        match (pattern.get(in_pattern), last_star) {
            (Some(next), _) if is_star(next) => {
                in_pattern += 1;
                last_star = Some((in_pattern, in_items));
            }
            (Some(next), _) if fits(next, &items[in_items]) => {
                in_pattern += 1;
                in_items += 1;
            }
            (_, Some((after_star, taken))) => {
                in_pattern = after_star;
                in_items = taken + 1;
                last_star = Some((after_star, in_items));
            }
            (_, None) => return false,
        }
    }
    pattern[in_pattern..].iter().all(is_star)
}

/// Which key wins of those that have the same text before their stars.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tie {
    /// As in tsconfig's `paths`.
    First,
    /// As in `exports` and `imports`.
    Longest,
}

/// The entry of a table that a name fits.
pub struct Entry<'t> {
    pub key: &'t str,
    pub value: &'t Value,
    star: Option<&'t str>,
}

impl Entry<'_> {
    pub fn fill(&self, target: &str) -> String {
        self.star.map_or_else(|| target.to_owned(), |star| target.replace('*', star))
    }
}

/// A key may hold one `*`. A key without comes first, then the one with the most text before it.
pub fn entry<'t>(table: &'t Map<String, Value>, name: &'t str, tie: Tie) -> Option<Entry<'t>> {
    if let Some(value) = table.get(name) {
        return Some(Entry { key: name, value, star: None });
    }
    let fitting = table.iter().rev().filter_map(|(key, value)| {
        let (start, end) = key.split_once('*')?;
        let star = name.strip_prefix(start)?.strip_suffix(end)?;
        let rank = (start.len(), if tie == Tie::Longest { end.len() } else { 0 });
        Some((rank, Entry { key, value, star: Some(star) }))
    });
    fitting.max_by_key(|(rank, _)| *rank).map(|(_, entry)| entry)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stays_in_its_folder_and_two_cross_any_number() {
        let fits = |pattern, file| FilePattern::included(pattern).fits(file);
        assert!(fits("src", "src/a/b.ts"));
        assert!(!fits("src", "srcs/b.ts"));
        assert!(fits("src/*.ts", "src/b.ts"));
        assert!(!fits("src/*.ts", "src/a/b.ts"));
        assert!(fits("**/x/**/?.test.*", "x/y/x/b.test.ts"));
        assert!(fits("vite.config.ts", "vite.config.ts"));
        assert!(fits("", "a/b.ts"));
    }

    #[test]
    fn what_is_excluded_takes_its_contents_along() {
        let fits = |pattern, file| FilePattern::excluded(pattern).fits(file);
        assert!(fits("src/v1.0", "src/v1.0/a.ts"));
        assert!(fits("**/*.spec.ts", "a/b.spec.ts"));
        assert!(!fits("**/*.spec.ts", "a/b.ts"));
    }
}
