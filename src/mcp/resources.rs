//! The resources that clients can list and read.

use rmcp::ErrorData;
use rmcp::model::{Resource, ResourceTemplate};

use super::cursor::Cursor;
use super::queries;
use super::uri::{Form, GraphUri, PREFIX};
use crate::agent::{Call, OVERFLOW_PREFIXES};
use crate::analysis::Project;
use crate::error::Result;
use crate::render::{self, Format};
use crate::store::schema;

pub const JSON: &str = "application/json";
pub const TEXT: &str = "text/plain";

/// Stands for the served root's own hash.
const CURRENT: &str = "current";
const NODES_PER_PAGE: usize = 50;

/// The name, the end of the URI and the description.
const TEMPLATES: [(&str, &str, &str); 3] = [
    (
        "graph-blast-radius",
        "blast-radius/{symbol}?depth={depth}&format={format}",
        "Callers of a symbol's callers and callees of its callees, to `depth` 1-5 (3).",
    ),
    (
        "graph-subgraph",
        "subgraph/{symbol}?format={format}",
        "A symbol, its direct callers and callees, and the calls among them.",
    ),
    (
        "graph-blast-radius-bidirectional",
        "blast-radius-bidirectional/{symbols}?max_nodes={max_nodes}&depth={depth}&format={format}",
        "The `max_nodes` (50) symbols nearest to some comma-separated ones, along calls both ways.",
    ),
];

/// The name, the description and the text of each page about queries.
const PAGES: [(&str, &str, &str); 2] = [
    ("schema", "Every relation that a Datalog query can read, with its columns.", schema::SOURCE),
    (
        "cookbook",
        "How to write Datalog queries, with many examples.",
        include_str!("../../docs/queries.md"),
    ),
];

const USAGE: &str = "`repo_hash` may be `current`. `format` is `json` or `text`. JSON has 50 nodes \
    a page: pass `next_cursor` back as `cursor=`. Edges count positions across all pages.";

pub fn list(project: &Project) -> Result<Vec<Resource>> {
    let root = project.root();
    let graph = Resource::new(format!("{PREFIX}{}", root.repo_hash()), "graph");
    let description = format!("What the index of {} holds.", root.path().display());
    let graph = graph.with_description(description).with_mime_type(JSON);
    let page = |(name, description, _)| {
        Resource::new(format!("codalog://{name}"), name)
            .with_description(description)
            .with_mime_type(TEXT)
    };
    Ok([graph]
        .into_iter()
        .chain(PAGES.map(page))
        .chain(queries::list(&project.library()?))
        .collect())
}

pub fn templates(project: &Project) -> Result<Vec<ResourceTemplate>> {
    let template = |(name, end, description)| {
        let template = ResourceTemplate::new(format!("{PREFIX}{{repo_hash}}/{end}"), name);
        template.with_description(format!("{description} {USAGE}")).with_mime_type(JSON)
    };
    Ok(TEMPLATES.map(template).into_iter().chain(queries::templates(&project.library()?)).collect())
}

/// What the metrics say of a URI.
pub fn kind(uri: &str) -> &'static str {
    ["graph", "query", "overflow", "schema", "cookbook"]
        .into_iter()
        .find(|kind| uri.split('/').take(3).any(|part| part.contains(kind)))
        .unwrap_or("other")
}

/// The text and its media type.
pub fn read(call: &Call, uri: &str) -> Result<(String, &'static str), ErrorData> {
    if let Some(rest) = OVERFLOW_PREFIXES.iter().find_map(|prefix| uri.strip_prefix(prefix)) {
        let missing =
            || ErrorData::resource_not_found("that output is empty, or no longer kept", None);
        return Ok((call.toolbox.shell.capture(rest).ok_or_else(missing)?, TEXT));
    }
    match (
        PAGES.iter().find(|(name, ..)| uri.strip_prefix("codalog://") == Some(name)),
        uri.strip_prefix(queries::PREFIX),
    ) {
        (Some(&(.., text)), _) => Ok((text.to_owned(), TEXT)),
        (_, Some(rest)) => queries::read(call, rest),
        _ if GraphUri::is_meant_by(uri) => graph(call, uri),
        _ => {
            let why = format!("there is no resource `{uri}`; `resources/list` has them");
            Err(ErrorData::resource_not_found(why, None))
        }
    }
}

fn graph(call: &Call, uri: &str) -> Result<(String, &'static str), ErrorData> {
    let parsed = GraphUri::parse(uri)?;
    let own_hash = call.toolbox.project.root().repo_hash();
    if parsed.repo_hash != CURRENT && parsed.repo_hash != own_hash {
        let why = format!(
            "no graph is named `{}`; this one is `{own_hash}` or `{CURRENT}`",
            parsed.repo_hash
        );
        return Err(ErrorData::resource_not_found(why, None));
    }
    Ok(answer(call, parsed)?)
}

fn answer(call: &Call, uri: GraphUri) -> Result<(String, &'static str)> {
    let moment = call.now()?;
    let Some((request, form)) = uri.view else {
        return Ok((Format::Json.table(&moment.status()?)?, JSON));
    };
    let graph = moment.graph(&request)?;
    let Form::Json(cursor) = form else {
        return Ok((render::graph::outline(&graph), TEXT));
    };
    let total = graph.nodes.len();
    let start = cursor.offset(graph.revision, total)?;
    let end = total.min(start + NODES_PER_PAGE);
    let next = (end < total).then(|| Cursor::encode(end, graph.revision));
    Ok((render::graph::json(&graph, start..end, next), JSON))
}
