//! What an answer about calls may lack: calls whose target is only a guess, and names in the gaps.
//!
//! The counts are those of the rows of `possible-callers` and `possible-callees`. They come with
//! every answer, so they are read from the index directly: the first of those queries searches all
//! gaps for every name in the project. `tests/suite/shape.rs` holds the two ways equal.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::GapMention;
use crate::analysis::values::has_column;
use crate::analysis::{Analysis, cell};
use crate::error::Result;
use crate::index::MODULE_NAME;
use crate::query::{Answer, Argument, Library, Query, naming};
use crate::reach::quoted;
use crate::store::{Cell, Value};

const CALLERS: &str = "possible-callers";
const CALLEES: &str = "possible-callees";
/// How many of the places in gaps, and of the names, are listed with an answer.
const MAX_LISTED: usize = 10;

/// How many unresolved calls could add to an answer about some symbols.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Doubt {
    /// Calls, and lines in gaps, that bear the name of a symbol whose callers were followed.
    pub possible_callers: usize,
    /// Calls within a symbol whose callees were followed.
    pub possible_callees: usize,
}

#[derive(Default)]
pub struct Caveats {
    pub doubt: Doubt,
    /// It gives the counts of `doubt` and the commands that list them, unless there is none.
    pub doubt_note: Option<String>,
    /// The closing lines of a list of callers: the places in gaps, and an account of each name.
    pub closing_lines: Vec<String>,
}

pub struct PossibleCallers {
    guesses: usize,
    in_gaps: Vec<GapMention>,
}

impl PossibleCallers {
    pub fn count(&self) -> usize {
        self.guesses + self.in_gaps.len()
    }
}

impl Analysis {
    #[tracing::instrument(level = "debug", skip_all)]
    pub(crate) fn caveats(&self, query: &Query, answer: &Answer) -> Result<Caveats> {
        let mut caveats = Caveats::default();
        if lists_doubts(query) {
            return Ok(caveats);
        }
        let lists_callers = has_column(&answer.table, "caller");
        if answer.follows.callers || lists_callers {
            let callers = self.possible_callers(&followed(answer, "callee"))?;
            caveats.doubt.possible_callers = callers.count();
            if lists_callers {
                caveats.closing_lines = self.closing_lines(&answer.subjects, &callers.in_gaps)?;
            }
        }
        if answer.follows.callees {
            let callers = followed(answer, "caller").into_iter().map(Cell::from);
            caveats.doubt.possible_callees = self.guesses("caller", callers)?;
        }
        if caveats.doubt != Doubt::default() {
            caveats.doubt_note = Some(self.doubt_note(caveats.doubt, answer)?);
        }
        Ok(caveats)
    }

    fn doubt_note(&self, doubt: Doubt, answer: &Answer) -> Result<String> {
        let subjects = quoted(&naming::spelled(self.snapshot(), &answer.subjects)?);
        let arguments = match radius(answer).filter(|&depth| depth > 1) {
            None => subjects,
            Some(depth) if has_column(&answer.table, "direction") => {
                format!("{subjects} depth={depth}")
            }
            // No one command follows calls both ways at each step.
            Some(depth) => format!("<the symbols of depth below {depth}>"),
        };
        let mut parts = Vec::new();
        for (count, query) in [(doubt.possible_callers, CALLERS), (doubt.possible_callees, CALLEES)]
        {
            if count > 0 {
                parts.push(format!("{count} in `codalog {query} {arguments}`"));
            }
        }
        Ok(format!("calls that could not be resolved may add to this: {}", parts.join(", ")))
    }

    pub(crate) fn possible_callers(&self, ids: &[i64]) -> Result<PossibleCallers> {
        let mut names = self.names_of(ids)?;
        let mut guesses = 0;
        for name in &names {
            self.cancel.check()?;
            let count = || self.guesses("name", [name.as_str().into()].into_iter());
            guesses += self.doubts.guesses.get(name, count)?;
        }
        let flowing = self.guesses_leading_to(ids)?.into_values();
        let flowing =
            flowing.filter(|[name, ..]| name.as_str().is_some_and(|it| names.contains(it)));
        guesses -= FxHashSet::from_iter(flowing).len();
        names.extend(self.classes_made_by(ids)?);
        Ok(PossibleCallers { guesses, in_gaps: self.mentions_of(&names)? })
    }

