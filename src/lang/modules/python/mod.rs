//! Python's packages, as they are found when the project is installed, tested or run from its root.

pub mod project;
mod siblings;

use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BTreeMap;

use self::project::{PACKAGING_FILES, PYTEST_FILES, Project, TOX_FILE};
use self::siblings::Siblings;
use super::{Located, Reader, Tree};
use crate::source::path;

pub const MANIFESTS: [&str; 4] = ["setup.cfg", "pytest.ini", ".pytest.ini", TOX_FILE];
/// Where a project keeps its packages if it does not say.
const USUAL_ROOTS: [&str; 3] = ["", "src", "lib"];

/// Where a top-level name can be found once a project is installed.
struct Offer<'a> {
    project: &'a str,
    /// The dotted name that `folder` has, with `/`. It is empty for a root.
    package: String,
    folder: &'a str,
}

/// Where absolute imports start.
pub struct Roots<'a> {
    /// The root's own name, if the root is a package.
    root_package: Option<&'a str>,
    projects: BTreeMap<&'a str, Project>,
    siblings: Siblings<'a>,
    /// The folders that have a module in or below them.
    folders: FxHashSet<&'a str>,
    /// For each folder, the roots around it in which its files look first, in order.
    search_paths: FxHashMap<&'a str, Vec<&'a str>>,
    /// By top-level name. Any file may import from a project that can be installed.
    offers: FxHashMap<String, Vec<Offer<'a>>>,
    /// The names of all modules and their folders. Any other name is not worth a search.
    names: FxHashSet<&'a str>,
}

impl<'a> Roots<'a> {
    pub fn new(tree: &Tree<'a>, root_name: &'a str, reader: &mut Reader) -> Self {
        let modules: Vec<&str> = tree.paths.iter().copied().filter(|f| is_module(f)).collect();
        let folders: FxHashSet<&str> = modules.iter().flat_map(|f| path::ancestors(f)).collect();
        let stems = modules.iter().map(|file| path::stem(file));
        let projects = read_projects(tree, reader);
        let mut roots = Self {
            root_package: package_file(tree, "").map(|_| root_name),
            siblings: Siblings::new(tree, &projects, reader),
            projects,
            names: stems.chain(folders.iter().map(|folder| path::file_name(folder))).collect(),
            folders,
            search_paths: FxHashMap::default(),
            offers: FxHashMap::default(),
        };
        // A script or a notebook may import from a folder that has no module.
        for &file in tree.paths.iter().filter(|_| !modules.is_empty()) {
            if !roots.search_paths.contains_key(path::folder(file)) {
                let search_path = roots.search_path(tree, file);
                roots.search_paths.insert(path::folder(file), search_path);
            }
        }
        roots.offers = roots.find_offers(tree, &modules);
        roots
    }

