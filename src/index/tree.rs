//! A tree of files for resolution to read: the disk, or a git commit.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::consulted::{Consulted, consult};
use super::ids::{IdTable, Ids};
use super::load::Loader;
use super::manifest::{Context, Entry};
use super::{links, preprocess};
use crate::error::{Error, Result};
use crate::extract::Facts;
use crate::lang::modules::Layout;
use crate::lang::{Language, Rules};
use crate::resolve::{
    self, Changes, Edges, FileId, FileOrigin, Files, Host, RecordKey, Records, Resolved, Source,
};
use crate::source::git::Former;
use crate::source::{Checkouts, intern};
use crate::store::Snapshot;

pub struct Tree<'a> {
    loader: &'a Loader<'a>,
    /// The index that it is compared with.
    stored: Option<&'a Snapshot>,
    /// Sorted by path.
    entries: &'a [Entry],
    /// The facts of the files that have just been read, by path.
    at_hand: FxHashMap<&'a str, Arc<Facts>>,
    /// For a commit, the texts that differ from those on disk.
    former: Option<&'a Former>,
    consulted: Mutex<BTreeMap<String, Entry>>,
}

/// Why resolution cannot go on. It unwinds with this, since facts are loaded deep within a job.
enum Interruption {
    /// The facts that a file was indexed with cannot be had again.
    LostFacts,
    Failed(Error),
}

fn interrupt(why: Interruption) -> ! {
    resume_unwind(Box::new(why))
}

fn or_interrupt<T>(result: Result<T>) -> T {
    result.unwrap_or_else(|error| interrupt(Interruption::Failed(error)))
}

impl<'a> Tree<'a> {
    pub fn on_disk(
        loader: &'a Loader<'a>,
        stored: Option<&'a Snapshot>,
        entries: &'a [Entry],
        at_hand: FxHashMap<&'a str, Arc<Facts>>,
    ) -> Self {
        Self { loader, stored, entries, at_hand, former: None, consulted: Mutex::default() }
    }

    /// Makes it a commit's. `entries` must be that commit's already.
    pub fn at_commit(self, former: &'a Former) -> Self {
        Self { former: Some(former), ..self }
    }

    pub fn files(&self, context: &Context) -> Files {
        let source = |entry: &'a Entry| Some((entry.path.as_str(), entry.content.language()?));
        let sources = self.entries.iter().filter_map(source);
        let types = context.settings.types.clone();
        Files::new(self.loader.root, sources, context.checkouts.clone(), types)
    }

    /// Reads the manifests, for `files` that are new.
    pub fn consult(&self, files: &Files) -> Consulted {
        let problems = files.layout(self).problems();
        let mut read = self.consulted.lock().unwrap_or_else(PoisonError::into_inner);
        Consulted::new(std::mem::take(&mut *read).into_values(), problems, self.entries)
    }

    /// Resolves the files whose edges may differ from the stored ones, and gives each to `each`.
    /// There is no result if that needs facts which have been lost.
    pub fn resolve<T: Send>(
        &self,
        files: &Files,
        changes: &Changes,
        each: impl Fn(&Ids, FileId, Edges) -> T + Sync,
    ) -> Result<Option<Resolved<T>>> {
        let table = IdTable::new(files, &links::originals(self.entries));
        self.with_records(|records| {
            resolve::update(files, self, records, changes, |program, file| {
                let ids = table.in_job(program);
                each(&ids, file, links::own_edges(&ids, file))
            })
        })
    }

    /// Lets `job` read the files as they were resolved. There is no result if facts have been lost.
    pub fn inspect<T>(&self, files: &Files, job: impl FnOnce(&Ids) -> T) -> Result<Option<T>> {
        let table = IdTable::new(files, &links::originals(self.entries));
        self.with_records(|records| {
            resolve::inspect(files, self, records, |program| job(&table.in_job(program)))
        })
    }

    fn with_records<T>(&self, job: impl FnOnce(Records) -> T) -> Result<Option<T>> {
        let stored = self.stored;
        let read = |key: RecordKey| or_interrupt(stored?.record(key.to_bytes(), <[u8]>::to_vec));
        let job = || job(Records(stored.map(|_| &read as _)));
        match catch_unwind(AssertUnwindSafe(job)).map_err(|why| why.downcast::<Interruption>()) {
            Ok(resolved) => Ok(Some(resolved)),
            Err(Ok(interruption)) => match *interruption {
                Interruption::LostFacts => Ok(None),
                Interruption::Failed(error) => Err(error),
            },
            Err(Err(panic)) => resume_unwind(panic),
        }
    }

    fn recall(&self, entry: &Entry) -> Result<Option<Arc<Facts>>> {
        match self.loader.recall(entry)? {
            None if entry.content.has_view() => preprocess::recall(self.loader, self.stored, entry),
            facts => Ok(facts),
        }
    }

    fn manifest_text(&self, path: &str) -> Option<String> {
        if let Some(text) = self.former.and_then(|former| former.get(path)) {
            return text.clone();
        }
        let (entry, text) = consult(self.loader.root, path);
        self.consulted
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(path.to_owned(), entry);
        text
    }
}

impl Host for Tree<'_> {
    fn facts(&self, source: &Source) -> Arc<Facts> {
        let facts = match source.origin {
            FileOrigin::StandardLibrary { text } => self.loader.library(source.language, text),
            FileOrigin::Installed => self.loader.library(source.language, ""),
            FileOrigin::Project if let Some(facts) = self.at_hand.get(source.path) => {
                return facts.clone();
            }
            FileOrigin::Project => {
                Entry::find(self.entries, source.path).map_or(Ok(None), |it| self.recall(it))
            }
        };
        or_interrupt(facts).unwrap_or_else(|| interrupt(Interruption::LostFacts))
    }

    #[tracing::instrument(level = "trace", skip_all, fields(file = source.path, bytes = text.len()))]
    fn installed_facts(&self, source: &Source, text: &str) -> Option<Arc<Facts>> {
        or_interrupt(self.loader.library(source.language, text))
    }

    fn rules(&self, language: &'static Language) -> &'static Rules {
        or_interrupt(language.rules())
    }

    #[tracing::instrument(level = "debug", skip_all)]
    fn layout(&self, paths: Vec<&'static str>, checkouts: &Checkouts) -> Layout<'static> {
        let others = self.entries.iter().filter(|entry| entry.content.may_be_manifest());
        let others: Vec<&str> = others.map(|entry| intern(&entry.path)).collect();
        let root = self.loader.root.path().file_name().and_then(|name| name.to_str());
        Layout::new(intern(root.unwrap_or_default()), paths, &others, checkouts, &|path| {
            self.manifest_text(path)
        })
    }
}
