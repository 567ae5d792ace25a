//! Finds the files at a place: in each repository by that repository's own rules.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::config::{self, Config};
use super::exclusions::Exclusions;
use super::hidden::{Hidden, Repository, Search, Wanted};
use super::roots::{self, ListedRoot, RootState};
use super::visible::{Found, IGNORE_FILES, Passed, entries};
use super::{Checkouts, Interest, Place, Root, git, path};
use crate::error::{Error, Result};

/// What the visible folders hold.
#[derive(Default)]
pub struct Visible {
    pub files: Vec<String>,
    /// Those among them that are not regular files.
    pub obstacles: FxHashSet<String>,
    pub folders: Vec<PathBuf>,
    /// The folders that are left out for what they hold.
    pub marked: Vec<PathBuf>,
    /// Those in which nothing has changed.
    kept: FxHashSet<String>,
}

impl Visible {
    /// Gives the checkouts among what was found.
    fn add(
        &mut self,
        root: &Root,
        found: impl IntoIterator<Item = Found>,
        is_wanted: Wanted,
    ) -> Vec<Root> {
        let wants =
            |path: &Path| is_wanted(&path.file_name().unwrap_or_default().to_string_lossy());
        let mut checkouts = Vec::new();
        for found in found {
            match found {
                Found::File(path) if !wants(&path) => {}
                Found::Obstacle(path) if !wants(&path) && !path.is_dir() => {}
                Found::File(path) => self.files.push(root.relative(&path)),
                Found::Obstacle(path) => {
                    self.files.push(root.relative(&path));
                    self.obstacles.insert(root.relative(&path));
                }
                Found::Folder(path) => self.folders.push(path),
                Found::Marked(path) => self.marked.push(path),
                Found::Kept(path) => _ = self.kept.insert(root.relative(&path)),
                Found::Checkout(path) => checkouts.push(Root::new(path)),
            }
        }
        checkouts
    }

    pub fn is_kept(&self, path: &str) -> bool {
        self.kept.contains(path) || path::ancestors(path).any(|folder| self.kept.contains(folder))
    }
}

/// All paths that are strings start at the project's root.
#[derive(Default)]
pub struct Findings {
    pub visible: Visible,
    pub hidden: Hidden,
    pub checkouts: Checkouts,
    /// The files apart from the folders that were listed, whose change could alter all this.
    pub rule_files: Vec<PathBuf>,
}

/// What an earlier search has found, and still holds.
#[derive(Default)]
pub struct Unchanged<'a> {
    pub folders: FxHashSet<PathBuf>,
    /// All its files, of which those in these folders count.
    pub files: &'a [&'a str],
}

struct Searcher<'a> {
    root: &'a Root,
    interest: Interest<'a>,
    earlier_files: &'a [&'a str],
    passed: Passed,
    findings: Findings,
}

pub fn search(
    place: &Place,
    config: &Config,
    interest: Interest,
    unchanged: Unchanged,
) -> Result<Findings> {
    let root = &place.home;
    let listed = ListedRoot::all(root, config)?;
    let listed_roots = read_roots(&listed);
    let apart = listed_roots.iter().map(|own| own.path().to_owned()).collect();
    let mut searcher = Searcher {
        root,
        interest,
        earlier_files: unchanged.files,
        passed: Passed::new(root, unchanged.folders, apart),
        findings: Findings::default(),
    };
    let first = within_own_checkout(place, &listed_roots);
    let mut pending = searcher.add(&first, config)?;
    let is_below = |own: &Root| *own != first.home && place.holds(&root.relative(own.path()));
    pending.extend(listed_roots.into_iter().filter(is_below));
    let mut checkouts = Vec::new();
    while let Some(checkout) = pending.pop() {
        checkouts.push(root.relative(checkout.path()));
        pending.extend(searcher.add(&checkout.place(), config)?);
    }

    let mut findings = searcher.findings;
    findings.checkouts = Checkouts::new(checkouts);
    findings.hidden.omissions.extend(listed.iter().filter_map(ListedRoot::omission));
    findings.rule_files.extend(config.index.roots.iter().map(|it| root.path().join(it)));
    findings.rule_files.extend(roots::agreements_file().filter(|_| !listed.is_empty()));
    if first.home != *root || !findings.checkouts.is_empty() {
        findings.exclude(&Exclusions::new(root, config)?);
    }
    Ok(findings)
}

fn read_roots(listed: &[ListedRoot]) -> Vec<Root> {
    let read = |listed: &ListedRoot| match &listed.state {
        RootState::Read(own) => Some(own.clone()),
        _ => None,
    };
    listed.iter().filter_map(read).collect()
}

