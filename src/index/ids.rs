//! The ids by which rows name symbols and sites.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::extract::facts::SymbolIndex;
use crate::resolve::{FileId, FileKey, Files, Program, SymbolRef};

/// JSON readers keep integers of this many bits exactly.
pub const ID_BITS: u32 = 53;

/// The id of every symbol, worked out for a file when it is first needed.
pub struct IdTable {
    /// For each link, the file whose symbols it shares.
    originals: FxHashMap<FileId, FileId>,
    known: Vec<OnceLock<Box<[i64]>>>,
}

/// The same, for one job.
pub struct Ids<'a> {
    pub program: &'a Program<'a>,
    table: &'a IdTable,
}

pub fn id(path: &str, qualified: &str, ordinal: u32) -> i64 {
    let mut hasher = blake3::Hasher::new();
    hasher.update(path.as_bytes()).update(&[0]).update(qualified.as_bytes());
    let mut bytes = [0; 8];
    hasher.update(&ordinal.to_le_bytes()).finalize_xof().fill(&mut bytes);
    (u64::from_le_bytes(bytes) >> (u64::BITS - ID_BITS)) as i64
}

/// A file's sites are counted from the id of its module.
pub fn site_id(module: i64, number: i64) -> i64 {
    (module + 1 + number).rem_euclid(1 << ID_BITS)
}

impl IdTable {
    pub fn new(files: &Files, originals: &BTreeMap<String, String>) -> Self {
        let file = |path: &str| files.find(FileKey::of(path));
        let originals =
            originals.iter().filter_map(|(link, original)| file(link).zip(file(original)));
        Self { originals: originals.collect(), known: vec![OnceLock::new(); files.count()] }
    }

    pub fn in_job<'a>(&'a self, program: &'a Program<'a>) -> Ids<'a> {
        Ids { program, table: self }
    }
}

impl Ids<'_> {
    pub fn original(&self, link: FileId) -> Option<FileId> {
        self.table.originals.get(&link).copied()
    }

    pub fn of(&self, symbol: SymbolRef) -> i64 {
        let all = || self.of_file(symbol.file);
        self.table.known[symbol.file.index()].get_or_init(all)[symbol.id.0 as usize]
    }

    /// The symbol with this id in the file at a path.
    pub fn symbol(&self, path: &str, id: i64) -> Option<SymbolRef> {
        let file = self.program.find(path)?;
        let count = self.program[file].facts.symbols.len() as u32;
        (0..count).map(|index| file.at(SymbolIndex(index))).find(|&symbol| self.of(symbol) == id)
    }

    /// The file at a path, and the position among its sites of the one with this id.
    pub fn site(&self, path: &str, site: i64) -> Option<(FileId, usize)> {
        let file = self.program.find(path)?;
        let first = site_id(self.of(file.at(SymbolIndex::FILE)), 0);
        Some((file, (site - first).rem_euclid(1 << ID_BITS) as usize))
    }

    /// A link's module is its own.
    fn of_file(&self, file: FileId) -> Box<[i64]> {
        let path = self.program.path(file);
        let facts = &self.program[file].facts;
        let home = self.original(file).map_or(path, |original| self.program.path(original));
        let homes = std::iter::once(path).chain(std::iter::repeat(home));
        let symbols = facts.symbols.iter().zip(homes);
        symbols.map(|(it, home)| id(home, &facts.texts[it.qualified], it.ordinal)).collect()
    }
}
