//! Ranks symbols for a request.
//!
//! Words find the candidates: those of the request, and the project's words that the model takes
//! to mean the same. Only the best few candidates are then embedded whole.

use std::sync::PoisonError;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::corpus::{Document, Files, Prose};
use super::words::{self, Term};
use super::{Listener, Model, Searcher, Vector, cosine};
use crate::error::Result;
use crate::index::{MODULE_NAME, on_workers};
use crate::source::{Root, path};
use crate::store::Snapshot;

/// Of the project's words, this many of the commonest have vectors.
const VOCABULARY: usize = 3000;
const MAX_REQUEST_WORDS: usize = 24;
/// How many of the project's words may stand in for one of the request's, and how alike they must be.
const STAND_INS: (usize, f32) = (4, 0.28);
/// The likeness of a word and its translation.
const SAME_WORD: f32 = 0.65;
/// To the model, all words that it does not know mean the same: about what these do.
const NONSENSE: [&str; 8] = ["abc", "xyz", "qwx", "tmp", "asd", "idx", "bla", "zzt"];
/// How much a stand-in counts for a word that the project has itself.
const STAND_IN_WEIGHT: f32 = 0.6;
/// A table of this size turns most terms away faster than a map.
const SIEVE: usize = 4096;
/// BM25's `k1`.
const SATURATION: f32 = 1.2;
/// The graph ranks the first number of candidates, and the model the second.
const SHORTLISTS: (usize, usize) = (200, 14);
/// The shares of words, the model and a learned pair in a score.
const SHARES: [f32; 3] = [0.6, 0.4, 0.5];

pub struct Request<'a> {
    pub text: &'a str,
    pub limit: usize,
    pub is_wanted: &'a (dyn Fn(&str) -> bool + Sync),
    pub prose: &'a Prose,
    /// For each symbol that a phrase like this has led to, how sure that is, up to 1.
    pub learned: &'a FxHashMap<i64, f32>,
}

#[derive(Debug, Clone)]
pub struct Hit {
    pub id: Option<i64>,
    pub file: String,
    pub qualified: String,
    pub kind: String,
    pub line: u32,
    pub start_line: u32,
    pub end_line: u32,
    pub summary: String,
    /// From 0 to 1.
    pub score: f32,
}

pub struct Found {
    pub hits: Vec<Hit>,
    /// Why the ranking is by words alone, if it is.
    pub note: Option<String>,
}

/// The terms that can stand for one word of the request, each with how well it does.
type Sense = Vec<(Term, f32)>;

/// What the model is given for a symbol.
pub fn describe(qualified: &str, summary: &str) -> String {
    format!("{} {summary}", words::phrase(qualified)).trim().to_owned()
}

fn description(file: &str, document: &Document) -> String {
    describe(
        if document.qualified == MODULE_NAME { path::stem(file) } else { &document.qualified },
        &document.summary,
    )
}

fn vocabulary(files: &Files) -> Vec<&str> {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    files
        .values()
        .flat_map(|file| &file.vocabulary)
        .for_each(|word| *counts.entry(word).or_default() += 1);
    let mut words: Vec<(&str, usize)> =
        counts.into_iter().filter(|(word, _)| word.len() > 2).collect();
    words.sort_unstable_by_key(|&(word, count)| (std::cmp::Reverse(count), word));
    words.into_iter().take(VOCABULARY).map(|(word, _)| word).collect()
}

impl Searcher {
    fn files(&self, root: &Root, snapshot: &Snapshot, prose: &Prose) -> Result<Files> {
        // A worker must not wait for the lock: it may be needed by the update that holds it.
        let mut corpus = self.corpus.lock().unwrap_or_else(PoisonError::into_inner);
        let corpus = &mut *corpus;
        on_workers(|| corpus.update(root, snapshot, prose))
    }

    /// The project's words, and the descriptions of its symbols.
    pub fn texts(&self, root: &Root, snapshot: &Snapshot) -> Result<(Vec<String>, Vec<String>)> {
        let files = self.files(root, snapshot, &Prose::default())?;
        let described = files.iter().flat_map(|(path, file)| {
            file.documents.iter().map(|document| description(path, document))
        });
        Ok((vocabulary(&files).into_iter().map(str::to_owned).collect(), described.collect()))
    }

