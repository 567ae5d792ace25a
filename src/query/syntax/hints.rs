//! What to tell someone whose query does not parse, or fails in the engine.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::span::Source;
use crate::engine::EngineError;
use crate::error::{Error, near_matches};
use crate::source::clipped;

/// Habits from other languages: a pattern for the text up to a little past the fault, and advice.
const HABITS: [(&str, &str); 14] = [
    (
        r"(?i)\A\s*(select|with|match)\s",
        r#"this is Datalog: ?[name, file] := *symbol{name, file, kind: "class"}"#,
    ),
    (r":-|\?-", "a rule is written `head[x] := body`, and the answer `?[x] := body`"),
    (
        r"(?m)(\?\s*|(^|;)\s*\w+)\(.{0,2}\z",
        "a rule is written `head[x] := body`, with square brackets, and the answer `?[x] := body`",
    ),
    (r"\w\+\s*\([^(),]*,.{0,2}\z", "a closure's columns go in square brackets: calls+[a, b]"),
    (
        r"[^*\w]\w+\([^()]*:[^()]*\)\s*([^\[+\s].{0,2})?\z",
        "a saved query is applied as callers(symbol: \"f\")[...], with its columns in square brackets, \
         and a relation as *symbol{name: \"f\"}",
    ),
    (
        r"\w\([^():]+\)\s*\[.{0,2}\z",
        r#"a saved query's parameters are named: callers(symbol: "f")[...]"#,
    ),
    (r"(\sin|[^:]=|<-|is_in\([^()]*,)\s*[\[(]*\([^(),]*,.{0,2}\z", LIST_BRACKETS),
    (
        r"(\A|\s):(:\w|pu|rm|cr|re|in|up|de|en|sl)\w*\z",
        "queries only read; the options are :order, :limit, :offset, :timeout and :assert",
    ),
    (r"\*\w+\s*[\[(].{0,2}\z", "a relation's columns are named, in braces: *symbol{name, file}"),
    (r"[^*\w]\w+\s*\{.{0,2}\z", "a stored relation starts with a star: *symbol{name, file}"),
    (
        r"\{[^{}]*\w\s*==?.{0,2}\z",
        r#"a column is given its value with a colon: *symbol{kind: "class"}"#,
    ),
    (
        r#"\\[^"'\\/bfnrtu].{0,2}\z"#,
        r#"in a string a backslash is written twice, or the string is raw: _"\d+"_"#,
    ),
    (r"(?i)\sand\s+.{0,3}\z", "a comma means `and`"),
    (r"[“”‘’]", "strings take straight quotes"),
];

const LIST_BRACKETS: &str = r#"a list is written in square brackets: name in ["a", "b"]"#;

/// How far past the fault the patterns see.
const LOOKAHEAD_CHARS: usize = 3;

/// The tokens that are worth naming when one of them could have come next.
const LANDMARKS: [&str; 10] = [",", ":", ":=", "[", "]", "{", "}", ")", "\"", "'"];

/// `at` is the first byte that no rule could read, and `expected` what could have stood there.
pub fn syntax_error(source: &Arc<Source>, at: usize, expected: &[String]) -> Error {
    let rest = &source.text[at..];
    let seen = source.text[..at + clipped(rest, LOOKAHEAD_CHARS).len()].trim_end();
    let help = advice_on_habit(seen).map_or_else(|| what_can_come(expected), str::to_owned);
    if rest.trim().is_empty() {
        let end = source.span(seen.len()..seen.len());
        return end.error_with_help("the query ends too early", help);
    }
    let token = first_token(rest);
    let cause = format!("unexpected `{}`", token.escape_debug());
    source.span(at..at + token.len()).error_with_help(cause, help)
}

