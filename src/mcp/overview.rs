//! The overview as a resource: `codalog://overview?path=web&format=json`.

use rmcp::model::Resource;

use super::resources::{Content, TEXT};
use super::uri::Options;
use crate::agent::Call;
use crate::error::Result;
use crate::render::Format;
use crate::render::explore::{Budget, DEFAULT_TOKENS};

const URI: &str = "codalog://overview";
const DESCRIPTION: &str = "The project on one page: its frameworks, parts, ways in, central types \
    and tests. It takes `?path=FOLDER`, `max_tokens`, and `format=json` or `mermaid`.";

pub fn resource() -> Resource {
    Resource::new(URI, "overview").with_description(DESCRIPTION).with_mime_type(TEXT)
}

/// There are none if it is another resource's address.
pub fn options_of(uri: &str) -> Option<Options<'_>> {
    let (address, options) = uri.split_once('?').unwrap_or((uri, ""));
    (address == URI).then_some(Options(options))
}

pub fn read(call: &Call, options: &Options) -> Result<Content> {
    let tokens = options.number("max_tokens", 1..=u32::MAX, DEFAULT_TOKENS as u32)?;
    let budget = Budget::of_tokens(tokens as usize)?;
    let format = match options.get("format")?.as_deref() {
        None | Some("text") => Format::Table,
        Some(name) => name.parse()?,
    };
    let within = options.get("path")?.unwrap_or_default();
    let text = format.overview(&*call.now()?, &within, budget)?;
    let content = if format == Format::Json { Content::json(text) } else { Content::text(text) };
    Ok(if tokens as usize > DEFAULT_TOKENS { content.whole() } else { content })
}
