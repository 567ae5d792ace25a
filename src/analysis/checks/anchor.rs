//! What tells a finding from another with the same message in the same file, wherever its line moves.

use rustc_hash::FxHashMap;

use crate::analysis::Analysis;
use crate::error::Result;
use crate::index::MODULE_NAME;

/// Enough to tell apart the lines of one definition.
const DIGEST_CHARS: usize = 8;
/// A longer call holds a function, whose edits are no new finding.
const MAX_DIGEST_LINES: u32 = 12;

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
        for (relation, last) in [("call_site", "end_line"), ("import", "line")] {
            snapshot.scan(relation, &known, ["line", last], |[line, end]| {
                anchors.add_code(line.number() as u32, end.number() as u32);
            })?;
        }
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

    /// The name of a function or a class. For any other line, the definition around it and a digest of its code, so
    /// that no secret which a check has found is copied. Of a chain in the message, the end counts too.
    pub fn of(&self, line: u32, message: &str) -> String {
        let at = line as usize - 1;
        let owner = self.owners.get(at).copied().flatten().map(|owner| &self.names[owner]);
        let end = self.code_ends.get(&line).copied();
        let defined = self.defined.get(&line);
        let mut parts: Vec<String> = defined.or(owner).cloned().into_iter().collect();
        // Line 1 also stands for the file as a whole.
        let is_code = end.is_some() || (defined.is_none() && line > 1);
        if is_code {
            let lines = line..=end.unwrap_or(line);
            let code: String = lines.flat_map(|line| self.text(line).split_whitespace()).collect();
            parts.push(blake3::hash(code.as_bytes()).to_hex()[..DIGEST_CHARS].to_owned());
        }
        if let Some((_, detail)) = message.split_once(" | ")
            && let Some((_, end_of_chain)) = detail.rsplit_once(" -> ")
        {
            parts.push(format!("-> {end_of_chain}"));
        }
        parts.join(" ")
    }
}
