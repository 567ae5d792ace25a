//! Lists the files in a project's `.codalog/queries`, at any depth.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::error::{Error, Result};
use crate::source::Root;

pub const PROJECT_FOLDER: &str = ".codalog/queries";

#[derive(Debug)]
pub struct QueryFile {
    /// The stem of its name, which names a query.
    pub name: String,
    /// Its path from the root.
    pub origin: String,
}

#[derive(Debug, Default)]
pub struct QueryFolder {
    /// Those that have the extension that was asked for, in the order of their paths.
    pub files: Vec<QueryFile>,
    /// Why some subfolders could not be listed.
    pub problems: Vec<String>,
}

/// The stem of `path`, if it has this extension.
pub fn stem_with<'a>(path: &'a Path, extension: &str) -> Option<&'a str> {
    path.extension().filter(|own| own.eq_ignore_ascii_case(extension))?;
    path.file_stem()?.to_str()
}

impl QueryFolder {
    /// Leaves out what starts with a dot, and follows links that stay within the root.
    pub fn list(root: &Root, extension: &str) -> Result<Self> {
        let mut listing =
            Listing { root, extension, found: Self::default(), seen: FxHashSet::default() };
        match listing.folder(PROJECT_FOLDER) {
            Err(Error::Io { action: "list", source, .. })
                if source.kind() == ErrorKind::NotFound =>
            {
                Ok(Self::default())
            }
            listed => listed.map(|()| listing.found),
        }
    }
}

struct Listing<'a> {
    root: &'a Root,
    extension: &'a str,
    found: QueryFolder,
    /// The real paths of the folders so far, since links may lead to one again.
    seen: FxHashSet<PathBuf>,
}

impl Listing<'_> {
    fn folder(&mut self, folder: &str) -> Result<()> {
        let path = self.root.inside(folder)?;
        if !self.seen.insert(path.clone()) {
            return Ok(());
        }
        let entries = path.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let entries = entries.map_err(Error::io("list", folder.as_ref()))?;
        let mut names = Vec::from_iter(entries.iter().map(|entry| entry.file_name()));
        names.sort();
        for name in names {
            let name = name.to_string_lossy();
            if !name.starts_with('.')
                && let Err(why) = self.entry(format!("{folder}/{name}"))
            {
                self.found.problems.push(why.to_string());
            }
        }
        Ok(())
    }

    fn entry(&mut self, origin: String) -> Result<()> {
        let metadata = self.root.path().join(&origin).metadata();
        match (metadata, stem_with(origin.as_ref(), self.extension)) {
            (Ok(metadata), _) if metadata.is_dir() => self.folder(&origin)?,
            // Reading it will show what is wrong with it, if anything.
            (_, Some(name)) => self.found.files.push(QueryFile { name: name.to_owned(), origin }),
            (Ok(_), None) => {}
            (Err(why), None) => return Err(Error::io("open", origin.as_ref())(why)),
        }
        Ok(())
    }
}
