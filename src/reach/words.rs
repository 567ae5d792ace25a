//! The names in a text that is not parsed.

use std::ops::Range;

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(is_word_character)?;
        end = text[start..].find(|c| !is_word_character(c)).map_or(text.len(), |n| start + n);
        Some(start..end)
    })
}

pub fn all(text: &str) -> impl Iterator<Item = &str> {
    ranges(text).map(|range| &text[range])
}

/// Each two words with a dot between them, in a text that has a call or an assignment.
pub fn dotted_pairs(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let code = if text.contains(['(', '=']) { text } else { "" };
    let pairs = ranges(code).zip(ranges(code).skip(1));
    let dotted = pairs.filter(|(first, second)| &code[first.end..second.start] == ".");
    dotted.map(|(first, second)| (&code[first], &code[second]))
}

/// The words of a string that a program could look up: all of `a.b` or `a__b`, and in a longer
/// text those that are written like code, as in `{{ user.name }}` or `total(`.
pub fn in_string(text: &str) -> Vec<&str> {
    if !text.contains(|c: char| c.is_whitespace() || c == '/') {
        let parts = all(text).filter(|word| word.contains("__")).flat_map(|word| word.split("__"));
        return all(text).chain(parts).collect();
    }
    // In a sentence, as in a message, a dot is no sign of code.
    let is_code = text.contains(['=', '(', '{', '[', '<']);
    let mut found = Vec::new();
    let mut open_braces = 0_usize;
    let mut last_end = 0;
    for range in ranges(text) {
        let gap = &text[last_end..range.start];
        open_braces += gap.matches('{').count() + gap.matches("<%").count();
        let closed = gap.matches('}').count() + gap.matches("%>").count();
        open_braces = open_braces.saturating_sub(closed);
        if open_braces > 0 || (is_code && gap.ends_with('.')) || text[range.end..].starts_with('(')
        {
            found.push(&text[range.clone()]);
        }
        last_end = range.end;
    }
    found
}
