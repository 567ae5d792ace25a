//! Gives the rows of a plan: each stage is a script for the engine, a walk or an operator.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashSet;

use super::emit::{Compiled, Finish, emit};
use super::meter::Meter;
use super::rows::Observed;
use super::{Context, schedule};
use crate::cancel::Cancel;
use crate::engine::{Derived, EngineError, Tables};
use crate::error::{Error, Result};
use crate::query::plan::program::{Meaning, Program, Rule, RuleId};
use crate::query::plan::{Plan, Stage, reordered};
use crate::store::Table;

struct Run<'r, 'a> {
    context: &'r Context<'r>,
    program: &'r Program,
    /// The rules whose order some user of theirs can see.
    ordered: FxHashSet<RuleId>,
    derived: &'r [OnceLock<Derived>],
    tables: Tables<'a>,
    /// A stage that fails cancels the others, and not the query.
    cancel: &'r Cancel,
    observed: Mutex<&'r mut Observed>,
}

pub fn run(
    context: &Context,
    plan: &Plan,
    finish: &Finish,
    observed: &mut Observed,
) -> Result<Table> {
    let Plan { program, stages, .. } = plan;
    let Some((last, others)) = stages.split_last() else { return Ok(Table::default()) };
    let supervisor = context.supervisor;
    let derived = Vec::from_iter(program.rules.iter().map(|_| OnceLock::new()));
    let cancel = &supervisor.cancel.child();
    let tables = Tables::new(context.snapshot, &derived, cancel);
    let rules = stages.iter().flat_map(|stage| &stage.rules).map(|&rule| &program[rule]);
    let ordered = rules.filter(|rule| rule.sees_order()).flat_map(Rule::uses).collect();
    let observed = observed.into();
    let run = Run { context, program, ordered, derived: &derived, tables, cancel, observed };
    schedule::run_all(others, cancel, |stage| {
        supervisor.measure(program, stage, |meter| run.derive(stage, meter))
    })?;
    supervisor.measure(program, last, |meter| run.answer(last, finish, meter))
}

impl<'r> Run<'r, '_> {
    fn observed(&self) -> MutexGuard<'_, &'r mut Observed> {
        self.observed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn answer(&self, stage: &Stage, finish: &Finish, meter: &Meter) -> Result<Table> {
        let compiled = self.compile(stage, Some(finish), meter);
        let table = compiled.script.answer(&self.tables, meter);
        let table = table.map_err(|error| self.locate(&compiled, error))?;
        meter.note_rows(stage.rules[0], table.rows.len() as u64);
        Ok(table)
    }

    fn derive(&self, stage: &Stage, meter: &Meter) -> Result<()> {
        self.cancel.check()?;
        let reach = self.context.reach;
        let results = match &self.program[stage.rules[0]].meaning {
            Meaning::Computed(relation) => vec![reach.relation(*relation, self.cancel)?],
            Meaning::Operator { name, algorithm, inputs, .. } => {
                let inputs = inputs.iter().map(|rule| self.tables.derived(rule.0));
                let inputs = inputs.collect::<Result<Vec<_>>>()?;
                let rows = reach.algorithm(*algorithm, &inputs, self.cancel);
                vec![rows.map_err(|error| match error {
                    Error::Query(cause) => name.error(cause),
                    other => other,
                })?]
            }
            Meaning::Walk { walk, .. } => {
                self.observed().follows.add_graph(&walk.graph);
                vec![walk.run(&self.tables)?]
            }
            Meaning::Counts { counts, .. } => {
                self.observed().follows.add_graph(&counts.graph);
                vec![counts.run(&self.tables)?]
            }
            _ => self.derive_by_script(stage, meter)?,
        };
        for (&rule, rows) in stage.rules.iter().zip(results) {
            self.check_width(rule, rows.width())?;
            meter.note_rows(rule, rows.count().into());
            let rows = if self.ordered.contains(&rule) { rows.sorted() } else { rows };
            self.derived[rule.0].get_or_init(|| rows);
        }
        Ok(())
    }

    /// A constant's or an algorithm's head may be left empty, and then only its rows show its width.
    fn check_width(&self, id: RuleId, width: usize) -> Result<()> {
        let rule = &self.program[id];
        match rule.applied_widths.iter().find(|(_, given)| *given != width) {
            Some((name, given)) => {
                Err(name.error(format!("`{}` has {width} columns, not {given}", name.text())))
            }
            None => Ok(()),
        }
    }

    fn derive_by_script(&self, stage: &Stage, meter: &Meter) -> Result<Vec<Derived>> {
        let compiled = self.compile(stage, None, meter);
        let results = if stage.is_recursive {
            compiled.script.keep(&self.tables, meter)
        } else {
            compiled.script.derive(&self.tables, meter).map(|rows| vec![rows])
        };
        results.map_err(|error| self.locate(&compiled, error))
    }

    fn compile(&self, stage: &Stage, finish: Option<&Finish>, meter: &Meter) -> Compiled {
        let width = |rule: RuleId| self.derived[rule.0].get().map_or(0, Derived::width);
        let complete = |rule: RuleId| self.derived[rule.0].get();
        let better = reordered(self.context.snapshot, self.program, stage.rules[0], complete);
        if better.is_some() {
            meter.note_new_order();
        }
        let compiled = emit(better.as_ref().unwrap_or(self.program), stage, finish, &width);
        for view in &compiled.script.views {
            self.observed().follows.add_reading(&view.reading);
        }
        for projection in &compiled.script.projections {
            self.observed().follows.add_selection(&projection.selection);
        }
        compiled
    }

    /// The engine wraps the error of a view that has been cancelled in one of its own.
    fn locate(&self, compiled: &Compiled, error: EngineError) -> Error {
        self.observed().has_failed_expression |= error.is_of_expression;
        self.cancel.check().err().unwrap_or_else(|| compiled.source_map.locate(error))
    }
}
