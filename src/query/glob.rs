//! Globs over the paths of the index: `*`, `?`, `**` and `{a,b}`.
//!
//! A glob becomes a regex that the engine can run, which those of `globset` are not. Square brackets
//! stand for themselves, since routers such as Next.js put them in the names of folders.

use regex::Regex;

use crate::error::{Error, Result};

/// It matches a path, and all that lies below one.
pub struct Glob(Regex);

impl Glob {
    pub fn has_wildcards(text: &str) -> bool {
        text.contains(['*', '?', '{'])
    }

    /// With `/` or `/**` at its end, it matches only folders.
    pub fn new(text: &str) -> Result<Self> {
        let invalid = |why: &str| Error::Argument(format!("`{text}` is no glob: {why}"));
        let (stem, end) = match text.strip_suffix("/**").or(text.strip_suffix('/')) {
            Some(folder) => (folder, "/"),
            None => (text, "(?:/|$)"),
        };
        let body =
            translated(stem).ok_or_else(|| invalid("its braces are nested, or not closed"))?;
        let regex = Regex::new(&format!("(?s)^{body}{end}"));
        regex.map(Self).map_err(|_| invalid("it is too long"))
    }

    pub fn regex(&self) -> &str {
        self.0.as_str()
    }

    /// The outermost folder around `file` that it matches, or else the file itself if it matches that.
    pub fn place_of<'f>(&self, file: &'f str) -> Option<&'f str> {
        self.0.find(file).map(|found| found.as_str().trim_end_matches('/'))
    }

    /// For each alternative in braces, the glob that has it in the place of those braces.
    pub fn narrowings(text: &str) -> Vec<String> {
        let mut narrowings = Vec::new();
        for (start, _) in text.match_indices('{') {
            if let Some((alternatives, rest)) = text[start + 1..].split_once('}') {
                let narrowed = |it: &str| format!("{}{}{rest}", &text[..start], it.trim());
                narrowings.extend(alternatives.split(',').map(narrowed));
            }
        }
        narrowings
    }
}

/// There is none if the braces are wrong. `**` takes as few folders as it can.
fn translated(glob: &str) -> Option<String> {
    let mut regex = String::new();
    let mut rest = glob;
    while let Some(sign) = rest.chars().next() {
        let (length, piece) = match sign {
            '*' if rest.starts_with("**/") => (3, "(?:.*?/)??".to_owned()),
            '*' if rest.starts_with("**") => (2, ".*?".to_owned()),
            '*' => (1, "[^/]*".to_owned()),
            '?' => (1, "[^/]".to_owned()),
            '{' => {
                let end = rest.find('}')?;
                let alternatives = rest[1..end].split(',').map(|it| translated(it.trim()));
                (end + 1, format!("(?:{})", alternatives.collect::<Option<Vec<_>>>()?.join("|")))
            }
            _ => (sign.len_utf8(), regex::escape(&rest[..sign.len_utf8()])),
        };
        regex += &piece;
        rest = &rest[length..];
    }
    Some(regex)
}
