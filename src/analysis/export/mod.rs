//! Writes the relations as Parquet, so that many repositories can be queried together.

mod folder;
mod table_file;
mod tables;

use std::io;
use std::path::Path;

use parquet::errors::ParquetError;

use self::folder::Folder;
use self::table_file::{ROWS_PER_GROUP, TableFile};
pub use self::tables::ExportedTable;
use self::tables::Source;
use super::Analysis;
use crate::error::{Error, Result};
use crate::lang;
use crate::query::{Argument, Needs};
use crate::source::{Root, git};
use crate::store::schema::Relation;
use crate::store::{Cell, Snapshot, Table, Value};

/// The relations to which value flow adds rows.
const WITH_FLOW: [&str; 3] = ["call_site", "flow", "relay"];
/// With a few calls each, their rows fill about one group.
const CALLERS_PER_QUERY: usize = ROWS_PER_GROUP / 5;
const DIGEST_CHARS: usize = 12;

/// What the rows are of.
pub struct Origin {
    pub repository: String,
    /// The commit, if the files are just as it has them. Otherwise a digest of them is added.
    pub revision: String,
    commit: Option<String>,
}

pub struct Exported {
    pub origin: Origin,
    pub rows: usize,
    /// What the rows may lack.
    pub notes: Vec<String>,
}

impl Analysis {
    /// Replaces the rows of `repository` in `destination`.
    pub(crate) fn export(
        &self,
        destination: &Path,
        repository: &str,
        tables: &[ExportedTable],
    ) -> Result<Exported> {
        std::fs::create_dir_all(destination).map_err(Error::io("create", destination))?;
        let destination = Root::at(destination)?;
        let origin = self.origin(repository, destination.path())?;
        let mut folder = Folder::new(destination.path(), repository);
        let _lock = self.project.lock(&folder.place(""))?;
        let mut rows = 0;
        for table in tables {
            let place = folder.place(table.name);
            let file = TableFile::new(folder.draft(table.name)?, &origin, &table.columns);
            let mut file = file.map_err(unwritten(&place))?;
            self.fill(&mut file, table, &origin, &place)?;
            rows += file.finish().map_err(unwritten(&place))?;
        }
        let mut left_out = Vec::from_iter(ExportedTable::all().iter().map(|table| table.name));
        left_out.retain(|&name| tables.iter().all(|table| table.name != name));
        folder.publish(&left_out)?;
        Ok(Exported { origin, rows, notes: std::mem::take(&mut self.notes()) })
    }

    fn origin(&self, repository: &str, destination: &Path) -> Result<Origin> {
        let commit = git::commit(self.root())?;
        let revision = match &commit {
            Some(commit) if self.is_as_committed(destination)? => commit.clone(),
            Some(commit) => format!("{commit}+{}", self.digest()?),
            None => format!("unversioned+{}", self.digest()?),
        };
        Ok(Origin { repository: repository.to_owned(), revision, commit })
    }

    /// The root's commit says nothing of the project's other checkouts.
    fn is_as_committed(&self, destination: &Path) -> Result<bool> {
        if !self.checkouts()?.is_empty() {
            return Ok(false);
        }
        let changed = git::changed(self.root(), "HEAD", &lang::is_code)?;
        Ok(changed.iter().all(|it| folder::is_output(destination, &self.root().file(&it.path))))
    }

    /// Of the paths and contents of the indexed files.
    fn digest(&self) -> Result<String> {
        let mut files = Vec::new();
        self.snapshot().scan("file", &[], ["path", "hash"], |[path, hash]| {
            files.push(format!("{}\0{}", path.text(), hash.text()));
        })?;
        files.sort_unstable();
        Ok(blake3::hash(files.join("\0").as_bytes()).to_hex()[..DIGEST_CHARS].to_owned())
    }

    #[tracing::instrument(name = "export", level = "debug", skip_all, fields(table = table.name))]
    fn fill(
        &self,
        file: &mut TableFile,
        table: &ExportedTable,
        origin: &Origin,
        place: &Path,
    ) -> Result<()> {
        let written = match table.source {
            Source::Relation(relation) => {
                let snapshot = self.snapshot_with(relation)?;
                let blocks = snapshot.all_rows(relation)?;
                let rows = blocks.iter().flat_map(|it| (0..it.count()).map(move |row| (it, row)));
                file.add(rows, |&(block, row), column| block.cell(row, column))
            }
            Source::Reach(relation) => {
                let reach = self.reach()?;
                let search = |cancel: &_| reach.relation(relation, cancel);
                let rows = self.supervisor().run_step("the search for what may run", search)?;
                let cell = |&row: &u32, column| rows.get(row, column).as_cell();
                file.add(0..rows.count(), |row, column| cell(row, column).unwrap_or(Cell::Null))
            }
            Source::Query => add_answer(file, table, &self.table_of(table.name, &[])?),
            Source::Calls => {
                for callers in self.symbol_ids()?.chunks(CALLERS_PER_QUERY) {
                    let callers = [("callers", Argument::from(callers.to_vec()))];
                    let answer = self.table_of("export-calls", &callers)?;
                    add_answer(file, table, &answer).map_err(unwritten(place))?;
                }
                Ok(())
            }
            Source::Summary => {
                let now = format!("{:.0}", jiff::Timestamp::now());
                let row = [origin.commit.as_deref(), Some(&now), Some(env!("CARGO_PKG_VERSION"))];
                file.add(std::iter::once(row), |row, column| row[column].into())
            }
        };
        written.map_err(unwritten(place))
    }

    /// A snapshot that has all the rows which a query would see of `relation`.
    fn snapshot_with(&self, relation: &Relation) -> Result<Snapshot> {
        let supervisor = self.supervisor();
        if WITH_FLOW.contains(&relation.name) {
            return self.with_flow(&supervisor);
        }
        let needs = Needs { relations: [relation.name.to_owned()].into(), ..Needs::default() };
        let mut supplied = self.supplied(&needs, &supervisor)?;
        supplied.extend(self.traffic_rows(&needs)?);
        Ok(self.snapshot().clone().with(supplied))
    }

    fn symbol_ids(&self) -> Result<Vec<i64>> {
        let mut ids = Vec::new();
        self.snapshot().scan("symbol", &[], ["id"], |[id]| ids.push(id.number()))?;
        Ok(ids)
    }
}

/// The table's columns are taken by their titles, since a query may gain others.
fn add_answer(
    file: &mut TableFile,
    table: &ExportedTable,
    answer: &Table,
) -> Result<(), ParquetError> {
    let position = |&(name, _): &(&str, _)| {
        let found = answer.columns.iter().position(|title| title == name);
        found.unwrap_or_else(|| panic!("the query `{}` has no column `{name}`", table.name))
    };
    let positions = Vec::from_iter(table.columns.iter().map(position));
    file.add(answer.rows.iter(), |&row, column| match &row[positions[column]] {
        Value::String(text) => Cell::Text(text),
        other => other.as_i64().into(),
    })
}

fn unwritten(place: &Path) -> impl FnOnce(ParquetError) -> Error {
    |why| Error::io("write", place)(io::Error::other(why))
}
