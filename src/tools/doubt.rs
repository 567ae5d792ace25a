//! Counts the calls that an answer leaves out because their target is only a guess.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{Moment, cell};
use crate::error::Result;
use crate::query::{Answer, Argument};
use crate::store::Cell;

/// How many unresolved calls could add to an answer about some symbols.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Doubt {
    /// Calls that bear the name of a symbol whose callers were followed.
    pub possible_callers: usize,
    /// Calls within a symbol whose callees were followed.
    pub possible_callees: usize,
}

impl Moment {
    /// Calls were followed from the symbols that the parameters name. If the answer is a
    /// neighbourhood, with the columns `id` and `depth`, they were also followed from its interior.
    pub(super) fn doubt(&self, answer: &Answer) -> Result<Doubt> {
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
        let mut names = BTreeSet::new();
        for id in followed(follows.callers, "callee") {
            self.snapshot().scan("symbol", &[("id", id.into())], ["name"], |[name]| {
                _ = names.insert(name.text().to_owned())
            })?;
        }
        Ok(Doubt {
            possible_callers: self
                .guesses("name", names.iter().map(|name| name.as_str().into()))?,
            possible_callees: self.guesses(
                "caller",
                followed(follows.callees, "caller").into_iter().map(Cell::from),
            )?,
        })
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
