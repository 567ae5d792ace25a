//! What resolution keeps in the store between updates: its tables, and who has read what.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::files::{FileKey, Files, Host};
use super::inputs::{Bucket, Input, Reads};
use super::locating::Question;
use super::refs::FileId;
use super::tables::{Stage, TableKey};

/// Each record is a list, and an empty one is not stored.
#[derive(Debug, Clone, Copy)]
pub enum RecordKey {
    /// The files that have entries under a key, in the order of their paths.
    Table(TableKey),
    Entries(Stage, FileKey),
    /// What a job has read, sorted.
    Inputs(Stage, FileKey),
    /// What it has asked of the layout, with the answers.
    Questions(Stage, FileKey),
    /// The files whose jobs have read something in a bucket, now or earlier.
    Readers(Stage, Bucket),
    /// A digest of what the job for a file's edges has read of the installed libraries.
    Libraries(FileKey),
}

/// A key, and the value that is to be stored under it, if any.
pub struct Record {
    pub key: RecordKey,
    pub value: Option<Vec<u8>>,
}

impl RecordKey {
    pub fn to_bytes(self) -> [u8; 10] {
        let (kind, stage, number) = match self {
            Self::Table(key) => (0, Stage::Declarations, key.0),
            Self::Entries(stage, file) => (1, stage, file.0),
            Self::Inputs(stage, file) => (2, stage, file.0),
            Self::Questions(stage, file) => (3, stage, file.0),
            Self::Readers(stage, bucket) => (4, stage, bucket.into()),
            Self::Libraries(file) => (5, Stage::Edges, file.0),
        };
        let mut bytes = [kind, stage as u8, 0, 0, 0, 0, 0, 0, 0, 0];
        bytes[2..].copy_from_slice(&number.to_be_bytes());
        bytes
    }

    pub(super) fn with<T: Serialize>(self, items: &[T]) -> Record {
        // Only a sequence of unknown length fails to encode.
        let value = (!items.is_empty()).then(|| postcard::to_stdvec(items).unwrap_or_default());
        Record { key: self, value }
    }
}

/// Gives the stored value of a key.
pub type ReadRecord<'a> = &'a (dyn Fn(RecordKey) -> Option<Vec<u8>> + Sync);

/// The records of the last update. A first build has none.
#[derive(Clone, Copy)]
pub struct Records<'a>(pub Option<ReadRecord<'a>>);

/// An [`Input`] as it is stored: big-endian, so that the bytes sort as the numbers do.
type StoredInput = [u8; 4];

