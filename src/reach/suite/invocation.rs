//! A complete command that runs some tests.

use std::path::PathBuf;
use std::process::ExitStatus;

use super::{Runner, TestFile};

#[derive(Debug)]
pub struct Invocation {
    pub runner: Runner,
    /// From the root.
    pub folder: String,
    pub variables: Vec<(String, String)>,
    /// The program and its arguments.
    pub command: Vec<String>,
    /// Folders of the project's own programs, which go before those on the `PATH`.
    pub program_folders: Vec<PathBuf>,
    needs_tags: bool,
}

/// One word for a POSIX shell, or for `xargs`.
pub fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:=,+@".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

impl Invocation {
    pub(super) fn new(test: &TestFile, arguments: Vec<String>) -> Self {
        let launcher = &test.launcher;
        Self {
            runner: test.runner,
            folder: launcher.folder.clone(),
            variables: launcher.variables.clone(),
            command: [launcher.command.clone(), arguments].concat(),
            program_folders: Vec::new(),
            needs_tags: launcher.needs_tags,
        }
    }

    /// Whether its tests are built only with Go build tags, and none are given.
    pub fn lacks_tags(&self) -> bool {
        let flags = std::env::var("GOFLAGS").unwrap_or_default();
        let mut words = self.command.iter().map(String::as_str).chain(flags.split(' '));
        self.needs_tags
            && !words.any(|word| word.starts_with("-tags") || word.starts_with("--tags"))
    }

    /// Adds the user's own arguments. Cargo takes those before a `--`, and its tests the rest.
    pub fn pass_on(&mut self, extra: &[String]) {
        let separator = |words: &[String]| words.iter().position(|word| word == "--");
        match (self.runner, separator(&self.command)) {
            (Runner::Cargo, Some(separator_at)) => {
                let (for_cargo, rest) = extra.split_at(separator(extra).unwrap_or(extra.len()));
                self.command.splice(separator_at..separator_at, for_cargo.iter().cloned());
                self.command.extend(rest.iter().skip(1).cloned());
            }
            (Runner::Npm, _) if !extra.is_empty() => {
                self.command.push("--".to_owned());
                self.command.extend_from_slice(extra);
            }
            _ => self.command.extend_from_slice(extra),
        }
    }

    /// As a POSIX shell would take it.
    pub fn spelled(&self) -> String {
        let is_local =
            self.program_folders.iter().any(|folder| folder.join(&self.command[0]).exists());
        let mut words = Vec::new();
        for (name, value) in &self.variables {
            words.push(format!("{name}={}", quoted(value)));
        }
        if is_local {
            words.push("npx".to_owned());
        }
        words.extend(self.command.iter().map(|word| quoted(word)));
        let line = words.join(" ");
        if self.folder.is_empty() {
            line
        } else {
            format!("(cd {} && {line})", quoted(&self.folder))
        }
    }

    /// pytest's status 5 says that its own settings, such as markers, left no test to run.
    pub fn has_passed(&self, status: ExitStatus) -> bool {
        status.success() || (self.runner == Runner::Pytest && status.code() == Some(5))
    }
}
