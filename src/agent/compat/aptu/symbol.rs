//! The tool that shows what calls a symbol and what it calls, who imports it, or where it is used.

use schemars::JsonSchema;
use serde::Deserialize;

use super::directory::changed_since;
use super::focus::{CHAINS_PER_PAGE, Focus};
use super::paging::Paging;
use crate::agent::compat::code_intel::uses::{self, Use};
use crate::agent::{Call, Reply, Run};
use crate::analysis::Analysis;
use crate::error::{Error, Result};
use crate::source::{self, Place, path};

const MAX_DEPTH: u32 = 3;
const MAX_CANDIDATES: usize = 20;
const MAX_SNIPPET_CHARS: usize = 80;

const NAMES: &str = "param prefix: String
    ?[name] := *symbol{name, file}, starts_with(file, $prefix)
    ?[name] := *call_site{name, file, callee: null}, starts_with(file, $prefix)";
const IMPORTS: &str = "param symbol: String
    ?[file, min(line)] := *import{file, line, module, name}, module == $symbol || name == $symbol";

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    #[default]
    CallGraph,
    ImportLookup,
    DefUse,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Matching {
    Exact,
    Insensitive,
    Prefix,
    Contains,
}

/// A symbol's callers and callees under a directory, with path:line. `import_lookup` finds the files
/// that import a module; `def_use` adds where a variable is written and read.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AnalyzeSymbol {
    /// A directory
    path: String,
    symbol: String,
    mode: Option<Mode>,
    match_mode: Option<Matching>,
    /// Hops each way, 0-3; default 1
    max_depth: Option<u32>,
    /// Callers are only the Rust types that implement this trait
    impl_only: Option<bool>,
    git_ref: Option<String>,
    summary: Option<bool>,
    cursor: Option<String>,
}

impl Run for AnalyzeSymbol {
    fn run(self, call: &Call) -> Result<Reply> {
        let mode = self.mode.unwrap_or_default();
        let depth = self.max_depth.unwrap_or(1);
        let refusal = match mode {
            _ if self.symbol.trim().is_empty() || self.path.trim().is_empty() => {
                "`symbol` and `path` must not be blank"
            }
            _ if depth > MAX_DEPTH => "`max_depth` is 3 at most",
            Mode::ImportLookup
                if self.match_mode.is_some()
                    || self.max_depth.is_some()
                    || self.impl_only.is_some() =>
            {
                "import_lookup takes no `match_mode`, `max_depth` or `impl_only`"
            }
            _ => "",
        };
        if !refusal.is_empty() {
            return Err(Error::Argument(refusal.to_owned()));
        }
        let paging = Paging::new(self.summary, self.cursor.as_deref())?;
        let place = call.bounds.folder(&self.path)?;
        let moment = call.now_at(&place)?;
        let is_changed = changed_since(&place, self.git_ref.as_deref())?;
        let is_in = |file: &str| place.holds(file) && is_changed(file);
        if mode == Mode::ImportLookup {
            let mut rows: Vec<(String, u32)> =
                moment.select(IMPORTS, &[("symbol", self.symbol.as_str().into())])?;
            rows.retain(|(file, _)| is_in(file));
            rows.iter().for_each(|(file, _)| call.shows(&place.spell(file)));
            let head = format!(
                "IMPORT_LOOKUP: {}\nROOT: {}\nMATCHES: {}\n",
                self.symbol,
                place.shown(),
                rows.len()
            );
            let lines = rows.iter().map(|(file, line)| format!("  {}:{line}\n", place.spell(file)));
            return paging.reply(|| head.clone() + &*String::from_iter(lines), || head.clone());
        }
        let name = self.settled_name(&moment, &place)?;
        let mut focus = Focus::new(&moment, &place, name, depth, &is_in)?;
        let mut preface = String::from_iter(
            (depth == MAX_DEPTH).then_some("WARNING: at depth 3 the answer can be very large.\n"),
        );
        if self.impl_only == Some(true) {
            preface += &focus.keep_implementers(&moment, &is_in)?;
        }
        let uses =
            (mode == Mode::DefUse).then(|| uses(call, &place, &focus.name, &is_in)).transpose()?;
        if focus.definitions.is_empty()
            && focus.links.is_empty()
            && uses.as_ref().is_none_or(|(_, rows)| rows.is_empty())
        {
            return Err(no_match(&self.symbol, &place));
        }
        focus.files().keys().for_each(|file| call.shows(file));
        focus.definitions.iter().take(1).for_each(|_| call.shows_definition(&focus.name));
        focus.links.iter().take(1).for_each(|_| call.shows_uses(&focus.name));
        let compact = || {
            format!(
                "{preface}{}{}",
                focus.compact(),
                uses.as_ref().map_or("", |(totals, _)| totals)
            )
        };
        paging.reply(|| preface.clone() + focus.full(&paging, uses.clone()).as_str(), compact)
    }
}

