//! The tools that answer from the call graph in one call.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::{Arguments, Call, Group, Reply, Run, Tool, tool};
use crate::analysis::Names;
use crate::analysis::impact::DEFAULT_DEPTH;
use crate::error::{Error, Result};
use crate::query::{Argument, Query, naming};
use crate::reach::Depths;
use crate::render::explore::{Budget, DEFAULT_TOKENS};
use crate::render::impact::Limits;
use crate::render::size::MaxChars;
use crate::render::{self, Format};
use crate::store::{Table, Value};

const MAX_DEPTH: u32 = 5;
const DEFAULT_SITES: usize = 150;
/// Tests and mentions get one line for this many of `max_sites`, and at least `MIN_ASIDES`.
const SITES_PER_ASIDE: usize = 30;
const MIN_ASIDES: usize = 3;
const DEFAULT_ROWS: usize = 100;

pub fn tools() -> Vec<Tool> {
    vec![
        tool::<Explore>("explore", Group::Graph),
        tool::<Impact>("impact", Group::Graph),
        tool::<Datalog>("datalog", Group::Graph),
    ]
}

/// Use this before grep or reading files. For symbol names, a question, an issue or a stack trace, it gives
/// the definitions with numbered source, their callers, callees and tests, and the call paths
/// between them. `what is this repository` gives an overview.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Explore {
    /// Such as `Cart.total checkout`, `path/file.py:save`, or `where are passwords checked`
    query: String,
    /// Default 2000
    max_tokens: Option<usize>,
}

impl Run for Explore {
    fn run(self, call: &Call) -> Result<Reply> {
        let budget = Budget::of_tokens(self.max_tokens.unwrap_or(DEFAULT_TOKENS))?;
        let has_own_limit = self.max_tokens.is_some_and(|tokens| tokens > DEFAULT_TOKENS);
        let reply = |text| Ok(Reply { has_own_limit, ..Reply::text(text) });
        let analysis = call.now()?;
        if analysis.asks_for_overview(&self.query)? {
            let overview = analysis.overview("")?;
            let listing = render::overview::text(&overview, budget);
            for file in &listing.files {
                call.shows(file);
            }
            return reply(listing.text);
        }
        let exploration = analysis.explore(&self.query)?;
        let listing = render::explore::text(&exploration, budget);
        for file in &listing.files {
            call.shows(file);
        }
        for subject in &exploration.subjects {
            if !listing.files.contains(subject.named.file.as_str()) {
                continue;
            }
            let name = naming::last_part(&subject.named.qualified);
            call.shows_definition(name);
            if !subject.callers.is_empty() || !subject.tests.is_empty() {
                call.shows_uses(name);
            }
        }
        reply(listing.text)
    }
}

/// Who calls or uses some symbols, and what a change to them touches: each site with path:line, its
/// text and its route, and the tests to run. It ends with `complete`, and then grep would add nothing,
/// or names the `uncertain` lines. Without `symbol`, the impact of the uncommitted changes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Impact {
    /// `name`, `Class.name`, `path:Class.name`, `path:line` or `GET /route`; several with commas between them
    #[serde(default, alias = "symbols", deserialize_with = "names")]
    #[schemars(with = "Option<String>")]
    symbol: Option<String>,
    /// A git ref to count changes from; default HEAD
    since: Option<String>,
    /// Hops, 1-5; default 2. 1 gives the direct callers
    depth: Option<u32>,
    /// Default 150
    max_sites: Option<usize>,
    /// A listed test: gives the chain that selects it
    why: Option<String>,
}

impl Run for Impact {
    fn run(self, call: &Call) -> Result<Reply> {
        let depth = self.depth.unwrap_or(DEFAULT_DEPTH);
        let symbol = filled(&self.symbol);
        let since = filled(&self.since);
        if !(1..=MAX_DEPTH).contains(&depth) || (symbol.is_some() && since.is_some()) {
            return Err(Error::Argument(format!(
                "give `symbol` or `since` but not both, and a `depth` from 1 to {MAX_DEPTH}"
            )));
        }
        let analysis = call.now_since(since)?;
        let Names { known, unknown } = analysis.sort_out(symbol.unwrap_or_default())?;
        let symbol = symbol.map(|_| known.as_str());
        if let Some(test) = filled(&self.why) {
            let chain = render::impact::chain(&analysis.why_selected(symbol, test)?);
            return Ok(after(&unknown, &chain));
        }
        let mut impact = analysis.impact(symbol, depth, Depths::OfResolved)?;
        analysis.add_ways_in(&mut impact)?;
        let sites = self.max_sites.unwrap_or(DEFAULT_SITES);
        let asides = (sites / SITES_PER_ASIDE).max(MIN_ASIDES);
        let listing = render::impact::text(&impact, Limits { sites, asides });
        for file in &listing.files {
            call.shows(file);
        }
        for changed in &impact.changed {
            call.shows_definition(naming::last_part(&changed.site.qualified));
        }
        for affected in &impact.affected {
            call.shows_uses(naming::last_part(&affected.route[0]));
        }
        Ok(after(&unknown, &listing.text))
    }
}

