//! One update of the store: read what has changed, resolve what that can affect, and write the rows.

use std::sync::Arc;
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::difference::{Baseline, Difference, FileChange};
use super::ids::Ids;
use super::load::{Caching, Loaded, Loader};
use super::manifest::{Content, Entry, Manifest, Settings, Unsaved};
use super::preprocess::Preprocessing;
use super::survey::{Restamped, Survey};
use super::tree::Tree;
use super::{Fresh, Index, Progress, RuleRow, State, flow, gaps, rows};
use crate::error::{Error, Result, warn};
use crate::extract::Facts;
use crate::lang::Detector;
use crate::resolve::{Edges, FileId, FileKey, Files};
use crate::source::config::{self, Config};
use crate::source::{self, Before, Interest, Listed, Observations, Root};
use crate::store::{self, Cache, Record, Snapshot, Writer};

/// What every update is told.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub rules: &'a [RuleRow],
    pub progress: Progress<'a>,
}

/// A store that can be built on.
pub struct Base {
    pub snapshot: Snapshot,
    pub state: State,
    pub survey: Survey,
}

/// An update that is ready to be written.
struct Prepared {
    state: State,
    writes: store::Update,
    parsed: usize,
    resolved: usize,
}

impl Index {
    pub(super) fn update(
        &self,
        writer: Writer,
        base: Base,
        request: Request,
    ) -> Result<(Fresh, State)> {
        let now = SystemTime::now();
        let config = Config::of(&self.root)?;
        if base.state.manifest.context.settings == Settings::of(&config)
            && let Some(prepared) =
                self.prepare(&config, now, Some(base), Caching::Edit, request)?
        {
            return prepared.write(writer, false);
        }
        self.build(writer, Caching::Build, request)
    }

    /// Makes the store anew.
    pub(super) fn build(
        &self,
        writer: Writer,
        mut caching: Caching,
        request: Request,
    ) -> Result<(Fresh, State)> {
        if !self.home.evict()? && caching == Caching::Build {
            caching = Caching::BuildAlone;
        }
        let now = SystemTime::now();
        let prepared = self.prepare(&Config::of(&self.root)?, now, None, caching, request)?;
        // All the project's facts are at hand, so only a prelude's can be lacking.
        let lost = || Error::Language("a prelude cannot be parsed".to_owned());
        let mut prepared = prepared.ok_or_else(lost)?;
        release(prepared.state.files.take());
        let written = prepared.write(writer, true)?;
        self.home.evict()?;
        Ok(written)
    }

    /// There is no result if it needs facts that have been lost, or the checkouts are others.
    fn prepare(
        &self,
        config: &Config,
        now: SystemTime,
        base: Option<Base>,
        caching: Caching,
        request: Request,
    ) -> Result<Option<Prepared>> {
        let detector = Detector::new(config)?;
        let loader = Loader::new(&self.root, &detector, Cache::open(&self.facts_folder)?, caching);
        let (stored, state, survey) = match base {
            Some(Base { snapshot, state, survey }) => (Some(snapshot), state, survey),
            None => (None, State::default(), Survey::Relist),
        };
        let mut update = Update::new(&loader, stored, state);
        let checkouts = update.state.manifest.context.checkouts.clone();
        match survey {
            Survey::Restamped(restamped) => update.restamp(restamped),
            Survey::Relist => update.relist(&self.root, config, &detector, now)?,
        }
        // Any name may mean something else then.
        if update.stored.is_some() && checkouts != update.state.manifest.context.checkouts {
            return Ok(None);
        }
        let Some(difference) = update.read(request.progress)? else { return Ok(None) };
        if !difference.is_empty() && !update.resolve(&difference)? {
            return Ok(None);
        }
        Ok(Some(update.finish(&difference, request.rules)))
    }
}

impl Prepared {
    #[tracing::instrument(level = "debug", skip_all, fields(blocks = self.writes.blocks.len(), records = self.writes.records.len()))]
    fn write(self, writer: Writer, starts_anew: bool) -> Result<(Fresh, State)> {
        let Self { state, writes, parsed, resolved } = self;
        let snapshot = writer.write(writes, starts_anew)?;
        let revision = state.manifest.summary.head.revision;
        Ok((Fresh { snapshot, revision, parsed, resolved, quiet_since: None }, state))
    }
}

/// A first build has loaded every file, and needs that memory for writing.
fn release(files: Option<Files>) {
    if let Some(files) = files {
        files.unload();
    }
    // SAFETY: it only hands memory that is free back to the system.
    rayon::broadcast(|_| unsafe { libmimalloc_sys::mi_collect(true) });
}

