//! Reads the files that say where modules are, and notes which were read.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::load::Loaded;
use super::manifest::{Content, Entry};
use crate::lang::modules::{Layout, Problem, ProblemKind};
use crate::resolve::{Source, digest};
use crate::source::{self, GapReason, Omission, Root, SkipReason, Stamp};

/// Any file of the root can be read, since a config may extend one that is generated and ignored.
pub struct ManifestReader<'a> {
    root: &'a Root,
    listed: FxHashMap<&'a str, Content>,
    read: Mutex<BTreeMap<String, Entry>>,
}

/// What the layout has been made from.
#[derive(Default)]
pub struct Consulted {
    pub digest: u64,
    /// Those that the walk does not vouch for.
    pub unlisted: Vec<Entry>,
    pub omissions: Vec<Omission>,
}

/// The entry of a file that is read as a manifest, and its text.
pub fn consult(root: &Root, path: &str) -> (Entry, Option<String>) {
    let stamp = Stamp::of(&root.path().join(path), SystemTime::now());
    let real = root.real_path(path).filter(|real| !real.is_dir());
    let (content, text) = match real.map(|real| source::read(&real)) {
        Some(Ok((text, hash))) => (Content::Manifest(hash), Some(text)),
        Some(Err(reason)) => (Content::SkippedData(reason), None),
        None => (Content::Inert, None),
    };
    (Entry { path: path.to_owned(), stamp, target: None, content }, text)
}

impl<'a> ManifestReader<'a> {
    pub fn new(root: &'a Root, files: &'a [Loaded]) -> Self {
        let listed = files.iter().map(|file| (&*file.entry.path, file.entry.content)).collect();
        Self { root, listed, read: Mutex::default() }
    }

    pub fn layout(&self, sources: &[Source<'a>]) -> Layout<'a> {
        let mut others: Vec<&str> = Vec::new();
        for (&path, content) in &self.listed {
            if matches!(content, Content::Manifest(_) | Content::SkippedData(_)) {
                others.push(path);
            }
        }
        others.sort_unstable();
        let read = |path: &str| {
            let (entry, text) = consult(self.root, path);
            self.read.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned(), entry);
            text
        };
        let name = self.root.path().file_name().and_then(|name| name.to_str());
        let paths = sources.iter().map(|source| source.path).collect();
        Layout::new(name.unwrap_or_default(), paths, &others, &read)
    }

    pub fn finish(self, layout: &Layout) -> Consulted {
        let omissions = layout.problems().iter().map(omission).collect();
        let mut consulted = Consulted { omissions, ..Consulted::default() };
        for (path, entry) in self.read.into_inner().unwrap_or_default() {
            match entry.content {
                Content::Manifest(hash) => {
                    consulted.digest = digest((consulted.digest, &path, hash.0))
                }
                Content::SkippedData(reason) => consulted.omissions.push(unreadable(&path, reason)),
                _ => {}
            }
            let has_hash = matches!(
                self.listed.get(&*path),
                Some(Content::Source { .. } | Content::Manifest(_))
            );
            if !has_hash {
                consulted.unlisted.push(entry);
            }
        }
        consulted
    }
}

fn unreadable(path: &str, reason: SkipReason) -> Omission {
    let detail = reason.as_str().to_owned();
    Omission { detail, ..Omission::new(path, GapReason::BrokenManifest) }
}

fn omission(problem: &Problem) -> Omission {
    let reason = match problem.kind {
        ProblemKind::Broken => GapReason::BrokenManifest,
        ProblemKind::MissingBase => GapReason::MissingBase,
    };
    Omission { detail: problem.message.clone(), ..Omission::new(&problem.file, reason) }
}
