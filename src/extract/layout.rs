//! The blocks that a text's indentation shows, for where its grammar has failed.

use std::ops::Range;

use tree_sitter::Tree;

/// A line that starts with one of these goes on with the block before it, at the same indentation.
const CONTINUING_SIGNS: [char; 4] = ['{', '}', ')', ']'];
const CONTINUING_WORDS: &str = "catch contains done elif else elseif elsif end enddo endif ensure \
    esac except fi finally rescue then where";
/// Comments and directives stand in any column.
const FREE_STARTS: [&str; 5] = ["#", "//", "/*", "* ", "*/"];

/// Lines, counted from 0.
pub type Rows = Range<usize>;

pub struct Layout<'a> {
    text: &'a str,
    /// The byte at which each line starts, and then the text's length.
    starts: Vec<usize>,
}

/// The first thing on a line.
struct Opening {
    indent: usize,
    continues: bool,
}

impl<'a> Layout<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut starts = vec![0];
        for line in text.split_inclusive('\n') {
            starts.push(starts[starts.len() - 1] + line.len());
        }
        Self { text, starts }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn bytes(&self, rows: &Rows) -> Range<usize> {
        self.starts[rows.start]..self.starts[rows.end]
    }

    fn line(&self, row: usize) -> &'a str {
        &self.text[self.bytes(&(row..row + 1))]
    }

    pub fn indent(&self, row: usize) -> usize {
        self.line(row).len() - self.line(row).trim_start().len()
    }

    /// A line that says nothing of the structure has none. With a tree, neither has one that lies
    /// within a token, such as a string.
    fn opening(&self, row: usize, tree: Option<&Tree>) -> Option<Opening> {
        let code = self.line(row).trim();
        if code.is_empty() || FREE_STARTS.iter().any(|start| code.starts_with(start)) {
            return None;
        }
        let at = self.starts[row] + self.indent(row);
        let around = tree.and_then(|tree| tree.root_node().descendant_for_byte_range(at, at + 1));
        if around.is_some_and(|node| node.start_byte() < at && !node.has_error()) {
            return None;
        }
        let word = code.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or("");
        let is_label = code[word.len()..] == *":";
        let continues = is_label
            || code.starts_with(CONTINUING_SIGNS)
            || CONTINUING_WORDS.split(' ').any(|known| known.eq_ignore_ascii_case(word));
        Some(Opening { indent: self.indent(row), continues })
    }

    /// The first line of the innermost block that holds `row`, and then of each block around it.
    pub fn heads(&self, row: usize, tree: &Tree) -> impl Iterator<Item = usize> {
        let mut deepest = Some(usize::MAX);
        (0..self.count().min(row + 1)).rev().filter(move |&row| {
            let limit = deepest.filter(|&limit| self.indent(row) <= limit);
            let Some(opening) = limit.and_then(|_| self.opening(row, Some(tree))) else {
                return false;
            };
            deepest = opening.indent.checked_sub(usize::from(!opening.continues));
            !opening.continues
        })
    }

    /// The line `head`, and those that are indented under it or go on with it.
    pub fn block(&self, head: usize, tree: Option<&Tree>) -> Rows {
        let own = self.indent(head);
        let mut last = head;
        for row in head + 1..self.count() {
            if self.line(row).trim().is_empty() {
                continue;
            }
            if self.indent(row) <= own {
                match self.opening(row, tree) {
                    None => continue,
                    Some(Opening { indent, continues: true }) if indent == own => {}
                    Some(_) => break,
                }
            }
            last = row;
        }
        head..last + 1
    }

    /// The first line of code from `row` on.
    pub fn next_code(&self, row: usize) -> Option<usize> {
        (row..self.count()).find(|&row| self.opening(row, None).is_some())
    }

    /// The last line of code before `row`.
    pub fn previous_code(&self, row: usize, tree: &Tree) -> Option<usize> {
        (0..row.min(self.count())).rev().find(|&row| self.opening(row, Some(tree)).is_some())
    }
}
