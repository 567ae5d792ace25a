//! Each request of the protocol, answered by the toolbox or the resources.

use std::sync::Arc;

use axum::http::request::Parts;
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;

use super::queue::CallKind;
use super::revision::Revision;
use super::telemetry::{Origin, Outcome, READ_RESOURCE};
use super::{Shared, http, prompts, resources, tools};
use crate::agent::{Call, Caller, Group, instructions};
use crate::error::Error;
use crate::render::size::{LEAST_MAX_CHARS, MaxChars, elided};

/// rmcp takes a request whose parameters do not fit its method for one of an unknown method.
const METHODS: [&str; 11] = [
    "completion/complete",
    "initialize",
    "ping",
    "prompts/get",
    "prompts/list",
    "resources/list",
    "resources/read",
    "resources/templates/list",
    "server/discover",
    "tools/call",
    "tools/list",
];

pub type Context = RequestContext<RoleServer>;

pub struct Server {
    pub(super) shared: Arc<Shared>,
}

impl From<Error> for ErrorData {
    fn from(error: Error) -> Self {
        fitted(match error {
            Error::Argument(why) | Error::Query(why) => Self::invalid_params(why, None),
            other => Self::internal_error(other.to_string(), None),
        })
    }
}

/// An error may quote the request, which can have any size. It fits the lowest limit.
fn fitted(error: ErrorData) -> ErrorData {
    let limit = MaxChars::new(LEAST_MAX_CHARS);
    let message = limit.cut(error.message.into_owned(), "send a shorter request");
    ErrorData { message: message.into(), ..error }
}

pub fn revision(context: &Context) -> Revision {
    Revision(context.protocol_version().unwrap_or_default())
}

/// Every list is one page, so no cursor can have come from this server.
fn refuse_cursor(request: Option<PaginatedRequestParams>) -> Result<(), ErrorData> {
    match request.and_then(|request| request.cursor).filter(|cursor| !cursor.is_empty()) {
        Some(_) => Err(ErrorData::invalid_params("this list has one page, and no cursors", None)),
        None => Ok(()),
    }
}

