//! The tests of `cargo test`: unit tests, integration tests and doctests.

use std::sync::{Arc, LazyLock};

use regex::Regex;
use rustc_hash::FxHashSet;
use toml::{Table, Value};

use super::invocation::quoted;
use super::{
    Launcher, ProjectView, Runner, Setup, Suite, TestCase, TestFile, relative, split_command,
};
use crate::error::Result;
use crate::lang::Family;
use crate::reach::code::{Code, FileId, Imported, SymbolId};
use crate::source::path;

/// A crate that `cargo test` builds.
struct Target {
    root: FileId,
    /// What picks it, such as `--test api`.
    flags: Vec<String>,
    /// Without the harness, its `main` is the test.
    has_harness: bool,
    has_tests: bool,
    has_doctests: bool,
}

/// A kind of target of which a package may have many.
struct TargetKind {
    /// Its array of tables in the manifest, and its flag.
    key: &'static str,
    /// Where Cargo finds those that are not declared.
    folder: &'static str,
}

const BINARIES: TargetKind = TargetKind { key: "bin", folder: "src/bin" };
const INTEGRATION_TESTS: TargetKind = TargetKind { key: "test", folder: "tests" };

struct Package {
    name: String,
    folder: String,
    /// What picks it from the root.
    flags: Vec<String>,
    manifest: Table,
}

struct Finder<'a> {
    project: &'a ProjectView<'a>,
    code: &'a Code,
    /// What runs while any test is compiled.
    macros: Setup,
    seen: FxHashSet<FileId>,
    files: Vec<TestFile>,
}

pub fn discover(project: &ProjectView, suite: &mut Suite) -> Result<()> {
    let code = project.code;
    let symbols = code.files_in(Family::Rust).flat_map(|file| code[file].symbols.iter().copied());
    let macros = symbols
        .filter(|&symbol| code[symbol].decorator(|name| name.starts_with("proc_macro")).is_some());
    let macros = Setup::Shared(macros.map(Setup::Run).collect());
    let mut finder =
        Finder { project, code, macros, seen: FxHashSet::default(), files: Vec::new() };
    let manifests =
        project.disk.files().iter().filter(|file| path::file_name(file) == "Cargo.toml");
    let packages: Vec<Package> =
        manifests.filter_map(|file| Package::read(project, path::folder(file))).collect();
    for package in &packages {
        for target in package.targets(code) {
            finder.add_target(package, &target)?;
        }
    }
    for file in code.files_in(Family::Rust) {
        if !finder.seen.contains(&file) {
            finder.add_stray_file(file, &packages)?;
        }
    }
    suite.files.extend(finder.files);
    Ok(())
}

/// Cargo starts at `top`, that of the repository, since it finds its config and its toolchain from there.
fn launcher(top: &str, flags: &[String]) -> Arc<Launcher> {
    let line = Vec::from_iter(flags.iter().map(|flag| quoted(flag))).join(" ");
    let everything = if line.is_empty() { Vec::new() } else { vec![line] };
    let mut command = split_command("cargo test");
    command.extend(flags.iter().map(|flag| super::relative(top, flag).to_owned()));
    Arc::new(Launcher { folder: top.to_owned(), command, everything, ..Launcher::default() })
}

impl Package {
    fn read(project: &ProjectView, folder: &str) -> Option<Self> {
        let manifest: Table = project.parse(folder, "Cargo.toml", str::parse)?;
        let name = manifest.get("package")?.get("name")?.as_str()?;
        let mut flags = vec!["-p".to_owned(), name.to_owned()];
        if !folder.is_empty()
            && (manifest.contains_key("workspace") || !is_root_member(project, folder))
        {
            flags.splice(0..0, ["--manifest-path".to_owned(), format!("{folder}/Cargo.toml")]);
        }
        Some(Self { name: name.to_owned(), folder: folder.to_owned(), flags, manifest })
    }

    fn file(&self, code: &Code, inside: &str) -> Option<FileId> {
        code.file(&path::join(&self.folder, inside)?)
    }

