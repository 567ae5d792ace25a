//! Which packages a checkout can import from the distributions in other checkouts.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::project::{Project, normalized};
use crate::lang::modules::{Reader, Tree, is_fixture};
use crate::source::path;

const REQUIREMENT_FILES: [&str; 5] = [
    "requirements.txt",
    "requirements.in",
    "requirements-dev.txt",
    "requirements/base.txt",
    "requirements/dev.txt",
];

/// For each checkout, the distributions that anything in it asks for.
#[derive(Default)]
pub struct Siblings<'a>(FxHashMap<&'a str, FxHashSet<String>>);

impl<'a> Siblings<'a> {
    pub fn new(tree: &Tree<'a>, projects: &BTreeMap<&'a str, Project>, reader: &Reader) -> Self {
        let mut siblings = Self::default();
        if tree.checkouts.is_empty() {
            return siblings;
        }
        for (&folder, project) in projects {
            let wanted = siblings.0.entry(tree.checkouts.of(folder)).or_default();
            wanted.extend(project.requirements().cloned());
        }
        let tops = tree.folders.iter().filter(|folder| tree.checkouts.is_top(folder));
        for &folder in tops.chain(projects.keys()) {
            let wanted = siblings.0.entry(tree.checkouts.of(folder)).or_default();
            for name in REQUIREMENT_FILES {
                let text = reader.text(&path::child(folder, name)).unwrap_or_default();
                wanted.extend(text.lines().map(required_name));
            }
        }
        siblings
    }

    /// Whether the top-level `name` means, in `from`, that of the project in `folder`. Names such as
    /// `app` are in many projects, so it takes a requirement, or a distribution of that very name.
    pub fn takes(
        &self,
        tree: &Tree,
        from: &str,
        name: &str,
        folder: &str,
        other: &Project,
    ) -> bool {
        let distribution =
            other.name.clone().unwrap_or_else(|| normalized(path::file_name(folder)));
        let wanted = self.0.get(tree.checkouts.of(from));
        !is_fixture(name, "")
            && (normalized(name) == distribution
                || wanted.is_some_and(|wanted| wanted.contains(&distribution)))
    }
}

/// A line may name a folder or a repository, as in `-e ../lib` and `git+https://host/lib.git@v1`.
fn required_name(line: &str) -> String {
    let line = line.trim();
    if let Some((_, egg)) = line.split_once("#egg=") {
        return normalized(egg);
    }
    let place = line.strip_prefix("-e").or(line.strip_prefix("--editable")).unwrap_or(line).trim();
    if !place.starts_with(['.', '/']) && !place.starts_with("git+") {
        return normalized(place);
    }
    let last = path::file_name(place.trim_end_matches('/'));
    normalized(last.split(".git").next().unwrap_or(last))
}
