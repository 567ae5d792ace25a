//! The tests of Jest, Vitest, Mocha and Node.js. They have no names in the index, so a file is one test.

mod browser;
mod matching;
mod options;
mod scripts;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Launcher, ProjectView, Runner, Setup, Suite, TestFile, as_argument, relative, split_command,
};
use crate::error::Result;
use crate::lang::Family;
use crate::reach::code::{File, FileId, Imported};
use crate::reach::paths::Paths;
use crate::source::path;
use matching::Matcher;
use options::Options;
use scripts::Script;

/// Each runner with the stems of its config files, in the order in which it tries them.
const RUNNERS: [(Runner, &[&str]); 3] = [
    (Runner::Vitest, &["vitest.config", "vitest.workspace", "vite.config"]),
    (Runner::Jest, &["jest.config"]),
    (Runner::Mocha, &[".mocharc"]),
];
const CONFIG_EXTENSIONS: [&str; 10] =
    ["js", "ts", "mjs", "mts", "cjs", "cts", "yaml", "yml", "jsonc", "json"];
/// The settings that name code which runs for every test.
const SETUP_KEYS: [&str; 13] = [
    "setupFiles",
    "setupFilesAfterEnv",
    "globalSetup",
    "globalTeardown",
    "testEnvironment",
    "environment",
    "transform",
    "resolver",
    "snapshotSerializers",
    "moduleNameMapper",
    "reporters",
    "require",
    "file",
];
const SETUP_FLAGS: [&str; 4] = ["-r", "--require", "--import", "--file"];
const DECLARING_CALLS: [&str; 7] =
    ["it", "test", "describe", "suite", "specify", "context", "each"];

/// One runner as a package sets it up.
struct Configured {
    runner: Runner,
    launcher: Arc<Launcher>,
    matcher: Matcher,
    setup: Vec<Setup>,
    /// A script or a config says so, and not only a dependency.
    is_explicit: bool,
}

struct Finder<'a> {
    project: &'a ProjectView<'a>,
    paths: &'a Paths<'a>,
    /// By folder.
    packages: BTreeMap<&'a str, Vec<Configured>>,
    /// The files that call `it`, `test` or their like.
    declaring: FxHashSet<FileId>,
}

