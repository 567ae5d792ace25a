//! What a file's arguments, receivers and variables are, as far as one can tell without following
//! calls. Frameworks are read from this: which router a route is put on, and where that is mounted.

use super::db::In;
use crate::extract::Name;
use crate::extract::facts::{DefId, ExprId, SymbolIndex};

/// What the relations call a node. Only a symbol is seen from other files, so an edit that
/// moves the others changes no other file's rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ValueRef {
    /// A JavaScript module holds what it exports as a whole or by default.
    Symbol(In<SymbolIndex>),
    /// The result of the site at this position.
    Result(usize),
    /// A parameter, a lambda, or a local variable that is assigned again.
    Def(DefId),
    Expr(ExprId),
}

#[derive(Debug, Default)]
pub struct Wiring {
    /// It follows the arguments of the file's facts.
    pub arguments: Vec<Option<ValueRef>>,
    /// A holder and its value.
    pub holds: Vec<(ValueRef, ValueRef)>,
    /// A site's result and its receiver.
    pub receivers: Vec<(ValueRef, ValueRef)>,
    /// A function and its result.
    pub returns: Vec<(ValueRef, ValueRef)>,
    /// A site's result and the lambda around it.
    pub enclosed: Vec<(ValueRef, ValueRef)>,
    /// A site's result and the block that it is given.
    pub blocks: Vec<(ValueRef, ValueRef)>,
    pub items: Vec<Item>,
    pub members: Vec<Member>,
    pub parameters: Vec<Parameter>,
    pub lambdas: Vec<Lambda>,
    pub types: Vec<Typed>,
}

#[derive(Debug)]
pub struct Item {
    pub list: ValueRef,
    pub position: u32,
    pub key: Option<String>,
    pub value: Option<ValueRef>,
    pub template: Option<String>,
    /// The name or dotted path that it is.
    pub path: Option<String>,
}

#[derive(Debug)]
pub struct Member {
    pub value: ValueRef,
    pub object: ValueRef,
    /// There is none for an element whose key is not known.
    pub name: Option<String>,
}

#[derive(Debug)]
pub struct Parameter {
    pub function: ValueRef,
    /// There is none for the receiver of an extension method.
    pub position: Option<u32>,
    pub name: Name,
    pub value: ValueRef,
}

#[derive(Debug)]
pub struct Lambda {
    pub value: ValueRef,
    pub owner: In<SymbolIndex>,
    pub outer: Option<ValueRef>,
}

/// A type of the project's in a declared type, or among the type arguments of a call.
#[derive(Debug)]
pub struct Typed {
    pub node: ValueRef,
    /// That of a parameter or a type argument. There is none for a result or a variable.
    pub position: Option<u32>,
    pub ty: In<SymbolIndex>,
    /// The generic type of which it is an argument.
    pub within: Option<Name>,
}
