//! What an answer about calls may lack: calls whose target is only a guess, and names in the gaps.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::gaps::GapMention;
use super::{Analysis, cell};
use crate::error::Result;
use crate::index::MODULE_NAME;
use crate::query::{Answer, Argument};
use crate::store::Cell;

/// How many of the places in gaps are listed with an answer.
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

impl Analysis {
    /// Calls were followed from the symbols that the parameters name. If the answer is a
    /// neighbourhood, with the columns `id` and `depth`, they were also followed from its interior.
    pub(super) fn doubt(&self, answer: &Answer) -> Result<(Doubt, Vec<GapMention>)> {
        let Answer { table, subjects, follows, arguments, .. } = answer;
        let limit = arguments.iter().find_map(|(name, argument)| match argument {
            Argument::Value(value) if name == "depth" => value.as_i64(),
            _ => None,
        });
        let followed = |is_followed: bool, other_way: &str| {
            let interior = table.rows.iter().filter(|row| {
                let depth = cell(table, row, "depth").as_i64();
                depth.is_some() && depth < limit && cell(table, row, "direction") != other_way
            });
            let ids = interior.filter_map(|row| cell(table, row, "id").as_i64());
            BTreeSet::from_iter(ids.chain(subjects.iter().copied()).filter(|_| is_followed))
        };
        let callees = followed(follows.callers || lists_callers(answer), "callee");
        let names = self.names_of(callees.iter().copied())?;
        let mentions = self.mentions_of(&(&names | &self.classes_made_by(callees)?))?;
        let callers = followed(follows.callees, "caller").into_iter().map(Cell::from);
        let doubt = Doubt {
            possible_callers: self.count_possible_callers(&names, &mentions)?,
            possible_callees: self.guesses("caller", callers)?,
        };
        Ok((doubt, mentions))
    }

    /// The closing lines of a list of callers: the places in gaps, and an account of each name.
    pub(super) fn accounts(&self, answer: &Answer, mentions: &[GapMention]) -> Result<Vec<String>> {
        if !lists_callers(answer) {
            return Ok(Vec::new());
        }
        let place = |GapMention { file, line, reason, text, .. }: &GapMention| {
            format!("doubtful: {file}:{line} [{}] | {text}", reason.as_str())
        };
        let mut lines: Vec<String> = mentions.iter().take(MAX_LISTED).map(place).collect();
        for name in self.names_of(answer.subjects.iter().copied())?.iter().take(MAX_LISTED) {
            lines.push(self.tally(name, &answer.subjects, mentions)?.to_string());
        }
        Ok(lines)
    }

    pub(super) fn names_of(&self, ids: impl IntoIterator<Item = i64>) -> Result<BTreeSet<String>> {
        let mut names = BTreeSet::new();
        for id in ids {
            self.snapshot().scan("symbol", &[("id", id.into())], ["name"], |[name]| {
                names.insert(name.text().to_owned());
            })?;
        }
        names.remove(MODULE_NAME);
        Ok(names)
    }

    /// A constructor is called by the name of its class.
    pub(super) fn classes_made_by(
        &self,
        ids: impl IntoIterator<Item = i64>,
    ) -> Result<BTreeSet<String>> {
        let mut classes = Vec::new();
        for id in ids {
            self.snapshot().scan(
                "constructs",
                &[("constructor", id.into())],
                ["class"],
                |[class]| {
                    classes.push(class.number());
                },
            )?;
        }
        self.names_of(classes)
    }

    pub(super) fn count_possible_callers(
        &self,
        names: &BTreeSet<String>,
        mentions: &[GapMention],
    ) -> Result<usize> {
        Ok(mentions.len() + self.guesses("name", names.iter().map(|name| name.as_str().into()))?)
    }

    /// As many as `possible-callers` or `possible-callees` would list, without the cost of a query.
    fn guesses<'a>(&self, column: &str, values: impl Iterator<Item = Cell<'a>>) -> Result<usize> {
        let mut sites = FxHashSet::default();
        for value in values {
            let known = [(column, value), ("certainty", "guess".into())];
            sites.extend(self.snapshot().select(
                "call_site",
                &known,
                ["file", "line", "name", "receiver"],
            )?);
        }
        Ok(sites.len())
    }
}

fn lists_callers(answer: &Answer) -> bool {
    answer.table.columns.iter().any(|title| title == "caller")
}

impl Doubt {
    /// A sentence for users, unless there is no doubt.
    pub(crate) fn describe(self) -> Option<String> {
        let counts = [
            (self.possible_callers, "possible-callers"),
            (self.possible_callees, "possible-callees"),
        ];
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        let counts: Vec<String> =
            counts.map(|(count, query)| format!("{count} in `codalog {query}`")).collect();
        let sentence =
            format!("calls that could not be resolved may add to this: {}", counts.join(", "));
        Some(sentence).filter(|_| !counts.is_empty())
    }
}
