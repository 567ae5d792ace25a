//! The records in which each file's share of value flow is stored.

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;

use super::rows::Ids;
use crate::error::{Error, Result};
use crate::extract::facts::SymbolIndex;
use crate::resolve::code::{Code, Identity, Places};
use crate::resolve::{EntityRef, FileId, Flow, digest};
use crate::source::path;
use crate::store::{BlockKey, Record, RecordKey, Snapshot};

/// The first byte of their keys.
const FLOW: u8 = u8::MAX - 1;

#[derive(Clone, Copy)]
enum Part {
    /// That of the code, which is read without it.
    Digest,
    Code,
    Places,
}

fn key(part: Part, BlockKey(file): BlockKey) -> RecordKey {
    let mut key = [FLOW, part as u8, 0, 0, 0, 0, 0, 0, 0, 0];
    key[2..].copy_from_slice(&file);
    key
}

/// The records that remove those of a file.
pub(super) fn removal(path: &str) -> [Record; 3] {
    let file = BlockKey::of(path);
    [Part::Digest, Part::Code, Part::Places]
        .map(|part| Record { key: key(part, file), value: None })
}

pub(super) fn records(ids: &Ids, file: FileId, flow: Flow) -> [Record; 3] {
    let path = ids.program.path(file);
    let Flow { mut code, entities, mut places } = flow;
    if entities.is_empty() || ids.original(file).is_some() {
        return removal(path);
    }
    let mut test_files = FxHashMap::default();
    let identity = |entity| {
        let (home, id) = match entity {
            EntityRef::Symbol(symbol) => (ids.program.path(symbol.file), ids.of(symbol)),
            EntityRef::Nameless(def) => {
                let home = ids.program.path(def.file);
                (home, digest((home, def.id)) as i64 | i64::MIN)
            }
        };
        let test_file = *test_files
            .entry(home)
            .or_insert_with(|| path::is_test(home).then(|| digest(home) as u32));
        Identity { id, test_file }
    };
    code.entities = entities.into_iter().map(identity).collect();
    places.module = ids.of(file.at(SymbolIndex::FILE));
    places.path = path.to_owned();
    // Only a sequence of unknown length fails to encode.
    let code = postcard::to_stdvec(&code).unwrap_or_default();
    let places = postcard::to_stdvec(&places).unwrap_or_default();
    let digest = blake3::hash(&code).as_bytes()[..16].to_vec();
    [(Part::Digest, digest), (Part::Code, code), (Part::Places, places)]
        .map(|(part, value)| Record { key: key(part, BlockKey::of(path)), value: Some(value) })
}

/// Changes exactly when the code of some file does.
pub fn digest_of_codes(snapshot: &Snapshot) -> Result<[u8; 32]> {
    let mut hasher = blake3::Hasher::new();
    for (file, digest) in snapshot.records_under([FLOW, Part::Digest as u8])? {
        hasher.update(&file).update(digest);
    }
    Ok(hasher.finalize().into())
}

/// The code of each file that has any, in the order of their keys. Each is decoded when it is taken.
pub fn codes(snapshot: &Snapshot) -> Result<impl Iterator<Item = Result<(BlockKey, Code)>>> {
    let records = snapshot.records_under([FLOW, Part::Code as u8])?.into_iter();
    Ok(records.map(|(file, bytes)| Ok((BlockKey(file), decoded(bytes)?))))
}

pub fn places(snapshot: &Snapshot, file: BlockKey) -> Result<Places> {
    snapshot.record(key(Part::Places, file), decoded)?.unwrap_or_else(|| decoded(&[]))
}

pub fn decoded<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes)
        .map_err(|why| Error::Store(format!("a record of value flow cannot be read: {why}")))
}

/// The digest of each record, as text.
#[cfg(test)]
pub(super) fn dump(snapshot: &Snapshot) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for part in [Part::Digest, Part::Code, Part::Places].map(|part| part as u8) {
        for (file, bytes) in snapshot.records_under([FLOW, part])? {
            lines.push(format!("flow {part} {file:?} {}", blake3::hash(bytes)));
        }
    }
    Ok(lines)
}
