//! Refuses a call of something that is no function, which most often is a rule in round brackets.

use crate::engine::is_function;
use crate::error::{Error, Result, near_matches};
use crate::query::library::Library;
use crate::query::syntax::hints;
use crate::query::syntax::{Expr, Query, Shape, Span};
use crate::store::schema;

pub fn check(library: &Library, query: &Query) -> Result<()> {
    let exprs = query.atoms().into_iter().flat_map(|atom| atom.exprs());
    for expr in exprs.flat_map(Expr::descendants) {
        if let Shape::Call(name, arguments) = &expr.shape
            && !is_function(name.text())
        {
            return Err(refusal(library, query, name, arguments));
        }
    }
    Ok(())
}

fn refusal(library: &Library, query: &Query, span: &Span, arguments: &[Expr]) -> Error {
    let name = span.text();
    let arguments = Vec::from_iter(arguments.iter().map(|argument| argument.span.text()));
    let arguments = arguments.join(", ");
    let own = query.definitions.iter().map(|definition| definition.name.text());
    let rules = Vec::from_iter(own.chain(library.rule_names()));
    if rules.contains(&name) {
        return span.error_with_help(
            format!("`{name}` is a rule, not a function"),
            format!("a rule's columns go in square brackets: {name}[{arguments}]"),
        );
    }
    if let Some(relation) = schema::find(name) {
        let column = relation.columns[0].name;
        return span.error_with_help(
            format!("`{name}` is a relation, not a function"),
            format!("it takes a star, and its columns are named, in braces: *{name}{{{column}}}"),
        );
    }
    // The names that are suggested are those of functions and of aggregates.
    if hints::FUNCTIONS.split(' ').any(|known| known == name) {
        return span.error_with_help(
            format!("`{name}` is an aggregate, not a function"),
            format!("an aggregate stands in the head of a rule: ?[{name}({arguments})] := ..."),
        );
    }
    let functions = near_matches(name, hints::FUNCTIONS.split(' '));
    let help = match near_matches(name, rules).first() {
        Some(rule) if functions.is_empty() => {
            format!("did you mean the rule {rule}[{arguments}], with square brackets?")
        }
        _ => hints::near_function(name),
    };
    span.error_with_help(format!("no function is named `{name}`"), help)
}
