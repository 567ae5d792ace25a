//! Which files a C or C++ file pastes in.

use rustc_hash::FxHashSet;

use super::db::{FileId, Program, Table, Unit};
use super::entries::Entries;
use crate::lang::modules::Located;
use crate::source::path;

/// A header that includes this many is an umbrella. What it pastes in is listed once, and is not
/// followed anew for each file that includes it.
const MANY_INCLUDES: usize = 64;

/// The files whose text one file pastes in, directly or not.
#[derive(Default)]
pub struct Includes {
    files: FxHashSet<FileId>,
    /// What these paste in is not among `files`.
    umbrellas: Vec<FileId>,
}

impl Includes {
    /// Other languages paste none.
    pub fn of(program: &Program, file: FileId) -> Self {
        let mut includes = Self::default();
        let mut pending = Vec::from_iter(program[file].rules.is_c_or_cpp().then_some(file));
        while let Some(next) = pending.pop() {
            let unit = &program[next];
            if is_umbrella(unit) && program.has(Table::Umbrella(unit.key)) {
                includes.umbrellas.push(next);
                continue;
            }
            for located in &unit.located {
                if let Some(Located::File(index)) = *located
                    && includes.files.insert(FileId(index as u32))
                {
                    pending.push(FileId(index as u32));
                }
            }
        }
        includes
    }

    pub fn has(&self, program: &Program, file: FileId) -> bool {
        let pastes =
            |&umbrella| program.has(Table::Pasted(program.key(umbrella), program.key(file)));
        self.files.contains(&file) || self.umbrellas.iter().any(pastes)
    }

    /// Those that it has of some sorted files, in any order.
    pub fn among(&self, program: &Program, files: &[FileId]) -> Vec<FileId> {
        if self.umbrellas.is_empty() && self.files.len() < files.len() {
            self.files.iter().copied().filter(|file| files.binary_search(file).is_ok()).collect()
        } else {
            files.iter().copied().filter(|&file| self.has(program, file)).collect()
        }
    }
}

pub fn is_header(unit: &Unit) -> bool {
    unit.rules.is_c_or_cpp() && path::extension(unit.path).starts_with('h')
}

fn is_umbrella(unit: &Unit) -> bool {
    unit.located.len() >= MANY_INCLUDES && is_header(unit)
}

/// Lists all that an umbrella pastes in. The stage that does this sees no such list of another.
pub fn list_pasted(program: &Program, file: FileId, entries: &mut Entries) {
    let unit = entries.unit;
    if is_umbrella(unit) {
        entries.add_file(Table::Umbrella(unit.key));
        for pasted in Includes::of(program, file).files {
            entries.add_file(Table::Pasted(unit.key, program.key(pasted)));
        }
    }
}
