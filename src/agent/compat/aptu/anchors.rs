//! The tool that checks `path:line` citations.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::agent::call::language_of;
use crate::agent::{Call, Reply, Run};
use crate::error::{Error, Result};
use crate::extract;
use crate::source::{self, Place};

const MAX_ANCHORS: usize = 100;
/// How many lines away a symbol may be.
const WINDOW: i64 = 2;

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

impl Run for VerifyAnchors {
    fn run(self, call: &Call) -> Result<Reply> {
        if self.anchors.len() > MAX_ANCHORS {
            return Err(Error::Argument(format!(
                "there are {} anchors, and the limit is {MAX_ANCHORS}",
                self.anchors.len()
            )));
        }
        let root = call.bounds.folder(&self.workspace_root)?;
        let mut results = Vec::new();
        let mut verified = 0;
        for anchor in &self.anchors {
            let place = match call.bounds.place(root.path.join(&anchor.path)) {
                Err(Error::Io { .. }) => None,
                Ok(place) if !place.path.starts_with(&root.path) => {
                    return Err(Error::Argument(format!(
                        "{} is outside `workspace_root`",
                        anchor.path
                    )));
                }
                place => Some(place?),
            };
            let text =
                place.as_ref().and_then(|place| read(call, &root.path.join(&anchor.path), place));
            let within = text
                .as_deref()
                .filter(|text| (1..=text.lines().count() as i64).contains(&anchor.line));
            let symbol = anchor.symbol.as_deref().filter(|symbol| !symbol.is_empty());
            let found = match (&place, within, symbol) {
                (Some(place), Some(text), Some(symbol)) => {
                    Some(locate(place, text, symbol, anchor.line)?)
                }
                _ => None,
            };
            verified += usize::from(within.is_some() && found != Some(None));
            let mut result = json!(anchor);
            (result["exists"], result["in_range"]) =
                (text.is_some().into(), within.is_some().into());
            (result["symbol_found"], result["window_line"]) =
                (found.map(|line| line.is_some()).into(), found.flatten().into());
            results.push(result);
        }
        let text = format!("Verified {verified} of {} anchors", results.len());
        Ok(Reply { structured: Some(json!({ "results": results })), ..Reply::text(text) })
    }
}

/// A file of credentials exists and has no lines, since a citation could test a guess at them.
fn read(call: &Call, given: &Path, place: &Place) -> Option<String> {
    let bytes = place.read_bytes().ok()?;
    let redaction = call.bounds.redaction(&given.to_string_lossy(), place, &bytes);
    call.redactions.borrow_mut().add(&place.shown(), redaction);
    Some(source::screened(&bytes, redaction)).filter(|text| !text.contains('\0'))
}

/// The first line near `line` that has the symbol outside a comment.
fn locate(place: &Place, text: &str, symbol: &str, line: i64) -> Result<Option<i64>> {
    let comments =
        language_of(place, text)?.map(|language| extract::without_comments(language, text));
    let code = comments.transpose()?.unwrap_or_else(|| text.to_owned());
    let mut near = (1..).zip(code.lines()).filter(|(number, _)| (number - line).abs() <= WINDOW);
    Ok(near
        .find(|(_, code)| source::words(code, symbol).next().is_some())
        .map(|(number, _): (i64, _)| number))
}
