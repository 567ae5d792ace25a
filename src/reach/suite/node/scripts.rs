//! How the scripts of `package.json` start a runner.

use crate::reach::suite::Runner;
use crate::source::path;

/// Programs that only wrap the runner, for coverage or for the environment.
const WRAPPERS: [&str; 8] = ["nyc", "c8", "istanbul", "cross-env", "env", "npx", "yarn", "pnpm"];
/// The flags of the three runners whose value is the next word.
const FLAGS_WITH_VALUES: &str = "-r --require --import --loader --file -R --reporter -O --reporter-option \
    --reporter-options -t --timeout -u --ui -s --slow -g --grep -f --fgrep -j --jobs --retries --extension \
    --ignore --exclude --globals --global -n --node-option --spec -c --config --env --environment --project \
    --root --dir --pool --mode --maxWorkers --testTimeout --selectProjects --rootDir --reporters";
/// With these, a run of some tests would not end, or would fail for what it leaves out.
const DROPPED_FLAGS: [&str; 4] = ["--watch", "--coverage", "--collectCoverage", "--ui"];

/// One start of a runner.
#[derive(Default)]
pub struct Script {
    pub variables: Vec<(String, String)>,
    /// Up to the runner's name.
    pub program: Vec<String>,
    pub flags: Vec<(String, Option<String>)>,
    /// The files, folders or globs that it is given.
    pub operands: Vec<String>,
}

fn runner_named(word: &str, next: Option<&String>) -> Option<Runner> {
    match path::stem(word) {
        "jest" => Some(Runner::Jest),
        "react-scripts" | "craco" if next.is_some_and(|next| next == "test") => Some(Runner::Jest),
        "vitest" => Some(Runner::Vitest),
        "mocha" | "_mocha" | "ts-mocha" => Some(Runner::Mocha),
        _ => None,
    }
}

/// Each command of a script that starts a runner.
pub fn parse(script: &str) -> Vec<(Runner, Script)> {
    let words = shlex::split(script).unwrap_or_default();
    let commands = words.split(|word| matches!(&**word, "&&" | "||" | ";" | "|" | ">"));
    commands.filter_map(parse_command).collect()
}

fn parse_command(words: &[String]) -> Option<(Runner, Script)> {
    let named = |at: usize| Some((at, runner_named(&words[at], words.get(at + 1))?));
    let (at, runner) = (0..words.len()).find_map(named)?;
    let mut script = Script::default();
    let mut is_wrapped = false;
    for word in &words[..at] {
        match word.split_once('=') {
            Some((name, value)) if !word.starts_with('-') && script.program.is_empty() => {
                script.variables.push((name.to_owned(), value.to_owned()));
            }
            _ if WRAPPERS.contains(&&**word) => is_wrapped = true,
            // The wrapper's own flags go with it.
            _ if is_wrapped && script.program.is_empty() && word != "node" => {}
            _ => script.program.push(word.clone()),
        }
    }
    script.program.push(words[at].clone());
    let mut rest = words[at + 1..].iter().peekable();
    match rest
        .next_if(|word| matches!(&***word, "test" | "run" | "watch") && runner != Runner::Mocha)
    {
        Some(action) if runner == Runner::Jest => script.program.push(action.clone()),
        _ => {}
    }
    while let Some(word) = rest.next() {
        let takes_value = FLAGS_WITH_VALUES.split_ascii_whitespace().any(|flag| flag == word)
            && (runner == Runner::Mocha || !matches!(&**word, "-u" | "-f" | "--ui" | "--globals"));
        let (flag, value) = match word.split_once('=') {
            _ if word == "--" => continue,
            _ if !word.starts_with('-') => {
                script.operands.push(word.clone());
                continue;
            }
            Some((flag, value)) => (flag, Some(value.to_owned())),
            None => (&**word, rest.next_if(|_| takes_value).cloned()),
        };
        let is_dropped =
            DROPPED_FLAGS.iter().any(|dropped| flag.starts_with(dropped)) && !takes_value;
        match (flag, value) {
            ("--spec", Some(spec)) => script.operands.push(spec),
            _ if is_dropped => {}
            (flag, value) => script.flags.push((flag.to_owned(), value)),
        }
    }
    Some((runner, script))
}

impl Script {
    pub fn values(&self, names: &[&str]) -> Vec<&str> {
        let named = self.flags.iter().filter(|(flag, _)| names.contains(&&**flag));
        named.filter_map(|(_, value)| value.as_deref()).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.flags.iter().any(|(flag, _)| flag == name)
    }

    /// The command without its operands, for one run that ends.
    pub fn command(&self, runner: Runner) -> Vec<String> {
        let mut command = self.program.clone();
        match runner {
            _ if command.is_empty() && runner == Runner::Vitest => {
                command.extend(["vitest".into(), "run".into()])
            }
            _ if command.is_empty() => command.push(runner.as_str().to_owned()),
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
