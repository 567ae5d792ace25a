//! Finds the matches of tree-sitter's query patterns in a syntax tree.
//!
//! They are the matches that tree-sitter's own `QueryCursor` gives, except that a `!field` also holds
//! at a wildcard root, where tree-sitter passes over it.
//!
//! Its `Query` takes up to a second to compile for one language and cannot be stored, and its cursor
//! takes as long as the parser, since it carries every unfinished match past every node. Here the
//! patterns compile in a few milliseconds (`compile`), the tree is copied to an array (`flat`), and
//! each pattern is tried by backtracking at the nodes of its kind (`search`).

mod compile;
mod flat;
mod predicate;
mod search;
#[cfg(test)]
mod tests;

use std::num::NonZeroU16;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use flat::{FlatNode, FlatTree};
pub use search::{Captured, Match};

use predicate::{Condition, Predicate};

type KindId = u16;
type FieldId = NonZeroU16;
type StepId = usize;
/// A position in [`Patterns::capture_names`].
pub type CaptureId = u16;
/// One bit for each of [`Patterns::supertypes`].
type Supertypes = u16;

/// The patterns of one language.
#[derive(Default)]
pub struct Patterns {
    /// In the order of the text.
    pub all: Vec<Pattern>,
    pub capture_names: Vec<String>,
    steps: Vec<Step>,
    /// The positions of the patterns that are worth trying at a node.
    by_trigger: FxHashMap<Trigger, Vec<usize>>,
    /// Some trigger is not a node's own kind.
    has_wildcard_roots: bool,
    /// The hidden kinds that some pattern names, such as `expression`.
    supertypes: Vec<KindId>,
}

pub struct Pattern {
    /// The byte of the queries at which it starts.
    pub offset: usize,
    pub properties: Vec<Property>,
    predicates: Vec<Predicate>,
    first_step: StepId,
    gate: Option<Gate>,
}

/// A predicate that a child of the root must meet in every match. Most patterns for one function
/// fail by its name, and are spared the search among its arguments.
#[derive(Clone, Copy)]
struct Gate {
    field: FieldId,
    /// A position among the pattern's predicates.
    predicate: usize,
}

impl Gate {
    fn of(pattern: &Pattern, steps: &[Step]) -> Option<Self> {
        let Step::Node(root) = &steps[pattern.first_step] else { return None };
        let Step::Node(child) = &steps[root.next] else { return None };
        let is_on_child = |predicate: &Predicate| {
            child.captures.contains(&predicate.capture)
                && !matches!(predicate.condition, Condition::SameAs(_))
        };
        let field = child.test.field.filter(|_| child.depth == root.depth + 1)?;
        Some(Self { field, predicate: pattern.predicates.iter().position(is_on_child)? })
    }
}

/// What a `#set!` says.
pub struct Property {
    pub key: String,
    pub value: Option<String>,
}

/// Why some queries cannot be compiled.
#[derive(Debug)]
pub struct Invalid {
    pub offset: usize,
    pub why: String,
}

/// Something that a node must have for a pattern to start at it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Trigger {
    Nothing,
    Kind(KindId),
    ChildOfKind(KindId),
    ChildInField(FieldId),
}

/// A pattern is a graph of steps, which lead through its nodes in the order of the text.
enum Step {
    Node(NodeStep),
    /// Each of these is tried.
    Fork(Vec<StepId>),
    /// The node that comes next has this anchor, whatever is written before it.
    Anchored(Anchor, StepId),
    Done,
}

struct NodeStep {
    test: NodeTest,
    /// How far below the pattern's root it is.
    depth: u16,
    anchor: Anchor,
    captures: SmallVec<[CaptureId; 3]>,
    /// It makes no difference which of the siblings that pass the test is taken.
    takes_first: bool,
    next: StepId,
}

/// What may stand between a node and the sibling that was matched before it, or else the start of
/// its parent.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Anchor {
    #[default]
    Anything,
    /// A `.` in a pattern.
    OnlyTokens,
    Nothing,
}

#[derive(Default)]
struct NodeTest {
    kind: KindTest,
    supertypes: Supertypes,
    field: Option<FieldId>,
    absent_fields: Vec<FieldId>,
    /// No named sibling follows.
    is_last: bool,
}

/// No wildcard matches an `ERROR`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum KindTest {
    #[default]
    Any,
    Named,
    Is(KindId),
}
