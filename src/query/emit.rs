//! A planned program as a script for the engine, with the way back from the script to the query.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::hints;
use super::place::Place;
use super::program::{Clause, Column, Goal, Meaning, Piece, Program, RuleId, Term, Var};
use super::syntax::title;
use crate::error::Error;
use crate::store::schema::Relation;
use crate::store::{EngineError, Script, View};

/// The planner has chosen the order and the demand, so the engine must not choose again.
const PREAMBLE: &str = ":reorder written;\n:disable_magic_rewrite true;\n";
const MAX_SEARCHED_ITEMS: usize = 16;

/// Which way a query follows calls. A scan of all calls goes both.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Follows {
    pub callers: bool,
    pub callees: bool,
}

pub struct Emitter<'a> {
    program: &'a Program,
    answer: RuleId,
    pub script: Script,
    pub follows: Follows,
    /// Where stretches of the script start, and what they were made from.
    origins: Vec<(usize, Place)>,
}

/// A name for the script that is unique, and still shows where it came from.
fn label(place: &Place, number: usize) -> String {
    let text = place.text();
    let is_word = text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    format!("{}_{number}", if is_word { text } else { "x" })
}

impl<'a> Emitter<'a> {
    pub fn new(program: &'a Program, answer: RuleId) -> Self {
        let script =
            Script { text: PREAMBLE.to_owned(), views: Vec::new(), params: program.params.clone() };
        let mut emitter =
            Self { program, answer, script, follows: Follows::default(), origins: Vec::new() };
        for rule in program.reachable([answer]).into_iter().rev() {
            emitter.rule(rule);
        }
        for number in 0..program.params.len() {
            if emitter.is_long(number) {
                emitter.push(&format!("among{number}[item] := item in $p{number};\n"));
            }
        }
        emitter
    }

    /// The engine would go through such a list for each value that is looked for in it.
    fn is_long(&self, param: usize) -> bool {
        self.program.params[param].as_array().is_some_and(|items| items.len() > MAX_SEARCHED_ITEMS)
    }

    pub fn push(&mut self, text: &str) {
        self.script.text.push_str(text);
    }

    pub fn written(&mut self, place: &Place) {
        self.origins.push((self.script.text.len(), place.clone()));
        self.push(place.text());
    }

    /// What the engine calls a column of the answer.
    pub fn title(&self, column: usize) -> String {
        let Column { var, aggregate } = &self.program[self.answer].head()[column];
        title(
            aggregate.as_ref().map(|(name, _)| name.text()),
            &label(&self.program.vars[var.0], var.0),
        )
    }

