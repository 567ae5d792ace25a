//! The parent's side of a worker: a child process, which is killed when it is dropped.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::{COMMAND, Job, Reply};
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::source::Root;

const POLL: Duration = Duration::from_millis(20);
/// Only the end of what a child says on standard error is kept.
const KEPT_LINES: usize = 4;

#[derive(Debug)]
pub struct Process {
    child: Child,
    replies: Receiver<String>,
    last_words: Option<JoinHandle<Vec<String>>>,
}

impl Process {
    pub fn start(program: &Path, root: &Root, store: &Path) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.arg("-C").arg(root.path()).arg(COMMAND).arg(store).env("RUST_BACKTRACE", "0");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (sender, replies) = mpsc::channel();
        let mut process = Self { child: command.spawn()?, replies, last_words: None };
        let stdout = process.child.stdout.take();
        let stderr = process.child.stderr.take();
        thread::Builder::new()
            .spawn(move || lines(stdout).try_for_each(|line| sender.send(line)))?;
        process.last_words = Some(thread::Builder::new().spawn(move || last_lines(stderr))?);
        Ok(process)
    }

    pub fn if_alive(mut self) -> Option<Self> {
        matches!(self.child.try_wait(), Ok(None)).then_some(self)
    }

    pub(super) fn ask(&mut self, job: &Job, cancel: &Cancel) -> Result<Reply> {
        let mut line = serde_json::to_vec(job).map_err(|why| Error::Server(why.to_string()))?;
        line.push(b'\n');
        if let Some(input) = &mut self.child.stdin {
            // A child that has ended says why by its status.
            input.write_all(&line).ok();
        }
        loop {
            match self.replies.recv_timeout(POLL) {
                Ok(line) => return serde_json::from_str(&line).map_err(|_| self.crash()),
                Err(RecvTimeoutError::Timeout) => cancel.check()?,
                Err(RecvTimeoutError::Disconnected) => return Err(self.crash()),
            }
        }
    }

    fn crash(&mut self) -> Error {
        // Closing its input ends a child that is still there.
        let status = self.child.wait().map_or_else(|why| why.to_string(), |it| it.to_string());
        let words =
            self.last_words.take().and_then(|thread| thread.join().ok()).unwrap_or_default();
        Error::Query(format!("the engine gave up on the query ({status}): {}", words.join(" ")))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn lines(pipe: Option<impl Read>) -> impl Iterator<Item = String> {
    pipe.into_iter().flat_map(|pipe| BufReader::new(pipe).lines().map_while(io::Result::ok))
}

fn last_lines(pipe: Option<impl Read>) -> Vec<String> {
    let mut last = Vec::new();
    for line in lines(pipe).filter(|line| !line.is_empty() && !line.starts_with("note: ")) {
        if last.len() == KEPT_LINES {
            last.remove(0);
        }
        last.push(line);
    }
    last
}
