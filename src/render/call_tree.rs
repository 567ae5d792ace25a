//! The callers and callees of a name, and the sites that write and read it, as lists of text.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::analysis::call_tree::{Branch, CallTree, Link, Side};
use crate::analysis::occurrences::Use;
use crate::index::MODULE_NAME;
use crate::source::{self, Place, path};

/// How many callers and callees a summary lists.
const TOP: usize = 10;
const MAX_SNIPPET_CHARS: usize = 80;

pub struct CallTreeText<'a> {
    pub tree: &'a CallTree,
    /// It spells the paths.
    pub place: &'a Place,
}

impl CallTreeText<'_> {
    pub fn counts(&self) -> String {
        format!(
            "FOCUS: {} ({} defs, {} callers, {} callees)\n",
            self.tree.name,
            self.tree.definitions.len(),
            self.tree.direct_branches(Side::Caller).len(),
            self.tree.direct_branches(Side::Callee).len()
        )
    }

    /// The counts, the depth and the definitions.
    pub fn head(&self) -> String {
        let mut text = format!("{}DEPTH: {}\nDEFINED:\n", self.counts(), self.tree.depth);
        for named in &self.tree.definitions {
            text += &format!("  {}:{}\n", self.place.spell(&named.file), named.line);
        }
        if self.tree.definitions.is_empty() {
            text += "  (not found)\n";
        }
        text
    }

    /// For each direct caller or callee, its line and those of the hops beyond it.
    pub fn chains(&self, side: Side) -> Vec<String> {
        let chain = |branch: &Branch| {
            let mut seen = FxHashSet::from_iter(branch.first.near);
            self.chain(branch, 1, &mut seen)
        };
        self.listed_branches(side).iter().map(chain).collect()
    }

    /// Tests are counted, not listed.
    pub fn test_callers(&self) -> String {
        let mut tests = self.tree.direct_branches(Side::Caller);
        tests.retain(|branch| branch.first.is_test);
        if tests.is_empty() {
            return String::new();
        }
        let files: BTreeSet<String> =
            tests.iter().map(|branch| self.place.spell(&branch.first.file)).collect();
        let files = Vec::from_iter(files).join(", ");
        format!("CALLERS (test): {} test functions (in {files})\n", tests.len())
    }

    pub fn files(&self) -> String {
        let (tests, others): (Vec<_>, Vec<_>) =
            self.tree.files().into_iter().partition(|file| path::is_test(file));
        let mut rows: Vec<_> =
            others.iter().map(|file| format!("  {}\n", self.place.spell(file))).collect();
        if !tests.is_empty() {
            rows.push("  TEST FILES:\n".to_owned());
            rows.extend(tests.iter().map(|file| format!("    {}\n", self.place.spell(file))));
        }
        section("FILES", &rows)
    }

    pub fn doubt(&self) -> String {
        self.tree.doubt.as_ref().map_or(String::new(), |doubt| format!("NOTE: {doubt}\n"))
    }

    pub fn summary(&self) -> String {
        format!(
            "{}{}{}{}SUGGESTION: for all of them, set `summary` to false.\n",
            self.head(),
            section(&format!("CALLERS (top {TOP})"), &self.most_frequent(Side::Caller)),
            self.test_callers(),
            section(&format!("CALLEES (top {TOP})"), &self.most_frequent(Side::Callee)),
        )
    }

    fn listed_branches(&self, side: Side) -> Vec<Branch<'_>> {
        let mut branches = self.tree.direct_branches(side);
        branches.retain(|branch| side == Side::Callee || !branch.first.is_test);
        branches
    }

    fn most_frequent(&self, side: Side) -> Vec<String> {
        let mut branches = self.listed_branches(side);
        branches.sort_by_key(|branch| Reverse(branch.lines.len()));
        let links = branches.iter().take(TOP).map(|branch| branch.first);
        links
            .map(|it| format!("  {} {}:{}\n", it.name, self.place.spell(&it.file), it.line))
            .collect()
    }

    fn chain(&self, branch: &Branch, hop: u32, seen: &mut FxHashSet<i64>) -> String {
        let link = branch.first;
        let mut text = "  ".repeat(hop as usize);
        if hop == 1 {
            text += &format!("{} ", self.near_end(link));
        }
        let arrow = match link.side {
            Side::Caller => "<-",
            Side::Callee => "->",
        };
        text += &format!("{arrow} {}", link.name);
        if branch.lines.len() > 1 {
            text += &format!(" (x{})", branch.lines.len());
        }
        let lines: Vec<String> = branch.lines.iter().map(u32::to_string).collect();
        text += &format!("  {}:{}\n", self.place.spell(&link.file), lines.join(","));
        // Nothing leads on from `<module>` or `<reference>`.
        if hop < self.tree.depth
            && !link.name.starts_with('<')
            && link.far.is_some_and(|far| seen.insert(far))
        {
            for next in self.tree.branches(link.side, link.far) {
                text += &self.chain(&next, hop + 1, seen);
            }
        }
        text
    }

    /// Namesakes are told apart by their files.
    fn near_end(&self, link: &Link) -> String {
        let definitions = &self.tree.definitions;
        match definitions.iter().find(|named| Some(named.id) == link.near) {
            Some(named) if definitions.len() > 1 => {
                format!("{}:{}", self.place.spell(&named.file), named.qualified)
            }
            _ => self.tree.name.clone(),
        }
    }
}

pub fn section(title: &str, rows: &[String]) -> String {
    if rows.is_empty() {
        return format!("{title}:\n  (none)\n");
    }
    format!("{title}:\n{}", rows.concat())
}

/// The sites that write and read a name. The default has no text at all.
#[derive(Default)]
pub struct DefUseText {
    pub totals: String,
    /// The writes first.
    pub rows: Vec<String>,
}

impl DefUseText {
    /// A group's title is repeated at the top of each page.
    pub fn new(name: &str, mut sites: Vec<Use>, place: &Place, page_size: usize) -> Self {
        sites.sort_by_key(|site| !site.at.is_write);
        let total = sites.len();
        let writes = sites.iter().filter(|site| site.at.is_write).count();
        let reads = total - writes;
        let mut rows = Vec::new();
        for (position, site) in sites.iter().enumerate() {
            let mut row = String::new();
            if position == writes || position % page_size == 0 {
                row += if site.at.is_write { "  WRITES\n" } else { "  READS\n" };
            }
            row += &site_row(site, place);
            rows.push(row);
        }
        let totals =
            format!("DEF-USE SITES  {name}  ({total} total: {writes} writes, {reads} reads)\n");
        Self { totals, rows }
    }
}

fn site_row(Use { file, at, text }: &Use, place: &Place) -> String {
    let scope =
        if at.scope.is_empty() { MODULE_NAME.to_owned() } else { format!("{}()", at.scope) };
    let tag = if at.is_write && at.is_read { " [write_read]" } else { "" };
    let snippet = source::clipped(text, MAX_SNIPPET_CHARS);
    format!("    {}:{}  {scope}  {snippet}{tag}\n", place.spell(file), at.line)
}
