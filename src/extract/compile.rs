//! A language's queries, with the meaning of their captures and settings.

use std::sync::{LazyLock, OnceLock};

use tree_sitter::Query;

use super::captures::{Capture, Settings};
use super::pattern::{Captured, Invalid, Pattern, Patterns};
use crate::error::{Error, Result};
use crate::lang::{self, Language};

pub struct Compiled {
    pub patterns: Patterns,
    /// By the position of their names.
    captures: Vec<Capture>,
    /// By pattern.
    pub settings: Vec<Settings>,
}

/// By language.
static COMPILED: LazyLock<Vec<OnceLock<Result<Compiled, String>>>> =
    LazyLock::new(|| Language::all().iter().map(|_| OnceLock::new()).collect());

impl Compiled {
    pub fn of(language: &Language) -> Result<&'static Self> {
        let explain = |Invalid { offset, why }| format!("{}: {why}", place(language, offset));
        let compiled =
            COMPILED[language.index()].get_or_init(|| Self::new(language).map_err(explain));
        compiled.as_ref().map_err(|why| Error::Language(why.clone()))
    }

    pub fn capture(&self, captured: &Captured) -> Capture {
        self.captures[usize::from(captured.capture)]
    }

    #[tracing::instrument(name = "compile", level = "debug", skip_all, fields(language = language.id()))]
    fn new(language: &Language) -> Result<Self, Invalid> {
        let source: String = language.queries().map(|(_, text)| text).collect();
        // The built-in queries have had this check in the tests.
        if lang::has_own_queries() {
            check(language, &source)?;
        }
        let patterns = Patterns::new(&language.grammar(), &source)?;
        let capture = |name: &String| {
            Capture::parse(name).ok_or_else(|| Invalid {
                offset: source.find(&format!("@{name}")).unwrap_or_default(),
                why: format!("@{name} is not a capture"),
            })
        };
        let settings = |Pattern { offset, properties, .. }: &Pattern| {
            Settings::parse(properties).map_err(|why| Invalid { offset: *offset, why })
        };
        Ok(Self {
            captures: patterns.capture_names.iter().map(capture).collect::<Result<_, _>>()?,
            settings: patterns.all.iter().map(settings).collect::<Result<_, _>>()?,
            patterns,
        })
    }
}

/// tree-sitter also finds the patterns that no tree of the grammar can match, which takes long.
fn check(language: &Language, source: &str) -> Result<(), Invalid> {
    Query::new(&language.grammar(), source).map(drop).map_err(|error| Invalid {
        offset: error.offset,
        why: format!("{:?} error for {}: {}", error.kind, language.id(), error.message),
    })
}

/// The file and line of a byte in the joined queries.
fn place(language: &Language, mut offset: usize) -> String {
    for (path, text) in language.queries() {
        if let Some(before) = text.as_bytes().get(..offset) {
            let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
            return format!("queries/{path}:{line}");
        }
        offset -= text.len();
    }
    format!("queries/{}", language.id())
}
