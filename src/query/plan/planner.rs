//! Rewrites a program so that evaluating each rule in full, in its written order, is fast.
//!
//! A rule that is applied to known values gets a copy that starts from those values, its *demand*.
//! Demand only leaves out rows that nothing would have joined, so aggregates count as before.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cost::{Estimate, Route, Unbound};
use super::factor;
use super::order::Step;
use super::program::{Clause, Goal, Meaning, Program, RuleId, Var};
use crate::error::{Error, Result};
use crate::store::Snapshot;

/// Past this many rules, copies are shared where they can be.
const MAX_COPIES: usize = 1000;
/// Inlining stops before one recursive clause becomes more than this many.
const MAX_INLINED: usize = 64;

pub struct Planner<'a> {
    pub snapshot: &'a Snapshot,
    pub program: Program,
    pub estimates: FxHashMap<(RuleId, Vec<usize>), Result<Estimate, Unbound>>,
    /// The rows that have a text, by the numbers of the relation and the column.
    pub counts: FxHashMap<(usize, usize, String), usize>,
    /// For each rule before planning, the rules that it uses, directly or not.
    uses: FxHashMap<RuleId, FxHashSet<RuleId>>,
    /// The planned copy of each rule that is computed in full. A planned rule is its own.
    wholes: FxHashMap<RuleId, RuleId>,
}

/// A planned rule that lists the wanted values of some columns.
struct Demand<'a> {
    source: RuleId,
    columns: &'a [usize],
}

/// The program with the planned rules added, and the one that gives the answer.
pub fn plan(snapshot: &Snapshot, mut program: Program, entry: RuleId) -> Result<(Program, RuleId)> {
    factor::factor_closures(&mut program);
    let mut planner = Planner::new(snapshot, program);
    let mut answer = planner.copy(entry, None)?;
    // No rule can refer to the engine's answer.
    if planner.leads_to(entry, entry) {
        answer = planner.alias(answer);
    }
    Ok((planner.program, answer))
}

impl<'a> Planner<'a> {
    fn new(snapshot: &'a Snapshot, program: Program) -> Self {
        let mut planner = Self {
            snapshot,
            program,
            estimates: FxHashMap::default(),
            counts: FxHashMap::default(),
            uses: FxHashMap::default(),
            wholes: FxHashMap::default(),
        };
        for rule in 0..planner.program.rules.len() {
            planner.note_uses(RuleId(rule));
        }
        planner
    }

    /// A new rule with the rows of a planned one.
    fn alias(&mut self, rule: RuleId) -> RuleId {
        let head = self.program[rule].head().to_vec();
        let vars = Vec::from_iter(head.iter().map(|column| self.program.var_like(column.var)));
        self.finished(rule, Clause::new(&vars, vec![Goal::Apply(rule, vars.clone())]))
    }

    fn note_uses(&mut self, rule: RuleId) {
        let used = self.program.reachable(self.program[rule].uses());
        self.uses.insert(rule, used.into_iter().collect());
    }

    /// Whether `goal`, in a clause of `rule`, leads back to that rule.
    pub fn recurs(&self, rule: RuleId, goal: &Goal) -> bool {
        goal.application().is_some_and(|(applied, _)| self.leads_to(applied, rule))
    }

    fn leads_to(&self, from: RuleId, to: RuleId) -> bool {
        self.uses.get(&from).is_some_and(|uses| uses.contains(&to))
    }

    pub fn rests_on_recursion(&self, rule: RuleId) -> bool {
        self.uses.get(&rule).is_some_and(|uses| uses.iter().any(|&used| self.leads_to(used, used)))
    }

    pub fn is_recursive(&self, rule: RuleId, clause: &Clause) -> bool {
        clause.body.iter().any(|goal| self.recurs(rule, goal))
    }

    pub fn has_too_many_copies(&self) -> bool {
        self.program.rules.len() > MAX_COPIES
    }

