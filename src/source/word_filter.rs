//! Remembers which words each file has, so that a search for a name reads only the files that may
//! hold it.

use std::hash::BuildHasher;
use std::path::Path;
use std::time::{Instant, SystemTime};

use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::config::Config;
use super::{Before, Interest, Listed, Listing, Root, SkipReason, read, walk};
use crate::cancel::Cancel;
use crate::error::Result;

/// With one slot for this much text, few files pass that lack the word.
const BYTES_PER_SLOT: usize = 48;
const BITS_PER_WORD: u32 = 5;

/// A root's files of any type, and their words.
#[derive(Debug, Default)]
pub struct WordFilter {
    listing: Listing,
    /// For each file of the listing, once a name has been looked for.
    filters: Vec<Option<Filter>>,
    /// When the last look at the files began.
    checked: Option<Instant>,
}

impl WordFilter {
    /// The files, sorted folder by folder. With a name, only the text files in which it stands as a
    /// word, and a few others. `quiet_since` is a time after which nothing has changed.
    pub fn files(
        &mut self,
        root: &Root,
        name: Option<&str>,
        quiet_since: Option<Instant>,
        cancel: &Cancel,
    ) -> Result<Vec<String>> {
        if quiet_since.is_none() || self.checked < quiet_since {
            self.refresh(root)?;
        }
        let wanted = Words::of(name.unwrap_or_default());
        if !wanted.0.is_empty() {
            self.fill(root, cancel)?;
        }
        let passes = |filter: &Option<Filter>| {
            filter.as_ref().is_none_or(|filter| filter.may_have_all(&wanted))
        };
        let files = self.listing.files.iter().zip(&self.filters);
        let passed = files.filter(|(file, filter)| file.target.is_none() && passes(filter));
        let mut files: Vec<String> = passed.map(|(file, _)| file.path.clone()).collect();
        files.sort_by(|a, b| a.split('/').cmp(b.split('/')));
        Ok(files)
    }

    /// Reads the files that have no filter. Those that it has read are kept if it is cancelled.
    fn fill(&mut self, root: &Root, cancel: &Cancel) -> Result<()> {
        let files = self.listing.files.iter().zip(&mut self.filters);
        let unread = files.filter(|(file, filter)| file.target.is_none() && filter.is_none());
        Vec::from_iter(unread).into_par_iter().try_for_each(|(Listed { path, .. }, filter)| {
            cancel.check()?;
            *filter = Some(Filter::of_file(&root.path().join(path)));
            Ok(())
        })
    }

    fn refresh(&mut self, root: &Root) -> Result<()> {
        let checked = Some(Instant::now());
        let old = &self.listing.files;
        let files = old.iter().map(|file| &*file.path).collect();
        let before = Before { files, watched: &self.listing.watched };
        let now = SystemTime::now();
        let listing = walk(root, &Config::of(root)?, Interest::ALL, &before, now)?;
        let filters = listing.files.iter().map(|file| {
            let at = old.binary_search_by(|known| known.path.cmp(&file.path)).ok()?;
            self.filters[at].take().filter(|_| old[at].stamp.vouches_for(file.stamp))
        });
        *self = Self { filters: filters.collect(), listing, checked };
        Ok(())
    }
}

/// What a filter must have for a name to stand in its text.
pub struct Words(Vec<u64>);

impl Words {
    pub fn of(name: &str) -> Self {
        Self(hashes(name).collect())
    }
}

/// A Bloom filter in which all the bits of a word lie in one slot.
#[derive(Debug)]
pub(super) struct Filter(Box<[u64]>);

impl Filter {
    fn of_file(path: &Path) -> Self {
        match read(path) {
            Ok((text, _)) => Self::of(&text),
            // That may pass without a change to the file, so every word is let through.
            Err(SkipReason::Unreadable) => Self([u64::MAX].into()),
            Err(_) => Self::of(""),
        }
    }

    pub(super) fn of(text: &str) -> Self {
        let mut slots = vec![0; text.len() / BYTES_PER_SLOT + 1];
        for word in hashes(text) {
            let (slot, bits) = slot_and_bits(word, slots.len());
            slots[slot] |= bits;
        }
        Self(slots.into())
    }

    pub(super) fn may_have_all(&self, words: &Words) -> bool {
        words.0.iter().all(|&word| self.may_have(word))
    }

    fn may_have(&self, word: u64) -> bool {
        let (slot, bits) = slot_and_bits(word, self.0.len());
        self.0[slot] & bits == bits
    }
}

/// The high half of a word's hash picks its slot, and groups of six low bits pick its bits there.
fn slot_and_bits(word: u64, slots: usize) -> (usize, u64) {
    let slot = ((word >> 32) * slots as u64) >> 32;
    let bits = (0..BITS_PER_WORD).fold(0, |bits, group| bits | 1 << ((word >> (6 * group)) % 64));
    (slot as usize, bits)
}

/// Of each run of ASCII letters, digits and `_`. Where a name stands as a word, its runs are whole
/// runs of the text, whatever other letters it has.
fn hashes(text: &str) -> impl Iterator<Item = u64> {
    let runs = text.as_bytes().split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
    runs.filter(|run| !run.is_empty()).map(|run| FxBuildHasher.hash_one(run))
}