/// The same place, with the checkout that holds it as its home.
fn within_own_checkout(place: &Place, listed: &[Root]) -> Place {
    let holder = listed.iter().rfind(|own| place.path.starts_with(own.path()));
    let mut home = holder.unwrap_or(&place.home).clone();
    if git::top(home.path()).is_none() {
        let inside = place.path.ancestors().take_while(|folder| folder.starts_with(home.path()));
        let top = inside.filter(|folder| git::is_top(folder)).last();
        home = top.map_or(home, |top| Root::new(top.to_owned()));
    }
    Place { relative: home.relative(&place.path), home, ..place.clone() }
}

impl Findings {
    /// The project's own `exclude` holds in its checkouts too.
    fn exclude(&mut self, exclusions: &Exclusions) {
        self.visible.files.retain(|file| !exclusions.lists(file));
        self.hidden.files.retain(|file| !exclusions.lists(file));
    }
}

impl Searcher<'_> {
    /// Searches one repository, or a folder that is in none, and gives the checkouts in the latter.
    fn add(&mut self, place: &Place, root_config: &Config) -> Result<Vec<Root>> {
        let home = &place.home;
        let top = self.root.relative(home.path());
        let own_config;
        let config = if top.is_empty() {
            root_config
        } else {
            own_config = Config::of(home).map_err(|why| Error::Argument(format!("{top}/{why}")))?;
            &own_config
        };
        let start =
            if place.path.is_dir() { &place.relative } else { path::folder(&place.relative) };
        let (own, found) = std::thread::scope(|scope| {
            let own = scope.spawn(|| Repository::read(home, start));
            let found = entries(place, config, &self.passed);
            (own.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), found)
        });

        let visible = &mut self.findings.visible;
        let first_file = visible.files.len();
        let first_folder = visible.folders.len();
        let earlier_kept = std::mem::take(&mut visible.kept);
        let checkouts = visible.add(self.root, found?, self.interest.is_wanted);
        let earlier = self.earlier_files.iter().take_while(|_| !visible.kept.is_empty());
        let kept = earlier.filter(|file| visible.is_kept(file));
        let kept: Vec<String> = kept.map(|&file| file.to_owned()).collect();
        visible.files.extend(kept);
        visible.kept.extend(earlier_kept);

        let is_nested = |folder: &&PathBuf| **folder != place.path && git::is_top(folder);
        let nested = visible.folders[first_folder..].par_iter().filter(is_nested);
        let mut repositories: Vec<Repository> =
            nested.map(|folder| Repository::read(home, &home.relative(folder))).collect();
        repositories.push(own);
        let prefix = path::prefix(&top);
        let known = visible.files[first_file..].iter();
        let search = Search {
            root: home,
            exclusions: &Exclusions::new(home, config)?,
            apart: &self.passed.apart,
            known: known.filter_map(|file| file.strip_prefix(&prefix)).collect(),
            is_wanted: self.interest.is_wanted,
            is_source: self.interest.is_source,
        };
        self.findings.hidden.add(&top, search.run(repositories));
        self.findings.rule_files.extend(rule_files(home, config));
        Ok(checkouts)
    }
}

fn rule_files(home: &Root, config: &Config) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for folder in home.path().ancestors() {
        files.extend(IGNORE_FILES.map(|name| folder.join(name)));
    }
    files.extend(config.index.include.iter().map(|path| home.path().join(path)));
    files.push(home.path().join(config::PATH));
    if git::is_worktree(home.path()) {
        // It obeys the rules of the main checkout.
        files.push(git::own_folder(home.path()).join("../../info/exclude"));
    }
    files
}

/// A project's checkouts, and what lies in none of them.
#[derive(Default)]
pub struct Repositories {
    pub checkouts: Checkouts,
    /// The files in folders that no repository holds.
    pub unversioned: Vec<String>,
}

/// Finds them without listing any repository.
pub fn repositories(root: &Root) -> Result<Repositories> {
    let config = Config::of(root)?;
    let mut homes = read_roots(&ListedRoot::all(root, &config)?);
    let apart = homes.iter().map(|own| own.path().to_owned()).collect();
    let passed = Passed::new(root, FxHashSet::default(), apart);
    let mut visible = Visible::default();
    let mut discovered = Vec::new();
    for home in homes.iter().chain([root]).filter(|home| git::top(home.path()).is_none()) {
        let found = entries(&home.place(), &Config::of(home)?, &passed)?;
        discovered.extend(visible.add(root, found, &|_| true));
    }
    homes.extend(discovered);
    let checkouts = Checkouts::new(homes.iter().map(|own| root.relative(own.path())).collect());
    Ok(Repositories { checkouts, unversioned: visible.files })
}
