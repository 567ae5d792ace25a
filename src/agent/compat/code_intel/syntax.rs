//! The tools that show the definitions and statements of one text.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::agent::call::language_of;
use crate::agent::{Call, Reply, Run};
use crate::error::{Error, Result};
use crate::extract::{self, Item, Sort};
use crate::lang::{Language, Statement};
use crate::source::{self, Opened, Place, path};
use crate::store::Value;

const MAX_ITEMS: usize = 1000;
const LISTS: [(&str, Sort); 5] = [
    ("functions", Sort::Function),
    ("classes", Sort::Class),
    ("imports", Sort::Statement(Statement::Import)),
    ("exports", Sort::Statement(Statement::Export)),
    ("other", Sort::Statement(Statement::Other)),
];

fn entry(item: &Item) -> Value {
    let name = if item.name.is_empty() { "<anonymous>" } else { &item.name };
    let mut entry = json!({
        "name": name,
        "type": item.node,
        "start_line": item.start_line,
        "end_line": item.end_line,
    });
    match item.sort {
        Sort::Function => {
            entry["parameters"] = item.parameters.iter().map(|(name, _)| name.as_str()).collect()
        }
        Sort::Statement(Statement::Import) => entry["statement"] = item.text.trim_end().into(),
        _ => {}
    }
    entry
}

fn language_named(name: &str) -> Result<&'static Language> {
    if name.is_empty() {
        return Err(Error::Argument("the language is not known\nhelp: give `language`".to_owned()));
    }
    Language::named(name)
        .ok_or_else(|| Error::Argument(format!("`{name}` is not a supported language")))
}

fn language_of_file(place: &Place, text: &str) -> Result<&'static Language> {
    language_of(place, text)?.map_or_else(|| language_named(path::extension(&place.relative)), Ok)
}

/// The functions, classes, imports and exports of a file or of some code, nested ones too.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AnalyzeStructure {
    file_path: Option<String>,
    code: Option<String>,
    /// Default: by the file's extension
    language: Option<String>,
}

impl Run for AnalyzeStructure {
    fn run(self, call: &Call) -> Result<Reply> {
        let (place, text, hash) = match (&self.file_path, self.code) {
            (Some(path), _) => {
                let Opened { place, text, hash, .. } = call.read(path)?;
                (Some(place), text, Some(hash.to_hex()))
            }
            (None, Some(code)) => (None, source::decode(code.as_bytes()), None),
            (None, None) => return Err(Error::Argument("give `file_path` or `code`".to_owned())),
        };
        let mut summary = json!({ "total_lines": text.lines().count() });
        let language = match (self.language.as_deref(), &place) {
            (None, Some(place)) => language_of_file(place, &text)?,
            (named, _) => language_named(named.unwrap_or_default())?,
        };
        let file = place.as_ref().map(Place::shown);
        let (_, items) = extract::survey(language, &text, None)?;
        let mut answer =
            json!({ "language": language.name, "file_path": file, "content_hash": hash });
        for (list, sort) in LISTS {
            let entries = items.iter().filter(|item| item.sort == sort);
            let total = entries.clone().count();
            (answer[list], summary[format!("total_{list}")]) =
                (entries.take(MAX_ITEMS).map(entry).collect(), total.into());
            if total > MAX_ITEMS {
                (answer["truncated"], answer["note"]) =
                    (true.into(), format!("each list has its first {MAX_ITEMS}").into());
            }
        }
        answer["summary"] = summary;
        file.iter().for_each(|file| call.shows(file));
        Ok(Reply { file_hash: hash, ..Reply::json(answer) })
    }
}

/// The innermost function around a line.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FunctionAtLine {
    file_path: String,
    line_number: u32,
}

impl Run for FunctionAtLine {
    fn run(self, call: &Call) -> Result<Reply> {
        let Opened { place, text, hash, .. } = call.read(&self.file_path)?;
        let (_, items) = extract::survey(language_of_file(&place, &text)?, &text, None)?;
        let holds = |item: &&Item| {
            item.sort == Sort::Function
                && (item.start_line..=item.end_line).contains(&self.line_number)
        };
        let missing = || {
            Error::Argument(format!(
                "line {} of {} is in no function",
                self.line_number,
                place.shown()
            ))
        };
        let mut answer = entry(items.iter().rfind(holds).ok_or_else(missing)?);
        answer["content_hash"] = hash.to_hex().into();
        call.shows(&place.shown());
        Ok(Reply { file_hash: Some(hash.to_hex()), ..Reply::json(answer) })
    }
}
