//! pytest's settings, from the first of its files that has them.

use std::collections::BTreeMap;

use configparser::ini::Ini;

use crate::lang::fits;
use crate::reach::suite::ProjectView;
use crate::source::path;

/// In the order in which pytest tries them, each with its section. The first four count even without it.
const FILES: [(&str, &str); 7] = [
    ("pytest.toml", "pytest"),
    (".pytest.toml", "pytest"),
    ("pytest.ini", "pytest"),
    (".pytest.ini", "pytest"),
    ("pyproject.toml", "tool.pytest"),
    ("tox.ini", "pytest"),
    ("setup.cfg", "tool:pytest"),
];

pub struct Settings {
    pub folder: String,
    /// Each as a list of words.
    values: BTreeMap<String, Vec<String>>,
}

fn split(text: &str) -> Vec<String> {
    shlex::split(text).unwrap_or_default()
}

fn from_toml(table: &toml::Table, section: &str) -> Option<BTreeMap<String, Vec<String>>> {
    let settings = section.split('.').try_fold(table, |table, key| table.get(key)?.as_table())?;
    let settings = settings.get("ini_options").and_then(toml::Value::as_table).unwrap_or(settings);
    let words = |value: &toml::Value| match value {
        toml::Value::Array(items) => {
            items.iter().filter_map(|item| item.as_str()).map(str::to_owned).collect()
        }
        other => split(other.as_str().unwrap_or_default()),
    };
    Some(settings.iter().map(|(key, value)| (key.clone(), words(value))).collect())
}

fn from_ini(text: &str, section: &str) -> Result<Option<BTreeMap<String, Vec<String>>>, String> {
    let mut parser = Ini::new_cs();
    parser.set_multiline(true);
    let settings = parser.read(text.to_owned())?.remove(section);
    let words = |(key, value): (String, Option<String>)| (key, split(&value.unwrap_or_default()));
    Ok(settings.map(|settings| settings.into_iter().map(words).collect()))
}

impl Settings {
    pub fn read(project: &ProjectView, folder: &str) -> Option<Self> {
        let mut values = FILES.iter().find_map(|&(name, section)| {
            let values = match path::extension(name) {
                "toml" => from_toml(&project.parse(folder, name, str::parse)?, section),
                _ => project.parse(folder, name, |text| from_ini(text, section))?,
            };
            values.or_else(|| name.contains("pytest").then(BTreeMap::new))
        })?;
        // If none of them is there, pytest searches the whole folder.
        if let Some(starts) = values.get_mut("testpaths") {
            starts.retain(|start| start.contains(['*', '?', '[']) || project.has(folder, start));
        }
        Some(Self { folder: folder.to_owned(), values })
    }

    pub fn defaults(folder: &str) -> Self {
        Self { folder: folder.to_owned(), values: BTreeMap::new() }
    }

    pub fn is_set(&self, key: &str) -> bool {
        self.values.contains_key(key)
    }

    pub fn get(&self, key: &str) -> &[String] {
        self.values.get(key).map_or(&[], Vec::as_slice)
    }

    fn patterns(&self, key: &str, default: &'static str) -> Vec<&str> {
        match self.values.get(key) {
            Some(set) => set.iter().map(String::as_str).collect(),
            None => default.split(' ').collect(),
        }
    }

    /// The values of a flag in `addopts`, written with a space or an `=`.
    pub fn flag(&self, flag: &str) -> Vec<&str> {
        let words = self.get("addopts");
        let apart = words.windows(2).filter(|pair| pair[0] == flag).map(|pair| &*pair[1]);
        let joined = words.iter().filter_map(|word| word.strip_prefix(flag)?.strip_prefix('='));
        apart.chain(joined).collect()
    }

    pub fn runs_docstrings(&self) -> bool {
        self.get("addopts").iter().any(|word| word == "--doctest-modules")
    }

    pub fn is_test_module(&self, file: &str) -> bool {
        self.patterns("python_files", "test_*.py *_test.py")
            .iter()
            .any(|pattern| fits_path(pattern, file))
    }

    pub fn is_doctest_file(&self, file: &str) -> bool {
        let globs = self.flag("--doctest-glob");
        let globs = if globs.is_empty() { vec!["test*.txt"] } else { globs };
        globs.iter().any(|pattern| fits_path(pattern, file))
    }

    pub fn is_test_class(&self, name: &str) -> bool {
        self.patterns("python_classes", "Test").iter().any(|pattern| fits_name(pattern, name))
    }

    pub fn is_test_function(&self, name: &str) -> bool {
        self.patterns("python_functions", "test").iter().any(|pattern| fits_name(pattern, name))
    }

    /// Whether pytest comes to the file when it is started without arguments.
    pub fn visits(&self, file: &str) -> bool {
        let relative = crate::reach::suite::relative(&self.folder, file);
        let holds = |place: &str| {
            let place = place.trim_start_matches("./").trim_end_matches(['/', '.']);
            path::is_within(relative, place)
                || path::ancestors(relative).chain([relative]).any(|outer| glob_fits(place, outer))
        };
        let starts = self.get("testpaths");
        let skipped =
            self.patterns("norecursedirs", "*.egg .* _darcs build CVS dist node_modules venv");
        let is_skipped = |folder: &str| {
            !starts.iter().any(|start| path::is_within(start, folder))
                && skipped.iter().any(|pattern| fits_path(pattern, folder))
        };
        (starts.is_empty() || starts.iter().any(|start| holds(start)))
            && !path::ancestors(relative).any(is_skipped)
            && !self.flag("--ignore").into_iter().any(holds)
            && !self.flag("--ignore-glob").iter().any(|pattern| glob_fits(pattern, relative))
    }
}

/// As Python's `fnmatch`, whose `*` also crosses a `/`.
fn glob_fits(pattern: &str, text: &str) -> bool {
    if pattern.contains(['?', '[']) {
        globset::Glob::new(pattern).is_ok_and(|glob| glob.compile_matcher().is_match(text))
    } else {
        fits(pattern, text)
    }
}

/// A pattern without a folder is for the last part of the path.
fn fits_path(pattern: &str, file: &str) -> bool {
    if pattern.contains('/') {
        glob_fits(&format!("*/{pattern}"), &format!("/{file}"))
    } else {
        glob_fits(pattern, path::file_name(file))
    }
}

/// A pattern is a prefix unless it is a glob.
fn fits_name(pattern: &str, name: &str) -> bool {
    name.starts_with(pattern) || glob_fits(pattern, name)
}
