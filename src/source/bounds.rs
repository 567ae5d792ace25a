//! Confines the paths that tools are given to the project's roots, and to any paths that the user allows.

use std::io::ErrorKind;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use super::{ContentHash, Redaction, Root, Screen, SkipReason, path, real_path, screened};
use crate::error::{Error, Result};

#[derive(Debug, Clone)]
pub struct Bounds {
    root: Root,
    /// The roots that the config lists, and the user has agreed to, are within bounds too.
    has_listed_roots: bool,
    allowed: Vec<Root>,
    /// Allowed files that lie outside all those folders.
    lone_files: Vec<PathBuf>,
    pub screen: Screen,
}

/// A file as a tool may show it.
pub struct Opened {
    pub place: Place,
    pub text: String,
    pub hash: ContentHash,
    pub redaction: Option<Redaction>,
}

/// A path within bounds, with symbolic links resolved. It need not exist.
#[derive(Debug, Clone)]
pub struct Place {
    /// The root, or the allowed folder that holds it.
    pub home: Root,
    /// From `home`, as the index spells paths.
    pub relative: String,
    pub path: PathBuf,
    pub is_in_root: bool,
}

impl Bounds {
    pub fn new(root: Root, allowed: Vec<Root>) -> Self {
        Self { allowed, has_listed_roots: true, ..Self::of_root_alone(root) }
    }

    /// For codalog's own files, such as the config that lists the other roots.
    pub(super) fn of_root_alone(root: Root) -> Self {
        Self {
            root,
            has_listed_roots: false,
            allowed: Vec::new(),
            lone_files: Vec::new(),
            screen: Screen::default(),
        }
    }

    /// A folder outside the bounds widens them, and its credentials stay closed like the root's. Any
    /// other path can only be meant to open those. A relative one is looked for in the working
    /// folder, and then in the root.
    pub fn allowing(root: Root, paths: &[PathBuf]) -> Result<Self> {
        let mut reals = Vec::new();
        for given in paths {
            let path = if given.exists() { given.clone() } else { root.path().join(given) };
            reals.push(real_path(&path).map_err(Error::io("allow", given))?);
        }
        // A folder sorts before what it holds.
        reals.sort();
        let mut bounds = Self::new(root, Vec::new());
        let mut open = Vec::new();
        for real in reals {
            if bounds.folder_of(&real).is_some() {
                open.push(real);
            } else if real.is_dir() {
                bounds.allowed.push(Root::at(&real)?);
            } else {
                bounds.lone_files.push(real.clone());
                open.push(real);
            }
        }
        Ok(Self { screen: Screen::allowing(open), ..bounds })
    }

    fn folder_of(&self, path: &Path) -> Option<&Root> {
        [&self.root].into_iter().chain(&self.allowed).find(|home| path.starts_with(home.path()))
    }

    /// The config and the agreement are read each time, so that a server obeys them at once.
    fn is_in_listed_root(&self, path: &Path) -> bool {
        self.has_listed_roots
            && !path.starts_with(self.root.path())
            && self.root.outside().iter().any(|own| path.starts_with(own.path()))
    }

    /// Whether only this file of its folder is within bounds.
    pub fn is_lone_file(&self, path: &Path) -> bool {
        self.lone_files.iter().any(|file| file == path)
    }

    /// A relative path starts at the root.
    pub fn place(&self, given: impl AsRef<Path>) -> Result<Place> {
        let given = given.as_ref();
        let path = resolved(&self.root.path().join(given))?;
        let home = match (self.folder_of(&path), path.parent()) {
            _ if self.is_in_listed_root(&path) => self.root.clone(),
            (Some(home), _) => home.clone(),
            (None, Some(folder)) if self.is_lone_file(&path) => Root::new(folder.to_owned()),
            _ => {
                return Err(Error::Argument(format!(
                    "{} is outside the project, {}\n\
                     help: use a path within it, or start codalog with --allow PATH",
                    given.display(),
                    self.root.path().display()
                )));
            }
        };
        let relative = home.relative(&path);
        Ok(Place { is_in_root: home == self.root, home, relative, path })
    }

    /// What must not be shown of the file at `place`, which was reached as `given`.
    pub fn redaction(&self, given: &str, place: &Place, bytes: &[u8]) -> Option<Redaction> {
        // A link such as `.env` says what its target is for.
        let link = self.root.path().join(given);
        let name = link.file_name().unwrap_or_default().to_string_lossy();
        if link.is_symlink() && super::is_credential(&name) {
            return self.screen.redaction(&self.root, &given.replace(MAIN_SEPARATOR, "/"), bytes);
        }
        self.screen.redaction(&place.home, &place.relative, bytes)
    }

    /// The same, with an error if that is all of it.
    pub fn refuse_credentials(
        &self,
        given: &str,
        place: &Place,
        bytes: &[u8],
    ) -> Result<Option<Redaction>> {
        match self.redaction(given, place, bytes) {
            Some(Redaction::File) => Err(Error::Argument(format!(
                "{given} holds credentials, so it is left out\n\
                 help: only the user can allow it, by starting codalog with --allow {}",
                place.path.display()
            ))),
            redaction => Ok(redaction),
        }
    }

    pub fn read(&self, given: &str) -> Result<Opened> {
        let place = self.file(given)?;
        let bytes = place.read_bytes()?;
        let redaction = self.refuse_credentials(given, &place, &bytes)?;
        let text = screened(&bytes, redaction);
        if text.contains('\0') {
            return Err(place.refusal(SkipReason::Binary));
        }
        Ok(Opened { place, text, hash: ContentHash::of(&bytes), redaction })
    }

    pub fn existing(&self, given: impl AsRef<Path>) -> Result<Place> {
        let place = self.place(&given)?;
        place.path.metadata().map_err(Error::io("open", given.as_ref()))?;
        Ok(place)
    }

    pub fn folder(&self, given: &str) -> Result<Place> {
        let place = self.existing(given)?;
        if !place.path.is_dir() {
            return Err(Error::Argument(format!("{given} is a file\nhelp: give a directory")));
        }
        Ok(place)
    }

    pub fn file(&self, given: &str) -> Result<Place> {
        let place = self.existing(given)?;
        if place.path.is_dir() {
            return Err(Error::Argument(format!("`{given}` is a directory\nhelp: give a file")));
        }
        Ok(place)
    }
}

/// The part that exists is resolved by the system, and the rest may only lead further down.
fn resolved(path: &Path) -> Result<PathBuf> {
    let is_absent =
        |part: &&Path| part.symlink_metadata().is_err_and(|e| e.kind() == ErrorKind::NotFound);
    let known = path.ancestors().find(|part| !is_absent(part)).unwrap_or(path);
    let rest = path.strip_prefix(known).unwrap_or(path);
    if rest.components().any(|part| part == Component::ParentDir) {
        return Err(Error::io("open", path)(ErrorKind::NotFound.into()));
    }
    let mut resolved = real_path(known).map_err(Error::io("open", known))?;
    resolved.extend(rest);
    Ok(resolved)
}

impl Place {
    /// How answers spell a file of the same home: absolute, unless that is the root.
    pub fn spell(&self, relative: &str) -> String {
        match (self.is_in_root, relative) {
            (true, "") => ".".to_owned(),
            (true, _) => relative.to_owned(),
            (false, _) => self.home.path().join(relative).display().to_string(),
        }
    }

    pub fn shown(&self) -> String {
        self.spell(&self.relative)
    }

    /// Whether it is this file of the same home, or a folder above it.
    pub fn holds(&self, relative: &str) -> bool {
        path::is_within(relative, &self.relative)
    }
}
