//! The tests of Jest, Vitest, Mocha and Node.js. They have no names in the index, so a file is one test.

mod browser;
mod matching;
mod options;
mod scripts;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::runner::as_argument;
use super::{Launcher, Project, Runner, Setup, Suite, TestFile, relative, split_command};
use crate::error::Result;
use crate::lang::Family;
use crate::reach::code::{File, FileId};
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
    project: &'a Project<'a>,
    paths: Paths<'a>,
    /// By folder.
    packages: BTreeMap<&'a str, Vec<Configured>>,
    /// The files that call `it`, `test` or their like.
    declaring: FxHashSet<FileId>,
}

pub fn discover(project: &Project, suite: &mut Suite) -> Result<()> {
    let code = project.code;
    let mut finder = Finder {
        project,
        paths: Paths::new(code),
        packages: BTreeMap::new(),
        declaring: FxHashSet::default(),
    };
    let files: Vec<FileId> = code.files_in(Family::JavaScript).collect();
    for folder in files.iter().flat_map(|&file| path::ancestors(&code[file].path)) {
        if !finder.packages.contains_key(folder) {
            finder.packages.insert(folder, finder.configured(folder));
        }
    }
    for name in DECLARING_CALLS.into_iter().filter(|_| !files.is_empty()) {
        let columns = ["file", "receiver"];
        project.snapshot.scan(
            "call_site",
            &[("name", name.into())],
            columns,
            |[file, receiver]| {
                let is_runners = receiver
                    .text()
                    .split('.')
                    .all(|part| part.is_empty() || DECLARING_CALLS.contains(&part));
                finder.declaring.extend(code.file(file.text()).filter(|_| is_runners));
            },
        )?;
    }
    let plain_node =
        Arc::new(Launcher { command: split_command("node --test"), ..Launcher::default() });
    let plain_jest = finder.configure("", Runner::Jest, Script::default(), None, true);
    let mut found = Vec::new();
    let mut helpers = Vec::new();
    let mut in_browser = Vec::new();
    for file in files {
        let own = &code[file];
        if own.path.ends_with(".d.ts") {
            continue;
        }
        if let Some(runner) = browser::runner_of(project, own) {
            in_browser.extend(finder.is_test(file)?.then_some((file, runner)));
            continue;
        }
        match finder.runner_of(file, &plain_jest) {
            _ if imports_any(own, &["node:test"]) && finder.is_test(file)? => {
                found.push(test_file(own, file, Runner::Node, &plain_node, &[]));
            }
            Some(set) if finder.is_test(file)? => {
                found.push(test_file(own, file, set.runner, &set.launcher, &set.setup));
            }
            // Mocha loads all files into one process, where any can add hooks for the others.
            Some(set) if set.runner == Runner::Mocha && !own.is_imported => {
                helpers.push((&set.launcher, file))
            }
            _ => {}
        }
    }
    for test in &mut found {
        let shared = helpers.iter().filter(|(launcher, _)| Arc::ptr_eq(launcher, &test.launcher));
        test.setup.extend(shared.map(|&(_, helper)| Setup::Load(helper)));
    }
    suite.files.extend(found);
    suite.files.extend(browser::test_files(project, &in_browser));
    Ok(())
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
    let id = match runner {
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
        id,
        selectors: vec![as_argument(&launcher.folder, &file.path)],
        setup: [&[Setup::Load(id)], setup].concat(),
        cases: Vec::new(),
    }
}

