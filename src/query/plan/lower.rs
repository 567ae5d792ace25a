//! A rule's body as plain conjunctions: `or` is multiplied out, constants get variables, and what
//! stands under `not` becomes one atom.

use rustc_hash::FxHashMap;

use super::link::Linker;
use super::program::{Clause, Form, Goal, Piece, Program, Term, Var};
use crate::error::{Result, suggest};
use crate::query::arguments::Argument;
use crate::query::syntax::{Application, Atom, Equality, Expr, HeadItem, Shape, Span};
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

    pub fn get(&mut self, program: &mut Program, name: &'a Span) -> Var {
        match name.text() {
            "_" => program.var(name),
            text => *self.by_name.entry(text).or_insert_with(|| program.var(name)),
        }
    }
}

/// An atom that must hold, or must not.
#[derive(Clone, Copy)]
pub struct Conjunct<'a> {
    pub atom: &'a Atom,
    pub holds: bool,
}

impl Conjunct<'_> {
    /// Whether it says that there are no rows. Any other `not` negates an expression.
    fn is_anti_join(self) -> bool {
        !self.holds
            && matches!(self.atom, Atom::All(_) | Atom::Relation { .. } | Atom::Application(_))
    }
}

/// The disjunctive normal form of `atom`, or of its negation. There is none if it is too large.
pub fn conjunctions(atom: &Atom, holds: bool) -> Option<Vec<Vec<Conjunct<'_>>>> {
    let mut found = Vec::new();
    match (atom, holds) {
        (Atom::Not(inner), _) => return conjunctions(inner, !holds),
        (Atom::Any(atoms), true) => {
            for atom in atoms {
                found.extend(conjunctions(atom, holds)?);
            }
        }
        (Atom::All(atoms), true) | (Atom::Any(atoms), false) => {
            found.push(Vec::new());
            for atom in atoms {
                found = product(&found, &conjunctions(atom, holds)?)?;
            }
        }
        _ => found.push(vec![Conjunct { atom, holds }]),
    }
    (found.len() <= MAX_ALTERNATIVES).then_some(found)
}

/// Each conjunction of `left` joined with each of `right`, unless that makes too many.
fn product<'a>(
    left: &[Vec<Conjunct<'a>>],
    right: &[Vec<Conjunct<'a>>],
) -> Option<Vec<Vec<Conjunct<'a>>>> {
    let pairs = left.iter().flat_map(|a| right.iter().map(move |b| [&a[..], b].concat()));
    (left.len() * right.len() <= MAX_ALTERNATIVES).then(|| pairs.collect())
}

/// The filter that holds where a goal of expressions does not.
fn negated(goal: Goal) -> Goal {
    let form = goal.test().map_or(Form::Other, |(_, test)| Form::Test(test.negated()));
    let call = |start, var, argument: Term| {
        let opening = vec![Piece::Added(start), Piece::Var(var), Piece::Added(", (")];
        [opening, argument.pieces, vec![Piece::Added("))")]].concat()
    };
    let test = match goal {
        Goal::Bind(var, term) => call("eq(", var, term),
        Goal::Each(var, term) => call("is_in(", var, term),
        Goal::Same(a, b) => call("eq(", a, Term::of(b)),
        Goal::Filter(term) => term.pieces,
        Goal::Scan(..) | Goal::Apply(..) | Goal::Not(..) => return goal,
    };
    let pieces = [vec![Piece::Added("!(")], test, vec![Piece::Added(")")]].concat();
    Goal::Filter(Term { pieces, form })
}

impl<'a> Linker<'a> {
    /// The conjunctions of `atom`, in which the variables `outer` have values from elsewhere.
    pub fn bodies(
        &mut self,
        variables: &mut Variables<'a>,
        rule: &Span,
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
        alternatives.iter().map(|conjuncts| self.body(variables, rule, conjuncts, outer)).collect()
    }

