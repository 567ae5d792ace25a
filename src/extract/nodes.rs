//! What a survey shows of the grammar's own nodes, copied out of the tree while there is one.

use rustc_hash::FxHashMap;
use tree_sitter::{Node, Tree};

use super::captures::{Part, Role, Syntax};
use super::facts::Span;
use super::marks::{Mark, span};
use super::parse::nodes;
use crate::lang::{Rules, Statement};

pub struct Nodes {
    /// For the text of each definition and of its value, the grammar's name for the node there.
    pub kinds: FxHashMap<Span, String>,
    /// In the order of the text.
    pub statements: Vec<StatementNode>,
}

/// A node that the language's `[statements]` table lists.
pub struct StatementNode {
    pub statement: Statement,
    /// The grammar's name for it.
    pub kind: String,
    pub span: Span,
    pub name: Span,
}

impl Nodes {
    pub fn of(tree: &Tree, marks: &[Mark], rules: &Rules) -> Self {
        let mut kinds = FxHashMap::default();
        for mark in marks.iter().filter(|mark| may_define(mark.role)) {
            for span in [Some(mark.span), mark.part(Part::Value)].into_iter().flatten() {
                if let Some(node) = node_at(tree, span) {
                    kinds.insert(span, node.kind().to_owned());
                }
            }
        }
        let named = nodes(tree, |_| true).filter(Node::is_named);
        Self { kinds, statements: named.filter_map(|node| statement(node, rules)).collect() }
    }
}

fn may_define(role: Role) -> bool {
    match role {
        Role::Def(kind) => !kind.is_variable(),
        _ => matches!(role, Role::Expr(Syntax::Lambda | Syntax::Class)),
    }
}

fn node_at(tree: &Tree, span: Span) -> Option<Node<'_>> {
    tree.root_node().named_descendant_for_byte_range(span.start as usize, span.end as usize)
}

fn statement(node: Node, rules: &Rules) -> Option<StatementNode> {
    Some(StatementNode {
        statement: *rules.statements.get(node.kind())?,
        kind: node.kind().to_owned(),
        span: span(node),
        name: span(naming_token(node, rules)),
    })
}

/// Follows the naming fields, or else the first child, as far as they lead.
fn naming_token<'t>(mut node: Node<'t>, rules: &Rules) -> Node<'t> {
    loop {
        let field = rules.naming_fields.iter().find_map(|field| node.child_by_field_name(field));
        match field.or_else(|| node.named_child(0)) {
            Some(inner) => node = inner,
            None => return node,
        }
    }
}
