//! Finds the first rows of a large answer without the rest.
//!
//! The values that its first sort key can have are cheap to list. The query is then asked for a few of
//! them at a time, in their order, until it has given enough rows.

use super::planner::Planner;
use super::program::{Clause, Form, Goal, Piece, Program, RuleId, Term, Var};
use crate::engine::ValueCondition;
use crate::store::schema::Kind;
use crate::store::{Snapshot, Value};

/// The whole answer must take this many times the work that one value of its key does.
const MIN_SAVING: f64 = 4.0;

pub struct Batches {
    program: Program,
    entry: RuleId,
    column: usize,
    /// A rule of one column, which has each value of the key, and may have others.
    keys: RuleId,
}

impl Batches {
    /// Only an answer that rests on recursion can be so much larger than the list of its keys.
    pub fn new(
        snapshot: &Snapshot,
        program: &Program,
        entry: RuleId,
        column: usize,
    ) -> Option<Self> {
        let mut planner = Planner::new(snapshot, program.clone());
        let is_apt = planner.rests_on_recursion(entry)
            && !planner.leads_to(entry, entry)
            && planner.is_demandable(entry, column)
            && planner.is_dear(entry);
        if !is_apt
            || planner.estimate(entry, &[column]).ok()?.work * MIN_SAVING
                > planner.estimate(entry, &[]).ok()?.work
        {
            return None;
        }
        let sources = program[entry].clauses().iter().map(|clause| {
            let key = clause.head[column].var;
            Some(Clause::new(&[key], vec![source_of(&mut planner, clause, key)?]))
        });
        let clauses = sources.collect::<Option<_>>()?;
        let mut program = program.clone();
        let keys = program.add_like(entry, clauses);
        Some(Self { program, entry, column, keys })
    }

    /// The program, and its rule that lists the keys.
    pub fn keys(&self) -> (Program, RuleId) {
        (self.program.clone(), self.keys)
    }

    /// The program, with an answer that has only these keys.
    pub fn restricted_to(&self, keys: &[Value]) -> Program {
        let mut program = self.program.clone();
        program.params.push(keys.into());
        let form = ValueCondition::among(keys).map_or(Form::Other, Form::List);
        let list = Term { pieces: vec![Piece::Param(program.params.len() - 1)], form };
        for Clause { head, body } in program[self.entry].clauses_mut() {
            body.insert(0, Goal::Each(head[self.column].var, list.clone()));
        }
        program
    }
}

/// A goal that gives each value of `key` by itself: a relation, or the step of a closure.
fn source_of(planner: &mut Planner, clause: &Clause, key: Var) -> Option<Goal> {
    clause.body.iter().find_map(|goal| match goal {
        Goal::Scan(relation, columns) => {
            let &(column, _) = columns.iter().find(|&&(_, var)| var == key)?;
            let is_plain = relation.columns[column].kind != Kind::Vector;
            is_plain.then(|| Goal::Scan(relation, vec![(column, key)]))
        }
        Goal::Apply(rule, ends) if ends.contains(&key) && planner.has_whole_step(*rule) => {
            Some(Goal::Apply(planner.program[*rule].closure?.step, ends.clone()))
        }
        _ => None,
    })
}
