//! What the edges of each file were worked out from, so that an update redoes only what it must.
//!
//! Whatever a resolver can learn of other files is an *input*: one file with the targets of its
//! imports, the definitions that share one name, or the skeleton of a language family (its
//! namespaces, its module tree, and what is attached to its types). Inputs are hashed into buckets.
//! A file's edges stand as long as no bucket that was read for them has a new digest.

use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};

use rayon::prelude::*;

use super::attach::Owner;
use super::program::{DefRef, FileId, Key, Program, Unit};
use crate::lang::Family;
use crate::lang::modules::{Located, Style};
use crate::source::path;

pub type Bucket = u16;
const BUCKETS: usize = 1 << Bucket::BITS;

thread_local! {
    /// A file is resolved on one thread from start to end, and the hottest path notes a read.
    static READ: [Cell<u64>; BUCKETS / 64] = const { [const { Cell::new(0) }; BUCKETS / 64] };
}

pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[inline]
pub(super) fn note(bucket: Bucket) {
    READ.with(|words| words[usize::from(bucket / 64)].update(|word| word | 1 << (bucket % 64)));
}

/// The buckets that this thread has read since it last asked.
pub(super) fn take() -> Vec<Bucket> {
    let mut read = Vec::new();
    READ.with(|words| {
        for (start, mut word) in (0..BUCKETS).step_by(64).zip(words.iter().map(Cell::take)) {
            while word != 0 {
                read.push((start + word.trailing_zeros() as usize) as Bucket);
                word &= word - 1;
            }
        }
    });
    read
}

pub(super) fn skeleton(family: Family) -> Bucket {
    family as Bucket
}

/// For each bucket, a sum over what is in it, so that the order of adding does not matter.
pub struct Digests(pub Vec<u64>);

impl Digests {
    fn add(&mut self, bucket: Bucket, value: u64) {
        self.0[usize::from(bucket)] = self.0[usize::from(bucket)].wrapping_add(value);
    }
}

impl Program<'_> {
    /// `content` tells a file's versions apart. `settings` stands for all that the sources do not
    /// hold, and `manifests` for the files that say where crates are.
    pub fn digests(
        &self,
        content: impl Fn(usize) -> u64 + Sync,
        settings: u64,
        manifests: u64,
    ) -> Digests {
        let mut digests = Digests(vec![0; BUCKETS]);
        let sources = &self.units[..self.source_count];
        let versions: Vec<u64> = sources
            .par_iter()
            .enumerate()
            .map(|(file, unit)| digest((unit.id, content(file), self.imports_digest(unit))))
            .collect();
        for (unit, version) in sources.iter().zip(versions) {
            digests.add(unit.id as Bucket, version);
            let parent = unit.parent.map(|scope| {
                (self[scope.file].id, self[scope].def.map(|def| self.stable(scope.with(def))))
            });
            // A crate's root, and a class that is named after a Kotlin file, are found by path.
            let is_found_by_path = unit.family == Family::Rust
                || unit.rules.file_class_suffix.is_some() && unit.path.ends_with(".kt");
            digests.add(
                skeleton(unit.family),
                if is_found_by_path { digest((unit.id, parent)) } else { 0 },
            );
            if unit.family == Family::Python {
                digests.add(Key::of(path::stem(unit.path), unit.rules).bucket(), unit.id);
            }
        }
        self.add_folders(&mut digests);
        let files = |defs: &[DefRef]| {
            defs.iter()
                .fold(0_u64, |sum, def| sum.rotate_left(7).wrapping_mul(31) ^ self[def.file].id)
        };
        for (&(family, key, is_method), defs) in &self.namesakes {
            digests.add(key.bucket(), digest((family, key, is_method, files(defs))));
        }
        for (family, space) in self.spaces.all() {
            space.members.iter().for_each(|(key, defs)| {
                digests.add(key.bucket(), digest((space.id, key, files(defs))))
            });
            let ids = Vec::from_iter(space.files.iter().map(|&file| self[file].id));
            digests.add(space.id as Bucket, digest((space.id, ids)));
            let directives =
                Vec::from_iter(space.directives.iter().map(|scope| self[scope.file].id));
            digests.add(skeleton(family), digest((&space.name, directives)));
        }
        self.spaces.packages().for_each(|(family, folder, name)| {
            digests.add(skeleton(family), digest((folder, name)))
        });
        self.global_importers
            .iter()
            .for_each(|&file| digests.add(skeleton(self[file].family), self[file].id));
        for (owner, def, key) in self.attachments.all() {
            let owner = match owner {
                Owner::Def(class) => self.stable(class),
                Owner::Space(space) => digest(&self.spaces[space].name),
                other => digest(other),
            };
            digests.add(skeleton(self[def.file].family), digest((owner, self.stable(def), key)));
        }
        for family in std::collections::BTreeSet::from_iter(sources.iter().map(|unit| unit.family))
        {
            let declared = self
                .declared_types
                .iter()
                .map(|(variable, class)| digest((self[variable.file].id, self.stable(*class))));
            digests.add(
                skeleton(family),
                declared.fold(
                    digest((settings, (family == Family::Rust).then_some(manifests))),
                    u64::wrapping_add,
                ),
            );
        }
        digests
    }

    /// A Python package is found by the name of its folder, in the roots that the manifests give.
    fn add_folders(&self, digests: &mut Digests) {
        let Some(rules) =
            self.units.iter().find(|unit| unit.family == Family::Python).map(|unit| unit.rules)
        else {
            return;
        };
        digests.add(skeleton(Family::Python), digest(self.layout.python_projects()));
        for folder in self.layout.folders() {
            let found = self.layout.submodule(path::folder(folder), path::file_name(folder));
            digests.add(
                Key::of(path::file_name(folder), rules).bucket(),
                digest((folder, found.map(|found| self.place(found)))),
            );
        }
    }

    fn place(&self, located: Located) -> u64 {
        match located {
            Located::File(file) => self[FileId(file as u32)].id,
            Located::Folder(folder) => digest(folder),
            Located::Missing => 0,
        }
    }

    fn imports_digest(&self, unit: &Unit) -> u64 {
        let prefixes = unit.facts.imports.iter().filter_map(|import| import.bound_prefix);
        let prefixes = prefixes.map(|prefix| {
            self.layout.locate(unit.family, unit.path, &unit.facts.names[prefix], Style::Plain)
        });
        let located = unit.located.iter().copied().chain(prefixes);
        let places = Vec::from_iter(located.map(|located| located.map(|found| self.place(found))));
        let typings = unit.typings.iter().map(|(id, &file)| digest((id, self[file].id)));
        digest((places, typings.fold(0, u64::wrapping_add), unit.erasure))
    }

    /// Names a definition by what edits elsewhere in its file leave as it is.
    fn stable(&self, def: DefRef) -> u64 {
        let (unit, symbol) =
            (&self[def.file], self[def].symbol.map(|symbol| &self[def.file].facts[symbol]));
        let name = symbol.map(|symbol| (&unit.facts.texts[symbol.qualified], symbol.ordinal));
        // A block has no name, so it is known by its place among the file's blocks.
        let rank = || {
            unit.facts.defs[..def.id.0 as usize]
                .iter()
                .filter(|other| other.kind == self[def].kind)
                .count()
        };
        digest((unit.id, name, name.is_none().then(rank)))
    }
}
