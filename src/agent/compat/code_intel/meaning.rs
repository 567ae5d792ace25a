//! The tool that searches code and documents by meaning.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::text::globs;
use super::{here, limit};
use crate::agent::{Call, Reply, Run};
use crate::analysis::excerpts::Excerpts;
use crate::analysis::{Scope, rounded};
use crate::error::{Error, Result};
use crate::search::{Need, Prose};
use crate::source::{self, Root, path};

const CONFIG: &str = "rag-custom-config.json";
const PROSE_EXTENSIONS: [&str; 4] = ["txt", "rst", "adoc", "org"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    document_patterns: Vec<String>,
    chunk_size: Option<usize>,
    search_top_k: Option<usize>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

impl Config {
    fn of(root: &Root) -> Result<Self> {
        let config = root.read(CONFIG)?.map(|text| serde_json::from_str(&text)).transpose();
        config
            .map(Option::unwrap_or_default)
            .map_err(|why| Error::Argument(format!("{CONFIG}: {why}")))
    }
}

/// Search code and documents by meaning, in any language. What it finds is a hypothesis, to be
/// checked with an exact tool.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    query: String,
    #[serde(default = "here")]
    path: String,
    /// Default 5
    top_k: Option<usize>,
}

impl Run for Search {
    fn run(self, call: &Call) -> Result<Reply> {
        let place = call.bounds.existing(&self.path)?;
        let config = Config::of(&place.home)?;
        let moment = call.now_at(&place)?;
        let is_listed = globs(&config.document_patterns)?;
        let size = config.chunk_size.unwrap_or(500).clamp(50, 10_000);
        let lists_all = config
            .document_patterns
            .iter()
            .any(|pattern| pattern.trim_matches(['.', '/']).is_empty())
            || config.document_patterns.is_empty();
        let is_wanted = |file: &str| place.holds(file) && (lists_all || is_listed(file));
        let mut files = if place.path == place.home.path() {
            moment.files(None)?
        } else {
            source::files(&place)?
        };
        files.retain(|file| {
            PROSE_EXTENSIONS.contains(&&*path::extension(file).to_lowercase()) && is_wanted(file)
        });
        call.leave_out_credentials(&place, &mut files);
        let scope =
            Scope { is_wanted: Some(&is_wanted), prose: Prose { files, passage_chars: size } };
        let found = moment.search(
            &self.query,
            limit(self.top_k.or(config.search_top_k).or(Some(5))),
            &scope,
            Need::Fetch,
        )?;
        let mut excerpts = Excerpts::new(&place.home).with_screen(&call.bounds.screen);
        let results = found.hits.iter().map(|hit| {
            let content = excerpts.lines(&hit.file, hit.start_line, hit.end_line).join("\n");
            let label = hit.id.map(|_| format!("{}:{}", hit.file, hit.qualified));
            call.shows(&place.spell(&hit.file));
            call.shown.borrow_mut().suggested.extend(label);
            json!({
                "file": place.spell(&hit.file),
                "line": hit.line,
                "symbol": hit.id.map(|_| &hit.qualified),
                "content": source::clipped(content.trim(), size),
                "similarity": rounded(hit.score.into()),
            })
        });
        let mut answer = json!({
            "query": self.query,
            "status": "HYPOTHESIS",
            "results": results.collect::<Value>(),
        });
        found.note.iter().for_each(|note| answer["note"] = note.as_str().into());
        if found.hits.is_empty() && !lists_all {
            answer["note"] =
                format!("only the `document_patterns` of {CONFIG} were searched").into();
        }
        if !config.others.is_empty() {
            let keys = Vec::from_iter(config.others.keys().map(String::as_str)).join(", ");
            answer["notice"] = format!(
                "these keys of {CONFIG} do not apply, as codalog has its \
                own store and model: {keys}"
            )
            .into();
        }
        Ok(Reply::json(answer))
    }
}
