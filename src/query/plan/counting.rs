//! Counts the ends of a closure without going through its pairs.
//!
//! In `r[id, count(caller)] := calls+[caller, id], ...` the engine would take a row for each caller of
//! each symbol. Instead one rule has the number for each symbol, and `r` adds those up.

use super::factor::{linked, touches};
use super::planner::Planner;
use super::program::{Clause, Column, Goal, Piece, Program, RuleId, Term, Var};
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

/// A clause whose one aggregate is of an end of a closure, taken apart.
struct CountedEnd {
    /// The other columns of the head, and the position of the aggregate among them.
    keys: Vec<Column>,
    column: usize,
    aggregate: Span,
    closure: RuleId,
    start: Var,
    end: Var,
    is_backward: bool,
    /// The goals that say which ends count, and how often.
    of_end: Vec<Goal>,
    rest: Vec<Goal>,
}

/// The position of the only aggregate in `head`.
fn only_aggregate(head: &[Column]) -> Option<usize> {
    let mut aggregates = (0..head.len()).filter(|&column| head[column].aggregate.is_some());
    aggregates.next().filter(|_| aggregates.next().is_none())
}

fn is_closure_with(program: &Program, goal: &Goal, end: Var) -> bool {
    matches!(goal, Goal::Apply(rule, ends) if program[*rule].is_closure() && ends.contains(&end))
}

impl CountedEnd {
    /// There is none if the start or the head is tied to the end by more than the closure.
    fn of(program: &Program, Clause { head: mut keys, mut body }: Clause) -> Option<Self> {
        let column = only_aggregate(&keys)?;
        let Column { var: end, aggregate } = keys.remove(column);
        let (aggregate, _) = aggregate.filter(|(_, extras)| extras.is_empty())?;
        let position = body.iter().position(|goal| is_closure_with(program, goal, end))?;
        let Goal::Apply(closure, ends) = body.remove(position) else { return None };
        let is_backward = ends[0] == end;
        let start = ends[usize::from(is_backward)];

        let group = linked(&body, &[end]);
        if group.contains(&start) || keys.iter().any(|key| group.contains(&key.var)) {
            return None;
        }
        let (of_end, rest) = body.into_iter().partition(|goal| touches(goal, &group));
        Some(Self { keys, column, aggregate, closure, start, end, is_backward, of_end, rest })
    }

    /// The aggregate that combines the numbers of the starts, and the one that weighs an end.
    fn aggregates(&self) -> Option<(&'static str, &'static str)> {
        let is_start_a_key = self.keys.iter().any(|key| key.var == self.start);
        match self.aggregate.text() {
            "count" => Some(("sum", "count")),
            "count_unique" if is_start_a_key => Some(("max", "max")),
            _ => None,
        }
    }
}

impl Planner<'_> {
    /// The one clause of `rule` as one that adds up counts, if it counts an end of a dear closure.
    pub fn with_counts(&mut self, rule: RuleId) -> Option<Clause> {
        let [clause] = self.program[rule].clauses() else { return None };
        let counted = CountedEnd::of(&self.program, clause.clone())?;
        let (total, weight) = counted.aggregates()?;
        if !self.can_count(rule, counted.closure) {
            return None;
        }
        let counts = self.add_counts(rule, &counted, weight)?;

        let CountedEnd { keys: mut head, rest: mut body, column, start, end, .. } = counted;
        body.push(Goal::Apply(counts, vec![start, end]));
        head.insert(column, aggregated(end, total));
        Some(Clause { head, body })
    }

    /// A new rule with the number for each start.
    fn add_counts(&mut self, model: RuleId, counted: &CountedEnd, weight: &str) -> Option<RuleId> {
        let &CountedEnd { closure, start, end, is_backward, .. } = counted;
        let weights = match &counted.of_end[..] {
            [] => None,
            goals => Some(self.weights(model, end, goals.to_vec(), weight)?),
        };
        let ends = if is_backward { vec![end, start] } else { vec![start, end] };
        let mut pairs = Clause::new(&[start], vec![Goal::Apply(closure, ends)]);
        pairs.head.push(aggregated(end, "count"));
        let counts = self.program.add_like(model, vec![pairs]);
        self.note_uses(counts);
        self.countings.insert(counts, Counting { closure, is_backward, weights });
        Some(counts)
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
