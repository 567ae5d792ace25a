//! What each clause of a stage takes, for a profile and for the message of a query that is stopped.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::engine::Observer;
use crate::memory::Account;
use crate::query::plan::Stage;
use crate::query::plan::program::{Column, Meaning, Program, RuleId};
use crate::query::syntax::Span;

pub struct Meter {
    pub account: Account,
    /// The position of the clause that last read a view. The time since then is taken to be its.
    current: AtomicUsize,
    /// The rows that it has read since.
    rows_read: AtomicU64,
    /// Nothing is allocated under this lock, so a thread that is halted never holds it.
    state: Mutex<State>,
    clauses: Vec<ClauseOrigin>,
}

struct State {
    /// There is none once the stage has ended.
    since: Option<Instant>,
    costs: Vec<Cost>,
}

/// A clause, or a rule of another kind.
#[derive(Clone)]
pub struct ClauseOrigin {
    rule: RuleId,
    /// The rule's name, or a computed relation's with its star.
    pub title: String,
    /// Where the rule is first defined.
    pub name: Span,
    /// The start of the clause's head.
    pub clause: Span,
    is_auxiliary: bool,
}

#[derive(Default, Clone, Copy)]
pub struct Cost {
    pub time: Duration,
    pub rows_read: u64,
    /// The rows of a rule are noted with its first clause.
    pub rows: u64,
    /// It has run in another order than `--explain` shows.
    pub is_reordered: bool,
}

fn origins(program: &Program, id: RuleId) -> Vec<ClauseOrigin> {
    let rule = &program[id];
    let (title, is_auxiliary) = match rule.meaning {
        Meaning::Computed(relation) => (format!("*{}", relation.name()), false),
        _ => (rule.name.text().to_owned(), rule.is_auxiliary),
    };
    let origin = |head: &[Column]| {
        let clause = head.first().map_or(&rule.name, |column| &program.vars[column.var.0]).clone();
        ClauseOrigin {
            rule: id,
            title: title.clone(),
            name: rule.name.clone(),
            clause,
            is_auxiliary,
        }
    };
    match rule.clauses() {
        [] => vec![origin(rule.head())],
        clauses => clauses.iter().map(|clause| origin(&clause.head)).collect(),
    }
}

impl Meter {
    pub fn start(program: &Program, stage: &Stage, account: Account) -> Self {
        let clauses = Vec::from_iter(stage.rules.iter().flat_map(|&rule| origins(program, rule)));
        let state =
            State { since: Some(Instant::now()), costs: vec![Cost::default(); clauses.len()] };
        Self {
            account,
            current: (clauses.len() - 1).into(),
            rows_read: 0.into(),
            state: state.into(),
            clauses,
        }
    }

    /// Adds what has been spent since the last time to the current clause.
    fn settle(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(since) = state.since {
            let now = *state.since.insert(Instant::now());
            let cost = &mut state.costs[self.current.load(Relaxed)];
            cost.time += now - since;
            cost.rows_read += self.rows_read.swap(0, Relaxed);
        }
        state
    }

    pub fn note_rows(&self, rule: RuleId, rows: u64) {
        let first =
            self.clauses.iter().position(|origin| origin.rule == rule && !origin.is_auxiliary);
        if let Some(position) = first {
            self.settle().costs[position].rows = rows;
        }
    }

    pub fn note_new_order(&self) {
        self.settle().costs[0].is_reordered = true;
    }

    pub fn stop(&self) {
        self.settle().since = None;
    }

    /// Each clause, with what it has taken so far.
    pub fn costs(&self) -> Vec<(ClauseOrigin, Cost)> {
        let cost = |position: usize| self.settle().costs[position];
        self.clauses.iter().enumerate().map(|(it, origin)| (origin.clone(), cost(it))).collect()
    }
}

impl Observer for Meter {
    fn seeks(&self, clause: usize) {
        if self.current.load(Relaxed) != clause {
            drop(self.settle());
            self.current.store(clause, Relaxed);
        }
    }

    fn reads_row(&self) {
        self.rows_read.fetch_add(1, Relaxed);
    }
}
