//! Runs a request's work off the server's thread, in its turn, with its progress and its cancellation.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::http::request::Parts;
use rmcp::ErrorData;
use rmcp::model::ProgressNotificationParam;
use serde_json::json;
use tokio::sync::{OwnedSemaphorePermit, watch};

use super::handler::{Context, Server, origin, revision};
use super::queue::CallKind;
use super::telemetry::{Outcome, Pending};
use super::{CallKey, Shared, http};
use crate::agent::Caller;
use crate::cancel::Cancel;
use crate::error::Error;

/// Progress is sent, and a cancellation is looked for, this often.
const TICK: Duration = Duration::from_millis(200);
const QUEUED: &str = "waiting for other calls to end";

/// A call that can be found by its key. When it is dropped, as when its connection closes, its work
/// is cancelled.
struct Running<'a> {
    shared: &'a Shared,
    context: &'a Context,
    key: CallKey,
    cancel: Cancel,
    /// The protocol wants a number for progress that only rises, whichever stage the work is in.
    step: u32,
}

impl<'a> Running<'a> {
    fn register(shared: &'a Shared, context: &'a Context) -> Self {
        let client = context.extensions.get::<Parts>().map(|parts| http::client(&parts.headers));
        let key = CallKey { client: client.unwrap_or_default(), id: json!(context.id).to_string() };
        let cancel = shared.stopping.child();
        shared.running().insert(key.clone(), cancel.clone());
        Self { shared, context, key, cancel, step: 0 }
    }

    /// A place among the calls at work. There is none for a call that is cancelled before its turn.
    async fn turn(&mut self, kind: CallKind) -> Option<OwnedSemaphorePermit> {
        let mut place = pin!(self.shared.queue.places(kind).acquire_owned());
        loop {
            tokio::select! {
                biased;
                () = self.tick() => self.cancel.check().ok()?,
                place = &mut place => return place.ok().filter(|_| self.cancel.check().is_ok()),
            }
            if self.step == 0 {
                self.notify(QUEUED.to_owned()).await;
            }
        }
    }

    /// Waits a short while, or until the client cancels.
    async fn tick(&self) {
        tokio::select! {
            () = self.context.ct.cancelled(), if self.cancel.check().is_ok() => self.cancel.cancel(),
            () = tokio::time::sleep(TICK) => {}
        }
    }

    /// It sends nothing unless the client has asked for progress.
    async fn notify(&mut self, message: String) {
        self.step += 1;
        let Some(token) = self.context.meta.get_progress_token() else { return };
        let mut notification = ProgressNotificationParam::new(token, self.step.into());
        if revision(self.context).has_progress_messages() {
            notification = notification.with_message(message);
        }
        self.context.peer.notify_progress(notification).await.ok();
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.cancel.cancel();
        self.shared.running().remove(&self.key);
    }
}

impl Server {
    /// `job` also says how the call has ended, for its `record` in the metrics if it has one. A panic
    /// in it ends its thread alone, and becomes this request's error.
    pub(super) async fn work<T: Send + 'static>(
        &self,
        context: &Context,
        kind: CallKind,
        record: Option<Pending>,
        job: impl FnOnce(&Shared, &Caller) -> (T, Outcome) + Send + 'static,
    ) -> Result<T, ErrorData> {
        let shared = self.shared.clone();
        let mut running = Running::register(&self.shared, context);
        let Some(place) = running.turn(kind).await else {
            shared.close(record, Outcome { error: Some("transient"), ..Outcome::default() });
            return Err(Error::Cancelled.into());
        };
        let (sender, mut progress) = watch::channel(String::new());
        let listener = move |what: &str, done: usize, total: usize| {
            sender.send(format!("{what}: {done} of {total}")).ok();
        };
        let caller = Caller {
            client: origin(context).client,
            number: shared.calls.fetch_add(1, Ordering::Relaxed),
            cancel: running.cancel.clone(),
            progress: Some(Arc::new(listener)),
        };
        let at_work = shared.working.clone().read_owned().await;
        let mut task = tokio::task::spawn_blocking(move || {
            // These last as long as the work does, which can be longer than its request.
            let _held = (place, at_work);
            let (answer, outcome) = job(&shared, &caller);
            shared.close(record, outcome);
            answer
        });
        loop {
            tokio::select! {
                outcome = &mut task => {
                    return outcome.map_err(|why| ErrorData::internal_error(why.to_string(), None));
                }
                () = running.tick() => {}
            }
            // The work may be waiting for an index, which would keep the server from ending.
            self.shared.stopping.check()?;
            if progress.has_changed().unwrap_or(false) {
                let message = progress.borrow_and_update().clone();
                running.notify(message).await;
            }
        }
    }
}

impl Shared {
    fn close(&self, record: Option<Pending>, outcome: Outcome) {
        if let Some(record) = record {
            self.telemetry.close(record, outcome);
        }
    }
}