struct Update<'a> {
    loader: &'a Loader<'a>,
    stored: Option<Snapshot>,
    state: State,
    baseline: Baseline,
    /// The positions of the entries that must be read.
    due: Vec<usize>,
    gone: Vec<Entry>,
    /// The facts of the entries that have changed, by position.
    facts: Vec<(usize, Arc<Facts>)>,
    unsaved: Unsaved,
    writes: store::Update,
    parsed: usize,
    resolved: usize,
}

impl<'a> Update<'a> {
    fn new(loader: &'a Loader<'a>, stored: Option<Snapshot>, state: State) -> Self {
        Self {
            loader,
            stored,
            baseline: Baseline::of(&state.manifest.entries),
            state,
            due: Vec::new(),
            gone: Vec::new(),
            facts: Vec::new(),
            unsaved: Unsaved::All,
            writes: store::Update::default(),
            parsed: 0,
            resolved: 0,
        }
    }

    fn restamp(&mut self, Restamped { entries, folders }: Restamped) {
        let manifest = &mut self.state.manifest;
        for &(position, stamp) in &entries {
            manifest.entries[position].stamp = stamp;
            self.due.push(position);
        }
        for &(position, stamp) in &folders {
            manifest.watched[position].stamp = stamp;
        }
        let watched = folders.into_iter().map(|(position, _)| position).collect();
        self.unsaved = Unsaved::Items { entries: self.due.clone(), watched };
    }

    /// Lists the files anew. One that was known keeps its content until it is read.
    #[tracing::instrument(level = "debug", skip_all)]
    fn relist(
        &mut self,
        root: &Root,
        config: &Config,
        detector: &Detector,
        now: SystemTime,
    ) -> Result<()> {
        let manifest = &mut self.state.manifest;
        let interest = Interest {
            is_wanted: &|name| detector.is_relevant(name),
            is_source: &|name| detector.is_code(name),
        };
        let files = manifest.entries.iter().map(|entry| entry.path.as_str()).collect();
        let before = Before { files, watched: &manifest.watched };
        let listing = source::walk(root, config, interest, &before, now)?;

        let mut old = std::mem::take(&mut manifest.entries).into_iter().peekable();
        let mut entries = Vec::with_capacity(listing.files.len());
        for Listed { path, stamp, target } in listing.files {
            self.gone.extend(std::iter::from_fn(|| old.next_if(|old| old.path < path)));
            let known = old.next_if(|old| old.path == path);
            if !known.as_ref().is_some_and(|it| it.stamp.vouches_for(stamp) && it.target == target)
            {
                self.due.push(entries.len());
            }
            let content = known.map_or(Content::Inert, |known| known.content);
            entries.push(Entry { path, stamp, target, content });
        }
        self.gone.extend(old);
        manifest.set_entries(entries);
        manifest.watched = listing.watched;
        manifest.context.omissions = listing.omissions;
        manifest.context.checkouts = listing.checkouts;
        manifest.context.settings = Settings::of(config);
        Ok(())
    }

    /// There is no result if what the index has of a file has been lost.
    #[tracing::instrument(level = "debug", skip_all, fields(files = self.due.len()))]
    fn read(&mut self, progress: Progress) -> Result<Option<Difference>> {
        let removal =
            |it: Entry| FileChange { path: it.path, old: it.content, new: Content::Inert };
        let gone = self.gone.drain(..).filter(|entry| entry.content != Content::Inert);
        let mut files: Vec<FileChange> = gone.map(removal).collect();
        let due = std::mem::take(&mut self.due);
        let mut texts = FxHashMap::default();
        for (position, mut loaded) in
            self.loader.read_changed(&self.state.manifest.entries, due, progress)?
        {
            texts.extend(loaded.text.take().map(|text| (position, text)));
            files.push(self.take_in(position, loaded));
        }

        let Manifest { entries, context, .. } = &self.state.manifest;
        let is_outdated = self.stored.is_none() || !context.consulted.is_current(self.loader.root);
        let has_new_layout =
            is_outdated || files.iter().any(|it| it.alters_layout(&context.consulted));
        let preprocessing = Preprocessing {
            loader: self.loader,
            stored: self.stored.as_ref(),
            entries,
            texts,
            progress,
        };
        let Some(outcome) = preprocessing.run(&files, has_new_layout)? else { return Ok(None) };
        self.writes.records = outcome.records;
        for (position, loaded) in outcome.loaded {
            files.push(self.take_in(position, loaded));
            if let Unsaved::Items { entries, .. } = &mut self.unsaved {
                entries.push(position);
            }
        }

        let Manifest { entries, context, .. } = &self.state.manifest;
        let files = FileChange::joined(files);
        let mut difference = Difference::new(&self.baseline, entries, files, &context.consulted);
        difference.has_new_layout |= is_outdated;
        let libraries = &mut self.state.manifest.context.libraries;
        if !libraries.confirm() {
            // Each job that has looked at them runs again, and sees anew what it needs.
            *libraries = Observations::default();
            difference.has_new_libraries = true;
            self.unsaved = Unsaved::All;
        }
        Ok(Some(difference))
    }

