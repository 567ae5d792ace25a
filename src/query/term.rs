//! An expression as the engine is to read it.

use std::ops::Range;

use super::arguments::Argument;
use super::link::Linker;
use super::lower::Variables;
use super::place::Place;
use super::program::{Piece, Term};
use super::syntax::{Expr, Shape};
use crate::error::Result;
use crate::store::Value;

impl<'a> Linker<'a> {
    pub fn term(&mut self, variables: &mut Variables<'a>, expr: &'a Expr) -> Result<Term> {
        let mut pieces = Vec::new();
        self.add_pieces(variables, expr, &mut pieces)?;
        Ok(Term(pieces))
    }

    fn add_pieces(
        &mut self,
        variables: &mut Variables<'a>,
        expr: &'a Expr,
        pieces: &mut Vec<Piece>,
    ) -> Result<()> {
        let place = &expr.place;
        match expr.shape {
            Shape::Variable => pieces.push(Piece::Var(variables.get(&mut self.program, place))),
            Shape::Parameter => pieces.push(Piece::Param(self.param(variables.instance, place)?.0)),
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
        let mut written_up_to = expr.place.range.start;
        for (position, part) in expr.parts().iter().enumerate() {
            pieces.extend(written(&expr.place, written_up_to..part.place.range.start));
            let needs_brackets = (expr.has_operator() && part.has_operator()) || is_true(part);
            pieces.extend(needs_brackets.then_some(Piece::Added("(")));
            self.add_pieces(variables, part, pieces)?;
            pieces.extend(needs_brackets.then_some(Piece::Added(")")));
            pieces.extend(remainders.binary_search(&position).is_ok().then_some(Piece::Added(")")));
            written_up_to = part.place.range.end;
        }
        pieces.extend(written(&expr.place, written_up_to..expr.place.range.end));
        Ok(())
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
        let (param, Argument::Symbols(_)) = self.param(variables.instance, &parameter.place)?
        else {
            return Ok(None);
        };
        Ok(Some([
            Piece::Added(if equality.holds { "is_in(" } else { "!is_in(" }),
            Piece::Var(variables.get(&mut self.program, &variable.place)),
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

fn written(within: &Place, range: Range<usize>) -> Option<Piece> {
    (!range.is_empty()).then(|| Piece::Written(Place { source: within.source.clone(), range }))
}
