//! The stubs and sources in a virtual environment.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Importer, Installed, LibraryFile};
use crate::source::{EntryKind, path};

const ENVIRONMENTS: [&str; 3] = [".venv", "venv", "env"];
const PACKAGE_STEM: &str = "__init__";
const STUBS_SUFFIX: &str = "-stubs";
/// It passes on the names of `typing` under conditions, and the prelude describes those.
const TYPING_BACKPORT: &str = "typing_extensions";

/// Those of the nearest environment in the project, or else of the one that is activated.
pub fn site_packages(installed: &Installed, home: &str) -> Option<PathBuf> {
    let observer = &installed.observer;
    let folders = installed.outward(home);
    let places = folders.iter().flat_map(|folder| ENVIRONMENTS.map(|name| folder.join(name)));
    let own = places.filter_map(|place| installed.own_folder(&place));
    let activated = std::iter::once_with(|| observer.variable("VIRTUAL_ENV")).flatten();
    let activated = activated.map(PathBuf::from).filter(|folder| folder.is_absolute());
    own.chain(activated).find_map(|environment| in_environment(installed, &environment))
}

/// That is `lib/python3.13/site-packages`, and on Windows `Lib/site-packages`.
fn in_environment(installed: &Installed, environment: &Path) -> Option<PathBuf> {
    let observer = &installed.observer;
    let has_config = observer.has_file(environment, "pyvenv.cfg");
    let config = has_config.then(|| observer.text(&environment.join("pyvenv.cfg")))??;
    let folders = observer.entries_below(environment, "lib").unwrap_or_default();
    let mut versions = Vec::from_iter(folders.keys().rev());
    // An environment that is made again with another Python keeps the former one's folder.
    let is_configured = |folder: &str| {
        let version = folder.trim_matches(char::is_alphabetic);
        config.split_whitespace().any(|it| format!("{it}.").starts_with(&format!("{version}.")))
    };
    versions.sort_by_key(|folder| !is_configured(folder));
    let libraries = versions.iter().map(|version| format!("lib/{version}"));
    let mut places = libraries.chain(["Lib".to_owned()]).map(|it| format!("{it}/site-packages"));
    let found = places.find(|it| observer.kind(environment, it) == Some(EntryKind::Folder));
    found.map(|place| environment.join(place))
}

pub fn locate(installed: &Installed, from: Importer, module: &str) -> Option<LibraryFile> {
    let (top, module): (Arc<Path>, String) = match from {
        Importer::Project(_) if module.starts_with('.') => return None,
        Importer::Project(home) => (site_packages(installed, home)?.into(), module.to_owned()),
        Importer::Library(file) => (file.top.clone(), absolute(file, module)?),
    };
    if module == TYPING_BACKPORT {
        return None;
    }
    let path = module_file(installed, &top, &module)?;
    Some(LibraryFile { top, path, module, home: String::new() })
}

/// The file or the folder of a top-level package. A stub does not show what its module does.
pub fn code_of(file: &LibraryFile) -> Option<&str> {
    file.path.split('/').next().filter(|_| path::extension(&file.path) == "py")
}

/// The dotted name of what `file` imports as `module`.
fn absolute(file: &LibraryFile, module: &str) -> Option<String> {
    let name = module.trim_start_matches('.');
    let dots = module.len() - name.len();
    if dots == 0 {
        return Some(module.to_owned());
    }
    let mut package = file.module.as_str();
    for _ in usize::from(path::stem(&file.path) == PACKAGE_STEM)..dots {
        package = package.rsplit_once('.')?.0;
    }
    Some(if name.is_empty() { package.to_owned() } else { format!("{package}.{name}") })
}

/// In the order of PEP 561: a package of stubs, then stubs beside the sources, then those.
fn module_file(installed: &Installed, top: &Path, module: &str) -> Option<String> {
    let observer = &installed.observer;
    let place = module.replace('.', "/");
    let (package, rest) = place.split_at(place.find('/').unwrap_or(place.len()));
    let stubs = format!("{package}{STUBS_SUFFIX}{rest}");
    let candidates = [
        format!("{stubs}/{PACKAGE_STEM}.pyi"),
        format!("{stubs}.pyi"),
        format!("{place}/{PACKAGE_STEM}.pyi"),
        format!("{place}/{PACKAGE_STEM}.py"),
        format!("{place}.pyi"),
        format!("{place}.py"),
    ];
    candidates.into_iter().find(|file| observer.has_file(top, file)).or_else(|| {
        let is_namespace = observer.kind(top, &place) == Some(EntryKind::Folder);
        is_namespace.then(|| format!("{place}/{PACKAGE_STEM}.py"))
    })
}
