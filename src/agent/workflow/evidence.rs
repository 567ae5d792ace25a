//! Holds what an agent claims against the project, and against the calls that it really made.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::guidance::call;
use super::{CallStatus, Logged, Refusal, Session};
use crate::source;

/// The tools whose answers are facts about the code.
pub const EXACT_TOOLS: [&str; 13] = [
    "find_definitions",
    "find_references",
    "search_text",
    "analyze_structure",
    "query",
    "get_symbols",
    "get_function_at_line",
    "explore",
    "impact",
    "datalog",
    "analyze_symbol",
    "analyze_file",
    "analyze_module",
];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    pub name: String,
    pub qualified: String,
    pub file: String,
    /// Something in the project calls it or refers to it.
    pub is_used: bool,
}

impl Definition {
    pub fn is(&self, other: &Self) -> bool {
        (&self.file, &self.qualified) == (&other.file, &other.qualified)
    }

    pub fn label(&self) -> String {
        format!("{}:{}", self.file, self.qualified)
    }
}

/// The project, as far as the machine asks about it.
pub trait World {
    fn definitions(&self, name: &str) -> Vec<Definition>;
    /// The one spelling of a file that exists.
    fn file(&self, path: &str) -> Option<String>;
    /// How many there are to claim.
    fn symbol_count(&self) -> usize;
    fn file_count(&self) -> usize;
    /// The symbols that are approved for a feature among those that fit it best, if that can be told.
    fn related(&self, feature: &str) -> Option<Vec<Definition>>;
    /// There is none without the model.
    fn similarity(&self, feature: &str, symbol: &Definition) -> Option<f64>;
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Understanding {
    pub symbols_identified: Vec<String>,
    /// Among those symbols, like Auth.login()
    pub entry_points: Vec<String>,
    /// Files that a tool has returned in this session
    pub files_analyzed: Vec<String>,
    #[serde(default)]
    pub existing_patterns: Vec<String>,
    #[serde(default)]
    pub notes: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    pub tool: String,
    /// The symbol, pattern or path that the call was given
    pub target: String,
    pub result: String,
    #[serde(default)]
    pub files: Vec<String>,
}

/// The claims of an understanding that hold, each once.
#[derive(Default)]
pub(super) struct Checked {
    pub symbols: Vec<Definition>,
    pub files: BTreeSet<String>,
    pub entry_points: usize,
    pub patterns: usize,
    pub inconsistencies: Vec<String>,
}

/// Of a name's definitions, one in the explored files is the one that is meant.
pub(super) fn definition(
    world: &dyn World,
    name: &str,
    files: &BTreeSet<String>,
) -> Result<Definition, Refusal> {
    let name = name.split('(').next().unwrap_or(name).trim();
    let found = world.definitions(name).into_iter().min_by_key(|it| !files.contains(&it.file));
    found.ok_or_else(|| {
        Refusal::new(
            format!("no symbol is named `{name}`; leave it out, or find its real name"),
            call("find_definitions", json!({ "symbol": name })),
        )
    })
}

impl Checked {
    fn add_symbols(&mut self, world: &dyn World, names: &[String]) -> Result<(), Refusal> {
        for name in names {
            let symbol = definition(world, name, &self.files)?;
            if self.symbols.iter().any(|other| other.is(&symbol)) {
                self.inconsistencies.push(format!("the symbol {name} is listed twice"));
            } else {
                self.symbols.push(symbol);
            }
        }
        Ok(())
    }

    fn add_entry_points(
        &mut self,
        world: &dyn World,
        claims: &Understanding,
    ) -> Result<(), Refusal> {
        let mut labels = BTreeSet::new();
        for entry in &claims.entry_points {
            let entry_point = definition(world, entry, &self.files)?;
            let base = entry.split(['.', '(']).next().unwrap_or(entry);
            let is_alike = |name: &String| name.contains(base) || base.contains(name.as_str());
            if !self.symbols.iter().any(|symbol| symbol.is(&entry_point))
                && !claims.symbols_identified.iter().any(is_alike)
            {
                self.inconsistencies
                    .push(format!("the entry point {entry} is not among the symbols"));
            }
            labels.insert(entry_point.label());
        }
        self.entry_points = labels.len();
        Ok(())
    }

