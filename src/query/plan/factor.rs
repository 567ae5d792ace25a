//! Gives a closure and the goals at one of its ends a rule of their own, if nothing else in the
//! clause looks at that end. The planner can then grow it from all those seeds at once, with a row
//! for each symbol where the closure has one for each pair.

use rustc_hash::FxHashSet;

use super::program::{Clause, Goal, Meaning, Program, RuleId, Var};

pub fn factor_closures(program: &mut Program) {
    for rule in (0..program.rules.len()).map(RuleId) {
        let is_recursive = || program.reachable(program[rule].uses()).contains(&rule);
        if program[rule].clauses().is_empty() || program[rule].counts_bindings() || is_recursive() {
            continue;
        }
        let mut clauses = program[rule].clauses().to_vec();
        for clause in &mut clauses {
            while let Some(Split { end, seeded, rest }) = split(program, clause) {
                let part = program.add_like(rule, vec![Clause::new(&[end], seeded)]);
                clause.body = [vec![Goal::Apply(part, vec![end])], rest].concat();
            }
        }
        program[rule].meaning = Meaning::Clauses(clauses);
    }
}

/// A clause's body in two parts, which share one variable.
struct Split {
    /// The end of the closure that is looked at.
    end: Var,
    /// The goals at its other end, and then the closure.
    seeded: Vec<Goal>,
    rest: Vec<Goal>,
}

fn split(program: &Program, clause: &Clause) -> Option<Split> {
    clause.body.iter().enumerate().find_map(|(position, goal)| match goal {
        Goal::Apply(rule, ends) if program[*rule].is_closure() => {
            split_at(clause, position, ends[0], ends[1])
                .or_else(|| split_at(clause, position, ends[1], ends[0]))
        }
        _ => None,
    })
}

/// The goal at `position` is a closure between `start` and `end`.
fn split_at(clause: &Clause, position: usize, start: Var, end: Var) -> Option<Split> {
    let mut others = clause.body.clone();
    let closure = others.remove(position);
    let group = linked(&others, &[start]);
    let (mut seeded, rest): (Vec<Goal>, Vec<Goal>) =
        others.into_iter().partition(|goal| touches(goal, &group));
    seeded.push(closure);
    let is_start_seen =
        group.contains(&end) || clause.head.iter().any(|column| group.contains(&column.var));
    (!is_start_seen && !rest.is_empty()).then_some(Split { end, seeded, rest })
}

pub fn touches(goal: &Goal, vars: &FxHashSet<Var>) -> bool {
    goal.vars().iter().any(|var| vars.contains(var))
}

/// `vars`, and the variables that a chain of goals ties to them.
pub fn linked(goals: &[Goal], vars: &[Var]) -> FxHashSet<Var> {
    let mut group: FxHashSet<Var> = vars.iter().copied().collect();
    loop {
        let before = group.len();
        for goal in goals {
            if touches(goal, &group) {
                group.extend(goal.vars());
            }
        }
        if group.len() == before {
            return group;
        }
    }
}
