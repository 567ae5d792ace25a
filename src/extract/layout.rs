//! The blocks that a text's indentation shows, for where its grammar has failed.

use std::ops::Range;

use tree_sitter::{Point, Tree};

/// A line that starts with one of these ends the block before it, at the same indentation.
const CLOSING_SIGNS: [char; 3] = ['}', ')', ']'];
const CLOSING_WORDS: &str = "done end enddo endif esac fi";
/// One that starts with one of these goes on with that block.
const CONTINUING_WORDS: &str =
    "catch contains elif else elseif elsif ensure except finally rescue then where";
/// Comments and directives stand in any column.
const FREE_STARTS: [&str; 5] = ["#", "//", "/*", "* ", "*/"];

/// Lines, counted from 0.
pub type Rows = Range<usize>;

pub struct Layout<'a> {
    text: &'a str,
    /// The byte at which each line starts, and then the text's length.
    starts: Vec<usize>,
}

/// What a line does to the block before it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Line {
    Head,
    Continuation,
    Closer,
    /// It is empty, a comment, or part of a string.
    Free,
}

impl<'a> Layout<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut starts = vec![0];
        for line in text.split_inclusive('\n') {
            starts.push(starts[starts.len() - 1] + line.len());
        }
        Self { text, starts }
    }

    pub fn all(&self) -> Rows {
        0..self.starts.len() - 1
    }

    pub fn text(&self, rows: &Rows) -> &'a str {
        &self.text[self.starts[rows.start]..self.starts[rows.end]]
    }

    /// From the first token to the last.
    pub fn bytes(&self, rows: &Rows) -> Range<usize> {
        let start = self.starts[rows.start];
        start + self.indent(rows.start)..start + self.text(rows).trim_end().len()
    }

    /// With the indentation and the last line break.
    pub fn range(&self, rows: &Rows) -> tree_sitter::Range {
        let last = self.text(&(rows.end - 1..rows.end));
        tree_sitter::Range {
            start_byte: self.starts[rows.start],
            end_byte: self.starts[rows.end],
            start_point: Point::new(rows.start, 0),
            end_point: if last.ends_with('\n') {
                Point::new(rows.end, 0)
            } else {
                Point::new(rows.end - 1, last.len())
            },
        }
    }

    pub fn indent(&self, row: usize) -> usize {
        let line = self.text(&(row..row + 1));
        line.len() - line.trim_start().len()
    }

    /// Only a tree can tell that a line lies within a string.
    fn line(&self, row: usize, tree: Option<&Tree>) -> Line {
        let code = self.text(&(row..row + 1)).trim();
        let at = self.starts[row] + self.indent(row);
        let is_in_token = |tree: &Tree| {
            let around = tree.root_node().descendant_for_byte_range(at, at + 1);
            around.is_some_and(|node| node.start_byte() < at && !node.has_error())
        };
        let word = code.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or("");
        let is_among = |words: &str| words.split(' ').any(|known| known.eq_ignore_ascii_case(word));
        // A label is `public:`, but Python's `try:` starts something.
        let is_label = code[word.len()..] == *":" && word != "try";
        if matches!(code, "" | "*")
            || FREE_STARTS.iter().any(|start| code.starts_with(start))
            || tree.is_some_and(is_in_token)
        {
            Line::Free
        } else if code.starts_with(CLOSING_SIGNS) || is_among(CLOSING_WORDS) {
            if code.ends_with(['{', '(', '[', ':']) { Line::Continuation } else { Line::Closer }
        } else if code.starts_with('{') || is_label || is_among(CONTINUING_WORDS) {
            Line::Continuation
        } else {
            Line::Head
        }
    }

    /// The first of these lines that starts a block.
    pub fn next_head(&self, mut rows: Rows, tree: Option<&Tree>) -> Option<usize> {
        rows.find(|&row| self.line(row, tree) == Line::Head)
    }

    /// The first of the lines of annotations that stand directly above `head`, or else that itself.
    pub fn first_annotation(&self, head: usize) -> usize {
        let is_annotation = |&row: &usize| {
            self.indent(row) == self.indent(head)
                && self.text(&(row..row + 1)).trim_start().starts_with('@')
        };
        (0..head).rev().take_while(is_annotation).last().unwrap_or(head)
    }

    /// The first line of the innermost block that holds `row`.
    pub fn head_of(&self, row: usize, tree: &Tree) -> Option<usize> {
        let mut deepest = usize::MAX;
        for row in (0..self.all().end.min(row + 1)).rev() {
            if self.indent(row) <= deepest {
                match self.line(row, Some(tree)) {
                    Line::Head => return Some(row),
                    Line::Free => {}
                    Line::Continuation | Line::Closer => deepest = self.indent(row),
                }
            }
        }
        None
    }

    /// The first of these lines, and those that are indented under it or go on with it.
    pub fn block(&self, rows: Rows, tree: Option<&Tree>) -> Rows {
        let own = self.indent(rows.start);
        let mut last = rows.start;
        let mut is_open = self.text(&(last..last + 1)).trim_end().ends_with(['{', '(', '[']);
        for row in rows.start + 1..rows.end {
            if self.indent(row) > own {
                if !self.text(&(row..row + 1)).trim().is_empty() {
                    last = row;
                    is_open = true;
                }
                continue;
            }
            match self.line(row, tree) {
                Line::Free => continue,
                _ if self.indent(row) < own => break,
                Line::Continuation => is_open = true,
                // Otherwise it is that of a namespace whose members are not indented.
                Line::Closer if is_open => is_open = false,
                Line::Closer | Line::Head => break,
            }
            last = row;
        }
        rows.start..last + 1
    }

    /// The runs of lines in a block that are indented under its first.
    pub fn bodies(&self, block: &Rows, tree: Option<&Tree>) -> Vec<Rows> {
        let own = self.indent(block.start);
        let mut bodies = Vec::new();
        let mut start = block.start;
        for row in block.clone() {
            if self.indent(row) <= own && self.line(row, tree) != Line::Free {
                bodies.push(start..row);
                start = row + 1;
            }
        }
        bodies.push(start..block.end);
        bodies.retain(|body| self.next_head(body.clone(), tree).is_some());
        bodies
    }
}

/// The lines of `whole` that are in none of `parts`, which are in order and within it.
pub fn without(whole: &Rows, parts: &[Rows]) -> Vec<Rows> {
    let starts = [whole.start].into_iter().chain(parts.iter().map(|part| part.end));
    let ends = parts.iter().map(|part| part.start).chain([whole.end]);
    starts.zip(ends).map(|(start, end)| start..end).filter(|rest| !rest.is_empty()).collect()
}
