//! Runs a user's query in a child process, because the engine cannot be stopped within every join and
//! some queries abort it. The child writes nothing, and ends with its parent.
//!
//! It takes one job after another, each a line of JSON, until a query has to be stopped by force.
//!
//! LMDB shows a new reader only the latest state. So if the store has been updated since the caller's
//! snapshot, the child says so, and is asked again about a copy of that snapshot.

mod child;
mod idle;
mod process;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

pub use child::work;
pub use idle::IdleWorker;

use super::supervisor::Limits;
use super::{Answer, Wanted};
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::http::Traffic;
use crate::index::Head;
use crate::query::library::SavedText;
use crate::query::{Argument, Library, Query};
use crate::source::Root;
use crate::store::{Block, Scratch, Snapshot, Store};
use process::Process;

/// The hidden command that makes the program a worker.
pub const COMMAND: &str = "query-worker";

const BUILD: &str = env!("CODALOG_BUILD");

/// Where users' queries run, and within what limits all queries do.
#[derive(Debug, Clone)]
pub struct Worker {
    /// The path of the `codalog` program.
    pub program: PathBuf,
    pub seconds: u64,
    pub megabytes: u64,
}

#[derive(Serialize, Deserialize)]
struct Job {
    build: String,
    /// What the caller's snapshot is of.
    head: Option<Head>,
    /// The folder to read in place of the root's store.
    copy: Option<PathBuf>,
    /// The project of which the root is a copy.
    original: Option<PathBuf>,
    saved: Vec<SavedText>,
    limits: Limits,
    /// For how long no file of any type has changed, if that is known.
    quiet_for: Option<Duration>,
    origin: String,
    /// A built-in query has none, and its origin is its name.
    text: Option<String>,
    arguments: Vec<(String, Argument)>,
    supplied: Vec<Block>,
    has_flow: bool,
    /// It is there if the query uses the graph of what may run.
    traffic: Option<Traffic>,
    wanted: Wanted,
}

#[derive(Serialize, Deserialize)]
enum Reply {
    Done(Answer),
    /// The store no longer has the caller's revision.
    Superseded,
    BadArgument(String),
    Failed(String),
    /// The query has reached a limit, and the child ends.
    Stopped(String),
}

/// What a query needs besides its text.
pub struct Task<'a> {
    pub root: &'a Root,
    pub store: &'a Path,
    pub snapshot: &'a Snapshot,
    /// Where a copy of the snapshot is kept for later queries, once one has been needed.
    pub copy: &'a OnceLock<Scratch>,
    pub idle: &'a IdleWorker,
    pub library: &'a Library,
    pub arguments: &'a [(String, Argument)],
    pub supplied: Vec<Block>,
    pub has_flow: bool,
    pub traffic: Option<Traffic>,
    pub cancel: &'a Cancel,
    pub limits: Limits,
    pub quiet_since: Option<Instant>,
    pub wanted: Wanted,
}

impl Task<'_> {
    fn copy_of_snapshot(&self) -> Result<&Path> {
        let folder = Scratch::new()?;
        Store::at(folder.path().to_owned()).writer()?.copy(self.snapshot)?;
        Ok(self.copy.get_or_init(|| folder).path())
    }
}

impl Worker {
    pub(crate) fn limits(&self) -> Limits {
        Limits { seconds: self.seconds, megabytes: self.megabytes, spent: Duration::ZERO }
    }

    pub(crate) fn run(&self, query: &Query, mut task: Task) -> Result<Answer> {
        let mut job = Job {
            build: BUILD.to_owned(),
            head: Head::of(task.snapshot)?,
            copy: task.copy.get().map(|folder| folder.path().to_owned()),
            original: task.root.original().map(|original| original.path().to_owned()),
            saved: task.library.texts().to_vec(),
            limits: task.limits,
            quiet_for: task.quiet_since.map(|time| time.elapsed()),
            origin: query.origin().to_owned(),
            text: (!task.library.is_built_in(query)).then(|| query.text().to_owned()),
            arguments: task.arguments.to_vec(),
            supplied: std::mem::take(&mut task.supplied),
            has_flow: task.has_flow,
            traffic: task.traffic.take(),
            wanted: task.wanted,
        };
        let mut reply = self.ask(&job, &task)?;
        if matches!(reply, Reply::Superseded) {
            job.copy = Some(task.copy_of_snapshot()?.to_owned());
            reply = self.ask(&job, &task)?;
        }
        match reply {
            Reply::Done(answer) => Ok(answer),
            Reply::Superseded => {
                Err(Error::Store("it has just been removed or damaged".to_owned()))
            }
            Reply::BadArgument(why) => Err(Error::Argument(why)),
            Reply::Failed(why) | Reply::Stopped(why) => Err(Error::Query(why)),
        }
    }

    fn ask(&self, job: &Job, task: &Task) -> Result<Reply> {
        let mut process = match task.idle.take() {
            Some(process) => process,
            None => Process::start(&self.program, task.root, task.store)
                .map_err(Error::io("run", &self.program))?,
        };
        let reply = process.ask(job, task.cancel)?;
        // A child that has read a copy would keep it on the disk.
        if !matches!(reply, Reply::Stopped(_)) && job.copy.is_none() {
            task.idle.keep(process)?;
        }
        Ok(reply)
    }
}
