//! The resources that clients can list and read.

use rmcp::ErrorData;
use rmcp::model::{Resource, ResourceTemplate};

use super::uri::{Form, GraphUri, PREFIX};
use super::{overview, queries};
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

/// What reading a resource gives.
pub struct Content {
    pub text: String,
    pub media_type: &'static str,
}

impl Content {
    pub fn text(text: String) -> Self {
        Self { text, media_type: TEXT }
    }

    pub fn json(text: String) -> Self {
        Self { text, media_type: JSON }
    }
}

struct GraphView {
    name: &'static str,
    uri_end: &'static str,
    description: &'static str,
}

const GRAPH_VIEWS: [GraphView; 3] = [
    GraphView {
        name: "graph-blast-radius",
        uri_end: "blast-radius/{symbol}?depth={depth}&format={format}",
        description: "Callers of a symbol's callers and callees of its callees, to `depth` 1-5 (3).",
    },
    GraphView {
        name: "graph-subgraph",
        uri_end: "subgraph/{symbol}?format={format}",
        description: "A symbol, its direct callers and callees, and the calls among them.",
    },
    GraphView {
        name: "graph-blast-radius-bidirectional",
        uri_end: "blast-radius-bidirectional/{symbols}?max_nodes={max_nodes}&depth={depth}\
            &format={format}",
        description: "The `max_nodes` (50) symbols nearest to some comma-separated ones, along \
            calls both ways.",
    },
];

/// A text about queries, at `codalog://NAME`.
struct Guide {
    name: &'static str,
    description: &'static str,
    text: &'static str,
}

const GUIDES: [Guide; 2] = [
    Guide {
        name: "schema",
        description: "Every relation that a Datalog query can read, with its columns.",
        text: schema::SOURCE,
    },
    Guide {
        name: "cookbook",
        description: "How to write Datalog queries, with many examples.",
        text: include_str!("../../docs/queries.md"),
    },
];

impl Guide {
    fn uri(&self) -> String {
        format!("codalog://{}", self.name)
    }
}

const USAGE: &str = "`repo_hash` may be `current`. `format` is `json` or `text`. JSON has 50 nodes \
    a page: pass `next_cursor` back as `cursor=`. Edges count positions across all pages.";

pub fn list(project: &Project) -> Result<Vec<Resource>> {
    let root = project.root();
    let graph = Resource::new(format!("{PREFIX}{}", root.repo_hash()), "graph");
    let description = format!("What the index of {} holds.", root.path().display());
    let mut resources = vec![graph.with_description(description).with_mime_type(JSON)];
    resources.push(overview::resource());
    for guide in &GUIDES {
        let resource = Resource::new(guide.uri(), guide.name);
        resources.push(resource.with_description(guide.description).with_mime_type(TEXT));
    }
    resources.extend(queries::list(&project.library()?));
    Ok(resources)
}

pub fn templates(project: &Project) -> Result<Vec<ResourceTemplate>> {
    let mut templates = Vec::new();
    for GraphView { name, uri_end, description } in GRAPH_VIEWS {
        let template = ResourceTemplate::new(format!("{PREFIX}{{repo_hash}}/{uri_end}"), name);
        templates
            .push(template.with_description(format!("{description} {USAGE}")).with_mime_type(JSON));
    }
    templates.extend(queries::templates(&project.library()?));
    Ok(templates)
}

/// What the metrics say of a URI.
pub fn kind(uri: &str) -> &'static str {
    ["graph", "query", "overflow", "schema", "cookbook", "overview"]
        .into_iter()
        .find(|kind| uri.split('/').take(3).any(|part| part.contains(kind)))
        .unwrap_or("other")
}

pub fn read(call: &Call, uri: &str) -> Result<Content, ErrorData> {
    if let Some(rest) = OVERFLOW_PREFIXES.iter().find_map(|prefix| uri.strip_prefix(prefix)) {
        let missing =
            || ErrorData::resource_not_found("that output is empty, or no longer kept", None);
        return Ok(Content::text(call.toolbox.shell.capture(rest).ok_or_else(missing)?));
    }
    if let Some(guide) = GUIDES.iter().find(|guide| guide.uri() == uri) {
        return Ok(Content::text(guide.text.to_owned()));
    }
    if let Some(rest) = uri.strip_prefix(queries::PREFIX) {
        return queries::read(call, rest);
    }
    if let Some(options) = overview::options_of(uri) {
        return Ok(overview::read(call, &options)?);
    }
    if GraphUri::is_meant_by(uri) {
        return graph(call, uri);
    }
    let why = format!("there is no resource `{uri}`; `resources/list` has them");
    Err(ErrorData::resource_not_found(why, None))
}

fn graph(call: &Call, uri: &str) -> Result<Content, ErrorData> {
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

fn answer(call: &Call, uri: GraphUri) -> Result<Content> {
    let analysis = call.now()?;
    let Some((request, form)) = uri.view else {
        return Ok(Content::json(Format::Json.table(&analysis.status()?)?));
    };
    let graph = analysis.graph(&request)?;
    match form {
        Form::Text => {
            let edges = analysis.edges_among(&graph.nodes)?;
            Ok(Content::text(render::graph::outline(&graph, &edges)))
        }
        Form::Json(cursor) => {
            let page = cursor.page(NODES_PER_PAGE, graph.nodes.len(), graph.revision)?;
            let edges = analysis.edges_among(&graph.nodes[..page.items.end])?;
            Ok(Content::json(render::graph::json(&graph, &edges, page.items, page.next_cursor)))
        }
    }
}
