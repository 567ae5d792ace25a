//! Holds what an agent claims against the project, and against the calls that it really made.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::machine::{REJECTED_BELOW, Refusal};
use super::{Logged, Risk, Session};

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
/// Those that show where something is, but not what it does.
const LISTING_TOOLS: [&str; 3] = ["find_definitions", "get_symbols", "analyze_module"];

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
    /// How many symbols there are to claim, and how many files.
    fn size(&self) -> (usize, usize);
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
pub(super) struct Checked {
    pub symbols: Vec<Definition>,
    pub files: BTreeSet<String>,
    entry_points: usize,
    inconsistencies: Vec<String>,
}

pub(super) fn call(tool: &str, arguments: Value) -> String {
    format!("{tool} {arguments}")
}

impl Session {
    /// Of a name's definitions, one in the explored files is the one that is meant.
    pub(super) fn definition(
        &self,
        world: &dyn World,
        name: &str,
        files: &BTreeSet<String>,
    ) -> Result<Definition, Refusal> {
        let name = name.split('(').next().unwrap_or(name).trim();
        let found = world
            .definitions(name)
            .into_iter()
            .min_by_key(|definition| !files.contains(&definition.file));
        found.ok_or_else(|| {
            Refusal::new(
                format!("no symbol is named `{name}`; leave it out, or find its real name"),
                call("find_definitions", json!({ "symbol": name })),
            )
        })
    }

    fn seen_file(world: &dyn World, path: &str, calls: &[&Logged]) -> Result<String, Refusal> {
        let absent = || {
            Refusal::new(
                format!("the project has no file {path}"),
                call("find_definitions", json!({ "symbol": "…" })),
            )
        };
        let file = world.file(path).ok_or_else(absent)?;
        match calls.iter().any(|logged| logged.shown.files.contains(&file)) {
            true => Ok(file),
            false => Err(Refusal::new(
                format!("no call has returned {file}"),
                call("analyze_file", json!({ "path": file })),
            )),
        }
    }

    pub(super) fn check(
        &self,
        world: &dyn World,
        claims: &Understanding,
    ) -> Result<Checked, Refusal> {
        let calls: Vec<&Logged> = self.calls.iter().collect();
        let (mut files, mut symbols, mut inconsistencies) =
            (BTreeSet::new(), Vec::<Definition>::new(), Vec::new());
        for path in &claims.files_analyzed {
            let is_new = files.insert(Self::seen_file(world, path, &calls)?);
            inconsistencies.extend((!is_new).then(|| format!("the file {path} is listed twice")));
        }
        for name in &claims.symbols_identified {
            let definition = self.definition(world, name, &files)?;
            match symbols.iter().any(|other| other.is(&definition)) {
                true => inconsistencies.push(format!("the symbol {name} is listed twice")),
                false => symbols.push(definition),
            }
        }
        let mut entry_points = BTreeSet::new();
        for entry in &claims.entry_points {
            let (definition, base) = (
                self.definition(world, entry, &files)?,
                entry.split(['.', '(']).next().unwrap_or(entry),
            );
            let is_listed = symbols.iter().any(|symbol| symbol.is(&definition))
                || claims
                    .symbols_identified
                    .iter()
                    .any(|symbol| symbol.contains(base) || base.contains(symbol.as_str()));
            inconsistencies.extend(
                (!is_listed).then(|| format!("the entry point {entry} is not among the symbols")),
            );
            entry_points.insert(definition.label());
        }
        let has_bare_patterns =
            !claims.existing_patterns.is_empty() && files.is_empty() && world.size().1 > 0;
        inconsistencies
            .extend(has_bare_patterns.then(|| "there are patterns, but no files".to_owned()));
        Ok(Checked { symbols, files, entry_points: entry_points.len(), inconsistencies })
    }

    /// A session that has not been framed is as risky as one whose frame is empty.
    pub fn risk(&self) -> Risk {
        self.state.risk.max(self.state.frame.clone().unwrap_or_default().risk(self.state.intent))
    }

    /// The symbols, entry points, files and patterns that it takes. No more is asked for than the
    /// project has, or than it has on the subject, so that nobody needs to pad a list.
    pub fn quota(&self, world: &dyn World) -> [usize; 4] {
        let [symbols, entry_points, files, patterns] = match self.risk() {
            _ if !self.state.intent.writes() => [1, 0, 1, 0],
            Risk::High => [5, 2, 4, 2],
            _ => [3, 1, 2, 1],
        };
        let (mut available, mut all_files) = world.size();
        if let Some(related) = world.related(self.state.subject()) {
            available = available.min(related.len().max(1));
            all_files = all_files
                .min(BTreeSet::from_iter(related.iter().map(|symbol| &symbol.file)).len().max(1));
        }
        [
            available.min(symbols),
            available.min(entry_points),
            all_files.min(files),
            all_files.min(patterns),
        ]
    }

    pub(super) fn shortfall(&self, world: &dyn World, counts: [usize; 4]) -> Vec<String> {
        let fields = ["symbols_identified", "entry_points", "files_analyzed", "existing_patterns"]
            .into_iter()
            .zip(counts);
        let short = fields.zip(self.quota(world)).filter(|((_, have), need)| have < need);
        short.map(|((field, have), need)| format!("{field}: {have}/{need}")).collect()
    }

