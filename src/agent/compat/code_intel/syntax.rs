//! The tools that show the definitions and statements of one text.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Truncation, reply};
use crate::agent::call::language_of;
use crate::agent::{Call, Reply, Run};
use crate::error::{Error, Result};
use crate::extract::{self, Item, Sort};
use crate::lang::{Language, Statement};
use crate::source::{self, Opened, Place, path};

const MAX_ITEMS: usize = 1000;

#[derive(Serialize)]
pub struct Entry {
    pub name: String,
    r#type: String,
    pub start_line: u32,
    pub end_line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    parameters: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    statement: Option<String>,
}

impl Entry {
    fn new(item: &Item) -> Self {
        let name = if item.name.is_empty() { "<anonymous>" } else { &item.name };
        let parameters = item.parameters.iter().map(|(name, _)| name.clone());
        let is_import = item.sort == Sort::Statement(Statement::Import);
        Self {
            name: name.to_owned(),
            r#type: item.node.clone(),
            start_line: item.start_line,
            end_line: item.end_line,
            parameters: (item.sort == Sort::Function).then(|| parameters.collect()),
            statement: is_import.then(|| item.text.trim_end().to_owned()),
        }
    }
}

fn language_named(name: &str) -> Result<&'static Language> {
    if name.is_empty() {
        return Err(Error::Argument("the language is not known\nhelp: give `language`".to_owned()));
    }
    Language::named(name)
        .ok_or_else(|| Error::Argument(format!("`{name}` is not a supported language")))
}

fn language_of_file(place: &Place, text: &str) -> Result<&'static Language> {
    match language_of(place, text)? {
        Some(language) => Ok(language),
        None => language_named(path::extension(&place.relative)),
    }
}

/// The functions, classes, imports and exports of a file or of some code, nested ones too.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AnalyzeStructure {
    pub file_path: Option<String>,
    pub code: Option<String>,
    /// Default: by the file's extension
    pub language: Option<String>,
}

#[derive(Serialize)]
pub struct Structure {
    language: &'static str,
    pub file_path: Option<String>,
    content_hash: Option<String>,
    pub functions: Vec<Entry>,
    pub classes: Vec<Entry>,
    imports: Vec<Entry>,
    exports: Vec<Entry>,
    other: Vec<Entry>,
    #[serde(flatten)]
    truncation: Option<Truncation>,
    summary: Summary,
}

#[derive(Serialize)]
struct Summary {
    total_lines: usize,
    total_functions: usize,
    total_classes: usize,
    total_imports: usize,
    total_exports: usize,
    total_other: usize,
}

impl Structure {
    fn of(language: &'static Language, text: &str) -> Result<Self> {
        let (_, items) = extract::survey(language, text, None)?;
        let of_sort = |sort| items.iter().filter(move |item| item.sort == sort);
        let list = |sort| of_sort(sort).take(MAX_ITEMS).map(Entry::new).collect();
        let count = |sort| of_sort(sort).count();
        let [imports, exports, other] =
            [Statement::Import, Statement::Export, Statement::Other].map(Sort::Statement);
        let sorts = [Sort::Function, Sort::Class, imports, exports, other];
        let is_cut = sorts.into_iter().any(|sort| count(sort) > MAX_ITEMS);
        Ok(Self {
            language: language.name,
            file_path: None,
            content_hash: None,
            functions: list(Sort::Function),
            classes: list(Sort::Class),
            imports: list(imports),
            exports: list(exports),
            other: list(other),
            truncation: is_cut
                .then(|| Truncation::new(format!("each list has its first {MAX_ITEMS}"))),
            summary: Summary {
                total_lines: text.lines().count(),
                total_functions: count(Sort::Function),
                total_classes: count(Sort::Class),
                total_imports: count(imports),
                total_exports: count(exports),
                total_other: count(other),
            },
        })
    }
}

impl AnalyzeStructure {
    pub fn answer(self, call: &Call) -> Result<Structure> {
        match (&self.file_path, &self.code) {
            (Some(path), _) => self.of_file(call, path),
            (None, Some(code)) => {
                let language = language_named(self.language.as_deref().unwrap_or_default())?;
                Structure::of(language, &source::decode(code.as_bytes()))
            }
            (None, None) => Err(Error::Argument("give `file_path` or `code`".to_owned())),
        }
    }

    fn of_file(&self, call: &Call, path: &str) -> Result<Structure> {
        let Opened { place, text, hash, .. } = call.read(path)?;
        let language = match &self.language {
            Some(name) => language_named(name)?,
            None => language_of_file(&place, &text)?,
        };
        let structure = Structure::of(language, &text)?;
        call.shows(&place.shown());
        Ok(Structure {
            file_path: Some(place.shown()),
            content_hash: Some(hash.to_hex()),
            ..structure
        })
    }
}

impl Run for AnalyzeStructure {
    fn run(self, call: &Call) -> Result<Reply> {
        let structure = self.answer(call)?;
        Ok(Reply { file_hash: structure.content_hash.clone(), ..reply(structure) })
    }
}

/// The innermost function around a line.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FunctionAtLine {
    file_path: String,
    line_number: u32,
}

#[derive(Serialize)]
struct Function {
    #[serde(flatten)]
    entry: Entry,
    content_hash: String,
}

impl Run for FunctionAtLine {
    fn run(self, call: &Call) -> Result<Reply> {
        let Opened { place, text, hash, .. } = call.read(&self.file_path)?;
        let (_, items) = extract::survey(language_of_file(&place, &text)?, &text, None)?;
        let line = self.line_number;
        let innermost = items.iter().rfind(|item| {
            item.sort == Sort::Function && (item.start_line..=item.end_line).contains(&line)
        });
        let Some(item) = innermost else {
            let why = format!("line {line} of {} is in no function", place.shown());
            return Err(Error::Argument(why));
        };
        call.shows(&place.shown());
        let function = Function { entry: Entry::new(item), content_hash: hash.to_hex() };
        Ok(Reply { file_hash: Some(hash.to_hex()), ..reply(function) })
    }
}
