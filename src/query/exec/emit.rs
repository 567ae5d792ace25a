//! Writes one stage of a plan as a script for the engine.

use rustc_hash::FxHashSet;

use super::atoms::{Atom, as_projection, atoms};
use super::source_map::SourceMap;
use crate::engine::{Input, KEEP, Projection, Reading, Script, Selection, View};
use crate::query::plan::Stage;
use crate::query::plan::program::{
    Bound, Clause, Column, Goal, Meaning, Piece, Program, RuleId, Term, Var,
};
use crate::query::syntax::{Span, title};

/// The planner has chosen the order and the demand, so the engine must not choose again.
pub const AS_PLANNED: &str = ":reorder written;\n:disable_magic_rewrite true;\n";

pub struct Compiled {
    pub script: Script,
    pub source_map: SourceMap,
}

/// How the rows of the last stage are sorted, cut and checked.
#[derive(Default, Clone)]
pub struct Finish {
    /// `:limit` and `:offset`.
    pub bounds: Vec<Bound>,
    pub order: Vec<SortColumn>,
    pub assertions: Vec<Span>,
}

#[derive(Clone, Copy)]
pub struct SortColumn {
    pub column: usize,
    pub is_descending: bool,
}

/// Only the last stage has a `finish`. `width` gives the number of columns of a rule in an earlier stage.
pub fn emit(
    program: &Program,
    stage: &Stage,
    finish: Option<&Finish>,
    width: &dyn Fn(RuleId) -> usize,
) -> Compiled {
    let mut emitter = Emitter::new(program, stage);
    emitter.may_project = finish.is_none() && !stage.is_recursive;
    let is_algorithm = matches!(program[stage.rules[0]].meaning, Meaning::Algorithm { .. });
    emitter.script.is_algorithm = is_algorithm;
    emitter.script.works_alone = stage.is_recursive || is_algorithm;
    for &rule in &stage.rules {
        emitter.rule(rule, width);
    }
    if stage.is_recursive {
        emitter.push(&format!("?[] <~ {KEEP}("));
        emitter.list(&stage.rules, |this, &rule| this.application(rule, &[]));
        emitter.push(");\n");
    }
    if let Some(finish) = finish {
        emitter.finish(finish);
    }
    if !emitter.script.text.is_empty() {
        emitter.push(AS_PLANNED);
    }
    Compiled { script: emitter.script, source_map: emitter.source_map }
}

/// A script that is just `term`, which has no variables. Errors point at `origin`, if at no part.
pub fn expression(program: &Program, term: &Term, origin: RuleId) -> Compiled {
    let stage = Stage { rules: vec![origin], is_recursive: false, needs: Vec::new() };
    let mut emitter = Emitter::new(program, &stage);
    emitter.term(term);
    Compiled { script: emitter.script, source_map: emitter.source_map }
}

/// A name for the script that is unique, and still shows where it came from.
pub fn label(span: &Span, number: usize) -> String {
    let text = span.text();
    let is_word = text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    format!("{}_{number}", if is_word { text } else { "x" })
}

struct Emitter<'a> {
    program: &'a Program,
    stage: &'a Stage,
    script: Script,
    source_map: SourceMap,
    /// How many clauses have been written.
    clauses: usize,
    /// The rows need not all pass through the engine.
    may_project: bool,
}

impl<'a> Emitter<'a> {
    fn new(program: &'a Program, stage: &'a Stage) -> Self {
        Self {
            program,
            stage,
            script: Script::default(),
            source_map: SourceMap::new(program[stage.rules[0]].name.clone()),
            clauses: 0,
            may_project: false,
        }
    }

    fn finish(&mut self, Finish { bounds, order, assertions }: &Finish) {
        for Bound { keyword, value } in bounds {
            self.written(keyword);
            self.push(" ");
            self.term(value);
            self.push(";\n");
        }
        if !order.is_empty() {
            self.push(":order ");
            self.list(order, |this, key| {
                let sign = if key.is_descending { "-" } else { "" };
                this.push(&format!("{sign}{}", this.title(key.column)));
            });
            self.push(";\n");
        }
        for assertion in assertions {
            self.written(assertion);
            self.push(";\n");
        }
    }

    fn push(&mut self, text: &str) {
        self.script.text.push_str(text);
    }

    /// An error in `text` will point at `origin`.
    fn push_from(&mut self, origin: &Span, text: &str) {
        self.source_map.add(self.script.text.len(), origin);
        self.push(text);
    }

    fn written(&mut self, span: &Span) {
        self.push_from(span, span.text());
    }

