//! The tool that shows what calls a symbol and what it calls, who imports it, or where it is used.

use schemars::JsonSchema;
use serde::Deserialize;

use super::paging::{Cursor, List, Paging};
use crate::agent::{Call, Reply, Run};
use crate::analysis::Analysis;
use crate::analysis::area::Area;
use crate::analysis::call_tree::{CallTree, Side};
use crate::analysis::grep::FileTypes;
use crate::error::{Error, Result};
use crate::render::call_tree::{CallTreeText, DefUseText, section};
use crate::render::outline::ordinals;
use crate::source::Place;

const MAX_DEPTH: u32 = 3;
const MAX_CANDIDATES: usize = 20;
const ENTRIES_PER_PAGE: usize = 20;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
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
        if let Some(why) = self.fault() {
            return Err(Error::Argument(why.to_owned()));
        }
        let paging = Paging::new(self.summary, self.cursor.as_deref())?;
        let area = Area::new(call.bounds.folder(&self.path)?, self.git_ref.as_deref())?;
        let analysis = call.now_at(&area.place)?;
        if self.mode == Some(Mode::ImportLookup) {
            self.import_lookup(call, &analysis, &area, &paging)
        } else {
            self.call_graph(call, &analysis, &area, &paging)
        }
    }
}

impl AnalyzeSymbol {
    fn fault(&self) -> Option<&'static str> {
        let has_graph_options =
            self.match_mode.is_some() || self.max_depth.is_some() || self.impl_only.is_some();
        if self.symbol.trim().is_empty() || self.path.trim().is_empty() {
            Some("`symbol` and `path` must not be blank")
        } else if self.max_depth > Some(MAX_DEPTH) {
            Some("`max_depth` is 3 at most")
        } else if self.mode == Some(Mode::ImportLookup) && has_graph_options {
            Some("import_lookup takes no `match_mode`, `max_depth` or `impl_only`")
        } else {
            None
        }
    }

    fn import_lookup(
        &self,
        call: &Call,
        analysis: &Analysis,
        area: &Area,
        paging: &Paging,
    ) -> Result<Reply> {
        let imports = analysis.first_imports(area, &self.symbol)?;
        let head = format!(
            "IMPORT_LOOKUP: {}\nROOT: {}\nMATCHES: {}\n",
            self.symbol,
            area.place.shown(),
            imports.len()
        );
        let mut full = head.clone();
        for (file, line) in imports {
            let file = area.place.spell(&file);
            call.shows(&file);
            full += &format!("  {file}:{line}\n");
        }
        paging.reply(|| full, || head)
    }

    fn call_graph(
        &self,
        call: &Call,
        analysis: &Analysis,
        area: &Area,
        paging: &Paging,
    ) -> Result<Reply> {
        let place = &area.place;
        let name = self.settled_name(analysis, place)?;
        let mut tree = analysis.call_tree(area, name, self.max_depth.unwrap_or(1))?;
        let mut preface = String::new();
        if tree.depth == MAX_DEPTH {
            preface += "WARNING: at depth 3 the answer can be very large.\n";
        }
        if self.impl_only == Some(true) {
            preface += &keep_implementers(analysis, area, &mut tree)?;
        }
        let uses = match self.mode {
            Some(Mode::DefUse) => def_use(call, analysis, area, &tree.name)?,
            _ => DefUseText::default(),
        };
        if tree.definitions.is_empty() && !tree.has_links() && uses.rows.is_empty() {
            return Err(self.no_match(place));
        }
        note_shown(call, &tree, place);
        let text = CallTreeText { tree: &tree, place };
        paging.reply(
            || format!("{preface}{}", full(&text, &uses, paging)),
            || format!("{preface}{}{}", text.summary(), uses.totals),
        )
    }

    /// The one name that a loose match means.
    fn settled_name(&self, analysis: &Analysis, place: &Place) -> Result<String> {
        let fits: fn(&str, &str) -> bool = match self.match_mode {
            None | Some(Matching::Exact) => return Ok(self.symbol.trim().to_owned()),
            Some(Matching::Insensitive) => |name, typed| name == typed,
            Some(Matching::Prefix) => |name, typed| name.starts_with(typed),
            Some(Matching::Contains) => |name, typed| name.contains(typed),
        };
        let typed = self.symbol.trim().to_lowercase();
        let mut names = Vec::from_iter(analysis.names_at(place)?);
        names.retain(|name| fits(&name.to_lowercase(), &typed));
        match names.len() {
            0 => Err(self.no_match(place)),
            1 => Ok(names.remove(0)),
            count => Err(Error::Argument(format!(
                "`{}` matches {count} names: {} ({} more)\n\
                 help: give one of them, with `match_mode` exact",
                self.symbol,
                names[..count.min(MAX_CANDIDATES)].join(", "),
                count.saturating_sub(MAX_CANDIDATES)
            ))),
        }
    }

    fn no_match(&self, place: &Place) -> Error {
        Error::Argument(format!(
            "nothing under {} matches `{}`\nhelp: try `match_mode` insensitive, prefix or contains",
            place.shown(),
            self.symbol
        ))
    }
}