    pub fn explain(&self, error: EngineError) -> Error {
        let before = self.origins.partition_point(|&(start, _)| Some(start) <= error.at);
        let mut place = self.program[self.answer].name.clone();
        if let Some((at, (start, origin))) = error.at.zip(self.origins[..before].last()) {
            place = origin.clone();
            let within = place.range.start + at - start;
            if within < place.range.end && place.source.text.is_char_boundary(within) {
                place.range.start = within;
            }
        }
        // The engine shows a failed `assert` as the list of its arguments.
        let told = error
            .help
            .as_ref()
            .and_then(|help| help.strip_prefix("assertion failed: [false, ")?.strip_suffix(']'));
        if let Some(message) = told.and_then(|text| serde_json::from_str::<String>(text).ok()) {
            return Error::Query(message);
        }
        match hints::engine_help(&error, place.text()) {
            Some(help) => place.error_with_help(error.message, help),
            None => place.error(error.message),
        }
    }

    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut each: impl FnMut(&mut Self, T)) {
        for (position, item) in items.into_iter().enumerate() {
            self.push(if position == 0 { "" } else { ", " });
            each(self, item);
        }
    }

    fn var(&mut self, var: Var) {
        let place = &self.program.vars[var.0];
        self.origins.push((self.script.text.len(), place.clone()));
        self.push(&label(place, var.0));
    }

    pub fn term(&mut self, term: &Term) {
        for piece in &term.0 {
            match piece {
                Piece::Written(place) => self.written(place),
                Piece::Added(text) => self.push(text),
                Piece::Var(var) => self.var(*var),
                Piece::Param(number) => self.push(&format!("$p{number}")),
            }
        }
    }

    fn name(&mut self, rule: RuleId) {
        let name = &self.program[rule].name;
        self.origins.push((self.script.text.len(), name.clone()));
        self.push(&if rule == self.answer { "?".to_owned() } else { label(name, rule.0) });
    }

    fn head(&mut self, rule: RuleId, head: &[Column], arrow: &str) {
        self.name(rule);
        self.push("[");
        self.list(head, |this, Column { var, aggregate }| {
            let Some((name, extras)) = aggregate else { return this.var(*var) };
            this.written(name);
            this.push("(");
            this.var(*var);
            for extra in extras {
                this.push(", ");
                this.term(extra);
            }
            this.push(")");
        });
        self.push(&format!("] {arrow} "));
    }

    fn rule(&mut self, rule: RuleId) {
        match &self.program[rule].meaning {
            Meaning::Clauses(clauses) => {
                return clauses.iter().for_each(|clause| self.clause(rule, clause));
            }
            Meaning::Constant { head, rows } => {
                self.head(rule, head, "<-");
                self.term(rows);
            }
            Meaning::Algorithm { head, name, inputs, settings } => {
                self.head(rule, head, "<~");
                self.written(name);
                self.push("(");
                self.list(inputs, |this, (input, vars)| this.application(*input, vars));
                self.push(if inputs.is_empty() || settings.is_empty() { "" } else { ", " });
                self.list(settings, |this, (name, value)| {
                    this.written(name);
                    this.push(": ");
                    this.term(value);
                });
                self.push(")");
            }
        }
        self.push(";\n");
    }

    fn clause(&mut self, rule: RuleId, Clause { head, body }: &Clause) {
        self.head(rule, head, ":=");
        let mut uses: FxHashMap<Var, usize> = FxHashMap::default();
        for var in body.iter().flat_map(Goal::vars).chain(head.iter().map(|column| column.var)) {
            *uses.entry(var).or_default() += 1;
        }
        uses.retain(|_, count| *count > 1);
        let mut known = FxHashSet::default();
        self.list(body, |this, goal| {
            this.goal(goal, &known, &|var| uses.contains_key(&var));
            known.extend(goal.binds());
        });
        self.push(";\n");
    }

    fn goal(&mut self, goal: &Goal, known: &FxHashSet<Var>, is_used: &dyn Fn(Var) -> bool) {
        match goal {
            Goal::Scan(relation, columns) => {
                let mut columns: Vec<_> =
                    columns.iter().copied().filter(|&(_, var)| is_used(var)).collect();
                columns.sort_by_key(|&(position, var)| (!known.contains(&var), position));
                let count = columns.iter().filter(|(_, var)| known.contains(var)).count();
                let view = self.view(
                    relation,
                    columns.iter().map(|&(position, _)| position).collect(),
                    count,
                );
                self.push(&format!("*v{view}["));
                for (_, var) in columns {
                    self.var(var);
                    self.push(", ");
                }
                self.push("_]");
            }
            Goal::Apply(rule, args) => self.application(*rule, args),
            Goal::Each(var, term)
                if known.contains(var)
                    && let [Piece::Param(number)] = term.0[..]
                    && self.is_long(number) =>
            {
                self.push(&format!("among{number}["));
                self.var(*var);
                self.push("]");
            }
            Goal::Bind(var, term) | Goal::Each(var, term) => {
                self.var(*var);
                self.push(if matches!(goal, Goal::Bind(..)) { " = " } else { " in " });
                self.term(term);
            }
            Goal::Same(a, b) => {
                let (target, source) = if known.contains(b) { (a, b) } else { (b, a) };
                self.var(*target);
                self.push(" = ");
                self.var(*source);
            }
            Goal::Filter(term) => self.term(term),
            Goal::Not(inner, _) => {
                self.push("not ");
                self.goal(inner, known, is_used);
            }
        }
    }

    fn application(&mut self, rule: RuleId, args: &[Var]) {
        self.name(rule);
        self.push("[");
        self.list(args, |this, &var| this.var(var));
        self.push("]");
    }

    /// The number of the view with these columns, of which the first `known` have values.
    fn view(&mut self, relation: &'static Relation, columns: Vec<usize>, known: usize) -> usize {
        if relation.name == "call" {
            let knows = |name| columns[..known].contains(&relation.column(name));
            self.follows.callers |= !knows("caller");
            self.follows.callees |= !knows("callee");
        }
        let views = &mut self.script.views;
        let same = views
            .iter()
            .position(|view| view.relation.number == relation.number && view.columns == columns);
        same.unwrap_or_else(|| {
            views.push(View { relation, columns });
            views.len() - 1
        })
    }
}