    fn add_patterns(&mut self, world: &dyn World, patterns: &[String]) {
        let distinct: BTreeSet<&str> =
            patterns.iter().map(|it| it.trim()).filter(|it| !it.is_empty()).collect();
        self.patterns = distinct.len();
        if !patterns.is_empty() && self.files.is_empty() && world.file_count() > 0 {
            self.inconsistencies.push("there are patterns, but no files".to_owned());
        }
    }
}

impl Session {
    /// The one spelling of a file that one of `calls` has returned.
    fn seen_file(
        &self,
        world: &dyn World,
        path: &str,
        calls: &[&Logged],
    ) -> Result<String, Refusal> {
        let Some(file) = world.file(path) else {
            let next = call("find_definitions", json!({ "symbol": "…" }));
            return Err(Refusal::new(format!("the project has no file {path}"), next));
        };
        if !calls.iter().any(|logged| logged.shown.files.contains(&file)) {
            let next = self.reading_of(&file);
            return Err(Refusal::new(format!("no call has returned {file}"), next));
        }
        Ok(file)
    }

    pub(super) fn check(
        &self,
        world: &dyn World,
        claims: &Understanding,
    ) -> Result<Checked, Refusal> {
        let calls: Vec<&Logged> = self.calls.iter().collect();
        let mut checked = Checked::default();
        for path in &claims.files_analyzed {
            if !checked.files.insert(self.seen_file(world, path, &calls)?) {
                checked.inconsistencies.push(format!("the file {path} is listed twice"));
            }
        }
        checked.add_symbols(world, &claims.symbols_identified)?;
        checked.add_entry_points(world, claims)?;
        checked.add_patterns(world, &claims.existing_patterns);
        Ok(checked)
    }

    /// The files that `evidence` claims, if it cites a logged call that returned them.
    pub(super) fn cited_files(
        &self,
        world: &dyn World,
        evidence: &Evidence,
        needs_hits: bool,
    ) -> Result<Vec<String>, Refusal> {
        let tool = evidence.tool.as_str();
        let target = evidence.target.trim();
        if !EXACT_TOOLS.contains(&tool) || target.is_empty() || evidence.result.trim().is_empty() {
            let why = "evidence needs a `target`, a `result` and one of `valid_tools`";
            let refusal = Refusal::new(why.to_owned(), search_for("find_references", target));
            let offered = EXACT_TOOLS.into_iter().filter(|name| self.offer.has_tool(name));
            return Err(refusal.with("valid_tools", offered.collect()));
        }
        let mut calls: Vec<&Logged> = self
            .calls
            .iter()
            .filter(|logged| logged.tool == tool && logged.is_about(target))
            .collect();
        calls.retain(|logged| match logged.status {
            CallStatus::Found => true,
            CallStatus::NoMatch => !needs_hits,
            CallStatus::Error => false,
        });
        if calls.is_empty() {
            let hits = if needs_hits { " and found something" } else { "" };
            let why = format!("no call of {tool} in this session was given `{target}`{hits}");
            let tool = if self.offer.has_tool(tool) { tool } else { "find_references" };
            return Err(Refusal::new(why, search_for(tool, target)));
        }
        let files = evidence.files.iter().map(|path| self.seen_file(world, path, &calls));
        files.collect::<Result<_, _>>().map_err(|mut refusal: Refusal| {
            refusal.message += " for this evidence; cite only its own files";
            refusal
        })
    }
}

impl Logged {
    fn is_about(&self, target: &str) -> bool {
        let mut given = self.params.values().filter_map(Value::as_str);
        self.shown.defined.contains(target)
            || given.any(|text| text.len() > 1 && source::words(text, target).next().is_some())
    }
}

/// The call that would be evidence about `target`, of `tool` if that takes a name.
fn search_for(tool: &str, target: &str) -> String {
    match tool {
        "find_definitions" | "impact" => call(tool, json!({ "symbol": target })),
        "search_text" => call(tool, json!({ "pattern": target })),
        _ => call("find_references", json!({ "symbol": target })),
    }
}
