//! Which findings are those of an earlier revision. Each former finding stands for at most one.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::anchor::Anchor;
use super::renames::Renames;
use super::{Check, Finding, gist};
use crate::source::git::Past;

/// The numbers in a message that change as code moves: `line=3`, `a.py:3`, and a symbol's id.
static POSITION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(line=|\.[[:alpha:]]\w*:)\d+|\b\d{12,}\b").expect("it is a valid regex")
});

pub struct Pairing<'a> {
    pub past: &'a Past,
    pub renames: &'a Renames,
}

/// A finding, with today's names for the files and folders in it.
struct Described<'a> {
    file: &'a str,
    message: String,
    anchor: &'a Anchor,
    is_in_changed_file: bool,
    /// Its file is renamed, or its message names what is.
    is_renamed: bool,
}

/// A way in which two findings with one message are the same.
#[derive(Clone, Copy)]
enum Likeness {
    /// The same code in the same definition.
    InPlace,
    /// The same code or definition, which has left one place of the change for another.
    Moved,
    /// An import of the same file, which a rename has made someone spell anew.
    Respelled,
    /// The same file, whatever its first line holds.
    WholeFile,
}

impl Likeness {
    /// What two findings must have in common, if this way applies to the finding.
    fn key<'a>(self, finding: &'a Described) -> Option<[&'a str; 4]> {
        let Described { file, message, anchor, .. } = finding;
        let owner = anchor.owner.as_deref().unwrap_or_default();
        let code = anchor.code.as_deref().unwrap_or_default();
        match self {
            Self::InPlace => Some([message, file, owner, code]),
            Self::Moved if !finding.is_in_changed_file => None,
            Self::Moved if !code.is_empty() => Some([message, "", "", code]),
            Self::Moved => (!owner.is_empty()).then_some([message, "", owner, ""]),
            Self::Respelled => anchor.is_import.then_some([message, file, "", ""]),
            Self::WholeFile => Some([message, file, "", ""]),
        }
    }
}

impl Pairing<'_> {
    pub fn set_old_aside(&self, check: &mut Check, former: &[Finding]) {
        let is_old = self.paired(&check.findings, former);
        for (finding, is_old) in std::mem::take(&mut check.findings).into_iter().zip(is_old) {
            if is_old {
                check.old.push(finding);
            } else {
                check.findings.push(finding);
            }
        }
    }

    /// For each present finding, whether a former one stands for it. Of twins, the last is the new one.
    fn paired(&self, present: &[Finding], former: &[Finding]) -> Vec<bool> {
        let mut ways = vec![Likeness::InPlace, Likeness::Moved, Likeness::Respelled];
        if present.iter().chain(former).all(|finding| finding.line == 1) {
            ways.push(Likeness::WholeFile);
        }
        let mut by_line = Vec::from_iter(0..present.len());
        by_line.sort_by_key(|&at| present[at].line);
        let present = Vec::from_iter(present.iter().map(|finding| self.describe(finding)));
        let former = Vec::from_iter(former.iter().map(|finding| self.describe(finding)));
        let mut is_old = vec![false; present.len()];
        let mut is_taken = vec![false; former.len()];
        for way in ways {
            let mut free: FxHashMap<_, Vec<usize>> = FxHashMap::default();
            for (at, finding) in former.iter().enumerate() {
                let applies = finding.is_renamed || !matches!(way, Likeness::Respelled);
                if let Some(key) = way.key(finding).filter(|_| applies && !is_taken[at]) {
                    free.entry(key).or_default().push(at);
                }
            }
            for &at in &by_line {
                if !is_old[at]
                    && let Some(key) = way.key(&present[at])
                    && let Some(twin) = free.get_mut(&key).and_then(Vec::pop)
                {
                    is_taken[twin] = true;
                    is_old[at] = true;
                }
            }
        }
        is_old
    }

    fn describe<'f>(&'f self, finding: &'f Finding) -> Described<'f> {
        let Finding { message, anchor, .. } = finding;
        let file = self.renames.of(&finding.file).unwrap_or(&finding.file);
        let written = [gist(message), anchor.chain_end.as_deref().unwrap_or_default()].join("\n");
        let renamed = self.renames.in_text(&written);
        Described {
            file,
            // A message may name its own file, and still move to another.
            message: POSITION.replace_all(&renamed, "$1").replace(file, "\0"),
            anchor,
            is_in_changed_file: self.past.contains_key(&finding.file),
            is_renamed: file != finding.file || renamed != written,
        }
    }
}
