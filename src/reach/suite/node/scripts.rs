//! How the scripts of `package.json` start a runner.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use crate::extract::shell;
use crate::reach::suite::Runner;
use crate::source::path;

/// Programs that only wrap the runner, for coverage or for the environment.
const WRAPPERS: [&str; 8] = ["nyc", "c8", "istanbul", "cross-env", "env", "npx", "yarn", "pnpm"];
/// The flags of the three runners whose value is the next word, even if that is a path.
const FLAGS_WITH_VALUES: &str = "-r --require --import --loader --file -R --reporter -O --reporter-option \
    --reporter-options -t --timeout -s --slow -g --grep --fgrep -j --jobs --retries --extension \
    --ignore --exclude --global -n --node-option --spec -c --config --env --environment --project \
    --root --dir --pool --mode --maxWorkers --testTimeout --selectProjects --rootDir --reporters";

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)^([A-Za-z_][A-Za-z0-9_]*)=(.*)").expect("it is a valid regex")
});

/// The command of a script that starts a runner.
#[derive(Default)]
pub struct Script {
    pub variables: Vec<(String, String)>,
    /// Up to the runner's name.
    pub program: Vec<String>,
    pub flags: Vec<(String, Option<String>)>,
    /// The files, folders or globs that it is given.
    pub operands: Vec<String>,
}

/// The commands that start a runner: first those that `npm test` comes to, and then those of the
/// other scripts. If only a shell can tell what `npm test` starts, the runner is [`Runner::Npm`].
pub fn read(scripts: &Map<String, Value>, exists: &dyn Fn(&str) -> bool) -> Vec<(Runner, Script)> {
    let text = |name: &str| scripts.get(name).and_then(Value::as_str).unwrap_or_default();
    let mut names = vec!["test"];
    let mut done = 0;
    while let Some(&name) = names.get(done) {
        let called = text(name).split([' ', ';']).filter_map(|word| scripts.get_key_value(word));
        let new = called.map(|(name, _)| name.as_str()).filter(|name| !names.contains(name));
        names.extend(new.collect::<Vec<_>>());
        done += 1;
    }
    let mut others =
        Vec::from_iter(scripts.keys().map(String::as_str).filter(|name| !names.contains(name)));
    others.sort_by_key(|name| (!name.starts_with("test"), name.len()));

    let mut found = Vec::new();
    for &name in names.iter().chain(&others) {
        let started = parse(text(name), exists);
        if !needs_shell(text(name)) {
            found.extend(started);
        } else if !started.is_empty() && names.contains(&name) {
            return vec![(Runner::Npm, Script::default())];
        }
    }
    found
}

fn needs_shell(script: &str) -> bool {
    script.contains(['$', '`']) || script.split([' ', '(', ';']).any(|word| word == "cd")
}

fn parse(script: &str, exists: &dyn Fn(&str) -> bool) -> Vec<(Runner, Script)> {
    let parse_command = |command: &shell::Command| {
        let words = shlex::split(&command.words.join(" "))?;
        let mut script = Script::default();
        let (runner, arguments) = script.read_program(&words)?;
        script.read_arguments(runner, arguments, exists);
        Some((runner, script))
    };
    shell::commands(script).iter().filter_map(parse_command).collect()
}

/// A path counts only if it leads into a package.
fn runner_named(word: &str, next: Option<&String>) -> Option<Runner> {
    let name = if word.contains("node_modules/") { path::stem(word) } else { word };
    match name {
        "jest" => Some(Runner::Jest),
        "react-scripts" | "craco" if next.is_some_and(|next| next == "test") => Some(Runner::Jest),
        "vitest" => Some(Runner::Vitest),
        "mocha" | "_mocha" | "ts-mocha" => Some(Runner::Mocha),
        _ => None,
    }
}

