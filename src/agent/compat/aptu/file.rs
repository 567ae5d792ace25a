//! The tools that show one file.

use schemars::JsonSchema;
use serde::Deserialize;

use super::paging::Paging;
use crate::agent::call::language_of;
use crate::agent::{Call, Reply, Run};
use crate::analysis::outline::SemanticAnalysis;
use crate::error::Result;
use crate::lang::Language;
use crate::render::outline::{Field, Outline};
use crate::source::{self, Opened, Place, path};

/// Of functions, and of classes.
const PER_PAGE: usize = 50;
const UNPARSED_LINES: usize = 50;
const UNPARSED_LINE_CHARS: usize = 400;
const NOT_PARSED: &str = "NOTE: nothing was parsed, as this is not a language that codalog reads.";

struct Source {
    place: Place,
    text: String,
    hash: String,
    /// None if it is in no language that is read.
    content: Option<SemanticAnalysis>,
}

impl Source {
    fn read(call: &Call, path: &str) -> Result<Self> {
        let Opened { place, text, hash, .. } = call.read(path)?;
        let mut content = None;
        if let Some(language) = language_of(&place, &text)? {
            let content = content.insert(SemanticAnalysis::of(language, &text, None)?);
            if language.name == "python" {
                expand_wildcards(call, &place, content)?;
            }
        }
        call.shows(&place.shown());
        Ok(Self { place, text, hash: hash.to_hex(), content })
    }

    fn lines(&self) -> usize {
        self.text.lines().count()
    }

    fn first_lines(&self) -> String {
        let lines = self.text.lines().take(UNPARSED_LINES);
        lines.flat_map(|line| [source::clipped(line, UNPARSED_LINE_CHARS), "\n"]).collect()
    }

    fn reply(self, mut reply: Reply) -> Reply {
        let language = Language::of(&self.place.relative).map(|language| language.name);
        reply.measures.push(("file_ext", path::extension(&self.place.relative).into()));
        reply.measures.push(("language", language.into()));
        Reply { file_hash: Some(self.hash), ..reply }
    }
}

/// Puts the names that it brings in for each relative `import *`. In a file that the index does not
/// hold, it stays as written.
fn expand_wildcards(call: &Call, place: &Place, content: &mut SemanticAnalysis) -> Result<()> {
    for import in &mut content.imports {
        if import.items == ["*"]
            && import.module.starts_with('.')
            && let Ok(analysis) = call.now_at(place)
            && let Some(names) = analysis.wildcard_names(&place.relative, &import.module)?
        {
            import.items = names;
        }
    }
    Ok(())
}

/// One file's classes, methods, imports and function signatures, with their lines, and the hash
/// that an edit can expect.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AnalyzeFile {
    path: String,
    /// Default: functions, classes, imports
    #[serde(default)]
    fields: Vec<Field>,
    /// true: compact; false: never compact
    summary: Option<bool>,
    cursor: Option<String>,
}

impl AnalyzeFile {
    /// What is not paged is on the first page alone.
    fn fields_on_page(&self, paging: &Paging) -> Vec<Field> {
        let asked = if self.fields.is_empty() { &Field::USUAL } else { &self.fields[..] };
        if paging.is_first_page() {
            return asked.to_vec();
        }
        [Field::Functions, Field::Classes].into_iter().filter(|it| it.is_among(asked)).collect()
    }
}

impl Run for AnalyzeFile {
    fn run(self, call: &Call) -> Result<Reply> {
        let paging = Paging::new(self.summary, self.cursor.as_deref())?;
        let source = Source::read(call, &self.path)?;
        let path = source.place.shown();
        let lines = source.lines();
        let hash = format!("HASH: {}\n", source.hash);
        let Some(content) = &source.content else {
            let start = source.first_lines();
            let text = format!("FILE: {path} ({lines}L)\n{hash}{NOT_PARSED}\n{start}");
            return Ok(source.reply(Reply::text(text)));
        };
        let outline = Outline { path: &path, lines, content };
        let full = || {
            let fields = self.fields_on_page(&paging);
            let total = outline.paged_length(&fields);
            let page = paging.range(total, PER_PAGE);
            let link = paging.link_after(&page, total);
            format!("{}{hash}{link}", outline.page(&fields, page))
        };
        let mut reply = paging.reply(full, || format!("{}{hash}", outline.summary()))?;
        reply.measures.push(("fields_projected", (!self.fields.is_empty()).into()));
        Ok(source.reply(reply))
    }
}

/// A short index of one file: the name and line of each function and method, and the imports.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AnalyzeModule {
    path: String,
}

impl Run for AnalyzeModule {
    fn run(self, call: &Call) -> Result<Reply> {
        let source = Source::read(call, &self.path)?;
        let path = path::file_name(&source.place.relative);
        let index = |content: &_| Outline { path, lines: source.lines(), content }.index();
        let text = match &source.content {
            Some(content) => index(content),
            None => format!("{}{NOT_PARSED}\n", index(&SemanticAnalysis::default())),
        };
        Ok(source.reply(Reply::text(text)))
    }
}
