//! Text to a syntax tree. A bracket too few or too many makes the parser misread all that follows, so
//! the text is mended where its indentation shows the fault.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::Instant;

use tree_sitter::{Node, ParseOptions, Parser, Range, Tree};

use super::Failure;
use crate::error::Error;
use crate::lang::Language;

const BRACKETS: [(char, char); 3] = [('(', ')'), ('[', ']'), ('{', '}')];
/// Each costs one more parse.
const MAX_MENDS: usize = 3;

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
    parse_while(language, text, ranges, None, &mut || until(deadline))
}

/// The same, with the parts of an `old` tree that have not been edited.
pub fn parse_while(
    language: &Language,
    text: &str,
    ranges: &[Range],
    old: Option<&Tree>,
    may_go_on: &mut dyn FnMut() -> ControlFlow<()>,
) -> Result<Tree, Failure> {
    let unusable = |why: String| Error::Language(format!("{}: {why}", language.id()));
    PARSER.with_borrow_mut(|parser| {
        // After a time-out the parser would otherwise go on with the text that it gave up on.
        parser.reset();
        parser.set_language(&language.grammar()).map_err(|e| unusable(e.to_string()))?;
        parser.set_included_ranges(ranges).map_err(|e| unusable(e.to_string()))?;
        let mut on_progress = |_: &_| may_go_on();
        let options = ParseOptions::new().progress_callback(&mut on_progress);
        let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
        parser.parse_with_options(&mut read, old, Some(options)).ok_or(Failure::TimedOut)
    })
}

/// Balances brackets in `text` for as long as that leaves less of it misread. No line moves. Gives
/// the new tree, and the bytes at which the text was changed.
pub fn mend(
    language: &Language,
    text: &mut Cow<str>,
    mut tree: Tree,
    deadline: Instant,
) -> Result<(Tree, Vec<usize>), Failure> {
    let mut places = Vec::new();
    while places.len() < MAX_MENDS && tree.root_node().has_error() {
        let Some((at, mended)) = balanced(&tokens(&tree, text), text) else { break };
        let attempt = parse(language, &mended, &[], deadline)?;
        if damage(&attempt) > damage(&tree) {
            break;
        }
        *text = mended.into();
        tree = attempt;
        places.push(at);
    }
    Ok((tree, places))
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

/// How many bytes those are.
fn damage(tree: &Tree) -> usize {
    faults(tree).map(|node| if node.is_error() { 1 + node.byte_range().len() } else { 1 }).sum()
}

struct Token<'a> {
    /// Empty for a name or a literal, in which a bracket is no bracket.
    sign: &'a str,
    end: usize,
    /// That of the line on which it starts.
    indent: usize,
    starts_line: bool,
}

fn tokens<'a>(tree: &Tree, text: &'a str) -> Vec<Token<'a>> {
    let is_code = |node: Node| !node.is_extra() || node.is_error();
    let leaves = nodes(tree, is_code).filter(|&node| node.child_count() == 0 && is_code(node));
    let (mut last_row, mut indent) = (None, 0);
    let token = |node: Node| {
        let written = text.get(node.byte_range()).filter(|written| !written.trim().is_empty())?;
        let starts_line =
            last_row.replace(node.end_position().row) != Some(node.start_position().row);
        indent = if starts_line { node.start_position().column } else { indent };
        let sign = if node.is_named() && !node.is_error() { "" } else { written };
        Some(Token { sign, end: node.end_byte(), indent, starts_line })
    };
    leaves.filter_map(token).collect()
}

/// The text with one closer more or less, and the byte before which that is.
fn balanced(tokens: &[Token], text: &str) -> Option<(usize, String)> {
    if let Some((at, closer)) = missing_closer(tokens) {
        return Some((at, format!("{}{closer}{}", &text[..at], &text[at..])));
    }
    let at = BRACKETS.into_iter().find_map(|pair| surplus_closer(tokens, pair))?;
    Some((at, format!("{} {}", &text[..at], &text[at + 1..])))
}

/// The end of the indented block that an unclosed bracket opens, and what would close it.
fn missing_closer(tokens: &[Token]) -> Option<(usize, char)> {
    let (opener, closer) =
        BRACKETS.into_iter().find_map(|pair| Some((unclosed(tokens, pair)?, pair.1)))?;
    let is_inside = |token: &&Token| !token.starts_line || token.indent > tokens[opener].indent;
    let last = tokens[opener + 1..].iter().take_while(is_inside).last();
    Some((last.unwrap_or(&tokens[opener]).end, closer))
}

/// With too many closers, an inner one ends an outer bracket, which is indented less. Gives the
/// byte of the first that does.
fn surplus_closer(tokens: &[Token], (opener, closer): (char, char)) -> Option<usize> {
    let mut open: Vec<&Token> = Vec::new();
    let mut early = None;
    for token in tokens {
        if token.sign.starts_with(closer) {
            let Some(own) = open.pop() else { return early };
            if token.starts_line && token.indent > own.indent {
                early.get_or_insert(token.end - token.sign.len());
            }
        }
        open.extend(token.sign.ends_with(opener).then_some(token));
    }
    None
}

/// With too few closers, an inner bracket takes that of an outer one, which is indented less.
fn unclosed(tokens: &[Token], (opener, closer): (char, char)) -> Option<usize> {
    let (mut open, mut thief) = (Vec::new(), None);
    for (position, token) in tokens.iter().enumerate() {
        if token.sign.starts_with(closer) {
            let is_deeper = |&own: &usize| token.starts_line && tokens[own].indent > token.indent;
            thief = thief.or(open.pop().filter(is_deeper));
        }
        open.extend(token.sign.ends_with(opener).then_some(position));
    }
    open.pop().map(|left| thief.filter(|&thief| thief > left).unwrap_or(left))
}

/// Visits the nodes `levels` below `node` that have more than `beyond` descendants.
pub fn below<'t>(node: Node<'t>, levels: u32, beyond: u32, visit: &mut dyn FnMut(Node<'t>)) {
    let (mut cursor, mut depth) = (node.walk(), 0);
    loop {
        // The count has the node itself.
        let is_large = cursor.node().descendant_count() as u32 > levels - depth + beyond + 1;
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
