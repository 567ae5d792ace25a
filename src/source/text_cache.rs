//! The texts of files that a long-lived process searches for every question.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Instant, SystemTime};

use rustc_hash::FxHashMap;

use super::word_filter::{Filter, Words};
use super::{Root, Stamp};

/// Beyond this, further files are read each time.
const MAX_BYTES: usize = 64 << 20;

#[derive(Debug, Default)]
pub struct TextCache(Mutex<Kept>);

#[derive(Debug, Default)]
struct Kept {
    entries: FxHashMap<String, Entry>,
    bytes: usize,
}

#[derive(Debug)]
struct Entry {
    stamp: Stamp,
    /// When the stamp was last looked at.
    checked: Instant,
    text: Arc<String>,
    words: Option<Filter>,
}

impl TextCache {
    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The text of a file of the index or of its gaps, as it is now.
    pub fn read(&self, root: &Root, file: &str) -> Option<Arc<String>> {
        let checked = Instant::now();
        let stamp = Stamp::of(&root.path().join(file), SystemTime::now());
        if let Some(entry) = self.kept().entries.get_mut(file)
            && entry.stamp.vouches_for(stamp)
        {
            entry.checked = checked;
            return Some(entry.text.clone());
        }
        let text = Arc::new(root.read_walked(file)?);
        let mut kept = self.kept();
        if let Some(old) = kept.entries.remove(file) {
            kept.bytes -= old.text.len();
        }
        if kept.bytes + text.len() <= MAX_BYTES {
            kept.bytes += text.len();
            let entry = Entry { stamp, checked, text: text.clone(), words: None };
            kept.entries.insert(file.to_owned(), entry);
        }
        Some(text)
    }

    /// Whether it is known, without a look at the disk, that none of `names` stands in a file as a
    /// word. `quiet_since` is a time after which nothing has changed.
    pub fn rules_out(&self, file: &str, names: &[Words], quiet_since: Instant) -> bool {
        let mut kept = self.kept();
        let Some(entry) = kept.entries.get_mut(file).filter(|it| it.checked >= quiet_since) else {
            return false;
        };
        let words = entry.words.get_or_insert_with(|| Filter::of(&entry.text));
        !names.iter().any(|name| words.may_have_all(name))
    }
}
