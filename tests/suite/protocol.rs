//! Both transports, the oldest and the newest revision, and what the server records.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::sync::mpsc;

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value::Value::StringValue;
use prost::Message;
use rmcp::ServiceExt;
use rmcp::transport::StreamableHttpClientTransport;
use serde_json::{Value, json};

use crate::client::{Client, Wire, greeting, request, said};
use crate::support::{Fixture, SHOP, has, serve_locally};

const OLDEST: &str = "2024-11-05";
const NEWEST: &str = "2026-07-28";
const TOKEN: &str = "0123456789abcdef0123456789abcdef";

fn impact() -> Value {
    json!({ "name": "impact", "arguments": { "symbol": "save" } })
}

/// The newest revision has no handshake, so each request says who sends it.
fn self_contained(mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": NEWEST,
        "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "0" },
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    request(1, "tools/call", params)
}

struct Http {
    server: Child,
    port: u16,
}

impl Http {
    fn start(project: &Fixture, token: &str) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut command = project.command(&["--port", &port.to_string()]);
        let mut server =
            command.env("APTU_CODER_BEARER_TOKEN", token).stderr(Stdio::piped()).spawn().unwrap();
        let mut notes = BufReader::new(server.stderr.take().unwrap()).lines();
        assert!(notes.any(|line| line.unwrap().starts_with("listening")));
        Self { server, port }
    }

    /// The whole response. `headers` take the place of the usual ones.
    fn post(&self, headers: &[(&str, &str)], body: impl ToString) -> String {
        self.post_on(TcpStream::connect(("127.0.0.1", self.port)).unwrap(), headers, body)
    }

    fn post_on(
        &self,
        mut stream: TcpStream,
        headers: &[(&str, &str)],
        body: impl ToString,
    ) -> String {
        self.send(&mut stream, headers, body);
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    fn send(&self, stream: &mut TcpStream, headers: &[(&str, &str)], body: impl ToString) {
        let (body, host, bearer) =
            (body.to_string(), format!("127.0.0.1:{}", self.port), format!("Bearer {TOKEN}"));
        let usual = [
            ("Host", &*host),
            ("Authorization", &bearer),
            ("Content-Type", "application/json"),
            ("Accept", "application/json, text/event-stream"),
            ("Connection", "close"),
        ];
        let all = BTreeMap::from_iter(usual.iter().chain(headers).copied());
        let head =
            String::from_iter(all.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
        stream
            .write_all(
                format!("POST /mcp HTTP/1.1\r\n{head}Content-Length: {}\r\n\r\n{body}", body.len())
                    .as_bytes(),
            )
            .unwrap();
    }
}

impl Drop for Http {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).ok();
    }
}

#[test]
fn the_oldest_and_the_newest_revision_work_over_both_transports() {
    let (shop, expected) = (Fixture::new(SHOP), "shop/views.py:6 checkout");
    let mut wire = Wire::start(shop.command(&["serve"]));
    assert_eq!(wire.ask(greeting(OLDEST))["result"]["protocolVersion"], OLDEST);
    wire.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
    has(said(&wire.ask(request(1, "tools/call", impact()))["result"]), &[expected]);
    has(
        said(&Wire::start(shop.command(&["serve"])).ask(self_contained(impact()))["result"]),
        &[expected],
    );

    let http = Http::start(&shop, TOKEN);
    has(&http.post(&[], greeting(OLDEST)), &[OLDEST]);
    has(
        &http.post(&[("MCP-Protocol-Version", OLDEST)], request(1, "tools/call", impact())),
        &[expected],
    );
    let headers =
        [("MCP-Protocol-Version", NEWEST), ("Mcp-Method", "tools/call"), ("Mcp-Name", "impact")];
    has(&http.post(&headers, self_contained(impact())), &[expected]);
}

