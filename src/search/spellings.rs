//! Other ways in which code spells the words of a short request: joined, parted, or cut short.

use super::query::Keyword;
use super::words;

const RESPELT_FIT: f32 = 0.7;
const ABBREVIATION_FIT: f32 = 0.5;
const MIN_ABBREVIATION: usize = 3;
const MAX_ABBREVIATION: usize = 10;
const MAX_PAIRS: usize = 40;

pub fn add(keywords: &mut Vec<Keyword>, text: &str) {
    for keyword in keywords.iter_mut().filter(|keyword| keyword.text.is_ascii()) {
        let letters = keyword.text.replace('_', "").to_lowercase();
        // `queryset` finds `QuerySet`, and the other way round.
        if keyword.is_compound {
            keyword.add_terms(words::terms_of(&letters), RESPELT_FIT);
        } else {
            keyword.add_terms([words::joined(&letters)], RESPELT_FIT);
            add_abbreviations(keyword, &letters);
        }
    }
    let plain = Vec::from_iter(words::identifiers(text).take(MAX_PAIRS + 1));
    keywords.extend(plain.windows(2).map(pair).filter(|pair| pair.text.is_ascii()));
}

/// `configuration` finds `config`.
fn add_abbreviations(keyword: &mut Keyword, word: &str) {
    let lengths = MIN_ABBREVIATION..word.len().saturating_sub(1).min(MAX_ABBREVIATION + 1);
    for start in lengths.map(|length| &word[..length]).filter(|it| !words::is_stop_word(it)) {
        keyword.add_terms(words::terms_of(start), ABBREVIATION_FIT);
    }
}

/// `time zone` finds `timeZone` and `timezone`.
fn pair(words: &[&str]) -> Keyword {
    let letters = words.concat().to_lowercase();
    let mut keyword = Keyword {
        text: words.join(" "),
        is_compound: true,
        terms: Vec::new(),
        weight: 1.0,
        title_weight: 1.0,
    };
    keyword.add_terms([words::joined(&letters)], RESPELT_FIT);
    keyword.add_terms(words::terms_of(&letters), RESPELT_FIT);
    keyword
}
