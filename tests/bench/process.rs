//! What one run of a program costs.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Usage {
    pub time: Duration,
    /// The largest resident size, where the system tells it.
    pub peak_bytes: Option<u64>,
    /// That of all its threads, and of the children that it has waited for.
    pub cpu: Option<Duration>,
}

pub fn measure(command: &mut Command) -> Usage {
    try_measure(command).unwrap_or_else(|| panic!("{command:?} failed"))
}

/// There is none if the program fails.
pub fn try_measure(command: &mut Command) -> Option<Usage> {
    let start = Instant::now();
    let child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    wait(child.unwrap(), start)
}

#[cfg(target_os = "linux")]
fn wait(child: Child, start: Instant) -> Option<Usage> {
    let mut status = 0;
    // SAFETY: all zeros are a valid `rusage`, and both pointers outlive the call.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
        usage
    };
    let duration =
        |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    (status == 0).then(|| Usage {
        time: start.elapsed(),
        peak_bytes: Some(usage.ru_maxrss as u64 * 1024),
        cpu: Some(duration(usage.ru_utime) + duration(usage.ru_stime)),
    })
}

#[cfg(not(target_os = "linux"))]
fn wait(mut child: Child, start: Instant) -> Option<Usage> {
    let succeeded = child.wait().unwrap().success();
    succeeded.then(|| Usage { time: start.elapsed(), peak_bytes: None, cpu: None })
}
