//! Ranks symbols for a request.
//!
//! Words and clues find the candidates, and fitted weights order them. With the model, the
//! project's words that mean the same count too, and the best few candidates are embedded whole.

use rustc_hash::FxHashMap;

use super::bm25::WordScores;
use super::clues::Clues;
use super::index::{Corpus, Origin, Prose, Searcher, Sources};
use super::query::{Keyword, Query};
use super::signals::{self, Evidence, Signals, WEIGHTS};
use super::{Listener, Model, cosine, synonyms, words};
use crate::error::Result;
use crate::index::MODULE_NAME;
use crate::source::{clipped, path};
use crate::store::Snapshot;

/// How many candidates the weights order, and how many of those may be of one file.
const SHORTLIST: usize = 400;
const SHORTLIST_PER_FILE: usize = 25;
/// How many the model orders. The project's own words leave it less to decide than foreign ones.
const MODEL_SHORTLIST: usize = 30;
const ENGLISH_MODEL_SHORTLIST: usize = 7;
/// The model reads no more of a request.
const MAX_EMBEDDED_CHARS: usize = 1000;
const MAX_SUMMARY_CHARS: usize = 120;
const WORDS_IN_REASON: usize = 3;

/// What each further hit in a file loses, by the logarithm of its place there. One file would
/// otherwise fill the list for a report.
const CROWDING: f32 = 0.75;
/// The weight of a frame where the request says little else. It puts the frames first, in order.
const LEADING_FRAME: f32 = 40.0;
/// For a symbol whose name is all of the request. The weights would put a constant after its users.
const WHOLE_NAME: f32 = 5.0;
/// A candidate that scores this much less than the best gets 1/e of its share.
const SCORE_SCALE: f32 = 10.0;

// The shares of a score, beside 1 for the weights.
const MODEL_SHARE: f32 = 0.67;
const LEARNED_SHARE: f32 = 0.83;

pub struct Request<'a> {
    pub query: Query,
    pub limit: usize,
    pub is_wanted: &'a (dyn Fn(&str) -> bool + Sync),
    pub prose: &'a Prose,
    /// For each symbol that a phrase like this has led to, how sure that is, up to 1.
    pub learned: &'a FxHashMap<i64, f32>,
}

#[derive(Debug, Clone, Default)]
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
    /// Why it ranks, in a few words.
    pub reason: String,
    pub signals: Signals,
}

pub struct Found {
    pub hits: Vec<Hit>,
    /// Why the ranking is by words alone, if the request needed the model.
    pub note: Option<String>,
}

struct Candidate {
    document: usize,
    signals: Signals,
    learned: Option<f32>,
    score: f32,
}

/// What the model is given for a symbol.
pub fn describe(qualified: &str, summary: &str) -> String {
    format!("{} {summary}", words::phrase(qualified)).trim().to_owned()
}

fn description(file: &str, qualified: &str, summary: &str) -> String {
    describe(if qualified == MODULE_NAME { path::stem(file) } else { qualified }, summary)
}

fn summary(doc: &str) -> &str {
    clipped(doc.lines().next().unwrap_or_default(), MAX_SUMMARY_CHARS)
}

/// The project's words, and the descriptions of its symbols.
pub fn texts(snapshot: &Snapshot) -> Result<(Vec<String>, Vec<String>)> {
    let mut described = Vec::new();
    snapshot.scan("symbol", &[], ["file", "qualified", "doc"], |[file, qualified, doc]| {
        described.push(description(file.text(), qualified.text(), summary(doc.text())));
    })?;
    Ok((synonyms::vocabulary(snapshot)?, described))
}

impl Searcher {
    #[tracing::instrument(level = "debug", skip_all)]
    pub fn search(
        &self,
        sources: &Sources,
        model: Option<&Model>,
        mut request: Request,
        listener: Listener,
    ) -> Result<Vec<Hit>> {
        // Loading the model takes twice its memory for a moment, so that comes before the words.
        if let Some(model) = model {
            let vocabulary = synonyms::vocabulary(sources.snapshot)?;
            synonyms::expand(&mut request.query.keywords, &vocabulary, model, listener)?;
        }
        let parts = self.word_index(sources, request.prose)?;
        let corpus = Corpus::new(&parts);
        let words = WordScores::new(&corpus, &request.query);
        let clues = Clues::new(&request.query, &corpus, sources.snapshot)?;
        let evidence = Evidence::new(&corpus, words, clues);
        let ranker = Ranker { sources, request: &request, evidence: &evidence };

        let mut ranked = ranker.candidates()?;
        if request.query.is_report {
            thin_out(&mut ranked, &corpus);
        }
        blend_with_learned(&mut ranked);
        if let Some(model) = model {
            ranker.rerank(&mut ranked, model, listener)?;
        }
        let best = ranked.first().map_or(1.0, |first| first.score.max(1.0));
        let scale = ranker.confidence(&ranked) / best;
        ranked.iter().take(request.limit).map(|candidate| ranker.hit(candidate, scale)).collect()
    }
}

