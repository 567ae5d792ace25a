//! The tool that puts many files into one document.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::readable;
use super::text::globs;
use crate::agent::{Call, Reply, Run};
use crate::error::Result;
use crate::source::{self, Redaction, path};

/// Clients cut longer results.
const DEFAULT_BYTES: usize = 80_000;
const MAX_BYTES: usize = 10_000_000;

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Form {
    #[default]
    Markdown,
    Xml,
    Plain,
}

/// The text files of a directory as one document, after a list of them.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RepoPack {
    path: String,
    #[serde(default)]
    format: Form,
    /// Globs
    #[serde(default)]
    include: Vec<String>,
    #[serde(default)]
    exclude: Vec<String>,
    /// Default 80000
    max_bytes: Option<usize>,
}

impl Form {
    /// A text cannot end its own part, or start another.
    fn part(self, element: &str, title: &str, text: &str) -> String {
        let escaped =
            |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let longer = |mark: char, least: usize| {
            mark.to_string()
                .repeat(text.split(|c| c != mark).map(|run| run.len() + 1).fold(least, usize::max))
        };
        let title = title.escape_debug().to_string();
        let text = text.trim_end();
        match self {
            Self::Markdown => format!("## {title}\n\n{0}\n{text}\n{0}\n\n", longer('`', 3)),
            Self::Xml => format!(
                "<{element} path=\"{}\">\n{}\n</{element}>\n",
                escaped(&title).replace('"', "&quot;"),
                escaped(text)
            ),
            Self::Plain => format!("{0}\n{title}\n{0}\n{text}\n\n", longer('=', 16)),
        }
    }
}

impl Run for RepoPack {
    fn run(self, call: &Call) -> Result<Reply> {
        let place = readable(call, &self.path)?;
        let budget = self.max_bytes.unwrap_or(DEFAULT_BYTES).min(MAX_BYTES);
        let is_included = globs(&self.include)?;
        let is_excluded = globs(&self.exclude)?;
        let prefix = path::prefix(&place.relative);
        let mut files = source::files(&place)?;
        files.retain(|file| {
            let below = file.strip_prefix(&prefix).unwrap_or(file);
            (self.include.is_empty() || is_included(below)) && !is_excluded(below)
        });
        let mut tree = String::new();
        let mut parts = String::new();
        let mut packed = 0;
        let mut left_out = 0;
        for file in &files {
            call.caller.cancel.check()?;
            let Ok(bytes) = source::read_bytes(&place.home.path().join(file)) else { continue };
            let name = place.spell(file);
            let redaction = call.bounds.screen.redaction(&place.home, file, &bytes);
            call.redactions.borrow_mut().add(&name, redaction);
            let text = source::screened(&bytes, redaction);
            if redaction == Some(Redaction::File) || text.contains('\0') {
                continue;
            }
            tree.extend((tree.len() < budget / 4).then(|| format!("{name}\n")));
            let part =
                (parts.len() + text.len() < budget).then(|| self.format.part("file", &name, &text));
            match part
                .filter(|part| tree.len().max(budget / 4) + parts.len() + part.len() <= budget)
            {
                Some(part) => {
                    call.shows(&name);
                    parts += &part;
                    packed += 1;
                }
                None => left_out += 1,
            }
        }
        let note = format!(
            "{left_out} more did not fit in {budget} bytes; narrow `path` or `include`, or raise \
             `max_bytes`"
        );
        let overview = format!(
            "{packed} files of {}. {}",
            place.shown(),
            if left_out > 0 { &note } else { "" }
        );
        let content = self.format.part("overview", "Overview", &overview)
            + &*self.format.part("directory_structure", "Directory tree", &tree)
            + &*parts;
        let content = if matches!(self.format, Form::Xml) {
            format!("<repository>\n{content}</repository>\n")
        } else {
            content
        };
        let mut answer = json!({
            "path": place.path.to_string_lossy(),
            "format": self.format,
            "size_bytes": content.len(),
        });
        if left_out > 0 {
            (answer["truncated"], answer["note"]) = (true.into(), note.into());
        }
        answer["content"] = content.into();
        Ok(Reply::json(answer))
    }
}
