//! Builds the graph when a question first needs it, and keeps it for as long as it is true.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use super::Reach;
use super::memo::Memo;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::http::Traffic;
use crate::source::Root;
use crate::store::Snapshot;

/// One graph, which may still have to be built.
type Generation = Arc<Memo<CheckedReach>>;

/// Where the graph is kept, for all who ask about one revision of the index.
#[derive(Default, Clone)]
pub struct SharedReach(Arc<Mutex<Generation>>);

struct CheckedReach {
    reach: Arc<Reach>,
    /// When the last look at its files outside the index began.
    checked: Mutex<Instant>,
}

/// The graph as one call sees it.
pub struct LazyReach {
    root: Root,
    pub(super) snapshot: Snapshot,
    traffic: Arc<Traffic>,
    shared: SharedReach,
    /// A graph that was true at this time or later will do.
    as_of: Instant,
    own: OnceLock<Generation>,
}

impl std::fmt::Debug for SharedReach {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("SharedReach").finish_non_exhaustive()
    }
}

impl SharedReach {
    fn latest(&self) -> MutexGuard<'_, Generation> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Another call may have replaced it already.
    fn discard(&self, stale: Generation) {
        let mut latest = self.latest();
        if Arc::ptr_eq(&latest, &stale) {
            *latest = Generation::default();
        }
        // Freed here, it would be taken off what the query holds.
        std::thread::spawn(move || drop(stale));
    }
}

impl CheckedReach {
    /// One caller looks at the files while the others wait.
    fn is_true_as_of(&self, time: Instant, cancel: &Cancel) -> Result<bool> {
        let mut checked = cancel.lock(&self.checked)?;
        if *checked < time {
            let now = Instant::now();
            let reach = self.reach.clone();
            if *Memo::default().get(cancel, move |_| reach.disk.is_unchanged())? {
                *checked = now;
            }
        }
        Ok(*checked >= time)
    }
}

impl LazyReach {
    pub fn new(
        root: &Root,
        snapshot: &Snapshot,
        traffic: Arc<Traffic>,
        shared: SharedReach,
    ) -> Self {
        Self {
            root: root.clone(),
            snapshot: snapshot.clone(),
            traffic,
            shared,
            as_of: Instant::now(),
            own: OnceLock::new(),
        }
    }

    /// Tells it of a time after which no file of any type has changed, if one is known.
    pub fn quiet_since(self, time: Option<Instant>) -> Self {
        Self { as_of: time.unwrap_or(self.as_of), ..self }
    }

    pub fn get(&self, cancel: &Cancel) -> Result<&Reach> {
        loop {
            if let Some(own) = self.own.get() {
                return Ok(&self.built(own, cancel)?.reach);
            }
            let latest = self.shared.latest().clone();
            // A graph that turns out stale is not this query's to pay for.
            let built = match latest.peek() {
                Some(built) => built,
                None => self.built(&latest, cancel)?,
            };
            let is_true =
                built.reach.traffic == self.traffic && built.is_true_as_of(self.as_of, cancel)?;
            if is_true {
                self.own.get_or_init(|| latest);
            } else {
                self.shared.discard(latest);
            }
        }
    }

    fn built<'g>(&self, generation: &'g Generation, cancel: &Cancel) -> Result<&'g CheckedReach> {
        let root = self.root.clone();
        let snapshot = self.snapshot.clone();
        let traffic = self.traffic.clone();
        generation.get(cancel, move |cancel| {
            let checked = Instant::now().into();
            Ok(CheckedReach { reach: Reach::new(&root, &snapshot, traffic, cancel)?, checked })
        })
    }
}
