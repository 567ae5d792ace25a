//! Gives a shared rule the rows that files add to it, and drops what rests on one that gets none.

use super::link::Linker;
use super::program::{Clause, Goal, Meaning, Program, Rule, RuleId};
use crate::error::Result;
use crate::query::syntax::{Definition, ENTRY, HeadItem};

impl Linker<'_> {
    /// `instance` is that of a shared rule, whose own clauses are linked.
    pub(super) fn take_additions(&mut self, instance: usize) -> Result<()> {
        let query = self.instances[instance].query;
        let entry = query.definition(ENTRY);
        let shared = self.instances[instance].rules[ENTRY];
        let mut clauses = self.program[shared].clauses().to_vec();
        for (saved, name) in self.library.additions_to(query, self.snapshot)? {
            let file = saved.query()?;
            check_columns(entry, file.definition(name))?;
            let added = self.instantiate(file, &[])?;
            let rule = self.instances[added].rules[name];
            let vars = Vec::from_iter(entry.head.iter().map(|it| self.program.var(&it.variable)));
            clauses.push(Clause::new(&vars, vec![Goal::Apply(rule, vars.clone())]));
        }
        if clauses.is_empty() {
            self.empty.push(shared);
        } else {
            self.program[shared].meaning = Meaning::Clauses(clauses);
        }
        Ok(())
    }
}

fn check_columns(shared: &Definition, added: &Definition) -> Result<()> {
    let wanted = shared.head.len();
    let given = added.head.len();
    if given == wanted {
        return Ok(());
    }
    let titles = Vec::from_iter(shared.head.iter().map(HeadItem::title));
    Err(added.name.error_with_help(
        format!("the shared rule `{}` has {wanted} columns, not {given}", added.name.text()),
        format!("they are [{}]", titles.join(", ")),
    ))
}

/// Removes the clauses that need a row of an `empty` rule, so that a query does not pay for a
/// framework which the project does not use.
pub fn prune(program: &mut Program, empty: &[RuleId]) {
    if empty.is_empty() {
        return;
    }
    let filled = filled_rules(program, empty);
    for rule in &mut program.rules {
        // A rule needs a clause for its head, so one that would lose all stays as it is.
        let Meaning::Clauses(clauses) = &mut rule.meaning else { continue };
        if clauses.iter().any(|clause| may_hold(clause, &filled)) {
            clauses.retain(|clause| may_hold(clause, &filled));
            for clause in clauses {
                clause.body.retain(|goal| goal.application().is_none_or(|(it, _)| filled[it.0]));
            }
        }
    }
}

/// For each rule, whether it may have rows.
fn filled_rules(program: &Program, empty: &[RuleId]) -> Vec<bool> {
    let mut filled = vec![false; program.rules.len()];
    loop {
        let mut has_grown = false;
        for (position, rule) in program.rules.iter().enumerate().rev() {
            if !filled[position] && !empty.contains(&RuleId(position)) && may_fill(rule, &filled) {
                filled[position] = true;
                has_grown = true;
            }
        }
        if !has_grown {
            return filled;
        }
    }
}

fn may_fill(rule: &Rule, filled: &[bool]) -> bool {
    // A count of nothing is a row too.
    let is_total = rule.head().iter().all(|column| column.aggregate.is_some());
    rule.clauses().is_empty() || is_total || rule.clauses().iter().any(|it| may_hold(it, filled))
}

fn may_hold(clause: &Clause, filled: &[bool]) -> bool {
    clause.body.iter().all(|goal| !matches!(goal, Goal::Apply(rule, _) if !filled[rule.0]))
}
