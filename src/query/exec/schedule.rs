//! Runs the stages of a plan, each as soon as those that it needs are complete.

use std::collections::BTreeSet;
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::threads::QueryThread;
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::query::plan::Stage;

const MAX_THREADS: usize = 4;
/// A query that ends within this time runs on one thread.
const HEAD_START: Duration = Duration::from_millis(3);

static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// After the first failure `cancel` is cancelled, to end the stages that are still running.
pub fn run_all(
    stages: &[Stage],
    cancel: &Cancel,
    run: impl Fn(&Stage) -> Result<()> + Sync,
) -> Result<()> {
    let missing = Vec::from_iter(stages.iter().map(|stage| stage.needs.len()));
    let ready = (0..stages.len()).filter(|&position| missing[position] == 0).collect();
    let schedule = Schedule {
        stages,
        cancel,
        state: State { missing, ready, left: stages.len(), failure: None }.into(),
        changed: Condvar::new(),
        ended: Condvar::new(),
    };
    // One more than there are cores, since a stage may wait for the graph of what may run.
    let threads = (*CORES + 1).min(MAX_THREADS).min(stages.len());
    schedule.work_with(threads.saturating_sub(1), &run);
    schedule.state().failure.take().map_or(Ok(()), Err)
}

struct Schedule<'a> {
    stages: &'a [Stage],
    cancel: &'a Cancel,
    state: Mutex<State>,
    changed: Condvar,
    ended: Condvar,
}

struct State {
    /// For each stage, how many of those that it needs are not complete.
    missing: Vec<usize>,
    ready: BTreeSet<usize>,
    left: usize,
    failure: Option<Error>,
}

impl State {
    fn is_over(&self) -> bool {
        self.left == 0 || self.failure.is_some()
    }
}

/// Ends the others' waiting if a stage panics.
struct Running<'s, 'a>(&'s Schedule<'a>);

impl Drop for Running<'_, '_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.finish(0, Err(Error::Cancelled));
        }
    }
}

impl Schedule<'_> {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Works on this thread, and on as many others as `helpers` if they can be had.
    fn work_with(&self, helpers: usize, run: &(impl Fn(&Stage) -> Result<()> + Sync)) {
        let Some(Ok(helper)) = (helpers > 0).then(QueryThread::take) else { return self.work(run) };
        helper.in_place_scope(|scope| {
            scope.spawn(|_| {
                drop(self.ended.wait_timeout_while(self.state(), HEAD_START, |it| !it.is_over()));
                self.work(run);
            });
            self.work_with(helpers - 1, run);
        });
    }

    fn work(&self, run: &impl Fn(&Stage) -> Result<()>) {
        let _running = Running(self);
        while let Some(position) = self.next() {
            self.finish(position, run(&self.stages[position]));
        }
    }

    fn next(&self) -> Option<usize> {
        let waited =
            self.changed.wait_while(self.state(), |it| it.ready.is_empty() && !it.is_over());
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        if state.is_over() { None } else { state.ready.pop_first() }
    }

    fn finish(&self, position: usize, outcome: Result<()>) {
        let mut state = self.state();
        state.left = state.left.saturating_sub(1);
        if let Err(error) = outcome {
            state.failure.get_or_insert(error);
            self.cancel.cancel();
        } else {
            let users =
                self.stages.iter().enumerate().filter(|(_, it)| it.needs.contains(&position));
            for (user, _) in users {
                state.missing[user] -= 1;
                if state.missing[user] == 0 {
                    state.ready.insert(user);
                }
            }
        }
        self.changed.notify_all();
        if state.is_over() {
            self.ended.notify_all();
        }
    }
}
