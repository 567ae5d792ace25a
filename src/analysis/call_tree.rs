//! The calls that lead to a name and from it, as two trees. `calls-around.dl` does the traversal.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::Analysis;
use super::area::Area;
use super::excerpts::Excerpts;
use crate::error::{Error, Result};
use crate::query::naming::{self, Named};
use crate::store::Cell;

/// How many lines after the trait's name the header of an `impl` may go on for.
const IMPL_HEADER_LINES: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Caller,
    Callee,
}

/// A call or a mention, seen from the end that is nearer to the name.
#[derive(Deserialize)]
pub struct Link {
    #[serde(rename = "direction")]
    pub side: Side,
    /// None for a name that the project does not define.
    pub near: Option<i64>,
    /// None for the type of an `impl`.
    pub far: Option<i64>,
    /// That of the far end.
    pub name: String,
    pub file: String,
    pub line: u32,
    pub is_test: bool,
}

/// All the links between two symbols.
pub struct Branch<'a> {
    pub first: &'a Link,
    pub lines: Vec<u32>,
}

pub struct CallTree {
    pub name: String,
    pub depth: u32,
    pub definitions: Vec<Named>,
    /// What the links may lack.
    pub doubt: Option<String>,
    /// By side and nearer end, in the order of files and lines.
    links: BTreeMap<(Side, Option<i64>), Vec<Link>>,
}

impl CallTree {
    pub fn has_links(&self) -> bool {
        !self.links.is_empty()
    }

    /// The files of all definitions and links.
    pub fn files(&self) -> BTreeSet<&str> {
        let defining = self.definitions.iter().map(|named| &*named.file);
        defining.chain(self.links.values().flatten().map(|link| &*link.file)).collect()
    }

    /// Those that start at the name itself.
    pub fn direct_branches(&self, side: Side) -> Vec<Branch<'_>> {
        let ends = self.definitions.iter().map(|named| Some(named.id)).chain([None]);
        ends.flat_map(|near| self.branches(side, near)).collect()
    }

    pub fn branches(&self, side: Side, near: Option<i64>) -> Vec<Branch<'_>> {
        let mut branches = Vec::<Branch>::new();
        let mut positions = FxHashMap::default();
        for link in self.links.get(&(side, near)).into_iter().flatten() {
            let far_end = (link.far, &link.name, &link.file);
            let position = *positions.entry(far_end).or_insert(branches.len());
            match branches.get_mut(position) {
                Some(branch) => branch.lines.push(link.line),
                None => branches.push(Branch { first: link, lines: vec![link.line] }),
            }
        }
        branches
    }

    pub fn replace_callers(&mut self, callers: Vec<Link>) {
        self.links.retain(|(side, _), _| *side != Side::Caller);
        self.add(callers);
    }

    fn add(&mut self, mut links: Vec<Link>) {
        links.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        for link in links {
            self.links.entry((link.side, link.near)).or_default().push(link);
        }
    }
}

impl Analysis {
    /// The definitions in the area outrank their namesakes elsewhere.
    pub(crate) fn call_tree(&self, area: &Area, name: String, depth: u32) -> Result<CallTree> {
        let mut definitions = naming::find(self.snapshot(), &name)?;
        if definitions.iter().any(|named| area.place.holds(&named.file)) {
            definitions.retain(|named| area.place.holds(&named.file));
        }
        let ids: Vec<i64> = definitions.iter().map(|named| named.id).collect();
        let report =
            self.ask_saved("calls-around", &[("symbols", ids.into()), ("depth", depth.into())])?;
        let mut links: Vec<Link> = report.rows()?;
        if definitions.is_empty() && depth > 0 {
            links = self.calls_without_target(&name)?;
        }
        links.retain(|link| area.holds(&link.file));
        let doubt = report.doubt_note;
        let mut tree = CallTree { name, depth, definitions, doubt, links: BTreeMap::new() };
        tree.add(links);
        Ok(tree)
    }

    /// The sites of a name that has no symbol, and so no edge for a query to follow.
    fn calls_without_target(&self, name: &str) -> Result<Vec<Link>> {
        let snapshot = self.snapshot();
        let mut sites = BTreeSet::new();
        let known = [("name", name.into())];
        let columns = ["callee", "caller", "file", "line"];
        snapshot.scan("call_site", &known, columns, |[callee, caller, file, line]| {
            if callee == Cell::Null {
                sites.insert((caller.number(), file.text().to_owned(), line.number() as u32));
            }
        })?;
        let mut links = Vec::new();
        for (caller, file, line) in sites {
            let known = [("id", caller.into())];
            snapshot.scan("symbol", &known, ["qualified", "is_test"], |[qualified, is_test]| {
                links.push(Link {
                    side: Side::Caller,
                    near: None,
                    far: Some(caller),
                    name: qualified.text().to_owned(),
                    file: file.clone(),
                    line,
                    is_test: is_test.is_true(),
                });
            })?;
        }
        Ok(links)
    }

    /// The types of the Rust blocks `impl Name for Type`. No relation has those of a library's
    /// types, so the header is read at each place where the index has the trait's name.
    pub(crate) fn rust_implementers(&self, area: &Area, tree: &CallTree) -> Result<Vec<Link>> {
        let name = naming::last_part(&tree.name);
        let mut mentions = BTreeSet::new();
        let known = [("name", name.into()), ("kind", "type".into())];
        let columns = ["target", "file", "line"];
        self.snapshot().scan("reference", &known, columns, |[target, file, line]| {
            let target = (target != Cell::Null).then(|| target.number());
            let is_meant =
                target.is_none_or(|id| tree.definitions.iter().any(|named| named.id == id));
            if is_meant && file.text().ends_with(".rs") && area.holds(file.text()) {
                mentions.insert((target, file.text().to_owned(), line.number() as u32));
            }
        })?;
        let header = impl_header(name)?;
        let mut excerpts = Excerpts::new(self.root());
        let mut links = Vec::new();
        for (near, file, line) in mentions {
            let first_line = excerpts.joined(&file, line, line);
            let text = excerpts.joined(&file, line, line + IMPL_HEADER_LINES);
            if let Some(found) = header.captures(&text)
                && found.get_match().start() < first_line.len()
            {
                let name = found["type"].to_owned();
                let side = Side::Caller;
                links.push(Link { side, near, far: None, name, file, line, is_test: false });
            }
        }
        Ok(links)
    }
}

fn impl_header(name: &str) -> Result<Regex> {
    let name = regex::escape(name);
    let pattern =
        format!(r"\bimpl\b[^{{]*\b{name}\b(<.*?>)?\s+for\s+(?<type>.+?)\s*(\{{|\bwhere\b|$)");
    Regex::new(&pattern).map_err(|why| Error::Argument(why.to_string()))
}
