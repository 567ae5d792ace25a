//! A change to one file, worked out before it is shown or made.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::receipt::Receipt;
use crate::error::{Error, Result};
use crate::source::{self, Root};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A document with all else kept as it is written, or why it cannot be edited. One that is left with
/// nothing is empty.
pub type Edited = Result<String, String>;

/// What `init` puts in a file. It sees neither a byte order mark nor CRLF, and both are kept.
pub trait Addition {
    fn put(&self, text: &str) -> Edited;

    /// This is for a file that someone has edited since, or whose past is not known.
    fn take(&self, text: &str, past: Option<&Past>) -> Edited;
}

/// A file's text before and after the addition. It was empty if there was no file.
pub struct Past {
    pub before: String,
    pub after: String,
}

/// A text is none where there is no file.
pub struct Change {
    path: PathBuf,
    old: Option<String>,
    new: Option<String>,
    outcome: Outcome,
}

enum Outcome {
    Added(Receipt),
    /// With how many folders `init` has made around the file, if that is known.
    Removed(Option<usize>),
}

impl Change {
    pub fn adding(path: PathBuf, addition: &dyn Addition) -> Result<Self> {
        let old = read(&path)?;
        let after = edit(&path, old.as_deref().unwrap_or_default(), |text| addition.put(text))?;
        let missing = path.ancestors().skip(1).take_while(|folder| !folder.exists()).count();
        let receipt = match Receipt::of(&path) {
            // An earlier run has changed it, and one removal undoes both.
            Some(earlier) => Receipt {
                before: without(&path, old.as_deref(), addition, Some(&earlier))?,
                after: after.clone(),
                new_folders: missing.max(earlier.new_folders),
            },
            None => Receipt { before: old.clone(), after: after.clone(), new_folders: missing },
        };
        Ok(Self { path, old, new: Some(after), outcome: Outcome::Added(receipt) })
    }

    pub fn removing(path: PathBuf, addition: &dyn Addition) -> Result<Self> {
        let old = read(&path)?;
        let receipt = Receipt::of(&path);
        let new = without(&path, old.as_deref(), addition, receipt.as_ref())?;
        Ok(Self { path, old, new, outcome: Outcome::Removed(receipt.map(|it| it.new_folders)) })
    }

    pub fn is_needed(&self) -> bool {
        self.old != self.new
    }

    /// As an [`Addition`] would see it.
    pub fn new_text(&self) -> Option<String> {
        self.new.as_deref().map(plain)
    }

    pub fn preview(&self, root: &Root) -> String {
        format!("would {} {}\n{}", self.verb(), self.shown_path(root), self.difference())
    }

    /// Gives the line that says what it has done, which is empty if that is nothing.
    pub fn apply(&self, root: &Root) -> Result<String> {
        match &self.new {
            _ if !self.is_needed() => {}
            Some(text) => source::write(&self.path, text.as_bytes())?,
            None => fs::remove_file(&self.path).map_err(Error::io("remove", &self.path))?,
        }
        match &self.outcome {
            Outcome::Added(receipt) if self.is_needed() => receipt.keep(&self.path),
            Outcome::Added(_) => {}
            Outcome::Removed(_) => Receipt::forget(&self.path),
        }
        let line = format!("{}d {}\n", self.verb(), self.shown_path(root));
        Ok(if self.is_needed() { line } else { String::new() })
    }

    /// The folders that should go with the file, if they are left empty.
    pub fn spare_folders(&self, root: &Root) -> Vec<&Path> {
        let folders = self.path.ancestors().skip(1);
        let is_inside = |folder: &&Path| folder.starts_with(root.path()) && *folder != root.path();
        match self.outcome {
            Outcome::Removed(Some(count)) => folders.take(count).collect(),
            Outcome::Removed(None) if self.is_needed() => folders.take_while(is_inside).collect(),
            _ => Vec::new(),
        }
    }

    fn verb(&self) -> &'static str {
        match (&self.old, &self.new) {
            (None, _) => "create",
            (_, None) => "remove",
            _ => "change",
        }
    }

    pub fn shown_path(&self, root: &Root) -> String {
        let inside = self.path.strip_prefix(root.path());
        inside.map_or_else(|_| self.path.display().to_string(), source::path::spelled)
    }

    /// The lines from the first that differs to the last.
    fn difference(&self) -> String {
        let mut old = Vec::from_iter(self.old.iter().flat_map(|text| text.lines()));
        let mut new = Vec::from_iter(self.new.iter().flat_map(|text| text.lines()));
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

fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => text.map(Some).map_err(Error::io("read", path)),
    }
}

/// The file as it would be had `init` never run.
fn without(
    path: &Path,
    text: Option<&str>,
    addition: &dyn Addition,
    receipt: Option<&Receipt>,
) -> Result<Option<String>> {
    let Some(text) = text else { return Ok(None) };
    if let Some(receipt) = receipt.filter(|receipt| receipt.after == text) {
        return Ok(receipt.before.clone());
    }
    let past = receipt.map(|Receipt { before, after, .. }| Past {
        before: plain(before.as_deref().unwrap_or_default()),
        after: plain(after),
    });
    let rest = edit(path, text, |text| {
        let mut rest = addition.take(text, past.as_ref())?;
        if past.as_ref().is_some_and(|past| has_our_line_end(&rest, past)) {
            rest.pop();
        }
        Ok(rest)
    })?;
    let stays = rest == text || receipt.is_some_and(|receipt| receipt.before.is_some());
    Ok((stays || !plain(&rest).is_empty()).then_some(rest))
}

/// Whether a text ends with the line that was the last before, and had no line end then.
fn has_our_line_end(text: &str, Past { before, after }: &Past) -> bool {
    let last_line = before.rsplit('\n').next().filter(|line| !line.is_empty());
    after.ends_with('\n')
        && last_line
            .is_some_and(|line| text.strip_suffix('\n').is_some_and(|it| it.ends_with(line)))
}

fn edit(path: &Path, text: &str, edit: impl FnOnce(&str) -> Edited) -> Result<String> {
    let edited = edit(&plain(text)).map_err(|why| {
        let help = "mend that file; nothing has been changed";
        Error::Argument(format!("{}: {why}\nhelp: {help}", path.display()))
    })?;
    let mark = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
    Ok(format!("{mark}{}", edited.replace('\n', line_end(text))))
}

fn plain(text: &str) -> String {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).replace(line_end(text), "\n")
}

/// CRLF only if every line ends that way.
fn line_end(text: &str) -> &'static str {
    let lines = text.matches('\n').count();
    if lines > 0 && text.matches("\r\n").count() == lines { "\r\n" } else { "\n" }
}
