//! The texts of files that a long-lived process reads for every question.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::{Root, Stamp};

/// Beyond this, further files are read each time.
const MAX_BYTES: usize = 64 << 20;

#[derive(Debug, Default)]
pub struct TextCache(Mutex<Kept>);

#[derive(Debug, Default)]
struct Kept {
    texts: FxHashMap<String, (Stamp, Arc<String>)>,
    bytes: usize,
}

impl TextCache {
    /// The text of a file of the index or of its gaps, as it is now.
    pub fn read(&self, root: &Root, file: &str) -> Option<Arc<String>> {
        let stamp = Stamp::of(&root.path().join(file), SystemTime::now());
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((known, text)) = lock().texts.get(file)
            && known.vouches_for(stamp)
        {
            return Some(text.clone());
        }
        let text = Arc::new(root.read_listed(file)?);
        let mut kept = lock();
        if let Some((_, old)) = kept.texts.remove(file) {
            kept.bytes -= old.len();
        }
        if kept.bytes + text.len() <= MAX_BYTES {
            kept.bytes += text.len();
            kept.texts.insert(file.to_owned(), (stamp, text.clone()));
        }
        Some(text)
    }
}
