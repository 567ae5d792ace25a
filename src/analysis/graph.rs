//! The neighbourhood of symbols as nodes and edges. The saved queries do the traversal.

use rustc_hash::FxHashMap;

use super::{Analysis, Doubt, Report, cell};
use crate::error::{Error, Result};
use crate::index::{MODULE_NAME, Revision};
use crate::query::{Argument, naming};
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
    /// The positions of a caller and its callee.
    pub edges: Vec<(usize, usize)>,
    pub doubt: Doubt,
    /// The names that were skipped because no symbol has them.
    pub unknown: Vec<String>,
    pub revision: Revision,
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
        let Report { table, doubt, .. } = self.neighbourhood(request, &mut unknown)?;
        let mut rows: Vec<Node> =
            table.rows.iter().map(|row| Node::from_row(&table, row)).collect();
        rows.sort_by(|a, b| {
            (a.depth, &a.file, a.line, a.id).cmp(&(b.depth, &b.file, b.line, b.id))
        });
        let (mut nodes, mut positions) = (Vec::<Node>::new(), FxHashMap::default());
        for row in rows {
            let position = *positions.entry(row.id).or_insert(nodes.len());
            match nodes.get_mut(position) {
                Some(node) => node.absorb(row),
                None => nodes.push(row),
            }
        }
        let links =
            self.about("calls-among", "symbols", nodes.iter().map(|node| node.id).collect())?;
        let position = |id: &Value| positions.get(&id.as_i64()?).copied();
        let edges =
            links.table.rows.iter().filter_map(|row| position(&row[0]).zip(position(&row[1])));
        let mut edges: Vec<_> = edges.collect();
        edges.sort_unstable();
        Ok(Graph { nodes, edges, doubt, unknown, revision: self.fresh.revision })
    }

    fn neighbourhood(&self, request: &Request, unknown: &mut Vec<String>) -> Result<Report> {
        let named = |symbol: &String| ("symbol", Argument::Text(symbol.clone()));
        let number = |name: &'static str, value: &u32| (name, Argument::Value((*value).into()));
        match request {
            Request::BlastRadius { symbol, depth } => {
                self.ask_saved("blast-radius", &[named(symbol), number("depth", depth)])
            }
            Request::Subgraph { symbol } => self.ask_saved("subgraph", &[named(symbol)]),
            Request::Bidirectional { symbols, .. } if symbols.is_empty() => {
                Err(Error::Argument("name at least one symbol".to_owned()))
            }
            Request::Bidirectional { symbols, depth, max_nodes } => {
                let mut ids = Vec::new();
                for symbol in symbols {
                    let found = naming::find(&self.fresh.snapshot, symbol)?;
                    unknown.extend(found.is_empty().then(|| symbol.clone()));
                    ids.extend(found.iter().map(|named| named.id));
                }
                let symbols = ("symbols", Argument::Symbols(ids));
                self.ask_saved(
                    "blast-radius-bidirectional",
                    &[symbols, number("depth", depth), number("max_nodes", max_nodes)],
                )
            }
        }
    }
}
