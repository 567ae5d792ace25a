//! What Cozo takes for its storage: a catalog of relations, whose rows are those of views.

use std::collections::BTreeMap;
use std::iter::once;
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};

use cozo::{Db, ScriptMutability, Storage, StoreTx, ValidityTs};
use miette::{IntoDiagnostic, miette};

use super::view::{Tuple, Tuples};
use crate::error::Result;

type Entry = (Vec<u8>, Vec<u8>);
type Scan<'a, T> = Box<dyn Iterator<Item = miette::Result<T>> + 'a>;

/// The engine's own keys, which describe the relations. All scripts share them, since a view's name
/// says how wide it is, and nothing else of it is declared.
static CATALOG: RwLock<BTreeMap<Vec<u8>, Vec<u8>>> = RwLock::new(BTreeMap::new());
static DECLARED: Mutex<Declared> = Mutex::new(Declared { ids: BTreeMap::new(), db: None });

struct Declared {
    /// The engine numbers the relations in the order in which they are declared, from 1.
    ids: BTreeMap<String, u64>,
    db: Option<Db<Views<'static>>>,
}

/// The engine's number for the relation `name`, which has `width` columns and a last one.
pub fn declare(name: &str, width: usize) -> miette::Result<u64> {
    let Declared { ids, db } = &mut *DECLARED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&id) = ids.get(name) {
        return Ok(id);
    }
    let db = match db {
        Some(db) => db,
        None => {
            let new = Db::new(Views(None))?;
            new.initialize()?;
            db.insert(new)
        }
    };
    let columns: String = (0..width).map(|column| format!("c{column}, ")).collect();
    let create = format!(":create {name} {{{columns}last}}");
    db.run_script(&create, BTreeMap::new(), ScriptMutability::Mutable)?;
    let id = ids.len() as u64 + 1;
    ids.insert(name.to_owned(), id);
    Ok(id)
}

/// Gives the rows of the declared relations.
pub trait Source: Sync {
    /// `bound` is the least tuple that is wanted. The engine applies its own filters to what it
    /// gets, and does not rely on the order.
    fn tuples(&self, relation: u64, bound: Tuple) -> Result<Tuples<'_>>;
}

/// Without a source it can only declare relations.
#[derive(Clone, Copy)]
pub struct Views<'v>(pub Option<&'v dyn Source>);

impl<'v> Views<'v> {
    /// A key starts with its relation's number.
    fn scan(self, lower: &[u8]) -> miette::Result<Scan<'v, Tuple>> {
        let (Some(source), Some(&number)) = (self.0, lower.first_chunk()) else {
            return unsupported();
        };
        let bound = cozo::try_decode_tuple_from_kv(lower, &[], Some(4))?;
        let tuples = source.tuples(u64::from_be_bytes(number), bound).into_diagnostic()?;
        Ok(Box::new(tuples.map(IntoDiagnostic::into_diagnostic)))
    }
}

fn catalog() -> RwLockReadGuard<'static, BTreeMap<Vec<u8>, Vec<u8>>> {
    CATALOG.read().unwrap_or_else(PoisonError::into_inner)
}

fn unsupported<T>() -> miette::Result<T> {
    Err(miette!("the index is read-only, and keeps no history"))
}

impl<'s, 'v: 's> Storage<'s> for Views<'v> {
    type Tx = Views<'s>;

    fn storage_kind(&self) -> &'static str {
        "codalog"
    }

    fn transact(&'s self, _write: bool) -> miette::Result<Views<'s>> {
        Ok(Views(self.0.map(|source| source as &dyn Source)))
    }

    fn range_compact(&'s self, _: &[u8], _: &[u8]) -> miette::Result<()> {
        unsupported()
    }

    fn batch_put<'a>(&'a self, _: Scan<'a, Entry>) -> miette::Result<()> {
        unsupported()
    }
}

impl<'s> StoreTx<'s> for Views<'s> {
    fn get(&self, key: &[u8], _for_update: bool) -> miette::Result<Option<Vec<u8>>> {
        Ok(catalog().get(key).cloned())
    }

    fn exists(&self, key: &[u8], _for_update: bool) -> miette::Result<bool> {
        Ok(catalog().contains_key(key))
    }

    fn put(&mut self, key: &[u8], value: &[u8]) -> miette::Result<()> {
        let mut catalog = CATALOG.write().unwrap_or_else(PoisonError::into_inner);
        catalog.insert(key.to_vec(), value.to_vec());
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

    fn range_scan_tuple<'a>(&'a self, lower: &[u8], _upper: &[u8]) -> Scan<'a, Tuple>
    where
        's: 'a,
    {
        self.scan(lower).unwrap_or_else(|error| Box::new(once(Err(error))))
    }

    fn range_skip_scan_tuple<'a>(&'a self, _: &[u8], _: &[u8], _: ValidityTs) -> Scan<'a, Tuple> {
        Box::new(once(unsupported()))
    }

    fn range_scan<'a>(&'a self, lower: &[u8], upper: &[u8]) -> Scan<'a, Entry>
    where
        's: 'a,
    {
        let catalog = catalog();
        let entries = catalog.iter().filter(|(key, _)| (lower..upper).contains(&key.as_slice()));
        let entries = Vec::from_iter(entries.map(|(key, value)| Ok((key.clone(), value.clone()))));
        Box::new(entries.into_iter())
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
        Box::new(catalog().clone().into_iter().map(Ok))
    }
}
