//! Saved queries as resources: `codalog://query/NAME?param=value`.

use rmcp::ErrorData;
use rmcp::model::{Resource, ResourceTemplate};
use serde_json::{Value, json};

use super::cursor::{Cursor, Page};
use super::resources::{Content, JSON, OFFSET, TEXT};
use super::uri::{Options, decoded};
use crate::agent::Call;
use crate::analysis::Report;
use crate::error::Result;
use crate::index::Revision;
use crate::query::{Argument, Library, Query};
use crate::render::Format;
use crate::store::Table;

pub const PREFIX: &str = "codalog://query/";

const ROWS_PER_PAGE: usize = 100;
/// These are the resource's own, unless the query has a parameter of that name.
const SETTINGS: [&str; 4] = ["cursor", "format", "since", OFFSET];

/// The saved queries whose parameters all have defaults, or else the others.
fn listed(library: &Library, is_complete: bool) -> impl Iterator<Item = (&str, &Query)> {
    let usable = library.iter().filter_map(|saved| Some((&*saved.name, saved.query().ok()?)));
    usable.filter(move |(_, query)| {
        query.is_listed() && query.params.iter().all(|param| param.default.is_some()) == is_complete
    })
}

fn address(name: &str) -> String {
    format!("{PREFIX}{}", super::uri::encoded(name))
}

fn description(query: &Query) -> String {
    let params = Some(query.signature()).filter(|params| !params.is_empty());
    let params = params.map(|params| format!(" Parameters: {params}.")).unwrap_or_default();
    format!("{}{params} Columns: {}.", query.doc.replace('\n', " "), query.titles().join(", "))
}

pub fn list(library: &Library) -> impl Iterator<Item = Resource> {
    let resource =
        |(name, query)| Resource::new(address(name), name).with_description(description(query));
    listed(library, true).map(move |entry| resource(entry).with_mime_type(JSON))
}

pub fn templates(library: &Library) -> impl Iterator<Item = ResourceTemplate> {
    listed(library, false).map(|(name, query)| {
        let params: Vec<String> =
            query.params.iter().map(|param| format!("{0}={{{0}}}", param.name)).collect();
        let template =
            ResourceTemplate::new(format!("{}?{}", address(name), params.join("&")), name);
        template.with_description(description(query)).with_mime_type(JSON)
    })
}

/// `rest` is what follows the prefix.
pub fn read(call: &Call, rest: &str) -> Result<Content, ErrorData> {
    let (name, options) = rest.split_once('?').unwrap_or((rest, ""));
    let name = decoded(name)?;
    let options = Options(options);
    let library = call.toolbox.project.library()?;
    let query = library.get(&name).map_err(|why| match library.find(&name) {
        None => ErrorData::resource_not_found(why.to_string(), None),
        Some(_) => why.into(),
    })?;
    Ok(answer(call, query, &options)?)
}

fn answer(call: &Call, query: &Query, options: &Options) -> Result<Content> {
    let is_setting =
        |key: &str| SETTINGS.contains(&key) && query.params.iter().all(|param| param.name != key);
    let setting = |key: &str| if is_setting(key) { options.get(key) } else { Ok(None) };
    let pairs = options.pairs().filter(|(key, _)| !is_setting(key));
    let arguments = pairs.map(|(key, value)| Ok((decoded(key)?, Argument::Text(decoded(value)?))));
    let analysis = call.now_since(setting("since")?.as_deref())?;
    let report = analysis.ask(query, &arguments.collect::<Result<Vec<_>>>()?)?;
    let format = match setting("format")?.as_deref() {
        None => Format::Json,
        Some("text") => Format::Table,
        Some(name) => name.parse()?,
    };
    if format == Format::Json {
        let cursor = setting("cursor")?.as_deref().map(Cursor::decode).transpose()?;
        let cursor = cursor.unwrap_or_default();
        let page = |rows| json_page(&report, &cursor, rows, analysis.revision());
        return Content::page(call.toolbox.max_chars, ROWS_PER_PAGE, page);
    }
    let mut text = format.report(&analysis, query.origin(), &report)?;
    // The other formats are for programs, and have no place for a note.
    if format == Format::Table {
        text.extend(report.notes().map(|note| format!("note: {note}\n")));
    }
    let media_type = if format == Format::Html { "text/html" } else { TEXT };
    Ok(Content { text, media_type, is_whole: format != Format::Table })
}

fn json_page(report: &Report, cursor: &Cursor, size: usize, revision: Revision) -> Result<String> {
    let total = report.table.rows.len();
    let Page { items, next_cursor } = cursor.page(size, total, revision)?;
    let rows =
        Table { columns: report.table.columns.clone(), rows: report.table.rows[items].to_vec() };
    let page = json!({
        "rows": rows.objects().collect::<Value>(),
        "next_cursor": next_cursor,
        "total": total,
        "notes": report.notes().collect::<Value>(),
        "possible_callers": report.doubt.possible_callers,
        "possible_callees": report.doubt.possible_callees,
    });
    Ok(page.to_string())
}
