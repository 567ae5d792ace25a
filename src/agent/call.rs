//! One call of a tool: who asks, what it may reach, and what it has shown.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use serde_json::Value;

use super::{Group, Toolbox};
use crate::agent::workflow::Shown;
use crate::analysis::{Analysis, Listener, Project};
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::lang::{Detector, Language};
use crate::query::naming;
use crate::source::config::Config;
use crate::source::{self, Bounds, Opened, Place, Redaction, Redactions, path};

#[derive(Default, Clone)]
pub struct Caller {
    /// Tells the clients of one server apart.
    pub client: String,
    /// No other call to the same server has it.
    pub number: u64,
    pub cancel: Cancel,
    pub progress: Option<Listener>,
}

pub struct Call<'a> {
    pub toolbox: &'a Toolbox,
    /// The toolbox's own, or that of another worktree.
    project: Project,
    pub bounds: &'a Bounds,
    pub caller: &'a Caller,
    /// The workflow session that it names.
    pub session: Option<String>,
    pub(super) shown: RefCell<Shown>,
    /// The credentials that the answer leaves out.
    pub(super) redactions: RefCell<Redactions>,
    analysis: OnceCell<Rc<Analysis>>,
}

/// The language of a file that has this text, as the index would tell it.
pub fn language_of(place: &Place, text: &str) -> Result<Option<&'static Language>> {
    Ok(Detector::new(&Config::of(&place.home)?)?.language(&place.relative, text))
}

impl Caller {
    pub fn report(&self, what: &str, done: usize, total: usize) {
        if let Some(listener) = &self.progress {
            listener(what, done, total);
        }
    }
}

impl<'a> Call<'a> {
    pub fn new(toolbox: &'a Toolbox, caller: &'a Caller, session: Option<String>) -> Self {
        Self {
            toolbox,
            project: toolbox.project.clone(),
            bounds: &toolbox.bounds,
            caller,
            session,
            shown: RefCell::default(),
            redactions: RefCell::default(),
            analysis: OnceCell::new(),
        }
    }

    pub(super) fn about(self, project: Project) -> Self {
        Self { project, ..self }
    }

    /// One file, as far as it may be shown.
    pub fn read(&self, path: &str) -> Result<Opened> {
        let file = self.bounds.read(path)?;
        self.redacts(&file.place.shown(), file.redaction);
        Ok(file)
    }

    /// Drops the files that are credentials by their own names or those that they link to.
    pub fn leave_out_credentials(&self, place: &Place, files: &mut Vec<String>) {
        files.retain(|file| {
            let redaction = self.bounds.screen.redaction(&place.home, file, &[]);
            self.redacts(&place.spell(file), redaction);
            redaction.is_none()
        });
    }

    /// Notes what the answer leaves out of a file, if anything.
    pub fn redacts(&self, file: &str, redaction: Option<Redaction>) {
        self.redactions.borrow_mut().add(file, redaction);
    }

    /// Notes what a search of `place` has left out.
    pub fn omits(&self, place: &Place, redactions: &Redactions) {
        for (redaction, file) in redactions.iter() {
            self.redacts(&place.spell(file), Some(redaction));
        }
    }

    /// The project as it is on disk. One call sees one state of it.
    pub fn now(&self) -> Result<Rc<Analysis>> {
        if let Some(analysis) = self.analysis.get() {
            return Ok(analysis.clone());
        }
        let analysis = Rc::new(self.refresh(&self.project)?);
        Ok(self.analysis.get_or_init(|| analysis).clone())
    }

    /// The same, with changes counted from a git ref.
    pub fn now_since(&self, git_ref: Option<&str>) -> Result<Rc<Analysis>> {
        match git_ref {
            Some(git_ref) => Ok(Rc::new(self.refresh(&self.project)?.since(git_ref))),
            None => self.now(),
        }
    }

    /// Whether the index could answer without parsing, if it was asked.
    pub fn cache_measures(&self) -> Vec<(&'static str, Value)> {
        let Some(analysis) = self.analysis.get() else { return Vec::new() };
        let is_hit = analysis.parsed() == 0;
        let tier = if is_hit { "l2_disk" } else { "miss" };
        vec![("cache_hit", is_hit.into()), ("cache_tier", tier.into())]
    }

    /// An allowed folder outside the root has an index of its own.
    pub fn now_at(&self, place: &Place) -> Result<Rc<Analysis>> {
        let (reader, reads_any) = match self.toolbox.offers(Group::Structure) {
            true => ("analyze_file", "analyze_file reads any file"),
            false => ("search_text", "search_text reads any file that it is given"),
        };
        if self.bounds.is_lone_file(&place.path) {
            return Err(Error::Argument(format!(
                "only the file {} is allowed, so it has no index\n\
                 help: {reader} reads it, and --allow with its folder gives that an index",
                place.shown()
            )));
        }
        if place.path.is_file() && place.home.holds_credentials(&place.relative) {
            return Err(Error::Argument(format!(
                "{} holds credentials, so it is left out of the index\n\
                 help: {reader} reads it, if the user starts codalog with --allow PATH",
                place.shown()
            )));
        }
        let analysis = if place.is_in_root {
            self.now()?
        } else {
            Rc::new(self.refresh(&self.toolbox.project.at(place.home.clone()))?)
        };
        if has_only_unindexed_code(&analysis, place)? {
            return Err(Error::Argument(format!(
                "{} is ignored, hidden or skipped, so the index does not hold it\n\
                 help: {reads_any}, and `include` in {} adds to the index",
                place.shown(),
                source::config::PATH
            )));
        }
        Ok(analysis)
    }

    fn refresh(&self, project: &Project) -> Result<Analysis> {
        let caller = self.caller;
        let progress = |done, total| caller.report("indexing", done, total);
        let analysis = project.refresh_unless(&caller.cancel, project.library()?, &progress)?;
        caller.cancel.check()?;
        Ok(analysis.watched_by(caller.cancel.clone(), caller.progress.clone()))
    }

    /// Notes that the answer has a hit in this file, so that a workflow session may claim it.
    pub fn shows(&self, file: &str) {
        let mut shown = self.shown.borrow_mut();
        shown.hits += 1;
        shown.files.insert(file.to_owned());
    }

    pub fn shows_definition(&self, name: &str) {
        self.shown.borrow_mut().defined.insert(name.to_owned());
    }

    /// Notes a symbol that was found by meaning alone, as `path:qualified`.
    pub fn suggests(&self, label: String) {
        self.shown.borrow_mut().suggested.insert(label);
    }

    pub fn shows_uses(&self, name: &str) {
        self.shown.borrow_mut().used.insert(name.to_owned());
    }
}

fn has_only_unindexed_code(analysis: &Analysis, place: &Place) -> Result<bool> {
    let start =
        if place.path.is_dir() { path::prefix(&place.relative) } else { place.relative.clone() };
    if naming::is_prefix(analysis.snapshot(), &start)? {
        return Ok(false);
    }
    let files = source::files(place)?;
    Ok(files.iter().any(|file| Language::of(file).is_some() && !place.home.holds_credentials(file)))
}
