//! Runs a request's work off the server's thread, with its progress and its cancellation.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::http::request::Parts;
use rmcp::ErrorData;
use rmcp::model::ProgressNotificationParam;
use serde_json::json;
use tokio::sync::watch;

use super::handler::{Context, Server, origin, revision};
use super::{CallKey, Shared, http};
use crate::agent::Caller;
use crate::cancel::Cancel;

/// Progress is sent at most this often.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

/// A call that can be found by its key. When it is dropped, as when its connection closes, its work
/// is cancelled.
struct Running<'a> {
    shared: &'a Shared,
    key: CallKey,
    cancel: Cancel,
}

impl<'a> Running<'a> {
    fn register(shared: &'a Shared, context: &Context) -> Self {
        let client = context.extensions.get::<Parts>().map(|parts| http::client(&parts.headers));
        let key = CallKey { client: client.unwrap_or_default(), id: json!(context.id).to_string() };
        let cancel = shared.stopping.child();
        shared.running().insert(key.clone(), cancel.clone());
        Self { shared, key, cancel }
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.cancel.cancel();
        self.shared.running().remove(&self.key);
    }
}

impl Server {
    /// A panic in `job` ends its thread alone, and becomes this request's error.
    pub(super) async fn work<T: Send + 'static>(
        &self,
        context: &Context,
        job: impl FnOnce(&Shared, &Caller) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let shared = self.shared.clone();
        let running = Running::register(&self.shared, context);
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
            let _at_work = at_work;
            job(&shared, &caller)
        });
        // The protocol wants a number that only rises, whichever stage the work is in.
        let mut step = 0;
        loop {
            tokio::select! {
                outcome = &mut task => {
                    return outcome.map_err(|why| ErrorData::internal_error(why.to_string(), None));
                }
                () = context.ct.cancelled(), if running.cancel.check().is_ok() => running.cancel.cancel(),
                () = tokio::time::sleep(PROGRESS_INTERVAL) => {}
            }
            if progress.has_changed().unwrap_or(false) {
                step += 1;
                let message = progress.borrow_and_update().clone();
                notify(context, step, message).await;
            }
        }
    }
}

/// It sends nothing unless the client has asked for progress.
async fn notify(context: &Context, step: u32, message: String) {
    let Some(token) = context.meta.get_progress_token() else { return };
    let mut notification = ProgressNotificationParam::new(token, step.into());
    if revision(context).has_progress_messages() {
        notification = notification.with_message(message);
    }
    context.peer.notify_progress(notification).await.ok();
}
