//! Identifiers and prose as words, and words as the terms that are compared.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxBuildHasher, FxHashSet};

static STOP_WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    "a an and are as at be been by can does for from has have how i if in into is it its of on or \
     self should so that the their then there these this to was we what when where whether which \
     while who why will with would"
        .split(' ')
        .collect()
});

/// A word's stem, hashed.
pub type Term = u32;

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Lower,
    Upper,
    Han,
    Katakana,
    /// Digits, signs, and the hiragana that joins Japanese words.
    None,
}

fn script(character: char) -> Script {
    match character {
        'a'..='z' => Script::Lower,
        '\u{3040}'..='\u{309f}' | '・' => Script::None,
        '\u{30a0}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}' => Script::Katakana,
        '\u{3400}'..='\u{9fff}' | '々' => Script::Han,
        _ if character.is_uppercase() => Script::Upper,
        _ if character.is_alphabetic() => Script::Lower,
        _ => Script::None,
    }
}

/// Whether it is of a script that has no spaces between its words.
pub fn is_unspaced(word: &str) -> bool {
    word.chars().any(|character| matches!(script(character), Script::Han | Script::Katakana))
}

/// `getHTTPResponse` and `get_http_response` both have three.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|character| script(character) == Script::None);
        let (word, after) = rest.split_at(first_word_end(rest)?);
        rest = after;
        Some(word)
    })
}

fn first_word_end(text: &str) -> Option<usize> {
    let mut scripts = text.char_indices().map(|(at, character)| (at, script(character))).peekable();
    let (_, mut previous) = scripts.next()?;
    while let Some((at, current)) = scripts.next() {
        let goes_on = match (previous, current) {
            // The last capital of a run starts the next word.
            (Script::Upper, Script::Upper) => {
                scripts.peek().is_none_or(|&(_, next)| next != Script::Lower)
            }
            (Script::Upper, Script::Lower) => true,
            _ => previous == current,
        };
        if !goes_on {
            return Some(at);
        }
        previous = current;
    }
    Some(text.len())
}

/// An identifier as the model reads it best.
pub fn phrase(identifier: &str) -> String {
    Vec::from_iter(split(identifier)).join(" ").to_lowercase()
}

/// The words that say something, in lower case.
pub fn telling(text: &str) -> impl Iterator<Item = String> {
    split(text)
        .map(str::to_lowercase)
        .filter(|word| word.len() > 1 && !STOP_WORDS.contains(&**word))
}

fn hash(text: &str) -> Term {
    (FxBuildHasher.hash_one(text) >> 16) as Term
}

pub fn is_stop_word(word: &str) -> bool {
    STOP_WORDS.contains(word)
}

/// The names and plain words of a text, each whole.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty())
}

/// The term of a name that has several words. `sendMail` and `send_mail` have the same.
pub fn compound(identifier: &str) -> Option<Term> {
    let is_compound = identifier.is_ascii() && split(identifier).nth(1).is_some();
    is_compound.then(|| joined(identifier))
}

/// The term that a name of several words has, if these are its letters.
pub fn joined(letters: &str) -> Term {
    hash(&format!("={}", letters.replace('_', "").to_lowercase()))
}

/// A term for each three words in a row. A message has those of the string that it was made from.
pub fn trigrams(text: &str) -> Vec<Term> {
    let text = text.to_lowercase();
    let words = text.split(|it: char| !it.is_alphabetic()).filter(|word| !word.is_empty());
    Vec::from_iter(words).windows(3).map(|three| hash(&three.join(" "))).collect()
}

/// A long run of Japanese may be several words, so each pair of its characters is a term.
pub fn terms_of(word: &str) -> Vec<Term> {
    let characters: Vec<char> = word.chars().collect();
    if is_unspaced(word) && characters.len() > 2 {
        characters.windows(2).map(|pair| hash(&String::from_iter(pair))).collect()
    } else {
        vec![hash(&Stemmer::create(Algorithm::English).stem(word))]
    }
}

pub fn terms(text: &str) -> FxHashSet<Term> {
    telling(text).flat_map(|word| terms_of(&word)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_end_where_case_or_script_changes() {
        assert_eq!(phrase("getHTTPResponse2_forURL"), "get http response for url");
        assert_eq!(phrase("ログイン機能のパスワードが空"), "ログイン 機能 パスワード 空");
        assert_eq!(terms("the sending of emails"), terms("sendEmail"));
    }
}
