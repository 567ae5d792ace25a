//! A selection of tests, as it is listed, explained and run.

use super::Reach;
use super::assets::Trace;
use super::changes::Targets;
use super::graph::Node;
use super::search::{Search, Step};
use super::selection::{Depths, Distance, Selected};
use super::suite::{Invocation, Pick, Runner};
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::index::MODULE_NAME;

/// How many readers of a file are named.
const MAX_READERS: usize = 3;

/// A test, or a whole file of them.
#[derive(Debug, Clone, Copy)]
pub struct Test<'r> {
    pub file: &'r str,
    pub line: u32,
    pub qualified: &'r str,
    /// A doctest in a text file has none.
    pub symbol: Option<i64>,
    pub runner: Runner,
    /// The runner's arguments for it alone.
    pub id: &'r str,
    /// It is there if its kind of [`Depths`] was asked for.
    pub depth: Option<u32>,
    /// Resolved calls and uses lead from it to the change.
    pub is_resolved: bool,
}

/// One symbol on the way from a test to a change.
#[derive(Debug)]
pub struct Link {
    pub file: String,
    pub line: u32,
    pub qualified: String,
    /// Why the one before may run it.
    pub reason: String,
}

pub struct Selection<'r> {
    reach: &'r Reach,
    targets: Targets,
    /// The nearest first.
    files: Vec<Selected>,
}

impl Test<'_> {
    /// Whether `name` is its id, its file, or the end of `file:qualified`.
    fn goes_by(&self, name: &str) -> bool {
        let label = format!("{}:{}", self.file, self.qualified);
        let is_end = label
            .strip_suffix(name)
            .is_some_and(|head| head.is_empty() || head.ends_with([':', '.', '/']));
        self.id == name || self.file == name || is_end
    }
}

impl Link {
    fn at_top_of(file: &str, qualified: &str, reason: String) -> Self {
        Self { file: file.to_owned(), line: 1, qualified: qualified.to_owned(), reason }
    }
}

impl Selected {
    fn nearest_first(&self) -> Vec<(usize, Distance)> {
        let mut cases = self.cases.clone();
        cases.sort_by_key(|&(_, distance)| distance);
        cases
    }
    fn nearest(&self) -> Option<Distance> {
        self.cases.iter().map(|&(_, distance)| distance).chain(self.whole).min()
    }
}

impl Reach {
    pub fn selection(
        &self,
        targets: Targets,
        depths: Depths,
        cancel: &Cancel,
    ) -> Result<Selection<'_>> {
        let mut files = self.select(&targets.nodes, depths, cancel)?;
        files.sort_by_cached_key(Selected::nearest);
        Ok(Selection { reach: self, targets, files })
    }

    pub(super) fn all_tests(&self) -> Vec<Test<'_>> {
        let mut tests = Vec::new();
        for (position, file) in self.suite.files.iter().enumerate() {
            if file.cases.is_empty() {
                tests.push(self.test(position, None, Distance::NEAREST));
            }
            for case in 0..file.cases.len() {
                tests.push(self.test(position, Some(case), Distance::NEAREST));
            }
        }
        tests
    }

    /// Without a case it is the whole file.
    fn test(&self, file: usize, case: Option<usize>, distance: Distance) -> Test<'_> {
        let file = &self.suite.files[file];
        let case = case.map(|case| &file.cases[case]);
        let module = || self.code.file(&file.path).map(|id| self.code[id].module);
        Test {
            file: &file.path,
            line: case.map_or(1, |case| case.line),
            qualified: case.map_or(MODULE_NAME, |case| &case.qualified),
            symbol: case.map(|case| case.symbol).or_else(module).map(|symbol| self.code[symbol].id),
            runner: file.runner,
            id: case.map_or(&file.id, |case| &case.id),
            depth: distance.depth,
            is_resolved: !distance.is_only_possible,
        }
    }
}

