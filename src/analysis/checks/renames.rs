//! Which files and folders a change has renamed. git cannot say, as it compares no untracked file.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::resolve::digest;
use crate::source::git::{Past, Was};
use crate::source::{Root, path};

/// A line that more added files have says nothing of which one a file has become.
const MAX_FILES_WITH_LINE: usize = 50;

/// What may be a path in a message. A slash or a full stop at its end is no part of it.
static PATH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"[^\s,;:=|'"`]*[^\s,;:=|'"`./]"#).expect("it is a valid regex"));

/// The new paths, by the old ones. None of those exists any more.
#[derive(Default)]
pub struct Renames(FxHashMap<String, String>);

/// A file that only one of the two revisions has.
struct Lone<'a> {
    path: &'a str,
    /// The digests of its lines that are not blank.
    lines: BTreeSet<u64>,
}

impl<'a> Lone<'a> {
    fn read(root: &Root, path: &'a str) -> Option<Self> {
        let text = root.text_of(path)?;
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        Some(Self { path, lines: lines.map(digest).collect() })
    }

    fn name(&self) -> &'a str {
        path::file_name(self.path)
    }
}

impl Renames {
    pub fn find(past: &Past, before: &Root, now: &Root) -> Self {
        let mut removed = Vec::new();
        let mut added = Vec::new();
        for (file, was) in past {
            match was {
                Was::Absent => added.extend(Lone::read(now, file)),
                _ if !now.file(file).exists() => removed.extend(Lone::read(before, file)),
                _ => {}
            }
        }
        let mut renames = Self::default();
        renames.add_equal(&mut removed, &mut added, |file| digest((&file.lines, file.name())));
        renames.add_equal(&mut removed, &mut added, |file| digest(&file.lines));
        renames.add_similar(&removed, &added);
        renames.add_folders(now);
        renames
    }

    /// Pairs the files that have one key, in the order of their paths, and takes them off the lists.
    fn add_equal(&mut self, removed: &mut Vec<Lone>, added: &mut Vec<Lone>, key: fn(&Lone) -> u64) {
        let mut free: FxHashMap<u64, Vec<&str>> = FxHashMap::default();
        for file in added.iter().rev() {
            free.entry(key(file)).or_default().push(file.path);
        }
        let mut taken = FxHashSet::default();
        for old in removed.iter() {
            if let Some(new) = free.get_mut(&key(old)).and_then(Vec::pop) {
                self.0.insert(old.path.to_owned(), new.to_owned());
                taken.insert(new);
            }
        }
        removed.retain(|file| !self.0.contains_key(file.path));
        added.retain(|file| !taken.contains(file.path));
    }

    /// As for git, a file is renamed if half of it is the same. The most alike are paired first.
    fn add_similar(&mut self, removed: &[Lone], added: &[Lone]) {
        let mut holders: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (at, file) in added.iter().enumerate() {
            for &line in &file.lines {
                holders.entry(line).or_default().push(at);
            }
        }
        holders.retain(|_, files| files.len() <= MAX_FILES_WITH_LINE);
        let mut pairs = Vec::new();
        for old in removed {
            let candidates = old.lines.iter().filter_map(|line| holders.get(line)).flatten();
            for new in BTreeSet::from_iter(candidates).into_iter().map(|&at| &added[at]) {
                let shared = old.lines.intersection(&new.lines).count();
                let percent = 100 * shared / old.lines.len().max(new.lines.len());
                if percent >= 50 {
                    pairs.push((Reverse(percent), old.name() != new.name(), old.path, new.path));
                }
            }
        }
        pairs.sort_unstable();
        let mut taken = FxHashSet::default();
        for (_, _, old, new) in pairs {
            if !self.0.contains_key(old) && taken.insert(new) {
                self.0.insert(old.to_owned(), new.to_owned());
            }
        }
    }

    /// A folder that is gone has become the one that most of its files have moved to.
    fn add_folders(&mut self, now: &Root) {
        let mut votes: BTreeMap<(String, String), usize> = BTreeMap::new();
        for (old, new) in &self.0 {
            for (from, to) in path::ancestors(old).zip(path::ancestors(new)) {
                *votes.entry((from.to_owned(), to.to_owned())).or_default() += 1;
            }
        }
        let mut votes = Vec::from_iter(votes);
        votes.sort_by_key(|&(_, count)| Reverse(count));
        for ((from, to), _) in votes {
            if !to.is_empty() && !holds_files(now, &from) {
                self.0.entry(from).or_insert(to);
            }
        }
    }

    pub fn of(&self, path: &str) -> Option<&str> {
        self.0.get(path).map(String::as_str)
    }

    /// The text, with the new path for each old one.
    pub fn in_text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        PATH.replace_all(text, |found: &Captures| {
            self.of(&found[0]).unwrap_or(&found[0]).to_owned()
        })
    }
}

/// A move may leave empty folders behind, or ignored files such as Python's bytecode.
fn holds_files(root: &Root, folder: &str) -> bool {
    let mut entries = ignore::Walk::new(root.file(folder)).flatten();
    entries.any(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
}
