//! Groups the selected tests by launcher, and spells the commands that run them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{
    Invocation, Launcher, Runner, Suite, TestCase, TestFile, as_argument, python, split_command,
};
use crate::lang::{Family, Language};
use crate::source::{Root, path};

/// Up to this many files are listed even if they are all that their runner has.
const SHORT_LIST: usize = 20;
/// Past this, tests are named by their files, and then split over several commands. Linux allows
/// 128 kB for one argument, and Windows 8 kB for the whole command of a script such as `jest.cmd`.
const MAX_ARGUMENT_BYTES: usize = if cfg!(windows) { 5_000 } else { 30_000 };

/// The selected tests of one file.
pub struct Pick<'s> {
    pub file: &'s TestFile,
    /// Without any, the whole file.
    pub cases: Option<Vec<&'s TestCase>>,
}

impl<'s> Pick<'s> {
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
        let size =
            |selectors: &[&str]| selectors.iter().map(|selector| selector.len() + 1).sum::<usize>();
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

    /// There is no command without a known runner, or for a name that would be taken for a flag.
    fn is_runnable(&self) -> bool {
        let mut selectors = self.picks.iter().flat_map(|pick| pick.selectors());
        !self.launcher.command.is_empty() && !selectors.any(|name| name.starts_with('-'))
    }

    fn invocations(&self, root: &Root, only: Option<Runner>) -> Vec<Invocation> {
        let test = self.picks[0].file;
        let mut invocations = if only == Some(Runner::Pytest) && self.runner != Runner::Pytest {
            self.through_pytest()
        } else {
            self.argument_lists().into_iter().map(|list| Invocation::new(test, list)).collect()
        };
        let folder = &self.launcher.folder;
        for invocation in &mut invocations {
            if test.family == Family::Python {
                invocation.command.insert(0, python::interpreter(root, folder, invocation.runner));
            } else if test.family == Family::JavaScript {
                invocation.program_folders = npm_folders(&root.file(folder));
            }
        }
        invocations
    }

    /// The tests of unittest or Django, for a user who asks for pytest.
    fn through_pytest(&self) -> Vec<Invocation> {
        const FILES_PER_COMMAND: usize = 200;
        let start = |picks: &[&Pick]| {
            let mut invocation = Invocation::new(picks[0].file, Vec::new());
            let files =
                picks.iter().map(|pick| as_argument(&self.launcher.folder, &pick.file.path));
            invocation.runner = Runner::Pytest;
            invocation.command = split_command("-m pytest").into_iter().chain(files).collect();
            invocation
        };
        self.picks.chunks(FILES_PER_COMMAND).map(start).collect()
    }

