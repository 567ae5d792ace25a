//! Orders the clauses of a stage again once the rules that they read are complete, and large.
//!
//! The estimate of a rule's rows can be wrong by any factor, and the dearest mistake is to start from
//! the larger of two.

use super::cost::Estimate;
use super::planner::Planner;
use super::program::{Goal, Meaning, Program, RuleId};
use crate::store::{Snapshot, schema};

/// A rule is large if it has a row for this share of the symbols.
const LARGE_SHARE: f64 = 0.05;

/// The program with the clauses of `rule` in a new order, if that is better. `rows_of` gives the size
/// of each rule that it reads.
pub fn reordered(
    snapshot: &Snapshot,
    program: &Program,
    rule: RuleId,
    rows_of: impl Fn(RuleId) -> u32,
) -> Option<Program> {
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
    for input in inputs {
        let estimate = Estimate { rows: rows_of(input).into(), work: 0.0 };
        planner.estimates.insert((input, Vec::new()), Ok(estimate));
    }
    let mut clauses = program[rule].clauses().to_vec();
    let mut is_new = false;
    for clause in &mut clauses {
        let steps = planner.steps(rule, clause, 0).ok()?;
        let body = Vec::from_iter(steps.into_iter().map(|step| step.goal));
        is_new |= !body.iter().map(Goal::table).eq(clause.body.iter().map(Goal::table));
        clause.body = body;
    }
    planner.program[rule].meaning = Meaning::Clauses(clauses);
    is_new.then_some(planner.program)
}
