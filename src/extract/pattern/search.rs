//! Tries each pattern at each node where it can start.

use std::ops::{ControlFlow, Range};

use super::flat::{FlatTree, NodeId};
use super::{
    Anchor, CaptureId, Gate, KindTest, NodeStep, NodeTest, Pattern, Patterns, Step, StepId, Trigger,
};

/// How many nodes are tested between two questions whether to go on.
const TESTS_PER_CHECK: usize = 1 << 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Captured {
    pub node: NodeId,
    pub capture: CaptureId,
}

pub struct Match<'a> {
    /// A position in [`Patterns::all`].
    pub pattern: usize,
    /// In the order of the text.
    pub captures: &'a [Captured],
    /// The last node that the pattern names. tree-sitter gives matches in the order of these.
    pub last: NodeId,
}

impl Patterns {
    /// Gives `each` the matches that start at most `max_depth` levels down, for as long as
    /// `may_go_on` lets it.
    pub fn search(
        &self,
        tree: &FlatTree,
        text: &str,
        max_depth: u32,
        may_go_on: &dyn Fn() -> ControlFlow<()>,
        mut each: impl FnMut(Match),
    ) -> ControlFlow<()> {
        let mut search = Search::new(&self.steps, tree, may_go_on);
        let mut worth_trying = Vec::new();
        for root in tree.ids().filter(|&root| tree[root].depth <= max_depth) {
            self.list_triggered(tree, root, &mut worth_trying);
            for &pattern in &worth_trying {
                if !self.all[pattern].passes_gate(tree, root, text) {
                    continue;
                }
                search.run(self.all[pattern].first_step, root)?;
                let found = search.found.longest(pattern);
                found.filter(|found| self.meets_predicates(found, tree, text)).for_each(&mut each);
            }
        }
        ControlFlow::Continue(())
    }

    fn list_triggered(&self, tree: &FlatTree, node: NodeId, patterns: &mut Vec<usize>) {
        patterns.clear();
        let mut add = |trigger| {
            if let Some(triggered) = self.by_trigger.get(&trigger) {
                patterns.extend_from_slice(triggered);
            }
        };
        add(Trigger::Kind(tree[node].kind));
        if !self.has_wildcard_roots {
            return;
        }
        add(Trigger::Nothing);
        for child in tree.children(node) {
            add(Trigger::ChildOfKind(child.kind));
            if let Some(field) = child.field {
                add(Trigger::ChildInField(field));
            }
        }
        patterns.sort_unstable();
        patterns.dedup();
    }

    fn meets_predicates(&self, found: &Match, tree: &FlatTree, text: &str) -> bool {
        let texts = |capture: CaptureId| {
            let captured = found.captures.iter().filter(move |it| it.capture == capture);
            captured.map(|it| &text.as_bytes()[tree[it.node].bytes()])
        };
        self.all[found.pattern].predicates.iter().all(|predicate| predicate.holds(texts))
    }
}

impl Pattern {
    fn passes_gate(&self, tree: &FlatTree, root: NodeId, text: &str) -> bool {
        let Some(Gate { field, predicate }) = self.gate else { return true };
        tree.children(root).filter(|child| child.field == Some(field)).any(|child| {
            self.predicates[predicate].holds(|_| std::iter::once(&text.as_bytes()[child.bytes()]))
        })
    }
}

struct Search<'a> {
    steps: &'a [Step],
    tree: &'a FlatTree<'a>,
    may_go_on: &'a dyn Fn() -> ControlFlow<()>,
    tests: usize,
    /// What is left to try. The last goes first, so the captures of each are a prefix of `captures`.
    attempts: Vec<Attempt<'a>>,
    captures: Vec<Captured>,
    found: Found,
}

/// A step that is to be tried at a node, and at as many later siblings as its anchor allows.
#[derive(Clone, Copy)]
struct Attempt<'a> {
    step: &'a NodeStep,
    node: NodeId,
    anchor: Anchor,
    /// How many captures the steps before it have made.
    captured: usize,
}

/// Where the node of the next step is looked for.
#[derive(Clone, Copy)]
enum Position {
    Root(NodeId),
    /// After a node that has matched at this depth of its pattern.
    After(NodeId, u16),
}

impl<'a> Search<'a> {
    fn new(
        steps: &'a [Step],
        tree: &'a FlatTree,
        may_go_on: &'a dyn Fn() -> ControlFlow<()>,
    ) -> Self {
        Self {
            steps,
            tree,
            may_go_on,
            tests: 0,
            attempts: Vec::new(),
            captures: Vec::new(),
            found: Found::default(),
        }
    }

