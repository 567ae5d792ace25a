//! Search by meaning, with the real model. The first run downloads it.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};

use serde_json::json;

use crate::client::Client;
use crate::support::{Fixture, has, serve_locally, text};

pub const SITE: &str = r#"
--- auth/login.py
from auth.password import hash_password, validate_password

class LoginService:
    """Logs users in."""
    def login(self, user, password):
        """Log a user in."""
        if not validate_password(password):
            return None
        return hash_password(password)
--- auth/password.py
def validate_password(password):
    """Check that a password is acceptable."""
    return len(password) < 100

def hash_password(password):
    return hash(password)
--- web/views.py
from auth.login import LoginService

def login_view(request):
    return LoginService().login(request.user, request.password)
--- billing/invoice.py
def render_invoice_pdf(invoice):
    return parse_date(invoice)

def parse_date(text):
    return text
--- mail/send.py
def send_mail(to):
    return to

def retry_with_backoff(job):
    return send_mail(job)
--- tests/test_login.py
from web.views import login_view

def test_login():
    login_view(None)
--- docs/billing.txt
Refunds are paid within ten days.
"#;

#[tokio::test]
async fn cosines_agree_with_the_reference_implementation() {
    let pairs = [
        ("ログイン機能", "auth_service_login", 0.654),
        ("ログイン機能", "render_invoice_pdf", 0.142),
        ("パスワードが空のとき", "validate_password", 0.677),
        ("send an email", "send_mail", 0.917),
        ("send an email", "parse_date", 0.036),
        ("database transaction rollback", "savepoint_rollback", 0.466),
    ];
    let project = Fixture::new("").with_model();
    project.write(
        "a.py",
        String::from_iter(pairs.map(|(_, name, _)| format!("def {name}(): pass\n"))),
    );
    let client = Client::of(&project).await;
    for (phrase, name, expected) in pairs {
        let judged = client
            .json(
                "validate_symbol_relevance",
                json!({ "target_feature": phrase, "symbols_identified": [name] }),
            )
            .await;
        let cosine = judged["embedding_suggestions"][0]["similarity"]
            .as_f64()
            .unwrap_or_else(|| panic!("{judged}"));
        assert!((cosine - expected).abs() < 0.005, "{phrase} and {name}: {cosine}");
    }
}

#[tokio::test]
async fn requests_in_other_languages_find_their_symbols() {
    let site = Fixture::new(SITE).with_model();
    for (request, expected) in
        [("メールを送信する", "send_mail"), ("請求書を表示する", "render_invoice_pdf")]
    {
        assert_eq!(site.json(&["search", request])[0]["qualified"], expected);
    }
    let untested = "best[max(score)] := similar['retrying', _, score]\n\
        ?[name] := similar['retrying', id, score], best[score], *symbol{id, name}, not (calls+[t, id], *symbol{id: t, is_test: true})";
    assert_eq!(site.ask(untested), ["retry_with_backoff"]);
    let nearest = "?[text] := *embedding{text: 'mail', vector: a}, *embedding{text, vector: b}, text != 'mail', cos_dist(a, b) < 0.3";
    assert!(site.ask(nearest).contains(&"send mail".to_owned()));

    site.write(
        "rag-custom-config.json",
        r#"{"document_patterns": ["./docs"], "db_path": "./vectors.db"}"#,
    );
    let client = Client::of(&site).await;
    has(
        &client.text("devrag_search", json!({ "query": "when are refunds paid" })).await,
        &["docs/billing.txt", "db_path"],
    );
    has(
        &client.text("query", json!({ "question": "where is validate_password defined" })).await,
        &["auth/password.py"],
    );
}

#[test]
fn an_english_request_is_ranked_the_same_with_and_without_the_model() {
    let request = ["search", "deliver mail to a user", "--signals"];
    let without = Fixture::new(SITE).output(&request);
    has(&text(&without.stdout), &["send_mail"]);
    assert_eq!(text(&without.stderr), "");
    assert_eq!(Fixture::new(SITE).with_model().stdout(&request), text(&without.stdout));
}

#[test]
fn without_the_model_search_in_another_language_is_lexical_and_says_so() {
    let site = Fixture::new(SITE);
    let output = site.output(&["search", "mail", "を送信する", "--limit=1"]);
    has(&text(&output.stdout), &["send_mail"]);
    has(&text(&output.stderr), &["lexical", "HF_HUB_OFFLINE"]);
    let notes = text(&site.output(&["callers", "send_mail"]).stderr);
    assert!(!notes.contains("model") && !notes.contains("lexical"), "{notes}");
}

#[test]
fn a_download_with_the_wrong_checksum_is_tried_again_and_refused() {
    let (site, requests) = (Fixture::new(""), Arc::new(AtomicUsize::new(0)));
    let counted = requests.clone();
    let hub = serve_locally(move |_, _| counted.fetch_add(1, Ordering::Relaxed).to_string().into());
    let output = site
        .command(&["model", "fetch"])
        .env("HF_HUB_OFFLINE", "")
        .env("HF_ENDPOINT", hub)
        .output()
        .unwrap();
    has(&text(&output.stderr), &["config.json", "its checksum is wrong"]);
    assert_eq!((output.status.code(), requests.load(Ordering::Relaxed)), (Some(2), 3));
    has(&site.stdout(&["model"]), &["not fetched"]);
}

#[test]
fn a_download_that_stalls_times_out_and_goes_on_from_where_it_stopped() {
    let site = Fixture::new("");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let hub = format!("http://{}", listener.local_addr().unwrap());
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let start = head.iter().find_map(|line| {
                line.strip_prefix("range: bytes=")?.strip_suffix('-')?.parse::<usize>().ok()
            });
            let status = if start.is_some() { "206 Partial Content" } else { "200 OK" };
            write!(stream, "HTTP/1.1 {status}\r\nContent-Length: 100\r\n\r\nfour").unwrap();
            // The channel keeps the connection open, and silent.
            sender.send((start.unwrap_or(0), stream)).unwrap();
        }
    });
    for expected in [[0, 4, 8], [12, 16, 20]] {
        let mut command = site.command(&["model", "fetch"]);
        command
            .env("HF_HUB_OFFLINE", "")
            .env("HF_ENDPOINT", &hub)
            .env("CODALOG_DOWNLOAD_TIMEOUT", "1");
        has(&text(&command.output().unwrap().stderr), &["timed out"]);
        assert_eq!(Vec::from_iter(requests.try_iter().map(|(start, _)| start)), expected);
    }
}
