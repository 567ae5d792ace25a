//! The records in which each file's share of value flow is stored.

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::ids::Ids;
use crate::error::{Error, Result};
use crate::extract::facts::SymbolIndex;
use crate::resolve::code::{Code, Identity, Member, Places};
use crate::resolve::{EntityRef, FileId, Flow, digest};
use crate::source::path;
use crate::store::{BlockKey, Record, RecordKey, Snapshot};

/// The first byte of their keys.
const FLOW: u8 = u8::MAX - 1;

#[derive(Clone, Copy)]
enum Part {
    Digests,
    Code,
    Members,
    Places,
}

const PARTS: [Part; 4] = [Part::Digests, Part::Code, Part::Members, Part::Places];

pub type Digest = [u8; 16];

/// They tell whether a file's code and members have changed, without a look at those.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Digests {
    pub code: Digest,
    pub members: Digest,
}

fn key(part: Part, BlockKey(file): BlockKey) -> RecordKey {
    let mut key = [FLOW, part as u8, 0, 0, 0, 0, 0, 0, 0, 0];
    key[2..].copy_from_slice(&file);
    key
}

/// The records that remove those of a file.
pub(super) fn removal(path: &str) -> [Record; 4] {
    let file = BlockKey::of(path);
    PARTS.map(|part| Record { key: key(part, file), value: None })
}

pub(super) fn records(ids: &Ids, file: FileId, flow: Flow) -> [Record; 4] {
    let path = ids.program.path(file);
    let Flow { mut code, entities, members, mut places } = flow;
    if (entities.is_empty() && members.is_empty()) || ids.original(file).is_some() {
        return removal(path);
    }
    let mut test_files = FxHashMap::default();
    let mut identity = |entity| {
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
    code.entities = entities.into_iter().map(&mut identity).collect();
    let identified = |Member { holder, name, kind, entity }| Member {
        holder: identity(holder),
        name,
        kind,
        entity: identity(entity),
    };
    let members = encoded(&Vec::from_iter(members.into_iter().map(identified)));
    places.module = ids.of(file.at(SymbolIndex::FILE));
    places.path = path.to_owned();
    let code = encoded(&code);
    let digests = Digests { code: digest_of(&code), members: digest_of(&members) };
    [
        (Part::Digests, encoded(&digests)),
        (Part::Code, code),
        (Part::Members, members),
        (Part::Places, encoded(&places)),
    ]
    .map(|(part, value)| Record { key: key(part, BlockKey::of(path)), value: Some(value) })
}

pub fn digest_of(bytes: &[u8]) -> Digest {
    let mut digest = Digest::default();
    blake3::Hasher::new().update(bytes).finalize_xof().fill(&mut digest);
    digest
}

/// Those of each file that has any records, in the order of their keys.
pub fn digests(snapshot: &Snapshot) -> Result<Vec<(BlockKey, Digests)>> {
    let records = snapshot.records_under([FLOW, Part::Digests as u8])?.into_iter();
    records.map(|(file, bytes)| Ok((BlockKey(file), decoded(bytes)?))).collect()
}

pub fn code(snapshot: &Snapshot, file: BlockKey) -> Result<Code> {
    part(snapshot, Part::Code, file)
}

pub fn members(snapshot: &Snapshot, file: BlockKey) -> Result<Vec<Member>> {
    part(snapshot, Part::Members, file)
}

pub fn places(snapshot: &Snapshot, file: BlockKey) -> Result<Places> {
    part(snapshot, Part::Places, file)
}

fn part<T: DeserializeOwned + Default>(
    snapshot: &Snapshot,
    part: Part,
    file: BlockKey,
) -> Result<T> {
    snapshot.record(key(part, file), decoded)?.unwrap_or_else(|| Ok(T::default()))
}

pub fn encoded(value: &impl Serialize) -> Vec<u8> {
    // Only a sequence of unknown length fails to encode.
    postcard::to_stdvec(value).unwrap_or_default()
}

pub fn decoded<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes)
        .map_err(|why| Error::Store(format!("a record of value flow cannot be read: {why}")))
}

/// The digest of each record, as text.
#[cfg(test)]
pub(super) fn dump(snapshot: &Snapshot) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for part in PARTS.map(|part| part as u8) {
        for (file, bytes) in snapshot.records_under([FLOW, part])? {
            lines.push(format!("flow {part} {file:?} {}", blake3::hash(bytes)));
        }
    }
    Ok(lines)
}
