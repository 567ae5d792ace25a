//! Writes a planned program as a script for the engine.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::source_map::SourceMap;
use crate::error::{Result, suggest};
use crate::query::plan::program::{
    Bound, Clause, Column, Goal, Meaning, Piece, Program, RuleId, Term, Var,
};
use crate::query::syntax::{Query, Setting, SortKey, Span, title};
use crate::store::schema::Relation;
use crate::store::{Script, View};

/// The planner has chosen the order and the demand, so the engine must not choose again.
const PREAMBLE: &str = ":reorder written;\n:disable_magic_rewrite true;\n";
const MAX_SEARCHED_ITEMS: usize = 16;

/// Which way a query follows calls. A scan of all calls goes both.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Follows {
    pub callers: bool,
    pub callees: bool,
}

pub struct Compiled {
    pub script: Script,
    pub source_map: SourceMap,
    pub follows: Follows,
}

/// `program` is the planned form of `query`, and its rule `answer` gives the rows.
pub fn emit(
    query: &Query,
    program: &Program,
    answer: RuleId,
    bounds: &[Bound],
) -> Result<Compiled> {
    let mut emitter = Emitter {
        program,
        answer,
        script: Script {
            text: PREAMBLE.to_owned(),
            views: Vec::new(),
            params: program.params.clone(),
        },
        source_map: SourceMap::new(program[answer].name.clone()),
        follows: Follows::default(),
    };
    emitter.rules();
    emitter.options(query, bounds)?;
    let Emitter { script, source_map, follows, .. } = emitter;
    Ok(Compiled { script, source_map, follows })
}

struct Emitter<'a> {
    program: &'a Program,
    answer: RuleId,
    script: Script,
    source_map: SourceMap,
    follows: Follows,
}

/// A name for the script that is unique, and still shows where it came from.
fn label(span: &Span, number: usize) -> String {
    let text = span.text();
    let is_word = text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    format!("{}_{number}", if is_word { text } else { "x" })
}

/// The variables that stand more than once in a clause. A view needs no column for any other.
fn repeated_vars(Clause { head, body }: &Clause) -> FxHashSet<Var> {
    let mut seen = FxHashSet::default();
    let vars = body.iter().flat_map(Goal::vars).chain(head.iter().map(|column| column.var));
    vars.filter(|&var| !seen.insert(var)).collect()
}

impl Emitter<'_> {
    fn rules(&mut self) {
        for rule in self.program.reachable([self.answer]).into_iter().rev() {
            self.rule(rule);
        }
        for number in 0..self.program.params.len() {
            if self.is_long(number) {
                self.push(&format!("among{number}[item] := item in $p{number};\n"));
            }
        }
    }

    fn options(&mut self, query: &Query, bounds: &[Bound]) -> Result<()> {
        for Bound { keyword, value } in bounds {
            self.written(keyword);
            self.push(" ");
            self.term(value);
            self.push(";\n");
        }
        let titles = query.titles();
        let mut is_ordered = false;
        for option in &query.options {
            match option {
                Setting::Order(keys) => {
                    let keys = keys.iter().map(|key| self.sort_key(&titles, key));
                    self.order_by(&keys.collect::<Result<Vec<_>>>()?);
                    is_ordered = true;
                }
                Setting::Assertion(assertion) => self.written(assertion),
                Setting::Bound(..) => {}
            }
        }
        // The engine's early stop counts a row each time that it is found, unless it must sort.
        if !bounds.is_empty() && !is_ordered && !titles.is_empty() {
            self.order_by(&Vec::from_iter((0..titles.len()).map(|column| self.title(column))));
        }
        Ok(())
    }

    fn order_by(&mut self, keys: &[String]) {
        self.push(&format!(":order {};\n", keys.join(", ")));
    }

    fn sort_key(&self, titles: &[String], key: &SortKey) -> Result<String> {
        let Some(column) = titles.iter().position(|title| *title == key.title) else {
            let cause = format!("the answer has no column `{}`", key.title);
            let help = suggest(&key.title, titles.iter().map(String::as_str));
            return Err(key.span.error_with_help(cause, help));
        };
        let sign = if key.is_descending { "-" } else { "" };
        Ok(format!("{sign}{}", self.title(column)))
    }

    /// The engine would go through such a list for each value that is looked for in it.
    fn is_long(&self, param: usize) -> bool {
        self.program.params[param].as_array().is_some_and(|items| items.len() > MAX_SEARCHED_ITEMS)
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
        let Column { var, aggregate } = &self.program[self.answer].head()[column];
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
        for piece in &term.0 {
            match piece {
                Piece::Written(span) => self.written(span),
                Piece::Added(text) => self.push(text),
                Piece::Var(var) => self.var(*var),
                Piece::Param(number) => self.push(&format!("$p{number}")),
            }
        }
    }

    fn name(&mut self, rule: RuleId) {
        let name = &self.program[rule].name;
        let text = if rule == self.answer { "?".to_owned() } else { label(name, rule.0) };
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

    fn rule(&mut self, rule: RuleId) {
        match &self.program[rule].meaning {
            Meaning::Clauses(clauses) => {
                for clause in clauses {
                    self.clause(rule, clause);
                }
            }
            Meaning::Constant { head, rows } => {
                self.head(rule, head, "<-");
                self.term(rows);
                self.push(";\n");
            }
            Meaning::Algorithm { head, name, inputs, settings } => {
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
        }
    }

    fn clause(&mut self, rule: RuleId, clause: &Clause) {
        self.head(rule, &clause.head, ":=");
        let repeated = repeated_vars(clause);
        let mut known = FxHashSet::default();
        self.list(&clause.body, |this, goal| {
            this.goal(goal, &known, &repeated);
            known.extend(goal.binds());
        });
        self.push(";\n");
    }

    fn goal(&mut self, goal: &Goal, known: &FxHashSet<Var>, repeated: &FxHashSet<Var>) {
        match goal {
            Goal::Scan(relation, columns) => {
                let used = columns.iter().copied().filter(|(_, var)| repeated.contains(var));
                self.scan(relation, used.collect(), known);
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
                self.goal(inner, known, repeated);
            }
        }
    }

    /// The columns with known values go first, where the engine takes them for the key.
    fn scan(
        &mut self,
        relation: &'static Relation,
        mut columns: Vec<(usize, Var)>,
        known: &FxHashSet<Var>,
    ) {
        columns.sort_by_key(|&(position, var)| (!known.contains(&var), position));
        let known_count = columns.iter().filter(|(_, var)| known.contains(var)).count();
        let positions = columns.iter().map(|&(position, _)| position).collect();
        let view = self.view(relation, positions, known_count);
        self.push(&format!("*v{view}["));
        for (_, var) in columns {
            self.var(var);
            self.push(", ");
        }
        self.push("_]");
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
