//! Gives each goal that reads a complete table a view, and has the view do what it can of the goals
//! that follow. A row that fails there costs a small part of one that gets into the engine.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::{
    Constant, Graph, Input, Pairs, Probe, Projected, Question, Reading, Selection, Test,
    ValueCondition,
};
use crate::query::plan::program::{Clause, Column, Goal, Meaning, Program, RuleId, Var};
use crate::store::schema::Access;

/// The engine would copy and search a longer list for each row.
const MAX_SEARCHED_ITEMS: usize = 16;

pub enum Atom<'p> {
    /// The engine evaluates it as it is.
    Goal(&'p Goal),
    View {
        reading: Reading,
        vars: Vec<Var>,
        is_negated: bool,
    },
}

/// The atoms of a clause of `rule`, which is among the rules `stage`.
pub fn atoms<'p>(
    program: &'p Program,
    stage: &'p [RuleId],
    rule: RuleId,
    Clause { head, body }: &'p Clause,
) -> Vec<Atom<'p>> {
    let mut rest = Rest {
        program,
        stage,
        rule,
        head,
        pending: body.iter().collect(),
        known: FxHashSet::default(),
        constants: FxHashMap::default(),
    };
    let mut atoms = Vec::new();
    while let Some(goal) = rest.pending.pop_front() {
        atoms.push(rest.atom(goal));
    }
    without_unused_constants(atoms, head)
}

/// The selection and the columns of a clause that has only one view, and constants.
pub fn as_projection(head: &[Column], atoms: &[Atom]) -> Option<(Selection, Vec<Projected>)> {
    let (last, others) = atoms.split_last()?;
    let Atom::View { reading: Reading::Rows { selection, columns }, vars, .. } = last else {
        return None;
    };
    let mut constants = FxHashMap::default();
    for atom in others {
        let Atom::Goal(goal) = atom else { return None };
        let (var, value) = goal.constant()?;
        if constants.insert(var, value).is_some() {
            return None;
        }
    }
    let projected = |Column { var, aggregate }: &Column| match vars.iter().position(|it| it == var)
    {
        _ if aggregate.is_some() => None,
        Some(position) => Some(Projected::Column(columns[position])),
        None => constants.get(var).map(|&value| Projected::Constant(value.clone())),
    };
    Some((selection.clone(), head.iter().map(projected).collect::<Option<_>>()?))
}

fn without_unused_constants<'p>(mut atoms: Vec<Atom<'p>>, head: &[Column]) -> Vec<Atom<'p>> {
    let mut uses = FxHashMap::<Var, usize>::default();
    let vars = atoms.iter().flat_map(|atom| match atom {
        Atom::Goal(goal) => goal.vars(),
        Atom::View { vars, .. } => vars.clone(),
    });
    for var in vars.chain(head.iter().map(|column| column.var)) {
        *uses.entry(var).or_default() += 1;
    }
    let is_unused = |goal: &Goal| goal.constant().is_some_and(|(var, _)| uses[&var] == 1);
    atoms.retain(|atom| !matches!(atom, Atom::Goal(goal) if is_unused(goal)));
    atoms
}

/// A clause from some goal on.
#[derive(Clone)]
struct Rest<'p> {
    program: &'p Program,
    stage: &'p [RuleId],
    rule: RuleId,
    head: &'p [Column],
    pending: VecDeque<&'p Goal>,
    known: FxHashSet<Var>,
    constants: FxHashMap<Var, &'p Constant>,
}

/// A goal that reads a complete table.
struct TableGoal {
    input: Input,
    columns: Vec<(usize, Var)>,
    is_negated: bool,
}

/// What a view takes over.
struct Read {
    selection: Selection,
    /// The variables of the selection's key.
    key: Vec<Var>,
    /// The other columns that the rest of the clause needs.
    outputs: Vec<(usize, Var)>,
    /// It does not matter how many rows there are, only whether there is one.
    is_existence: bool,
}

