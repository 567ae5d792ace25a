//! Positions in a file's text, and the short excerpts of it that users see.

use super::facts::Span;
use crate::source::clipped;

const MAX_LINE_CHARS: usize = 200;
const MAX_RECEIVER_CHARS: usize = 80;
const MAX_EXPRESSION_CHARS: usize = 100;
const MAX_SIGNATURE_CHARS: usize = 400;
const MAX_DOC_CHARS: usize = 1000;

/// A text and where its lines start.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<u32>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let breaks = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let starts = [0].into_iter().chain(breaks).collect();
        Self { text, starts }
    }

    pub fn whole(&self) -> &'a str {
        self.text
    }

    pub fn count(&self) -> u32 {
        self.starts.len() as u32 - u32::from(self.text.is_empty() || self.text.ends_with('\n'))
    }

    pub fn slice(&self, span: Span) -> &'a str {
        self.between(span.start, span.end)
    }

    pub fn between(&self, start: u32, end: u32) -> &'a str {
        self.text.get(start as usize..end as usize).unwrap_or("")
    }

    /// The 1-based line of a byte.
    pub fn line_of(&self, at: u32) -> u32 {
        self.starts.partition_point(|&start| start <= at) as u32
    }

    /// The first byte of a 1-based line.
    pub fn start_of(&self, line: u32) -> u32 {
        self.starts.get(line as usize - 1).copied().unwrap_or(self.text.len() as u32)
    }

    /// The last line on which `span` has more than white space.
    pub fn end_line_of(&self, span: Span) -> u32 {
        let length = self.slice(span).trim_end().len() as u32;
        self.line_of(span.start + length.saturating_sub(1))
    }

    /// The 1-based column of a byte, in bytes.
    pub fn column_of(&self, at: u32) -> u32 {
        at - self.starts[self.line_of(at) as usize - 1] + 1
    }

    /// Whether only white space precedes the byte on its line.
    pub fn starts_line(&self, at: u32) -> bool {
        let before = self.between(at + 1 - self.column_of(at), at);
        before.chars().rev().all(char::is_whitespace)
    }

    /// A line without its indentation.
    pub fn excerpt(&self, line: u32) -> &'a str {
        let Some(&start) = self.starts.get(line as usize - 1) else {
            return "";
        };
        let end = self.starts.get(line as usize).copied();
        let whole = self.between(start, end.unwrap_or(self.text.len() as u32));
        clipped(whole.trim_start(), MAX_LINE_CHARS).trim_end()
    }
}

/// The start of `text`, on one line.
fn one_line(text: &str, max_chars: usize) -> String {
    let words: Vec<&str> = clipped(text, 4 * max_chars).split_whitespace().collect();
    clipped(&words.join(" "), max_chars).to_owned()
}

pub fn receiver(text: &str) -> std::borrow::Cow<'_, str> {
    if text.len() <= MAX_RECEIVER_CHARS && !text.contains('\n') {
        text.into()
    } else {
        one_line(text, MAX_RECEIVER_CHARS).replace(" .", ".").into()
    }
}

pub fn expression(text: &str) -> std::borrow::Cow<'_, str> {
    if text.len() <= MAX_EXPRESSION_CHARS && !text.contains('\n') {
        text.into()
    } else {
        one_line(text, MAX_EXPRESSION_CHARS).into()
    }
}

/// A heading, a key or a selector as a name.
pub fn title(text: &str) -> String {
    one_line(unquoted(text.trim()), MAX_LINE_CHARS)
}

/// `header` is a definition's text up to its body, or all of it if it has none.
pub fn signature(header: &str, has_body: bool) -> String {
    let header = clipped(header.trim_start(), 4 * MAX_SIGNATURE_CHARS);
    let header = if has_body { header } else { header.lines().next().unwrap_or("") };
    let line = one_line(header, MAX_SIGNATURE_CHARS);
    let line = line.replace("( ", "(").replace(", )", ")").replace(" )", ")");
    line.trim_end_matches([' ', '{', ':', ';', ',']).to_owned()
}

pub fn unquoted(text: &str) -> &str {
    let pairs = [('"', '"'), ('\'', '\''), ('`', '`'), ('<', '>')];
    let inner = |&(open, close): &(char, char)| text.strip_prefix(open)?.strip_suffix(close);
    pairs.iter().find_map(inner).unwrap_or(text)
}

/// The words of a comment, without the marks that make it one.
pub fn uncommented(comment: &str) -> impl Iterator<Item = &str> {
    let is_block = comment.starts_with("/*");
    let inner = if is_block {
        comment[2..].trim_end_matches("*/").trim_start_matches('!')
    } else {
        comment
    };
    inner.lines().map(move |line| {
        if is_block {
            line.trim().trim_start_matches('*')
        } else {
            line.trim().trim_start_matches(['/', '#', '!', '>'])
        }
    })
}

pub fn doc<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let lines: Vec<&str> = lines.map(str::trim).take(MAX_DOC_CHARS).collect();
    clipped(lines.join("\n").trim(), MAX_DOC_CHARS).to_owned()
}
