//! The findings that a change brings. Today's checks are asked of the project as it is and as it was.

use std::collections::BTreeSet;

use super::pairing::Pairing;
use super::renames::Renames;
use super::{Check, Checked, Finding};
use crate::analysis::{Analysis, Project};
use crate::error::{Error, Result};
use crate::lang;
use crate::query::Library;
use crate::source::git::{self, Past, Untracked, Was};
use crate::source::{self, Root, config, path};
use crate::store::BlockBuilder;

impl Analysis {
    /// As [`Self::check`], with the findings set aside that were there at the git ref.
    pub(crate) fn check_change(&self, names: &[String], untracked: Untracked) -> Result<Checked> {
        // A ref that git does not know is an error, with findings or without.
        let past = git::past(self.root(), &self.since, untracked, &lang::is_code)?;
        let mut checked = Checked { is_of_change: true, ..self.check(names)? };
        if past.is_empty() {
            for check in &mut checked.checks {
                check.old = std::mem::take(&mut check.findings);
            }
        } else if checked.findings().next().is_some() {
            self.set_old_aside(&mut checked, &past)?;
        }
        Ok(checked)
    }

    fn set_old_aside(&self, checked: &mut Checked, past: &Past) -> Result<()> {
        let copy = self.project.index.copy_as_it_was(self.snapshot(), past, self.query_files())?;
        let project = self.project.with_index(copy.index.clone());
        let before = self.former(&project, self.library.clone())?;
        if before.is_empty() {
            return Ok(());
        }
        let renames = Renames::find(past, before.root(), self.root());
        let pairing = Pairing { past, renames: &renames };
        for check in checked.checks.iter_mut().filter(|check| !check.findings.is_empty()) {
            // A check that names a renamed folder can only be asked in its former words.
            let as_it_was =
                || self.former(&project, self.former_library(past)?)?.findings_of(check);
            match before.findings_of(check).or_else(|why| as_it_was().or(Err(why))) {
                Ok(former) => pairing.set_old_aside(check, &former),
                Err(why) => checked.warnings.push(format!(
                    "all findings of `{}` count as new, since it cannot be asked of the project as it was: {why}",
                    check.name
                )),
            }
        }
        Ok(())
    }

    fn former(&self, copy: &Project, library: Library) -> Result<Self> {
        let listener = self.listener.as_ref();
        let progress = |done, total| {
            if let Some(listener) = listener {
                listener("indexing the project as it was", done, total);
            }
        };
        let former = copy.refresh(library, &progress)?;
        // Nothing had changed then, so what a check says of the changes is always new.
        former.changes.set(BlockBuilder::default().finish("/")).ok();
        if former.checkouts()? != self.checkouts()? {
            return Err(Error::Argument(format!(
                "the cache lies in a git repository, where a folder of checkouts cannot be copied\n\
                 help: set CODALOG_CACHE_DIR to another folder than {}",
                copy.cache().display()
            )));
        }
        Ok(former)
    }

    fn query_files(&self) -> Vec<String> {
        let own = self.library.iter().filter(|saved| !saved.is_built_in());
        own.map(|saved| saved.origin.clone()).collect()
    }

    /// The saved queries and the config's checks as they were.
    fn former_library(&self, past: &Past) -> Result<Library> {
        let folder = tempfile::tempdir().map_err(Error::io("write to", &std::env::temp_dir()))?;
        let own_folder = path::folder(config::PATH);
        let changed =
            past.keys().filter(|it| path::is_within(it, own_folder) && path::is_plain(it));
        let mut files = BTreeSet::from_iter(changed.cloned());
        files.extend(self.query_files());
        files.insert(config::PATH.to_owned());
        for file in files {
            let bytes = match past.get(&file) {
                Some(Was::File(bytes)) => Some(bytes.clone()),
                Some(Was::Absent | Was::Link(_)) => None,
                None => self.root().read(&file)?.map(String::into_bytes),
            };
            if let Some(bytes) = bytes {
                source::write(&folder.path().join(file), &bytes)?;
            }
        }
        Library::of(&Root::at(folder.path())?)
    }

    /// What the check of that name finds here.
    fn findings_of(&self, check: &Check) -> Result<Vec<Finding>> {
        let Checked { mut checks, failures, .. } = self.check(std::slice::from_ref(&check.name))?;
        let failure = || Error::Query(failures.first().cloned().unwrap_or_default());
        checks.pop().map(|check| check.findings).ok_or_else(failure)
    }
}
