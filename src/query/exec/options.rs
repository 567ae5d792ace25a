//! What a query's options ask of its answer.

use super::emit::{Finish, SortColumn, expression};
use super::supervisor::Supervisor;
use crate::engine;
use crate::error::{Result, suggest};
use crate::query::plan::program::{Bound, Form, Piece, Program, RuleId, Term};
use crate::query::syntax::{Query, Setting, SortKey, Span};

/// A range of the sorted rows.
pub struct Window {
    pub offset: usize,
    pub limit: usize,
}

/// A `:timeout` among `bounds` goes to `supervisor`.
pub fn finish(
    query: &Query,
    (program, entry): (&Program, RuleId),
    mut bounds: Vec<Bound>,
    supervisor: &Supervisor,
) -> Result<Finish> {
    for Bound { keyword, value } in bounds.extract_if(.., |it| it.keyword.text() == ":timeout") {
        let compiled = expression(program, &value, entry);
        let value =
            engine::evaluate(&compiled.script).map_err(|it| compiled.source_map.locate(it))?;
        supervisor
            .shorten(value.as_f64().ok_or_else(|| keyword.error("it takes a number of seconds"))?);
    }
    let titles = query.titles();
    let mut finish = Finish { bounds, ..Finish::default() };
    for option in &query.options {
        match option {
            Setting::Order(keys) => {
                for key in keys {
                    finish.order.push(sort_column(&titles, key)?);
                }
            }
            Setting::Assertion(assertion) => finish.assertions.push(assertion.clone()),
            Setting::Bound(..) => {}
        }
    }
    // Otherwise the engine would stop at the rows that it happens to find first.
    if !finish.bounds.is_empty() && finish.order.is_empty() {
        finish
            .order
            .extend((0..titles.len()).map(|column| SortColumn { column, is_descending: false }));
    }
    Ok(finish)
}

fn sort_column(titles: &[String], key: &SortKey) -> Result<SortColumn> {
    let Some(column) = titles.iter().position(|title| *title == key.title) else {
        let cause = format!("the answer has no column `{}`", key.title);
        let help = suggest(&key.title, titles.iter().map(String::as_str));
        return Err(key.span.error_with_help(cause, help));
    };
    Ok(SortColumn { column, is_descending: key.is_descending })
}

impl Finish {
    /// The only rows that are needed, if constants say so.
    pub fn window(&self) -> Option<Window> {
        let mut offset = 0;
        let mut limit = None;
        for Bound { keyword, value } in &self.bounds {
            let Form::Constant(constant) = &value.form else { return None };
            let count = usize::try_from(constant.datum().as_number()?).ok()?;
            if keyword.text() == ":limit" {
                limit = Some(count);
            } else {
                offset = count;
            }
        }
        Some(Window { offset, limit: limit.filter(|_| self.assertions.is_empty())? })
    }

    /// The first `count` rows, in the same order. The number is added to the parameters of `program`.
    pub fn first(&self, count: usize, program: &mut Program) -> Self {
        program.params.push(count.into());
        let value = Term::new(vec![Piece::Param(program.params.len() - 1)]);
        Self { bounds: vec![Bound { keyword: Span::word(":limit"), value }], ..self.clone() }
    }
}
