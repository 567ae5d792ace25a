//! The neighbourhood of symbols as nodes and edges. The saved queries do the traversal.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{Analysis, Doubt, Report, cell};
use crate::error::{Error, Result};
use crate::index::{MODULE_NAME, Revision};
use crate::query::naming;
use crate::store::{Table, Value};

#[derive(Debug)]
pub enum Request {
    BlastRadius { symbol: String, depth: u32 },
    Subgraph { symbol: String },
    Bidirectional { symbols: Vec<String>, depth: u32, max_nodes: u32 },
}

#[derive(Debug)]
pub struct Graph {
    /// The nearest first, so the symbols that were asked about lead.
    pub nodes: Vec<Node>,
    pub doubt: Doubt,
    pub doubt_note: Option<String>,
    /// The names that were skipped because no symbol has them.
    pub unknown: Vec<String>,
    pub revision: Revision,
}

/// The positions of two nodes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub caller: usize,
    pub callee: usize,
}

#[derive(Deserialize)]
struct CallRow {
    caller: i64,
    callee: i64,
}

#[derive(Debug)]
pub struct Node {
    id: i64,
    pub qualified: String,
    pub kind: String,
    pub file: String,
    pub line: i64,
    /// The fewest calls between it and a symbol that was asked about.
    pub depth: i64,
    pub direction: Direction,
    /// Which of the definitions that the name means it was reached from.
    pub definitions: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Itself,
    Caller,
    Callee,
    Both,
}

impl Direction {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Itself => "self",
            Self::Caller => "caller",
            Self::Callee => "callee",
            Self::Both => "both",
        }
    }
}

impl Node {
    /// Whether it stands for a file's top-level code.
    pub fn is_file(&self) -> bool {
        self.qualified == MODULE_NAME
    }

    pub fn is_type(&self) -> bool {
        matches!(&*self.kind, "class" | "interface" | "enum" | "variant" | "type")
    }

    fn from_row(table: &Table, row: &[Value]) -> Self {
        let text = |title| cell(table, row, title).as_str();
        let number = |title| cell(table, row, title).as_i64().unwrap_or_default();
        Self {
            id: number("id"),
            qualified: text("qualified").unwrap_or_default().to_owned(),
            kind: text("kind").unwrap_or_default().to_owned(),
            file: text("file").unwrap_or_default().to_owned(),
            line: number("line"),
            depth: number("depth"),
            direction: match text("direction") {
                _ if number("depth") == 0 => Direction::Itself,
                Some("caller") => Direction::Caller,
                Some("callee") => Direction::Callee,
                _ => Direction::Both,
            },
            definitions: text("definition").map(str::to_owned).into_iter().collect(),
        }
    }

    /// Takes in a row for the same symbol that is no nearer.
    fn absorb(&mut self, other: Self) {
        if self.direction != other.direction && self.direction != Direction::Itself {
            self.direction = Direction::Both;
        }
        for definition in other.definitions {
            if !self.definitions.contains(&definition) {
                self.definitions.push(definition);
            }
        }
    }
}

impl Analysis {
    pub(crate) fn graph(&self, request: &Request) -> Result<Graph> {
        let mut unknown = Vec::new();
        let Report { table, doubt, doubt_note, .. } = self.neighbourhood(request, &mut unknown)?;
        let mut rows: Vec<Node> =
            table.rows.iter().map(|row| Node::from_row(&table, row)).collect();
        rows.sort_by(|a, b| {
            (a.depth, &a.file, a.line, a.id).cmp(&(b.depth, &b.file, b.line, b.id))
        });
        let mut nodes: Vec<Node> = Vec::new();
        let mut positions = FxHashMap::default();
        for row in rows {
            let position = *positions.entry(row.id).or_insert(nodes.len());
            match nodes.get_mut(position) {
                Some(node) => node.absorb(row),
                None => nodes.push(row),
            }
        }
        Ok(Graph { nodes, doubt, doubt_note, unknown, revision: self.revision() })
    }

    /// The calls among `nodes`, in the order of their positions.
    pub(crate) fn edges_among(&self, nodes: &[Node]) -> Result<Vec<Edge>> {
        let ids = Vec::from_iter(nodes.iter().map(|node| node.id));
        let positions = FxHashMap::<i64, usize>::from_iter(ids.iter().copied().zip(0..));
        let mut edges = Vec::new();
        for CallRow { caller, callee } in self.rows("calls-among", &[("symbols", ids.into())])? {
            edges.push(Edge { caller: positions[&caller], callee: positions[&callee] });
        }
        edges.sort_unstable();
        Ok(edges)
    }

    pub(crate) fn blast_radius(&self, symbol: &str, depth: u32) -> Result<Report> {
        self.ask_saved("blast-radius", &[("symbol", symbol.into()), ("depth", depth.into())])
    }

    fn neighbourhood(&self, request: &Request, unknown: &mut Vec<String>) -> Result<Report> {
        match request {
            Request::BlastRadius { symbol, depth } => self.blast_radius(symbol, *depth),
            Request::Subgraph { symbol } => {
                self.ask_saved("subgraph", &[("symbol", symbol.as_str().into())])
            }
            Request::Bidirectional { symbols, .. } if symbols.is_empty() => {
                Err(Error::Argument("name at least one symbol".to_owned()))
            }
            Request::Bidirectional { symbols, depth, max_nodes } => {
                let mut ids = Vec::new();
                for symbol in symbols {
                    let found = naming::find(self.snapshot(), symbol)?;
                    if found.is_empty() {
                        unknown.push(symbol.clone());
                    }
                    ids.extend(found.iter().map(|named| named.id));
                }
                let arguments = [
                    ("symbols", ids.into()),
                    ("depth", (*depth).into()),
                    ("max_nodes", (*max_nodes).into()),
                ];
                self.ask_saved("blast-radius-bidirectional", &arguments)
            }
        }
    }
}
