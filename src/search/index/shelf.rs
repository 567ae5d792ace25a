//! The segments of an index: which are kept, which files are read again, and the folder that holds them.
//!
//! A segment's file is named by its digest and never changes, so processes share a folder without a
//! lock. What one of them misses, or finds damaged, it makes again.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::corpus::Part;
use super::documents::ReadFile;
use super::segment::{Segment, Version};
use crate::error::Result;
use crate::source;

/// A segment is read again with the new files unless it has this many times as many. So there are
/// few segments, and over many edits a file is read again only a few times.
const GROWTH: usize = 2;

/// The files that an index must have. One without a version is always read.
pub type Wanted = FxHashMap<String, Option<Version>>;

#[derive(Default)]
pub struct Shelf {
    pub parts: Vec<Part>,
}

impl Shelf {
    /// `read` makes documents of the files that no segment has as they are now.
    pub fn update(
        &mut self,
        wanted: &Wanted,
        folder: Option<&Path>,
        read: impl FnOnce(&[&str]) -> Result<Vec<ReadFile>>,
    ) -> Result<()> {
        let mut segments = Vec::from_iter(self.parts.iter().map(|part| part.segment.clone()));
        if let Some(folder) = folder {
            add_stored(folder, &mut segments);
        }
        segments.sort_by_key(|it| (Reverse(it.files().len()), *it.digest.as_bytes()));
        let (mut parts, mut missing) = choose(&segments, wanted);
        while let Some(small) =
            parts.pop_if(|last| last.current_files().count() < GROWTH * missing.len())
        {
            let files = small.current_files().filter_map(|file| wanted.get_key_value(&file.path));
            missing.extend(files.map(|(path, _)| path.as_str()));
        }
        if !missing.is_empty() {
            missing.sort_unstable();
            let segment = Arc::new(Segment::of(read(&missing)?));
            if let Some(folder) = folder {
                store(folder, &segment);
            }
            parts.push(Part { segment, is_current: vec![true; missing.len()] });
        }
        if let Some(folder) = folder {
            let is_kept = |old: &Segment| parts.iter().any(|it| it.segment.digest == old.digest);
            for unused in segments.iter().filter(|old| !is_kept(old)) {
                fs::remove_file(place(folder, unused)).ok();
            }
        }
        self.parts = parts;
        Ok(())
    }
}

/// The segments that are mostly current, and the files that those lack.
fn choose<'w>(segments: &[Arc<Segment>], wanted: &'w Wanted) -> (Vec<Part>, Vec<&'w str>) {
    let mut missing: FxHashMap<&str, Option<Version>> =
        wanted.iter().map(|(path, &version)| (path.as_str(), version)).collect();
    let mut parts = Vec::new();
    for segment in segments {
        let is_current = segment.files().iter().map(|file| {
            file.version.is_some() && missing.get(file.path.as_str()) == Some(&file.version)
        });
        let part = Part { segment: segment.clone(), is_current: is_current.collect() };
        if 2 * part.current_files().count() > segment.files().len() {
            for file in part.current_files() {
                missing.remove(file.path.as_str());
            }
            parts.push(part);
        }
    }
    (parts, missing.into_keys().collect())
}

fn place(folder: &Path, segment: &Segment) -> PathBuf {
    folder.join(segment.digest.to_hex().as_str())
}

fn add_stored(folder: &Path, segments: &mut Vec<Arc<Segment>>) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let Ok(digest) = blake3::Hash::from_hex(entry.file_name().as_encoded_bytes()) else {
            continue;
        };
        if segments.iter().any(|known| known.digest == digest) {
            continue;
        }
        let Ok(bytes) = fs::read(entry.path()) else { continue };
        match Segment::from_bytes(bytes, digest) {
            Some(segment) => segments.push(segment.into()),
            None => drop(fs::remove_file(entry.path())),
        }
    }
}

/// On a full disk the search goes on, from memory.
fn store(folder: &Path, segment: &Segment) {
    if let Err(error) = source::write(&place(folder, segment), segment.bytes()) {
        tracing::debug!("the word index is not kept: {error}");
    }
}
