//! Rough estimates of the rows that a goal gives and the work that it takes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::paths::is_worth_following;
use super::planner::Planner;
use super::program::{Clause, Goal, Meaning, Piece, RuleId, Term, Var, is_computed};
use crate::store::schema::{self, Access, Kind, Relation};

/// The rows for one value of an indexed column.
const INDEXED_ROWS: f64 = 4.0;
/// The share of rows that a condition, or a known value in another column, lets through.
const SELECTIVITY: f64 = 0.3;
/// How many times more rows a recursive rule has than its base.
const RECURSIVE_GROWTH: f64 = 20.0;
/// For a list, a constant or an algorithm whose size cannot be seen.
pub const UNSEEN_ROWS: f64 = 10.0;
/// Reading a row and rejecting it costs this much of passing one on.
pub const READ_COST: f64 = 0.1;
/// From this many seeds on, a closure is likely to come by much of its graph.
const MANY_SEEDS: f64 = 50.0;
const DEAR_PASSES: f64 = 4.0;
/// The rows of a rule for one value are a lookup if they take less than this share of the work for all.
const LOOKUP_SHARE: f64 = 0.05;
const MAX_ROWS: f64 = 1e30;

#[derive(Debug, Clone, Copy)]
pub struct Estimate {
    pub rows: f64,
    pub work: f64,
}

/// A variable that nothing gives a value.
#[derive(Debug, Clone, Copy)]
pub struct Unbound(pub Var);

/// How an application is evaluated.
#[derive(Debug, Clone)]
pub struct Route {
    pub rule: RuleId,
    /// The columns whose known values limit what is computed. Without any, all of the rule is.
    pub demanded: Vec<usize>,
    pub method: Method,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// A copy of the rule gives the rows.
    Copy,
    /// It is a closure, and nothing later asks from which seed a symbol was reached.
    Merged,
    /// Its graph is followed from the demanded column, as the values come.
    Pairs,
}

impl Route {
    /// The rule, if all of it is computed.
    pub fn whole(&self) -> Option<RuleId> {
        self.demanded.is_empty().then_some(self.rule)
    }
}

/// One way to evaluate a goal.
pub struct Candidate {
    /// The rows that it gives for each that it gets, and the work that it takes besides.
    pub estimate: Estimate,
    pub route: Option<Route>,
}

impl Candidate {
    /// The rule that it computes in full, if it does.
    pub fn whole(&self) -> Option<RuleId> {
        self.route.as_ref()?.whole()
    }
}

/// What is known between two goals of a clause.
pub struct Bindings {
    /// For each variable with a value, how many different ones it may have.
    distinct: FxHashMap<Var, f64>,
    pub rows: f64,
    /// Demand cannot come from rows that the recursion around it has yet to find.
    pub may_demand: bool,
    /// Demanded values that no goal of the clause has given so far, and values that may be null. An
    /// expression may fail on them, and so waits for any other goal that has the variable.
    unchecked: FxHashSet<Var>,
    /// The variables whose values differ from row to row.
    varying: FxHashSet<Var>,
    /// The variables that are constant texts.
    pub texts: FxHashMap<Var, String>,
}

impl Bindings {
    pub fn new(known: &[Var]) -> Self {
        Self {
            distinct: known.iter().map(|&var| (var, 1.0)).collect(),
            rows: 1.0,
            may_demand: true,
            unchecked: known.iter().copied().collect(),
            varying: known.iter().copied().collect(),
            texts: FxHashMap::default(),
        }
    }

    /// Goes past a goal that gives `rows` for each that it gets.
    pub fn advance(&mut self, goal: &Goal, rows: f64, is_demand: bool) {
        let distinct = self.distinct_values(goal.vars()) * rows.max(1.0);
        self.rows = (self.rows * rows).clamp(SELECTIVITY, MAX_ROWS);
        for var in goal.binds() {
            let may_be_null = !self.knows(var) && goal.may_bind_null(var);
            self.distinct.entry(var).or_insert(distinct);
            if is_demand || may_be_null {
                self.unchecked.insert(var);
            } else {
                self.unchecked.remove(&var);
            }
        }
        if !matches!(goal, Goal::Bind(..) | Goal::Same(..)) || self.varies(goal) {
            self.varying.extend(goal.binds());
        }
    }

    pub fn knows(&self, var: Var) -> bool {
        self.distinct.contains_key(&var)
    }

    pub fn awaits_check(&self, var: Var, pending: &[Goal]) -> bool {
        self.unchecked.contains(&var) && pending.iter().any(|goal| goal.binds().contains(&var))
    }

