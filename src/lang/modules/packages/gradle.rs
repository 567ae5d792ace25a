//! The packages of Gradle's build scripts, in Groovy or Kotlin, with their version catalogs.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;
use toml::Value;

use super::{Dependency, Ecosystem, Entry, EntryKind, Package, Project, Scope, Verdict};
use crate::lang::modules::cargo::{entries, list, string};
use crate::source::path;

const SCRIPTS: [&str; 2] = ["build.gradle", "build.gradle.kts"];
const SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];
const CATALOG: &str = "gradle/libs.versions.toml";

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("it is a valid regex")
}

/// A configuration, and what follows it on its line.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    let endings =
        "implementation|api|compile|compileOnly|runtimeOnly|developmentOnly|annotationProcessor";
    regex(&format!(r#"^\s*"?(\w*(?i:{endings})|kapt\w*|ksp\w*)"?[\s(]+(.*)"#))
});
static COORDINATES: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"["']([\w.-]+):([\w.-]+)|group\s*[:=]\s*["']([\w.-]+)["'],\s*name\s*[:=]\s*["']([\w.-]+)"#,
    )
});
static PROJECT: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"project\(\s*(?:path\s*[:=]\s*)?["']([\w:.-]+)["']|\bprojects\.([\w.]+)"#)
});
static CATALOGUED: LazyLock<Regex> = LazyLock::new(|| regex(r"\blibs\.([\w.]+)"));
static MAIN_CLASS: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"\bmainClass(?:Name|\.set)?[\s=(]+["']([\w.]+)["']"#));
static ROOT_NAME: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"rootProject\.name\s*=\s*["']([^"']+)"#));
/// A plugin that builds a program, where it is applied.
static APPLICATION_PLUGIN: LazyLock<Regex> = LazyLock::new(|| {
    let ids = r"application|war|org\.springframework\.boot|com\.android\.application|io\.quarkus|io\.micronaut\.application|io\.ktor\.plugin";
    let aliases = r"libs\.plugins\.(?:android\.?[aA]pplication|spring\.?[bB]oot|ktor)\b";
    regex(&format!(
        r#"^\s*(?:(?:id|apply plugin:)[\s(]*["'](?:{ids})["']|application\b|alias\({aliases})"#
    ))
});
static PUBLISHING: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)maven.?publish|publishing\s*\{"));

/// The scripts under one settings file.
struct Build<'b> {
    top: &'b str,
    name: Option<String>,
    catalog: Option<Value>,
    /// The script of each project, by its [`squeezed`] path.
    scripts: FxHashMap<String, &'b str>,
    /// A plugin of its own may publish any of its projects.
    is_published: bool,
}

pub fn read(project: &Project) -> Vec<Package> {
    let mut builds: FxHashMap<&str, Build> = FxHashMap::default();
    let mut packages = Vec::new();
    for file in SCRIPTS.iter().flat_map(|name| project.manifests(name)) {
        let is_top = |folder: &&str| SETTINGS.iter().any(|name| project.has(folder, name));
        let top = path::ancestors(file).find(is_top).unwrap_or(path::folder(file));
        let build = builds.entry(top).or_insert_with(|| Build::read(project, top));
        packages.push(build.package(project, file, &project.text(file).unwrap_or_default()));
    }
    packages
}

/// Gradle's accessors spell `a-b` as `a.b` or `aB`.
fn squeezed(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

fn scope(configuration: &str) -> Scope {
    let configuration = configuration.to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| configuration.contains(word));
    if has(&["test", "development", "debug", "benchmark"]) {
        Scope::Development
    } else if has(&["kapt", "ksp", "processor", "compileonly"]) {
        Scope::Build
    } else {
        Scope::Runtime
    }
}

impl<'b> Build<'b> {
    fn read(project: &Project<'b>, top: &'b str) -> Self {
        let files = project.files_under(top).iter().copied();
        let files = files.filter(|it| it.ends_with(".gradle") || it.ends_with(".gradle.kts"));
        let scripts = files.clone().filter(|file| SCRIPTS.contains(&path::file_name(file)));
        let settings = SETTINGS.iter().find_map(|name| project.text(project.file(top, name)?));
        Self {
            top,
            name: settings.and_then(|text| Some(ROOT_NAME.captures(&text)?[1].to_owned())),
            catalog: project.file(top, CATALOG).and_then(|file| project.reader().toml(file)),
            scripts: scripts.map(|it| (squeezed(&path::folder(it)[top.len()..]), it)).collect(),
            is_published: files
                .filter_map(|it| project.text(it))
                .any(|it| PUBLISHING.is_match(&it)),
        }
    }

    fn package(&self, project: &Project, file: &str, text: &str) -> Package {
        let folder = path::folder(file);
        let name = self.name.as_deref().filter(|_| folder == self.top);
        let mut package = Package::new(project, file, Ecosystem::Maven, name);
        let mut is_program = false;
        for (number, line) in (1..).zip(text.lines()) {
            if let Some(parts) = DECLARATION.captures(line) {
                let declared = Dependency::new("", scope(&parts[1]), file, number);
                package.dependencies.extend(self.dependencies(&parts[2], &declared));
            } else if let Some(parts) = MAIN_CLASS.captures(line) {
                let entry = Entry::new(EntryKind::Binary, &package.name, &parts[1], number);
                let source = project.class_file(folder, &parts[1]);
                package.entries.push(entry.leading_to(source).running("main"));
            }
            is_program |= APPLICATION_PLUGIN.is_match(line) && !line.contains("false");
        }
        package.is_internal = !self.is_published;
        package.judge(if is_program && !PUBLISHING.is_match(text) {
            Verdict::Application("a plugin builds it as a program")
        } else {
            Verdict::Library("it is built as a library")
        });
        package
    }

    /// What a notation names, with the scope and the place of `declared`.
    fn dependencies(&self, notation: &str, declared: &Dependency) -> Vec<Dependency> {
        let named =
            |name: &str| Dependency::new(name, declared.scope, &declared.file, declared.line);
        let captured = |regex: &Regex| {
            let parts = regex.captures(notation)?;
            Some(Vec::from_iter(parts.iter().skip(1).flatten().map(|it| it.as_str())).join(":"))
        };
        if let Some(place) = captured(&PROJECT) {
            let provider = self.scripts.get(&squeezed(&place)).map(|&script| script.to_owned());
            return vec![Dependency { provider, ..named(place.trim_start_matches(':')) }];
        }
        let names = match captured(&CATALOGUED) {
            Some(accessor) => self.catalogued(&accessor),
            None => Vec::from_iter(captured(&COORDINATES)),
        };
        names.iter().map(|name| named(name)).collect()
    }

    /// The coordinates of a library, or of those in a bundle.
    fn catalogued(&self, accessor: &str) -> Vec<String> {
        let Some(catalog) = &self.catalog else { return Vec::new() };
        let find = |section, alias: &str| {
            entries(catalog, section).find(|(key, _)| squeezed(key) == squeezed(alias))
        };
        let aliases = match accessor.strip_prefix("bundles.").and_then(|it| find("bundles", it)) {
            Some((key, _)) => list(&catalog["bundles"], key).filter_map(Value::as_str).collect(),
            None => vec![accessor],
        };
        aliases.into_iter().filter_map(|alias| coordinates(find("libraries", alias)?.1)).collect()
    }
}

fn coordinates(library: &Value) -> Option<String> {
    let (group, rest) = match library.as_str().or(string(library, "module")) {
        Some(whole) => whole.split_once(':')?,
        None => (string(library, "group")?, string(library, "name")?),
    };
    Some(format!("{group}:{}", rest.split(':').next()?))
}
