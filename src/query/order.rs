//! Puts a clause's goals in the order that keeps the number of rows small, from rough estimates.

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::Planner;
use super::program::{Clause, Goal, Meaning, Piece, RuleId, Term, Var};
use crate::store::schema::{self, Access, Kind, Relation};

/// The rows for one value of an indexed column.
const INDEXED_ROWS: f64 = 4.0;
/// The share of rows that a condition, or a known value in another column, lets through.
const SELECTIVITY: f64 = 0.3;
/// How many times more rows a recursive rule has than its base.
const RECURSIVE_GROWTH: f64 = 20.0;
/// For a list, a constant or an algorithm whose size cannot be seen.
const UNSEEN_ROWS: f64 = 10.0;
/// Reading a row and rejecting it costs this much of passing one on.
const READ_COST: f64 = 0.1;
/// A scan that gives this share of its relation is wide.
const WIDE_SHARE: f64 = 0.02;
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
    /// It is a closure, and nothing later asks from which seed a symbol was reached.
    pub merges_seeds: bool,
}

impl Route {
    fn is_whole(&self) -> bool {
        self.demanded.is_empty()
    }
}

pub struct Step {
    pub goal: Goal,
    pub route: Option<Route>,
    /// It reads a large part of a relation for each row that it gets.
    is_wide: bool,
}

/// What is known between two goals.
struct State {
    /// For each variable with a value, how many different ones it may have.
    spread: FxHashMap<Var, f64>,
    rows: f64,
    /// Demand cannot come from rows that the recursion around it has yet to find.
    may_demand: bool,
    /// Demanded values that no goal of the clause has given so far, and values that may be null. An
    /// expression may fail on them, and so waits for any other goal that has the variable.
    unchecked: FxHashSet<Var>,
    /// The variables whose values differ from row to row.
    found: FxHashSet<Var>,
    /// The variables that are constant texts.
    texts: FxHashMap<Var, String>,
}

impl State {
    fn knows(&self, var: &Var) -> bool {
        self.spread.contains_key(var)
    }

    fn awaits_check(&self, var: Var, pending: &[Goal]) -> bool {
        self.unchecked.contains(&var) && pending.iter().any(|goal| goal.binds().contains(&var))
    }

    fn spread_of(&self, vars: impl Iterator<Item = Var>) -> f64 {
        let spreads = vars.filter_map(|var| self.spread.get(&var));
        spreads.product::<f64>().min(self.rows).max(1.0)
    }
}

/// The rows that a goal gives for each that it gets, and the work that it takes besides.
struct Offer {
    estimate: Estimate,
    route: Option<Route>,
}

impl Offer {
    fn is_whole(&self) -> bool {
        self.route.as_ref().is_some_and(Route::is_whole)
    }
}

