//! A query and all the rules that it uses, in the plain form that the planner rewrites.

use std::ops::{Index, IndexMut};

use crate::engine::{Constant, Counts, Graph, Input, Test, ValueCondition, Walk};
use crate::query::syntax::Span;
use crate::reach::{Algorithm, ComputedRelation};
use crate::store::Value;
use crate::store::schema::Relation;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct RuleId(pub usize);

#[derive(Debug, Default, Clone)]
pub struct Program {
    pub rules: Vec<Rule>,
    /// Where each variable is first written. No two clauses of the query share one.
    pub vars: Vec<Span>,
    pub params: Vec<Value>,
}

#[derive(Debug, Clone)]
pub struct Rule {
    pub name: Span,
    pub meaning: Meaning,
    pub closure: Option<Closure>,
    /// It is computed in full, and all its uses share the rows.
    pub is_shared: bool,
    /// Its rows are looked up for each use, however many values the use is estimated to have.
    pub is_lazy: bool,
    /// Its rows are not those of the rule that has its name.
    pub is_auxiliary: bool,
    /// It is planned, and no clause relies on its order: none starts from a demand, or joins on a
    /// computed key.
    pub may_be_reordered: bool,
    /// If its head is empty: each name that applies it, with the number of columns there.
    pub applied_widths: Vec<(Span, usize)>,
}

/// A rule that is `step+`. Its first clause applies the step, and its second grows at the end.
#[derive(Debug, Clone, Copy)]
pub struct Closure {
    pub step: RuleId,
    /// The same closure, growing at the start.
    pub mirror: RuleId,
}

#[derive(Debug, Clone)]
pub enum Meaning {
    Clauses(Vec<Clause>),
    Constant {
        head: Vec<Column>,
        rows: Term,
    },
    Algorithm {
        head: Vec<Column>,
        name: Span,
        inputs: Vec<(RuleId, Vec<Var>)>,
        settings: Vec<(Span, Term)>,
    },
    /// An algorithm that is not the engine's.
    Operator {
        head: Vec<Column>,
        name: Span,
        algorithm: Algorithm,
        inputs: Vec<RuleId>,
    },
    /// A relation that is worked out for the query that names it.
    Computed(ComputedRelation),
    /// The steps of a graph or their closure, which are found as they are asked for.
    Pairs {
        graph: Graph,
        is_closure: bool,
    },
    Walk {
        head: Vec<Column>,
        walk: Walk,
    },
    Counts {
        head: Vec<Column>,
        counts: Counts,
    },
}

#[derive(Debug, Clone)]
pub struct Clause {
    pub head: Vec<Column>,
    pub body: Vec<Goal>,
}

#[derive(Debug, Clone)]
pub struct Column {
    pub var: Var,
    pub aggregate: Option<(Span, Vec<Term>)>,
}

/// One conjunct of a clause. No variable stands twice in a `Scan` or an `Apply`.
#[derive(Debug, Clone)]
pub enum Goal {
    Scan(&'static Relation, Vec<(usize, Var)>),
    Apply(RuleId, Vec<Var>),
    Bind(Var, Term),
    /// Binds the variable to each item of a list.
    Each(Var, Term),
    /// Binds either variable to the other.
    Same(Var, Var),
    Filter(Term),
    /// A `Scan` or an `Apply`, and those of its variables that the rest of the clause binds.
    Not(Box<Goal>, Vec<Var>),
}

/// `:limit`, `:offset` or `:timeout`.
#[derive(Clone)]
pub struct Bound {
    pub keyword: Span,
    pub value: Term,
}

/// An expression for the engine.
#[derive(Debug, Clone)]
pub struct Term {
    pub pieces: Vec<Piece>,
    pub form: Form,
}

/// What the planner knows of an expression.
#[derive(Debug, Clone)]
pub enum Form {
    Constant(Constant),
    /// A list of constants, as the condition of being in it.
    List(ValueCondition),
    /// A condition on its one variable.
    Test(Test),
    /// One more than its one variable.
    Successor,
    /// Both sides have variables.
    Equality(Box<[Term; 2]>),
    /// The operands of `&&`.
    Conjunction(Vec<Term>),
    Other,
}

#[derive(Debug, Clone)]
pub enum Piece {
    Written(Span),
    Added(&'static str),
    Var(Var),
    Param(usize),
}

impl Program {
    pub fn var(&mut self, span: &Span) -> Var {
        self.vars.push(span.clone());
        Var(self.vars.len() - 1)
    }

    /// Another variable, which errors show at the place of `var`.
    pub fn var_like(&mut self, var: Var) -> Var {
        self.var(&self.vars[var.0].clone())
    }

    /// Adds an auxiliary rule, which errors call by the name of `model`.
    pub fn add_like(&mut self, model: RuleId, clauses: Vec<Clause>) -> RuleId {
        let rule = self.add(&self[model].name.clone(), clauses);
        self[rule].is_auxiliary = true;
        rule
    }

