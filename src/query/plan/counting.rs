//! Counts the ends of a closure without going through its pairs.
//!
//! In `r[id, count(caller)] := calls+[caller, id], ...` the engine would take a row for each caller of
//! each symbol. Instead one rule has the number for each symbol, and `r` adds those up.

use super::factor::{linked, touches};
use super::planner::Planner;
use super::program::{Clause, Column, Goal, Piece, RuleId, Term, Var};
use crate::query::syntax::Span;

/// What a rule `[start, count(end)]` counts.
#[derive(Clone, Copy)]
pub struct Counting {
    pub closure: RuleId,
    /// The start is the closure's second column.
    pub is_backward: bool,
    /// The ends that count, each with how often it does.
    pub weights: Option<RuleId>,
}

fn aggregated(var: Var, aggregate: &str) -> Column {
    Column { var, aggregate: Some((Span::word(aggregate), Vec::new())) }
}

impl Planner<'_> {
    /// The one clause of `rule` as one that adds up counts, if it counts an end of a dear closure.
    pub fn with_counts(&mut self, rule: RuleId) -> Option<Clause> {
        let [Clause { head, body }] = self.program[rule].clauses() else { return None };
        let mut head = head.clone();
        let mut body = body.clone();
        let aggregates = Vec::from_iter((0..head.len()).filter(|&it| head[it].aggregate.is_some()));
        let [column] = aggregates[..] else { return None };
        let Column { var: end, aggregate: Some((name, extras)) } = head.remove(column) else {
            return None;
        };
        let is_closure = |goal: &Goal| matches!(goal, Goal::Apply(it, ends) if self.program[*it].is_closure() && ends.contains(&end));
        let Goal::Apply(closure, ends) = body.remove(body.iter().position(is_closure)?) else {
            return None;
        };
        let is_backward = ends[0] == end;
        let start = ends[usize::from(is_backward)];

        let group = linked(&body, &[end]);
        let is_key = |var| head.iter().any(|column| column.var == var);
        let is_end_seen = group.contains(&start) || group.iter().any(|&var| is_key(var));
        let (of_end, mut rest): (Vec<Goal>, Vec<Goal>) =
            body.into_iter().partition(|goal| touches(goal, &group));
        let (total, weight) = match name.text() {
            "count" => ("sum", "count"),
            "count_unique" if is_key(start) => ("max", "max"),
            _ => return None,
        };
        if is_end_seen || !extras.is_empty() || !self.can_count(rule, closure) {
            return None;
        }
        let weights =
            if of_end.is_empty() { None } else { Some(self.weights(rule, end, of_end, weight)?) };
        let mut pairs = Clause::new(&[start], vec![Goal::Apply(closure, ends)]);
        pairs.head.push(aggregated(end, "count"));
        let counts = self.program.add_like(rule, vec![pairs]);
        self.note_uses(counts);
        self.countings.insert(counts, Counting { closure, is_backward, weights });

        rest.push(Goal::Apply(counts, vec![start, end]));
        head.insert(column, aggregated(end, total));
        Some(Clause { head, body: rest })
    }

    fn can_count(&mut self, rule: RuleId, closure: RuleId) -> bool {
        !self.leads_to(rule, rule)
            && (self.graph_of(closure).is_some() || self.has_whole_step(closure))
            && self.is_dear(rule)
    }

    /// A rule that gives each `end` for which `goals` hold, with its weight. There is none if they
    /// cannot give it values by themselves.
    fn weights(
        &mut self,
        model: RuleId,
        end: Var,
        mut goals: Vec<Goal>,
        aggregate: &str,
    ) -> Option<RuleId> {
        let one = self.program.var_like(end);
        goals.push(Goal::Bind(one, Term::new(vec![Piece::Added("1")])));
        let mut clause = Clause::new(&[end], goals);
        clause.head.push(aggregated(one, aggregate));
        let weights = self.program.add_like(model, vec![clause]);
        self.note_uses(weights);
        self.estimate(weights, &[]).is_ok().then_some(weights)
    }
}
