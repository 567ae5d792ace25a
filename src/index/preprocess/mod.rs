//! Gives each file of C, C++ and Fortran its view of the others, and loads its facts with that.
//!
//! The digest of the view is a part of the file's content. So a file whose view has changed is an
//! edited file to all that follows, and resolution need not know why.

mod program;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::Progress;
use super::difference::FileChange;
use super::load::{Loaded, Loader};
use super::manifest::{self, Content, Entry, Part};
use crate::error::Result;
use crate::extract::Facts;
use crate::extract::preprocess::{Outline, Setting, Syntax, View, WordKey};
use crate::resolve::digest;
use crate::source::{self, GapReason};
use crate::store::{Record, Snapshot};
use program::Program;

/// What the store keeps of a file that is preprocessed.
#[derive(Serialize, Deserialize)]
struct Stored {
    outline: Outline,
    view: View,
}

fn stored(snapshot: Option<&Snapshot>, path: &str) -> Result<Option<Stored>> {
    snapshot.map_or(Ok(None), |snapshot| manifest::load(snapshot, Part::Views, digest(path)))
}

fn record(path: &str, outline: &Outline, view: &View) -> Record {
    manifest::record(Part::Views, digest(path), &(outline, view))
}

fn is_preprocessed(content: Content) -> bool {
    content.language().and_then(Syntax::of).is_some()
}

/// Only an include can tell its language.
fn is_unread(content: Content) -> bool {
    matches!(content, Content::Gap { reason: GapReason::UnreadLanguage, .. })
}

pub struct Preprocessing<'a> {
    pub loader: &'a Loader<'a>,
    pub stored: Option<&'a Snapshot>,
    /// Those that have just been read have no view yet.
    pub entries: &'a [Entry],
    /// Their texts, by position.
    pub texts: FxHashMap<usize, String>,
    pub progress: Progress<'a>,
}

#[derive(Default)]
pub struct Outcome {
    /// By position, the entries whose content is now another.
    pub loaded: Vec<(usize, Loaded)>,
    pub records: Vec<Record>,
}

impl Preprocessing<'_> {
    /// There is no result if a file is no longer what the index has, and was not known to have changed.
    #[tracing::instrument(level = "debug", name = "preprocess", skip_all)]
    pub fn run(self, changes: &[FileChange], has_new_layout: bool) -> Result<Option<Outcome>> {
        let may_be_included = |it: &FileChange| is_unread(it.old) != is_unread(it.new);
        let is_rearranged = has_new_layout || changes.iter().any(may_be_included);
        let mut outcome = if !is_rearranged && let Some(outcome) = self.with_same_views()? {
            outcome
        } else if !self.entries.iter().any(|entry| is_preprocessed(entry.content)) {
            Outcome::default()
        } else if let Some(outcome) = self.with_new_views()? {
            outcome
        } else {
            return Ok(None);
        };
        let written: FxHashSet<_> = outcome.records.iter().map(|record| record.key).collect();
        let gone = changes.iter().filter(|it| is_preprocessed(it.old) && !is_preprocessed(it.new));
        let keys = gone.map(|change| manifest::key(Part::Views, digest(&change.path)));
        outcome.records.extend(
            keys.filter(|key| !written.contains(key)).map(|key| Record { key, value: None }),
        );
        Ok(Some(outcome))
    }

    /// Serves edits that touch no directive, and use no other macros that are expanded.
    fn with_same_views(&self) -> Result<Option<Outcome>> {
        let mut outcome = Outcome::default();
        let Some(snapshot) = self.stored.filter(|_| !self.texts.is_empty()) else {
            return Ok(Some(outcome));
        };
        let macros: Vec<WordKey> = manifest::load(snapshot, Part::Macros, 0)?.unwrap_or_default();
        let mut edited = Vec::new();
        for (&position, text) in &self.texts {
            let entry = &self.entries[position];
            let syntax = entry.content.language().and_then(Syntax::of);
            let outline = syntax.map(|syntax| Outline::of(text, syntax));
            match outline.zip(stored(self.stored, &entry.path)?) {
                Some((new, old)) if new.is_like(&old.outline, &macros) => {
                    outcome.records.push(record(&entry.path, &new, &old.view));
                    edited.push((position, text, old.view));
                }
                _ => return Ok(None),
            }
        }
        let load = |(position, text, view): &(usize, &String, View)| {
            let entry = &self.entries[*position];
            let content = entry.content.with_view(view);
            Ok((*position, self.loader.preprocessed(entry, content, text, Setting::View(view))?))
        };
        outcome.loaded = edited.par_iter().map(load).collect::<Result<_>>()?;
        Ok(outcome.loaded.iter().all(|(_, loaded)| loaded.facts.is_some()).then_some(outcome))
    }

    /// A file that cannot be parsed is no part of the program, so the others are then viewed again.
    fn with_new_views(&self) -> Result<Option<Outcome>> {
        let mut failed = FxHashMap::default();
        loop {
            let Some(program) = Program::read(self, &failed)? else { return Ok(None) };
            let Some(outcome) = program.load()? else { return Ok(None) };
            let known = failed.len();
            for (position, loaded) in outcome.loaded.iter().filter(|(_, it)| it.facts.is_none()) {
                if program.has(*position) {
                    failed.insert(*position, loaded.content);
                }
            }
            if failed.len() == known {
                return Ok(Some(outcome));
            }
        }
    }
}

/// Parses an indexed file again with its stored view, if it still has the text that was indexed.
pub fn recall(
    loader: &Loader,
    snapshot: Option<&Snapshot>,
    entry: &Entry,
) -> Result<Option<Arc<Facts>>> {
    let Some(Stored { view, .. }) = stored(snapshot, &entry.path)? else { return Ok(None) };
    let Ok((text, hash)) = source::read(&entry.real_path(loader.root)) else { return Ok(None) };
    let content = entry.content;
    if content.source_hash() != Some(hash) || content.with_view(&view) != content {
        return Ok(None);
    }
    let loaded = loader.preprocessed(entry, content, &text, Setting::View(&view))?;
    Ok(loaded.facts.filter(|facts| !facts.has_errors))
}

/// Loads another version of an indexed file as that one is seen, if it is preprocessed.
pub fn load_version(
    loader: &Loader,
    snapshot: &Snapshot,
    entry: &Entry,
    text: &str,
) -> Result<Option<Loaded>> {
    let Some(syntax) = entry.content.language().and_then(Syntax::of) else { return Ok(None) };
    let Some(Stored { outline, view }) = stored(Some(snapshot), &entry.path)? else {
        return Ok(None);
    };
    let content = entry.content.with_text(text);
    let loaded = match Outline::of(text, syntax).directives == outline.directives {
        true => loader.preprocessed(entry, content, text, Setting::View(&view)),
        false => loader.preprocessed(
            entry,
            content.with_view(&("like", &view)),
            text,
            Setting::Like(&view),
        ),
    };
    loaded.map(Some)
}
