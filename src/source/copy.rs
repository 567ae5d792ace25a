//! A copy of a project as it was at a commit, which every question can read as it reads the project.
//!
//! It is the files on disk with the changed ones put back. So it has whatever a checkout of the
//! commit would lack and the project has, such as submodules and generated configs.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::config::{self, Config};
use super::exclusions::Exclusions;
use super::git::{self, Past, Was};
use super::read::read_whatever;
use super::{Before, Checkouts, Interest, Root, SkipReason, decode, keys, path, walk};
use crate::error::{Error, Result};

/// All that is kept of a picture or an archive, of which nothing is read.
const BINARY: &[u8] = b"\0";

enum Content<'a> {
    /// That of this file of the project.
    Present(PathBuf),
    Former(&'a [u8]),
    Link(PathBuf),
}

struct Entry<'a> {
    content: Content<'a>,
    /// The copy's index is to have it, whatever the ignore rules there say.
    is_listed: bool,
}

/// Where the project's paths lie in the copy.
struct Places {
    /// The innermost folder that holds all the project's repositories, and its copy.
    outermost: PathBuf,
    copy: PathBuf,
    /// The copies of the repositories' tops.
    tops: BTreeSet<PathBuf>,
}

impl Root {
    /// Makes `folder` hold the project as it was, and writes only what differs from what it holds.
    /// `unlisted` are the files that are read though a walk does not find them.
    pub(crate) fn copy_as_it_was(
        &self,
        past: &Past,
        unlisted: &[String],
        folder: &Path,
    ) -> Result<Self> {
        let config = Config::of(self)?;
        let listing = walk(self, &config, Interest::ALL, &Before::default(), SystemTime::now())?;
        let places = Places::new(self, &listing.checkouts, folder)?;
        create_private(folder).map_err(Error::io("create", folder))?;

        let mut entries = BTreeMap::new();
        for file in &listing.files {
            let content = match &file.target {
                _ if !self.file(&file.path).is_symlink() => Content::Present(self.file(&file.path)),
                Some(target) => Content::Link(places.of(&self.file(target))),
                None => Content::Link(self.file(&file.path)),
            };
            entries.insert(file.path.clone(), Entry { content, is_listed: true });
        }
        let homes = Vec::from_iter(std::iter::once("").chain(listing.checkouts.iter()));
        let configs = homes.iter().map(|home| path::child(home, config::PATH));
        for file in configs.chain(unlisted.iter().cloned()) {
            if let Some(real) = self.real_path(&file).filter(|real| real.is_file()) {
                let entry = Entry { content: Content::Present(real), is_listed: false };
                entries.entry(file).or_insert(entry);
            }
        }
        drop_what_links_lead_to(&mut entries);
        put_back(past, &listing.checkouts, &Exclusions::new(self, &config)?, &mut entries);
        entries.retain(|file, _| !self.holds_credentials(file));

        let placed = entries.into_iter().map(|(file, entry)| (places.of(&self.file(file)), entry));
        let folders = Vec::from_iter(homes.iter().map(|home| places.of(&self.file(home))));
        places.fill(folder, &placed.collect(), &folders)?;
        Ok(Self::at(&places.of(self.path()))?.as_copy_of(self.clone()))
    }

    pub(crate) fn as_copy_of(&self, original: Self) -> Self {
        Self(self.0.clone(), Some(Arc::new(original)))
    }

    /// If this is a copy, the project whose installed libraries and listed roots it shares.
    pub(crate) fn original(&self) -> Option<&Self> {
        self.1.as_deref()
    }
}

/// Source code must be no easier to read in the cache than it is in the project.
fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// A walk lists the files of a folder again under each link to it.
fn drop_what_links_lead_to(entries: &mut BTreeMap<String, Entry>) {
    let links = entries.iter().filter(|(_, entry)| matches!(entry.content, Content::Link(_)));
    let links = FxHashSet::from_iter(links.map(|(file, _)| file.clone()));
    entries.retain(|file, _| !path::ancestors(file).any(|folder| links.contains(folder)));
}

/// The config and the saved queries are excluded too. Today's say how both revisions are read.
fn put_back<'a>(
    past: &'a Past,
    checkouts: &Checkouts,
    exclusions: &Exclusions,
    entries: &mut BTreeMap<String, Entry<'a>>,
) {
    for (file, was) in past {
        let own = file.strip_prefix(&path::prefix(checkouts.of(file))).unwrap_or(file);
        if !path::is_plain(own) || exclusions.has(file, false) {
            continue;
        }
        let content = match was {
            Was::File(bytes) => Content::Former(bytes),
            Was::Link(target) => Content::Link(target.into()),
            Was::Absent => {
                entries.remove(file);
                continue;
            }
        };
        entries.insert(file.clone(), Entry { content, is_listed: true });
    }
}

