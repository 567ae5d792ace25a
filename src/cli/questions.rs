//! The commands for everyday questions.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use super::args::ImpactArgs;
use super::session::{Bar, Session, print};
use crate::analysis::{Scope, rounded, table};
use crate::error::{Error, Result, tell};
use crate::reach::Link;
use crate::render::impact::Limits;
use crate::render::{self, Format};
use crate::search::{Hit, Model, Need};

const SEARCH_ROWS: usize = 10;
/// How many tests and mentions `impact` shows as text.
const ASIDES: usize = 20;

impl Session {
    pub fn explore(&self, query: &str, max_tokens: usize) -> Result<ExitCode> {
        self.call(
            "explore",
            [("query".to_owned(), json!(query)), ("max_tokens".to_owned(), json!(max_tokens))]
                .into_iter()
                .collect(),
        )
    }

    pub fn search(&self, text: &str) -> Result<ExitCode> {
        let found = self.now()?.search(
            text,
            self.options.limit.unwrap_or(SEARCH_ROWS),
            &Scope::default(),
            Need::Fetch,
        )?;
        found.note.inspect(|note| tell("note", note));
        let row = |Hit { file, line, qualified, kind, summary, score, .. }| {
            vec![
                rounded(f64::from(score)).into(),
                file.into(),
                line.into(),
                qualified.into(),
                kind.into(),
                summary.into(),
            ]
        };
        self.show(table(
            &["score", "file", "line", "qualified", "kind", "doc"],
            found.hits.into_iter().map(row).collect(),
        ))
    }

    pub fn impact(&self, arguments: &ImpactArgs) -> Result<ExitCode> {
        let moment = self.now()?;
        let symbol = arguments.symbol.as_deref();
        if arguments.tests {
            let lines = moment.test_lines(symbol, arguments.runner)?;
            return print(&String::from_iter(lines.iter().flat_map(|line| [line, "\n"])));
        }
        if let Some(test) = &arguments.why {
            let links = moment.why_selected(symbol, test)?;
            if self.options.format == Format::Table {
                return print(&render::impact::chain(&links));
            }
            let row = |link: Link| {
                vec![link.file.into(), link.line.into(), link.qualified.into(), link.reason.into()]
            };
            return self.show(table(
                &["file", "line", "qualified", "reason"],
                links.into_iter().map(row).collect(),
            ));
        }
        let impact = moment.impact(symbol, arguments.depth)?;
        let limits = Limits {
            sites: self.options.limit.unwrap_or(usize::MAX),
            asides: self.options.limit.unwrap_or(ASIDES),
        };
        match self.options.format {
            Format::Table => print(&render::impact::text(&impact, limits).0),
            _ => self.present(&moment, "impact", impact.report()),
        }
    }

    /// Prints the path of the page that it writes.
    pub fn view(&self, symbol: &str, depth: u32, output: Option<PathBuf>) -> Result<ExitCode> {
        let moment = self.now()?;
        let report = moment
            .ask_saved("blast-radius", &[("symbol", symbol.into()), ("depth", depth.into())])?;
        let page = Format::Html.report(&moment, symbol, &report)?;
        let path = match output {
            Some(path) => {
                std::fs::write(&path, page).map_err(Error::io("write", &path)).map(|()| path)?
            }
            None => {
                let file = tempfile::Builder::new().prefix("codalog-").suffix(".html").tempfile();
                let kept = file.and_then(|mut file| {
                    file.write_all(page.as_bytes()).and_then(|()| Ok(file.keep()?.1))
                });
                kept.map_err(Error::io("write to", &std::env::temp_dir()))?
            }
        };
        print(&format!("{}\n", path.display()))
    }
}

pub fn model(fetches: bool) -> Result<ExitCode> {
    let bar = Bar::new();
    let fetched = fetches.then(|| Model::fetch(&|what, done, total| bar.report(what, done, total)));
    bar.clear();
    fetched.transpose()?;
    let state = if Model::is_present() {
        "is in"
    } else {
        "is not fetched yet; `codalog model fetch` puts it in"
    };
    print(&format!("the model {state} {}\n", Model::folder()?.display()))
}
