//! The tool that runs commands.

mod filters;
mod group;
mod heredoc;
mod interpreter;
mod output;
mod process;

use std::collections::VecDeque;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Group, Reply, Run, Tool, tool, workflow};
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::extract::shell;
use crate::settings;
use crate::source::Root;
use filters::Filter;
use output::Output;
use process::{End, Finished, Streams};

pub const OVERFLOW_PREFIXES: [&str; 2] = ["aptu-overflow://slot-", "codalog://overflow/slot-"];

const TIME_LIMIT: Duration = Duration::from_secs(300);
const LOGIN_TIME_LIMIT: Duration = Duration::from_secs(5);
const MAX_STDIN_BYTES: usize = 1 << 20;
/// The output of this many of the latest commands that were cut can still be read.
const SLOTS: usize = 8;

pub fn tools() -> Vec<Tool> {
    vec![tool::<Exec>("exec_command", Group::Shell)]
}

#[derive(Default)]
pub struct Shell {
    setup: OnceLock<Setup>,
    captures: Mutex<VecDeque<Capture>>,
}

/// All that one command has printed.
struct Capture {
    call_number: u64,
    streams: Streams<String>,
}

struct Setup {
    program: PathBuf,
    search_path: OsString,
    filters: Vec<Filter>,
}

impl Setup {
    fn new(root: &Root) -> Self {
        let own: Vec<PathBuf> =
            env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        let program = settings::SHELL.path().unwrap_or_else(|| interpreter::usual(&own));
        // An editor starts its servers without the folders that the user's profile adds.
        let mut added = if cfg!(unix) { login_folders(&program) } else { Vec::new() };
        added.retain(|folder| folder.is_absolute() && !own.contains(folder));
        let search_path = env::join_paths(own.iter().chain(&added)).unwrap_or_default();
        Self { program, search_path, filters: filters::load(root) }
    }

    fn run(&self, call: &Call, script: &str, folder: &Path, input: String) -> Result<Finished> {
        let limit = TIME_LIMIT.as_secs() as usize;
        let tick = |seconds| call.caller.report("running", seconds as usize, limit);
        let command = self.command(script, folder);
        process::run(command, input.into(), TIME_LIMIT, &call.caller.cancel, &tick)
            .map_err(Error::io("run", &self.program))
    }

    /// What a filter shows in place of no output. An empty diff says nothing about staged or
    /// untracked files, so the claim of a clean tree is checked.
    fn substitute<'f>(&self, call: &Call, filter: &'f Filter, folder: &Path) -> Option<&'f str> {
        let text = filter.on_empty.as_deref()?;
        if text.contains("tree clean")
            && let Ok(status) = self.run(call, "git status --porcelain", folder, String::new())
            && status.streams.stdout.total > 0
        {
            return Some("ok (no differences, but `git status` shows changes)");
        }
        Some(text)
    }

    fn command(&self, script: &str, folder: &Path) -> Command {
        let mut command = interpreter::command(&self.program, script);
        command.current_dir(folder).env("PATH", &self.search_path);
        crate::search::restore_environment(&mut command);
        command
    }
}

