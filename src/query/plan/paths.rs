//! Finds the rules that are graphs: each clause is a chain of atoms from one column to the other.

use super::planner::Planner;
use super::program::{Clause, Goal, RuleId, Var};
use crate::engine::{Graph, Hop, Input, Test, ValueCondition};
use crate::error::Result;
use crate::store::schema::Access;

struct Atom {
    input: Input,
    /// The columns whose variables tie it to other atoms or to an end.
    links: Vec<(usize, Var)>,
    tests: Vec<(usize, Test)>,
}

/// The hops by which `goals` lead from `start` to `end`, if they do nothing else.
pub fn path(goals: &[Goal], start: Var, end: Var) -> Option<Vec<Hop>> {
    let mut atoms = atoms(goals, [start, end]).filter(|_| start != end)?;
    let mut hops = Vec::new();
    let mut current = start;
    while !atoms.is_empty() {
        let is_here = |atom: &&Atom| atom.links.iter().any(|&(_, var)| var == current);
        let here = atoms.iter().enumerate().filter(|(_, atom)| is_here(atom));
        // An atom that leads nowhere else only tests the value, and so comes first.
        let (position, _) = here.min_by_key(|(_, atom)| atom.links.len())?;
        let Atom { input, mut links, tests } = atoms.remove(position);
        links.sort_by_key(|&(_, var)| var != current);
        let (from, to) = match links[..] {
            [(column, _)] => (column, column),
            [(from, _), (to, next)] => {
                if current == end || atoms.iter().any(|atom| is_here(&atom)) {
                    return None;
                }
                current = next;
                (from, to)
            }
            _ => return None,
        };
        hops.push(Hop { input, from, to, tests });
    }
    (current == end).then_some(hops)
}

/// There are none unless each goal is an atom, or a test that the atoms can make themselves.
fn atoms(goals: &[Goal], ends: [Var; 2]) -> Option<Vec<Atom>> {
    let mut tables = Vec::new();
    let mut tests = Vec::new();
    for goal in goals {
        match goal.table() {
            Some(table) => tables.push(table),
            None => tests.push(goal.test()?),
        }
    }
    let uses = |var| tables.iter().flat_map(|it| &it.1).filter(|it| it.1 == var).count();
    if tests.iter().any(|&(var, _)| uses(var) == 0) {
        return None;
    }
    let is_constant = |var| tests.iter().any(|it| it.0 == var && it.1.only_value().is_some());
    let is_link = |var| ends.contains(&var) || (uses(var) > 1 && !is_constant(var));
    let mut atoms = Vec::new();
    for (input, columns) in &tables {
        let mut atom = Atom { input: *input, links: Vec::new(), tests: Vec::new() };
        for &(column, var) in columns {
            if is_link(var) {
                atom.links.push((column, var));
            }
            for (_, test) in tests.iter().filter(|it| it.0 == var) {
                atom.tests.push((column, test.suits(*input, column).then(|| test.clone())?));
            }
        }
        atoms.push(atom);
    }
    Some(atoms)
}

/// Whether it is better to follow this graph than to work its rule out. That takes a join to save,
/// no rule to wait for, and no constant that leads straight to a few rows.
pub fn is_worth_following(graph: &Graph) -> bool {
    let is_plain = |hop: &Hop| {
        let Input::Stored(relation) = hop.input else { return false };
        !hop.tests.iter().any(|(column, test)| {
            let is_listed =
                matches!(test.condition, ValueCondition::Is(_) | ValueCondition::Among(_));
            is_listed && test.holds && relation.columns[*column].access <= Access::Home
        })
    };
    graph.hops().all(is_plain) && graph.paths.iter().any(|path| path.len() > 1)
}

impl Planner<'_> {
    /// The graph whose steps are the rows of `rule`, or its closure's.
    pub fn graph_of(&mut self, rule: RuleId) -> Option<Graph> {
        if let Some(known) = self.graphs.get(&rule) {
            return known.clone();
        }
        let graph = self.find_graph(rule);
        self.graphs.insert(rule, graph.clone());
        graph
    }

    fn find_graph(&mut self, id: RuleId) -> Option<Graph> {
        let rule = &self.program[id];
        let clauses = match rule.closure {
            Some(closure) if self.leads_to(closure.step, id) => return None,
            Some(_) => &rule.clauses()[..1],
            None if rule.head().len() == 2 && self.is_plain(id) => rule.clauses(),
            None => return None,
        };
        let clauses = clauses.to_vec();
        let mut paths = Vec::new();
        for Clause { head, body } in clauses {
            paths.extend(self.paths(body, head[0].var, head[1].var)?);
        }
        Some(Graph { paths })
    }

    /// The paths of `goals`, with those of the plain rules that they apply.
    pub fn paths(&mut self, goals: Vec<Goal>, start: Var, end: Var) -> Option<Vec<Vec<Hop>>> {
        let clauses = self.inlined(Clause::new(&[start, end], goals));
        clauses.iter().map(|clause| path(&clause.body, start, end)).collect()
    }

    /// Makes the hops read planned rules.
    pub fn planned_graph(&mut self, mut graph: Graph) -> Result<Graph> {
        for hop in graph.paths.iter_mut().flatten() {
            if let Input::Derived(rule) = &mut hop.input {
                *rule = self.whole(RuleId(*rule))?.0;
            }
        }
        Ok(graph)
    }
}
