//! Text that must not reach a parser, which would take gigabytes for it or end the process.

use crate::lang::{Family, Language};

const MAX_OPEN_ANGLES: usize = 300;
const MAX_OPEN_BRACKETS: usize = 5000;
/// Scanners keep their open blocks and heredocs in a buffer of 1024 bytes, and some overrun it.
const MAX_BLOCKS: usize = 200;
const MAX_DELIMITER_BYTES: usize = 250;

pub fn is_too_deep(language: &Language, text: &str) -> bool {
    match language.family {
        Family::Data => has_deep_brackets(text) || has_deep_blocks(text),
        Family::Python => has_deep_blocks(text),
        Family::Ruby => has_long_heredoc(text),
        _ => has_open_angles(text),
    }
}

/// Each `<` may open type arguments or be a comparison, and recovery from hundreds heeds no deadline.
/// With a space after them they only count in an unbroken run of names.
fn has_open_angles(text: &str) -> bool {
    if memchr::memchr_iter(b'<', text.as_bytes()).nth(MAX_OPEN_ANGLES).is_none() {
        return false;
    }
    let mut tight = 0;
    let mut spaced = 0;
    text.as_bytes().windows(2).any(|pair| {
        (tight, spaced) = match pair {
            [b'<', next] if next.is_ascii_alphabetic() => (tight + 1, spaced + 1),
            [b'<', b'<'] => (tight, 0),
            [b'<', _] => (tight, spaced + 1),
            [b'>' | b';' | b'"' | b'/', _] => (0, 0),
            [b'=' | b'&' | b'|' | b')', _] => (tight, 0),
            _ => return false,
        };
        tight.max(spaced) > MAX_OPEN_ANGLES
    })
}

fn has_deep_brackets(text: &str) -> bool {
    let mut open = 0_usize;
    text.bytes().any(|byte| {
        open = match byte {
            b'[' | b'{' => open + 1,
            b']' | b'}' => open.saturating_sub(1),
            _ => open,
        };
        open > MAX_OPEN_BRACKETS
    })
}

/// A block is opened by indenting, or by a mark such as `- ` or `>` at the start of a line.
fn has_deep_blocks(text: &str) -> bool {
    let mut columns: Vec<usize> = Vec::new();
    text.lines().any(|line| {
        let rest = line.trim_start();
        let is_lead = |byte: &u8| b" \t-+*?:>.)".contains(byte) || byte.is_ascii_digit();
        let lead = &rest.as_bytes()[..rest.bytes().take_while(is_lead).count()];
        let is_mark = |pair: &&[u8]| {
            pair[0] == b'>' || (pair[0].is_ascii_punctuation() && pair[1].is_ascii_whitespace())
        };
        if !rest.is_empty() {
            let column = line.len() - rest.len();
            columns.truncate(columns.partition_point(|&open| open < column));
            columns.push(column);
        }
        columns.len() + lead.windows(2).filter(is_mark).count() > MAX_BLOCKS
    })
}

fn has_long_heredoc(text: &str) -> bool {
    text.split("<<").skip(1).any(|rest| {
        let rest = rest.strip_prefix(['~', '-']).unwrap_or(rest);
        let length = match rest.chars().next() {
            Some(quote @ ('\'' | '"' | '`')) => rest[1..].find(quote),
            _ => rest.find(|c: char| !c.is_alphanumeric() && c != '_'),
        };
        length.unwrap_or(rest.len()) > MAX_DELIMITER_BYTES
    })
}
