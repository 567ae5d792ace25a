//! What tells a finding from another with the same message in the same file, wherever its line moves.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Analysis;
use crate::error::Result;
use crate::index::MODULE_NAME;

/// Enough to tell apart the lines of one definition.
const DIGEST_CHARS: usize = 8;
/// A longer call holds a function, whose edits are no new finding.
const MAX_DIGEST_LINES: u32 = 12;

#[derive(Debug, Default)]
pub struct Anchor {
    /// The function or the class that is named on the line, or else the definition around it.
    pub owner: Option<String>,
    /// A digest of the line's code, so that no secret which a check has found is copied.
    pub code: Option<String>,
    /// The end of a chain in the message.
    pub chain_end: Option<String>,
    pub is_import: bool,
}

/// As a baseline and a fingerprint have it.
impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let chain_end = self.chain_end.as_ref().map(|end| format!("-> {end}"));
        let parts = [&self.owner, &self.code, &chain_end].map(Option::as_deref);
        f.write_str(&Vec::from_iter(parts.into_iter().flatten()).join(" "))
    }
}

/// One file, as far as anchors need it.
#[derive(Default)]
pub struct Anchors {
    lines: Vec<String>,
    /// By line, the first definition that is named on it.
    defined: FxHashMap<u32, String>,
    /// For each line, the position in `names` of the innermost definition around it.
    owners: Vec<Option<usize>>,
    names: Vec<String>,
    /// For each line on which a call, an import or a variable starts, the last line of those.
    code_ends: FxHashMap<u32, u32>,
    import_lines: FxHashSet<u32>,
}

impl Anchors {
    pub fn read(analysis: &Analysis, file: &str) -> Result<Self> {
        let text = analysis.root().read_listed(file).unwrap_or_default();
        let lines: Vec<String> = text.lines().map(str::to_owned).collect();
        let mut anchors = Self { owners: vec![None; lines.len()], lines, ..Self::default() };
        let snapshot = analysis.snapshot();
        let known = [("file", file.into())];
        let columns = ["qualified", "kind", "line", "start_line", "end_line"];
        snapshot.scan("symbol", &known, columns, |[qualified, kind, line, start, end]| {
            let [line, start, end] = [line, start, end].map(|cell| cell.number() as u32);
            if qualified.text() != MODULE_NAME {
                anchors.add_definition(qualified.text(), line, start, end);
            }
            if matches!(kind.text(), "variable" | "constant" | "field" | "key") {
                anchors.add_code(line, end);
            }
        })?;
        snapshot.scan("call_site", &known, ["line", "end_line"], |[line, end]| {
            anchors.add_code(line.number() as u32, end.number() as u32);
        })?;
        snapshot.scan("import", &known, ["line"], |[line]| {
            let line = line.number() as u32;
            anchors.add_code(line, line);
            anchors.import_lines.insert(line);
        })?;
        Ok(anchors)
    }

    fn add_definition(&mut self, qualified: &str, line: u32, start: u32, end: u32) {
        self.defined.entry(line).or_insert(qualified.to_owned());
        if let Some(owned) = self.owners.get_mut(start as usize - 1..end as usize) {
            owned.fill(Some(self.names.len()));
        }
        self.names.push(qualified.to_owned());
    }

    fn add_code(&mut self, line: u32, end: u32) {
        let last = self.code_ends.entry(line).or_insert(line);
        *last = end.min(line + MAX_DIGEST_LINES - 1).max(*last);
    }

    pub fn text(&self, line: u32) -> &str {
        self.lines.get(line as usize - 1).map_or("", String::as_str)
    }

    pub fn of(&self, line: u32, message: &str) -> Anchor {
        let at = line as usize - 1;
        let owner = self.owners.get(at).copied().flatten().map(|owner| &self.names[owner]);
        let end = self.code_ends.get(&line).copied();
        let defined = self.defined.get(&line);
        // Line 1 also stands for the file as a whole.
        let is_code = end.is_some() || (defined.is_none() && line > 1);
        let chain = message.split_once(" | ").and_then(|(_, detail)| detail.rsplit_once(" -> "));
        Anchor {
            owner: defined.or(owner).cloned(),
            code: is_code.then(|| self.digest(line, end.unwrap_or(line))),
            chain_end: chain.map(|(_, end)| end.to_owned()),
            is_import: self.import_lines.contains(&line),
        }
    }

    fn digest(&self, first: u32, last: u32) -> String {
        let words = (first..=last).flat_map(|line| self.text(line).split_whitespace());
        blake3::hash(String::from_iter(words).as_bytes()).to_hex()[..DIGEST_CHARS].to_owned()
    }
}
