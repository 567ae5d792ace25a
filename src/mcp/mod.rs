//! The Model Context Protocol server. Only this module names `rmcp`.

mod access;
mod cursor;
mod handler;
mod http;
mod message;
mod overview;
mod peer;
mod prompts;
mod queries;
mod queue;
mod resources;
mod revision;
mod stdio;
mod telemetry;
mod tools;
mod uri;
mod work;

use std::collections::HashMap;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::RwLock;

use crate::agent::Toolbox;
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use queue::Queue;
use telemetry::Telemetry;

/// How long cancelled calls get to kill what they have started.
const GRACE: Duration = Duration::from_millis(500);

/// What all the clients of one process share.
struct Shared {
    toolbox: Toolbox,
    telemetry: Telemetry,
    calls: AtomicU64,
    queue: Queue,
    /// Cancels every call.
    stopping: Cancel,
    /// Each call at work holds this for reading.
    working: Arc<RwLock<()>>,
    running: Mutex<HashMap<CallKey, Cancel>>,
}

/// A client, and its id for a request as JSON.
#[derive(Clone, PartialEq, Eq, Hash)]
struct CallKey {
    client: String,
    id: String,
}

impl Shared {
    fn running(&self) -> MutexGuard<'_, HashMap<CallKey, Cancel>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn cancel(&self, call: &CallKey) {
        if let Some(running) = self.running().get(call) {
            running.cancel();
        }
    }
}

fn failed(why: impl std::fmt::Display) -> Error {
    Error::Server(format!("the server stopped: {why}"))
}

fn runtime() -> Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)
}

/// Serves HTTP on a port until a signal comes, or else standard input and output until they close.
pub fn serve(toolbox: Toolbox, port: Option<u16>) -> Result<()> {
    let runtime = runtime()?;
    let shared = Arc::new(Shared {
        toolbox,
        telemetry: Telemetry::start(),
        calls: AtomicU64::default(),
        queue: Queue::new(),
        stopping: Cancel::default(),
        working: Arc::default(),
        running: Mutex::default(),
    });
    shared.telemetry.surface(serde_json::json!(tools::list(&shared.toolbox)).to_string().len());
    let outcome = runtime.block_on(async {
        // The first request finds the index ready. If this fails, that request says why.
        let project = shared.toolbox.project.clone();
        tokio::task::spawn_blocking(move || project.now().is_ok());
        let serving = async {
            match port {
                Some(port) => http::serve(shared.clone(), port).await,
                None => stdio::serve(shared.clone()).await,
            }
        };
        let outcome =
            tokio::select! { biased; () = signal() => Ok(()), outcome = serving => outcome };
        shared.stopping.cancel();
        tokio::time::timeout(GRACE, shared.working.write()).await.ok();
        outcome
    });
    shared.telemetry.stop();
    // An index that is still being built is abandoned, which leaves the last one whole.
    runtime.shutdown_background();
    outcome
}

/// From now on, a signal to stop cancels instead of ending the process.
pub fn cancel_on_signal(cancel: Cancel) -> Result<()> {
    let runtime = runtime()?;
    std::thread::spawn(move || {
        runtime.block_on(signal());
        cancel.cancel();
    });
    Ok(())
}

async fn signal() {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        if let (Ok(mut end), Ok(mut hang_up)) =
            (signal(SignalKind::terminate()), signal(SignalKind::hangup()))
        {
            return tokio::select! {
                _ = end.recv() => {}
                _ = hang_up.recv() => {}
                _ = tokio::signal::ctrl_c() => {}
            };
        }
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
