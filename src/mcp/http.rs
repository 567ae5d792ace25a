//! Streamable HTTP on the loopback address. The server keeps nothing for a connection.

use std::hash::{BuildHasher, RandomState};
use std::net::{Ipv4Addr, SocketAddrV4};
use std::sync::Arc;
use std::time::SystemTime;

use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use rmcp::model::ProtocolVersion;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::Value;

use super::access::{self, Access, Peer};
use super::handler::Server;
use super::message::{self, MAX_BYTES};
use super::resources::JSON;
use super::revision::Revision;
use super::{CallKey, Shared, failed};
use crate::error::{Error, Result, tell};

const PATH: &str = "/mcp";
const SESSION: &str = "mcp-session-id";
const VERSION: &str = "mcp-protocol-version";

pub async fn serve(shared: Arc<Shared>, port: u16) -> Result<()> {
    let address = SocketAddrV4::new(Ipv4Addr::LOCALHOST, port);
    let listener = tokio::net::TcpListener::bind(address).await;
    let listener =
        listener.map_err(|why| Error::Server(format!("cannot listen on {address}: {why}")))?;
    // A page from anywhere else, another local port too, must not reach the server through a browser.
    let config = StreamableHttpServerConfig::default()
        .with_allowed_origins(
            ["127.0.0.1", "localhost"].map(|host| format!("http://{host}:{port}")),
        )
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_BYTES);
    let served = shared.clone();
    let service = StreamableHttpService::new(
        move || Ok(Server { shared: served.clone() }),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    let router = axum::Router::new()
        .route_service(PATH, service)
        .layer(middleware::from_fn_with_state(shared, receive))
        .layer(middleware::from_fn_with_state(Access::at(address)?, access::authorize));
    tell("listening", &format!("http://{address}{PATH}"));
    axum::serve(listener, router.into_make_service_with_connect_info::<Peer>())
        .await
        .map_err(failed)
}

/// What tells a client from others, as far as it says. Clients of the newest revision have no session.
pub fn client(headers: &HeaderMap) -> String {
    let name = headers.get(SESSION).or(headers.get(header::USER_AGENT));
    format!("http {}", name.and_then(|name| name.to_str().ok()).unwrap_or_default())
}

fn known_version(name: &str) -> Option<ProtocolVersion> {
    ProtocolVersion::KNOWN_VERSIONS.iter().find(|known| known.as_str() == name).cloned()
}

/// The header for the revision came with 2025-06-18, so for older clients their session id has it.
fn agreed_version(headers: &HeaderMap) -> Option<ProtocolVersion> {
    if let Some(version) = headers.get(VERSION) {
        return known_version(version.to_str().ok()?);
    }
    known_version(headers.get(SESSION)?.to_str().ok()?.split_once('.')?.0)
}

/// Adds what rmcp lacks for the older revisions.
async fn receive(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let (mut parts, body) = request.into_parts();
    let Ok(bytes) = to_bytes(body, MAX_BYTES).await else {
        let why = format!("a message has at most {MAX_BYTES} bytes\n");
        return (StatusCode::PAYLOAD_TOO_LARGE, why).into_response();
    };
    let message = message::parse(&bytes).unwrap_or_default();
    let version = agreed_version(&parts.headers);
    if let Some(version) = version.as_ref().filter(|_| message["method"] != "initialize")
        && let Ok(value) = HeaderValue::from_str(version.as_str())
    {
        parts.headers.entry(VERSION).or_insert(value);
    }
    match message {
        Value::Array(messages) if parts.method == Method::POST => {
            let revision = Revision(version.unwrap_or(ProtocolVersion::V_2025_03_26));
            answer_batch(&shared, parts, messages, &revision, next).await
        }
        message => answer(&shared, Request::from_parts(parts, bytes.into()), &message, next).await,
    }
}

/// Older revisions cancel a call by a second request. So their handshake is given a session id,
/// which ties the two together: any id is accepted, and none expires.
async fn answer(shared: &Shared, request: Request, message: &Value, next: Next) -> Response {
    let client = client(request.headers());
    let mut response = next.run(request).await;
    match message["method"].as_str().filter(|_| response.status().is_success()) {
        Some("initialize") => {
            let asked = message["params"]["protocolVersion"].as_str().and_then(known_version);
            let newest = ProtocolVersion::LATEST_WITH_INITIALIZE;
            let version = asked.filter(|asked| *asked < newest).unwrap_or(newest);
            let number = RandomState::new().hash_one(SystemTime::now());
            if let Ok(id) = HeaderValue::from_str(&format!("{version}.{number}")) {
                response.headers_mut().insert(SESSION, id);
            }
        }
        Some("notifications/cancelled") => {
            shared.cancel(&CallKey { client, id: message["params"]["requestId"].to_string() });
        }
        _ => {}
    }
    response
}

/// Each message goes the way of a single one, in turn.
async fn answer_batch(
    shared: &Shared,
    mut parts: Parts,
    messages: Vec<Value>,
    revision: &Revision,
    next: Next,
) -> Response {
    let as_json = [(header::CONTENT_TYPE, JSON)];
    if let Err(rejection) = message::check_batch(&messages, Some(revision)) {
        let body = rejection.to_json(Some(revision)).to_string();
        return (StatusCode::BAD_REQUEST, as_json, body).into_response();
    }
    parts.headers.remove(header::CONTENT_LENGTH);
    let mut replies = Vec::new();
    for mut message in messages {
        match message::read(message.clone()) {
            Ok(Some(_)) => {}
            Ok(None) => continue,
            Err(rejection) => {
                replies.push(rejection.to_json(Some(revision)));
                continue;
            }
        }
        // Progress would turn the reply into a stream.
        if let Some(Value::Object(meta)) = message.pointer_mut("/params/_meta") {
            meta.shift_remove("progressToken");
        }
        let request = Request::from_parts(parts.clone(), message.to_string().into());
        let response = answer(shared, request, &message, next.clone()).await;
        if !response.status().is_success() {
            return response;
        }
        let body = to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
        replies.extend(serde_json::from_slice::<Value>(&body).ok());
    }
    if replies.is_empty() {
        return StatusCode::ACCEPTED.into_response();
    }
    (as_json, Value::Array(replies).to_string()).into_response()
}