    fn targets(&self, code: &Code) -> Vec<Target> {
        let mut targets = Vec::from_iter(self.library(code));
        let mut binaries = self.conventional(code, BINARIES.folder);
        if let Some(main) = self.file(code, "src/main.rs") {
            binaries.push((&self.name, main));
        }
        targets.extend(self.targets_of(code, &BINARIES, &binaries));
        let tests = self.conventional(code, INTEGRATION_TESTS.folder);
        targets.extend(self.targets_of(code, &INTEGRATION_TESTS, &tests));
        targets
    }

    fn library(&self, code: &Code) -> Option<Target> {
        let declared = self.manifest.get("lib");
        let path = declared.and_then(|lib| lib.get("path")?.as_str()).unwrap_or("src/lib.rs");
        target(self.file(code, path)?, split_command("--lib"), declared)
    }

    /// The declared targets of a kind, and then the `conventional` ones that are left.
    fn targets_of(
        &self,
        code: &Code,
        kind: &TargetKind,
        conventional: &[(&str, FileId)],
    ) -> Vec<Target> {
        let key = kind.key;
        let flags = |name: &str| vec![format!("--{key}"), name.to_owned()];
        let mut targets = Vec::new();
        let mut declared_roots = FxHashSet::default();
        for declared in self.manifest.get(key).and_then(Value::as_array).into_iter().flatten() {
            let Some(name) = declared.get("name").and_then(Value::as_str) else { continue };
            let root = match declared.get("path").and_then(Value::as_str) {
                Some(path) => self.file(code, path),
                None => conventional.iter().find(|&&(own, _)| own == name).map(|&(_, root)| root),
            };
            if let Some(root) = root {
                declared_roots.insert(root);
                targets.extend(target(root, flags(name), Some(declared)));
            }
        }
        let discovery = self.manifest["package"].get(format!("auto{key}s"));
        if discovery.and_then(Value::as_bool).unwrap_or(true) {
            for &(name, root) in conventional {
                if !declared_roots.contains(&root) {
                    targets.extend(target(root, flags(name), None));
                }
            }
        }
        targets
    }

    /// `NAME.rs` and `NAME/main.rs` in a folder of the package.
    fn conventional<'c>(&self, code: &'c Code, folder: &str) -> Vec<(&'c str, FileId)> {
        let folder = path::child(&self.folder, folder);
        let named = |file: FileId| {
            let inside = relative(&folder, &code[file].path);
            let name = inside.strip_suffix("/main.rs").or_else(|| inside.strip_suffix(".rs"))?;
            (!name.contains('/')).then_some((name, file))
        };
        code.files_under(&folder).filter_map(named).collect()
    }
}

/// Whether `cargo` in the root knows the package in `folder` by its name.
fn is_root_member(project: &ProjectView, folder: &str) -> bool {
    let Some(root) = project.parse::<Table, _>("", "Cargo.toml", str::parse) else { return false };
    let listed = |key: &str| {
        let entries = root.get("workspace").and_then(|workspace| workspace.get(key)?.as_array());
        let mut patterns = entries.into_iter().flatten().filter_map(Value::as_str);
        patterns.any(|pattern| {
            crate::lang::fits(pattern.trim_start_matches("./").trim_end_matches('/'), folder)
        })
    };
    listed("members") && !listed("exclude")
}

fn target(root: FileId, mut flags: Vec<String>, declared: Option<&Value>) -> Option<Target> {
    let is_on = |key: &str| declared.and_then(|table| table.get(key)?.as_bool()) != Some(false);
    let has_doctests = flags[0] == "--lib" && is_on("doctest");
    if let Some(features) = declared.and_then(|table| table.get("required-features")?.as_array()) {
        let names: Vec<&str> = features.iter().filter_map(Value::as_str).collect();
        flags.extend(["--features".to_owned(), names.join(",")]);
    }
    let has_tests = is_on("test");
    let target = Target { root, flags, has_harness: is_on("harness"), has_tests, has_doctests };
    (has_tests || has_doctests).then_some(target)
}

