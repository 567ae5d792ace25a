//! Tells a request in another language from one in English, which needs no model.

use super::words;

/// Common small words of languages in the Latin script, less those that are common in code.
const FOREIGN_WORDS: &str = "al aus bei beim che como con cuando dans das degli della dem den der des \
    donde du een ein eine einen el est het ich il ist je la las le les los nicht niet nie och onde \
    para pas por pour qual quand quando que qui si sie sont sur uma una und une voor werden wie wird \
    wo wordt zu";
/// A text is foreign only if at least one of this many of its words is.
const MAX_WORDS_PER_FOREIGN: usize = 8;

/// What stands in quotes is an example, whose language says nothing of the writer's.
pub fn is_foreign(text: &str) -> bool {
    let mut all = 0;
    let mut english = 0;
    let mut foreign = 0;
    let unquoted = text.lines().flat_map(|line| line.split(['"', '`']).step_by(2));
    for word in unquoted.flat_map(|part| part.split(|it: char| !it.is_alphabetic())) {
        let word = word.to_lowercase();
        let count = foreign_words(&word);
        foreign += count;
        all += count.max(usize::from(!word.is_empty()));
        english += usize::from(word.len() > 1 && words::is_stop_word(&word));
    }
    foreign > english && foreign * MAX_WORDS_PER_FOREIGN >= all
}

/// How many a run of letters is.
fn foreign_words(letters: &str) -> usize {
    if letters.is_ascii() {
        usize::from(FOREIGN_WORDS.split(' ').any(|known| known == letters))
    } else if words::is_unspaced(letters) {
        letters.chars().filter(|it| !it.is_ascii()).count().div_ceil(2)
    } else {
        1
    }
}