impl<'r> Selection<'r> {
    /// Those with a resolved path come first, the nearest first, and then the rest by file.
    pub fn tests(&self) -> Vec<Test<'r>> {
        let mut files = Vec::from_iter(&self.files);
        let path = |selected: &Selected| &self.reach.suite.files[selected.file].path;
        files.sort_by_key(|selected| path(selected));
        let mut tests = Vec::new();
        // A Rust file stands in the suite once for its tests, and once for its doctests.
        for namesakes in files.chunk_by(|a, b| path(a) == path(b)) {
            let start = tests.len();
            tests.extend(namesakes.iter().flat_map(|selected| self.tests_in(selected)));
            tests[start..].sort_by_key(|test| test.line);
        }
        tests.sort_by_key(|test| test.depth.filter(|_| test.is_resolved).unwrap_or(u32::MAX));
        tests
    }

    fn tests_in(&self, selected: &Selected) -> impl Iterator<Item = Test<'r>> {
        let cases = selected.cases.iter().map(|&(case, distance)| (Some(case), distance));
        let whole = selected.whole.map(|distance| (None, distance));
        cases.chain(whole).map(|(case, distance)| self.reach.test(selected.file, case, distance))
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// How many test files there are in the languages of the selected ones.
    pub fn suite_size(&self) -> usize {
        let suite = &self.reach.suite.files;
        let families: rustc_hash::FxHashSet<_> =
            self.files.iter().map(|selected| suite[selected.file].family).collect();
        suite.iter().filter(|file| families.contains(&file.family)).count()
    }

    pub fn has_suite(&self) -> bool {
        !self.reach.suite.files.is_empty()
    }

    /// A file is taken whole if most of its tests are selected and some only possibly run the change.
    fn picks(&self) -> Vec<Pick<'r>> {
        let pick = |selected: &Selected| {
            let file = &self.reach.suite.files[selected.file];
            let cases = selected.nearest_first();
            let is_vague = cases.iter().any(|(_, distance)| distance.is_only_possible);
            let is_whole = selected.whole.is_some()
                || (is_vague && cases.len() > 1 && 2 * cases.len() > file.cases.len());
            let cases = cases.iter().map(|&(case, _)| &file.cases[case]);
            Pick { file, cases: (!is_whole).then(|| cases.collect()) }
        };
        self.files.iter().map(pick).collect()
    }

    /// The arguments for the runners, a line for each test, or for one runner in its own form.
    pub fn lines(&self, only: Option<Runner>) -> Vec<String> {
        self.reach.suite.lines(&self.picks(), only)
    }

    /// The commands that run the tests, and the selected files that no known runner takes.
    pub fn invocations(&self, only: Option<Runner>) -> (Vec<Invocation>, Vec<String>) {
        let Reach { suite, disk, .. } = self.reach;
        let picks = self.picks();
        let (mut invocations, unrunnable) = suite.invocations(disk.root(), &picks, only);
        let builds = suite.builds(&self.targets.files, &picks).into_iter();
        invocations.extend(builds.filter(|build| only.is_none_or(|only| only == build.runner)));
        (invocations, unrunnable)
    }

    /// For each changed file that is not followed as code, what it selects.
    pub fn notes(&self) -> impl Iterator<Item = (&str, String)> {
        self.targets.traces.iter().map(|(file, trace)| (&**file, self.describe(trace)))
    }

    fn describe(&self, trace: &Trace) -> String {
        let code = &self.reach.code;
        match trace {
            Trace::Prose => "no code names it".to_owned(),
            Trace::Test(file) => format!("it belongs to {}", self.reach.suite.files[*file].path),
            Trace::Loaded(file) => format!(
                "its new imports are of what is loaded anyway, so only {} is run for them",
                self.reach.suite.files[*file].path
            ),
            Trace::Read(readers) => {
                let label =
                    |&reader| format!("{}:{}", code.file_of(reader).path, code[reader].qualified);
                let labels: Vec<String> = readers.iter().take(MAX_READERS).map(label).collect();
                match readers.len() - labels.len() {
                    0 => format!("{} may read it", labels.join(", ")),
                    more => format!("{} and {more} more may read it", labels.join(", ")),
                }
            }
            Trace::Unread { .. } => {
                "it is not understood, and it or a file like it may run the change".to_owned()
            }
            Trace::Governs { folder, family } => {
                let place =
                    if folder.is_empty() { "the project".to_owned() } else { format!("{folder}/") };
                match family {
                    Some(family) => format!("it governs the {} code in {place}", family.title()),
                    None => format!("it cannot be traced, so all code in {place} may depend on it"),
                }
            }
        }
    }

    /// The chain that selects a test, which is named by its id, its own name or its file.
    pub fn why(&self, name: &str, cancel: &Cancel) -> Result<Vec<Link>> {
        for selected in &self.files {
            if let Some(roots) = self.roots_named(selected, name) {
                return self.chain(selected.file, &roots, cancel);
            }
        }
        let exists = self.reach.all_tests().iter().any(|test| test.goes_by(name));
        Err(Error::Argument(if exists {
            format!("`{name}` is not selected: nothing that it may run has changed")
        } else {
            format!(
                "no test is named `{name}`\nhelp: give its name, its file, or a line of `impact -q`"
            )
        }))
    }

    /// Where the chain starts, if `name` means a selected test of this file.
    fn roots_named(&self, selected: &Selected, name: &str) -> Option<Vec<Node>> {
        let reach = self.reach;
        let all = &reach.suite.files[selected.file].cases;
        let is_named = |case| reach.test(selected.file, case, Distance::NEAREST).goes_by(name);
        for (case, _) in selected.nearest_first() {
            if is_named(Some(case)) {
                return Some(reach.case_roots(&all[case]).collect());
            }
        }
        let is_in_whole =
            selected.whole.is_some() && (is_named(None) || (0..all.len()).map(Some).any(is_named));
        is_in_whole.then(|| vec![reach.setup_node(selected.file)])
    }

    fn chain(&self, file: usize, roots: &[Node], cancel: &Cancel) -> Result<Vec<Link>> {
        let reach = self.reach;
        let shared = Search::new(&reach.graph, &reach.file_roots(file), None, cancel)?;
        let search = Search::new(&reach.graph, roots, Some(&shared), cancel)?;
        let targets: rustc_hash::FxHashSet<&Node> = self.targets.nodes.iter().collect();
        let end = search.order.iter().find(|node| targets.contains(node));
        let steps = end.map(|&end| search.chain(end)).unwrap_or_default();
        let mut links = Vec::from_iter(steps.iter().map(|step| self.link(step)));

        let test = &reach.suite.files[file].path;
        if links.first().is_none_or(|first| first.file != *test) {
            links.insert(0, Link::at_top_of(test, MODULE_NAME, "it starts here".to_owned()));
        }
        let is_cause = |trace: &Trace| end.is_some_and(|end| reach.targets_of(trace).contains(end));
        if let Some((changed, trace)) =
            self.targets.traces.iter().find(|(_, trace)| is_cause(trace))
        {
            links.push(Link::at_top_of(changed, "", self.describe(trace)));
        }
        Ok(links)
    }

    fn link(&self, step: &Step) -> Link {
        let code = &self.reach.code;
        Link {
            file: code.file_of(step.symbol).path.clone(),
            line: code[step.symbol].line,
            qualified: code[step.symbol].qualified.to_string(),
            reason: self.reach.reason(step),
        }
    }
}
