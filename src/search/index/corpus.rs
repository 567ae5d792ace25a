//! The current files of several segments, as one index.

use std::ops::Range;
use std::sync::Arc;

use super::documents::Document;
use super::segment::{File, Posting, Segment};
use crate::search::words::Term;

/// A segment, and for each of its files whether it is current.
#[derive(Clone)]
pub struct Part {
    pub segment: Arc<Segment>,
    pub is_current: Vec<bool>,
}

impl Part {
    pub fn current_files(&self) -> impl Iterator<Item = &File> {
        let files = self.segment.files().iter().zip(&self.is_current);
        files.filter_map(|(file, is_current)| is_current.then_some(file))
    }
}

pub struct CorpusFile<'a> {
    pub path: &'a str,
    /// In terms.
    pub length: u32,
    pub documents: Range<usize>,
}

/// Files are numbered in the order of their paths, so nothing depends on how they are in segments.
#[derive(Default)]
pub struct Corpus<'a> {
    pub files: Vec<CorpusFile<'a>>,
    pub documents: Vec<&'a Document>,
    /// For each document.
    pub file_of: Vec<u32>,
    /// Each with the number that each of its current documents has here.
    segments: Vec<(&'a Segment, Vec<Option<u32>>)>,
}

impl<'a> Corpus<'a> {
    pub fn new(parts: &'a [Part]) -> Self {
        let mut corpus = Self::default();
        let mut files = Vec::new();
        for (position, part) in parts.iter().enumerate() {
            corpus.segments.push((&part.segment, vec![None; part.segment.document_count()]));
            files.extend(part.current_files().map(|file| (file, position)));
        }
        files.sort_by_key(|&(file, _)| &file.path);
        for (file, segment) in files {
            corpus.add(file, segment);
        }
        corpus
    }

    fn add(&mut self, file: &'a File, segment: usize) {
        let documents = self.documents.len()..self.documents.len() + file.documents.len();
        let (_, numbers) = &mut self.segments[segment];
        for (slot, number) in numbers[file.first as usize..].iter_mut().zip(documents.clone()) {
            *slot = Some(number as u32);
        }
        self.documents.extend(&file.documents);
        self.file_of.resize(documents.end, self.files.len() as u32);
        self.files.push(CorpusFile { path: &file.path, length: file.length, documents });
    }

    pub fn file_number(&self, document: usize) -> usize {
        self.file_of[document] as usize
    }

    pub fn file(&self, document: usize) -> &CorpusFile<'a> {
        &self.files[self.file_number(document)]
    }

    /// The document of a symbol.
    pub fn find(&self, path: &str, id: i64) -> Option<usize> {
        let file = self.files.binary_search_by_key(&path, |file| file.path).ok()?;
        self.files[file].documents.clone().find(|&number| self.documents[number].id() == Some(id))
    }

    /// In the order of their documents.
    pub fn postings(&self, term: Term) -> Vec<Posting> {
        let mut all = Vec::new();
        for (segment, numbers) in &self.segments {
            all.extend(segment.postings(term).filter_map(|posting| {
                Some(Posting { document: numbers[posting.document as usize]?, ..posting })
            }));
        }
        all.sort_by_key(|posting| posting.document);
        all
    }
}
