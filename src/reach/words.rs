//! The names in a text that is not parsed.

use std::ops::Range;

use smallvec::SmallVec;

/// Where the run of word characters, or of other characters, that starts at `from` ends.
#[inline]
fn end_of_run(text: &str, from: usize, of_word: bool) -> usize {
    let mut at = from;
    while let Some(&byte) = text.as_bytes().get(at) {
        let (is_word, length) = if byte.is_ascii() {
            (byte.is_ascii_alphanumeric() || byte == b'_', 1)
        } else {
            let character = text[at..].chars().next().unwrap_or_default();
            (character.is_alphanumeric(), character.len_utf8())
        };
        if is_word != of_word {
            break;
        }
        at += length;
    }
    at
}

fn ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end_of_run(text, end, false);
        end = end_of_run(text, start, true);
        (start < end).then_some(start..end)
    })
}

pub fn all(text: &str) -> impl Iterator<Item = &str> {
    ranges(text).map(|range| &text[range])
}

/// Whether a name is made of several words, as `add_item` and `addItem` are.
pub fn is_compound(name: &str) -> bool {
    let starts_word = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    name.trim_matches('_').contains('_') || name.as_bytes().windows(2).any(starts_word)
}

/// The words that prose would not have: compound ones, and those before `(` or `::`.
pub fn like_code(text: &str) -> impl Iterator<Item = &str> {
    let is_like_code = move |range: &Range<usize>| {
        let rest = &text[range.end..];
        rest.starts_with('(') || rest.starts_with("::") || is_compound(&text[range.clone()])
    };
    ranges(text).filter(is_like_code).map(|range| &text[range])
}

/// Each two words with a dot between them, in a text that has a call or an assignment.
pub fn dotted_pairs(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let code = if memchr::memchr2(b'(', b'=', text.as_bytes()).is_some() { text } else { "" };
    let pairs = ranges(code).zip(ranges(code).skip(1));
    let dotted = pairs.filter(|(first, second)| &code[first.end..second.start] == ".");
    dotted.map(|(first, second)| (&code[first], &code[second]))
}

/// The words of a string that a program could look up: all of `a.b` or `a__b`, and in a longer
/// text those that are written like code, as in `{{ user.name }}` or `total(`.
pub fn in_string(text: &str) -> SmallVec<[&str; 8]> {
    let mut found = SmallVec::new();
    if !text.contains(|c: char| c.is_whitespace() || c == '/') {
        found.extend(all(text));
        if text.contains("__") {
            found.extend(
                all(text).filter(|word| word.contains("__")).flat_map(|word| word.split("__")),
            );
        }
        return found;
    }
    // In a sentence, as in a message, a dot is no sign of code.
    if !text.bytes().any(|byte| matches!(byte, b'=' | b'(' | b'{' | b'[' | b'<')) {
        return found;
    }
    let mut open_braces = 0_usize;
    let mut last_end = 0;
    for range in ranges(text) {
        let gap = &text[last_end..range.start];
        open_braces += count_delimiters(gap, b'{', b"<%");
        open_braces = open_braces.saturating_sub(count_delimiters(gap, b'}', b"%>"));
        last_end = range.end;
        if open_braces > 0 || gap.ends_with('.') || text[range.end..].starts_with('(') {
            found.push(&text[range]);
        }
    }
    found
}

fn count_delimiters(gap: &str, brace: u8, tag: &[u8; 2]) -> usize {
    let bytes = gap.as_bytes();
    (0..bytes.len()).filter(|&at| bytes[at] == brace || bytes[at..].starts_with(tag)).count()
}