fn unnegated(goal: &Goal) -> (&Goal, bool) {
    match goal {
        Goal::Not(inner, _) => (inner, true),
        _ => (goal, false),
    }
}

fn equates(goal: &Goal, one: Var, other: Var) -> bool {
    matches!(*goal, Goal::Same(a, b) if (a, b) == (one, other) || (a, b) == (other, one))
}

impl<'p> Rest<'p> {
    fn atom(&mut self, goal: &'p Goal) -> Atom<'p> {
        if let Some(table) = self.table(goal) {
            return self.table_view(&table);
        }
        let atom = self.pairs_view(goal).or_else(|| self.check_view(goal));
        if let Some((var, value)) = goal.constant().filter(|(var, _)| !self.known.contains(var)) {
            self.constants.insert(var, value);
        }
        self.known.extend(goal.binds());
        atom.unwrap_or(Atom::Goal(goal))
    }

    fn table(&self, goal: &Goal) -> Option<TableGoal> {
        let (positive, is_negated) = unnegated(goal);
        if let Goal::Apply(rule, _) = positive
            && (self.stage.contains(rule) || self.graph(*rule).is_some())
        {
            return None;
        }
        let (input, columns) = positive.table()?;
        Some(TableGoal { input, columns, is_negated })
    }

    /// The graph of a rule that is followed, and whether the rule is its closure.
    fn graph(&self, rule: RuleId) -> Option<(&'p Graph, bool)> {
        let Meaning::Pairs { graph, is_closure } = &self.program[rule].meaning else { return None };
        Some((graph, *is_closure))
    }

    fn is_used(&self, var: Var) -> bool {
        self.head.iter().any(|column| column.var == var)
            || self.pending.iter().any(|goal| goal.vars().contains(&var))
    }

    fn table_view(&mut self, table: &TableGoal) -> Atom<'p> {
        // The engine negates only an atom that has a known variable.
        let varies = |var| self.known.contains(var) && !self.constants.contains_key(var);
        let folds_constants = !table.is_negated || table.columns.iter().any(|(_, var)| varies(var));
        let Read { selection, key, outputs, is_existence } = self.read(table, folds_constants);
        let (columns, found): (Vec<usize>, Vec<Var>) = outputs.into_iter().unzip();
        let reading = if is_existence {
            Reading::Existence(selection)
        } else {
            Reading::Rows { selection, columns }
        };
        Atom::View { reading, vars: [key, found].concat(), is_negated: table.is_negated }
    }

    fn read(&mut self, table: &TableGoal, folds_constants: bool) -> Read {
        let input = table.input;
        let mut selection = Selection::of(input);
        let mut key = Vec::new();
        let mut outputs = Vec::new();
        for &(column, var) in &table.columns {
            if let Some(&value) = self.constants.get(&var).filter(|_| folds_constants) {
                selection.tests.push((column, ValueCondition::Is(value.clone()).into()));
            } else if self.known.contains(&var) {
                selection.key.push(column);
                key.push(var);
            } else {
                outputs.push((column, var));
            }
        }
        if table.is_negated {
            return Read { selection, key, outputs: Vec::new(), is_existence: true };
        }
        let is_single = self.has_one_row(table);
        self.known.extend(outputs.iter().map(|&(_, var)| var));
        selection.tests.extend(self.take_tests(input, &outputs));
        while let Some(probe) = self.take_probe(table, &outputs) {
            selection.probes.push(probe);
        }
        outputs.retain(|&(_, var)| self.is_used(var));
        let is_counted = !is_single && self.program[self.rule].counts_bindings();
        Read { selection, key, is_existence: outputs.is_empty() && !is_counted, outputs }
    }

    /// Whether at most one row has the values that are known.
    fn has_one_row(&self, table: &TableGoal) -> bool {
        let mut columns = table.columns.iter();
        match table.input {
            Input::Derived(_) => columns.all(|(_, var)| self.known.contains(var)),
            Input::Stored(relation) => columns.any(|(column, var)| {
                self.known.contains(var) && relation.columns[*column].access == Access::Key
            }),
        }
    }

