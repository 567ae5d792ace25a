//! Keeps a syntax error from spoiling the code after it, in the same way for every language.
//!
//! The parser reads all before its first failure rightly. So the indented block around that place
//! is overwritten with spaces, and the text is parsed again, until no error reaches beyond its line.
//! The smallest block whose removal lets the parser go on is the one that is taken.

use std::ops::ControlFlow;
use std::time::Instant;

use tree_sitter::{InputEdit, Node, Point, Range, Tree};

use super::facts::Span;
use super::layout::{Layout, Rows};
use super::parse::{faults, nodes, parse_while, until};
use crate::lang::Language;

/// The parser reports after each 100 of its steps, and takes about one step for each byte. So a file
/// gets some ten times the work of its first parse, and a small one much more.
const BYTES_PER_REPORT: usize = 10;
const MIN_REPORTS: usize = 3000;
/// Broken statements may follow each other, so that no one of them is the whole cause.
const MAX_RUN: usize = 6;
/// The state in which tree-sitter reads the tokens that follow a failure.
const ERROR_STATE: u16 = 0;

pub struct Recovered {
    /// Of the text without the blocks.
    pub tree: Tree,
    pub blocks: Vec<BrokenBlock>,
}

pub struct BrokenBlock {
    /// From its first token to its last.
    pub span: Span,
    /// A tree in which it still stands, with all before it read rightly.
    pub tree: Tree,
    /// Where the code before it ends.
    pub after: u32,
}

pub fn recover(
    language: &Language,
    text: &str,
    ranges: &[Range],
    tree: Tree,
    deadline: Instant,
) -> Recovered {
    let mut recovered = Recovered { tree, blocks: Vec::new() };
    if !recovered.tree.root_node().has_error() {
        return recovered;
    }
    let mut text = text.to_owned();
    let reports = MIN_REPORTS + text.len() / BYTES_PER_REPORT;
    let mut trials = Trials { language, ranges, deadline, reports };
    loop {
        let layout = Layout::new(&text);
        if faults(&recovered.tree).all(|fault| is_confined(fault, &recovered.tree, &layout)) {
            return recovered;
        }
        let Some(trial) = trials.best(&text, &layout, &recovered.tree) else { return recovered };
        let bytes = layout.bytes(&trial.rows);
        let start = bytes.start + layout.indent(trial.rows.start);
        let end = bytes.start + text[bytes.clone()].trim_end().len();
        let span = Span { start: start as u32, end: end as u32 };
        let after = text[..bytes.start].trim_end().len() as u32;
        let tree = std::mem::replace(&mut recovered.tree, trial.tree);
        recovered.blocks.push(BrokenBlock { span, tree, after });
        text = trial.text;
    }
}

/// Whether an error lies on one line, and the nodes around it agree with the indentation.
fn is_confined(fault: Node, tree: &Tree, layout: &Layout) -> bool {
    let row = fault.start_position().row;
    let Some(head) = layout.heads(row, tree).next().filter(|_| last_row(fault) == row) else {
        return false;
    };
    let last = layout.block(head, Some(tree)).end - 1;
    let next = layout.next_code(last + 1);
    let has_sibling = next.is_some_and(|next| layout.indent(next) == layout.indent(head));
    let mut is_whole = last == head;
    let mut outer = tree.root_node();
    while let Some(node) = outer.child_with_descendant(fault).filter(|&node| node != fault) {
        let first = node.start_position().row;
        let overruns = first >= head && last_row(node) > last;
        let ends_early = first < head
            && layout.indent(first) < layout.indent(head)
            && last_row(node) < last + usize::from(has_sibling);
        if overruns || ends_early {
            return false;
        }
        is_whole |= first <= head && last_row(node) == last;
        outer = node;
    }
    is_whole && fault != tree.root_node()
}

/// A node may end with its line break.
fn last_row(node: Node) -> usize {
    let Point { row, column } = node.end_position();
    (row - usize::from(column == 0 && row > 0)).max(node.start_position().row)
}

