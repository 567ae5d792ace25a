//! Gets the facts of each file: from the cache if its content has been seen, else by parsing it.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::Progress;
use super::examine::{self, Code, Examined};
use super::manifest::{Content, Entry, Manifest};
use crate::error::Result;
use crate::extract::{self, Facts, Failure};
use crate::lang::{Detector, FileKind, Language};
use crate::resolve::Source;
use crate::source::{self, ContentHash, Listed, Root, SkipReason, Stamp, path};
use crate::store::Cache;

pub struct Loaded {
    pub entry: Entry,
    pub facts: Option<Arc<Facts>>,
    /// The facts were not in the cache.
    pub is_new: bool,
    /// It may have changed since the last update.
    is_due: bool,
}

impl Loaded {
    /// A file of the manifest, without its facts so far.
    pub fn listed(entry: Entry) -> Self {
        Self { entry, facts: None, is_new: false, is_due: false }
    }

    pub fn sources(files: &[Self]) -> Vec<Source<'_>> {
        files.iter().filter_map(|file| Some(file.source()?.0)).collect()
    }

    pub fn source(&self) -> Option<(Source<'_>, ContentHash)> {
        let Content::Source { hash, .. } = self.entry.content else { return None };
        let (language, facts) = self.language().zip(self.facts.as_deref())?;
        Some((Source { path: &self.entry.path, language, facts }, hash))
    }

    fn language(&self) -> Option<&'static Language> {
        self.entry.content.language()
    }
}

fn cache_key(entry: &Entry) -> Option<blake3::Hash> {
    let Content::Source { hash, .. } = entry.content else { return None };
    let is_notebook = path::extension(&entry.path).eq_ignore_ascii_case("ipynb");
    let mut hasher = blake3::Hasher::new();
    hasher.update(&hash.0).update(&[u8::from(is_notebook)]);
    Some(hasher.update(entry.content.language()?.id().as_bytes()).finalize())
}

/// The first byte of a cached value says whether an edit made it. Such facts go with the next edit
/// of their file, so that the cache does not grow while someone types.
const IS_DRAFT: u8 = 1;

/// The facts of the last update, by their keys in the cache.
pub type Remembered = Mutex<rustc_hash::FxHashMap<blake3::Hash, Arc<Facts>>>;

pub struct Loader<'a> {
    remembered: Option<&'a Remembered>,
    root: &'a Root,
    detector: &'a Detector,
    cache: Cache,
    trusts_cache: bool,
}

impl<'a> Loader<'a> {
    pub fn new(
        root: &'a Root,
        detector: &'a Detector,
        cache: Cache,
        trusts_cache: bool,
        remembered: Option<&'a Remembered>,
    ) -> Self {
        Self { remembered, root, detector, cache, trusts_cache }
    }

    /// Finds out what is in the files that may have changed since `old`, and parses nothing. Without
    /// an `old`, every file is left to `complete`, so that it is read only once.
    pub fn survey(&self, listed: Vec<Listed>, old: Option<&Manifest>) -> Vec<Loaded> {
        let survey = |Listed { path, stamp, target }| {
            let known = old.and_then(|old| old.find(&path));
            let known = known.filter(|old| old.stamp.vouches_for(stamp) && old.target == target);
            let content = known.map_or(Content::Inert, |old| old.content);
            let mut file = Loaded::listed(Entry { path, stamp, target, content });
            file.is_due = known.is_none();
            if file.is_due && old.is_some() {
                file.entry.content =
                    Examined::of_file(self.root, self.detector, &file.entry).content;
            }
            file
        };
        listed.into_par_iter().map(survey).collect()
    }

    /// Gives every file its facts. The cache is read while the changed files are parsed.
    pub fn complete(&self, files: &mut [Loaded], progress: Progress) -> Result<()> {
        let lacking = files.iter_mut().filter(|file| file.facts.is_none());
        let (mut due, known): (Vec<&mut Loaded>, Vec<_>) = lacking.partition(|file| file.is_due);
        // The largest go first, so that no core is left alone with one at the end.
        due.sort_by_key(|file| Reverse(file.entry.stamp.size()));
        // Before them goes one of each language, so that no core waits while another compiles queries.
        let mut seen = rustc_hash::FxHashSet::default();
        due.sort_by_cached_key(|file| {
            !seen.insert(Language::of(&file.entry.path).map(Language::index))
        });
        let (done, total) = (AtomicUsize::new(0), due.len());
        let parse = |file| {
            self.read(file).inspect(|()| progress(1 + done.fetch_add(1, Ordering::Relaxed), total))
        };
        let recall = |file: &mut Loaded| {
            file.facts = self.cached(file)?;
            if file.facts.is_none() && file.language().is_some() { self.read(file) } else { Ok(()) }
        };
        let (parsed, recalled) = rayon::join(
            || due.into_iter().par_bridge().try_for_each(parse),
            || known.into_par_iter().try_for_each(recall),
        );
        parsed.and(recalled)
    }

