//! The project's packages, as its manifests declare them now, and the relations that tell of them.

mod dependency_uses;
mod file_uses;
mod imports;
mod known;
mod libraries;
mod places;
mod rows;
mod texts;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use self::texts::Text;
use super::Analysis;
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::lang::Language;
use crate::lang::modules::packages::{self, Ecosystem, Package};
use crate::lang::modules::{self, Layout};
use crate::query::Needs;
use crate::source::config::{self, Config, PackageKind};
use crate::source::{self, Root, path};
use crate::store::{Block, Snapshot};

pub const RELATIONS: [&str; 7] = [
    "package",
    "package_file",
    "dependency",
    "package_entry",
    "library_import",
    "dependency_use",
    "file_use",
];

/// What lies in these is built or copied, and its manifest does not speak for it.
const FOREIGN_FOLDERS: [&str; 6] =
    ["dist", "vendor", "vendors", "third_party", "third-party", "bower_components"];

/// Those that take no more than the manifests, and that many queries in a row may name.
const KEPT: [&str; 4] = ["package", "package_file", "dependency", "package_entry"];

/// A file of the index.
struct Source {
    path: String,
    ecosystem: Option<Ecosystem>,
}

struct Packages<'p> {
    root: &'p Root,
    snapshot: &'p Snapshot,
    cancel: &'p Cancel,
    /// Those of any type.
    files: &'p [String],
    sources: &'p [Source],
    layout: &'p Layout<'p>,
    all: &'p [Package],
    /// In the order of their ecosystems.
    by_folder: FxHashMap<&'p str, Vec<&'p Package>>,
    /// The kinds of the files and folders that their packages set apart.
    exceptions: FxHashMap<&'p str, PackageKind>,
    configured: &'p Configured,
    texts: &'p OnceLock<Vec<Text>>,
}

/// The kinds that the user has set, by folder.
struct Configured(BTreeMap<String, PackageKind>);

impl Analysis {
    /// The rows of those of [`RELATIONS`] that a query names.
    pub(super) fn package_blocks(&self, needs: &Needs, cancel: &Cancel) -> Result<Vec<Block>> {
        let mut named = needs.relations.iter().filter(|it| RELATIONS.contains(&it.as_str()));
        match self.packages.get() {
            Some(kept) if named.all(|relation| KEPT.contains(&relation.as_str())) => {
                // They lie in the order of their names.
                let blocks = BTreeSet::from(KEPT).into_iter().zip(kept);
                let wanted = blocks.filter(|(name, _)| needs.relations.contains(*name));
                Ok(wanted.map(|(_, block)| block.clone()).collect())
            }
            _ => self.read_packages(&needs.relations, cancel),
        }
    }

    /// Reads the manifests once for all the queries that follow.
    pub(super) fn keep_packages(&self) -> Result<()> {
        let read = |cancel: &Cancel| self.read_packages(&KEPT.map(str::to_owned).into(), cancel);
        let blocks = self.supervisor().run_step("the reading of manifests", read)?;
        self.packages.get_or_init(|| blocks);
        Ok(())
    }

    #[tracing::instrument(name = "packages", level = "debug", skip_all)]
    fn read_packages(&self, named: &BTreeSet<String>, cancel: &Cancel) -> Result<Vec<Block>> {
        let root = self.root();
        let snapshot = self.snapshot();
        let files = self.files(None)?;
        let sources = sources(snapshot)?;
        let configured = Configured::read(root, &files)?;
        let root_name = root.path().file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let read = |file: &str| cancel.check().ok().and_then(|()| text_of(root, file));

        let listed = Vec::from_iter(files.iter().map(String::as_str));
        let is_manifest = |file: &&str| modules::is_manifest(path::file_name(file));
        let manifests = Vec::from_iter(listed.iter().copied().filter(is_manifest));
        let paths = sources.iter().map(|source| source.path.as_str()).collect();
        let layout = Layout::new(root_name, paths, &manifests, &self.checkouts()?, &read);
        let all = packages::read(root_name, &layout, listed, &read, &|it| configured.kind_of(it));
        cancel.check()?;

        let packages = Packages {
            root,
            snapshot,
            cancel,
            files: &files,
            sources: &sources,
            layout: &layout,
            all: &all,
            by_folder: by_folder(&all),
            exceptions: exceptions(&all),
            configured: &configured,
            texts: &OnceLock::new(),
        };
        packages.blocks(named)
    }
}

