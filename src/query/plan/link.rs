//! Joins a query and the saved queries that it uses into one [`Program`]. Each use of a saved query
//! with its own arguments gets its own copy of the rules, so that those stay private.

use rustc_hash::FxHashMap;

use super::lower::Variables;
use super::program::{Bound, Clause, Column, Meaning, Program, RuleId, Term, Var};
use super::recursion::find_closures;
use super::shared::prune;
use crate::error::{Error, Result, suggest};
use crate::query::arguments::{self, Argument};
use crate::query::library::Library;
use crate::query::syntax::{
    Application, Atom, Body, Definition, ENTRY, Expr, HeadItem, ParamType, Query, Setting, Shape,
    Span,
};
use crate::reach::Algorithm;
use crate::store::{Snapshot, schema};

/// The engine's algorithms that compute from rows alone.
const ALGORITHMS: &str = "BetweennessCentrality BFS BreadthFirstSearch Chains ClosenessCentrality \
    ClusteringCoefficients CommunityDetectionLouvain ConnectedComponents Constant Cycles \
    DegreeCentrality DepthFirstSearch DFS KShortestPathYen LabelPropagation \
    MinimumSpanningForestKruskal MinimumSpanningTreePrim PageRank RandomWalk ReorderSort SCC \
    ShortestPathAStar ShortestPathBFS ShortestPathDijkstra StronglyConnectedComponents TopSort";

/// The position of the query that is run. The other instances are of saved queries that it uses.
const MAIN: usize = 0;

/// A query with values for its parameters.
pub struct Instance<'a> {
    pub query: &'a Query,
    pub is_built_in: bool,
    pub arguments: Vec<Argument>,
    /// The position in the program of its first parameter.
    first_param: usize,
    pub(super) rules: FxHashMap<&'a str, RuleId>,
    /// For the offset of each name that applies a saved query, the instance that it means.
    saved: FxHashMap<usize, usize>,
}

impl Instance<'_> {
    /// The instance of the saved query that is applied by the name at this place.
    pub fn applied(&self, name: &Span) -> Option<usize> {
        self.saved.get(&name.range.start).copied()
    }
}

pub struct Linker<'a> {
    pub snapshot: &'a Snapshot,
    pub library: &'a Library,
    pub program: Program,
    pub instances: Vec<Instance<'a>>,
    /// The shared rules that have no rows of their own, and to which no file adds any.
    pub(super) empty: Vec<RuleId>,
    closures: FxHashMap<RuleId, RuleId>,
}

impl<'a> Linker<'a> {
    pub fn new(snapshot: &'a Snapshot, library: &'a Library) -> Self {
        Self {
            snapshot,
            library,
            program: Program::default(),
            instances: Vec::new(),
            empty: Vec::new(),
            closures: FxHashMap::default(),
        }
    }

    pub fn is_check(&self) -> bool {
        self.instances[MAIN].query.check.is_some()
    }

    /// Adds the rules of `query`, and gives the one named `?`.
    pub fn link(&mut self, query: &'a Query, given: &[(String, Argument)]) -> Result<RuleId> {
        query.require_answer()?;
        let instance = self.instantiate(query, given)?;
        prune(&mut self.program, &self.empty);
        find_closures(&mut self.program);
        Ok(self.instances[instance].rules[ENTRY])
    }

    /// The value of each of the query's own parameters.
    pub fn named_arguments(&self) -> Vec<(String, Argument)> {
        let Instance { query, arguments, .. } = &self.instances[MAIN];
        query.params.iter().map(|param| param.name.clone()).zip(arguments.clone()).collect()
    }

    /// The symbols that the parameters of any instance name.
    pub fn subjects(&self) -> Vec<i64> {
        let mut subjects = Vec::new();
        for argument in self.instances.iter().flat_map(|instance| &instance.arguments) {
            if let Argument::Symbols(ids) = argument {
                subjects.extend(ids);
            }
        }
        subjects
    }

    pub fn bounds(&mut self) -> Result<Vec<Bound>> {
        let query = self.instances[MAIN].query;
        let mut bounds = Vec::new();
        for option in &query.options {
            if let Setting::Bound(keyword, value) = option {
                let value = self.term(&mut Variables::of(MAIN), value)?;
                bounds.push(Bound { keyword: keyword.clone(), value });
            }
        }
        Ok(bounds)
    }

