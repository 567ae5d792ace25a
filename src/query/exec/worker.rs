//! Runs a user's query in a child process, because the engine's own limits can be outrun and some
//! queries abort it. The child reads the index and nothing else, and ends with its parent.
//!
//! LMDB shows a new reader only the latest state. So if the store has been updated since the caller's
//! snapshot, the child says so, and is started again on a copy of that snapshot.

use std::io::{self, BufRead, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Child, Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::{Answer, memory};
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::index::Head;
use crate::query::library::SavedText;
use crate::query::{Argument, Library, Query};
use crate::reach::{LazyReach, SharedReach};
use crate::source::Root;
use crate::store::{Block, Snapshot, Store, Stored};

/// The hidden command that makes the program a worker.
pub const COMMAND: &str = "query-worker";

const OUT_OF_TIME: i32 = 71;
const POLL: Duration = Duration::from_millis(20);
const BUILD: &str = env!("CODALOG_BUILD");

/// Where and within what limits users' queries run.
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
    saved: Vec<SavedText>,
    seconds: u64,
    megabytes: u64,
    origin: String,
    text: String,
    arguments: Vec<(String, Argument)>,
    supplied: Vec<Block>,
    explains: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Outcome {
    Answered(Answer),
    Explained(String),
}

#[derive(Serialize, Deserialize)]
enum Reply {
    Done(Outcome),
    /// The store no longer has the caller's revision.
    Superseded,
    BadArgument(String),
    Failed(String),
}

/// What a query needs besides its text.
pub struct Task<'a> {
    pub root: &'a Root,
    pub store: &'a Path,
    pub snapshot: &'a Snapshot,
    /// Where a copy of the snapshot is kept for later queries, once one has been needed.
    pub copy: &'a OnceLock<TempDir>,
    pub library: &'a Library,
    pub arguments: &'a [(String, Argument)],
    pub supplied: Vec<Block>,
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
    pub explains: bool,
}

impl Task<'_> {
    fn copy_of_snapshot(&self) -> Result<&Path> {
        let folder = tempfile::Builder::new().prefix("codalog-").tempdir();
        let folder = folder.map_err(Error::io("write to", &std::env::temp_dir()))?;
        Store::at(folder.path().to_owned()).writer()?.copy(self.snapshot)?;
        Ok(self.copy.get_or_init(|| folder).path())
    }
}

impl Worker {
    pub(crate) fn run(&self, query: &Query, mut task: Task) -> Result<Outcome> {
        let job = Job {
            build: BUILD.to_owned(),
            head: Head::of(task.snapshot)?,
            saved: task.library.texts().to_vec(),
            seconds: self.seconds,
            megabytes: self.megabytes,
            origin: query.origin().to_owned(),
            text: query.text().to_owned(),
            arguments: task.arguments.to_vec(),
            supplied: std::mem::take(&mut task.supplied),
            explains: task.explains,
        };
        let store = task.copy.get().map_or(task.store, TempDir::path);
        let mut reply = self.ask(&job, &task, store)?;
        if matches!(reply, Reply::Superseded) {
            reply = self.ask(&job, &task, task.copy_of_snapshot()?)?;
        }
        match reply {
            Reply::Done(outcome) => Ok(outcome),
            Reply::Superseded => {
                Err(Error::Store("it has just been removed or damaged".to_owned()))
            }
            Reply::BadArgument(why) => Err(Error::Argument(why)),
            Reply::Failed(why) => Err(Error::Query(why)),
        }
    }

    fn ask(&self, job: &Job, task: &Task, store: &Path) -> Result<Reply> {
        let child = self.spawn(task.root, store);
        let output = child.and_then(|child| supervise(child, job, task.is_cancelled));
        if (task.is_cancelled)() {
            return Err(Error::Cancelled);
        }
        self.reply_in(&output.map_err(Error::io("run", &self.program))?)
    }

    fn spawn(&self, root: &Root, store: &Path) -> io::Result<Child> {
        let mut command = Command::new(&self.program);
        command.arg("-C").arg(root.path()).arg(COMMAND).arg(store);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
    }

