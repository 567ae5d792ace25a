//! One repository's files in a folder that many share: `TABLE/NAME.parquet` for each table.
//!
//! All are written as drafts before the first takes its place, so a failure leaves the earlier export whole.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::table_file;
use crate::error::{Error, Result};
use crate::source;

/// Spark and Trino pass over a file that starts with a dot, and a glob over one with this ending.
const DRAFT_SUFFIX: &str = ".draft";
const MAX_READABLE_CHARS: usize = 80;
const DIGEST_CHARS: usize = 12;

pub struct Folder<'a> {
    path: &'a Path,
    repository: &'a str,
    file_name: String,
    /// Each with the place that it is to take. A draft is removed when it is dropped.
    drafts: Vec<(TempPath, PathBuf)>,
}

/// Whether an export may have written the file at `path`.
pub fn is_output(folder: &Path, path: &Path) -> bool {
    let is_table = |extension| extension == "parquet" || extension == &DRAFT_SUFFIX[1..];
    path.starts_with(folder) && path.extension().is_some_and(is_table)
}

/// The digest tells apart the names that differ only in case, or in signs that a file cannot have.
fn file_name(repository: &str) -> String {
    let readable = repository.replace(|sign: char| !sign.is_ascii_alphanumeric(), "-");
    let readable = &readable[..readable.len().min(MAX_READABLE_CHARS)];
    let digest = blake3::hash(repository.as_bytes()).to_hex();
    format!("{readable}-{}.parquet", &digest[..DIGEST_CHARS]).trim_start_matches('-').to_owned()
}

impl<'a> Folder<'a> {
    pub fn new(path: &'a Path, repository: &'a str) -> Self {
        Self { path, repository, file_name: file_name(repository), drafts: Vec::new() }
    }

    /// Where the repository's rows of a table lie.
    pub fn place(&self, table: &str) -> PathBuf {
        self.path.join(table).join(&self.file_name)
    }

    fn is_ours(&self, place: &Path) -> bool {
        place.is_file() && table_file::owner(place).as_deref() == Some(self.repository)
    }

    pub fn draft(&mut self, table: &str) -> Result<File> {
        let place = self.place(table);
        if place.symlink_metadata().is_ok() && !self.is_ours(&place) {
            return Err(Error::Argument(format!(
                "{} is in the way, and is no export of {}\nhelp: move or remove it",
                place.display(),
                self.repository
            )));
        }
        let folder = self.path.join(table);
        fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;
        let prefix = format!(".{}.", self.file_name);
        remove_drafts(&folder, &prefix);
        // Unlike a temporary file's, these permissions are those of any new file.
        let draft = tempfile::Builder::new()
            .prefix(&prefix)
            .suffix(DRAFT_SUFFIX)
            .make_in(&folder, |path| File::create_new(path));
        let (file, path) = draft.map_err(Error::io("write to", &folder))?.into_parts();
        self.drafts.push((path, place));
        Ok(file)
    }

    /// Puts the drafts in their places, in the order in which they were made. The repository's files
    /// of the tables `left_out` are removed, since their ids are those of another revision.
    pub fn publish(self, left_out: &[&str]) -> Result<()> {
        for place in left_out.iter().map(|table| self.place(table)) {
            if self.is_ours(&place) {
                fs::remove_file(&place).map_err(Error::io("remove", &place))?;
            }
        }
        for (mut draft, place) in self.drafts {
            source::rename(&draft, &place).map_err(Error::io("write", &place))?;
            draft.disable_cleanup(true);
        }
        Ok(())
    }
}

/// Those that an export has left when it was killed. One that stays does no harm.
fn remove_drafts(folder: &Path, prefix: &str) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        if name.to_str().is_some_and(|it| it.starts_with(prefix) && it.ends_with(DRAFT_SUFFIX)) {
            fs::remove_file(entry.path()).ok();
        }
    }
}
