//! The tests of pytest, unittest and Django.

mod config;
mod fixtures;
mod naming;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use naming::interpreter;

use super::{Launcher, ProjectView, Runner, Setup, Suite, TestFile};
use crate::error::Result;
use crate::extract::facts::Kind;
use crate::lang::Family;
use crate::reach::code::{Code, FileId, Imported, SymbolId};
use crate::reach::paths::Paths;
use crate::source::path::{self, module_path};
use config::Settings;

/// A project in such a folder, outside the `testpaths` around it, is no part of the suite.
const SAMPLE_FOLDERS: [&str; 5] = ["examples", "example", "samples", "docs", "demo"];
/// The modules and packages of an application that Django imports by their names.
const DJANGO_MODULES: [&str; 6] =
    ["models", "admin", "apps", "migrations", "management", "templatetags"];

/// The files that one set of settings governs.
struct Group {
    settings: Settings,
    has_config: bool,
    files: Vec<FileId>,
}

struct Collector<'a> {
    project: &'a ProjectView<'a>,
    code: &'a Code,
    paths: &'a Paths<'a>,
    settings: &'a Settings,
}

/// A test before its runner is known.
struct Collected {
    class: Option<SymbolId>,
    function: SymbolId,
}

/// The tests of one file.
struct Module {
    file: FileId,
    tests: Vec<Collected>,
    /// The code of the tests that have no id, and so make the file run whole.
    nameless: Vec<SymbolId>,
    examples: Vec<Setup>,
}

impl Module {
    fn needs_pytest(&self, code: &Code) -> bool {
        let is_unittest =
            |test: &Collected| test.class.is_some_and(|class| is_test_case(code, class));
        !self.examples.is_empty() || !self.tests.iter().all(is_unittest)
    }
}

pub fn discover(project: &ProjectView, suite: &mut Suite) -> Result<()> {
    for group in groups(project)? {
        let collector = Collector {
            project,
            code: project.code,
            paths: project.paths,
            settings: &group.settings,
        };
        suite.files.extend(collector.collect(&group)?);
    }
    fixtures::discover(project, suite)
}

/// A file belongs to the nearest config above it, or else to the nearest Python project.
fn groups(project: &ProjectView) -> Result<Vec<Group>> {
    let code = project.code;
    let mut read: BTreeMap<&str, Option<Settings>> = BTreeMap::new();
    let mut files: BTreeMap<&str, Vec<FileId>> = BTreeMap::new();
    for file in code.files_in(Family::Python).filter(|&file| code[file].path.ends_with(".py")) {
        project.cancel.check()?;
        let path = &code[file].path;
        for folder in path::ancestors(path) {
            read.entry(folder).or_insert_with(|| Settings::read(project, folder));
        }
        let mut configs =
            path::ancestors(path).filter_map(|folder| Some((folder, read[folder].as_ref()?)));
        let nearest = configs.next().map(|(folder, _)| folder);
        let is_sample =
            path::folder(path).split('/').any(|folder| SAMPLE_FOLDERS.contains(&folder));
        if is_sample && configs.any(|(_, outer)| !outer.visits(path)) {
            continue;
        }
        let nearest_project = || path::ancestors(path).find(|folder| is_project(project, folder));
        files.entry(nearest.or_else(nearest_project).unwrap_or("")).or_default().push(file);
    }
    let group = |(folder, files): (&str, Vec<FileId>)| {
        let settings = read.remove(folder).flatten();
        let has_config = settings.is_some();
        Group {
            settings: settings.unwrap_or_else(|| Settings::defaults(folder)),
            has_config,
            files,
        }
    };
    Ok(files.into_iter().map(group).collect())
}

fn is_project(project: &ProjectView, folder: &str) -> bool {
    let has_script = |name| project.code.file(&path::child(folder, name)).is_some();
    project.disk.checkouts().is_top(folder)
        || project.disk.lists(&path::child(folder, "pyproject.toml"))
        || has_script("manage.py")
        || has_script("setup.py")
}

