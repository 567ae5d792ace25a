//! An inverted index of some files. It never changes, and is read in place.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::documents::{Document, ReadFile};
use crate::search::words::Term;

const POSTING_BYTES: usize = 8;
/// A weight is kept in this many parts of one.
const WEIGHT_PARTS: f32 = 256.0;

/// A digest of all that the documents of a file were made from.
pub type Version = u64;

/// How a term stands in a document.
#[derive(Clone, Copy, Default)]
pub struct Posting {
    pub document: u32,
    /// Its frequency, with each field weighed as in BM25F.
    pub weight: f32,
    /// How much the document adds to its frequency in the file.
    pub count: u8,
    pub in_name: bool,
    pub in_path: bool,
}

impl Posting {
    fn to_bytes(self) -> [u8; POSTING_BYTES] {
        let [a, b, c, d] = self.document.to_le_bytes();
        let [low, high] = ((self.weight * WEIGHT_PARTS).ceil() as u16).to_le_bytes();
        [a, b, c, d, low, high, self.count, u8::from(self.in_name) | u8::from(self.in_path) << 1]
    }

    fn from_bytes(&[a, b, c, d, low, high, count, flags]: &[u8; POSTING_BYTES]) -> Self {
        Self {
            document: u32::from_le_bytes([a, b, c, d]),
            weight: f32::from(u16::from_le_bytes([low, high])) / WEIGHT_PARTS,
            count,
            in_name: flags & 1 != 0,
            in_path: flags & 2 != 0,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct File {
    pub path: String,
    /// None if it may have changed while it was read.
    pub version: Option<Version>,
    /// In terms.
    pub length: u32,
    /// The number of its first document in the segment. The others follow it.
    pub first: u32,
    pub documents: Vec<Document>,
}

#[derive(Default, Serialize, Deserialize)]
struct Head {
    files: Vec<File>,
    /// In order.
    terms: Vec<Term>,
    /// For each term, the number of its first posting.
    starts: Vec<u32>,
}

pub struct Segment {
    head: Head,
    /// The head, and then the postings.
    bytes: Vec<u8>,
    head_bytes: usize,
    /// That of the bytes, which is also the name of its file.
    pub digest: blake3::Hash,
}

impl Segment {
    pub fn of(files: Vec<ReadFile>) -> Self {
        let mut head = Head::default();
        let mut postings = Vec::with_capacity(files.iter().map(|file| file.postings.len()).sum());
        let mut first = 0;
        for ReadFile { path, version, documents, postings: own } in files {
            let length = own.iter().map(|(_, posting)| u32::from(posting.count)).sum();
            postings.extend(own.into_iter().map(|(term, posting)| {
                (term, Posting { document: first + posting.document, ..posting }.to_bytes())
            }));
            let count = documents.len() as u32;
            head.files.push(File { path, version, length, first, documents });
            first += count;
        }
        // The sort is stable, so the postings of a term stay in the order of their documents.
        postings.par_sort_by_key(|&(term, _)| term);
        for (number, &(term, _)) in (0..).zip(&postings) {
            if head.terms.last() != Some(&term) {
                head.terms.push(term);
                head.starts.push(number);
            }
        }
        let mut bytes = postcard::to_stdvec(&head).expect("plain data can be written");
        let head_bytes = bytes.len();
        bytes.reserve_exact(postings.len() * POSTING_BYTES);
        for (_, posting) in &postings {
            bytes.extend_from_slice(posting);
        }
        Self { head, digest: blake3::hash(&bytes), bytes, head_bytes }
    }

    /// None if the bytes are damaged.
    pub fn from_bytes(bytes: Vec<u8>, digest: blake3::Hash) -> Option<Self> {
        if blake3::hash(&bytes) != digest {
            return None;
        }
        let (head, postings) = postcard::take_from_bytes(&bytes).ok()?;
        let head_bytes = bytes.len() - postings.len();
        Some(Self { head, bytes, head_bytes, digest })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn files(&self) -> &[File] {
        &self.head.files
    }

    pub fn document_count(&self) -> usize {
        self.files().last().map_or(0, |last| last.first as usize + last.documents.len())
    }

    pub fn postings(&self, term: Term) -> impl Iterator<Item = Posting> {
        let Head { terms, starts, .. } = &self.head;
        let (all, _) = self.bytes[self.head_bytes..].as_chunks();
        let start = |position: usize| starts.get(position).map_or(all.len(), |&it| it as usize);
        let range = terms.binary_search(&term).map_or(0..0, |at| start(at)..start(at + 1));
        all[range].iter().map(Posting::from_bytes)
    }
}
