//! The relations that are computed for the query that names them.

use std::collections::BTreeSet;

use serde_json::json;

use super::grep::{Found, Grep};
use super::{Analysis, Scope, packages, path_lists, rounded};
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::flow;
use crate::index::CHANGE_RELATIONS;
use crate::journal::learning;
use crate::query::naming::{self, Named};
use crate::query::{Needs, Supervisor};
use crate::search::{self, Need};
use crate::source;
use crate::store::{Block, Value};

/// How many symbols `similar` gives for one text.
const SIMILAR_SYMBOLS: usize = 50;
/// Each row holds the text.
const MAX_SIMILAR_BYTES: usize = 1 << 20;
const MAX_TEXT_MATCHES: usize = 1_000_000;

impl Analysis {
    /// The model's work has no limit: it may have to be fetched, and what it embeds is kept.
    pub(super) fn supplied(&self, needs: &Needs, supervisor: &Supervisor) -> Result<Vec<Block>> {
        let mut blocks = Vec::new();
        if CHANGE_RELATIONS.iter().any(|&relation| needs.relations.contains(relation)) {
            blocks.push(self.changes(supervisor)?.clone());
        }
        if packages::RELATIONS.iter().any(|&relation| needs.relations.contains(relation)) {
            let read = |cancel: &Cancel| self.package_blocks(needs, cancel);
            blocks.extend(supervisor.run_step("the reading of manifests", read)?);
        }
        for relation in &needs.relations {
            let block = |rows: Vec<Value>| Block::of_rows(relation, &rows);
            blocks.push(match relation.as_str() {
                "similarity" => block(for_inputs(needs, "similar", |it| self.similarity_rows(it))?),
                "matching_line" => {
                    supervisor.run_step("the search for `text_match`", |cancel| {
                        for_inputs(needs, "text_match", |it| self.matching_rows(it, cancel))
                            .map(block)
                    })?
                }
                "gap_mention" => supervisor.run_step("the search of the gaps", |cancel| {
                    self.gap_mention_rows(cancel).map(block)
                })?,
                "flow_step" => supervisor.run_step("the following of values", |cancel| {
                    flow::paths(self.snapshot(), cancel)
                })?,
                path_lists::RELATION => supervisor
                    .run_step("the matching of paths", |cancel| self.path_matches(needs, cancel))?,
                "path_setting" => supervisor.run_step("the reading of settings", |cancel| {
                    self.path_setting_rows(cancel).map(block)
                })?,
                "operation" => supervisor.run_step("the reading of OpenAPI files", |cancel| {
                    self.operation_rows(cancel).map(block)
                })?,
                "embedding" => block(self.embedding_rows()?),
                "learned" => block(self.learned_rows()?),
                "outcome" => block(self.outcome_rows()?),
                _ => continue,
            });
        }
        Ok(blocks)
    }

    fn similarity_rows(&self, text: &str) -> Result<Vec<Value>> {
        if text.len() > MAX_SIMILAR_BYTES {
            return Err(Error::Query(
                "the text for `similar` has over 1 MB\nhelp: `codalog search -` reads a longer one"
                    .into(),
            ));
        }
        let found = self.search(text, SIMILAR_SYMBOLS, &Scope::default(), Need::Fetch)?;
        self.notes().extend(found.note);
        Ok(found.hits.iter().map(|hit| json!([text, hit.id, rounded(hit.score.into())])).collect())
    }

    fn matching_rows(&self, pattern: &str, cancel: &Cancel) -> Result<Vec<Value>> {
        let files = source::files(&self.root().place())?;
        let grep = Grep::new(pattern, true)?.with_screen(&self.project.screen);
        let Found { hits, total, redactions } =
            grep.find(self.root(), &files, MAX_TEXT_MATCHES, cancel)?;
        if let Some(note) = redactions.note().filter(|note| !self.notes().contains(note)) {
            self.notes().push(note);
        }
        if total > hits.len() {
            return Err(Error::Query(format!(
                "`{pattern}` matches {total} lines, and the limit is {MAX_TEXT_MATCHES}"
            )));
        }
        let mut rows = Vec::new();
        for in_file in hits.chunk_by(|a, b| a.file == b.file) {
            cancel.check()?;
            let owners = naming::owners(self.snapshot(), &in_file[0].file)?;
            for hit in in_file {
                let owner = owners.get(hit.line as usize - 1);
                rows.push(json!([pattern, hit.file, hit.line, owner, hit.text.trim()]));
            }
        }
        Ok(rows)
    }

    fn gap_mention_rows(&self, cancel: &Cancel) -> Result<Vec<Value>> {
        let mentions = self.all_mentions(cancel)?.into_iter();
        Ok(mentions
            .map(|it| json!([it.name, it.file, it.line, it.reason.as_str(), it.text]))
            .collect())
    }

    /// Those of the project's words, and of the symbols that searches have looked at closely.
    fn embedding_rows(&self) -> Result<Vec<Value>> {
        let model = self.model(Need::Fetch)?;
        let (words, descriptions) = search::texts(self.snapshot())?;
        model.embed(&words, &|what, done, total| self.report(what, done, total))?;
        let mut rows = Vec::new();
        for text in BTreeSet::from_iter(words.iter().chain(&descriptions)) {
            if let Some(vector) = model.known(text)? {
                rows.push(json!([text, *vector]));
            }
        }
        Ok(rows)
    }

    fn learned_rows(&self) -> Result<Vec<Value>> {
        let mut rows = Vec::new();
        for (pair, named) in self.learned()? {
            let Named { id, qualified, file, .. } = named;
            rows.push(json!([pair.phrase, id, qualified, file, pair.similarity, pair.learned_at]));
        }
        Ok(rows)
    }

    fn outcome_rows(&self) -> Result<Vec<Value>> {
        let mut rows = Vec::new();
        for it in learning::outcomes(self.root())? {
            let cause = &it.analysis["root_cause"];
            let phase = &it.phase_at_outcome;
            rows.push(json!([it.session_id, it.outcome, it.intent, phase, cause, it.timestamp]));
        }
        Ok(rows)
    }
}

/// The rows for each text that the query gives to `rule`.
fn for_inputs(
    needs: &Needs,
    rule: &str,
    rows_for: impl Fn(&str) -> Result<Vec<Value>>,
) -> Result<Vec<Value>> {
    let mut rows = Vec::new();
    for (_, text) in needs.inputs.iter().filter(|(name, _)| name == rule) {
        rows.extend(rows_for(text)?);
    }
    Ok(rows)
}
