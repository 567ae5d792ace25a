//! The relations that are computed for the query that names them.

use serde_json::json;

use super::gaps::GapMention;
use super::grep::{Found, Grep};
use super::{Analysis, Scope};
use crate::error::{Error, Result};
use crate::index::CHANGE_RELATIONS;
use crate::journal::learning;
use crate::query::{Needs, naming};
use crate::search::Need;
use crate::source;
use crate::store::{Block, Value};

/// How many symbols `similar` gives for one text.
const SIMILAR_SYMBOLS: usize = 50;
const MAX_TEXT_MATCHES: usize = 1_000_000;

impl Analysis {
    pub(super) fn supplied(&self, needs: &Needs) -> Result<Vec<Block>> {
        let inputs = |rule: &'static str| {
            needs.inputs.iter().filter(move |(name, _)| name == rule).map(|(_, text)| text)
        };
        let mut blocks = Vec::new();
        if CHANGE_RELATIONS.iter().any(|&relation| needs.relations.contains(relation)) {
            blocks.push(self.changes()?.clone());
        }
        for relation in &needs.relations {
            let rows = match &**relation {
                "similarity" => inputs("similar")
                    .map(|text| self.similarities(text))
                    .collect::<Result<Vec<_>>>()?
                    .concat(),
                "matching_line" => inputs("text_match")
                    .map(|pattern| self.matching_lines(pattern))
                    .collect::<Result<Vec<_>>>()?
                    .concat(),
                "gap_mention" => Vec::from_iter(
                    self.all_mentions()?
                        .iter()
                        .map(|it| json!([it.name, it.file, it.line, it.reason.as_str(), it.text])),
                ),
                "embedding" => self.embeddings()?,
                "learned" => Vec::from_iter(self.learned()?.iter().map(|(pair, named)| {
                    json!([
                        pair.phrase,
                        named.id,
                        named.qualified,
                        named.file,
                        pair.similarity,
                        pair.learned_at
                    ])
                })),
                "outcome" => Vec::from_iter(learning::outcomes(self.root())?.iter().map(|it| {
                    json!([
                        it.session_id,
                        it.outcome,
                        it.intent,
                        it.phase_at_outcome,
                        it.analysis["root_cause"],
                        it.timestamp
                    ])
                })),
                name if crate::reach::RELATIONS.contains(&name) => {
                    self.reach().get()?.relation(name)
                }
                _ => continue,
            };
            blocks.push(Block::of_rows(relation, &rows));
        }
        Ok(blocks)
    }

    /// The rows of `gap_mention` for one name, which need not be a symbol's.
    pub(crate) fn mentions_of_name(&self, name: &str) -> Result<Vec<GapMention>> {
        self.mentions_of(&[name.to_owned()].into())
    }

    fn similarities(&self, text: &str) -> Result<Vec<Value>> {
        let found = self.search(text, SIMILAR_SYMBOLS, &Scope::default(), Need::Fetch)?;
        self.notes().extend(found.note);
        Ok(found
            .hits
            .iter()
            .map(|hit| json!([text, hit.id, super::rounded(hit.score.into())]))
            .collect())
    }

    fn matching_lines(&self, pattern: &str) -> Result<Vec<Value>> {
        let files = source::files(&self.root().place())?;
        let grep = Grep::new(pattern, true)?.with_screen(&self.project.screen);
        let Found { hits, total, redactions } =
            grep.find(self.root(), &files, MAX_TEXT_MATCHES, &self.cancel)?;
        if let Some(note) = redactions.note().filter(|note| !self.notes().contains(note)) {
            self.notes().push(note);
        }
        if total > hits.len() {
            return Err(Error::Query(format!(
                "`{pattern}` matches {total} lines, and the limit is {MAX_TEXT_MATCHES}"
            )));
        }
        let mut rows = Vec::new();
        for group in hits.chunk_by(|a, b| a.file == b.file) {
            let owners = naming::owners(self.snapshot(), &group[0].file)?;
            rows.extend(group.iter().map(|hit| {
                json!([
                    pattern,
                    hit.file,
                    hit.line,
                    owners.get(hit.line as usize - 1),
                    hit.text.trim()
                ])
            }));
        }
        Ok(rows)
    }

    /// Those of the project's words, and of the symbols that searches have looked at closely.
    fn embeddings(&self) -> Result<Vec<Value>> {
        let model = self.model(Need::Fetch)?;
        let (words, descriptions) = self.project.searcher.texts(self.root(), self.snapshot())?;
        model.embed(&words, &|what, done, total| self.report(what, done, total))?;
        let texts = std::collections::BTreeSet::from_iter(words.iter().chain(&descriptions));
        let row = |text: &String| Ok(model.known(text)?.map(|vector| json!([text, *vector])));
        texts.into_iter().filter_map(|text| row(text).transpose()).collect()
    }
}
