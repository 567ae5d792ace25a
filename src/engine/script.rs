//! Runs one script on Cozo.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use cozo::data::functions::current_validity;
use cozo::parse::{CozoScript, parse_script};
use cozo::{CustomAggrRegistries, DataValue, Db, NamedRows, ScriptMutability, SimpleFixedRule};
use miette::IntoDiagnostic;

use super::storage::{self, Source, Views};
use super::view::{OpenView, Tuple, Tuples};
use super::{Constant, Derived, Selection, Tables, View, chains, numbers};
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::store::{Table, Value};

/// The algorithm by which a script gives the rows of several rules: `?[] <~ Keep(a[], b[])`.
pub const KEEP: &str = "Keep";

const POLL: Duration = Duration::from_millis(10);

/// The codes of the errors that an expression can give.
const OF_EXPRESSIONS: [&str; 3] =
    ["eval::throw", "eval::predicate_not_bool", "eval::invalid_spread_unif"];

/// CozoScript, in which each view stands under its [name](View::name).
#[derive(Debug, Default)]
pub struct Script {
    pub text: String,
    pub views: Vec<View>,
    /// By their names, without the `$`.
    pub params: BTreeMap<String, Value>,
    /// Further clauses of `?`. The text is empty if they are all.
    pub projections: Vec<Projection>,
    /// It has a recursion or an algorithm, which can run for long and read no view.
    pub works_alone: bool,
    /// Its views are the inputs of an algorithm, which needs each even if another is empty.
    pub is_algorithm: bool,
}

/// A clause that only takes some columns of a selection, which leaves the engine nothing to do.
#[derive(Debug)]
pub struct Projection {
    pub selection: Selection,
    pub columns: Vec<Projected>,
    /// Its position among the clauses of the script.
    pub clause: usize,
}

#[derive(Debug)]
pub enum Projected {
    Column(usize),
    Constant(Constant),
}

impl Projection {
    fn add_to(&self, rows: &mut Derived, tables: &Tables, observer: &dyn Observer) -> Result<()> {
        observer.seeks(self.clause);
        tables.reader(&self.selection)?.visit_all(|row| {
            observer.reads_row();
            rows.push(self.columns.iter().map(|column| match column {
                Projected::Column(position) => row.get(*position),
                Projected::Constant(constant) => constant.datum(),
            }));
        })
    }
}

/// Is told what a script is reading.
pub trait Observer: Sync {
    /// An atom of this clause is about to be read.
    fn seeks(&self, clause: usize);

    fn reads_row(&self);
}

#[derive(Debug)]
pub struct EngineError {
    pub message: String,
    pub help: Option<String>,
    /// The byte of the script that the error is about.
    pub at: Option<usize>,
    /// An expression has failed on the values of some row.
    pub is_of_expression: bool,
}

impl From<miette::Report> for EngineError {
    fn from(report: miette::Report) -> Self {
        let causes: Vec<String> = report.chain().map(ToString::to_string).collect();
        let label = report.labels().and_then(|mut labels| labels.next());
        Self {
            message: causes.join(": "),
            help: report.help().map(|help| help.to_string()),
            at: label.map(|label| label.offset()),
            is_of_expression: report
                .code()
                .is_some_and(|it| OF_EXPRESSIONS.contains(&&*it.to_string())),
        }
    }
}

impl Script {
    /// The rows of `?`, as an answer.
    pub fn answer(&self, tables: &Tables, observer: &dyn Observer) -> Result<Table, EngineError> {
        let NamedRows { headers, rows, .. } = self.run(tables, observer, None)?;
        let rows = rows.into_iter().map(|row| row.into_iter().map(into_json).collect());
        Ok(Table { columns: headers, rows: rows.collect() })
    }

    /// The rows of `?`, for later scripts.
    pub fn derive(&self, tables: &Tables, observer: &dyn Observer) -> Result<Derived, EngineError> {
        let mut derived = match self.projections.first() {
            Some(projection) if self.text.is_empty() => Derived::new(projection.columns.len()),
            _ => {
                let NamedRows { headers, rows, .. } = self.run(tables, observer, None)?;
                Derived::of_tuples(headers.len(), rows)
            }
        };
        for projection in &self.projections {
            projection.add_to(&mut derived, tables, observer).into_diagnostic()?;
        }
        Ok(if self.projections.is_empty() { derived } else { derived.distinct() })
    }

