//! Runs a script on Cozo, whose storage is a snapshot seen through the script's views.

use std::collections::BTreeMap;
use std::iter::once;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cozo::data::functions::current_validity;
use cozo::parse::{CozoScript, parse_script};
use cozo::{
    CustomAggrRegistries, DataValue, Db, NamedRows, ScriptMutability, SimpleFixedRule, Storage,
    StoreTx, ValidityTs,
};
use miette::{IntoDiagnostic, miette};
use serde::{Deserialize, Serialize};

use super::view::{Reader, View};
use super::{Snapshot, Value, numbers};

type Tuple = Vec<DataValue>;
type Entry = (Vec<u8>, Vec<u8>);
type Scan<'a, T> = Box<dyn Iterator<Item = miette::Result<T>> + 'a>;

type Catalog = BTreeMap<Vec<u8>, Vec<u8>>;

/// By the widths of a script's views. Only built-in queries run in a process that lasts.
static CATALOGS: Mutex<BTreeMap<Vec<usize>, Catalog>> = Mutex::new(BTreeMap::new());

/// CozoScript, in which `*v0`, `*v1` and so on are the views and `$p0`, `$p1` the parameters.
#[derive(Debug, Default)]
pub struct Script {
    pub text: String,
    pub views: Vec<View>,
    pub params: Vec<Value>,
}

/// Algorithms in Rust, which a script applies as it does the engine's own.
pub trait Operators: Send + Sync {
    /// The name of each, and how many columns it gives.
    fn signatures(&self) -> &'static [(&'static str, usize)];

    /// `inputs` has the rows of each rule that it is applied to.
    fn run(&self, name: &str, inputs: &[Vec<Vec<Value>>]) -> crate::Result<Vec<Vec<Value>>>;
}

fn register(db: &Db<Views>, operators: &Arc<dyn Operators>) -> miette::Result<()> {
    for &(name, width) in operators.signatures() {
        let operators = operators.clone();
        let rule = SimpleFixedRule::new(width, move |inputs: Vec<NamedRows>, _| {
            let inputs = Vec::from_iter(inputs.into_iter().map(|input| converted(input.rows)));
            let rows = operators.run(name, &inputs).map_err(|why| miette!("{why}"))?;
            Ok(NamedRows::new(Vec::new(), converted(rows)))
        });
        db.register_fixed_rule(name.to_owned(), rule)?;
    }
    Ok(())
}

fn converted<A, B: From<A>>(rows: Vec<Vec<A>>) -> Vec<Vec<B>> {
    rows.into_iter().map(|row| row.into_iter().map(B::from).collect()).collect()
}

/// The rows of an answer, under the titles of its columns.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
}

impl Table {
    /// Each row, keyed by column.
    pub fn objects(&self) -> impl Iterator<Item = Value> {
        self.rows.iter().map(|row| self.columns.iter().zip(row.iter().cloned()).collect())
    }

    /// Takes out the column with this title, if there is one.
    pub(crate) fn remove(&mut self, title: &str) {
        if let Some(position) = self.columns.iter().position(|column| column == title) {
            self.columns.remove(position);
            for row in &mut self.rows {
                row.remove(position);
            }
        }
    }
}

#[derive(Debug)]
pub struct EngineError {
    pub message: String,
    pub help: Option<String>,
    /// The byte of the script that the error is about.
    pub at: Option<usize>,
}

impl From<miette::Report> for EngineError {
    fn from(report: miette::Report) -> Self {
        let causes: Vec<String> = report.chain().map(ToString::to_string).collect();
        let label = report.labels().and_then(|mut labels| labels.next());
        Self {
            message: causes.join(": "),
            help: report.help().map(|help| help.to_string()),
            at: label.map(|label| label.offset()),
        }
    }
}

impl Snapshot {
    pub fn run(&self, script: &Script) -> Result<Table, EngineError> {
        let db = self.database(&script.views)?;
        if let Some(operators) = &self.operators {
            register(&db, operators)?;
        }
        let params = script.params.iter().enumerate();
        let params = params.map(|(number, value)| (format!("p{number}"), value.into()));
        let NamedRows { headers, mut rows, .. } = evaluate(&db, &script.text, &params.collect())?;
        for value in rows.iter_mut().flatten() {
            numbers::normalize_value(value);
        }
        Ok(Table { columns: headers, rows: converted(rows) })
    }

    /// An engine whose stored relations are these views.
    fn database(&self, views: &[View]) -> miette::Result<Db<Views>> {
        let widths = Vec::from_iter(views.iter().map(|view| view.columns.len()));
        let known = catalogs().get(&widths).cloned();
        let is_new = known.is_none();
        let storage = Views(Arc::new(Shared {
            snapshot: self.clone(),
            readers: views.iter().cloned().map(Reader::new).collect(),
            catalog: known.unwrap_or_default().into(),
        }));
        let db = Db::new(storage.clone())?;
        db.initialize()?;
        db.set_query_factorization(false);
        if is_new {
            declare_views(&db, &widths)?;
            catalogs().insert(widths, storage.catalog().clone());
        }
        Ok(db)
    }
}

fn catalogs() -> MutexGuard<'static, BTreeMap<Vec<usize>, Catalog>> {
    CATALOGS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn declare_views(db: &Db<Views>, widths: &[usize]) -> miette::Result<()> {
    for (number, &width) in widths.iter().enumerate() {
        let columns: String = (0..width).map(|column| format!("c{column}, ")).collect();
        let create = format!(":create v{number} {{{columns}row}}");
        db.run_script(&create, BTreeMap::new(), ScriptMutability::Mutable)?;
    }
    Ok(())
}

