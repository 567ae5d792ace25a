//! What is known of each candidate, as numbers, and the fitted weights that make a score of them.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::bm25::WordScores;
use super::clues::Clues;
use super::index::{Corpus, Document, Role};

/// How many of the best symbols vote for their files.
const VOTERS: usize = 100;
/// It evens out the first few votes.
const VOTE_OFFSET: f32 = 3.0;
/// What tests and translations keep of the evidence for them, and what documents and data do.
const SECONDARY: f32 = 0.5;
const TEXT: f32 = 0.6;

/// `tests/locate/fit.py` writes them.
pub static WEIGHTS: LazyLock<Weights> =
    LazyLock::new(|| serde_json::from_str(include_str!("weights.json")).unwrap());

#[derive(Deserialize)]
pub struct Weights {
    pub brief: Signals,
    pub report: Signals,
}

macro_rules! signals {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The scores by words are relative to the best one.
        #[derive(Debug, Default, Clone, Copy, Serialize, Deserialize)]
        pub struct Signals {
            $($(#[$doc])* pub $name: f32,)*
        }

        impl Signals {
            pub fn named_values(&self) -> Vec<(&'static str, f32)> {
                vec![$((stringify!($name), self.$name)),*]
            }

            pub(super) fn score(&self, weights: &Self) -> f32 {
                0.0 $(+ self.$name * weights.$name)*
            }
        }
    };
}

signals! {
    words,
    title,
    /// The words of the class or function around it.
    owner_words,
    /// The share of its name that the request has.
    name,
    /// The share of the request that it has.
    request,
    named,
    named_in_full,
    message,
    frame,
    file_words,
    file_title,
    /// The title's words in its path.
    path_title,
    /// The words of the names that its file defines.
    file_names,
    /// How many of the best symbols its file has.
    file_hits,
    file_named,
    file_message,
    size,
    file_size,
    calls,
    is_type,
    is_value,
    is_module,
}

/// How much of the evidence for a document counts.
pub fn standing(document: &Document) -> f32 {
    let by_role = if document.role == Role::Text { TEXT } else { 1.0 };
    if document.is_secondary { by_role * SECONDARY } else { by_role }
}

/// All that a request says of the documents.
pub struct Evidence<'a> {
    pub corpus: &'a Corpus<'a>,
    pub words: WordScores,
    pub clues: Clues,
    file_hits: Vec<f32>,
}

impl<'a> Evidence<'a> {
    pub fn new(corpus: &'a Corpus<'a>, mut words: WordScores, clues: Clues) -> Self {
        let of_documents = Vec::from_iter(corpus.documents.iter().map(|it| standing(it)));
        let of_files = corpus
            .files
            .iter()
            .map(|file| of_documents[file.documents.clone()].iter().copied().fold(0.0, f32::max));
        let of_files = Vec::from_iter(of_files);
        for scores in [&mut words.symbol, &mut words.symbol_by_title] {
            make_relative(scores, &of_documents);
        }
        let WordScores { file, file_by_title, path_by_title, file_names, .. } = &mut words;
        for scores in [file, file_by_title, path_by_title, file_names] {
            make_relative(scores, &of_files);
        }
        let mut file_hits = votes(corpus, &words, &of_documents);
        make_relative(&mut file_hits, &of_files);
        Self { corpus, words, clues, file_hits }
    }

    /// A score that takes no fitted weight, for choosing the candidates. There is none without evidence.
    pub fn rough_score(&self, number: usize) -> Option<f32> {
        let Self { corpus, words, clues, .. } = self;
        let file = corpus.file_number(number);
        let clue = clues.documents.get(&number);
        if clue.is_none() && words.symbol[number] == 0.0 {
            return None;
        }
        let by_clues = clue.map_or(0.0, |it| 0.3 * (it.named + it.message) + 2.0 * it.frame);
        let by_file = words.file[file]
            + 0.5 * words.file_by_title[file]
            + 0.3 * (words.path_by_title[file] + clues.files[file].named);
        let by_words = 1.5 * words.symbol[number] + 0.5 * words.symbol_by_title[number];
        Some(standing(corpus.documents[number]) * (by_words + by_file + by_clues))
    }

    pub fn signals(&self, number: usize, calls: usize) -> Signals {
        let Self { corpus, words, clues, file_hits } = self;
        let document = corpus.documents[number];
        let file = corpus.file_number(number);
        let clue = clues.documents.get(&number).copied().unwrap_or_default();
        let owner = document.owner.map(|it| corpus.files[file].documents.start + it as usize);
        let name = words.name_words[number] / document.name_words.max(1) as f32;
        let share = standing(document);
        let is = |role: Role| f32::from(document.role == role);
        Signals {
            words: share * words.symbol[number],
            title: share * words.symbol_by_title[number],
            owner_words: share * owner.map_or(0.0, |owner| words.symbol[owner]),
            name: share * name.min(1.0),
            request: share * words.request_share[number],
            named: share * clue.named,
            named_in_full: share * clue.qualified,
            message: share * clue.message,
            frame: share * clue.frame,
            file_words: share * words.file[file],
            file_title: share * words.file_by_title[file],
            path_title: share * words.path_by_title[file],
            file_names: share * words.file_names[file],
            file_hits: share * file_hits[file],
            file_named: share * clues.files[file].named,
            file_message: share * clues.files[file].message,
            size: share * (document.lines as f32).ln_1p() / 4.0,
            file_size: (corpus.files[file].length as f32).ln_1p() / 8.0,
            calls: share * (calls as f32).ln_1p() / 4.0,
            is_type: is(Role::Type),
            is_value: is(Role::Value),
            is_module: is(Role::Module),
        }
    }
}

/// Scales them so that the best, once its standing is counted, is 1.
fn make_relative(scores: &mut [f32], standings: &[f32]) {
    let counted = scores.iter().zip(standings).map(|(score, standing)| score * standing);
    let best = counted.fold(f32::MIN_POSITIVE, f32::max);
    for score in scores {
        *score /= best;
    }
}

/// For each file, the sum of the reciprocal ranks of its symbols.
fn votes(corpus: &Corpus, words: &WordScores, standings: &[f32]) -> Vec<f32> {
    let score = |it: usize| standings[it] * (words.symbol[it] + 0.5 * words.symbol_by_title[it]);
    let scored = (0..standings.len()).map(|number| (number, score(number)));
    let voters = best(scored.filter(|&(_, score)| score > 0.0).collect(), VOTERS);
    let mut votes = vec![0.0; corpus.files.len()];
    for (rank, document) in voters.into_iter().enumerate() {
        votes[corpus.file_number(document)] += 1.0 / (VOTE_OFFSET + rank as f32);
    }
    votes
}

/// The documents with the highest scores, in that order.
pub fn best(mut scored: Vec<(usize, f32)>, count: usize) -> Vec<usize> {
    let order = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if count < scored.len() {
        scored.select_nth_unstable_by(count, order);
        scored.truncate(count);
    }
    scored.sort_unstable_by(order);
    scored.into_iter().map(|(document, _)| document).collect()
}