    /// The calls that have yet to find one of `symbols`. Nothing can find uses where there are none.
    pub(super) fn lookups_lacking(
        &self,
        world: &dyn World,
        symbols: &[Definition],
    ) -> Vec<(&'static str, String)> {
        let used: Vec<&Definition> = symbols.iter().filter(|symbol| symbol.is_used).collect();
        let has = |names: fn(&Logged) -> &BTreeSet<String>| {
            self.calls
                .iter()
                .any(|logged| symbols.iter().any(|symbol| names(logged).contains(&symbol.name)))
        };
        let example =
            used.first().copied().or(symbols.first()).map_or("…", |symbol| &symbol.name);
        let lacks = [
            ("find_definitions", world.size().0 > 0 && !has(|logged| &logged.shown.defined)),
            (
                "find_references",
                (!used.is_empty() || (symbols.is_empty() && world.size().0 > 0))
                    && !has(|logged| &logged.shown.used),
            ),
        ];
        lacks
            .into_iter()
            .filter(|(_, lacks)| *lacks)
            .map(|(tool, _)| (tool, call(tool, json!({ "symbol": example }))))
            .collect()
    }

    /// What an understanding lacks, in the words of the spec.
    pub(super) fn requirements(
        &self,
        world: &dyn World,
        claims: &Understanding,
        checked: &Checked,
    ) -> Vec<String> {
        let patterns = BTreeSet::from_iter(
            claims
                .existing_patterns
                .iter()
                .map(|pattern| pattern.trim())
                .filter(|pattern| !pattern.is_empty()),
        );
        let mut missing = self.shortfall(
            world,
            [checked.symbols.len(), checked.entry_points, checked.files.len(), patterns.len()],
        );
        let tools: Vec<&str> = self
            .lookups_lacking(world, &checked.symbols)
            .into_iter()
            .map(|(tool, _)| tool)
            .collect();
        missing.extend(
            (!tools.is_empty()).then(|| format!("required_tools: missing {}", tools.join(", "))),
        );
        for (slot, from) in [("target_feature", Risk::Medium), ("observed_issue", Risk::High)] {
            let is_filled =
                self.state.frame.as_ref().is_some_and(|frame| frame.get(slot).is_some());
            let is_evidence = |logged: &Logged| {
                let tells = EXACT_TOOLS.contains(&&*logged.tool)
                    && (from == Risk::Medium || !LISTING_TOOLS.contains(&&*logged.tool));
                tells && !logged.shown.files.is_disjoint(&checked.files)
            };
            let is_due = is_filled
                && self.state.intent.writes()
                && self.risk() >= from
                && world.size().1 > 0;
            missing.extend(
                (is_due && !self.calls.iter().any(is_evidence))
                    .then(|| format!("slot_evidence: {slot} not evidenced")),
            );
        }
        missing.extend(checked.inconsistencies.iter().map(|fault| format!("consistency: {fault}")));
        missing.extend(self.irrelevance(world, &checked.symbols, &checked.files));
        missing
    }

    /// Unless the project has nothing on the subject, an explored file must hold a symbol about it.
    pub(super) fn irrelevance(
        &self,
        world: &dyn World,
        symbols: &[Definition],
        files: &BTreeSet<String>,
    ) -> Option<String> {
        let subject = self.state.subject();
        let is_due = self.state.intent.writes() || self.state.feature().is_some();
        let relates = |symbol: &Definition| {
            files.contains(&symbol.file)
                && world.similarity(subject, symbol).is_none_or(|value| value >= REJECTED_BELOW)
        };
        let lacks = is_due
            && !symbols.iter().any(relates)
            && world.related(subject).is_some_and(|related| !related.is_empty());
        lacks.then(|| {
            format!(
                "nl_symbol_mapping: no listed symbol in the listed files relates to `{subject}`"
            )
        })
    }

    /// The logged calls that `evidence` cites, and the files that it claims from them.
    pub(super) fn cited(
        &self,
        world: &dyn World,
        evidence: &Evidence,
        needs_hits: bool,
    ) -> Result<(Vec<&Logged>, Vec<String>), Refusal> {
        let Evidence { tool, target, result, files } = evidence;
        let (target, example) =
            (target.trim(), call("find_references", json!({ "symbol": target })));
        if !EXACT_TOOLS.contains(&&**tool) || target.is_empty() || result.trim().is_empty() {
            let why = "evidence needs a `target`, a `result` and one of `valid_tools`";
            return Err(
                Refusal::new(why.to_owned(), example).with("valid_tools", json!(EXACT_TOOLS))
            );
        }
        let is_cited = |logged: &&Logged| {
            let mut given = logged.params.values().filter_map(Value::as_str);
            let is_about = given.any(|value| {
                value.len() > 1 && crate::source::words(value, target).next().is_some()
            }) || logged.shown.defined.contains(target);
            logged.tool == *tool
                && is_about
                && (logged.status == "found" || (logged.status == "no_match" && !needs_hits))
        };
        let calls: Vec<&Logged> = self.calls.iter().filter(is_cited).collect();
        if calls.is_empty() {
            let hits = if needs_hits { " and found something" } else { "" };
            let next = match &**tool {
                "find_definitions" | "find_references" | "impact" => {
                    call(tool, json!({ "symbol": target }))
                }
                "search_text" => call(tool, json!({ "pattern": target })),
                _ => example,
            };
            return Err(Refusal::new(
                format!("no call of {tool} in this session was given `{target}`{hits}"),
                next,
            ));
        }
        let files =
            files.iter().map(|path| Self::seen_file(world, path, &calls)).collect::<Result<_, _>>();
        let elsewhere = |refusal: Refusal| Refusal {
            message: format!("{} for this evidence; cite only its own files", refusal.message),
            ..refusal
        };
        Ok((calls.clone(), files.map_err(elsewhere)?))
    }
}
