//! The tests of JUnit and its kin in Java and Kotlin, as Maven and Gradle run them.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use regex::Regex;
use roxmltree::{Document, Node};

use super::{
    Launcher, ProjectView, Runner, Setup, Suite, TestCase, TestFile, relative, split_command,
};
use crate::error::Result;
use crate::extract::facts::Kind;
use crate::lang::{Family, fits};
use crate::reach::code::{Code, FileId, Symbol, SymbolId};
use crate::source::path;

const TEST_ANNOTATIONS: [&str; 8] = [
    "Test",
    "ParameterizedTest",
    "RepeatedTest",
    "TestFactory",
    "TestTemplate",
    "Theory",
    "Property",
    "Example",
];
const BUILD_FILES: [&str; 3] = ["pom.xml", "build.gradle", "build.gradle.kts"];
const SUREFIRE_DEFAULTS: [&str; 4] = ["Test*", "*Test", "*Tests", "*TestCase"];
const FAILSAFE_DEFAULTS: [&str; 3] = ["IT*", "*IT", "*ITCase"];

/// How the tests in one folder of a build are run.
#[derive(Clone)]
struct Build {
    runner: Runner,
    launcher: Arc<Launcher>,
    /// Patterns for the stems of test files. Without any, every file counts.
    included: Vec<String>,
    excluded: Vec<String>,
}

pub fn discover(project: &ProjectView, suite: &mut Suite) -> Result<()> {
    let code = project.code;
    let mut builds: BTreeMap<&str, Build> = BTreeMap::new();
    let mut launchers = Vec::new();
    for id in code.files_in(Family::Jvm) {
        project.cancel.check()?;
        let file = &code[id];
        let tests = tests_in(project, id);
        if tests.is_empty() {
            continue;
        }
        let is_module = |folder: &&str| BUILD_FILES.iter().any(|name| project.has(folder, name));
        let module = path::ancestors(&file.path).find(is_module);
        let module = module.unwrap_or(project.disk.checkouts().of(&file.path));
        let build =
            builds.entry(module).or_insert_with(|| Build::read(project, module, &mut launchers));
        if build.takes(path::stem(&file.path)) {
            suite.files.push(build.test_file(project, id, &tests));
        }
    }
    let methods = code.files_in(Family::Jvm).flat_map(|file| code[file].symbols.iter().copied());
    suite.hooks.extend(methods.filter(|&method| is_hook(&code[method])));
    Ok(())
}

/// Each test of a file, after the class that runs it.
fn tests_in(project: &ProjectView, file: FileId) -> Vec<(SymbolId, SymbolId)> {
    let code = project.code;
    let mut tests = Vec::new();
    for &class in &code[file].symbols {
        if code[class].kind == Kind::Class && !is_only_a_base(project, class) {
            tests.extend(tests_of(project, class).into_iter().map(|test| (class, test)));
        }
    }
    tests
}

fn is_hook(method: &Symbol) -> bool {
    let is_lifecycle = |name: &str| name.starts_with("Before") || name.starts_with("After");
    method.is_test
        && (method.decorator(is_lifecycle).is_some()
            || matches!(&*method.name, "setUp" | "tearDown"))
}

fn is_only_a_base(project: &ProjectView, class: SymbolId) -> bool {
    let definition = &project.code[class];
    if definition.subtypes.is_empty() {
        return false;
    }
    let signatures = project.snapshot.texts("symbol", &[("id", definition.id.into())], "signature");
    signatures.iter().flatten().any(|text| text.split(' ').any(|word| word == "abstract"))
}

fn is_annotated(code: &Code, method: SymbolId) -> bool {
    let is_test = |name: &str| TEST_ANNOTATIONS.contains(&name);
    code[method].decorators.iter().any(|annotation| {
        is_test(annotation.last_name())
            || annotation.target.is_some_and(|composed| code[composed].decorator(is_test).is_some())
    })
}