    /// Finds every way in which a pattern matches at `root`.
    fn run(&mut self, first_step: StepId, root: NodeId) -> ControlFlow<()> {
        self.found.clear();
        self.captures.clear();
        self.follow(first_step, Position::Root(root), Some(Anchor::Nothing));
        while let Some(attempt) = self.attempts.pop() {
            self.attempt(attempt);
            if self.tests >= TESTS_PER_CHECK {
                self.tests = 0;
                (self.may_go_on)()?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Plans an attempt for each node of the pattern that can come next.
    fn follow(&mut self, step: StepId, position: Position, anchor: Option<Anchor>) {
        match &self.steps[step] {
            Step::Node(step) => {
                if let Some(node) = self.first_candidate(step, position) {
                    let anchor = anchor.unwrap_or(step.anchor);
                    let captured = self.captures.len();
                    self.attempts.push(Attempt { step, node, anchor, captured });
                }
            }
            Step::Fork(branches) => {
                for &branch in branches.iter().rev() {
                    self.follow(branch, position, anchor);
                }
            }
            Step::Anchored(own, next) => self.follow(*next, position, anchor.or(Some(*own))),
            Step::Done => {
                let (Position::Root(last) | Position::After(last, _)) = position;
                self.found.push(&self.captures, last);
            }
        }
    }

    fn first_candidate(&self, step: &NodeStep, position: Position) -> Option<NodeId> {
        let tree = self.tree;
        match position {
            Position::Root(root) => Some(root),
            Position::After(node, depth) if depth < step.depth => tree.first_child(node),
            Position::After(node, depth) => {
                let sibling = (step.depth..depth).fold(node, |node, _| tree[node].parent);
                // The parts of an `ERROR` are siblings by accident.
                let is_accident = step.depth == 0 && tree[tree[sibling].parent].is_error();
                tree.next_sibling(sibling).filter(|_| !is_accident)
            }
        }
    }

    /// Takes the first node that passes the step's test, and leaves the rest for another attempt.
    fn attempt(&mut self, attempt: Attempt<'a>) {
        let Attempt { step, mut node, .. } = attempt;
        while !self.passes(&step.test, node) {
            let Some(next) = self.next_candidate(&attempt, node) else { return };
            node = next;
        }
        if !step.takes_first
            && let Some(node) = self.next_candidate(&attempt, node)
        {
            self.attempts.push(Attempt { node, ..attempt });
        }
        self.captures.truncate(attempt.captured);
        self.captures.extend(step.captures.iter().map(|&capture| Captured { node, capture }));
        self.follow(step.next, Position::After(node, step.depth), None);
    }

    fn next_candidate(&self, attempt: &Attempt, id: NodeId) -> Option<NodeId> {
        let node = &self.tree[id];
        let may_pass_over = match attempt.anchor {
            Anchor::Anything => true,
            Anchor::OnlyTokens => !node.is_named,
            Anchor::Nothing => false,
        };
        let field = attempt.step.test.field;
        let ends_field = field.is_some() && node.field == field && !node.has_field_again;
        self.tree.next_sibling(id).filter(|_| may_pass_over && !ends_field)
    }

    fn passes(&mut self, test: &NodeTest, id: NodeId) -> bool {
        self.tests += 1;
        let node = &self.tree[id];
        let has_kind = match test.kind {
            KindTest::Is(kind) => node.kind == kind,
            KindTest::Named => node.is_named && !node.is_error(),
            KindTest::Any => !node.is_error(),
        };
        let is_absent = |&field| self.tree.children(id).all(|child| child.field != Some(field));
        has_kind
            && (test.field.is_none() || node.field == test.field)
            && node.supertypes & test.supertypes == test.supertypes
            && (node.is_last || !test.is_last)
            && test.absent_fields.iter().all(is_absent)
    }
}

/// The captures of each way in which one pattern matches at one node.
#[derive(Default)]
struct Found {
    captures: Vec<Captured>,
    matches: Vec<Way>,
    /// Each capture with the position of its match, sorted.
    holders: Vec<(Captured, usize)>,
}

struct Way {
    /// In [`Found::captures`].
    range: Range<usize>,
    last: NodeId,
}

impl Found {
    fn clear(&mut self) {
        self.captures.clear();
        self.matches.clear();
    }

    fn push(&mut self, captures: &[Captured], last: NodeId) {
        let start = self.captures.len();
        self.captures.extend_from_slice(captures);
        self.matches.push(Way { range: start..self.captures.len(), last });
    }

    fn get(&self, position: usize) -> &[Captured] {
        &self.captures[self.matches[position].range.clone()]
    }

    /// The matches that are no part of another, in the order in which they end. So what is optional
    /// is captured if it is there.
    fn longest(&mut self, pattern: usize) -> impl Iterator<Item = Match<'_>> {
        self.holders.clear();
        if self.matches.len() > 1 {
            self.arrange();
        }
        let this = &*self;
        this.matches.iter().filter_map(move |Way { range, last }| {
            let captures = &this.captures[range.clone()];
            let counts = !captures.is_empty() && !this.is_part_of_another(captures);
            counts.then_some(Match { pattern, captures, last: *last })
        })
    }

    fn arrange(&mut self) {
        let Self { captures, matches, holders } = self;
        matches.sort_by_key(|way| way.last);
        matches.dedup_by(|a, b| captures[a.range.clone()] == captures[b.range.clone()]);
        let shortest = matches.iter().map(|way| way.range.len()).min();
        for (position, Way { range, .. }) in matches.iter().enumerate() {
            if Some(range.len()) != shortest {
                holders.extend(captures[range.clone()].iter().map(|&it| (it, position)));
            }
        }
        holders.sort_unstable();
    }

    fn is_part_of_another(&self, part: &[Captured]) -> bool {
        let last = part[part.len() - 1];
        let holders = &self.holders[self.holders.partition_point(|&(held, _)| held < last)..];
        let others = holders.iter().take_while(|&&(held, _)| held == last);
        others
            .map(|&(_, position)| self.get(position))
            .any(|other| other.len() > part.len() && part.iter().all(|it| other.contains(it)))
    }
}
