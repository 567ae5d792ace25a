//! Runs one command in a process group of its own, and collects the end of what it prints.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::group::ProcessGroup;
use crate::cancel::Cancel;

/// Of a longer stream, this much of the end is kept.
const MAX_KEPT_BYTES: usize = 8 << 20;
/// How long the pipes may stay open after the command has ended.
const DRAIN: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(5);

/// The end of one stream.
#[derive(Default)]
pub struct Tail {
    bytes: VecDeque<u8>,
    /// The bytes of the whole stream.
    pub total: usize,
}

impl Tail {
    fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len();
        self.bytes.extend(bytes);
        self.bytes.drain(..self.bytes.len().saturating_sub(MAX_KEPT_BYTES));
    }

    pub fn text(&self) -> String {
        let (front, back) = self.bytes.as_slices();
        let text = String::from_utf8_lossy(&[front, back].concat()).into_owned();
        match self.total - self.bytes.len() {
            0 => text,
            lost => format!("[the first {lost} bytes were not kept]\n{text}"),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    Exited(ExitStatus),
    /// It ended, but something that it started still holds its output open.
    Lingering(ExitStatus),
    TimedOut,
    Cancelled,
}

#[derive(Default)]
pub struct Streams<T> {
    pub stdout: T,
    pub stderr: T,
    /// Both, in the order of their arrival.
    pub interleaved: T,
}

impl<T> Streams<T> {
    pub fn map<U>(&self, each: impl Fn(&T) -> U) -> Streams<U> {
        Streams {
            stdout: each(&self.stdout),
            stderr: each(&self.stderr),
            interleaved: each(&self.interleaved),
        }
    }
}

pub struct Finished {
    pub end: End,
    pub streams: Streams<Tail>,
}

#[derive(Clone, Copy)]
enum Pipe {
    Stdout,
    Stderr,
}

/// `tick` is told each second how many have passed.
pub fn run(
    command: Command,
    input: Vec<u8>,
    limit: Duration,
    cancel: &Cancel,
    tick: &dyn Fn(u64),
) -> io::Result<Finished> {
    let (sender, chunks) = mpsc::sync_channel(16);
    let mut group = spawn(command, input, sender)?;
    let start = Instant::now();
    let mut streams = Streams::<Tail>::default();
    let mut exit = None;
    let mut seconds = 0;
    let end = loop {
        let chunk = chunks.recv_timeout(POLL);
        if let Ok((pipe, bytes)) = &chunk {
            match pipe {
                Pipe::Stdout => streams.stdout.push(bytes),
                Pipe::Stderr => streams.stderr.push(bytes),
            }
            streams.interleaved.push(bytes);
        }
        let is_closed = matches!(chunk, Err(RecvTimeoutError::Disconnected));
        exit = exit.or(group.leader.try_wait()?.map(|status| (status, Instant::now())));
        match exit {
            Some((status, _)) if is_closed => break End::Exited(status),
            Some((status, at)) if at.elapsed() > DRAIN => break End::Lingering(status),
            None if cancel.check().is_err() => break End::Cancelled,
            None if start.elapsed() > limit => break End::TimedOut,
            _ => {}
        }
        if start.elapsed().as_secs() > seconds {
            seconds += 1;
            tick(seconds);
        }
        // A closed channel does not wait.
        if is_closed {
            thread::sleep(POLL);
        }
    };
    if exit.is_none() {
        group.kill()?;
    }
    Ok(Finished { end, streams })
}

fn spawn(
    mut command: Command,
    input: Vec<u8>,
    sender: SyncSender<(Pipe, Vec<u8>)>,
) -> io::Result<ProcessGroup> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut group = ProcessGroup::spawn(&mut command)?;
    let child = &mut group.leader;
    if let Some(mut stdin) = child.stdin.take() {
        thread::spawn(move || stdin.write_all(&input));
    }
    if let Some(stdout) = child.stdout.take() {
        forward(Pipe::Stdout, stdout, sender.clone());
    }
    if let Some(stderr) = child.stderr.take() {
        forward(Pipe::Stderr, stderr, sender);
    }
    Ok(group)
}

/// Goes on reading when nobody listens, so that a program left in the background can still print.
fn forward(
    pipe: Pipe,
    mut reader: impl Read + Send + 'static,
    sender: SyncSender<(Pipe, Vec<u8>)>,
) {
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = reader.read(&mut buffer) {
            sender.send((pipe, buffer[..length].to_vec())).ok();
        }
    });
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_time_out_keeps_what_was_printed() {
        let mut command = Command::new("sh");
        command.args(["-c", "echo begun; sleep 600"]);
        let Finished { end, streams } =
            run(command, Vec::new(), Duration::from_secs(2), &Cancel::default(), &|_| {}).unwrap();
        assert_eq!((end, streams.stdout.text()), (End::TimedOut, "begun\n".to_owned()));
    }
}