    /// What the engine calls a column of the answer.
    fn title(&self, column: usize) -> String {
        let Column { var, aggregate } = &self.program[self.stage.rules[0]].head()[column];
        title(
            aggregate.as_ref().map(|(name, _)| name.text()),
            &label(&self.program.vars[var.0], var.0),
        )
    }

    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut each: impl FnMut(&mut Self, T)) {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.push(", ");
            }
            each(self, item);
        }
    }

    fn var(&mut self, var: Var) {
        let span = &self.program.vars[var.0];
        self.push_from(span, &label(span, var.0));
    }

    fn term(&mut self, term: &Term) {
        for piece in &term.pieces {
            match piece {
                Piece::Written(span) => self.written(span),
                Piece::Added(text) => self.push(text),
                Piece::Var(var) => self.var(*var),
                Piece::Param(number) => {
                    self.push(&format!("$p{number}"));
                    let entry = self.script.params.entry(format!("p{number}"));
                    entry.or_insert_with(|| self.program.params[*number].clone());
                }
            }
        }
    }

    /// A rule that is a stage by itself is the answer of its script.
    fn name(&mut self, rule: RuleId) {
        let name = &self.program[rule].name;
        let text = if self.stage.is_recursive { label(name, rule.0) } else { "?".to_owned() };
        self.push_from(name, &text);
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

    fn rule(&mut self, rule: RuleId, width: &dyn Fn(RuleId) -> usize) {
        match &self.program[rule].meaning {
            Meaning::Constant { head, rows } => {
                self.head(rule, head, "<-");
                self.term(rows);
                self.push(";\n");
            }
            Meaning::Algorithm { head, name, inputs, settings } => {
                for input in FxHashSet::from_iter(inputs.iter().map(|&(input, _)| input)) {
                    self.input(input, width(input));
                }
                self.head(rule, head, "<~");
                self.written(name);
                self.push("(");
                self.list(inputs, |this, (input, vars)| this.application(*input, vars));
                if !inputs.is_empty() && !settings.is_empty() {
                    self.push(", ");
                }
                self.list(settings, |this, (name, value)| {
                    this.written(name);
                    this.push(": ");
                    this.term(value);
                });
                self.push(");\n");
            }
            _ => {
                for clause in self.program[rule].clauses() {
                    self.clause(rule, clause);
                    self.clauses += 1;
                }
            }
        }
    }

    /// An algorithm would take the last column of a view for a weight, so it gets a rule.
    fn input(&mut self, rule: RuleId, width: usize) {
        let names = String::from_iter((0..width).map(|column| format!("c{column}, ")));
        let name = label(&self.program[rule].name, rule.0);
        self.push(&format!("{name}[{}] := ", names.trim_end_matches(", ")));
        let selection = Selection::of(Input::Derived(rule.0));
        self.view(Reading::Rows { selection, columns: (0..width).collect() }, false);
        self.push(&format!("[{names}_];\n"));
    }

    fn clause(&mut self, rule: RuleId, clause: &'a Clause) {
        let atoms = atoms(self.program, &self.stage.rules, rule, clause);
        if self.may_project
            && let Some((selection, columns)) = as_projection(&clause.head, &atoms)
        {
            self.script.projections.push(Projection { selection, columns, clause: self.clauses });
            return;
        }
        self.head(rule, &clause.head, ":=");
        let mut known = FxHashSet::default();
        self.list(atoms, |this, atom| match atom {
            Atom::Goal(goal) => {
                this.goal(goal, &known);
                known.extend(goal.binds());
            }
            Atom::View { reading, vars, is_negated } => {
                this.view_atom(reading, &vars, is_negated);
                known.extend(vars);
            }
        });
        self.push(";\n");
    }

    fn goal(&mut self, goal: &Goal, known: &FxHashSet<Var>) {
        match goal {
            Goal::Apply(rule, args) => self.application(*rule, args),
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
            Goal::Scan(..) | Goal::Not(..) => unreachable!("it reads a complete table, by a view"),
        }
    }

    fn view_atom(&mut self, reading: Reading, vars: &[Var], is_negated: bool) {
        if is_negated {
            self.push("not ");
        }
        self.view(reading, is_negated);
        self.push("[");
        for &var in vars {
            self.var(var);
            self.push(", ");
        }
        self.push("_]");
    }

    fn view(&mut self, reading: Reading, is_negated: bool) {
        let view = View { reading, is_negated, clause: self.clauses };
        self.push(&format!("*{}", view.name(self.script.views.len())));
        self.script.views.push(view);
    }

    fn application(&mut self, rule: RuleId, args: &[Var]) {
        let name = &self.program[rule].name;
        self.push_from(name, &label(name, rule.0));
        self.push("[");
        self.list(args, |this, &var| this.var(var));
        self.push("]");
    }
}