fn advice_on_habit(seen: &str) -> Option<&'static str> {
    static COMPILED: LazyLock<[(Regex, &str); HABITS.len()]> = LazyLock::new(|| {
        HABITS.map(|(pattern, advice)| (Regex::new(pattern).expect("it is a valid regex"), advice))
    });
    COMPILED.iter().find(|(pattern, _)| pattern.is_match(seen)).map(|&(_, advice)| advice)
}

fn what_can_come(expected: &[String]) -> String {
    let landmarks =
        LANDMARKS.iter().filter(|landmark| expected.iter().any(|token| token == *landmark));
    let landmarks = Vec::from_iter(landmarks.map(|token| format!("`{token}`")));
    if landmarks.is_empty() {
        "a query looks like ?[name] := *symbol{name}".to_owned()
    } else {
        format!("what can come here: {}", landmarks.join(" "))
    }
}

/// The word that `text` starts with, or else its first character.
fn first_token(text: &str) -> &str {
    let word = text.split(|c: char| !c.is_alphanumeric() && c != '_').next();
    word.filter(|word| !word.is_empty()).unwrap_or(clipped(text, 1))
}

/// The engine's functions and aggregates that queries about code most often use.
pub const FUNCTIONS: &str = "abs append chars coalesce collect concat count count_unique ends_with \
    first get if is_in is_null last length lowercase max mean min regex_extract regex_matches \
    regex_replace reverse round slice sorted starts_with str_includes sum to_float to_int \
    to_string trim unique uppercase";

/// Help for a name that is no function's or aggregate's.
pub fn near_function(name: &str) -> String {
    match &near_matches(name, FUNCTIONS.split(' '))[..] {
        [] => format!("among those that there are: {}", FUNCTIONS.replace(' ', ", ")),
        near => format!("did you mean {}?", near.join(", ")),
    }
}

/// A part of what the engine says when it cannot evaluate something, and what to write instead.
const REMEDIES: [(&str, &str); 9] = [
    (
        "addition requires",
        "texts are joined with concat(a, b), and `x ~ 0` puts a number in place of a null",
    ),
    (
        "'concat' requires",
        r#"to_string(x) makes a text of a number, and `x ~ ""` puts one in place of a null"#,
    ),
    ("must be a list", LIST_BRACKETS),
    ("requires a list at", LIST_BRACKETS),
    ("requires strings", NULL_AS_TEXT),
    ("'length' requires", NULL_AS_TEXT),
    ("requires numbers", "`x ~ 0` puts a number in place of a null"),
    ("got null and", NULL_IN_COMPARISON),
    ("and null", NULL_IN_COMPARISON),
];
const NULL_AS_TEXT: &str =
    r#"a column with a `?` in the schema may be null, and `x ~ ""` puts a text in place of that"#;
const NULL_IN_COMPARISON: &str = r#"`x ~ ""` or `x ~ 0` puts a value in place of a null"#;

/// The engine's help for an error at the text `at`, with ours.
pub fn engine_help(error: &EngineError, at: &str) -> Option<String> {
    let Some(help) = &error.help else {
        let message = &error.message;
        let is_unknown =
            message.starts_with("No implementation found") || message.ends_with("not found");
        return is_unknown.then(|| near_function(at.split('(').next().unwrap_or(at)));
    };
    Some(match REMEDIES.iter().find(|(symptom, _)| help.contains(symptom)) {
        Some((_, remedy)) => format!("{help}; {remedy}"),
        None => help.clone(),
    })
}

/// The first bracket that is nested deeper than `limit`, outside strings and line comments.
pub fn too_deep(text: &str, limit: usize) -> Option<usize> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)_+".*?"_|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|#[^\n]*|/\*|\*/|[\[\](){}]"#)
            .expect("it is a valid regex")
    });
    let mut depth = 0_usize;
    for token in TOKEN.find_iter(text) {
        match token.as_str() {
            "(" | "[" | "{" | "/*" => depth += 1,
            ")" | "]" | "}" | "*/" => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > limit {
            return Some(token.start());
        }
    }
    None
}
