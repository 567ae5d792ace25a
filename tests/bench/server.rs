//! The least of an MCP client, so that the times are the server's.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

pub struct Server {
    child: Child,
    replies: BufReader<ChildStdout>,
    requests: u64,
}

impl Server {
    pub fn start(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut server = Self { child, replies, requests: 0 };
        let client = json!({ "name": "bench", "version": "0" });
        server.ask(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
        );
        server.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        server
    }

    pub fn callers(&mut self, symbol: &str) -> Duration {
        self.read(&format!("codalog://query/callers?symbol={}", escaped(symbol)))
    }

    /// Asks what `callers` does, in a query that is no saved one.
    pub fn ad_hoc(&mut self, symbol: &str) -> Duration {
        let query = format!(
            "param f: Symbol = {}\n?[caller, line] := *call{{callee: $f, caller: id, line}}, \
             *symbol{{id, qualified: caller}}",
            json!(symbol)
        );
        self.call("datalog", json!({ "query": query }))
    }

    /// The time to the first page at depth 3.
    pub fn blast_radius(&mut self, symbol: &str) -> Duration {
        self.read(&format!("codalog://graph/current/blast-radius/{}?depth=3", escaped(symbol)))
    }

    fn read(&mut self, uri: &str) -> Duration {
        let start = Instant::now();
        self.ask("resources/read", json!({ "uri": uri }));
        start.elapsed()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Duration {
        let start = Instant::now();
        self.ask("tools/call", json!({ "name": tool, "arguments": arguments }));
        start.elapsed()
    }

    /// The ticks of CPU time that it takes in two seconds without a request, where the system tells.
    pub fn idle_ticks(&self) -> Option<u64> {
        let ticks = || {
            std::thread::sleep(Duration::from_secs(2));
            let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.child.id())).ok()?;
            stat.split(' ')
                .skip(13)
                .take(2)
                .map(|field| field.parse::<u64>().ok())
                .sum::<Option<u64>>()
        };
        ticks().zip(ticks()).map(|(before, after)| after - before)
    }

    pub fn stop(mut self) {
        self.child.wait().unwrap();
    }

    fn send(&mut self, message: &Value) {
        self.child.stdin.as_ref().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) {
        self.requests += 1;
        self.send(
            &json!({ "jsonrpc": "2.0", "id": self.requests, "method": method, "params": params }),
        );
        let mut reply = String::new();
        self.replies.read_line(&mut reply).unwrap();
        let result = &serde_json::from_str::<Value>(&reply).unwrap()["result"];
        assert!(result.is_object() && result["isError"] != true, "{reply}");
    }
}

fn escaped(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}
