//! The agent's tools and their replies, as the protocol has them.

use rmcp::model::{CallToolResult, ContentBlock, MetaObject, Resource, Tool, ToolAnnotations};

use super::resources::TEXT;
use super::revision::Revision;
use crate::agent::{self, Group, Reply, Toolbox};
use crate::source::path;

/// Without this mark, Claude Code shows its model only a tool's name until that searches for it.
const ALWAYS_LOAD: &str = "anthropic/alwaysLoad";

pub fn list(toolbox: &Toolbox) -> Vec<Tool> {
    toolbox.tools().map(describe).collect()
}

fn describe(tool: &'static agent::Tool) -> Tool {
    let hints = ToolAnnotations::new().open_world(tool.group == Group::Shell);
    let hints = match tool.group {
        Group::Edit | Group::Shell => hints.read_only(false).destructive(true),
        Group::Workflow => hints.destructive(false),
        _ => hints.read_only(true).idempotent(true),
    };
    let mut described =
        Tool::new(tool.name, &*tool.description, tool.schema.clone()).with_annotations(hints);
    if tool.group == Group::Graph {
        let mut meta = MetaObject::new();
        meta.insert(ALWAYS_LOAD.to_owned(), true.into());
        described.meta = Some(meta);
    }
    described
}

pub fn result(tool: &agent::Tool, reply: Reply, revision: &Revision) -> CallToolResult {
    let meta = meta(tool, &reply);
    let mut content = vec![ContentBlock::text(reply.text)];
    // The text names these resources too.
    if revision.has_resource_links() {
        for uri in &reply.links {
            let resource = Resource::new(uri, path::file_name(uri)).with_mime_type(TEXT);
            content.push(ContentBlock::resource_link(resource));
        }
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

fn meta(tool: &agent::Tool, reply: &Reply) -> MetaObject {
    let mut meta = MetaObject::new();
    meta.insert("cache_hint".to_owned(), "no-cache".into());
    if tool.group == Group::Structure && tool.name.starts_with("analyze_") && !reply.is_error {
        let hash = blake3::hash(reply.text.as_bytes());
        meta.insert("content_hash".to_owned(), hash.to_string().into());
    }
    if let Some(hash) = &reply.file_hash {
        meta.insert("file_hash".to_owned(), hash.as_str().into());
    }
    meta
}
