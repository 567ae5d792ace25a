//! An updated index equals a new one, whatever the edits.
//!
//! The accuracy cases hold every construct that resolution knows, and manifests too. Each with several
//! files is edited at random. `CODALOG_EDITS` asks for more edits of each, and `CODALOG_EDITS_SEED` for
//! others. `CODALOG_EDITS_ROOT` names a real project, of which a copy is edited in their place.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use fastrand::Rng;
use regex::Regex;
use tempfile::TempDir;

use super::{Home, Index};
use crate::lang::Language;
use crate::source::Root;

const EDITS_PER_CASE: u64 = 6;

type Texts = BTreeMap<String, String>;

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().unwrap())
}

/// A project that is being edited, with an index that follows it.
struct Trial {
    scratch: TempDir,
    root: Root,
    original: Texts,
    index: Index,
    /// It shares its facts with no other index.
    other_home: Arc<Home>,
}

impl Trial {
    fn new(original: Texts, is_resident: bool, homes: &Path) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = Root::at(scratch.path()).unwrap();
        let index = Index::new(root.clone(), Arc::new(Home::at(&homes.join("updated"))));
        let index = if is_resident { index.resident() } else { index };
        let other_home = Arc::new(Home::at(&homes.join("new")));
        let trial = Self { scratch, root, original, index, other_home };
        for (path, text) in &trial.original {
            trial.write(path, text);
        }
        trial
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.scratch.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Says what it has done.
    fn edit(&self, rng: &mut Rng) -> String {
        let (path, original) = rng.choice(&self.original).unwrap();
        let (other, other_text) = rng.choice(&self.original).unwrap();
        let on_disk = self.scratch.path().join(path);
        let text = fs::read_to_string(&on_disk).unwrap_or(original.clone());
        match rng.u8(..20) {
            0 => {
                fs::remove_file(on_disk).ok();
                return format!("removed {path}");
            }
            1 => {
                self.write(other, &text);
                return format!("copied {path} to {other}");
            }
            2 | 3 => self.write(path, original),
            4..10 => self.write(path, &with_lines_moved(&text, other_text, rng)),
            _ => self.write(path, &with_word_swapped(&text, other_text, rng)),
        }
        let now = fs::read_to_string(on_disk).unwrap();
        let same = text.lines().zip(now.lines()).take_while(|(old, new)| old == new).count();
        let [old, new] = [&text, &now].map(|text| Vec::from_iter(text.lines().skip(same).take(3)));
        format!("changed {path} from line {}: {old:?} to {new:?}", same + 1)
    }

    fn rows(index: &Index) -> BTreeSet<String> {
        let fresh = index.refresh(&[], &|_, _| {}, &crate::cancel::Cancel::default()).unwrap();
        let mut rows = BTreeSet::from_iter(fresh.snapshot.dump().unwrap());
        rows.extend(super::flow::dump(&fresh.snapshot).unwrap());
        rows.insert(format!("revision {}", fresh.revision));
        rows
    }

    /// The rows that only one of the two indexes has.
    fn differences(&self) -> Vec<String> {
        let updated = Self::rows(&self.index);
        let other = Index::new(self.root.clone(), self.other_home.clone());
        let new = Self::rows(&other);
        fs::remove_dir_all(other.folder()).unwrap();
        let stale = updated.difference(&new).take(5).map(|row| format!("stale: {row}"));
        stale.chain(new.difference(&updated).take(5).map(|row| format!("missing: {row}"))).collect()
    }

    fn run(&self, title: &str, rng: &mut Rng) {
        Self::rows(&self.index);
        let mut edits = Vec::new();
        for _ in 0..setting("CODALOG_EDITS").unwrap_or(EDITS_PER_CASE) {
            // Some updates follow several edits.
            for _ in 0..rng.choice([1, 1, 1, 3]).unwrap() {
                edits.push(self.edit(rng));
            }
            let differences = self.differences();
            assert!(
                differences.is_empty(),
                "{title}\n{}\n{}",
                edits.join("\n"),
                differences.join("\n")
            );
        }
        fs::remove_dir_all(self.index.folder()).unwrap();
    }
}

/// Drops a line, swaps two, or takes one from another text.
fn with_lines_moved(text: &str, other: &str, rng: &mut Rng) -> String {
    let mut lines: Vec<&str> = text.lines().chain([""]).collect();
    let at = rng.usize(..lines.len());
    match rng.u8(..3) {
        0 => _ = lines.remove(at),
        1 => lines.swap(at, at.saturating_sub(rng.usize(1..4))),
        _ => lines.insert(at, rng.choice(Vec::from_iter(other.lines())).unwrap_or_default()),
    }
    lines.join("\n")
}

/// Puts in place of one word another, of this text or of another.
fn with_word_swapped(text: &str, other: &str, rng: &mut Rng) -> String {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+").unwrap());
    let donor = if rng.bool() { text } else { other };
    let old = rng.choice(Vec::from_iter(WORD.find_iter(text))).map_or(0..0, |word| word.range());
    let new = rng.choice(Vec::from_iter(WORD.find_iter(donor))).map_or("x", |word| word.as_str());
    [&text[..old.start], new, &text[old.end..]].concat()
}

/// Each case's title and files.
fn cases(text: &str) -> Vec<(String, Texts)> {
    let file = |section: &str| {
        let (path, text) = section.split_once('\n').unwrap_or((section, ""));
        (path.trim().to_owned(), format!("{text}\n"))
    };
    let case = |section: &str| {
        let mut parts = section.split("\n--- ");
        (parts.next().unwrap_or_default().to_owned(), parts.map(file).collect())
    };
    format!("\n{text}").split("\n=== ").skip(1).map(case).collect()
}

fn sources_in(root: &Path) -> Texts {
    let files = crate::source::files(&Root::at(root).unwrap().place()).unwrap();
    let is_read = |path: &String| {
        Language::of(path)
            .is_some_and(|it| it.is_code() || matches!(it.name, "html" | "json" | "toml"))
            || path.ends_with("go.mod")
    };
    let read = |path: String| Some((path.clone(), fs::read_to_string(root.join(path)).ok()?));
    files.into_iter().filter(is_read).filter_map(read).collect()
}

#[test]
fn random_edits_in_every_language_leave_the_index_equal_to_a_new_one() {
    let mut rng = Rng::with_seed(setting("CODALOG_EDITS_SEED").unwrap_or(1));
    let homes = tempfile::tempdir().unwrap();
    if let Some(root) = std::env::var_os("CODALOG_EDITS_ROOT").map(PathBuf::from) {
        return Trial::new(sources_in(&root), true, homes.path()).run("", &mut rng);
    }
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/accuracy/cases");
    let files = BTreeSet::from_iter(folder.read_dir().unwrap().map(|entry| entry.unwrap().path()));
    let mut tried = 0;
    for file in files {
        for (title, texts) in cases(&fs::read_to_string(&file).unwrap()) {
            if texts.len() > 1 {
                let title = format!("{}: {title}", file.display());
                Trial::new(texts, rng.bool(), homes.path()).run(&title, &mut rng);
                tried += 1;
            }
        }
    }
    assert!(tried > 100, "only {tried} cases have several files");
}