/// The line at which the parser first failed, or the one just before or after that.
fn first_failure(tree: &Tree) -> Option<usize> {
    let mut first: Option<usize> = None;
    for node in nodes(tree, |node| node.has_error()) {
        let row = node.start_position().row;
        if first.is_some_and(|first| row > first) {
            break;
        }
        let is_skipped = node.parse_state() == ERROR_STATE && node.child_count() == 0;
        // What an error node holds was read before the failure, up to the tokens that were skipped.
        let failure = match node {
            _ if node.is_missing() || (is_skipped && first.is_some()) => row,
            _ if node.is_error() => last_row(node),
            _ => continue,
        };
        first = Some(first.map_or(failure, |first| first.min(failure)));
    }
    first
}

/// Parses a text without one block or another, within a bound on the work.
struct Trials<'a> {
    language: &'a Language,
    ranges: &'a [Range],
    deadline: Instant,
    /// How many more times the parser may report its progress.
    reports: usize,
}

struct Trial {
    rows: Rows,
    text: String,
    tree: Tree,
}

impl Trials<'_> {
    /// The first block without which the parser gets past the line after it. Failing that, the first
    /// without which it gets to that line.
    fn best(&mut self, text: &str, layout: &Layout, tree: &Tree) -> Option<Trial> {
        let failure = first_failure(tree)?;
        let mut fallback = None;
        for rows in suspects(layout, tree, failure) {
            let trial = self.without(rows, text, layout, tree)?;
            let Some(later) = first_failure(&trial.tree) else { return Some(trial) };
            let next = layout.next_code(trial.rows.end).unwrap_or(layout.count());
            if later > next.max(failure) {
                return Some(trial);
            }
            if later >= trial.rows.end && later > failure {
                fallback.get_or_insert(trial);
            }
        }
        fallback
    }

    /// There is none once the work is spent.
    fn without(&mut self, rows: Rows, text: &str, layout: &Layout, tree: &Tree) -> Option<Trial> {
        let bytes = layout.bytes(&rows);
        let blank = |byte| if byte == b'\n' { '\n' } else { ' ' };
        let mut text = text.to_owned();
        text.replace_range(
            bytes.clone(),
            &String::from_iter(text[bytes.clone()].bytes().map(blank)),
        );
        let end = match text[..bytes.end].ends_with('\n') {
            true => Point::new(rows.end, 0),
            false => Point::new(rows.end - 1, layout.bytes(&(rows.end - 1..rows.end)).len()),
        };
        let mut old = tree.clone();
        old.edit(&InputEdit {
            start_byte: bytes.start,
            old_end_byte: bytes.end,
            new_end_byte: bytes.end,
            start_position: Point::new(rows.start, 0),
            old_end_position: end,
            new_end_position: end,
        });
        // Copying the text is work too, and a parse that reuses much may never report.
        self.reports = self.reports.checked_sub(1 + text.len() / 10_000)?;
        let mut may_go_on = || match self.reports.checked_sub(1) {
            Some(left) => {
                self.reports = left;
                until(self.deadline)
            }
            None => ControlFlow::Break(()),
        };
        let tree =
            parse_while(self.language, &text, self.ranges, Some(&old), &mut may_go_on).ok()?;
        Some(Trial { rows, text, tree })
    }
}

/// The blocks that may hold the cause of a failure, the smallest first.
fn suspects(layout: &Layout, tree: &Tree, failure: usize) -> Vec<Rows> {
    let mut suspects = Vec::new();
    let neighbours = [layout.previous_code(failure, tree), layout.next_code(failure + 1)];
    for row in [Some(failure)].into_iter().chain(neighbours).flatten() {
        for head in layout.heads(row, tree) {
            suspects.extend([layout.block(head, None), layout.block(head, Some(tree))]);
        }
    }
    if let Some(head) = layout.heads(failure, tree).next() {
        let mut run = layout.block(head, None);
        for _ in 1..MAX_RUN {
            let is_sibling = |&next: &usize| layout.indent(next) == layout.indent(head);
            let Some(next) = layout.next_code(run.end).filter(is_sibling) else { break };
            run.end = layout.block(next, None).end;
            suspects.push(run.clone());
        }
    }
    suspects.sort_by_key(|rows| (rows.len(), !rows.contains(&failure), rows.start));
    suspects.dedup();
    suspects
}
