//! The server as its clients see it: through rmcp's client, or line by line.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};

use rmcp::model::{CallToolRequestParams, ReadResourceRequestParams, ResourceContents};
use rmcp::service::RunningService;
use rmcp::transport::TokioChildProcess;
use rmcp::{ErrorData, RoleClient, ServiceError, ServiceExt};
use serde_json::{Value, json};

use crate::support::Fixture;

pub struct Client(pub RunningService<RoleClient, ()>);

pub fn said(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{result}"))
}

impl Client {
    pub async fn of(project: &Fixture) -> Self {
        Self::start(project.command(&["serve"])).await
    }

    pub async fn start(command: Command) -> Self {
        let process = TokioChildProcess::new(tokio::process::Command::from(command)).unwrap();
        Self(().serve(process).await.unwrap())
    }

    /// The media type and the text.
    pub async fn read(&self, uri: &str) -> Result<(String, String), ErrorData> {
        let read = self.0.read_resource(ReadResourceRequestParams::new(uri)).await;
        match read.map(|mut result| result.contents.remove(0)) {
            Ok(ResourceContents::TextResourceContents { mime_type, text, .. }) => {
                Ok((mime_type.unwrap(), text))
            }
            Err(ServiceError::McpError(error)) => Err(error),
            other => panic!("{other:?}"),
        }
    }

    /// The whole result, as it is sent.
    pub async fn call(&self, tool: &str, arguments: Value) -> Value {
        let request = CallToolRequestParams::new(tool.to_owned())
            .with_arguments(arguments.as_object().cloned().unwrap());
        json!(self.0.call_tool(request).await.unwrap())
    }

    /// What a call that must succeed says.
    pub async fn text(&self, tool: &str, arguments: Value) -> String {
        let result = self.call(tool, arguments).await;
        assert_ne!(result["isError"], true, "{tool}: {result}");
        said(&result).to_owned()
    }

    /// The answer of a tool that speaks JSON, whether or not it has succeeded.
    pub async fn json(&self, tool: &str, arguments: Value) -> Value {
        serde_json::from_str(said(&self.call(tool, arguments).await)).unwrap()
    }

    /// What a call that must fail says.
    pub async fn error(&self, tool: &str, arguments: Value) -> String {
        let result = self.call(tool, arguments).await;
        assert_eq!(result["isError"], true, "{tool}: {result}");
        said(&result).to_owned()
    }
}

pub fn request(id: u32, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
}

pub fn greeting(revision: &str) -> Value {
    let client = json!({ "name": "test", "version": "0" });
    request(
        0,
        "initialize",
        json!({ "protocolVersion": revision, "capabilities": {}, "clientInfo": client }),
    )
}

/// A server whose standard input takes any text.
pub struct Wire {
    pub server: Child,
    replies: Option<Lines<BufReader<ChildStdout>>>,
}

impl Wire {
    pub fn start(mut command: Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { replies: server.stdout.take().map(|output| BufReader::new(output).lines()), server }
    }

    pub fn greeted(command: Command) -> Self {
        let mut wire = Self::start(command);
        wire.ask(greeting("2025-06-18"));
        wire.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        wire
    }

    pub fn send(&mut self, message: impl std::fmt::Display) {
        self.server.stdin.as_ref().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    pub fn receive(&mut self) -> Value {
        serde_json::from_str(&self.replies.as_mut().unwrap().next().unwrap().unwrap()).unwrap()
    }

    pub fn ask(&mut self, request: Value) -> Value {
        self.send(&request);
        std::iter::repeat_with(|| self.receive())
            .find(|reply| reply["id"] == request["id"])
            .unwrap()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.ask(request(1, "tools/call", json!({ "name": tool, "arguments": arguments })))["result"].take()
    }

    /// Closes both pipes, as a client that dies does, and waits for the server to end.
    pub fn hang_up(mut self) -> ExitStatus {
        drop((self.server.stdin.take(), self.replies.take()));
        self.server.wait().unwrap()
    }

    /// Closes its input, after which it must end well.
    pub fn close(mut self) {
        drop(self.server.stdin.take());
        assert!(self.server.wait().unwrap().success());
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).ok();
    }
}
