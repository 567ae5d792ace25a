//! Tells the expressions whose meaning the planner can use from those that only the engine knows.

use super::link::Linker;
use super::lower::Variables;
use super::program::Form;
use crate::engine::{Constant, Test, ValueCondition};
use crate::query::arguments::Argument;
use crate::query::syntax::{Expr, Shape};
use crate::store::Value;

fn is_variable(expr: &Expr) -> bool {
    matches!(expr.shape, Shape::Variable)
}

impl Linker<'_> {
    pub fn form(&self, variables: &Variables, expr: &Expr) -> Form {
        if let Some(constant) = self.value(variables, expr).and_then(Constant::new) {
            Form::Constant(constant)
        } else if let Some(among) = self.list(variables, expr) {
            Form::List(among)
        } else if let Some(test) = self.test(variables, expr) {
            Form::Test(test)
        } else if is_successor(expr) {
            Form::Successor
        } else {
            Form::Other
        }
    }

    fn value<'s>(&'s self, variables: &Variables, expr: &'s Expr) -> Option<&'s Value> {
        self.constant(variables, expr).ok()?
    }

    /// The condition of being in a list of constants.
    fn list(&self, variables: &Variables, expr: &Expr) -> Option<ValueCondition> {
        let Shape::List(items) = &expr.shape else { return self.symbols(variables, expr) };
        let values = items.iter().map(|item| self.value(variables, item).cloned());
        ValueCondition::among(&values.collect::<Option<Vec<_>>>()?)
    }

    /// The condition of being one of those that a symbol parameter means.
    fn symbols(&self, variables: &Variables, expr: &Expr) -> Option<ValueCondition> {
        let Shape::Parameter = expr.shape else { return None };
        let (_, Argument::Symbols(ids)) = self.param(variables.instance, &expr.span).ok()? else {
            return None;
        };
        ValueCondition::among(&Vec::from_iter(ids.iter().map(|&id| id.into())))
    }

    /// What `expr` says of its one variable.
    fn test(&self, variables: &Variables, expr: &Expr) -> Option<Test> {
        match &expr.shape {
            Shape::Prefixed(operand) => {
                let prefix = &expr.span.text()[..operand.span.range.start - expr.span.range.start];
                let is_negation = prefix.trim_end_matches([' ', '(']) == "!";
                self.test(variables, operand).filter(|_| is_negation).map(Test::negated)
            }
            Shape::Call(name, arguments) => {
                self.function(variables, name.text(), arguments).map(Test::from)
            }
            Shape::Chain { operators, operands } => match (operators[0].text(), &operands[..]) {
                (operator, [left, right]) if is_variable(left) => {
                    self.comparison(variables, operator, right)
                }
                (operator, [left, right]) if is_variable(right) => {
                    self.comparison(variables, mirrored(operator), left)
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn function(
        &self,
        variables: &Variables,
        name: &str,
        arguments: &[Expr],
    ) -> Option<ValueCondition> {
        let (subject, rest) = arguments.split_first()?;
        if !is_variable(subject) {
            return None;
        }
        let text = |expr| Some(self.value(variables, expr)?.as_str()?.to_owned());
        match (name, rest) {
            ("is_null", []) => Constant::new(&Value::Null).map(ValueCondition::Is),
            ("is_in", [list]) => self.list(variables, list),
            ("starts_with", [start]) => match self.glob(variables.instance, start) {
                Some(regex) => ValueCondition::matches(&regex),
                None => text(start).map(ValueCondition::StartsWith),
            },
            ("ends_with", [end]) => text(end).map(ValueCondition::EndsWith),
            ("str_includes", [part]) => text(part).map(ValueCondition::Includes),
            ("regex_matches", [pattern]) => ValueCondition::matches(&text(pattern)?),
            _ => None,
        }
    }

    /// A variable is on the left of `operator`.
    fn comparison(&self, variables: &Variables, operator: &str, right: &Expr) -> Option<Test> {
        let value = self.value(variables, right);
        let condition = match operator {
            "==" | "!=" => match value {
                Some(value) => ValueCondition::Is(Constant::new(value)?),
                None => self.symbols(variables, right)?,
            },
            "<" | ">=" => ValueCondition::Below(value?.as_f64()?),
            ">" | "<=" => ValueCondition::Above(value?.as_f64()?),
            _ => return None,
        };
        Some(Test { condition, holds: matches!(operator, "==" | "<" | ">") })
    }
}

/// The operator that says the same of swapped operands.
fn mirrored(operator: &str) -> &str {
    match operator {
        "<" => ">",
        ">" => "<",
        "<=" => ">=",
        ">=" => "<=",
        other => other,
    }
}

fn is_successor(expr: &Expr) -> bool {
    let Shape::Chain { operators, operands } = &expr.shape else { return false };
    let is_one = |operand: &Expr| matches!(&operand.shape, Shape::Constant(value) if *value == 1);
    operators.len() == 1
        && operators[0].text() == "+"
        && operands.iter().any(is_variable)
        && operands.iter().any(is_one)
}
