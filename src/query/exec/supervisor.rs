//! Stops a query at its limits, and says which clause took the most.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::meter::{ClauseOrigin, Cost, Meter};
use super::threads::QueryThread;
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::memory::{Account, Budget};
use crate::query::plan::Stage;
use crate::query::plan::program::Program;

const POLL: Duration = Duration::from_millis(10);
/// How long a job has to end by itself, once its time is up, before its process does.
const GRACE: Duration = Duration::from_millis(400);

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Limits {
    pub seconds: u64,
    pub megabytes: u64,
    /// How much of the time has gone to earlier steps.
    pub spent: Duration,
}

impl Limits {
    pub const NONE: Self = Self { seconds: u64::MAX, megabytes: u64::MAX, spent: Duration::ZERO };
}

/// The running of one query. Only the time of the jobs that it is given counts.
pub struct Supervisor {
    /// The query's work looks at it often. It is cancelled at a limit.
    pub cancel: Cancel,
    limits: Limits,
    time: Mutex<TimeLimit>,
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
    spent: Duration,
}

/// A limit that has been passed.
enum Overrun {
    Time(TimeLimit),
    Memory,
}

impl Supervisor {
    /// The query is also stopped when `caller` is cancelled.
    pub fn new(limits: Limits, caller: &Cancel, exit: Option<fn(Error) -> !>) -> Self {
        let cancel = caller.child();
        let bytes = limits.megabytes.saturating_mul(1 << 20);
        let time =
            TimeLimit { seconds: limits.seconds as f64, option: "--timeout", spent: limits.spent };
        Self {
            budget: Budget::new(bytes, cancel.clone(), exit.is_some()).into(),
            cancel,
            limits,
            time: time.into(),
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

    /// For a worker that takes the query over.
    pub fn limits(&self) -> Limits {
        Limits { spent: self.time().spent, ..self.limits }
    }

    /// For a query's own `:timeout`, which cannot lengthen its time.
    pub(super) fn shorten(&self, seconds: f64) {
        let mut time = self.time();
        if seconds > 0.0 && seconds < time.seconds {
            *time = TimeLimit { seconds, option: ":timeout", ..*time };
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
    pub(super) fn costs(&self) -> Vec<(ClauseOrigin, Cost)> {
        self.meters().iter().flat_map(|meter| meter.costs()).collect()
    }

    /// Runs a parallel job that is no part of a plan. `what` names it in the message of a limit.
    pub fn run_step<T: Send>(
        &self,
        what: &str,
        job: impl FnOnce(&Cancel) -> Result<T> + Send,
    ) -> Result<T> {
        let account = Account::new(self.budget.clone());
        self.supervise(
            || account.charge_on_all_cores(|| job(&self.cancel)),
            |overrun| {
                let (when, option) = self.describe(overrun);
                format!("{what} was stopped {when}\nhelp: allow more with {option}")
            },
        )
    }

    /// `afterword` is added to the message of a limit.
    pub(super) fn run_query<T: Send>(
        &self,
        job: impl FnOnce() -> Result<T> + Send,
        afterword: impl Fn() -> String,
    ) -> Result<T> {
        self.supervise(job, |overrun| {
            let (when, option) = self.describe(overrun);
            stopped(&when, option, self.suspects(overrun)) + afterword().as_str()
        })
    }

    /// Runs `job` on a query thread, and waits for it to end or to reach a limit.
    fn supervise<T: Send>(
        &self,
        job: impl FnOnce() -> Result<T> + Send,
        message: impl Fn(&Overrun) -> String,
    ) -> Result<T> {
        QueryThread::take()?.in_place_scope(|scope| {
            let (sender, ended) = mpsc::channel();
            scope.spawn(move |_| drop(sender.send(job())));
            loop {
                let since = Instant::now();
                let outcome = ended.recv_timeout(POLL);
                self.time().spent += since.elapsed();
                if let Some(overrun) = self.overrun(outcome.is_ok()) {
                    let error = Error::Query(message(&overrun));
                    let has_ended = || ended.recv_timeout(GRACE).is_ok();
                    return Err(self.stop(&overrun, error, has_ended));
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

    /// An answer that is there is not too late.
    fn overrun(&self, has_ended: bool) -> Option<Overrun> {
        let time = *self.time();
        if self.budget.is_exceeded() {
            return Some(Overrun::Memory);
        }
        (!has_ended && time.spent.as_secs_f64() > time.seconds).then_some(Overrun::Time(time))
    }

    /// A worker outlasts a timeout if it can, since it may be building what a retry needs.
    fn stop(&self, overrun: &Overrun, error: Error, has_ended: impl Fn() -> bool) -> Error {
        let is_late = matches!(overrun, Overrun::Time(_));
        if is_late {
            self.cancel.time_out();
        }
        match self.exit {
            Some(exit) if !(is_late && has_ended()) => exit(error),
            _ => error,
        }
    }

    /// When the work was stopped, and the option that allows more.
    fn describe(&self, overrun: &Overrun) -> (String, &'static str) {
        if let Overrun::Time(TimeLimit { seconds, option, .. }) = overrun {
            return (format!("after {seconds} s"), option);
        }
        let graph = match self.budget.held_with_others() >> 20 {
            ..=0 => String::new(),
            megabytes => format!(", {megabytes} of them for the graph of what may run"),
        };
        (format!("at {} MB of memory{graph}", self.limits.megabytes), "--memory")
    }

    /// The clauses among which the dearest is sought.
    fn suspects(&self, overrun: &Overrun) -> Vec<(ClauseOrigin, Cost)> {
        let largest = self.meters().iter().max_by_key(|it| it.account.held()).cloned();
        match (overrun, largest) {
            (Overrun::Memory, Some(meter))
                if meter.account.held() >= self.budget.held_with_others() =>
            {
                meter.costs()
            }
            _ => self.costs(),
        }
    }
}

/// It shows the clause that has taken the longest among `costs`.
fn stopped(when: &str, option: &str, costs: Vec<(ClauseOrigin, Cost)>) -> String {
    let help = format!("narrow it, or allow more with {option}");
    let Some((origin, cost)) = costs.into_iter().max_by_key(|(_, cost)| cost.time) else {
        return format!("the query was stopped {when}, while it was being planned\nhelp: {help}");
    };
    let read = match cost.rows_read {
        0 => String::new(),
        rows => format!(", which had read {rows} rows"),
    };
    let cause = format!("the query was stopped {when}; `{}` took the most{read}", origin.title);
    origin.clause.error_with_help(cause, help).to_string()
}
