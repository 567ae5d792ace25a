//! Refuses to compare a symbol with a text. A symbol is its id, so the two are never equal.

use super::comparisons::Values;
use super::sources::{Literal, Source};
use crate::error::Result;
use crate::store::schema::Kind;

pub fn check(symbols: &Values, texts: &Values) -> Result<()> {
    let Some(first) = texts.sources.first() else { return Ok(()) };
    let are_symbols = !symbols.sources.is_empty() && symbols.sources.iter().all(is_symbol);
    if !are_symbols || !texts.sources.iter().all(is_text) {
        return Ok(());
    }
    let cause = "a text is compared with a symbol, which is an id and never equal to one";
    Err(match first {
        Source::Literal(literal) => texts.span.error_with_help(cause, how_to_name(*literal)),
        _ => texts.span.error_with_help(
            cause,
            "*symbol{id, name, qualified, file} leads from a symbol to its texts, and back",
        ),
    })
}

/// What to write in place of a text that is to mean a symbol.
pub fn how_to_name(Literal { text, span }: Literal) -> String {
    match span.text().strip_prefix('$') {
        Some(param) => format!("declare the parameter as a symbol: param {param}: Symbol"),
        None => format!(
            "name a symbol through a parameter: declare `param target: Symbol = {text:?}`, and \
             write `$target`; or join with *symbol{{id: target, name: {text:?}}}"
        ),
    }
}

fn is_symbol(source: &Source) -> bool {
    match source {
        Source::Stored(_, column) => column.type_name.starts_with("Symbol"),
        Source::Symbols => true,
        _ => false,
    }
}

fn is_text(source: &Source) -> bool {
    match source {
        Source::Stored(_, column) => column.kind == Kind::Text,
        Source::Literal(_) | Source::Text => true,
        _ => false,
    }
}
