//! Rewrites a program so that evaluating each rule in full, in its written order, is fast.
//!
//! A rule that is applied to known values gets a copy that starts from those values, its *demand*.
//! Demand only leaves out rows that nothing would have joined, so aggregates count as before.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cost::{Estimate, Method, Route, Unbound};
use super::counting::Counting;
use super::keyed::Joins;
use super::order::Step;
use super::program::{Clause, Goal, Meaning, Program, RuleId, Var};
use super::recursion::WalkShape;
use super::{Plan, factor, inline};
use crate::engine::{Counts, Graph, Hop, Input, Walk};
use crate::error::{Error, Result};
use crate::reach::ComputedRelation;
use crate::store::Snapshot;

/// Past this many rules, copies are shared where they can be.
const MAX_COPIES: usize = 1000;

pub struct Planner<'a> {
    pub snapshot: &'a Snapshot,
    pub program: Program,
    pub estimates: FxHashMap<(RuleId, Vec<usize>), Result<Estimate, Unbound>>,
    /// The rows that have a text, by the numbers of the relation and the column.
    pub counts: FxHashMap<(usize, usize, String), usize>,
    pub graphs: FxHashMap<RuleId, Option<Graph>>,
    /// For each column of a rule that has been estimated in full, how many values it may have.
    pub distinct: FxHashMap<RuleId, Vec<f64>>,
    pub countings: FxHashMap<RuleId, Counting>,
    /// What is being estimated is a rule's work for one of the values that are wanted of it.
    pub is_estimating_part: bool,
    /// For each rule before planning, the rules that it uses, directly or not.
    uses: FxHashMap<RuleId, FxHashSet<RuleId>>,
    /// The planned copy of each rule that is computed in full. A planned rule is its own.
    wholes: FxHashMap<RuleId, RuleId>,
    /// The planned rule that stands for each computed relation.
    computed: FxHashMap<ComputedRelation, RuleId>,
    joins: Joins,
    has_keyed_join: bool,
}

/// A planned rule that lists the wanted values of some columns.
struct Demand<'a> {
    source: RuleId,
    columns: &'a [usize],
}

/// The plan by which the rule `entry` gives its rows.
#[tracing::instrument(level = "debug", skip_all)]
pub fn plan(
    snapshot: &Snapshot,
    mut program: Program,
    entry: RuleId,
    joins: Joins,
) -> Result<Plan> {
    inline::skip_aliases(&mut program);
    factor::factor_closures(&mut program);
    let mut planner = Planner { joins, ..Planner::new(snapshot, program) };
    let mut answer = planner.copy(entry, None)?;
    // The engine sorts and cuts the answer, and no rule can refer to that.
    let is_operator = matches!(planner.program[entry].meaning, Meaning::Operator { .. });
    if is_operator || planner.leads_to(entry, entry) {
        answer = planner.alias(answer);
    }
    Ok(Plan::new(planner.program, answer, planner.has_keyed_join))
}

impl<'a> Planner<'a> {
    pub fn new(snapshot: &'a Snapshot, program: Program) -> Self {
        let mut planner = Self::of_planned(snapshot, program);
        for rule in 0..planner.program.rules.len() {
            planner.note_uses(RuleId(rule));
        }
        planner
    }

    /// It takes each rule for complete, and so only orders clauses.
    pub fn of_planned(snapshot: &'a Snapshot, program: Program) -> Self {
        Self {
            snapshot,
            program,
            estimates: FxHashMap::default(),
            is_estimating_part: false,
            counts: FxHashMap::default(),
            graphs: FxHashMap::default(),
            distinct: FxHashMap::default(),
            countings: FxHashMap::default(),
            uses: FxHashMap::default(),
            wholes: FxHashMap::default(),
            computed: FxHashMap::default(),
            joins: Joins::AsOrdered,
            has_keyed_join: false,
        }
    }

    /// A new rule with the rows of a planned one.
    fn alias(&mut self, rule: RuleId) -> RuleId {
        let head = self.program[rule].head().to_vec();
        let vars = Vec::from_iter(head.iter().map(|column| self.program.var_like(column.var)));
        self.finished(rule, Clause::new(&vars, vec![Goal::Apply(rule, vars.clone())]))
    }

    pub fn note_uses(&mut self, rule: RuleId) {
        let used = self.program.reachable(self.program[rule].uses());
        self.uses.insert(rule, used.into_iter().collect());
    }

    /// Whether `goal`, in a clause of `rule`, leads back to that rule.
    pub fn recurs(&self, rule: RuleId, goal: &Goal) -> bool {
        goal.application().is_some_and(|(applied, _)| self.leads_to(applied, rule))
    }

    pub fn leads_to(&self, from: RuleId, to: RuleId) -> bool {
        self.uses.get(&from).is_some_and(|uses| uses.contains(&to))
    }

