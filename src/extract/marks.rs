//! Parses a text and runs its language's query. The result is a flat list of marked ranges, so
//! nothing after this step sees a syntax tree.

mod component;

use std::sync::LazyLock;
use std::time::Instant;

use smallvec::SmallVec;
use tree_sitter::{Node, Range, Tree};

use super::Failure;
use super::captures::{Capture, Hints, Part, Role, Settings, Syntax};
use super::compile::Compiled;
use super::component::Component;
use super::facts::{Flags, Kind, LiteralKind, Span};
use super::nodes::Nodes;
pub use super::parse::is_clean;
use super::parse::{below, faults, parse, until};
use super::pattern::{Captured, FlatNode, FlatTree, Match};
use super::preprocess::Namespace;
use super::recover::{BrokenBlock, Recovered, recover};
use crate::lang::Language;
use crate::source::{GapReason, SkipReason};

/// Syntax nested deeper is passed over. This also bounds the recursion over marks.
const MAX_DEPTH: u32 = 500;
/// Each level of code inside code, such as a macro's arguments, parses that text once more.
const MAX_INJECTION_DEPTH: u32 = 4;

const TOKENS: Role = Role::Text(LiteralKind::Tokens);

static PLAIN: LazyLock<Settings> = LazyLock::new(Settings::default);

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
    precedence: Precedence,
}

