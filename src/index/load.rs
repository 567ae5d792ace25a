//! Gets the facts of a file: from the cache if its content has been seen, else by parsing it.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Progress;
use super::examine::{self, Code, Examined};
use super::manifest::{Content, Entry};
use crate::error::Result;
use crate::extract::preprocess::Setting;
use crate::extract::{self, Facts, Failure};
use crate::lang::{Detector, FileKind, Language};
use crate::source::{self, ContentHash, Root, SkipReason, Stamp, path};
use crate::store::Cache;

/// What a file has been found to hold.
pub struct Loaded {
    pub content: Content,
    pub facts: Option<Arc<Facts>>,
    /// The facts were not in the cache.
    pub is_parsed: bool,
    /// It is there in place of the facts, if those wait for the preprocessor.
    pub text: Option<String>,
}

impl Loaded {
    pub fn without_facts(content: Content) -> Self {
        Self { content, facts: None, is_parsed: false, text: None }
    }
}

/// How a loader uses the cache.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caching {
    /// What it parses is a draft, which goes with the next edit of its file. So the cache does not
    /// grow while someone types.
    Edit,
    Build,
    /// The cache is over its size, so the facts of other projects and versions go.
    BuildAlone,
    /// Nothing that is cached is trusted.
    Rebuild,
}

pub struct Loader<'a> {
    pub root: &'a Root,
    detector: &'a Detector,
    cache: Cache,
    caching: Caching,
    unsaved: Mutex<Vec<(blake3::Hash, Arc<Facts>)>>,
}

type Extracted = std::result::Result<Facts, Failure>;

/// The first byte of a cached value, if it is a draft.
const IS_DRAFT: u8 = 1;

fn cache_key(file: &str, content: Content) -> Option<blake3::Hash> {
    let Content::Source { hash, view, .. } = content else { return None };
    let is_notebook = path::extension(file).eq_ignore_ascii_case("ipynb");
    let mut hasher = blake3::Hasher::new();
    hasher.update(&hash.0).update(&view.to_le_bytes()).update(&[u8::from(is_notebook)]);
    let language = content.language()?;
    hasher.update(language.component_name(file).unwrap_or_default().as_bytes());
    Some(hasher.update(language.id().as_bytes()).finalize())
}

impl<'a> Loader<'a> {
    pub fn new(root: &'a Root, detector: &'a Detector, cache: Cache, caching: Caching) -> Self {
        Self { root, detector, cache, caching, unsaved: Mutex::default() }
    }

    /// Reads the entries at these positions, and gives those whose content is not the one they have.
    pub fn read_changed(
        &self,
        entries: &[Entry],
        mut due: Vec<usize>,
        progress: Progress,
    ) -> Result<Vec<(usize, Loaded)>> {
        // The largest go first, so that no core is left alone with one at the end.
        due.sort_by_key(|&at| Reverse(entries[at].stamp.size()));
        let done = AtomicUsize::new(0);
        let read = |&position: &usize| {
            let entry = &entries[position];
            let examined = self.examine(entry);
            let content = examined.content;
            let loaded =
                (content != entry.content.without_view()).then(|| match examined.awaits_view() {
                    true => {
                        Ok(Loaded { text: examined.into_text(), ..Loaded::without_facts(content) })
                    }
                    false => self.load(entry, examined),
                });
            progress(1 + done.fetch_add(1, Ordering::Relaxed), due.len());
            Some(loaded?.map(|loaded| (position, loaded)))
        };
        let mut changed: Vec<_> =
            due.iter().par_bridge().filter_map(read).collect::<Result<_>>()?;
        // One that cannot be parsed may have been skipped for the same reason before.
        changed.retain(|(position, loaded)| loaded.content != entries[*position].content);
        changed.sort_unstable_by_key(|&(position, _)| position);
        Ok(changed)
    }

    pub fn examine(&self, entry: &Entry) -> Examined {
        Examined::of_file(self.root, self.detector, entry)
    }

    /// Whether its name gives it the language that it has, and no file that includes it.
    pub fn has_own_language(&self, entry: &Entry) -> bool {
        let own = self.detector.by_name(path::file_name(&entry.path));
        let id = entry.content.language().map(Language::id);
        matches!(own, Some(FileKind::Source(language)) if Some(language.id()) == id)
    }

    /// The facts that an entry was indexed with, unless they are in neither the cache nor the file.
    pub fn recall(&self, entry: &Entry) -> Result<Option<Arc<Facts>>> {
        if let Some(facts) = self.cached(&entry.path, entry.content)? {
            return Ok(Some(facts));
        }
        if entry.content.has_view() {
            return Ok(None);
        }
        let loaded = self.load(entry, self.examine(entry))?;
        // Recovery from an error stops at a deadline, so it may have ended otherwise before.
        Ok(loaded.facts.filter(|facts| loaded.content == entry.content && !facts.has_errors))
    }

    /// A file that need not be on disk.
    pub fn text(&self, path: &str, text: &str) -> Result<Loaded> {
        let start = || text.lines().next().map(str::to_owned);
        self.text_as(self.detector.kind(path, start), path, text)
    }

    /// A prelude, or a file of an installed library.
    pub fn library(&self, language: &'static Language, text: &str) -> Result<Option<Arc<Facts>>> {
        Ok(self.text_as(FileKind::Source(language), "", text)?.facts)
    }

