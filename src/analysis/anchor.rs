//! What tells a finding from another with the same message in the same file, wherever its line moves.

use rustc_hash::FxHashMap;

use super::Analysis;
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

impl Analysis {
    pub(super) fn anchors(&self, file: &str) -> Result<Anchors> {
        let text = self.root().read_listed(file).unwrap_or_default();
        let mut anchors =
            Anchors { lines: text.lines().map(str::to_owned).collect(), ..Anchors::default() };
        anchors.owners = vec![None; anchors.lines.len()];
        let known = [("file", file.into())];
        let columns = ["qualified", "kind", "line", "start_line", "end_line"];
        self.snapshot().scan(
            "symbol",
            &known,
            columns,
            |[qualified, kind, line, start, end]| {
                if qualified.text() == MODULE_NAME {
                    return;
                }
                anchors.defined.entry(line.number() as u32).or_insert(qualified.text().to_owned());
                if matches!(kind.text(), "variable" | "constant" | "field" | "key") {
                    anchors.add_code(line.number() as u32, end.number() as u32);
                }
                let own =
                    anchors.owners.get_mut(start.number() as usize - 1..end.number() as usize);
                own.unwrap_or_default().fill(Some(anchors.names.len()));
                anchors.names.push(qualified.text().to_owned());
            },
        )?;
        for (relation, last) in [("call_site", "end_line"), ("import", "line")] {
            self.snapshot().scan(relation, &known, ["line", last], |[line, end]| {
                anchors.add_code(line.number() as u32, end.number() as u32);
            })?;
        }
        Ok(anchors)
    }
}

impl Anchors {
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
        let chain = message.split_once(" | ").and_then(|(_, detail)| detail.rsplit_once(" -> "));
        parts.extend(chain.map(|(_, end)| format!("-> {end}")));
        parts.join(" ")
    }
}
