//! Keeps one worker for the next query, and ends it if none comes: it may hold a large graph.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use super::process::Process;
use crate::error::Result;
use crate::settings;

const IDLE_SECONDS: u32 = 120;

/// A child that waits for the next query about one root.
#[derive(Debug, Default)]
pub struct IdleWorker(Arc<Mutex<Slot>>);

#[derive(Debug, Default)]
struct Slot {
    process: Option<Process>,
    /// When the process is to end. A thread waits for that while this is set.
    deadline: Option<Instant>,
}

fn lock(slot: &Mutex<Slot>) -> MutexGuard<'_, Slot> {
    slot.lock().unwrap_or_else(PoisonError::into_inner)
}

impl IdleWorker {
    pub(super) fn take(&self) -> Option<Process> {
        lock(&self.0).process.take().and_then(Process::if_alive)
    }

    pub(super) fn keep(&self, process: Process) -> Result<()> {
        let seconds = settings::WORKER_IDLE.parse()?.unwrap_or(IDLE_SECONDS);
        let mut slot = lock(&self.0);
        let own = Arc::downgrade(&self.0);
        let has_timer = slot.deadline.is_some()
            || thread::Builder::new().spawn(move || end_at_deadline(&own)).is_ok();
        if has_timer {
            slot.process = Some(process);
            slot.deadline = Some(Instant::now() + Duration::from_secs(seconds.into()));
        }
        Ok(())
    }
}

fn end_at_deadline(slot: &Weak<Mutex<Slot>>) {
    while let Some(left) = slot.upgrade().and_then(|slot| lock(&slot).time_left()) {
        thread::sleep(left);
    }
}

impl Slot {
    /// It ends the process if there is none.
    fn time_left(&mut self) -> Option<Duration> {
        let left = self.deadline?.checked_duration_since(Instant::now());
        if left.is_none() {
            *self = Self::default();
        }
        left
    }
}
