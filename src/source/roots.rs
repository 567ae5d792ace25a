//! The roots that a config lists, and the user's agreement to read those outside the project.
//!
//! A config comes with a clone, so it can only ask. The answer is kept among the user's own settings.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::config::{self, Config};
use super::{GapReason, Omission, Root, path};
use crate::error::{Error, Result};
use crate::settings::CONFIG_HOME;

#[derive(Debug, Clone)]
pub struct ListedRoot {
    /// As the index spells it, with symbolic links resolved.
    pub folder: String,
    pub state: RootState,
}

#[derive(Debug, Clone)]
pub enum RootState {
    Read(Root),
    /// It lies outside the project, and the user has not agreed to it.
    NotAllowed(Root),
    Missing,
}

/// For each project, the folders outside it that it may read. Both are absolute, without links.
type Agreements = BTreeMap<PathBuf, BTreeSet<PathBuf>>;

impl ListedRoot {
    pub fn all(root: &Root, config: &Config) -> Result<Vec<Self>> {
        if config.index.roots.is_empty() {
            return Ok(Vec::new());
        }
        if let Some(original) = root.original() {
            return Self::all(original, config)?.into_iter().map(|it| it.copied_to(root)).collect();
        }
        let agreed = agreements()?.remove(root.path()).unwrap_or_default();
        let mut listed = Vec::new();
        for written in &config.index.roots {
            listed.push(Self::new(root, written, &agreed)?);
        }
        listed.retain(|it| !it.folder.is_empty());
        listed.sort_by(|a, b| a.folder.cmp(&b.folder));
        listed.dedup_by(|a, b| a.folder == b.folder);
        Ok(listed)
    }

    fn new(root: &Root, written: &str, agreed: &BTreeSet<PathBuf>) -> Result<Self> {
        let given = root.path().join(written);
        // This comes first, since merely to open a share on Windows logs in to its server.
        require_same_drive(root, &given, written)?;
        let Ok(own) = Root::at(&given) else {
            return Ok(Self { folder: path::follow("", written), state: RootState::Missing });
        };
        require_same_drive(root, own.path(), written)?;
        let folder = root.relative(own.path());
        if own != *root && root.path().starts_with(own.path()) {
            return Err(Error::Argument(format!(
                "{}: the root `{written}` holds this project\n\
                 help: list the folders beside the project one by one, or run codalog in that one",
                config::PATH
            )));
        }
        let is_read = !path::is_outside(&folder) || agreed.contains(own.path());
        let state = if is_read { RootState::Read(own) } else { RootState::NotAllowed(own) };
        Ok(Self { folder, state })
    }

    /// Its counterpart in a copy of the project, which needs no agreement of its own.
    fn copied_to(self, copy: &Root) -> Result<Self> {
        let state = match self.state {
            RootState::Read(_) => RootState::Read(Root::at(&copy.file(&self.folder))?),
            unread => unread,
        };
        Ok(Self { state, ..self })
    }

    /// The gap that it leaves, if it is not read.
    pub fn omission(&self) -> Option<Omission> {
        match self.state {
            RootState::Read(_) => None,
            RootState::NotAllowed(_) => Some(Omission::new(&self.folder, GapReason::NotAllowed)),
            RootState::Missing => Some(Omission::new(&self.folder, GapReason::NotCheckedOut)),
        }
    }
}

/// The index spells each path from the root, and on Windows none leads to another drive.
fn require_same_drive(root: &Root, folder: &Path, written: &str) -> Result<()> {
    if folder.components().next() == root.path().components().next() {
        return Ok(());
    }
    Err(Error::Argument(format!(
        "{}: the root `{written}` is on another drive\nhelp: move it to that of the project",
        config::PATH
    )))
}

impl Root {
    pub fn listed(&self) -> Result<Vec<ListedRoot>> {
        ListedRoot::all(self, &Config::of(self)?)
    }

    /// The listed roots that are read though they lie outside. With a broken config there are none.
    pub(crate) fn outside(&self) -> Vec<Self> {
        let is_read = |listed: ListedRoot| match listed.state {
            RootState::Read(own) if path::is_outside(&listed.folder) => Some(own),
            _ => None,
        };
        self.listed().unwrap_or_default().into_iter().filter_map(is_read).collect()
    }

    /// Agrees to the folders that are listed now, and so to none that a later config adds.
    pub fn allow_listed(&self) -> Result<()> {
        let outside = |listed: ListedRoot| match listed.state {
            RootState::Read(own) | RootState::NotAllowed(own) => {
                path::is_outside(&listed.folder).then_some(own.0)
            }
            RootState::Missing => None,
        };
        self.agree_to(self.listed()?.into_iter().filter_map(outside).collect())
    }

    pub fn deny_listed(&self) -> Result<()> {
        self.agree_to(BTreeSet::new())
    }

    fn agree_to(&self, folders: BTreeSet<PathBuf>) -> Result<()> {
        let no_home = || Error::Argument("there is no home folder to keep this in".to_owned());
        let file = agreements_file().ok_or_else(no_home)?;
        let _lock = super::lock(&file.with_extension("lock"))?;
        let mut all = agreements()?;
        all.insert(self.0.clone(), folders);
        all.retain(|_, folders| !folders.is_empty());
        let text = serde_json::to_string_pretty(&all).map_err(|why| unusable(&why))?;
        super::write(&file, text.as_bytes())
    }
}

/// A relative one would be looked for in the project, which could then bring its own.
pub(super) fn agreements_file() -> Option<PathBuf> {
    let folder = CONFIG_HOME.path().filter(|folder| folder.is_absolute());
    Some(folder.or_else(|| Some(dirs::home_dir()?.join(".config")))?.join("codalog/roots.json"))
}

fn agreements() -> Result<Agreements> {
    let Some(file) = agreements_file() else { return Ok(Agreements::new()) };
    match std::fs::read(&file) {
        Ok(bytes) => serde_json::from_slice(&bytes).map_err(|why| unusable(&why)),
        Err(why) if why.kind() == ErrorKind::NotFound => Ok(Agreements::new()),
        Err(why) => Err(Error::io("read", &file)(why)),
    }
}

fn unusable(why: &serde_json::Error) -> Error {
    Error::Argument(format!("{}: {why}", agreements_file().unwrap_or_default().display()))
}
