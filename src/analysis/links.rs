//! Where the project's files can be seen on the web.

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Analysis;
use crate::error::{Error, Result};
use crate::source::{Checkouts, git};

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
/// What would end a link in Markdown, or the cell that holds it.
const ESCAPED_IN_BASE: &AsciiSet =
    &CONTROLS.add(b' ').add(b'(').add(b')').add(b'<').add(b'>').add(b'|').add(b'\\').add(b'`');

/// A path as a part of a URL.
pub fn in_url(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED_IN_PATHS).to_string()
}

#[derive(Default)]
pub struct Links {
    /// The URL of the root, with a slash at its end. Without one there are no links.
    root: Option<String>,
    /// Their files are in other repositories.
    checkouts: Checkouts,
}

impl Analysis {
    /// `base` is the URL of the top of the root's repository.
    pub(crate) fn links(&self, base: Option<&str>) -> Result<Links> {
        let Some(base) = base else { return Ok(Links::default()) };
        if !base.starts_with("https://") && !base.starts_with("http://") {
            return Err(Error::Argument(format!(
                "`{base}` is no URL to link to\nhelp: write it as https://github.com/OWNER/REPO/blob/COMMIT"
            )));
        }
        let base = utf8_percent_encode(base.trim_end_matches('/'), ESCAPED_IN_BASE);
        let prefix = git::prefix(self.root());
        let root = format!("{base}/{}", in_url(&prefix));
        Ok(Links { root: Some(root), checkouts: self.checkouts()? })
    }
}

impl Links {
    pub fn to(&self, file: &str, line: Option<u32>) -> Option<String> {
        let root = self.root.as_ref().filter(|_| self.checkouts.of(file).is_empty())?;
        let line = line.map(|line| format!("#L{line}")).unwrap_or_default();
        Some(format!("{root}{}{line}", in_url(file)))
    }
}