    /// The descriptions of the standard libraries that `files` may use.
    pub fn preludes(&self, files: &[Loaded]) -> Result<Vec<Loaded>> {
        let is_used = |language: &&Language| {
            files.iter().any(|file| file.language().is_some_and(|l| l.family == language.family))
        };
        let used = Language::all().iter().filter(is_used);
        let mut preludes: Vec<_> = used.flat_map(Language::preludes).collect();
        preludes.sort_by_key(|&(language, text)| (language.index(), text));
        preludes.dedup_by_key(|&mut (language, text)| (language.index(), text));
        preludes
            .into_par_iter()
            .map(|(language, text)| self.text_as(FileKind::Source(language), "", text))
            .collect()
    }

    /// A file that need not be on disk.
    pub fn text(&self, path: &str, text: &str) -> Result<Loaded> {
        let start = || text.lines().next().map(str::to_owned);
        self.text_as(self.detector.kind(path, start), path, text)
    }

    fn text_as(&self, kind: FileKind, path: &str, text: &str) -> Result<Loaded> {
        let hash = ContentHash(blake3::hash(text.as_bytes()).into());
        let Examined { content, code } = Examined::of_text(kind, text.to_owned(), hash);
        let entry = Entry { path: path.to_owned(), stamp: Stamp::Absent, target: None, content };
        let mut file = Loaded::listed(entry);
        self.parse(&mut file, code)?;
        Ok(file)
    }

    /// With `starts_anew`, the facts of other projects and versions go.
    pub fn save(
        &self,
        files: &[Loaded],
        preludes: &[Loaded],
        old: Option<&Manifest>,
        starts_anew: bool,
    ) -> Result<()> {
        let keyed = files
            .iter()
            .chain(preludes)
            .filter_map(|file| Some((cache_key(&file.entry)?, file.facts.as_ref()?, file)));
        let keyed: Vec<_> = keyed.collect();
        let current: rustc_hash::FxHashMap<_, _> =
            keyed.iter().map(|&(key, facts, _)| (key, facts.clone())).collect();
        let mut spent = Vec::new();
        for key in old.iter().flat_map(|old| &old.entries).filter_map(cache_key) {
            if !current.contains_key(&key)
                && self.cache.get(&key, |bytes| bytes.first().copied())? == Some(IS_DRAFT)
            {
                spent.push((key, None));
            }
        }
        let encoded =
            |facts: &Facts| postcard::to_extend(facts, vec![u8::from(old.is_some())]).ok();
        let new = keyed
            .iter()
            .filter(|(.., file)| file.is_new || starts_anew)
            .map(|(key, facts, _)| (*key, encoded(facts)));
        self.cache.put(spent.into_iter().chain(new), starts_anew)?;
        self.remembered.into_iter().zip([current]).for_each(|(kept, current)| {
            *kept.lock().unwrap_or_else(PoisonError::into_inner) = current
        });
        Ok(())
    }

    fn cached(&self, file: &Loaded) -> Result<Option<Arc<Facts>>> {
        let Some(key) = cache_key(&file.entry).filter(|_| self.trusts_cache) else {
            return Ok(None);
        };
        match self
            .remembered
            .and_then(|kept| kept.lock().unwrap_or_else(PoisonError::into_inner).get(&key).cloned())
        {
            Some(facts) => Ok(Some(facts)),
            None => self
                .cache
                .get(&key, |bytes| postcard::from_bytes(bytes.get(1..)?).ok().map(Arc::new)),
        }
    }

    fn read(&self, file: &mut Loaded) -> Result<()> {
        let Examined { content, code } = Examined::of_file(self.root, self.detector, &file.entry);
        file.entry.content = content;
        self.parse(file, code)
    }

    fn parse(&self, file: &mut Loaded, code: Option<Code>) -> Result<()> {
        let Some((language, code)) = file.language().zip(code) else { return Ok(()) };
        file.facts = self.cached(file)?;
        if file.facts.is_some() {
            return Ok(());
        }
        let (extracted, text) = match &code {
            Code::Plain(text) => (extract::extract(language, text), text.as_str()),
            Code::Notebook(notebook) => (notebook.facts(language), ""),
        };
        let reason = match extracted {
            Ok(facts) => {
                let has_invalid_bytes = text.contains(char::REPLACEMENT_CHARACTER)
                    && source::has_invalid_bytes(&file.entry.real_path(self.root));
                file.facts = Some(Arc::new(Facts { has_invalid_bytes, ..facts }));
                file.is_new = true;
                return Ok(());
            }
            Err(Failure::TimedOut) => SkipReason::TimedOut,
            Err(Failure::TooDeep) => SkipReason::TooDeep,
            Err(Failure::Language(error)) => return Err(error),
        };
        file.entry.content = examine::skipped(language, reason, text.lines().count() as u32);
        Ok(())
    }
}