impl Records<'_> {
    pub fn is_empty(self) -> bool {
        self.0.is_none()
    }

    pub(super) fn get<T: DeserializeOwned + Default>(self, key: RecordKey) -> T {
        let bytes = self.0.and_then(|read| read(key));
        bytes.and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default()
    }

    /// They are kept as plain bytes, which can be searched without decoding.
    fn inputs(self, stage: Stage, file: FileKey) -> Vec<u8> {
        self.0.and_then(|read| read(RecordKey::Inputs(stage, file))).unwrap_or_default()
    }

    /// The files whose job in `stage` has read one of these inputs.
    pub fn readers(self, stage: Stage, changed: &FxHashSet<Input>, files: &Files) -> Vec<FileId> {
        let buckets: FxHashSet<Bucket> = changed.iter().map(|input| input.bucket()).collect();
        let mut candidates: FxHashSet<FileKey> = FxHashSet::default();
        for bucket in buckets {
            candidates.extend(self.get::<Vec<FileKey>>(RecordKey::Readers(stage, bucket)));
        }
        let has_read = |&file: &FileKey| {
            let stored = self.inputs(stage, file);
            let read: &[StoredInput] = stored.as_chunks().0;
            if changed.len() < read.len() {
                changed.iter().any(|input| read.binary_search(&input.0.to_be_bytes()).is_ok())
            } else {
                read.iter().any(|&bytes| changed.contains(&Input(u32::from_be_bytes(bytes))))
            }
        };
        candidates.into_iter().filter(has_read).filter_map(|file| files.find(file)).collect()
    }

    /// The files whose job in `stage` would now get another answer from the layout.
    pub fn with_stale_answers(self, stage: Stage, files: &Files, host: &dyn Host) -> Vec<FileId> {
        let is_stale = |&file: &FileId| {
            let key = RecordKey::Questions(stage, files.source(file).key);
            let asked: Vec<(Question, u64)> = self.get(key);
            asked.iter().any(|(question, old)| question.answer(files, host).digest(files) != *old)
        };
        (0..files.count() as u32).into_par_iter().map(FileId).filter(is_stale).collect()
    }

    /// What a file's edges have added to the digest of all that is read of the libraries.
    pub fn library_digest(self, file: FileKey) -> u64 {
        self.get::<Vec<u64>>(RecordKey::Libraries(file)).pop().unwrap_or(0)
    }

    /// How a job that has read this changes that digest, and the record to say so.
    pub fn of_libraries(self, file: FileKey, reads: &Reads) -> Option<(u64, Record)> {
        let digest = reads.libraries.digest;
        let change = digest.wrapping_sub(self.library_digest(file));
        let stored = Some(digest).filter(|&digest| digest != 0);
        (change != 0).then(|| (change, RecordKey::Libraries(file).with(stored.as_slice())))
    }

    /// The records of what a job has read, and the buckets that it is a new reader of.
    pub fn of_job(self, stage: Stage, file: FileKey, reads: Reads) -> (Vec<Record>, Vec<Bucket>) {
        let mut inputs = Vec::from_iter(reads.inputs);
        inputs.sort_unstable();
        let bytes: Vec<u8> = inputs.iter().flat_map(|input| input.0.to_be_bytes()).collect();
        let old = self.inputs(stage, file);

        let mut buckets: Vec<Bucket> = inputs.iter().map(|input| input.bucket()).collect();
        buckets.dedup();
        let known: &[StoredInput] = old.as_chunks().0;
        let bucket_of = |&bytes: &StoredInput| Input(u32::from_be_bytes(bytes)).bucket();
        buckets.retain(|bucket| known.binary_search_by_key(bucket, bucket_of).is_err());
        // A copy takes less room than one bucket for each input.
        let buckets = buckets.to_vec();

        let mut records =
            vec![RecordKey::Questions(stage, file).with(&Vec::from_iter(reads.questions))];
        if bytes != old {
            let value = (!bytes.is_empty()).then_some(bytes);
            records.push(Record { key: RecordKey::Inputs(stage, file), value });
        }
        records.retain(|record| record.value.is_some() || !self.is_empty());
        (records, buckets)
    }

    /// Adds readers to the lists of their buckets. A file that no longer reads a bucket stays listed
    /// until it is gone, since its own inputs are checked before it counts.
    pub fn with_readers(
        self,
        stage: Stage,
        new: Vec<(FileKey, Vec<Bucket>)>,
        files: &Files,
    ) -> Vec<Record> {
        let mut by_bucket: FxHashMap<Bucket, Vec<FileKey>> = FxHashMap::default();
        for (file, buckets) in new {
            for bucket in buckets {
                by_bucket.entry(bucket).or_default().push(file);
            }
        }
        let record = |(bucket, mut readers): (Bucket, Vec<FileKey>)| {
            let key = RecordKey::Readers(stage, bucket);
            let old: Vec<FileKey> = self.get(key);
            if !old.is_empty() {
                readers.extend(old.into_iter().filter(|&file| files.find(file).is_some()));
                readers.sort_unstable();
                readers.dedup();
            }
            key.with(&readers)
        };
        by_bucket.into_iter().map(record).collect()
    }

    /// The removal of all that a file's jobs have left.
    pub fn of_removal(file: FileKey) -> impl Iterator<Item = Record> {
        let stages = Stage::WITH_TABLES.into_iter().chain([Stage::Edges]);
        let keys = stages.flat_map(move |stage| {
            [RecordKey::Entries, RecordKey::Inputs, RecordKey::Questions]
                .map(|key| key(stage, file))
        });
        keys.chain([RecordKey::Libraries(file)]).map(|key| Record { key, value: None })
    }
}
