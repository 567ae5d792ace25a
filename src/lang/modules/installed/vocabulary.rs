//! The words in the code of a package. It cannot call a method by a name that it never spells.

use std::hash::BuildHasher;
use std::path::Path;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::source::{EntryKind, Observer, path};

/// A package with more files and folders, or with more code, has no vocabulary.
const MAX_ENTRIES: usize = 10_000;
const MAX_BYTES: usize = 16_000_000;
/// The ways in which JavaScript gets at members that it does not name. Typings do not show them.
const REFLECTION: [&str; 4] =
    ["this[", "getOwnPropertyNames", "getOwnPropertyDescriptors", "ownKeys"];
/// Compiled code, whose words are not read.
const COMPILED: [&str; 4] = ["so", "pyd", "node", "wasm"];

#[derive(Default)]
pub struct Vocabulary {
    words: FxHashSet<u64>,
    /// Stands for all the words.
    pub digest: u64,
}

impl Vocabulary {
    /// Of the files with these extensions at or below `start`, which is a path from `top`.
    pub(super) fn read(
        observer: &Observer,
        top: &Path,
        start: &str,
        extensions: &[&str],
    ) -> Option<Self> {
        let mut vocabulary = Self::default();
        let mut bytes = 0;
        for file in files(observer, top, start)? {
            if COMPILED.contains(&path::extension(&file)) {
                return None;
            }
            if !extensions.contains(&path::extension(&file)) {
                continue;
            }
            let text = observer.text(&top.join(&file))?;
            bytes += text.len();
            let reflects = || REFLECTION.iter().any(|sign| text.contains(sign));
            if bytes > MAX_BYTES || (!file.ends_with(".py") && reflects()) {
                return None;
            }
            vocabulary.add(&text);
        }
        Some(vocabulary)
    }

    fn add(&mut self, text: &str) {
        let is_part = |sign: char| sign.is_alphanumeric() || matches!(sign, '_' | '$');
        // The `s` of the format `%s_handler` is no part of the word.
        for word in text.split("%s").flat_map(|piece| piece.split(|sign| !is_part(sign))) {
            let key = FxBuildHasher.hash_one(word);
            if self.words.insert(key) {
                self.digest = self.digest.wrapping_add(key);
            }
        }
    }

    /// Whether it has a name, or a piece to build it from, as `visit_` is one of `visit_call`
    /// and `visit` of `visitCall`.
    pub fn may_spell(&self, name: &str) -> bool {
        let has = |word: &str| self.words.contains(&FxBuildHasher.hash_one(word));
        let joints = name.match_indices('_').map(|(at, _)| at);
        let humps = name.match_indices(char::is_uppercase).map(|(at, _)| at);
        let mut pieces = joints
            .flat_map(|at| [&name[..=at], &name[at..]])
            .chain(humps.flat_map(|at| [&name[..at], &name[at..]]));
        has(name) || pieces.any(|piece| piece.contains(char::is_alphanumeric) && has(piece))
    }
}

/// There is no list if it would be too long, or if a link hides a part.
fn files(observer: &Observer, top: &Path, start: &str) -> Option<Vec<String>> {
    let mut files = Vec::new();
    let mut pending = vec![(start.to_owned(), observer.kind(top, start)?)];
    for _ in 0..MAX_ENTRIES {
        match pending.pop() {
            None => return Some(files),
            Some((file, EntryKind::File)) => files.push(file),
            Some((folder, EntryKind::Folder)) if path::file_name(&folder) == "node_modules" => {}
            Some((folder, EntryKind::Folder)) => {
                let entries = observer.entries(&top.join(&folder));
                pending.extend(entries.iter().map(|(it, &kind)| (path::child(&folder, it), kind)));
            }
            Some((_, EntryKind::Other)) => return None,
        }
    }
    None
}
