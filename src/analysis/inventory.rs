//! The files of a folder, with their lines, functions and classes.

use rayon::prelude::*;

use super::Analysis;
use super::area::Area;
use crate::error::Result;
use crate::index::on_workers;
use crate::source::{self, Place, path};

pub const MAX_FILES: usize = 50_000;

pub struct Inventory {
    /// In the order of their paths.
    pub files: Vec<ListedFile>,
    /// 0 is unlimited.
    pub max_depth: usize,
    /// How many files lie deeper than that.
    pub too_deep: usize,
    /// How many come after the first [`MAX_FILES`].
    pub past_limit: usize,
    /// How many are binary, too large or unreadable.
    pub unreadable: usize,
}

pub struct ListedFile {
    /// As answers spell it.
    pub path: String,
    /// From the folder.
    pub below: String,
    /// None if the index does not hold it.
    pub language: Option<String>,
    pub is_test: bool,
    pub size: Size,
}

#[derive(Default, Clone, Copy)]
pub struct Size {
    pub lines: usize,
    /// In a data file, its headings or keys.
    pub functions: usize,
    pub classes: usize,
}

impl Size {
    pub fn of_all<'a>(files: impl IntoIterator<Item = &'a ListedFile>) -> Self {
        let mut total = Self::default();
        for file in files {
            total.lines += file.size.lines;
            total.functions += file.size.functions;
            total.classes += file.size.classes;
        }
        total
    }
}

impl Analysis {
    pub(crate) fn inventory(&self, area: &Area, max_depth: usize) -> Result<Inventory> {
        let mut paths = source::files(&area.place)?;
        paths.retain(|path| area.holds(path));
        let start = path::prefix(&area.place.relative).len();
        let is_too_deep =
            |path: &mut String| max_depth > 0 && path[start..].split('/').count() > max_depth;
        let too_deep = paths.extract_if(.., is_too_deep).count();
        let past_limit = paths.len().saturating_sub(MAX_FILES);
        paths.truncate(MAX_FILES);
        let files = on_workers(|| {
            let listed = paths.par_iter().map(|path| self.listed_file(&area.place, path));
            listed.filter_map(Result::transpose).collect::<Result<Vec<_>>>()
        })?;
        let unreadable = paths.len() - files.len();
        Ok(Inventory { files, max_depth, too_deep, past_limit, unreadable })
    }

    /// None if it cannot be read.
    fn listed_file(&self, folder: &Place, file: &str) -> Result<Option<ListedFile>> {
        let snapshot = self.snapshot();
        let mut language = None;
        let mut size = Size::default();
        snapshot.scan(
            "file",
            &[("path", file.into())],
            ["language", "lines"],
            |[name, lines]| {
                language = Some(name.text().to_owned());
                size.lines = lines.number() as usize;
            },
        )?;
        snapshot.scan("symbol", &[("file", file.into())], ["kind"], |[kind]| {
            match kind.text() {
                "function" | "method" | "constructor" | "section" | "key" => size.functions += 1,
                "class" | "interface" | "enum" | "type" => size.classes += 1,
                _ => {}
            }
        })?;
        if language.is_none() {
            let Ok((text, _)) = source::read(&folder.home.path().join(file)) else {
                return Ok(None);
            };
            size.lines = text.lines().count();
        }
        Ok(Some(ListedFile {
            path: folder.spell(file),
            below: file[path::prefix(&folder.relative).len()..].to_owned(),
            language,
            is_test: path::is_test(file),
            size,
        }))
    }
}
