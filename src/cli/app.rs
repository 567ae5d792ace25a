//! What the commands share: the project, the options, and the printing of answers.

use super::args::Options;
use super::progress::Progress;
use super::streams::print;
use crate::analysis::{Analysis, Project, Report};
use crate::cancel::Cancel;
use crate::error::{Error, Result, tell};
use crate::index;
use crate::lang::Language;
use crate::query::{Library, Worker};
use crate::render::Format;
use crate::source::{self, Bounds, Root, config};
use crate::store::Table;

pub struct App {
    pub project: Project,
    pub bounds: Bounds,
    pub options: Options,
}

impl Options {
    pub fn root(&self) -> Result<Root> {
        match &self.root {
            Some(path) => Root::at(path),
            None => Root::around(".".as_ref()),
        }
    }
}

impl App {
    pub fn open(options: &Options) -> Result<Self> {
        let program =
            std::env::current_exe().map_err(Error::io("find", "this program".as_ref()))?;
        let worker = Worker { program, seconds: options.timeout, megabytes: options.memory };
        let root = options.root()?;
        let bounds = Bounds::allowing(root.clone(), &options.allow)?;
        let project = Project::open(root)?.with_worker(worker).with_screen(bounds.screen.clone());
        Ok(Self { project, bounds, options: options.clone() })
    }

    /// The saved queries. It warns of those that are broken.
    pub fn library(&self) -> Result<Library> {
        let library = self.project.library()?;
        for problem in library.problems() {
            tell("warning", problem);
        }
        Ok(library)
    }

    pub fn now(&self) -> Result<Analysis> {
        self.update(self.library()?, Project::refresh)
    }

    /// `how` is `Project::refresh` or `Project::rebuild`.
    pub fn update(
        &self,
        library: Library,
        how: fn(&Project, Library, index::Progress) -> Result<Analysis>,
    ) -> Result<Analysis> {
        let progress = Progress::new();
        let updated =
            how(&self.project, library, &|done, total| progress.report("indexing", done, total));
        progress.clear();
        let analysis = updated?.since(&self.options.since);
        self.warn_of_unread_roots()?;
        if analysis.is_empty() {
            warn_of_empty_index(self.project.root());
        }
        Ok(analysis.watched_by(Cancel::default(), Some(progress.listener())))
    }

    pub fn show(&self, mut table: Table) -> Result<()> {
        let note = self.cut(&mut table);
        print(&self.options.format.table(&table)?)?;
        if let Some(note) = note {
            tell("note", &note);
        }
        Ok(())
    }

    /// Unlike a bare table, a report has notes, and may be drawn.
    pub fn present(&self, analysis: &Analysis, title: &str, mut report: Report) -> Result<()> {
        let note = self.cut(&mut report.table);
        print(&self.options.format.report(analysis, title, &report)?)?;
        for note in note.into_iter().chain(report.notes()) {
            tell("note", &note);
        }
        Ok(())
    }

    /// Cuts a finished answer to `--limit`, and gives what must then be said of it.
    fn cut(&self, table: &mut Table) -> Option<String> {
        let total = table.rows.len();
        if let Some(limit) = self.options.limit.filter(|&limit| limit < total) {
            table.rows.truncate(limit);
            return Some(format!("{limit} of {total} rows are shown"));
        }
        (total == 0 && self.options.format == Format::Table).then(|| "no rows".to_owned())
    }
}

fn warn_of_empty_index(root: &Root) {
    let why = match source::hidden_source(root, |name| Language::of(name).is_some()) {
        Some(file) => format!(
            "those that it has, such as {file}, are skipped, or ignored here or by a folder above; \
             `codalog status` lists the skipped, and `include` in {} takes the ignored",
            config::PATH
        ),
        None => "none is in a language that codalog reads".to_owned(),
    };
    tell("warning", &format!("{} has no source files in the index: {why}", root.path().display()));
}
