//! The list of files, with what has been loaded of each. It holds for as long as the paths do.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::libraries::Libraries;
use super::refs::{FileId, digest};
use super::unit::Unit;
use crate::extract::Facts;
use crate::lang::modules::Layout;
use crate::lang::{Family, Language, Rules};
use crate::source::{Checkouts, Observations, Root, intern};

/// Stands for a file in what is stored, since its [`FileId`] moves as other files come and go.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FileKey(#[serde(with = "postcard::fixint::le")] pub(super) u64);

impl FileKey {
    pub fn of(path: &str) -> Self {
        Self(digest(path))
    }
}

/// Where a file comes from. Only the project's files have edges of their own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileOrigin {
    Project,
    /// A prelude, which describes a standard library.
    StandardLibrary {
        text: &'static str,
    },
    /// A file of a library that is installed, such as one in `node_modules`.
    Installed,
}

/// A file that can be resolved, or resolved against.
#[derive(Clone, Copy)]
pub struct Source {
    /// It is empty for a prelude, and starts at its package for an installed file.
    pub path: &'static str,
    pub key: FileKey,
    pub language: &'static Language,
    pub origin: FileOrigin,
}

/// What resolution loads on demand.
pub trait Host: Sync {
    fn facts(&self, source: &Source) -> Arc<Facts>;

    /// There are none if the text cannot be parsed.
    fn installed_facts(&self, source: &Source, text: &str) -> Option<Arc<Facts>>;

    fn rules(&self, language: &'static Language) -> &'static Rules;

    /// Reads the manifests. `paths` are those of the project's sources, in order.
    fn layout(&self, paths: Vec<&'static str>, checkouts: &Checkouts) -> Layout<'static>;
}

static PRELUDES: LazyLock<Vec<Source>> = LazyLock::new(|| {
    let mut preludes: Vec<_> = Language::all().iter().flat_map(Language::preludes).collect();
    preludes.sort_by_key(|&(language, text)| (language.index(), text));
    preludes.dedup_by_key(|&mut (language, text)| (language.index(), text));
    let source = |(position, (language, text))| Source {
        path: "",
        key: FileKey(digest(position)),
        language,
        origin: FileOrigin::StandardLibrary { text },
    };
    preludes.into_iter().enumerate().map(source).collect()
});

pub struct Files {
    sources: Vec<Source>,
    units: Vec<OnceLock<Box<Unit>>>,
    by_key: FxHashMap<FileKey, FileId>,
    preludes: FxHashMap<Family, Vec<FileId>>,
    project_count: usize,
    layout: OnceLock<Layout<'static>>,
    pub(super) libraries: Libraries,
    /// They stay the same for as long as an index does, so no job notes that it has read them.
    pub checkouts: Checkouts,
    /// The config's `types`: for a variable, its class.
    pub configured_types: BTreeMap<String, String>,
}

impl Files {
    /// The project's sources are sorted by path.
    pub fn new<'p>(
        root: &Root,
        project: impl Iterator<Item = (&'p str, &'static Language)>,
        checkouts: Checkouts,
        configured_types: BTreeMap<String, String>,
    ) -> Self {
        let source = |(path, language)| Source {
            path: intern(path),
            key: FileKey::of(path),
            language,
            origin: FileOrigin::Project,
        };
        let mut sources: Vec<Source> = project.map(source).collect();
        let project_count = sources.len();
        let mut preludes: FxHashMap<Family, Vec<FileId>> = FxHashMap::default();
        for prelude in PRELUDES.iter() {
            preludes.entry(prelude.language.family).or_default().push(FileId(sources.len() as u32));
            sources.push(*prelude);
        }
        Self {
            units: sources.iter().map(|_| OnceLock::new()).collect(),
            by_key: sources.iter().map(|source| source.key).zip((0..).map(FileId)).collect(),
            libraries: Libraries::new(root, sources.len()),
            sources,
            preludes,
            project_count,
            layout: OnceLock::new(),
            checkouts,
            configured_types,
        }
    }

    /// Of the project's files and the preludes together.
    pub fn count(&self) -> usize {
        self.sources.len()
    }

    pub fn source(&self, file: FileId) -> &Source {
        match self.libraries.get(file) {
            Some(installed) => &installed.source,
            None => &self.sources[file.index()],
        }
    }

    pub fn find(&self, key: FileKey) -> Option<FileId> {
        self.by_key.get(&key).copied()
    }

    /// Whether it is a prelude or an installed file.
    pub fn is_library(&self, file: FileId) -> bool {
        file.index() >= self.project_count
    }

    pub fn is_prelude(&self, file: FileId) -> bool {
        self.is_library(file) && !self.is_installed(file)
    }

    pub fn is_installed(&self, file: FileId) -> bool {
        file.index() >= self.sources.len()
    }

    /// What has been seen of the installed libraries since this was last called.
    pub fn take_observations(&self) -> Observations {
        self.libraries.installed.observer.take_observations()
    }

    pub fn preludes(&self, family: Family) -> &[FileId] {
        self.preludes.get(&family).map_or(&[], Vec::as_slice)
    }

    /// Drops what has been loaded of a file whose text has changed.
    pub fn forget(&mut self, key: FileKey) {
        if let Some(file) = self.find(key) {
            self.units[file.index()].take();
        }
    }

    /// Drops it on all cores.
    pub fn unload(self) {
        self.units.into_par_iter().for_each(drop);
    }

    pub fn layout(&self, host: &dyn Host) -> &Layout<'static> {
        self.layout.get_or_init(|| {
            let project = &self.sources[..self.project_count];
            host.layout(project.iter().map(|source| source.path).collect(), &self.checkouts)
        })
    }

    pub(super) fn unit(&self, file: FileId, host: &dyn Host) -> &Unit {
        if let Some(installed) = self.libraries.get(file) {
            return &installed.load(file, self, host).unit;
        }
        self.units[file.index()].get_or_init(|| Box::new(Unit::load(file, self, host)))
    }
}
