//! Python's packages, from `pyproject.toml`, `setup.cfg`, `setup.py`, `Pipfile` and lists of requirements.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use toml::Value;

use super::lines::Lines;
use super::setup_script::SetupScript;
use super::{Dependency, Ecosystem, Entry, EntryKind, Package, Project, Scope, Verdict};
use crate::lang::modules::python::project::{at, parse_ini, setting, strings};
use crate::lang::modules::{Located, Style};
use crate::lang::{Family, fits};
use crate::source::path;

/// Of those that a folder has, the first is the manifest of its package.
const MANIFESTS: [&str; 4] = ["pyproject.toml", "setup.py", "setup.cfg", "Pipfile"];
/// Requirements in a folder or a file with such a word in its name are a developer's.
const DEVELOPMENT_WORDS: &str =
    "dev develop development local test tests testing doc docs lint ci typing tools github";
const SERVERS: [&str; 7] =
    ["gunicorn", "uvicorn", "uwsgi", "daphne", "hypercorn", "waitress", "granian"];
const PRIVATE_CLASSIFIER: &str = "Private ::";
const WEB_CLASSIFIER: &str = "Environment :: Web Environment";
const LIBRARY_CLASSIFIERS: [&str; 2] =
    ["Intended Audience :: Developers", "Topic :: Software Development"];

static REQUIREMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*([A-Za-z0-9][\w.-]*)\s*(?:\[([^\]]*)\])?\s*(?:$|[<>=!~;@(#\\]|--)")
        .expect("it is a valid regex")
});
static EGG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[^#]*\S[#&]egg=([\w.-]+)").expect("it is a valid regex"));
static ENTRY_POINT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*([\w.-]+)\s*=\s*([\w.]+(?::[\w.]+)?)").expect("it is a valid regex")
});

/// A distribution's name, as indexes compare it.
pub fn normalized(name: &str) -> String {
    let parts = name.split(['-', '_', '.']).filter(|part| !part.is_empty());
    Vec::from_iter(parts).join("-").to_lowercase()
}

/// A requirement as a manifest writes it.
pub struct Declared<'v> {
    /// It starts with the name.
    pub requirement: &'v str,
    pub scope: Scope,
    /// Those that lead to the list or the table that has it.
    keys: Vec<&'v str>,
    /// What Poetry says of it besides.
    details: Option<&'v Value>,
}

/// The requirements of a `pyproject.toml` or a `Pipfile`.
pub fn declared(manifest: &Value) -> Vec<Declared<'_>> {
    const PLACES: [(&str, Scope); 13] = [
        ("project.dependencies", Scope::Runtime),
        ("project.optional-dependencies.*", Scope::Optional),
        ("dependency-groups.*", Scope::Development),
        ("build-system.requires", Scope::Build),
        ("tool.poetry.dependencies", Scope::Runtime),
        ("tool.poetry.dev-dependencies", Scope::Development),
        ("tool.poetry.group.*.dependencies", Scope::Development),
        ("tool.pdm.dev-dependencies.*", Scope::Development),
        ("tool.uv.dev-dependencies", Scope::Development),
        ("tool.rye.dev-dependencies", Scope::Development),
        ("tool.hatch.envs.*.dependencies", Scope::Development),
        ("packages", Scope::Runtime),
        ("dev-packages", Scope::Development),
    ];
    let mut all = Vec::new();
    for (place, scope) in PLACES {
        for (keys, holder) in matching(manifest, place) {
            let listed = holder.as_array().into_iter().flatten().filter_map(Value::as_str);
            let keyed = entries(holder).filter(|&(name, _)| name != "python");
            let keyed = keyed.map(|(name, details)| (name, Some(details)));
            for (requirement, details) in listed.map(|it| (it, None)).chain(keyed) {
                all.push(Declared { requirement, scope, keys: keys.clone(), details });
            }
        }
    }
    all
}

