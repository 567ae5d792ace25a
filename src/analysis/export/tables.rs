//! The tables that can be exported, and where the rows of each come from.

use super::table_file::Columns;
use crate::error::{Error, Result, suggest};
use crate::reach::ComputedRelation;
use crate::store::schema::{self, Kind, Relation};

/// Their rows answer one question, need the model, or say nothing about the code.
const NEVER_EXPORTED: [&str; 9] = [
    "added_import",
    "changed",
    "embedding",
    "flow_step",
    "former_use",
    "matching_line",
    "path_match",
    "rule",
    "similarity",
];

/// They come from the journal, which holds what people have asked.
const PRIVATE: [&str; 2] = ["learned", "outcome"];

const CALLS: &Columns = &[("caller", Kind::Id), ("callee", Kind::Id)];
const ENDPOINTS: &Columns = &[
    ("method", Kind::Text),
    ("path", Kind::Text),
    ("handler", Kind::Id),
    ("file", Kind::Text),
    ("line", Kind::Int),
];
const ENTRY_POINTS: &Columns = &[("id", Kind::Id), ("kind", Kind::Text), ("detail", Kind::Text)];
const EXPORTS: &Columns =
    &[("commit", Kind::Text), ("exported_at", Kind::Text), ("codalog", Kind::Text)];

pub struct ExportedTable {
    pub name: &'static str,
    pub columns: Vec<(&'static str, Kind)>,
    pub source: Source,
}

#[derive(Clone, Copy)]
pub enum Source {
    /// A snapshot has its rows, or is given them.
    Relation(&'static Relation),
    Reach(ComputedRelation),
    /// The built-in query of the table's name.
    Query,
    /// The rule `calls`, which can be far larger than any relation.
    Calls,
    /// One row that tells of the export itself.
    Summary,
}

impl ExportedTable {
    /// The summary comes last, so that whoever sees a revision there finds it in the other tables.
    pub fn all() -> Vec<Self> {
        let relations = schema::all().iter().filter(|it| !NEVER_EXPORTED.contains(&it.name));
        let mut tables = Vec::from_iter(relations.map(Self::of_relation));
        for (name, columns, source) in [
            ("calls", CALLS, Source::Calls),
            ("endpoints", ENDPOINTS, Source::Query),
            ("entry_points", ENTRY_POINTS, Source::Query),
            ("repositories", EXPORTS, Source::Summary),
        ] {
            tables.push(Self { name, columns: columns.to_vec(), source });
        }
        tables
    }

    fn of_relation(relation: &'static Relation) -> Self {
        let computed = ComputedRelation::named(relation.name);
        Self {
            name: relation.name,
            columns: relation.columns.iter().map(|column| (column.name, column.kind)).collect(),
            source: computed.map_or(Source::Relation(relation), Source::Reach),
        }
    }

    /// Those with these names and the summary, or without names all that are not private.
    pub fn chosen(names: &[String]) -> Result<Vec<Self>> {
        let mut tables = Self::all();
        if let Some(name) = names.iter().find(|&name| tables.iter().all(|it| it.name != name)) {
            let help = suggest(name, tables.iter().map(|table| table.name));
            return Err(Error::Argument(format!("an export has no table `{name}`\nhelp: {help}")));
        }
        tables.retain(|table| match table.source {
            Source::Summary => true,
            _ if names.is_empty() => !PRIVATE.contains(&table.name),
            _ => names.iter().any(|name| name == table.name),
        });
        Ok(tables)
    }
}
