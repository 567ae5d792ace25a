//! A query as it is written: its syntax tree, and the parser that makes one.

mod expression;
pub mod hints;
mod parse;
mod sharing;
mod span;

pub use sharing::{Sharing, When};
pub use span::Span;

use std::fmt;

use crate::store::{Value, as_integer};

/// The name of the rule whose rows are the answer.
pub const ENTRY: &str = "?";

#[derive(Debug)]
pub struct Query {
    /// The `##` lines.
    pub(crate) doc: String,
    pub(crate) params: Vec<Param>,
    /// Set if every row is a finding.
    pub(crate) check: Option<Severity>,
    /// It serves other queries as a rule, and is of little use by itself.
    pub(in crate::query) is_unlisted: bool,
    pub(in crate::query) sharing: Sharing,
    pub(in crate::query) definitions: Vec<Definition>,
    /// The rules that `:once` names.
    pub(in crate::query) once: Vec<Span>,
    /// It has the option `:lazy`.
    pub(in crate::query) is_lazy: bool,
    pub(in crate::query) options: Vec<Setting>,
    pub(in crate::query) whole: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

#[derive(Debug)]
pub struct Param {
    pub name: String,
    pub ty: ParamType,
    pub default: Option<Value>,
    /// The comment on its line.
    pub doc: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ParamType {
    String,
    Int,
    Float,
    Bool,
    Symbol,
    /// What the path of at least one file starts with, or a glob that matches one.
    Path,
}

impl ParamType {
    pub(in crate::query) const ALL: [Self; 6] =
        [Self::String, Self::Int, Self::Float, Self::Bool, Self::Symbol, Self::Path];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::String => "String",
            Self::Int => "Int",
            Self::Float => "Float",
            Self::Bool => "Bool",
            Self::Symbol => "Symbol",
            Self::Path => "Path",
        }
    }

    /// `value` as this type, if it is one. A symbol is given by its name.
    pub(in crate::query) fn accept(self, value: &Value) -> Option<Value> {
        match self {
            Self::String | Self::Symbol | Self::Path => value.as_str().map(Value::from),
            Self::Int => value.as_i64().or_else(|| as_integer(value.as_f64()?)).map(Value::from),
            Self::Float => value.as_f64().map(Value::from),
            Self::Bool => value.as_bool().map(Value::from),
        }
    }
}

impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.ty.as_str())?;
        if let Some(default) = &self.default {
            write!(f, " = {default}")?;
        }
        Ok(())
    }
}

impl Query {
    pub(crate) fn text(&self) -> &str {
        self.whole.text()
    }

    pub(crate) fn origin(&self) -> &str {
        &self.whole.source.origin
    }

    pub(in crate::query) fn defines(&self, name: &str) -> bool {
        self.definitions.iter().any(|definition| definition.name.text() == name)
    }

    /// A file that only adds rows to shared rules has no `?`.
    pub(crate) fn has_answer(&self) -> bool {
        self.defines(ENTRY)
    }

    /// Whether it is offered in the lists of commands and resources. It is found by name in any case.
    pub(crate) fn is_listed(&self) -> bool {
        !self.is_unlisted && (self.sharing.adds.is_empty() || self.has_answer())
    }

    /// The first definition of `name`, which is a rule that the query defines.
    pub(in crate::query) fn definition(&self, name: &str) -> &Definition {
        let found = self.definitions.iter().find(|definition| definition.name.text() == name);
        found.unwrap_or(&self.definitions[0])
    }

    /// Every atom of every rule, at any depth.
    pub(in crate::query) fn atoms(&self) -> Vec<&Atom> {
        let bodies = self.definitions.iter().flat_map(|definition| match &definition.body {
            Body::Atom(atom) => std::slice::from_ref(atom),
            Body::Algorithm { inputs, .. } => inputs,
            Body::Constant(_) => &[],
        });
        let mut atoms: Vec<&Atom> = bodies.collect();
        let mut next = 0;
        while let Some(&atom) = atoms.get(next) {
            match atom {
                Atom::All(parts) | Atom::Any(parts) => atoms.extend(parts),
                Atom::Not(part) => atoms.push(part),
                _ => {}
            }
            next += 1;
        }
        atoms
    }

    /// The parameters as they are declared, on one line.
    pub(crate) fn signature(&self) -> String {
        let params: Vec<String> = self.params.iter().map(Param::to_string).collect();
        params.join(", ")
    }
}

