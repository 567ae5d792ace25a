//! What all commands share: the project, its progress bar, and the printing of answers.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::FOUND_PROBLEMS;
use super::args::Options;
use crate::analysis::{Analysis, Project, Report};
use crate::error::{Error, Result, tell};
use crate::index::Progress;
use crate::query::{Library, Query, Severity, Worker};
use crate::render::Format;
use crate::source::{Bounds, Root};
use crate::store::Table;

/// An update that is quicker than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(200);

pub struct Session {
    pub project: Project,
    pub bounds: Bounds,
    pub options: Options,
}

/// Shows long work, and only on a terminal.
#[derive(Clone)]
pub struct Bar(ProgressBar, Instant);

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len}");
        Self(
            ProgressBar::no_length()
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())),
            Instant::now(),
        )
    }

    pub fn report(&self, what: &str, done: usize, total: usize) {
        if self.1.elapsed() > PATIENCE {
            if self.0.is_finished() {
                self.0.reset();
            }
            self.0.update(|state| (state.set_len(total as u64), state.set_pos(done as u64)).1);
            self.0.set_message(what.to_owned());
        }
        if done == total {
            self.clear();
        }
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}

/// A reader that stops early, as `head` does, is no error.
pub fn print(text: &str) -> Result<ExitCode> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::io("write to", "standard output".as_ref())(error))
        }
        _ => Ok(ExitCode::SUCCESS),
    }
}

impl Options {
    pub fn root(&self) -> Result<Root> {
        self.root.as_deref().map_or_else(|| Root::around(".".as_ref()), Root::at)
    }
}

impl Session {
    pub fn open(options: Options) -> Result<Self> {
        let program =
            std::env::current_exe().map_err(Error::io("find", "this program".as_ref()))?;
        let worker = Worker { program, seconds: options.timeout, megabytes: options.memory };
        let root = options.root()?;
        let bounds = Bounds::allowing(root.clone(), &options.allow)?;
        let project = Project::open(root)?.with_worker(worker).with_screen(bounds.screen.clone());
        Ok(Self { project, bounds, options })
    }

    pub fn library(&self) -> Result<Library> {
        let library = self.project.library()?;
        library.problems().iter().for_each(|problem| tell("warning", problem));
        Ok(library)
    }

    pub fn now(&self) -> Result<Analysis> {
        self.update(self.library()?, Project::refresh)
    }

    pub fn update(
        &self,
        library: Library,
        how: fn(&Project, Library, Progress) -> Result<Analysis>,
    ) -> Result<Analysis> {
        let bar = Bar::new();
        let moment =
            how(&self.project, library, &|done, total| bar.report("indexing", done, total));
        bar.clear();
        if moment.as_ref().is_ok_and(Analysis::is_empty) {
            let root = self.project.root();
            let why = match crate::source::hidden_source(root, |name| {
                crate::lang::Language::of(name).is_some()
            }) {
                Some(file) => format!(
                    "those that it has, such as {file}, are skipped, or ignored here or by a \
                     folder above; `codalog status` lists the skipped, and `include` in {} takes \
                     the ignored",
                    crate::source::config::PATH
                ),
                None => "none is in a language that codalog reads".to_owned(),
            };
            tell(
                "warning",
                &format!("{} has no source files in the index: {why}", root.path().display()),
            );
        }
        let listener = move |what: &str, done, total| bar.report(what, done, total);
        Ok(moment?
            .since(&self.options.since)
            .watched_by(Default::default(), Some(std::sync::Arc::new(listener))))
    }

    /// Cuts a finished answer to `--limit`, and gives what must then be said of it.
    fn cut(&self, table: &mut Table) -> Option<String> {
        let total = table.rows.len();
        table.rows.truncate(self.options.limit.unwrap_or(total));
        match table.rows.len() {
            shown if shown < total => Some(format!("{shown} of {total} rows are shown")),
            _ => (total == 0 && self.options.format == Format::Table).then(|| "no rows".to_owned()),
        }
    }

    pub fn show(&self, mut table: Table) -> Result<ExitCode> {
        let note = self.cut(&mut table);
        let code = print(&self.options.format.table(&table)?);
        note.inspect(|note| tell("note", note));
        code
    }

    pub fn present(&self, moment: &Analysis, title: &str, mut report: Report) -> Result<ExitCode> {
        let note = self.cut(&mut report.table);
        let code = print(&self.options.format.report(moment, title, &report)?);
        note.into_iter().chain(report.notes()).for_each(|note| tell("note", &note));
        code
    }

    pub fn ask(
        &self,
        library: Library,
        query: &Query,
        values: &[String],
        explains: bool,
    ) -> Result<ExitCode> {
        let (arguments, is_built_in) = (query.arguments(values)?, library.is_built_in(query));
        let moment = self.update(library, Project::refresh)?;
        if explains {
            return print(&moment.explain(query, &arguments)?);
        }
        let mut report = moment.ask(query, &arguments)?;
        // Built-in queries give ids for other queries and programs, not for readers.
        if is_built_in && self.options.format == Format::Table && report.table.columns.len() > 1 {
            report.table.remove("id");
        }
        let has_findings = query.check == Some(Severity::Error) && !report.table.rows.is_empty();
        let code = self.present(
            &moment,
            format!("{} {}", query.origin(), values.join(" ")).trim(),
            report,
        )?;
        if query.check.is_some() {
            let failures = moment.blindness()?.failures;
            if !failures.is_empty() {
                return Err(Error::Argument(failures.join("\n")));
            }
        }
        Ok(if has_findings { FOUND_PROBLEMS.into() } else { code })
    }
}