fn entries(table: &Value) -> impl Iterator<Item = (&str, &Value)> {
    table.as_table().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// The values at a dotted key in which `*` is any key, each with the keys that lead to it.
fn matching<'v>(table: &'v Value, dotted: &str) -> Vec<(Vec<&'v str>, &'v Value)> {
    let mut found = vec![(Vec::new(), table)];
    for wanted in dotted.split('.') {
        let mut below = Vec::new();
        for (keys, holder) in found {
            for (key, value) in entries(holder).filter(|&(key, _)| wanted == "*" || wanted == key) {
                below.push(([&keys[..], &[key]].concat(), value));
            }
        }
        found = below;
    }
    found
}

fn dependency(requirement: &str, scope: Scope, file: &str, line: u32) -> Option<Dependency> {
    let parts = EGG.captures(requirement).or_else(|| REQUIREMENT.captures(requirement))?;
    let extras = parts.get(2).into_iter().flat_map(|extras| extras.as_str().split(','));
    let features = extras.map(|extra| extra.trim().to_owned()).collect();
    Some(Dependency { features, ..Dependency::new(&normalized(&parts[1]), scope, file, line) })
}

fn is_requirements(file: &str) -> bool {
    matches!(path::extension(file), "txt" | "in")
        && (fits("*requirements*", path::stem(file))
            || path::file_name(path::folder(file)) == "requirements")
        && !fits("*constraints*", path::stem(file))
}

fn is_for_developers(place: &str) -> bool {
    let mut words = place.split(['/', '.', '-', '_']);
    words.any(|word| DEVELOPMENT_WORDS.split_whitespace().any(|known| known == word))
}

/// What the manifests in one folder say.
struct Draft<'d> {
    project: &'d Project<'d>,
    package: Package,
    /// One of them has the metadata from which a distribution is built.
    is_distribution: bool,
    /// Only a reader of an index needs these.
    classifiers: Vec<String>,
    /// Why it cannot be published.
    withheld: Option<&'static str>,
}

pub(super) fn read(project: &Project) -> Vec<Package> {
    let mut drafts: BTreeMap<&str, Draft> = BTreeMap::new();
    for name in MANIFESTS {
        for file in project.manifests(name) {
            let folder = path::folder(file);
            let mut draft = drafts.remove(folder).unwrap_or(Draft::new(project, folder, file));
            draft.add_manifest(file);
            // A file that only sets up tools makes no package.
            if draft.is_distribution || !draft.package.dependencies.is_empty() {
                drafts.insert(folder, draft);
            }
        }
    }
    let mut lists = project.manifests_with(is_requirements);
    lists.sort_by_key(|file| (file.matches('/').count(), path::stem(file) != "requirements"));
    for file in lists {
        let own = match path::folder(file) {
            folder if path::file_name(folder) == "requirements" => path::folder(folder),
            folder => folder,
        };
        // Those of `docs` or `tests` are the package's around them.
        let is_part = !drafts.contains_key(own) && is_for_developers(path::file_name(own));
        let outer = path::ancestors(file).find(|folder| drafts.contains_key(folder));
        let home = if is_part { outer } else { Some(own) };
        let Some(home) = home else { continue };
        let draft = drafts.entry(home).or_insert_with(|| Draft::new(project, home, file));
        draft.add_requirements(file, is_for_developers(&file[home.len()..]));
    }
    drafts.into_values().map(Draft::finish).collect()
}

impl<'d> Draft<'d> {
    fn new(project: &'d Project<'d>, folder: &str, manifest: &str) -> Self {
        let name = Some(project.folder_name(folder));
        let mut package = Package::new(project, manifest, Ecosystem::Pypi, name);
        package.folder = folder.to_owned();
        Self { project, package, is_distribution: false, classifiers: Vec::new(), withheld: None }
    }

