//! A source tree, its index, and what a process keeps between one analysis and the next.

use std::fs::File;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::Analysis;
use super::gaps::DoubtMemo;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::flow::KeptFlow;
use crate::http::KeptTraffic;
use crate::index::{Head, Home, Index, Progress, Revision};
use crate::query::worker::IdleWorker;
use crate::query::{Library, Worker};
use crate::reach::SharedReach;
use crate::search::Searcher;
use crate::source::{self, Root, Screen, TextCache, WordFilter};

/// A source tree and its index.
#[derive(Debug, Clone)]
pub struct Project {
    pub(super) worker: Option<Worker>,
    pub(super) idle_worker: Arc<IdleWorker>,
    /// Which credentials the user has allowed.
    pub(super) screen: Screen,
    pub(super) searcher: Arc<Searcher>,
    /// It pays only in a process that asks many questions.
    pub(super) word_filter: Option<Arc<Mutex<WordFilter>>>,
    pub(super) gap_texts: Arc<TextCache>,
    pub(super) flow: Arc<KeptFlow>,
    pub(super) traffic: Arc<KeptTraffic>,
    kept_reach: Arc<Mutex<KeptReach>>,
    doubts: Arc<Mutex<(Revision, Arc<DoubtMemo>)>>,
    /// It is dropped after the worker, which has its files open.
    pub(super) index: Index,
}

/// The place for the graph of what may run, at the revision that was last asked about.
#[derive(Debug, Default)]
struct KeptReach {
    head: Option<Head>,
    graph: SharedReach,
}

impl Project {
    /// Keeps the index in `CODALOG_CACHE_DIR`, or else in the user's cache folder.
    pub fn open(root: Root) -> Result<Self> {
        Ok(Self::in_home(root, Home::usual()?.into()))
    }

    pub fn with_cache(root: Root, cache: &Path) -> Self {
        Self::in_home(root, Home::at(cache).into())
    }

    fn in_home(root: Root, home: Arc<Home>) -> Self {
        Self {
            index: Index::new(root, home),
            worker: None,
            idle_worker: Arc::default(),
            screen: Screen::default(),
            searcher: Arc::default(),
            word_filter: None,
            gap_texts: Arc::default(),
            flow: Arc::default(),
            traffic: Arc::default(),
            kept_reach: Arc::default(),
            doubts: Arc::default(),
        }
    }

    /// Limits each query, and gives those that are not built in to a child process. Without this
    /// they all run in this process, with no limits.
    pub fn with_worker(self, worker: Worker) -> Self {
        Self { worker: Some(worker), ..self }
    }

    pub(crate) fn with_screen(self, screen: Screen) -> Self {
        Self { screen, ..self }
    }

    /// Another root, with the same cache and limits.
    pub(crate) fn at(&self, root: Root) -> Self {
        Self { worker: self.worker.clone(), ..Self::in_home(root, self.index.home.clone()) }
    }

    /// Another worktree, which is watched if this one is.
    pub(crate) fn beside(&self, root: Root) -> Self {
        let other = self.at(root).with_screen(self.screen.clone());
        if self.word_filter.is_some() { other.watched() } else { other }
    }

    /// Another root with a cache of its own, and all else the same.
    pub(super) fn scratch(&self, root: Root, cache: &Path) -> Self {
        self.with_index(Index::new(root, Home::at(cache).into()))
    }

    /// Shares only the limits and the model with this project.
    pub(super) fn with_index(&self, index: Index) -> Self {
        Self {
            index,
            idle_worker: Arc::default(),
            gap_texts: Arc::default(),
            flow: Arc::default(),
            traffic: Arc::default(),
            kept_reach: Arc::default(),
            doubts: Arc::default(),
            ..self.clone()
        }
    }

    /// For a process that asks many questions.
    pub(crate) fn watched(&self) -> Self {
        Self { index: self.index.resident(), word_filter: Some(Arc::default()), ..self.clone() }
    }

    pub fn root(&self) -> &Root {
        self.index.root()
    }

    pub(crate) fn cache(&self) -> &Path {
        &self.index.home.path
    }

    pub(crate) fn library(&self) -> Result<Library> {
        Library::of(self.root())
    }

    /// Waits until no other process or thread is editing the file at `path`.
    pub(crate) fn lock(&self, path: &Path) -> Result<File> {
        let digest = blake3::hash(path.as_os_str().as_encoded_bytes());
        source::lock(&self.cache().join("locks").join(&digest.to_hex()[..2]))
    }

    /// Brings the index up to date.
    pub fn now(&self) -> Result<Analysis> {
        self.refresh(self.library()?, &|_, _| {})
    }

    pub(crate) fn refresh(&self, library: Library, progress: Progress) -> Result<Analysis> {
        self.refresh_unless(&Cancel::default(), library, progress)
    }

    /// `cancel` ends the wait for an update that another call or process is making.
    pub(crate) fn refresh_unless(
        &self,
        cancel: &Cancel,
        library: Library,
        progress: Progress,
    ) -> Result<Analysis> {
        let fresh = self.index.refresh(&library.rows(), progress, cancel)?;
        Ok(Analysis::new(self.clone(), fresh, library))
    }

    pub(crate) fn rebuild(&self, library: Library, progress: Progress) -> Result<Analysis> {
        let fresh = self.index.rebuild(&library.rows(), progress)?;
        Ok(Analysis::new(self.clone(), fresh, library))
    }

    pub(super) fn doubts_at(&self, revision: Revision) -> Arc<DoubtMemo> {
        let (kept_for, memo) = &mut *self.doubts.lock().unwrap_or_else(PoisonError::into_inner);
        if std::mem::replace(kept_for, revision) != revision {
            *memo = Arc::default();
        }
        memo.clone()
    }

    pub(super) fn reach_at(&self, head: Option<Head>) -> SharedReach {
        let mut kept = self.kept_reach.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.head != head {
            let new = KeptReach { head, graph: SharedReach::default() };
            let old = std::mem::replace(&mut *kept, new);
            // The answer need not wait while that is freed.
            std::thread::spawn(move || drop(old));
        }
        kept.graph.clone()
    }
}