#[test]
fn http_needs_the_token_a_local_host_and_a_local_origin() {
    let shop = Fixture::new(SHOP);
    let http = Http::start(&shop, TOKEN);
    for (header, status) in [
        (("Origin", &*format!("http://localhost:{}", http.port)), "200"),
        (("Authorization", "Bearer wrong"), "401"),
        (("Host", "elsewhere.example"), "403"),
        (("Origin", "http://elsewhere.example"), "403"),
    ] {
        assert_eq!(&http.post(&[header], greeting(OLDEST))[9..12], status, "{header:?}");
    }
    assert_eq!(&http.post(&[], "{ not json")[9..10], "4");
    has(&http.post(&[], request(1, "tools/list", json!({}))), &["\"exec_command\""]);
    has(
        &shop.error(&["serve", "--port", &http.port.to_string(), "--tools", "shell"]),
        &["CODALOG_BEARER_TOKEN"],
    );
}

/// Only root can act as a second user, and only a system with IPv6 has the second kind of socket.
#[cfg(target_os = "linux")]
#[test]
fn without_a_token_http_serves_only_its_own_user() {
    const OTHER_USER: u32 = 4242;
    let shop = Fixture::new(SHOP);
    let open = Http::start(&shop, "");
    let guarded = Http::start(&shop, TOKEN);
    let mut hosts = vec!["127.0.0.1"];
    hosts.extend(TcpListener::bind("[::1]:0").is_ok().then_some("::ffff:127.0.0.1"));
    for host in hosts {
        let status = |http: &Http| {
            let stream = TcpStream::connect((host, http.port)).unwrap();
            http.post_on(stream, &[], greeting(OLDEST))[9..12].to_owned()
        };
        assert_eq!(status(&open), "200", "{host}");
        // SAFETY: it only reads the process's user.
        if unsafe { libc::geteuid() } != 0 {
            continue;
        }
        std::thread::scope(|scope| {
            scope.spawn(|| {
                // SAFETY: it changes who owns the sockets that this one thread makes.
                unsafe { libc::setfsuid(OTHER_USER) };
                assert_eq!([status(&open), status(&guarded)], ["403", "200"], "{host}");
            });
        });
    }
}

#[test]
fn over_http_older_clients_keep_their_revision_and_may_send_batches() {
    let shop = Fixture::new(SHOP);
    let http = Http::start(&shop, TOKEN);
    let greeted = http.post(&[], greeting(OLDEST));
    let session = greeted.lines().find_map(|line| line.strip_prefix("mcp-session-id: ")).unwrap();
    let list = request(1, "tools/list", json!({}));
    let tools = http.post(&[("Mcp-Session-Id", session)], &list);
    assert!(tools.contains("explore") && !tools.contains("readOnlyHint"));

    let batch = json!([list, request(2, "tools/call", impact())]);
    let response = http.post(&[], &batch);
    let replies: Value = serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap();
    assert_eq!(replies[0]["result"]["tools"][0]["annotations"]["readOnlyHint"], true);
    has(said(&replies[1]["result"]), &["checkout"]);
    has(&http.post(&[("MCP-Protocol-Version", "2025-06-18")], &batch), &[" 400 ", "-32600"]);
    has(&http.post(&[("Origin", "http://elsewhere.example")], &batch), &[" 403 "]);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn many_clients_share_a_server_without_a_token_that_cannot_write() {
    let shop = Fixture::new(SHOP);
    let http = Http::start(&shop, "");
    let visit = async || {
        let transport =
            StreamableHttpClientTransport::from_uri(format!("http://127.0.0.1:{}/mcp", http.port));
        let client = Client(().serve(transport).await.unwrap());
        let tools = client.0.list_all_tools().await.unwrap();
        assert!(
            tools.iter().all(|tool| !tool.name.starts_with("edit_") && tool.name != "exec_command")
        );
        has(&client.text("impact", json!({ "symbol": "save" })).await, &["checkout"]);
    };
    tokio::join!(visit(), visit(), visit(), visit());
}

#[cfg(unix)]
#[test]
fn an_older_client_cancels_its_own_call_over_http() {
    use crate::support::{LINGERING, is_running, until};
    let project = Fixture::new("");
    let http = Http::start(&project, TOKEN);
    let [own, other] = [(); 2].map(|()| {
        http.post(&[], greeting(OLDEST))
            .split_once("mcp-session-id: ")
            .unwrap()
            .1
            .lines()
            .next()
            .unwrap()
            .to_owned()
    });
    let cancellation = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } });
    std::thread::scope(|scope| {
        let run = request(
            1,
            "tools/call",
            json!({ "name": "exec_command", "arguments": { "command": LINGERING } }),
        );
        let call = scope.spawn(|| http.post(&[("Mcp-Session-Id", &own)], run));
        until(|| is_running(&project));
        http.post(&[("Mcp-Session-Id", &other)], &cancellation);
        has(&http.post(&[], request(2, "tools/list", json!({}))), &["explore"]);
        assert!(is_running(&project));
        http.post(&[("Mcp-Session-Id", &own)], &cancellation);
        has(&call.join().unwrap(), &["cancelled"]);
        until(|| !is_running(&project));
    });
}