impl Collector<'_> {
    fn collect(&self, group: &Group) -> Result<Vec<TestFile>> {
        let code = self.code;
        let mut modules = Vec::new();
        for &file in group.files.iter().filter(|&&file| self.settings.visits(&code[file].path)) {
            self.project.cancel.check()?;
            modules.extend(self.module(file)?);
        }
        let runner = self.runner(group, modules.iter().any(|module| module.needs_pytest(code)));
        let is_default = modules.iter().all(|module| {
            self.settings.is_test_module(&code[module.file].path) || !module.examples.is_empty()
        });
        let mut launchers = BTreeMap::new();
        let mut launcher = |import_root: &str| {
            let new = || Arc::new(self.launcher(runner, import_root, is_default));
            launchers.entry(import_root.to_owned()).or_insert_with(new).clone()
        };
        let shared = Setup::Shared(self.shared_setup(group).into());
        let mut files = Vec::new();
        for Module { file, tests, nameless, examples } in modules {
            self.project.cancel.check()?;
            let path = &code[file].path;
            let mut test = self.test_file(path, runner, &launcher(self.import_root(path, runner)));
            test.cases = tests.into_iter().map(|found| self.case(&test, found)).collect();
            test.setup =
                [vec![Setup::Load(file)], self.conftests(path)?, vec![shared.clone()], examples]
                    .concat();
            test.setup.extend(nameless.into_iter().map(Setup::Run));
            files.push(test);
        }
        if runner == Runner::Pytest {
            files.extend(self.text_doctests(&launcher(&self.settings.folder))?);
            naming::avoid_brackets(&mut files, &self.settings.folder);
        }
        Ok(files)
    }

    fn module(&self, file: FileId) -> Result<Option<Module>> {
        let tests = self.tests_in(file);
        let nameless = self.nameless_tests(file, !tests.is_empty());
        let examples = self.examples_in(file)?;
        let is_empty = tests.is_empty() && nameless.is_empty() && examples.is_empty();
        if is_empty || self.is_ignored(file)? {
            return Ok(None);
        }
        Ok(Some(Module { file, tests, nameless, examples }))
    }

    fn runner(&self, group: &Group, needs_pytest: bool) -> Runner {
        let code = self.code;
        let mentions_pytest = |&file: &FileId| {
            path::file_name(&code[file].path) == "conftest.py"
                || code[file].imports.iter().any(|import| import.module == "pytest")
        };
        if group.has_config || needs_pytest || group.files.iter().any(mentions_pytest) {
            Runner::Pytest
        } else if self.project.has(&self.settings.folder, "manage.py") {
            Runner::Django
        } else {
            Runner::Unittest
        }
    }

    /// unittest and Django take `test*.py`, and in it only the subclasses of `TestCase`.
    fn tests_in(&self, id: FileId) -> Vec<Collected> {
        let code = self.code;
        let file = &code[id];
        let for_pytest = self.settings.is_test_module(&file.path);
        let for_unittest = !self.settings.is_set("python_files")
            && path::file_name(module_path(&file.path)).starts_with("test");
        if !for_pytest && !for_unittest {
            return Vec::new();
        }
        let mut found = Vec::new();
        for &member in &code[file.module].children {
            if code[member].kind == Kind::Class && (for_pytest || is_test_case(code, member)) {
                self.add_class(member, &mut found);
            } else if for_pytest && self.is_test_function(member) {
                found.push(Collected { class: None, function: member });
            }
        }
        // Of two definitions with one name, the later is the test.
        let mut seen = rustc_hash::FxHashSet::default();
        found.reverse();
        found.retain(|&Collected { class, function }| {
            seen.insert((class.map(|class| &code[class].qualified), code[function].name_id))
        });
        found.reverse();
        found
    }

    fn is_test_function(&self, symbol: SymbolId) -> bool {
        let definition = &self.code[symbol];
        definition.is_function()
            && self.settings.is_test_function(&definition.name)
            && !fixtures::is_fixture(self.code, symbol)
    }

    fn add_class(&self, class: SymbolId, found: &mut Vec<Collected>) {
        let code = self.code;
        let members = self.project.members(class);
        if is_test_case(code, class) {
            let is_test = |&member: &SymbolId| {
                code[member].is_function()
                    && (code[member].name.starts_with("test") || &*code[member].name == "runTest")
            };
            for function in members.into_iter().filter(is_test) {
                found.push(Collected { class: Some(class), function });
            }
            return;
        }
        // pytest passes over a class that has a constructor.
        let is_constructed = members.iter().any(|&member| code[member].kind == Kind::Constructor);
        if !self.settings.is_test_class(&code[class].name) || is_constructed {
            return;
        }
        for member in members {
            if code[member].kind == Kind::Class && code[member].parent == Some(class) {
                self.add_class(member, found);
            } else if self.is_test_function(member) {
                found.push(Collected { class: Some(class), function: member });
            }
        }
    }

    /// The tests that a test module does not define, but gets by import, from a factory or from a
    /// metaclass. Where it is not known what they run, the module stands for it.
    fn nameless_tests(&self, file: FileId, has_own_tests: bool) -> Vec<SymbolId> {
        let code = self.code;
        if !self.settings.is_test_module(&code[file].path) || !code[file].is_test {
            return Vec::new();
        }
        let is_made = |&member: &SymbolId| {
            let symbol = &code[member];
            let is_named = self.settings.is_test_function(&symbol.name)
                || self.settings.is_test_class(&symbol.name);
            let is_empty_case = is_test_case(code, member) && symbol.subtypes.is_empty();
            (symbol.kind.is_variable() && is_named)
                || (is_empty_case && !has_own_tests)
                || &*symbol.name == "load_tests"
        };
        let module = code[file].module;
        let mut nameless = Vec::from_iter(code[module].children.iter().copied().filter(is_made));
        if !nameless.is_empty() && !has_own_tests {
            nameless.push(module);
        }
        for Collected { class, function } in self.imported_tests(file) {
            nameless.extend(class);
            nameless.push(function);
        }
        nameless
    }

    fn imported_tests(&self, file: FileId) -> Vec<Collected> {
        let code = self.code;
        let mut found = Vec::new();
        for import in code[file].imports.iter().filter(|import| code.is_file(import.source)) {
            let (Imported::Code(other), Some(name)) = (&import.target, &import.name) else {
                continue;
            };
            let members = match name.as_str() {
                "*" => code[code[*other].module].children.to_vec(),
                name => code.top_level_named(*other, name).collect(),
            };
            for member in members {
                if code[member].kind == Kind::Class {
                    self.add_class(member, &mut found);
                } else if self.is_test_function(member) {
                    found.push(Collected { class: None, function: member });
                }
            }
        }
        found
    }

    fn examples_in(&self, file: FileId) -> Result<Vec<Setup>> {
        if !self.settings.runs_docstrings() || path::file_name(&self.code[file].path) == "setup.py"
        {
            return Ok(Vec::new());
        }
        let docs = self.project.literals(file, "example")?;
        Ok(docs.iter().filter_map(|(_, text)| example(text)).collect())
    }

    fn text_doctests(&self, launcher: &Arc<Launcher>) -> Result<Vec<TestFile>> {
        let mut files = Vec::new();
        for file in self.project.disk.files() {
            if path::is_within(file, &self.settings.folder)
                && self.settings.is_doctest_file(file)
                && self.settings.visits(file)
                && let Some(example) = self.project.read("", file).and_then(|text| example(&text))
            {
                let setup = [vec![example], self.conftests(file)?].concat();
                files.push(TestFile { setup, ..self.test_file(file, Runner::Pytest, launcher) });
            }
        }
        Ok(files)
    }

    fn conftest_files(&self, file: &str) -> Vec<FileId> {
        let named = path::ancestors(file).map(|folder| path::child(folder, "conftest.py"));
        named.filter_map(|conftest| self.code.file(&conftest)).collect()
    }

    /// The strings in the value of a variable at the top of a file.
    fn listed(&self, file: FileId, variable: &str) -> Result<Vec<String>> {
        let code = self.code;
        if code.top_level_named(file, variable).next().is_none() {
            return Ok(Vec::new());
        }
        let strings = self.project.literals(file, "string")?.into_iter();
        Ok(strings
            .filter(|(owner, _)| &*code[*owner].name == variable)
            .map(|(_, text)| text)
            .collect())
    }

    /// The `conftest.py` of each folder above a file, and the plugins that they ask for.
    fn conftests(&self, file: &str) -> Result<Vec<Setup>> {
        let mut loaded = self.conftest_files(file);
        let mut done = 0;
        while let Some(&module) = loaded.get(done) {
            for plugin in self.listed(module, "pytest_plugins")? {
                let found = self.paths.by_dotted_name(&self.settings.folder, &plugin).into_iter();
                let new: Vec<FileId> = found.filter(|file| !loaded.contains(file)).collect();
                loaded.extend(new);
            }
            done += 1;
        }
        Ok(loaded.into_iter().map(Setup::Load).collect())
    }

    fn is_ignored(&self, file: FileId) -> Result<bool> {
        let path = &self.code[file].path;
        for conftest in self.conftest_files(path) {
            let folder = path::folder(&self.code[conftest].path);
            let mut ignored = self.listed(conftest, "collect_ignore")?.into_iter();
            let holds = |place: String| {
                path::join(folder, &place).is_some_and(|whole| path::is_within(path, &whole))
            };
            if ignored.any(holds) && !self.ignores_on_condition(conftest) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn ignores_on_condition(&self, conftest: FileId) -> bool {
        let text = self.project.read("", &self.code[conftest].path).unwrap_or_default();
        let mut mentions = text.lines().filter(|line| line.contains("collect_ignore"));
        mentions.any(|line| !line.starts_with("collect_ignore") || line.contains(" if "))
    }

    /// The plugins of the config, and what Django loads before any test.
    fn shared_setup(&self, group: &Group) -> Vec<Setup> {
        let code = self.code;
        let plugins = self
            .settings
            .flag("-p")
            .into_iter()
            .flat_map(|name| self.paths.by_dotted_name(&self.settings.folder, name));
        let mut setup: Vec<Setup> = plugins.map(Setup::Load).collect();
        let used =
            self.settings.get("usefixtures").iter().flat_map(|name| code.symbols_named(name));
        setup.extend(used.filter(|&symbol| fixtures::is_fixture(code, symbol)).map(Setup::Run));
        let uses_django = |&file: &FileId| code[file].imports_django();
        let is_django_itself =
            !self.paths.by_dotted_name(&self.settings.folder, "django.db").is_empty();
        if !is_django_itself && group.files.iter().any(uses_django) {
            setup.extend(self.django_modules(group).map(|file| Setup::Run(code[file].module)));
        }
        setup
    }

    /// The settings that pytest's config names, and the modules that Django finds by their names.
    fn django_modules(&self, group: &Group) -> impl Iterator<Item = FileId> {
        let configured = self.settings.get("DJANGO_SETTINGS_MODULE").iter().map(String::as_str);
        let names = configured.chain(self.settings.flag("--ds"));
        let conventional =
            group.files.iter().copied().filter(|&file| is_django_module(self.code, file));
        names
            .flat_map(|name| self.paths.by_dotted_name(&self.settings.folder, name))
            .chain(conventional)
    }
}

fn is_django_module(code: &Code, file: FileId) -> bool {
    let path = &code[file].path;
    let is_known =
        |part| DJANGO_MODULES.contains(&part) || (part == "settings" && is_settings(code, file));
    module_path(path).rsplit('/').take(3).any(is_known) && !path::stem(path).starts_with("test")
}

/// The views of a page of settings go by the same name, and are mostly functions.
fn is_settings(code: &Code, file: FileId) -> bool {
    let children = &code[code[file].module].children;
    2 * children.iter().filter(|&&symbol| code[symbol].is_function()).count() <= children.len()
}

fn is_test_case(code: &Code, class: SymbolId) -> bool {
    code.external_lineage(class).any(|base| base.ends_with("TestCase"))
}

/// The lines of a doctest that are code.
fn example(text: &str) -> Option<Setup> {
    let lines = text.lines().map(str::trim_start);
    let code: Vec<&str> =
        lines.filter(|line| line.starts_with(">>> ") || line.starts_with("... ")).collect();
    let has_prompt = code.iter().any(|line| line.starts_with(">>> "));
    has_prompt.then(|| Setup::Example { family: Family::Python, text: code.join("\n") })
}