fn no_match(symbol: &str, place: &Place) -> Error {
    let help = "try `match_mode` insensitive, prefix or contains";
    Error::Argument(format!("nothing under {} matches `{symbol}`\nhelp: {help}", place.shown()))
}

impl AnalyzeSymbol {
    /// The one name that a loose match means.
    fn settled_name(&self, moment: &Analysis, place: &Place) -> Result<String> {
        let fits: fn(&str, &str) -> bool = match self.match_mode {
            None | Some(Matching::Exact) => return Ok(self.symbol.trim().to_owned()),
            Some(Matching::Insensitive) => |name, typed| name == typed,
            Some(Matching::Prefix) => |name, typed| name.starts_with(typed),
            Some(Matching::Contains) => |name, typed| name.contains(typed),
        };
        let names: Vec<(String,)> =
            moment.select(NAMES, &[("prefix", path::prefix(&place.relative).as_str().into())])?;
        let typed = self.symbol.trim().to_lowercase();
        let names: Vec<String> = names
            .into_iter()
            .map(|(name,)| name)
            .filter(|name| fits(&name.to_lowercase(), &typed))
            .collect();
        match names.len() {
            0 => Err(no_match(&self.symbol, place)),
            1 => Ok(names.concat()),
            count => Err(Error::Argument(format!(
                "`{}` matches {count} names: {} ({} more)\n\
                 help: give one of them, with `match_mode` exact",
                self.symbol,
                names[..count.min(MAX_CANDIDATES)].join(", "),
                count.saturating_sub(MAX_CANDIDATES)
            ))),
        }
    }
}

/// The line of totals, and a row for each site with the writes first.
fn uses(
    call: &Call,
    place: &Place,
    name: &str,
    is_in: &dyn Fn(&str) -> bool,
) -> Result<(String, Vec<String>)> {
    let mut sites = uses::find(call, place, name, None)?;
    sites.retain(|Use { file, at, .. }| is_in(file) && (at.is_write || at.is_read));
    sites.sort_by_key(|site| !site.at.is_write);
    let total = sites.len();
    let writes = sites.iter().filter(|site| site.at.is_write).count();
    let rows = sites.iter().enumerate().map(|(position, Use { file, at, text })| {
        call.shows(&place.spell(file));
        let starts_group = position == 0 || position == writes || position % CHAINS_PER_PAGE == 0;
        let group = match (starts_group, at.is_write) {
            (false, _) => "",
            (true, true) => "  WRITES\n",
            (true, false) => "  READS\n",
        };
        let scope = if at.scope.is_empty() {
            crate::index::MODULE_NAME.to_owned()
        } else {
            format!("{}()", at.scope)
        };
        let tag = if at.is_write && at.is_read { " [write_read]" } else { "" };
        format!(
            "{group}    {}:{}  {scope}  {}{tag}\n",
            place.spell(file),
            at.line,
            source::clipped(text, MAX_SNIPPET_CHARS)
        )
    });
    Ok((
        format!(
            "DEF-USE SITES  {name}  ({total} total: {writes} writes, {} reads)\n",
            total - writes
        ),
        rows.collect(),
    ))
}