    /// Anti-joins come last, when it is known which of their variables the rest binds.
    fn body(
        &mut self,
        variables: &mut Variables<'a>,
        rule: &Span,
        conjuncts: &[Conjunct<'a>],
        outer: &[Var],
    ) -> Result<Vec<Goal>> {
        let mut goals = Vec::new();
        for &conjunct in conjuncts.iter().filter(|conjunct| !conjunct.is_anti_join()) {
            self.add_goals(variables, conjunct, &mut goals)?;
        }
        let bound = Vec::from_iter(goals.iter().flat_map(Goal::binds).chain(outer.iter().copied()));
        for conjunct in conjuncts {
            if conjunct.is_anti_join() {
                self.add_negation(variables, rule, conjunct.atom, &bound, &mut goals)?;
            } else if conjunct.holds
                && let Atom::Condition(condition) = conjunct.atom
            {
                self.check_prefix(variables, condition, &goals)?;
            }
        }
        Ok(goals)
    }

    fn add_goals(
        &mut self,
        variables: &mut Variables<'a>,
        Conjunct { atom, holds }: Conjunct<'a>,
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
            Atom::Condition(condition) => self.condition(variables, condition)?,
            Atom::All(_) | Atom::Any(_) | Atom::Not(..) => return Ok(()),
        };
        goals.push(if holds { goal } else { negated(goal) });
        Ok(())
    }

    /// A symbol parameter equals each id that its name means.
    fn equate(&mut self, variables: &mut Variables<'a>, var: Var, value: &'a Expr) -> Result<Goal> {
        Ok(match value.shape {
            Shape::Variable => Goal::Same(var, variables.get(&mut self.program, &value.span)),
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
            Shape::Parameter => match self.param(variables.instance, &expr.span)?.1 {
                Argument::Value(value) => Some(value),
                _ => None,
            },
            _ => None,
        })
    }

    /// `x == f(y)` becomes `x = f(y)`, which can lead to the rows.
    fn condition(&mut self, variables: &mut Variables<'a>, condition: &'a Expr) -> Result<Goal> {
        let term = self.filter(variables, condition)?;
        let Some(Equality { sides: [left, right], holds: true }) = condition.equality() else {
            return Ok(Goal::Filter(term));
        };
        for [name, value] in [[left, right], [right, left]] {
            let Shape::Variable = name.shape else { continue };
            let var = variables.get(&mut self.program, &name.span);
            if term.vars().filter(|&used| used == var).count() == 1 {
                return self.equate(variables, var, value);
            }
        }
        Ok(Goal::Filter(term))
    }

    /// A condition, with those of its parts that a keyed join needs.
    fn filter(&mut self, variables: &mut Variables<'a>, condition: &'a Expr) -> Result<Term> {
        let mut term = self.term(variables, condition)?;
        if let Some(Equality { sides: [left, right], holds: true }) = condition.equality() {
            let sides = [self.term(variables, left)?, self.term(variables, right)?];
            if sides.iter().all(|side| side.vars().next().is_some()) {
                term.form = Form::Equality(sides.into());
            }
        } else if let Shape::Chain { operators, operands } = &condition.shape
            && operators[0].text() == "&&"
        {
            let operands = operands.iter().map(|operand| self.filter(variables, operand));
            term.form = Form::Conjunction(operands.collect::<Result<_>>()?);
        }
        Ok(term)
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
            && let var = variables.get(&mut self.program, &value.span)
            && !taken.contains(&var)
        {
            return Ok(var);
        }
        let var = self.program.var(&value.span);
        goals.push(self.equate(variables, var, value)?);
        Ok(var)
    }

    fn scan(
        &mut self,
        variables: &mut Variables<'a>,
        name: &Span,
        columns: &'a [(Span, Expr)],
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
        let width = if application.is_closure { 2 } else { head.len() };
        // A constant's or an algorithm's head may be left empty.
        if head.is_empty() && !application.is_closure {
            self.program[rule].applied_widths.push((name.clone(), given));
        } else if given != width {
            let titles: Vec<String> = head.iter().map(HeadItem::title).collect();
            let cause = format!("`{}` has {width} columns, not {given}", name.text());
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
        rule: &Span,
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
                body.push(Goal::Bind(shared[0], Term::new(vec![Piece::Added("true")])));
            }
        }
        let clauses = bodies.into_iter().map(|body| Clause::new(&shared, body)).collect();
        let witness = self.program.add(rule, clauses);
        self.program[witness].is_auxiliary = true;
        goals.push(Goal::Not(Box::new(Goal::Apply(witness, shared.clone())), shared));
        Ok(())
    }
}
