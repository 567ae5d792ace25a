//! An expression as the engine is to read it.

use std::ops::Range;

use super::link::Linker;
use super::lower::Variables;
use super::program::{Piece, Term};
use crate::error::Result;
use crate::query::arguments::Argument;
use crate::query::syntax::{Expr, Shape, Span};
use crate::store::Value;

impl<'a> Linker<'a> {
    pub fn term(&mut self, variables: &mut Variables<'a>, expr: &'a Expr) -> Result<Term> {
        let mut pieces = Vec::new();
        self.add_pieces(variables, expr, &mut pieces)?;
        Ok(Term { pieces, form: self.form(variables, expr) })
    }

    fn add_pieces(
        &mut self,
        variables: &mut Variables<'a>,
        expr: &'a Expr,
        pieces: &mut Vec<Piece>,
    ) -> Result<()> {
        let span = &expr.span;
        match expr.shape {
            Shape::Variable => pieces.push(Piece::Var(variables.get(&mut self.program, span))),
            Shape::Parameter => pieces.push(Piece::Param(self.param(variables.instance, span)?.0)),
            _ if let Some((subject, regex)) = self.glob_test(variables, expr) => {
                let param = Piece::Param(self.program.params.len());
                self.program.params.push(regex.into());
                pieces.push(Piece::Added("regex_matches("));
                self.add_pieces(variables, subject, pieces)?;
                pieces.extend([Piece::Added(", "), param, Piece::Added(")")]);
            }
            _ => match self.symbol_test(variables, expr)? {
                Some(test) => pieces.extend(test),
                None => self.add_as_written(variables, expr, pieces)?,
            },
        }
        Ok(())
    }

    /// The engine ranks the operators in another way, so brackets spell the grouping out.
    fn add_as_written(
        &mut self,
        variables: &mut Variables<'a>,
        expr: &'a Expr,
        pieces: &mut Vec<Piece>,
    ) -> Result<()> {
        let remainders = inner_remainders(expr);
        pieces.extend(remainders.iter().map(|_| Piece::Added("(")));
        let mut written_up_to = expr.span.range.start;
        for (position, part) in expr.parts().iter().enumerate() {
            pieces.extend(written(&expr.span, written_up_to..part.span.range.start));
            let needs_brackets = (expr.has_operator() && part.has_operator()) || is_true(part);
            if needs_brackets {
                pieces.push(Piece::Added("("));
                self.add_pieces(variables, part, pieces)?;
                pieces.push(Piece::Added(")"));
            } else {
                self.add_pieces(variables, part, pieces)?;
            }
            if remainders.binary_search(&position).is_ok() {
                pieces.push(Piece::Added(")"));
            }
            written_up_to = part.span.range.end;
        }
        pieces.extend(written(&expr.span, written_up_to..expr.span.range.end));
        Ok(())
    }

    /// `starts_with(subject, $path)` asks whether `subject` matches the path, if that is a glob.
    fn glob_test(&self, variables: &Variables, expr: &'a Expr) -> Option<(&'a Expr, String)> {
        let Shape::Call(function, arguments) = &expr.shape else { return None };
        let ("starts_with", [subject, path]) = (function.text(), &arguments[..]) else {
            return None;
        };
        Some((subject, self.glob(variables.instance, path)?))
    }

    /// `id == $symbol` and `id != $symbol` ask whether `id` is among those that the name means.
    fn symbol_test(
        &mut self,
        variables: &mut Variables<'a>,
        expr: &'a Expr,
    ) -> Result<Option<[Piece; 5]>> {
        let Some(equality) = expr.equality() else { return Ok(None) };
        let [left, right] = equality.sides;
        let (variable, parameter) = match (&left.shape, &right.shape) {
            (Shape::Variable, Shape::Parameter) => (left, right),
            (Shape::Parameter, Shape::Variable) => (right, left),
            _ => return Ok(None),
        };
        let (param, Argument::Symbols(_)) = self.param(variables.instance, &parameter.span)? else {
            return Ok(None);
        };
        Ok(Some([
            Piece::Added(if equality.holds { "is_in(" } else { "!is_in(" }),
            Piece::Var(variables.get(&mut self.program, &variable.span)),
            Piece::Added(", "),
            Piece::Param(param),
            Piece::Added(")"),
        ]))
    }
}

/// The engine reads a `true` that a space or a comment follows as `false`.
fn is_true(expr: &Expr) -> bool {
    matches!(expr.shape, Shape::Constant(Value::Bool(true)))
}

/// The positions of the operands that end a `%` and are not the last. Without a bracket there, the
/// engine would read `7 % 4 * 2` as `7 % 8`.
fn inner_remainders(expr: &Expr) -> Vec<usize> {
    let Shape::Chain { operators, .. } = &expr.shape else { return Vec::new() };
    (1..operators.len()).filter(|&position| operators[position - 1].text() == "%").collect()
}

fn written(within: &Span, range: Range<usize>) -> Option<Piece> {
    (!range.is_empty()).then(|| Piece::Written(Span { source: within.source.clone(), range }))
}
