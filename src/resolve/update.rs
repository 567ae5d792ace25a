//! Runs the jobs whose inputs have changed, stage by stage.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::db::{
    Entry, FileId, FileKey, Files, Host, Input, Program, Record, Records, Shared, Stage, Tables,
    changed_inputs,
};
use super::lang::go;
use super::names::{attach, declarations};
use crate::extract::Facts;

/// How the files differ from those that the records were made of.
#[derive(Default)]
pub struct Changes {
    pub edited: Vec<Edit>,
    pub removed: Vec<FileKey>,
    /// Paths or manifests differ, so an import may lead elsewhere.
    pub has_new_layout: bool,
    /// Something differs that was seen of the installed libraries.
    pub has_new_libraries: bool,
}

/// A file that is new, or has another text.
pub struct Edit {
    pub file: FileId,
    /// Without the facts that it had, all of it counts as changed.
    pub former: Option<Arc<Facts>>,
}

/// What an update has found.
pub struct Resolved<T> {
    /// For each file whose edges may have changed, in order.
    pub results: Vec<T>,
    /// What must be stored for the next update.
    pub records: Vec<Record>,
    /// The lines of the config's `types` that name no one symbol.
    pub unusable_types: Vec<String>,
    /// What must be added to the digest of all that is read of the installed libraries.
    pub library_change: u64,
}

/// Brings the tables up to date, and then gives `edges` each of the project's files that is due.
pub fn update<T: Send>(
    files: &Files,
    host: &dyn Host,
    stored: Records,
    changes: &Changes,
    edges: impl Fn(&Program, FileId) -> T + Sync,
) -> Resolved<T> {
    let mut update = Update {
        shared: Shared { files, host, tables: Tables::new(files, stored) },
        stored,
        has_new_layout: changes.has_new_layout && !stored.is_empty(),
        edited: changes.edited.iter().map(|edit| edit.file).collect(),
        changed: FxHashSet::default(),
        records: Vec::new(),
        library_change: 0,
    };
    update.take_in(changes);
    for stage in Stage::WITH_TABLES {
        update.fill_tables(stage);
    }
    let mut due = update.due(Stage::Edges);
    due.retain(|&file| !files.is_prelude(file));
    let results = update.run(Stage::Edges, &due, edges);
    let unusable_types = update.unusable_types();
    let mut records = update.records;
    records.extend(update.shared.tables.changed_records());
    Resolved { results, records, unusable_types, library_change: update.library_change }
}

/// Gives `job` the project as the last stage saw it, with the tables that are stored.
pub fn inspect<T>(
    files: &Files,
    host: &dyn Host,
    stored: Records,
    job: impl FnOnce(&Program) -> T,
) -> T {
    let shared = Shared { files, host, tables: Tables::new(files, stored) };
    job(&Program::new(&shared, Stage::Edges, FileId(0)))
}

struct Update<'a> {
    shared: Shared<'a>,
    stored: Records<'a>,
    has_new_layout: bool,
    /// All jobs of these files are due.
    edited: BTreeSet<FileId>,
    /// The inputs that are known to differ so far.
    changed: FxHashSet<Input>,
    records: Vec<Record>,
    library_change: u64,
}

impl Update<'_> {
    #[tracing::instrument(level = "debug", skip_all)]
    fn take_in(&mut self, changes: &Changes) {
        if self.stored.is_empty() {
            return;
        }
        let Shared { files, host, .. } = self.shared;
        self.changed.extend(changes.has_new_libraries.then(Input::libraries));
        for &file in &changes.removed {
            self.library_change =
                self.library_change.wrapping_sub(self.stored.library_digest(file));
            self.changed.insert(Input::header(file));
            self.shared.tables.remove(file, &mut self.changed);
            self.records.extend(Records::of_removal(file));
        }
        let differences = |Edit { file, former }: &Edit| match former {
            Some(former) => {
                let program = Program::new(&self.shared, Stage::Declarations, *file);
                changed_inputs(program.unit(*file), former)
            }
            None => vec![Input::header(files.source(*file).key)],
        };
        let inputs: Vec<Input> = changes.edited.par_iter().flat_map_iter(differences).collect();
        self.changed.extend(inputs);
        if self.has_new_layout {
            // Other files read where a file's imports lead as if its text said so.
            for file in self.stored.with_stale_answers(Stage::Declarations, files, host) {
                self.changed.insert(Input::header(files.source(file).key));
                self.edited.insert(file);
            }
        }
    }

    fn due(&self, stage: Stage) -> Vec<FileId> {
        let Shared { files, host, .. } = self.shared;
        let mut due = self.edited.clone();
        if stage != Stage::Declarations {
            due.extend(self.stored.readers(stage, &self.changed, files));
            if self.has_new_layout {
                due.extend(self.stored.with_stale_answers(stage, files, host));
            }
        }
        due.into_iter().collect()
    }

    fn fill_tables(&mut self, stage: Stage) {
        let due = self.due(stage);
        let job = |program: &Program, file: FileId| -> Vec<Entry> {
            match stage {
                Stage::Declarations => declarations::declare(program, file),
                Stage::Parts => attach::join_parts(program, file),
                Stage::NestedClasses | Stage::Members => attach::attach(program, stage, file),
                Stage::Interfaces => go::list_interfaces(program, file),
                Stage::Edges => unreachable!("edges are in no table"),
            }
        };
        for (entries, file) in self.run(stage, &due, job).into_iter().zip(due) {
            let tables = &mut self.shared.tables;
            if tables.replace(stage, file, self.edited.contains(&file), entries, &mut self.changed)
            {
                self.records.push(tables.record_of(stage, file));
            }
        }
    }

    /// Runs a job for each file, and keeps the records of what they have read.
    #[tracing::instrument(level = "debug", skip_all, fields(?stage, jobs = due.len()))]
    fn run<T: Send>(
        &mut self,
        stage: Stage,
        due: &[FileId],
        job: impl Fn(&Program, FileId) -> T + Sync,
    ) -> Vec<T> {
        let files = self.shared.files;
        let library_change = AtomicU64::new(self.library_change);
        let run = |&file: &FileId| {
            let _span =
                tracing::trace_span!("job", ?stage, file = files.source(file).path).entered();
            let program = Program::new(&self.shared, stage, file);
            let result = job(&program, file);
            let key = files.source(file).key;
            let reads = program.into_reads();
            let libraries = (stage == Stage::Edges).then(|| self.stored.of_libraries(key, &reads));
            let (mut records, buckets) = self.stored.of_job(stage, key, reads);
            if let Some((change, record)) = libraries.flatten() {
                library_change.fetch_add(change, Ordering::Relaxed);
                records.push(record);
            }
            (result, (records, (key, buckets)))
        };
        let (results, (records, readers)): (Vec<T>, (Vec<_>, Vec<_>)) =
            due.par_iter().with_max_len(1).map(run).collect();
        self.library_change = library_change.into_inner();
        self.records.extend(records.into_iter().flatten());
        self.records.extend(self.stored.with_readers(stage, readers, files));
        results
    }

    fn unusable_types(&self) -> Vec<String> {
        let program = Program::new(&self.shared, Stage::Edges, FileId(0));
        let mut unusable = Vec::new();
        for (variable, class) in program.configured_types() {
            let (name, wanted) = if program.configured(variable, false).is_none() {
                (variable, "variable or field")
            } else if program.configured(class, true).is_none() {
                (class, "class")
            } else {
                continue;
            };
            unusable.push(format!(
                "`{name}` does not name exactly one {wanted}, so its line is not used"
            ));
        }
        unusable
    }
}
