//! From what has changed to the nodes whose tests must run.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Reach;
use super::assets::{Trace, Tracer};
use super::code::SymbolId;
use super::graph::Node;
use crate::error::Result;
use crate::extract::facts::Kind;
use crate::lang::Family;
use crate::source::path;
use crate::store::Snapshot;

/// What is to be tested.
#[derive(Debug, Default)]
pub struct Change {
    /// By their ids: those that were edited, and those that used what is gone.
    pub symbols: Vec<i64>,
    /// Those among them that are new.
    pub added: Vec<i64>,
    /// Files of any kind, each with what is known of its symbols.
    pub files: BTreeMap<String, FileChange>,
}

impl Change {
    pub fn is_empty(&self) -> bool {
        self.symbols.is_empty() && self.files.is_empty()
    }
}

#[derive(Debug, Default)]
pub struct FileChange {
    /// Some of its symbols are among those that were edited.
    pub has_symbols: bool,
    /// The qualified names of the symbols that are gone, or whose decorators differ. What these did
    /// for the class or module around them is no longer in the graph.
    pub withdrawn: Vec<String>,
}

/// The nodes that a change touches.
#[derive(Default)]
pub struct Targets {
    pub(super) nodes: Vec<Node>,
    /// The files that differ.
    pub(super) files: Vec<String>,
    /// For each file that does not lead to its tests as code does, how it leads to them.
    pub(super) traces: Vec<(String, Trace)>,
}

impl Reach {
    pub fn targets(&self, snapshot: &Snapshot, change: &Change) -> Result<Targets> {
        let code = &self.code;
        let mut files: Vec<String> = change.files.keys().cloned().collect();
        let mut targets = Targets { files: files.clone(), ..Targets::default() };
        for &id in &change.symbols {
            match code.symbol(id) {
                Some(symbol) => targets.nodes.push(Node::named(symbol)),
                // A key or a heading stands for its file.
                None => snapshot.scan("symbol", &[("id", id.into())], ["file"], |[file]| {
                    files.push(file.text().to_owned());
                })?,
            }
        }
        let added = change.added.iter().filter_map(|&id| code.symbol(id));
        targets.nodes.extend(added.filter_map(|member| self.obliged_by(member)).map(Node::named));
        files.sort_unstable();
        files.dedup();
        let built = OnceCell::new();
        let tracer = || match built.get() {
            Some(tracer) => Ok(tracer),
            None => Tracer::new(self, snapshot).map(|tracer| built.get_or_init(|| tracer)),
        };
        let mut followed = FxHashSet::default();
        for file in files {
            if let Some(known) = change.files.get(&file) {
                targets.nodes.extend(self.holders(&file, known));
            }
            let trace = match code.file(&file) {
                Some(own) if !self.is_sample(&file) => match self.governed_by_code(&file) {
                    None if !self.suite.has_family(code[own].family()) => {
                        tracer()?.trace_as_data(&file)
                    }
                    governed => governed,
                },
                None if self.is_gone_code(&file, change) => self.governed_by_removed(&file),
                _ => Some(tracer()?.trace(&file)),
            };
            if let Some(trace) = trace {
                if followed.insert(trace.clone()) {
                    targets.nodes.extend(self.targets_of(&trace));
                }
                targets.traces.push((file, trace));
            }
        }
        Ok(targets)
    }

    /// The type whose subtypes must all implement a member.
    fn obliged_by(&self, member: SymbolId) -> Option<SymbolId> {
        let code = &self.code;
        let is_abstract = code[member].decorator(|name| name.starts_with("abstract")).is_some();
        code.class_of(member).filter(|&class| is_abstract || code[class].kind == Kind::Interface)
    }

    /// The classes and modules whose meaning changes though their own lines do not.
    fn holders(&self, file: &str, change: &FileChange) -> Vec<Node> {
        let code = &self.code;
        let Some(file) = code.file(file).map(|id| &code[id]) else { return Vec::new() };
        let holder = |qualified: &String| {
            let outer = qualified.rsplit_once('.').map_or("", |(outer, _)| outer);
            let name = outer.rsplit('.').next().and_then(|name| code.name(file, name));
            // A Go or Rust method may stand in another file than its type.
            let namesakes = name.into_iter().flat_map(|name| &code[name].symbols);
            let holders: Vec<_> =
                namesakes.filter(|&&own| &*code[own].qualified == outer).collect();
            let own = holders.iter().find(|&&&own| code.file_of(own).path == file.path);
            match own {
                Some(&&own) => vec![own],
                None => holders.into_iter().copied().chain([file.module]).collect(),
            }
        };
        let whole = (!change.has_symbols).then_some(file.module);
        change.withdrawn.iter().flat_map(holder).chain(whole).map(Node::named).collect()
    }

    fn governed_by_code(&self, file: &str) -> Option<Trace> {
        // A test in another language can reach it through a library or a process.
        let own = &self.code[self.code.file(file)?];
        let is_foreign = own.is_native() && !self.suite.has_family(own.family());
        self.governed_by_settings(file)
            .or_else(|| is_foreign.then(|| self.governed_by_unknown(file)))
    }

    fn is_gone_code(&self, file: &str, change: &Change) -> bool {
        let is_code = crate::lang::Language::of(file).is_some_and(|language| language.is_code());
        is_code && change.files.get(file).is_some_and(|known| !known.withdrawn.is_empty())
    }

    /// Its importers are known from the old index. What loaded it without an import is not, so all
    /// code that could have is taken: a `conftest.py`, a Go file and a plugin serve their folder.
    fn governed_by_removed(&self, file: &str) -> Option<Trace> {
        let family = crate::lang::Language::of(file)?.family;
        let is_leaf = path::is_test(file)
            && family != Family::Go
            && ["test", "spec"].iter().any(|word| path::stem(file).to_lowercase().contains(word))
            && path::stem(file) != "conftest";
        let has_code = |folder: &&str| self.code.files_under(folder).next().is_some();
        let folder = path::ancestors(file).find(has_code).unwrap_or("").to_owned();
        let governed = || (!is_leaf).then_some(Trace::Governs { folder, family: Some(family) });
        self.governed_by_settings(file).or_else(governed)
    }
}
