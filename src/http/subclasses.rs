//! The subclasses that give a field, such as a base URL, another value.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cancel::Cancel;
use crate::error::Result;
use crate::index::Ids;
use crate::resolve::SymbolRef;
use crate::store::{Blocks, Cell, Snapshot};

pub struct Subclasses<'a> {
    ids: &'a Ids<'a>,
    by_base: FxHashMap<i64, Vec<i64>>,
    /// By a subclass and the name of a field of its own, the file in which they stand.
    fields: FxHashMap<(i64, &'a str), &'a str>,
}

impl<'a> Subclasses<'a> {
    pub fn new(snapshot: &'a Snapshot, ids: &'a Ids<'a>, cancel: &'a Cancel) -> Result<Self> {
        let blocks = Blocks::all(snapshot, cancel)?;
        let mut by_base: FxHashMap<i64, Vec<i64>> = FxHashMap::default();
        blocks.scan("extends", ["base", "sub"], |[base, sub]| {
            by_base.entry(base.number()).or_default().push(sub.number());
        })?;
        let all = FxHashSet::from_iter(by_base.values().flatten().copied());
        let is_subclass = |parent: Cell| all.contains(&parent.number());
        let mut fields = FxHashMap::default();
        let columns = ["parent", "name", "kind", "file"];
        blocks.scan_where(
            "symbol",
            "parent",
            is_subclass,
            columns,
            |[class, name, kind, file]| {
                if matches!(kind.text(), "field" | "constant") {
                    fields.insert((class.number(), name.text()), file.text());
                }
            },
        )?;
        Ok(Self { ids, by_base, fields })
    }

    /// The nearest ones along each line of descent.
    pub fn overriding(&self, class: SymbolRef, field: &str) -> Vec<SymbolRef> {
        let mut found = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![self.ids.of(class)];
        while let Some(base) = pending.pop() {
            for &sub in self.by_base.get(&base).into_iter().flatten().filter(|&&it| seen.insert(it))
            {
                match self.fields.get(&(sub, field)) {
                    Some(file) => found.extend(self.ids.symbol(file, sub)),
                    None => pending.push(sub),
                }
            }
        }
        found
    }
}
