//! Tells a request in another language from one in English, which needs no model.

use super::words;

/// Common small words of languages in the Latin script, less those that are common in code.
const FOREIGN_WORDS: &str = "al aus bei beim che como con cuando dans das degli della dem den der des \
    donde du een ein eine einen el est het ich il ist je la las le les los nicht niet nie och onde \
    para pas por pour qual quand quando que qui si sie sont sur uma una und une voor werden wie wird \
    wo wordt zu";
/// A text is foreign only if at least one of this many of its words is.
const MAX_WORDS_PER_FOREIGN: usize = 8;
/// In the Latin script one word says little: `naïve`, or a name such as `el`.
const MIN_LATIN_WORDS: usize = 2;
/// Here the letters of the Latin script end.
const FIRST_OTHER_LETTER: char = '\u{370}';

/// What stands in quotes is an example, whose language says nothing of the writer's.
pub fn is_foreign(text: &str) -> bool {
    let mut all = 0;
    let mut english = 0;
    let mut latin = 0;
    let mut other = 0;
    let unquoted = text.lines().flat_map(|line| line.split(['"', '`', '“', '”']).step_by(2));
    let is_between_words = |it: char| !it.is_alphabetic() && it != '_';
    for word in unquoted.flat_map(|part| part.split(is_between_words)).filter(|it| !it.is_empty()) {
        let count = words_in_other_script(word);
        other += count;
        latin += usize::from(count == 0 && is_foreign_latin(word, all == 0));
        english += usize::from(word.len() > 1 && words::is_stop_word(&word.to_lowercase()));
        all += count.max(1);
    }
    let foreign = latin + other;
    (other > 0 || latin >= MIN_LATIN_WORDS)
        && foreign > english
        && foreign * MAX_WORDS_PER_FOREIGN >= all
}

/// A small word in capitals is an abbreviation, as `DER` and `EST` are.
fn is_foreign_latin(word: &str, is_first: bool) -> bool {
    let is_listed = |known: &str| known == word || (is_first && known.eq_ignore_ascii_case(word));
    !word.is_ascii() || FOREIGN_WORDS.split(' ').any(is_listed)
}

/// How many a run of letters is. A single letter, such as `λ`, is a sign.
fn words_in_other_script(letters: &str) -> usize {
    let count = letters.chars().filter(|&it| it >= FIRST_OTHER_LETTER).count();
    if words::is_unspaced(letters) { count.div_ceil(2) } else { usize::from(count > 1) }
}

#[cfg(test)]
mod tests {
    use super::is_foreign;

    #[test]
    fn one_odd_word_makes_no_request_foreign() {
        for english in [
            "naïve datetime comparison",
            "parse DER certificate",
            "EST timezone scheduler",
            "parse_est",
            "el.focus undefined",
            "timeout 5µs wrong",
            "ℹ️ worker crashed",
            "job named “café crème” fails",
        ] {
            assert!(!is_foreign(english), "{english}");
        }
        for foreign in ["Wo wird die Mail gesendet", "dónde se envía", "отправка почты", "送信"]
        {
            assert!(is_foreign(foreign), "{foreign}");
        }
    }
}
