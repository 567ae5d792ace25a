//! A rule's body as plain conjunctions: `or` is multiplied out, constants get variables, and what
//! stands under `not` becomes one atom.

use rustc_hash::FxHashMap;

use super::arguments::Argument;
use super::link::Linker;
use super::place::Place;
use super::program::{Clause, Goal, Piece, Program, Term, Var};
use super::syntax::{Application, Atom, Equality, Expr, HeadItem, Shape};
use crate::error::{Result, suggest};
use crate::store::Value;
use crate::store::schema;

/// How many conjunctions one rule's `or`s may multiply out to.
const MAX_ALTERNATIVES: usize = 512;

/// The variables of one definition.
pub struct Variables<'a> {
    pub instance: usize,
    by_name: FxHashMap<&'a str, Var>,
}

impl<'a> Variables<'a> {
    pub fn of(instance: usize) -> Self {
        Self { instance, by_name: FxHashMap::default() }
    }

    pub fn get(&mut self, program: &mut Program, name: &'a Place) -> Var {
        match name.text() {
            "_" => program.var(name),
            text => *self.by_name.entry(text).or_insert_with(|| program.var(name)),
        }
    }
}

/// An atom that must hold, or must not.
type Literal<'a> = (&'a Atom, bool);

/// There is no result if there are too many.
pub fn conjunctions(atom: &Atom, holds: bool) -> Option<Vec<Vec<Literal<'_>>>> {
    let parts = |atoms| <[Atom]>::iter(atoms).map(|atom| conjunctions(atom, holds));
    let found = match (atom, holds) {
        (Atom::Not(inner), _) => conjunctions(inner, !holds)?,
        (Atom::Any(atoms), true) => parts(atoms).collect::<Option<Vec<_>>>()?.concat(),
        (Atom::All(atoms), true) | (Atom::Any(atoms), false) => {
            parts(atoms).try_fold(vec![Vec::new()], |left, right| {
                let right = right.filter(|right| left.len() * right.len() <= MAX_ALTERNATIVES)?;
                Some(
                    left.iter()
                        .flat_map(|a| right.iter().map(move |b| [&a[..], b].concat()))
                        .collect(),
                )
            })?
        }
        _ => vec![vec![(atom, holds)]],
    };
    Some(found).filter(|found| found.len() <= MAX_ALTERNATIVES)
}

fn negated(parts: impl IntoIterator<Item = Piece>) -> Goal {
    let pieces = [Piece::Added("!(")].into_iter().chain(parts);
    Goal::Filter(Term(pieces.chain([Piece::Added(")")]).collect()))
}