    /// By site, the guesses that value flow shows to lead to some symbols. Each has its name first.
    pub(crate) fn guesses_leading_to(&self, ids: &[i64]) -> Result<FxHashMap<i64, [Value; 4]>> {
        // A query about the whole project has no such symbols, and must not pay for solving.
        if ids.is_empty() {
            return Ok(FxHashMap::default());
        }
        let (sites, callers): (FxHashSet<i64>, FxHashSet<i64>) = self.reading_flow(|snapshot| {
            let mut edges = Vec::new();
            for &id in ids {
                snapshot.scan(
                    "flow",
                    &[("callee", id.into())],
                    ["site", "caller"],
                    |[site, caller]| {
                        edges.push((site.number(), caller.number()));
                    },
                )?;
            }
            Ok(edges.into_iter().unzip())
        })?;
        let mut guesses = FxHashMap::default();
        for caller in callers {
            let known = [("caller", caller.into()), ("certainty", "guess".into())];
            let wanted = ["site", "name", "file", "line", "receiver"];
            self.snapshot().scan("call_site", &known, wanted, |[site, rest @ ..]| {
                if sites.contains(&site.number()) {
                    guesses.insert(site.number(), rest.map(Value::from));
                }
            })?;
        }
        Ok(guesses)
    }

    /// How many calls are only guesses, of those that have one of `values` in `column`.
    fn guesses<'a>(&self, column: &str, values: impl Iterator<Item = Cell<'a>>) -> Result<usize> {
        let mut sites = FxHashSet::default();
        for value in values {
            let known = [(column, value), ("certainty", "guess".into())];
            let wanted = ["file", "line", "name", "receiver"];
            sites.extend(self.snapshot().select("call_site", &known, wanted)?);
        }
        Ok(sites.len())
    }

    fn closing_lines(&self, subjects: &[i64], in_gaps: &[GapMention]) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        for GapMention { file, line, reason, text, .. } in in_gaps.iter().take(MAX_LISTED) {
            lines.push(format!("doubtful: {file}:{line} [{}] | {text}", reason.as_str()));
        }
        for name in self.names_of(subjects)?.iter().take(MAX_LISTED) {
            lines.push(self.tally(name, subjects, in_gaps)?.to_string());
        }
        Ok(lines)
    }

    fn names_of(&self, ids: &[i64]) -> Result<BTreeSet<String>> {
        let mut names = BTreeSet::new();
        for &id in ids {
            self.snapshot().scan("symbol", &[("id", id.into())], ["name"], |[name]| {
                names.insert(name.text().to_owned());
            })?;
        }
        names.remove(MODULE_NAME);
        Ok(names)
    }

    /// A constructor is called by the name of its class.
    pub(crate) fn classes_made_by(&self, ids: &[i64]) -> Result<BTreeSet<String>> {
        let mut classes = Vec::new();
        for &id in ids {
            let known = [("constructor", id.into())];
            self.snapshot().scan("constructs", &known, ["class"], |[class]| {
                classes.push(class.number());
            })?;
        }
        self.names_of(&classes)
    }
}

/// Such an answer needs no note that points to itself.
fn lists_doubts(query: &Query) -> bool {
    let is_query = |name| Library::built_in(name).is_ok_and(|own| std::ptr::eq(own, query));
    is_query(CALLERS) || is_query(CALLEES)
}

/// How many calls away an answer looks, if it is a neighbourhood with the columns `id` and `depth`.
fn radius(answer: &Answer) -> Option<i64> {
    let is_neighbourhood = has_column(&answer.table, "id") && has_column(&answer.table, "depth");
    answer.arguments.iter().find_map(|(name, argument)| match argument {
        Argument::Value(value) if name == "depth" && is_neighbourhood => value.as_i64(),
        _ => None,
    })
}

/// The symbols from which calls were followed: those that the parameters name, and the interior of
/// a neighbourhood.
fn followed(answer: &Answer, other_direction: &str) -> Vec<i64> {
    let limit = radius(answer);
    let mut ids = answer.subjects.clone();
    for row in &answer.table.rows {
        let value = |title| cell(&answer.table, row, title);
        if let Some(limit) = limit
            && value("depth").as_i64().is_some_and(|depth| depth < limit)
            && value("direction") != other_direction
        {
            ids.extend(value("id").as_i64());
        }
    }
    ids.sort_unstable();
    ids.dedup();
    ids
}
