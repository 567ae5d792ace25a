//! The finer facts: calls and their arguments, parameters, decorators, mentions, literals and lookups.
//!
//! Each points into the scopes, definitions and expressions, and none of those points back.

use serde::{Deserialize, Serialize};

use super::{DefId, ExprId, ScopeId, SymbolIndex};
use crate::extract::strings::{Name, Text};

/// A call.
#[derive(Debug, Serialize, Deserialize)]
pub struct Site {
    pub call: ExprId,
    pub name: Name,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub receiver: Text,
    /// The source line.
    pub text: Text,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Argument {
    /// The position in the file's sites.
    pub site: u32,
    /// Empty if it is passed by position.
    pub keyword: Name,
    pub kind: ArgumentKind,
    pub text: Text,
    pub value: ExprId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArgumentKind {
    String,
    /// A number, a truth value or null.
    Literal,
    Name,
    Spread,
    KeywordSpread,
    Expression,
}

impl ArgumentKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Literal => "literal",
            Self::Name => "name",
            Self::Spread => "spread",
            Self::KeywordSpread => "keyword_spread",
            Self::Expression => "expression",
        }
    }
}

/// How a parameter is written.
#[derive(Debug, Serialize, Deserialize)]
pub struct Parameter {
    pub def: DefId,
    pub ty: Text,
    pub default: Text,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Decorator {
    pub symbol: SymbolIndex,
    pub name: Text,
    pub text: Text,
    pub has_arguments: bool,
    /// The byte at which the last part of its name starts.
    pub at: u32,
    pub line: u32,
    pub end_line: u32,
}

/// A use of a name that is not a call.
#[derive(Debug, Serialize, Deserialize)]
pub struct Mention {
    pub expr: ExprId,
    pub usage: Usage,
    pub looked_up_as: LookedUpAs,
    pub line: u32,
    pub receiver: Text,
    /// There is none if the use runs nothing, whatever the name means.
    pub access: Option<Access>,
}

/// What makes a mention a call site, should its name mean a property or the like.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Access {
    pub mode: AccessMode,
    pub column: u32,
    /// The source line.
    pub text: Text,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum AccessMode {
    Get,
    Set,
    /// It gets and then sets, as `+=` does.
    Update,
    Delete,
    /// It stands for a call of the function or class, as in `raise C` and `C::f`.
    Call,
}

/// Which of several namesakes a mention can mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum LookedUpAs {
    Value,
    Type,
    Callable,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Usage {
    Type,
    Read,
    Write,
    Raise,
    Catch,
    Pattern,
    String,
}

impl Usage {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Type => "type",
            Self::Read => "read",
            Self::Write => "write",
            Self::Raise => "raise",
            Self::Catch => "catch",
            Self::Pattern => "pattern",
            Self::String => "string",
        }
    }
}

/// Text that is not read as code, though it may name some.
#[derive(Debug, Serialize, Deserialize)]
pub struct Literal {
    pub kind: LiteralKind,
    pub text: Text,
    pub scope: ScopeId,
    pub at: u32,
    pub line: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum LiteralKind {
    String,
    /// The body of a macro, the arguments of an attribute, or what the parser could not place.
    Tokens,
    /// Documentation with code in it.
    Example,
}

impl LiteralKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Tokens => "tokens",
            Self::Example => "example",
        }
    }
}

/// A search for something by a name that is computed.
#[derive(Debug, Serialize, Deserialize)]
pub struct Lookup {
    pub kind: LookupKind,
    pub object: Option<ExprId>,
    /// Like `items[i]`, it says nothing unless the object's class or module is known.
    pub needs_holder: bool,
    pub pattern: Text,
    pub scope: ScopeId,
    pub at: u32,
    pub line: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum LookupKind {
    Member,
    Module,
    Subclass,
}

impl LookupKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Member => "member",
            Self::Module => "module",
            Self::Subclass => "subclass",
        }
    }
}
