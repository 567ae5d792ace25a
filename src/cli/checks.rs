//! The command that runs the checks.

use super::Exit;
use super::app::App;
use super::args::CheckArgs;
use crate::analysis::Project;
use crate::analysis::checks::Checked;
use crate::analysis::checks::baseline::{self, Baseline, Excused, Stale};
use crate::error::{Result, tell};
use crate::query::Severity;

/// How many stale entries of the baseline are named.
const MAX_STALE: usize = 10;

impl App {
    pub fn check(&self, arguments: &CheckArgs) -> Result<Exit> {
        let CheckArgs { ref names, update_baseline, no_baseline } = *arguments;
        let root = self.project.root();
        let baseline = if no_baseline { None } else { Some(Baseline::load(root)?) };
        let mut checked = self.update(self.project.library()?, Project::refresh)?.check(names)?;
        for warning in &checked.warnings {
            tell("warning", warning);
        }
        for failure in &checked.failures {
            tell("error", failure);
        }
        if checked.checks.is_empty() && checked.failures.is_empty() {
            tell("warning", "there are no checks; `codalog queries new NAME` starts one");
        }
        match baseline {
            Some(_) if update_baseline && !checked.failures.is_empty() => {
                tell("note", &format!("{} is left as it was", baseline::PATH));
                return Ok(Exit::Failed);
            }
            Some(baseline) if update_baseline => {
                baseline.accept(&checked, root)?;
                let count = checked.findings().count();
                tell("note", &format!("findings accepted in {}: {count}", baseline::PATH));
                checked.checks.clear();
            }
            Some(baseline) => report(&baseline.excuse(&mut checked)),
            None => {}
        }
        self.show_findings(checked)
    }

    fn show_findings(&self, mut checked: Checked) -> Result<Exit> {
        let has_errors = checked.findings().any(|(check, _)| check.severity == Severity::Error);
        let total = checked.findings().count();
        let mut room = self.options.limit.unwrap_or(usize::MAX);
        for check in &mut checked.checks {
            check.findings.truncate(room);
            room -= check.findings.len();
        }
        self.answer(self.options.format.findings(&checked)?)?;
        if let Some(limit) = self.options.limit.filter(|&limit| limit < total) {
            tell("note", &format!("{limit} of {total} findings are shown"));
        }
        Ok(if !checked.failures.is_empty() {
            Exit::Failed
        } else if has_errors {
            Exit::FoundProblems
        } else {
            Exit::Success
        })
    }
}

fn report(Excused { count, counted, stale }: &Excused) {
    let path = baseline::PATH;
    if *count > 0 {
        tell("note", &format!("findings that {path} accepts: {count}"));
    }
    if *counted > 0 {
        let advice = "`codalog check --update-baseline` ties each to its place";
        tell("note", &format!("of those, {counted} are accepted by a count alone; {advice}"));
    }
    if stale.is_empty() {
        return;
    }
    let entry =
        |Stale { check, file, message }: &Stale| format!("\n  {file}: {message:?} [{check}]");
    let entries: String = stale.iter().take(MAX_STALE).map(entry).collect();
    let warning = format!(
        "stale entries of {path}, which no finding needs: {}{entries}\n\
         help: `codalog check --update-baseline` removes them",
        stale.len()
    );
    tell("warning", &warning);
}
