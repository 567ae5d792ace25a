//! Reads an answer as a graph to draw.

use rustc_hash::FxHashMap;
use serde::Serialize;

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
    pub depth: Value,
    direction: Value,
    source: Value,
    #[serde(skip)]
    id: Option<i64>,
}

#[derive(Debug, Serialize)]
pub struct Edge {
    pub source: usize,
    pub target: usize,
    pub how: Value,
    file: Value,
    line: Value,
    text: Value,
}

impl Analysis {
    /// Rows are edges if they have the columns `from` and `to`, or just two. Otherwise they are
    /// symbols, by `id` or by `file` and `line`, and the edges are the calls among them.
    pub(crate) fn picture(&self, title: &str, report: &Report) -> Result<Picture> {
        let (table, mut picture) =
            (&report.table, Picture { title: title.to_owned(), ..Picture::default() });
        let has = |titles: &[&str]| {
            titles.iter().all(|title| table.columns.iter().any(|column| column == title))
        };
        if has(&["from", "to"]) {
            self.add_edges(&mut picture, table, ["from", "to"])?;
        } else if has(&["id"]) || has(&["file", "line"]) {
            self.add_symbols(&mut picture, report)?;
            let ids = picture.nodes.iter().filter_map(|node| node.id).collect();
            self.add_edges(
                &mut picture,
                &self.about("links", "symbols", ids)?.table,
                ["from", "to"],
            )?;
        } else if let [from, to] = &table.columns[..] {
            self.add_edges(&mut picture, table, [from, to])?;
        } else {
            let help = "a graph has the columns `from` and `to`, or `id`, or `file` and `line`, \
                or just two";
            return Err(Error::Argument(format!("this answer cannot be drawn\nhelp: {help}")));
        }
        let cut = picture.is_cut.then(|| format!("only the first {MAX_NODES} nodes are drawn"));
        picture.note = cut.into_iter().chain(report.notes()).reduce(|a, b| format!("{a}; {b}"));
        Ok(picture)
    }

    fn add_symbols(
        &self,
        picture: &mut Picture,
        Report { table, subjects, .. }: &Report,
    ) -> Result<()> {
        for &id in subjects {
            if let Some(position) = self.node(picture, &id.into())? {
                (picture.nodes[position].depth, picture.nodes[position].direction) =
                    (0.into(), "self".into());
            }
        }
        let mut rows: Vec<&Vec<Value>> = table.rows.iter().collect();
        rows.sort_by_key(|row| cell(table, row, "depth").as_i64());
        for row in rows {
            let value = |title| cell(table, row, title);
            let name = match (value("id"), value("callee"), value("file")) {
                (Value::Null, Value::Null, file) => format!("{}:{}", plain(file), value("line")),
                (Value::Null, callee, _) => plain(callee).into(),
                (id, ..) => id.to_string(),
            };
            let id = value("id").as_i64().map_or_else(
                || {
                    naming::find(&self.fresh.snapshot, &name)
                        .map(|found| found.first().map(|named| named.id))
                },
                |id| Ok(Some(id)),
            )?;
            let Some(position) = id.map(|id| self.node(picture, &id.into())).transpose()?.flatten()
            else {
                continue;
            };
            let node = &mut picture.nodes[position];
            if node.depth.is_null() {
                (node.depth, node.direction) = (value("depth").clone(), value("direction").clone());
            } else if node.depth != 0 && node.direction != *value("direction") {
                node.direction = "both".into();
            }
        }
        Ok(())
    }

    fn add_edges(&self, picture: &mut Picture, table: &Table, ends: [&str; 2]) -> Result<()> {
        for row in &table.rows {
            let [from, to] = ends.map(|title| self.node(picture, cell(table, row, title)));
            if let Some((source, target)) = from?.zip(to?) {
                let [how, file, line, text] =
                    ["how", "file", "line", "text"].map(|title| cell(table, row, title).clone());
                picture.edges.push(Edge { source, target, how, file, line, text });
            }
        }
        Ok(())
    }

    /// The position of the node for a symbol's id, or for any other value.
    fn node(&self, picture: &mut Picture, value: &Value) -> Result<Option<usize>> {
        let known = picture.positions.get(&value.to_string()).copied();
        if known.is_some() || value.is_null() || picture.nodes.len() == MAX_NODES {
            picture.is_cut |= known.is_none() && !value.is_null();
            return Ok(known);
        }
        let (id, wanted) = (value.as_i64(), ["qualified", "kind", "file", "line", "signature"]);
        let symbol =
            id.map(|id| self.fresh.snapshot.select("symbol", &[("id", id.into())], wanted));
        picture.nodes.push(match symbol.transpose()?.and_then(|mut found| found.pop()) {
            Some([qualified, kind, file, line, source]) => {
                let label = plain(if qualified == MODULE_NAME { &file } else { &qualified }).into();
                Node { label, kind, file, line, source, id, ..Node::default() }
            }
            None => Node { label: plain(value).into(), ..Node::default() },
        });
        picture.positions.insert(value.to_string(), picture.nodes.len() - 1);
        Ok(Some(picture.nodes.len() - 1))
    }
}
