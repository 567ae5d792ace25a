//! Refuses a constant that the column which it stands in can never have.

use super::sources::Literal;
use super::symbols::how_to_name;
use crate::error::{Result, suggest};
use crate::query::naming;
use crate::query::plan::link::Linker;
use crate::query::plan::lower::Variables;
use crate::query::plan::program::{Goal, Var};
use crate::query::syntax::{Expr, Shape};
use crate::store::Value;
use crate::store::schema::{Access, Column, Kind, Relation};

/// Whether the column holds the paths of files that are in the index.
pub fn is_file(relation: &Relation, column: &Column) -> bool {
    (column.access == Access::Home && relation.name != "skipped") || column.name == "target_file"
}

fn holds_files(goals: &[Goal], var: Var) -> bool {
    goals.iter().any(|goal| match goal {
        Goal::Scan(relation, columns) => columns
            .iter()
            .any(|&(column, own)| own == var && is_file(relation, &relation.columns[column])),
        _ => false,
    })
}

impl<'a> Linker<'a> {
    pub fn check_column(
        &self,
        variables: &Variables,
        relation: &Relation,
        position: usize,
        value: &Expr,
    ) -> Result<()> {
        let column = &relation.columns[position];
        let constant = self.constant(variables, value)?;
        let fits = match (constant, column.kind) {
            (None, kind) => !matches!(value.shape, Shape::Parameter) || kind == Kind::Id,
            (Some(Value::Null), _) => true,
            (Some(constant), Kind::Text) => constant.is_string(),
            (Some(constant), Kind::Bool) => constant.is_boolean(),
            (Some(constant), Kind::Int | Kind::Id) => {
                constant.as_f64().is_some_and(|number| number.fract() == 0.0)
            }
            (Some(constant), Kind::Float) => constant.is_number(),
            (Some(_), Kind::Vector) => false,
        };
        let cause = || {
            format!(
                "`{}` is of the type {}, and is never equal to this",
                column.name, column.type_name
            )
        };
        match (constant.and_then(Value::as_str), column.choices()) {
            (Some(text), _) if column.kind == Kind::Id => {
                let help = how_to_name(Literal { text, span: &value.span });
                Err(value.span.error_with_help(cause(), help))
            }
            (None, _) if !fits && constant.is_none() => {
                let help =
                    format!("a symbol is an id: join with *symbol{{id: {}}}", value.span.text());
                Err(value.span.error_with_help(cause(), help))
            }
            _ if !fits => Err(value.span.error(cause())),
            (Some(text), Some(choices)) if !choices.contains(&text) => {
                Err(value.span.error_with_help(
                    format!("`{}` is never `{text}`", column.name),
                    suggest(text, choices),
                ))
            }
            (Some(path), _) if is_file(relation, column) => self.check_path(path, value),
            _ => Ok(()),
        }
    }

    /// `starts_with(file, "folder")`, where `goals` take `file` from a relation.
    pub fn check_prefix(
        &mut self,
        variables: &mut Variables<'a>,
        condition: &'a Expr,
        goals: &[Goal],
    ) -> Result<()> {
        let Shape::Call(function, arguments) = &condition.shape else { return Ok(()) };
        let ("starts_with", [subject, prefix]) = (function.text(), &arguments[..]) else {
            return Ok(());
        };
        if matches!(subject.shape, Shape::Variable)
            && self.glob(variables.instance, prefix).is_none()
            && holds_files(goals, variables.get(&mut self.program, &subject.span))
            && let Some(Value::String(prefix)) = self.constant(variables, prefix)?
        {
            return self.check_path(prefix, condition);
        }
        Ok(())
    }

    fn check_path(&self, prefix: &str, written: &Expr) -> Result<()> {
        if !self.is_check() || naming::is_prefix(self.snapshot, prefix)? {
            return Ok(());
        }
        Err(written.span.error_with_help(
            format!("`{prefix}` matches no file, so this check could find nothing"),
            "if it has been renamed, put the new path here",
        ))
    }
}
