//! A syntax tree as an array, in which a step to a child or a sibling costs one read.

use std::ops::{Index, Range};

use tree_sitter::{Node, Tree, TreeCursor, ffi};

use super::{FieldId, KindId, Patterns, Supertypes};

/// The kind that tree-sitter gives an `ERROR` in every language.
const ERROR: KindId = KindId::MAX;
/// How many supertypes of one node tree-sitter's queries see.
const MAX_SUPERTYPES: usize = 8;

/// A node's place in the order of the text, which tree-sitter calls its descendant index.
pub type NodeId = u32;

pub struct FlatTree<'t> {
    tree: &'t Tree,
    nodes: Vec<FlatNode>,
}

pub struct FlatNode {
    pub start: u32,
    pub end: u32,
    /// The root is its own.
    pub(super) parent: NodeId,
    /// It is 0, the root, if there is none.
    next_sibling: NodeId,
    pub(super) depth: u32,
    pub(super) kind: KindId,
    pub(super) field: Option<FieldId>,
    pub(super) supertypes: Supertypes,
    pub(super) is_named: bool,
    has_children: bool,
    /// No named sibling follows.
    pub(super) is_last: bool,
    /// The grammar's rule has its field once more, further on.
    pub(super) has_field_again: bool,
    /// It may stand anywhere, as a comment may.
    pub is_extra: bool,
    /// The parser has made it up to get past an error.
    pub is_missing: bool,
}

impl FlatNode {
    pub fn bytes(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(super) fn is_error(&self) -> bool {
        self.kind == ERROR
    }
}

impl<'t> FlatTree<'t> {
    pub fn new(tree: &'t Tree, patterns: &Patterns) -> Self {
        let mut nodes: Vec<FlatNode> = Vec::with_capacity(tree.root_node().descendant_count());
        let mut cursor = tree.walk();
        let mut parent = 0;
        let mut depth = 0;
        loop {
            let mut id = nodes.len();
            let status;
            (cursor, status) = Status::at(cursor);
            nodes.push(flatten(cursor.node(), &status, patterns, parent, depth));
            if nodes[id].has_children && cursor.goto_first_child() {
                parent = id as NodeId;
                depth += 1;
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Self { tree, nodes };
                }
                id = parent as usize;
                parent = nodes[id].parent;
                depth -= 1;
            }
            nodes[id].next_sibling = nodes.len() as NodeId;
        }
    }

    pub(super) fn ids(&self) -> Range<NodeId> {
        0..self.nodes.len() as NodeId
    }

    pub(super) fn first_child(&self, id: NodeId) -> Option<NodeId> {
        self[id].has_children.then_some(id + 1)
    }

    pub(super) fn next_sibling(&self, id: NodeId) -> Option<NodeId> {
        Some(self[id].next_sibling).filter(|&sibling| sibling != 0)
    }

    pub(super) fn children(&self, id: NodeId) -> impl Iterator<Item = &FlatNode> {
        let ids = std::iter::successors(self.first_child(id), |&child| self.next_sibling(child));
        ids.map(|child| &self[child])
    }

    pub fn named_children(&self, id: NodeId) -> impl Iterator<Item = &FlatNode> {
        self.children(id).filter(|child| child.is_named)
    }

    /// The node's range with its rows and columns, which takes a walk down from the root.
    pub fn range(&self, id: NodeId) -> tree_sitter::Range {
        let mut cursor = self.tree.walk();
        cursor.goto_descendant(id as usize);
        cursor.node().range()
    }
}

impl Index<NodeId> for FlatTree<'_> {
    type Output = FlatNode;

    fn index(&self, id: NodeId) -> &FlatNode {
        &self.nodes[id as usize]
    }
}

fn flatten(
    node: Node,
    status: &Status,
    patterns: &Patterns,
    parent: NodeId,
    depth: u32,
) -> FlatNode {
    let bit = |kind: &KindId| patterns.supertypes.iter().position(|named| named == kind);
    let supertypes = status.supertypes[..status.supertype_count as usize].iter().filter_map(bit);
    FlatNode {
        start: node.start_byte() as u32,
        end: node.end_byte() as u32,
        parent,
        next_sibling: 0,
        depth,
        kind: node.kind_id(),
        field: FieldId::new(status.field),
        supertypes: supertypes.fold(0, |bits, bit| bits | 1 << bit),
        is_named: node.is_named(),
        has_children: node.child_count() > 0,
        is_last: !status.has_later_named_siblings,
        has_field_again: status.has_field_again,
        is_extra: node.is_extra(),
        is_missing: node.is_missing(),
    }
}

/// What the hidden nodes above a node say of it.
#[derive(Default)]
struct Status {
    field: u16,
    has_later_siblings: bool,
    has_later_named_siblings: bool,
    has_field_again: bool,
    supertypes: [KindId; MAX_SUPERTYPES],
    supertype_count: u32,
}

unsafe extern "C" {
    /// From tree-sitter's `tree_cursor.h`. Its queries learn of supertypes from this, and nothing in
    /// its public interface tells of them. `Cargo.toml` pins the version that has this signature.
    fn ts_tree_cursor_current_status(
        cursor: *const ffi::TSTreeCursor,
        field_id: *mut u16,
        has_later_siblings: *mut bool,
        has_later_named_siblings: *mut bool,
        can_have_later_siblings_with_this_field: *mut bool,
        supertypes: *mut KindId,
        supertype_count: *mut u32,
    );
}

impl Status {
    /// It hands the cursor back, since the bindings show the raw one only in exchange for it.
    fn at(cursor: TreeCursor) -> (TreeCursor, Self) {
        let raw = cursor.into_raw();
        let mut status = Self { supertype_count: MAX_SUPERTYPES as u32, ..Self::default() };
        // SAFETY: the cursor is valid and is only read. Each pointer leads to a value of its type,
        // and no more supertypes are written than the count allows.
        unsafe {
            ts_tree_cursor_current_status(
                &raw,
                &mut status.field,
                &mut status.has_later_siblings,
                &mut status.has_later_named_siblings,
                &mut status.has_field_again,
                status.supertypes.as_mut_ptr(),
                &mut status.supertype_count,
            );
            (TreeCursor::from_raw(raw), status)
        }
    }
}
