//! Runs git so that a repository's own settings cannot make it start another program.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use regex::Regex;

use crate::error::Error;
use crate::source::decode;

/// The name of a variable that is empty. It gives a setting a value whatever its key looks like.
const EMPTY: &str = "CODALOG_EMPTY";

/// git sets these for its hooks. They speak of the hook's folder and repository, not of ours.
const HOOK_VARIABLES: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INTERNAL_SUPER_PREFIX",
];

/// The settings that a fetch does not use, or by which it starts no program. `run` overrides
/// `core.hooksPath` and `core.fsmonitor`.
static HARMLESS_SETTING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x) ^(
          core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode
                |symlinks|sparsecheckout(cone)?|autocrlf|eol|worktree|hookspath|fsmonitor|untrackedcache)
        | remote\..*\.(url|pushurl|fetch|tagopt|promisor|partialclonefilter|gh-resolved)
        | submodule\.(.*\.)?(url|active)
        | http\.(.*\.)?extraheader
        | gc\.auto
        | (branch|commit|extensions|filter|include|includeif|index|lfs|pull|push|user)\..*
    )$";
    Regex::new(pattern).expect("it is a valid regex")
});

/// Why a git command gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("cannot run git in {}: {source}", folder.display())]
    NotStarted { folder: PathBuf, source: io::Error },
    #[error("changes are known from git, which says: {stderr}")]
    Failed { stderr: String },
}

impl GitError {
    /// The cause on one line, in git's own words if it has run.
    pub fn summary(&self) -> String {
        match self {
            Self::NotStarted { .. } => self.to_string(),
            Self::Failed { stderr } => stderr.lines().next().unwrap_or_default().to_owned(),
        }
    }
}

impl From<GitError> for Error {
    fn from(error: GitError) -> Self {
        match error {
            GitError::NotStarted { folder, source } => Self::io("run git in", &folder)(source),
            GitError::Failed { .. } => Self::Argument(error.to_string()),
        }
    }
}

/// git, as it is run in one folder.
pub struct Git {
    folder: PathBuf,
    /// Arguments that turn off the filters, which git would run on each file that it reads.
    without_filters: Vec<String>,
    /// A partial clone may ask its remote for the objects that it lacks.
    may_fetch: bool,
}

impl Git {
    /// For commands that read neither the files nor the history.
    pub fn at(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), without_filters: Vec::new(), may_fetch: false }
    }

    /// For any command. Outside a repository, the error is git's own explanation.
    pub fn open(folder: &Path) -> Result<Self, GitError> {
        let mut git = Self::at(folder);
        git.run(&["rev-parse", "--git-dir"])?;
        let listed = git.text(&["config", "--list", "--show-scope", "--name-only", "-z"])?;
        let fields: Vec<&str> = listed.split_terminator('\0').collect();
        git.may_fetch = true;
        for &[scope, key] in fields.as_chunks().0 {
            if key.starts_with("filter.") {
                git.without_filters.push(format!("--config-env={key}={EMPTY}"));
            }
            if matches!(scope, "local" | "worktree") && !HARMLESS_SETTING.is_match(key) {
                git.may_fetch = false;
            }
        }
        Ok(git)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn run(&self, arguments: &[&str]) -> Result<Vec<u8>, GitError> {
        self.run_with_input(arguments, "")
    }

    pub fn text(&self, arguments: &[&str]) -> Result<String, GitError> {
        Ok(String::from_utf8_lossy(&self.run(arguments)?).into_owned())
    }

    /// For a command that prints one line.
    pub fn line(&self, arguments: &[&str]) -> Result<String, GitError> {
        Ok(self.text(arguments)?.trim().to_owned())
    }

    pub fn run_with_input(&self, arguments: &[&str], input: &str) -> Result<Vec<u8>, GitError> {
        let output = self.command(arguments).spawn().and_then(|mut child| {
            let stdin = child.stdin.take();
            // git answers while it reads, so the two must not wait for each other.
            std::thread::scope(|scope| {
                scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
                child.wait_with_output()
            })
        });
        let output = output
            .map_err(|source| GitError::NotStarted { folder: self.folder.clone(), source })?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        Err(GitError::Failed { stderr: decode(&output.stderr).trim().to_owned() })
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.args(["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"]);
        command.args(&self.without_filters).args(arguments).current_dir(&self.folder);
        command.envs([("GIT_OPTIONAL_LOCKS", "0"), ("GIT_TERMINAL_PROMPT", "0"), (EMPTY, "")]);
        if !self.may_fetch {
            // Before git 2.45 only the second has an effect.
            command.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "none")]);
        }
        self.locate_repository(&mut command);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// A `.git` at or above the folder decides. Without one, the environment may name a repository
    /// and its work tree, by paths that start at our own working directory.
    fn locate_repository(&self, command: &mut Command) {
        for name in HOOK_VARIABLES {
            command.env_remove(name);
        }
        if super::top(&self.folder).is_none()
            && let Some(repository) = std::env::var_os("GIT_DIR")
        {
            let work_tree = std::env::var_os("GIT_WORK_TREE").unwrap_or(".".into());
            for (name, path) in [("GIT_DIR", repository), ("GIT_WORK_TREE", work_tree)] {
                command.env(name, std::path::absolute(&path).unwrap_or(path.into()));
            }
        }
    }
}
