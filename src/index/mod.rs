//! Keeps the store equal to the disk.

mod added_imports;
mod changes;
mod consulted;
mod copy;
mod difference;
mod examine;
pub mod flow;
mod gaps;
mod home;
mod ids;
mod inspect;
mod links;
mod load;
mod manifest;
mod modifiers;
mod preprocess;
mod rows;
mod survey;
#[cfg(test)]
mod tests;
mod tree;
mod update;
mod watcher;
mod wiring;

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::time::Instant;

pub use changes::RELATIONS as CHANGE_RELATIONS;
pub use home::Home;
pub use ids::{ID_BITS, Ids, site_id};
pub use manifest::{Head, Revision};
pub(crate) use rows::push;
pub use rows::{MODULE_NAME, RuleRow};

use crate::cancel::Cancel;
use crate::error::{Error, Result, tell};
use crate::lang;
use crate::resolve::Files;
use crate::source::Root;
use crate::store::{Cache, Snapshot, Store, Stored};
use load::Caching;
use manifest::{Manifest, Summary};
use survey::Survey;
use update::{Base, Request};
use watcher::ChangeWatcher;

/// Resolution follows long chains of types by recursion. Only the pages that it touches are used.
const STACK_BYTES: usize = 256 << 20;

static WORKERS: LazyLock<Result<rayon::ThreadPool, rayon::ThreadPoolBuildError>> =
    LazyLock::new(|| {
        // Under a limit on address space, the stacks take a quarter of it.
        let affordable = (crate::store::address_limit() / 4 / STACK_BYTES as u64).max(1);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        // With none, rayon chooses.
        let threads = if affordable < cores as u64 { affordable as usize } else { 0 };
        rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build()
    });

/// Runs `job`, and all the parallel work that it starts, on threads with deep stacks.
pub(crate) fn on_workers<T: Send>(job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let workers =
        WORKERS.as_ref().map_err(|why| Error::Server(format!("cannot start threads: {why}\nhelp: raise the limit on address space (`ulimit -v`) or on processes")));
    workers?.install(job)
}

/// Is told how many of the files that must be read have been, and how many there are.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// The index of one root.
#[derive(Clone)]
pub struct Index {
    root: Root,
    store: Store,
    facts_folder: PathBuf,
    /// Set once this process has used the index.
    claim: Arc<OnceLock<Option<File>>>,
    resident: Option<Arc<Mutex<Resident>>>,
    /// It is dropped last, since Windows removes a temporary one only once its files are closed.
    pub home: Arc<Home>,
}

/// What only a long-lived process keeps.
struct Resident {
    watcher: ChangeWatcher,
    /// There is none after a failure, which may have lost some of the watcher's events.
    state: Option<State>,
    /// When the last look ended that found, or could have found, a change.
    looked: Instant,
}

/// What has been read of the store.
#[derive(Default)]
struct State {
    manifest: Manifest,
    files: Option<Files>,
}

/// The outcome of one look at the disk.
struct Look {
    fresh: Fresh,
    state: State,
    /// It has gone by a watcher's paths alone.
    is_partial: bool,
}

impl std::fmt::Debug for Index {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Index").field(&self.root).finish()
    }
}

/// The relations as of one look at the disk.
pub struct Fresh {
    pub snapshot: Snapshot,
    pub revision: Revision,
    /// How many files had to be parsed for it, and how many resolved.
    pub parsed: usize,
    pub resolved: usize,
    /// A time after which no file of any type has changed, if a watcher knows one.
    pub quiet_since: Option<Instant>,
}

impl Index {
    /// Touches nothing until it is first refreshed.
    pub fn new(root: Root, home: Arc<Home>) -> Self {
        let mut stamp = blake3::Hasher::new();
        stamp.update(env!("CODALOG_BUILD").as_bytes()).update(lang::digest().as_bytes());
        let folder = home.path.join(&stamp.finalize().to_hex()[..16]);
        let store = Store::at(folder.join(root.repo_hash()));
        Self {
            store,
            facts_folder: folder.join(home::FACTS),
            root,
            home,
            claim: Arc::default(),
            resident: None,
        }
    }

    /// The same index, which from now on watches the folders and keeps in memory what it loads.
    pub fn resident(&self) -> Self {
        let resident =
            Resident { watcher: ChangeWatcher::new(), state: None, looked: Instant::now() };
        Self { resident: Some(Arc::new(resident.into())), ..self.clone() }
    }

    pub fn root(&self) -> &Root {
        &self.root
    }

    pub fn vectors(&self) -> Result<Cache> {
        Cache::open(&self.home.path.join("vectors"))
    }

    pub fn folder(&self) -> &Path {
        self.store.folder()
    }

