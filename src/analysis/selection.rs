//! The tests that a change needs: listed, explained, and as commands.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Analysis, plain};
use crate::cancel::Cancel;
use crate::error::{Error, Result, warn};
use crate::http::Scope;
use crate::index::{Head, MODULE_NAME};
use crate::lang::{self, Language};
use crate::query::naming::{self, Named};
use crate::reach::{
    AddedImport, Change, Depths, Invocation, LazyReach, Link, Runner, Selection, Test,
};
use crate::source::git;

const NO_TESTS: &str = "no tests were found in this project\n\
    help: the manual's page on test selection says where they are sought";

#[derive(Debug, Default)]
pub struct Tests<'a> {
    /// Those with a resolved path first, the nearest first, and then the rest by file.
    pub listed: Vec<Test<'a>>,
    pub file_count: usize,
    /// How many test files there are in the languages of those.
    pub suite_size: usize,
    /// The project has some test.
    pub has_suite: bool,
    /// For each changed file that is not followed as code, what it selects.
    pub notes: BTreeMap<String, String>,
}

/// How to run the tests of a change.
pub struct TestPlan {
    pub invocations: Vec<Invocation>,
    /// The selected files that no known runner takes.
    pub unrunnable: Vec<String>,
    /// What to say if there are none of either.
    pub why_empty: &'static str,
}

