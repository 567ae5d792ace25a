//! Where a Python project's manifests say that its packages are.

use std::collections::HashMap;
use std::sync::LazyLock;

use configparser::ini::Ini;
use regex::Regex;
use toml::Value;

use crate::lang::modules::Reader;
use crate::lang::modules::packages::Scope;
use crate::lang::modules::packages::python::declared;
use crate::source::path;

/// These make a folder a project that can be installed.
pub const PACKAGING_FILES: [&str; 3] = ["pyproject.toml", "setup.cfg", "setup.py"];
/// pytest reads the first of these that is there, and nothing else.
pub const PYTEST_FILES: [&str; 4] = ["pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"];
pub const TOX_FILE: &str = "tox.ini";

/// The keys under `tool` whose values are folders that hold packages.
const ROOT_KEYS: [&str; 7] = [
    "setuptools.packages.find.where",
    "pdm.build.package-dir",
    "pdm.package-dir",
    "maturin.python-source",
    "uv.build-backend.module-root",
    "hatch.build.dev-mode-dirs",
    "hatch.build.targets.wheel.dev-mode-dirs",
];

static PACKAGE_DIR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"package_dir["']?\s*[=:]\s*\{([^}]*)\}"#).expect("it is a valid regex")
});
static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"["']([\w.]*)["']\s*:\s*["']([^"']*)["']"#).expect("it is a valid regex")
});
static FIND_PACKAGES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"find_(?:namespace_)?packages\(\s*(?:[^)]*\bwhere\s*=\s*)?["']([^"']+)["']"#)
        .expect("it is a valid regex")
});
static SETUP_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)\bsetup\(.*?\bname\s*=\s*["']([^"']+)["']"#).expect("it is a valid regex")
});
static INSTALL_REQUIRES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"install_requires\s*=\s*\[((?:[^\]"']|"[^"]*"|'[^']*')*)\]"#)
        .expect("it is a valid regex")
});

type Sections = HashMap<String, HashMap<String, Option<String>>>;

/// All folders are from the root of the index.
#[derive(Default)]
pub struct Project {
    folder: String,
    pub is_installable: bool,
    /// Its own name and those of its dependencies, each as [`normalized`] spells it.
    pub name: Option<String>,
    dependencies: Vec<String>,
    /// Those of its extras and groups, and those that setuptools' own files list.
    further_dependencies: Vec<String>,
    /// The folders that hold its top-level packages.
    pub roots: Vec<String>,
    /// Packages whose folders have other names.
    pub mounts: Vec<Mount>,
    /// pytest's `pythonpath`.
    pub test_roots: Vec<String>,
}

pub struct Mount {
    /// With `/` between its parts.
    pub package: String,
    pub folder: String,
}

impl Project {
    /// `has` tells which files the folder has.
    pub fn read(folder: &str, has: impl Fn(&str) -> bool, reader: &mut Reader) -> Self {
        let present = |name: &str| has(name).then(|| path::child(folder, name));
        let pyproject = present("pyproject.toml").and_then(|file| reader.toml(&file));
        let setup_cfg = present("setup.cfg").and_then(|file| reader.parse(&file, parse_ini));
        let setup_py = present("setup.py").and_then(|file| reader.text(&file));
        let tox = present(TOX_FILE).and_then(|file| reader.parse(&file, parse_ini));
        let tool = pyproject.as_ref().and_then(|pyproject| pyproject.get("tool"));

        let mut project = Self {
            folder: folder.to_owned(),
            is_installable: has("pyproject.toml")
                || has("setup.py")
                || setup_cfg.as_ref().is_some_and(|sections| sections.contains_key("options")),
            ..Self::default()
        };
        if let Some(pyproject) = &pyproject {
            project.add_names(pyproject);
        }
        if let Some(tool) = tool {
            project.add_backends(tool);
        }
        if let Some(sections) = &setup_cfg {
            project.add_setup_cfg(sections);
        }
        if let Some(text) = &setup_py {
            project.add_setup_py(text);
        }

        let pythonpath = match PYTEST_FILES.iter().find_map(|name| present(name)) {
            Some(file) if file.ends_with(".toml") => {
                reader.toml(&file).and_then(|settings| toml_pythonpath(&settings))
            }
            Some(file) => {
                reader.parse(&file, parse_ini).and_then(|ini| ini_pythonpath(&ini, "pytest"))
            }
            None => tool
                .and_then(toml_pythonpath)
                .or_else(|| ini_pythonpath(tox.as_ref()?, "pytest"))
                .or_else(|| ini_pythonpath(setup_cfg.as_ref()?, "tool:pytest")),
        };
        for root in pythonpath.unwrap_or_default() {
            project.test_roots.extend(path::join(folder, &root));
        }
        project
    }