    pub(super) fn instantiate(
        &mut self,
        query: &'a Query,
        given: &[(String, Argument)],
    ) -> Result<usize> {
        let arguments = arguments::bind(self.snapshot, query, given)?;
        let is_same =
            |other: &Instance| std::ptr::eq(other.query, query) && other.arguments == arguments;
        if let Some(instance) = self.instances.iter().position(is_same) {
            return Ok(instance);
        }
        let instance = self.instances.len();
        let first_param = self.program.params.len();
        self.program.params.extend(arguments.iter().map(|argument| match argument {
            Argument::Text(text) => text.as_str().into(),
            Argument::Value(value) => value.clone(),
            Argument::Symbols(ids) => ids.as_slice().into(),
        }));
        let mut rules = FxHashMap::default();
        for Definition { name, .. } in &query.definitions {
            rules.entry(name.text()).or_insert_with(|| self.program.add(name, Vec::new()));
        }
        for name in &query.once {
            let unknown = || name.error(format!("this query has no rule `{}`", name.text()));
            self.program[*rules.get(name.text()).ok_or_else(unknown)?].is_shared = true;
        }
        for &rule in rules.values() {
            self.program[rule].is_lazy = query.is_lazy && !self.program[rule].is_shared;
        }
        self.instances.push(Instance {
            query,
            is_built_in: self.library.is_built_in(query),
            arguments,
            first_param,
            rules,
            saved: FxHashMap::default(),
        });
        for definition in &query.definitions {
            self.define(instance, definition)?;
        }
        if query.sharing.shared.is_some() {
            self.take_additions(instance)?;
        }
        Ok(instance)
    }

    fn define(&mut self, instance: usize, definition: &'a Definition) -> Result<()> {
        let Definition { name, head, body } = definition;
        check_agreement(self.instances[instance].query.definition(name.text()), definition)?;
        let rule = self.instances[instance].rules[name.text()];
        let mut variables = Variables::of(instance);
        let head = head
            .iter()
            .map(|item| self.column(&mut variables, item))
            .collect::<Result<Vec<_>>>()?;
        self.program[rule].meaning = match body {
            Body::Atom(atom) => {
                let mut clauses = self.program[rule].clauses().to_vec();
                for body in self.bodies(&mut variables, name, atom, &[])? {
                    clauses.push(Clause { head: head.clone(), body });
                }
                Meaning::Clauses(clauses)
            }
            Body::Constant(rows) => {
                Meaning::Constant { head, rows: self.term(&mut variables, rows)? }
            }
            Body::Algorithm { name, inputs, settings } => {
                check_algorithm(name)?;
                let inputs = inputs.iter().map(|input| self.input(&mut variables, name, input));
                let inputs = inputs.collect::<Result<_>>()?;
                let settings = self.settings(&mut variables, settings)?;
                match Algorithm::named(name.text()) {
                    Some(algorithm) => self.operator(name, algorithm, head, inputs)?,
                    None => Meaning::Algorithm { head, name: name.clone(), inputs, settings },
                }
            }
        };
        Ok(())
    }

    fn settings(
        &mut self,
        variables: &mut Variables<'a>,
        written: &'a [(Span, Expr)],
    ) -> Result<Vec<(Span, Term)>> {
        written
            .iter()
            .map(|(name, value)| Ok((name.clone(), self.term(variables, value)?)))
            .collect()
    }

    fn column(&mut self, variables: &mut Variables<'a>, item: &'a HeadItem) -> Result<Column> {
        let var = variables.get(&mut self.program, &item.variable);
        let Some((name, extras)) = &item.aggregate else {
            return Ok(Column { var, aggregate: None });
        };
        let extras = extras.iter().map(|extra| self.term(variables, extra));
        Ok(Column { var, aggregate: Some((name.clone(), extras.collect::<Result<_>>()?)) })
    }

    /// An algorithm reads whole rules, so a relation's columns become a rule.
    fn input(
        &mut self,
        variables: &mut Variables<'a>,
        name: &Span,
        input: &'a Atom,
    ) -> Result<(RuleId, Vec<Var>)> {
        let columns = input.exprs();
        let named = columns.iter().filter(|column| matches!(column.shape, Shape::Variable));
        let vars: Vec<Var> =
            named.map(|column| variables.get(&mut self.program, &column.span)).collect();
        if let Atom::Application(application) = input
            && vars.len() == columns.len()
        {
            return Ok((self.rule(variables.instance, application)?.0, vars));
        }
        let bodies = self.bodies(variables, name, input, &[])?;
        let clauses = bodies.into_iter().map(|body| Clause::new(&vars, body)).collect();
        Ok((self.program.add(name, clauses), vars))
    }

    /// The position in the program of the parameter that is written `$name`, and its value.
    pub fn param(&self, instance: usize, written: &Span) -> Result<(usize, &Argument)> {
        let Instance { query, arguments, first_param, .. } = &self.instances[instance];
        let name = &written.text()[1..];
        match query.params.iter().position(|param| param.name == name) {
            Some(position) => Ok((first_param + position, &arguments[position])),
            None => {
                let help = format!("declare it before the rules: param {name}: String");
                Err(written.error_with_help(format!("no parameter is named `{name}`"), help))
            }
        }
    }

    /// The regex for `$name`, if that is a `Path` parameter whose value is a glob.
    pub fn glob(&self, instance: usize, expr: &Expr) -> Option<String> {
        let Shape::Parameter = expr.shape else { return None };
        let Instance { query, arguments, .. } = &self.instances[instance];
        let position = query.params.iter().position(|it| it.name == expr.span.text()[1..])?;
        match (query.params[position].ty, &arguments[position]) {
            (ParamType::Path, Argument::Value(path)) => arguments::path_regex(path.as_str()?),
            _ => None,
        }
    }

