//! The calls around one name, and their text.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::paging::Paging;
use crate::analysis::Analysis;
use crate::analysis::excerpts::Excerpts;
use crate::error::{Error, Result};
use crate::query::naming;
use crate::source::{Place, path};

pub const CHAINS_PER_PAGE: usize = 20;
const TOP: usize = 10;

const UNDEFINED: &str = "param name: String
    ?[far, name, file, line, is_test] := *call_site{name: $name, callee: null, caller: far, file, line},
        *symbol{id: far, qualified: name, is_test}";
const MENTIONS: &str = "param name: String
    ?[target, file, line] :=
        *reference{name: $name, kind: 'type', target, file, line}, ends_with(file, '.rs')";

/// A call or a mention, seen from the end that is nearer to the symbol.
#[derive(Clone, Deserialize)]
pub struct Link {
    direction: String,
    near: i64,
    far: i64,
    name: String,
    file: String,
    line: u32,
    is_test: bool,
}

/// One list of the answer, whose entries are paged.
struct Section {
    mode: &'static str,
    title: &'static str,
    entries: Vec<String>,
}

pub struct Focus<'a> {
    place: &'a Place,
    pub name: String,
    depth: u32,
    pub definitions: Vec<naming::Named>,
    /// By direction and nearer end. A name without a definition has the id 0.
    pub links: BTreeMap<(String, i64), Vec<Link>>,
    doubt: Option<String>,
}

impl<'a> Focus<'a> {
    pub fn new(
        moment: &Analysis,
        place: &'a Place,
        name: String,
        depth: u32,
        is_in: &dyn Fn(&str) -> bool,
    ) -> Result<Self> {
        let mut definitions = naming::find(moment.snapshot(), &name)?;
        if definitions.iter().any(|named| place.holds(&named.file)) {
            definitions.retain(|named| place.holds(&named.file));
        }
        let ids: Vec<i64> = definitions.iter().map(|named| named.id).collect();
        let report = moment
            .ask_saved("calls-around", &[("symbols", ids.into()), ("depth", depth.into())])?;
        let mut links: Vec<Link> = report.rows()?;
        if definitions.is_empty() && depth > 0 {
            let caller = |(far, name, file, line, is_test)| Link {
                direction: "caller".into(),
                near: 0,
                far,
                name,
                file,
                line,
                is_test,
            };
            links.extend(
                moment
                    .select(UNDEFINED, &[("name", name.as_str().into())])?
                    .into_iter()
                    .map(caller),
            );
        }
        let mut focus = Self {
            place,
            name,
            depth,
            definitions,
            links: BTreeMap::new(),
            doubt: report.doubt.describe(),
        };
        links.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        for link in links.into_iter().filter(|link| is_in(&link.file)) {
            focus.links.entry((link.direction.clone(), link.near)).or_default().push(link);
        }
        Ok(focus)
    }

    pub fn keep_implementers(
        &mut self,
        moment: &Analysis,
        is_in: &dyn Fn(&str) -> bool,
    ) -> Result<String> {
        let files = moment.snapshot().select("file", &[("language", "rust".into())], ["path"])?;
        if !files.iter().any(|[file]| file.as_str().is_some_and(|file| self.place.holds(file))) {
            return Err(Error::Argument(format!(
                "`impl_only` is for Rust, and {} has no .rs file",
                self.place.shown()
            )));
        }
        let before = self.first("caller").len();
        let ids = Vec::from_iter(self.definitions.iter().map(|named| named.id));
        self.links.retain(|(direction, _), _| direction != "caller");
        // Only the text has an `impl` of a library's trait, or for a library's type.
        let name = naming::last_part(&self.name);
        let header = Regex::new(&format!(
            r"\bimpl\b[^{{]*\b{}\b(<.*?>)?\s+for\s+(.+?)\s*(\{{|\bwhere\b|$)",
            regex::escape(name)
        ));
        let header = header.map_err(|why| Error::Argument(why.to_string()))?;
        let mut excerpts = Excerpts::new(moment.root());
        let rows: Vec<(Option<i64>, String, u32)> =
            moment.select(MENTIONS, &[("name", name.into())])?;
        for (far, (target, file, line)) in (1..).zip(rows) {
            let text = excerpts.joined(&file, line, line + 2);
            let own = excerpts.joined(&file, line, line).len();
            let found = header.captures(&text).filter(|found| {
                found.get_match().start() < own
                    && is_in(&file)
                    && target.is_none_or(|id| ids.contains(&id))
            });
            if let Some(found) = found {
                let link = Link {
                    direction: "caller".into(),
                    near: target.unwrap_or(0),
                    far,
                    name: found[2].to_owned(),
                    file,
                    line,
                    is_test: false,
                };
                self.links.entry((link.direction.clone(), link.near)).or_default().push(link);
            }
        }
        let shown = self.first("caller").len();
        let note = (shown == 0)
            .then(|| format!("NOTE: no type implements a trait `{}` here.\n", self.name));
        Ok(format!(
            "FILTER: impl_only=true ({shown} of {} callers shown)\n{}",
            before.max(shown),
            note.unwrap_or_default()
        ))
    }

