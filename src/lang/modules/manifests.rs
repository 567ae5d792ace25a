//! Reads manifests, and keeps a list of those that their own tools would refuse.

use std::fmt::Display;

use jsonc_parser::ParseOptions;

use super::{Tree, samples};

/// Gives the text of a file within the root.
pub type ReadManifest<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A manifest that could not be followed, so that imports may be taken for a library's.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub file: String,
    pub kind: ProblemKind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProblemKind {
    /// It does not parse.
    Broken,
    /// It extends a file that is not there.
    MissingBase,
}

/// What tsc takes in a config, and Bun in a `package.json`.
pub(super) const JSON_WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_hexadecimal_numbers: true,
    allow_bare_decimal_point_numbers: true,
    allow_extended_string_escapes: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_unary_plus_numbers: false,
    allow_non_finite_numbers: false,
};

pub(super) struct Reader<'r> {
    read: ReadManifest<'r>,
    problems: Vec<Problem>,
}

impl<'r> Reader<'r> {
    pub fn new(read: ReadManifest<'r>) -> Self {
        Self { read, problems: Vec::new() }
    }

    pub fn text(&self, file: &str) -> Option<String> {
        (self.read)(file)
    }

    /// There is no result if the file is absent or broken.
    pub fn parse<T, E: Display>(
        &mut self,
        file: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Option<T> {
        let text = self.text(file)?;
        match parse(&text) {
            Ok(value) => Some(value),
            Err(_) if samples::is_template(file, &text) => None,
            Err(error) => {
                self.report(file, ProblemKind::Broken, error.to_string());
                None
            }
        }
    }

    /// An object, or null for an empty file.
    pub fn json(&mut self, file: &str) -> Option<serde_json::Value> {
        self.parse(file, parse_json)
    }

    pub fn toml(&mut self, file: &str) -> Option<toml::Value> {
        self.parse(file, parse_toml)
    }

    pub fn report(&mut self, file: &str, kind: ProblemKind, message: String) {
        self.problems.push(Problem { file: file.to_owned(), kind, message });
    }

    pub fn into_problems(mut self, tree: &Tree) -> Vec<Problem> {
        self.problems.retain(|problem| !samples::is_test_input(tree, &problem.file));
        self.problems.sort_unstable();
        self.problems.dedup();
        self.problems
    }
}

fn parse_json(text: &str) -> Result<serde_json::Value, String> {
    let value: serde_json::Value = jsonc_parser::parse_to_serde_value(text, &JSON_WITH_COMMENTS)
        .map_err(|error| error.to_string())?;
    if value.is_object() || value.is_null() {
        return Ok(value);
    }
    Err("the value at the top is not an object".to_owned())
}

fn parse_toml(text: &str) -> Result<toml::Value, String> {
    text.parse().map(toml::Value::Table).map_err(|error: toml::de::Error| {
        let start = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(start).filter(|&byte| byte == b'\n').count();
        format!("{} on line {line}", error.message().trim())
    })
}