    /// Whether the rows with one value in `column` can be computed without the others: it is not
    /// aggregated, and any recursion passes it on unchanged.
    pub fn is_demandable(&self, rule: RuleId, column: usize) -> bool {
        let allows = |clause: &Clause| {
            let Some(head) = clause.head.get(column).filter(|head| head.aggregate.is_none()) else {
                return false;
            };
            let mut recursions = clause.body.iter().filter(|goal| self.recurs(rule, goal));
            recursions.all(|goal| match goal {
                Goal::Apply(applied, args) => *applied == rule && args[column] == head.var,
                _ => false,
            })
        };
        let clauses = self.program[rule].clauses();
        self.uses.contains_key(&rule)
            && !self.program[rule].is_shared
            && !clauses.is_empty()
            && clauses.iter().all(allows)
    }

    fn unbound(&self, Unbound(var): Unbound) -> Error {
        let span = &self.program.vars[var.0];
        let help =
            "a variable gets its values from a relation, a rule, `=` or `in`, outside any `not`";
        span.error_with_help(format!("nothing gives `{}` a value", span.text()), help)
    }

    /// A rule of one clause that needs no more planning.
    fn finished(&mut self, named_after: RuleId, clause: Clause) -> RuleId {
        let rule = self.program.add_like(named_after, vec![clause]);
        self.wholes.insert(rule, rule);
        rule
    }

    /// The planned copy of `rule`: all of it, or the part that `demand` asks for.
    fn copy(&mut self, rule: RuleId, demand: Option<Demand>) -> Result<RuleId> {
        if let Some(&whole) = self.wholes.get(&rule).filter(|_| demand.is_none()) {
            return Ok(whole);
        }
        let copy = self.program.add_like(rule, Vec::new());
        if demand.is_none() {
            self.wholes.insert(rule, copy);
        }
        let mut meaning = self.program[rule].meaning.clone();
        match &mut meaning {
            Meaning::Constant { .. } => {}
            Meaning::Algorithm { inputs, .. } => {
                for (input, _) in inputs {
                    *input = self.copy(*input, None)?;
                }
            }
            Meaning::Clauses(clauses) => {
                for clause in std::mem::take(clauses) {
                    clauses.extend(self.copy_clause(rule, copy, clause, demand.as_ref())?);
                }
            }
        }
        self.program[copy].meaning = meaning;
        Ok(copy)
    }

    /// A recursive clause needs no demand of its own: it grows only from rows that met one.
    fn copy_clause(
        &mut self,
        rule: RuleId,
        copy: RuleId,
        mut clause: Clause,
        demand: Option<&Demand>,
    ) -> Result<Vec<Clause>> {
        if self.is_recursive(rule, &clause) {
            let inlined = self.inlined(clause);
            return inlined.iter().map(|clause| self.clause(rule, copy, clause, 0)).collect();
        }
        let mut fixed = 0;
        if let Some(demand) = demand {
            clause.body.insert(0, self.demand_goal(demand, &clause));
            fixed = 1;
        }
        Ok(vec![self.clause(rule, copy, &clause, fixed)?])
    }

    fn demand_goal(&mut self, demand: &Demand, clause: &Clause) -> Goal {
        let mut vars = Vec::new();
        for var in demand.columns.iter().map(|&column| clause.head[column].var) {
            vars.push(if vars.contains(&var) { self.program.var_like(var) } else { var });
        }
        Goal::Apply(demand.source, vars)
    }

    /// Orders a clause of `rule` for its planned `copy`, and plans the rules that it applies.
    fn clause(
        &mut self,
        rule: RuleId,
        copy: RuleId,
        clause: &Clause,
        fixed: usize,
    ) -> Result<Clause> {
        if clause.body.iter().any(|goal| matches!(goal, Goal::Not(..)) && self.recurs(rule, goal)) {
            let name = &self.program[rule].name;
            return Err(name.error(format!("`{}` depends on itself through `not`", name.text())));
        }
        let steps = self.steps(rule, clause, fixed).map_err(|unbound| self.unbound(unbound))?;
        let mut body: Vec<Goal> = Vec::new();
        for Step { goal, route, .. } in &steps {
            let Some((applied, args)) = goal.application() else {
                body.push(goal.clone());
                continue;
            };
            let planned = match route {
                None if applied == rule => copy,
                None => self.copy(applied, None)?,
                Some(route) if route.demanded.is_empty() => self.copy(route.rule, None)?,
                Some(route) if route.merges_seeds => {
                    let start = args[route.demanded[0]];
                    let end = args[1 - route.demanded[0]];
                    let seeds =
                        self.finished(applied, Clause::new(&[start], std::mem::take(&mut body)));
                    body.push(Goal::Apply(self.reach(route, seeds)?, vec![end]));
                    continue;
                }
                Some(Route { rule, demanded, .. }) => {
                    let vars: Vec<Var> = demanded.iter().map(|&column| args[column]).collect();
                    let source =
                        self.finished(applied, Clause::new(&vars, connected(&body, &vars)));
                    self.copy(*rule, Some(Demand { source, columns: demanded }))?
                }
            };
            let planned = Goal::Apply(planned, args.to_vec());
            body.push(match goal {
                Goal::Not(_, needs) => Goal::Not(Box::new(planned), needs.clone()),
                _ => planned,
            });
        }
        Ok(Clause { head: clause.head.clone(), body })
    }

