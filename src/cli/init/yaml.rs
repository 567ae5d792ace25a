//! The server's entry in goose's settings. The text is edited in place, where a syntax tree says.

use std::ops::Range;

use serde_json::json;
use tree_sitter::{Node, Parser, Tree};

use super::NAME;
use super::change::{Addition, Edited, Past};
use super::server::{Server, is_as_init_writes};

const EXTENSIONS: &str = "extensions";
const ARGS: &str = "args";

pub struct Entry<'a>(pub Server<'a>);

impl Addition for Entry<'_> {
    fn put(&self, text: &str) -> Edited {
        let server = &self.0;
        let tree = parse(text)?;
        let Some(Extensions { table, entries }) = Extensions::of(&tree, text)? else {
            return Ok(replace(text, text.len()..text.len(), &new_table(server)));
        };
        Ok(match (find(&entries, NAME), entries.last()) {
            (Some(known), _) => with_arguments(known, server).unwrap_or(text.to_owned()),
            (None, Some(last)) => {
                let end = last.lines().end;
                replace(text, end..end, &new_entry(server, last.margin()))
            }
            (None, None) => replace(text, table.lines(), &new_table(server)),
        })
    }

    fn take(&self, text: &str, past: Option<&Past>) -> Edited {
        let tree = parse(text)?;
        let Some(Extensions { table, entries }) = Extensions::of(&tree, text)? else {
            return Ok(text.to_owned());
        };
        let Some(entry) = find(&entries, NAME) else { return Ok(text.to_owned()) };
        let before = past.map_or("", |past| &past.before);
        let former_tree = parse(before)?;
        let former = Extensions::of(&former_tree, before)?;
        let former_entry = former.as_ref().and_then(|former| find(&former.entries, NAME));
        Ok(match (past, former_entry) {
            (Some(past), Some(former)) => restored(entry, former, past).unwrap_or(text.to_owned()),
            (None, _) if !is_ours(entry) => text.to_owned(),
            _ if entries.len() > 1 => replace(text, entry.lines(), ""),
            _ => {
                let empty = former.filter(|former| former.entries.is_empty());
                replace(text, table.lines(), empty.map_or("", |it| &before[it.table.lines()]))
            }
        })
    }
}

fn parse(text: &str) -> Result<Tree, String> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_yaml::LANGUAGE.into()).map_err(|why| why.to_string())?;
    let tree = parser.parse(text, None).filter(|tree| !tree.root_node().has_error());
    Ok(tree.ok_or("it is not valid YAML")?)
}

struct Extensions<'a> {
    table: Pair<'a>,
    entries: Vec<Pair<'a>>,
}

impl<'a> Extensions<'a> {
    fn of(tree: &'a Tree, text: &'a str) -> Result<Option<Self>, String> {
        let top = pairs(tree.root_node(), text).ok_or("it is not a YAML mapping")?;
        let Some(table) = find(&top, EXTENSIONS) else { return Ok(None) };
        let entries = table
            .entries()
            .ok_or_else(|| format!("`{EXTENSIONS}` is not a mapping with an entry on each line"))?;
        Ok(Some(Self { table, entries }))
    }
}

/// The document, if the arguments of its entry for the server must change.
fn with_arguments(entry: Pair, server: &Server) -> Option<String> {
    let given = entry.field(ARGS)?;
    let old = given.words();
    let new = server.arguments(Some(&old));
    (new != old).then(|| replace(given.text, given.range(), &format!("{ARGS}: {}", json!(new))))
}

/// The document with the `former` entry's arguments, if they are still as `init` has made them.
fn restored(entry: Pair, former: Pair, past: &Past) -> Option<String> {
    let tree = parse(&past.after).ok()?;
    let written = find(&Extensions::of(&tree, &past.after).ok()??.entries, NAME)?.field(ARGS)?;
    let given = entry.field(ARGS).filter(|given| given.words() == written.words())?;
    Some(replace(given.text, given.range(), &former.text[former.field(ARGS)?.range()]))
}

fn is_ours(entry: Pair) -> bool {
    let words = |key| entry.field(key).map(Pair::words).unwrap_or_default();
    is_as_init_writes(words("cmd").first().map(String::as_str), &words(ARGS))
}

fn new_table(server: &Server) -> String {
    format!("{EXTENSIONS}:\n{}", new_entry(server, 2))
}

fn new_entry(server: &Server, margin: usize) -> String {
    let lines = [
        format!("{NAME}:"),
        format!("  name: {NAME}"),
        "  type: stdio".into(),
        format!("  cmd: {NAME}"),
        format!("  args: {}", json!(server.arguments(None))),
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

    fn field(self, key: &str) -> Option<Self> {
        find(&self.entries()?, key)
    }

    /// The scalars of its value.
    fn words(self) -> Vec<String> {
        scalars(self.node, self.text).split_off(1)
    }

    fn range(self) -> Range<usize> {
        self.node.start_byte()..self.end()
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
        // A path of Windows has escapes, which within double quotes are those of JSON.
        let unescaped = serde_json::from_str(&text[node.byte_range()]);
        return vec![unescaped.unwrap_or_else(|_| unquoted(node, text).to_owned())];
    }
    node.named_children(&mut node.walk()).flat_map(|child| scalars(child, text)).collect()
}

fn unquoted<'a>(node: Node, text: &'a str) -> &'a str {
    text[node.byte_range()].trim_matches(['"', '\''])
}