    pub fn search(
        &self,
        root: &Root,
        snapshot: &Snapshot,
        model: Option<&Model>,
        request: &Request,
        listener: Listener,
    ) -> Result<Vec<Hit>> {
        let mut typed: Vec<String> = words::telling(request.text).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        typed.retain(|word| seen.insert(word.clone()));
        typed.truncate(MAX_REQUEST_WORDS);
        let mut senses: Vec<Sense> = typed
            .iter()
            .map(|word| words::terms_of(word).into_iter().map(|term| (term, 1.0)).collect())
            .collect();
        // Loading the model takes twice its memory for a moment, so that comes before the corpus.
        let asked = [request.text.to_owned()].into_iter().chain(typed.clone());
        model.map(|model| model.embed(&Vec::from_iter(asked), listener)).transpose()?;
        let files = self.files(root, snapshot, request.prose)?;
        if let Some(model) = model {
            add_stand_ins(model, &vocabulary(&files), &typed, &mut senses, listener)?;
        }
        let mut ranked = by_words(&files, &senses, request);
        ranked.truncate(SHORTLISTS.0.max(request.limit));
        for (score, _, document) in &mut ranked {
            let mut callers = 0.0_f32;
            snapshot.scan("call", &[("callee", document.id.unwrap_or(-1).into())], [], |[]| {
                callers += 1.0
            })?;
            *score *= 1.0 + 0.03 * callers.min(50.0).ln_1p();
        }
        let best = ranked.iter().map(|(score, ..)| *score).fold(f32::MIN_POSITIVE, f32::max);
        let taught = |document: &Document| {
            document.id.and_then(|id| request.learned.get(&id)).map_or(0.0, |sure| SHARES[2] * sure)
        };
        ranked
            .iter_mut()
            .for_each(|(score, _, document)| *score = SHARES[0] * *score / best + taught(document));
        sort(&mut ranked);
        if let Some(model) = model {
            // The project's own words leave the model less to decide than those of another language.
            let shortlist = ranked.len().min(if request.text.is_ascii() {
                SHORTLISTS.1 / 2
            } else {
                SHORTLISTS.1
            });
            let texts =
                ranked[..shortlist].iter().map(|(_, file, document)| description(file, document));
            let vectors = model.embed(
                &[request.text.to_owned()].into_iter().chain(texts).collect::<Vec<_>>(),
                listener,
            )?;
            for ((score, _, document), vector) in ranked.iter_mut().zip(&vectors[1..]) {
                *score += SHARES[1] * cosine(&vectors[0], vector).max(0.0) * document.prior;
            }
            sort(&mut ranked);
        }
        // Scores are relative to the best hit, so they are scaled by how much of the request that has.
        let share = |(_, _, document): &(f32, &str, &Document)| {
            let has = |term: &Term| document.weights.iter().any(|(own, _)| own == term);
            let best = |sense: &Sense| {
                sense.iter().filter(|(term, _)| has(term)).map(|&(_, fit)| fit).fold(0.0, f32::max)
            };
            senses.iter().map(best).sum::<f32>() / senses.len() as f32
        };
        let fit = 0.4 + 0.6 * ranked.iter().take(SHORTLISTS.1).map(share).fold(0.0, f32::max);
        let hit = |(score, file, document): (f32, &str, &Document)| Hit {
            id: document.id,
            file: file.to_owned(),
            qualified: document.qualified.clone(),
            kind: document.kind.clone(),
            line: document.lines[0],
            start_line: document.lines[1],
            end_line: document.lines[2],
            summary: document.summary.clone(),
            score: score.min(1.0) * fit,
        };
        Ok(ranked.into_iter().take(request.limit).map(hit).collect())
    }
}

fn sort(ranked: &mut [(f32, &str, &Document)]) {
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2.lines).cmp(&(b.1, b.2.lines))));
}

