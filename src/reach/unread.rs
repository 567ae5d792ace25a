//! Code that is not in the index, and by which a test may still come to a change.
//!
//! Who runs such a file is not known. So if what it names may run the change, it governs all the code
//! of its kind in its package.

use std::collections::BTreeMap;

use super::Reach;
use super::assets::Trace;
use super::graph::Node;
use super::search::Search;
use super::words;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::lang::{Family, Language};
use crate::source::{GapReason, SkipReason, path};
use crate::store::Snapshot;

/// The languages that are not read, by the family whose code they call and are called by.
const UNREAD_EXTENSIONS: [(Family, &str); 8] = [
    (Family::Python, "pyx pxi mako"),
    (Family::JavaScript, "coffee marko res"),
    (Family::Jvm, "scala groovy clj jsp"),
    (Family::CSharp, "vb fs cshtml razor"),
    (Family::C, "m mm inc def y"),
    (Family::Fortran, "fypp fpp"),
    (Family::Ruby, "erb haml slim jbuilder"),
    (Family::Php, "module theme"),
];

/// The files of one family in one package.
pub struct UnreadGroup {
    first_file: String,
    governs: Trace,
    /// All that they may run, sorted.
    live: Vec<Node>,
}

/// The same, with what the files name.
struct Naming {
    first_file: String,
    named: Vec<Node>,
}

impl Reach {
    /// For each such group that may run one of `changed`, one of its files and what it governs.
    pub(super) fn unread_callers(
        &self,
        snapshot: &Snapshot,
        changed: &[Node],
        cancel: &Cancel,
    ) -> Result<Vec<(String, Trace)>> {
        let reach = self.shared();
        let snapshot = snapshot.clone();
        let groups =
            self.unread.get(cancel, move |cancel| reach.unread_groups(&snapshot, cancel))?;
        let is_caller = |group: &&UnreadGroup| {
            changed.iter().any(|node| group.live.binary_search(node).is_ok())
        };
        let callers = groups.iter().filter(is_caller);
        Ok(callers.map(|group| (group.first_file.clone(), group.governs.clone())).collect())
    }

    fn unread_groups(&self, snapshot: &Snapshot, cancel: &Cancel) -> Result<Vec<UnreadGroup>> {
        let mut namings: BTreeMap<(&str, Family), Naming> = BTreeMap::new();
        let mut files = unread_code(snapshot)?;
        files.retain(|(file, family)| {
            self.code.file(file).is_none() && self.suite.has_family(*family)
        });
        for (file, family) in &files {
            cancel.check()?;
            let text = self.disk.read_gap(file).unwrap_or_default();
            let names: rustc_hash::FxHashSet<&str> = words::all(&text).collect();
            let symbols = names.into_iter().filter_map(|name| self.code.name_in(*family, name));
            let symbols = symbols.flat_map(|name| &self.code[name].symbols);
            let naming = namings
                .entry((self.package_of(file), *family))
                .or_insert_with(|| Naming { first_file: file.clone(), named: Vec::new() });
            let product = symbols.filter(|&&symbol| !self.code[symbol].is_test);
            naming.named.extend(product.map(|&symbol| Node::used(&self.code, symbol)));
        }
        let mut groups = Vec::new();
        for ((folder, family), Naming { first_file, named }) in namings {
            let mut live = Search::new(&self.graph, &named, None, cancel)?.order;
            live.sort_unstable();
            let governs = Trace::Unread { folder: folder.to_owned(), family };
            groups.push(UnreadGroup { first_file, governs, live });
        }
        Ok(groups)
    }
}

/// Sorted, each with its family. A minified bundle is made of sources, and calls none of them.
fn unread_code(snapshot: &Snapshot) -> Result<Vec<(String, Family)>> {
    let mut files = Vec::new();
    snapshot.scan("gap", &[], ["file", "reason"], |[file, reason]| {
        let file = file.text();
        let is_its = |extensions: &str| extensions.split(' ').any(|it| it == path::extension(file));
        let family = match GapReason::parse(reason.text()) {
            Some(GapReason::UnreadLanguage) => UNREAD_EXTENSIONS
                .iter()
                .find(|(_, extensions)| is_its(extensions))
                .map(|&(family, _)| family),
            Some(GapReason::Skipped(why)) if why != SkipReason::Minified => {
                Language::of(file).map(|language| language.family)
            }
            _ => None,
        };
        if let Some(family) = family {
            files.push((file.to_owned(), family));
        }
    })?;
    files.sort_unstable();
    Ok(files)
}
