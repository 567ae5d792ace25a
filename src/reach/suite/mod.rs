//! A project's tests, found as their runners find them. No test or config is run to find out.

mod batch;
mod cargo;
mod go;
mod invocation;
mod junit;
mod node;
mod other;
mod python;
mod runner;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use batch::Pick;
pub use invocation::{Invocation, quoted};
pub use runner::Runner;

use super::code::{Code, FileId, SymbolId};
use super::disk::Disk;
use super::paths::Paths;
use crate::cancel::Cancel;
use crate::error::{Result, warn};
use crate::lang::Family;
use crate::source::path;
use crate::store::{Blocks, Snapshot};

#[derive(Default)]
pub struct Suite {
    /// Sorted by path.
    pub files: Vec<TestFile>,
    /// pytest's fixtures, by the names under which tests ask for them.
    pub fixtures: BTreeMap<String, Vec<SymbolId>>,
    /// A test or a fixture, and a fixture that it asks for. One of a library's has no name here.
    pub requests: Vec<(SymbolId, Option<String>)>,
    /// What the runner calls for all tests of the class or the file that has it.
    pub hooks: Vec<SymbolId>,
    cases: FxHashSet<SymbolId>,
    families: FxHashSet<Family>,
    /// The files that the runner loads itself.
    loaded: FxHashSet<FileId>,
}

pub struct TestFile {
    pub path: String,
    pub family: Family,
    pub runner: Runner,
    pub launcher: Arc<Launcher>,
    /// The whole file, as `impact -q` prints it.
    pub id: String,
    /// The whole file, as its launcher takes it.
    pub selectors: Vec<String>,
    pub setup: Vec<Setup>,
    /// There are none if its tests have no names in the index.
    pub cases: Vec<TestCase>,
}

pub struct TestCase {
    pub symbol: SymbolId,
    /// The class that runs it, and those around that.
    pub classes: Vec<SymbolId>,
    pub qualified: String,
    pub line: u32,
    pub id: String,
    pub selector: String,
    /// A macro makes several tests of it, whose names start with its own.
    pub is_prefix: bool,
}

/// Something that runs for all tests of a file.
#[derive(Clone)]
pub enum Setup {
    Load(FileId),
    /// For a module, anything in it.
    Run(SymbolId),
    /// Code from documentation, which is not parsed.
    Example {
        family: Family,
        text: String,
    },
    /// What many files have in common, so that each need not list it.
    Shared(Arc<[Setup]>),
}

/// How a runner is started for some test files, before it is told which of their tests to run.
#[derive(Default, PartialEq, Eq)]
pub struct Launcher {
    /// Where it starts.
    pub folder: String,
    /// The program and its flags. There is none if no runner is known.
    pub command: Vec<String>,
    pub variables: Vec<(String, String)>,
    /// The lines of `impact -q` that select all of its files and no others, if any do.
    pub everything: Vec<String>,
    /// Its config names test files, which Mocha runs besides those that it is given.
    pub adds_own_files: bool,
    /// Its Go package has no file without some build tag.
    pub needs_tags: bool,
}

/// What the search for tests, and the making of edges, can read.
pub struct ProjectView<'a> {
    pub disk: &'a Disk,
    pub snapshot: &'a Snapshot,
    pub blocks: &'a Blocks<'a>,
    pub code: &'a Code,
    pub paths: &'a Paths<'a>,
    pub cancel: &'a Cancel,
}