fn add_stand_ins(
    model: &Model,
    vocabulary: &[&str],
    typed: &[String],
    senses: &mut [Sense],
    listener: Listener,
) -> Result<()> {
    let (known, asked): (Vec<Vector>, Vec<Vector>) =
        (model.embed(vocabulary, listener)?, model.embed(typed, listener)?);
    let nonsense = model.embed(&NONSENSE, listener)?;
    let blank = Vec::from_iter(
        (0..nonsense[0].len()).map(|n| nonsense.iter().map(|vector| vector[n]).sum::<f32>()),
    );
    let blankness = |vector: &Vector| cosine(vector, &blank) / cosine(&blank, &blank).sqrt();
    let blanks = Vec::from_iter(known.iter().map(blankness));
    for ((word, vector), sense) in typed.iter().zip(&asked).zip(senses) {
        // What two words share only by meaning nothing does not count.
        let own = blankness(vector);
        let likeness =
            known.iter().zip(&blanks).map(|(other, blank)| cosine(vector, other) - own * blank);
        let mut near: Vec<(f32, &str)> = likeness.zip(vocabulary.iter().copied()).collect();
        near.retain(|&(likeness, _)| likeness > STAND_INS.1);
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        // A word of another language has nothing but its stand-ins.
        let weight = if word.is_ascii() { STAND_IN_WEIGHT } else { 1.0 };
        for &(likeness, other) in near.iter().take(STAND_INS.0) {
            sense.extend(
                words::terms_of(other)
                    .into_iter()
                    .map(|term| (term, weight * (likeness / SAME_WORD).min(1.0))),
            );
        }
    }
    Ok(())
}

/// BM25 over weighted fields, in which each word of the request counts by its best term. A name
/// that the request covers counts for more.
fn by_words<'f>(
    files: &'f Files,
    senses: &[Sense],
    request: &Request,
) -> Vec<(f32, &'f str, &'f Document)> {
    let mut slots: FxHashMap<Term, Vec<(usize, f32)>> = FxHashMap::default();
    for (word, sense) in senses.iter().enumerate() {
        sense.iter().for_each(|&(term, fit)| slots.entry(term).or_default().push((word, fit)));
    }
    let documents = files.iter().flat_map(|(path, file)| {
        file.documents.iter().map(move |document| (path.as_str(), document))
    });
    let documents: Vec<(&str, &Document)> = documents.collect();
    let mut may_match = [false; SIEVE];
    slots.keys().for_each(|&term| may_match[term as usize % SIEVE] = true);
    let matched = |document: &Document| {
        let is_asked = |term: &Term| may_match[*term as usize % SIEVE] && slots.contains_key(term);
        document.weights.iter().copied().filter(|(term, _)| is_asked(term)).collect()
    };
    let matches: Vec<Vec<(Term, f32)>> =
        documents.par_iter().map(|(_, document)| matched(document)).collect();
    let mut holders: FxHashMap<Term, f32> = FxHashMap::default();
    matches.iter().flatten().for_each(|(term, _)| *holders.entry(*term).or_default() += 1.0);
    let rarity = |term: &Term| ((documents.len() as f32 + 1.0) / (holders[term] + 0.5)).ln();
    // A rare stand-in must not count for more than the common word that it stands for.
    let own_rarity = |sense: &Sense| {
        sense
            .first()
            .filter(|(term, _)| holders.contains_key(term))
            .map_or(f32::MAX, |(term, _)| rarity(term))
    };
    let ceilings: Vec<f32> = senses.iter().map(own_rarity).collect();
    let scored = documents.par_iter().zip(&matches).filter_map(|(&(file, document), matches)| {
        let is_taught = document.id.is_some_and(|id| request.learned.contains_key(&id));
        if (matches.is_empty() && !is_taught) || !(request.is_wanted)(file) {
            return None;
        }
        let mut best = vec![0.0_f32; senses.len()];
        for (term, weight) in matches {
            for &(word, fit) in &slots[term] {
                best[word] = best[word]
                    .max(fit * rarity(term).min(ceilings[word]) * weight / (weight + SATURATION));
            }
        }
        let fit = |term: &Term| {
            slots.get(term).into_iter().flatten().map(|&(_, fit)| fit).fold(0.0, f32::max)
        };
        let covered = document.name_terms.iter().map(fit).sum::<f32>()
            / document.name_terms.len().max(1) as f32;
        Some((
            is_taught,
            (best.iter().sum::<f32>() * (1.0 + 0.3 * covered) * document.prior, file, document),
        ))
    });
    let (taught, mut ranked): (Vec<_>, Vec<_>) =
        scored.partition_map(|(is_taught, entry)| match is_taught {
            true => rayon::iter::Either::Left(entry),
            false => rayon::iter::Either::Right(entry),
        });
    sort(&mut ranked);
    [taught, ranked].concat()
}
