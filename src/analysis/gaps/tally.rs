//! Accounts for the lines on which a name stands, so that nobody needs to search for it again.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{GapMention, some_files};
use crate::analysis::Analysis;
use crate::error::Result;

/// What the name is on a line. Where it stands twice, the first of these counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Call,
    Doubtful,
    Definition,
    OtherCall,
    LibraryCall,
    Use,
    Mention,
    Rest,
}

impl Role {
    /// Each with what is said of one line, and of several.
    const WORDS: [(Self, &str, &str); 8] = [
        (Self::Definition, "definition", "definitions"),
        (Self::Call, "call of it", "calls of it"),
        (Self::OtherCall, "call of a namesake", "calls of namesakes"),
        (Self::LibraryCall, "call of a library", "calls of libraries"),
        (Self::Use, "other use", "other uses"),
        (Self::Doubtful, "doubtful", "doubtful"),
        (Self::Mention, "mention", "mentions"),
        (Self::Rest, "import, comment or local name", "imports, comments or local names"),
    ];
}

#[derive(Debug, Default)]
pub struct Tally {
    name: String,
    /// By file, then by line.
    lines: FxHashMap<String, FxHashMap<u32, Role>>,
    /// How many lines have the name, once all files have been searched.
    searched: Option<usize>,
    /// The sources that cannot be searched.
    hidden: Option<String>,
    /// The files of credentials that have the name.
    withheld: Vec<String>,
}

impl Tally {
    pub fn add(&mut self, file: &str, line: u32, role: Role) {
        let lines = match self.lines.get_mut(file) {
            Some(lines) => lines,
            None => self.lines.entry(file.to_owned()).or_default(),
        };
        lines.entry(line).and_modify(|known| *known = role.min(*known)).or_insert(role);
    }

    pub fn pass_over(&mut self, file: String) {
        self.withheld.push(file);
    }

    pub fn set_searched(&mut self, lines: usize) {
        self.searched = Some(lines);
    }

    fn count(&self, wanted: Role) -> usize {
        let roles = self.lines.values().flat_map(FxHashMap::values);
        let listed = roles.clone().filter(|&&role| role == wanted).count();
        // A search keeps only its first hits.
        let unlisted = self.searched.unwrap_or(0).saturating_sub(roles.count());
        if wanted == Role::Rest { listed + unlisted } else { listed }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut parts = Vec::new();
        for (role, one, many) in Role::WORDS {
            match self.count(role) {
                0 => {}
                1 => parts.push(format!("1 {one}")),
                count => parts.push(format!("{count} {many}")),
            }
        }
        write!(f, "all lines with {}: {}", self.name, parts.join(", "))?;
        if self.searched.is_none() {
            write!(f, "; any other is an import, a comment, a string, a local name or no code")?;
        }
        if let Some(paths) = &self.hidden {
            write!(f, "; not searched: {paths}")?;
        }
        if !self.withheld.is_empty() {
            write!(f, "; not searched: {}", some_files(self.withheld.iter().map(String::as_str)))?;
        }
        Ok(())
    }
}

impl Analysis {
    /// What the index and its gaps say of `name`, where "it" is any of `subjects`.
    pub(crate) fn tally(
        &self,
        name: &str,
        subjects: &[i64],
        mentions: &[GapMention],
    ) -> Result<Tally> {
        let mut tally = Tally { name: name.to_owned(), ..Tally::default() };
        let named = [("name", name.into())];
        for (relation, role) in [("symbol", Role::Definition), ("reference", Role::Use)] {
            let columns = ["file", "line", "kind"];
            self.snapshot().scan(relation, &named, columns, |[file, line, kind]| {
                let is_text = matches!(kind.text(), "section" | "key" | "string");
                let role = if is_text { Role::Mention } else { role };
                tally.add(file.text(), line.number() as u32, role);
            })?;
        }
        let leading = self.leading_to(subjects)?;
        let columns = ["file", "line", "certainty", "callee"];
        self.snapshot().scan("call_site", &named, columns, |[file, line, certainty, callee]| {
            let role = match certainty.text() {
                "exact" | "inferred" if leading.contains(&callee.number()) => Role::Call,
                "exact" | "inferred" => Role::OtherCall,
                "external" => Role::LibraryCall,
                _ => Role::Doubtful,
            };
            tally.add(file.text(), line.number() as u32, role);
        })?;
        for (file, line) in self.lines_flowing_to(&leading, name)? {
            tally.add(&file, line, Role::Call);
        }
        for mention in mentions.iter().filter(|mention| mention.name == name) {
            tally.add(&mention.file, mention.line, Role::Doubtful);
        }
        tally.hidden = self.hidden_sources()?;
        Ok(tally)
    }

    /// Where a call by `name` gets one of `callees` as a value.
    fn lines_flowing_to(&self, callees: &FxHashSet<i64>, name: &str) -> Result<Vec<(String, u32)>> {
        self.reading_flow(|snapshot| {
            let mut lines = Vec::new();
            for &callee in callees {
                let known = [
                    ("callee", callee.into()),
                    ("certainty", "flow".into()),
                    ("name", name.into()),
                ];
                snapshot.scan("call_site", &known, ["file", "line"], |[file, line]| {
                    lines.push((file.text().to_owned(), line.number() as u32));
                })?;
            }
            Ok(lines)
        })
    }

    /// The subjects, and the methods and classes whose calls may run them.
    fn leading_to(&self, subjects: &[i64]) -> Result<FxHashSet<i64>> {
        let mut leading = FxHashSet::from_iter(subjects.iter().copied());
        for &subject in subjects {
            let method = [("method", subject.into())];
            self.snapshot().scan("dispatches", &method, ["base"], |[base]| {
                leading.insert(base.number());
            })?;
            let constructor = [("constructor", subject.into())];
            self.snapshot().scan("constructs", &constructor, ["class"], |[class]| {
                leading.insert(class.number());
            })?;
        }
        Ok(leading)
    }
}
