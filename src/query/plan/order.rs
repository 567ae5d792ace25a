//! Puts a clause's goals in the order that keeps the number of rows small.

use super::cost::{Bindings, Candidate, Estimate, READ_COST, Route, UNSEEN_ROWS, Unbound};
use super::planner::Planner;
use super::program::{Clause, Goal, RuleId, Var};
use crate::store::Cell;

/// A scan that gives this share of its relation is wide.
const WIDE_SHARE: f64 = 0.02;

#[derive(Clone)]
pub struct Step {
    pub goal: Goal,
    pub route: Option<Route>,
    /// How many rows it is likely to give for each that it gets.
    pub rows: f64,
}

impl Step {
    pub fn plain(goal: Goal) -> Self {
        Self { goal, route: None, rows: 1.0 }
    }
}

pub struct Ordered {
    steps: Vec<Step>,
    pub estimate: Estimate,
    /// How many values each column of the head may have.
    pub distinct: Vec<f64>,
}

/// The goal with the least rank goes next.
#[derive(PartialEq, PartialOrd)]
struct Rank {
    is_last_resort: bool,
    cost: f64,
}

impl Rank {
    const LAST: Self = Self { is_last_resort: true, cost: f64::MAX };
}

impl Planner<'_> {
    /// The order in which a clause of `rule` runs. The first `fixed` goals stay first.
    pub fn steps(
        &mut self,
        rule: RuleId,
        clause: &Clause,
        fixed: usize,
    ) -> Result<Vec<Step>, Unbound> {
        let steps = self.order(rule, clause, &[], fixed)?.steps;
        let is_free = fixed == 0 && !self.is_recursive(rule, clause);
        let start = if is_free { self.start_of_lookups(clause) } else { None };
        let Some(position) = start.or_else(|| self.better_start(clause, &steps)) else {
            return Ok(steps);
        };
        let mut clause = clause.clone();
        clause.body[..=position].rotate_right(1);
        Ok(self.order(rule, &clause, &[], 1)?.steps)
    }

    /// A clause that applies a lazy rule starts as it is written, if that is with a rule which is
    /// computed in full anyway. The estimates are not to be trusted there.
    fn start_of_lookups(&self, clause: &Clause) -> Option<usize> {
        let mut applied = clause.body.iter().filter_map(Goal::application);
        let has_lookup = applied.any(|(rule, _)| self.program[rule].is_lazy);
        let first =
            clause.body.iter().position(|it| matches!(it, Goal::Apply(..) | Goal::Scan(..)))?;
        let is_whole =
            matches!(clause.body[first], Goal::Apply(rule, _) if self.program[rule].is_shared);
        (has_lookup && is_whole).then_some(first)
    }

    /// A rule that is computed in full anyway goes before a wide scan if it rests on recursion. The
    /// estimate of its rows may then be far too high, and to look each of them up costs about as
    /// much as it did to find them. This is the position of such a goal in the clause.
    fn better_start(&self, clause: &Clause, steps: &[Step]) -> Option<usize> {
        let first = steps.iter().find(|step| !matches!(step.goal, Goal::Bind(..)))?;
        if !self.is_wide(first) {
            return None;
        }
        let is_positive = |goal: &Goal| matches!(goal, Goal::Apply(..));
        let start = steps.iter().find(|step| {
            let whole = step.route.as_ref().and_then(Route::whole);
            is_positive(&step.goal) && whole.is_some_and(|rule| self.rests_on_recursion(rule))
        })?;
        clause
            .body
            .iter()
            .position(|goal| is_positive(goal) && goal.application() == start.goal.application())
    }

    /// Orders a clause of `rule` in which `known` have values. The first `fixed` goals stay first.
    pub fn order(
        &mut self,
        rule: RuleId,
        clause: &Clause,
        known: &[Var],
        fixed: usize,
    ) -> Result<Ordered, Unbound> {
        let mut bindings = Bindings::new(known);
        let mut pending = clause.body.clone();
        let mut steps = Vec::new();
        let mut work = 0.0;
        while !pending.is_empty() {
            let is_fixed = steps.len() < fixed;
            let choices = if is_fixed { 1 } else { pending.len() };
            let (position, Candidate { estimate, route }) =
                self.next(rule, clause, &pending, choices, &bindings)?;
            let goal = pending.remove(position);

            bindings.advance(&goal, estimate.rows, is_fixed);
            bindings.may_demand &= !self.recurs(rule, &goal);
            if let Some((var, value)) = goal.constant()
                && let Some(text) = value.datum().as_cell().and_then(Cell::as_text)
            {
                bindings.texts.insert(var, text.to_owned());
            }
            work += estimate.work + bindings.rows;
            steps.push(Step { goal, route, rows: estimate.rows });
        }
        if let Some(column) = clause.head.iter().find(|column| !bindings.knows(column.var)) {
            return Err(Unbound(column.var));
        }
        let distinct = clause.head.iter().map(|it| bindings.distinct_values([it.var])).collect();
        Ok(Ordered { steps, estimate: Estimate { rows: bindings.rows, work }, distinct })
    }

    /// Whether it reads a large part of a relation for each row that it gets.
    fn is_wide(&self, step: &Step) -> bool {
        let Goal::Scan(relation, _) = step.goal else { return false };
        step.rows >= self.size(relation) * WIDE_SHARE
    }

    /// Picks among the first `choices` pending goals. Conditions go first, in their written order,
    /// and then the goal with the least rank.
    fn next(
        &mut self,
        rule: RuleId,
        clause: &Clause,
        pending: &[Goal],
        choices: usize,
        bindings: &Bindings,
    ) -> Result<(usize, Candidate), Unbound> {
        let mut best: Option<(Rank, usize, Candidate)> = None;
        let mut blocked = None;
        let mut is_guarded = false;
        for (position, goal) in pending[..choices].iter().enumerate() {
            let later = vars_besides(clause, pending, position);
            let merged = self.merged_closure(rule, goal, bindings, later);
            let candidate = match merged.map_or_else(|| self.candidate(rule, goal, bindings), Ok) {
                Ok(candidate) => candidate,
                Err(unbound) => {
                    // An error should name a variable that no goal at all could bind.
                    let is_awaited = pending.iter().any(|other| other.binds().contains(&unbound.0));
                    if blocked.is_none() || !is_awaited {
                        blocked = Some(unbound);
                    }
                    continue;
                }
            };
            let rank = match goal {
                // An expression that waits may be the guard of those written after it.
                Goal::Filter(term) | Goal::Bind(_, term) | Goal::Each(_, term)
                    if term.vars().any(|var| is_guarded || bindings.awaits_check(var, pending)) =>
                {
                    is_guarded = true;
                    Rank::LAST
                }
                Goal::Filter(_) | Goal::Bind(..) | Goal::Same(..) => {
                    return Ok((position, candidate));
                }
                _ => self.rank(rule, clause, goal, &candidate, bindings),
            };
            if best.as_ref().is_none_or(|(least, ..)| rank < *least) {
                best = Some((rank, position, candidate));
            }
        }
        match best {
            Some((_, position, candidate)) => Ok((position, candidate)),
            None => Err(blocked.unwrap_or(Unbound(Var(0)))),
        }
    }

    /// The recursion goes first, so that each round starts from the rows that are new, and then
    /// whatever gives the fewest rows.
    fn rank(
        &self,
        rule: RuleId,
        clause: &Clause,
        goal: &Goal,
        candidate: &Candidate,
        bindings: &Bindings,
    ) -> Rank {
        let Estimate { rows, work } = candidate.estimate;
        let is_recursion = matches!(goal, Goal::Apply(..)) && self.recurs(rule, goal);
        // Work that is put off must still be done, and then for every row of a product.
        // In a recursion even a small relation is dear, as it is read for each row of each round.
        // And what rests on recursion may have any number of rows.
        let is_dear = rows > UNSEEN_ROWS
            || matches!(goal, Goal::Apply(applied, _) if !is_recursion && self.rests_on_recursion(*applied))
            || (matches!(goal, Goal::Scan(..)) && self.is_recursive(rule, clause));
        let is_product = is_dear && bindings.is_cross_join(goal);
        // Any other goal may give a closure an end to start from, or a lazy rule a value to look up.
        let whole = candidate.whole().map(|rule| &self.program[rule]);
        let may_gain_by_waiting = whole.is_some_and(|rule| rule.is_closure() || rule.is_lazy);
        Rank {
            is_last_resort: is_product || may_gain_by_waiting,
            cost: if is_recursion { 0.0 } else { bindings.rows * rows + READ_COST * work },
        }
    }
}

/// The variables of the head, and of the pending goals but the one at `position`.
fn vars_besides(clause: &Clause, pending: &[Goal], position: usize) -> impl Iterator<Item = Var> {
    let others = pending[..position].iter().chain(&pending[position + 1..]);
    others.flat_map(Goal::vars).chain(clause.head.iter().map(|column| column.var))
}