#[cfg(unix)]
#[test]
fn over_http_a_call_ends_with_its_connection() {
    use crate::support::{LINGERING, is_running, until};
    let call = json!({ "name": "exec_command", "arguments": { "command": LINGERING } });
    let newest = [
        ("MCP-Protocol-Version", NEWEST),
        ("Mcp-Method", "tools/call"),
        ("Mcp-Name", "exec_command"),
    ];
    let calls =
        [(&[][..], request(1, "tools/call", call.clone())), (&newest, self_contained(call))];
    for (headers, call) in calls {
        let project = Fixture::new("");
        let http = Http::start(&project, TOKEN);
        let mut connection = TcpStream::connect(("127.0.0.1", http.port)).unwrap();
        http.send(&mut connection, headers, call);
        until(|| is_running(&project));
        drop(connection);
        until(|| !is_running(&project));
    }
}

#[test]
fn malformed_and_oversized_messages_do_not_stop_the_server() {
    let shop = Fixture::new(SHOP);
    let mut wire = Wire::greeted(shop.command(&["serve"]));
    let oversized = request(
        9,
        "tools/call",
        json!({ "name": "explore", "arguments": { "query": "x".repeat(17 << 20) } }),
    );
    for message in [
        "{ not json".to_owned(),
        "[".repeat(100_000),
        "42".to_owned(),
        r#"{"id":3}"#.to_owned(),
        oversized.to_string(),
    ] {
        wire.send(&message);
        let refusal = wire.receive();
        assert!(refusal["error"].is_object());
        assert_eq!(refusal["id"] == 9, message.len() > 16 << 20);
        has(said(&wire.call("impact", json!({ "symbol": "save" }))), &["checkout"]);
    }
    assert!(wire.ask(request(4, "no/such", json!({})))["error"].is_object());
    wire.close();
}

#[test]
fn arguments_are_completed_and_prompts_are_filled_in() {
    let shop = Fixture::new(SHOP);
    let mut wire = Wire::greeted(shop.command(&["serve"]));
    for (name, typed, values) in
        [("symbol", "ch", json!(["checkout"])), ("path", "shop/d", json!(["shop/db.py"]))]
    {
        let params = json!({ "ref": { "type": "ref/prompt", "name": "code" }, "argument": { "name": name, "value": typed } });
        assert_eq!(
            wire.ask(request(1, "completion/complete", params))["result"]["completion"]["values"],
            values
        );
    }
    let prompt = wire.ask(request(
        2,
        "prompts/get",
        json!({ "name": "code", "arguments": { "request": "mend the login" } }),
    ));
    has(&prompt.to_string(), &["Request: mend the login", "start_session"]);
}

