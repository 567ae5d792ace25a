//! Reads an answer as a graph to draw.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::values::has_column;
use super::{Analysis, Report, cell, plain};
use crate::error::{Error, Result};
use crate::index::MODULE_NAME;
use crate::query::naming;
use crate::store::{Table, Value};

/// A picture with more nodes shows nothing to a reader.
const MAX_NODES: usize = 2000;

#[derive(Debug, Default, Serialize)]
pub struct Picture {
    pub title: String,
    pub note: Option<String>,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// The position of the node for each id, or for each other value.
    #[serde(skip)]
    positions: FxHashMap<String, usize>,
    #[serde(skip)]
    is_cut: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Node {
    pub label: String,
    kind: Value,
    file: Value,
    line: Value,
    depth: Value,
    direction: Value,
    source: Value,
    #[serde(skip)]
    id: Option<i64>,
}

#[derive(Debug, Serialize)]
pub struct Edge {
    pub source: usize,
    pub target: usize,
    how: Value,
    file: Value,
    line: Value,
    text: Value,
}

impl Node {
    /// It is one of the symbols that were asked about.
    pub fn is_subject(&self) -> bool {
        self.depth == 0
    }
}

impl Edge {
    pub fn is_dispatch(&self) -> bool {
        self.how == "dispatch"
    }
}

impl Analysis {
    /// Rows are edges if they have the columns `from` and `to`, or just two. Otherwise they are
    /// symbols, by `id` or by `file` and `line`, and the edges are the calls among them.
    pub(crate) fn picture(&self, title: &str, report: &Report) -> Result<Picture> {
        let table = &report.table;
        let has = |title| has_column(table, title);
        let mut picture = Picture { title: title.to_owned(), ..Picture::default() };
        if has("from") && has("to") {
            self.add_edges(&mut picture, table, "from", "to")?;
        } else if has("id") || (has("file") && has("line")) {
            self.add_symbols(&mut picture, report)?;
            let ids = Vec::from_iter(picture.nodes.iter().filter_map(|node| node.id));
            let links = self.table_of("links", &[("symbols", ids.into())])?;
            self.add_edges(&mut picture, &links, "from", "to")?;
        } else if let [from, to] = &table.columns[..] {
            self.add_edges(&mut picture, table, from, to)?;
        } else {
            let help = "a graph has the columns `from` and `to`, or `id`, or `file` and `line`, \
                or just two";
            return Err(Error::Argument(format!("this answer cannot be drawn\nhelp: {help}")));
        }
        let mut notes = Vec::from_iter(report.notes());
        if picture.is_cut {
            notes.insert(0, format!("only the first {MAX_NODES} nodes are drawn"));
        }
        picture.note = (!notes.is_empty()).then(|| notes.join("; "));
        Ok(picture)
    }

    fn add_symbols(&self, picture: &mut Picture, report: &Report) -> Result<()> {
        for &id in &report.subjects {
            if let Some(position) = self.node(picture, &id.into())? {
                picture.nodes[position].depth = 0.into();
                picture.nodes[position].direction = "self".into();
            }
        }
        let table = &report.table;
        let mut rows: Vec<&Vec<Value>> = table.rows.iter().collect();
        rows.sort_by_key(|row| cell(table, row, "depth").as_i64());
        for row in rows {
            let Some(id) = self.symbol_in(table, row)? else { continue };
            let Some(position) = self.node(picture, &id.into())? else { continue };
            let node = &mut picture.nodes[position];
            let direction = cell(table, row, "direction");
            if node.depth.is_null() {
                node.depth = cell(table, row, "depth").clone();
                node.direction = direction.clone();
            } else if !node.is_subject() && node.direction != *direction {
                node.direction = "both".into();
            }
        }
        Ok(())
    }

    /// The symbol that a row is about.
    fn symbol_in(&self, table: &Table, row: &[Value]) -> Result<Option<i64>> {
        let value = |title| cell(table, row, title);
        let name = if let Some(id) = value("id").as_i64() {
            return Ok(Some(id));
        } else if !value("id").is_null() {
            value("id").to_string()
        } else if !value("callee").is_null() {
            plain(value("callee")).into()
        } else {
            format!("{}:{}", plain(value("file")), value("line"))
        };
        Ok(naming::find(self.snapshot(), &name)?.first().map(|named| named.id))
    }

    fn add_edges(&self, picture: &mut Picture, table: &Table, from: &str, to: &str) -> Result<()> {
        for row in &table.rows {
            let value = |title| cell(table, row, title);
            let source = self.node(picture, value(from))?;
            let target = self.node(picture, value(to))?;
            let (Some(source), Some(target)) = (source, target) else { continue };
            picture.edges.push(Edge {
                source,
                target,
                how: value("how").clone(),
                file: value("file").clone(),
                line: value("line").clone(),
                text: value("text").clone(),
            });
        }
        Ok(())
    }

    /// The position of the node for a symbol's id, or for any other value. It is added if it is new.
    fn node(&self, picture: &mut Picture, value: &Value) -> Result<Option<usize>> {
        if value.is_null() {
            return Ok(None);
        }
        let key = value.to_string();
        if let Some(&known) = picture.positions.get(&key) {
            return Ok(Some(known));
        }
        let position = picture.nodes.len();
        if position == MAX_NODES {
            picture.is_cut = true;
            return Ok(None);
        }
        picture.nodes.push(self.new_node(value)?);
        picture.positions.insert(key, position);
        Ok(Some(position))
    }

    fn new_node(&self, value: &Value) -> Result<Node> {
        let wanted = ["qualified", "kind", "file", "line", "signature"];
        if let Some(id) = value.as_i64()
            && let Some(symbol) =
                self.snapshot().select("symbol", &[("id", id.into())], wanted)?.pop()
        {
            let [qualified, kind, file, line, source] = symbol;
            let label = plain(if qualified == MODULE_NAME { &file } else { &qualified }).into();
            return Ok(Node { label, kind, file, line, source, id: Some(id), ..Node::default() });
        }
        Ok(Node { label: plain(value).into(), ..Node::default() })
    }
}
