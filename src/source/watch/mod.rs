//! Knows what has changed in some folders, without looking at their files.
//!
//! Linux queues an event before the call that causes it returns (`queue`). Other systems deliver events
//! later (`stream`), so there a marker file shows when all earlier ones have come (`marker`).

#[cfg(any(test, not(target_os = "linux")))]
mod marker;
#[cfg(target_os = "linux")]
mod queue;
#[cfg(not(target_os = "linux"))]
mod stream;

#[cfg(target_os = "linux")]
pub use queue::Watcher;
#[cfg(not(target_os = "linux"))]
pub use stream::Watcher;

/// What has come of asking for a folder to be watched.
pub enum Watch {
    Started,
    /// It was watched already, under the same path.
    Continued,
    Failed,
}
