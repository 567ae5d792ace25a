//! Scores documents by their words: BM25 over weighted fields.
//!
//! Each word of the request counts by its best term, and a name that the request covers counts for more.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::corpus::Document;
use super::synonyms::Keyword;
use super::words::Term;

/// BM25's `k1`.
const SATURATION: f32 = 1.2;
/// How much more a document scores if the request has all of its name.
const NAME_BONUS: f32 = 0.3;
/// A table of this size turns most terms away faster than a map.
const PREFILTER_SLOTS: usize = 4096;

/// One way in which a term serves the request.
struct Role {
    keyword: usize,
    fit: f32,
}

/// The score of each document. One that has no term of the request has none.
pub fn scores(documents: &[&Document], keywords: &[Keyword]) -> Vec<Option<f32>> {
    let wanted = WantedTerms::new(keywords);
    let matches: Vec<_> = documents.par_iter().map(|document| wanted.found_in(document)).collect();
    let idf = inverse_frequencies(&matches);
    let own_idf = |keyword: &Keyword| idf.get(&keyword.terms.first()?.0).copied();
    let ceilings = keywords.iter().map(|keyword| own_idf(keyword).unwrap_or(f32::MAX)).collect();
    let scorer = Scorer { wanted, idf, ceilings };
    let pairs = documents.par_iter().zip(&matches);
    pairs
        .map(|(document, found)| (!found.is_empty()).then(|| scorer.score(document, found)))
        .collect()
}

struct WantedTerms {
    roles: FxHashMap<Term, Vec<Role>>,
    prefilter: [bool; PREFILTER_SLOTS],
}

impl WantedTerms {
    fn new(keywords: &[Keyword]) -> Self {
        let mut wanted = Self { roles: FxHashMap::default(), prefilter: [false; PREFILTER_SLOTS] };
        for (keyword, Keyword { terms, .. }) in keywords.iter().enumerate() {
            for &(term, fit) in terms {
                wanted.roles.entry(term).or_default().push(Role { keyword, fit });
                wanted.prefilter[term as usize % PREFILTER_SLOTS] = true;
            }
        }
        wanted
    }

    fn has(&self, term: Term) -> bool {
        self.prefilter[term as usize % PREFILTER_SLOTS] && self.roles.contains_key(&term)
    }

    /// Each with its weight there.
    fn found_in(&self, document: &Document) -> Vec<(Term, f32)> {
        document.weights.iter().copied().filter(|&(term, _)| self.has(term)).collect()
    }

    /// How much of a name the request has, from 0 to 1.
    fn coverage(&self, name: &[Term]) -> f32 {
        let best_fit = |term| {
            let roles = self.roles.get(term).into_iter().flatten();
            roles.map(|role| role.fit).fold(0.0, f32::max)
        };
        name.iter().map(best_fit).sum::<f32>() / name.len().max(1) as f32
    }
}

/// `matches` has the terms that were found in each document.
fn inverse_frequencies(matches: &[Vec<(Term, f32)>]) -> FxHashMap<Term, f32> {
    let mut counts: FxHashMap<Term, f32> = FxHashMap::default();
    for &(term, _) in matches.iter().flatten() {
        *counts.entry(term).or_default() += 1.0;
    }
    let total = matches.len() as f32;
    counts.into_iter().map(|(term, count)| (term, ((total + 1.0) / (count + 0.5)).ln())).collect()
}

struct Scorer {
    wanted: WantedTerms,
    idf: FxHashMap<Term, f32>,
    /// By keyword. A rare synonym must not count for more than the common word that it stands for.
    ceilings: Vec<f32>,
}

impl Scorer {
    fn score(&self, document: &Document, found: &[(Term, f32)]) -> f32 {
        let mut best = vec![0.0_f32; self.ceilings.len()];
        for (term, weight) in found {
            for &Role { keyword, fit } in &self.wanted.roles[term] {
                let idf = self.idf[term].min(self.ceilings[keyword]);
                best[keyword] = best[keyword].max(fit * idf * weight / (weight + SATURATION));
            }
        }
        let bonus = NAME_BONUS * self.wanted.coverage(&document.name_terms);
        best.iter().sum::<f32>() * (1.0 + bonus) * document.prior
    }
}
