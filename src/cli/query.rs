//! Asks a query, whether it is typed, read from a file or saved.

use std::path::Path;

use super::Exit;
use super::app::{App, report_unknown};
use super::args::{Inspection, QueryArgs};
use super::streams::standard_input;
use crate::analysis::Project;
use crate::error::{Error, Result, tell};
use crate::query::{Query, Severity};
use crate::render::Format;
use crate::source::decode;

impl App {
    pub fn query(&self, QueryArgs { file, inspection, words }: &QueryArgs) -> Result<Exit> {
        match (file, words.as_slice()) {
            (Some(path), values) => self.ask(&read(path)?, values, *inspection),
            (None, [text, values @ ..]) if text != "-" => {
                self.ask(&Query::parse("query", text)?, values, *inspection)
            }
            (None, _) => {
                self.ask(&read("-".as_ref())?, words.get(1..).unwrap_or_default(), *inspection)
            }
        }
    }

    /// `values` are for the query's parameters, as they were typed.
    pub fn ask(&self, query: &Query, values: &[String], inspection: Inspection) -> Result<Exit> {
        let library = self.library()?;
        let mut arguments = query.arguments(values)?;
        let is_built_in = library.is_built_in(query);
        let analysis = self.update(library, Project::refresh)?;
        let exit = report_unknown(&analysis.take_unknown_names(query, &mut arguments)?);
        if inspection.explain {
            self.answer(analysis.explain(query, &arguments)?)?;
            return Ok(exit);
        }
        let (mut report, profile) = if inspection.profile {
            analysis.profile(query, &arguments)?
        } else {
            (analysis.ask(query, &arguments)?, String::new())
        };
        if is_built_in && matches!(self.options.format, Format::Table | Format::Markdown) {
            analysis.make_readable(&mut report.table)?;
        }
        let has_errors = query.check == Some(Severity::Error) && !report.table.rows.is_empty();
        let title = format!("{} {}", query.origin(), values.join(" "));
        self.present(&analysis, title.trim(), report)?;
        if inspection.profile {
            tell("profile", &format!("the slowest rule first\n{}", profile.trim_end()));
        }
        if query.check.is_some() {
            let failures = analysis.blindness()?.failures;
            if !failures.is_empty() {
                return Err(Error::Argument(failures.join("\n")));
            }
        }
        Ok(if has_errors && exit == Exit::Success { Exit::FoundProblems } else { exit })
    }
}

/// `-` stands for standard input.
fn read(path: &Path) -> Result<Query> {
    if path == "-" {
        return Query::parse("input", &standard_input()?);
    }
    let bytes = std::fs::read(path).map_err(Error::io("read", path))?;
    Query::parse(&path.to_string_lossy(), &decode(&bytes))
}
