//! The typings in `node_modules`, as tsc finds them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::{Importer, Installed, LibraryFile};
use crate::lang::modules::Style;
use crate::lang::modules::node::{exports, is_built_in, is_relative, split_specifier};
use crate::source::{EntryKind, path};

pub const CODE_EXTENSIONS: [&str; 6] = ["js", "mjs", "cjs", "ts", "mts", "cts"];
const MODULES: &str = "node_modules";
const TYPES_SCOPE: &str = "@types";

pub fn has_any(installed: &Installed, home: &str) -> bool {
    installed.outward(home).iter().any(|it| installed.own_folder(&it.join(MODULES)).is_some())
}

pub fn locate(
    installed: &Installed,
    from: Importer,
    specifier: &str,
    style: Style,
) -> Option<LibraryFile> {
    let start = match from {
        Importer::Library(file) if is_relative(specifier) || specifier.starts_with('#') => {
            let package = Package { installed, top: &file.top, style };
            return Some(file.sibling(package.own_file(&file.path, specifier)?));
        }
        Importer::Library(file) => file.top.to_path_buf(),
        Importer::Project(_) if is_relative(specifier) => return None,
        Importer::Project(home) => installed.root.file(home),
    };
    let (name, subpath) = split_specifier(specifier);
    if is_built_in(name) || name.contains(':') || name.is_empty() {
        return None;
    }
    let typings = format!("{TYPES_SCOPE}/{}", name.trim_start_matches('@').replace('/', "__"));
    let holders = installed.within_root(&start).filter(|folder| !folder.ends_with(MODULES));
    let mut places = holders.filter_map(|folder| installed.own_folder(&folder.join(MODULES)));
    places.find_map(|modules| {
        [name, &typings].into_iter().find_map(|folder| {
            let top = package_folder(installed, &modules, folder)?;
            let path = Package { installed, top: &top, style }.entry(subpath)?;
            Some(LibraryFile { top: top.into(), path, module: name.into(), home: String::new() })
        })
    })
}

/// The folder of a package's code. One that only has the typings of another has none.
pub fn code_of(file: &LibraryFile) -> Option<&str> {
    (!file.top.parent()?.ends_with(TYPES_SCOPE)).then_some("")
}

/// pnpm links each package from its store. A link to a folder of the project is no library.
fn package_folder(installed: &Installed, modules: &Path, name: &str) -> Option<PathBuf> {
    if installed.observer.kind(modules, name)? == EntryKind::Folder {
        return Some(modules.join(name));
    }
    let real = installed.own_folder(&modules.join(name))?;
    let is_installed = installed.within_roots(&real)?.iter().any(|part| part == MODULES);
    is_installed.then_some(real)
}

/// The search for one import in one package. Paths are from the package's folder.
struct Package<'a> {
    installed: &'a Installed,
    top: &'a Path,
    style: Style,
}

impl Package<'_> {
    /// The typings that other packages get for a path within this one.
    fn entry(&self, subpath: &str) -> Option<String> {
        let manifest = self.manifest("");
        let targets = exports::exported(&manifest["exports"], subpath, &|name| self.holds(name))?;
        self.first_of(&targets).or_else(|| self.at(&path::join("", subpath)?))
    }

    /// What the file `from` of this package imports by a relative path, or by a key of `imports`.
    fn own_file(&self, from: &str, specifier: &str) -> Option<String> {
        if is_relative(specifier) {
            return self.at(&path::join(path::folder(from), specifier)?);
        }
        let manifest = self.manifest("");
        self.first_of(&exports::mapped(&manifest["imports"], specifier, &|it| self.holds(it))?)
    }

    fn holds(&self, condition: &str) -> bool {
        match condition {
            "types" | "node" => true,
            "import" => self.style != Style::Require,
            "require" => self.style == Style::Require,
            _ => false,
        }
    }

    fn first_of(&self, targets: &[String]) -> Option<String> {
        targets.iter().find_map(|target| self.file(&path::join("", target)?))
    }

    fn at(&self, place: &str) -> Option<String> {
        self.file(place).or_else(|| self.main(place)).or_else(|| self.index(place))
    }

    fn main(&self, folder: &str) -> Option<String> {
        let manifest = self.manifest(folder);
        ["types", "typings", "main"].into_iter().find_map(|field| {
            let place = path::join(folder, manifest[field].as_str()?)?;
            self.file(&place).or_else(|| self.index(&place))
        })
    }

    fn index(&self, folder: &str) -> Option<String> {
        self.file(&path::child(folder, "index"))
    }

    /// The TypeScript at a path, or the typings of the JavaScript there.
    fn file(&self, place: &str) -> Option<String> {
        let (bare, extension) = place.rsplit_once('.').unwrap_or((place, ""));
        let candidates = match extension {
            "ts" | "mts" | "cts" | "tsx" => vec![format!("{bare}.d.{extension}"), place.to_owned()],
            "js" | "jsx" => vec![format!("{bare}.d.ts"), format!("{bare}.ts")],
            "mjs" => vec![format!("{bare}.d.mts"), format!("{bare}.mts")],
            "cjs" => vec![format!("{bare}.d.cts"), format!("{bare}.cts")],
            _ => vec![format!("{place}.d.ts"), format!("{place}.ts")],
        };
        candidates.into_iter().find(|file| self.installed.observer.has_file(self.top, file))
    }

    /// It is null if the folder has none, or a broken one.
    fn manifest(&self, folder: &str) -> Arc<Value> {
        let Installed { observer, package_jsons, .. } = self.installed;
        let relative = path::child(folder, "package.json");
        if !observer.has_file(self.top, &relative) {
            return Arc::default();
        }
        let file = self.top.join(relative);
        let parse = || serde_json::from_str(&observer.text(&file)?).ok();
        package_jsons.get(file.as_path(), || Arc::new(parse().unwrap_or_default()))
    }
}
