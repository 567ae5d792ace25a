//! A graph as pages of JSON, or as an outline.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::{Value, json};

use crate::analysis::graph::{Graph, Node};

fn node(node: &Node) -> Value {
    let (variant, mut fields) = match node.is_file() {
        true => ("File", json!({ "path": node.file })),
        false => (
            "Symbol",
            json!({
                "name": node.qualified.rsplit('.').next(),
                "kind": if node.is_type() { "Class" } else { "Function" },
                "file_path": node.file,
                "line": node.line,
                "qualified": node.qualified,
            }),
        ),
    };
    fields["direction"] = node.direction.as_str().into();
    fields["depth"] = node.depth.into();
    if !node.definitions.is_empty() {
        fields["definitions"] = node.definitions.as_slice().into();
    }
    json!({ variant: fields })
}

/// The nodes at the positions `page`. An edge comes with its later end, so none falls between pages.
pub fn json(graph: &Graph, page: Range<usize>, next_cursor: Option<String>) -> String {
    let edges = graph.edges.iter().filter(|&&(source, target)| page.contains(&source.max(target)));
    let edges = edges
        .map(|(source, target)| json!({ "source": source, "target": target, "kind": "Calls" }));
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

/// The functions of each file, each with its callees and callers among them.
pub fn outline(graph: &Graph) -> String {
    let is_function =
        |position: usize| !graph.nodes[position].is_file() && !graph.nodes[position].is_type();
    let mut links = vec![[BTreeSet::new(), BTreeSet::new()]; graph.nodes.len()];
    for &(caller, callee) in graph.edges.iter().filter(|&&(a, b)| is_function(a) && is_function(b))
    {
        links[caller][0].insert(graph.nodes[callee].qualified.as_str());
        links[callee][1].insert(graph.nodes[caller].qualified.as_str());
    }
    let mut files: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (position, node) in
        graph.nodes.iter().enumerate().filter(|&(position, _)| is_function(position))
    {
        let lists = ["calls", "callers"]
            .iter()
            .zip(&links[position])
            .filter(|(_, names)| !names.is_empty());
        let lists = lists.map(|(title, names)| {
            format!(" [{title}: {}]", Vec::from_iter(names.iter().copied()).join(", "))
        });
        files.entry(&node.file).or_default().push(format!(
            "fn {}{}\n",
            node.qualified,
            lists.collect::<String>()
        ));
    }
    let section = |(path, mut lines): (&str, Vec<String>)| {
        lines.sort();
        format!("// {path}\n{}", lines.concat())
    };
    let mut sections: Vec<String> = files.into_iter().map(section).collect();
    sections.extend(graph.doubt.describe().map(|doubt| format!("# {doubt}\n")));
    sections.join("\n")
}
