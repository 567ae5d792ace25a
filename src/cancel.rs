//! Tells work on another thread that nobody waits for it any more.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};
use std::time::Duration;

use crate::error::{Error, Result};

#[derive(Debug, Default, Clone)]
pub struct Cancel {
    flags: Arc<Flags>,
    parent: Option<Arc<Cancel>>,
}

#[derive(Debug, Default)]
struct Flags {
    is_cancelled: AtomicBool,
    has_timed_out: AtomicBool,
}

impl Cancel {
    /// One that is cancelled with this one, and can also be cancelled alone.
    pub fn child(&self) -> Self {
        Self { flags: Arc::default(), parent: Some(Arc::new(self.clone())) }
    }

    pub fn cancel(&self) {
        self.flags.is_cancelled.store(true, Ordering::Release);
    }

    /// Cancels work that is still wanted, and so is likely to be asked for again.
    pub fn time_out(&self) {
        self.flags.has_timed_out.store(true, Ordering::Relaxed);
        self.cancel();
    }

    pub fn has_timed_out(&self) -> bool {
        self.flags.has_timed_out.load(Ordering::Relaxed)
            || self.parent.as_ref().is_some_and(|parent| parent.has_timed_out())
    }

    pub fn check(&self) -> Result<()> {
        if self.flags.is_cancelled.load(Ordering::Acquire) {
            return Err(Error::Cancelled);
        }
        self.parent.as_ref().map_or(Ok(()), |parent| parent.check())
    }

    /// For a loop whose steps cost less than a check. It checks at only some of them.
    #[inline]
    pub fn check_at(&self, step: usize) -> Result<()> {
        const STEPS_PER_CHECK: usize = 1024;
        if step.is_multiple_of(STEPS_PER_CHECK) { self.check() } else { Ok(()) }
    }

    /// Waits for a lock that another call may hold for long. A panic under it does not bar others.
    pub fn lock<'m, T>(&self, mutex: &'m Mutex<T>) -> Result<MutexGuard<'m, T>> {
        const POLL: Duration = Duration::from_millis(1);
        loop {
            match mutex.try_lock() {
                Ok(guard) => return Ok(guard),
                Err(TryLockError::Poisoned(poisoned)) => return Ok(poisoned.into_inner()),
                Err(TryLockError::WouldBlock) => self.check()?,
            }
            std::thread::sleep(POLL);
        }
    }
}
