//! Gives each number one form, so that numbers join by value.
//!
//! Cozo's `==` takes 1 and 1.0 for equal, but its joins, lists and sets do not. So a whole number is
//! always an integer here: constants are converted, and so is each result of arithmetic before it
//! gets into a variable, a list or a text.

use std::mem;
use std::sync::Arc;

use cozo::data::program::{InputAtom, InputInlineRulesOrFixed, InputProgram};
use cozo::{DataValue, Expr, Num, SourceSpan};
use miette::{IntoDiagnostic, Result};
use serde::Deserialize;
use serde::de::value::{Error as NameError, StrDeserializer};

use crate::store::{EXACT_BELOW, as_integer};

/// The functions that may give a whole float although none of their arguments is one.
const GIVE_FLOATS: &str = "abs acos acosh add asin asinh atan atan2 atanh ceil cos cos_dist cosh \
    deg_to_rad div dt_add dt_diff dt_trunc exp exp2 first floor get haversine haversine_deg_input \
    ip_dist json_to_scalar l2_dist last ln log10 log2 max maybe_get min minus mod mul now \
    parse_timestamp pow rad_to_deg round sin sinh sqrt sub tan tanh to_float ulid_timestamp \
    uuid_timestamp";

/// The functions whose result differs between 1 and 1.0.
const TELL_FORMS_APART: &str =
    "append is_float is_in is_int json json_object list prepend set_json_path to_string";

pub fn normalize_value(value: &mut DataValue) {
    match value {
        DataValue::Num(Num::Float(float)) => {
            if let Some(integer) = as_integer(*float) {
                *value = integer.into();
            }
        }
        DataValue::List(items) => {
            for item in items {
                normalize_value(item);
            }
        }
        _ => {}
    }
}

/// The floats of aggregates and algorithms are converted when their rule is complete.
pub fn normalize_program(program: &mut InputProgram) -> Result<()> {
    for definition in program.prog.values_mut() {
        match definition {
            InputInlineRulesOrFixed::Rules { rules } => {
                for atom in rules.iter_mut().flat_map(|rule| &mut rule.body) {
                    normalize_atom(atom)?;
                }
            }
            InputInlineRulesOrFixed::Fixed { fixed } => {
                for option in Arc::make_mut(&mut fixed.options).values_mut() {
                    normalize_within(option)?;
                }
            }
        }
    }
    Ok(())
}

/// A script gives rules and views only variables, so those atoms hold no expressions.
fn normalize_atom(atom: &mut InputAtom) -> Result<()> {
    match atom {
        InputAtom::Predicate { inner } => normalize_within(inner),
        InputAtom::Unification { inner } => {
            normalize_within(&mut inner.expr)?;
            normalize_result(&mut inner.expr)
        }
        InputAtom::Negation { inner, .. } => normalize_atom(inner),
        InputAtom::Conjunction { inner, .. } | InputAtom::Disjunction { inner, .. } => {
            inner.iter_mut().try_for_each(normalize_atom)
        }
        _ => Ok(()),
    }
}

fn normalize_within(expr: &mut Expr) -> Result<()> {
    let function = function_of(expr);
    match expr {
        Expr::Const { val, .. } => normalize_value(val),
        Expr::Cond { clauses, .. } => {
            for (condition, value) in clauses {
                normalize_within(condition)?;
                normalize_within(value)?;
            }
        }
        Expr::Apply { args, span, .. } => {
            let span = *span;
            for argument in args.iter_mut() {
                normalize_within(argument)?;
                if is_among(&function, TELL_FORMS_APART) {
                    normalize_result(argument)?;
                }
            }
            match (function.as_str(), &mut args[..]) {
                ("mul", [left, right]) => *expr = product(take(left), take(right), span)?,
                // Cozo folds no constant under a condition, and would compile this for each row.
                ("regex", [Expr::Const { .. }]) => {
                    if let Ok(val) = expr.clone().eval_to_const() {
                        *expr = Expr::Const { val, span };
                    }
                }
                _ => {}
            }
        }
        Expr::Binding { .. } | Expr::UnboundApply { .. } => {}
    }
    Ok(())
}

/// Multiplies as floats. Whole floats have become integers, whose product would wrap around.
fn product(left: Expr, right: Expr, span: SourceSpan) -> Result<Expr> {
    let half = call("mul", [left, constant(0.5, span)], span)?;
    let half_product = call("mul", [half, right], span)?;
    call("mul", [half_product, constant(2.0, span)], span)
}

/// Makes `expr` give an integer in place of a whole float. Cozo has no function for that.
fn normalize_result(expr: &mut Expr) -> Result<()> {
    let (Expr::Apply { span, .. } | Expr::Cond { span, .. }) = *expr else { return Ok(()) };
    if !may_give_whole_float(expr) {
        return Ok(());
    }
    let value = take(expr);
    let is_float = call("is_float", [value.clone()], span)?;
    let truncated = call("to_int", [value.clone()], span)?;
    let if_exact = call("mod", [truncated.clone(), constant(EXACT_BELOW, span)], span)?;
    let clauses = vec![
        (call("negate", [is_float], span)?, value.clone()),
        (call("eq", [if_exact, value.clone()], span)?, truncated),
        (constant(true, span), value),
    ];
    *expr = Expr::Cond { clauses, span };
    Ok(())
}

fn may_give_whole_float(expr: &Expr) -> bool {
    match expr {
        Expr::Cond { clauses, .. } => clauses.iter().any(|(_, value)| may_give_whole_float(value)),
        Expr::Apply { args, .. } => match function_of(expr).as_str() {
            "coalesce" => args.iter().any(may_give_whole_float),
            function => is_among(function, GIVE_FLOATS),
        },
        _ => false,
    }
}

fn is_among(function: &str, functions: &str) -> bool {
    functions.split(' ').any(|listed| listed == function)
}

/// The name that a script has for the function that `expr` applies. It is empty if there is none.
fn function_of(expr: &Expr) -> String {
    match expr {
        Expr::Apply { op, .. } => format!("{op:?}").trim_start_matches("OP_").to_lowercase(),
        _ => String::new(),
    }
}

/// Cozo hands out its functions only by deserialising their names.
fn call<const N: usize>(function: &str, arguments: [Expr; N], span: SourceSpan) -> Result<Expr> {
    let name = format!("OP_{function}");
    let op =
        Deserialize::deserialize(StrDeserializer::<NameError>::new(&name)).into_diagnostic()?;
    Ok(Expr::Apply { op, args: arguments.into(), span })
}

/// Whether the engine has a function of this name.
pub fn is_function(name: &str) -> bool {
    let is_lowercase = !name.contains(char::is_uppercase);
    matches!(name, "if" | "cond") || (is_lowercase && call(name, [], SourceSpan::default()).is_ok())
}

fn constant(value: impl Into<DataValue>, span: SourceSpan) -> Expr {
    Expr::Const { val: value.into(), span }
}

fn take(expr: &mut Expr) -> Expr {
    mem::replace(expr, constant(DataValue::Null, SourceSpan::default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_listed_functions_exist() {
        for function in GIVE_FLOATS.split(' ').chain(TELL_FORMS_APART.split(' ')) {
            let applied = call(function, [], SourceSpan::default()).unwrap();
            assert_eq!(function_of(&applied), function);
        }
    }
}