/// Of marks that describe the same thing, the greater has the last word.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Precedence {
    pattern: u32,
    /// Where the last node of the match starts.
    last_node: u32,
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

    pub fn of_namespace(namespace: &Namespace) -> Self {
        Self {
            span: namespace.whole,
            role: Role::Def(Kind::Namespace),
            flags: if namespace.is_inline { Flags::TRANSPARENT } else { Flags::empty() },
            hints: Hints::empty(),
            settings: &PLAIN,
            parts: [(Part::Name, namespace.name), (Part::Body, namespace.body)].into(),
            precedence: Precedence::default(),
        }
    }

    /// Outer marks come before the marks inside them.
    pub fn order(span: Span, role: Role) -> u64 {
        // The limit on a file's size keeps each position within its 28 bits.
        let end = u64::from(!span.end & ((1 << 28) - 1));
        (u64::from(span.start) << 36) | (end << 8) | u64::from(role.layer())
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
        let names_something = set.name.is_some() || set.class.is_some() || !set.calls.is_empty();
        if names_something || set.via.is_some() || set.binds.is_some() {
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
    component: Option<&Component>,
    options: Options,
    deadlines: Deadlines,
) -> Result<Marked, Failure> {
    let rules = language.rules()?;
    let depth = options.depth.map_or(MAX_DEPTH, |depth| depth.min(MAX_DEPTH as usize) as u32);
    let mut collector = Collector::new(text, deadlines.all, depth);
    let mut is_broken = false;
    let tree = if let Some(component) = component {
        collector.scan_component(language, component)?
    } else if language.id() == "xaml" {
        collector.scan_xaml(language)?;
        parse(language, "", &[], deadlines.all)?
    } else if rules.is_angular() {
        collector.scan_template(language, Span { start: 0, end: text.len() as u32 })?;
        parse(language, "", &[], deadlines.all)?
    } else {
        let tree = parse(language, text, &[], deadlines.all)?;
        is_broken = tree.root_node().has_error();
        let parsed = if rules.outline {
            Recovered { tree, blocks: Vec::new() }
        } else {
            recover(language, text, None, tree, deadlines.recovery)
        };
        collector.scan_recovered(language, &parsed)?;
        parsed.tree
    };
    collector.scan_injections(language)?;

    let Collector { mut marks, mut gaps, .. } = collector;
    merge(&mut marks);
    let is_gap = |mark: &&Mark| mark.role == TOKENS && mark.hints.contains(Hints::GAP);
    gaps.extend(marks.iter().filter(is_gap).map(|mark| (mark.span, GapReason::Macro)));
    Ok(Marked {
        has_errors: is_broken
            || gaps.iter().any(|&(_, why)| !matches!(why, GapReason::Macro | GapReason::Template)),
        nodes: options.with_nodes.then(|| Nodes::of(&tree, &marks, rules)),
        marks,
        gaps,
    })
}

/// Sorts the marks, and makes one of those that describe the same thing.
fn merge(marks: &mut Vec<Mark>) {
    marks.sort_by_cached_key(|mark| (Mark::order(mark.span, mark.role), mark.precedence));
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

fn extent(node: &FlatNode) -> Span {
    Span { start: node.start, end: node.end }
}

impl<'a> Collector<'a> {
    fn new(text: &'a str, deadline: Instant, depth: u32) -> Self {
        Self { text, deadline, depth, marks: Vec::new(), injections: Vec::new(), gaps: Vec::new() }
    }

    /// Scans the code inside code, level by level. What lies deeper still is a gap.
    fn scan_injections(&mut self, host: &Language) -> Result<(), Failure> {
        for _ in 0..MAX_INJECTION_DEPTH {
            let mut injections = std::mem::take(&mut self.injections);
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
        if language.rules()?.is_angular() {
            let Span { start, end } = span_of(&range);
            // The template is what the quotes hold.
            return self.scan_template(language, Span { start: start + 1, end: end - 1 });
        }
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
        below(parsed.tree.root_node(), MAX_DEPTH, &mut |node| {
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
        self.gaps.push((block.span, GapReason::SyntaxError));
        self.marks.push(Mark {
            span: block.span,
            role: TOKENS,
            flags: Flags::empty(),
            hints: Hints::empty(),
            settings: &PLAIN,
            parts: SmallVec::new(),
            precedence: Precedence::default(),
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
        let compiled = Compiled::of(language)?;
        let tree = FlatTree::new(tree, &compiled.patterns);
        let is_within = |captured: &Captured| {
            matches!(compiled.capture(captured), Capture::Helper)
                || within.has(tree[captured.node].start)
        };
        let Self { text, depth, deadline, .. } = *self;
        let outcome = compiled.patterns.search(&tree, text, depth, &|| until(deadline), |found| {
            if within == Span::EVERYWHERE || found.captures.iter().all(is_within) {
                self.record(language, compiled, &tree, &found);
            }
        });
        outcome.continue_value().ok_or(Failure::TimedOut)
    }

    fn record(
        &mut self,
        language: &'static Language,
        compiled: &'static Compiled,
        tree: &FlatTree,
        found: &Match,
    ) {
        let settings = &compiled.settings[found.pattern];
        let precedence =
            Precedence { pattern: found.pattern as u32, last_node: tree[found.last].start };
        // The parser makes up empty nodes to get past an error.
        let captures = found.captures.iter().filter(|captured| !tree[captured.node].is_missing);
        let captures = captures.map(|captured| (compiled.capture(captured), captured.node));
        let mut parts = SmallVec::<[(Part, Span); 8]>::new();
        for (capture, node) in captures.clone() {
            let children = tree.named_children(node).filter(|child| !child.is_extra).map(extent);
            match capture {
                Capture::Part(part) => parts.push((part, extent(&tree[node]))),
                Capture::Symbol => {
                    let FlatNode { start, end, .. } = tree[node];
                    parts.push((Part::Name, Span { start: end.min(start + 1), end }));
                }
                Capture::Parts(part) => parts.extend(children.map(|child| (part, child))),
                Capture::Tail => parts.extend(children.last().map(|child| (Part::Value, child))),
                Capture::Inject => {
                    let language = settings.language.unwrap_or(language);
                    self.injections.push((language, tree.range(node)));
                }
                Capture::Role(_) | Capture::Helper => {}
            }
        }
        for (capture, node) in captures {
            let Capture::Role(role) = capture else { continue };
            let span = extent(&tree[node]);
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
                    parts: SmallVec::from_slice(&parts),
                    precedence,
                });
            }
        }
    }
}