    /// What a closure reaches from any of `seeds`. It has one row for each symbol, where the closure
    /// has one for each pair.
    fn reach(&mut self, route: &Route, seeds: RuleId) -> Result<RuleId> {
        let closure = self.program[route.rule].clone();
        let column = route.demanded[0];
        let reach = self.program.add(&closure.name, Vec::new());
        let mut clauses = closure.clauses().to_vec();
        for clause in &mut clauses {
            let start = clause.head.remove(column).var;
            match &mut clause.body[0] {
                Goal::Apply(applied, args) if *applied == route.rule => {
                    *applied = reach;
                    args.remove(column);
                }
                _ => clause.body.insert(0, Goal::Apply(seeds, vec![start])),
            }
        }
        self.program[reach].meaning = Meaning::Clauses(clauses);
        self.note_uses(reach);
        self.copy(reach, None)
    }

    /// A recursive clause cannot send demand, so it takes in the bodies of the rules that it
    /// applies. That may repeat a binding, which recursion does not count.
    fn inlined(&mut self, clause: Clause) -> Vec<Clause> {
        let mut done = Vec::new();
        let mut pending = vec![clause];
        while let Some(mut clause) = pending.pop() {
            let room = MAX_INLINED.saturating_sub(done.len() + pending.len());
            let is_short = clause.body.len() < MAX_INLINED;
            let position =
                clause.body.iter().position(|goal| is_short && self.can_inline(goal, room));
            let Some(Goal::Apply(rule, args)) =
                position.map(|position| clause.body.remove(position))
            else {
                done.push(clause);
                continue;
            };
            for inner in self.program[rule].clauses().to_vec() {
                let mut body = self.applied_to(inner, &args);
                body.extend_from_slice(&clause.body);
                pending.push(Clause { head: clause.head.clone(), body });
            }
        }
        done
    }

    /// Whether `goal` applies a plain rule of at most `room` clauses.
    fn can_inline(&self, goal: &Goal, room: usize) -> bool {
        let &Goal::Apply(id, _) = goal else { return false };
        let rule = &self.program[id];
        (1..=room).contains(&rule.clauses().len())
            && !rule.aggregates()
            && !rule.is_shared
            && !self.leads_to(id, id)
    }

    /// The body of `clause` with `args` for its head, and new variables for the rest.
    fn applied_to(&mut self, Clause { head, mut body }: Clause, args: &[Var]) -> Vec<Goal> {
        let mut names = FxHashMap::default();
        let mut repeats = Vec::new();
        for (column, &arg) in head.iter().zip(args) {
            let first = *names.entry(column.var).or_insert(arg);
            if first != arg {
                repeats.push(Goal::Same(arg, first));
            }
        }
        for goal in &mut body {
            goal.rename(&mut |var| *names.entry(var).or_insert_with(|| self.program.var_like(var)));
        }
        [body, repeats].concat()
    }
}

/// The goals that bear on `vars`. The others would only multiply the rows of a demand.
fn connected(goals: &[Goal], vars: &[Var]) -> Vec<Goal> {
    let group = factor::linked(goals, vars);
    goals.iter().filter(|goal| factor::touches(goal, &group)).cloned().collect()
}
