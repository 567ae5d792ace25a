//! Each revision of the protocol gets its own errors, content types and fields.

use serde_json::{Value, json};

use crate::client::{Wire, greeting, request, said};
use crate::support::{Fixture, SHOP, has};

const REVISIONS: [&str; 5] = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"];
const WITHOUT_HANDSHAKE: &str = "2026-07-28";

struct Speaker {
    wire: Wire,
    revision: &'static str,
}

impl Speaker {
    fn start(project: &Fixture, revision: &'static str) -> Self {
        let mut speaker = Self { wire: Wire::start(project.command(&["serve"])), revision };
        if revision == WITHOUT_HANDSHAKE {
            speaker.ask("prompts/list", json!({}));
        } else {
            let capabilities = &speaker.wire.ask(greeting(revision))["result"]["capabilities"];
            assert_eq!(capabilities["completions"].is_object(), revision >= "2025-03-26");
            speaker.wire.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        }
        speaker
    }

    fn ask(&mut self, method: &str, mut params: Value) -> Value {
        if self.revision == WITHOUT_HANDSHAKE {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": self.revision,
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        self.wire.ask(request(1, method, params))
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({ "name": tool, "arguments": arguments }))
    }
}

#[test]
fn errors_have_the_codes_of_their_revision() {
    let shop = Fixture::new(SHOP);
    for revision in REVISIONS {
        let mut speaker = Speaker::start(&shop, revision);
        let not_found = if revision < "2026-07-28" { -32002 } else { -32602 };
        let completion = json!({
            "ref": { "type": "ref/prompt", "name": "absent" },
            "argument": { "name": "request", "value": "" },
        });
        for (method, params, code) in [
            ("resources/read", json!({ "uri": "file:///absent" }), not_found),
            ("resources/read", json!({ "uri": "codalog://query/absent" }), not_found),
            ("resources/read", json!({}), -32602),
            ("tools/call", json!({ "name": "absent" }), -32602),
            ("tools/call", json!({ "name": "impact", "arguments": 1 }), -32602),
            ("tools/list", json!({ "cursor": "made up" }), -32602),
            ("prompts/get", json!({ "name": "absent" }), -32602),
            ("prompts/get", json!({ "name": "code" }), -32602),
            ("completion/complete", completion, -32602),
            ("no/such", json!({}), -32601),
        ] {
            let reply = speaker.ask(method, params);
            assert_eq!(reply["error"]["code"], code, "{revision} {method}: {reply}");
        }
        let reply = speaker.call("impact", json!({ "depth": "deep" }));
        match revision < "2025-11-25" {
            true => assert_eq!(reply["error"]["code"], -32602),
            false => assert_eq!(reply["result"]["isError"], true),
        }
        assert_eq!(
            speaker.call("impact", json!({ "symbol": "absent" }))["result"]["isError"],
            true
        );
    }
}

#[cfg(unix)]
#[test]
fn results_have_only_what_their_revision_has() {
    let shop = Fixture::new(SHOP);
    for revision in REVISIONS {
        let mut speaker = Speaker::start(&shop, revision);
        let tools = speaker.ask("tools/list", json!({}));
        assert_eq!(
            tools["result"]["tools"][0]["annotations"].is_object(),
            revision >= "2025-03-26"
        );

        let is_rich = revision >= "2025-06-18";
        let result =
            speaker.call("exec_command", json!({ "command": "seq 50000" }))["result"].take();
        has(said(&result), &["aptu-overflow://"]);
        assert_eq!(result["content"][1]["type"] == "resource_link", is_rich, "{revision}");
        assert_eq!(result["structuredContent"].is_object(), is_rich, "{revision}");

        let anchors =
            json!({ "workspace_root": ".", "anchors": [{ "path": "shop/db.py", "line": 1 }] });
        let result = speaker.call("verify_anchors", anchors)["result"].take();
        let details = match result["content"][1]["text"].as_str() {
            Some(text) if !is_rich => serde_json::from_str(text).unwrap(),
            _ => result["structuredContent"].clone(),
        };
        assert_eq!(details["results"][0]["in_range"], true, "{revision}");
    }
}

#[test]
fn what_is_no_request_gets_the_error_of_json_rpc() {
    let shop = Fixture::new(SHOP);
    let mut early = Wire::start(shop.command(&["serve"]));
    early.send("{");
    assert_eq!(early.receive()["error"]["code"], -32700);
    assert!(early.ask(greeting("2025-06-18"))["result"].is_object());

    for revision in REVISIONS {
        let mut wire = Speaker::start(&shop, revision).wire;
        let unknown = (revision < "2025-11-25").then_some(Value::Null);
        for (line, code, id) in [
            ("{\"id\": 1,", -32700, unknown.clone()),
            ("hello", -32700, unknown.clone()),
            ("42", -32600, unknown.clone()),
            ("[]", -32600, unknown.clone()),
            (r#"{"jsonrpc": "2.0", "id": null, "method": "ping"}"#, -32600, unknown.clone()),
            (r#"{"jsonrpc": "2.0", "id": 3}"#, -32600, Some(json!(3))),
            (r#"{"jsonrpc": "1.0", "id": "a", "method": "ping"}"#, -32600, Some(json!("a"))),
        ] {
            // Neither of these is answered.
            wire.send(
                json!({ "jsonrpc": "2.0", "id": null, "error": { "code": 1, "message": "" } }),
            );
            wire.send(" ");
            wire.send(line);
            let reply = wire.receive();
            assert_eq!(reply["error"]["code"], code, "{revision} {line}");
            assert_eq!(reply.get("id"), id.as_ref(), "{revision} {line}");
        }
        wire.close();
    }
}

#[test]
fn only_one_revision_has_batches() {
    let shop = Fixture::new(SHOP);
    let call =
        request(2, "tools/call", json!({ "name": "impact", "arguments": { "symbol": "save" } }));
    let notification = json!({ "jsonrpc": "2.0", "method": "notifications/roots/list_changed" });
    let batch = json!([request(1, "ping", json!({})), notification, call, 7]);
    for revision in REVISIONS {
        let mut wire = Speaker::start(&shop, revision).wire;
        wire.send(&batch);
        let mut reply = wire.receive();
        if revision != "2025-03-26" {
            assert_eq!(reply["error"]["code"], -32600);
            continue;
        }
        let replies = reply.as_array_mut().unwrap();
        replies.sort_by_key(|reply| reply["id"].as_u64());
        assert_eq!(replies.len(), 3);
        assert_eq!(replies[0]["error"]["code"], -32600);
        assert_eq!(replies[1]["result"], json!({}));
        has(said(&replies[2]["result"]), &["checkout"]);
    }
}