/// A Kotest spec, whose tests are in its constructor, is one test itself.
fn tests_of(project: &ProjectView, class: SymbolId) -> Vec<SymbolId> {
    let code = project.code;
    if !code[class].is_test && !code[class].children.iter().any(|&member| code[member].is_test) {
        return Vec::new();
    }
    if code.external_lineage(class).any(|base| base.ends_with("Spec")) {
        return vec![class];
    }
    let is_junit3 = code.external_lineage(class).any(|base| base.ends_with("TestCase"));
    let is_testng = code[class].decorator(|name| name == "Test").is_some();
    let is_test = |&member: &SymbolId| {
        code[member].kind == Kind::Method
            && (is_annotated(code, member)
                || (is_junit3 && code[member].name.starts_with("test"))
                || (is_testng && code[member].exported))
    };
    project.members(class).into_iter().filter(is_test).collect()
}

impl Build {
    /// The modules of one Maven build share a launcher, which is among `launchers`.
    fn read(project: &ProjectView, module: &str, launchers: &mut Vec<Arc<Launcher>>) -> Self {
        let inside = format!("{module}/");
        let outward = || path::ancestors(&inside);
        let mut build = Self {
            runner: Runner::Unknown,
            launcher: Arc::default(),
            included: Vec::new(),
            excluded: Vec::new(),
        };
        let launcher = if project.has(module, "pom.xml") {
            let poms = Vec::from_iter(outward().filter(|folder| project.has(folder, "pom.xml")));
            build.read_poms(project, &poms);
            maven_launcher(project, poms.last().copied().unwrap_or(module))
        } else if project.has(module, "build.gradle") || project.has(module, "build.gradle.kts") {
            build.runner = Runner::Gradle;
            gradle_launcher(module, outward().find(|folder| project.has(folder, "gradlew")))
        } else {
            Launcher::default()
        };
        match launchers.iter().find(|known| ***known == launcher) {
            Some(known) => build.launcher = known.clone(),
            None => {
                build.launcher = Arc::new(launcher);
                launchers.push(build.launcher.clone());
            }
        }
        build
    }

    /// `poms` are the folders of a module's own and of those above it. The nearest setting holds.
    fn read_poms(&mut self, project: &ProjectView, poms: &[&str]) {
        self.runner = Runner::Maven;
        let mut has_failsafe = false;
        for folder in poms {
            let Some(text) = project.read(folder, "pom.xml") else { continue };
            let Ok(pom) = Document::parse(&text) else { continue };
            has_failsafe |= plugins(&pom, "maven-failsafe-plugin").next().is_some();
            if self.included.is_empty() {
                self.included.extend(surefire_settings(&pom, "include").map(stem_pattern));
            }
            if self.excluded.is_empty() {
                // Only stems are compared, so to exclude those of one folder would exclude too much.
                let is_everywhere = |text: &&str| matches!(path::folder(text), "" | "**");
                let excluded = surefire_settings(&pom, "exclude").filter(is_everywhere);
                self.excluded.extend(excluded.map(stem_pattern));
            }
        }
        // A regex says nothing of stems.
        self.excluded.retain(|pattern| pattern != "*");
        if self.included.is_empty() {
            self.included.extend(SUREFIRE_DEFAULTS.map(str::to_owned));
        }
        if has_failsafe {
            self.included.extend(FAILSAFE_DEFAULTS.map(str::to_owned));
        }
    }

    fn takes(&self, stem: &str) -> bool {
        let is_in = |patterns: &[String]| patterns.iter().any(|pattern| fits(pattern, stem));
        (self.included.is_empty() || is_in(&self.included)) && !is_in(&self.excluded)
    }

    fn test_file(
        &self,
        project: &ProjectView,
        file: FileId,
        tests: &[(SymbolId, SymbolId)],
    ) -> TestFile {
        let code = project.code;
        let package = package_prefix(project, &code[file].path);
        let whole = |class| format!("{package}{}", binary_name(code, class));
        let case = |&(class, test): &_| self.case(project, class, test, whole(class));
        let cases = tests.iter().map(case).collect();
        let mut selectors: Vec<String> = tests.iter().map(|&(class, _)| whole(class)).collect();
        selectors.dedup();
        TestFile {
            path: code[file].path.clone(),
            family: Family::Jvm,
            runner: self.runner,
            launcher: self.launcher.clone(),
            id: code[file].path.clone(),
            selectors,
            setup: vec![Setup::Load(file)],
            cases,
        }
    }

