//! Ranks symbols for a request.
//!
//! Words find the candidates: those of the request, and the project's words that the model takes
//! to mean the same. Only the best few candidates are then embedded whole.

use std::sync::PoisonError;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::corpus::{Document, Files, Prose};
use super::synonyms::{self, Keyword, vocabulary};
use super::{Listener, Model, Searcher, bm25, cosine, words};
use crate::error::Result;
use crate::index::{MODULE_NAME, on_workers};
use crate::source::{Root, path};
use crate::store::Snapshot;

const MAX_KEYWORDS: usize = 24;
/// How many candidates the call graph ranks.
const GRAPH_SHORTLIST: usize = 200;
/// How many the model ranks.
const MODEL_SHORTLIST: usize = 14;

// The shares of a score.
const WORDS_SHARE: f32 = 0.6;
const MODEL_SHARE: f32 = 0.4;
const LEARNED_SHARE: f32 = 0.5;

/// A symbol's score grows by this share for each unit in the logarithm of its calls.
const CALL_BONUS: f32 = 0.03;
const MAX_COUNTED_CALLS: f32 = 50.0;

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

struct Candidate<'f> {
    score: f32,
    file: &'f str,
    document: &'f Document,
}

impl Candidate<'_> {
    fn hit(&self, confidence: f32) -> Hit {
        let document = self.document;
        Hit {
            id: document.id,
            file: self.file.to_owned(),
            qualified: document.qualified.clone(),
            kind: document.kind.clone(),
            line: document.lines.name,
            start_line: document.lines.start,
            end_line: document.lines.end,
            summary: document.summary.clone(),
            score: self.score.min(1.0) * confidence,
        }
    }
}

impl Request<'_> {
    fn keywords(&self) -> Vec<Keyword> {
        let mut seen = FxHashSet::default();
        let distinct = words::telling(self.text).filter(|word| seen.insert(word.clone()));
        distinct.take(MAX_KEYWORDS).map(Keyword::new).collect()
    }

    fn learned_for(&self, document: &Document) -> Option<f32> {
        self.learned.get(&document.id?).copied()
    }
}

/// What the model is given for a symbol.
pub fn describe(qualified: &str, summary: &str) -> String {
    format!("{} {summary}", words::phrase(qualified)).trim().to_owned()
}

fn description(file: &str, document: &Document) -> String {
    let name =
        if document.qualified == MODULE_NAME { path::stem(file) } else { &document.qualified };
    describe(name, &document.summary)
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
        let mut keywords = request.keywords();
        // Loading the model takes twice its memory for a moment, so that comes before the corpus.
        if let Some(model) = model {
            let mut texts = vec![request.text];
            texts.extend(keywords.iter().map(|keyword| keyword.text.as_str()));
            model.embed(&texts, listener)?;
        }
        let files = self.files(root, snapshot, request.prose)?;
        if let Some(model) = model {
            synonyms::expand(&mut keywords, &vocabulary(&files), model, listener)?;
        }

        let mut ranked = by_words(&files, &keywords, request);
        ranked.truncate(GRAPH_SHORTLIST.max(request.limit));
        boost_by_calls(&mut ranked, snapshot)?;
        blend_with_learned(&mut ranked, request);
        if let Some(model) = model {
            rerank(&mut ranked, request.text, model, listener)?;
        }
        let confidence = confidence(&ranked, &keywords);
        Ok(ranked.iter().take(request.limit).map(|candidate| candidate.hit(confidence)).collect())
    }
}

fn sort(ranked: &mut [Candidate]) {
    ranked.sort_by(|a, b| {
        let by_position = || (a.file, a.document.lines).cmp(&(b.file, b.document.lines));
        b.score.total_cmp(&a.score).then_with(by_position)
    });
}

/// The best first, after the learned symbols, which are candidates whatever their words.
fn by_words<'f>(files: &'f Files, keywords: &[Keyword], request: &Request) -> Vec<Candidate<'f>> {
    let (paths, documents): (Vec<&str>, Vec<&Document>) = files
        .iter()
        .flat_map(|(path, file)| file.documents.iter().map(|document| (path.as_str(), document)))
        .unzip();
    let scores = bm25::scores(&documents, keywords);
    let is_learned = |document| request.learned_for(document).is_some();
    let candidates =
        (paths, documents, scores).into_par_iter().filter_map(|(file, document, score)| {
            let score = score.or(is_learned(document).then_some(0.0))?;
            (request.is_wanted)(file).then_some(Candidate { score, file, document })
        });
    let (mut learned, mut others): (Vec<_>, Vec<_>) =
        candidates.partition(|candidate| is_learned(candidate.document));
    sort(&mut others);
    learned.append(&mut others);
    learned
}

fn boost_by_calls(ranked: &mut [Candidate], snapshot: &Snapshot) -> Result<()> {
    for candidate in ranked {
        let Some(id) = candidate.document.id else { continue };
        let mut calls = 0.0_f32;
        snapshot.scan("call", &[("callee", id.into())], [], |[]| calls += 1.0)?;
        candidate.score *= 1.0 + CALL_BONUS * calls.min(MAX_COUNTED_CALLS).ln_1p();
    }
    Ok(())
}

/// From here on, scores are relative to the best one.
fn blend_with_learned(ranked: &mut [Candidate], request: &Request) {
    let best = ranked.iter().map(|candidate| candidate.score).fold(f32::MIN_POSITIVE, f32::max);
    for candidate in ranked.iter_mut() {
        let learned = request.learned_for(candidate.document).unwrap_or(0.0);
        candidate.score = WORDS_SHARE * candidate.score / best + LEARNED_SHARE * learned;
    }
    sort(ranked);
}

fn rerank(
    ranked: &mut [Candidate],
    request: &str,
    model: &Model,
    listener: Listener,
) -> Result<()> {
    // The project's own words leave the model less to decide than those of another language.
    let count = if request.is_ascii() { MODEL_SHORTLIST / 2 } else { MODEL_SHORTLIST };
    let mut texts = vec![request.to_owned()];
    texts.extend(ranked.iter().take(count).map(|it| description(it.file, it.document)));
    let vectors = model.embed(&texts, listener)?;
    let [asked, described @ ..] = &vectors[..] else { return Ok(()) };
    for (candidate, vector) in ranked.iter_mut().zip(described) {
        candidate.score += MODEL_SHARE * cosine(asked, vector).max(0.0) * candidate.document.prior;
    }
    sort(ranked);
    Ok(())
}

/// Relative scores would make a poor best hit look sure, so they are scaled by how much of the
/// request the leading candidates have.
fn confidence(ranked: &[Candidate], keywords: &[Keyword]) -> f32 {
    let shortlist = ranked.iter().take(MODEL_SHORTLIST);
    0.4 + 0.6 * shortlist.map(|it| share_of_request(it.document, keywords)).fold(0.0, f32::max)
}

fn share_of_request(document: &Document, keywords: &[Keyword]) -> f32 {
    let has = |term| document.weights.iter().any(|&(own, _)| own == term);
    let best_fit = |keyword: &Keyword| {
        let found = keyword.terms.iter().filter(|&&(term, _)| has(term));
        found.map(|&(_, fit)| fit).fold(0.0, f32::max)
    };
    keywords.iter().map(best_fit).sum::<f32>() / keywords.len() as f32
}