impl Places {
    /// The copy has the project's layout and the names of its folders, which packages may go by.
    fn new(root: &Root, checkouts: &Checkouts, folder: &Path) -> Result<Self> {
        let homes = std::iter::once("").chain(checkouts.iter()).map(|home| root.file(home));
        let homes = Vec::from_iter(homes);
        let mut tops = Vec::from_iter(homes.iter().filter_map(|home| git::top(home)));
        if tops.is_empty() {
            tops.push(root.path());
        }
        let all = || homes.iter().map(PathBuf::as_path).chain(tops.iter().copied());
        let holds_all = |above: &&Path| all().all(|own| own.starts_with(above));
        let Some(outermost) = root.path().ancestors().find(holds_all) else {
            return Err(Error::Argument(
                "the project's repositories lie on several drives, so it cannot be copied".into(),
            ));
        };
        let copy = folder.join(outermost.file_name().unwrap_or("top".as_ref()));
        let mut places = Self { outermost: outermost.to_owned(), copy, tops: BTreeSet::new() };
        places.tops = tops.into_iter().map(|top| places.of(top)).collect();
        Ok(places)
    }

    fn of(&self, original: &Path) -> PathBuf {
        let below = original.components().skip(self.outermost.components().count());
        self.copy.components().chain(below).collect()
    }

    fn fill(
        &self,
        folder: &Path,
        entries: &BTreeMap<PathBuf, Entry>,
        homes: &[PathBuf],
    ) -> Result<()> {
        self.prune(folder, entries).map_err(Error::io("clear", folder))?;
        let parents = entries.keys().filter_map(|file| file.parent());
        for parent in BTreeSet::from_iter(parents.chain(homes.iter().map(PathBuf::as_path))) {
            fs::create_dir_all(parent).map_err(Error::io("create", parent))?;
        }
        entries.par_iter().try_for_each(|(file, entry)| {
            write_unless_same(file, &entry.content).map_err(Error::io("write", file))
        })?;
        for top in &self.tops {
            let listed = entries.iter().filter(|(_, entry)| entry.is_listed);
            let own = listed.filter(|(file, _)| self.top_of(file) == Some(top));
            git::track(top, own.filter_map(|(file, _)| file.strip_prefix(top).ok()))?;
        }
        // Links come last, so that nothing is written through one.
        for (file, entry) in entries {
            if let Content::Link(target) = &entry.content {
                // Windows lets few users make links. The copy then lacks a second name for a file.
                link(target, file).ok();
            }
        }
        Ok(())
    }

    fn top_of(&self, file: &Path) -> Option<&PathBuf> {
        file.ancestors().find_map(|folder| self.tops.get(folder))
    }

    /// Removes all links, the files that are not wanted, and the folders that this leaves empty.
    fn prune(&self, folder: &Path, entries: &BTreeMap<PathBuf, Entry>) -> io::Result<()> {
        for found in fs::read_dir(folder)? {
            let found = found?;
            let path = found.path();
            let kind = found.file_type()?;
            let is_file = |entry: &Entry| !matches!(entry.content, Content::Link(_));
            if kind.is_dir() && found.file_name() == ".git" && self.tops.contains(folder) {
                continue;
            } else if kind.is_dir() {
                self.prune(&path, entries)?;
                // It fails for a folder that is not empty.
                fs::remove_dir(&path).ok();
            } else if !kind.is_file() || !entries.get(&path).is_some_and(is_file) {
                // On Windows a link to a folder is removed as a folder.
                fs::remove_file(&path).or_else(|_| fs::remove_dir(&path))?;
            }
        }
        Ok(())
    }
}

/// A file that is left alone keeps its stamp, so the copy's index need not read it again.
fn write_unless_same(file: &Path, content: &Content) -> io::Result<()> {
    let bytes = match content {
        Content::Present(original) => bytes_of(original).map(Cow::Owned),
        Content::Former(bytes) => Some(Cow::Borrowed(*bytes)),
        Content::Link(_) => return Ok(()),
    };
    let bytes = bytes.map_or(Cow::Borrowed(BINARY), without_keys);
    if fs::read(file).is_ok_and(|known| known == *bytes) {
        return Ok(());
    }
    fs::write(file, bytes)
}

/// There are none for a file that holds no text.
fn bytes_of(file: &Path) -> Option<Vec<u8>> {
    super::read_start(file).ok().filter(|start| !start.contains('\0'))?;
    match super::read_bytes(file) {
        Err(SkipReason::TooLarge) => read_whatever(file).ok().map(String::into_bytes),
        bytes => bytes.ok(),
    }
}

/// Other files keep their bytes, by which their facts are cached.
fn without_keys(bytes: Cow<[u8]>) -> Cow<[u8]> {
    let text = decode(&bytes);
    match keys::redacted(&text) {
        Cow::Owned(redacted) => Cow::Owned(redacted.into_bytes()),
        Cow::Borrowed(_) => bytes,
    }
}

#[cfg(unix)]
fn link(target: &Path, file: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, file)
}

#[cfg(windows)]
fn link(target: &Path, file: &Path) -> io::Result<()> {
    if file.with_file_name(target).is_dir() {
        return std::os::windows::fs::symlink_dir(target, file);
    }
    std::os::windows::fs::symlink_file(target, file)
}