    /// Whether `goal` would pair each row so far with each of its own.
    pub fn is_cross_join(&self, goal: &Goal) -> bool {
        !self.varying.is_empty() && !self.varies(goal)
    }

    fn varies(&self, goal: &Goal) -> bool {
        goal.vars().iter().any(|var| self.varying.contains(var))
    }

    /// How many different tuples these variables may make.
    pub fn distinct_values(&self, vars: impl IntoIterator<Item = Var>) -> f64 {
        let counts = vars.into_iter().filter_map(|var| self.distinct.get(&var));
        counts.product::<f64>().min(self.rows).max(1.0)
    }
}

impl Planner<'_> {
    /// A closure with one known end, where `later` has no variable that is known now. However many
    /// seeds there are, it follows each edge once.
    pub fn merged_closure(
        &mut self,
        rule: RuleId,
        goal: &Goal,
        bindings: &Bindings,
        mut later: impl Iterator<Item = Var>,
    ) -> Option<Candidate> {
        let Goal::Apply(forward, ends) = goal else { return None };
        let backward = self.program[*forward].closure?.mirror;
        let (closure, start) = match (bindings.knows(ends[0]), bindings.knows(ends[1])) {
            (true, false) => (*forward, 0),
            (false, true) => (backward, 1),
            _ => return None,
        };
        let can_demand = bindings.may_demand && !self.recurs(rule, goal);
        if !can_demand
            || self.program[rule].counts_bindings()
            || later.any(|var| bindings.knows(var))
        {
            return None;
        }
        let each = self.estimate(closure, &[start]).ok()?;
        let edges = self.estimate(closure, &[]).map_or(MAX_ROWS, |all| all.rows / RECURSIVE_GROWTH);
        let seeds = bindings.distinct_values([ends[start]]);
        let rows = (each.rows * seeds).min(edges) / bindings.rows;
        let work = (each.work * seeds).min(edges);
        let route = Route { rule: closure, demanded: vec![start], method: Method::Merged };
        Some(Candidate { estimate: Estimate { rows, work }, route: Some(route) })
    }

    /// The best way to evaluate a goal of `rule` now.
    pub fn candidate(
        &mut self,
        rule: RuleId,
        goal: &Goal,
        bindings: &Bindings,
    ) -> Result<Candidate, Unbound> {
        if let Some(var) = goal.needs().into_iter().find(|&var| !bindings.knows(var)) {
            return Err(Unbound(var));
        }
        let rows = match goal {
            Goal::Scan(relation, columns) => {
                let estimate = self.scan(relation, columns, bindings);
                return Ok(Candidate { estimate, route: None });
            }
            Goal::Apply(..) if self.recurs(rule, goal) => UNSEEN_ROWS,
            Goal::Apply(applied, args) => return self.application(*applied, args, bindings),
            Goal::Not(inner, _) => {
                let mut candidate = self.candidate(rule, inner, bindings)?;
                candidate.estimate.rows = 1.0 - SELECTIVITY;
                return Ok(candidate);
            }
            &Goal::Same(a, b) if !bindings.knows(a) && !bindings.knows(b) => {
                return Err(Unbound(b));
            }
            _ if goal.binds().iter().all(|&var| bindings.knows(var)) => SELECTIVITY,
            Goal::Each(_, list) => self.length(list),
            _ => 1.0,
        };
        Ok(Candidate { estimate: Estimate { rows, work: 0.0 }, route: None })
    }

    fn length(&self, list: &Term) -> f64 {
        match list.pieces[..] {
            [Piece::Param(param)] => {
                self.program.params[param].as_array().map_or(1, Vec::len) as f64
            }
            _ => UNSEEN_ROWS,
        }
    }

    fn scan(
        &mut self,
        relation: &'static Relation,
        columns: &[(usize, Var)],
        bindings: &Bindings,
    ) -> Estimate {
        let all = self.size(relation);
        let known = Vec::from_iter(columns.iter().copied().filter(|&(_, var)| bindings.knows(var)));
        // The store seeks by an id rather than by a text.
        let best = known.iter().min_by_key(|&&(position, _)| {
            let column = &relation.columns[position];
            (column.access, column.kind == Kind::Text)
        });
        let Some(&(position, var)) = best else {
            return Estimate { rows: all, work: 0.0 };
        };
        let knows_file =
            known.iter().any(|&(position, _)| relation.columns[position].access == Access::Home);
        let column = &relation.columns[position];
        let (rows, work) = match column.access {
            Access::Key => (1.0, 0.0),
            Access::Indexed if !knows_file && let Some(text) = bindings.texts.get(&var) => {
                (self.rows_with(relation, position, text), 0.0)
            }
            Access::Indexed => (INDEXED_ROWS.min(all), 0.0),
            // The one pass over the relation serves all values, and the whole rule would need it too.
            Access::Joined if self.is_estimating_part => (INDEXED_ROWS / 2.0, 0.0),
            Access::Joined => (INDEXED_ROWS / 2.0, all * READ_COST),
            Access::Home => (all / self.size(schema::relation("file")), 0.0),
            Access::Scan if column.kind == Kind::Bool => (all / 2.0, all),
            Access::Scan => (all * SELECTIVITY.powi(2), all),
        };
        let other_columns = known.len() as i32 - 1;
        Estimate { rows: rows * SELECTIVITY.powi(other_columns), work }
    }

    pub fn size(&self, relation: &'static Relation) -> f64 {
        // Those that are still to be computed are about some of the symbols.
        if is_computed(relation) {
            return self.size(schema::relation("symbol")) * SELECTIVITY;
        }
        self.snapshot.count(relation).max(1) as f64
    }

    fn rows_with(&mut self, relation: &Relation, column: usize, text: &str) -> f64 {
        let entry = self.counts.entry((relation.number, column, text.to_owned()));
        *entry.or_insert_with(|| self.snapshot.count_of(relation, column, text).max(1)) as f64
    }

    /// The least work among computing all of a rule, computing what is asked for, and, for a
    /// closure, doing that from its other end.
    fn application(
        &mut self,
        rule: RuleId,
        args: &[Var],
        bindings: &Bindings,
    ) -> Result<Candidate, Unbound> {
        let known = Vec::from_iter((0..args.len()).filter(|&column| bindings.knows(args[column])));
        if let Some(candidate) = self.pairs(rule, args, &known, bindings) {
            return Ok(candidate);
        }
        let is_test = known.len() == args.len();
        let mut best = self.estimate(rule, &[]).map(|mut estimate| {
            estimate.rows =
                if is_test { SELECTIVITY } else { self.rows_matching(rule, estimate.rows, &known) };
            let route = Route { rule, demanded: Vec::new(), method: Method::Copy };
            Candidate { estimate, route: Some(route) }
        });
        if !bindings.may_demand {
            return best;
        }
        let mirror = self.program[rule].closure.map(|closure| closure.mirror);
        for rule in std::iter::once(rule).chain(mirror) {
            let Some(mut part) = self.on_demand(rule, args, &known, bindings) else { continue };
            if is_test {
                part.estimate.rows = SELECTIVITY;
            }
            if let Ok(best) = &mut best {
                // No part of a closure costs more than all of it, whatever the estimates say.
                let is_whole_closure = mirror.is_some() && best.whole().is_some();
                let is_cheaper = best.estimate.work <= part.estimate.work && !is_whole_closure;
                if is_cheaper || self.has_too_many_copies() {
                    best.estimate.rows = part.estimate.rows;
                    continue;
                }
            }
            best = Ok(part);
        }
        best
    }

    /// Following the graph of `rule` from the known end that has fewer values, if it has one.
    fn pairs(
        &mut self,
        rule: RuleId,
        args: &[Var],
        known: &[usize],
        bindings: &Bindings,
    ) -> Option<Candidate> {
        let values = |column: usize| bindings.distinct_values([args[column]]);
        let start = known.iter().copied().min_by(|&a, &b| values(a).total_cmp(&values(b)));
        let seeds = start.map_or(1.0, values);
        let followed = match self.program[rule].closure {
            Some(closure) => {
                let is_wide = start.is_none() || seeds >= MANY_SEEDS || !bindings.may_demand;
                let has_graph =
                    self.graph_of(rule).is_some() || (is_wide && self.has_whole_step(rule));
                has_graph.then_some(if start == Some(1) { closure.mirror } else { rule })?
            }
            None => self.graph_of(rule).filter(is_worth_following).map(|_| rule)?,
        };
        let demanded = Vec::from_iter(start);
        let each = self.estimate(followed, &demanded).ok()?;
        let rows = if known.len() == args.len() { SELECTIVITY } else { each.rows };
        let route = Route { rule, demanded, method: Method::Pairs };
        Some(Candidate { estimate: Estimate { rows, work: each.work * seeds }, route: Some(route) })
    }

    /// Whether all rows of a closure's step can be worked out before the closure is.
    pub fn has_whole_step(&mut self, rule: RuleId) -> bool {
        let Some(closure) = self.program[rule].closure else { return false };
        !self.leads_to(closure.step, rule) && self.estimate(closure.step, &[]).is_ok()
    }

    /// Whether working all of a rule out takes more than a few passes over the symbols.
    pub fn is_dear(&mut self, rule: RuleId) -> bool {
        let passes = DEAR_PASSES * self.size(schema::relation("symbol"));
        self.estimate(rule, &[]).is_ok_and(|estimate| estimate.work > passes)
    }

    /// How many of the `rows` of a rule have given values in the `known` columns.
    fn rows_matching(&self, rule: RuleId, rows: f64, known: &[usize]) -> f64 {
        let distinct = |&column: &usize| self.distinct.get(&rule).map_or(rows, |it| it[column]);
        // Each known column leaves the fourth root of the rows, unless it has only a few values.
        let root = rows.powf(0.25_f64.powi(known.len() as i32));
        root.max(rows / known.iter().map(distinct).product::<f64>().max(1.0))
    }

    /// Computing only the rows of `rule` that have the values of the `known` columns, if that can be done.
    fn on_demand(
        &mut self,
        rule: RuleId,
        args: &[Var],
        known: &[usize],
        bindings: &Bindings,
    ) -> Option<Candidate> {
        let demanded = Vec::from_iter(
            known.iter().copied().filter(|&column| self.is_demandable(rule, column)),
        );
        if demanded.is_empty() {
            return None;
        }
        let each = self.estimate(rule, &demanded).ok()?;
        // A lookup for each row so far costs about what it did to find those rows, so their number,
        // which may be far too high an estimate, need not count.
        let is_lookup = self.program[rule].is_lazy
            && self.estimate(rule, &[]).is_ok_and(|all| each.work < LOOKUP_SHARE * all.work);
        let values = bindings.distinct_values(demanded.iter().map(|&column| args[column]));
        let demands = if is_lookup { 1.0 } else { values };
        Some(Candidate {
            estimate: Estimate { rows: each.rows, work: (1.0 + each.work) * demands },
            route: Some(Route { rule, demanded, method: Method::Copy }),
        })
    }

    /// For one value of each of the columns `known`.
    pub fn estimate(&mut self, rule: RuleId, known: &[usize]) -> Result<Estimate, Unbound> {
        let key = (rule, known.to_vec());
        if let Some(&estimate) = self.estimates.get(&key) {
            return estimate;
        }
        let unseen = Ok(Estimate { rows: UNSEEN_ROWS, work: UNSEEN_ROWS });
        self.estimates.insert(key.clone(), unseen);
        let outer = std::mem::replace(&mut self.is_estimating_part, !known.is_empty());
        let estimate = match self.program[rule].meaning.clone() {
            Meaning::Clauses(clauses) => self.estimate_clauses(rule, &clauses, known),
            Meaning::Algorithm { inputs, .. } if !inputs.is_empty() => {
                self.estimate(inputs[0].0, &[])
            }
            Meaning::Operator { .. } => {
                let rows = self.size(schema::relation("symbol"));
                Ok(Estimate { rows, work: rows })
            }
            Meaning::Counts { .. } => {
                Ok(Estimate { rows: self.size(schema::relation("symbol")), work: 0.0 })
            }
            Meaning::Computed(relation) => {
                Ok(Estimate { rows: self.size(relation.schema()), work: 0.0 })
            }
            Meaning::Pairs { .. } => {
                Ok(Estimate { rows: self.size(schema::relation("call")), work: 0.0 })
            }
            Meaning::Walk { walk, .. } => self
                .estimate(RuleId(walk.seeds), &[])
                .map(|seeds| Estimate { rows: seeds.rows * RECURSIVE_GROWTH, work: seeds.work }),
            _ => unseen,
        };
        self.is_estimating_part = outer;
        self.estimates.insert(key, estimate);
        estimate
    }

    fn estimate_clauses(
        &mut self,
        rule: RuleId,
        clauses: &[Clause],
        known: &[usize],
    ) -> Result<Estimate, Unbound> {
        let mut rows = 0.0;
        let mut work = 0.0;
        let mut growth = 1.0;
        let mut distinct = vec![0.0; self.program[rule].head().len()];
        for clause in clauses {
            if self.is_recursive(rule, clause) {
                growth = RECURSIVE_GROWTH;
                continue;
            }
            let known = Vec::from_iter(known.iter().map(|&column| clause.head[column].var));
            let ordered = self.order(rule, clause, &known, 0)?;
            rows += ordered.estimate.rows;
            work += ordered.estimate.work;
            for (total, values) in distinct.iter_mut().zip(ordered.distinct) {
                *total += values;
            }
        }
        if known.is_empty() {
            for column in (0..distinct.len()).filter(|&column| !self.carries(rule, column)) {
                distinct[column] = rows * growth;
            }
            self.distinct.insert(rule, distinct);
        }
        Ok(Estimate { rows: rows * growth, work: work * growth })
    }
}