fn sort(ranked: &mut [Candidate]) {
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.document.cmp(&b.document)));
}

fn thin_out(ranked: &mut [Candidate], corpus: &Corpus) {
    let mut counts = vec![0.0_f32; corpus.files.len()];
    for candidate in ranked.iter_mut() {
        let before = &mut counts[corpus.file_number(candidate.document)];
        candidate.score -= CROWDING * before.ln_1p();
        *before += 1.0;
    }
    sort(ranked);
}

/// From here on, scores are relative to the best one.
fn blend_with_learned(ranked: &mut [Candidate]) {
    let best = ranked.first().map_or(0.0, |first| first.score);
    for candidate in ranked.iter_mut() {
        let relative = ((candidate.score - best) / SCORE_SCALE).exp();
        candidate.score = relative + LEARNED_SHARE * candidate.learned.unwrap_or(0.0);
    }
    sort(ranked);
}

struct Ranker<'a> {
    sources: &'a Sources<'a>,
    request: &'a Request<'a>,
    evidence: &'a Evidence<'a>,
}

impl Ranker<'_> {
    fn learned(&self, document: usize) -> Option<f32> {
        self.request.learned.get(&self.evidence.corpus.documents[document].id()?).copied()
    }

    /// A learned symbol is a candidate whatever its words.
    fn shortlist(&self) -> Vec<usize> {
        let corpus = self.evidence.corpus;
        let size = SHORTLIST.max(self.request.limit);
        let per_file = SHORTLIST_PER_FILE.max(size / 16);
        let mut scored = Vec::new();
        for file in corpus.files.iter().filter(|file| (self.request.is_wanted)(file.path)) {
            let start = scored.len();
            scored.extend(file.documents.clone().filter_map(|document| {
                let score = self.learned(document).map(|_| f32::MAX);
                Some((document, score.or_else(|| self.evidence.rough_score(document))?))
            }));
            // The rest of a file's documents only fill what room is left.
            let own = &mut scored[start..];
            if own.len() > per_file {
                own.select_nth_unstable_by(per_file, |a, b| {
                    b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))
                });
                for (_, score) in &mut own[per_file..] {
                    *score = -score.recip();
                }
            }
        }
        signals::best(scored, size)
    }

    /// The best first.
    fn candidates(&self) -> Result<Vec<Candidate>> {
        let query = &self.request.query;
        let mut weights = if query.is_report { WEIGHTS.report } else { WEIGHTS.brief };
        if query.is_led_by_trace {
            weights.frame = LEADING_FRAME;
        }
        let mut candidates = Vec::new();
        for document in self.shortlist() {
            let signals = self.evidence.signals(document, self.calls(document)?);
            let score = signals.score(&weights) + self.name_bonus(document);
            candidates.push(Candidate {
                document,
                signals,
                learned: self.learned(document),
                score,
            });
        }
        sort(&mut candidates);
        Ok(candidates)
    }

    fn name_bonus(&self, number: usize) -> f32 {
        let document = self.evidence.corpus.documents[number];
        let count = self.request.query.word_count() as f32;
        let shared = self.evidence.words.name_words[number];
        let is_it = count > 0.0 && shared == count && document.name_words as f32 == count;
        if is_it { WHOLE_NAME * signals::standing(document) } else { 0.0 }
    }

    fn calls(&self, document: usize) -> Result<usize> {
        let mut count = 0;
        if let Some(id) = self.evidence.corpus.documents[document].id() {
            self.sources.snapshot.scan("call", &[("callee", id.into())], [], |[]| count += 1)?;
        }
        Ok(count)
    }

    fn rerank(&self, ranked: &mut [Candidate], model: &Model, listener: Listener) -> Result<()> {
        let mut texts = vec![clipped(&self.request.query.prose, MAX_EMBEDDED_CHARS).to_owned()];
        let is_foreign = self.request.query.is_foreign();
        let count = if is_foreign { MODEL_SHORTLIST } else { ENGLISH_MODEL_SHORTLIST };
        for candidate in ranked.iter().take(count) {
            let hit = self.bare_hit(candidate.document)?;
            texts.push(description(&hit.file, &hit.qualified, &hit.summary));
        }
        let vectors = model.embed(&texts, listener)?;
        let [asked, described @ ..] = &vectors[..] else { return Ok(()) };
        for (candidate, vector) in ranked.iter_mut().zip(described) {
            let standing = signals::standing(self.evidence.corpus.documents[candidate.document]);
            candidate.score += MODEL_SHARE * cosine(asked, vector).max(0.0) * standing;
        }
        sort(ranked);
        Ok(())
    }

    /// Relative scores would make a poor best hit look sure, so they are scaled by how much of the
    /// request the leading candidates have.
    fn confidence(&self, ranked: &[Candidate]) -> f32 {
        let share = |candidate: &Candidate| {
            let by_words = self.evidence.words.request_share[candidate.document];
            by_words.max(candidate.signals.frame).max(candidate.signals.message)
        };
        0.4 + 0.6 * ranked.iter().take(MODEL_SHORTLIST).map(share).fold(0.0, f32::max)
    }

    fn hit(&self, candidate: &Candidate, scale: f32) -> Result<Hit> {
        Ok(Hit {
            score: candidate.score * scale,
            reason: self.reason(candidate),
            signals: candidate.signals,
            ..self.bare_hit(candidate.document)?
        })
    }

    /// What the document is, without what the request has to do with it.
    fn bare_hit(&self, document: usize) -> Result<Hit> {
        let corpus = self.evidence.corpus;
        let mut hit = Hit { file: corpus.file(document).path.to_owned(), ..Hit::default() };
        match corpus.documents[document].origin {
            Origin::Symbol(id) => {
                let columns = ["qualified", "kind", "doc", "line", "start_line", "end_line"];
                self.sources.snapshot.scan("symbol", &[("id", id.into())], columns, |row| {
                    let [qualified, kind, doc, line, start, end] = row;
                    hit.id = Some(id);
                    hit.qualified = qualified.text().to_owned();
                    hit.kind = kind.text().to_owned();
                    hit.summary = summary(doc.text()).to_owned();
                    hit.line = line.number() as u32;
                    hit.start_line = start.number() as u32;
                    hit.end_line = end.number() as u32;
                })?;
            }
            Origin::Passage { start, end } => {
                let text = self.sources.root.text_of(&hit.file).unwrap_or_default();
                let lines =
                    Vec::from_iter(text.lines().take(end as usize).skip(start as usize - 1));
                hit.kind = "passage".to_owned();
                hit.summary = summary(lines.join(" ").trim()).to_owned();
                hit.line = start;
                hit.start_line = start;
                hit.end_line = end;
            }
        }
        Ok(hit)
    }

    fn reason(&self, candidate: &Candidate) -> String {
        let Evidence { corpus, words, clues, .. } = self.evidence;
        let clue = clues.documents.get(&candidate.document).copied().unwrap_or_default();
        let file = clues.files[corpus.file_number(candidate.document)];
        let mut reasons = Vec::from_iter(clue.frame_number.map(|number| format!("frame {number}")));
        // A name that many symbols or files have is no reason for one of them.
        let plain = [
            (candidate.learned.is_some(), "learned"),
            (clue.message > 0.0, "has the message"),
            (clue.named >= 0.5, "named"),
            (file.named >= 0.5, "its file is named"),
        ];
        reasons.extend(plain.iter().filter(|(holds, _)| *holds).map(|&(_, text)| text.to_owned()));
        let shared = distinct(&words.keywords_of(candidate.document, &self.request.query.keywords));
        if reasons.len() < 2 && !shared.is_empty() {
            reasons.push(format!("words: {}", shared.join(", ")));
        }
        reasons.join("; ")
    }
}

/// The first few, without the words of a name among them.
fn distinct<'k>(keywords: &[&'k Keyword]) -> Vec<&'k str> {
    let leading = &keywords[..keywords.len().min(2 * WORDS_IN_REASON)];
    let is_part = |word: &str| {
        let mut names = leading.iter().filter(|it| it.is_compound);
        names.any(|name| words::telling(&name.text).any(|part| part == word))
    };
    let texts = leading.iter().map(|keyword| keyword.text.as_str());
    texts.filter(|text| !is_part(text)).take(WORDS_IN_REASON).collect()
}
