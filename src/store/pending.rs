//! Stands for an overlay whose rows have not been worked out, in the hope that none is needed.

use std::sync::atomic::{AtomicBool, Ordering};

use super::block::Cell;
use super::schema::Relation;
use super::snapshot::Filter;
use crate::error::{Error, Result};

/// The rows that it claims of each relation. They are enough for the planner to seek them, not scan.
const ESTIMATE: u64 = 10_000;

type MayHave = Box<dyn Fn(Cell) -> Result<bool> + Send + Sync>;

pub struct Pending {
    /// The relations that it would have rows of, each with the column that `may_have` is about.
    relations: Vec<(&'static Relation, usize)>,
    may_have: MayHave,
    was_needed: AtomicBool,
}

impl Pending {
    pub fn new(relations: Vec<(&'static Relation, usize)>, may_have: MayHave) -> Self {
        Self { relations, may_have, was_needed: false.into() }
    }

    /// Whether a read has failed for lack of the rows.
    pub fn was_needed(&self) -> bool {
        self.was_needed.load(Ordering::Relaxed)
    }

    fn column_of(&self, relation: &Relation) -> Option<usize> {
        let own = self.relations.iter().find(|(own, _)| own.number == relation.number);
        own.map(|&(_, column)| column)
    }

    pub(super) fn estimate(&self, relation: &Relation) -> u64 {
        self.column_of(relation).map_or(0, |_| ESTIMATE)
    }

    /// Fails unless it is known that none of the rows would pass `filter`.
    pub(super) fn rule_out(&self, relation: &Relation, filter: &Filter) -> Result<()> {
        let Some(column) = self.column_of(relation) else { return Ok(()) };
        match filter.iter().find(|&&(own, _)| own == column) {
            Some(&(_, value)) if !(self.may_have)(value)? => Ok(()),
            _ => {
                self.was_needed.store(true, Ordering::Relaxed);
                Err(Error::Cancelled)
            }
        }
    }
}
