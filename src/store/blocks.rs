//! Reads whole relations, for work that goes through many of them and can be split among threads.

use super::Snapshot;
use super::block::{Cell, Rows};
use super::schema;
use crate::cancel::Cancel;
use crate::error::Result;

/// Some blocks of a snapshot, looked up once and in the order in which it scans them.
pub struct Blocks<'s> {
    blocks: Vec<&'s [u8]>,
    cancel: &'s Cancel,
}

impl<'s> Blocks<'s> {
    pub fn all(snapshot: &'s Snapshot, cancel: &'s Cancel) -> Result<Self> {
        let mut blocks = Vec::new();
        for place in snapshot.all_blocks()? {
            blocks.extend(snapshot.block(place.block)?);
        }
        Ok(Self { blocks, cancel })
    }

    /// At most `count` runs of about the same length, in order.
    pub fn split(&self, count: usize) -> Vec<Self> {
        let runs = self.blocks.chunks(self.blocks.len().div_ceil(count).max(1));
        runs.map(|run| Self { blocks: run.to_vec(), cancel: self.cancel }).collect()
    }

    /// The `wanted` columns of all rows.
    pub fn scan<const N: usize>(
        &self,
        relation: &str,
        wanted: [&str; N],
        each: impl FnMut([Cell<'s>; N]),
    ) -> Result<()> {
        self.visit(relation, |_, _| true, wanted, each)
    }

    /// The same for the rows whose cell in `column` passes. No other cell of the rest is decoded.
    pub fn scan_where<const N: usize>(
        &self,
        relation: &str,
        column: &str,
        passes: impl Fn(Cell) -> bool,
        wanted: [&str; N],
        each: impl FnMut([Cell<'s>; N]),
    ) -> Result<()> {
        let column = schema::relation(relation).column(column);
        self.visit(relation, |rows, row| passes(rows.cell(row, column)), wanted, each)
    }

    fn visit<const N: usize>(
        &self,
        relation: &str,
        passes: impl Fn(&Rows, u32) -> bool,
        wanted: [&str; N],
        mut each: impl FnMut([Cell<'s>; N]),
    ) -> Result<()> {
        let relation = schema::relation(relation);
        let wanted = wanted.map(|name| relation.column(name));
        for block in &self.blocks {
            self.cancel.check()?;
            let rows = Rows::of(block, relation);
            for row in 0..rows.count() {
                if passes(&rows, row) {
                    each(rows.cells(row, &wanted));
                }
            }
        }
        Ok(())
    }
}
