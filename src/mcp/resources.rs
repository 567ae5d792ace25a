//! The resources that clients can list and read.

use rmcp::ErrorData;
use rmcp::model::{Resource, ResourceTemplate};

use super::uri::{Form, GraphUri, Options, PREFIX};
use super::{overview, queries};
use crate::agent::{Call, OVERFLOW_PREFIXES};
use crate::analysis::Project;
use crate::error::Result;
use crate::render::size::MaxChars;
use crate::render::{self, Format};
use crate::store::schema;

pub const JSON: &str = "application/json";
pub const TEXT: &str = "text/plain";

/// Stands for the served root's own hash.
const CURRENT: &str = "current";
/// The option that says how many characters of a text have been read. No parameter of a
/// query can have this name.
pub const OFFSET: &str = "from-char";
const NODES_PER_PAGE: usize = 50;

/// What reading a resource gives.
pub struct Content {
    pub text: String,
    pub media_type: &'static str,
    /// It is not cut unless `OFFSET` is given: it is for programs, or the URI has set its size.
    pub is_whole: bool,
}

impl Content {
    pub fn text(text: String) -> Self {
        Self { text, media_type: TEXT, is_whole: false }
    }

    pub fn json(text: String) -> Self {
        Self { text, media_type: JSON, is_whole: false }
    }

    pub fn whole(self) -> Self {
        Self { is_whole: true, ..self }
    }

    /// A page of JSON that fits. `page` makes one of at most so many items.
    pub fn page(
        limit: MaxChars,
        mut items: usize,
        page: impl Fn(usize) -> Result<String>,
    ) -> Result<Self> {
        loop {
            let text = page(items)?;
            if items == 1 || limit.holds(&text) {
                return Ok(Self::json(text));
            }
            items /= 2;
        }
    }

    /// A text comes in parts, each of which says where the next starts.
    fn fitted(mut self, limit: MaxChars, options: &Options) -> Result<Self> {
        let has_offset = options.get(OFFSET)?.is_some();
        if !has_offset && (self.is_whole || limit.holds(&self.text)) {
            return Ok(self);
        }
        if !has_offset
            && self.media_type == JSON
            && let Ok(mut page) = serde_json::from_str(&self.text)
        {
            limit.cut_json(&mut page, "read it with `format=text`, which comes in parts");
            return Ok(Self::json(page.to_string()));
        }
        let offset = options.number(OFFSET, 0..=u32::MAX, 0)? as usize;
        let (part, next) = limit.part(&self.text, offset);
        let notice = next.map(|next| {
            let total = self.text.chars().count();
            format!(
                "\n[cut for size after {next} of {total} characters; read this URI with \
                 `{OFFSET}={next}` for more]\n"
            )
        });
        self.text = format!("{part}{}", notice.unwrap_or_default());
        Ok(self)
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

/// Every resource is held to its size here.
pub fn read(call: &Call, uri: &str) -> Result<Content, ErrorData> {
    let (address, options) = uri.split_once('?').unwrap_or((uri, ""));
    Ok(content(call, uri, address)?.fitted(call.toolbox.max_chars, &Options(options))?)
}

/// `address` is the URI without its options.
fn content(call: &Call, uri: &str, address: &str) -> Result<Content, ErrorData> {
    if let Some(rest) = OVERFLOW_PREFIXES.iter().find_map(|prefix| address.strip_prefix(prefix)) {
        let missing =
            || ErrorData::resource_not_found("that output is empty, or no longer kept", None);
        return Ok(Content::text(call.toolbox.shell.capture(rest).ok_or_else(missing)?).whole());
    }
    if let Some(guide) = GUIDES.iter().find(|guide| guide.uri() == address) {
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
        Form::Json(cursor) => Content::page(call.toolbox.max_chars, NODES_PER_PAGE, |nodes| {
            let page = cursor.page(nodes, graph.nodes.len(), graph.revision)?;
            let edges = analysis.edges_among(&graph.nodes[..page.items.end])?;
            Ok(render::graph::json(&graph, &edges, page.items, page.next_cursor))
        }),
    }
}
