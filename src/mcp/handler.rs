//! Each request of the protocol, answered by the toolbox or the resources.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::http::request::Parts;
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::watch;

use super::revision::Revision;
use super::telemetry::Origin;
use super::{CallKey, Shared, http, resources};
use crate::agent::workflow::PROMPTS;
use crate::agent::{Call, Caller, Group, Reply, Toolbox};
use crate::error::Error;

const INSTRUCTIONS: &str = "Answers about this repository's code, always as it is on disk. Before \
    grep or reading files, call explore with names or a question; call impact for who uses a \
    symbol and what a change touches; call datalog for anything else. To map unknown code, go from \
    analyze_directory to analyze_module or analyze_file to analyze_symbol. A symbol is `name`, \
    `Class.name`, `path:Class.name` or `path:line`. Metrics are described in codalog's \
    docs/metrics.md.";

/// Progress is sent at most this often.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);
/// The name of the one argument that each prompt takes.
const REQUEST: &str = "request";
/// The prompt that cannot do without it.
const PROMPT_WITH_REQUEST: &str = "code";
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

type Context = RequestContext<RoleServer>;

pub struct Server(pub(super) Arc<Shared>);

impl From<Error> for ErrorData {
    fn from(error: Error) -> Self {
        match error {
            Error::Argument(why) | Error::Query(why) => Self::invalid_params(why, None),
            other => Self::internal_error(other.to_string(), None),
        }
    }
}

pub fn tools(toolbox: &Toolbox) -> Vec<Tool> {
    let describe = |tool: &'static crate::agent::Tool| {
        let hints = ToolAnnotations::new().open_world(tool.group == Group::Shell);
        let hints = match tool.group {
            Group::Edit | Group::Shell => hints.read_only(false).destructive(true),
            Group::Workflow => hints.destructive(false),
            _ => hints.read_only(true).idempotent(true),
        };
        Tool::new(tool.name, &*tool.description, tool.schema.clone()).with_annotations(hints)
    };
    toolbox.tools().map(describe).collect()
}

fn revision(context: &Context) -> Revision {
    Revision(context.protocol_version().unwrap_or_default())
}

/// Every list is one page, so no cursor can have come from this server.
fn refuse_cursor(request: Option<PaginatedRequestParams>) -> Result<(), ErrorData> {
    match request.and_then(|request| request.cursor).filter(|cursor| !cursor.is_empty()) {
        Some(_) => Err(ErrorData::invalid_params("this list has one page, and no cursors", None)),
        None => Ok(()),
    }
}

fn origin(context: &Context) -> Origin {
    let meta = |key: &str| context.meta.get(key)?.as_str().map(str::to_owned);
    let connection = context.extensions.get::<Parts>();
    let agent_session = meta("agent-session-id");
    Origin {
        client: connection
            .map(|parts| agent_session.clone().unwrap_or_else(|| http::client(&parts.headers)))
            .unwrap_or_default(),
        client_info: context.client_info().map(|info| (info.name, info.version)),
        protocol: context.protocol_version().map(|version| version.to_string()).unwrap_or_default(),
        transport: if connection.is_some() { "tcp" } else { "pipe" },
        trace: ["traceparent", "tracestate"]
            .into_iter()
            .filter_map(|key| Some((key.to_owned(), meta(key)?)))
            .collect(),
        agent_session,
    }
}

/// A request that is dropped, as when its connection closes, cancels its work.
struct CancelOnDrop<'a> {
    cancel: crate::analysis::Cancel,
    shared: &'a Shared,
    key: CallKey,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        self.cancel.cancel();
        self.shared.running().remove(&self.key);
    }
}

