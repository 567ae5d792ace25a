//! A link to an indexed file is resolved where it stands, as compilers do, but defines nothing anew.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::ids::Ids;
use super::manifest::Entry;
use crate::extract::facts::SymbolIndex;
use crate::resolve::{Edges, FileId, SymbolRef};

/// For each source that is a link to another, that other. `entries` are sorted by path.
pub fn originals(entries: &[Entry]) -> BTreeMap<String, String> {
    let original = |link: &Entry| {
        let original = Entry::find(entries, link.target.as_deref()?)?;
        let is_alike = original.content == link.content && link.content.language().is_some();
        is_alike.then(|| (link.path.clone(), original.path.clone()))
    };
    entries.iter().filter_map(original).collect()
}

/// The edges of a file. Those of a link are only the ones that its original lacks.
pub fn own_edges(ids: &Ids, file: FileId) -> Edges {
    let mut edges = ids.program.edges(file);
    let Some(original) = ids.original(file) else { return edges };
    let known = ids.program.edges(original);
    let id = |symbol: Option<SymbolRef>| symbol.map(|symbol| ids.of(symbol));

    let calls: FxHashSet<_> = known.callees.iter().map(|it| (it.site, id(it.symbol))).collect();
    edges.callees.retain(|it| it.symbol.is_some() && !calls.contains(&(it.site, id(it.symbol))));
    let uses: FxHashSet<_> = known.references.iter().map(|it| (it.line, id(it.target))).collect();
    edges.references.retain(|it| it.target.is_some() && !uses.contains(&(it.line, id(it.target))));
    edges.symbols.retain(|&(symbol, _)| symbol == SymbolIndex::FILE);
    edges
}
