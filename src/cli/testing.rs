//! `codalog test`: runs the selected tests with the project's own runners.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Exit;
use super::app::App;
use super::args::TestArgs;
use super::streams::print;
use crate::error::{Error, Result, tell};
use crate::reach::Invocation;

impl App {
    /// Every command is run, so that one language's failure does not hide another's.
    pub fn test_changes(&self, TestArgs { dry_run, runner, arguments }: &TestArgs) -> Result<Exit> {
        let plan = self.now()?.test_plan(*runner)?;
        if plan.invocations.is_empty() && plan.unrunnable.is_empty() {
            tell("note", plan.why_empty);
        }
        let mut has_failed = false;
        let mut is_incomplete = !plan.unrunnable.is_empty();
        for mut invocation in plan.invocations {
            invocation.pass_on(arguments);
            // It is no error, since `go test ./...` leaves these out too.
            if invocation.lacks_tags() {
                let command = invocation.spelled();
                tell(
                    "note",
                    &format!(
                        "`{command}` is left out, as it needs build tags\nhelp: add `-- -tags=TAG`"
                    ),
                );
                continue;
            }
            if *dry_run {
                print(&format!("{}\n", invocation.spelled()))?;
                continue;
            }
            tell("running", &invocation.spelled());
            match self.start_runner(&invocation) {
                Ok(has_passed) => has_failed |= !has_passed,
                Err(why) => {
                    tell("error", &why.to_string());
                    is_incomplete = true;
                }
            }
        }
        if !plan.unrunnable.is_empty() {
            let files = plan.unrunnable.join(", ");
            let help = "help: run them yourself, and leave them out here with --runner";
            tell("error", &format!("no runner is known for these selected tests: {files}\n{help}"));
        }
        Ok(if has_failed {
            Exit::FoundProblems
        } else if is_incomplete {
            Exit::Failed
        } else {
            Exit::Success
        })
    }

    /// Whether its tests pass.
    fn start_runner(&self, invocation: &Invocation) -> Result<bool> {
        let folder = self.project.root().path().join(&invocation.folder);
        let program = &invocation.command[0];
        let inherited = env::var_os("PATH").unwrap_or_default();
        let folders =
            invocation.program_folders.iter().cloned().chain(env::split_paths(&inherited));
        let search_path = env::join_paths(folders).unwrap_or(inherited.clone());
        let mut command = Command::new(locate(program, &search_path, &folder));
        if !invocation.program_folders.is_empty() {
            command.env("PATH", search_path);
        }
        command
            .args(&invocation.command[1..])
            .envs(invocation.variables.clone())
            .current_dir(&folder);
        let status = command.status().map_err(|why| {
            Error::Argument(format!(
                "cannot start {program}: {why}\nhelp: install it, or put it on the PATH"
            ))
        })?;
        Ok(invocation.has_passed(status))
    }
}

/// The system searches the `PATH` itself.
#[cfg(unix)]
fn locate(program: &str, _search_path: &OsStr, folder: &Path) -> PathBuf {
    if program.contains('/') { folder.join(program) } else { program.into() }
}

/// Windows looks only for an `.exe`, and most runners are scripts such as `jest.cmd` and `gradlew.bat`.
#[cfg(windows)]
fn locate(program: &str, search_path: &OsStr, folder: &Path) -> PathBuf {
    which::which_in(program, Some(search_path), folder).unwrap_or(program.into())
}