    /// Whether it installs the module `name` from a package of that name, which `other` is not.
    pub fn takes_elsewhere(&self, name: &str, other: &Self) -> bool {
        let needs = |name: &String| self.dependencies.contains(name);
        needs(&normalized(name)) && other.name.as_ref().is_some_and(|other| !needs(other))
    }

    pub fn requirements(&self) -> impl Iterator<Item = &String> {
        self.dependencies.iter().chain(&self.further_dependencies)
    }

    fn add_names(&mut self, pyproject: &Value) {
        for key in ["project.optional-dependencies", "dependency-groups"] {
            let groups = at(pyproject, key).and_then(Value::as_table).into_iter().flatten();
            let listed = groups.filter_map(|(_, group)| group.as_array()).flatten();
            self.further_dependencies.extend(listed.filter_map(Value::as_str).map(normalized));
        }
        let names = ["project.name", "tool.poetry.name"].map(|key| strings(pyproject, key));
        self.name = names.iter().flatten().next().map(|name| normalized(name));
        let required = declared(pyproject).into_iter().filter(|it| it.scope == Scope::Runtime);
        self.dependencies = required.map(|it| normalized(it.requirement)).collect();
    }

    fn add_root(&mut self, relative: &str) {
        self.roots.extend(path::join(&self.folder, relative));
    }

    /// Says that `package`, with dots or slashes, lies at `relative`. The empty name stands for all.
    fn add_package(&mut self, package: &str, relative: &str) {
        let package = package.replace('.', "/").trim_matches('/').to_owned();
        let Some(folder) = path::join(&self.folder, relative) else { return };
        match format!("/{folder}").strip_suffix(&format!("/{package}")) {
            _ if package.is_empty() => self.roots.push(folder),
            Some(root) => self.roots.push(root.trim_start_matches('/').to_owned()),
            None => self.mounts.push(Mount { package, folder }),
        }
    }

    fn add_backends(&mut self, tool: &Value) {
        for key in ROOT_KEYS {
            for root in strings(tool, key) {
                self.add_root(root);
            }
        }
        for key in ["setuptools.package-dir", "scikit-build.wheel.packages"] {
            for (package, folder) in pairs(tool, key) {
                self.add_package(package, folder);
            }
        }
        for package in strings(tool, "scikit-build.wheel.packages") {
            self.add_package(last_part(package), package);
        }
        for package in at(tool, "poetry.packages").and_then(Value::as_array).into_iter().flatten() {
            self.add_poetry_package(package);
        }
        for key in ["hatch.build.targets.wheel", "hatch.build"] {
            if let Some(target) = at(tool, key) {
                self.add_hatch_target(target);
            }
        }
    }

    fn add_poetry_package(&mut self, package: &Value) {
        let text = |key: &str| package.get(key).and_then(Value::as_str);
        let from = text("from").unwrap_or_default();
        match text("to") {
            Some(to) => self.add_package(to, from),
            None => self.add_root(from),
        }
    }

    fn add_hatch_target(&mut self, target: &Value) {
        for package in strings(target, "packages") {
            self.add_package(last_part(package), package);
        }
        for root in strings(target, "sources") {
            self.add_root(root);
        }
        for (folder, package) in pairs(target, "sources").chain(pairs(target, "force-include")) {
            self.add_package(package, folder);
        }
    }

