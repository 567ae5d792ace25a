//! Puts what a rule says in the place of its name.

use rustc_hash::FxHashMap;

use super::planner::Planner;
use super::program::{Clause, Goal, Program, Rule, RuleId, Var};

/// Inlining stops before one recursive clause becomes more than this many.
const MAX_INLINED: usize = 64;

impl Planner<'_> {
    /// A recursive clause cannot send demand, so it takes in the bodies of the rules that it
    /// applies. That may repeat a binding, which recursion does not count.
    pub fn inlined(&mut self, clause: Clause) -> Vec<Clause> {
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
        self.is_plain(id) && self.program[id].clauses().len() <= room
    }

    /// Whether its bodies can stand in its place.
    pub fn is_plain(&self, id: RuleId) -> bool {
        let rule = &self.program[id];
        let is_recursive = !self.is_unplanned(id) || self.leads_to(id, id);
        !rule.clauses().is_empty() && !rule.aggregates() && !rule.is_shared && !is_recursive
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

/// Has each goal that applies a rule which only passes another's rows on apply that other.
pub fn skip_aliases(program: &mut Program) {
    for alias in (0..program.rules.len()).map(RuleId) {
        let Some(original) = original_of(program, alias) else { continue };
        program[original].is_shared |= program[alias].is_shared;
        let goals =
            program.rules.iter_mut().flat_map(Rule::clauses_mut).flat_map(|it| &mut it.body);
        for goal in goals {
            goal.redirect(alias, original);
        }
    }
}

fn original_of(program: &Program, alias: RuleId) -> Option<RuleId> {
    let [Clause { head, body }] = program[alias].clauses() else { return None };
    let [Goal::Apply(original, args)] = &body[..] else { return None };
    let is_same = head.iter().map(|column| column.var).eq(args.iter().copied())
        && program[*original].head().len() == args.len()
        && !program[alias].aggregates()
        && !(program[alias].is_shared && program[*original].is_closure())
        && !program.reachable([*original]).contains(&alias);
    is_same.then_some(*original)
}
