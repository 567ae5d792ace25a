//! What an answer about calls may lack: calls whose target is only a guess, and names in the gaps.
//!
//! The counts are those of the rows of `possible-callers` and `possible-callees`. They come with
//! every answer, so they are read from the index directly: the first of those queries searches all
//! gaps for every name in the project. `tests/suite/shape.rs` holds the two ways equal.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::verdict::{OpenCall, Place};
use super::{GapMention, Listed, without_callers};
use crate::analysis::values::has_column;
use crate::analysis::{Analysis, cell};
use crate::error::Result;
use crate::index::MODULE_NAME;
use crate::query::{Answer, Argument, Library, Query, naming};
use crate::reach::quoted;
use crate::store::{Cell, Table, Value};

const CALLERS: &str = "possible-callers";
const CALLEES: &str = "possible-callees";
/// How many doubtful lines of each name are listed with an answer, and how many names.
const MAX_LISTED: usize = 10;
const MAX_NAMES: usize = 50;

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
    /// The first lines after a list of callers: the routes that each subject handles.
    pub handler_notes: Vec<String>,
    /// It gives the counts of `doubt` and the commands that list them, unless there is none.
    pub doubt_note: Option<String>,
    /// The closing lines of a list of callers: the doubtful places, an account of each name, and
    /// whether the list is complete.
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
                let handlers = self.handlers_among(&answer.subjects)?;
                caveats.closing_lines =
                    self.closing_lines(query, answer, &callers.in_gaps, &handlers)?;
                caveats.handler_notes = handlers.into_values().flatten().take(MAX_NAMES).collect();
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
        names.extend(self.classes_made_by(ids)?);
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

    /// By label, a note for each that handles a route.
    fn handlers_among(&self, ids: &[i64]) -> Result<BTreeMap<String, Vec<String>>> {
        let mut notes = BTreeMap::<String, Vec<String>>::new();
        for &id in ids {
            if let Some(handling) = self.handling(id)?
                && let Some(named) = naming::by_id(self.snapshot(), id)?
            {
                notes.entry(named.label()).or_default().push(handling.note(&named));
            }
        }
        Ok(notes)
    }

    fn closing_lines(
        &self,
        query: &Query,
        answer: &Answer,
        in_gaps: &[GapMention],
        handlers: &BTreeMap<String, Vec<String>>,
    ) -> Result<Vec<String>> {
        let subjects = &answer.subjects;
        let open_calls = self.open_calls(subjects)?;
        let unread = in_gaps.iter().map(|GapMention { name, file, line, reason, text }| {
            (name.as_str(), format!("doubtful: {file}:{line} [{}] | {text}", reason.as_str()))
        });
        let unresolved = open_calls.iter().map(|OpenCall { name, file, line, text }| {
            (name.as_str(), format!("doubtful: {file}:{line} [unknown target] | {text}"))
        });
        let mut lines = first_of_each(unread);
        lines.extend(first_of_each(unresolved));
        for name in self.names_to_tally(subjects)?.iter().take(MAX_NAMES) {
            lines.push(self.tally(name, subjects, in_gaps)?.to_string());
        }
        // Any other query may leave calls out on purpose, so its list is not known to be complete.
        if is_built_in(query, "callers") {
            let mut unused = self.without_rows(answer)?;
            unused.retain(|label| !handlers.contains_key(label));
            lines.extend(without_callers(&unused));
            let listed = Listed::Calls(places_in(&answer.table));
            lines.extend(self.verdict(subjects, &listed, &open_calls, in_gaps)?);
        }
        Ok(lines)
    }

    /// The labels of the subjects that an answer by `definition` lacks, if it has others.
    fn without_rows(&self, Answer { table, subjects, .. }: &Answer) -> Result<Vec<String>> {
        let definitions =
            table.rows.iter().filter_map(|row| cell(table, row, "definition").as_str());
        let definitions = FxHashSet::from_iter(definitions);
        let mut labels = Vec::new();
        for &id in subjects.iter().filter(|_| !definitions.is_empty()) {
            if let Some(named) = naming::by_id(self.snapshot(), id)?
                && !definitions.contains(&*named.label())
                && !definitions.contains(&*format!("{}:{}", named.file, named.line))
            {
                labels.push(named.label());
            }
        }
        labels.sort();
        Ok(labels)
    }

    /// Those of the symbols, and for a constructor that of its own class.
    pub(crate) fn names_to_tally(&self, ids: &[i64]) -> Result<BTreeSet<String>> {
        let mut ids = ids.to_vec();
        for id in ids.clone() {
            let known = [("id", id.into()), ("kind", "constructor".into())];
            self.snapshot()
                .scan("symbol", &known, ["parent"], |[it]| ids.extend(it.as_number()))?;
        }
        self.names_of(&ids)
    }

    pub(super) fn names_of(&self, ids: &[i64]) -> Result<BTreeSet<String>> {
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

fn places_in(table: &Table) -> BTreeSet<Place> {
    let place = |row: &Vec<Value>| {
        let file = cell(table, row, "file").as_str()?;
        Some((file.to_owned(), cell(table, row, "line").as_u64()? as u32))
    };
    table.rows.iter().filter_map(place).collect()
}

/// The first lines of each name. `lines` has each with its name.
fn first_of_each<'a>(lines: impl Iterator<Item = (&'a str, String)>) -> Vec<String> {
    let mut counts = FxHashMap::<&str, usize>::default();
    let mut listed = Vec::new();
    for (name, line) in lines {
        let count = counts.entry(name).or_default();
        *count += 1;
        if *count <= MAX_LISTED && counts.len() <= MAX_NAMES {
            listed.push(line);
        }
    }
    listed
}

/// Such an answer needs no note that points to itself.
fn lists_doubts(query: &Query) -> bool {
    is_built_in(query, CALLERS) || is_built_in(query, CALLEES)
}

fn is_built_in(query: &Query, name: &str) -> bool {
    Library::built_in(name).is_ok_and(|own| std::ptr::eq(own, query))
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