    pub fn add(&mut self, name: &Span, clauses: Vec<Clause>) -> RuleId {
        self.rules.push(Rule {
            name: name.clone(),
            meaning: Meaning::Clauses(clauses),
            closure: None,
            is_shared: false,
            is_lazy: false,
            is_auxiliary: false,
            may_be_reordered: false,
            applied_widths: Vec::new(),
        });
        RuleId(self.rules.len() - 1)
    }

    /// Makes `forward` the closure of `step`.
    pub fn make_closure(&mut self, forward: RuleId, step: RuleId) {
        let name = self[forward].name.clone();
        let [a, b, c] = [(); 3].map(|()| self.var(&name));
        let mirror = self.add(&name, Vec::new());
        let base = Clause::new(&[a, b], vec![Goal::Apply(step, vec![a, b])]);
        for (rule, path, edge) in [(forward, [a, b], [b, c]), (mirror, [b, c], [a, b])] {
            let body = vec![Goal::Apply(rule, path.into()), Goal::Apply(step, edge.into())];
            self[rule].meaning = Meaning::Clauses(vec![base.clone(), Clause::new(&[a, c], body)]);
        }
        self[forward].closure = Some(Closure { step, mirror });
    }

    /// `start` and every rule that it uses, directly or not.
    pub fn reachable(&self, start: impl IntoIterator<Item = RuleId>) -> Vec<RuleId> {
        let mut found = Vec::new();
        let mut is_seen = vec![false; self.rules.len()];
        let mut pending = Vec::from_iter(start);
        while let Some(rule) = pending.pop() {
            if !std::mem::replace(&mut is_seen[rule.0], true) {
                found.push(rule);
                pending.extend(self[rule].uses());
            }
        }
        found
    }
}

impl Index<RuleId> for Program {
    type Output = Rule;

    fn index(&self, id: RuleId) -> &Rule {
        &self.rules[id.0]
    }
}

impl IndexMut<RuleId> for Program {
    fn index_mut(&mut self, id: RuleId) -> &mut Rule {
        &mut self.rules[id.0]
    }
}

impl Rule {
    pub fn clauses(&self) -> &[Clause] {
        match &self.meaning {
            Meaning::Clauses(clauses) => clauses,
            _ => &[],
        }
    }

    pub fn clauses_mut(&mut self) -> &mut [Clause] {
        match &mut self.meaning {
            Meaning::Clauses(clauses) => clauses,
            _ => &mut [],
        }
    }

    /// The head of the last clause, which is the one that the engine sorts by.
    pub fn head(&self) -> &[Column] {
        match &self.meaning {
            Meaning::Clauses(clauses) => clauses.last().map_or(&[], |clause| &clause.head),
            Meaning::Constant { head, .. }
            | Meaning::Algorithm { head, .. }
            | Meaning::Operator { head, .. }
            | Meaning::Walk { head, .. }
            | Meaning::Counts { head, .. } => head,
            Meaning::Computed(_) | Meaning::Pairs { .. } => &[],
        }
    }

    pub fn is_closure(&self) -> bool {
        self.closure.is_some()
    }

    pub fn aggregates(&self) -> bool {
        self.head().iter().any(|column| column.aggregate.is_some())
    }

    /// Whether it matters to an aggregate how often a binding is found.
    pub fn counts_bindings(&self) -> bool {
        self.has_aggregate_besides(&["count_unique", "unique", "min", "max"])
    }

    /// Whether it may matter to an aggregate or an operator in which order it gets its rows.
    pub fn sees_order(&self) -> bool {
        matches!(self.meaning, Meaning::Operator { .. })
            || self.has_aggregate_besides(&["count", "count_unique", "unique", "min", "max"])
    }

    fn has_aggregate_besides(&self, names: &[&str]) -> bool {
        let mut aggregates = self.head().iter().filter_map(|column| column.aggregate.as_ref());
        aggregates.any(|(name, _)| !names.contains(&name.text()))
    }

    pub fn uses(&self) -> Vec<RuleId> {
        match &self.meaning {
            Meaning::Clauses(clauses) => {
                let goals = clauses.iter().flat_map(|clause| &clause.body);
                goals.filter_map(Goal::application).map(|(rule, _)| rule).collect()
            }
            Meaning::Constant { .. } | Meaning::Computed(_) => Vec::new(),
            Meaning::Algorithm { inputs, .. } => inputs.iter().map(|&(rule, _)| rule).collect(),
            Meaning::Operator { inputs, .. } => inputs.clone(),
            Meaning::Counts { counts: Counts { graph, starts, weights }, .. } => {
                rules_in(graph).chain(starts.iter().chain(weights).copied().map(RuleId)).collect()
            }
            Meaning::Pairs { graph, .. } => rules_in(graph).collect(),
            Meaning::Walk { walk, .. } => {
                rules_in(&walk.graph).chain([RuleId(walk.seeds)]).collect()
            }
        }
    }
}

fn rules_in(graph: &Graph) -> impl Iterator<Item = RuleId> {
    graph.hops().filter_map(|hop| match hop.input {
        Input::Derived(rule) => Some(RuleId(rule)),
        Input::Stored(_) => None,
    })
}

impl Clause {
    pub fn new(head: &[Var], body: Vec<Goal>) -> Self {
        Self { head: head.iter().map(|&var| Column { var, aggregate: None }).collect(), body }
    }
}

impl Term {
    pub fn new(pieces: Vec<Piece>) -> Self {
        Self { pieces, form: Form::Other }
    }

