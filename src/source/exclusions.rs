//! What is no part of a project, even where no ignore file says so and git tracks it.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::config::{self, Config};
use super::{Root, git, path};
use crate::error::{Error, Result};

const DEPENDENCY_FOLDERS: [&str; 4] = ["node_modules", "__pycache__", "bower_components", ".yarn"];
/// A folder that holds one of these is a virtual environment or a build's output.
const MARKERS: [&str; 3] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];
const OWN_FOLDER: &str = ".codalog";

pub fn is_dependency_folder(name: &str) -> bool {
    DEPENDENCY_FOLDERS.contains(&name)
}

pub fn is_dependency(file: &str) -> bool {
    path::folder(file).split('/').any(is_dependency_folder)
}

/// Whether a folder is left out for what it holds. A worktree has an index of its own.
pub fn is_marked(folder: &Path) -> bool {
    let is_output = folder.ends_with("target")
        && ["Cargo.toml", "pom.xml"].iter().any(|name| folder.with_file_name(name).exists());
    is_output || MARKERS.iter().any(|name| folder.join(name).exists()) || git::is_worktree(folder)
}

/// The rules that go by a path alone.
#[derive(Clone)]
pub struct Exclusions(Gitignore);

impl Exclusions {
    pub fn new(root: &Root, config: &Config) -> Result<Self> {
        let unusable = |why: ignore::Error| Error::Argument(format!("{}: {why}", config::PATH));
        let mut patterns = GitignoreBuilder::new(root.path());
        for line in &config.index.exclude {
            patterns.add_line(None, line).map_err(unusable)?;
        }
        patterns.build().map(Self).map_err(unusable)
    }

    /// For a walk, which has asked about the folders above already.
    pub(super) fn has_entry(&self, path: &Path, is_folder: bool) -> bool {
        self.0.matched(path, is_folder).is_ignore()
    }

    pub fn has(&self, path: &str, is_folder: bool) -> bool {
        is_dependency(path)
            || path::folder(path).split('/').any(|name| name == OWN_FOLDER)
            || self.has_entry(path.as_ref(), is_folder)
            || self.lists_folder_of(path)
    }

    /// Whether the config's own patterns have a file.
    pub(super) fn lists(&self, file: &str) -> bool {
        !self.0.is_empty() && (self.has_entry(file.as_ref(), false) || self.lists_folder_of(file))
    }

    fn lists_folder_of(&self, path: &str) -> bool {
        let is_named = |folder: &&str| !matches!(path::file_name(folder), "" | "..");
        path::ancestors(path).filter(is_named).any(|folder| self.has_entry(folder.as_ref(), true))
    }
}
