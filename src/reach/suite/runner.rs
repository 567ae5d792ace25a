//! The test runners, and the arguments by which each is told what to run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Launcher, Suite, TestCase, TestFile, python};
use crate::lang::Family;
use crate::source::{Root, path};

/// Up to this many files are listed even if they are all that their runner has.
const SHORT_LIST: usize = 20;
/// Past this, tests are named by their files, and then split over several commands. Linux allows
/// 128 kB for one argument, and Windows 32 kB for all.
const MAX_ARGUMENT_BYTES: usize = 30_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    Pytest,
    Unittest,
    Django,
    Jest,
    Vitest,
    Mocha,
    Node,
    /// The package's `test` script, for a runner that is not known. It cannot be narrowed.
    Npm,
    Go,
    Cargo,
    Maven,
    Gradle,
    Unknown,
}

impl Runner {
    pub const KNOWN: [Self; 12] = [
        Self::Pytest,
        Self::Unittest,
        Self::Django,
        Self::Jest,
        Self::Vitest,
        Self::Mocha,
        Self::Node,
        Self::Npm,
        Self::Go,
        Self::Cargo,
        Self::Maven,
        Self::Gradle,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pytest => "pytest",
            Self::Unittest => "unittest",
            Self::Django => "django",
            Self::Jest => "jest",
            Self::Vitest => "vitest",
            Self::Mocha => "mocha",
            Self::Node => "node",
            Self::Npm => "npm",
            Self::Go => "go",
            Self::Cargo => "cargo",
            Self::Maven => "maven",
            Self::Gradle => "gradle",
            Self::Unknown => "",
        }
    }

    /// The command that takes a test's `id`.
    pub fn command_for_ids(self) -> &'static str {
        match self {
            Self::Pytest | Self::Unittest | Self::Django => "pytest",
            Self::Jest | Self::Vitest | Self::Mocha => self.as_str(),
            Self::Node => "node --test",
            Self::Go => "go test",
            Self::Cargo => "cargo test",
            Self::Npm | Self::Maven | Self::Gradle | Self::Unknown => "",
        }
    }

    /// pytest also runs the tests of unittest and Django.
    fn takes(self, file: &TestFile) -> bool {
        self == file.runner || (self == Self::Pytest && file.family == Family::Python)
    }
}

/// The selected tests of one file.
pub struct Pick<'s> {
    pub file: &'s TestFile,
    /// Without any, the whole file.
    pub cases: Option<Vec<&'s TestCase>>,
}

impl<'s> Pick<'s> {
    /// That of its first test, or of the file.
    pub fn id(&self) -> String {
        let first = self.cases.iter().flatten().next();
        first.map_or(&self.file.id, |case| &case.id).clone()
    }

    fn is_complete(&self) -> bool {
        self.cases.as_ref().is_none_or(|cases| cases.len() == self.file.cases.len())
    }

    fn ids(&self) -> Vec<&'s str> {
        match &self.cases {
            Some(cases) => cases.iter().map(|case| &*case.id).collect(),
            // Go has no way to name a file.
            None if self.file.runner == Runner::Go => {
                self.file.cases.iter().map(|case| &*case.id).collect()
            }
            None => vec![&self.file.id],
        }
    }

    fn selectors(&self) -> Vec<&'s str> {
        match &self.cases {
            Some(cases) => cases.iter().map(|case| &*case.selector).collect(),
            None => self.file.selectors.iter().map(String::as_str).collect(),
        }
    }
}

/// One command that runs tests.
#[derive(Debug)]
pub struct Invocation {
    pub runner: Runner,
    /// From the root.
    pub folder: String,
    pub variables: Vec<(String, String)>,
    /// The program and its arguments.
    pub command: Vec<String>,
    /// Folders of the project's own programs, which go before those on the `PATH`.
    pub program_folders: Vec<PathBuf>,
}

