//! From what has changed to the nodes whose tests must run.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Reach;
use super::assets::{Trace, Tracer};
use super::code::{FileId, SymbolId};
use super::graph::Node;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::extract::facts::Kind;
use crate::lang::Language;
use crate::store::{Blocks, Snapshot};

/// In so many files at most, new imports are looked into. Each takes a search of the graph.
const MAX_IMPORTING_FILES: usize = 100;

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
    pub is_removed: bool,
    /// The qualified names of the symbols that are gone, or whose decorators differ. What these did
    /// for the class or module around them is no longer in the graph.
    pub withdrawn: Vec<String>,
    /// If there are any, they are all that differs in its module, which is then not among the symbols.
    pub added_imports: Vec<AddedImport>,
}

#[derive(Debug)]
pub struct AddedImport {
    pub module: String,
    pub name: Option<String>,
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

/// A tracer reads every string of the code, which a change to code alone seldom needs.
struct LazyTracer<'r> {
    reach: &'r Reach,
    snapshot: &'r Snapshot,
    cancel: &'r Cancel,
    built: OnceCell<Tracer<'r>>,
}

impl<'r> LazyTracer<'r> {
    fn get(&self) -> Result<&Tracer<'r>> {
        if let Some(tracer) = self.built.get() {
            return Ok(tracer);
        }
        let tracer = Tracer::new(self.reach, &Blocks::all(self.snapshot, self.cancel)?)?;
        Ok(self.built.get_or_init(|| tracer))
    }
}

impl Reach {
    pub fn targets(
        &self,
        snapshot: &Snapshot,
        change: &Change,
        cancel: &Cancel,
    ) -> Result<Targets> {
        let mut targets = Targets {
            nodes: self.symbol_targets(change),
            files: change.files.keys().cloned().collect(),
            traces: Vec::new(),
        };
        self.add_importing_files(change, &mut targets, cancel)?;
        let tracer = LazyTracer { reach: self, snapshot, cancel, built: OnceCell::new() };
        let mut followed = FxHashSet::default();
        for file in self.files_to_trace(snapshot, change)? {
            cancel.check()?;
            if let Some(known) = change.files.get(&file) {
                targets.nodes.extend(self.holders(&file, known));
            }
            if let Some(trace) = self.trace_of(&file, change, &tracer)? {
                if followed.insert(trace.clone()) {
                    targets.nodes.extend(self.targets_of(&trace));
                }
                targets.traces.push((file, trace));
            }
        }
        for (file, trace) in self.unread_callers(snapshot, &targets.nodes, cancel)? {
            targets.nodes.extend(self.targets_of(&trace));
            targets.traces.push((file, trace));
        }
        Ok(targets)
    }

    /// A module that only imports more needs one test that loads it, or else all.
    fn add_importing_files(
        &self,
        change: &Change,
        targets: &mut Targets,
        cancel: &Cancel,
    ) -> Result<()> {
        let importing = change.files.iter().filter(|(_, known)| !known.added_imports.is_empty());
        for (count, (path, _)) in importing.enumerate() {
            let Some(file) = self.code.file(path) else { continue };
            let is_affordable = count < MAX_IMPORTING_FILES;
            match is_affordable.then(|| self.witness(file, change, cancel)).transpose()?.flatten() {
                Some(test) => {
                    targets.nodes.push(self.setup_node(test));
                    targets.traces.push((path.clone(), Trace::Loaded(test)));
                }
                None => targets.nodes.push(Node::named(self.code[file].module)),
            }
        }
        Ok(())
    }

    /// The changed symbols that are code, and the types on which the new ones put a demand.
    fn symbol_targets(&self, change: &Change) -> Vec<Node> {
        let edited = change.symbols.iter().filter_map(|&id| self.code.symbol(id));
        let added = change.added.iter().filter_map(|&id| self.code.symbol(id));
        let obliged = added.filter_map(|member| self.obliged_by(member));
        edited.chain(obliged).map(Node::named).collect()
    }

    /// The changed files. A symbol that is not code, such as a key or a heading, stands for its file.
    fn files_to_trace(&self, snapshot: &Snapshot, change: &Change) -> Result<Vec<String>> {
        let mut files: Vec<String> = change.files.keys().cloned().collect();
        for &id in change.symbols.iter().filter(|&&id| self.code.symbol(id).is_none()) {
            files.extend(snapshot.texts("symbol", &[("id", id.into())], "file")?);
        }
        files.sort_unstable();
        files.dedup();
        Ok(files)
    }

    /// How a file leads to tests. There is no trace if it is followed only as code, by its symbols.
    fn trace_of(&self, file: &str, change: &Change, tracer: &LazyTracer) -> Result<Option<Trace>> {
        Ok(match self.code.file(file) {
            // A script or a notebook is started by its path, as data is read.
            Some(_) if Language::of(file).is_none() => Some(tracer.get()?.trace(file)),
            Some(id) if !self.is_sample(file) => match self.governed_by_code(file) {
                None if !self.suite.has_family(self.code[id].family()) => {
                    tracer.get()?.trace_as_data(file)
                }
                governed => governed,
            },
            None if self.is_gone_code(file, change) => self.governed_by_removed(file),
            _ => Some(tracer.get()?.trace(file)),
        })
    }

    /// The type whose subtypes must all implement a member.
    fn obliged_by(&self, member: SymbolId) -> Option<SymbolId> {
        let code = &self.code;
        let is_abstract = code[member].decorator(|name| name.starts_with("abstract")).is_some();
        code.class_of(member).filter(|&class| is_abstract || code[class].kind == Kind::Interface)
    }

    /// The classes and modules whose meaning changes though their own lines do not.
    fn holders(&self, file: &str, change: &FileChange) -> Vec<Node> {
        let Some(file) = self.code.file(file) else { return Vec::new() };
        let mut holders = Vec::new();
        for qualified in &change.withdrawn {
            holders.extend(self.holders_of(file, qualified));
        }
        if !change.has_symbols {
            holders.push(self.code[file].module);
        }
        holders.into_iter().map(Node::named).collect()
    }

    /// What may have held a definition of `file` that had this qualified name.
    fn holders_of(&self, file: FileId, qualified: &str) -> Vec<SymbolId> {
        let code = &self.code;
        let outer = qualified.rsplit_once('.').map_or("", |(outer, _)| outer);
        let name = outer.rsplit('.').next().and_then(|name| code.name(&code[file], name));
        let namesakes = name.into_iter().flat_map(|name| &code[name].symbols).copied();
        let mut holders =
            Vec::from_iter(namesakes.filter(|&symbol| &*code[symbol].qualified == outer));
        if let Some(&in_file) = holders.iter().find(|&&holder| code[holder].file == file) {
            return vec![in_file];
        }
        // A Go or Rust method may stand in another file than its type.
        holders.push(code[file].module);
        holders
    }

    fn is_gone_code(&self, file: &str, change: &Change) -> bool {
        let is_code = Language::of(file).is_some_and(|language| language.is_code());
        is_code && change.files.get(file).is_some_and(|known| !known.withdrawn.is_empty())
    }
}
