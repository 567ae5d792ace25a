//! Parses a text and runs its language's query. The result is a flat list of marked ranges, so
//! nothing after this step sees a syntax tree.

use std::ops::ControlFlow;
use std::sync::LazyLock;
use std::time::Instant;

use smallvec::SmallVec;
use tree_sitter::{
    Node, QueryCapture, QueryCursor, QueryCursorOptions, QueryMatch, Range, StreamingIterator, Tree,
};

use super::Failure;
use super::captures::{Capture, Hints, Part, Role, Settings, Syntax};
use super::compile::{self, Compiled};
use super::facts::{Flags, LiteralKind, Span};
use super::nodes::Nodes;
use super::parse::{below, faults, parse, until};
use super::recover::{BrokenBlock, Recovered, recover};
use crate::lang::Language;
use crate::source::{GapReason, SkipReason};

/// Syntax nested deeper is passed over. This also bounds the recursion over marks.
const MAX_DEPTH: u32 = 500;
/// tree-sitter compares all unfinished matches with each other at each node, and every level of a
/// long chain adds some. So a deep tree is scanned this many levels at a time.
const SLAB: u32 = 40;
/// A pattern may need to see its parent and its siblings, so the slabs share some levels.
const OVERLAP: u32 = 2;
/// Each level of code inside code, such as a macro's arguments, parses that text once more.
const MAX_INJECTION_DEPTH: u32 = 4;

const TOKENS: Role = Role::Text(LiteralKind::Tokens);

/// A range of the text with everything that the query says about it in one role.
#[derive(Debug)]
pub struct Mark {
    pub span: Span,
    pub role: Role,
    pub flags: Flags,
    pub hints: Hints,
    /// Those of the last pattern that set anything but flags.
    pub settings: &'static Settings,
    parts: SmallVec<[(Part, Span); 2]>,
    pattern: u32,
}

impl Mark {
    /// The part from the last pattern that captured one.
    pub fn part(&self, wanted: Part) -> Option<Span> {
        let found = self.parts.iter().rfind(|(part, _)| *part == wanted);
        found.map(|&(_, span)| span)
    }

    /// Every such part, in the order of the text.
    pub fn parts(&self, wanted: Part) -> SmallVec<[Span; 4]> {
        let found = self.parts.iter().filter(|(part, _)| *part == wanted);
        let mut spans: SmallVec<_> = found.map(|&(_, span)| span).collect();
        spans.sort_unstable();
        spans.dedup();
        spans
    }

    /// Outer marks come before the marks inside them.
    pub fn order(span: Span, role: Role) -> u64 {
        // The limit on a file's size keeps the start within its 28 bits.
        (u64::from(span.start) << 36) | (u64::from(!span.end) << 4) | u64::from(role.layer())
    }

    /// Takes in what a later pattern says about the same thing.
    fn absorb(&mut self, later: &mut Self) {
        if matches!(self.role, Role::Expr(_)) && self.role != later.role {
            return std::mem::swap(self, later);
        }
        if later.role != Role::Amend {
            self.role = later.role;
        }
        let set = later.settings;
        if set.name.is_some() || set.class.is_some() || set.via.is_some() || set.binds.is_some() {
            self.settings = set;
        }
        self.flags |= later.flags;
        self.hints |= later.hints;
        self.parts.append(&mut later.parts);
    }
}

/// The marks of a text, and the parts of it that are not understood.
pub struct Marked {
    /// In [`Mark::order`].
    pub marks: Vec<Mark>,
    pub gaps: Vec<(Span, GapReason)>,
    /// The grammar could not read all of the text.
    pub has_errors: bool,
    /// They are there if they were asked for.
    pub nodes: Option<Nodes>,
}

/// How much is read of a text.
#[derive(Clone, Copy, Default)]
pub struct Options {
    /// How many levels of the tree, if not all.
    pub depth: Option<usize>,
    pub with_nodes: bool,
}

#[derive(Clone, Copy)]
pub struct Deadlines {
    /// Recovery from syntax errors stops here with what it has, which leaves time for the rest.
    pub recovery: Instant,
    pub all: Instant,
}

pub fn collect(
    language: &'static Language,
    text: &str,
    options: Options,
    deadlines: Deadlines,
) -> Result<Marked, Failure> {
    let rules = language.rules()?;
    let tree = parse(language, text, &[], deadlines.all)?;
    let is_broken = tree.root_node().has_error();
    let parsed = if rules.outline {
        Recovered { tree, blocks: Vec::new() }
    } else {
        recover(language, text, None, tree, deadlines.recovery)
    };
    let mut collector = Collector {
        text,
        deadline: deadlines.all,
        depth: options.depth.map_or(MAX_DEPTH, |depth| depth.min(MAX_DEPTH as usize) as u32),
        marks: Vec::new(),
        injections: Vec::new(),
        gaps: Vec::new(),
    };
    collector.scan_recovered(language, &parsed)?;
    collector.scan_injections(language)?;

    let Collector { mut marks, mut gaps, .. } = collector;
    merge(&mut marks);
    let is_gap = |mark: &&Mark| mark.role == TOKENS && mark.hints.contains(Hints::GAP);
    gaps.extend(marks.iter().filter(is_gap).map(|mark| (mark.span, GapReason::Macro)));
    Ok(Marked {
        has_errors: is_broken || gaps.iter().any(|&(_, reason)| reason != GapReason::Macro),
        nodes: options.with_nodes.then(|| Nodes::of(&parsed.tree, &marks, rules)),
        marks,
        gaps,
    })
}

