//! Runs the saved queries that are checks. Each row of one is a finding.

mod anchor;
pub mod baseline;
mod configured;
mod pairing;
mod renames;
mod since;

use std::collections::BTreeMap;

use anchor::{Anchor, Anchors};

use super::gaps::{Gap, some_gaps};
use super::{Analysis, cell, plain, table};
use crate::error::{Error, Result};
use crate::query::{Query, Severity};
use crate::source::{GapReason, SkipReason, config, git, path};
use crate::store::{Table, Value};

#[derive(Debug)]
pub struct Check {
    pub name: String,
    pub doc: String,
    pub severity: Severity,
    pub findings: Vec<Finding>,
    /// Those that are set aside, because they were there before the change.
    pub old: Vec<Finding>,
}

#[derive(Debug)]
pub struct Finding {
    /// For a row that names no file, the check's own.
    pub file: String,
    pub line: u32,
    /// The column after the last of that line, in UTF-16 units as SARIF counts.
    pub end_column: usize,
    pub message: String,
    /// What tells it from others with this message in the file, wherever its line moves.
    pub anchor: Anchor,
}

/// What follows a bar is detail, which may change while the finding stays the same.
pub fn gist(message: &str) -> &str {
    message.split(" | ").next().unwrap_or(message)
}

/// The checks that ran, and what keeps their result from being trusted.
#[derive(Debug, Default)]
pub struct Checked {
    pub checks: Vec<Check>,
    /// Why some checks could not run, or could not see all sources.
    pub failures: Vec<String>,
    pub warnings: Vec<String>,
    /// What the paths lack to be paths from the top of the repository.
    pub prefix: String,
    /// Only the findings that a change brings are left.
    pub is_of_change: bool,
    /// The files and folders that are not on disk, so that their findings are not known.
    absent: Vec<String>,
    /// Every check was asked for.
    is_complete: bool,
}

/// What no check can see.
#[derive(Debug, Default)]
pub struct Blindness {
    /// Sources and manifests that should have been read.
    pub failures: Vec<String>,
    pub warnings: Vec<String>,
}

impl Analysis {
    /// Runs the checks with these names, or else all of them.
    pub(crate) fn check(&self, names: &[String]) -> Result<Checked> {
        let mut checked = Checked {
            prefix: git::prefix(self.root()),
            absent: self.gaps_for(GapReason::hides_source)?.into_iter().map(|it| it.file).collect(),
            is_complete: names.is_empty(),
            ..Checked::default()
        };
        for name in names {
            self.require_check(name)?;
        }
        // A file that cannot be read may be a check, which must not pass in silence.
        if checked.is_complete {
            checked.failures.extend_from_slice(self.library.problems());
        }
        let named = Vec::from_iter(names.iter().filter_map(|name| self.library.find(name)));
        for saved in self.library.iter() {
            if !checked.is_complete && named.iter().all(|named| named.name != saved.name) {
                continue;
            }
            if !saved.is_check() {
                continue;
            }
            let query = saved.query()?;
            let Some(severity) = query.check else { continue };
            match self.answer(query, &[]) {
                Ok(answer) => {
                    let findings = self.findings(&saved.origin, query, &answer.table)?;
                    let name = saved.name.clone();
                    let doc = query.doc.clone();
                    checked.checks.push(Check { name, doc, severity, findings, old: Vec::new() });
                    checked.warnings.extend(answer.warnings);
                }
                Err(why) => checked.failures.push(format!("{}: {why}", saved.origin)),
            }
        }
        self.add_configured(names, &mut checked)?;
        if !checked.checks.is_empty() {
            let Blindness { failures, warnings } = self.blindness()?;
            checked.failures.extend(failures);
            checked.warnings.extend(warnings);
        }
        Ok(checked)
    }

    fn require_check(&self, name: &str) -> Result<()> {
        if name.contains('=') {
            return Err(Error::Argument(format!(
                "checks run with their defaults\nhelp: `codalog run NAME {name}` gives one a value"
            )));
        }
        let is_configured = self.library.configured_checks()?.contains_key(name);
        if !is_configured && self.library.get(name)?.check.is_none() {
            return Err(Error::Argument(format!(
                "`{name}` is no check\nhelp: a check has the line `check error` or `check warning`"
            )));
        }
        Ok(())
    }

