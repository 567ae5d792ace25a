//! A graph for Mermaid, for Graphviz, or as a page. Users' names stay text in each.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::analysis::picture::Picture;

/// Each pair once, and whether it holds only by dynamic dispatch.
fn pairs(picture: &Picture) -> BTreeMap<(usize, usize), bool> {
    let mut pairs = BTreeMap::new();
    for edge in &picture.edges {
        *pairs.entry((edge.source, edge.target)).or_insert(true) &= edge.how == "dispatch";
    }
    pairs
}

pub fn mermaid(picture: &Picture) -> String {
    // Mermaid reads HTML, Markdown and its own marks in a label, but none of them in an entity.
    let inert = |character: char| match character.is_alphanumeric()
        || matches!(character, ' ' | '.' | '/')
    {
        true => character.to_string(),
        false => format!("#{};", u32::from(character)),
    };
    let mut text = "flowchart LR\n".to_owned();
    for (position, node) in picture.nodes.iter().enumerate() {
        let (open, close) = if node.depth == 0 { ("[[", "]]") } else { ("[", "]") };
        let label: String = node.label.chars().map(inert).collect();
        writeln!(
            text,
            "    n{position}{open}\"{}\"{close}",
            if label.is_empty() { " " } else { &label }
        )
        .ok();
    }
    for ((source, target), is_dispatch) in pairs(picture) {
        writeln!(text, "    n{source} {} n{target}", if is_dispatch { "-.->" } else { "-->" }).ok();
    }
    text
}

pub fn dot(picture: &Picture) -> String {
    let mut text = "digraph {\n    rankdir=LR\n    node [shape=box]\n".to_owned();
    for (position, node) in picture.nodes.iter().enumerate() {
        let label = node
            .label
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
            .replace('\n', "\\n");
        writeln!(
            text,
            "    n{position} [label=\"{label}\"{}]",
            if node.depth == 0 { " style=bold" } else { "" }
        )
        .ok();
    }
    for ((source, target), is_dispatch) in pairs(picture) {
        writeln!(
            text,
            "    n{source} -> n{target}{}",
            if is_dispatch { " [style=dashed]" } else { "" }
        )
        .ok();
    }
    text + "}\n"
}

pub fn page(picture: &Picture) -> String {
    // Within a script element, only `<` can end the data or start a comment.
    let data = serde_json::to_string(picture).unwrap_or_default().replace('<', "\\u003c");
    include_str!("page/page.html")
        .replacen("/*STYLE*/", include_str!("page/page.css"), 1)
        .replacen("/*SCRIPT*/", include_str!("page/page.js"), 1)
        .replacen("/*DATA*/", &data, 1)
}