    /// Brings the store up to date with the files, and with the saved queries in `rules`. `cancel`
    /// ends the wait for another's update. One that has begun is finished, since all need it.
    #[tracing::instrument(level = "debug", skip_all)]
    pub fn refresh(&self, rules: &[RuleRow], progress: Progress, cancel: &Cancel) -> Result<Fresh> {
        let request = Request { rules, progress };
        let Some(resident) = &self.resident else {
            let Look { fresh, state, .. } = self.look(None, None, request, cancel)?;
            // The answer need not wait while that is freed.
            std::thread::spawn(move || drop(state));
            return Ok(fresh);
        };
        let mut resident = cancel.lock(resident)?;
        let paths = resident.watcher.changed_paths();
        let kept = resident.state.take();
        let before = kept.as_ref().map(|state| state.manifest.summary);
        let Look { mut fresh, state, is_partial } =
            self.look(kept, paths.as_ref(), request, cancel)?;
        if !is_partial {
            resident.watcher.learn(&self.root, &state.manifest);
        }
        let is_quiet = is_partial
            && paths.is_some_and(|paths| paths.is_empty())
            && before == Some(state.manifest.summary);
        if is_quiet {
            fresh.quiet_since = Some(resident.looked);
        } else {
            resident.looked = Instant::now();
        }
        resident.state = Some(state);
        Ok(fresh)
    }

    /// Makes the store anew, trusting nothing that is cached.
    pub fn rebuild(&self, rules: &[RuleRow], progress: Progress) -> Result<Fresh> {
        self.claim();
        let writer = self.store.writer()?;
        Ok(on_workers(|| self.build(writer, Caching::Rebuild, Request { rules, progress }))?.0)
    }

    /// Says whether this process had used the index already.
    fn claim(&self) -> bool {
        let was_used = self.claim.get().is_some();
        self.claim.get_or_init(|| home::claim(self.folder()).ok());
        was_used
    }

    /// `paths` are the only ones that can have changed since the state that was `kept`.
    fn look(
        &self,
        kept: Option<State>,
        paths: Option<&BTreeSet<PathBuf>>,
        request: Request,
        cancel: &Cancel,
    ) -> Result<Look> {
        let was_used = self.claim();
        let seen = match self.store.snapshot()? {
            Stored::Sound(snapshot) => self.survey(snapshot, kept, paths)?,
            _ => None,
        };
        let seen = match seen {
            Some((base, is_partial)) if base.is_current(request.rules) => {
                return Ok(base.into_look(is_partial));
            }
            seen => seen,
        };
        // A worker must not wait for the lock: it may be needed by the update that holds it.
        let writer = self.store.writer_unless(cancel)?;
        let stored = writer.snapshot()?;
        let seen = match (&stored, seen) {
            (Stored::Sound(now), Some((base, is_partial)))
                if Summary::load(now)? == Some(base.state.manifest.summary) =>
            {
                Some((base, is_partial))
            }
            // Another process has written meanwhile.
            (Stored::Sound(now), _) => self.survey(now.clone(), None, None)?,
            _ => None,
        };
        let Some((base, is_partial)) = seen else {
            self.explain_rebuild(stored, was_used);
            let (fresh, state) = on_workers(|| self.build(writer, Caching::Build, request))?;
            return Ok(Look { fresh, state, is_partial: false });
        };
        drop(stored);
        if base.is_current(request.rules) {
            return Ok(base.into_look(is_partial));
        }
        let (fresh, state) = on_workers(|| self.update(writer, base, request))?;
        Ok(Look { fresh, state, is_partial })
    }

    /// Compares the disk with a store, if that is whole. Also says whether `paths` were enough.
    #[tracing::instrument(level = "debug", skip_all)]
    fn survey(
        &self,
        snapshot: Snapshot,
        kept: Option<State>,
        paths: Option<&BTreeSet<PathBuf>>,
    ) -> Result<Option<(Base, bool)>> {
        let summary = Summary::load(&snapshot)?;
        let kept = kept.filter(|state| Some(state.manifest.summary) == summary);
        let paths = paths.filter(|_| kept.is_some());
        let state = match kept {
            Some(state) => state,
            None => match Manifest::load(&snapshot)? {
                Some(manifest) => State { manifest, files: None },
                None => return Ok(None),
            },
        };
        let survey = match paths {
            Some(paths) => Survey::of_paths(&self.root, &state.manifest, paths),
            None => on_workers(|| Ok(Survey::of_all(&self.root, &state.manifest)))?,
        };
        let is_partial = paths.is_some() && matches!(survey, Survey::Restamped(_));
        Ok(Some((Base { snapshot, state, survey }, is_partial)))
    }

    /// Tells the user why the wait is longer, unless there has never been an index.
    fn explain_rebuild(&self, stored: Stored, was_used: bool) {
        let is_elsewhere = |build: PathBuf| {
            let folder = build.join(self.root.repo_hash());
            folder != self.folder() && folder.exists()
        };
        let why = match stored {
            Stored::Absent if was_used && !self.folder().join(home::IN_USE).exists() => {
                "has been deleted"
            }
            Stored::Absent if self.home.builds().any(is_elsewhere) => {
                "is from another version of codalog"
            }
            Stored::Absent => return,
            _ => "is damaged or unfinished",
        };
        tell("note", &format!("the index {why}, and is being rebuilt"));
    }
}

impl Base {
    fn is_current(&self, rules: &[RuleRow]) -> bool {
        self.survey.is_current() && self.state.manifest.summary.head.has_rules(rules)
    }

    fn into_look(self, is_partial: bool) -> Look {
        let Self { snapshot, state, .. } = self;
        let revision = state.manifest.summary.head.revision;
        let fresh = Fresh { snapshot, revision, parsed: 0, resolved: 0, quiet_since: None };
        Look { fresh, state, is_partial }
    }
}
