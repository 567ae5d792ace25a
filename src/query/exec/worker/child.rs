//! The child's side of a worker: reads jobs from standard input, and writes a reply to each.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::mpsc;
use std::time::Instant;
use std::{process, thread};

use super::{BUILD, Job, Reply};
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::flow::{self, KeptFlow};
use crate::index::Head;
use crate::query::exec::Context;
use crate::query::exec::supervisor::Supervisor;
use crate::query::library::SavedText;
use crate::query::{Library, Query};
use crate::reach::{LazyReach, SharedReach};
use crate::source::Root;
use crate::store::{Store, Stored};

/// What one job leaves for the next.
#[derive(Default)]
struct Leftovers {
    library: Option<Library>,
    head: Option<Head>,
    /// It is of `head`.
    reach: SharedReach,
    flow: KeptFlow,
}

pub fn work(root: &Root, store: &Path) -> io::Result<()> {
    let (sender, jobs) = mpsc::channel();
    // The input ends with the parent, also while a query runs.
    thread::spawn(move || {
        io::stdin().lines().map_while(io::Result::ok).try_for_each(|line| sender.send(line)).ok();
        process::exit(0);
    });
    let mut leftovers = Leftovers::default();
    for line in jobs {
        let reply = leftovers.run(serde_json::from_str(&line)?, root, store);
        send(&reply.unwrap_or_else(|error| match error {
            Error::Argument(why) => Reply::BadArgument(why),
            other => Reply::Failed(other.to_string()),
        }))?;
    }
    Ok(())
}

fn send(reply: &Reply) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut out, reply)?;
    out.write_all(b"\n")?;
    out.flush()
}

fn give_up(error: Error) -> ! {
    send(&Reply::Stopped(error.to_string())).ok();
    process::exit(0)
}

impl Leftovers {
    fn run(&mut self, job: Job, root: &Root, store: &Path) -> Result<Reply> {
        if job.build != BUILD {
            return Err(Error::Server(
                "codalog has been replaced by another version; start it again".to_owned(),
            ));
        }
        let folder = job.copy.unwrap_or_else(|| store.to_owned());
        let Stored::Sound(snapshot) = Store::at(folder).snapshot()? else {
            return Ok(Reply::Superseded);
        };
        if Head::of(&snapshot)? != job.head {
            return Ok(Reply::Superseded);
        }
        if self.head != job.head {
            self.head = job.head;
            self.reach = SharedReach::default();
        }
        let supervisor = Supervisor::new(job.limits, &Cancel::default(), Some(give_up));
        let quiet_since = job.quiet_for.and_then(|time| Instant::now().checked_sub(time));
        // A graph that is built without the traffic must not be kept.
        let shared = job.traffic.as_ref().map(|_| self.reach.clone()).unwrap_or_default();
        let traffic = job.traffic.unwrap_or_default().into();
        let root = match &job.original {
            Some(original) => &root.as_copy_of(Root::at(original)?),
            None => root,
        };
        let reach = LazyReach::new(root, &snapshot, traffic, shared).quiet_since(quiet_since);
        let snapshot = match job.head.filter(|_| job.has_flow) {
            Some(Head { revision, .. }) => {
                let source = flow::Source { snapshot: &snapshot, revision, folder: store };
                self.flow.add_to(source, &supervisor.cancel)?.snapshot
            }
            None => snapshot,
        };
        let context = Context {
            snapshot: &snapshot.with(job.supplied),
            library: self.library(job.saved),
            reach: &reach,
            supervisor: &supervisor,
        };
        let parsed = job.text.map(|text| Query::parse(&job.origin, &text)).transpose()?;
        let query = parsed.as_ref().map_or_else(|| Library::built_in(&job.origin), Ok)?;
        query.evaluate(&context, &job.arguments, job.wanted).map(Reply::Done)
    }

    fn library(&mut self, saved: Vec<SavedText>) -> &Library {
        self.library.take_if(|library| library.texts() != saved);
        self.library.get_or_insert_with(|| Library::with(saved))
    }
}
