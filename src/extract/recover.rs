//! Keeps a syntax error from spoiling the code around it, in the same way for every language.
//!
//! Each block of a broken file is parsed apart, within the first and last lines of the blocks around
//! it. One that fails is taken apart in turn. Then the file is parsed without the smallest broken
//! blocks, each of which keeps the tree that it had by itself.

use std::time::Instant;

use tree_sitter::{Node, Point, Range, Tree};

use super::facts::Span;
use super::layout::{Layout, Rows, without};
use super::parse::{faults, parse};
use crate::lang::Language;

/// How many times its own size is parsed for a file at most, and how much for a small one.
const MAX_PARSES: usize = 12;
const MIN_BYTES: usize = 500_000;
/// An unclosed string hides the errors in what it swallows, until it has been taken out.
const MAX_ROUNDS: usize = 3;
/// How many blocks may be needed to make one declaration, such as decorators, or lines of its header.
const MAX_JOINED: usize = 8;
/// A tree with more errors than this is taken apart without a look at each, which costs its whole block.
const MAX_CONFINED_FAULTS: usize = 20;

pub struct Recovered {
    /// Of the text without the blocks.
    pub tree: Tree,
    /// In the order of the text.
    pub blocks: Vec<BrokenBlock>,
}

pub struct BrokenBlock {
    /// From its first token to its last.
    pub span: Span,
    /// Of this block, and of the first and last lines of those around it.
    pub tree: Tree,
}

/// `tree` is of `text`, or of the part of it that is `within` a range.
pub fn recover(
    language: &Language,
    text: &str,
    within: Option<Range>,
    tree: Tree,
    deadline: Instant,
) -> Recovered {
    if !tree.root_node().has_error() {
        return Recovered { tree, blocks: Vec::new() };
    }
    let layout = Layout::new(text);
    let whole = within.map_or(layout.all(), |range| {
        range.start_point.row..layout.all().end.min(range.end_point.row + 1)
    });
    let allowance = MIN_BYTES.max(MAX_PARSES * text.len());
    let mut recovery = Recovery { language, text, layout: &layout, within, deadline, allowance };
    let mut best = Attempt { tree, cuts: Vec::new() };
    for _ in 0..MAX_ROUNDS {
        match recovery.improve(&whole, &best) {
            Ok(Some(better)) => best = better,
            Ok(None) | Err(Exhausted) => break,
        }
    }
    let block = |Cut { rows, tree }| {
        let bytes = layout.bytes(&rows);
        BrokenBlock { span: Span { start: bytes.start as u32, end: bytes.end as u32 }, tree }
    };
    Recovered { tree: best.tree, blocks: best.cuts.into_iter().map(block).collect() }
}

/// A block that is taken out, with the tree that it has by itself.
#[derive(Clone)]
struct Cut {
    rows: Rows,
    tree: Tree,
}

struct Attempt {
    tree: Tree,
    cuts: Vec<Cut>,
}

/// The allowance or the time for parsing is spent.
struct Exhausted;

type Result<T> = std::result::Result<T, Exhausted>;

struct Recovery<'a> {
    language: &'a Language,
    text: &'a str,
    layout: &'a Layout<'a>,
    within: Option<Range>,
    deadline: Instant,
    /// How many more bytes may be parsed.
    allowance: usize,
}

/// Some lines in which to look for broken blocks.
struct Body<'a> {
    rows: Rows,
    /// The lines that hold them in place.
    context: &'a [Rows],
    /// A tree in which they stand.
    tree: &'a Tree,
    is_file: bool,
}

