//! One file's text to its [`Facts`]. Pure.
//!
//! The language's query marks ranges of the text (`marks`). A first sweep over the marks nests the
//! scopes (`scopes`); a second fills in definitions, imports and expressions. Neither sees a syntax
//! tree. The code is the same for every language, but for `fortran`, `jsdoc` and a few named rules.

mod bindings;
mod branches;
mod builder;
mod captures;
mod compile;
mod component;
mod definitions;
mod details;
mod exprs;
pub mod facts;
mod formats;
mod fortran;
mod gaps;
mod hazards;
mod implicit;
mod imports;
mod jsdoc;
mod layout;
mod literals;
mod marks;
mod nodes;
mod notebook;
mod parse;
mod pattern;
mod phpdoc;
pub mod preprocess;
mod preprocessed;
mod recover;
mod scopes;
pub mod shell;
mod strings;
mod survey;
mod symbols;
mod text;
mod values;
mod wrappers;

use std::time::{Duration, Instant};

pub use facts::Facts;
pub use notebook::Notebook;
pub use strings::{Name, Text};
pub use survey::{Item, Occurrence, Sort};

use crate::error::{Error, Result};
use crate::lang::{Language, Prepared};
use crate::source;
use builder::Builder;
use component::Component;
use facts::Span;
use marks::{Deadlines, Mark, Marked, Options};
use nodes::Nodes;
use preprocess::{Namespace, Setting, Syntax};
use text::Lines;

/// Error recovery can take minutes on text that is not in the language at all. A file gets this
/// long, and as long again for each megabyte: some ten times what the slowest grammar needs.
const TIME_LIMIT: Duration = Duration::from_secs(5);
/// A larger data file is a dump or a lock file, and is not parsed.
const MAX_OUTLINE_BYTES: usize = 500_000;

#[derive(Debug)]
pub enum Failure {
    TimedOut,
    TooDeep,
    /// The language's queries or rules are at fault, not the file.
    Language(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Language(error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::TimedOut => {
                Self::Argument("the parser took too long on this text, and was stopped".to_owned())
            }
            Failure::TooDeep => {
                Self::Argument("this text is nested too deeply to be parsed".to_owned())
            }
            Failure::Language(error) => error,
        }
    }
}

/// Reads `source`, and hands `finish` what was made of it.
fn read<T>(
    language: &'static Language,
    source: &str,
    setting: Setting,
    options: Options,
    finish: impl FnOnce(Builder, Option<Nodes>) -> T,
) -> Result<T, Failure> {
    let rules = language.rules()?;
    let allowed = |text: &str| Instant::now() + TIME_LIMIT.mul_f64(1.0 + text.len() as f64 / 1e6);
    let parses = |text: &str| marks::is_clean(language, &rules.prepare(text).text, allowed(text));
    let syntax = Syntax::of(language);
    let rendered = syntax.map(|syntax| preprocess::render(source, syntax, setting, &parses));
    let shown = rendered.as_ref().map_or(source, |rendered| &rendered.text);
    let source = rendered.as_ref().map_or(source, |rendered| &rendered.source);

    let is_dump = rules.outline && source.len() > MAX_OUTLINE_BYTES;
    let Prepared { text, unread } = rules.prepare(if is_dump { "" } else { shown });
    let deadline = allowed(shown);
    let deadlines = Deadlines { recovery: deadline - TIME_LIMIT / 2, all: deadline };
    if hazards::is_too_deep(language, &text) {
        return Err(Failure::TooDeep);
    }
    let lifted = rules.is_cpp().then(|| preprocess::lift(&text)).flatten();
    let parsed = lifted.as_ref().map_or(&*text, |(_, rest)| rest);
    let component = Component::scan(rules, parsed)?;
    let Marked { mut marks, gaps, has_errors, nodes } =
        marks::collect(language, parsed, component.as_ref(), options, deadlines)?;
    if let Some((namespaces, _)) = &lifted {
        add_namespaces(&mut marks, namespaces, &text, source);
    }
    let mut builder = Builder::new(rules, source, &text, &marks);
    builder.rendered = rendered.as_ref();
    builder.component = component.as_ref();
    builder.facts.has_errors = has_errors;
    builder.build();
    builder.add_gaps(&gaps, &gaps::blanked(shown, &unread));
    Ok(finish(builder, nodes))
}

/// An inline namespace that a macro opens is a tag for the linker, by which nobody names things.
fn add_namespaces(marks: &mut Vec<Mark>, namespaces: &[Namespace], text: &str, source: &str) {
    let text = Lines::new(text);
    let source = Lines::new(source);
    let is_written =
        |name: Span| source.excerpt(text.line_of(name.start)).contains(text.slice(name));
    let named = namespaces.iter().filter(|it| !it.is_inline || is_written(it.name));
    marks.extend(named.map(Mark::of_namespace));
    marks.sort_by_key(|mark| Mark::order(mark.span, mark.role));
}

/// A text that is preprocessed sees no other file.
pub fn extract(language: &'static Language, source: &str) -> Result<Facts, Failure> {
    extract_in(language, source, Setting::Alone)
}

pub fn extract_in(
    language: &'static Language,
    source: &str,
    setting: Setting,
) -> Result<Facts, Failure> {
    let finish = |Builder { mut facts, rendered, .. }: Builder, _| {
        if let Some(rendered) = rendered {
            facts.fold_variants(rendered, source.lines().count() as u32);
        }
        facts
    };
    let attempt = || read(language, source, setting, Options::default(), finish);
    // The clock also runs while the process is stopped, or the machine sleeps.
    match attempt() {
        Err(Failure::TimedOut) => attempt(),
        outcome => outcome,
    }
}

/// The facts, and the definitions and statements as they are written.
pub fn survey(
    language: &'static Language,
    source: &str,
    depth: Option<usize>,
) -> Result<(Facts, Vec<Item>)> {
    Ok(read(
        language,
        source,
        Setting::Verbatim,
        Options { depth, with_nodes: true },
        |builder, nodes| {
            let items = nodes.map(|nodes| builder.items(nodes)).unwrap_or_default();
            (builder.facts, items)
        },
    )?)
}

pub fn occurrences(
    language: &'static Language,
    source: &str,
    name: &str,
) -> Result<Vec<Occurrence>> {
    let ignores_case = language.rules()?.ignores_case();
    let folded =
        |text: &str| if ignores_case { text.to_ascii_lowercase() } else { text.to_owned() };
    let starts = |text: &str| -> Vec<u32> {
        source::words(&folded(text), &folded(name)).map(|at| at as u32).collect()
    };
    if starts(source).is_empty() {
        return Ok(Vec::new());
    }
    Ok(read(language, source, Setting::Verbatim, Options::default(), |builder, _| {
        builder.occurrences(&starts(builder.text.whole()), name.len() as u32)
    })?)
}

/// The text with the same lines, but nothing of its comments.
pub fn without_comments(language: &'static Language, source: &str) -> Result<String> {
    Ok(read(language, source, Setting::Verbatim, Options::default(), |builder, _| {
        builder.without_comments()
    })?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_has_valid_rules() {
        for language in Language::all() {
            if let Err(failure) = extract(language, "") {
                panic!("{failure:?}");
            }
        }
    }
}