    fn finish(mut self) -> Package {
        let folder = &self.package.folder;
        let is_server =
            |it: &Dependency| it.scope == Scope::Runtime && SERVERS.contains(&&*it.name);
        let has_server = self.package.dependencies.iter().any(is_server);
        let verdict = if let Some(reason) = self.withheld {
            Verdict::Application(reason)
        } else if !self.is_distribution {
            Verdict::Application("it only lists requirements")
        } else if has_server && self.is_described_as_site() {
            Verdict::Application("it depends on a web server")
        } else if !self.classifiers.is_empty() {
            Verdict::Library("it is described for an index")
        } else if self.project.has(folder, "manage.py") {
            Verdict::Application("it is a Django project")
        } else if has_server {
            Verdict::Application("it depends on a web server")
        } else {
            Verdict::Library("it can be installed")
        };
        self.package.is_internal = self.withheld.is_some();
        self.package.judge(verdict);
        // An extra may name the package itself, with other extras.
        let own_name = normalized(&self.package.name);
        self.package.dependencies.retain(|it| !self.is_distribution || it.name != own_name);
        self.package
    }

    /// A web framework may depend on a server too, but it addresses developers.
    fn is_described_as_site(&self) -> bool {
        let has = |start: &str| self.classifiers.iter().any(|it| it.starts_with(start));
        has(WEB_CLASSIFIER) && !LIBRARY_CLASSIFIERS.into_iter().any(has)
    }

    fn add_manifest(&mut self, file: &str) {
        let Some(text) = self.project.text(file) else { return };
        match path::file_name(file) {
            "setup.py" => self.add_setup_py(file, &text),
            "setup.cfg" => self.add_setup_cfg(file, &text),
            _ => self.add_toml(file, &text),
        }
    }

    fn add_classifier(&mut self, classifier: &str) {
        self.classifiers.push(classifier.trim().to_owned());
        if classifier.trim().starts_with(PRIVATE_CLASSIFIER) {
            self.withheld = Some("a classifier marks it as private");
        }
    }

    fn add_toml(&mut self, file: &str, text: &str) {
        let Some(manifest) = self.project.reader().toml(file) else { return };
        let lines = Lines::of_toml(text);
        for holder in ["project", "tool.poetry"].iter().filter_map(|key| at(&manifest, key)) {
            self.is_distribution = true;
            if let Some(&name) = strings(holder, "name").first() {
                self.package.name = name.to_owned();
            }
            for classifier in strings(holder, "classifiers") {
                self.add_classifier(classifier);
            }
        }
        let is_off = |key: &&str| at(&manifest, key).and_then(Value::as_bool) == Some(false);
        if ["tool.poetry.package-mode", "tool.uv.package", "tool.pdm.distribution"]
            .iter()
            .any(is_off)
        {
            self.withheld = Some("it is not built as a package");
        }
        for Declared { requirement, scope, keys, details } in declared(&manifest) {
            let line = lines.of(&[&keys[..], &[requirement]].concat());
            let Some(mut found) = dependency(requirement, scope, file, line) else { continue };
            if let Some(details) = details {
                found.features.extend(strings(details, "extras").into_iter().map(str::to_owned));
                if details.get("optional").and_then(Value::as_bool) == Some(true) {
                    found.scope = Scope::Optional;
                }
            }
            self.package.dependencies.push(found);
        }
        self.add_toml_entries(&manifest, &lines);
    }

    fn add_toml_entries(&mut self, manifest: &Value, lines: &Lines) {
        const PLACES: [(&str, EntryKind); 5] = [
            ("project.scripts.*", EntryKind::Binary),
            ("project.gui-scripts.*", EntryKind::Binary),
            ("tool.poetry.scripts.*", EntryKind::Binary),
            ("project.entry-points.*.*", EntryKind::Plugin),
            ("tool.poetry.plugins.*.*", EntryKind::Plugin),
        ];
        for (place, kind) in PLACES {
            for (keys, value) in matching(manifest, place) {
                let target = value.get("reference").or(value.get("callable")).unwrap_or(value);
                if let (Some(name), Some(target)) = (keys.last(), target.as_str()) {
                    self.add_entry(Entry::new(kind, name, target, lines.of(&keys)));
                }
            }
        }
    }