    fn arguments(&self, selectors: &[&str]) -> Vec<String> {
        let after =
            |flags: &[&str]| flags.iter().chain(selectors).map(|&word| word.to_owned()).collect();
        let others = || self.others.iter().flat_map(|other| &other.selectors);
        match self.runner {
            Runner::Go => vec![format!("-run=^({})$", selectors.join("|"))],
            Runner::Cargo => {
                let listed = FxHashSet::from_iter(selectors.iter().copied());
                let is_exact = |pick: &&Pick| {
                    let is_spelled =
                        |case: &&TestCase| !case.is_prefix && listed.contains(&*case.selector);
                    pick.cases.as_ref().is_some_and(|cases| cases.iter().all(is_spelled))
                };
                after(if self.picks.iter().all(is_exact) { &["--", "--exact"] } else { &["--"] })
            }
            Runner::Maven => vec![format!("-Dtest={}", selectors.join(","))],
            Runner::Gradle => with_flag("--tests", after(&[])),
            Runner::Jest => after(&["--runTestsByPath"]),
            Runner::Mocha if self.launcher.adds_own_files => {
                let ignored = with_flag("--ignore", others().map(|path| as_glob(path)).collect());
                [after(&[]), ignored].concat()
            }
            // Vitest takes each file whose path has a filter in it, in any case.
            Runner::Vitest => {
                let filters =
                    Vec::from_iter(selectors.iter().map(|selector| selector.to_lowercase()));
                let alike = others().filter(|path| {
                    let path = path.to_lowercase();
                    filters.iter().any(|filter| path.contains(filter))
                });
                let excluded = with_flag("--exclude", alike.map(|path| as_glob(path)).collect());
                [after(&[]), excluded].concat()
            }
            Runner::Playwright => selectors.iter().map(|path| regex::escape(path)).collect(),
            Runner::Cypress => vec![format!("--spec={}", selectors.join(","))],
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
        let prints_selectors = matches!(
            only,
            Some(Runner::Unittest | Runner::Django | Runner::Maven | Runner::Gradle)
        );
        let batches = self.batches(picks, only);
        let summed_up = batches.iter().filter(|batch| !prints_selectors && batch.is_summed_up());
        let summed_up: FxHashSet<_> =
            summed_up.map(|batch| std::ptr::from_ref(batch.launcher)).collect();
        let mut lines: Vec<&str> = Vec::new();
        for pick in picks.iter().filter(|pick| only.is_none_or(|only| only.takes(pick.file))) {
            let launcher = &pick.file.launcher;
            if summed_up.contains(&Arc::as_ptr(launcher)) {
                lines.extend(launcher.everything.iter().map(String::as_str));
            } else {
                lines.extend(if prints_selectors { pick.selectors() } else { pick.ids() });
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
            if batch.is_runnable() {
                invocations.extend(batch.invocations(root, only));
            } else {
                unrunnable.extend(batch.picks.iter().map(|pick| pick.file.path.clone()));
            }
        }
        (invocations, unrunnable)
    }

    /// A change that no test runs can still keep the tests from compiling. These commands build
    /// those nearest to each changed file, unless some of them are picked anyway.
    pub fn builds(&self, changed: &[String], picks: &[Pick]) -> Vec<Invocation> {
        let mut started: FxHashSet<_> =
            picks.iter().map(|pick| Arc::as_ptr(&pick.file.launcher)).collect();
        let mut builds = Vec::new();
        let mut seen = FxHashSet::default();
        for file in changed {
            let family = Language::of(file).map(|language| language.family);
            if !seen.insert((family, path::folder(file))) {
                continue;
            }
            let nearest = self.nearest_compiled(file, family);
            let is_built =
                nearest.iter().any(|test| started.contains(&Arc::as_ptr(&test.launcher)));
            if !is_built && let Some(test) = nearest.first() {
                started.insert(Arc::as_ptr(&test.launcher));
                let flag = test.runner.build_flag().map(str::to_owned);
                builds.push(Invocation::new(test, Vec::from_iter(flag)));
            }
        }
        builds
    }

    /// The tests that are compiled with a source file, and share the most folders with it.
    fn nearest_compiled(&self, file: &str, family: Option<Family>) -> Vec<&TestFile> {
        let folder = path::folder(file);
        let compiled = self.files.iter().filter(|test| {
            Some(test.family) == family
                && test.runner.build_flag().is_some()
                && !test.launcher.command.iter().any(|word| word == "--doc")
                && (test.runner != Runner::Go || path::folder(&test.path) == folder)
        });
        let closeness = |test: &TestFile| path::closeness(folder, path::folder(&test.path));
        let most = compiled.clone().map(closeness).max();
        compiled.filter(|test| Some(closeness(test)) == most).collect()
    }
}

/// `flag` before each of the values.
fn with_flag(flag: &str, values: Vec<String>) -> Vec<String> {
    values.into_iter().flat_map(|value| [flag.to_owned(), value]).collect()
}

/// Those that npm puts on the `PATH` of a script.
fn npm_folders(start: &Path) -> Vec<PathBuf> {
    let folders = start.ancestors().map(|folder| folder.join("node_modules/.bin"));
    folders.filter(|folder| folder.is_dir()).collect()
}

/// A glob that fits one path. Mocha's has no backslash escapes, and none at all for a brace.
fn as_glob(path: &str) -> String {
    let escaped = |c: char| match c {
        '[' | '*' | '?' | '(' | ')' => format!("[{c}]"),
        '{' | '}' => "?".to_owned(),
        _ => c.to_string(),
    };
    path.chars().map(escaped).collect()
}