/// Gives the lines that tell of the filter.
fn keep_implementers(analysis: &Analysis, area: &Area, tree: &mut CallTree) -> Result<String> {
    if !analysis.languages_at(&area.place)?.values().any(|language| language.name == "rust") {
        let why = format!("`impl_only` is for Rust, and {} has no .rs file", area.place.shown());
        return Err(Error::Argument(why));
    }
    let before = tree.direct_branches(Side::Caller).len();
    tree.replace_callers(analysis.rust_implementers(area, tree)?);
    let shown = tree.direct_branches(Side::Caller).len();
    let mut text =
        format!("FILTER: impl_only=true ({shown} of {} callers shown)\n", before.max(shown));
    if shown == 0 {
        text += &format!("NOTE: no type implements a trait `{}` here.\n", tree.name);
    }
    Ok(text)
}

fn def_use(call: &Call, analysis: &Analysis, area: &Area, name: &str) -> Result<DefUseText> {
    let place = &area.place;
    let mut uses = analysis.occurrences(place, &FileTypes::default(), &call.bounds.screen, name)?;
    call.omits(place, &uses.redactions);
    uses.sites.retain(|site| area.holds(&site.file) && (site.at.is_write || site.at.is_read));
    for site in &uses.sites {
        call.shows(&place.spell(&site.file));
    }
    Ok(DefUseText::new(name, uses.sites, place, ENTRIES_PER_PAGE))
}

fn note_shown(call: &Call, tree: &CallTree, place: &Place) {
    for file in tree.files() {
        call.shows(&place.spell(file));
    }
    if !tree.definitions.is_empty() {
        call.shows_definition(&tree.name);
    }
    if tree.has_links() {
        call.shows_uses(&tree.name);
    }
}

/// One list of the answer. A cursor runs through the callers, the callees and then the sites.
struct Section<'a> {
    list: List,
    title: &'static str,
    entries: &'a [String],
}

/// The whole answer if each list fits on one page, or else a page of one list.
fn full(text: &CallTreeText, uses: &DefUseText, paging: &Paging) -> String {
    let callers = text.chains(Side::Caller);
    let callees = text.chains(Side::Callee);
    let sections = [
        Section { list: List::Callers, title: "CALLERS", entries: &callers },
        Section { list: List::Callees, title: "CALLEES", entries: &callees },
        Section { list: List::DefUse, title: "SITES", entries: &uses.rows },
    ];
    let is_long = sections.iter().any(|section| section.entries.len() > ENTRIES_PER_PAGE);
    if is_long || !paging.is_first_page() {
        return page(text, &sections, &uses.totals, paging);
    }
    [
        text.head(),
        section("CALLERS", &callers),
        text.test_callers(),
        section("CALLEES", &callees),
        text.files(),
        uses.totals.clone(),
        uses.rows.concat(),
        text.doubt(),
    ]
    .concat()
}

fn page(text: &CallTreeText, sections: &[Section], use_totals: &str, paging: &Paging) -> String {
    let asked = paging.cursor.map(|cursor| cursor.list);
    let current = sections
        .iter()
        .position(|section| Some(section.list) == asked)
        .or_else(|| sections.iter().position(|section| !section.entries.is_empty()))
        .unwrap_or(0);
    let Section { list, title, entries } = sections[current];
    let range = paging.range(entries.len(), ENTRIES_PER_PAGE);

    let mut page = if paging.is_first_page() { text.head() } else { text.counts() };
    let title = format!("{title} ({} of {})", ordinals(&range), entries.len());
    page += &section(&title, &entries[range.clone()]);
    for other in sections.iter().filter(|other| ![list, List::DefUse].contains(&other.list)) {
        page += &format!("{}: {}\n", other.title, other.entries.len());
    }
    page += &format!("{}{use_totals}{}", text.test_callers(), text.doubt());

    if range.end < entries.len() {
        page += &paging.link_to(Cursor { list, offset: range.end });
    } else if let Some(next) = sections[current + 1..].iter().find(|it| !it.entries.is_empty()) {
        page += &paging.link_to(Cursor { list: next.list, offset: 0 });
    }
    page
}
