//! What many modules do with text.

use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashSet;

/// One copy of a path for as long as the process lives, so that what is kept between updates need not
/// borrow from the list of files.
pub fn intern(text: &str) -> &'static str {
    static KNOWN: LazyLock<Mutex<FxHashSet<&'static str>>> = LazyLock::new(Mutex::default);
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.get(text).copied().unwrap_or_else(|| {
        let copy: &'static str = text.to_owned().leak();
        known.insert(copy);
        copy
    })
}

pub fn clipped(text: &str, max_chars: usize) -> &str {
    if text.len() <= max_chars {
        return text;
    }
    text.char_indices().nth(max_chars).map_or(text, |(end, _)| &text[..end])
}

/// Where `word` stands in `text` and is no part of a longer word. An end that is a sign needs no gap.
pub fn words<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_part = |character: char| character.is_alphanumeric() || character == '_';
    let joins =
        move |before: &str, after: &str| before.ends_with(is_part) && after.starts_with(is_part);
    let starts = text.match_indices(word).map(|(at, _)| at).filter(move |_| !word.is_empty());
    starts.filter(move |&at| !joins(&text[..at], word) && !joins(word, &text[at + word.len()..]))
}
