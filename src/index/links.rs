//! A link to an indexed file is resolved where it stands, as compilers do, but defines nothing anew.

use rustc_hash::{FxHashMap, FxHashSet};

use super::load::Loaded;
use super::rows::Ids;
use crate::extract::facts::SymbolIndex;
use crate::resolve::{Edges, FileId, Program, Source, SymbolRef};

/// For each source that is a link to another, that other.
pub fn originals(files: &[Loaded], sources: &[Source]) -> FxHashMap<FileId, FileId> {
    let position = |path: &str| sources.binary_search_by(|source| source.path.cmp(path)).ok();
    let original = |link: &Loaded| {
        let target = link.entry.target.as_deref()?;
        let known = files.binary_search_by(|file| file.entry.path.as_str().cmp(target)).ok()?;
        let pair = position(&link.entry.path).zip(position(target))?;
        let is_alike = files[known].entry.content == link.entry.content;
        is_alike.then_some((FileId(pair.0 as u32), FileId(pair.1 as u32)))
    };
    files.iter().filter_map(original).collect()
}

/// The edges of a file. Those of a link are only the ones that its original lacks.
pub fn own_edges(program: &Program, ids: &Ids, file: FileId) -> Edges {
    let mut edges = program.edges(file);
    let Some(original) = ids.original(file) else { return edges };
    let known = program.edges(original);
    let id = |symbol: Option<SymbolRef>| symbol.map(|symbol| ids.of(symbol));

    let calls: FxHashSet<_> = known.callees.iter().map(|it| (it.site, id(it.symbol))).collect();
    edges.callees.retain(|it| it.symbol.is_some() && !calls.contains(&(it.site, id(it.symbol))));
    let uses: FxHashSet<_> = known.references.iter().map(|it| (it.line, id(it.target))).collect();
    edges.references.retain(|it| it.target.is_some() && !uses.contains(&(it.line, id(it.target))));
    edges.symbols.retain(|&(symbol, _)| symbol == SymbolIndex::FILE);
    edges.inputs.extend(known.inputs);
    edges
}