impl Invocation {
    /// As a POSIX shell would take it.
    pub fn spelled(&self) -> String {
        let quoted =
            |word: &str| match word.chars().all(|c| c.is_alphanumeric() || "-_./:=,+@".contains(c))
            {
                true if !word.is_empty() => word.to_owned(),
                _ => shlex::try_quote(word).unwrap_or_default().into_owned(),
            };
        let variables =
            self.variables.iter().map(|(name, value)| format!("{name}={}", quoted(value)));
        let line =
            Vec::from_iter(variables.chain(self.command.iter().map(|word| quoted(word)))).join(" ");
        match self.folder.is_empty() {
            true => line,
            false => format!("(cd {} && {line})", quoted(&self.folder)),
        }
    }

    /// pytest's status 5 says that its own settings, such as markers, left no test to run.
    pub fn has_passed(&self, status: std::process::ExitStatus) -> bool {
        status.success() || (self.runner == Runner::Pytest && status.code() == Some(5))
    }
}

/// The picks of one launcher.
struct Batch<'p, 's> {
    launcher: &'s Launcher,
    runner: Runner,
    picks: Vec<&'p Pick<'s>>,
    /// Its files that are not picked.
    others: Vec<&'s TestFile>,
}

impl Batch<'_, '_> {
    fn is_complete(&self) -> bool {
        self.others.is_empty() && self.picks.iter().all(|pick| pick.is_complete())
    }

    /// Whether one line for the whole launcher says it better than a list.
    fn is_summed_up(&self) -> bool {
        let is_package =
            self.runner == Runner::Go && self.picks.iter().any(|pick| pick.cases.is_none());
        self.is_complete()
            && !self.launcher.everything.is_empty()
            && (is_package || self.picks.len() > SHORT_LIST)
    }

    fn selector_lists(&self) -> Vec<Vec<&str>> {
        let size = |selectors: &[&str]| selectors.iter().map(|own| own.len() + 1).sum::<usize>();
        let mut selectors: Vec<&str> =
            self.picks.iter().flat_map(|pick| pick.selectors()).collect();
        if size(&selectors) > MAX_ARGUMENT_BYTES {
            let files = self.picks.iter().flat_map(|pick| &pick.file.selectors);
            selectors = files.map(String::as_str).collect();
        }
        let mut seen = FxHashSet::default();
        selectors.retain(|&selector| seen.insert(selector));
        let commands = size(&selectors).div_ceil(MAX_ARGUMENT_BYTES).max(1);
        selectors.chunks(selectors.len().div_ceil(commands).max(1)).map(<[&str]>::to_vec).collect()
    }

    /// For each command, what follows the launcher's own words.
    fn argument_lists(&self) -> Vec<Vec<String>> {
        let runs_all = matches!(self.runner, Runner::Go | Runner::Cargo | Runner::Gradle)
            || self.is_summed_up();
        if self.runner == Runner::Npm || (runs_all && self.is_complete()) {
            return vec![Vec::new()];
        }
        self.selector_lists().iter().map(|selectors| self.arguments(selectors)).collect()
    }

    fn arguments(&self, selectors: &[&str]) -> Vec<String> {
        let after =
            |flags: &[&str]| flags.iter().chain(selectors).map(|&word| word.to_owned()).collect();
        let each = |flag: &str, values: &[&str]| -> Vec<String> {
            values.iter().flat_map(|&value| [flag.to_owned(), value.to_owned()]).collect()
        };
        match self.runner {
            Runner::Go => vec![format!("-run=^({})$", selectors.join("|"))],
            Runner::Cargo => {
                let is_exact = |pick: &&Pick| {
                    let is_spelled =
                        |case: &&TestCase| !case.is_prefix && selectors.contains(&&*case.selector);
                    pick.cases.as_ref().is_some_and(|cases| cases.iter().all(is_spelled))
                };
                after(if self.picks.iter().all(is_exact) { &["--", "--exact"] } else { &["--"] })
            }
            Runner::Maven => vec![format!("-Dtest={}", selectors.join(","))],
            Runner::Gradle => each("--tests", selectors),
            Runner::Jest => after(&["--runTestsByPath"]),
            Runner::Mocha if self.launcher.adds_own_files => {
                let others = self.others.iter().flat_map(|other| &other.selectors);
                [after(&[]), each("--ignore", &Vec::from_iter(others.map(String::as_str)))].concat()
            }
            _ => after(&[]),
        }
    }
}