/// The `PATH` of a login shell.
fn login_folders(program: &Path) -> Vec<PathBuf> {
    let mut login = Command::new(program);
    login.args(["-l", "-c", r#"printf '\n%s' "$PATH""#]);
    match process::run(login, Vec::new(), LOGIN_TIME_LIMIT, &Cancel::default(), &|_| {}) {
        Ok(Finished { end: End::Exited(status), streams }) if status.success() => {
            env::split_paths(streams.stdout.text().lines().last().unwrap_or_default()).collect()
        }
        _ => Vec::new(),
    }
}

impl Shell {
    /// `rest` is what follows the prefix of the resource's URI.
    pub fn capture(&self, rest: &str) -> Option<String> {
        let (number, stream) = rest.split_once('/')?;
        let captures = self.captures.lock().unwrap_or_else(PoisonError::into_inner);
        let capture = captures.iter().find(|it| it.call_number.to_string() == number)?;
        let text = match stream {
            "stdout" => &capture.streams.stdout,
            "stderr" => &capture.streams.stderr,
            "interleaved" => &capture.streams.interleaved,
            _ => return None,
        };
        (!text.is_empty()).then(|| text.clone())
    }

    /// Gives the URI of each stream that has text.
    fn keep(&self, call_number: u64, streams: Streams<String>) -> Streams<Option<String>> {
        let [prefix, _] = OVERFLOW_PREFIXES;
        let link =
            |name, text: &str| (!text.is_empty()).then(|| format!("{prefix}{call_number}/{name}"));
        let links = Streams {
            stdout: link("stdout", &streams.stdout),
            stderr: link("stderr", &streams.stderr),
            interleaved: link("interleaved", &streams.interleaved),
        };
        let mut captures = self.captures.lock().unwrap_or_else(PoisonError::into_inner);
        captures.push_front(Capture { call_number, streams });
        captures.truncate(SLOTS);
        links
    }
}

/// Run a shell command, for up to 300 s. Long output keeps its end, and links to the rest. The
/// noise of git and cargo is filtered on success. A heredoc that writes a file is refused.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Exec {
    command: String,
    working_dir: Option<String>,
    /// Up to 1 MiB
    stdin: Option<String>,
}

impl Run for Exec {
    fn run(self, call: &Call) -> Result<Reply> {
        workflow::allow_running(call)?;
        let commands = shell::commands(&self.command);
        if let Some(why) = self.refusal(call, &commands) {
            return Err(Error::Argument(why.to_owned()));
        }
        let folder = self.working_dir.clone().or_else(|| self.entered_folder(&commands));
        let folder = call.bounds.folder(folder.as_deref().unwrap_or("."))?.path;

        let shell = &call.toolbox.shell;
        let setup = shell.setup.get_or_init(|| Setup::new(call.toolbox.project.root()));
        let filter = filters::choose(&setup.filters, &commands);
        let script = self.script(filter);
        let input = self.stdin.unwrap_or_default();
        let mut output = Output::new(setup.run(call, &script, &folder, input)?);
        if let Some(filter) = filter
            && output.succeeded()
        {
            output.filter(filter, setup.substitute(call, filter, &folder));
        }
        let mut links = Streams::default();
        if output.is_partial() {
            links = shell.keep(call.caller.number, std::mem::take(&mut output.raw));
        }
        Ok(output.reply(&self.command, links, call.toolbox.max_chars))
    }
}

impl Exec {
    fn refusal(&self, call: &Call, commands: &[shell::Command]) -> Option<&'static str> {
        if self.command.trim().is_empty() {
            Some("`command` is empty")
        } else if self.stdin.as_ref().is_some_and(|text| text.len() > MAX_STDIN_BYTES) {
            Some("`stdin` is over 1,048,576 bytes\nhelp: write it to a file, and redirect that")
        } else {
            heredoc::refusal(commands, self.stdin.is_some(), call.toolbox.offer)
        }
    }

    /// The folder of a leading `cd FOLDER &&`, if it is absolute and the shell expands nothing in it.
    fn entered_folder(&self, commands: &[shell::Command]) -> Option<String> {
        let ["cd", word] = commands.first()?.words[..] else { return None };
        let (_, rest) = self.command.split_once(word)?;
        let folder = shlex::split(word)?.pop()?;
        let is_literal = !word.contains(['$', '`', '*', '\\']);
        (is_literal && rest.trim_start().starts_with("&&") && Path::new(&folder).is_absolute())
            .then_some(folder)
    }

    /// `git pull` is spared the statistics that its built-in filter would hide.
    fn script(&self, filter: Option<&Filter>) -> String {
        let chooses =
            ["--stat", "--no-stat", "--verbose"].iter().any(|it| self.command.contains(it));
        match self.command.strip_prefix("git pull") {
            Some(rest) if !chooses && filter.is_some_and(Filter::is_built_in) => {
                format!("git pull --no-stat{rest}")
            }
            _ => self.command.clone(),
        }
    }
}
