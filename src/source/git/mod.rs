//! What git knows of a root: the files that it tracks, and how they differ from an earlier commit.
//!
//! Only git's plumbing is used, whose output no setting for colour, paging, quoting or diffs changes.

mod command;
mod history;
mod identity;
mod past;
mod since;
mod tracked;
mod worktrees;

use std::path::{Path, PathBuf};

pub(super) use command::GitError;
pub use history::{Former, changed, former};
pub use identity::{commit, is_versioned, name};
pub use past::{Past, Untracked, Was, past};
pub(super) use tracked::{Tracked, track, tracked};
pub use worktrees::{Worktree, Worktrees};

use super::{Root, decode, path, real_path};

/// The top of the repository that holds `folder`.
pub(super) fn top(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| is_top(above))
}

pub(super) fn is_top(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// The checkout that a worktree was added to. A bare repository has none.
pub(super) fn main_checkout(worktree: &Path) -> Option<PathBuf> {
    let repository = real_path(&own_folder(worktree).join("../..")).ok()?;
    repository.parent().filter(|_| repository.ends_with(".git")).map(Path::to_owned)
}

/// The files outside a repository whose `core.excludesFile` can name more ignore rules.
pub(super) fn config_files() -> impl Iterator<Item = PathBuf> {
    let named = |variable| std::env::var_os(variable).map(PathBuf::from);
    let in_home = |path| dirs::home_dir().map(|home| home.join(path));
    let files = [
        named("GIT_CONFIG_GLOBAL"),
        named("GIT_CONFIG_SYSTEM").or_else(|| Some("/etc/gitconfig".into())),
        named("XDG_CONFIG_HOME").map(|folder| folder.join("git/config")),
        in_home(".config/git/config"),
        in_home(".gitconfig"),
    ];
    files.into_iter().flatten()
}

/// What the root's paths lack to be paths from the top of its repository.
pub fn prefix(root: &Root) -> String {
    let below = top(root.path()).and_then(|top| root.path().strip_prefix(top).ok());
    path::prefix(&below.map(path::spelled).unwrap_or_default())
}

/// The folder with the index of the checkout at `top`. For a worktree or a submodule, `.git` is a
/// file that names it.
pub(super) fn own_folder(top: &Path) -> PathBuf {
    let usual = top.join(".git");
    let link = decode(&super::read_bytes(&usual).unwrap_or_default());
    link.trim().strip_prefix("gitdir: ").map_or(usual, |named| top.join(named))
}

/// Whether `folder` is the top of another checkout of some repository.
pub(super) fn is_worktree(folder: &Path) -> bool {
    folder.join(".git").is_file()
        && own_folder(folder).parent().is_some_and(|holder| holder.ends_with("worktrees"))
}