    fn reply_in(&self, output: &Output) -> Result<Reply> {
        match output.status.code() {
            Some(OUT_OF_TIME) => Err(stopped(&format!("after {} s", self.seconds), "--timeout")),
            Some(memory::EXHAUSTED) => {
                Err(stopped(&format!("at {} MB of memory", self.megabytes), "--memory"))
            }
            _ => serde_json::from_slice(&output.stdout).map_err(|_| crashed(output)),
        }
    }
}

/// Sends the job and waits for the child. Closing its input is what tells it to stop.
fn supervise(
    mut child: Child,
    job: &Job,
    is_cancelled: &(dyn Fn() -> bool + Sync),
) -> io::Result<Output> {
    let mut input = child.stdin.take().map(BufWriter::new);
    if let Some(input) = &mut input {
        // A child that ends early says why by its status.
        send(job, input).ok();
    }
    let (running, ended) = mpsc::channel();
    thread::scope(|scope| {
        scope.spawn(move || {
            wait_for_either(&ended, is_cancelled);
            drop(input);
        });
        let output = child.wait_with_output();
        drop(running);
        output
    })
}

fn send(job: &Job, input: &mut impl Write) -> io::Result<()> {
    serde_json::to_writer(&mut *input, job)?;
    input.write_all(b"\n")?;
    input.flush()
}

fn wait_for_either(ended: &Receiver<()>, is_cancelled: &dyn Fn() -> bool) {
    while !is_cancelled() {
        if ended.recv_timeout(POLL) != Err(RecvTimeoutError::Timeout) {
            return;
        }
    }
}

fn stopped(when: &str, flag: &str) -> Error {
    Error::Query(format!(
        "the query was stopped {when}\nhelp: narrow it, or allow more with {flag}"
    ))
}

fn crashed(output: &Output) -> Error {
    let stderr = String::from_utf8_lossy(&output.stderr);
    let start = Vec::from_iter(stderr.lines().filter(|line| !line.is_empty()).take(2)).join(" ");
    Error::Query(format!("the engine gave up on the query ({}): {start}", output.status))
}

/// The child's side: reads one job from standard input, and writes its outcome.
pub fn work(root: &Root, store: &Path) -> io::Result<()> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line)?;
    let job: Job = serde_json::from_str(&line)?;
    thread::spawn(move || {
        thread::sleep(Duration::from_secs(job.seconds));
        process::exit(OUT_OF_TIME);
    });
    thread::spawn(|| {
        io::stdin().read_to_end(&mut Vec::new()).ok();
        process::exit(OUT_OF_TIME);
    });
    memory::limit(job.megabytes.saturating_mul(1 << 20));
    let reply = job.run(root, store).unwrap_or_else(|error| match error {
        Error::Argument(why) => Reply::BadArgument(why),
        other => Reply::Failed(other.to_string()),
    });
    let mut out = BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut out, &reply)?;
    out.flush()
}

impl Job {
    fn run(self, root: &Root, store: &Path) -> Result<Reply> {
        if self.build != BUILD {
            return Err(Error::Server(
                "codalog has been replaced by another version; start it again".to_owned(),
            ));
        }
        let Stored::Sound(snapshot) = Store::at(store.to_owned()).snapshot()? else {
            return Ok(Reply::Superseded);
        };
        if Head::of(&snapshot)? != self.head {
            return Ok(Reply::Superseded);
        }
        let reach = LazyReach::new(root, &snapshot, SharedReach::default(), Cancel::default());
        let snapshot = snapshot.with(self.supplied).with_operators(Arc::new(reach));
        let query = Query::parse(&self.origin, &self.text)?;
        let library = Library::with(self.saved);
        let outcome = if self.explains {
            Outcome::Explained(query.explain(&snapshot, &library, &self.arguments)?)
        } else {
            Outcome::Answered(query.run(&snapshot, &library, &self.arguments)?)
        };
        Ok(Reply::Done(outcome))
    }
}