impl Suite {
    fn batches<'p, 's>(
        &'s self,
        picks: &'p [Pick<'s>],
        only: Option<Runner>,
    ) -> Vec<Batch<'p, 's>> {
        let mut batches: Vec<Batch> = Vec::new();
        let mut positions = rustc_hash::FxHashMap::default();
        let mut picked = FxHashSet::default();
        for pick in picks.iter().filter(|pick| only.is_none_or(|only| only.takes(pick.file))) {
            let launcher = &pick.file.launcher;
            let position = *positions.entry(Arc::as_ptr(launcher)).or_insert(batches.len());
            if position == batches.len() {
                batches.push(Batch {
                    launcher,
                    runner: pick.file.runner,
                    picks: Vec::new(),
                    others: Vec::new(),
                });
            }
            batches[position].picks.push(pick);
            picked.insert(std::ptr::from_ref(pick.file));
        }
        for file in self.files.iter().filter(|&file| !picked.contains(&std::ptr::from_ref(file))) {
            if let Some(&position) = positions.get(&Arc::as_ptr(&file.launcher)) {
                batches[position].others.push(file);
            }
        }
        batches
    }

    /// No two lines select the same test, since pytest would then run only the narrower.
    pub fn lines(&self, picks: &[Pick], only: Option<Runner>) -> Vec<String> {
        let has_own_form = matches!(
            only,
            Some(Runner::Unittest | Runner::Django | Runner::Maven | Runner::Gradle)
        );
        let batches = self.batches(picks, only);
        let summed_up = batches.iter().filter(|batch| !has_own_form && batch.is_summed_up());
        let summed_up: FxHashSet<_> =
            summed_up.map(|batch| std::ptr::from_ref(batch.launcher)).collect();
        let mut lines: Vec<&str> = Vec::new();
        for pick in picks.iter().filter(|pick| only.is_none_or(|only| only.takes(pick.file))) {
            let launcher = &pick.file.launcher;
            if summed_up.contains(&Arc::as_ptr(launcher)) {
                lines.extend(launcher.everything.iter().map(String::as_str));
            } else {
                lines.extend(if has_own_form { pick.selectors() } else { pick.ids() });
            }
        }
        let mut seen = FxHashSet::default();
        lines.into_iter().filter(|&line| seen.insert(line)).map(str::to_owned).collect()
    }

    /// The commands, and the picked files for which there is none.
    pub fn invocations(
        &self,
        root: &Root,
        picks: &[Pick],
        only: Option<Runner>,
    ) -> (Vec<Invocation>, Vec<String>) {
        let mut invocations = Vec::new();
        let mut unrunnable = Vec::new();
        for batch in self.batches(picks, only) {
            let launcher = batch.launcher;
            if launcher.command.is_empty() {
                unrunnable.extend(batch.picks.iter().map(|pick| pick.file.path.clone()));
                continue;
            }
            let family = batch.picks[0].file.family;
            let folder = root.path().join(&launcher.folder);
            let mut command = launcher.command.clone();
            if family == Family::Python {
                command.insert(0, python::interpreter(root, &launcher.folder, batch.runner));
            }
            invocations.extend(batch.argument_lists().into_iter().map(|arguments| Invocation {
                runner: batch.runner,
                folder: launcher.folder.clone(),
                variables: launcher.variables.clone(),
                command: [command.clone(), arguments].concat(),
                program_folders: if family == Family::JavaScript {
                    npm_folders(&folder)
                } else {
                    Vec::new()
                },
            }));
        }
        (invocations, unrunnable)
    }
}

/// Those that npm puts on the `PATH` of a script.
fn npm_folders(start: &Path) -> Vec<PathBuf> {
    let folders = start.ancestors().map(|folder| folder.join("node_modules/.bin"));
    folders.filter(|folder| folder.is_dir()).collect()
}

/// A path as an argument, which must not be taken for a flag.
pub fn as_argument(folder: &str, file: &str) -> String {
    let relative = file.strip_prefix(&path::prefix(folder)).unwrap_or(file);
    if relative.starts_with(['-', '@']) { format!("./{relative}") } else { relative.to_owned() }
}