    /// The rows of each rule that the script gives to [`KEEP`].
    pub fn keep(
        &self,
        tables: &Tables,
        observer: &dyn Observer,
    ) -> Result<Vec<Derived>, EngineError> {
        let (sender, kept) = mpsc::channel();
        let keep = SimpleFixedRule::new(1, move |inputs: Vec<NamedRows>, _| {
            for NamedRows { headers, rows, .. } in inputs {
                sender.send(Derived::of_tuples(headers.len(), rows)).ok();
            }
            Ok(NamedRows::default())
        });
        self.run(tables, observer, Some(keep))?;
        Ok(kept.try_iter().collect())
    }

    fn run(
        &self,
        tables: &Tables,
        observer: &dyn Observer,
        keep: Option<SimpleFixedRule>,
    ) -> miette::Result<NamedRows> {
        let mut source = OpenViews { relations: Vec::new(), cancel: tables.cancel, observer };
        let futile =
            self.views.iter().filter(|view| !self.is_algorithm && view.ends_its_clause(tables));
        let futile = Vec::from_iter(futile.map(|view| view.clause));
        for (position, view) in self.views.iter().enumerate() {
            source.relations.push(OpenRelation {
                id: storage::declare(&view.name(position), view.width())?,
                view,
                is_futile: !view.is_negated && futile.contains(&view.clause),
                open: OpenView::new(view, tables).into_diagnostic()?,
            });
        }
        let db = Db::new(Views(Some(&source)))?;
        db.set_query_factorization(false);
        if let Some(keep) = keep {
            db.register_fixed_rule(KEEP.to_owned(), keep)?;
        }
        if self.is_algorithm {
            for (name, algorithm) in chains::algorithms(tables.cancel) {
                db.register_fixed_rule(name.to_owned(), algorithm)?;
            }
        }
        let now = current_validity();
        let aggregates = CustomAggrRegistries { meet: &BTreeMap::new(), bounded: &BTreeMap::new() };
        let algorithms = db.get_fixed_rules();
        let mut parsed = parse_script(&self.text, &self.values(), &algorithms, aggregates, now)?;
        if let CozoScript::Single(program) = &mut parsed {
            numbers::normalize_program(program)?;
        }
        let run = || db.run_script_ast(parsed, now, ScriptMutability::Immutable);
        if !self.works_alone {
            return run();
        }
        // The first query of a database has the number 0.
        killed_by(tables.cancel, run, || {
            db.run_script("::kill 0", BTreeMap::new(), ScriptMutability::Immutable).ok();
        })
    }

    fn values(&self) -> BTreeMap<String, DataValue> {
        self.params.iter().map(|(name, value)| (name.clone(), value.into())).collect()
    }
}

/// Runs `job`, while another thread calls `kill` from a cancellation on. Only views see that themselves.
fn killed_by<T>(
    cancel: &Cancel,
    job: impl FnOnce() -> miette::Result<T>,
    kill: impl Fn() + Send,
) -> miette::Result<T> {
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        let killer = move || {
            while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                if cancel.check().is_err() {
                    kill();
                }
            }
        };
        thread::Builder::new().spawn_scoped(scope, killer).into_diagnostic()?;
        job()
    })
}

/// The value of a script that is one expression.
pub fn evaluate(script: &Script) -> Result<Value, EngineError> {
    Ok(into_json(cozo::evaluate_expressions(&script.text, &script.values(), &BTreeMap::new())?))
}

fn into_json(mut value: DataValue) -> Value {
    numbers::normalize_value(&mut value);
    value.into()
}

struct OpenViews<'v, 'a> {
    relations: Vec<OpenRelation<'v, 'a>>,
    cancel: &'v Cancel,
    observer: &'v dyn Observer,
}

struct OpenRelation<'v, 'a> {
    id: u64,
    view: &'v View,
    /// Its clause can give no row, so it need not give any.
    is_futile: bool,
    open: OpenView<'v, 'a>,
}

impl Source for OpenViews<'_, '_> {
    fn tuples(&self, id: u64, mut bound: Tuple) -> Result<Tuples<'_>> {
        self.cancel.check()?;
        let found = self.relations.iter().find(|relation| relation.id == id);
        let Some(relation) = found.filter(|it| it.view.known() <= bound.len()) else {
            return Err(Error::Query("the engine has left the planned order".to_owned()));
        };
        if relation.is_futile {
            return Ok(Box::new(std::iter::empty()));
        }
        self.observer.seeks(relation.view.clause);
        bound.truncate(relation.view.known());
        Ok(Box::new(relation.open.tuples(bound)?.map(|tuple| {
            self.cancel.check()?;
            self.observer.reads_row();
            tuple
        })))
    }
}