impl ProjectView<'_> {
    fn has(&self, folder: &str, name: &str) -> bool {
        // A config may give an absolute path, which leaves the folder behind.
        self.disk.has(&Path::new(folder).join(name).to_string_lossy())
    }

    fn read(&self, folder: &str, name: &str) -> Option<String> {
        let text = self.disk.read(&path::child(folder, name));
        text.inspect_err(|why| warn(&format!("tests are sought without it: {why}"))).ok()?
    }

    /// A file that does not parse stops its runner too, which then says so.
    fn parse<T, E: std::fmt::Display>(
        &self,
        folder: &str,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Option<T> {
        let complain = |why: &E| {
            let why = why.to_string();
            let first = why.lines().next().unwrap_or_default();
            warn(&format!("tests are sought without {}{name}: {first}", path::prefix(folder)));
        };
        parse(&self.read(folder, name)?).inspect_err(complain).ok()
    }

    /// The owner and the text of each literal of one kind in a file.
    fn literals(&self, file: FileId, kind: &str) -> Result<Vec<(SymbolId, String)>> {
        let known = [("file", self.code[file].path.as_str().into()), ("kind", kind.into())];
        let mut literals = Vec::new();
        self.snapshot.scan("literal", &known, ["source", "text"], |[source, text]| {
            if let Some(source) = self.code.at(source) {
                literals.push((source, text.text().to_owned()));
            }
        })?;
        Ok(literals)
    }

    /// The names that the top level of a file, or of a module in it, calls.
    fn top_level_calls(&self, file: FileId) -> Result<Vec<(SymbolId, String)>> {
        let known = [("file", self.code[file].path.as_str().into())];
        let mut calls = Vec::new();
        self.snapshot.scan("call_site", &known, ["caller", "name"], |[caller, name]| {
            if let Some(module) = self.code.at(caller)
                && self.code[module].kind.is_module_like()
            {
                calls.push((module, name.text().to_owned()));
            }
        })?;
        Ok(calls)
    }

    /// A case that is run under its own name.
    fn case(&self, symbol: SymbolId, id: String, selector: String) -> TestCase {
        let definition = &self.code[symbol];
        let around = self.code.outward(symbol).skip(1);
        TestCase {
            symbol,
            classes: around.filter(|&outer| self.code[outer].is_type()).collect(),
            qualified: definition.qualified.to_string(),
            line: definition.line,
            id,
            selector,
            is_prefix: false,
        }
    }

    /// A method as `class` runs it, whether that defines or inherits it.
    fn method_case(
        &self,
        class: SymbolId,
        method: SymbolId,
        id: String,
        selector: String,
    ) -> TestCase {
        let code = self.code;
        let is_defined_here = code[method].parent == Some(class);
        TestCase {
            classes: code.outward(class).filter(|&outer| code[outer].is_type()).collect(),
            qualified: format!("{}.{}", code[class].qualified, code[method].name),
            line: code[if is_defined_here { method } else { class }].line,
            ..self.case(method, id, selector)
        }
    }

    /// The members of a class, with those that it inherits and does not hide.
    fn members(&self, class: SymbolId) -> Vec<SymbolId> {
        let code = self.code;
        let mut members = Vec::new();
        let mut owners = FxHashMap::default();
        for ancestor in code.lineage(&[class]) {
            for &member in &code[ancestor].children {
                let nearest = *owners.entry(code[member].name_id).or_insert(ancestor);
                if nearest == ancestor {
                    members.push(member);
                }
            }
        }
        members
    }
}

/// `file` from `folder`, which holds it.
fn relative<'p>(folder: &str, file: &'p str) -> &'p str {
    file.strip_prefix(&path::prefix(folder)).unwrap_or(file)
}

/// A path as an argument, which must not be taken for a flag.
fn as_argument(folder: &str, file: &str) -> String {
    let relative = relative(folder, file);
    if relative.starts_with(['-', '@']) { format!("./{relative}") } else { relative.to_owned() }
}

/// The words of a command line that has no quotes.
fn split_command(line: &str) -> Vec<String> {
    line.split_whitespace().map(str::to_owned).collect()
}

/// The files that hold what runs for all tests of some file.
fn loaded_files(code: &Code, tests: &[TestFile]) -> FxHashSet<FileId> {
    let mut loaded = FxHashSet::default();
    let mut seen = FxHashSet::default();
    let mut pending = Vec::from_iter(tests.iter().flat_map(|test| &test.setup));
    while let Some(setup) = pending.pop() {
        match setup {
            Setup::Load(file) => _ = loaded.insert(*file),
            Setup::Run(symbol) => _ = loaded.insert(code[*symbol].file),
            Setup::Shared(shared) if seen.insert(shared.as_ptr()) => pending.extend(&**shared),
            Setup::Shared(_) | Setup::Example { .. } => {}
        }
    }
    loaded
}

impl Suite {
    #[tracing::instrument(name = "suite", level = "debug", skip_all)]
    pub fn discover(project: &ProjectView) -> Result<Self> {
        let mut suite = Self::default();
        python::discover(project, &mut suite)?;
        node::discover(project, &mut suite)?;
        go::discover(project, &mut suite)?;
        cargo::discover(project, &mut suite)?;
        junit::discover(project, &mut suite)?;
        other::discover(project, &mut suite)?;
        suite.files.sort_by(|a, b| a.path.cmp(&b.path));
        for file in &suite.files {
            suite.cases.extend(file.cases.iter().map(|case| case.symbol));
            suite.families.insert(file.family);
        }
        suite.loaded = loaded_files(project.code, &suite.files);
        Ok(suite)
    }

    pub fn has_family(&self, family: Family) -> bool {
        self.families.contains(&family)
    }

    pub fn is_case(&self, symbol: SymbolId) -> bool {
        self.cases.contains(&symbol)
    }

    /// Whether a runner loads the file itself, as a test or to set tests up.
    pub fn loads(&self, file: FileId) -> bool {
        self.loaded.contains(&file)
    }
}
