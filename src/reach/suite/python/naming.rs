//! How Python's runners are started, and how each is told which test to run.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Collected, Collector};
use crate::lang::Family;
use crate::reach::suite::{
    Launcher, Runner, TestCase, TestFile, as_argument, relative, split_command,
};
use crate::source::Root;
use crate::source::path::{self, module_path};

impl Collector<'_> {
    /// `is_default` says that pytest finds all of the files without being given their names.
    pub fn launcher(&self, runner: Runner, import_root: &str, is_default: bool) -> Launcher {
        let folder = &self.settings.folder;
        let command = match runner {
            Runner::Django => "manage.py test",
            Runner::Unittest => "-m unittest",
            _ => "-m pytest",
        };
        let mut launcher = Launcher {
            folder: folder.clone(),
            command: split_command(command),
            ..Launcher::default()
        };
        if is_default && runner == Runner::Pytest {
            launcher.everything = self.test_paths();
        }
        if import_root != folder {
            let search_path = search_path_with(relative(folder, import_root));
            launcher.variables.push(("PYTHONPATH".to_owned(), search_path));
        }
        launcher
    }

    /// Where pytest looks for tests, from the root. There are none if a glob says where.
    fn test_paths(&self) -> Vec<String> {
        let folder = &self.settings.folder;
        let paths = match self.settings.get("testpaths") {
            [] => vec![folder.clone()],
            starts if starts.iter().any(|start| start.contains('*')) => Vec::new(),
            starts => starts.iter().filter_map(|start| path::join(folder, start)).collect(),
        };
        paths.into_iter().map(|path| if path.is_empty() { ".".to_owned() } else { path }).collect()
    }

    pub fn test_file(&self, file: &str, runner: Runner, launcher: &Arc<Launcher>) -> TestFile {
        let folder = &self.settings.folder;
        let selector = match runner {
            Runner::Pytest => as_argument(folder, file),
            _ => module_path(relative(self.import_root(file, runner), file)).replace('/', "."),
        };
        TestFile {
            path: file.to_owned(),
            family: Family::Python,
            runner,
            launcher: launcher.clone(),
            id: as_argument("", file),
            selectors: vec![selector],
            setup: Vec::new(),
            cases: Vec::new(),
        }
    }

    pub fn case(&self, file: &TestFile, Collected { class, function }: Collected) -> TestCase {
        let code = self.code;
        let name = &code[function].name;
        let dotted =
            class.map_or(name.to_string(), |class| format!("{}.{name}", code[class].qualified));
        let node = dotted.replace('.', "::");
        let id = format!("{}::{node}", file.id);
        let selector = match file.runner {
            Runner::Pytest => format!("{}::{node}", file.selectors[0]),
            _ => format!("{}.{dotted}", file.selectors[0]),
        };
        match class {
            Some(class) => self.project.method_case(class, function, id, selector),
            None => self.project.case(function, id, selector),
        }
    }

    /// The folder from which a module's dotted name starts. unittest's `discover` takes the one
    /// above its top package.
    pub fn import_root<'p>(&'p self, file: &'p str, runner: Runner) -> &'p str {
        let home = &self.settings.folder;
        let is_top = |folder: &&str| folder == home || !self.code.is_python_package(folder);
        path::ancestors(file).find(is_top).filter(|_| runner == Runner::Unittest).unwrap_or(home)
    }
}

/// The user's `PYTHONPATH`, with a folder before it.
fn search_path_with(first: &str) -> String {
    let mut folders = vec![PathBuf::from(first)];
    if let Some(inherited) = std::env::var_os("PYTHONPATH") {
        folders.extend(std::env::split_paths(&inherited));
    }
    std::env::join_paths(folders).unwrap_or_default().to_string_lossy().into_owned()
}

/// pytest refuses a path with a `[`, so all files in the nearest folder without one go by that.
pub fn avoid_brackets(files: &mut [TestFile], home: &str) {
    let bracketed = files.iter().filter(|test| test.path.contains('['));
    let plain = bracketed
        .filter_map(|test| path::ancestors(&test.path).find(|folder| !folder.contains('[')));
    let folders: Vec<String> = plain.map(str::to_owned).collect();
    for test in files {
        let around = folders.iter().filter(|folder| path::is_within(&test.path, folder));
        let Some(folder) = around.min_by_key(|folder| folder.len()) else { continue };
        test.id = format!("./{folder}");
        test.selectors = vec![format!("./{}", relative(home, &path::prefix(folder)))];
        for case in &mut test.cases {
            case.id.clone_from(&test.id);
            case.selector.clone_from(&test.selectors[0]);
        }
    }
}

/// The Python of the active environment, of the project's own, or else the one that has the runner.
pub fn interpreter(root: &Root, folder: &str, runner: Runner) -> String {
    let inner = if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" };
    let active = std::env::var_os("VIRTUAL_ENV").map(PathBuf::from);
    let inside = format!("{folder}/");
    let local = path::ancestors(&inside)
        .flat_map(|outer| [".venv", "venv"].map(|name| root.file(outer).join(name)));
    let mut environments =
        active.into_iter().chain(local).map(|environment| environment.join(inner));
    if let Some(python) = environments.find(|python| python.exists()) {
        return python.display().to_string();
    }
    let folders =
        Vec::from_iter(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
    let holder = |program: &str| folders.iter().find(|folder| folder.join(program).exists());
    match holder("pytest").filter(|_| runner == Runner::Pytest) {
        Some(beside) if Some(beside) != holder("python3") && beside.join("python3").exists() => {
            beside.join("python3").display().to_string()
        }
        _ if holder("python3").is_some() => "python3".to_owned(),
        _ => "python".to_owned(),
    }
}