impl Server {
    /// The text of a prompt that is on offer.
    fn prompt(&self, name: &str) -> Result<&'static str, ErrorData> {
        let why = if !self.0.toolbox.offers(Group::Workflow) {
            "there are no prompts without the group `workflow`"
        } else if let Some((.., text)) = PROMPTS.iter().find(|(own, ..)| *own == name) {
            return Ok(text);
        } else {
            "the prompts are `code` and `outcome`"
        };
        Err(ErrorData::invalid_params(why, None))
    }

    /// Runs `job` on a thread of its own, and passes its progress and the client's cancellation on.
    /// A panic ends that thread alone, and becomes this request's error.
    async fn work<T: Send + 'static>(
        &self,
        context: &Context,
        job: impl FnOnce(&Shared, &Caller) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let shared = self.0.clone();
        let (sender, mut progress) = watch::channel(String::new());
        let listener = move |what: &str, done: usize, total: usize| {
            drop(sender.send(format!("{what}: {done} of {total}")))
        };
        let caller = Caller {
            client: origin(context).client,
            number: shared.calls.fetch_add(1, Ordering::Relaxed),
            cancel: shared.stopping.child(),
            progress: Some(Arc::new(listener)),
        };
        let sender = context.extensions.get::<Parts>().map(|parts| http::client(&parts.headers));
        let key = (sender.unwrap_or_default(), serde_json::json!(context.id).to_string());
        shared.running().insert(key.clone(), caller.cancel.clone());
        let guard = CancelOnDrop { cancel: caller.cancel.clone(), shared: &self.0, key };
        let at_work = shared.working.clone().read_owned().await;
        let mut task = tokio::task::spawn_blocking(move || {
            let _at_work = at_work;
            job(&shared, &caller)
        });
        let mut steps = 0.0;
        loop {
            tokio::select! {
                outcome = &mut task => {
                    return outcome.map_err(|why| ErrorData::internal_error(why.to_string(), None));
                }
                () = context.ct.cancelled(), if guard.cancel.check().is_ok() => guard.cancel.cancel(),
                () = tokio::time::sleep(PROGRESS_INTERVAL) => {}
            }
            // The protocol wants a number that only rises, whichever stage the work is in.
            if let Some(token) = context
                .meta
                .get_progress_token()
                .filter(|_| progress.has_changed().unwrap_or(false))
            {
                steps += 1.0;
                let message = progress.borrow_and_update().clone();
                let mut notification = ProgressNotificationParam::new(token, steps);
                if revision(context).has_progress_messages() {
                    notification = notification.with_message(message);
                }
                context.peer.notify_progress(notification).await.ok();
            }
        }
    }
}

