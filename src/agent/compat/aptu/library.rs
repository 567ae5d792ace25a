//! The call that aptu-coder offers to other Rust programs.

use serde::Serialize;

use crate::analysis::outline::{IN_MEMORY, SemanticAnalysis};
use crate::lang::Language;
use crate::render::outline::{Field, Outline};

/// The answer of [`analyze_str`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct FileAnalysisOutput {
    /// What the tool `analyze_file` would show.
    pub formatted: String,
    pub line_count: usize,
    /// Empty, as the text is in no file.
    pub path: String,
    pub semantic: SemanticAnalysis,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AnalyzeError {
    #[error("`{0}` is not a language that codalog reads")]
    UnsupportedLanguage(String),
    #[error("{0}")]
    Parser(String),
}

/// Analyses source text that need not be in a file.
///
/// `language` is a name or an extension, in any letter case. Syntax that is nested deeper than
/// `ast_recursion_limit` is passed over; with `None` or 0 that is 500 levels, as in the index.
///
/// ```
/// let output = codalog::analyze_str("def add(a, b=1) -> int:\n    return sum([a, b])\n", "py", None)?;
/// let function = &output.semantic.functions[0];
/// assert_eq!((&*function.name, function.line), ("add", 1));
/// assert_eq!(function.parameters, ["a", "b=1"]);
/// assert_eq!(output.semantic.calls[0].callee, "sum");
/// # Ok::<(), codalog::AnalyzeError>(())
/// ```
///
/// # Errors
///
/// ```
/// use codalog::{AnalyzeError, analyze_str};
///
/// assert!(matches!(analyze_str("", "cobol", None), Err(AnalyzeError::UnsupportedLanguage(_))));
/// ```
pub fn analyze_str(
    source: &str,
    language: &str,
    ast_recursion_limit: Option<usize>,
) -> Result<FileAnalysisOutput, AnalyzeError> {
    let known = Language::named(language)
        .ok_or_else(|| AnalyzeError::UnsupportedLanguage(language.to_owned()))?;
    let text = crate::source::decode(source.as_bytes());
    let semantic =
        SemanticAnalysis::of(known, &text, ast_recursion_limit.filter(|&limit| limit > 0))
            .map_err(|why| AnalyzeError::Parser(why.to_string()))?;
    let line_count = text.lines().count();
    let formatted = Outline { path: IN_MEMORY, lines: line_count, content: &semantic }
        .page(&Field::USUAL, 0..usize::MAX);
    Ok(FileAnalysisOutput { formatted, line_count, path: String::new(), semantic })
}
