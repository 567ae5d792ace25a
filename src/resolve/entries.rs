//! The entries that one job adds to the tables.

use super::db::{Entry, Table, Unit};
use crate::extract::facts::DefId;

/// The result of one job.
pub struct Entries<'a> {
    pub unit: &'a Unit,
    pub list: Vec<Entry>,
}

impl<'a> Entries<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        Self { unit, list: Vec::new() }
    }

    pub fn add(&mut self, table: Table, def: DefId) {
        self.list.push(Entry { key: table.key(), def, identity: self.unit.identity(def) });
    }

    /// For a table that lists numbers.
    pub fn add_number(&mut self, table: Table, number: usize) {
        self.list.push(Entry { key: table.key(), def: DefId::FILE, identity: number as u64 });
    }

    /// For a table that lists files.
    pub fn add_file(&mut self, table: Table) {
        self.list.push(Entry { key: table.key(), def: DefId::FILE, identity: 0 });
    }
}