#[test]
fn calls_are_recorded_in_the_metrics_the_export_file_and_a_collector() {
    let (shop, (sender, received)) = (Fixture::new(SHOP), mpsc::channel());
    let collector = serve_locally(move |path, body| {
        sender.send((path, body)).ok();
        Vec::new()
    });
    let (mut command, export) = (shop.command(&["serve"]), shop.data().join("export.json"));
    command
        .env("OTEL_EXPORTER_OTLP_ENDPOINT", collector)
        .env("APTU_CODER_METRICS_EXPORT_FILE", &export);
    let (mut wire, mut traced) = (Wire::greeted(command), impact());
    traced["_meta"] =
        json!({ "traceparent": format!("00-{}-{}-01", "ab".repeat(16), "cd".repeat(8)) });
    wire.ask(request(1, "tools/call", traced));
    wire.call("analyze_file", json!({ "path": "private/absent.py" }));
    wire.close();

    let log = shop.data().join("codalog").read_dir().unwrap().next().unwrap().unwrap().path();
    let log = std::fs::read_to_string(log).unwrap();
    let events = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let events = Vec::from_iter(
        events.map(|event| format!("{} {}", event["tool"], event["result"]).replace('"', "")),
    );
    assert_eq!(
        events,
        [
            "schema_surface ok",
            "impact received",
            "impact ok",
            "analyze_file received",
            "analyze_file error"
        ]
    );
    assert!(!log.contains("private") && !log.contains("save"));
    let summary: Value = serde_json::from_slice(&std::fs::read(export).unwrap()).unwrap();
    assert_eq!(
        (&summary["tool_calls"][1]["tool"], &summary["tool_calls"][1]["call_count"]),
        (&json!("impact"), &json!(1))
    );

    let sent = Vec::from_iter(received.try_iter());
    assert!(
        ["/v1/metrics", "/v1/logs"]
            .iter()
            .all(|signal| sent.iter().any(|(path, _)| path == signal))
    );
    let traces = &sent.iter().find(|(path, _)| path == "/v1/traces").unwrap().1;
    let span = ExportTraceServiceRequest::decode(&traces[..])
        .unwrap()
        .resource_spans
        .remove(0)
        .scope_spans
        .remove(0)
        .spans
        .remove(0);
    assert_eq!(
        (&*span.name, span.trace_id, span.parent_span_id),
        ("tools/call impact", vec![0xab; 16], vec![0xcd; 8])
    );
}

/// The signals that a server sends under these settings, each with its body.
fn exported(settings: &[(&str, &str)]) -> BTreeMap<String, Vec<u8>> {
    let shop = Fixture::new(SHOP);
    let (sender, received) = mpsc::channel();
    let collector = serve_locally(move |path, body| {
        sender.send((path.replace("/v1/", ""), body)).ok();
        Vec::new()
    });
    let mut command = shop.command(&["serve"]);
    command.env("OTEL_EXPORTER_OTLP_ENDPOINT", collector).envs(settings.iter().copied());
    let mut wire = Wire::greeted(command);
    wire.ask(request(1, "tools/call", impact()));
    wire.close();
    received.try_iter().collect()
}

#[test]
fn signals_are_turned_off_as_opentelemetry_specifies() {
    for (name, value, signals) in [
        ("OTEL_SDK_DISABLED", "True", ""),
        ("OTEL_SDK_DISABLED", "1", "logs metrics traces"),
        ("OTEL_TRACES_EXPORTER", "none", "logs metrics"),
        ("OTEL_METRICS_EXPORTER", "NONE", "logs traces"),
        ("OTEL_LOGS_EXPORTER", "none", "metrics traces"),
        ("OTEL_LOGS_EXPORTER", "console", "metrics traces"),
        ("OTEL_LOGS_EXPORTER", "console,otlp", "logs metrics traces"),
    ] {
        let sent: Vec<String> = exported(&[(name, value)]).into_keys().collect();
        assert_eq!(sent.join(" "), signals, "{name}={value}");
    }
}

#[test]
fn the_service_is_named_as_opentelemetry_specifies() {
    for (name, attributes, expected) in [
        ("", "", "codalog"),
        ("", "service.name=second", "second"),
        ("first", "service.name=second", "first"),
    ] {
        let sent =
            exported(&[("OTEL_SERVICE_NAME", name), ("OTEL_RESOURCE_ATTRIBUTES", attributes)]);
        let mut traces = ExportTraceServiceRequest::decode(&sent["traces"][..]).unwrap();
        let attributes = traces.resource_spans.remove(0).resource.unwrap().attributes;
        let service = attributes.into_iter().find(|attribute| attribute.key == "service.name");
        assert_eq!(service.unwrap().value.unwrap().value, Some(StringValue(expected.to_owned())));
    }
}
