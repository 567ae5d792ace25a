//! Runs the saved queries that are checks. Each row of one is a finding.

use std::collections::BTreeMap;

use super::gaps::{Gap, some_gaps};
use super::{Analysis, cell, plain};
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
}

#[derive(Debug)]
pub struct Finding {
    /// For a row that names no file, the check's own.
    pub file: String,
    pub line: u64,
    /// The column after the last of that line, in UTF-16 units as SARIF counts.
    pub end_column: usize,
    pub message: String,
    /// What tells it from others with this message in the file, wherever its line moves.
    pub anchor: String,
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
            absent: self.gaps()?.into_iter().filter(Gap::hides_source).map(|it| it.file).collect(),
            is_complete: names.is_empty(),
            ..Checked::default()
        };
        for name in names {
            if name.contains('=') {
                return Err(Error::Argument(format!(
                    "checks run with their defaults\nhelp: `codalog run NAME {name}` gives one a value"
                )));
            }
            if self.library.get(name)?.check.is_none() {
                return Err(Error::Argument(format!(
                    "`{name}` is no check\nhelp: a check has the line `check error` or `check warning`"
                )));
            }
        }
        // A file that cannot be read may be a check, which must not pass in silence.
        if names.is_empty() {
            checked.failures.extend_from_slice(self.library.problems());
        }
        for saved in self.library.iter() {
            let is_wanted = names.is_empty()
                || names.iter().any(|name| {
                    self.library.find(name).is_some_and(|named| named.name == saved.name)
                });
            let Some(query) = saved.query().ok().filter(|_| is_wanted) else { continue };
            let Some(severity) = query.check else { continue };
            match self.answer(query, &[]) {
                Ok(answer) => {
                    let finding =
                        |row: &Vec<Value>| finding(&saved.origin, query, &answer.table, row);
                    let mut findings: Vec<Finding> =
                        answer.table.rows.iter().map(finding).collect();
                    self.anchor(&mut findings)?;
                    checked.warnings.extend(answer.warnings);
                    checked.checks.push(Check {
                        name: saved.name.clone(),
                        doc: query.doc.clone(),
                        severity,
                        findings,
                    });
                }
                Err(why) => checked.failures.push(format!("{}: {why}", saved.origin)),
            }
        }
        if !checked.checks.is_empty() {
            let Blindness { failures, warnings } = self.blindness()?;
            checked.failures.extend(failures);
            checked.warnings.extend(warnings);
        }
        Ok(checked)
    }

    fn anchor(&self, findings: &mut [Finding]) -> Result<()> {
        let mut by_file: Vec<&mut Finding> = findings.iter_mut().collect();
        by_file.sort_by(|a, b| a.file.cmp(&b.file));
        for findings in by_file.chunk_by_mut(|a, b| a.file == b.file) {
            let anchors = self.anchors(&findings[0].file)?;
            for finding in findings {
                finding.anchor = anchors.of(finding.line as u32, &finding.message);
                finding.end_column = anchors.text(finding.line as u32).encode_utf16().count() + 1;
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

/// Without a column `message`, the description and the other columns make one.
fn finding(origin: &str, query: &Query, table: &Table, row: &[Value]) -> Finding {
    let others = table
        .columns
        .iter()
        .zip(row)
        .filter(|(title, _)| !["file", "line"].contains(&title.as_str()));
    let others = others.map(|(title, value)| format!("{title}={}", plain(value)));
    let described = query.doc.lines().take(1).map(str::to_owned).chain(others);
    Finding {
        file: cell(table, row, "file").as_str().unwrap_or(origin).to_owned(),
        line: cell(table, row, "line").as_u64().unwrap_or(1).clamp(1, u32::MAX.into()),
        message: match cell(table, row, "message") {
            Value::Null => described.collect::<Vec<_>>().join(" "),
            message => plain(message).into(),
        },
        end_column: 1,
        anchor: String::new(),
    }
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
        super::table(
            &["file", "line", "severity", "message", "check"],
            self.findings().map(row).collect(),
        )
    }
}