    /// The links from `near`, those to one symbol together.
    fn grouped(&self, direction: &str, near: i64) -> Vec<Vec<&Link>> {
        let mut groups = Vec::<Vec<&Link>>::new();
        let mut positions = FxHashMap::default();
        for link in self.links.get(&(direction.to_owned(), near)).into_iter().flatten() {
            let position = *positions.entry((link.far, &link.name)).or_insert(groups.len());
            groups.resize_with(groups.len().max(position + 1), Vec::new);
            groups[position].push(link);
        }
        groups
    }

    /// The direct links of every definition.
    fn first(&self, direction: &str) -> Vec<Vec<&Link>> {
        let ids = self.definitions.iter().map(|named| named.id).chain([0]);
        ids.flat_map(|id| self.grouped(direction, id)).collect()
    }

    fn chain(&self, group: &[&Link], level: u32, seen: &mut FxHashSet<i64>) -> String {
        let link = group[0];
        let arrow = if link.direction == "caller" { "<-" } else { "->" };
        let namesake = self
            .definitions
            .iter()
            .find(|named| named.id == link.near)
            .filter(|_| self.definitions.len() > 1);
        let start = match namesake {
            _ if level > 1 => String::new(),
            Some(named) => format!("{}:{} ", self.place.spell(&named.file), named.qualified),
            None => format!("{} ", self.name),
        };
        let times = if group.len() > 1 { format!(" (x{})", group.len()) } else { String::new() };
        let lines: Vec<String> = group.iter().map(|link| link.line.to_string()).collect();
        let indent = "  ".repeat(level as usize);
        let file = self.place.spell(&link.file);
        let mut text =
            format!("{indent}{start}{arrow} {}{times}  {file}:{}\n", link.name, lines.join(","));
        if level < self.depth && !link.name.starts_with('<') && seen.insert(link.far) {
            text.extend(
                self.grouped(&link.direction, link.far)
                    .iter()
                    .map(|group| self.chain(group, level + 1, seen)),
            );
        }
        text
    }

    /// Whether each file of the answer is a test's.
    pub fn files(&self) -> BTreeMap<String, bool> {
        let files = self
            .definitions
            .iter()
            .map(|named| &named.file)
            .chain(self.links.values().flatten().map(|link| &link.file));
        files.map(|file| (self.place.spell(file), path::is_test(file))).collect()
    }

    fn focus_line(&self) -> String {
        let defs = self.definitions.len();
        let callers = self.first("caller").len();
        let callees = self.first("callee").len();
        format!("FOCUS: {} ({defs} defs, {callers} callers, {callees} callees)\n", self.name)
    }

    fn head(&self) -> String {
        let rows = self
            .definitions
            .iter()
            .map(|named| format!("  {}:{}\n", self.place.spell(&named.file), named.line));
        format!(
            "{}DEPTH: {}\nDEFINED:\n{}",
            self.focus_line(),
            self.depth,
            or(rows.collect(), "(not found)")
        )
    }

