//! A change to one file, worked out before it is shown or made.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use super::Edited;
use crate::error::{Error, Result};
use crate::source::{self, Root};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A file's text before and after. It is empty where there is no file.
pub struct Change {
    path: PathBuf,
    old: String,
    new: String,
}

impl Change {
    /// `edit` sees neither a byte order mark nor CRLF, and both are kept.
    pub fn of(path: PathBuf, edit: impl FnOnce(&str) -> Edited) -> Result<Self> {
        let old = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text.map_err(Error::io("read", &path))?,
        };
        let body = old.trim_start_matches(BYTE_ORDER_MARK);
        let mark = &old[..old.len() - body.len()];
        let end = line_end(body);
        let mut new = edit(&body.replace(end, "\n")).map_err(|why| {
            let help = "mend that file; nothing has been changed";
            Error::Argument(format!("{}: {why}\nhelp: {help}", path.display()))
        })?;
        if !new.is_empty() {
            new = format!("{mark}{}", new.replace('\n', end));
        }
        Ok(Self { path, old, new })
    }

    pub fn is_needed(&self) -> bool {
        self.old != self.new
    }

    pub fn preview(&self, root: &Root) -> String {
        format!("would {} {}\n{}", self.verb(), self.shown_path(root), self.difference())
    }

    /// Gives the line that says what it has done.
    pub fn apply(&self, root: &Root) -> Result<String> {
        if self.new.is_empty() {
            self.remove(root)?;
        } else {
            source::write(&self.path, self.new.as_bytes())?;
        }
        Ok(format!("{}d {}\n", self.verb(), self.shown_path(root)))
    }

    /// The folders that this leaves empty go too.
    fn remove(&self, root: &Root) -> Result<()> {
        fs::remove_file(&self.path).map_err(Error::io("remove", &self.path))?;
        for folder in self.path.ancestors().skip(1) {
            let is_inside = folder.starts_with(root.path()) && folder != root.path();
            if !is_inside || fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }

    fn verb(&self) -> &'static str {
        if self.old.is_empty() {
            "create"
        } else if self.new.is_empty() {
            "remove"
        } else {
            "change"
        }
    }

    fn shown_path(&self, root: &Root) -> String {
        let inside = self.path.strip_prefix(root.path());
        inside.map_or_else(|_| self.path.display().to_string(), source::path::spelled)
    }

    /// The lines from the first that differs to the last.
    fn difference(&self) -> String {
        let mut old = Vec::from_iter(self.old.lines());
        let mut new = Vec::from_iter(self.new.lines());
        let same = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        while old.len().min(new.len()) > same && old.last() == new.last() {
            old.pop();
            new.pop();
        }
        let removed = old[same..].iter().map(|line| format!("- {line}\n"));
        let added = new[same..].iter().map(|line| format!("+ {line}\n"));
        removed.chain(added).collect()
    }
}

/// CRLF only if every line ends that way.
fn line_end(text: &str) -> &'static str {
    let lines = text.matches('\n').count();
    if lines > 0 && text.matches("\r\n").count() == lines { "\r\n" } else { "\n" }
}