fn result(tool: &crate::agent::Tool, reply: Reply, revision: &Revision) -> CallToolResult {
    let mut meta = MetaObject::new();
    meta.insert("cache_hint".to_owned(), "no-cache".into());
    if tool.group == Group::Structure && tool.name.starts_with("analyze_") && !reply.is_error {
        meta.insert(
            "content_hash".to_owned(),
            blake3::hash(reply.text.as_bytes()).to_string().into(),
        );
    }
    meta.0.extend(reply.file_hash.map(|hash| ("file_hash".to_owned(), hash.into())));
    let link = |uri: &String| {
        ContentBlock::resource_link(
            Resource::new(uri, crate::source::path::file_name(uri)).with_mime_type(resources::TEXT),
        )
    };
    let mut content = vec![ContentBlock::text(reply.text)];
    // The text names these resources too.
    if revision.has_resource_links() {
        content.extend(reply.links.iter().map(link));
    }
    let mut structured = reply.structured;
    // That of a failure or a command says little that its text does not.
    if !revision.has_structured_content()
        && let Some(details) = structured.take()
        && !reply.is_error
        && tool.group != Group::Shell
    {
        content.push(ContentBlock::text(details.to_string()));
    }
    let mut result = if reply.is_error {
        CallToolResult::error(content)
    } else {
        CallToolResult::success(content)
    };
    result.structured_content = structured;
    result.meta = Some(meta);
    result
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
            .with_instructions(INSTRUCTIONS)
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
        Err(ErrorData::new(
            ErrorCode::METHOD_NOT_FOUND,
            format!("there is no method `{method}`"),
            None,
        ))
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        refuse_cursor(request)?;
        let mut tools = tools(&self.0.toolbox);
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
        let tool = self.0.toolbox.find(&request.name)?;
        let arguments = request.arguments.unwrap_or_default();
        if arguments.contains_key("page_size") && tool.group == Group::Structure {
            return Err(ErrorData::invalid_params(
                "pages have a fixed size: leave out `page_size`",
                None,
            ));
        }
        let pending = self.0.telemetry.receive(tool.name, &arguments, origin(&context));
        let revision = revision(&context);
        if !revision.reports_bad_arguments_as_results()
            && let Err(error) = tool.check(arguments.clone())
        {
            self.0.telemetry.close(pending, 0, Some("validation"), Vec::new());
            return Err(error.into());
        }
        let job = move |shared: &Shared, caller: &Caller| {
            let mut reply = shared.toolbox.call(tool, arguments, caller);
            let error = reply.failure.or(reply.is_error.then_some("tool_error"));
            shared.telemetry.close(
                pending,
                reply.text.chars().count(),
                error,
                std::mem::take(&mut reply.measures),
            );
            reply
        };
        Ok(result(tool, self.work(&context, job).await?, &revision).into())
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        refuse_cursor(request)?;
        Ok(ListResourcesResult::with_all_items(resources::list(&self.0.toolbox.project)?))
    }

    async fn list_resource_templates(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        refuse_cursor(request)?;
        Ok(ListResourceTemplatesResult::with_all_items(resources::templates(
            &self.0.toolbox.project,
        )?))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let pending =
            self.0.telemetry.receive("read_resource", &JsonObject::new(), origin(&context));
        let job = move |shared: &Shared, caller: &Caller| {
            let uri = &request.uri;
            let call = Call::new(&shared.toolbox, caller, None);
            let read = resources::read(&call, uri);
            let (size, error) = read
                .as_ref()
                .map_or((0, Some("resource_error")), |(text, _)| (text.chars().count(), None));
            shared.telemetry.close(
                pending,
                size,
                error,
                vec![("uri_kind", resources::kind(uri).into())],
            );
            match read {
                Ok((text, media_type)) => {
                    Ok(ResourceContents::text(text, uri).with_mime_type(media_type))
                }
                Err(error) => {
                    Err(ErrorData { data: Some(serde_json::json!({ "uri": uri })), ..error })
                }
            }
        };
        Ok(ReadResourceResult::new(vec![self.work(&context, job).await??]).into())
    }

    async fn complete(
        &self,
        request: CompleteRequestParams,
        context: Context,
    ) -> Result<CompleteResult, ErrorData> {
        if let Reference::Prompt(prompt) = &request.r#ref {
            self.prompt(&prompt.name)?;
        }
        let job = move |shared: &Shared, caller: &Caller| {
            let file = request.context.and_then(|context| context.arguments?.remove("path"));
            crate::agent::complete(
                &Call::new(&shared.toolbox, caller, None),
                &request.argument.name,
                &request.argument.value,
                file.as_deref(),
            )
        };
        let (values, total) = self.work(&context, job).await??;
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
        let prompt = |(name, description, _)| {
            let argument = PromptArgument::new(REQUEST)
                .with_description("The user's words")
                .with_required(name == PROMPT_WITH_REQUEST);
            Prompt::new(name, Some(description), Some(vec![argument]))
        };
        let offered = PROMPTS.into_iter().filter(|_| self.0.toolbox.offers(Group::Workflow));
        Ok(ListPromptsResult::with_all_items(offered.map(prompt).collect()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let text = self.prompt(&request.name)?;
        let words = request
            .arguments
            .as_ref()
            .and_then(|given| given.values().find_map(|value| value.as_str()));
        if words.is_none() && request.name == PROMPT_WITH_REQUEST {
            let why = format!("the prompt `{}` needs the argument `{REQUEST}`", request.name);
            return Err(ErrorData::invalid_params(why, None));
        }
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(
            Role::User,
            text.replace("$ARGUMENTS", words.unwrap_or_default()),
        )])
        .into())
    }
}
