//! Expands a request with the project's words that the model takes to mean the same.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::index::is_translation;
use super::query::Keyword;
use super::{Listener, Model, Vector, cosine, words};
use crate::error::Result;
use crate::store::Snapshot;

/// Of the project's words, this many of the commonest have vectors.
const VOCABULARY: usize = 3000;
const MAX_SYNONYMS: usize = 4;
const MIN_SIMILARITY: f32 = 0.28;
/// The similarity of a word and its translation.
const SAME_WORD: f32 = 0.65;
/// How much a synonym counts for a word that the project may have itself.
const SYNONYM_WEIGHT: f32 = 0.6;
/// To the model, all words that it does not know mean the same: about what these do.
const NONSENSE: [&str; 8] = ["abc", "xyz", "qwx", "tmp", "asd", "idx", "bla", "zzt"];
/// Each takes the model some time.
const MAX_EXPANDED: usize = 24;

fn add_synonym(keyword: &mut Keyword, synonym: &str, similarity: f32) {
    // A word of another language has nothing but its synonyms.
    let weight = if keyword.text.is_ascii() { SYNONYM_WEIGHT } else { 1.0 };
    let fit = weight * (similarity / SAME_WORD).min(1.0);
    keyword.add_terms(words::terms_of(synonym), fit);
}

/// The commonest words of the project's paths and names, in that order. Tests and data have no say.
pub fn vocabulary(snapshot: &Snapshot) -> Result<Vec<String>> {
    let mut by_file: FxHashMap<String, FxHashSet<String>> = FxHashMap::default();
    let columns = ["file", "qualified", "kind"];
    snapshot.scan("symbol", &[("is_test", false.into())], columns, |[file, qualified, kind]| {
        let own = by_file.entry(file.text().to_owned());
        let own = own.or_insert_with(|| words::telling(file.text()).collect());
        if kind.text() != "key" && !is_translation(file.text()) {
            own.extend(words::telling(qualified.text()));
        }
    })?;
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    for word in by_file.into_values().flatten().filter(|word| word.len() > 2) {
        *counts.entry(word).or_default() += 1;
    }
    let mut ranked = Vec::from_iter(counts.into_iter().map(|(word, count)| (Reverse(count), word)));
    ranked.sort_unstable();
    Ok(ranked.into_iter().take(VOCABULARY).map(|(_, word)| word).collect())
}

pub fn expand(
    keywords: &mut [Keyword],
    vocabulary: &[String],
    model: &Model,
    listener: Listener,
) -> Result<()> {
    let words = keywords.iter_mut().filter(|keyword| !keyword.is_compound);
    let keywords = Vec::from_iter(words.take(MAX_EXPANDED));
    let known = model.embed(vocabulary, listener)?;
    let asked = model.embed(&Vec::from_iter(keywords.iter().map(|word| &word.text)), listener)?;
    let nonsense = sum(&model.embed(&NONSENSE, listener)?);
    let length = cosine(&nonsense, &nonsense).sqrt();
    let vagueness = |vector: &Vector| cosine(vector, &nonsense) / length;
    let known_vagueness = Vec::from_iter(known.iter().map(vagueness));

    for (keyword, vector) in keywords.into_iter().zip(&asked) {
        let own_vagueness = vagueness(vector);
        let mut near = Vec::new();
        for (position, word) in vocabulary.iter().enumerate() {
            // What two words share only by meaning nothing does not count.
            let similarity =
                cosine(vector, &known[position]) - own_vagueness * known_vagueness[position];
            if similarity > MIN_SIMILARITY {
                near.push((word, similarity));
            }
        }
        near.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        for &(word, similarity) in near.iter().take(MAX_SYNONYMS) {
            add_synonym(keyword, word, similarity);
        }
    }
    Ok(())
}

fn sum(vectors: &[Vector]) -> Vec<f32> {
    (0..vectors[0].len()).map(|axis| vectors.iter().map(|vector| vector[axis]).sum()).collect()
}