    /// Whether it is a rule of the program as it was linked, and no planned copy.
    pub fn is_unplanned(&self, rule: RuleId) -> bool {
        self.uses.contains_key(&rule)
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

    /// Whether the rows with one value in `column` can be computed without the others.
    pub fn is_demandable(&self, rule: RuleId, column: usize) -> bool {
        self.is_unplanned(rule) && !self.program[rule].is_shared && self.carries(rule, column)
    }

    /// Whether `column` is not aggregated, and any recursion passes it on unchanged.
    pub fn carries(&self, rule: RuleId, column: usize) -> bool {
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
        !clauses.is_empty() && clauses.iter().all(allows)
    }

    fn unbound(&self, Unbound(var): Unbound) -> Error {
        let span = &self.program.vars[var.0];
        let help =
            "a variable gets its values from a relation, a rule, `=` or `in`, outside any `not`";
        span.error_with_help(format!("nothing gives `{}` a value", span.text()), help)
    }

    /// A rule of one clause that needs no more planning.
    fn finished(&mut self, named_after: RuleId, clause: Clause) -> RuleId {
        self.finished_as(named_after, Meaning::Clauses(vec![clause]))
    }

    fn finished_as(&mut self, named_after: RuleId, meaning: Meaning) -> RuleId {
        let rule = self.program.add_like(named_after, Vec::new());
        self.program[rule].meaning = meaning;
        self.wholes.insert(rule, rule);
        rule
    }

    /// The planned rule with all the rows of `rule`.
    pub fn whole(&mut self, rule: RuleId) -> Result<RuleId> {
        self.copy(rule, None)
    }

    /// The planned copy of `rule`: all of it, or the part that `demand` asks for.
    fn copy(&mut self, rule: RuleId, demand: Option<Demand>) -> Result<RuleId> {
        if let Some(&whole) = self.wholes.get(&rule).filter(|_| demand.is_none()) {
            return Ok(whole);
        }
        let copy = self.empty_copy(rule, demand.is_none());
        self.program[copy].meaning = match self.program[rule].meaning.clone() {
            Meaning::Clauses(_) if let Some(&counting) = self.countings.get(&rule) => {
                self.counts(rule, counting, demand)?
            }
            Meaning::Clauses(clauses) => self.copy_clauses(rule, copy, clauses, demand)?,
            other => self.with_whole_inputs(rule, other)?,
        };
        Ok(copy)
    }

    /// A whole copy is noted before its clauses are planned, since they may lead back to it.
    fn empty_copy(&mut self, rule: RuleId, is_whole: bool) -> RuleId {
        let copy = self.program.add_like(rule, Vec::new());
        self.program[copy].is_auxiliary = self.program[rule].is_auxiliary;
        self.program[copy].may_be_reordered = is_whole && !self.leads_to(rule, rule);
        self.program[copy].applied_widths = self.program[rule].applied_widths.clone();
        if is_whole {
            self.wholes.insert(rule, copy);
        }
        copy
    }

    /// Has an algorithm read planned rules. Any other meaning stays as it is.
    fn with_whole_inputs(&mut self, rule: RuleId, mut meaning: Meaning) -> Result<Meaning> {
        let (name, inputs): (_, Vec<&mut RuleId>) = match &mut meaning {
            Meaning::Algorithm { name, inputs, .. } => {
                (name, inputs.iter_mut().map(|(input, _)| input).collect())
            }
            Meaning::Operator { name, inputs, .. } => (name, inputs.iter_mut().collect()),
            _ => return Ok(meaning),
        };
        if self.leads_to(rule, rule) {
            return Err(name.error(format!("`{}` is applied to its own rows", name.text())));
        }
        for input in inputs {
            *input = self.whole(*input)?;
        }
        Ok(meaning)
    }

    /// The planned clauses of `rule`, or a walk from those of them that are not recursive.
    fn copy_clauses(
        &mut self,
        rule: RuleId,
        copy: RuleId,
        clauses: Vec<Clause>,
        demand: Option<Demand>,
    ) -> Result<Meaning> {
        let clauses = self.with_counts(rule).map_or(clauses, |clause| vec![clause]);
        let shape = self.walk_shape(rule);
        let mut planned = Vec::new();
        for clause in clauses {
            if shape.is_none() || !self.is_recursive(rule, &clause) {
                planned.extend(self.copy_clause(rule, copy, clause, demand.as_ref())?);
            }
        }
        let Some(shape) = shape else { return Ok(Meaning::Clauses(planned)) };
        let seeds = self.program.add_like(rule, planned);
        self.walk(shape, seeds, false)
    }

    fn counts(
        &mut self,
        rule: RuleId,
        counting: Counting,
        demand: Option<Demand>,
    ) -> Result<Meaning> {
        let counts = Counts {
            graph: self.followed_graph(counting.closure, counting.is_backward)?,
            starts: demand.map(|demand| demand.source.0),
            weights: counting.weights.map(|rule| self.whole(rule)).transpose()?.map(|rule| rule.0),
        };
        Ok(Meaning::Counts { head: self.program[rule].head().to_vec(), counts })
    }

    /// `seeds` is a planned rule.
    fn walk(&mut self, shape: WalkShape, seeds: RuleId, omits_seeds: bool) -> Result<Meaning> {
        let WalkShape { graph, node, hops } = shape;
        let graph = self.planned_graph(graph)?;
        let walk = Walk { graph, seeds: seeds.0, node, hops, omits_seeds };
        Ok(Meaning::Walk { head: self.program[seeds].head().to_vec(), walk })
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
        let mut steps = self.steps(rule, clause, fixed).map_err(|unbound| self.unbound(unbound))?;
        if self.joins == Joins::OnKeys
            && !self.is_recursive(rule, clause)
            && let Some(joined) = self.joined_on_keys(rule, &clause.head, &steps)
        {
            steps = joined;
            self.has_keyed_join = true;
            self.program[copy].may_be_reordered = false;
        }
        let mut body: Vec<Goal> = Vec::new();
        for Step { goal, route, .. } in steps {
            let (positive, needs) = match goal {
                Goal::Not(inner, needs) => (*inner, Some(needs)),
                goal => (goal, None),
            };
            let planned = match (positive, route) {
                (Goal::Apply(applied, args), Some(route)) => {
                    self.application_by(&route, applied, args, &mut body)?
                }
                (Goal::Apply(applied, args), None) if applied == rule => Goal::Apply(copy, args),
                (Goal::Apply(applied, args), None) => Goal::Apply(self.copy(applied, None)?, args),
                (Goal::Scan(relation, columns), _)
                    if let Some(computed) = ComputedRelation::named(relation.name) =>
                {
                    self.computed_scan(rule, computed, &columns)
                }
                (other, _) => other,
            };
            body.push(match needs {
                Some(needs) => Goal::Not(Box::new(planned), needs),
                None => planned,
            });
        }
        Ok(Clause { head: clause.head.clone(), body })
    }

    /// The planned goal that applies a rule to `args`, after the goals `before`.
    fn application_by(
        &mut self,
        route: &Route,
        applied: RuleId,
        mut args: Vec<Var>,
        before: &mut Vec<Goal>,
    ) -> Result<Goal> {
        let planned = match (route.method, &route.demanded[..]) {
            (Method::Pairs, demanded) => {
                let is_backward = demanded == [1];
                if is_backward {
                    args.reverse();
                }
                let graph = self.followed_graph(applied, is_backward)?;
                let is_closure = self.program[applied].is_closure();
                self.finished_as(applied, Meaning::Pairs { graph, is_closure })
            }
            (_, []) => self.whole(route.rule)?,
            (Method::Merged, &[column, ..]) => {
                let start = args.remove(column);
                let seeds = self.finished(applied, Clause::new(&[start], std::mem::take(before)));
                self.reach(applied, route, seeds)?
            }
            (Method::Copy, columns) => {
                let vars = Vec::from_iter(columns.iter().map(|&column| args[column]));
                let source = self.finished(applied, Clause::new(&vars, connected(before, &vars)));
                self.copy(route.rule, Some(Demand { source, columns }))?
            }
        };
        Ok(Goal::Apply(planned, args))
    }

    /// The planned graph of `rule`. A closure that has none follows all the rows of its step.
    fn followed_graph(&mut self, rule: RuleId, is_backward: bool) -> Result<Graph> {
        let step = self.program[rule].closure.map_or(rule, |closure| closure.step);
        let graph = self.graph_of(rule).unwrap_or_else(|| {
            let hop = Hop { input: Input::Derived(step.0), from: 0, to: 1, tests: Vec::new() };
            Graph { paths: vec![vec![hop]] }
        });
        self.planned_graph(if is_backward { graph.reversed() } else { graph })
    }

    /// Reads a computed relation as the rule that stands for it.
    fn computed_scan(
        &mut self,
        user: RuleId,
        relation: ComputedRelation,
        columns: &[(usize, Var)],
    ) -> Goal {
        let rule = self.computed.get(&relation).copied().unwrap_or_else(|| {
            let rule = self.finished_as(user, Meaning::Computed(relation));
            self.computed.insert(relation, rule);
            rule
        });
        let name = self.program[user].name.clone();
        let mut args =
            Vec::from_iter(relation.schema().columns.iter().map(|_| self.program.var(&name)));
        for &(position, var) in columns {
            args[position] = var;
        }
        Goal::Apply(rule, args)
    }

    /// What the closure `forward` reaches from any of `seeds`. It has one row for each symbol, where
    /// the closure has one for each pair.
    fn reach(&mut self, forward: RuleId, route: &Route, seeds: RuleId) -> Result<RuleId> {
        if let Some(graph) = self.graph_of(forward) {
            let graph = if route.rule == forward { graph } else { graph.reversed() };
            let walk = self.walk(WalkShape { graph, node: 0, hops: None }, seeds, true)?;
            let reach = self.finished_as(forward, walk);
            self.program[reach].is_auxiliary = false;
            return Ok(reach);
        }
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
}

/// The goals that bear on `vars`. The others would only multiply the rows of a demand.
fn connected(goals: &[Goal], vars: &[Var]) -> Vec<Goal> {
    let group = factor::linked(goals, vars);
    goals.iter().filter(|goal| factor::touches(goal, &group)).cloned().collect()
}
