//! What the atoms of a rule compare with what.

use super::sources::{Literal, Source, Sources};
use crate::query::arguments::Argument;
use crate::query::plan::lower::Conjunct;
use crate::query::syntax::{Atom, Expr, Shape, Span};
use crate::store::Value;

/// The functions that give a text whatever they get.
const GIVE_TEXT: [&str; 8] = [
    "lowercase",
    "regex_replace",
    "regex_replace_all",
    "to_string",
    "trim",
    "trim_end",
    "trim_start",
    "uppercase",
];

#[derive(Clone)]
pub struct Comparison<'a> {
    pub left: Side<'a>,
    pub right: Side<'a>,
    pub test: Test,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Test {
    /// The sides are equal in every row, so either gives the other its values.
    Join,
    /// The sides may or may not be equal.
    Equality,
    StartsWith,
}

#[derive(Clone)]
pub enum Side<'a> {
    Variable(&'a str),
    Values(Values<'a>),
}

/// Values that each come from one of `sources`. Nulls are left out.
#[derive(Clone)]
pub struct Values<'a> {
    pub span: &'a Span,
    pub sources: Vec<Source<'a>>,
}

impl<'a> Side<'a> {
    pub fn of(span: &'a Span, source: Source<'a>) -> Self {
        Self::Values(Values { span, sources: vec![source] })
    }

    /// The values that it is, or for a variable all those that `comparisons` join it with.
    pub fn joined<'s>(&'s self, comparisons: &'s [Comparison<'a>]) -> Vec<&'s Values<'a>> {
        let mut aliases = match self {
            Self::Values(values) => return vec![values],
            Self::Variable("_") => return Vec::new(),
            Self::Variable(name) => vec![*name],
        };
        let mut found = Vec::new();
        let mut next = 0;
        while let Some(&name) = aliases.get(next) {
            for join in comparisons.iter().filter(|comparison| comparison.test == Test::Join) {
                match join.other_side(name) {
                    Some(Self::Values(values)) => found.push(values),
                    Some(Self::Variable(alias)) if *alias != "_" && !aliases.contains(alias) => {
                        aliases.push(alias);
                    }
                    _ => {}
                }
            }
            next += 1;
        }
        found
    }
}

impl<'a> Comparison<'a> {
    fn other_side(&self, variable: &str) -> Option<&Side<'a>> {
        match (&self.left, &self.right) {
            (Side::Variable(name), other) if *name == variable => Some(other),
            (other, Side::Variable(name)) if *name == variable => Some(other),
            _ => None,
        }
    }
}

impl<'a> Sources<'a> {
    /// The comparisons of the atoms that must hold.
    pub fn comparisons(
        &self,
        instance: usize,
        conjunction: &[Conjunct<'a>],
    ) -> Vec<Comparison<'a>> {
        let mut found = Vec::new();
        for &Conjunct { atom, .. } in conjunction.iter().filter(|conjunct| conjunct.holds) {
            found.extend(self.joins(instance, atom));
            for expr in atom.exprs().into_iter().flat_map(Expr::descendants) {
                found.extend(self.test(instance, expr));
            }
        }
        found
    }

    fn joins(&self, instance: usize, atom: &'a Atom) -> Vec<Comparison<'a>> {
        let join = |left, right| Comparison { left, right, test: Test::Join };
        match atom {
            Atom::Relation { .. } | Atom::Application(_) => {
                let mut joins = Vec::new();
                for (position, value) in atom.exprs().into_iter().enumerate() {
                    let column = Side::of(&value.span, self.of_column(instance, atom, position));
                    joins.push(join(column, self.side(instance, value)));
                }
                joins
            }
            Atom::Unification(name, value) => {
                vec![join(Side::Variable(name.text()), self.side(instance, value))]
            }
            Atom::Membership(name, list) => {
                vec![join(Side::Variable(name.text()), self.items(instance, list))]
            }
            _ => Vec::new(),
        }
    }

    fn test(&self, instance: usize, expr: &'a Expr) -> Option<Comparison<'a>> {
        if let Some(equality) = expr.equality() {
            let [left, right] = equality.sides.map(|side| self.side(instance, side));
            return Some(Comparison { left, right, test: Test::Equality });
        }
        let Shape::Call(function, arguments) = &expr.shape else { return None };
        let [subject, other] = &arguments[..] else { return None };
        let (right, test) = match function.text() {
            "eq" | "neq" => (self.side(instance, other), Test::Equality),
            "is_in" => (self.items(instance, other), Test::Equality),
            "starts_with" if self.linker.glob(instance, other).is_some() => return None,
            "starts_with" => (self.side(instance, other), Test::StartsWith),
            _ => return None,
        };
        Some(Comparison { left: self.side(instance, subject), right, test })
    }

    fn side(&self, instance: usize, expr: &'a Expr) -> Side<'a> {
        match expr.shape {
            Shape::Variable => Side::Variable(expr.span.text()),
            _ => Side::Values(Values { span: &expr.span, sources: self.of_expr(instance, expr) }),
        }
    }

    fn items(&self, instance: usize, list: &'a Expr) -> Side<'a> {
        let sources = match &list.shape {
            Shape::List(items) => {
                items.iter().flat_map(|item| self.of_expr(instance, item)).collect()
            }
            Shape::Parameter => self.of_expr(instance, list),
            _ => vec![Source::Unknown],
        };
        Side::Values(Values { span: &list.span, sources })
    }

    pub fn of_expr(&self, instance: usize, expr: &'a Expr) -> Vec<Source<'a>> {
        let value = match &expr.shape {
            Shape::Constant(value) => value,
            Shape::Parameter => match self.linker.param(instance, &expr.span) {
                Ok((_, Argument::Value(value))) => value,
                Ok((_, Argument::Symbols(_))) => return vec![Source::Symbols],
                _ => return vec![Source::Unknown],
            },
            _ if gives_text(expr) => return vec![Source::Text],
            _ => return vec![Source::Unknown],
        };
        match value {
            Value::Null => Vec::new(),
            Value::String(_) if self.linker.instances[instance].is_built_in => vec![Source::Text],
            Value::String(text) => vec![Source::Literal(Literal { text, span: &expr.span })],
            _ => vec![Source::Unknown],
        }
    }
}

fn gives_text(expr: &Expr) -> bool {
    match &expr.shape {
        Shape::Constant(value) => value.is_string(),
        Shape::Call(name, parts) if name.text() == "concat" => parts.iter().any(gives_text),
        Shape::Call(name, _) => GIVE_TEXT.contains(&name.text()),
        Shape::Chain { operators, operands } => {
            operators.iter().all(|operator| operator.text() == "++")
                && operands.iter().any(gives_text)
        }
        _ => false,
    }
}
