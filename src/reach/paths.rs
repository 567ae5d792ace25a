//! The source files that a string or an unresolved import could mean.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use super::code::{Code, FileId};
use crate::lang::{Family, Language};
use crate::source::Checkouts;
use crate::source::path::{self, module_path};

pub struct Paths<'c> {
    code: &'c Code,
    checkouts: &'c Checkouts,
    /// By the last name of the module.
    modules: FxHashMap<&'c str, Vec<FileId>>,
}

impl<'c> Paths<'c> {
    pub fn new(code: &'c Code, checkouts: &'c Checkouts) -> Self {
        let mut modules: FxHashMap<&str, Vec<FileId>> = FxHashMap::default();
        for file in code.file_ids() {
            modules.entry(path::file_name(module_path(&code[file].path))).or_default().push(file);
        }
        Self { code, checkouts, modules }
    }

    /// The files of any language whose path ends with a text such as `../bin/cli.js`.
    pub fn by_file_name(&self, from: &str, text: &str) -> Vec<FileId> {
        if !Language::of(text).is_some_and(Language::is_code) {
            return Vec::new();
        }
        if let Some(file) = path::join(path::folder(from), text).and_then(|p| self.code.file(&p)) {
            return vec![file];
        }
        let tail = known_tail(text);
        let last = match path::file_name(module_path(tail)) {
            // A bare `index.js` could be any.
            "" => return self.code.file(tail).into_iter().collect(),
            last => last,
        };
        let fits = |&file: &FileId| ends_with(&self.code[file].path, tail);
        self.own_or_all(from, self.named(last).filter(fits).collect())
    }

    /// The files of one family for a path without an extension, such as `@/shop/cart`.
    pub fn by_module_path(&self, from: &str, family: Family, text: &str) -> Vec<FileId> {
        let bare = if Language::of(text).is_some() { module_path(text) } else { text };
        let beside = path::join(path::folder(from), bare).filter(|_| text.starts_with('.'));
        let fitting = |tail: &str| -> Vec<FileId> {
            let named = self.named(path::file_name(tail));
            let in_family = named.filter(|&file| self.code[file].family() == family);
            in_family.filter(|&file| ends_with(module_path(&self.code[file].path), tail)).collect()
        };
        match beside.as_deref().map(fitting) {
            Some(found) if !found.is_empty() => found,
            _ => self.own_or_all(from, fitting(known_tail(bare))),
        }
    }

    /// The Python modules that would have this dotted name if their top folder were on the path.
    pub fn by_dotted_name(&self, from: &str, text: &str) -> Vec<FileId> {
        let last = text.rsplit('.').next().unwrap_or(text);
        let tail = LazyCell::new(|| text.replace('.', "/"));
        let fits = |&file: &FileId| {
            let module = module_path(&self.code[file].path);
            let is_top = |above: &str| self.code.file(&format!("{above}__init__.py")).is_none();
            self.code[file].family() == Family::Python
                && ends_with(module, &tail)
                && is_top(&module[..module.len() - tail.len()])
        };
        self.own_or_all(from, self.named(last).filter(fits).collect())
    }

    /// A repository's own files hide their namesakes in the others.
    fn own_or_all(&self, from: &str, mut files: Vec<FileId>) -> Vec<FileId> {
        let is_own = |file: &FileId| !self.checkouts.are_apart(from, &self.code[*file].path);
        if files.iter().any(is_own) {
            files.retain(is_own);
        }
        files
    }

    pub fn named(&self, last: &str) -> impl Iterator<Item = FileId> + use<'_> {
        self.modules.get(last).into_iter().flatten().copied()
    }
}

/// The end of a path, from after its last part that is relative, computed or an alias.
pub fn known_tail(text: &str) -> &str {
    let is_unknown = |part: &str| {
        matches!(part, "" | "." | "..")
            || part.starts_with(['@', '~', '#'])
            || part.contains(['$', '{', '}', '%', '*', '<'])
    };
    let mut start = text.rfind('/').map_or(0, |slash| slash + 1);
    while let Some(before) = text[..start].strip_suffix('/')
        && !is_unknown(path::file_name(before))
    {
        start = before.len() - path::file_name(before).len();
    }
    &text[start..]
}

/// Whether the last parts of `whole` are those of `tail`.
pub fn ends_with(whole: &str, tail: &str) -> bool {
    whole.strip_suffix(tail).is_some_and(|head| head.is_empty() || head.ends_with('/'))
}
