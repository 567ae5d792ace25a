//! The tool that checks `path:line` citations.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::agent::call::language_of;
use crate::agent::{Call, Reply, Run};
use crate::analysis::citation::Citation;
use crate::error::{Error, Result};
use crate::source::{self, Place};

const MAX_ANCHORS: usize = 100;

/// Check up to 100 citations: that the file exists, has the line, and has the symbol in code
/// within two lines of it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VerifyAnchors {
    workspace_root: String,
    anchors: Vec<Anchor>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Anchor {
    path: String,
    line: i64,
    symbol: Option<String>,
}

#[derive(Serialize)]
struct Checked {
    #[serde(flatten)]
    anchor: Anchor,
    exists: bool,
    in_range: bool,
    symbol_found: Option<bool>,
    window_line: Option<i64>,
}

impl Checked {
    fn new(anchor: Anchor, citation: Citation) -> Self {
        let (symbol_found, window_line) = match citation {
            Citation::SymbolAt(line) => (Some(true), Some(line)),
            Citation::NoSymbol => (Some(false), None),
            Citation::NoFile | Citation::NoLine | Citation::Line => (None, None),
        };
        let exists = citation != Citation::NoFile;
        let in_range = exists && citation != Citation::NoLine;
        Self { anchor, exists, in_range, symbol_found, window_line }
    }
}

impl Run for VerifyAnchors {
    fn run(self, call: &Call) -> Result<Reply> {
        let total = self.anchors.len();
        if total > MAX_ANCHORS {
            let why = format!("there are {total} anchors, and the limit is {MAX_ANCHORS}");
            return Err(Error::Argument(why));
        }
        let root = call.bounds.folder(&self.workspace_root)?;
        let mut results = Vec::new();
        let mut verified = 0;
        for anchor in self.anchors {
            let citation = anchor.check(call, &root)?;
            verified += usize::from(citation.holds());
            results.push(Checked::new(anchor, citation));
        }
        let text = format!("Verified {verified} of {total} anchors");
        Ok(Reply { structured: Some(json!({ "results": results })), ..Reply::text(text) })
    }
}

impl Anchor {
    fn check(&self, call: &Call, root: &Place) -> Result<Citation> {
        let given = root.path.join(&self.path);
        let place = match call.bounds.place(&given) {
            Err(Error::Io { .. }) => return Ok(Citation::NoFile),
            place => place?,
        };
        if !place.path.starts_with(&root.path) {
            return Err(Error::Argument(format!("{} is outside `workspace_root`", self.path)));
        }
        let Ok(bytes) = place.read_bytes() else { return Ok(Citation::NoFile) };
        // A file of credentials exists and has no lines, since a citation could test a guess at them.
        let redaction = call.bounds.redaction(&given.to_string_lossy(), &place, &bytes);
        call.redacts(&place.shown(), redaction);
        let text = source::screened(&bytes, redaction);
        if text.contains('\0') {
            return Ok(Citation::NoFile);
        }
        let symbol = self.symbol.as_deref().filter(|symbol| !symbol.is_empty());
        Citation::check(&text, language_of(&place, &text)?, self.line, symbol)
    }
}