#[derive(Debug)]
pub struct Definition {
    pub name: Span,
    pub head: Vec<HeadItem>,
    pub body: Body,
}

#[derive(Debug)]
pub struct HeadItem {
    pub variable: Span,
    /// The aggregate's name and its further arguments.
    pub aggregate: Option<(Span, Vec<Expr>)>,
}

impl HeadItem {
    /// The title of its column.
    pub fn title(&self) -> String {
        title(self.aggregate.as_ref().map(|(name, _)| name.text()), self.variable.text())
    }
}

pub fn title(aggregate: Option<&str>, variable: &str) -> String {
    aggregate.map_or(variable.to_owned(), |name| format!("{name}({variable})"))
}

#[derive(Debug)]
pub enum Body {
    Atom(Atom),
    Constant(Expr),
    Algorithm { name: Span, inputs: Vec<Atom>, settings: Vec<(Span, Expr)> },
}

#[derive(Debug)]
pub enum Atom {
    All(Vec<Atom>),
    Any(Vec<Atom>),
    Not(Box<Atom>),
    Relation { name: Span, columns: Vec<(Span, Expr)> },
    Application(Application),
    Unification(Span, Expr),
    Membership(Span, Expr),
    Condition(Expr),
}

#[derive(Debug)]
pub struct Application {
    pub name: Span,
    /// Each is a constant or a parameter.
    pub arguments: Vec<(Span, Expr)>,
    pub is_closure: bool,
    pub columns: Vec<Expr>,
}

impl Atom {
    /// The expressions that stand in it, and not in an atom within it.
    pub fn exprs(&self) -> Vec<&Expr> {
        match self {
            Self::All(_) | Self::Any(_) | Self::Not(_) => Vec::new(),
            Self::Relation { columns, .. } => columns.iter().map(|(_, value)| value).collect(),
            Self::Application(application) => application.columns.iter().collect(),
            Self::Unification(_, expr) | Self::Membership(_, expr) | Self::Condition(expr) => {
                vec![expr]
            }
        }
    }
}

/// Round brackets around an expression are no part of it.
#[derive(Debug)]
pub struct Expr {
    pub span: Span,
    pub shape: Shape,
}

#[derive(Debug)]
pub enum Shape {
    Variable,
    Parameter,
    Constant(Value),
    /// A literal that has no value, such as too large an integer. The engine says why.
    Unreadable,
    /// Operands with operators of one precedence between them.
    Chain {
        operators: Vec<Span>,
        operands: Vec<Expr>,
    },
    /// An operand after one or more of `-` and `!`.
    Prefixed(Box<Expr>),
    Call(Span, Vec<Expr>),
    List(Vec<Expr>),
    /// Keys and values in turn.
    Object(Vec<Expr>),
}

/// `a == b`, or `a != b`.
pub struct Equality<'a> {
    pub sides: [&'a Expr; 2],
    pub holds: bool,
}

impl Expr {
    /// The expressions directly within it, in the order of the text.
    pub fn parts(&self) -> &[Self] {
        match &self.shape {
            Shape::Variable | Shape::Parameter | Shape::Constant(_) | Shape::Unreadable => &[],
            Shape::Prefixed(operand) => std::slice::from_ref(operand),
            Shape::Chain { operands: parts, .. }
            | Shape::Call(_, parts)
            | Shape::List(parts)
            | Shape::Object(parts) => parts,
        }
    }

    /// Itself, and every expression within it.
    pub fn descendants(&self) -> Vec<&Self> {
        let mut found = vec![self];
        let mut next = 0;
        while let Some(&expr) = found.get(next) {
            found.extend(expr.parts());
            next += 1;
        }
        found
    }

    pub fn has_operator(&self) -> bool {
        matches!(self.shape, Shape::Chain { .. } | Shape::Prefixed(_))
    }

    pub fn equality(&self) -> Option<Equality<'_>> {
        let Shape::Chain { operators, operands } = &self.shape else { return None };
        let [left, right] = &operands[..] else { return None };
        let operator = operators[0].text();
        matches!(operator, "==" | "!=")
            .then(|| Equality { sides: [left, right], holds: operator == "==" })
    }
}

#[derive(Debug)]
pub enum Setting {
    Order(Vec<SortKey>),
    /// `:limit`, `:offset` or `:timeout`, and its value.
    Bound(Span, Expr),
    Assertion(Span),
}

#[derive(Debug)]
pub struct SortKey {
    pub span: Span,
    pub title: String,
    pub is_descending: bool,
}
