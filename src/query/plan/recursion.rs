//! Finds the recursive rules that the engine need not iterate: closures that are written out, and
//! rules that walk a graph from their seeds.

use super::paths::path;
use super::planner::Planner;
use super::program::{Clause, Column, Form, Goal, Program, RuleId, Var};
use crate::engine::{Graph, Hop, Hops};

/// Gives each rule that spells a closure out all that is done for `step+`.
pub fn find_closures(program: &mut Program) {
    let mirrors = Vec::from_iter(program.rules.iter().filter_map(|it| Some(it.closure?.mirror)));
    for id in (0..program.rules.len()).map(RuleId).filter(|id| !mirrors.contains(id)) {
        let rule = &program[id];
        if rule.head().len() != 2 || rule.aggregates() || rule.is_shared || rule.is_closure() {
            continue;
        }
        let (growing, base): (Vec<Clause>, Vec<Clause>) =
            rule.clauses().iter().cloned().partition(|clause| !applications(clause, id).is_empty());
        if !growing.is_empty() && !base.is_empty() && grows_by_its_base(id, &base, &growing) {
            let step = program.add_like(id, base);
            program.make_closure(id, step);
        }
    }
}

/// The positions of the goals that apply `rule`.
fn applications(clause: &Clause, rule: RuleId) -> Vec<usize> {
    let applies = |goal: &Goal| goal.application().is_some_and(|(applied, _)| applied == rule);
    Vec::from_iter((0..clause.body.len()).filter(|&position| applies(&clause.body[position])))
}

fn grows_by_its_base(rule: RuleId, base: &[Clause], growing: &[Clause]) -> bool {
    if let [only] = growing
        && joins_two_halves(rule, only)
    {
        return true;
    }
    let of_base = |Clause { head, body }: &Clause| path(body, head[0].var, head[1].var);
    let Some(steps) = base.iter().map(of_base).collect::<Option<Vec<_>>>() else { return false };
    (0..2).any(|kept| {
        let added = growing.iter().map(|clause| added_path(rule, clause, kept));
        added.collect::<Option<Vec<_>>>().is_some_and(|added| {
            added.iter().all(|it| steps.contains(it)) && steps.iter().all(|it| added.contains(it))
        })
    })
}

/// `r[a, c] := r[a, b], r[b, c]`
fn joins_two_halves(rule: RuleId, Clause { head, body }: &Clause) -> bool {
    let [Goal::Apply(one, first), Goal::Apply(other, second)] = &body[..] else { return false };
    let [start, end] = [head[0].var, head[1].var];
    let is_chain = |a: &[Var], b: &[Var]| a[0] == start && a[1] == b[0] && b[1] == end;
    *one == rule
        && *other == rule
        && start != end
        && (is_chain(first, second) || is_chain(second, first))
}

/// The step that a clause adds at one end of a pair, whose column `kept` it leaves as it is.
fn added_path(rule: RuleId, clause: &Clause, kept: usize) -> Option<Vec<Hop>> {
    let [position] = applications(clause, rule)[..] else { return None };
    let mut rest = clause.body.clone();
    let Goal::Apply(_, args) = rest.remove(position) else { return None };
    if args[kept] != clause.head[kept].var || mentions(&rest, args[kept]) {
        return None;
    }
    let old = args[1 - kept];
    let new = clause.head[1 - kept].var;
    if kept == 0 { path(&rest, old, new) } else { path(&rest, new, old) }
}

fn mentions(goals: &[Goal], var: Var) -> bool {
    goals.iter().any(|goal| goal.vars().contains(&var))
}

/// What the recursive clauses of a walk do.
pub struct WalkShape {
    pub graph: Graph,
    pub node: usize,
    pub hops: Option<Hops>,
}

impl Planner<'_> {
    /// A rule is a walk if its recursion moves one column along a graph, counts the steps in a last
    /// column with `min` if it has one, and passes the others on.
    pub fn walk_shape(&mut self, rule: RuleId) -> Option<WalkShape> {
        let clauses = self.program[rule].clauses().to_vec();
        let (growing, base): (Vec<Clause>, Vec<Clause>) =
            clauses.into_iter().partition(|clause| self.is_recursive(rule, clause));
        let head = &growing.first()?.head;
        let hops = hops_column(head);
        if (0..head.len()).any(|column| head[column].aggregate.is_some() && hops != Some(column)) {
            return None;
        }
        let counts_from_integer = |seed: &Clause| hops.is_none_or(|it| is_integer(seed, it));
        if base.is_empty() || !base.iter().all(counts_from_integer) {
            return None;
        }
        let mut whole: Option<WalkShape> = None;
        for clause in growing {
            let part = self.walk_of_clause(rule, clause, hops)?;
            match &mut whole {
                None => whole = Some(part),
                Some(whole) if (whole.node, whole.hops) == (part.node, part.hops) => {
                    whole.graph.paths.extend(part.graph.paths);
                }
                Some(_) => return None,
            }
        }
        whole
    }

    fn walk_of_clause(
        &mut self,
        rule: RuleId,
        Clause { head, mut body }: Clause,
        hops: Option<usize>,
    ) -> Option<WalkShape> {
        let position = body.iter().position(|goal| self.recurs(rule, goal))?;
        let Goal::Apply(applied, args) = body.remove(position) else { return None };
        if applied != rule || body.iter().any(|goal| self.recurs(rule, goal)) {
            return None;
        }
        let hops = match hops {
            Some(column) => {
                Some(Hops { column, limit: take_count(&mut body, args[column], head[column].var)? })
            }
            None => None,
        };
        let columns = 0..args.len() - usize::from(hops.is_some());
        let (carried, moving): (Vec<usize>, Vec<usize>) =
            columns.partition(|&column| args[column] == head[column].var);
        let [node] = moving[..] else { return None };
        if carried.iter().any(|&column| mentions(&body, args[column])) {
            return None;
        }
        let paths = self.paths(body, args[node], head[node].var)?;
        Some(WalkShape { graph: Graph { paths }, node, hops })
    }
}

/// The last column, if it has a plain `min`.
fn hops_column(head: &[Column]) -> Option<usize> {
    let (name, extras) = head.last()?.aggregate.as_ref()?;
    (name.text() == "min" && extras.is_empty()).then_some(head.len() - 1)
}

fn is_integer(clause: &Clause, column: usize) -> bool {
    clause.body.iter().filter_map(Goal::test).any(|(var, test)| {
        let value = test.only_value().and_then(|constant| constant.datum().as_number());
        var == clause.head[column].var && value.is_some()
    })
}

/// Takes out `after = before + 1` and the upper bounds of the two, which must be all that is said of
/// them. It gives the least value of `before` from which no step is taken.
fn take_count(body: &mut Vec<Goal>, before: Var, after: Var) -> Option<i64> {
    let mut limit = i64::MAX;
    let mut is_counted = false;
    for goal in
        body.extract_if(.., |goal| goal.vars().iter().any(|&it| it == before || it == after))
    {
        if let Goal::Bind(var, term) = &goal
            && matches!(term.form, Form::Successor)
        {
            is_counted = true;
            (*var == after && term.vars().eq([before])).then_some(())?;
        } else {
            let (var, test) = goal.test()?;
            limit = limit.min(test.upper_bound()?.saturating_sub((var == after).into()));
        }
    }
    (is_counted && before != after).then_some(limit)
}
