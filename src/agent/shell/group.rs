//! A command and all the processes that it starts, which can be killed together.
//!
//! They are a process group on Unix, and a job on Windows. They go on if this is dropped.

use std::io;
use std::process::{Child, Command};

pub struct ProcessGroup {
    pub leader: Child,
    #[cfg(windows)]
    job: std::os::windows::io::OwnedHandle,
}

#[cfg(unix)]
impl ProcessGroup {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        Ok(Self { leader: command.process_group(0).spawn()? })
    }

    /// The leader must not have been waited for.
    pub fn kill(&mut self) -> io::Result<()> {
        // SAFETY: until the leader is waited for, its id is the group's.
        unsafe { libc::killpg(self.leader.id() as libc::pid_t, libc::SIGKILL) };
        self.leader.wait().map(drop)
    }
}

#[cfg(windows)]
mod windows {
    use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle, RawHandle};
    use std::os::windows::process::CommandExt;
    use std::ptr::null;

    use windows_sys::Win32::System::JobObjects::{
        AssignProcessToJobObject, CreateJobObjectW, TerminateJobObject,
    };
    use windows_sys::Win32::System::Threading::CREATE_SUSPENDED;

    use super::{Command, ProcessGroup, io};

    #[link(name = "ntdll")]
    unsafe extern "system" {
        /// The documented way needs the handle of the first thread, which `Child` keeps to itself.
        fn NtResumeProcess(process: RawHandle) -> i32;
    }

    impl ProcessGroup {
        /// The leader waits until it is in the job, so that it starts nothing outside it.
        pub fn spawn(command: &mut Command) -> io::Result<Self> {
            // SAFETY: both arguments may be null. The result is null, or a handle that nothing else owns.
            let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
            let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
            let mut group = Self { leader: command.creation_flags(CREATE_SUSPENDED).spawn()?, job };
            let process = group.leader.as_raw_handle();
            // SAFETY: both handles are open. If the job refuses the leader, `kill` ends that alone.
            let status = unsafe {
                AssignProcessToJobObject(group.job.as_raw_handle(), process);
                NtResumeProcess(process)
            };
            if status < 0 {
                group.kill()?;
                return Err(io::Error::other(format!("it did not start (status {status:#x})")));
            }
            Ok(group)
        }

        pub fn kill(&mut self) -> io::Result<()> {
            // SAFETY: the handle is open.
            unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
            self.leader.kill().ok();
            self.leader.wait().map(drop)
        }
    }
}
