//! Reads an expression, and groups its operands by the precedence of the operators.

use super::parse::{Pair, Reader, Rule, children, constant};
use super::{Expr, Shape};

/// The binary operators, the loosest first.
const LEVELS: [&[&str]; 9] = [
    &["||"],
    &["&&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["+", "-", "++"],
    &["*", "/", "%"],
    &["^"],
    &["~"],
    &["->"],
];

/// As in Cozo, only `->` binds tighter than a leading `-` or `!`.
const FIRST_UNDER_PREFIX: usize = LEVELS.len() - 1;

fn level(part: &Pair) -> Option<usize> {
    if part.as_rule() != Rule::operator {
        return None;
    }
    LEVELS.iter().position(|operators| operators.contains(&part.as_str()))
}

fn is_prefix(part: &Pair) -> bool {
    matches!(part.as_rule(), Rule::minus | Rule::bang)
}

impl Reader<'_> {
    pub fn expr(&self, pair: &Pair) -> Expr {
        self.operation(&children(pair.clone()))
    }

    /// `parts` are operands, with the operators before and between them.
    pub fn operation(&self, parts: &[Pair]) -> Expr {
        let mut span = self.span(&parts[0]);
        span.range.end = self.span(&parts[parts.len() - 1]).range.end;
        if let Some(value) = constant(parts) {
            return Expr { span, shape: Shape::Constant(value) };
        }
        let prefixes = parts.iter().take_while(|part| is_prefix(part)).count();
        let shape = match parts.iter().filter_map(level).min() {
            Some(loosest) if prefixes == 0 || loosest < FIRST_UNDER_PREFIX => {
                self.chain(parts, loosest)
            }
            _ if prefixes > 0 => Shape::Prefixed(Box::new(self.operation(&parts[prefixes..]))),
            _ if parts[0].as_rule() == Rule::group => return self.exprs(&parts[0]).remove(0),
            _ => self.operand(&parts[0]),
        };
        Expr { span, shape }
    }

    fn chain(&self, parts: &[Pair], loosest: usize) -> Shape {
        let is_link = |part: &Pair| level(part) == Some(loosest);
        let operators = parts.iter().filter(|part| is_link(part));
        Shape::Chain {
            operators: operators.map(|operator| self.span(operator)).collect(),
            operands: parts.split(is_link).map(|operand| self.operation(operand)).collect(),
        }
    }

    fn operand(&self, pair: &Pair) -> Shape {
        match pair.as_rule() {
            Rule::variable => Shape::Variable,
            Rule::parameter => Shape::Parameter,
            Rule::call => Shape::Call(self.span(&children(pair.clone())[0]), self.exprs(pair)),
            Rule::list => Shape::List(self.exprs(pair)),
            Rule::object => Shape::Object(self.exprs(pair)),
            _ => Shape::Unreadable,
        }
    }

    fn exprs(&self, pair: &Pair) -> Vec<Expr> {
        let exprs = pair.clone().into_inner().filter(|child| child.as_rule() == Rule::expr);
        exprs.map(|expr| self.expr(&expr)).collect()
    }
}