/// Sorts the marks, and makes one of those that describe the same thing.
fn merge(marks: &mut Vec<Mark>) {
    marks.sort_by_cached_key(|mark| (Mark::order(mark.span, mark.role), mark.pattern));
    marks.dedup_by(|later, mark| {
        let is_same = later.span == mark.span && later.role.layer() == mark.role.layer();
        if is_same {
            mark.absorb(later);
        }
        is_same
    });
    marks.retain(|mark| mark.role != Role::Amend);
}

struct Collector<'a> {
    text: &'a str,
    deadline: Instant,
    depth: u32,
    marks: Vec<Mark>,
    injections: Vec<(&'static Language, Range)>,
    gaps: Vec<(Span, GapReason)>,
}

fn span_of(range: &Range) -> Span {
    Span { start: range.start_byte as u32, end: range.end_byte as u32 }
}

pub fn span(node: Node) -> Span {
    Span { start: node.start_byte() as u32, end: node.end_byte() as u32 }
}

impl Collector<'_> {
    /// Scans the code inside code, level by level. What lies deeper still is a gap.
    fn scan_injections(&mut self, host: &Language) -> Result<(), Failure> {
        for _ in 0..MAX_INJECTION_DEPTH {
            let mut injections = std::mem::take(&mut self.injections);
            // The order in which they are found hangs on how the patterns were compiled.
            injections.sort_by_key(|(language, range)| (span_of(range), language.index()));
            for (language, range) in injections {
                self.inject(host, language, range)?;
            }
        }
        for (_, range) in &self.injections {
            self.gaps.push((span_of(range), GapReason::Macro));
        }
        Ok(())
    }

    /// Code in the same language is a macro's, and need not be whole. That in another is a component's.
    fn inject(
        &mut self,
        host: &Language,
        language: &'static Language,
        range: Range,
    ) -> Result<(), Failure> {
        let tree = parse(language, self.text, &[range], self.deadline)?;
        if language.id() != host.id() {
            let parsed = recover(language, self.text, Some(range), tree, self.deadline);
            return self.scan_recovered(language, &parsed);
        }
        let errors = faults(&tree).filter(Node::is_error);
        self.gaps.extend(errors.map(|node| (span(node), GapReason::Macro)));
        self.scan(language, &tree, Span::EVERYWHERE)
    }

    fn scan_recovered(
        &mut self,
        language: &'static Language,
        parsed: &Recovered,
    ) -> Result<(), Failure> {
        self.scan(language, &parsed.tree, Span::EVERYWHERE)?;
        self.gaps.extend(faults(&parsed.tree).map(|node| (span(node), GapReason::SyntaxError)));
        below(parsed.tree.root_node(), MAX_DEPTH, 0, &mut |node| {
            self.gaps.push((span(node), GapReason::Skipped(SkipReason::TooDeep)));
        });
        for block in &parsed.blocks {
            self.salvage(language, block)?;
        }
        for block in &parsed.blocks {
            self.stretch_over(block);
        }
        Ok(())
    }

    /// Where indentation ends a definition, the removal of its last statement has made it end early.
    fn stretch_over(&mut self, block: &BrokenBlock) {
        let indent = |at: u32| {
            let line = self.text[..at as usize].rfind('\n').map_or(0, |end| end + 1);
            self.text[line..].len() - self.text[line..].trim_start().len()
        };
        let code_end = self.text[..block.span.start as usize].trim_end().len() as u32;
        let ends_before = |span: Span| (code_end..=block.span.start).contains(&span.end);
        for mark in &mut self.marks {
            let holds_code =
                matches!(mark.role, Role::Def(_) | Role::Amend | Role::Scope | Role::Branch);
            if !holds_code
                || !ends_before(mark.span)
                || indent(mark.span.start) >= indent(block.span.start)
            {
                continue;
            }
            mark.span.end = block.span.end;
            for (part, span) in &mut mark.parts {
                if matches!(part, Part::Body | Part::Extent | Part::Within) && ends_before(*span) {
                    span.end = block.span.end;
                }
            }
        }
    }

    /// Takes what the parser has made of a broken block, and keeps all its words as tokens.
    fn salvage(&mut self, language: &'static Language, block: &BrokenBlock) -> Result<(), Failure> {
        static PLAIN: LazyLock<Settings> = LazyLock::new(Settings::default);
        self.gaps.push((block.span, GapReason::SyntaxError));
        self.marks.push(Mark {
            span: block.span,
            role: TOKENS,
            flags: Flags::empty(),
            hints: Hints::empty(),
            settings: &PLAIN,
            parts: SmallVec::new(),
            pattern: 0,
        });
        let known = self.marks.len();
        self.scan(language, &block.tree, block.span)?;
        // One that lacks its closing bracket has taken that of the block around it.
        for mark in &mut self.marks[known..] {
            for span in mark.parts.iter_mut().map(|(_, span)| span).chain([&mut mark.span]) {
                span.end = span.end.min(block.span.end);
            }
        }
        Ok(())
    }

    /// Records the matches whose marks start `within` a part of the text.
    fn scan(
        &mut self,
        language: &'static Language,
        tree: &Tree,
        within: Span,
    ) -> Result<(), Failure> {
        let started = Instant::now();
        let queries = compile::for_tree(language, tree)?;
        // Compiling them is no part of the file's time.
        self.deadline += started.elapsed();
        for compiled in queries {
            self.scan_with(language, compiled, tree, within)?;
        }
        Ok(())
    }

    fn scan_with(
        &mut self,
        language: &'static Language,
        compiled: &'static Compiled,
        tree: &Tree,
        within: Span,
    ) -> Result<(), Failure> {
        let deadline = self.deadline;
        let bytes = self.text.as_bytes();
        let mut on_progress = |_: &_| until(deadline);
        let mut cursor = QueryCursor::new();
        if within != Span::EVERYWHERE {
            cursor.set_byte_range(within.start as usize..within.end as usize);
        }
        let mut roots = vec![(tree.root_node(), self.depth)];
        while let Some((root, levels)) = roots.pop() {
            cursor.set_max_start_depth(Some(levels.min(SLAB + OVERLAP)));
            let options = QueryCursorOptions::new().progress_callback(&mut on_progress);
            let mut matches = cursor.matches_with_options(&compiled.query, root, bytes, options);
            while let Some(found) = matches.next() {
                let is_within = |capture: &QueryCapture| {
                    let is_helper =
                        matches!(compiled.captures[capture.index as usize], Capture::Helper);
                    is_helper || within.has(span(capture.node).start)
                };
                if within == Span::EVERYWHERE || found.captures().iter().all(is_within) {
                    self.record(language, compiled, found);
                }
            }
            if levels > SLAB + OVERLAP {
                below(root, SLAB, OVERLAP, &mut |node| roots.push((node, levels - SLAB)));
            }
        }
        match until(deadline) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Failure::TimedOut),
        }
    }

    fn record(
        &mut self,
        language: &'static Language,
        compiled: &'static Compiled,
        found: &QueryMatch,
    ) {
        let settings = &compiled.settings[found.pattern_index];
        let captures = found.captures().iter();
        // The parser makes up empty nodes to get past an error.
        let captures = captures.filter(|capture| !capture.node.is_missing());
        let captures = captures.map(|c| (compiled.captures[c.index as usize], c.node));
        let mut parts = SmallVec::new();
        for (capture, node) in captures.clone() {
            match capture {
                Capture::Part(part) => parts.push((part, span(node))),
                Capture::Symbol => {
                    let Span { start, end } = span(node);
                    parts.push((Part::Name, Span { start: end.min(start + 1), end }));
                }
                Capture::Parts(part) => {
                    let mut cursor = node.walk();
                    let children = node.named_children(&mut cursor).filter(|c| !c.is_extra());
                    parts.extend(children.map(|child| (part, span(child))));
                }
                Capture::Tail => {
                    let mut cursor = node.walk();
                    let last = node.named_children(&mut cursor).filter(|c| !c.is_extra()).last();
                    parts.extend(last.map(|child| (Part::Value, span(child))));
                }
                Capture::Inject => {
                    let language = settings.language.unwrap_or(language);
                    self.injections.push((language, node.range()));
                }
                Capture::Role(_) | Capture::Helper => {}
            }
        }
        for (capture, node) in captures {
            let Capture::Role(role) = capture else { continue };
            let span = span(node);
            // Marks are found by range, so a wrapper as wide as its content needs none.
            let wraps_itself = matches!(role, Role::Expr(Syntax::Same | Syntax::Either))
                && parts.iter().any(|&(_, inner)| inner == span);
            if !wraps_itself {
                self.marks.push(Mark {
                    span,
                    role,
                    flags: settings.flags,
                    hints: settings.hints,
                    settings,
                    parts: parts.clone(),
                    pattern: compiled.ranks[found.pattern_index],
                });
            }
        }
    }
}
