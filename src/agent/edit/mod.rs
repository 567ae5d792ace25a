//! The tools that write files.

mod encoding;
mod matching;

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Call, Group, Reply, Run, Tool, tool, workflow};
use crate::error::{Error, Result};
use crate::source::{self, Place, Redaction, keys};
use encoding::Content;
use matching::{Edit, Edited, Fault};

/// From this many failed matches in a row on, the agent is told to read the file again.
const STALE_AFTER: u32 = 5;

/// The failed matches since the last edit, by client and file.
#[derive(Default)]
pub struct Misses(Mutex<FxHashMap<(String, PathBuf), u32>>);

impl Misses {
    /// Gives how many there now are in a row.
    fn add(&self, client: &str, file: &Path) -> u32 {
        let mut counts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let count = counts.entry((client.to_owned(), file.to_owned())).or_default();
        *count += 1;
        *count
    }

    fn clear(&self, client: &str) {
        let mut counts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        counts.retain(|(other, _), _| other != client);
    }
}

pub fn tools() -> Vec<Tool> {
    vec![
        tool::<Overwrite>("edit_overwrite", Group::Edit),
        tool::<Replace>("edit_replace", Group::Edit),
    ]
}

/// The file, once the gate allows it to be written and no other edit is at work on it.
fn claim(call: &Call, working_dir: Option<&str>, path: &str) -> Result<(Place, File)> {
    let place =
        call.bounds.place(call.bounds.folder(working_dir.unwrap_or("."))?.path.join(path))?;
    if path.ends_with(std::path::is_separator) || (place.path.exists() && !place.path.is_file()) {
        return Err(Error::Argument(format!(
            "`{path}` is a directory or a device\nhelp: give a file"
        )));
    }
    workflow::allow_writing(call, &place)?;
    let lock = call.toolbox.project.lock(&place.path)?;
    Ok((place, lock))
}

fn write(call: &Call, place: &Place, bytes: &[u8]) -> Result<()> {
    source::write(&place.path, bytes)?;
    call.toolbox.misses.clear(&call.caller.client);
    call.shows(&place.shown());
    Ok(())
}

fn refusal(place: &Place, why: &str) -> Error {
    Error::Argument(format!(
        "nothing was written to {}: {why}\n\
         help: keep to what its encoding has, or convert the file to UTF-8 first",
        place.shown()
    ))
}

/// What a tool shows of a file with a private key must not be written over that key.
fn refuse_lost_key(place: &Place, old: &[u8], new: &str) -> Result<()> {
    let old = String::from_utf8_lossy(old);
    if keys::has_redacted_key(new) && keys::redacted(&old) != old {
        return Err(Error::Argument(format!(
            "nothing was written to {}: REDACTED would take the place of its private key\n\
             help: change the other parts with edit_replace",
            place.shown()
        )));
    }
    Ok(())
}

/// Create or replace a file, and any missing directories. Keeps an existing file's permissions,
/// encoding and line ends.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Overwrite {
    path: String,
    content: String,
    /// Where a relative `path` starts; default the project's root
    working_dir: Option<String>,
}

impl Run for Overwrite {
    fn run(self, call: &Call) -> Result<Reply> {
        let (place, _lock) = claim(call, self.working_dir.as_deref(), &self.path)?;
        let old = match std::fs::read(&place.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            old => old.map_err(Error::io("read", &place.path))?,
        };
        let old = Content::decode(&place.relative, &old).map_err(|why| refusal(&place, &why))?;
        let old = old.unwrap_or_else(Content::empty);
        refuse_lost_key(&place, &old.text, &self.content)?;
        let text = if matching::has_crlf(&old.text, 0) && !self.content.contains('\r') {
            self.content.replace('\n', "\r\n")
        } else {
            self.content.clone()
        };
        let bytes = old.encode(&place.relative, text.into(), &[&self.content]);
        let bytes = bytes.map_err(|why| refusal(&place, &why))?;
        write(call, &place, &bytes)?;
        let file_hash = Some(blake3::hash(&bytes).to_string());
        Ok(Reply {
            file_hash,
            ..Reply::text(format!("Wrote {} bytes to {}", bytes.len(), self.path))
        })
    }
}

/// Replace text in a file, atomically. Give `old_text` and `new_text`, or a batch of `edits`, each
/// matched against the original. CRLF matches LF.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Replace {
    path: String,
    /// Must occur exactly once, unless `replace_all`
    old_text: Option<String>,
    /// Empty deletes the match
    new_text: Option<String>,
    replace_all: Option<bool>,
    edits: Option<Vec<Edit>>,
    /// The file's hash from a read tool; nothing is written if the file has changed
    expected_content_hash: Option<String>,
    working_dir: Option<String>,
}