pub fn origin(context: &Context) -> Origin {
    let meta = |key: &str| context.meta.get(key)?.as_str().map(str::to_owned);
    let mut origin =
        Origin { agent_session: meta("agent-session-id"), transport: "pipe", ..Origin::default() };
    if let Some(request) = context.extensions.get::<Parts>() {
        origin.transport = "tcp";
        origin.client =
            origin.agent_session.clone().unwrap_or_else(|| http::client(&request.headers));
    }
    if let Some(client) = context.client_info() {
        origin.client_name = Some(client.name);
        origin.client_version = Some(client.version);
    }
    if let Some(version) = context.protocol_version() {
        origin.protocol = version.to_string();
    }
    for header in ["traceparent", "tracestate"] {
        if let Some(value) = meta(header) {
            origin.trace.insert(header.to_owned(), value);
        }
    }
    origin
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_completions()
            .enable_prompts()
            .enable_resources()
            .enable_tools();
        let info = Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
        ServerConfig::new(capabilities.build())
            .with_server_info(info)
            .with_instructions(instructions(self.shared.toolbox.offer))
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: Context,
    ) -> Result<InitializeResult, ErrorData> {
        let mut result = self.negotiate_initialize(&request)?;
        context.peer.set_peer_info(request);
        if !Revision(result.protocol_version.clone()).has_completions_capability() {
            result.capabilities.completions = None;
        }
        Ok(result)
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: Context,
    ) -> Result<CustomResult, ErrorData> {
        let method = request.method;
        if METHODS.contains(&method.as_str()) {
            let why = format!("`params` does not fit the method `{method}`");
            return Err(ErrorData::invalid_params(why, None));
        }
        let why = format!("there is no method `{method}`");
        Err(fitted(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, why, None)))
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        refuse_cursor(request)?;
        let mut tools = tools::list(&self.shared.toolbox);
        if !revision(&context).has_tool_annotations() {
            for tool in &mut tools {
                tool.annotations = None;
            }
        }
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self.shared.toolbox.find(&request.name)?;
        let arguments = request.arguments.unwrap_or_default();
        if arguments.contains_key("page_size") && tool.group == Group::Structure {
            return Err(ErrorData::invalid_params(
                "pages have a fixed size: leave out `page_size`",
                None,
            ));
        }
        let pending = self.shared.telemetry.receive(tool.name, &arguments, origin(&context));
        let revision = revision(&context);
        if !revision.reports_bad_arguments_as_results()
            && let Err(error) = tool.check(arguments.clone())
        {
            let outcome = Outcome { error: Some("validation"), ..Outcome::default() };
            self.shared.telemetry.close(pending, outcome);
            return Err(error.into());
        }
        let job = move |shared: &Shared, caller: &Caller| {
            let mut reply = shared.toolbox.call(tool, arguments, caller);
            let outcome = Outcome {
                output_chars: reply.text.chars().count(),
                error: reply.failure.or(reply.is_error.then_some("tool_error")),
                measures: std::mem::take(&mut reply.measures),
            };
            (reply, outcome)
        };
        let reply = self.work(&context, CallKind::of(tool.group), Some(pending), job).await?;
        Ok(tools::result(tool, reply, &revision).into())
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        refuse_cursor(request)?;
        Ok(ListResourcesResult::with_all_items(resources::list(&self.shared.toolbox.project)?))
    }

    async fn list_resource_templates(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        refuse_cursor(request)?;
        Ok(ListResourceTemplatesResult::with_all_items(resources::templates(
            &self.shared.toolbox.project,
        )?))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let pending =
            self.shared.telemetry.receive(READ_RESOURCE, &JsonObject::new(), origin(&context));
        let job = move |shared: &Shared, caller: &Caller| {
            let uri = &request.uri;
            let read = resources::read(&Call::new(&shared.toolbox, caller, None), uri);
            let outcome = Outcome {
                output_chars: read.as_ref().map_or(0, |content| content.text.chars().count()),
                error: read.is_err().then_some("resource_error"),
                measures: vec![("uri_kind", resources::kind(uri).into())],
            };
            let contents = match read {
                Ok(content) => {
                    Ok(ResourceContents::text(content.text, uri).with_mime_type(content.media_type))
                }
                Err(error) => {
                    let data = json!({ "uri": elided(uri, LEAST_MAX_CHARS) });
                    Err(ErrorData { data: Some(data), ..fitted(error) })
                }
            };
            (contents, outcome)
        };
        let contents = self.work(&context, CallKind::Question, Some(pending), job).await??;
        Ok(ReadResourceResult::new(vec![contents]).into())
    }

    async fn complete(
        &self,
        request: CompleteRequestParams,
        context: Context,
    ) -> Result<CompleteResult, ErrorData> {
        if let Reference::Prompt(prompt) = &request.r#ref {
            prompts::text(&self.shared.toolbox, &prompt.name)?;
        }
        let job = move |shared: &Shared, caller: &Caller| {
            let file = request.context.and_then(|context| context.arguments?.remove("path"));
            let completions = crate::agent::complete(
                &Call::new(&shared.toolbox, caller, None),
                &request.argument.name,
                &request.argument.value,
                file.as_deref(),
            );
            (completions, Outcome::default())
        };
        let (values, total) = self.work(&context, CallKind::Completion, None, job).await??;
        let has_more = values.len() < total;
        let completion = CompletionInfo::with_pagination(values, Some(total as u32), has_more);
        Ok(CompleteResult::new(completion.map_err(|why| ErrorData::internal_error(why, None))?))
    }

    async fn list_prompts(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        refuse_cursor(request)?;
        Ok(ListPromptsResult::with_all_items(prompts::list(&self.shared.toolbox)))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        Ok(GetPromptResult::new(vec![prompts::message(&self.shared.toolbox, &request)?]).into())
    }
}
