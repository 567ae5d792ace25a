//! The public relations, as `datalog/schema.dl` declares them.

use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

pub const SOURCE: &str = include_str!("../../datalog/schema.dl");

static RELATIONS: LazyLock<Vec<Relation>> = LazyLock::new(|| parse(SOURCE));

#[derive(Debug)]
pub struct Relation {
    /// The position in [`all`].
    pub number: usize,
    pub name: &'static str,
    pub doc: &'static str,
    pub columns: Vec<Column>,
}

#[derive(Debug)]
pub struct Column {
    pub name: &'static str,
    /// The type as it is declared.
    pub type_name: &'static str,
    pub kind: Kind,
    pub access: Access,
    pub doc: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    Int,
    Bool,
    /// An integer of 53 bits, which JSON readers keep exactly.
    Id,
    Float,
    Vector,
}

/// How the rows with a given value are found, the most selective way first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// By postings, and there is at most one.
    Key,
    Indexed,
    /// The value is the path of the block that holds the rows.
    Home,
    /// It has no postings, but few rows share a value, so a view's own index serves a join.
    Joined,
    Scan,
}

pub fn all() -> &'static [Relation] {
    &RELATIONS
}

pub fn find(name: &str) -> Option<&'static Relation> {
    all().iter().find(|relation| relation.name == name)
}

/// For names that are written in this crate.
pub(crate) fn relation(name: &str) -> &'static Relation {
    find(name).unwrap_or_else(|| panic!("schema.dl has no relation `{name}`"))
}

impl PartialEq for Relation {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Eq for Relation {}

impl Hash for Relation {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}

impl Relation {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name == name)
    }

    /// For names that are written in this crate.
    pub(crate) fn column(&self, name: &str) -> usize {
        self.find(name).unwrap_or_else(|| panic!("`{}` has no column `{name}`", self.name))
    }
}

impl Column {
    pub fn is_nullable(&self) -> bool {
        self.type_name.ends_with('?')
    }

    /// All the values that it can have, if its description lists them.
    pub fn choices(&self) -> Option<Vec<&str>> {
        let listed = self.doc.strip_prefix("one of ")?.split(", ");
        Some(listed.filter_map(|choice| choice.split(' ').next()).collect())
    }
}

impl Kind {
    fn parse(type_name: &str) -> Self {
        match type_name.trim_end_matches('?') {
            "String" => Self::Text,
            "Int" => Self::Int,
            "Bool" => Self::Bool,
            "Float" => Self::Float,
            "Vector" => Self::Vector,
            _ => Self::Id,
        }
    }
}

impl Access {
    /// `words` follow a column's type.
    fn parse(words: &[&str]) -> Self {
        match words {
            ["key"] => Self::Key,
            ["indexed"] => Self::Indexed,
            ["home"] => Self::Home,
            ["joined"] => Self::Joined,
            _ => Self::Scan,
        }
    }
}

fn parse(source: &'static str) -> Vec<Relation> {
    let mut relations: Vec<Relation> = Vec::new();
    let mut doc = "";
    for line in source.lines() {
        let (code, comment) = line.split_once('#').unwrap_or((line, ""));
        let comment = comment.trim_start_matches('#').trim();
        let number = relations.len();
        let columns = relations.last_mut().map(|relation| &mut relation.columns);
        match (&code.split_whitespace().collect::<Vec<_>>()[..], columns) {
            ([], _) if code.is_empty() => doc = comment,
            (&[name, "{"], _) => {
                relations.push(Relation { number, name, doc, columns: Vec::new() })
            }
            (&[name, type_name, ref access @ ..], Some(columns)) => columns.push(Column {
                name,
                type_name,
                kind: Kind::parse(type_name),
                access: Access::parse(access),
                doc: comment.to_owned(),
            }),
            ([], Some(columns)) => {
                if let Some(column) = columns.last_mut() {
                    column.doc = format!("{} {comment}", column.doc);
                }
            }
            _ => {}
        }
    }
    relations
}
