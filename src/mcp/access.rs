//! Who is served over HTTP: whoever has the token, or without one the user who started the server.

use std::net::{SocketAddr, SocketAddrV4};
use std::sync::Arc;

use axum::extract::connect_info::Connected;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::serve::IncomingStream;
use tokio::net::TcpListener;
use tokio::sync::OnceCell;

use super::peer::{self, User};
use crate::error::{Error, Result, warn};
use crate::settings::BEARER_TOKEN;

const MIN_TOKEN_CHARS: usize = 32;

#[derive(Clone, Copy)]
pub enum Access {
    /// Two blake3 hashes are compared in constant time.
    Token(blake3::Hash),
    OwnUser {
        user: User,
        server: SocketAddrV4,
    },
}

impl Access {
    /// For a server that is listening at this address.
    pub fn at(server: SocketAddrV4) -> Result<Self> {
        let name = BEARER_TOKEN.name();
        if let Some(token) = BEARER_TOKEN.text() {
            if token.chars().count() < MIN_TOKEN_CHARS {
                warn(&format!(
                    "{name} has fewer than {MIN_TOKEN_CHARS} characters, and could be guessed"
                ));
            }
            return Ok(Self::Token(blake3::hash(token.as_bytes())));
        }
        match peer::own_user(server) {
            Some(user) => Ok(Self::OwnUser { user, server }),
            None => Err(Error::Argument(format!(
                "this system cannot tell which user is calling, so HTTP needs a token\nhelp: set {name}"
            ))),
        }
    }
}

/// The client's end of one connection.
#[derive(Clone)]
pub struct Peer {
    address: SocketAddr,
    user: Arc<OnceCell<Option<User>>>,
}

impl Connected<IncomingStream<'_, TcpListener>> for Peer {
    fn connect_info(stream: IncomingStream<'_, TcpListener>) -> Self {
        Self { address: *stream.remote_addr(), user: Arc::default() }
    }
}

impl Peer {
    async fn user(&self, server: SocketAddrV4) -> Option<User> {
        let SocketAddr::V4(address) = self.address else { return None };
        let find = || async move {
            tokio::task::spawn_blocking(move || peer::owner(address, server)).await.ok().flatten()
        };
        *self.user.get_or_init(find).await
    }
}

pub async fn authorize(
    State(access): State<Access>,
    ConnectInfo(peer): ConnectInfo<Peer>,
    request: Request,
    next: Next,
) -> Response {
    match access {
        Access::Token(expected) => {
            if bearer(request.headers()) != Some(expected) {
                let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
                let why = "a valid bearer token is needed\n";
                return (StatusCode::UNAUTHORIZED, challenge, why).into_response();
            }
        }
        Access::OwnUser { user, server } => {
            if peer.user(server).await != Some(user) {
                let why = "without a token, this server is only for the user who started it\n";
                return (StatusCode::FORBIDDEN, why).into_response();
            }
        }
    }
    next.run(request).await
}

fn bearer(headers: &HeaderMap) -> Option<blake3::Hash> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| blake3::hash(token.trim().as_bytes()))
}
