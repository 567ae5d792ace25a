//! A graph as pages of JSON, or as an outline.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::{Value, json};

use crate::analysis::graph::{Edge, Graph, Node};

fn node(node: &Node) -> Value {
    let mut fields = if node.is_file() {
        json!({ "path": node.file })
    } else {
        json!({
            "name": node.qualified.rsplit('.').next(),
            "kind": if node.is_type() { "Class" } else { "Function" },
            "file_path": node.file,
            "line": node.line,
            "qualified": node.qualified,
        })
    };
    fields["direction"] = node.direction.as_str().into();
    fields["depth"] = node.depth.into();
    if !node.definitions.is_empty() {
        fields["definitions"] = node.definitions.as_slice().into();
    }
    let variant = if node.is_file() { "File" } else { "Symbol" };
    json!({ variant: fields })
}

/// The nodes at the positions `page`. An edge comes with its later end, so none falls between pages.
pub fn json(
    graph: &Graph,
    edges: &[Edge],
    page: Range<usize>,
    next_cursor: Option<String>,
) -> String {
    let edges = edges.iter().filter(|edge| page.contains(&edge.caller.max(edge.callee)));
    let edges =
        edges.map(|edge| json!({ "source": edge.caller, "target": edge.callee, "kind": "Calls" }));
    json!({
        "nodes": graph.nodes[page.clone()].iter().map(node).collect::<Value>(),
        "edges": edges.collect::<Value>(),
        "next_cursor": next_cursor,
        "total": graph.nodes.len(),
        "possible_callers": graph.doubt.possible_callers,
        "possible_callees": graph.doubt.possible_callees,
        "unknown": graph.unknown,
    })
    .to_string()
}

/// The names of the functions next to one in the graph.
#[derive(Default, Clone)]
struct Neighbours<'a> {
    callees: BTreeSet<&'a str>,
    callers: BTreeSet<&'a str>,
}

/// The functions of each file, each with its callees and callers among them.
pub fn outline(graph: &Graph, edges: &[Edge]) -> String {
    let nodes = &graph.nodes;
    let mut neighbours = vec![Neighbours::default(); nodes.len()];
    for &Edge { caller, callee } in edges {
        if is_function(&nodes[caller]) && is_function(&nodes[callee]) {
            neighbours[caller].callees.insert(&nodes[callee].qualified);
            neighbours[callee].callers.insert(&nodes[caller].qualified);
        }
    }
    let mut files: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (node, neighbours) in nodes.iter().zip(neighbours).filter(|(node, _)| is_function(node)) {
        let callees = name_list("calls", neighbours.callees);
        let callers = name_list("callers", neighbours.callers);
        files
            .entry(&node.file)
            .or_default()
            .push(format!("fn {}{callees}{callers}\n", node.qualified));
    }
    let mut sections = Vec::new();
    for (path, mut lines) in files {
        lines.sort();
        sections.push(format!("// {path}\n{}", lines.concat()));
    }
    if let Some(doubt) = &graph.doubt_note {
        sections.push(format!("# {doubt}\n"));
    }
    sections.join("\n")
}

fn is_function(node: &Node) -> bool {
    !node.is_file() && !node.is_type()
}

fn name_list(title: &str, names: BTreeSet<&str>) -> String {
    if names.is_empty() {
        return String::new();
    }
    format!(" [{title}: {}]", Vec::from_iter(names).join(", "))
}
