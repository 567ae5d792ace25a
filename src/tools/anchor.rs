//! What tells a finding from another with the same message in the same file, wherever its line moves.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Moment;
use crate::error::Result;
use crate::index::MODULE_NAME;

/// Enough to tell apart the lines of one definition.
const DIGEST_CHARS: usize = 8;

/// One file, as far as anchors need it.
#[derive(Default)]
pub struct Anchors {
    lines: Vec<String>,
    /// By line, the first definition that is named on it.
    defined: FxHashMap<u32, String>,
    /// For each line, the position in `names` of the innermost definition around it.
    owners: Vec<Option<usize>>,
    names: Vec<String>,
    /// The lines that have a call or an import.
    active: FxHashSet<u32>,
}

impl Moment {
    pub(super) fn anchors(&self, file: &str) -> Result<Anchors> {
        let text = self.root().read_listed(file).unwrap_or_default();
        let mut anchors =
            Anchors { lines: text.lines().map(str::to_owned).collect(), ..Anchors::default() };
        anchors.owners = vec![None; anchors.lines.len()];
        let known = [("file", file.into())];
        let columns = ["qualified", "line", "start_line", "end_line"];
        self.snapshot().scan("symbol", &known, columns, |[qualified, line, start, end]| {
            if qualified.text() == MODULE_NAME {
                return;
            }
            anchors.defined.entry(line.number() as u32).or_insert(qualified.text().to_owned());
            let own = anchors.owners.get_mut(start.number() as usize - 1..end.number() as usize);
            own.unwrap_or_default().fill(Some(anchors.names.len()));
            anchors.names.push(qualified.text().to_owned());
        })?;
        for relation in ["call_site", "import"] {
            self.snapshot().scan(relation, &known, ["line"], |[line]| {
                anchors.active.insert(line.number() as u32);
            })?;
        }
        Ok(anchors)
    }
}

impl Anchors {
    pub fn text(&self, line: u32) -> &str {
        self.lines.get(line as usize - 1).map_or("", String::as_str)
    }

    /// A definition's name. For any other line, the definition around it and a digest of its code, so
    /// that no secret which a check has found is copied. Of a chain in the message, the end counts too.
    pub fn of(&self, line: u32, message: &str) -> String {
        let at = line as usize - 1;
        let owner = self.owners.get(at).copied().flatten().map(|owner| &self.names[owner]);
        let is_active = self.active.contains(&line);
        let defined = self.defined.get(&line);
        let mut parts: Vec<String> = defined.or(owner).cloned().into_iter().collect();
        // Line 1 also stands for the file as a whole.
        let is_code = is_active || (defined.is_none() && line > 1);
        if is_code {
            let code: String = self.text(line).split_whitespace().collect();
            parts.push(blake3::hash(code.as_bytes()).to_hex()[..DIGEST_CHARS].to_owned());
        }
        let chain = message.split_once(" | ").and_then(|(_, detail)| detail.rsplit_once(" -> "));
        parts.extend(chain.map(|(_, end)| format!("-> {end}")));
        parts.join(" ")
    }
}
