//! A graph for Mermaid, for Graphviz, or as a page. Users' names stay text in each.

use std::collections::BTreeMap;

use crate::analysis::picture::Picture;

/// Each pair once, and whether it holds only by dynamic dispatch.
fn pairs(picture: &Picture) -> BTreeMap<(usize, usize), bool> {
    let mut pairs = BTreeMap::new();
    for edge in &picture.edges {
        *pairs.entry((edge.source, edge.target)).or_insert(true) &= edge.is_dispatch();
    }
    pairs
}

pub fn mermaid(picture: &Picture) -> String {
    let mut text = "flowchart LR\n".to_owned();
    for (position, node) in picture.nodes.iter().enumerate() {
        let label = format!("[\"{}\"]", mermaid_label(&node.label));
        let shape = if node.is_subject() { format!("[{label}]") } else { label };
        text += &format!("    n{position}{shape}\n");
    }
    for ((source, target), is_dispatch) in pairs(picture) {
        let arrow = if is_dispatch { "-.->" } else { "-->" };
        text += &format!("    n{source} {arrow} n{target}\n");
    }
    text
}

/// Mermaid reads HTML, Markdown and its own marks in a label, but none of them in an entity.
pub fn mermaid_label(name: &str) -> String {
    if name.is_empty() {
        return " ".to_owned();
    }
    let mut label = String::new();
    for character in name.chars() {
        if character.is_alphanumeric() || matches!(character, ' ' | '.' | '/') {
            label.push(character);
        } else {
            label += &format!("#{};", u32::from(character));
        }
    }
    label
}

pub fn dot(picture: &Picture) -> String {
    let mut text = "digraph {\n    rankdir=LR\n    node [shape=box]\n".to_owned();
    for (position, node) in picture.nodes.iter().enumerate() {
        let style = if node.is_subject() { " style=bold" } else { "" };
        text += &format!("    n{position} [label=\"{}\"{style}]\n", dot_label(&node.label));
    }
    for ((source, target), is_dispatch) in pairs(picture) {
        let style = if is_dispatch { " [style=dashed]" } else { "" };
        text += &format!("    n{source} -> n{target}{style}\n");
    }
    text + "}\n"
}

fn dot_label(name: &str) -> String {
    name.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n")
}

pub fn page(picture: &Picture) -> String {
    let body = include_str!("page/page.html");
    filled(body, include_str!("page/page.css"), include_str!("page/page.js"), picture)
}

/// A whole page, which loads nothing else.
pub fn filled(body: &str, style: &str, script: &str, data: &impl serde::Serialize) -> String {
    // Within a script element, only `<` can end the data or start a comment.
    let data = serde_json::to_string(data).unwrap_or_default().replace('<', "\\u003c");
    include_str!("page/frame.html")
        .replacen("<!--BODY-->\n", body, 1)
        .replacen("/*STYLE*/", style, 1)
        .replacen("/*SCRIPT*/", script, 1)
        .replacen("/*DATA*/", &data, 1)
}