    /// `whole` selects all tests of the class.
    fn case(
        &self,
        project: &ProjectView,
        class: SymbolId,
        test: SymbolId,
        whole: String,
    ) -> TestCase {
        let code = project.code;
        let file = &code.file_of(class).path;
        if test == class {
            return project.case(class, format!("{file}:{}", code[class].qualified), whole);
        }
        let name = &code[test].name;
        // Another runner, or a name with spaces, may spell the test in a way that no filter finds.
        let is_renamed = !name.chars().all(|c| c.is_alphanumeric() || c == '_')
            || code
                .lineage(&[class])
                .iter()
                .any(|&ancestor| code[ancestor].decorator(|name| name == "RunWith").is_some());
        let selector = match self.runner {
            _ if is_renamed => whole,
            Runner::Gradle => format!("{whole}.{name}"),
            _ => format!("{whole}#{name}"),
        };
        let id = format!("{file}:{}.{name}", code[class].qualified);
        project.method_case(class, test, id, selector)
    }
}

fn maven_launcher(project: &ProjectView, folder: &str) -> Launcher {
    let program = if project.has(folder, "mvnw") { "./mvnw" } else { "mvn" };
    // The modules that have none of the tests must not fail for that.
    let line =
        format!("{program} test -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false");
    Launcher { folder: folder.to_owned(), command: split_command(&line), ..Launcher::default() }
}

/// `wrapper` is the folder that has `gradlew`, if one does.
fn gradle_launcher(module: &str, wrapper: Option<&str>) -> Launcher {
    let command = match wrapper {
        None => split_command("gradle test"),
        Some(top) if top == module => split_command("./gradlew :test"),
        Some(top) => {
            let task = format!(":{}:test", relative(top, module).replace('/', ":"));
            vec!["./gradlew".to_owned(), task]
        }
    };
    Launcher { folder: wrapper.unwrap_or(module).to_owned(), command, ..Launcher::default() }
}

fn plugins<'a>(pom: &'a Document<'a>, name: &str) -> impl Iterator<Item = Node<'a, 'a>> {
    let ids = pom.descendants().filter(|node| node.has_tag_name("artifactId"));
    ids.filter(move |id| id.text() == Some(name)).filter_map(|id| id.parent())
}

/// The texts of Surefire's elements with this tag. What a profile sets does not hold by default.
fn surefire_settings<'a>(pom: &'a Document<'a>, tag: &str) -> impl Iterator<Item = &'a str> {
    plugins(pom, "maven-surefire-plugin")
        .filter(|plugin| !plugin.ancestors().any(|outer| outer.has_tag_name("profile")))
        .flat_map(|plugin| plugin.descendants())
        .filter(move |node| node.has_tag_name(tag))
        .filter_map(|node| node.text().map(str::trim))
}

/// The JVM writes a nested class as `Outer$Inner`.
fn binary_name(code: &Code, class: SymbolId) -> String {
    match code.class_of(class) {
        Some(outer) => format!("{}${}", binary_name(code, outer), code[class].name),
        None => code[class].name.to_string(),
    }
}

/// The package that a file declares, with a dot after it. In Kotlin its folder may differ.
fn package_prefix(project: &ProjectView, file: &str) -> String {
    static PACKAGE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^\s*package\s+([\w.`]+)\s*(?:;|//|$)").expect("it is a valid regex")
    });
    let text = project.read("", file).unwrap_or_default();
    PACKAGE.captures(&text).map(|found| found[1].replace('`', "") + ".").unwrap_or_default()
}

/// `**/*Spec.java` as a pattern for a file's stem.
fn stem_pattern(written: &str) -> String {
    let name = path::file_name(written);
    let stem = [".java", ".class", ".kt", ".*"]
        .iter()
        .find_map(|ending| name.strip_suffix(ending))
        .unwrap_or(name);
    if written.contains(['%', '$']) || stem == "**" { "*".to_owned() } else { stem.to_owned() }
}
