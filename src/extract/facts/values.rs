//! What value flow and constant strings need beyond types: all items, keys, texts and stores.

use serde::{Deserialize, Serialize};

use super::{ExprId, List, ScopeId, Site};
use crate::extract::strings::Text;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Values {
    /// Sorted by expression.
    pub shapes: Vec<(ExprId, Shape)>,
    pub stores: Vec<Store>,
    /// The body of a generator, and a value that it yields.
    pub yields: Vec<(ScopeId, ExprId)>,
    /// The body of a function that declares its type, and a value that it returns. Unlike a scope's
    /// `returns`, these decide no type, so they are no part of the file's interface.
    pub results: Vec<(ScopeId, ExprId)>,
    /// A call, and a block that it is given beside its arguments.
    pub blocks: Vec<(ExprId, ExprId)>,
    /// Calls of an item or of a result, such as `table[key]()`. Each goes by the name before it.
    pub nameless_calls: Vec<Site>,
}

impl Values {
    pub fn shape(&self, expr: ExprId) -> Option<Shape> {
        let position = self.shapes.binary_search_by_key(&expr, |&(id, _)| id).ok()?;
        Some(self.shapes[position].1)
    }
}

/// What an expression is made of, where its form says only what decides its type.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Shape {
    /// A string without its quotes, and with escapes as written.
    Text(Text),
    /// A whole number as a key.
    Position(u32),
    /// The items of a list from a position on, if that is known.
    Slice {
        list: ExprId,
        start: Option<u32>,
    },
    /// Strings or lists, one after another: a template, or `a + b`.
    Joined(List),
    /// A string with holes, and what fills them.
    Format {
        format: ExprId,
        values: ExprId,
    },
    /// The items, entries or fields of a literal.
    Items(List),
    /// A list that holds this any number of times, as a comprehension does.
    Repeated(ExprId),
    Entry {
        key: ExprId,
        value: ExprId,
    },
    /// The expression takes the item with this key.
    Keyed(ExprId),
    Spread {
        value: ExprId,
        has_keys: bool,
    },
    /// The expression has this value under another type.
    Same(ExprId),
}

/// An assignment that declares nothing.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Store {
    pub target: ExprId,
    pub value: ExprId,
    /// The target keeps what it held, as with `+=`.
    pub is_addition: bool,
}
