//! Stops a query at its limits, and says which clause took the most.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::lanes::Lane;
use super::memory::{Account, Budget};
use super::meter::{Cost, Meter, Place};
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::query::plan::Stage;
use crate::query::plan::program::Program;

const POLL: Duration = Duration::from_millis(10);

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Limits {
    pub seconds: u64,
    pub megabytes: u64,
}

impl Limits {
    pub const NONE: Self = Self { seconds: u64::MAX, megabytes: u64::MAX };
}

/// The running of one query.
pub struct Watch {
    /// The query's work looks at it often. It is cancelled at a limit.
    pub cancel: Cancel,
    started: Instant,
    time: Mutex<TimeLimit>,
    megabytes: u64,
    budget: Arc<Budget>,
    meters: Mutex<Vec<Arc<Meter>>>,
    /// Ends the process at a limit, for work that may never look at `cancel`.
    exit: Option<fn(Error) -> !>,
}

#[derive(Clone, Copy)]
struct TimeLimit {
    seconds: f64,
    /// What has set it.
    option: &'static str,
}

impl Watch {
    /// The query is also stopped when `caller` is cancelled.
    pub fn new(limits: Limits, caller: &Cancel, exit: Option<fn(Error) -> !>) -> Self {
        let cancel = caller.child();
        let bytes = limits.megabytes.saturating_mul(1 << 20);
        Self {
            budget: Budget::new(bytes, cancel.clone(), exit.is_some()).into(),
            cancel,
            started: Instant::now(),
            time: TimeLimit { seconds: limits.seconds as f64, option: "--timeout" }.into(),
            megabytes: limits.megabytes,
            meters: Mutex::default(),
            exit,
        }
    }

    fn time(&self) -> MutexGuard<'_, TimeLimit> {
        self.time.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn meters(&self) -> MutexGuard<'_, Vec<Arc<Meter>>> {
        self.meters.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For a query's own `:timeout`, which cannot lengthen its time.
    pub(super) fn shorten(&self, seconds: f64) {
        let mut time = self.time();
        if seconds > 0.0 && seconds < time.seconds {
            *time = TimeLimit { seconds, option: ":timeout" };
        }
    }

    /// Counts the memory of work that is no stage.
    pub(super) fn charge<T>(&self, job: impl FnOnce() -> T) -> T {
        Account::new(self.budget.clone()).charge(job)
    }

    /// Does the work of a stage, and measures it.
    pub(super) fn measure<T>(
        &self,
        program: &Program,
        stage: &Stage,
        job: impl FnOnce(&Meter) -> T,
    ) -> T {
        let meter = Arc::new(Meter::start(program, stage, Account::new(self.budget.clone())));
        self.meters().push(meter.clone());
        let outcome = meter.account.charge(|| job(&meter));
        meter.stop();
        outcome
    }

    /// Each clause that has begun, with what it has taken so far.
    pub(super) fn costs(&self) -> Vec<(Place, Cost)> {
        self.meters().iter().flat_map(|meter| meter.costs()).collect()
    }

    /// Runs `job` on a lane, and waits for it to end or to reach a limit. `afterword` is added to the
    /// message of a limit.
    pub(super) fn supervise<T: Send>(
        &self,
        job: impl FnOnce() -> Result<T> + Send,
        afterword: impl Fn() -> String,
    ) -> Result<T> {
        Lane::take()?.in_place_scope(|scope| {
            let (sender, ended) = mpsc::channel();
            scope.spawn(move |_| drop(sender.send(job())));
            loop {
                let outcome = ended.recv_timeout(POLL);
                if let Some(message) = self.overrun(outcome.is_ok()) {
                    let error = Error::Query(message + afterword().as_str());
                    if let Some(exit) = self.exit {
                        exit(error);
                    }
                    self.cancel.cancel();
                    return Err(error);
                }
                match outcome {
                    Ok(outcome) => return outcome,
                    Err(RecvTimeoutError::Timeout) => {}
                    // The job has panicked, which the scope passes on.
                    Err(RecvTimeoutError::Disconnected) => return Err(Error::Cancelled),
                }
            }
        })
    }

    /// What to say, if a limit has been passed. An answer that is there is not too late.
    fn overrun(&self, has_ended: bool) -> Option<String> {
        let TimeLimit { seconds, option } = *self.time();
        if self.budget.is_exceeded() {
            let largest = self.meters().iter().max_by_key(|it| it.account.held()).cloned();
            let costs = largest.map(|meter| meter.costs()).unwrap_or_default();
            Some(stopped(&format!("at {} MB of memory", self.megabytes), "--memory", costs))
        } else if !has_ended && self.started.elapsed().as_secs_f64() > seconds {
            Some(stopped(&format!("after {seconds} s"), option, self.costs()))
        } else {
            None
        }
    }
}

/// It shows the clause that has taken the longest among `costs`.
fn stopped(when: &str, option: &str, costs: Vec<(Place, Cost)>) -> String {
    let help = format!("narrow it, or allow more with {option}");
    let Some((place, cost)) = costs.into_iter().max_by_key(|(_, cost)| cost.time) else {
        return format!("the query was stopped {when}, while it was being planned\nhelp: {help}");
    };
    let read = match cost.rows_read {
        0 => String::new(),
        rows => format!(", which had read {rows} rows"),
    };
    let cause = format!("the query was stopped {when}; `{}` took the most{read}", place.title);
    place.clause.error_with_help(cause, help).to_string()
}