impl Run for Replace {
    fn run(self, call: &Call) -> Result<Reply> {
        let edits = self.edits()?;
        let (place, _lock) = claim(call, self.working_dir.as_deref(), &self.path)?;
        let old = call.bounds.file(&place.shown())?.read_bytes()?;
        self.require_unchanged(&old)?;
        let Some(content) =
            Content::decode(&place.relative, &old).map_err(|why| refusal(&place, &why))?
        else {
            let why = format!("{} is binary, and an edit would damage it", place.shown());
            return Err(Error::Argument(why));
        };
        let given = Path::new(self.working_dir.as_deref().unwrap_or_default()).join(&self.path);
        let redaction = call.bounds.redaction(&given.to_string_lossy(), &place, &old);
        let screened = redaction.map(|_| source::screened(&content.text, redaction));
        let quotable = screened.as_ref().map_or(&content.text[..], String::as_bytes);
        let mut edited = matching::apply(&content, quotable, &edits)
            .map_err(|faults| self.miss(call, &place, &faults, redaction))?;
        let added: Vec<&str> = edits.iter().map(|edit| edit.new_text.as_str()).collect();
        edited.bytes = content
            .encode(&place.relative, edited.bytes, &added)
            .map_err(|why| refusal(&place, &why))?;
        write(call, &place, &edited.bytes)?;
        Ok(self.success(old.len(), &edited, edits.len()))
    }
}

impl Replace {
    /// The single form is a batch of one.
    fn edits(&self) -> Result<Vec<Edit>> {
        let replace_all = self.replace_all;
        match (self.old_text.clone(), self.new_text.clone(), self.edits.clone()) {
            (Some(old_text), Some(new_text), None) => {
                Ok(vec![Edit { old_text, new_text, replace_all }])
            }
            (None, None, Some(mut edits)) if !edits.is_empty() => {
                for edit in &mut edits {
                    edit.replace_all = edit.replace_all.or(replace_all);
                }
                Ok(edits)
            }
            _ => Err(Error::Argument(
                "give both `old_text` and `new_text`, or else a non-empty `edits`".into(),
            )),
        }
    }

    fn require_unchanged(&self, bytes: &[u8]) -> Result<()> {
        let Some(expected) = &self.expected_content_hash else { return Ok(()) };
        let hash = blake3::hash(bytes).to_string();
        if expected.eq_ignore_ascii_case(&hash) {
            return Ok(());
        }
        Err(Error::Argument(format!(
            "{} has changed: its hash is {hash}, not {expected}\nhelp: read it again, then edit",
            self.path
        )))
    }

    fn success(&self, bytes_before: usize, edited: &Edited, edit_count: usize) -> Reply {
        let bytes_after = edited.bytes.len();
        let hash = blake3::hash(&edited.bytes).to_string();
        let mut text = format!("Edited {}: {bytes_before} bytes -> {bytes_after} bytes", self.path);
        if self.edits.is_some() {
            text += &format!(" ({edit_count} batch edits applied)");
        }
        if edited.is_loose {
            text += "\nTrailing whitespace was ignored to find the match.";
        }
        let structured = json!({
            "path": self.path,
            "bytes_before": bytes_before,
            "bytes_after": bytes_after,
            "occurrences_replaced": edited.count,
            "content_hash": hash,
            "ignored_trailing_whitespace": edited.is_loose,
        });
        Reply {
            structured: Some(structured),
            file_hash: Some(hash),
            measures: vec![("edit_count", edit_count.into())],
            ..Reply::text(text)
        }
    }

    fn miss(
        &self,
        call: &Call,
        place: &Place,
        faults: &[Fault],
        redaction: Option<Redaction>,
    ) -> Error {
        let mut lines = Vec::new();
        let count = call.toolbox.misses.add(&call.caller.client, &place.path);
        if count >= STALE_AFTER {
            lines.push(format!(
                "EDIT_STALE_CONTEXT: {count} edits in a row have not matched. Re-read the file first."
            ));
        }
        lines.push(format!("nothing was written to {}", place.shown()));
        for Fault { edit, why } in faults {
            lines.push(if self.edits.is_some() {
                format!("edit {edit}: {why}")
            } else {
                why.clone()
            });
        }
        if redaction == Some(Redaction::File) {
            lines.push("it holds credentials, so its lines are left out".to_owned());
        }
        Error::Argument(lines.join("\n"))
    }
}
