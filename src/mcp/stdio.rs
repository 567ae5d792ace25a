//! Standard input and output as a transport that answers all that it has read before it ends.
//!
//! rmcp's own passes over what is not JSON, has no batches, and drops the requests that are still
//! at work five seconds after its input ends.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::Duration;

use regex::bytes::Regex;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, GetMeta, JsonRpcMessage, ProtocolVersion, RequestId,
    ServerJsonRpcMessage, ServerResult,
};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::mpsc::{self, Receiver, Sender, UnboundedReceiver, UnboundedSender};

use super::handler::Server;
use super::message::{self, MAX_BYTES, Rejection};
use super::revision::Revision;
use super::{Shared, failed};
use crate::error::Result;

const POLL: Duration = Duration::from_millis(10);

type Line = Result<Value, Rejection>;

pub async fn serve(shared: Arc<Shared>) -> Result<()> {
    let (lines, input) = mpsc::channel(1);
    let (output, replies) = mpsc::unbounded_channel();
    tokio::spawn(read_lines(lines));
    let writer = tokio::spawn(write_lines(replies));
    let transport = Pipes {
        input,
        output,
        waiting: VecDeque::new(),
        unanswered: HashMap::new(),
        revision: None,
        shared: shared.clone(),
    };
    let server = Server { shared };
    match server.serve(transport).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        service => drop(service.map_err(failed)?.waiting().await.map_err(failed)?),
    }
    // A client that has gone is no error.
    writer.await.map(drop).map_err(failed)
}

/// The last line may lack its end.
async fn read_lines(lines: Sender<Line>) -> io::Result<()> {
    let mut input = BufReader::new(tokio::io::stdin());
    let mut next_piece = async || {
        let mut piece = Vec::new();
        (&mut input).take(MAX_BYTES as u64 + 1).read_until(b'\n', &mut piece).await?;
        io::Result::Ok(piece)
    };
    let is_cut = |piece: &[u8]| piece.len() > MAX_BYTES && !piece.ends_with(b"\n");
    loop {
        let piece = next_piece().await?;
        let line = if piece.is_empty() {
            return Ok(());
        } else if is_cut(&piece) {
            while is_cut(&next_piece().await?) {}
            let why = format!("a message has at most {MAX_BYTES} bytes");
            Err(Rejection::invalid(leading_id(&piece), &why))
        } else if piece.trim_ascii().is_empty() {
            continue;
        } else {
            message::parse(&piece)
        };
        if lines.send(line).await.is_err() {
            return Ok(());
        }
    }
}

/// The id of a message that is cut short, if it comes before the parameters.
fn leading_id(start: &[u8]) -> Option<RequestId> {
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\A\s*\{[^{\[]*?"id"\s*:\s*(-?\d+|"[^"]*")\s*,"#)
            .expect("the pattern is valid")
    });
    serde_json::from_slice(&ID.captures(start)?[1]).ok()
}

async fn write_lines(mut lines: UnboundedReceiver<String>) -> io::Result<()> {
    let mut output = tokio::io::stdout();
    while let Some(mut line) = lines.recv().await {
        line.push('\n');
        output.write_all(line.as_bytes()).await?;
        output.flush().await?;
    }
    Ok(())
}

/// The replies to one batch. They are sent together once none of its requests holds on to it.
struct Batch {
    replies: Mutex<Vec<String>>,
    output: UnboundedSender<String>,
}

impl Drop for Batch {
    fn drop(&mut self) {
        let replies = self.replies.get_mut().unwrap_or_else(PoisonError::into_inner);
        if !replies.is_empty() {
            self.output.send(format!("[{}]", replies.join(","))).ok();
        }
    }
}

struct Pipes {
    input: Receiver<Line>,
    output: UnboundedSender<String>,
    /// What has been read and not yet handed to the service.
    waiting: VecDeque<ClientJsonRpcMessage>,
    unanswered: HashMap<RequestId, Option<Arc<Batch>>>,
    revision: Option<Revision>,
    shared: Arc<Shared>,
}

impl Pipes {
    fn reply(&self, text: String, batch: Option<&Batch>) {
        match batch {
            Some(batch) => batch.replies.lock().unwrap_or_else(PoisonError::into_inner).push(text),
            None => drop(self.output.send(text)),
        }
    }

    fn reject(&self, rejection: &Rejection, batch: Option<&Batch>) {
        self.reply(rejection.to_json(self.revision.as_ref()).to_string(), batch);
    }

    fn take_line(&mut self, line: Line) -> Result<(), Rejection> {
        match line? {
            Value::Array(values) => {
                message::check_batch(&values, self.revision.as_ref())?;
                let batch =
                    Arc::new(Batch { replies: Mutex::default(), output: self.output.clone() });
                for value in values {
                    if let Err(rejection) = self.take_message(value, Some(&batch)) {
                        self.reject(&rejection, Some(&batch));
                    }
                }
                Ok(())
            }
            value => self.take_message(value, None),
        }
    }

    fn take_message(&mut self, value: Value, batch: Option<&Arc<Batch>>) -> Result<(), Rejection> {
        let Some(message) = message::read(value)? else { return Ok(()) };
        match &message {
            JsonRpcMessage::Request(request) => {
                // Without a handshake, each request names its revision.
                if let Some(version) = request.request.get_meta().protocol_version()
                    && self.revision.is_none()
                    && ProtocolVersion::KNOWN_VERSIONS.contains(&version)
                {
                    self.revision = Some(Revision(version));
                }
                self.unanswered.insert(request.id.clone(), batch.cloned());
            }
            JsonRpcMessage::Notification(sent)
                if let ClientNotification::CancelledNotification(cancelled) =
                    &sent.notification
                    && let Some(id) = &cancelled.params.request_id =>
            {
                self.unanswered.remove(id);
            }
            _ => {}
        }
        self.waiting.push_back(message);
        Ok(())
    }
}

impl Transport<RoleServer> for Pipes {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let id = match &message {
            JsonRpcMessage::Response(response) => {
                if let ServerResult::InitializeResult(agreed) = &response.result {
                    self.revision = Some(Revision(agreed.protocol_version.clone()));
                }
                Some(&response.id)
            }
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        let batch = id.and_then(|id| self.unanswered.remove(id)).flatten();
        let sent = serde_json::to_string(&message).map(|text| self.reply(text, batch.as_deref()));
        std::future::ready(sent.map_err(io::Error::from))
    }

    /// The service drops this future whenever it has something to send.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while self.waiting.is_empty()
            && let Some(line) = self.input.recv().await
        {
            if let Err(rejection) = self.take_line(line) {
                self.reject(&rejection, None);
            }
        }
        if let Some(message) = self.waiting.pop_front() {
            return Some(message);
        }
        while !self.unanswered.is_empty() && has_reader() {
            tokio::time::sleep(POLL).await;
        }
        self.shared.stopping.cancel();
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Whether anyone is left to read standard output.
#[cfg(unix)]
fn has_reader() -> bool {
    // macOS tells of a closed pipe only if it is asked about writing.
    let mut output = libc::pollfd { fd: libc::STDOUT_FILENO, events: libc::POLLOUT, revents: 0 };
    // SAFETY: it is given one valid entry, and does not wait.
    unsafe { libc::poll(&mut output, 1, 0) };
    output.revents & (libc::POLLHUP | libc::POLLERR) == 0
}

#[cfg(not(unix))]
fn has_reader() -> bool {
    true
}
