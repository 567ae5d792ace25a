//! The command that runs the checks.

use super::Exit;
use super::app::App;
use super::args::CheckArgs;
use crate::analysis::checks::Checked;
use crate::analysis::checks::baseline::{self, Baseline, Excused, Stale};
use crate::analysis::{Links, Project};
use crate::error::{Error, Result, tell};
use crate::query::Severity;
use crate::source::git::Untracked;

/// How many stale entries of the baseline are named.
const MAX_STALE: usize = 10;

impl App {
    pub fn check(&self, arguments: &CheckArgs) -> Result<Exit> {
        let CheckArgs { ref names, update_baseline, no_baseline, tracked, .. } = *arguments;
        if tracked && self.options.since.is_none() {
            return Err(Error::Argument("`--tracked` needs `--since`, such as HEAD".to_owned()));
        }
        let root = self.project.root();
        let baseline = if no_baseline { None } else { Some(Baseline::load(root)?) };
        let analysis = self.update(self.project.library()?, Project::refresh)?;
        let mut checked = if self.options.since.is_some() && !update_baseline {
            let untracked = if tracked { Untracked::Unchanged } else { Untracked::Added };
            analysis.check_change(names, untracked)?
        } else {
            analysis.check(names)?
        };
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
        if let count @ 1.. = checked.old_count() {
            tell("note", &format!("findings that were there before the change: {count}"));
        }
        self.show_findings(checked, &analysis.links(arguments.markdown.links.as_deref())?)
    }

    fn show_findings(&self, checked: Checked, links: &Links) -> Result<Exit> {
        let has_errors = checked.findings().any(|(check, _)| check.severity == Severity::Error);
        let has_failures = !checked.failures.is_empty();
        let total = checked.findings().count();
        self.answer(self.options.format.findings(checked, self.options.limit, links)?)?;
        if let Some(limit) = self.options.limit.filter(|&limit| limit < total) {
            tell("note", &format!("{limit} of {total} findings are shown"));
        }
        Ok(if has_failures {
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
