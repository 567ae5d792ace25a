//! What the commands share: the project, the options, and the printing of answers.

use super::Exit;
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
use crate::render::size::MaxChars;
use crate::source::{self, Bounds, Root, config};
use crate::store::Table;

const ADVICE_ON_SIZE: &str = "`--max-chars 0` prints all, and so does `--format csv`";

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
        let analysis = updated?.since(self.options.since.as_deref().unwrap_or("HEAD"));
        self.warn_of_unread_roots()?;
        if analysis.is_empty() {
            warn_of_empty_index(self.project.root());
        }
        Ok(analysis.watched_by(Cancel::default(), Some(progress.listener())))
    }

    pub fn show(&self, mut table: Table) -> Result<()> {
        let note = self.cut(&mut table);
        self.answer_with_notes(self.options.format.table(&table)?, Vec::from_iter(note))
    }

    pub fn answer(&self, text: String) -> Result<()> {
        self.answer_with_notes(text, Vec::new())
    }

    /// An agent reads both streams, so they share the limit on size.
    fn answer_with_notes(&self, text: String, mut notes: Vec<String>) -> Result<()> {
        let limit = self.max_chars();
        let joined = notes.join("\nnote: ");
        if !limit.for_notes().holds(&joined) {
            notes = vec![limit.for_notes().cut(joined, ADVICE_ON_SIZE)];
        }
        print(&limit.beside(&notes).cut(text, ADVICE_ON_SIZE))?;
        for note in notes {
            tell("note", &note);
        }
        Ok(())
    }

    /// Only text is cut. The other formats are for programs, and `--limit` says how much is wanted.
    fn max_chars(&self) -> MaxChars {
        match self.options {
            Options { format: Format::Table, limit: None, max_chars, .. } => {
                MaxChars::new(max_chars)
            }
            _ => MaxChars::UNLIMITED,
        }
    }

    /// Unlike a bare table, a report has notes, and may be drawn.
    pub fn present(&self, analysis: &Analysis, title: &str, mut report: Report) -> Result<()> {
        let note = self.cut(&mut report.table);
        let notes = note.into_iter().chain(report.notes()).collect();
        self.answer_with_notes(self.options.format.report(analysis, title, &report)?, notes)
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

/// The other names get their answers, but a script must not take those for all.
pub fn report_unknown(errors: &[String]) -> Exit {
    for error in errors {
        tell("error", error);
    }
    if errors.is_empty() { Exit::Success } else { Exit::Failed }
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