    pub fn of(var: Var) -> Self {
        Self::new(vec![Piece::Var(var)])
    }

    pub fn vars(&self) -> impl Iterator<Item = Var> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Var(var) => Some(*var),
            _ => None,
        })
    }

    fn rename(&mut self, to: &mut dyn FnMut(Var) -> Var) {
        for piece in &mut self.pieces {
            if let Piece::Var(var) = piece {
                *var = to(*var);
            }
        }
        let parts = match &mut self.form {
            Form::Equality(sides) => &mut sides[..],
            Form::Conjunction(operands) => operands,
            _ => &mut [],
        };
        for part in parts {
            part.rename(to);
        }
    }
}

/// Whether it comes from the graph of what may run, and not from the store.
pub fn is_computed(relation: &Relation) -> bool {
    ComputedRelation::named(relation.name).is_some()
}

impl Goal {
    /// The rule that it applies or negates, and the arguments.
    pub fn application(&self) -> Option<(RuleId, &[Var])> {
        match self {
            Self::Apply(rule, args) => Some((*rule, args)),
            Self::Not(goal, _) => goal.application(),
            _ => None,
        }
    }

    /// Makes it apply or negate `to`, if it does `from`.
    pub fn redirect(&mut self, from: RuleId, to: RuleId) {
        match self {
            Self::Apply(rule, _) if *rule == from => *rule = to,
            Self::Not(goal, _) => goal.redirect(from, to),
            _ => {}
        }
    }

    /// The stored relation or the rule that it reads, and the variable of each column.
    pub fn table(&self) -> Option<(Input, Vec<(usize, Var)>)> {
        match self {
            Self::Scan(relation, _) if is_computed(relation) => None,
            Self::Scan(relation, columns) => Some((Input::Stored(relation), columns.clone())),
            Self::Apply(rule, args) => {
                Some((Input::Derived(rule.0), args.iter().copied().enumerate().collect()))
            }
            _ => None,
        }
    }

    /// All that it says, if that is a condition on one variable.
    pub fn test(&self) -> Option<(Var, Test)> {
        match self {
            Self::Filter(term @ Term { form: Form::Test(test), .. }) => {
                Some((term.vars().next()?, test.clone()))
            }
            Self::Each(var, Term { form: Form::List(among), .. }) => {
                Some((*var, among.clone().into()))
            }
            _ => {
                self.constant().map(|(var, value)| (var, ValueCondition::Is(value.clone()).into()))
            }
        }
    }

    /// The variable that it binds to a constant, and that constant.
    pub fn constant(&self) -> Option<(Var, &Constant)> {
        match self {
            Self::Bind(var, Term { form: Form::Constant(value), .. }) => Some((*var, value)),
            _ => None,
        }
    }

    /// The variables that have values after it.
    pub fn binds(&self) -> Vec<Var> {
        match self {
            Self::Scan(_, columns) => columns.iter().map(|&(_, var)| var).collect(),
            Self::Apply(_, args) => args.clone(),
            Self::Bind(var, _) | Self::Each(var, _) => vec![*var],
            Self::Same(a, b) => vec![*a, *b],
            Self::Filter(_) | Self::Not(..) => Vec::new(),
        }
    }

    /// Whether it takes `var` from a stored column that may be null.
    pub fn may_bind_null(&self, var: Var) -> bool {
        let Self::Scan(relation, columns) = self else { return false };
        let mut own = columns.iter().filter(|&&(_, bound)| bound == var);
        own.any(|&(position, _)| relation.columns[position].is_nullable())
    }

    /// The variables that must have values before it.
    pub fn needs(&self) -> Vec<Var> {
        match self {
            Self::Bind(_, term) | Self::Each(_, term) | Self::Filter(term) => term.vars().collect(),
            Self::Not(_, needs) => needs.clone(),
            Self::Scan(..) | Self::Apply(..) | Self::Same(..) => Vec::new(),
        }
    }

    /// The variables that it shares with the rest of the clause.
    pub fn vars(&self) -> Vec<Var> {
        [self.needs(), self.binds()].concat()
    }

    pub fn rename(&mut self, to: &mut dyn FnMut(Var) -> Var) {
        match self {
            Self::Scan(_, columns) => {
                for (_, var) in columns {
                    *var = to(*var);
                }
            }
            Self::Apply(_, args) => {
                for var in args {
                    *var = to(*var);
                }
            }
            Self::Bind(var, term) | Self::Each(var, term) => {
                *var = to(*var);
                term.rename(to);
            }
            Self::Same(a, b) => {
                *a = to(*a);
                *b = to(*b);
            }
            Self::Filter(term) => term.rename(to),
            Self::Not(goal, needs) => {
                goal.rename(to);
                for var in needs {
                    *var = to(*var);
                }
            }
        }
    }
}
