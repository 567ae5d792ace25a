//! A query and all the rules that it uses, in the plain form that the planner rewrites.

use std::ops::{Index, IndexMut};

use crate::query::syntax::Span;
use crate::store::Value;
use crate::store::schema::Relation;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct RuleId(pub usize);

#[derive(Debug, Default)]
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
    /// A closure grows at its second column. This is the same closure growing at its first.
    pub mirror: Option<RuleId>,
    /// It is computed in full, and all its uses share the rows.
    pub is_shared: bool,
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
pub struct Bound {
    pub keyword: Span,
    pub value: Term,
}

/// An expression for the engine.
#[derive(Debug, Clone)]
pub struct Term(pub Vec<Piece>);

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

    /// Adds a rule that errors call by the name of `model`.
    pub fn add_like(&mut self, model: RuleId, clauses: Vec<Clause>) -> RuleId {
        self.add(&self[model].name.clone(), clauses)
    }

    pub fn add(&mut self, name: &Span, clauses: Vec<Clause>) -> RuleId {
        self.rules.push(Rule {
            name: name.clone(),
            meaning: Meaning::Clauses(clauses),
            mirror: None,
            is_shared: false,
        });
        RuleId(self.rules.len() - 1)
    }

    /// The text that a term is, if it is a parameter or a literal. Escapes stay as written.
    pub fn text_of<'a>(&'a self, term: &'a Term) -> Option<&'a str> {
        match &term.0[..] {
            [Piece::Param(param)] => self.params[*param].as_str(),
            [Piece::Written(span)] => {
                span.text().strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])
            }
            _ => None,
        }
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

    /// The head of the last clause, which is the one that the engine sorts by.
    pub fn head(&self) -> &[Column] {
        match &self.meaning {
            Meaning::Clauses(clauses) => clauses.last().map_or(&[], |clause| &clause.head),
            Meaning::Constant { head, .. } | Meaning::Algorithm { head, .. } => head,
        }
    }

    pub fn is_closure(&self) -> bool {
        self.mirror.is_some()
    }

    pub fn aggregates(&self) -> bool {
        self.head().iter().any(|column| column.aggregate.is_some())
    }

    /// Whether it matters to an aggregate how often a binding is found.
    pub fn counts_bindings(&self) -> bool {
        let mut names = self.head().iter().filter_map(|column| column.aggregate.as_ref());
        names.any(|(name, _)| !matches!(name.text(), "count_unique" | "unique" | "min" | "max"))
    }

    pub fn uses(&self) -> Vec<RuleId> {
        match &self.meaning {
            Meaning::Algorithm { inputs, .. } => inputs.iter().map(|&(rule, _)| rule).collect(),
            _ => {
                let goals = self.clauses().iter().flat_map(|clause| &clause.body);
                goals.filter_map(Goal::application).map(|(rule, _)| rule).collect()
            }
        }
    }
}

impl Clause {
    pub fn new(head: &[Var], body: Vec<Goal>) -> Self {
        Self { head: head.iter().map(|&var| Column { var, aggregate: None }).collect(), body }
    }
}

impl Term {
    pub fn vars(&self) -> impl Iterator<Item = Var> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Var(var) => Some(*var),
            _ => None,
        })
    }

    fn rename(&mut self, to: &mut dyn FnMut(Var) -> Var) {
        for piece in &mut self.0 {
            if let Piece::Var(var) = piece {
                *var = to(*var);
            }
        }
    }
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
        own.any(|&(position, _)| relation.columns[position].type_name.ends_with('?'))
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