/// Models also send a list where the schema has names with commas between them.
fn names<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let names = match Value::deserialize(deserializer)? {
        list @ Value::Array(_) => Vec::<String>::deserialize(list).map(|names| names.join(",")),
        text => String::deserialize(text),
    };
    names.map(Some).map_err(serde::de::Error::custom)
}

/// The answer for the known names, after the errors for the `unknown` ones.
fn after(unknown: &[String], answer: &str) -> Reply {
    Reply::text(unknown.iter().flat_map(|error| [error, "\n"]).chain([answer]).collect())
}

/// Clients send an empty text for what they leave out.
fn filled(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}

/// Ask anything about the code in Datalog (CozoScript). `?[columns] := atoms` gives the answer; a comma
/// is "and". Name only the columns that you need:
///  *symbol{id, name, qualified, kind, file, line, end_line, signature, doc, parent, exported, is_test}
///  *call{caller, callee, file, line, text}
///  *call_site{site, caller, callee, name, receiver, certainty, external, file, line, text}
///  *reference{source, target, name, kind, file, line} *import{file, line, module, name, target_file, when}
///  *argument{site, position, keyword, text} *parameter{symbol, position, name, type, default}
///  *decorator{symbol, name}
///  *extends{sub, base} *overrides{method, base} *file{path, language, lines, is_test}
///  Kinds: function method class interface enum field variable constant.
///  caller, callee, source, target, parent, sub and base are symbol ids.
///  Rules: calls[a, b]; calls+[a, b] at any depth;
///  similar["text", id, score]; text_match["regex", file, line, id].
///  Also: not, or, helper rules, count(x) in a head, starts_with, str_includes, regex_matches, :order -x, :limit n.
///  Classes per file: ?[file, count(id)] := *symbol{id, file, kind: "class"}
///  Tests that reach save: param s: Symbol = "Cart.save" ?[file, name] := calls+[t, $s], *symbol{id: t, file, name, is_test: true}
///  Uncalled: ?[file, line, name] := *symbol{id, file, line, name, kind: "function"}, not calls[_, id]
///  Saved queries: ?[name, params, doc] := *rule{name, params, doc, is_listed: true}. More: codalog://schema, codalog://cookbook.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Datalog {
    query: Option<String>,
    /// Runs a saved one, such as callers, call-path, routes or dead-code
    name: Option<String>,
    /// Values for its parameters, such as {"symbol": "save,Cart.total"}
    #[serde(default)]
    params: Arguments,
    /// The git ref for *changed; default HEAD
    since: Option<String>,
    /// Default 100
    max_rows: Option<usize>,
}

impl Run for Datalog {
    fn run(self, call: &Call) -> Result<Reply> {
        let mut arguments =
            Vec::from_iter(self.params.into_iter().map(|(name, value)| match value {
                Value::String(text) => (name, Argument::Text(text)),
                value => (name, Argument::Value(value)),
            }));
        let analysis = call.now_since(self.since.as_deref())?;
        let query = match (&self.query, &self.name) {
            (Some(text), None) => &Query::parse("query", text)?,
            (None, Some(name)) => analysis.saved(name)?,
            _ => return Err(Error::Argument("give either `query` or `name`".to_owned())),
        };
        let unknown = analysis.take_unknown_names(query, &mut arguments)?;
        let mut report = analysis.ask(query, &arguments)?;
        if self.name.is_some() {
            report.table.remove("id");
        }
        let total = report.table.rows.len();
        let asked = total.min(self.max_rows.unwrap_or(DEFAULT_ROWS));
        report.table.rows.truncate(asked);
        let notes = Vec::from_iter(report.notes());
        let mut text = rows_that_fit(&mut report.table, call.toolbox.max_chars.beside(&notes))?;

        // A query can make up any value, so a file is shown only if it is real and was not given.
        let given = format!("{:?} {arguments:?}", self.query);
        for text in report.table.rows.iter().flatten().filter_map(Value::as_str) {
            if !given.contains(text) && analysis.has_file(text) {
                call.shows(text);
            }
        }
        text += &row_count(report.table.rows.len(), asked, total);
        text.extend(notes.iter().map(|note| format!("note: {note}\n")));
        Ok(after(&unknown, &text))
    }
}

/// Drops the last rows until the text of the others fits. The first row always stays.
fn rows_that_fit(table: &mut Table, limit: MaxChars) -> Result<String> {
    loop {
        let text = Format::Table.table(table)?;
        let size = text.chars().count();
        if size <= limit.room() || table.rows.len() <= 1 {
            return Ok(text);
        }
        table.rows.truncate((table.rows.len() * limit.room() / size).max(1));
    }
}

fn row_count(shown: usize, asked: usize, total: usize) -> String {
    match total {
        _ if shown < asked => format!(
            "{shown} of {total} rows fit; narrow the query, or go on with `:offset {shown}` in it\n"
        ),
        _ if shown < total => {
            format!("{shown} of {total} rows; narrow the query, or raise `max_rows`\n")
        }
        1 => "1 row\n".to_owned(),
        _ => format!("{total} rows\n"),
    }
}
