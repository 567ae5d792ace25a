//! The server's entry in goose's settings. The text is edited in place, where a syntax tree says.

use std::ops::Range;

use serde_json::json;
use tree_sitter::{Node, Parser};

use super::{Edited, NAME, Server};

const EXTENSIONS: &str = "extensions";

/// Puts the server in, or without one takes it out.
pub fn server(text: &str, server: Option<Server>) -> Edited {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_yaml::LANGUAGE.into()).map_err(|why| why.to_string())?;
    let tree = parser.parse(text, None).filter(|tree| !tree.root_node().has_error());
    let tree = tree.ok_or("it is not valid YAML")?;
    let top = pairs(tree.root_node(), text).ok_or("it is not a YAML mapping")?;
    let Some(table) = find(&top, EXTENSIONS) else {
        return Ok(match server {
            Some(server) => replace(text, text.len()..text.len(), &new_table(server)),
            None => text.to_owned(),
        });
    };
    let entries = table
        .entries()
        .ok_or_else(|| format!("`{EXTENSIONS}` is not a mapping with an entry on each line"))?;
    Ok(match (server, find(&entries, NAME)) {
        (None, None) => text.to_owned(),
        (None, Some(_)) if entries.len() == 1 => replace(text, table.lines(), ""),
        (None, Some(known)) => replace(text, known.lines(), ""),
        (Some(server), Some(known)) => with_arguments(known, server).unwrap_or(text.to_owned()),
        (Some(server), None) => match entries.last() {
            Some(last) => {
                let end = last.lines().end;
                replace(text, end..end, &new_entry(server, last.margin()))
            }
            None => replace(text, table.lines(), &new_table(server)),
        },
    })
}

/// The document, if the arguments of its entry for the server must change.
fn with_arguments(entry: Pair, server: Server) -> Option<String> {
    let given = find(&entry.entries()?, "args")?;
    let old = scalars(given.node, given.text).split_off(1);
    let new = server(Some(&old));
    let range = given.node.start_byte()..given.end();
    (new != old).then(|| replace(given.text, range, &format!("args: {}", json!(new))))
}

fn new_table(server: Server) -> String {
    format!("{EXTENSIONS}:\n{}", new_entry(server, 2))
}

fn new_entry(server: Server, margin: usize) -> String {
    let lines = [
        format!("{NAME}:"),
        format!("  name: {NAME}"),
        "  type: stdio".into(),
        format!("  cmd: {NAME}"),
        format!("  args: {}", json!(server(None))),
        "  enabled: true".into(),
        "  timeout: 300".into(),
    ];
    lines.map(|line| format!("{}{line}\n", " ".repeat(margin))).concat()
}

fn replace(text: &str, range: Range<usize>, new: &str) -> String {
    let is_unended = range.start == text.len() && !text.is_empty() && !text.ends_with('\n');
    [&text[..range.start], if is_unended { "\n" } else { "" }, new, &text[range.end..]].concat()
}

/// A key and its value, in the document `text`.
#[derive(Clone, Copy)]
struct Pair<'a> {
    node: Node<'a>,
    text: &'a str,
}

impl Pair<'_> {
    /// Those of its value, if that is a block mapping or empty.
    fn entries(self) -> Option<Vec<Self>> {
        match self.node.child_by_field_name("value") {
            Some(value) if !matches!(&self.text[value.byte_range()], "{}" | "null") => {
                pairs(value, self.text)
            }
            _ => Some(Vec::new()),
        }
    }

    fn margin(self) -> usize {
        self.node.start_position().column
    }

    /// A node takes in the comments and blank lines after it, which are not its own.
    fn end(self) -> usize {
        let mut node = self.node;
        while let Some(last) = node.children(&mut node.walk()).filter(|it| !it.is_extra()).last() {
            node = last;
        }
        node.end_byte()
    }

    /// The bytes of its whole lines.
    fn lines(self) -> Range<usize> {
        let end = self.end();
        let line_end = self.text[end..].find('\n').map_or(self.text.len(), |at| end + at + 1);
        self.node.start_byte() - self.margin()..line_end
    }
}

/// Those of the block mapping that `node` is or wraps.
fn pairs<'a>(node: Node<'a>, text: &'a str) -> Option<Vec<Pair<'a>>> {
    let children =
        Vec::from_iter(node.named_children(&mut node.walk()).filter(|it| !it.is_extra()));
    match (node.kind(), &children[..]) {
        ("block_mapping", _) | ("stream" | "document", []) => {
            Some(children.iter().map(|&node| Pair { node, text }).collect())
        }
        ("stream" | "document" | "block_node", [only]) => pairs(*only, text),
        _ => None,
    }
}

fn find<'a>(pairs: &[Pair<'a>], key: &str) -> Option<Pair<'a>> {
    pairs.iter().copied().find(|pair| {
        pair.node.child_by_field_name("key").is_some_and(|own| unquoted(own, pair.text) == key)
    })
}

fn scalars(node: Node, text: &str) -> Vec<String> {
    if node.kind().ends_with("_scalar") {
        return vec![unquoted(node, text).to_owned()];
    }
    node.named_children(&mut node.walk()).flat_map(|child| scalars(child, text)).collect()
}

fn unquoted<'a>(node: Node, text: &'a str) -> &'a str {
    text[node.byte_range()].trim_matches(['"', '\''])
}