fn evaluate(
    db: &Db<Views>,
    script: &str,
    params: &BTreeMap<String, DataValue>,
) -> miette::Result<NamedRows> {
    let now = current_validity();
    let aggregates = CustomAggrRegistries { meet: &BTreeMap::new(), bounded: &BTreeMap::new() };
    let mut parsed = parse_script(script, params, &db.get_fixed_rules(), aggregates, now)?;
    if let CozoScript::Single(program) = &mut parsed {
        numbers::normalize_program(program)?;
    }
    db.run_script_ast(parsed, now, ScriptMutability::Immutable)
}

#[derive(Clone)]
struct Views(Arc<Shared>);

struct Shared {
    snapshot: Snapshot,
    readers: Vec<Reader>,
    /// The engine's own keys, which describe the views and last for one script.
    catalog: Mutex<Catalog>,
}

impl Views {
    fn catalog(&self) -> MutexGuard<'_, Catalog> {
        self.0.catalog.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A key starts with its relation's number. The engine gives those out in order, from 1.
    fn reader(&self, key: &[u8]) -> Option<&Reader> {
        let number = u64::from_be_bytes(*key.first_chunk()?).checked_sub(1)?;
        self.0.readers.get(number as usize)
    }

    /// The engine applies its filters to what it gets, so only the values that both bounds share
    /// are heeded. It does not rely on the order of the rows.
    fn scan_view<'a>(
        &'a self,
        reader: &'a Reader,
        lower: &[u8],
        upper: &[u8],
    ) -> miette::Result<Scan<'a, Tuple>> {
        let mut known = cozo::try_decode_tuple_from_kv(lower, &[], None)?;
        let upper = cozo::try_decode_tuple_from_kv(upper, &[], None)?;
        known.truncate(known.iter().zip(&upper).take_while(|(a, b)| a == b).count());
        let snapshot = &self.0.snapshot;
        let places = reader.places(snapshot, &known).into_diagnostic()?;
        Ok(Box::new(places.into_iter().flat_map(move |place| {
            let (tuples, error) = match reader.tuples(snapshot, &place, &known) {
                Ok(tuples) => (tuples, None),
                Err(error) => (Vec::new(), Some(Err(miette!("{error}")))),
            };
            tuples.into_iter().map(Ok).chain(error)
        })))
    }
}

fn unsupported<T>() -> miette::Result<T> {
    Err(miette!("the index is read-only, and keeps no history"))
}

impl<'s> Storage<'s> for Views {
    type Tx = Self;

    fn storage_kind(&self) -> &'static str {
        "codalog"
    }

    fn transact(&'s self, _write: bool) -> miette::Result<Self> {
        Ok(self.clone())
    }

    fn range_compact(&'s self, _: &[u8], _: &[u8]) -> miette::Result<()> {
        unsupported()
    }

    fn batch_put<'a>(&'a self, _: Scan<'a, Entry>) -> miette::Result<()> {
        unsupported()
    }
}

impl<'s> StoreTx<'s> for Views {
    fn get(&self, key: &[u8], _for_update: bool) -> miette::Result<Option<Vec<u8>>> {
        Ok(self.catalog().get(key).cloned())
    }

    fn exists(&self, key: &[u8], _for_update: bool) -> miette::Result<bool> {
        Ok(self.catalog().contains_key(key))
    }

    fn put(&mut self, key: &[u8], value: &[u8]) -> miette::Result<()> {
        self.catalog().insert(key.to_vec(), value.to_vec());
        Ok(())
    }

    fn supports_par_put(&self) -> bool {
        false
    }

    fn del(&mut self, _: &[u8]) -> miette::Result<()> {
        unsupported()
    }

    fn del_range_from_persisted(&mut self, _: &[u8], _: &[u8]) -> miette::Result<()> {
        unsupported()
    }

    fn commit(&mut self) -> miette::Result<()> {
        Ok(())
    }

    fn range_scan_tuple<'a>(&'a self, lower: &[u8], upper: &[u8]) -> Scan<'a, Tuple>
    where
        's: 'a,
    {
        let scan = self
            .reader(lower)
            .map_or_else(unsupported, |reader| self.scan_view(reader, lower, upper));
        scan.unwrap_or_else(|error| Box::new(once(Err(error))))
    }

    fn range_skip_scan_tuple<'a>(&'a self, _: &[u8], _: &[u8], _: ValidityTs) -> Scan<'a, Tuple> {
        Box::new(once(unsupported()))
    }

    fn range_scan<'a>(&'a self, lower: &[u8], upper: &[u8]) -> Scan<'a, Entry>
    where
        's: 'a,
    {
        let mut entries = self.catalog().clone();
        entries.retain(|key, _| (lower..upper).contains(&key.as_slice()));
        Box::new(entries.into_iter().map(Ok))
    }

    fn range_count<'a>(&'a self, lower: &[u8], upper: &[u8]) -> miette::Result<usize>
    where
        's: 'a,
    {
        Ok(self.range_scan_tuple(lower, upper).count())
    }

    fn total_scan<'a>(&'a self) -> Scan<'a, Entry>
    where
        's: 'a,
    {
        Box::new(self.catalog().clone().into_iter().map(Ok))
    }
}
