//! A few lines for the file that an agent reads first, since many agents have only a shell.

use std::fs;
use std::path::PathBuf;

use super::change::{Addition, Edited, Past};
use crate::cli::args::{Client, InstructionFile};
use crate::error::Result;
use crate::source::Root;

/// It has no empty line, so that each of its lines can be told from the user's.
const TEXT: &str = include_str!("instructions.md");
const START: &str = "<!-- codalog: `";
const END: &str = "<!-- codalog: end";

impl InstructionFile {
    pub const ALL: [Self; 2] = [Self::Agents, Self::Claude];

    pub fn of(client: Client) -> Self {
        if client == Client::Claude { Self::Claude } else { Self::Agents }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Agents => "AGENTS.md",
            Self::Claude => "CLAUDE.md",
        }
    }

    pub fn exists_in(self, root: &Root) -> bool {
        root.path().join(self.name()).exists()
    }

    /// The file that holds its text. One that links to another, or imports it, stays as it is.
    pub fn path_in(self, root: &Root) -> Result<PathBuf> {
        let path = root.path().join(self.name());
        let import = format!("@{}", Self::Agents.name());
        let text = root.read(self.name()).ok().flatten().unwrap_or_default();
        if self == Self::Claude
            && !text.contains(START)
            && text.lines().any(|it| it.trim() == import)
        {
            return Self::Agents.path_in(root);
        }
        // The target of a link need not exist yet.
        match fs::read_link(path) {
            Ok(target) => root.inside(&target.to_string_lossy()),
            Err(_) => root.inside(self.name()),
        }
    }
}

pub struct Instructions;

impl Addition for Instructions {
    fn put(&self, text: &str) -> Edited {
        let gap = match text {
            _ if text.contains(START) => return Ok(text.to_owned()),
            "" => "",
            _ if text.ends_with('\n') => "\n",
            _ => "\n\n",
        };
        Ok([text, gap, TEXT].concat())
    }

    /// A line that the user has written or changed between the marks stays.
    fn take(&self, text: &str, past: Option<&Past>) -> Edited {
        let Some(start) = text.find(START) else { return Ok(text.to_owned()) };
        let (mut before, rest) = text.split_at(start);
        if before.ends_with("\n\n") && past.is_none_or(|past| !past.before.is_empty()) {
            before = &before[..before.len() - 1];
        }
        // Another version may have written other words.
        let is_ours = |line: &str| {
            let is_in = |text: &str| text.lines().any(|own| own == line);
            let was_added = |past: &Past| is_in(&past.after) && !is_in(&past.before);
            let is_mark = line.starts_with(START) || line.starts_with(END);
            !line.is_empty() && (is_mark || is_in(TEXT) || past.is_some_and(was_added))
        };
        let end = rest.find(END).and_then(|end| Some(end + rest[end..].find('\n')? + 1));
        let (between, after) = rest.split_at(end.unwrap_or(rest.len()));
        let kept = between.split_inclusive('\n').filter(|line| !is_ours(line.trim_end()));
        Ok([before].into_iter().chain(kept).chain([after]).collect())
    }
}
