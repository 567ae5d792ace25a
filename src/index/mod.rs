//! Keeps the store equal to the disk.

mod changes;
mod examine;
mod gaps;
mod home;
mod links;
mod load;
mod manifest;
mod manifests;
mod rows;
mod update;
mod vigil;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};
use std::time::Instant;

pub use changes::RELATIONS as CHANGE_RELATIONS;
pub use home::Home;
pub use manifest::{Head, Revision};
pub use rows::{MODULE_NAME, RuleRow};

use crate::error::{Error, Result, tell};
use crate::lang;
use crate::source::Root;
use crate::store::{Cache, Snapshot, Store, Stored};
use load::Remembered;
use manifest::Manifest;
use vigil::Vigil;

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
    pub home: Arc<Home>,
    /// Set once this process has used the index.
    claim: Arc<OnceLock<Option<File>>>,
    /// What only a long-lived process keeps.
    resident: Option<Arc<(Mutex<Vigil>, Remembered)>>,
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

    /// The same index, which from now on watches the folders and keeps the facts in memory.
    pub fn resident(&self) -> Self {
        Self {
            resident: Some(Arc::new((Vigil::new().into(), Remembered::default()))),
            ..self.clone()
        }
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

    /// Brings the store up to date with the files, and with the saved queries in `rules`.
    pub fn refresh(&self, rules: &[RuleRow], progress: Progress) -> Result<Fresh> {
        let was_used = self.claim.get().is_some();
        self.claim.get_or_init(|| home::claim(self.folder()).ok());
        let mut vigil = self
            .resident
            .as_ref()
            .map(|resident| resident.0.lock().unwrap_or_else(PoisonError::into_inner));
        let (vouched, quiet_since) =
            vigil.as_mut().and_then(|vigil| vigil.vouches(&self.root)).unzip();
        let unchanged =
            |snapshot, revision| Fresh { snapshot, revision, parsed: 0, resolved: 0, quiet_since };
        let mut seen = None;
        if let Stored::Sound(snapshot) = self.store.snapshot()?
            && let Some(head) =
                snapshot.manifest(Head::decode)?.filter(|head| head.has_rules(rules))
        {
            if vouched == Some(head.revision) {
                return Ok(unchanged(snapshot, head.revision));
            }
            let manifest = snapshot.manifest(Manifest::decode)?;
            seen = on_workers(|| Ok(manifest.filter(|manifest| manifest.is_current(&self.root))))?
                .map(|manifest| (unchanged(snapshot, head.revision), manifest));
        }
        let (fresh, manifest) = match seen {
            Some(seen) => seen,
            None => {
                // A worker must not wait for the lock: it may be needed by the update that holds it.
                let writer = self.store.writer()?;
                let old = self.usable(writer.snapshot()?, was_used)?;
                on_workers(|| self.update(writer, old, true, rules, progress))?
            }
        };
        vigil.iter_mut().for_each(|vigil| vigil.learn(&self.root, &manifest));
        Ok(fresh)
    }

    /// Makes the store anew, trusting nothing that is cached.
    pub fn rebuild(&self, rules: &[RuleRow], progress: Progress) -> Result<Fresh> {
        self.claim.get_or_init(|| home::claim(self.folder()).ok());
        let writer = self.store.writer()?;
        Ok(on_workers(|| self.update(writer, None, false, rules, progress))?.0)
    }

    /// The old store if it can be built on. Otherwise the user is told why the wait is longer.
    fn usable(&self, stored: Stored, was_used: bool) -> Result<Option<(Snapshot, Manifest)>> {
        let is_elsewhere = |build: PathBuf| {
            build.join(self.root.repo_hash()) != self.folder()
                && build.join(self.root.repo_hash()).exists()
        };
        let why = match stored {
            Stored::Sound(snapshot)
                if let Some(manifest) = snapshot.manifest(Manifest::decode)? =>
            {
                return Ok(Some((snapshot, manifest)));
            }
            Stored::Absent if was_used && !self.folder().join(home::IN_USE).exists() => {
                "has been deleted"
            }
            Stored::Absent if self.home.builds().any(is_elsewhere) => {
                "is from another version of codalog"
            }
            Stored::Absent => return Ok(None),
            _ => "is damaged or unfinished",
        };
        tell("note", &format!("the index {why}, and is being rebuilt"));
        Ok(None)
    }
}