impl Finder<'_> {
    /// A file that no target leads to: a macro may declare its module, or it may have no package.
    fn add_stray_file(&mut self, file: FileId, packages: &[Package]) -> Result<()> {
        let path = &self.code[file].path;
        let around = packages.iter().filter(|package| path::is_within(path, &package.folder));
        let package = around.max_by_key(|package| package.folder.len());
        let top = package.and_then(|package| relative(&package.folder, path).split('/').next());
        if matches!(top, Some("examples" | "benches")) {
            return Ok(());
        }
        let top = self.project.disk.checkouts().of(&self.project.code[file].path);
        self.add_file(
            file,
            None,
            &launcher(top, package.map_or(&[], |package| &package.flags)),
            &[],
        )
    }

    fn add_target(&mut self, package: &Package, target: &Target) -> Result<()> {
        let code = self.code;
        let build = code.file(&path::child(&package.folder, "build.rs"));
        let mut setup = vec![self.macros.clone()];
        if let Some(build) = build {
            setup.push(Setup::Run(code[build].module));
        }
        let top = self.project.disk.checkouts().of(&package.folder);
        let tests = launcher(top, &[&package.flags[..], &target.flags].concat());
        let docs = launcher(top, &[package.flags.clone(), split_command("--doc")].concat());
        if target.has_tests && !target.has_harness {
            setup.push(Setup::Run(code[target.root].module));
            self.files.push(self.test_file(target.root, &tests, "", setup));
            self.seen.insert(target.root);
            return Ok(());
        }
        let mut pending = vec![(target.root, String::new())];
        let mut visited = FxHashSet::from_iter([target.root]);
        while let Some((file, prefix)) = pending.pop() {
            self.project.cancel.check()?;
            let children = self.child_modules(file, &prefix).into_iter();
            pending.extend(children.filter(|(child, _)| visited.insert(*child)));
            // A module that several targets share is tested in the first.
            if self.seen.insert(file) {
                if target.has_tests {
                    self.add_file(file, Some(&prefix), &tests, &setup)?;
                }
                if target.has_doctests {
                    self.add_doctests(file, &docs, &setup)?;
                }
            }
        }
        Ok(())
    }

    /// The files of its `mod name;` lines, each with what the names of its tests start with.
    fn child_modules(&self, file: FileId, prefix: &str) -> Vec<(FileId, String)> {
        let code = self.code;
        let declarations = code[file]
            .imports
            .iter()
            .filter(|import| import.name.is_none() && !import.module.contains(':'));
        let children = declarations.filter_map(|import| {
            let Imported::Code(child) = import.target else { return None };
            let is_below = path::is_within(&code[child].path, path::folder(&code[file].path));
            let is_root = matches!(path::stem(&code[child].path), "lib" | "main");
            let inline = if code.is_file(import.source) {
                String::new()
            } else {
                self.spelled(import.source) + "::"
            };
            (is_below && !is_root).then(|| (child, format!("{prefix}{inline}{}::", import.module)))
        });
        children.collect()
    }

    fn spelled(&self, symbol: SymbolId) -> String {
        self.code[symbol].qualified.replace('.', "::")
    }

    /// Without a prefix, the path of its module is not known.
    fn add_file(
        &mut self,
        file: FileId,
        prefix: Option<&str>,
        launcher: &Arc<Launcher>,
        setup: &[Setup],
    ) -> Result<()> {
        let code = self.code;
        let functions =
            code[file].symbols.iter().copied().filter(|&symbol| code[symbol].is_function());
        let cases: Vec<TestCase> =
            functions.filter_map(|function| self.case(function, prefix, launcher)).collect();
        // A macro that is called in test code, outside any function, is taken to define tests.
        let calls = self.project.top_level_calls(file)?.into_iter();
        let mut generating: Vec<SymbolId> =
            calls.map(|(module, _)| module).filter(|&module| code[module].is_test).collect();
        generating.dedup();
        if cases.is_empty() && (generating.is_empty() || prefix.is_none()) {
            return Ok(());
        }
        let mut setup = setup.to_vec();
        setup.push(Setup::Load(file));
        setup
            .extend(generating.into_iter().filter(|&module| !code.is_file(module)).map(Setup::Run));
        let mut test = self.test_file(file, launcher, prefix.unwrap_or_default(), setup);
        if test.id.is_empty() {
            test.id = "--workspace".to_owned();
        }
        self.files.push(TestFile { cases, ..test });
        Ok(())
    }

    fn case(
        &self,
        function: SymbolId,
        prefix: Option<&str>,
        launcher: &Launcher,
    ) -> Option<TestCase> {
        let definition = &self.code[function];
        let is_plain = definition.decorator(|name| name == "test").is_some();
        let is_generated = definition
            .decorator(|name| name.contains("test") && name != "test" || name == "quickcheck")
            .is_some();
        let selector = format!("{}{}", prefix.unwrap_or_default(), self.spelled(function));
        let is_prefix = is_generated || prefix.is_none();
        let id = match (launcher.everything.first(), is_prefix) {
            (None, _) => selector.clone(),
            (Some(flags), true) => format!("{flags} -- {selector}"),
            (Some(flags), false) => format!("{flags} -- --exact {selector}"),
        };
        (is_plain || is_generated)
            .then(|| TestCase { is_prefix, ..self.project.case(function, id, selector) })
    }

    /// rustdoc names a doctest by the path of its file.
    fn add_doctests(
        &mut self,
        file: FileId,
        launcher: &Arc<Launcher>,
        setup: &[Setup],
    ) -> Result<()> {
        let included = self.included_docs(file);
        let written = self.project.literals(file, "example")?.into_iter().map(|(_, docs)| docs);
        let blocks = written.chain(included.clone()).map(|docs| compiled_blocks(&docs));
        let examples: Vec<Setup> = blocks
            .filter(|text| !text.is_empty())
            .map(|text| Setup::Example { family: Family::Rust, text })
            .collect();
        if !examples.is_empty() {
            let setup = [setup, &[Setup::Load(file)], &examples].concat();
            let path = &self.code[file].path;
            let name = path.rfind("src/").map_or(path::file_name(path), |start| &path[start..]);
            // Versions of rustdoc differ in the path by which they name an included file's.
            let filter = if included.is_empty() { name } else { "" };
            self.files.push(self.test_file(file, launcher, filter, setup));
        }
        Ok(())
    }

    /// The texts that a crate's root takes in with `#[doc = include_str!("…")]`.
    fn included_docs(&self, file: FileId) -> Vec<String> {
        static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"doc\s*=\s*include_str!\("([^"]+)"\)"#).expect("it is a valid regex")
        });
        let source = &self.code[file].path;
        if path::stem(source) != "lib" {
            return Vec::new();
        }
        let text = self.project.read("", source).unwrap_or_default();
        let paths = INCLUDE
            .captures_iter(&text)
            .filter_map(|found| path::join(path::folder(source), &found[1]));
        paths.filter_map(|included| self.project.read("", &included)).collect()
    }

    /// `filter` is a part of the name of each of its tests.
    fn test_file(
        &self,
        file: FileId,
        launcher: &Arc<Launcher>,
        filter: &str,
        setup: Vec<Setup>,
    ) -> TestFile {
        let flags = launcher.everything.concat();
        TestFile {
            path: self.code[file].path.clone(),
            family: Family::Rust,
            runner: Runner::Cargo,
            launcher: launcher.clone(),
            id: if filter.is_empty() { flags } else { format!("{flags} -- {filter}") },
            selectors: vec![filter.to_owned()],
            setup,
            cases: Vec::new(),
        }
    }
}

/// The code blocks of a doc comment that rustdoc takes for Rust.
fn compiled_blocks(docs: &str) -> String {
    const ATTRIBUTES: [&str; 5] = ["rust", "no_run", "should_panic", "compile_fail", "edition"];
    let is_rust = |info: &str| {
        let mut words = info.split([',', ' ']).filter(|word| !word.is_empty());
        words.all(|word| ATTRIBUTES.iter().any(|attribute| word.starts_with(attribute)))
    };
    let blocks = docs.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    blocks.filter(|(info, _)| is_rust(info)).map(|(_, code)| code).collect()
}
