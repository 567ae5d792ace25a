//! Orders the clauses of a stage again once the rules that they read are complete, and large.
//!
//! The estimate of a rule's rows can be wrong by any factor, and the dearest mistake is to start from
//! the larger of two.

use super::cost::Estimate;
use super::planner::Planner;
use super::program::{Clause, Goal, Meaning, Program, RuleId};
use crate::engine::Derived;
use crate::store::{Snapshot, schema};

/// A rule is large if it has a row for this share of the symbols.
const LARGE_SHARE: f64 = 0.05;

/// The program with the clauses of `rule` in a new order, if that is better. `complete` gives the
/// rows of each rule that it reads.
pub fn reordered<'d>(
    snapshot: &Snapshot,
    program: &Program,
    rule: RuleId,
    complete: impl Fn(RuleId) -> Option<&'d Derived>,
) -> Option<Program> {
    let rows_of = |input| complete(input).map_or(0, Derived::count);
    let inputs = program[rule].uses();
    let large = LARGE_SHARE * snapshot.count(schema::relation("symbol")) as f64;
    let is_table = |goal: &&Goal| matches!(goal, Goal::Scan(..) | Goal::Apply(..));
    let mut clauses = program[rule].clauses().iter();
    let has_choice = program[rule].may_be_reordered
        && clauses.any(|clause| clause.body.iter().filter(is_table).count() > 1)
        && !inputs.iter().any(|&input| matches!(program[input].meaning, Meaning::Pairs { .. }))
        && inputs.iter().any(|&input| f64::from(rows_of(input)) > large);
    if !has_choice {
        return None;
    }

    let mut planner = Planner::of_planned(snapshot, program.clone());
    for &input in &inputs {
        let estimate = Estimate { rows: rows_of(input).into(), work: 0.0 };
        planner.estimates.insert((input, Vec::new()), Ok(estimate));
    }
    let old = program[rule].clauses();
    let new = old.iter().map(|clause| planner.in_best_order(rule, clause));
    let new = new.collect::<Option<Vec<_>>>()?;
    if old.iter().zip(&new).all(|(old, new)| reads_alike(old, new)) {
        return None;
    }

    // By its size alone, a rule whose rows nearly all have one value looks cheap to join on that.
    for (input, rows) in inputs.iter().filter_map(|&input| Some((input, complete(input)?))) {
        let distinct = |column| f64::from(rows.count()) / rows.fan_out(column);
        planner.distinct.insert(input, (0..rows.width()).map(distinct).collect());
    }
    let mut clauses = Vec::new();
    for (old, new) in old.iter().zip(new) {
        let is_worse = planner.work_as_written(rule, &new)? > planner.work_as_written(rule, old)?;
        clauses.push(if is_worse { old.clone() } else { new });
    }
    let is_new = old.iter().zip(&clauses).any(|(old, new)| !reads_alike(old, new));
    planner.program[rule].meaning = Meaning::Clauses(clauses);
    is_new.then_some(planner.program)
}

fn reads_alike(one: &Clause, other: &Clause) -> bool {
    one.body.iter().map(Goal::table).eq(other.body.iter().map(Goal::table))
}

impl Planner<'_> {
    fn in_best_order(&mut self, rule: RuleId, clause: &Clause) -> Option<Clause> {
        let body = self.steps(rule, clause, 0).ok()?.into_iter().map(|step| step.goal).collect();
        Some(Clause { head: clause.head.clone(), body })
    }

    fn work_as_written(&mut self, rule: RuleId, clause: &Clause) -> Option<f64> {
        Some(self.order(rule, clause, &[], clause.body.len()).ok()?.estimate.work)
    }
}