fn text_of(root: &Root, file: &str) -> Option<String> {
    source::read(&root.real_path(file)?).ok().map(|(text, _)| text)
}

/// Sorted by path.
fn sources(snapshot: &Snapshot) -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    snapshot.scan("file", &[], ["path", "language"], |[path, language]| {
        let ecosystem = Language::named(language.text()).and_then(|it| Ecosystem::of(it.family));
        sources.push(Source { path: path.text().to_owned(), ecosystem });
    })?;
    sources.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Ok(sources)
}

impl Configured {
    fn read(root: &Root, files: &[String]) -> Result<Self> {
        let mut kinds = BTreeMap::new();
        for (written, kind) in Config::of(root)?.packages {
            let holds_files = |folder: &String| files.iter().any(|it| path::is_within(it, folder));
            let Some(folder) = Some(path::follow("", &written)).filter(holds_files) else {
                return Err(Error::Argument(format!(
                    "{}: [packages] names `{written}`, which has no file of the project",
                    config::PATH
                )));
            };
            kinds.insert(folder, kind);
        }
        Ok(Self(kinds))
    }

    /// That of the nearest folder, from the place itself outward.
    fn kind_of(&self, place: &str) -> Option<PackageKind> {
        outward(place).find_map(|folder| self.0.get(folder)).copied()
    }
}

fn outward(place: &str) -> impl Iterator<Item = &str> {
    std::iter::once(place).chain(path::ancestors(place))
}

fn by_folder(all: &[Package]) -> FxHashMap<&str, Vec<&Package>> {
    let mut by_folder: FxHashMap<&str, Vec<&Package>> = FxHashMap::default();
    for package in all {
        by_folder.entry(&package.folder).or_default().push(package);
    }
    for packages in by_folder.values_mut() {
        packages.sort_by_key(|package| package.ecosystem);
    }
    by_folder
}

fn exceptions(all: &[Package]) -> FxHashMap<&str, PackageKind> {
    let exceptions = all.iter().flat_map(|package| &package.exceptions);
    exceptions.map(|(place, kind)| (place.as_str(), *kind)).collect()
}

impl<'p> Packages<'p> {
    fn source(&self, file: &str) -> Option<&'p Source> {
        let position = self.sources.binary_search_by(|source| source.path.as_str().cmp(file));
        position.ok().map(|position| &self.sources[position])
    }

    fn with_manifest(&self, manifest: &str) -> Option<&'p Package> {
        let position = self.all.binary_search_by(|package| package.manifest.as_str().cmp(manifest));
        position.ok().map(|position| &self.all[position])
    }

    /// It is empty if the file cannot be read.
    fn text(&self, file: &str) -> String {
        text_of(self.root, file).unwrap_or_default()
    }

    /// The packages that hold a file, the nearest first.
    fn around(&self, file: &'p str) -> impl Iterator<Item = &'p Package> + use<'_, 'p> {
        path::ancestors(file).filter_map(|folder| self.by_folder.get(folder)).flatten().copied()
    }

    /// The nearest one of the file's own ecosystem.
    fn owner(&self, source: &'p Source) -> Option<&'p Package> {
        self.around(&source.path).find(|package| Some(package.ecosystem) == source.ecosystem)
    }

    /// Code that no manifest speaks for is taken to be a library's, which claims the least.
    fn kind_of(&self, source: &'p Source) -> PackageKind {
        let by_manifest = || {
            let package = self.owner(source)?;
            let mut folders = path::folder(&source.path)[package.folder.len()..].split('/');
            if folders.any(|folder| FOREIGN_FOLDERS.contains(&folder)) {
                return None;
            }
            let places =
                outward(&source.path).take_while(|it| path::is_within(it, &package.folder));
            let mut places = places.filter(|_| !package.exceptions.is_empty());
            Some(places.find_map(|it| self.exceptions.get(it).copied()).unwrap_or(package.kind))
        };
        self.configured.kind_of(&source.path).or_else(by_manifest).unwrap_or(PackageKind::Library)
    }
}
