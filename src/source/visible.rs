//! The entries of a folder that neither a dot nor an ignore rule hides.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use ignore::{DirEntry, WalkBuilder, WalkState};
use rustc_hash::FxHashSet;

use super::config::Config;
use super::exclusions::{self, Exclusions};
use super::{Bounds, Place, Root, git, real_path};
use crate::error::{Error, Result};

pub const IGNORE_FILES: [&str; 3] = [".gitignore", ".ignore", ".git/info/exclude"];

pub enum Found {
    File(PathBuf),
    /// A link, or a folder that cannot be listed.
    Obstacle(PathBuf),
    Folder(PathBuf),
    /// A folder that is left out for what it holds.
    Marked(PathBuf),
    /// One of the `intact` folders, which is not listed again.
    Kept(PathBuf),
    /// The top of a repository, in a folder that is in none.
    Checkout(PathBuf),
}

/// The folders that a walk does not enter.
#[derive(Clone)]
pub struct Passed {
    project: PathBuf,
    /// They hold what they held.
    intact: Arc<FxHashSet<PathBuf>>,
    /// The listed roots, which have walks of their own.
    pub apart: FxHashSet<PathBuf>,
}

impl Passed {
    pub fn new(project: &Root, intact: FxHashSet<PathBuf>, apart: FxHashSet<PathBuf>) -> Self {
        Self { project: project.path().to_owned(), intact: intact.into(), apart }
    }

    /// Whether it is a worktree of a repository that the project has already.
    fn is_second_checkout(&self, folder: &Path) -> bool {
        git::is_worktree(folder)
            && git::main_checkout(folder).is_some_and(|main| main.starts_with(&self.project))
    }
}

pub fn entries(place: &Place, config: &Config, passed: &Passed) -> Result<mpsc::Receiver<Found>> {
    let root = &place.home;
    let mut above = place.path.ancestors().take_while(|folder| folder.starts_with(root.path()));
    if let Some(file) = above.find_map(|folder| unsafe_rules(root.path(), folder)) {
        return Err(Error::Argument(format!(
            "{} leads outside the project, or is no regular file\nhelp: remove it",
            file.display()
        )));
    }
    let (sender, receiver) = mpsc::channel();
    let filter = Arc::new(Filter {
        root: root.path().to_owned(),
        exclusions: Exclusions::new(root, config)?,
        is_in_repository: git::top(root.path()).is_some(),
        passed: passed.clone(),
        sender,
    });
    visit(heeding_ignores(root, &place.path), &filter);
    for included in &config.index.include {
        let included = Bounds::of_root_alone(root.clone()).place(included)?;
        if place.holds(&included.relative) && included.path.exists() {
            let mut walker = WalkBuilder::new(&included.path);
            walker.standard_filters(false);
            visit(walker, &filter);
        }
    }
    Ok(receiver)
}

/// Outside a repository a `.gitignore` still says what is generated, but not one above the root.
fn heeding_ignores(root: &Root, start: &Path) -> WalkBuilder {
    let in_repository = git::top(root.path()).is_some();
    let mut walker = WalkBuilder::new(start);
    walker.require_git(in_repository).parents(in_repository);
    if !in_repository {
        for above in start.ancestors().skip(1).filter(|above| above.starts_with(root.path())) {
            walker.current_dir(above).add_ignore(above.join(IGNORE_FILES[0]));
        }
    }
    walker
}

fn visit(mut walker: WalkBuilder, filter: &Arc<Filter>) {
    let own = filter.clone();
    walker.filter_entry(move |entry| own.admits(entry)).build_parallel().run(|| {
        Box::new(|entry| match classify(entry).map(|found| filter.sender.send(found)) {
            Some(Err(_)) => WalkState::Quit,
            _ => WalkState::Continue,
        })
    });
}

struct Filter {
    root: PathBuf,
    exclusions: Exclusions,
    is_in_repository: bool,
    passed: Passed,
    sender: mpsc::Sender<Found>,
}

impl Filter {
    /// Reports the folders that it turns away for what they hold.
    fn admits(&self, entry: &DirEntry) -> bool {
        let path = entry.path();
        let name = entry.file_name().to_string_lossy();
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        // The walker's own test for a dot yields to a rule such as `!*/`.
        if name.starts_with('.') || self.exclusions.has_entry(path, is_folder) {
            return false;
        }
        if !is_folder {
            return true;
        }
        if exclusions::is_dependency_folder(&name) || self.passed.apart.contains(path) {
            return false;
        }
        let is_checkout =
            !self.is_in_repository && git::is_top(path) && !self.passed.is_second_checkout(path);
        let passed_over = if is_checkout {
            Found::Checkout(path.into())
        } else if exclusions::is_marked(path) {
            Found::Marked(path.into())
        } else if self.passed.intact.contains(path) {
            Found::Kept(path.into())
        } else if unsafe_rules(&self.root, path).is_some() {
            Found::Obstacle(path.into())
        } else {
            return true;
        };
        self.sender.send(passed_over).ok();
        false
    }
}

/// A bad line in an ignore file is passed over, as git does.
fn classify(entry: Result<DirEntry, ignore::Error>) -> Option<Found> {
    match entry {
        Ok(entry) if entry.file_type()?.is_dir() => Some(Found::Folder(entry.into_path())),
        Ok(entry) if entry.file_type()?.is_file() => Some(Found::File(entry.into_path())),
        Ok(entry) => Some(Found::Obstacle(entry.into_path())),
        Err(ignore::Error::WithDepth { err, .. }) => classify(Err(*err)),
        Err(ignore::Error::WithPath { path, err }) if err.is_io() => Some(Found::Obstacle(path)),
        Err(_) => None,
    }
}

/// The walker opens an ignore file wherever it leads, and a device or a pipe would never end.
fn unsafe_rules(root: &Path, folder: &Path) -> Option<PathBuf> {
    let is_unsafe = |file: &PathBuf| {
        let is_odd = file.symlink_metadata().is_ok_and(|own| !own.is_file() && !own.is_dir());
        is_odd
            && real_path(file)
                .map_or(file.exists(), |real| !(real.is_file() && real.starts_with(root)))
    };
    IGNORE_FILES[..2].iter().map(|name| folder.join(name)).find(is_unsafe)
}

/// A wanted file near the top of `root`, whether or not it is ignored.
pub fn hidden_source(root: &Root, is_wanted: fn(&str) -> bool) -> Option<String> {
    const MAX_DEPTH: usize = 4;
    const MAX_ENTRIES: usize = 10_000;
    let mut walker = WalkBuilder::new(root.path());
    walker.standard_filters(false).hidden(true).max_depth(Some(MAX_DEPTH));
    let mut entries = walker.build().flatten().take(MAX_ENTRIES);
    let found = entries.find(|entry| is_wanted(&entry.file_name().to_string_lossy()))?;
    Some(root.relative(found.path()))
}