    /// The rule that an application names, and its head as written.
    pub fn rule(
        &mut self,
        instance: usize,
        application: &'a Application,
    ) -> Result<(RuleId, &'a [HeadItem])> {
        let (rule, definition) = self.look_up(instance, application)?;
        let head = &definition.head;
        let name = &application.name;
        if !application.is_closure {
            return Ok((rule, head));
        }
        if head.is_empty() {
            self.program[rule].applied_widths.push((name.clone(), 2));
        }
        if !matches!(head.len(), 0 | 2) {
            return Err(name.error(format!("`{}+` needs a rule with two columns", name.text())));
        }
        Ok((self.closure(name, rule), head))
    }

    /// The query's own rules hide the saved queries.
    fn look_up(
        &mut self,
        instance: usize,
        application: &'a Application,
    ) -> Result<(RuleId, &'a Definition)> {
        let name = &application.name;
        let own = &self.instances[instance];
        if let Some(&rule) = own.rules.get(name.text()) {
            if !application.arguments.is_empty() {
                return Err(name.error("only a saved query takes parameters"));
            }
            return Ok((rule, own.query.definition(name.text())));
        }
        let Some(saved) = self.library.used_by(own.query, name.text()) else {
            return Err(self.unknown_rule(own, name));
        };
        let query = saved.query()?;
        query.require_answer()?;
        let linked = self.link_saved(instance, query, application)?;
        self.instances[instance].saved.insert(name.range.start, linked);
        Ok((self.instances[linked].rules[ENTRY], query.definition(ENTRY)))
    }

    fn unknown_rule(&self, instance: &Instance, name: &Span) -> Error {
        let own = instance.rules.keys().copied().filter(|&rule| rule != ENTRY);
        let help = match schema::find(name.text()) {
            Some(relation) => {
                format!(
                    "the relation is written *{}{{{}}}",
                    relation.name, relation.columns[0].name
                )
            }
            None => suggest(name.text(), own.chain(self.library.rule_names())),
        };
        name.error_with_help(format!("no rule is named `{}`", name.text()), help)
    }

    fn link_saved(
        &mut self,
        instance: usize,
        query: &'a Query,
        application: &Application,
    ) -> Result<usize> {
        let argument = |(name, value): &(Span, Expr)| {
            let value = match &value.shape {
                Shape::Constant(value) => Argument::Value(value.clone()),
                Shape::Parameter => self.param(instance, &value.span)?.1.clone(),
                _ => return Err(value.span.error("this value is out of range")),
            };
            Ok((name.text().to_owned(), value))
        };
        let given = application.arguments.iter().map(argument).collect::<Result<Vec<_>>>()?;
        self.instantiate(query, &given).map_err(|error| match error {
            Error::Argument(why) => match why.split_once("\nhelp: ") {
                Some((cause, help)) => application.name.error_with_help(cause, help),
                None => application.name.error(why),
            },
            other => other,
        })
    }

    fn closure(&mut self, name: &Span, step: RuleId) -> RuleId {
        *self.closures.entry(step).or_insert_with(|| {
            let closure = self.program.add(name, Vec::new());
            self.program.make_closure(closure, step);
            closure
        })
    }

    /// Its head may be left empty.
    fn operator(
        &mut self,
        name: &Span,
        algorithm: Algorithm,
        mut head: Vec<Column>,
        inputs: Vec<(RuleId, Vec<Var>)>,
    ) -> Result<Meaning> {
        let width = algorithm.width();
        if head.is_empty() {
            head.resize_with(width, || Column { var: self.program.var(name), aggregate: None });
        } else if head.len() != width {
            let cause = format!("`{}` gives {width} columns, not {}", name.text(), head.len());
            return Err(name.error(cause));
        }
        let inputs = inputs.into_iter().map(|(rule, _)| rule).collect();
        Ok(Meaning::Operator { head, name: name.clone(), algorithm, inputs })
    }
}

fn check_algorithm(name: &Span) -> Result<()> {
    let own = Algorithm::ALL.map(Algorithm::name);
    let known = Vec::from_iter(ALGORITHMS.split(' ').chain(own));
    if known.contains(&name.text()) {
        return Ok(());
    }
    let cause = format!("no algorithm is named `{}`", name.text());
    Err(name.error_with_help(cause, suggest(name.text(), known)))
}

fn check_agreement(first: &Definition, later: &Definition) -> Result<()> {
    let aggregates = |definition: &Definition| -> Vec<Option<String>> {
        let items = definition.head.iter();
        items.map(|item| Some(item.aggregate.as_ref()?.0.text().to_owned())).collect()
    };
    let name = later.name.text();
    match (&first.body, &later.body) {
        _ if std::ptr::eq(first, later) => Ok(()),
        (Body::Atom(_), Body::Atom(_)) if aggregates(first) == aggregates(later) => Ok(()),
        (Body::Atom(_), Body::Atom(_)) => Err(later.name.error(format!(
            "each head of `{name}` needs the same number of columns and the same aggregates"
        ))),
        _ => Err(later.name.error(format!("`{name}` is defined again, which only `:=` allows"))),
    }
}