/// With these, a run of some tests would not end, would fail for what it leaves out, or would
/// rewrite the snapshots that it is to check.
fn is_dropped(flag: &str, runner: Runner) -> bool {
    ["--watch", "--coverage", "--collectCoverage", "--update"]
        .iter()
        .any(|start| flag.starts_with(start))
        || (flag == "-w" && runner != Runner::Jest)
        || (matches!(flag, "-u" | "--ui") && runner != Runner::Mocha)
}

impl Script {
    /// Gives the runner and its arguments, if it is the command itself and no mere word in it.
    fn read_program<'w>(&mut self, words: &'w [String]) -> Option<(Runner, &'w [String])> {
        let mut is_wrapped = false;
        for (position, word) in words.iter().enumerate() {
            let rest = &words[position + 1..];
            let is_in_node = !self.program.is_empty();
            if let Some(runner) = runner_named(word, rest.first()) {
                self.program.push(word.clone());
                return Some((runner, rest));
            } else if word == "node"
                || (is_in_node
                    && words[position - 1..=position].iter().any(|word| word.starts_with('-')))
            {
                self.program.push(word.clone());
            } else if let Some(parts) = ASSIGNMENT.captures(word).filter(|_| !is_in_node) {
                self.variables.push((parts[1].to_owned(), parts[2].to_owned()));
            } else if WRAPPERS.contains(&word.as_str()) {
                is_wrapped = true;
            } else if !is_wrapped || is_in_node || !is_wrappers_word(word, &words[position - 1]) {
                return None;
            }
        }
        None
    }

    fn read_arguments(&mut self, runner: Runner, words: &[String], exists: &dyn Fn(&str) -> bool) {
        let mut rest = words.iter().peekable();
        let is_action = |word: &&String| matches!(word.as_str(), "test" | "run" | "watch");
        match runner {
            Runner::Jest if !self.program.iter().any(|word| word.contains("jest")) => {
                self.program.extend(rest.next().cloned());
            }
            Runner::Vitest => _ = rest.next_if(is_action),
            _ => {}
        }
        while let Some(word) = rest.next() {
            if !word.starts_with('-') {
                self.operands.push(word.clone());
                continue;
            }
            let takes_any = FLAGS_WITH_VALUES.split_ascii_whitespace().any(|flag| flag == word);
            let is_value = |next: &&String| {
                takes_any || !(next.starts_with('-') || next.contains(['*', '/']) || exists(next))
            };
            let (flag, value) = match word.split_once('=') {
                _ if word == "--" => continue,
                Some((flag, value)) => (flag, Some(value.to_owned())),
                None => (word.as_str(), rest.next_if(is_value).cloned()),
            };
            match value {
                Some(spec) if flag == "--spec" => self.operands.push(spec),
                _ if is_dropped(flag, runner) => {}
                _ => self.flags.push((flag.to_owned(), value)),
            }
        }
    }

    pub fn values(&self, names: &[&str]) -> Vec<&str> {
        let named = self.flags.iter().filter(|(flag, _)| names.contains(&flag.as_str()));
        named.filter_map(|(_, value)| value.as_deref()).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.flags.iter().any(|(flag, _)| flag == name)
    }

    /// The command without its operands, for one run that ends.
    pub fn command(&self, runner: Runner) -> Vec<String> {
        let mut command = self.program.clone();
        if command.is_empty() {
            command.push(runner.as_str().to_owned());
        }
        match runner {
            Runner::Npm => command.push("test".to_owned()),
            Runner::Vitest => command.push("run".to_owned()),
            Runner::Jest if command.last().is_some_and(|last| last == "test") => {
                command.push("--watchAll=false".to_owned());
            }
            _ => {}
        }
        for (flag, value) in &self.flags {
            match value {
                Some(value) if flag.starts_with("--") => command.push(format!("{flag}={value}")),
                _ => command.extend([flag].into_iter().chain(value).cloned()),
            }
        }
        command
    }
}

/// A wrapper's flag, the value of one, or its own action.
fn is_wrappers_word(word: &str, previous: &str) -> bool {
    word.starts_with('-') || previous.starts_with('-') || matches!(word, "cover" | "exec")
}