    fn search_path(&self, tree: &Tree<'a>, file: &'a str) -> Vec<&'a str> {
        // A package's own folder is not on the search path: `import json` in it is the library's.
        let is_root = |folder: &&str| package_file(tree, folder).is_none();
        // Python and pytest both put the folder of a script before all else.
        let mut roots = Vec::from_iter(Some(path::folder(file)).filter(is_root));
        for folder in path::ancestors(file) {
            if let Some(project) = self.projects.get(folder) {
                let declared = project.test_roots.iter().chain(&project.roots);
                roots.extend(declared.filter_map(|root| tree.folder("", root)));
            }
            if is_root(&folder) {
                roots.extend(USUAL_ROOTS.iter().filter_map(|root| tree.folder(folder, root)));
            }
            if tree.checkouts.is_top(folder) {
                break;
            }
        }
        roots
    }

    fn find_offers(
        &self,
        tree: &Tree<'a>,
        modules: &[&'a str],
    ) -> FxHashMap<String, Vec<Offer<'a>>> {
        let mut offers: FxHashMap<String, Vec<Offer>> = FxHashMap::default();
        let mut installed: FxHashMap<&str, &str> = FxHashMap::default();
        for (&home, project) in self.projects.iter().filter(|(_, found)| found.is_installable) {
            let mut roots: Vec<_> = project.roots.iter().map(|r| tree.folder("", r)).collect();
            if roots.is_empty() {
                roots.extend(USUAL_ROOTS.map(|root| tree.folder(home, root)));
            }
            installed.extend(roots.into_iter().flatten().map(|root| (root, home)));
            for mount in &project.mounts {
                let Some(folder) = tree.folder("", &mount.folder) else { continue };
                let offer = Offer { project: home, package: mount.package.clone(), folder };
                offers.entry(first_part(&mount.package).to_owned()).or_default().push(offer);
            }
        }
        let mut seen = FxHashSet::default();
        for &file in modules {
            for folder in path::ancestors(file) {
                let Some(&project) = installed.get(folder) else { continue };
                let name = path::stem(first_part(file[folder.len()..].trim_start_matches('/')));
                if seen.insert((folder, name)) {
                    let offer = Offer { project, package: String::new(), folder };
                    offers.entry(name.to_owned()).or_default().push(offer);
                }
            }
        }
        offers
    }

    pub fn locate(&self, tree: &Tree<'a>, from: &str, module: &str) -> Option<Located<'a>> {
        let name = module.trim_start_matches('.');
        let relative = name.replace('.', "/");
        if let Some(levels_up) = (module.len() - name.len()).checked_sub(1) {
            return self.submodule(tree, path::ancestors(from).nth(levels_up)?, &relative);
        }
        let first = first_part(&relative);
        if self.root_package == Some(first) {
            return self.module_in(tree, "", &relative[first.len()..]);
        }
        let top = tree.checkouts.of(from);
        if path::file_name(top) == first && package_file(tree, top).is_some() {
            return self.module_in(tree, top, &relative[first.len()..]);
        }
        // What cannot be imported is run, and then its folder comes first even if it is a package.
        let own = Some(path::folder(from)).filter(|_| !is_module(from));
        let around = self.search_paths.get(path::folder(from)).into_iter().flatten().copied();
        let around = own.into_iter().chain(around).take_while(|_| self.names.contains(first));
        let near = around.filter_map(|root| self.module_in(tree, root, &relative));
        first_file(near.chain(self.installed(tree, from, &relative)))
    }

    /// What the projects offer under a name, the nearest to `from` first.
    fn installed(&self, tree: &Tree<'a>, from: &str, relative: &str) -> Vec<Located<'a>> {
        let name = first_part(relative);
        let Some(offers) = self.offers.get(name) else { return Vec::new() };
        let own = path::ancestors(from).find_map(|folder| self.projects.get(folder));
        let is_namesake = |offer: &Offer| {
            !path::is_within(from, offer.project)
                && own.is_some_and(|own| own.takes_elsewhere(name, &self.projects[offer.project]))
        };
        let is_in_reach = |offer: &&Offer| {
            let project = &self.projects[offer.project];
            !tree.checkouts.are_apart(from, offer.project)
                || self.siblings.takes(tree, from, name, offer.project, project)
        };
        let mut offers: Vec<&Offer> = offers
            .iter()
            .filter(|offer| path::is_within(relative, &offer.package))
            .filter(|offer| !super::is_fixture(offer.project, from) && !is_namesake(offer))
            .filter(is_in_reach)
            .collect();
        offers.sort_by_key(|offer| {
            let is_own = !tree.checkouts.are_apart(from, offer.project);
            Reverse((is_own, path::closeness(from, offer.project), offer.package.len()))
        });
        let within =
            |offer: &Offer| self.module_in(tree, offer.folder, &relative[offer.package.len()..]);
        offers.into_iter().filter_map(within).collect()
    }

    /// A package without `__init__.py` may have more of its modules in other projects.
    pub fn submodule(&self, tree: &Tree<'a>, folder: &str, name: &str) -> Option<Located<'a>> {
        let own = self.module_in(tree, folder, name);
        if own.is_some() || package_file(tree, folder).is_some() {
            return own;
        }
        path::ancestors(folder).find_map(|root| {
            let package = folder[root.len()..].trim_start_matches('/');
            let mut offers = self.offers.get(first_part(package))?.iter();
            offers.find(|offer| offer.folder == root)?;
            first_file(self.installed(tree, folder, &format!("{package}/{name}")).into_iter())
        })
    }

    /// A package comes before a module of the same name, and a folder without `__init__.py` last.
    fn module_in(&self, tree: &Tree<'a>, folder: &str, relative: &str) -> Option<Located<'a>> {
        let package = tree.folder(folder, relative).filter(|found| self.folders.contains(found));
        let with = |extension| tree.file(folder, &format!("{relative}.{extension}"));
        let file = package.and_then(|package| package_file(tree, package));
        let file = file.or_else(|| with("py")).or_else(|| with("pyi"));
        file.map(Located::File).or(package.map(Located::Folder))
    }
}

fn read_projects<'a>(tree: &Tree<'a>, reader: &mut Reader) -> BTreeMap<&'a str, Project> {
    let mut manifests: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for name in PACKAGING_FILES.into_iter().chain(PYTEST_FILES).chain([TOX_FILE]) {
        for &file in tree.named(name) {
            manifests.entry(path::folder(file)).or_default().push(name);
        }
    }
    let mut projects = BTreeMap::new();
    for (folder, names) in manifests {
        projects.insert(folder, Project::read(folder, |name| names.contains(&name), reader));
    }
    projects
}

/// A folder without `__init__.py` is a package only if no root has a real one.
fn first_file<'a>(candidates: impl Iterator<Item = Located<'a>>) -> Option<Located<'a>> {
    let mut namespace = None;
    for candidate in candidates {
        if matches!(candidate, Located::File(_)) {
            return Some(candidate);
        }
        namespace = namespace.or(Some(candidate));
    }
    namespace
}

fn first_part(relative: &str) -> &str {
    relative.split_once('/').map_or(relative, |(first, _)| first)
}

fn is_module(file: &str) -> bool {
    ["py", "pyi"].iter().any(|own| path::extension(file).eq_ignore_ascii_case(own))
}

fn package_file(tree: &Tree, folder: &str) -> Option<usize> {
    let names = ["__init__.py", "__init__.pyi"];
    names.iter().find_map(|name| tree.file(folder, name))
}
