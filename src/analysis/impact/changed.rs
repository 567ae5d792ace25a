//! What has changed, and the uses of what has been removed.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::{Impact, MAX_CALL_LINES, Site};
use crate::analysis::Analysis;
use crate::analysis::excerpts::Excerpts;
use crate::error::Result;
use crate::index::MODULE_NAME;
use crate::reach::FileChange;

#[derive(Debug)]
pub struct Changed {
    pub site: Site,
    pub kind: ChangeKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    /// The user has named the symbol, to learn what a change to it would touch.
    Planned,
    Added,
    Modified,
    Removed,
    /// A file differs, apart from any symbol in it.
    File,
}

impl ChangeKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Planned => "",
            Self::Added => "added",
            Self::Modified => "modified",
            Self::Removed => "removed",
            Self::File => "file",
        }
    }
}

/// A use that now leads nowhere.
#[derive(Debug)]
pub struct Broken {
    pub site: Site,
    /// The label of what it used to lead to.
    pub removed: String,
}

#[derive(Deserialize)]
struct ChangeRow {
    file: String,
    line: Option<u32>,
    qualified: String,
    change: ChangeKind,
    id: i64,
}

#[derive(Deserialize)]
struct BrokenRow {
    file: String,
    line: Option<u32>,
    qualified: String,
    removed: String,
}

impl Analysis {
    pub(super) fn add_named(
        &self,
        impact: &mut Impact,
        name: &str,
        excerpts: &mut Excerpts,
    ) -> Result<()> {
        for named in self.edited_symbols(name)? {
            let site = site(named.file, Some(named.line as u32), named.qualified, excerpts);
            impact.changed.push(Changed { site, kind: ChangeKind::Planned });
            impact.subjects.push(named.id);
        }
        Ok(())
    }

    pub(super) fn add_differences(
        &self,
        impact: &mut Impact,
        excerpts: &mut Excerpts,
    ) -> Result<()> {
        for ChangeRow { file, line, qualified, change, id } in self.rows("changes", &[])? {
            impact
                .changed
                .push(Changed { site: site(file, line, qualified, excerpts), kind: change });
            impact.subjects.push(id);
        }
        for BrokenRow { file, line, qualified, removed } in self.rows("broken-uses", &[])? {
            impact.broken.push(Broken { site: site(file, line, qualified, excerpts), removed });
        }
        Ok(())
    }
}

fn site(file: String, line: Option<u32>, qualified: String, excerpts: &mut Excerpts) -> Site {
    let text = line.map(|line| until_closed(&file, line, excerpts)).unwrap_or_default();
    Site { file, line, qualified, text }
}

/// A header or a call goes on until its brackets close.
fn until_closed(file: &str, first: u32, excerpts: &mut Excerpts) -> String {
    for last in first..first + MAX_CALL_LINES {
        let text = excerpts.joined(file, first, last);
        if text.matches('(').count() <= text.matches(')').count() {
            return text;
        }
    }
    excerpts.joined(file, first, first)
}

impl Impact<'_> {
    /// Lists each changed file that no symbol speaks for, or that leads to tests in its own way.
    pub(super) fn add_changed_files(&mut self, files: &BTreeMap<String, FileChange>) {
        let mut notes = self.tests.notes.clone();
        let mut listed = FxHashSet::default();
        for Changed { site, .. } in &mut self.changed {
            listed.insert(site.file.clone());
            if site.qualified == MODULE_NAME
                && let Some(note) = notes.remove(&site.file)
            {
                site.text = note;
            }
        }
        for (file, change) in files {
            let note = notes.remove(file);
            if note.is_none() && listed.contains(file) {
                continue;
            }
            let site =
                Site { file: file.clone(), text: note.unwrap_or_default(), ..Site::default() };
            let kind = if change.is_removed { ChangeKind::Removed } else { ChangeKind::File };
            self.changed.push(Changed { site, kind });
        }
    }
}