    fn findings(&self, origin: &str, query: &Query, table: &Table) -> Result<Vec<Finding>> {
        let mut findings: Vec<Finding> =
            table.rows.iter().map(|row| finding(origin, query, table, row)).collect();
        self.anchor(&mut findings)?;
        Ok(findings)
    }

    fn anchor(&self, findings: &mut [Finding]) -> Result<()> {
        let mut by_file: Vec<&mut Finding> = findings.iter_mut().collect();
        by_file.sort_by(|a, b| a.file.cmp(&b.file));
        for findings in by_file.chunk_by_mut(|a, b| a.file == b.file) {
            let anchors = Anchors::read(self, &findings[0].file)?;
            for finding in findings {
                finding.anchor = anchors.of(finding.line, &finding.message);
                finding.end_column = anchors.text(finding.line).encode_utf16().count() + 1;
            }
        }
        Ok(())
    }

    pub(crate) fn blindness(&self) -> Result<Blindness> {
        let mut blindness = Blindness::default();
        let mut unseen: BTreeMap<GapReason, Vec<Gap>> = BTreeMap::new();
        for gap in self.gaps()? {
            let Gap { file, detail, .. } = &gap;
            match gap.reason {
                GapReason::BrokenManifest => {
                    blindness.failures.push(format!("{file} cannot be followed: {detail}"));
                }
                GapReason::Skipped(why) if why != SkipReason::Minified && !self.has_file(file) => {
                    blindness.failures.push(format!("{file} is not read ({})", why.as_str()));
                }
                GapReason::SyntaxError if !self.has_file(file) => {
                    blindness.failures.push(format!("{file} is not read (it is no notebook)"));
                }
                GapReason::MissingBase | GapReason::GitFailed => {
                    blindness.warnings.push(format!("{file}: {detail}"));
                }
                GapReason::Macro | GapReason::Template => {}
                reason => unseen.entry(reason).or_default().push(gap),
            }
        }
        if let Some(last) = blindness.failures.last_mut() {
            *last += &format!(
                "\nhelp: no check can vouch for what is not read; mend it, or list it under `exclude` in {}",
                config::PATH
            );
        }
        for (reason, gaps) in unseen {
            let files = some_gaps(&gaps);
            blindness.warnings.push(format!("not all is checked ({}) in {files}", reason.as_str()));
        }
        Ok(blindness)
    }
}

fn finding(origin: &str, query: &Query, table: &Table, row: &[Value]) -> Finding {
    Finding {
        file: cell(table, row, "file").as_str().unwrap_or(origin).to_owned(),
        line: cell(table, row, "line").as_u64().unwrap_or(1).clamp(1, u32::MAX.into()) as u32,
        message: match cell(table, row, "message") {
            Value::Null => default_message(query, table, row),
            message => plain(message).into(),
        },
        end_column: 1,
        anchor: Anchor::default(),
    }
}

/// The first line of the check's description, and the columns that are not the finding's place.
fn default_message(query: &Query, table: &Table, row: &[Value]) -> String {
    let mut words = Vec::from_iter(query.doc.lines().next().map(str::to_owned));
    for (title, value) in table.columns.iter().zip(row) {
        if title != "file" && title != "line" {
            words.push(format!("{title}={}", plain(value)));
        }
    }
    words.join(" ")
}

impl Checked {
    /// Whether these are all the findings that a check of this name has in a file. A check that is
    /// gone has none.
    pub fn speaks_for(&self, name: &str, file: &str) -> bool {
        self.failures.is_empty()
            && !self.absent.iter().any(|absent| path::is_within(file, absent))
            && (self.is_complete || self.checks.iter().any(|check| check.name == name))
    }

    pub fn findings(&self) -> impl Iterator<Item = (&Check, &Finding)> {
        self.checks
            .iter()
            .flat_map(|check| check.findings.iter().map(move |finding| (check, finding)))
    }

    pub fn old_count(&self) -> usize {
        self.checks.iter().map(|check| check.old.len()).sum()
    }

    pub fn table(&self) -> Table {
        let row = |(check, Finding { file, line, message, .. }): (&Check, &Finding)| {
            vec![
                file.as_str().into(),
                (*line).into(),
                check.severity.as_str().into(),
                message.as_str().into(),
                check.name.as_str().into(),
            ]
        };
        table(&["file", "line", "severity", "message", "check"], self.findings().map(row).collect())
    }
}
