//! Answers as text, for people and for programs.

pub mod call_tree;
mod columns;
pub mod explore;
mod findings;
pub mod graph;
pub mod impact;
pub mod inventory;
mod listing;
pub mod markdown;
pub mod outline;
pub mod overview;
pub mod pack;
mod picture;
mod rows;
pub mod size;
pub mod tables;

use std::str::FromStr;

use listing::Listing;

use crate::analysis::checks::Checked;
use crate::analysis::{Analysis, Links, Report};
use crate::error::{Error, Result, suggest};
use crate::store::Table;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Table,
    Json,
    Jsonl,
    Csv,
    Tsv,
    Markdown,
    Mermaid,
    Dot,
    Html,
    Sarif,
    Github,
}

impl Format {
    pub const ALL: [Self; 11] = [
        Self::Table,
        Self::Json,
        Self::Jsonl,
        Self::Csv,
        Self::Tsv,
        Self::Markdown,
        Self::Mermaid,
        Self::Dot,
        Self::Html,
        Self::Sarif,
        Self::Github,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Table => "table",
            Self::Json => "json",
            Self::Jsonl => "jsonl",
            Self::Csv => "csv",
            Self::Tsv => "tsv",
            Self::Markdown => "markdown",
            Self::Mermaid => "mermaid",
            Self::Dot => "dot",
            Self::Html => "html",
            Self::Sarif => "sarif",
            Self::Github => "github",
        }
    }

    pub fn table(self, table: &Table) -> Result<String> {
        let only_for =
            |what| Err(Error::Argument(format!("the format `{}` is for {what}", self.as_str())));
        match self {
            Self::Table => Ok(columns::aligned(table)),
            Self::Json => Ok(rows::json(table)),
            Self::Jsonl => Ok(table.objects().map(|object| format!("{object}\n")).collect()),
            Self::Csv => rows::separated(table, b','),
            Self::Tsv => rows::separated(table, b'\t'),
            Self::Markdown => Ok(markdown::table(table)),
            Self::Mermaid | Self::Dot | Self::Html => only_for("the answer of a query"),
            Self::Sarif | Self::Github => only_for("`codalog check`"),
        }
    }

    /// A picture looks up the symbols in the rows, and the calls among them.
    pub fn report(self, analysis: &Analysis, title: &str, report: &Report) -> Result<String> {
        let draw = match self {
            Self::Mermaid => picture::mermaid,
            Self::Dot => picture::dot,
            Self::Html => picture::page,
            _ => return self.table(&report.table),
        };
        Ok(draw(&analysis.picture(title, report)?))
    }

    pub fn findings(
        self,
        mut checked: Checked,
        limit: Option<usize>,
        links: &Links,
    ) -> Result<String> {
        // It counts the findings that it leaves out.
        if self == Self::Markdown {
            return Ok(markdown::findings(&checked, limit, links));
        }
        let mut room = limit.unwrap_or(usize::MAX);
        for check in &mut checked.checks {
            check.findings.truncate(room);
            room -= check.findings.len();
        }
        match self {
            Self::Table => Ok(findings::lines(&checked)),
            Self::Sarif => Ok(findings::sarif(&checked)),
            Self::Github => Ok(findings::github(&checked)),
            _ => self.table(&checked.table()),
        }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|format| format.as_str() == name).ok_or_else(|| {
            let help = suggest(name, Self::ALL.map(Self::as_str));
            Error::Argument(format!("no format is named `{name}`; {help}"))
        })
    }
}
