//! Makes a join of an equality between computed values, such as `lowercase(a) == lowercase(b)`.
//!
//! In its order, a clause would pair each `a` with each `b`, and then compare. Instead the goals that
//! give `b` become a rule with `lowercase(b)` as a column, in which each `lowercase(a)` is looked up.
//!
//! Both sides are then worked out ahead of the goals that need the two together, and one of those may
//! be what keeps a side from failing. So a query that fails runs again with [`Joins::AsOrdered`].

use rustc_hash::FxHashSet;

use super::cost::{Method, Route};
use super::order::Step;
use super::planner::Planner;
use super::program::{Clause, Column, Form, Goal, Piece, RuleId, Term, Var};
use crate::query::syntax::Span;

/// A goal that gives fewer rows for each that it gets is left as it is.
const WIDE_FAN_OUT: f64 = 8.0;

type Vars = FxHashSet<Var>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Joins {
    OnKeys,
    /// An equality stays a condition on each pair.
    AsOrdered,
}

/// The steps before an equality, from the wide one on.
#[derive(Default)]
struct Cut {
    /// The position of the wide step.
    start: usize,
    /// The variables that it takes from the steps before it.
    inputs: Vec<Var>,
    /// The goals that need no others, after the constants that they use.
    inside: Vec<Goal>,
    /// The conditions that need only the steps before the wide one.
    guards: Vec<Step>,
    /// The remaining steps.
    deferred: Vec<Step>,
    /// The variables that `inside` gives values.
    found: Vec<Var>,
}

fn bound_by(steps: &[Step]) -> Vars {
    steps.iter().flat_map(|step| step.goal.binds()).collect()
}

/// A step for each operand of `&&`, so that each can go to the side that it is about.
fn conjuncts(step: &Step) -> Vec<Step> {
    let Goal::Filter(Term { form: Form::Conjunction(operands), .. }) = &step.goal else {
        return vec![step.clone()];
    };
    operands.iter().flat_map(|term| conjuncts(&Step::plain(Goal::Filter(term.clone())))).collect()
}

/// The two sides of a goal that only compares them.
fn sides(goal: &Goal, known: &Vars) -> Option<[Term; 2]> {
    match goal {
        Goal::Filter(Term { form: Form::Equality(sides), .. }) => Some(*sides.clone()),
        Goal::Bind(var, term) if known.contains(var) => Some([Term::of(*var), term.clone()]),
        _ => None,
    }
}

/// How to cut `steps` so that `inner` can be worked out apart from `outer`.
fn cut(steps: &[Step], outer: &Term, inner: &Term) -> Option<Cut> {
    let gives = |var| steps.iter().position(|step| step.goal.binds().contains(&var));
    let ready = outer.vars().filter_map(gives).max()? + 1;
    let start = (ready..steps.len()).find(|&position| steps[position].rows >= WIDE_FAN_OUT)?;
    let merges = |step: &Step| step.route.as_ref().is_some_and(|it| it.method == Method::Merged);
    if steps[start..].iter().any(merges) {
        return None;
    }

    let goals_before = steps[..start].iter().map(|step| &step.goal);
    let constants = Vec::from_iter(goals_before.filter(|goal| goal.constant().is_some()));
    let fixed = Vars::from_iter(constants.iter().flat_map(|goal| goal.binds()));
    let earlier = bound_by(&steps[..start]);
    let mut foreign = &earlier - &fixed;
    let mut inputs = steps[start].goal.vars();
    inputs.retain(|var| foreign.remove(var));

    let inside = Vec::from_iter(constants.into_iter().cloned());
    let mut cut = Cut { start, inputs, inside, ..Cut::default() };
    for step @ Step { goal, .. } in &steps[start..] {
        let mut new = goal.binds();
        new.retain(|it| !fixed.contains(it) && !cut.inputs.contains(it) && !cut.found.contains(it));
        if !goal.vars().iter().any(|var| foreign.contains(var)) {
            cut.found.extend(new);
            cut.inside.push(goal.clone());
        } else if matches!(goal, Goal::Filter(term) if term.vars().all(|it| earlier.contains(&it)))
        {
            cut.guards.push(step.clone());
        } else {
            foreign.extend(new);
            cut.deferred.push(step.clone());
        }
    }
    let is_inside = inner.vars().all(|var| !foreign.contains(&var))
        && inner.vars().any(|var| cut.found.contains(&var));
    let is_paired = outer.vars().any(|var| foreign.contains(&var));
    (is_inside && is_paired).then_some(cut)
}

impl Planner<'_> {
    /// `steps` are those of a clause of `rule`, which is not recursive. It gives nothing if they
    /// have no equality to make a join of.
    pub fn joined_on_keys(
        &mut self,
        rule: RuleId,
        head: &[Column],
        steps: &[Step],
    ) -> Option<Vec<Step>> {
        let steps = Vec::from_iter(steps.iter().flat_map(conjuncts));
        let mut has_join = false;
        let mut done: Vec<Step> = Vec::new();
        let mut known = Vars::default();
        for (position, step) in steps.iter().enumerate() {
            let found = sides(&step.goal, &known).and_then(|[left, right]| {
                [[left.clone(), right.clone()], [right, left]]
                    .into_iter()
                    .find_map(|[outer, inner]| Some((cut(&done, &outer, &inner)?, outer, inner)))
            });
            known.extend(step.goal.binds());
            let Some((mut cut, outer, inner)) = found else {
                done.push(step.clone());
                continue;
            };
            let deferred = std::mem::take(&mut cut.deferred);
            let later = deferred.iter().chain(&steps[position + 1..]).flat_map(|it| it.goal.vars());
            let used = Vars::from_iter(later.chain(head.iter().map(|column| column.var)));
            let model = cut.found[0];
            cut.found.retain(|var| used.contains(var));
            done.truncate(cut.start);
            done.append(&mut cut.guards);
            let key = self.program.var_like(model);
            done.push(Step::plain(Goal::Bind(key, outer)));
            done.extend(self.look_up_key(rule, cut, key, inner));
            done.extend(deferred);
            has_join = true;
        }
        has_join.then_some(done)
    }

    /// The steps that give the variables of the cut for the value of `key`.
    fn look_up_key(&mut self, rule: RuleId, cut: Cut, key: Var, inner: Term) -> Vec<Step> {
        let Cut { inputs, mut inside, found, .. } = cut;
        let mut columns = [&inputs[..], &[key], &found].concat();
        inside.push(Goal::Bind(key, inner));
        let mut clause = Clause::new(&columns, inside);
        let mut repeat = None;
        // The new rule is a set, so it must say how often each row was found.
        if self.program[rule].counts_bindings() {
            let [one, times, turn] = [(); 3].map(|()| self.program.var_like(key));
            clause.body.push(Goal::Bind(one, Term::new(vec![Piece::Added("1")])));
            clause
                .head
                .push(Column { var: one, aggregate: Some((Span::word("count"), Vec::new())) });
            columns.push(times);
            let range = vec![Piece::Added("int_range("), Piece::Var(times), Piece::Added(")")];
            repeat = Some(Step::plain(Goal::Each(turn, Term::new(range))));
        }
        let keyed = self.program.add_like(rule, vec![clause]);
        let route =
            Route { rule: keyed, demanded: (0..inputs.len()).collect(), method: Method::Copy };
        let look_up = Step { route: Some(route), ..Step::plain(Goal::Apply(keyed, columns)) };
        [look_up].into_iter().chain(repeat).collect()
    }
}
