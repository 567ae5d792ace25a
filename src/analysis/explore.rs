//! The definitions that some names or a question are about, with what surrounds them.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::excerpts::Excerpts;
use super::frames::Frame;
use super::handlers::{Handling, RoutesIn};
use super::{Analysis, Scope};
use crate::error::Result;
use crate::query::naming::{self, Named};
use crate::search::{Found, Need, Query};
use crate::source::path;

/// This many definitions are shown in full.
const MAX_SUBJECTS: usize = 5;
/// Of those, this many may come from a search.
const MAX_FOUND_SUBJECTS: usize = 3;
/// The routes in a report leave room for what the search finds.
const MAX_REPORTED_HANDLERS: usize = MAX_SUBJECTS - MAX_FOUND_SUBJECTS;
/// The rest of a search's hits are only named.
const MAX_FOUND: usize = 15;
/// Tests that are more calls away say little of a symbol.
const TEST_DEPTH: u32 = 4;
/// A longer text is a report, in which a name is only one sign among others.
const MAX_QUESTION_WORDS: usize = 30;

#[derive(Debug, Default)]
pub struct Exploration {
    pub subjects: Vec<Subject>,
    pub others: Vec<Named>,
    /// Shortest chains of calls between the named symbols.
    pub paths: Vec<Vec<Step>>,
    /// The project's frames of each stack trace, the innermost first.
    pub traces: Vec<Vec<Frame>>,
    pub notes: Vec<String>,
}

#[derive(Debug)]
pub struct Subject {
    pub named: Named,
    /// From its `start_line`.
    pub source: Vec<String>,
    /// The routes that it handles.
    pub routes: Option<String>,
    /// With the requests for those.
    pub callers: Vec<Step>,
    pub callees: Vec<Step>,
    pub tests: Vec<Step>,
    pub possible_callers: usize,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Step {
    pub file: String,
    pub line: u32,
    pub qualified: String,
    #[serde(default)]
    pub text: String,
}

#[derive(Deserialize)]
struct PathRow {
    /// The two ends of its path.
    definition: String,
    #[serde(flatten)]
    step: Step,
}

#[derive(Deserialize)]
struct UserRow {
    is_test: bool,
    #[serde(flatten)]
    step: Step,
}

impl Analysis {
    pub(crate) fn explore(&self, query: &str) -> Result<Exploration> {
        if let Some(report) = as_report(query)? {
            return self.explore_report(query, report);
        }
        let RoutesIn { handlers: mut groups, unknown, rest } = self.routes_in(query)?;
        let mut is_question = !unknown.is_empty();
        if groups.is_empty() || rest.contains(char::is_alphanumeric) {
            let (named, has_question) = self.named_in(&rest)?;
            groups.extend(named);
            is_question |= has_question;
        }
        let notes = unknown.iter().map(|why| why.replace("\nhelp:", ";")).collect();
        let mut exploration =
            Exploration { paths: self.paths_among(&groups)?, notes, ..Default::default() };
        let mut ranked = self.ranked(groups);
        let mut in_full = ranked.len();
        if is_question {
            ranked.extend(self.found_for(query, &mut exploration.notes)?);
            in_full += MAX_FOUND_SUBJECTS;
        }
        let mut seen = FxHashSet::default();
        ranked.retain(|named| seen.insert(named.id));
        self.add_subjects(&mut exploration, &ranked, in_full, is_question)?;
        Ok(exploration)
    }

    fn explore_report(&self, text: &str, report: Query) -> Result<Exploration> {
        let mut exploration =
            Exploration { traces: self.frames(&report.traces)?, ..Default::default() };
        if exploration.traces.is_empty() && !report.traces.is_empty() {
            exploration.notes.push("no frame of the stack trace is in this project".to_owned());
        }
        // A trace says better than a route where the fault is.
        let mut ranked = Vec::new();
        if exploration.traces.is_empty() {
            ranked.extend(
                self.ranked(self.routes_in(text)?.handlers).into_iter().take(MAX_REPORTED_HANDLERS),
            );
        }
        let in_full = ranked.len() + MAX_FOUND_SUBJECTS;
        let found = self.search_for(report, MAX_FOUND, &Scope::default(), Need::IfPresent)?;
        ranked.extend(self.definitions_of(found, &mut exploration.notes)?);
        let mut seen = FxHashSet::default();
        ranked.retain(|named| seen.insert(named.id));
        self.add_subjects(&mut exploration, &ranked, in_full, true)?;
        Ok(exploration)
    }

    fn add_subjects(
        &self,
        exploration: &mut Exploration,
        ranked: &[Named],
        in_full: usize,
        is_question: bool,
    ) -> Result<()> {
        let (leading, rest) = ranked.split_at(in_full.min(MAX_SUBJECTS).min(ranked.len()));
        let mut excerpts = Excerpts::new(self.root());
        for named in leading {
            // A class would show the source of its method a second time.
            if is_question && leading.iter().any(|inner| holds(named, inner)) {
                exploration.others.push(named.clone());
            } else {
                exploration.subjects.push(self.subject(named.clone(), &mut excerpts)?);
            }
        }
        exploration.others.extend_from_slice(rest);
        Ok(())
    }

