//! The word index. It is made by the first search, kept beside the store, and updated by file.

mod corpus;
mod documents;
mod segment;
mod shelf;

use std::hash::{BuildHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Mutex;
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

pub use corpus::Corpus;
use corpus::Part;
pub use documents::{Document, Origin, Role, is_translation};
use documents::{ReadFile, Reader};
pub use segment::Posting;
use shelf::{Shelf, Wanted};

use crate::cancel::Cancel;
use crate::error::Result;
use crate::index::{Revision, on_workers};
use crate::source::{Root, Stamp};
use crate::store::Snapshot;

/// Within the store's folder.
const FOLDER: &str = "words";

/// Files of plain prose, which the store does not hold.
#[derive(Default)]
pub struct Prose {
    pub files: Vec<String>,
    pub passage_chars: usize,
}

/// A project at one moment.
pub struct Sources<'a> {
    pub root: &'a Root,
    pub snapshot: &'a Snapshot,
    pub revision: Revision,
    pub store_folder: &'a Path,
    pub cancel: &'a Cancel,
}

/// What one project's searches share.
#[derive(Default)]
pub struct Searcher {
    kept: Mutex<Kept>,
}

#[derive(Default)]
struct Kept {
    symbols: Shelf,
    /// That for which `symbols` is known to be current.
    revision: Option<Revision>,
    /// Which prose is searched depends on the call, so this is kept in memory alone.
    passages: Shelf,
}

impl std::fmt::Debug for Searcher {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("Searcher")
    }
}

impl Searcher {
    #[tracing::instrument(level = "debug", skip_all)]
    pub(super) fn word_index(&self, sources: &Sources, prose: &Prose) -> Result<Vec<Part>> {
        // A worker must not wait for the lock: it may be needed by the update that holds it.
        let mut kept = sources.cancel.lock(&self.kept)?;
        if kept.revision != Some(sources.revision) {
            update_symbols(&mut kept.symbols, sources)?;
            let mut files = kept.symbols.parts.iter().flat_map(Part::current_files);
            let is_settled = files.all(|file| file.version.is_some());
            drop(files);
            kept.revision = is_settled.then_some(sources.revision);
        }
        let mut parts = kept.symbols.parts.clone();
        if !prose.files.is_empty() {
            update_passages(&mut kept.passages, sources.root, prose)?;
            parts.extend_from_slice(&kept.passages.parts);
        }
        Ok(parts)
    }
}

fn update_symbols(shelf: &mut Shelf, sources: &Sources) -> Result<()> {
    let &Sources { root, snapshot, .. } = sources;
    let wanted = versions(snapshot)?;
    let read = |reader: &mut Reader, path: &str| {
        let text = root.text_of(path).unwrap_or_default();
        let is_settled = is_as_indexed(sources, path, &text)?;
        let mut file = ReadFile::new(path, wanted[path].filter(|_| is_settled));
        reader.add_symbols(&mut file, snapshot, &text)?;
        Ok(file)
    };
    shelf.update(&wanted, Some(&sources.store_folder.join(FOLDER)), |paths| read_all(paths, read))
}

fn update_passages(shelf: &mut Shelf, root: &Root, prose: &Prose) -> Result<()> {
    let now = SystemTime::now();
    let version = |path: &String| match Stamp::of(&root.path().join(path), now) {
        Stamp::Settled { size, inode, modified, changed } => {
            Some(FxBuildHasher.hash_one((size, inode, modified, changed, prose.passage_chars)))
        }
        Stamp::Absent | Stamp::Unsettled => None,
    };
    let wanted: Wanted = prose.files.iter().map(|path| (path.clone(), version(path))).collect();
    let read = |reader: &mut Reader, path: &str| {
        let mut file = ReadFile::new(path, wanted[path]);
        reader.add_passages(
            &mut file,
            &root.text_of(path).unwrap_or_default(),
            prose.passage_chars,
        );
        Ok(file)
    };
    shelf.update(&wanted, None, |paths| read_all(paths, read))
}

fn read_all(
    paths: &[&str],
    read: impl Fn(&mut Reader, &str) -> Result<ReadFile> + Sync,
) -> Result<Vec<ReadFile>> {
    // A reader is faster the more it has read.
    let share = paths.len() / (4 * rayon::current_num_threads());
    let paths = paths.par_iter().with_min_len(share.max(1));
    on_workers(|| paths.map_init(Reader::default, |reader, path| read(reader, path)).collect())
}

/// A file's symbols are part of its version, since a header or a manifest can change them.
fn versions(snapshot: &Snapshot) -> Result<Wanted> {
    let mut digests: FxHashMap<String, FxHasher> = FxHashMap::default();
    snapshot.scan("file", &[], ["path", "hash"], |[path, hash]| {
        hash.text().hash(digests.entry(path.text().to_owned()).or_default());
    })?;
    let columns = ["file", "id", "start_line", "end_line", "is_test"];
    snapshot.scan("symbol", &[], columns, |[file, id, start, end, is_test]| {
        if let Some(digest) = digests.get_mut(file.text()) {
            (id.number(), start.number(), end.number(), is_test.is_true()).hash(digest);
        }
    })?;
    Ok(digests.into_iter().map(|(path, digest)| (path, Some(digest.finish()))).collect())
}

/// A file may be written between the look at the disk and the search.
fn is_as_indexed(sources: &Sources, path: &str, text: &str) -> Result<bool> {
    let hashes = sources.snapshot.texts("file", &[("path", path.into())], "hash")?;
    let is_it = |bytes: &[u8]| hashes.iter().any(|it| *it == *blake3::hash(bytes).to_hex());
    // The text differs from the bytes if they are not plain UTF-8.
    let is_made_of = |bytes: Vec<u8>| {
        is_it(&bytes) && sources.root.text_of(path).is_some_and(|again| again == text)
    };
    Ok(is_it(text.as_bytes())
        || std::fs::read(sources.root.path().join(path)).is_ok_and(is_made_of))
}
