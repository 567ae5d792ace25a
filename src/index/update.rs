//! One update of the store: read what has changed, resolve what that can affect, and write the rows.

use std::sync::Mutex;

use rayon::prelude::*;

use super::load::{Loaded, Loader};
use super::manifest::{Entry, Manifest, Revision, RulesDigest};
use super::manifests::{self, Consulted, ManifestReader};
use super::rows::Ids;
use super::{Fresh, Index, Progress, RuleRow, gaps, links, rows};
use crate::error::{Result, warn};
use crate::lang::Detector;
use crate::resolve::{Bucket, FileId, Program, Source, digest};
use crate::source::config::{self, Config};
use crate::source::{self, Before, Interest, Listing};
use crate::store::{Cache, Snapshot, Update, Writer};

impl Index {
    pub(super) fn update(
        &self,
        writer: Writer,
        old: Option<(Snapshot, Manifest)>,
        trusts_cache: bool,
        rules: &[RuleRow],
        progress: Progress,
    ) -> Result<(Fresh, Manifest)> {
        let (snapshot, old) = old.unzip();
        let config = Config::of(&self.root)?;
        let detector = Detector::new(&config)?;
        let Listing { files, watched, mut omissions } =
            self.list(&config, &detector, old.as_ref())?;
        let remembered =
            self.resident.as_ref().map(|resident| &resident.1).filter(|_| old.is_some());
        let cache = Cache::open(&self.facts_folder)?;
        let loader = Loader::new(&self.root, &detector, cache, trusts_cache, remembered);
        let alike = old.as_ref().filter(|old| old.languages == config.languages);
        let mut files = loader.survey(files, alike);
        let again = |entry: &Entry| manifests::consult(&self.root, &entry.path).0;
        let mut consulted: Vec<Entry> =
            old.iter().flat_map(|old| &old.consulted).map(again).collect();
        let listed_omissions = omissions.clone();
        let revision = |files: &[Loaded], consulted: &[Entry]| {
            let entries = files.iter().map(|file| &file.entry).chain(consulted);
            Revision::of(entries, &listed_omissions, &config)
        };

        let mut update = Update::default();
        if alike.is_none_or(|old| old.revision != revision(&files, &consulted)) {
            loader.complete(&mut files, progress)?;
            let preludes = loader.preludes(&files)?;
            let starts_anew = old.is_none() && !self.home.evict()?;
            let (saved, resolved) = rayon::join(
                || loader.save(&files, &preludes, old.as_ref(), starts_anew),
                || self.resolve(&files, &preludes, &config, snapshot.as_ref()),
            );
            let read;
            (update, read) = saved.and(resolved)?;
            consulted = read.unlisted;
            omissions.extend(read.omissions);
            update.blocks.push(gaps::of_omissions(&omissions));
        }
        let parsed = files.iter().filter(|file| file.is_new).count();
        let resolved = update.inputs.len();
        let revision = revision(&files, &consulted);
        let manifest = Manifest {
            revision,
            rules: RulesDigest::of(rules),
            entries: free_facts(files, old.is_none()),
            consulted,
            watched,
            languages: config.languages,
        };
        let old_entries = old.iter().flat_map(|old| &old.entries);
        let gone = old_entries.filter(|entry| manifest.find(&entry.path).is_none());
        update.removed = gone.map(|entry| entry.path.clone()).collect();
        update.blocks.extend(gaps::of_unindexed(&manifest, old.as_ref()));
        update.blocks.push(rows::of_rules(rules));
        update.manifest = manifest.encode();
        drop(snapshot);
        let snapshot = writer.write(&update, old.is_none())?;
        if old.is_none() {
            self.home.evict()?;
        }
        Ok((Fresh { snapshot, revision, parsed, resolved, quiet_since: None }, manifest))
    }

