//! Builds the graph when a question first needs it, and keeps it for as long as it is true.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use super::Reach;
use super::memo::apart;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::source::Root;
use crate::store::Snapshot;

/// Where the graph is kept, for all who ask about one revision of the index.
#[derive(Debug, Default, Clone)]
pub struct SharedReach(Arc<Mutex<Option<Kept>>>);

#[derive(Debug)]
struct Kept {
    reach: Arc<Reach>,
    /// When the last look at its files outside the index began.
    checked: Instant,
}

/// The graph as one call sees it.
pub struct LazyReach {
    root: Root,
    pub(super) snapshot: Snapshot,
    shared: SharedReach,
    /// A graph that was true at this time or later will do.
    as_of: Instant,
    own: OnceLock<Arc<Reach>>,
}

impl LazyReach {
    pub fn new(root: &Root, snapshot: &Snapshot, shared: SharedReach) -> Self {
        Self {
            root: root.clone(),
            snapshot: snapshot.clone(),
            shared,
            as_of: Instant::now(),
            own: OnceLock::new(),
        }
    }

    /// Tells it of a time after which no file of any type has changed, if one is known.
    pub fn quiet_since(self, time: Option<Instant>) -> Self {
        Self { as_of: time.unwrap_or(self.as_of), ..self }
    }

    /// One caller checks or builds the graph while the others wait.
    pub fn get(&self, cancel: &Cancel) -> Result<&Reach> {
        if let Some(reach) = self.own.get() {
            return Ok(reach);
        }
        let mut slot = cancel.lock(&self.shared.0)?;
        let kept = match slot.take() {
            Some(kept) if kept.checked >= self.as_of => kept,
            old => apart(|| self.renew(old, cancel))?,
        };
        Ok(self.own.get_or_init(|| slot.insert(kept).reach.clone()))
    }

    fn renew(&self, old: Option<Kept>, cancel: &Cancel) -> Result<Kept> {
        let checked = Instant::now();
        if let Some(Kept { reach, .. }) = old
            && reach.disk.is_unchanged()?
        {
            return Ok(Kept { reach, checked });
        }
        let reach = Reach::new(&self.root, &self.snapshot, cancel)?;
        Ok(Kept { reach: Arc::new(reach), checked })
    }
}
