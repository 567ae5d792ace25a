//! Text to a syntax tree, and the ways through one.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::Instant;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Range, Tree};

use super::Failure;
use crate::error::Error;
use crate::lang::Language;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

pub fn until(deadline: Instant) -> ControlFlow<()> {
    match Instant::now() < deadline {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    }
}

/// Parses the text within `ranges`, or all of it if there are none.
pub fn parse(
    language: &Language,
    text: &str,
    ranges: &[Range],
    deadline: Instant,
) -> Result<Tree, Failure> {
    let unusable = |why: String| Error::Language(format!("{}: {why}", language.id()));
    let shown = language.rules()?.disguised(text, ranges);
    PARSER.with_borrow_mut(|parser| {
        // After a time-out the parser would otherwise go on with the text that it gave up on.
        parser.reset();
        parser.set_language(&language.grammar()).map_err(|e| unusable(e.to_string()))?;
        parser.set_included_ranges(ranges).map_err(|e| unusable(e.to_string()))?;
        let mut on_progress = |_: &_| until(deadline);
        let options = ParseOptions::new().progress_callback(&mut on_progress);
        let mut read = |at: usize, _| shown.rest_from(at);
        parser.parse_with_options(&mut read, None, Some(options)).ok_or(Failure::TimedOut)
    })
}

/// Whether a text has no syntax error. It stops at the first.
pub fn is_clean(language: &Language, text: &str, deadline: Instant) -> bool {
    PARSER.with_borrow_mut(|parser| {
        parser.reset();
        if parser.set_language(&language.grammar()).is_err()
            || parser.set_included_ranges(&[]).is_err()
        {
            return false;
        }
        let mut on_progress = |state: &ParseState| match state.has_error() {
            true => ControlFlow::Break(()),
            false => until(deadline),
        };
        let options = ParseOptions::new().progress_callback(&mut on_progress);
        let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
        let tree = parser.parse_with_options(&mut read, None, Some(options));
        tree.is_some_and(|tree| !tree.root_node().has_error())
    })
}

/// The nodes in the order of the text, without the children of those that `enters` declines.
pub fn nodes<'t>(tree: &'t Tree, enters: fn(Node) -> bool) -> impl Iterator<Item = Node<'t>> {
    let mut cursor = tree.walk();
    std::iter::successors(Some(tree.root_node()), move |&node| {
        if !(enters(node) && cursor.goto_first_child()) {
            while !cursor.goto_next_sibling() {
                cursor.goto_parent().then_some(())?;
            }
        }
        Some(cursor.node())
    })
}

/// The outermost nodes that the parser could not place, or had to make up.
pub fn faults(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    // A token that is made up may be hidden, and then only its parent tells of it.
    let hides_fault = |node: Node| {
        node.has_error() && node.children(&mut node.walk()).all(|child| !child.has_error())
    };
    let nodes = nodes(tree, |node| node.has_error() && !node.is_error());
    nodes.filter(move |&node| node.is_error() || node.is_missing() || hides_fault(node))
}

/// Visits the nodes `levels` below `node` that have children.
pub fn below<'t>(node: Node<'t>, levels: u32, visit: &mut dyn FnMut(Node<'t>)) {
    let mut cursor = node.walk();
    let mut depth = 0;
    loop {
        // The count has the node itself.
        let is_large = cursor.node().descendant_count() as u32 > levels - depth + 1;
        if is_large && depth == levels {
            visit(cursor.node());
        } else if is_large && cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            depth -= 1;
        }
    }
}