/// On threads of their own and not rayon's, since each may wait for what the other computes once.
pub(super) fn side_by_side<A: Send, B>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B,
) -> (A, B) {
    std::thread::scope(|scope| {
        let started = scope.spawn(first);
        let second = second();
        (started.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
    })
}

impl Analysis {
    pub(super) fn reach(&self) -> Result<&Arc<LazyReach>> {
        if let Some(known) = self.reach.get() {
            return Ok(known);
        }
        let traffic = self.traffic(Scope::Routed)?;
        let head = Head::of(self.snapshot())?;
        Ok(self.reach.get_or_init(|| {
            let shared = self.project.reach_at(head);
            let reach = LazyReach::new(self.root(), self.snapshot(), traffic, shared);
            reach.quiet_since(self.fresh.quiet_since).into()
        }))
    }

    /// An edit to `symbol`, or without one, all that differs from the git ref.
    pub(crate) fn change(&self, symbol: Option<&str>) -> Result<Change> {
        let mut change = Change::default();
        if let Some(name) = symbol {
            change.symbols.extend(self.edited_symbols(name)?.iter().map(|named| named.id));
            return Ok(change);
        }
        for file in git::changed(self.root(), &self.since, &lang::is_code)? {
            change.files.entry(file.path).or_default().is_removed = file.is_removed;
        }
        // To parse the files as they were takes a while, in which the graph can be built.
        let is_needed = !change.is_empty();
        let graph = || self.reach().and_then(|reach| self.selecting(|cancel| reach.get(cancel)));
        let build = || is_needed.then(graph).transpose();
        let (built, added) = side_by_side(build, || self.add_edited_symbols(&mut change));
        built.and(added).map(|()| change)
    }

    /// What an edit to `name` would be to: a heading or a key only if no code has that name.
    pub(super) fn edited_symbols(&self, name: &str) -> Result<Vec<Named>> {
        let mut named = naming::require(self.snapshot(), name)?;
        let is_code = |it: &Named| Language::of(&it.file).is_none_or(Language::is_code);
        let name_of = |it: &Named| naming::last_part(&it.qualified).to_owned();
        let in_code = BTreeSet::from_iter(named.iter().filter(|it| is_code(it)).map(name_of));
        named.retain(|it| is_code(it) || !in_code.contains(&name_of(it)));
        Ok(named)
    }

    fn warn_of_hidden_tests(&self) -> Result<()> {
        if let Some(paths) = self.hidden_sources()? {
            warn(&format!("no test is selected in, or by way of, what cannot be read: {paths}"));
        }
        Ok(())
    }

    fn add_edited_symbols(&self, change: &mut Change) -> Result<()> {
        let past = self.snapshot().clone().with(vec![self.changes(&self.supervisor())?.clone()]);
        for [file, module, name] in past.select("added_import", &[], ["file", "module", "name"])? {
            let name = name.as_str().map(str::to_owned);
            let import = AddedImport { module: plain(&module).into_owned(), name };
            change.files.entry(plain(&file).into_owned()).or_default().added_imports.push(import);
        }
        let columns = ["symbol", "qualified", "file", "change", "is_redecorated"];
        for [id, qualified, file, how, is_redecorated] in past.select("changed", &[], columns)? {
            let own = change.files.entry(plain(&file).into_owned()).or_default();
            let id = id.as_i64().unwrap_or_default();
            own.has_symbols = true;
            // A prototype has no symbol of its own, so its file stands for it.
            let stands = naming::by_id(self.snapshot(), id)?.is_some();
            let only_imports = qualified == MODULE_NAME && !own.added_imports.is_empty();
            if stands && !only_imports {
                change.symbols.push(id);
            }
            if how == "added" {
                change.added.push(id);
            }
            if how == "removed" || is_redecorated == true {
                own.withdrawn.push(plain(&qualified).into_owned());
            } else if !stands {
                own.withdrawn.push(MODULE_NAME.to_owned());
            }
        }
        let users = past.select("former_use", &[], ["source"])?;
        change.symbols.extend(users.iter().filter_map(|[source]| source.as_i64()));
        Ok(())
    }

    /// Does a step of a selection within the limits of a query.
    fn selecting<T: Send>(&self, job: impl FnOnce(&Cancel) -> Result<T> + Send) -> Result<T> {
        self.supervisor().run_step("the selection of tests", job)
    }

    fn selection(&self, change: &Change, depths: Depths) -> Result<Selection<'_>> {
        let reach = self.reach()?;
        self.selecting(|cancel| {
            let reach = reach.get(cancel)?;
            reach.selection(reach.targets(self.snapshot(), change, cancel)?, depths, cancel)
        })
    }

    pub(super) fn tests(&self, change: &Change, depths: Depths) -> Result<Tests<'_>> {
        if change.is_empty() {
            return Ok(Tests::default());
        }
        let selection = self.selection(change, depths)?;
        Ok(Tests {
            listed: selection.tests(),
            file_count: selection.file_count(),
            suite_size: selection.suite_size(),
            has_suite: selection.has_suite(),
            notes: selection.notes().map(|(file, note)| (file.to_owned(), note)).collect(),
        })
    }

    /// The runners' arguments, a line for each test.
    pub(crate) fn test_lines(
        &self,
        symbol: Option<&str>,
        only: Option<Runner>,
    ) -> Result<Vec<String>> {
        let change = self.change(symbol)?;
        if change.is_empty() {
            return Ok(Vec::new());
        }
        self.warn_of_hidden_tests()?;
        let selection = self.selection(&change, Depths::OfAll)?;
        if !selection.has_suite() {
            warn(NO_TESTS);
        }
        Ok(selection.lines(only))
    }

    pub(crate) fn why_selected(&self, symbol: Option<&str>, test: &str) -> Result<Vec<Link>> {
        let selection = self.selection(&self.change(symbol)?, Depths::OfAll)?;
        self.selecting(|cancel| selection.why(test, cancel))
    }

    pub(crate) fn test_plan(&self, only: Option<Runner>) -> Result<TestPlan> {
        let change = self.change(None)?;
        if change.is_empty() {
            let why_empty = "nothing has changed";
            return Ok(TestPlan { invocations: Vec::new(), unrunnable: Vec::new(), why_empty });
        }
        self.warn_of_hidden_tests()?;
        let selection = self.selection(&change, Depths::OfAll)?;
        if !selection.has_suite() {
            return Err(Error::Argument(NO_TESTS.to_owned()));
        }
        let (invocations, unrunnable) = selection.invocations(only);
        let why_empty = match selection.file_count() {
            0 => "no test may run what has changed",
            _ => "none of the selected tests is this runner's",
        };
        Ok(TestPlan { invocations, unrunnable, why_empty })
    }
}
