//! Runs one command in a process group of its own, and collects the end of what it prints.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use crate::analysis::Cancel;

/// Of a longer stream, this much of the end is kept.
const MAX_KEPT_BYTES: usize = 8 << 20;
/// How long the pipes may stay open after the command has ended.
const DRAIN: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(5);

#[derive(Default)]
pub struct Stream {
    tail: VecDeque<u8>,
    pub total: usize,
}

impl Stream {
    fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len();
        self.tail.extend(bytes);
        self.tail.drain(..self.tail.len().saturating_sub(MAX_KEPT_BYTES));
    }

    pub fn text(&mut self) -> String {
        let lost = self.total - self.tail.len();
        let notice = (lost > 0).then(|| format!("[the first {lost} bytes were not kept]\n"));
        notice.unwrap_or_default() + &*String::from_utf8_lossy(self.tail.make_contiguous())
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

/// Standard output, standard error, and both in the order of their arrival.
pub type Streams = [Stream; 3];

/// `tick` is told each second how many have passed.
pub fn run(
    mut command: Command,
    input: Vec<u8>,
    limit: Duration,
    cancel: &Cancel,
    tick: &dyn Fn(u64),
) -> io::Result<(End, Streams)> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (sender, chunks) = mpsc::sync_channel(16);
    let stdin = child.stdin.take();
    thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(&input)));
    child.stdout.take().into_iter().for_each(|pipe| forward(0, pipe, sender.clone()));
    child.stderr.take().into_iter().for_each(|pipe| forward(1, pipe, sender.clone()));
    drop(sender);

    let start = Instant::now();
    let mut streams = Streams::default();
    let mut exit = None;
    let mut seconds = 0;
    loop {
        let chunk = chunks.recv_timeout(POLL);
        if let Ok((number, bytes)) = &chunk {
            [*number, 2].into_iter().for_each(|number: usize| streams[number].push(bytes));
        }
        let is_closed = matches!(chunk, Err(RecvTimeoutError::Disconnected));
        exit = exit.or(child.try_wait()?.map(|status| (status, Instant::now())));
        let end = match exit {
            Some((status, _)) if is_closed => Some(End::Exited(status)),
            Some((status, at)) => (at.elapsed() > DRAIN).then_some(End::Lingering(status)),
            None if cancel.check().is_err() => Some(End::Cancelled),
            None => (start.elapsed() > limit).then_some(End::TimedOut),
        };
        if let Some(end) = end {
            if exit.is_none() {
                kill(&mut child)?;
            }
            return Ok((end, streams));
        }
        if start.elapsed().as_secs() > seconds {
            seconds += 1;
            tick(seconds);
        }
        thread::sleep(if is_closed { POLL } else { Duration::ZERO });
    }
}

/// Goes on reading when nobody listens, so that a program left in the background can still print.
fn forward(
    number: usize,
    mut pipe: impl Read + Send + 'static,
    sender: SyncSender<(usize, Vec<u8>)>,
) {
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            sender.send((number, buffer[..length].to_vec())).ok();
        }
    });
}

fn kill(child: &mut Child) -> io::Result<()> {
    // SAFETY: the child leads its group and has not been waited for, so the id is still the group's.
    #[cfg(unix)]
    unsafe {
        libc::killpg(child.id() as libc::pid_t, libc::SIGKILL)
    };
    #[cfg(windows)]
    Command::new("taskkill").args(["/F", "/T", "/PID", &child.id().to_string()]).output()?;
    child.wait().map(drop)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_time_out_keeps_what_was_printed() {
        let mut command = Command::new("sh");
        command.args(["-c", "echo begun; sleep 600"]);
        let (end, mut streams) =
            run(command, Vec::new(), Duration::from_secs(2), &Cancel::default(), &|_| {}).unwrap();
        assert_eq!((end, streams[0].text()), (End::TimedOut, "begun\n".to_owned()));
    }
}
