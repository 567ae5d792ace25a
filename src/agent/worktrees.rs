//! Which of the root's git worktrees a call of a graph tool is about.
//!
//! A client's server stays where it was started when its agent moves to a worktree.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::analysis::Project;
use crate::error::{Error, Result};
use crate::source::git::{Worktree, Worktrees};
use crate::source::{Root, real_path};

/// The parameter that names one.
pub const PARAMETER: &str = "worktree";
pub const DESCRIPTION: &str = "The git worktree that you work in, if it is not the server's own";

/// Each has a watcher and graphs in memory. One that is dropped keeps its index on disk.
const MAX_KEPT: usize = 3;
const MAX_LISTED: usize = 20;

/// The projects of the worktrees that were last asked about, the latest first.
#[derive(Default)]
pub struct OtherWorktrees(Mutex<VecDeque<(Worktree, Project)>>);

pub struct Choice {
    pub project: Project,
    /// The line that says which was chosen, if there are several.
    pub heading: Option<String>,
}

impl OtherWorktrees {
    /// A relative `folder` starts at the root of `own`.
    pub fn choose(&self, own: &Project, folder: Option<&str>) -> Result<Choice> {
        let worktrees = Worktrees::of(own.root());
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.retain(|(worktree, _)| worktrees.all.contains(worktree));
        let project = match folder.map(|it| other(own.root(), &worktrees, it)).transpose()? {
            Some(Some((worktree, root))) => {
                let position = kept.iter().position(|(known, _)| known == worktree);
                let known = position.and_then(|position| kept.remove(position));
                let project = known.map_or_else(|| own.beside(root), |(_, project)| project);
                kept.push_front((worktree.clone(), project.clone()));
                kept.truncate(MAX_KEPT);
                project
            }
            _ => own.clone(),
        };
        let path = project.root().path().display();
        let heading = match (worktrees.all.len(), folder) {
            (0 | 1, _) => None,
            (_, Some(_)) => Some(format!("worktree: {path}")),
            (count, None) => Some(format!(
                "worktree: {path} (if you work in another of the {count}, pass it as `{PARAMETER}`)"
            )),
        };
        Ok(Choice { project, heading })
    }
}

/// The worktree at `folder` and its root, unless that is the server's own.
fn other<'a>(
    own: &Root,
    worktrees: &'a Worktrees,
    folder: &str,
) -> Result<Option<(&'a Worktree, Root)>> {
    let path = real_path(&own.path().join(folder)).ok();
    if path.as_deref() == Some(own.path()) {
        return Ok(None);
    }
    let worktree = path.and_then(|path| worktrees.at(&path));
    let worktree = worktree.ok_or_else(|| refusal(own, worktrees, folder))?;
    let wanted = worktrees.root_in(worktree);
    let root = Root::at(&wanted)?;
    // A branch may have a link in place of the root's folder.
    if !root.path().starts_with(&worktree.top) {
        return Err(Error::Argument(format!("{} leads out of its worktree", wanted.display())));
    }
    Ok((root != *own).then_some((worktree, root)))
}

fn refusal(own: &Root, worktrees: &Worktrees, folder: &str) -> Error {
    let shown = |path: &Path| path.display().to_string();
    let tops = Vec::from_iter(worktrees.all.iter().take(MAX_LISTED).map(|it| shown(&it.top)));
    let help = match worktrees.all.len() {
        0 | 1 => format!("it has no other, so leave out `{PARAMETER}`"),
        ..=MAX_LISTED => format!("give one of {}", tops.join(", ")),
        _ => format!("give one of {}, or another in `git worktree list`", tops.join(", ")),
    };
    Error::Argument(format!("{folder} is no git worktree of {}\nhelp: {help}", shown(own.path())))
}
