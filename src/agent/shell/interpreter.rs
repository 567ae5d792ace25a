//! Which shell runs a script, and how it is given one.

use std::path::{Path, PathBuf};
use std::process::Command;

/// The shell for a user who names none. `folders` are those of the `PATH`.
#[cfg(unix)]
pub fn usual(folders: &[PathBuf]) -> PathBuf {
    let bash = folders.iter().map(|folder| folder.join("bash")).find(|path| path.is_file());
    bash.unwrap_or("sh".into())
}

/// Git for Windows has a bash, but puts only the folder of `git.exe` on the `PATH`.
#[cfg(windows)]
pub fn usual(folders: &[PathBuf]) -> PathBuf {
    // The `bash.exe` in these starts WSL, which has other paths and other programs.
    let is_of_windows =
        |folder: &Path| has_stem(folder, "System32") || has_stem(folder, "WindowsApps");
    let folders = folders.iter().filter(|folder| folder.is_absolute() && !is_of_windows(folder));
    let on_path = folders.clone().map(|folder| folder.join("bash.exe"));
    let of_git = folders
        .filter(|folder| folder.join("git.exe").is_file())
        .filter_map(|folder| Some(folder.parent()?.join(r"bin\bash.exe")));
    on_path.chain(of_git).find(|path| path.is_file()).unwrap_or("cmd".into())
}

#[cfg(unix)]
pub fn command(shell: &Path, script: &str) -> Command {
    let mut command = Command::new(shell);
    command.args(["-c", script]);
    command
}

/// Each program splits its own command line, and neither `cmd` nor bash does so by the usual rules.
#[cfg(windows)]
pub fn command(shell: &Path, script: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut command = Command::new(shell);
    if has_stem(shell, "cmd") {
        // With /S it drops the outer quotes, and leaves all between them as it is.
        command.args(["/D", "/S", "/C"]).raw_arg(format!("\"{script}\""));
    } else if has_stem(shell, "bash") || has_stem(shell, "sh") {
        command.args(["-c", r#"eval "$CODALOG_SCRIPT""#]).env("CODALOG_SCRIPT", script);
    } else {
        command.args(["-c", script]);
    }
    command
}

#[cfg(windows)]
fn has_stem(path: &Path, stem: &str) -> bool {
    path.file_stem().is_some_and(|own| own.eq_ignore_ascii_case(stem))
}
