//! Expands a request with the project's words that the model takes to mean the same.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::corpus::Files;
use super::words::{self, Term};
use super::{Listener, Model, Vector, cosine};
use crate::error::Result;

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

/// One word of a request.
pub struct Keyword {
    pub text: String,
    /// The terms that can stand for it, each with how well it does. Its own come first.
    pub terms: Vec<(Term, f32)>,
}

impl Keyword {
    pub fn new(text: String) -> Self {
        let terms = words::terms_of(&text).into_iter().map(|term| (term, 1.0)).collect();
        Self { text, terms }
    }

    fn add_synonym(&mut self, synonym: &str, similarity: f32) {
        // A word of another language has nothing but its synonyms.
        let weight = if self.text.is_ascii() { SYNONYM_WEIGHT } else { 1.0 };
        let fit = weight * (similarity / SAME_WORD).min(1.0);
        self.terms.extend(words::terms_of(synonym).into_iter().map(|term| (term, fit)));
    }
}

/// The project's commonest words, in that order.
pub fn vocabulary(files: &Files) -> Vec<&str> {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for word in files.values().flat_map(|file| &file.vocabulary) {
        *counts.entry(word).or_default() += 1;
    }
    let mut words = Vec::from_iter(counts.into_iter().filter(|(word, _)| word.len() > 2));
    words.sort_unstable_by_key(|&(word, count)| (Reverse(count), word));
    words.into_iter().take(VOCABULARY).map(|(word, _)| word).collect()
}

pub fn expand(
    keywords: &mut [Keyword],
    vocabulary: &[&str],
    model: &Model,
    listener: Listener,
) -> Result<()> {
    let known = model.embed(vocabulary, listener)?;
    let asked = model.embed(&Vec::from_iter(keywords.iter().map(|word| &word.text)), listener)?;
    let nonsense = sum(&model.embed(&NONSENSE, listener)?);
    let length = cosine(&nonsense, &nonsense).sqrt();
    let vagueness = |vector: &Vector| cosine(vector, &nonsense) / length;
    let known_vagueness = Vec::from_iter(known.iter().map(vagueness));

    for (keyword, vector) in keywords.iter_mut().zip(&asked) {
        let own_vagueness = vagueness(vector);
        let mut near = Vec::new();
        for (position, &word) in vocabulary.iter().enumerate() {
            // What two words share only by meaning nothing does not count.
            let similarity =
                cosine(vector, &known[position]) - own_vagueness * known_vagueness[position];
            if similarity > MIN_SIMILARITY {
                near.push((word, similarity));
            }
        }
        near.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        for &(word, similarity) in near.iter().take(MAX_SYNONYMS) {
            keyword.add_synonym(word, similarity);
        }
    }
    Ok(())
}

fn sum(vectors: &[Vector]) -> Vec<f32> {
    (0..vectors[0].len()).map(|axis| vectors.iter().map(|vector| vector[axis]).sum()).collect()
}
