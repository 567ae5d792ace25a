//! The tools that answer from the call graph in one call.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, Call, Group, MAX_CHARS, Reply, Run, Tool, tool};
use crate::analysis::impact::Topic;
use crate::error::{Error, Result};
use crate::query::{Argument, Query, naming};
use crate::render::impact::Limits;
use crate::render::{self, Format};

pub const DEFAULT_TOKENS: usize = 2000;
const MIN_TOKENS: usize = 100;
pub const DEFAULT_DEPTH: u32 = 2;
const MAX_DEPTH: u32 = 5;
const DEFAULT_SITES: usize = 150;
const DEFAULT_ROWS: usize = 100;

pub fn tools() -> Vec<Tool> {
    vec![
        tool::<Explore>("explore", Group::Graph),
        tool::<Impact>("impact", Group::Graph),
        tool::<Datalog>("datalog", Group::Graph),
    ]
}

/// Use this before grep or reading files. For symbol names, or a question in any language, it gives
/// the definitions with numbered source, their callers, callees and tests, and the call paths
/// between them.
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
        let tokens = self.max_tokens.unwrap_or(DEFAULT_TOKENS);
        if tokens < MIN_TOKENS {
            return Err(Error::Argument(format!("`max_tokens` is {MIN_TOKENS} at least")));
        }
        let exploration = call.now()?.explore(&self.query)?;
        let (text, files) = render::explore::text(&exploration, tokens);
        files.iter().for_each(|file| call.shows(file));
        for subject in
            exploration.subjects.iter().filter(|subject| files.contains(&*subject.named.file))
        {
            call.shows_definition(naming::last_part(&subject.named.qualified));
            subject
                .callers
                .iter()
                .chain(&subject.tests)
                .take(1)
                .for_each(|_| call.shows_uses(naming::last_part(&subject.named.qualified)));
        }
        Ok(Reply::text(text))
    }
}

/// Who calls or uses a symbol, and what a change to it touches: each site with path:line, its text
/// and its route, and the tests to run. Every call of that name is accounted for (here, elsewhere or
/// doubtful), so no grep is needed after it. Without `symbol`, the impact of the uncommitted changes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Impact {
    /// `name`, `Class.name`, `path:Class.name` or `path:line`
    symbol: Option<String>,
    /// A git ref to count changes from; default HEAD
    since: Option<String>,
    /// Hops, 1-5; default 2
    depth: Option<u32>,
    /// Default 150
    max_sites: Option<usize>,
    /// A listed test: gives the chain that selects it
    why: Option<String>,
}

impl Run for Impact {
    fn run(self, call: &Call) -> Result<Reply> {
        let depth = self.depth.unwrap_or(DEFAULT_DEPTH);
        let [symbol, since] =
            [self.symbol, self.since].map(|text| text.filter(|text| !text.is_empty()));
        if !(1..=MAX_DEPTH).contains(&depth) || (symbol.is_some() && since.is_some()) {
            return Err(Error::Argument(format!(
                "give `symbol` or `since` but not both, and a `depth` from 1 to {MAX_DEPTH}"
            )));
        }
        let moment = call.now_since(since.as_deref())?;
        if let Some(test) = self.why.filter(|test| !test.is_empty()) {
            return Ok(Reply::text(render::impact::chain(
                &moment.why_selected(symbol.as_deref(), &test)?,
            )));
        }
        let impact = moment.impact(symbol.as_deref(), depth)?;
        let sites = self.max_sites.unwrap_or(DEFAULT_SITES);
        let (text, files) =
            render::impact::text(&impact, Limits { sites, asides: (sites / 30).max(3) });
        files.iter().for_each(|file| call.shows(file));
        impact
            .about(Topic::Changed)
            .for_each(|entry| call.shows_definition(naming::last_part(&entry.qualified)));
        impact
            .about(Topic::Affected)
            .for_each(|entry| call.shows_uses(naming::last_part(&entry.route[0])));
        Ok(Reply::text(text))
    }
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
///  Saved queries: ?[name, params, doc] := *rule{name, params, doc}. More: codalog://schema, codalog://cookbook.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Datalog {
    query: Option<String>,
    /// A saved query, in place of `query`
    name: Option<String>,
    /// Values for its parameters
    #[serde(default)]
    params: Arguments,
    /// The git ref for *changed; default HEAD
    since: Option<String>,
    /// Default 100
    max_rows: Option<usize>,
}

impl Run for Datalog {
    fn run(self, call: &Call) -> Result<Reply> {
        let argument = |(name, value): (String, serde_json::Value)| {
            (name, value.as_str().map_or(Argument::Value(value.clone()), Argument::from))
        };
        let arguments = Vec::from_iter(self.params.into_iter().map(argument));
        let moment = call.now_since(self.since.as_deref())?;
        let given = format!("{:?} {arguments:?}", self.query);
        let mut report = match (self.query, self.name) {
            (Some(text), None) => moment.ask(&Query::parse("query", &text)?, &arguments)?,
            (None, Some(name)) => moment.run(&name, &arguments).map(|mut report| {
                report.table.remove("id");
                report
            })?,
            _ => return Err(Error::Argument("give either `query` or `name`".to_owned())),
        };
        let total = report.table.rows.len();
        let mut size = 0;
        let fits = |row: &&Vec<serde_json::Value>| {
            size += row.iter().map(|value| value.to_string().len()).sum::<usize>();
            size < MAX_CHARS
        };
        let shown = report
            .table
            .rows
            .iter()
            .take(self.max_rows.unwrap_or(DEFAULT_ROWS))
            .take_while(fits)
            .count();
        report.table.rows.truncate(shown);
        // A query can make up any value, so a file is shown only if it is real and was not given.
        let texts = report.table.rows.iter().flatten().filter_map(|value| value.as_str());
        texts
            .filter(|text| !given.contains(text) && moment.has_file(text))
            .for_each(|file| call.shows(file));
        let mut text = Format::Table.table(&report.table)?;
        text += &if shown < total {
            format!("{shown} of {total} rows; narrow the query, or raise `max_rows`\n")
        } else {
            format!("{total} {}\n", if total == 1 { "row" } else { "rows" })
        };
        text.extend(report.notes().map(|note| format!("note: {note}\n")));
        Ok(Reply::text(text))
    }
}
