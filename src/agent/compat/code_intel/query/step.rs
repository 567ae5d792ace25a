//! One search of a plan, and its hits in the form that all searches share.

use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};

use crate::agent::Call;
use crate::agent::compat::code_intel::meaning::{Passages, Search};
use crate::agent::compat::code_intel::symbols::{
    Entry, FindDefinitions, FindReferences, GetSymbols, References,
};
use crate::agent::compat::code_intel::syntax::{AnalyzeStructure, Structure};
use crate::agent::compat::code_intel::text::{Matches, SearchText};
use crate::analysis::grep;
use crate::error::{Error, Result};

pub const HITS_PER_STEP: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tool {
    FindDefinitions,
    FindReferences,
    SearchText,
    GetSymbols,
    AnalyzeStructure,
    DevragSearch,
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// What the searches start from.
pub struct Start {
    pub path: String,
    pub symbol: Option<String>,
    pub file: Option<String>,
    /// For a search by meaning.
    pub question: String,
}

#[derive(Serialize)]
pub struct Hit {
    pub file_path: String,
    pub symbol_name: Option<String>,
    pub start_line: u32,
    end_line: u32,
    content_snippet: String,
    source_tool: Tool,
    /// How closely it matches: the similarity of a hit by meaning, and 1 for an exact one.
    confidence: f64,
}

impl Hit {
    fn exact(source_tool: Tool, file: &str, line: u32, snippet: &str) -> Self {
        Self {
            file_path: file.to_owned(),
            symbol_name: None,
            start_line: line,
            end_line: line,
            content_snippet: snippet.to_owned(),
            source_tool,
            confidence: 1.0,
        }
    }
}

pub struct Output {
    /// What the tool would have answered by itself.
    pub raw_result: Value,
    pub hits: Vec<Hit>,
}

impl Output {
    fn new(answer: &impl Serialize, hits: impl Iterator<Item = Hit>) -> Self {
        Self { raw_result: json!(answer), hits: hits.take(HITS_PER_STEP).collect() }
    }

    fn of_symbols(tool: Tool, answer: &impl Serialize, entries: &[Entry]) -> Self {
        let hits = entries.iter().map(|entry| {
            let snippet = entry.signature.as_ref().unwrap_or(&entry.name);
            let symbol_name = Some(entry.name.clone());
            Hit { symbol_name, ..Hit::exact(tool, &entry.file, entry.line, snippet) }
        });
        Self::new(answer, hits)
    }

    fn of_references(answer: References) -> Self {
        let tool = Tool::FindReferences;
        let hits =
            answer.references.iter().map(|it| Hit::exact(tool, &it.file, it.line, &it.content));
        Self::new(&answer, hits)
    }

    fn of_matches(answer: Matches) -> Self {
        let hits = answer.matches.iter().map(|it| {
            Hit::exact(Tool::SearchText, &it.file, it.line_number as u32, &it.line_content)
        });
        Self::new(&answer, hits)
    }

    fn of_structure(answer: Structure) -> Self {
        let file = answer.file_path.as_deref().unwrap_or_default();
        let hits = answer.functions.iter().chain(&answer.classes).map(|item| Hit {
            symbol_name: Some(item.name.clone()),
            end_line: item.end_line,
            ..Hit::exact(Tool::AnalyzeStructure, file, item.start_line, &item.name)
        });
        Self::new(&answer, hits)
    }

    fn of_passages(answer: Passages) -> Self {
        let hits = answer.results.iter().map(|passage| Hit {
            symbol_name: passage.symbol.clone(),
            confidence: passage.similarity,
            ..Hit::exact(Tool::DevragSearch, &passage.file, passage.line, &passage.content)
        });
        Self::new(&answer, hits)
    }
}

impl Tool {
    /// A step's failure is its result.
    pub fn run(self, call: &Call, start: &Start) -> Output {
        self.search(call, start).unwrap_or_else(|error| Output {
            raw_result: json!({ "error": error.to_string() }),
            hits: Vec::new(),
        })
    }

    fn search(self, call: &Call, start: &Start) -> Result<Output> {
        let lacking = || Error::Argument(format!("{self} needs a `symbol` or a `file_path`"));
        let symbol = start.symbol.clone().ok_or_else(lacking);
        let file = start.file.clone().ok_or_else(lacking);
        let path = start.path.clone();
        let max_results = Some(HITS_PER_STEP);
        match self {
            Self::FindDefinitions => {
                let search =
                    FindDefinitions { symbol: symbol?, path, max_results, ..Default::default() };
                let answer = search.answer(call)?;
                Ok(Output::of_symbols(self, &answer, &answer.definitions))
            }
            Self::FindReferences => {
                let search =
                    FindReferences { symbol: symbol?, path, max_results, ..Default::default() };
                search.answer(call).map(Output::of_references)
            }
            Self::SearchText => {
                let pattern = grep::literal(&symbol?);
                let search = SearchText { pattern, path, max_results, ..Default::default() };
                search.answer(call).map(Output::of_matches)
            }
            Self::GetSymbols => {
                let search = GetSymbols { path: file?, max_results, ..Default::default() };
                let answer = search.answer(call)?;
                Ok(Output::of_symbols(self, &answer, &answer.symbols))
            }
            Self::AnalyzeStructure => {
                let search = AnalyzeStructure { file_path: Some(file?), ..Default::default() };
                search.answer(call).map(Output::of_structure)
            }
            Self::DevragSearch => {
                let search = Search { query: start.question.clone(), path, top_k: None };
                search.answer(call).map(Output::of_passages)
            }
        }
    }

    /// The arguments with which a client could repeat the step. None if it lacks one.
    pub fn params(self, start: &Start) -> Option<Value> {
        let Start { path, symbol, file, question } = start;
        Some(match self {
            Self::FindDefinitions | Self::FindReferences => {
                json!({ "symbol": symbol.as_ref()?, "path": path, "max_results": HITS_PER_STEP })
            }
            Self::SearchText => {
                let pattern = grep::literal(symbol.as_ref()?);
                json!({ "pattern": pattern, "path": path, "max_results": HITS_PER_STEP })
            }
            Self::GetSymbols => json!({ "path": file.as_ref()?, "max_results": HITS_PER_STEP }),
            Self::AnalyzeStructure => json!({ "file_path": file.as_ref()? }),
            Self::DevragSearch => json!({ "query": question, "path": path }),
        })
    }
}