    /// Its text is `module:object`, perhaps with extras after it.
    fn add_entry(&mut self, entry: Entry) {
        let target = entry.text.split('[').next().unwrap_or_default().to_owned();
        let (module, object) = target.split_once(':').unwrap_or((&target, ""));
        let layout = self.project.layout;
        let found =
            layout.locate(Family::Python, &self.package.manifest, module.trim(), Style::Plain);
        let file = match found {
            Some(Located::File(file)) => Some(layout.tree.paths[file]),
            _ => None,
        };
        self.package.entries.push(entry.leading_to(file).running(object.trim()));
    }

    /// `text` is `name = module:object`.
    fn add_entry_point(&mut self, group: &str, text: &str, line: u32) {
        let kind = if group.ends_with("_scripts") { EntryKind::Binary } else { EntryKind::Plugin };
        if let Some(parts) = ENTRY_POINT.captures(text) {
            self.add_entry(Entry::new(kind, &parts[1], &parts[2], line));
        }
    }

    fn add_setup_cfg(&mut self, file: &str, text: &str) {
        let Ok(sections) = parse_ini(text) else { return };
        let lines = Lines::of_text(text);
        let line_of = |section: &str, value: &str| {
            let start = text.find(&format!("[{section}]")).unwrap_or(0);
            lines.at(start + text[start..].find(value.trim()).unwrap_or(0))
        };
        if let Some(name) = setting(&sections, "metadata", "name") {
            self.is_distribution = true;
            self.package.name = name.to_owned();
        }
        for classifier in setting(&sections, "metadata", "classifiers").unwrap_or_default().lines()
        {
            self.add_classifier(classifier);
        }
        for (section, settings) in BTreeMap::from_iter(&sections) {
            for (key, values) in BTreeMap::from_iter(settings) {
                for value in values.iter().flat_map(|values| values.lines()) {
                    let line = line_of(section, value);
                    match section.as_str() {
                        "options" => self.add_requirement(key, value, file, line),
                        "options.extras_require" => {
                            self.add_requirement("extras_require", value, file, line)
                        }
                        "options.entry_points" => self.add_entry_point(key, value, line),
                        _ => {}
                    }
                }
            }
        }
    }

    /// `keyword` is one of `setup`'s.
    fn add_requirement(&mut self, keyword: &str, requirement: &str, file: &str, line: u32) {
        let scope = match keyword {
            "install_requires" => Scope::Runtime,
            "extras_require" => Scope::Optional,
            "tests_require" => Scope::Development,
            "setup_requires" => Scope::Build,
            _ => return,
        };
        self.package.dependencies.extend(dependency(requirement, scope, file, line));
    }

    fn add_setup_py(&mut self, file: &str, text: &str) {
        // An application may have a module of this name.
        if !["setuptools", "distutils", "skbuild"].iter().any(|tool| text.contains(tool)) {
            return;
        }
        self.is_distribution = true;
        let lines = Lines::of_text(text);
        let script = SetupScript::new(text);
        if let [name] = &script.strings_of("name")[..] {
            self.package.name = name.text.to_owned();
        }
        for classifier in script.strings_of("classifiers") {
            self.add_classifier(classifier.text);
        }
        for keyword in ["install_requires", "extras_require", "tests_require", "setup_requires"] {
            for found in script.strings_of(keyword) {
                self.add_requirement(keyword, found.text, file, lines.at(found.offset));
            }
        }
        for found in script.strings_of("entry_points") {
            self.add_entry_point(found.key, found.text, lines.at(found.offset));
        }
    }

    /// What pip-compile or `pip freeze` has written has the dependencies of dependencies too.
    fn add_requirements(&mut self, file: &str, is_for_developers: bool) {
        let text = self.project.text(file).unwrap_or_default();
        let source = format!("{}.in", path::stem(file));
        let is_compiled = path::extension(file) == "txt"
            && (self.project.has(path::folder(file), &source) || text.contains("# via"));
        let scope = match (is_compiled, is_for_developers) {
            (true, _) => Scope::Indirect,
            (false, true) => Scope::Development,
            (false, false) => Scope::Runtime,
        };
        let found =
            (1..).zip(text.lines()).filter_map(|(line, it)| dependency(it, scope, file, line));
        self.package.dependencies.extend(found);
    }
}
