//! The new imports that change nothing for a test, since its set-up loads both ends of them anyway.
//!
//! Such an import can still fail, and then fails alike for each test with that set-up. So one file of
//! them is enough.

use rustc_hash::FxHashSet;

use super::Reach;
use super::changes::{AddedImport, Change};
use super::code::{File, FileId, Import, Imported};
use super::graph::Node;
use super::suite::Setup;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::extract::facts::Timing;
use crate::source::path;

impl Reach {
    /// The test file, by its position in the suite, that shows whether a file still loads. There is none
    /// if the imports that the file has gained may do more than fail.
    pub(super) fn witness(
        &self,
        id: FileId,
        change: &Change,
        cancel: &Cancel,
    ) -> Result<Option<usize>> {
        let file = &self.code[id];
        let loaded = [Node::named(file.module)];
        let loaders = self.liveness(cancel)?.files_reaching(&loaded, cancel, |test, _| test)?;
        let setup = self.common_setup(&loaders);
        if file.is_test || setup.contains(&id) || self.may_hide_names(id, added_to(file, change)) {
            return Ok(None);
        }
        let anyway = self.loaded_without_additions(setup, change);
        let libraries = anyway.iter().flat_map(|&it| self.former_imports(it, change));
        let libraries = FxHashSet::from_iter(libraries.map(top_package));
        let is_loaded = |import: &Import| match import.target {
            Imported::Code(target) => anyway.contains(&target),
            Imported::Unknown => libraries.contains(top_package(import)),
            Imported::Data(_) => false,
        };
        let mut added = file.imports.iter().filter(|it| is_among(it, added_to(file, change)));
        if !anyway.contains(&id) || !added.all(is_loaded) {
            return Ok(None);
        }
        let size = |&test: &usize| self.suite.files[test].cases.len();
        Ok(loaders.into_iter().filter(|test| size(test) > 0).min_by_key(size))
    }

    /// The files that the runner loads for each of some test files.
    fn common_setup(&self, tests: &[usize]) -> FxHashSet<FileId> {
        let own = tests.iter().map(|&test| loaded_by(&self.suite.files[test].setup));
        own.reduce(|a, b| &a & &b).unwrap_or_default()
    }

    /// A new name takes the place of another where a star brings it, or where a submodule has it.
    fn may_hide_names(&self, id: FileId, added: &[AddedImport]) -> bool {
        let code = &self.code;
        let is_star =
            |it: &Import| it.target == Imported::Code(id) && it.name.as_deref() == Some("*");
        let is_submodule = |name: &String| {
            let stem = path::child(path::folder(&code[id].path), name);
            code.file(&format!("{stem}.py")).is_some() || code.is_python_package(&stem)
        };
        let is_package = path::file_name(&code[id].path) == "__init__.py";
        code.file_ids().any(|other| code[other].imports.iter().any(is_star))
            || (is_package && added.iter().flat_map(|it| &it.name).any(is_submodule))
    }

    /// What some files load by their top-level imports, with the packages around all of those.
    fn loaded_without_additions(
        &self,
        start: FxHashSet<FileId>,
        change: &Change,
    ) -> FxHashSet<FileId> {
        let code = &self.code;
        let mut pending = Vec::from_iter(start);
        let mut loaded = FxHashSet::default();
        while let Some(id) = pending.pop() {
            if !loaded.insert(id) {
                continue;
            }
            for import in self.former_imports(id, change) {
                if let Imported::Code(target) = import.target {
                    pending.push(target);
                }
            }
            let folders = path::ancestors(&code[id].path);
            pending.extend(folders.map_while(|it| code.file(&path::child(it, "__init__.py"))));
        }
        loaded
    }

    fn former_imports<'r>(
        &'r self,
        id: FileId,
        change: &'r Change,
    ) -> impl Iterator<Item = &'r Import> {
        let file = &self.code[id];
        let added = added_to(file, change);
        file.imports.iter().filter(move |it| {
            it.source == file.module && it.timing == Timing::Direct && !is_among(it, added)
        })
    }
}

fn added_to<'c>(file: &File, change: &'c Change) -> &'c [AddedImport] {
    change.files.get(&file.path).map_or(&[], |known| &known.added_imports)
}

fn is_among(import: &Import, added: &[AddedImport]) -> bool {
    added.iter().any(|it| it.module == import.module && it.name == import.name)
}

fn top_package(import: &Import) -> &str {
    import.module.split('.').find(|it| !it.is_empty()).unwrap_or_default()
}

fn loaded_by(setup: &[Setup]) -> FxHashSet<FileId> {
    let mut files = FxHashSet::default();
    for step in setup {
        match step {
            Setup::Load(file) => files.extend([*file]),
            Setup::Shared(shared) => files.extend(loaded_by(shared)),
            Setup::Run(_) | Setup::Example { .. } => {}
        }
    }
    files
}