impl Planner<'_> {
    /// The order in which a clause of `rule` runs. The first `fixed` goals stay first.
    ///
    /// A rule that is computed in full anyway goes before a wide scan if it rests on recursion. The
    /// estimate of its rows may then be far too high, and to look each of them up costs about as
    /// much as it did to find them.
    pub fn steps(
        &mut self,
        rule: RuleId,
        clause: &Clause,
        fixed: usize,
    ) -> Result<Vec<Step>, Unbound> {
        let (steps, _) = self.order(rule, clause, &[], fixed)?;
        let first = steps.iter().find(|step| !matches!(step.goal, Goal::Bind(..)));
        let is_whole = |step: &&Step| {
            matches!(step.goal, Goal::Apply(..))
                && step
                    .route
                    .as_ref()
                    .is_some_and(|route| route.is_whole() && self.rests_on_recursion(route.rule))
        };
        let whole = first.filter(|step| step.is_wide).and(steps.iter().find(is_whole));
        let is_it = |goal: &Goal| {
            matches!(goal, Goal::Apply(..))
                && goal.application() == whole.and_then(|step| step.goal.application())
        };
        let Some(position) = clause.body.iter().position(is_it) else { return Ok(steps) };
        let mut clause = clause.clone();
        clause.body[..=position].rotate_right(1);
        Ok(self.order(rule, &clause, &[], 1)?.0)
    }

    /// Orders a clause of `rule` in which `known` have values. The first `fixed` goals stay first.
    fn order(
        &mut self,
        rule: RuleId,
        clause: &Clause,
        known: &[Var],
        fixed: usize,
    ) -> Result<(Vec<Step>, Estimate), Unbound> {
        let mut state = State {
            spread: known.iter().map(|&var| (var, 1.0)).collect(),
            rows: 1.0,
            may_demand: true,
            unchecked: known.iter().copied().collect(),
            found: known.iter().copied().collect(),
            texts: FxHashMap::default(),
        };
        let mut pending = clause.body.clone();
        let mut steps = Vec::new();
        let mut work = 0.0;
        while !pending.is_empty() {
            let choices = if steps.len() < fixed { 1 } else { pending.len() };
            let (position, Offer { estimate, route }) =
                self.next(rule, clause, &pending, choices, &state)?;
            let goal = pending.remove(position);
            let spread = state.spread_of(goal.vars().into_iter()) * estimate.rows.max(1.0);
            state.rows = (state.rows * estimate.rows).clamp(SELECTIVITY, MAX_ROWS);
            for var in goal.binds() {
                let may_be_null = !state.knows(&var) && goal.may_bind_null(var);
                state.spread.entry(var).or_insert(spread);
                match steps.len() < fixed || may_be_null {
                    true => state.unchecked.insert(var),
                    false => state.unchecked.remove(&var),
                };
            }
            if !matches!(goal, Goal::Bind(..) | Goal::Same(..))
                || goal.vars().iter().any(|var| state.found.contains(var))
            {
                state.found.extend(goal.binds());
            }
            if let Goal::Bind(var, term) = &goal {
                state.texts.extend(self.program.text_of(term).map(|text| (*var, text.to_owned())));
            }
            state.may_demand &= !self.recurs(rule, &goal);
            work += estimate.work + state.rows;
            let is_wide = matches!(goal, Goal::Scan(relation, _)
                if estimate.rows >= self.snapshot.count(relation) as f64 * WIDE_SHARE);
            steps.push(Step { goal, route, is_wide });
        }
        match clause.head.iter().find(|column| !state.knows(&column.var)) {
            Some(column) => Err(Unbound(column.var)),
            None => Ok((steps, Estimate { rows: state.rows, work })),
        }
    }

    /// Conditions go first, in their written order. Then comes the recursion, so that each round
    /// starts from the rows that are new, and then whatever gives the fewest rows.
    fn next(
        &mut self,
        rule: RuleId,
        clause: &Clause,
        pending: &[Goal],
        choices: usize,
        state: &State,
    ) -> Result<(usize, Offer), Unbound> {
        let mut best = None::<((bool, f64), usize, Offer)>;
        let mut blocked = None;
        let mut is_guarded = false;
        for (position, goal) in pending[..choices].iter().enumerate() {
            let others = pending.iter().enumerate().filter(|&(other, _)| other != position);
            let later = others.flat_map(|(_, goal)| goal.vars());
            let later = later.chain(clause.head.iter().map(|column| column.var));
            let merged = self.merged_closure(rule, goal, state, later);
            let offer = match merged.map_or_else(|| self.offer(rule, goal, state), Ok) {
                Ok(offer) => offer,
                Err(unbound) => {
                    let is_awaited = pending.iter().any(|other| other.binds().contains(&unbound.0));
                    blocked = if is_awaited { blocked.or(Some(unbound)) } else { Some(unbound) };
                    continue;
                }
            };
            let cost = match goal {
                // An expression that waits may be the guard of those written after it.
                Goal::Filter(term) | Goal::Bind(_, term) | Goal::Each(_, term)
                    if term.vars().any(|var| is_guarded || state.awaits_check(var, pending)) =>
                {
                    is_guarded = true;
                    f64::MAX
                }
                Goal::Filter(_) | Goal::Bind(..) | Goal::Same(..) => return Ok((position, offer)),
                Goal::Apply(..) if self.recurs(rule, goal) => 0.0,
                _ => state.rows * offer.estimate.rows + READ_COST * offer.estimate.work,
            };
            // Work that is put off must still be done, and then for every row of a product.
            let is_product = offer.estimate.rows > UNSEEN_ROWS
                && !state.found.is_empty()
                && !goal.vars().iter().any(|var| state.found.contains(var));
            // All of a closure is the last resort, since any other goal may give it an end.
            let is_whole_closure = offer
                .route
                .as_ref()
                .is_some_and(|route| route.is_whole() && self.program[route.rule].mirror.is_some());
            let cost = (is_product || is_whole_closure || cost == f64::MAX, cost);
            if best.as_ref().is_none_or(|(least, ..)| cost < *least) {
                best = Some((cost, position, offer));
            }
        }
        best.map(|(_, position, offer)| (position, offer)).ok_or(blocked.unwrap_or(Unbound(Var(0))))
    }

    /// A closure with one known end, after which nothing that is known now is looked at. However
    /// many seeds there are, it follows each edge once.
    fn merged_closure(
        &mut self,
        rule: RuleId,
        goal: &Goal,
        state: &State,
        mut later: impl Iterator<Item = Var>,
    ) -> Option<Offer> {
        let Goal::Apply(forward, ends) = goal else { return None };
        let backward = self.program[*forward].mirror?;
        let (closure, start) = match (state.knows(&ends[0]), state.knows(&ends[1])) {
            (true, false) => (*forward, 0),
            (false, true) => (backward, 1),
            _ => return None,
        };
        let is_apart = state.may_demand && !self.recurs(rule, goal);
        if !is_apart || self.program[rule].counts_bindings() || later.any(|var| state.knows(&var)) {
            return None;
        }
        let each = self.estimate(closure, &[start]).ok()?;
        let edges = self.estimate(closure, &[]).map_or(MAX_ROWS, |all| all.rows / RECURSIVE_GROWTH);
        let seeds = state.spread_of([ends[start]].into_iter());
        let rows = (each.rows * seeds).min(edges);
        let work = (each.work * seeds).min(edges);
        let route = Route { rule: closure, demanded: vec![start], merges_seeds: true };
        Some(Offer { estimate: Estimate { rows: rows / state.rows, work }, route: Some(route) })
    }

    fn offer(&mut self, rule: RuleId, goal: &Goal, state: &State) -> Result<Offer, Unbound> {
        if let Some(var) = goal.needs().into_iter().find(|var| !state.knows(var)) {
            return Err(Unbound(var));
        }
        let rows = match goal {
            Goal::Scan(relation, columns) => {
                return Ok(Offer { estimate: self.scan(relation, columns, state), route: None });
            }
            Goal::Apply(..) if self.recurs(rule, goal) => UNSEEN_ROWS,
            Goal::Apply(applied, args) => return self.application(*applied, args, state),
            Goal::Not(inner, _) => {
                let Offer { estimate, route } = self.offer(rule, inner, state)?;
                return Ok(Offer {
                    estimate: Estimate { rows: 1.0 - SELECTIVITY, ..estimate },
                    route,
                });
            }
            Goal::Same(a, b) if !state.knows(a) && !state.knows(b) => return Err(Unbound(*b)),
            _ if goal.binds().iter().all(|var| state.knows(var)) => SELECTIVITY,
            Goal::Each(_, list) => self.length(list),
            _ => 1.0,
        };
        Ok(Offer { estimate: Estimate { rows, work: 0.0 }, route: None })
    }

    fn length(&self, list: &Term) -> f64 {
        match list.0[..] {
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
        state: &State,
    ) -> Estimate {
        let snapshot = self.snapshot;
        let count = |relation| snapshot.count(relation).max(1) as f64;
        let known = Vec::from_iter(columns.iter().filter(|(_, var)| state.knows(var)));
        // The store seeks by an id rather than by a text.
        let best = known.iter().min_by_key(|&&&(position, _)| {
            (relation.columns[position].access, relation.columns[position].kind == Kind::Text)
        });
        let Some(&&(position, var)) = best else {
            return Estimate { rows: count(relation), work: 0.0 };
        };
        let is_home =
            known.iter().any(|&&(position, _)| relation.columns[position].access == Access::Home);
        let column = &relation.columns[position];
        let others = known.len() as i32 - 1;
        let (rows, work) = match column.access {
            Access::Key => (1.0, 0.0),
            Access::Indexed if let Some(text) = state.texts.get(&var).filter(|_| !is_home) => {
                let counted = self.counts.entry((relation.number, position, text.clone()));
                (
                    *counted.or_insert_with(|| snapshot.count_of(relation, position, text).max(1))
                        as f64,
                    0.0,
                )
            }
            Access::Indexed => (INDEXED_ROWS.min(count(relation)), 0.0),
            Access::Joined => (INDEXED_ROWS / 2.0, count(relation) * READ_COST),
            Access::Home => (count(relation) / count(schema::relation("file")), 0.0),
            Access::Scan if column.kind == Kind::Bool => (count(relation) / 2.0, count(relation)),
            Access::Scan => (count(relation) * SELECTIVITY.powi(2), count(relation)),
        };
        Estimate { rows: rows * SELECTIVITY.powi(others), work }
    }

    /// The least work among computing all of a rule, computing what is asked for, and, for a
    /// closure, doing that from its other end.
    fn application(&mut self, rule: RuleId, args: &[Var], state: &State) -> Result<Offer, Unbound> {
        let known: Vec<usize> =
            (0..args.len()).filter(|&column| state.knows(&args[column])).collect();
        let whole = self.estimate(rule, &[]);
        // No part of a closure costs more than all of it, whatever the estimates say.
        let is_closure = self.program[rule].mirror.is_some();
        let mut best = whole.map(|whole| {
            let rows = if known.len() == args.len() {
                SELECTIVITY
            } else {
                whole.rows.powf(0.5_f64.powi(2 * known.len() as i32))
            };
            Offer {
                estimate: Estimate { rows, ..whole },
                route: Some(Route { rule, demanded: Vec::new(), merges_seeds: false }),
            }
        });
        for rule in [Some(rule), self.program[rule].mirror].into_iter().flatten() {
            let demanded: Vec<usize> =
                known.iter().copied().filter(|&column| self.is_demandable(rule, column)).collect();
            if demanded.is_empty() || !state.may_demand {
                continue;
            }
            let Ok(each) = self.estimate(rule, &demanded) else { continue };
            let work =
                (1.0 + each.work) * state.spread_of(demanded.iter().map(|&column| args[column]));
            let rows = if known.len() == args.len() { SELECTIVITY } else { each.rows };
            match &mut best {
                Ok(offer)
                    if self.is_crowded()
                        || (offer.estimate.work <= work && !(is_closure && offer.is_whole())) =>
                {
                    offer.estimate.rows = rows
                }
                _ => {
                    best = Ok(Offer {
                        estimate: Estimate { rows, work },
                        route: Some(Route { rule, demanded, merges_seeds: false }),
                    })
                }
            }
        }
        best
    }

    /// For one value of each of the columns `known`.
    pub fn estimate(&mut self, rule: RuleId, known: &[usize]) -> Result<Estimate, Unbound> {
        let key = (rule, known.to_vec());
        if let Some(&estimate) = self.estimates.get(&key) {
            return estimate;
        }
        let unseen = Ok(Estimate { rows: UNSEEN_ROWS, work: UNSEEN_ROWS });
        self.estimates.insert(key.clone(), unseen);
        let estimate = match self.program[rule].meaning.clone() {
            Meaning::Clauses(clauses) => self.estimate_clauses(rule, &clauses, known),
            _ => unseen,
        };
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
        for clause in clauses {
            if self.is_recursive(rule, clause) {
                growth = RECURSIVE_GROWTH;
                continue;
            }
            let known: Vec<Var> = known.iter().map(|&column| clause.head[column].var).collect();
            let (_, estimate) = self.order(rule, clause, &known, 0)?;
            (rows, work) = (rows + estimate.rows, work + estimate.work);
        }
        Ok(Estimate { rows: rows * growth, work: work * growth })
    }
}