impl Finder<'_> {
    /// The runners of the nearest package that has some get the first say.
    fn runner_of<'f>(&'f self, file: FileId, fallback: &'f Configured) -> Option<&'f Configured> {
        let own = &self.project.code[file];
        let around = path::ancestors(&own.path).flat_map(|folder| &self.packages[folder]);
        let mut candidates: Vec<&Configured> = around.collect();
        if candidates.iter().any(|set| set.is_explicit && set.runner != Runner::Npm) {
            candidates.retain(|set| set.is_explicit);
        }
        candidates.sort_by_key(|set| {
            (set.runner == Runner::Npm, !imports_any(own, &[set.runner.as_str()]))
        });
        if candidates.is_empty() {
            candidates.push(fallback);
        }
        let declares = self.declaring.contains(&file);
        let inside = |set: &Configured| relative(&set.launcher.folder, &own.path);
        candidates.retain(|set| !set.matcher.excludes(inside(set)));
        let sure = candidates
            .iter()
            .find(|set| set.runner != Runner::Npm && set.matcher.includes(inside(set)));
        let is_likely = |set: &&&Configured| {
            set.matcher.includes(inside(set)) || (set.matcher.is_unsure && declares && own.is_test)
        };
        sure.or_else(|| candidates.iter().find(is_likely)).copied()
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
            crate::reach::code::Imported::Code(helper) => self.declaring.contains(&helper),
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
        let manifest = self
            .project
            .parse(folder, "package.json", |text| serde_json::from_str::<serde_json::Value>(text));
        let Some(manifest) = manifest.or_else(|| folder.is_empty().then(Default::default)) else {
            return Vec::new();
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
            let name = runner.as_str();
            let is_dependency = ["devDependencies", "dependencies"]
                .iter()
                .any(|key| !manifest[key][name].is_null());
            let mut own: Vec<Script> =
                scripts.extract_if(.., |(of, _)| *of == runner).map(|(_, script)| script).collect();
            // Vite's own config counts only if something else speaks of Vitest.
            let stems = stems
                .iter()
                .filter(|&&stem| stem != "vite.config" || is_dependency || !own.is_empty());
            let mut names = stems
                .flat_map(|stem| CONFIG_EXTENSIONS.map(|extension| format!("{stem}.{extension}")));
            let config = names.find(|name| self.project.has(folder, name));
            let is_explicit =
                !own.is_empty() || config.is_some() || sections.within(name).is_some();
            if own.is_empty() && (is_explicit || is_dependency) {
                own.push(Script::default());
            }
            for script in own {
                let chosen =
                    script.values(&["--config", "-c"]).first().map(|&name| name.to_owned());
                let options =
                    chosen.or(config.clone()).and_then(|name| self.options(folder, &name));
                found.push(self.configure(
                    folder,
                    runner,
                    script,
                    options.or_else(|| sections.within(name)),
                    is_explicit,
                ));
            }
        }
        if found.is_empty() && manifest["scripts"]["test"].is_string() { npm_test() } else { found }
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
        let code = self.project.code;
        let options = options.unwrap_or_default();
        let mut matcher = Matcher::new(runner, &options, &script);
        matcher.is_unsure |= runner == Runner::Npm;
        let from = format!("{}package.json", path::prefix(folder));
        let named = options.below(&SETUP_KEYS).chain(script.values(&[
            "-r",
            "--require",
            "--import",
            "--file",
        ]));
        // Create React App loads this one unasked.
        let named = named.chain((runner == Runner::Jest).then_some("src/setupTests"));
        let modules = named
            .filter(|text| text.contains(['/', '.']) && !text.contains("$1"))
            .flat_map(|text| {
                let beside =
                    format!("./{}", text.trim_start_matches("<rootDir>").trim_start_matches('/'));
                let found =
                    self.paths.by_module_path(&from, Family::JavaScript, &beside).into_iter();
                found.filter(|&file| {
                    path::is_within(&code[file].path, folder) || text.contains("../")
                })
            });
        let takes_any_path = folder.is_empty() && matches!(runner, Runner::Jest | Runner::Vitest);
        let launcher = Launcher {
            folder: folder.to_owned(),
            command: script.command(runner),
            variables: script.variables.clone(),
            everything: if takes_any_path { split_command(".") } else { Vec::new() },
            adds_own_files: !options.strings("spec").is_empty(),
            ..Launcher::default()
        };
        let setup = modules.map(|file| Setup::Run(code[file].module)).collect();
        Configured { runner, launcher: Arc::new(launcher), matcher, setup, is_explicit }
    }
}