    fn list(
        &self,
        config: &Config,
        detector: &Detector,
        old: Option<&Manifest>,
    ) -> Result<Listing> {
        let before = old.map(|old| Before {
            files: old.entries.iter().map(|entry| &*entry.path).collect(),
            watched: &old.watched,
        });
        let interest = Interest {
            is_wanted: &|name| detector.is_relevant(name),
            is_source: &|name| detector.is_code(name),
        };
        source::walk(&self.root, config, interest, &before.unwrap_or_default())
    }

    /// The rows of each file whose inputs differ from what they were in `old`.
    fn resolve(
        &self,
        files: &[Loaded],
        preludes: &[Loaded],
        config: &Config,
        old: Option<&Snapshot>,
    ) -> Result<(Update, Consulted)> {
        let (sources, hashes): (Vec<Source>, Vec<_>) =
            files.iter().filter_map(Loaded::source).unzip();
        let preludes = Loaded::sources(preludes);
        let reader = ManifestReader::new(&self.root, files);
        let layout = reader.layout(&sources);
        let consulted = reader.finish(&layout);
        let mut program = Program::new(&sources, &preludes, layout)?;
        for (variable, class) in &config.types {
            program
                .declare_type(variable, class)
                .unwrap_or_else(|why| warn(&format!("{}: {why}", config::PATH)));
        }
        let ids = Ids::new(&sources, links::originals(files, &sources));
        let version = |file: usize| {
            let original = ids.original(FileId(file as u32)).map(|it| sources[it.0 as usize].path);
            digest((hashes[file].0, sources[file].language.index(), original))
        };
        let digests = program.digests(version, digest(&config.types), consulted.digest).0;
        let digests: Vec<u8> = digests.into_iter().flat_map(u64::to_le_bytes).collect();
        let differences = |old: &[u8]| {
            old.chunks(8).zip(digests.chunks(8)).map(|(old, new)| old != new).collect::<Vec<bool>>()
        };
        let is_changed = old.map(|old| old.digests(differences)).transpose()?.flatten();
        let stands = |inputs: &[u8]| {
            let mut buckets = inputs
                .as_chunks()
                .0
                .iter()
                .map(|&bucket| usize::from(Bucket::from_le_bytes(bucket)));
            is_changed.as_ref().is_some_and(|is_changed| !buckets.any(|bucket| is_changed[bucket]))
        };
        let is_due = |&file: &usize| {
            old.is_none_or(|old| !matches!(old.inputs(sources[file].path, stands), Ok(Some(true))))
        };
        let due: Vec<usize> = (0..sources.len()).filter(is_due).collect();
        let inputs = Mutex::new(Vec::new());
        let of_source = |position: usize| {
            let file = FileId(position as u32);
            let edges = links::own_edges(&program, &ids, file);
            let read = edges.inputs.iter().flat_map(|bucket| bucket.to_le_bytes()).collect();
            let path = sources[position].path.to_owned();
            inputs.lock().unwrap_or_else(std::sync::PoisonError::into_inner).push((path, read));
            rows::of_source(&sources, file, hashes[position], &edges, &ids)
        };
        let blocks = due.into_par_iter().with_max_len(1).map(of_source).collect();
        let mut inputs: Vec<(String, Vec<u8>)> = inputs.into_inner().unwrap_or_default();
        inputs.sort_unstable();
        Ok((Update { blocks, inputs, digests: Some(digests), ..Update::default() }, consulted))
    }
}

/// A first build needs the memory back, but an update need not wait while it is freed.
fn free_facts(files: Vec<Loaded>, is_first_build: bool) -> Vec<Entry> {
    let (entries, facts): (Vec<Entry>, Vec<_>) =
        files.into_iter().map(|file| (file.entry, file.facts)).unzip();
    if is_first_build {
        facts.into_par_iter().for_each(drop);
        // SAFETY: it only hands memory that is free back to the system.
        rayon::broadcast(|_| unsafe { libmimalloc_sys::mi_collect(true) });
    } else {
        std::thread::spawn(move || drop(facts));
    }
    entries
}