    fn text_as(&self, kind: FileKind, path: &str, text: &str) -> Result<Loaded> {
        let hash = ContentHash(blake3::hash(text.as_bytes()).into());
        let examined = Examined::of_text(kind, text.to_owned(), hash);
        let content = examined.content;
        self.load(
            &Entry { path: path.into(), stamp: Stamp::Absent, target: None, content },
            examined,
        )
    }

    pub fn cached(&self, path: &str, content: Content) -> Result<Option<Arc<Facts>>> {
        let key = cache_key(path, content).filter(|_| self.caching != Caching::Rebuild);
        let Some(key) = key else { return Ok(None) };
        self.cache.get(&key, |bytes| postcard::from_bytes(bytes.get(1..)?).ok().map(Arc::new))
    }

    /// `content` has the digest of the view in `setting`.
    pub fn preprocessed(
        &self,
        entry: &Entry,
        content: Content,
        text: &str,
        setting: Setting,
    ) -> Result<Loaded> {
        self.load_with(entry, content, text, |language| {
            extract::extract_in(language, text, setting)
        })
    }

    fn load(&self, entry: &Entry, Examined { content, code }: Examined) -> Result<Loaded> {
        match code {
            Some(Code::Plain(text)) => {
                self.load_with(entry, content, &text, |it| extract::extract(it, &text))
            }
            Some(Code::Notebook(notebook)) => {
                self.load_with(entry, content, "", |it| notebook.facts(it))
            }
            None => Ok(Loaded::without_facts(content)),
        }
    }

    fn load_with(
        &self,
        entry: &Entry,
        content: Content,
        text: &str,
        extract: impl FnOnce(&'static Language) -> Extracted,
    ) -> Result<Loaded> {
        let Some(language) = content.language() else { return Ok(Loaded::without_facts(content)) };
        let loaded = match self.cached(&entry.path, content)? {
            Some(facts) => Loaded { facts: Some(facts), ..Loaded::without_facts(content) },
            None => self.parse(entry, content, language, text, extract)?,
        };
        if loaded.is_parsed || self.caching == Caching::BuildAlone {
            let unsaved = cache_key(&entry.path, content).zip(loaded.facts.clone());
            self.unsaved.lock().unwrap_or_else(PoisonError::into_inner).extend(unsaved);
        }
        Ok(loaded)
    }

    #[tracing::instrument(level = "trace", skip_all, fields(file = entry.path))]
    fn parse(
        &self,
        entry: &Entry,
        content: Content,
        language: &'static Language,
        text: &str,
        extract: impl FnOnce(&'static Language) -> Extracted,
    ) -> Result<Loaded> {
        let reason = match extract(language) {
            Ok(mut facts) => {
                if let Some(name) = language.component_name(&entry.path) {
                    facts.name_component(&name);
                }
                let has_invalid_bytes = text.contains(char::REPLACEMENT_CHARACTER)
                    && source::has_invalid_bytes(&entry.real_path(self.root));
                let facts = Some(Arc::new(Facts { has_invalid_bytes, ..facts }));
                return Ok(Loaded { content, facts, is_parsed: true, text: None });
            }
            Err(Failure::TimedOut) => SkipReason::TimedOut,
            Err(Failure::TooDeep) => SkipReason::TooDeep,
            Err(Failure::Language(error)) => return Err(error),
        };
        let content = examine::skipped(language, reason, text.lines().count() as u32);
        Ok(Loaded::without_facts(content))
    }

    /// Caches what has been parsed, and removes the drafts among these former contents of files.
    #[tracing::instrument(level = "debug", skip_all)]
    pub fn save<'p>(
        &self,
        former: impl Iterator<Item = (&'p str, Content)>,
        current: &[Entry],
    ) -> Result<()> {
        let mut drafts = FxHashMap::default();
        for (path, content) in former {
            let Some(key) = cache_key(path, content) else { continue };
            if self.cache.get(&key, |bytes| bytes.first().copied())? == Some(IS_DRAFT) {
                drafts.insert(key, content);
            }
        }
        // A renamed file, or a copy, still needs its draft.
        let mut unused: FxHashSet<_> = drafts.values().copied().collect();
        if !unused.is_empty() {
            for entry in current {
                unused.remove(&entry.content);
            }
        }
        let spent = drafts.into_iter().filter(|(_, content)| unused.contains(content));
        let spent = spent.map(|(key, _)| (key, None));
        self.cache.put(spent.chain(self.take_unsaved()), self.caching == Caching::BuildAlone)
    }

    /// Caches what has been parsed since [`Self::save`].
    pub fn save_rest(&self) -> Result<()> {
        self.cache.put(self.take_unsaved(), false)
    }

    fn take_unsaved(&self) -> impl Iterator<Item = (blake3::Hash, Option<Vec<u8>>)> + use<> {
        let unsaved =
            std::mem::take(&mut *self.unsaved.lock().unwrap_or_else(PoisonError::into_inner));
        let mark = if self.caching == Caching::Edit { IS_DRAFT } else { 0 };
        unsaved
            .into_iter()
            .map(move |(key, facts)| (key, postcard::to_extend(&*facts, vec![mark]).ok()))
    }
}