    fn add_setup_cfg(&mut self, sections: &Sections) {
        self.name = self.name.take().or(setting(sections, "metadata", "name").map(normalized));
        let required = setting(sections, "options", "install_requires").unwrap_or_default();
        self.further_dependencies.extend(required.lines().map(|line| normalized(line.trim())));
        let package_dir = setting(sections, "options", "package_dir").unwrap_or_default();
        for (package, folder) in package_dir.split(['\n', ',']).filter_map(|l| l.split_once('=')) {
            self.add_package(package.trim(), folder.trim());
        }
        if let Some(root) = setting(sections, "options.packages.find", "where") {
            self.add_root(root.trim());
        }
    }

    /// The script is not run, so only what it spells out counts.
    fn add_setup_py(&mut self, text: &str) {
        self.name = self.name.take().or(SETUP_NAME.captures(text).map(|it| normalized(&it[1])));
        for list in INSTALL_REQUIRES.captures_iter(text) {
            let strings = list[1].split(['"', '\'']).skip(1).step_by(2);
            self.further_dependencies.extend(strings.map(normalized));
        }
        for table in PACKAGE_DIR.captures_iter(text) {
            for pair in PAIR.captures_iter(&table[1]) {
                self.add_package(&pair[1], &pair[2]);
            }
        }
        for call in FIND_PACKAGES.captures_iter(text) {
            self.add_root(&call[1]);
        }
    }
}

/// The name that a requirement starts with, spelled as a module's.
pub fn normalized(requirement: &str) -> String {
    let name = requirement.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next();
    name.unwrap_or_default().to_lowercase().replace(['-', '.'], "_")
}

fn last_part(folder: &str) -> &str {
    path::file_name(folder.trim_end_matches('/'))
}

pub fn at<'v>(table: &'v Value, keys: &str) -> Option<&'v Value> {
    keys.split('.').try_fold(table, |table, key| table.get(key))
}

/// The string at a dotted key, or those of the list there.
pub fn strings<'v>(table: &'v Value, keys: &str) -> Vec<&'v str> {
    match at(table, keys) {
        Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
        other => other.and_then(Value::as_str).into_iter().collect(),
    }
}

fn pairs<'v>(table: &'v Value, keys: &str) -> impl Iterator<Item = (&'v str, &'v str)> + use<'v> {
    let entries = at(table, keys).and_then(Value::as_table).into_iter().flatten();
    entries.filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)))
}

/// There is no result if the file has no settings for pytest, which then tries the next file.
fn toml_pythonpath(holder: &Value) -> Option<Vec<String>> {
    let settings = at(holder, "pytest.ini_options").or(holder.get("pytest"))?;
    match settings.get("pythonpath") {
        Some(Value::String(line)) => shlex::split(line),
        _ => Some(strings(settings, "pythonpath").into_iter().map(str::to_owned).collect()),
    }
}

fn ini_pythonpath(sections: &Sections, section: &str) -> Option<Vec<String>> {
    sections.get(section)?;
    shlex::split(setting(sections, section, "pythonpath").unwrap_or_default())
}

pub fn setting<'s>(sections: &'s Sections, section: &str, key: &str) -> Option<&'s str> {
    sections.get(section)?.get(key)?.as_deref()
}

pub fn parse_ini(text: &str) -> Result<Sections, String> {
    let mut parser = Ini::new_cs();
    parser.set_multiline(true);
    parser.set_inline_comment_symbols(Some(&[]));
    let sections = parser.read(without_bracket_values(text))?;
    // The library takes a key without a value, which none of setuptools, pytest and tox does.
    let entries = sections.values().flatten();
    if let Some(line) = entries.filter(|(_, value)| value.is_none()).map(|(key, _)| key).min() {
        return Err(format!("the line `{line}` sets nothing"));
    }
    Ok(sections)
}

/// The library takes any line that starts with `[` for a section's header. Python takes one that is
/// indented for part of a value, and no value that is read here has such a line.
fn without_bracket_values(text: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let has_bracket = |line: &str| line.trim_start().starts_with('[');
    let mut key_indent = None;
    let mut kept = String::new();
    for line in text.lines() {
        let is_continued = key_indent.is_some_and(|key_indent| indent(line) > key_indent);
        if !is_continued && !line.trim_start().chars().next().is_none_or(|c| "#;".contains(c)) {
            key_indent = (!has_bracket(line)).then(|| indent(line));
        }
        kept.extend([if is_continued && has_bracket(line) { "" } else { line }, "\n"]);
    }
    kept
}