impl Recovery<'_> {
    /// Takes more blocks out, if some error reaches beyond its line.
    fn improve(&mut self, whole: &Rows, last: &Attempt) -> Result<Option<Attempt>> {
        if self.is_confined(&last.tree) {
            return Ok(None);
        }
        let suspects = self.further_cuts(whole, last)?;
        if suspects.is_empty() {
            return Ok(None);
        }
        let thorough = self.attempt(whole, last, &suspects)?;
        let blamed = blamed_by(&last.tree, &suspects);
        if blamed.len() == suspects.len() {
            return Ok(Some(thorough));
        }
        let sparing = self.attempt(whole, last, &blamed)?;
        if damage(&sparing.tree) > damage(&thorough.tree) {
            return Ok(Some(thorough));
        }
        Ok((!blamed.is_empty()).then_some(sparing))
    }

    /// The broken blocks that the last attempt has left in.
    fn further_cuts(&mut self, whole: &Rows, last: &Attempt) -> Result<Vec<Cut>> {
        let Some(head) = self.layout.next_head(whole.clone(), None) else { return Ok(Vec::new()) };
        let preamble = self.preamble(head..whole.end)?;
        let start = preamble.as_ref().map_or(whole.start, |preamble| preamble.end);
        let file = Body {
            rows: start..whole.end,
            context: preamble.as_slice(),
            tree: &last.tree,
            is_file: true,
        };
        let mut cuts = self.broken_blocks(&file)?;
        cuts.retain(|cut| last.cuts.iter().all(|old| !share_a_row(&old.rows, &cut.rows)));
        Ok(cuts)
    }

    /// The first line, if it is whole by itself. It may say how the rest is read, as `<?php` does.
    fn preamble(&mut self, rows: Rows) -> Result<Option<Rows>> {
        let first = self.layout.block(rows, None);
        let is_preamble =
            first.len() == 1 && is_clean(&self.parse(std::slice::from_ref(&first), &[])?);
        Ok(is_preamble.then_some(first))
    }

    /// Parses the text without the blocks of the last attempt, and without `more`.
    fn attempt(&mut self, whole: &Rows, last: &Attempt, more: &[Cut]) -> Result<Attempt> {
        let mut cuts = [&last.cuts[..], more].concat();
        cuts.sort_by_key(|cut| cut.rows.start);
        Ok(Attempt { tree: self.parse(&rest(whole, &cuts), &[])?, cuts })
    }

    /// The broken blocks of a body, in order.
    fn broken_blocks(&mut self, body: &Body) -> Result<Vec<Cut>> {
        let mut cuts = Vec::new();
        let mut rows = body.rows.clone();
        let mut tree = body.tree.clone();
        while let Some(head) = self.layout.next_head(rows.clone(), Some(&tree)) {
            let block = self.layout.block(head..rows.end, Some(&tree));
            if self.is_sound(&block, &tree) {
                rows.start = block.end;
                continue;
            }
            let body = Body { rows: rows.clone(), tree: &tree, ..*body };
            rows.start = self.examine(head, &body, &mut cuts)?;
            // A string that the block has left open has swallowed what follows.
            let next = self.layout.next_head(rows.clone(), None);
            if next != self.layout.next_head(rows.clone(), Some(&tree)) {
                tree = self.parse(body.context, std::slice::from_ref(&rows))?;
            }
        }
        Ok(cuts)
    }

    /// Parses the block at `head` apart, and adds what is broken of it. Gives the line after it.
    fn examine(&mut self, head: usize, body: &Body, cuts: &mut Vec<Cut>) -> Result<usize> {
        let block = self.extent(head, body)?;
        let tree = self.parse(body.context, std::slice::from_ref(&block))?;
        if is_clean(&tree) || (body.is_file && self.only_opens(&block, &tree)) {
            return Ok(block.end);
        }
        let mut joined = Cut { rows: block.clone(), tree: tree.clone() };
        for _ in 0..MAX_JOINED {
            if let Some(inner) = self.refine(&joined, body.context)? {
                cuts.extend(inner);
                return Ok(joined.rows.end);
            }
            // A decorator, or a result type on a line of its own, needs the declaration after it.
            let next = self.layout.next_head(joined.rows.end..body.rows.end, Some(body.tree));
            let is_sibling = |&next: &usize| self.layout.indent(next) == self.layout.indent(head);
            let is_ended = self.layout.text(&joined.rows).trim_end().ends_with(['}', ';']);
            let Some(next) = next.filter(is_sibling).filter(|_| !is_ended) else { break };
            joined.rows.end = self.extent(next, body)?.end;
            joined.tree = self.parse(body.context, std::slice::from_ref(&joined.rows))?;
        }
        // Its annotations go with it, or they would be left without a declaration.
        let start =
            self.layout.first_annotation(head).max(cuts.last().map_or(0, |cut| cut.rows.end));
        let rows = start..block.end;
        let tree = if start < head {
            self.parse(body.context, std::slice::from_ref(&rows))?
        } else {
            tree
        };
        cuts.push(Cut { rows, tree });
        Ok(block.end)
    }

    /// Lines of a string may be indented less than their block. But an unclosed string swallows
    /// real blocks, and those can be parsed.
    fn extent(&mut self, head: usize, body: &Body) -> Result<Rows> {
        let plain = self.layout.block(head..body.rows.end, None);
        let long = self.layout.block(head..body.rows.end, Some(body.tree));
        if long.end <= plain.end {
            return Ok(plain);
        }
        let is_string = self.layout.next_head(plain.end..long.end, None).is_none()
            || plain.len() > 1 && !self.has_code(plain.end..long.end, body)?
            || is_clean(&self.parse(body.context, std::slice::from_ref(&long))?);
        Ok(if is_string { long } else { plain })
    }

    /// Whether one of the first blocks in these lines can be parsed. A line of prose may happen to be
    /// code, so a single line counts only with braces.
    fn has_code(&mut self, mut rows: Rows, body: &Body) -> Result<bool> {
        for _ in 0..MAX_JOINED {
            let Some(head) = self.layout.next_head(rows.clone(), None) else { break };
            let block = self.layout.block(head..body.rows.end, None);
            rows.start = block.end;
            let is_block = block.len() > 1 || self.layout.text(&block).trim_end().ends_with('}');
            if is_block && is_clean(&self.parse(body.context, &[block])?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The inner blocks without which this one is right, unless its own lines are at fault.
    fn refine(&mut self, block: &Cut, context: &[Rows]) -> Result<Option<Vec<Cut>>> {
        if is_clean(&block.tree) {
            return Ok(Some(Vec::new()));
        }
        let Some(bodies) = self.bodies(block, context)? else { return Ok(None) };
        let inner_context = [context, &without(&block.rows, &bodies)].concat();
        let mut cuts = Vec::new();
        for rows in bodies {
            let body = Body { rows, context: &inner_context, tree: &block.tree, is_file: false };
            cuts.extend(self.broken_blocks(&body)?);
        }
        let rest = self.parse(context, &rest(&block.rows, &cuts))?;
        Ok((!cuts.is_empty() && self.is_confined(&rest)).then_some(cuts))
    }

    /// The lines of a block without which it can be parsed. A header may go on in indented lines.
    fn bodies(&mut self, block: &Cut, context: &[Rows]) -> Result<Option<Vec<Rows>>> {
        // A string that is left open hides the block's last line from its tree.
        for tree in [Some(&block.tree), None] {
            let mut bodies = self.layout.bodies(&block.rows, tree);
            for _ in 0..MAX_JOINED {
                let Some(first) = bodies.first().cloned() else { break };
                if is_clean(&self.parse(context, &without(&block.rows, &bodies))?) {
                    return Ok(Some(bodies));
                }
                match self.layout.next_head(first.start + 1..first.end, tree) {
                    Some(next) => bodies[0].start = next,
                    None => _ = bodies.remove(0),
                }
            }
        }
        Ok(None)
    }

    /// Parses these lines alone.
    fn parse(&mut self, context: &[Rows], lines: &[Rows]) -> Result<Tree> {
        let mut ranges =
            Vec::from_iter(context.iter().chain(lines).map(|it| self.layout.range(it)));
        ranges.sort_unstable_by_key(|range| range.start_byte);
        if let Some(within) = self.within {
            ranges = ranges.into_iter().filter_map(|range| overlap(range, within)).collect();
        }
        let bytes: usize = ranges.iter().map(|range| range.end_byte - range.start_byte).sum();
        self.allowance = self.allowance.checked_sub(bytes).ok_or(Exhausted)?;
        // With no ranges, the parser would read all of the text.
        let text = if ranges.is_empty() { "" } else { self.text };
        parse(self.language, text, &ranges, self.deadline).map_err(|_| Exhausted)
    }

    /// Whether one node without errors has just the lines of a block, and perhaps its decorators.
    fn is_sound(&self, block: &Rows, tree: &Tree) -> bool {
        let bytes = self.layout.bytes(block);
        let node = tree.root_node().descendant_for_byte_range(bytes.start, bytes.end);
        node.is_some_and(|node| {
            let rows = rows_of(node);
            !node.has_error()
                && rows.end == block.end
                && self.layout.indent(rows.start) == self.layout.indent(block.start)
        })
    }

    /// As the first line of a namespace whose members are not indented.
    fn only_opens(&self, block: &Rows, tree: &Tree) -> bool {
        self.layout.text(block).trim_end().ends_with('{')
            && self.layout.bodies(block, Some(tree)).is_empty()
            && faults(tree).all(|fault| fault.is_missing())
    }

    /// Whether each error lies on one line, and the nodes around it agree with the indentation.
    fn is_confined(&self, tree: &Tree) -> bool {
        let is_confined = |fault: Node| {
            fault != tree.root_node()
                && Instant::now() < self.deadline
                && self.stays_in_block(fault, tree)
        };
        faults(tree).nth(MAX_CONFINED_FAULTS).is_none() && faults(tree).all(is_confined)
    }

    fn stays_in_block(&self, fault: Node, tree: &Tree) -> bool {
        let layout = self.layout;
        let own = rows_of(fault);
        let skipped = self.text.get(fault.byte_range()).unwrap_or_default();
        let is_small =
            own.len() == 1 && skipped.matches('{').count() == skipped.matches('}').count();
        let Some(head) = layout.head_of(own.start, tree).filter(|_| is_small) else {
            return false;
        };
        let block = layout.block(head..layout.all().end, Some(tree));
        let next = layout.next_head(block.end..layout.all().end, Some(tree));
        let has_sibling = next.is_some_and(|next| layout.indent(next) == layout.indent(head));
        let mut is_whole = block.len() == 1;
        let mut outer = tree.root_node();
        while let Some(node) = outer.child_with_descendant(fault).filter(|&node| node != fault) {
            let rows = rows_of(node);
            let overruns = rows.start >= head && rows.end > block.end;
            let ends_early = rows.start < head
                && layout.indent(rows.start) < layout.indent(head)
                && rows.end < block.end + usize::from(has_sibling);
            let is_unclosed =
                fault.is_missing() && rows.len() > 1 && node.end_byte() == fault.end_byte();
            if overruns || ends_early || (is_unclosed && fault.kind() != ";") {
                return false;
            }
            is_whole |= rows == block;
            outer = node;
        }
        is_whole
    }
}

/// The cuts in whose lines `tree` has an error. A line may fail by itself and be right where it
/// stands, as the end of a Fortran module is.
fn blamed_by(tree: &Tree, cuts: &[Cut]) -> Vec<Cut> {
    let errors: Vec<Rows> = faults(tree).map(rows_of).collect();
    let is_blamed = |cut: &&Cut| errors.iter().any(|error| share_a_row(error, &cut.rows));
    cuts.iter().filter(is_blamed).cloned().collect()
}

fn share_a_row(a: &Rows, b: &Rows) -> bool {
    a.start < b.end && b.start < a.end
}

fn is_clean(tree: &Tree) -> bool {
    !tree.root_node().has_error()
}

/// How many bytes the parser could not place, and how many tokens it had to make up.
fn damage(tree: &Tree) -> usize {
    faults(tree).map(|node| if node.is_error() { 1 + node.byte_range().len() } else { 1 }).sum()
}

fn rest(whole: &Rows, cuts: &[Cut]) -> Vec<Rows> {
    without(whole, &Vec::from_iter(cuts.iter().map(|cut| cut.rows.clone())))
}

/// A node may end with its line break.
fn rows_of(node: Node) -> Rows {
    let start = node.start_position().row;
    let Point { row, column } = node.end_position();
    start..(row + usize::from(column > 0)).max(start + 1)
}

fn overlap(a: Range, b: Range) -> Option<Range> {
    let start = if a.start_byte > b.start_byte { a } else { b };
    let end = if a.end_byte < b.end_byte { a } else { b };
    let both = Range { end_byte: end.end_byte, end_point: end.end_point, ..start };
    (both.start_byte < both.end_byte).then_some(both)
}
