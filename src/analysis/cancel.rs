//! Tells work on another thread that nobody waits for it any more.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Error, Result};

/// Its own flag comes last, after those of what it is part of.
#[derive(Debug, Clone)]
pub struct Cancel(Vec<Arc<AtomicBool>>);

impl Default for Cancel {
    fn default() -> Self {
        Self(vec![Arc::default()])
    }
}

impl Cancel {
    /// One that is cancelled with this one, and can also be cancelled alone.
    pub fn child(&self) -> Self {
        Self(self.0.iter().cloned().chain([Arc::default()]).collect())
    }

    pub fn cancel(&self) {
        self.0.last().into_iter().for_each(|flag| flag.store(true, Ordering::Relaxed));
    }

    pub fn check(&self) -> Result<()> {
        if self.0.iter().any(|flag| flag.load(Ordering::Relaxed)) {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }
}