    fn tests(&self) -> String {
        let tests: Vec<&Link> =
            self.first("caller").iter().map(|group| group[0]).filter(|link| link.is_test).collect();
        let files: BTreeSet<String> =
            tests.iter().map(|link| self.place.spell(&link.file)).collect();
        let line = format!(
            "CALLERS (test): {} test functions (in {})\n",
            tests.len(),
            Vec::from_iter(files).join(", ")
        );
        if tests.is_empty() { String::new() } else { line }
    }

    pub fn full(&self, paging: &Paging, uses: Option<(String, Vec<String>)>) -> String {
        let section = |mode, title, direction| {
            let groups = self
                .first(direction)
                .into_iter()
                .filter(|group| direction == "callee" || !group[0].is_test);
            let entries = groups
                .map(|group| self.chain(&group, 1, &mut FxHashSet::from_iter([group[0].near])));
            Section { mode, title, entries: entries.collect() }
        };
        let (totals, sites) = uses.unwrap_or_default();
        let sections = [
            section("callers", "CALLERS", "caller"),
            section("callees", "CALLEES", "callee"),
            Section { mode: "def_use", title: "SITES", entries: sites },
        ];
        let doubt = self.doubt.as_ref().map(|doubt| format!("NOTE: {doubt}\n")).unwrap_or_default();
        if paging.cursor.is_none()
            && sections.iter().all(|section| section.entries.len() <= CHAINS_PER_PAGE)
        {
            let [callers, callees, sites] = sections.map(|section| section.entries.concat());
            let (tests, others): (Vec<_>, Vec<_>) =
                self.files().into_iter().partition(|(_, is_test)| *is_test);
            let mut files: String = others.iter().map(|(file, _)| format!("  {file}\n")).collect();
            files.extend(tests.first().map(|_| "  TEST FILES:\n"));
            files.extend(tests.iter().map(|(file, _)| format!("    {file}\n")));
            let [callers, callees, files] =
                [callers, callees, files].map(|rows| or(rows, "(none)"));
            return format!(
                "{}CALLERS:\n{callers}{}CALLEES:\n{callees}FILES:\n{files}{totals}{sites}{doubt}",
                self.head(),
                self.tests()
            );
        }
        let named = paging
            .cursor
            .as_ref()
            .and_then(|cursor| sections.iter().position(|section| section.mode == cursor.mode));
        let current =
            named.or(sections.iter().position(|section| !section.entries.is_empty())).unwrap_or(0);
        let Section { mode, title, entries } = &sections[current];
        let range = paging.range(entries.len(), CHAINS_PER_PAGE);
        let mut text = if paging.cursor.is_none() { self.head() } else { self.focus_line() };
        text += &format!(
            "{title} ({}-{} of {}):\n",
            range.end.min(range.start + 1),
            range.end,
            entries.len()
        );
        text += &or(entries[range.clone()].concat(), "(none)");
        let others = sections[..2].iter().filter(|other| other.mode != *mode);
        text.extend(others.map(|other| format!("{}: {}\n", other.title, other.entries.len())));
        text.extend([self.tests(), totals, doubt]);
        let later = sections[current + 1..].iter().find(|section| !section.entries.is_empty());
        let next = (range.end < entries.len())
            .then_some((*mode, range.end))
            .or(later.map(|section| (section.mode, 0)));
        text.extend(next.map(|(mode, offset)| paging.next(mode, offset)));
        text
    }

    pub fn compact(&self) -> String {
        let top = |direction| {
            let mut groups = self.first(direction);
            groups.retain(|group| direction == "callee" || !group[0].is_test);
            groups.sort_by_key(|group| Reverse(group.len()));
            let row = |group: &Vec<&Link>| {
                format!(
                    "  {} {}:{}\n",
                    group[0].name,
                    self.place.spell(&group[0].file),
                    group[0].line
                )
            };
            or(groups.iter().take(TOP).map(row).collect(), "(none)")
        };
        let head = self.head();
        let callers = top("caller");
        let tests = self.tests();
        let callees = top("callee");
        format!(
            "{head}CALLERS (top {TOP}):\n{callers}{tests}CALLEES (top {TOP}):\n\
             {callees}SUGGESTION: for all of them, set `summary` to false.\n"
        )
    }
}

fn or(rows: String, placeholder: &str) -> String {
    if rows.is_empty() { format!("  {placeholder}\n") } else { rows }
}
