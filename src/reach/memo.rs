//! Work that many questions need, and that only one of them does.

use std::sync::{LazyLock, Mutex, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::cancel::Cancel;
use crate::error::{Error, Result};

/// A value that is built when it is first needed. A build that fails leaves it to the next caller.
pub struct Memo<T> {
    value: OnceLock<T>,
    building: Mutex<()>,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { value: OnceLock::new(), building: Mutex::new(()) }
    }
}

impl<T: Send> Memo<T> {
    /// `build` must not ask for another memo.
    pub fn get(&self, cancel: &Cancel, build: impl FnOnce() -> Result<T> + Send) -> Result<&T> {
        if let Some(value) = self.value.get() {
            return Ok(value);
        }
        let _turn = cancel.lock(&self.building)?;
        if let Some(value) = self.value.get() {
            return Ok(value);
        }
        let value = apart(build)?;
        Ok(self.value.get_or_init(|| value))
    }
}

/// Runs a parallel job for which others may be waiting.
///
/// Those can be all of rayon's usual threads, so the job has a pool of its own. It is handed over by
/// a plain thread, because one of rayon's would take up other work meanwhile, and that could be a
/// question which waits for this very job.
pub fn apart<T: Send>(job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    static POOL: LazyLock<Result<ThreadPool, ThreadPoolBuildError>> =
        LazyLock::new(|| ThreadPoolBuilder::new().build());
    let pool =
        POOL.as_ref().map_err(|why| Error::Server(format!("cannot start threads: {why}")))?;
    let outcome = std::thread::scope(|scope| scope.spawn(|| pool.install(job)).join());
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::sync::mpsc;

    use rayon::prelude::*;

    use super::*;

    #[test]
    fn of_many_callers_on_rayons_threads_one_builds() {
        let memo = Memo::default();
        let builds = AtomicUsize::new(0);
        let build = || {
            builds.fetch_add(1, Ordering::Relaxed);
            Ok((0..1000).into_par_iter().sum::<u32>())
        };
        let ask = |_| *memo.get(&Cancel::default(), build).unwrap();
        assert!((0..100).into_par_iter().map(ask).all(|sum| sum == 499_500));
        assert_eq!(builds.into_inner(), 1);
    }

    #[test]
    fn a_waiter_can_be_cancelled_and_a_cancelled_build_leaves_nothing() {
        let memo = Memo::default();
        let (started, has_started) = mpsc::channel();
        let (stop, must_stop) = mpsc::channel::<()>();
        let build = move || {
            started.send(()).unwrap();
            must_stop.recv().ok();
            Err(Error::Cancelled)
        };
        std::thread::scope(|scope| {
            scope.spawn(|| assert!(memo.get(&Cancel::default(), build).is_err()));
            has_started.recv().unwrap();
            let cancelled = Cancel::default();
            cancelled.cancel();
            assert!(matches!(memo.get(&cancelled, || Ok(1)), Err(Error::Cancelled)));
            drop(stop);
        });
        assert_eq!(memo.get(&Cancel::default(), || Ok(2)).unwrap(), &2);
    }
}