    fn take_in(&mut self, position: usize, loaded: Loaded) -> FileChange {
        let manifest = &mut self.state.manifest;
        let Entry { path, content, .. } = &manifest.entries[position];
        let change = FileChange { path: path.clone(), old: *content, new: loaded.content };
        manifest.set_content(position, loaded.content);
        self.facts.extend(loaded.facts.map(|facts| (position, facts)));
        self.parsed += usize::from(loaded.is_parsed);
        change
    }

    /// Makes the rows of each file whose edges may have changed. It fails if facts have been lost.
    #[tracing::instrument(level = "debug", skip_all, fields(changed = difference.files.len()))]
    fn resolve(&mut self, difference: &Difference) -> Result<bool> {
        let Manifest { entries, context, .. } = &mut self.state.manifest;
        let entries = &**entries;
        let at_hand = self.facts.drain(..).map(|(at, facts)| (entries[at].path.as_str(), facts));
        let tree = Tree::on_disk(self.loader, self.stored.as_ref(), entries, at_hand.collect());
        let is_outdated = difference.has_new_layout || difference.has_new_libraries;
        let kept = self.state.files.take().filter(|_| !is_outdated);
        let files = self.state.files.insert(kept.unwrap_or_else(|| tree.files(context)));
        for change in &difference.files {
            files.forget(FileKey::of(&change.path));
        }
        if difference.has_new_layout {
            context.consulted = tree.consult(files);
            self.unsaved = Unsaved::All;
        }

        let changes = difference.changes(files, self.loader)?;
        let former = difference.files.iter().map(|change| (change.path.as_str(), change.old));
        let rows = |ids: &Ids, file: FileId, edges: Edges| {
            (rows::of_source(entries, ids, file, &edges), flow::records(ids, file, edges.flow))
        };
        let (saved, resolved) = rayon::join(
            || self.loader.save(former, entries),
            || tree.resolve(files, &changes, rows),
        );
        saved.and_then(|()| self.loader.save_rest())?;
        let Some(resolved) = resolved? else { return Ok(false) };

        if context.libraries.merge(files.take_observations()) {
            self.unsaved = Unsaved::All;
        }
        self.state.manifest.add_library_change(resolved.library_change);
        for why in resolved.unusable_types {
            warn(&format!("{}: {why}", config::PATH));
        }
        self.resolved = resolved.results.len();
        let records = resolved.records.into_iter();
        let records = records.map(|it| Record { key: it.key.to_bytes(), value: it.value });
        self.writes.records.extend(records);
        for (block, records) in resolved.results {
            self.writes.blocks.push(block);
            self.writes.records.extend(records);
        }
        Ok(true)
    }

    fn finish(self, difference: &Difference, rules: &[RuleRow]) -> Prepared {
        let Self { mut state, mut writes, unsaved, parsed, resolved, .. } = self;
        let manifest = &mut state.manifest;
        for FileChange { path, old, new } in &difference.files {
            if old.language().is_some() && new.language().is_none() {
                writes.records.extend(flow::removal(path));
            }
            match new {
                Content::Source { .. } => {}
                Content::Inert | Content::Manifest(_) => writes.removed.push(path.clone()),
                _ => writes.blocks.push(gaps::of_unindexed(path, *new)),
            }
        }
        if matches!(unsaved, Unsaved::All) {
            let context = &manifest.context;
            let omissions = context.omissions.iter().chain(&context.consulted.omissions);
            writes.blocks.push(gaps::of_omissions(omissions));
            writes.blocks.push(rows::of_checkouts(&context.checkouts));
        }
        if !manifest.summary.head.has_rules(rules) {
            writes.blocks.push(rows::of_rules(rules));
        }
        writes.records.extend(manifest.save(rules, unsaved));
        Prepared { state, writes, parsed, resolved }
    }
}
