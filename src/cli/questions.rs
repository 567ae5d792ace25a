//! The commands for everyday questions.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use super::Exit;
use super::app::{App, report_unknown};
use super::args::{ImpactArgs, ModelAction};
use super::progress::Progress;
use super::streams::print;
use crate::analysis::{Analysis, Names, Project, Scope, status};
use crate::error::{Error, Result, tell};
use crate::reach::Depths;
use crate::render::explore::Budget;
use crate::render::impact::Limits;
use crate::render::{self, Format};
use crate::search::{Model, Need};
use crate::store::schema;

const SEARCH_ROWS: usize = 10;
/// How many tests and mentions `impact` shows as text.
const ASIDES: usize = 20;

impl App {
    pub fn search(&self, text: &str, with_signals: bool) -> Result<()> {
        let limit = self.options.limit.unwrap_or(SEARCH_ROWS);
        let found = self.now()?.search(text, limit, &Scope::default(), Need::Fetch)?;
        if let Some(note) = &found.note {
            tell("note", note);
        }
        self.show(render::tables::hits(found.hits, with_signals))
    }

    pub fn impact(&self, arguments: &ImpactArgs) -> Result<Exit> {
        let analysis = self.now()?;
        let Names { known, unknown } = analysis.sort_out(&arguments.symbols.join(","))?;
        let exit = report_unknown(&unknown);
        let symbol = (!arguments.symbols.is_empty()).then_some(known.as_str());
        self.show_impact(&analysis, symbol, arguments).map(|()| exit)
    }

    fn show_impact(
        &self,
        analysis: &Analysis,
        symbol: Option<&str>,
        arguments: &ImpactArgs,
    ) -> Result<()> {
        if arguments.tests {
            let lines = analysis.test_lines(symbol, arguments.runner)?;
            return print(&String::from_iter(lines.iter().flat_map(|line| [line, "\n"])));
        }
        if let Some(test) = &arguments.why {
            let links = analysis.why_selected(symbol, test)?;
            return match self.options.format {
                Format::Table => self.answer(render::impact::chain(&links)),
                _ => self.show(render::tables::chain(links)),
            };
        }
        let is_text = matches!(self.options.format, Format::Table | Format::Markdown);
        let test_depths = if is_text { Depths::OfResolved } else { Depths::OfAll };
        let mut impact = analysis.impact(symbol, arguments.depth, test_depths)?;
        let limits = Limits {
            sites: self.options.limit.unwrap_or(usize::MAX),
            asides: self.options.limit.unwrap_or(ASIDES),
        };
        match self.options.format {
            Format::Table => {
                analysis.add_ways_in(&mut impact)?;
                self.answer(render::impact::text(&impact, limits).text)
            }
            Format::Markdown => {
                let links = analysis.links(arguments.markdown.links.as_deref())?;
                let review = analysis.review(impact)?;
                print(&render::markdown::review(&review, self.options.limit, &links))
            }
            _ => self.present(analysis, "impact", impact.report()),
        }
    }

    pub fn overview(&self, folder: Option<&str>, max_tokens: usize) -> Result<()> {
        let budget = Budget::of_tokens(max_tokens)?;
        print(&self.options.format.overview(&self.now()?, folder.unwrap_or_default(), budget)?)
    }

    /// Prints the path of the page that it writes.
    pub fn view(&self, symbol: Option<&str>, depth: u32, output: Option<PathBuf>) -> Result<()> {
        let analysis = self.now()?;
        let page = match symbol {
            Some(symbol) => {
                Format::Html.report(&analysis, symbol, &analysis.blast_radius(symbol, depth)?)?
            }
            None => render::overview::map(&analysis, "")?,
        };
        let path = match output {
            Some(path) => {
                fs::write(&path, page).map_err(Error::io("write", &path))?;
                path
            }
            None => write_temporary(&page).map_err(Error::io("write to", &std::env::temp_dir()))?,
        };
        print(&format!("{}\n", path.display()))
    }

    pub fn schema(&self) -> Result<()> {
        match self.options.format {
            Format::Table => print(schema::SOURCE),
            _ => self.show(status::schema()),
        }
    }

    pub fn status(&self) -> Result<()> {
        self.show(self.now()?.status()?)
    }

    pub fn index(&self, rebuilds: bool) -> Result<()> {
        let how = if rebuilds { Project::rebuild } else { Project::refresh };
        self.show(self.update(self.library()?, how)?.summary())
    }
}

fn write_temporary(page: &str) -> io::Result<PathBuf> {
    let mut file = tempfile::Builder::new().prefix("codalog-").suffix(".html").tempfile()?;
    file.write_all(page.as_bytes())?;
    Ok(file.into_temp_path().keep()?)
}

pub fn model(action: Option<ModelAction>) -> Result<()> {
    if let Some(ModelAction::Fetch) = action {
        let progress = Progress::new();
        let fetched = Model::fetch(&|what, done, total| progress.report(what, done, total));
        progress.clear();
        fetched?;
    }
    let state = if Model::is_present() {
        "is in"
    } else {
        "is not fetched yet; `codalog model fetch` puts it in"
    };
    print(&format!("the model {state} {}\n", Model::folder()?.display()))
}
