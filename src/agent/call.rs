//! One call of a tool: who asks, what it may reach, and what it has shown.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::Toolbox;
use crate::agent::workflow::Shown;
use crate::analysis::{Analysis, Cancel, Listener};
use crate::error::{Error, Result};
use crate::lang::{Detector, Language};
use crate::query::naming;
use crate::source::config::Config;
use crate::source::{self, Bounds, Opened, Place, Redactions, path};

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
    pub bounds: &'a Bounds,
    pub caller: &'a Caller,
    /// The workflow session that it names.
    pub session: Option<String>,
    pub(super) shown: RefCell<Shown>,
    /// The credentials that the answer leaves out.
    pub(super) redactions: RefCell<Redactions>,
    moment: OnceCell<Rc<Analysis>>,
}

/// The language of a file that has this text, as the index would tell it.
pub fn language_of(place: &Place, text: &str) -> Result<Option<&'static Language>> {
    Ok(Detector::new(&Config::of(&place.home)?)?.language(&place.relative, text))
}

impl Caller {
    pub fn report(&self, what: &str, done: usize, total: usize) {
        self.progress.iter().for_each(|listener| listener(what, done, total));
    }
}

impl<'a> Call<'a> {
    pub fn new(toolbox: &'a Toolbox, caller: &'a Caller, session: Option<String>) -> Self {
        Self {
            toolbox,
            bounds: &toolbox.bounds,
            caller,
            session,
            shown: RefCell::default(),
            redactions: RefCell::default(),
            moment: OnceCell::new(),
        }
    }

    /// One file, as far as it may be shown.
    pub fn read(&self, path: &str) -> Result<Opened> {
        let file = self.bounds.read(path)?;
        self.redactions.borrow_mut().add(&file.place.shown(), file.redaction);
        Ok(file)
    }

    /// Drops the files that are credentials by their own names or those that they link to.
    pub fn leave_out_credentials(&self, place: &Place, files: &mut Vec<String>) {
        files.retain(|file| {
            let redaction = self.bounds.screen.redaction(&place.home, file, &[]);
            self.redactions.borrow_mut().add(&place.spell(file), redaction);
            redaction.is_none()
        });
    }

    /// Notes what a search of `place` has left out.
    pub fn omits(&self, place: &Place, redactions: &Redactions) {
        for (redaction, file) in redactions.iter() {
            self.redactions.borrow_mut().add(&place.spell(file), Some(redaction));
        }
    }

    /// The project as it is on disk. One call sees one state of it.
    pub fn now(&self) -> Result<Rc<Analysis>> {
        if let Some(moment) = self.moment.get() {
            return Ok(moment.clone());
        }
        let moment = Rc::new(self.refresh(&self.toolbox.project)?);
        Ok(self.moment.get_or_init(|| moment).clone())
    }

    /// The same, with changes counted from a git ref.
    pub fn now_since(&self, git_ref: Option<&str>) -> Result<Rc<Analysis>> {
        match git_ref {
            Some(git_ref) => Ok(Rc::new(self.refresh(&self.toolbox.project)?.since(git_ref))),
            None => self.now(),
        }
    }

    /// Whether the index could answer without parsing, if it was asked.
    pub fn cache_measures(&self) -> impl Iterator<Item = (&'static str, serde_json::Value)> {
        let is_hit = self.moment.get().map(|moment| moment.parsed() == 0).into_iter();
        is_hit.flat_map(|is_hit| {
            [
                ("cache_hit", is_hit.into()),
                ("cache_tier", if is_hit { "l2_disk" } else { "miss" }.into()),
            ]
        })
    }

    /// An allowed folder outside the root has an index of its own.
    pub fn now_at(&self, place: &Place) -> Result<Rc<Analysis>> {
        if self.bounds.is_lone_file(&place.path) {
            return Err(Error::Argument(format!(
                "only the file {} is allowed, so it has no index\n\
                 help: analyze_file reads it, and --allow with its folder gives that an index",
                place.shown()
            )));
        }
        if place.path.is_file() && source::is_credential(&place.relative) {
            return Err(Error::Argument(format!(
                "{} holds credentials, so it is left out of the index\n\
                 help: analyze_file reads it, if the user starts codalog with --allow PATH",
                place.shown()
            )));
        }
        let moment = match place.is_in_root {
            true => self.now()?,
            false => Rc::new(self.refresh(&self.toolbox.project.at(place.home.clone()))?),
        };
        let start = if place.path.is_dir() {
            path::prefix(&place.relative)
        } else {
            place.relative.clone()
        };
        if !naming::is_prefix(moment.snapshot(), &start)?
            && source::files(place)?
                .iter()
                .any(|file| Language::of(file).is_some() && !source::is_credential(file))
        {
            return Err(Error::Argument(format!(
                "{} is ignored, hidden or skipped, so the index does not hold it\n\
                 help: analyze_file reads any file, and `include` in {} adds to the index",
                place.shown(),
                source::config::PATH
            )));
        }
        Ok(moment)
    }

    fn refresh(&self, project: &crate::analysis::Project) -> Result<Analysis> {
        let caller = self.caller;
        let moment = project
            .refresh(project.library()?, &|done, total| caller.report("indexing", done, total))?;
        caller.cancel.check()?;
        Ok(moment.watched_by(caller.cancel.clone(), caller.progress.clone()))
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

    pub fn shows_uses(&self, name: &str) {
        self.shown.borrow_mut().used.insert(name.to_owned());
    }
}