/// What a file is to the runners.
enum Role<'f> {
    BrowserTest(Runner),
    /// A test for the runner that is built into Node.js.
    NodeTest,
    Test(&'f Configured),
    /// Mocha loads it, but it has no tests.
    MochaHelper(&'f Configured),
    Other,
}

pub fn discover(project: &ProjectView, suite: &mut Suite) -> Result<()> {
    let code = project.code;
    let files: Vec<FileId> = code.files_in(Family::JavaScript).collect();
    let mut finder = Finder {
        project,
        paths: project.paths,
        packages: BTreeMap::new(),
        declaring: FxHashSet::default(),
    };
    finder.read_packages(&files);
    if !files.is_empty() {
        finder.declaring = declaring_files(project)?;
    }
    let plain_node =
        Arc::new(Launcher { command: split_command("node --test"), ..Launcher::default() });
    let plain_jest = finder.configure("", Runner::Jest, Script::default(), None, true);
    let mut found = Vec::new();
    let mut helpers = Vec::new();
    let mut in_browser = Vec::new();
    for id in files {
        project.cancel.check()?;
        let file = &code[id];
        match finder.classify(id, &plain_jest)? {
            Role::BrowserTest(runner) => in_browser.push((id, runner)),
            Role::NodeTest => found.push(test_file(file, id, Runner::Node, &plain_node, &[])),
            Role::Test(set) => {
                found.push(test_file(file, id, set.runner, &set.launcher, &set.setup))
            }
            Role::MochaHelper(set) => helpers.push((&set.launcher, id)),
            Role::Other => {}
        }
    }
    share_mocha_helpers(&mut found, &helpers);
    suite.files.extend(found);
    suite.files.extend(browser::test_files(project, &in_browser));
    Ok(())
}

/// The files that call `it`, `test` or their like, other than as a method of some other object.
fn declaring_files(project: &ProjectView) -> Result<FxHashSet<FileId>> {
    let mut declaring = FxHashSet::default();
    for name in DECLARING_CALLS {
        let known = [("name", name.into())];
        project.snapshot.scan("call_site", &known, ["file", "receiver"], |[file, receiver]| {
            let mut parts = receiver.text().split('.');
            if parts.all(|part| part.is_empty() || DECLARING_CALLS.contains(&part)) {
                declaring.extend(project.code.file(file.text()));
            }
        })?;
    }
    Ok(declaring)
}

/// Mocha loads all files into one process, where any can add hooks for the others.
fn share_mocha_helpers(tests: &mut [TestFile], helpers: &[(&Arc<Launcher>, FileId)]) {
    let mut by_launcher = FxHashMap::default();
    for test in tests {
        let shared = by_launcher.entry(Arc::as_ptr(&test.launcher)).or_insert_with(|| {
            let own = helpers.iter().filter(|(launcher, _)| Arc::ptr_eq(launcher, &test.launcher));
            Setup::Shared(own.map(|&(_, helper)| Setup::Load(helper)).collect())
        });
        test.setup.push(shared.clone());
    }
}

fn depends_on(manifest: &serde_json::Value, runner: Runner) -> bool {
    ["devDependencies", "dependencies"].iter().any(|key| !manifest[key][runner.as_str()].is_null())
}

fn imports_any(file: &File, modules: &[&str]) -> bool {
    file.imports.iter().any(|import| modules.contains(&&*import.module))
}

fn test_file(
    file: &File,
    id: FileId,
    runner: Runner,
    launcher: &Arc<Launcher>,
    setup: &[Setup],
) -> TestFile {
    let printed = match runner {
        // These read a path as a regex, and `xargs` would take a backslash away.
        Runner::Jest | Runner::Playwright => {
            file.path.replace(|c| "[](){}+*?^$|' ".contains(c), ".")
        }
        _ => as_argument("", &file.path),
    };
    TestFile {
        path: file.path.clone(),
        family: Family::JavaScript,
        runner,
        launcher: launcher.clone(),
        id: printed,
        selectors: vec![as_argument(&launcher.folder, &file.path)],
        setup: [&[Setup::Load(id)], setup].concat(),
        cases: Vec::new(),
    }
}

impl Finder<'_> {
    fn read_packages(&mut self, files: &[FileId]) {
        let code = self.project.code;
        for folder in files.iter().flat_map(|&file| path::ancestors(&code[file].path)) {
            if !self.packages.contains_key(folder) {
                self.packages.insert(folder, self.configured(folder));
            }
        }
    }

    fn classify<'f>(&'f self, id: FileId, fallback: &'f Configured) -> Result<Role<'f>> {
        let file = &self.project.code[id];
        if file.path.ends_with(".d.ts") {
            return Ok(Role::Other);
        }
        if let Some(runner) = browser::runner_of(self.project, file) {
            return Ok(if self.is_test(id)? { Role::BrowserTest(runner) } else { Role::Other });
        }
        if imports_any(file, &["node:test"]) && self.is_test(id)? {
            return Ok(Role::NodeTest);
        }
        Ok(match self.runner_of(id, fallback) {
            Some(set) if self.is_test(id)? => Role::Test(set),
            Some(set) if set.runner == Runner::Mocha && !file.is_imported => Role::MochaHelper(set),
            _ => Role::Other,
        })
    }

    /// The first known runner whose patterns take a file, or else the first that is likely to.
    fn runner_of<'f>(&'f self, id: FileId, fallback: &'f Configured) -> Option<&'f Configured> {
        let file = &self.project.code[id];
        let mut candidates = self.candidates(file);
        if candidates.is_empty() {
            candidates.push(fallback);
        }
        let inside = |set: &Configured| relative(&set.launcher.folder, &file.path);
        candidates.retain(|set| !set.matcher.excludes(inside(set)));
        let looks_like_test = self.declaring.contains(&id) && file.is_test;
        let is_sure =
            |set: &Configured| set.runner != Runner::Npm && set.matcher.includes(inside(set));
        let is_likely = |set: &Configured| {
            set.matcher.includes(inside(set)) || (set.matcher.is_unsure && looks_like_test)
        };
        let sure = candidates.iter().copied().find(|set| is_sure(set));
        sure.or_else(|| candidates.iter().copied().find(|set| is_likely(set)))
    }

    /// The runners of the packages around a file, in the order in which they get a say.
    fn candidates(&self, file: &File) -> Vec<&Configured> {
        let around = path::ancestors(&file.path).flat_map(|folder| &self.packages[folder]);
        let mut candidates: Vec<&Configured> = around.collect();
        // A mere dependency yields to a runner that a script or a config sets up.
        if candidates.iter().any(|set| set.is_explicit && set.runner != Runner::Npm) {
            candidates.retain(|set| set.is_explicit);
        }
        // `npm test` cannot be narrowed, so it comes last, and a runner that the file imports comes
        // first. The sort is stable, so among equals the nearest package stays ahead.
        candidates.sort_by_key(|set| {
            (set.runner == Runner::Npm, !imports_any(file, &[set.runner.as_str()]))
        });
        candidates
    }

    /// Whether a file that a runner loads has tests, perhaps by way of a helper that declares them.
    fn is_test(&self, id: FileId) -> Result<bool> {
        let file = &self.project.code[id];
        let is_named =
            [".test", ".spec"].iter().any(|ending| path::stem(&file.path).ends_with(ending));
        if is_named || file.is_imported {
            return Ok(is_named || (self.declaring.contains(&id) && self.declares_at_load(id)?));
        }
        let uses_helper = file.imports.iter().any(|import| match import.target {
            Imported::Code(helper) => self.declaring.contains(&helper),
            _ => false,
        });
        Ok(self.declaring.contains(&id) || uses_helper)
    }

    fn declares_at_load(&self, file: FileId) -> Result<bool> {
        let calls = self.project.top_level_calls(file)?;
        Ok(calls.iter().any(|(_, name)| DECLARING_CALLS.contains(&&**name)))
    }

    /// The runners that a folder's `package.json` or its config files set up.
    fn configured(&self, folder: &str) -> Vec<Configured> {
        let parse = |text: &str| serde_json::from_str::<serde_json::Value>(text);
        let manifest = match self.project.parse(folder, "package.json", parse) {
            Some(manifest) => manifest,
            // The root may have a runner's config alone.
            None if self.project.disk.checkouts().is_top(folder) => serde_json::Value::Null,
            None => return Vec::new(),
        };
        let exists = |name: &str| self.project.has(folder, name);
        let listed = manifest["scripts"].as_object();
        let mut scripts = listed.map(|listed| scripts::read(listed, &exists)).unwrap_or_default();
        let npm_test = || vec![self.configure(folder, Runner::Npm, Script::default(), None, true)];
        if scripts.iter().any(|(runner, _)| *runner == Runner::Npm) {
            return npm_test();
        }
        let sections = Options::from_script(&manifest.to_string());
        let mut found = Vec::new();
        for (runner, stems) in RUNNERS {
            let of_runner = scripts.extract_if(.., |(of, _)| *of == runner);
            let mut starts: Vec<Script> = of_runner.map(|(_, script)| script).collect();
            let is_named = !starts.is_empty() || depends_on(&manifest, runner);
            let config = self.config_file(folder, stems, is_named);
            let section = || sections.within(runner.as_str());
            let is_explicit = !starts.is_empty() || config.is_some() || section().is_some();
            if starts.is_empty() && (is_explicit || is_named) {
                starts.push(Script::default());
            }
            for script in starts {
                let options =
                    self.script_options(folder, &script, config.as_deref()).or_else(section);
                found.push(self.configure(folder, runner, script, options, is_explicit));
            }
        }
        if found.is_empty() && manifest["scripts"]["test"].is_string() { npm_test() } else { found }
    }

    /// Vite's own config counts only if a script or a dependency names Vitest, as `is_named` says.
    fn config_file(&self, folder: &str, stems: &[&str], is_named: bool) -> Option<String> {
        let stems = stems.iter().filter(|&&stem| stem != "vite.config" || is_named);
        let mut names =
            stems.flat_map(|stem| CONFIG_EXTENSIONS.map(|extension| format!("{stem}.{extension}")));
        names.find(|name| self.project.has(folder, name))
    }

    /// The options in the config file that a script chooses, or else in the runner's usual one.
    fn script_options(
        &self,
        folder: &str,
        script: &Script,
        usual: Option<&str>,
    ) -> Option<Options> {
        let chosen = script.values(&["--config", "-c"]).first().copied();
        self.options(folder, chosen.or(usual)?)
    }

    fn options(&self, folder: &str, name: &str) -> Option<Options> {
        match path::extension(name) {
            "yaml" | "yml" => self.project.parse(folder, name, Options::from_yaml),
            _ => Some(Options::from_script(&self.project.read(folder, name)?)),
        }
    }

    fn configure(
        &self,
        folder: &str,
        runner: Runner,
        script: Script,
        options: Option<Options>,
        is_explicit: bool,
    ) -> Configured {
        let options = options.unwrap_or_default();
        let mut matcher = Matcher::new(runner, &options, &script);
        matcher.is_unsure |= runner == Runner::Npm;
        let mut named = Vec::from_iter(options.below(&SETUP_KEYS));
        named.extend(script.values(&SETUP_FLAGS));
        // Create React App loads this one unasked.
        if runner == Runner::Jest {
            named.push("src/setupTests");
        }
        let setup = named.into_iter().flat_map(|text| self.setup_named(folder, text)).collect();
        let takes_any_path = folder.is_empty() && matches!(runner, Runner::Jest | Runner::Vitest);
        let launcher = Launcher {
            folder: folder.to_owned(),
            command: script.command(runner),
            variables: script.variables.clone(),
            everything: if takes_any_path { split_command(".") } else { Vec::new() },
            adds_own_files: !options.strings("spec").is_empty(),
            ..Launcher::default()
        };
        Configured { runner, launcher: Arc::new(launcher), matcher, setup, is_explicit }
    }

    /// The modules that a setting of the package in `folder` names, if it is a path.
    fn setup_named(&self, folder: &str, text: &str) -> Vec<Setup> {
        if !text.contains(['/', '.']) || text.contains("$1") {
            return Vec::new();
        }
        let code = self.project.code;
        let from = path::child(folder, "package.json");
        let beside = format!("./{}", text.trim_start_matches("<rootDir>").trim_start_matches('/'));
        let mut files = self.paths.by_module_path(&from, Family::JavaScript, &beside);
        files.retain(|&file| path::is_within(&code[file].path, folder) || text.contains("../"));
        files.into_iter().map(|file| Setup::Run(code[file].module)).collect()
    }
}