    /// The definitions of each name in `query`, and whether the rest of it is a question.
    pub(crate) fn named_in(&self, query: &str) -> Result<(Vec<Vec<Named>>, bool)> {
        let mut groups = Vec::new();
        let mut everyday = Vec::new();
        let words = query.split(|c: char| c.is_whitespace() || ",、。？「」".contains(c));
        for word in words.filter(|word| !word.is_empty()) {
            let mut name = word;
            let mut found = naming::find(self.snapshot(), name)?;
            if found.is_empty() {
                name = word.trim_matches(|c: char| !c.is_ascii_alphanumeric() && !"_$".contains(c));
                if !name.is_empty() {
                    found = naming::find(self.snapshot(), name)?;
                }
            }
            if word.contains(['`', '(']) || looks_like_code(name) {
                groups.push(found);
            } else {
                everyday.push(found);
            }
        }
        // An everyday word is a name only among other names.
        if everyday.iter().all(|found| !found.is_empty()) {
            groups.append(&mut everyday);
        }
        let is_question = groups.is_empty() || groups.iter().any(Vec::is_empty);
        groups.retain(|found| !found.is_empty());
        Ok((groups, is_question))
    }

    /// The shortest first.
    fn paths_among(&self, groups: &[Vec<Named>]) -> Result<Vec<Vec<Step>>> {
        if groups.len() < 2 {
            return Ok(Vec::new());
        }
        let ids: Vec<i64> = groups.iter().flatten().map(|named| named.id).collect();
        let arguments = [("from", ids.clone().into()), ("to", ids.into())];
        let rows: Vec<PathRow> = self.rows("call-path", &arguments)?;
        let mut paths: Vec<Vec<Step>> = Vec::new();
        for path in rows.chunk_by(|a, b| a.definition == b.definition) {
            if let [first, .., last] = path
                && first.step.qualified != last.step.qualified
            {
                paths.push(path.iter().map(|row| row.step.clone()).collect());
            }
        }
        paths.sort_by_key(Vec::len);
        Ok(paths)
    }

    /// Each name gets its likeliest definition in before any gets a second.
    fn ranked(&self, groups: Vec<Vec<Named>>) -> Vec<Named> {
        let calls = |named: &Named| {
            let found = self.snapshot().select("call", &[("callee", named.id.into())], []);
            found.map_or(0, |calls| calls.len())
        };
        let mut ranked = Vec::new();
        for mut group in groups {
            group.sort_by_cached_key(|named| (path::is_test(&named.file), Reverse(calls(named))));
            ranked.extend(group.into_iter().enumerate());
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.into_iter().map(|(_, named)| named).collect()
    }

    /// The definitions that a search by meaning finds.
    fn found_for(&self, question: &str, notes: &mut Vec<String>) -> Result<Vec<Named>> {
        let found = self.search(question, MAX_FOUND, &Scope::default(), Need::IfPresent)?;
        let may_be_misspelt = !question.trim().contains(char::is_whitespace) && question.is_ascii();
        if may_be_misspelt && let Err(why) = naming::require(self.snapshot(), question) {
            notes.push(why.to_string().replace("\nhelp:", ";"));
        }
        self.definitions_of(found, notes)
    }

    fn definitions_of(&self, found: Found, notes: &mut Vec<String>) -> Result<Vec<Named>> {
        notes.extend(found.note);
        let mut definitions = Vec::new();
        for id in found.hits.iter().filter_map(|hit| hit.id) {
            definitions.extend(naming::by_id(self.snapshot(), id)?);
        }
        Ok(definitions)
    }

    fn subject(&self, named: Named, excerpts: &mut Excerpts) -> Result<Subject> {
        let symbol = || ("symbol", vec![named.id].into());
        let mut callers = Vec::new();
        let mut tests = Vec::new();
        for UserRow { is_test, mut step } in self.rows("explore-users", &[symbol()])? {
            if is_test {
                tests.push(step);
                continue;
            }
            if step.text.is_empty() {
                step.text = excerpts.joined(&step.file, step.line, step.line);
            }
            callers.push(step);
        }
        callers.dedup_by(|a, b| a.file == b.file && a.line == b.line);
        tests.dedup_by(|a, b| a.file == b.file && a.qualified == b.qualified);
        if tests.is_empty() && !callers.is_empty() {
            tests = self.rows("tests-calling", &[symbol(), ("depth", TEST_DEPTH.into())])?;
        }
        let handling = self.handling(named.id)?;
        let routes = handling.as_ref().map(Handling::routes);
        for request in handling.into_iter().flat_map(|it| it.requests) {
            if path::is_test(&request.file) { tests.push(request) } else { callers.push(request) }
        }
        let source = excerpts.lines(&named.file, named.start_line as u32, named.end_line as u32);
        Ok(Subject {
            source: source.to_vec(),
            routes,
            callers,
            callees: self.rows("explore-callees", &[symbol()])?,
            tests,
            possible_callers: self.possible_callers(&[named.id])?.count(),
            named,
        })
    }
}

/// None for some names, or a question.
fn as_report(text: &str) -> Result<Option<Query>> {
    if text.split_whitespace().nth(MAX_QUESTION_WORDS).is_some() {
        return Query::read(text).map(Some);
    }
    // A name need have no word to search for.
    Ok(Query::read(text).ok().filter(|query| !query.traces.is_empty()))
}

fn looks_like_code(name: &str) -> bool {
    name.contains(['_', '.', ':', '/']) || name.chars().skip(1).any(char::is_uppercase)
}

fn holds(outer: &Named, inner: &Named) -> bool {
    inner.file == outer.file
        && outer.start_line < inner.start_line
        && inner.end_line <= outer.end_line
}