    /// Takes out the pending goals that only test one of these columns.
    fn take_tests(&mut self, input: Input, columns: &[(usize, Var)]) -> Vec<(usize, Test)> {
        let mut tests = Vec::new();
        self.pending.retain(|goal| {
            let Some((var, test)) = goal.test() else { return true };
            let column = columns.iter().find(|it| it.1 == var && test.suits(input, it.0));
            let Some(&(column, _)) = column else { return true };
            tests.push((column, test));
            false
        });
        tests
    }

    /// Takes out the next goal that reads, if it only asks whether a row of `table` has a match.
    fn take_probe(&mut self, table: &TableGoal, new: &[(usize, Var)]) -> Option<Probe> {
        let is_expression = |goal: &&Goal| matches!(goal, Goal::Filter(_) | Goal::Bind(..));
        let position = self.pending.iter().position(|goal| !is_expression(goal))?;
        let other = self.table(self.pending[position])?;
        let mut computed = self.pending.range(..position).flat_map(|goal| goal.binds());
        if computed.any(|var| other.columns.iter().any(|it| it.1 == var)) {
            return None;
        }
        let column_of = |var| table.columns.iter().find(|it| it.1 == var).map(|it| it.0);
        let varies = |var: &Var| self.known.contains(var) && !self.constants.contains_key(var);
        let shared = Vec::from_iter(other.columns.iter().map(|it| it.1).filter(varies));
        let columns = shared.iter().map(|&var| column_of(var)).collect::<Option<_>>()?;
        if !new.iter().any(|(_, var)| shared.contains(var)) {
            return None;
        }
        let mut trial = self.clone();
        trial.pending.remove(position);
        let Read { selection, is_existence: true, .. } = trial.read(&other, true) else {
            return None;
        };
        *self = trial;
        Some(Probe { columns, selection, holds: !other.is_negated })
    }

    fn pairs_view(&self, goal: &Goal) -> Option<Atom<'p>> {
        let (Goal::Apply(rule, ends), is_negated) = unnegated(goal) else { return None };
        let (graph, is_closure) = self.graph(*rule)?;
        let is_known = |var| self.known.contains(&var);
        let is_counted = self.program[self.rule].counts_bindings();
        let matters = |var| is_known(var) || (!is_negated && (is_counted || self.is_used(var)));
        let rank = |var| (is_known(var), matters(var));
        let (graph, start, end) = if rank(ends[1]) > rank(ends[0]) {
            (graph.clone().reversed(), ends[1], ends[0])
        } else {
            (graph.clone(), ends[0], ends[1])
        };
        let is_loop = self.pending.iter().any(|goal| equates(goal, start, end));
        let (question, vars) = match (is_known(start), matters(end)) {
            (true, _) if is_known(end) => (Question::IsPair, vec![start, end]),
            (true, true) => (Question::Ends, vec![start, end]),
            (true, false) => (Question::HasEnd, vec![start]),
            (false, _) if is_loop => (Question::Cycles, vec![start, end]),
            (false, true) => (Question::All, vec![start, end]),
            (false, false) => (Question::Starts, vec![start]),
        };
        let is_sorted = self.program[self.rule].sees_order();
        let reading = Reading::Pairs(Pairs { graph, is_closure, question, is_sorted });
        Some(Atom::View { reading, vars, is_negated })
    }

    /// For a search of a long list, which no view before it could take over.
    fn check_view(&self, goal: &Goal) -> Option<Atom<'p>> {
        let (var, test) = goal.test().filter(|(var, _)| self.known.contains(var))?;
        let is_long =
            matches!(&test.condition, ValueCondition::Among(it) if it.count() > MAX_SEARCHED_ITEMS);
        let reading = is_long.then_some(Reading::Check(test))?;
        Some(Atom::View { reading, vars: vec![var], is_negated: false })
    }
}