impl<'a> Linker<'a> {
    /// The conjunctions of `atom`, in which the variables `outer` have values from elsewhere.
    pub fn bodies(
        &mut self,
        variables: &mut Variables<'a>,
        rule: &Place,
        atom: &'a Atom,
        outer: &[Var],
    ) -> Result<Vec<Vec<Goal>>> {
        let Some(alternatives) = conjunctions(atom, true) else {
            let cause =
                format!("the `or`s of this rule multiply to more than {MAX_ALTERNATIVES} cases");
            return Err(
                rule.error_with_help(cause, "give each group of alternatives a rule of its own")
            );
        };
        let body = |literals: Vec<Literal<'a>>| {
            let mut goals = Vec::new();
            for &(atom, holds) in &literals {
                if holds
                    || matches!(
                        atom,
                        Atom::Condition(_) | Atom::Unification(..) | Atom::Membership(..)
                    )
                {
                    self.add_goals(variables, atom, holds, &mut goals)?;
                }
            }
            let bound: Vec<Var> =
                goals.iter().flat_map(Goal::binds).chain(outer.iter().copied()).collect();
            for (atom, holds) in literals {
                if let (Atom::Condition(condition), true) = (atom, holds) {
                    self.check_prefix(variables, condition, &goals)?;
                }
                if !holds
                    && matches!(atom, Atom::All(_) | Atom::Relation { .. } | Atom::Application(_))
                {
                    self.add_negation(variables, rule, atom, &bound, &mut goals)?;
                }
            }
            Ok(goals)
        };
        alternatives.into_iter().map(body).collect()
    }

    fn add_goals(
        &mut self,
        variables: &mut Variables<'a>,
        atom: &'a Atom,
        holds: bool,
        goals: &mut Vec<Goal>,
    ) -> Result<()> {
        let goal = match atom {
            Atom::Relation { name, columns } => self.scan(variables, name, columns, goals)?,
            Atom::Application(application) => self.apply(variables, application, goals)?,
            Atom::Unification(name, value) => {
                let var = variables.get(&mut self.program, name);
                self.equate(variables, var, value)?
            }
            Atom::Membership(name, list) => {
                Goal::Each(variables.get(&mut self.program, name), self.term(variables, list)?)
            }
            Atom::Condition(condition) => self.condition(variables, condition, goals)?,
            Atom::All(_) | Atom::Any(_) | Atom::Not(..) => return Ok(()),
        };
        let open = Piece::Added(", (");
        let close = Piece::Added("))");
        let call = |name, var, term: Term| {
            [vec![Piece::Added(name), Piece::Var(var), open], term.0, vec![close]].concat()
        };
        goals.push(match goal {
            _ if holds => goal,
            Goal::Bind(var, term) => negated(call("eq(", var, term)),
            Goal::Each(var, term) => negated(call("is_in(", var, term)),
            Goal::Same(a, b) => negated(call("eq(", a, Term(vec![Piece::Var(b)]))),
            Goal::Filter(term) => negated(term.0),
            _ => goal,
        });
        Ok(())
    }

    /// A symbol parameter equals each id that its name means.
    fn equate(&mut self, variables: &mut Variables<'a>, var: Var, value: &'a Expr) -> Result<Goal> {
        Ok(match value.shape {
            Shape::Variable => Goal::Same(var, variables.get(&mut self.program, &value.place)),
            Shape::Parameter if self.constant(variables, value)?.is_none() => {
                Goal::Each(var, self.term(variables, value)?)
            }
            _ => Goal::Bind(var, self.term(variables, value)?),
        })
    }

    /// The value of a literal, or of a parameter that is no symbol.
    pub fn constant<'s>(
        &'s self,
        variables: &Variables,
        expr: &'s Expr,
    ) -> Result<Option<&'s Value>> {
        Ok(match &expr.shape {
            Shape::Constant(value) => Some(value),
            Shape::Parameter => match self.param(variables.instance, &expr.place)?.1 {
                Argument::Value(value) => Some(value),
                _ => None,
            },
            _ => None,
        })
    }

    /// `x == "a"` becomes `x = "a"`, which can lead to the rows.
    fn condition(
        &mut self,
        variables: &mut Variables<'a>,
        condition: &'a Expr,
        goals: &[Goal],
    ) -> Result<Goal> {
        let Some(Equality { sides: [left, right], holds: true }) = condition.equality() else {
            return Ok(Goal::Filter(self.term(variables, condition)?));
        };
        let is_stored = |var| {
            goals.iter().any(|goal| matches!(goal, Goal::Scan(..)) && goal.binds().contains(&var))
        };
        for [name, value] in [[left, right], [right, left]] {
            let Shape::Variable = name.shape else { continue };
            let var = variables.get(&mut self.program, &name.place);
            let is_identity = match (self.constant(variables, value)?, &value.shape) {
                (Some(Value::Number(_)), _) => is_stored(var),
                (Some(_), _) | (None, Shape::Parameter) => true,
                (None, Shape::Variable) => {
                    is_stored(var) && is_stored(variables.get(&mut self.program, &value.place))
                }
                _ => false,
            };
            if is_identity {
                return self.equate(variables, var, value);
            }
        }
        Ok(Goal::Filter(self.term(variables, condition)?))
    }

    /// A variable for one column that is none of `taken`.
    fn operand(
        &mut self,
        variables: &mut Variables<'a>,
        value: &'a Expr,
        taken: &[Var],
        goals: &mut Vec<Goal>,
    ) -> Result<Var> {
        if let Shape::Variable = value.shape
            && let var = variables.get(&mut self.program, &value.place)
            && !taken.contains(&var)
        {
            return Ok(var);
        }
        let var = self.program.var(&value.place);
        goals.push(self.equate(variables, var, value)?);
        Ok(var)
    }

    fn scan(
        &mut self,
        variables: &mut Variables<'a>,
        name: &Place,
        columns: &'a [(Place, Expr)],
        goals: &mut Vec<Goal>,
    ) -> Result<Goal> {
        let Some(relation) = schema::find(name.text()) else {
            let help = match self.library.find(name.text()) {
                Some(_) => format!("it is a rule: {}[...], with no star", name.text()),
                None => suggest(name.text(), schema::all().iter().map(|relation| relation.name)),
            };
            return Err(
                name.error_with_help(format!("no relation is named `{}`", name.text()), help)
            );
        };
        let mut positions = Vec::new();
        let mut vars = Vec::new();
        for (column, value) in columns {
            let Some(position) = relation.find(column.text()) else {
                let help =
                    suggest(column.text(), relation.columns.iter().map(|column| column.name));
                return Err(column.error_with_help(
                    format!("`{}` has no column `{}`", relation.name, column.text()),
                    help,
                ));
            };
            self.check_column(variables, relation, position, value)?;
            positions.push(position);
            vars.push(self.operand(variables, value, &vars, goals)?);
        }
        Ok(Goal::Scan(relation, positions.into_iter().zip(vars).collect()))
    }

    fn apply(
        &mut self,
        variables: &mut Variables<'a>,
        application: &'a Application,
        goals: &mut Vec<Goal>,
    ) -> Result<Goal> {
        let (rule, head) = self.rule(variables.instance, application)?;
        let name = &application.name;
        let given = application.columns.len();
        // A constant's or an algorithm's head may be left empty.
        if given != head.len() && !head.is_empty() {
            let titles: Vec<String> = head.iter().map(HeadItem::title).collect();
            let cause = format!("`{}` has {} columns, not {given}", name.text(), head.len());
            let help =
                format!("they are [{}]; `_` stands for one that is not needed", titles.join(", "));
            return Err(name.error_with_help(cause, help));
        }
        let mut vars = Vec::new();
        for value in &application.columns {
            vars.push(self.operand(variables, value, &vars, goals)?);
        }
        Ok(Goal::Apply(rule, vars))
    }

    /// `not` holds if there are no values for the variables that only `atom` has.
    fn add_negation(
        &mut self,
        variables: &mut Variables<'a>,
        rule: &Place,
        atom: &'a Atom,
        bound: &[Var],
        goals: &mut Vec<Goal>,
    ) -> Result<()> {
        let mut bodies = self.bodies(variables, rule, atom, bound)?;
        let mut shared: Vec<Var> = bodies
            .iter()
            .flatten()
            .flat_map(Goal::vars)
            .filter(|var| bound.contains(var))
            .collect();
        shared.sort_unstable();
        shared.dedup();
        let is_constant =
            |goal: &Goal| matches!(goal, Goal::Bind(_, term) if term.vars().count() == 0);
        if let [body] = &bodies[..]
            && let [constants @ .., only] = &body[..]
            && !matches!(atom, Atom::All(_))
            && constants.iter().all(is_constant)
            && shared.len() + constants.len() > 0
        {
            shared.extend(constants.iter().flat_map(Goal::binds));
            goals.extend_from_slice(constants);
            goals.push(Goal::Not(Box::new(only.clone()), shared));
            return Ok(());
        }
        // The engine cannot negate a rule without columns.
        if shared.is_empty() {
            shared.push(self.program.var(rule));
            for body in bodies.iter_mut().chain([&mut *goals]) {
                body.push(Goal::Bind(shared[0], Term(vec![Piece::Added("true")])));
            }
        }
        let clauses = bodies.into_iter().map(|body| Clause::new(&shared, body)).collect();
        let witness = Goal::Apply(self.program.add(rule, clauses), shared.clone());
        goals.push(Goal::Not(Box::new(witness), shared));
        Ok(())
    }
}
