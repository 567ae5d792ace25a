//! Shows the parser valid code that its grammar lacks as code that it knows, of the same length.
//!
//! Only the parser sees a disguise. Names, signatures, columns and the predicates of queries are
//! those of the real text. So one that strays into a string or a comment does no harm, as long as
//! it leaves their delimiters alone.

use std::borrow::Cow;
use std::ops::Range;

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

/// One `[[disguise]]` of a `rules.toml`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Disguise {
    /// If given, `find` is searched for in each match of this, as if that were all the text.
    within: Option<Pattern>,
    find: Pattern,
    /// What each group of `find` starts with afterwards. The rest of a group becomes spaces.
    /// Line breaks stay as they are, so that the rows of the tree are those of the text.
    #[serde(default)]
    put: Vec<String>,
}

/// A pattern over bytes, in which white space is ignored and `^` and `$` match at each line.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = regex::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let mut builder = RegexBuilder::new(&text);
        builder.unicode(false).multi_line(true).ignore_whitespace(true);
        builder.build().map(Self)
    }
}

impl Disguise {
    fn apply(&self, text: &mut [u8]) {
        let Some(Pattern(within)) = &self.within else {
            return self.overwrite(text);
        };
        let parts: Vec<Range<usize>> = within.find_iter(text).map(|part| part.range()).collect();
        for part in parts {
            self.overwrite(&mut text[part]);
        }
    }

    fn overwrite(&self, text: &mut [u8]) {
        let mut edits = Vec::new();
        for found in self.find.0.captures_iter(text) {
            for (position, group) in found.iter().skip(1).enumerate() {
                if let Some(group) = group {
                    edits.push((group.range(), self.put.get(position).map_or("", String::as_str)));
                }
            }
        }
        for (range, start) in edits {
            let mut start = start.bytes().filter(|&byte| byte != b'\n');
            for byte in text[range].iter_mut().filter(|byte| **byte != b'\n') {
                *byte = start.next().unwrap_or(b' ');
            }
        }
    }
}

/// Some parts of a text, as the parser sees them.
pub struct Disguised<'a> {
    /// In the order of the text.
    parts: Vec<Part<'a>>,
}

struct Part<'a> {
    start: usize,
    bytes: Cow<'a, [u8]>,
}

impl<'a> Disguised<'a> {
    /// Only the ranges are searched, as a file can be parsed in very many small ones.
    pub fn new(disguises: &[Disguise], text: &'a str, ranges: &[tree_sitter::Range]) -> Self {
        let whole = text.as_bytes();
        if disguises.is_empty() {
            return Self { parts: vec![Part { start: 0, bytes: whole.into() }] };
        }
        let mut spans = Vec::from_iter(ranges.iter().map(|it| it.start_byte..it.end_byte));
        if spans.is_empty() {
            spans.push(0..whole.len());
        }
        let mut parts = Vec::new();
        for span in spans {
            let start = span.start;
            let mut bytes = whole.get(span).unwrap_or_default().to_vec();
            for disguise in disguises {
                disguise.apply(&mut bytes);
            }
            parts.push(Part { start, bytes: bytes.into() });
        }
        Self { parts }
    }

    /// The bytes from `at` to the end of the part that holds it.
    pub fn rest_from(&self, at: usize) -> &[u8] {
        let started = self.parts.partition_point(|part| part.start <= at);
        let part = self.parts[..started].last();
        part.and_then(|part| part.bytes.get(at - part.start..)).unwrap_or_default()
    }
}
