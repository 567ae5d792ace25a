//! The tool that runs commands.

mod filters;
mod output;
mod process;
mod syntax;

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
use crate::analysis::Cancel;
use crate::error::{Error, Result};
use crate::settings;
use crate::source::Root;
use filters::Filter;
use output::Output;
use process::End;

pub const OVERFLOW_PREFIXES: [&str; 2] = ["aptu-overflow://slot-", "codalog://overflow/slot-"];

const TIME_LIMIT: Duration = Duration::from_secs(300);
const LOGIN_TIME_LIMIT: Duration = Duration::from_secs(5);
const MAX_STDIN_BYTES: usize = 1 << 20;
/// Each with the characters of its end that are shown.
const STREAMS: [(&str, usize); 3] =
    [("stdout", 30_000), ("stderr", 10_000), ("interleaved", 50_000)];
/// The output of this many of the latest commands that were cut can still be read.
const SLOTS: usize = 8;

pub fn tools() -> Vec<Tool> {
    vec![tool::<Exec>("exec_command", Group::Shell)]
}

#[derive(Default)]
pub struct Shell {
    setup: OnceLock<Setup>,
    captures: Mutex<VecDeque<(u64, [String; 3])>>,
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
        let bash = || own.iter().map(|folder| folder.join("bash")).find(|path| path.is_file());
        let program = settings::SHELL
            .path()
            .or_else(bash)
            .unwrap_or(if cfg!(windows) { "cmd" } else { "sh" }.into());
        // An editor starts its servers without the folders that the user's profile adds.
        let mut login = Command::new(&program);
        login.args(["-l", "-c", r#"printf '\n%s' "$PATH""#]);
        let printed =
            match process::run(login, Vec::new(), LOGIN_TIME_LIMIT, &Cancel::default(), &|_| {}) {
                Ok((End::Exited(status), mut streams)) if status.success() && cfg!(unix) => {
                    streams[0].text()
                }
                _ => String::new(),
            };
        let added = env::split_paths(printed.lines().last().unwrap_or_default());
        let added: Vec<PathBuf> =
            added.filter(|folder| folder.is_absolute() && !own.contains(folder)).collect();
        let search_path = env::join_paths(own.iter().chain(&added)).unwrap_or_default();
        Self { program, search_path, filters: filters::load(root) }
    }

    fn command(&self, script: &str, folder: &Path) -> Command {
        let mut command = Command::new(&self.program);
        let flag =
            if self.program.file_stem().is_some_and(|stem| stem == "cmd") { "/C" } else { "-c" };
        command.args([flag, script]).current_dir(folder).env("PATH", &self.search_path);
        crate::search::restore_environment(&mut command);
        command
    }
}

impl Shell {
    /// `rest` is what follows the prefix of the resource's URI.
    pub fn capture(&self, rest: &str) -> Option<String> {
        let (number, stream) = rest.split_once('/')?;
        let captures = self.captures.lock().unwrap_or_else(PoisonError::into_inner);
        let (_, texts) = captures.iter().find(|(own, _)| own.to_string() == number)?;
        Some(texts[STREAMS.iter().position(|(name, _)| *name == stream)?].clone())
            .filter(|text| !text.is_empty())
    }

    /// Gives the URI of each stream that has text.
    fn keep(&self, number: u64, texts: [String; 3]) -> Vec<String> {
        let named = STREAMS.iter().zip(&texts).filter(|(_, text)| !text.is_empty());
        let links = named
            .map(|((name, _), _)| format!("{}{number}/{name}", OVERFLOW_PREFIXES[0]))
            .collect();
        let mut captures = self.captures.lock().unwrap_or_else(PoisonError::into_inner);
        captures.push_front((number, texts));
        captures.truncate(SLOTS);
        links
    }
}

/// Run a shell command, for up to 300 s. Long output keeps its end, and links to the rest. The
/// noise of git and cargo is filtered on success. To write a file, use the edit tools, not a heredoc.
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
        let refusal = match syntax::heredoc_refusal(&self.command, self.stdin.is_some()) {
            _ if self.command.trim().is_empty() => Some("`command` is empty"),
            _ if self.stdin.as_ref().is_some_and(|text| text.len() > MAX_STDIN_BYTES) => {
                Some("`stdin` is over 1,048,576 bytes\nhelp: write it to a file, and redirect that")
            }
            refusal => refusal,
        };
        refusal.map_or(Ok(()), |why| Err(Error::Argument(why.to_owned())))?;
        let entered =
            self.command.split_once("&&").and_then(|(first, _)| first.trim().strip_prefix("cd "));
        let entered = entered.map(|path| path.trim().trim_matches(['"', '\'']));
        let entered = entered.filter(|path| {
            Path::new(path).is_absolute() && !path.contains(['$', '`', '*', '\\', ';', '|'])
        });
        let folder =
            call.bounds.folder(self.working_dir.as_deref().or(entered).unwrap_or("."))?.path;

        let shell = &call.toolbox.shell;
        let setup = shell.setup.get_or_init(|| Setup::new(call.toolbox.project.root()));
        let filter = filters::choose(&setup.filters, &self.command);
        let run = |script: &str, input: Option<String>| {
            let tick = |seconds| {
                call.caller.report("running", seconds as usize, TIME_LIMIT.as_secs() as usize)
            };
            let command = setup.command(script, &folder);
            let input = input.unwrap_or_default().into();
            process::run(command, input, TIME_LIMIT, &call.caller.cancel, &tick)
                .map_err(Error::io("run", &setup.program))
        };
        let is_pull = self.command.starts_with("git pull")
            && filter.is_some_and(|filter| filter.origin.is_none());
        let script = match is_pull
            && !["--stat", "--no-stat", "--verbose"].iter().any(|flag| self.command.contains(flag))
        {
            true => self.command.replacen("git pull", "git pull --no-stat", 1),
            false => self.command.clone(),
        };
        let (end, streams) = run(&script, self.stdin)?;
        let mut output = Output::new(end, streams);
        if let Some(filter) =
            filter.filter(|_| matches!(end, End::Exited(status) if status.success()))
        {
            // An empty diff says nothing about staged or untracked files.
            let is_dirty = || {
                run("git status --porcelain", None).is_ok_and(|(_, streams)| streams[0].total > 0)
            };
            let substitute = filter.on_empty.as_deref().map(|text| {
                match text.contains("tree clean") && is_dirty() {
                    true => "ok (no differences, but `git status` shows changes)",
                    false => text,
                }
            });
            output.filter(filter, substitute);
        }
        Ok(output.reply(&self.command, |texts| shell.keep(call.caller.number, texts)))
    }
}
