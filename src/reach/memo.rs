//! Work that many questions need, and that is done once for them all.
//!
//! It runs on threads of its own, since those who wait may be all of rayon's. It stops when the last
//! of them is cancelled. After a timeout it goes on, so that the question succeeds when it comes again.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::thread;
use std::time::Duration;

use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::memory::{self, Account, Budget};

const POLL: Duration = Duration::from_millis(10);

/// A value that is built when it is first needed. A build that fails leaves it to the next caller.
pub struct Memo<T> {
    built: Arc<OnceLock<Built<T>>>,
    latest: Mutex<Option<Arc<Build>>>,
}

struct Built<T> {
    value: T,
    account: Arc<Account>,
}

/// One attempt at the value.
struct Build {
    /// It is also cancelled once it has failed.
    cancel: Cancel,
    account: Arc<Account>,
    /// How many callers wait for it, or have run out of time.
    claims: AtomicUsize,
    outcome: Mutex<Option<thread::Result<Result<()>>>>,
    ended: Condvar,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { built: Arc::default(), latest: Mutex::default() }
    }
}

impl<T> Drop for Memo<T> {
    fn drop(&mut self) {
        if let Ok(Some(build)) = self.latest.get_mut() {
            build.cancel.cancel();
        }
    }
}

impl<T: Send + Sync + 'static> Memo<T> {
    /// The value's memory counts toward the limit of the caller's query, whoever has built it.
    pub fn get(
        &self,
        cancel: &Cancel,
        job: impl FnOnce(&Cancel) -> Result<T> + Clone + Send + 'static,
    ) -> Result<&T> {
        loop {
            if let Some(Built { value, account }) = self.built.get() {
                memory::share(account);
                return Ok(value);
            }
            cancel.check()?;
            self.claim(job.clone())?.wait(cancel)?;
        }
    }

    /// The value if it is there, at no cost to the caller.
    pub fn peek(&self) -> Option<&T> {
        self.built.get().map(|built| &built.value)
    }

    /// The build that is under way, or else a new one.
    fn claim(&self, job: impl FnOnce(&Cancel) -> Result<T> + Send + 'static) -> Result<Arc<Build>> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(build) = latest.as_ref().filter(|build| build.cancel.check().is_ok()) {
            build.claims.fetch_add(1, Ordering::Relaxed);
            return Ok(build.clone());
        }
        let build = Arc::new(Build::new());
        let own = build.clone();
        let built = self.built.clone();
        thread::Builder::new()
            .spawn(move || own.run(job, &built))
            .map_err(|why| Error::Server(format!("cannot start a thread: {why}")))?;
        Ok(latest.insert(build).clone())
    }
}

impl Build {
    /// It may hold as much as the query that starts it, also once that has gone.
    fn new() -> Self {
        let cancel = Cancel::default();
        let budget = Budget::new(memory::limit(), cancel.clone(), false);
        Self {
            cancel,
            account: Account::new(budget.into()).into(),
            claims: 1.into(),
            outcome: Mutex::default(),
            ended: Condvar::new(),
        }
    }

    fn run<T: Send>(
        &self,
        job: impl FnOnce(&Cancel) -> Result<T> + Send,
        built: &OnceLock<Built<T>>,
    ) {
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let value = self.account.charge_on_all_cores(|| job(&self.cancel))?;
            built.get_or_init(|| Built { value, account: self.account.clone() });
            Ok(())
        }));
        if built.get().is_none() {
            self.cancel.cancel();
        }
        *self.outcome.lock().unwrap_or_else(PoisonError::into_inner) = Some(outcome);
        self.ended.notify_all();
    }

    /// Only one caller is told of a failure. The others try again.
    fn wait(&self, cancel: &Cancel) -> Result<()> {
        let mut outcome = self.outcome.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            memory::share(&self.account);
            cancel.check().inspect_err(|_| self.leave(cancel))?;
            if let Some(ended) = &mut *outcome {
                return match std::mem::replace(ended, Ok(Ok(()))) {
                    Ok(Err(Error::Cancelled)) => Ok(()),
                    Ok(result) => result,
                    Err(panic) => resume_unwind(panic),
                };
            }
            outcome =
                self.ended.wait_timeout(outcome, POLL).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    fn leave(&self, caller: &Cancel) {
        if !caller.has_timed_out() && self.claims.fetch_sub(1, Ordering::Relaxed) == 1 {
            self.cancel.cancel();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use rayon::prelude::*;

    use super::*;

    #[test]
    fn of_many_callers_on_rayons_threads_one_builds() {
        static BUILDS: AtomicUsize = AtomicUsize::new(0);
        let memo = Memo::default();
        let job = |_: &Cancel| {
            BUILDS.fetch_add(1, Ordering::Relaxed);
            Ok((0..1000).into_par_iter().sum::<u32>())
        };
        let ask = |_| *memo.get(&Cancel::default(), job).unwrap();
        assert!((0..100).into_par_iter().map(ask).all(|sum| sum == 499_500));
        assert_eq!(BUILDS.load(Ordering::Relaxed), 1);
    }

    /// What a second caller gets, who would build 2, after `stop` has hit the first, who builds 1.
    fn value_after(stop: fn(&Cancel)) -> u32 {
        let memo = Memo::default();
        let first = Cancel::default();
        let (go, may_go) = mpsc::channel::<()>();
        let may_go = Arc::new(Mutex::new(may_go));
        let caller = first.clone();
        let job = move |cancel: &Cancel| {
            stop(&caller);
            may_go.lock().unwrap().recv().ok();
            cancel.check().map(|()| 1)
        };
        assert!(matches!(memo.get(&first, job), Err(Error::Cancelled)));
        drop(go);
        *memo.get(&Cancel::default(), |_| Ok(2)).unwrap()
    }

    #[test]
    fn a_build_outlasts_a_timeout_and_not_a_cancellation() {
        assert_eq!(value_after(Cancel::time_out), 1);
        assert_eq!(value_after(Cancel::cancel), 2);
    }

    #[test]
    fn a_failure_is_told_and_leaves_nothing() {
        let memo = Memo::default();
        let failed = memo.get(&Cancel::default(), |_| Err(Error::Store("lost".to_owned())));
        assert!(matches!(failed, Err(Error::Store(_))));
        assert_eq!(memo.get(&Cancel::default(), |_| Ok(2)).unwrap(), &2);
    }
}
