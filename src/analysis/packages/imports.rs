//! The imports of libraries, and the dependencies that provide them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::known::Known;
use super::libraries::{Libraries, Library};
use super::{Packages, Source};
use crate::error::Result;
use crate::lang::Family;
use crate::lang::modules::packages::{Ecosystem, Package, Scope, normalized};
use crate::lang::modules::{Style, is_built_in, split_specifier};
use crate::source::path;

/// As in `google.cloud.storage`, no distribution's module lies deeper than this.
const MAX_MODULE_DEPTH: usize = 4;
/// A Python script that starts a comment so declares its own dependencies.
const INLINE_METADATA: &str = "# /// script";

pub struct LibraryImport<'p> {
    pub source: &'p Source,
    pub line: i64,
    pub module: String,
    /// The name of the library, if it can be known.
    pub name: Option<String>,
    /// The positions of the dependencies that it may be met by.
    pub libraries: Vec<usize>,
    /// The package around the file that declares it.
    pub declared_in: Option<&'p Package>,
}

/// A row of `import`.
struct Written<'p> {
    source: &'p Source,
    line: i64,
    module: String,
    member: String,
    target: Option<&'p Source>,
}

/// What the text of an import tells.
struct Meaning<'i> {
    /// The library's name, if the import is sure to be of one.
    name: Option<String>,
    /// For each name that it may go by, the positions of the dependencies with that name.
    offers: Vec<&'i [usize]>,
    /// It is of a library, and nothing tells of which.
    may_be_any: bool,
}

pub struct Imports<'i, 'p> {
    packages: &'i Packages<'p>,
    libraries: &'i Libraries<'p>,
    /// The names of the project's folders and modules, which an unknown search path may lead to.
    own_names: FxHashSet<&'p str>,
    /// The paths of its Go modules.
    own_modules: FxHashSet<&'p str>,
}

impl<'i, 'p> Imports<'i, 'p> {
    pub fn new(packages: &'i Packages<'p>, libraries: &'i Libraries<'p>) -> Self {
        let names = |file: &'p String| path::folder(file).split('/').chain([path::stem(file)]);
        let own_names = packages.files.iter().flat_map(names).collect();
        let modules = packages.all.iter().filter(|package| package.ecosystem == Ecosystem::Go);
        let own_modules = modules.map(|package| package.name.as_str()).collect();
        Self { packages, libraries, own_names, own_modules }
    }

    pub fn all(&self) -> Result<Vec<LibraryImport<'p>>> {
        let mut written = Vec::new();
        let columns = ["file", "line", "module", "name", "target_file"];
        self.packages.snapshot.scan(
            "import",
            &[],
            columns,
            |[file, line, module, name, target]| {
                let Some(source) = self.packages.source(file.text()) else { return };
                // A relative path may lead into an installed library.
                let module = module.text().rsplit("node_modules/").next().unwrap_or_default();
                if !module.starts_with('.') {
                    written.push(Written {
                        source,
                        line: line.number(),
                        module: module.to_owned(),
                        member: name.text().to_owned(),
                        target: target.as_text().and_then(|file| self.packages.source(file)),
                    });
                }
            },
        )?;
        let mut imports = Vec::from_iter(written.iter().filter_map(|it| self.of_library(it)));
        self.name_the_rest(&mut imports);
        Ok(imports)
    }

    fn of_library(&self, written: &Written<'p>) -> Option<LibraryImport<'p>> {
        let Meaning { name, offers, may_be_any } = match written.source.ecosystem? {
            Ecosystem::Npm => self.in_npm(written)?,
            Ecosystem::Pypi => self.in_python(written)?,
            Ecosystem::Go => self.in_go(written),
            _ => return None,
        };
        let declared_by = |package: &Package| {
            Vec::from_iter(
                offers.iter().flat_map(|it| self.libraries.of_package(it, package)).copied(),
            )
        };
        let mut around = self.packages.around(&written.source.path);
        let declared_in = around.find(|package| !declared_by(package).is_empty());
        // Without a declaration of its own, it may be met by what any other package has installed.
        let libraries = declared_in.map_or_else(|| offers.concat(), declared_by);
        let declared = libraries.first().filter(|_| declared_in.is_some());
        let name = declared.map(|&it| self.libraries.all[it].dependency.name.clone()).or(name);
        let Written { source, line, .. } = *written;
        let module = written.module.clone();
        let is_library = name.is_some() || may_be_any || !libraries.is_empty();
        is_library.then_some(LibraryImport { source, line, module, name, libraries, declared_in })
    }

    /// The package that has the imported file, if that is not the importer's.
    fn sibling(&self, written: &Written<'p>) -> Option<&'p Package> {
        let own = self.packages.owner(written.source)?;
        self.packages.owner(written.target?).filter(|other| other.manifest != own.manifest)
    }

    fn in_npm(&self, written: &Written<'p>) -> Option<Meaning<'i>> {
        // A bundler's loaders come before a `!`, and its options after a `?`.
        let specifier = written.module.rsplit('!').next()?.split('?').next()?;
        let (name, _) = split_specifier(specifier);
        let offering = |name: &str| self.libraries.offering(Ecosystem::Npm, name);
        let offers = vec![offering(name), offering(&typings_of(name))];
        let scope = name.split('/').next()?;
        let from = &written.source.path;
        let is_own = || {
            self.packages.layout.locate(Family::JavaScript, from, specifier, Style::Plain).is_some()
        };
        let is_library = match self.sibling(written) {
            Some(sibling) => sibling.name == name,
            None => written.target.is_none() && !is_own(),
        };
        let is_provided = is_built_in(name) || Known::of(Ecosystem::Npm).standard.has(scope);
        let is_locked = || self.is_locked(written.source, name);
        let may_be_alias = self.own_names.contains(scope.trim_start_matches('@')) && !is_locked();
        let is_sure = is_library && !is_provided && (written.target.is_some() || !may_be_alias);
        let name = (is_sure && is_package_name(name)).then(|| name.to_owned());
        Some(Meaning { name, offers, may_be_any: false })
    }

    fn in_python(&self, written: &Written<'p>) -> Option<Meaning<'i>> {
        let offering = |module: &String| self.libraries.offering(Ecosystem::Pypi, module);
        if written.target.is_some() {
            let offers = vec![offering(&self.sibling(written)?.name)];
            return Some(Meaning { name: None, offers, may_be_any: false });
        }
        let parts = Vec::from_iter(written.module.split('.').chain([written.member.as_str()]));
        let depths = (1..=parts.len().min(MAX_MODULE_DEPTH)).rev();
        let modules = Vec::from_iter(depths.map(|depth| parts[..depth].join(".")));
        let offers = Vec::from_iter(modules.iter().map(offering));
        // A dependency may be a backport, which has the name of the module that it stands in for.
        if parts[0].starts_with('_') || Known::of(Ecosystem::Pypi).standard.has(parts[0]) {
            return Some(Meaning { name: None, offers, may_be_any: false });
        }
        let name = match offers.iter().find_map(|positions| positions.first()) {
            Some(&position) => Some(self.libraries.all[position].dependency.name.clone()),
            None => self.distribution_of(written.source, &modules),
        };
        Some(Meaning { name, offers, may_be_any: !self.own_names.contains(parts[0]) })
    }

    /// The distribution that is known to have one of some modules.
    fn distribution_of(&self, source: &'p Source, modules: &[String]) -> Option<String> {
        let known = Known::of(Ecosystem::Pypi);
        let installed = self.packages.owner(source).into_iter();
        let installed = installed.flat_map(|package| self.libraries.installed(package));
        let is_wanted = |module: &str| modules.iter().any(|wanted| wanted == module);
        let installed =
            installed.filter(|(_, it)| it.modules.iter().flatten().any(|it| is_wanted(it)));
        let listed = || known.modules.iter().find(|(_, own)| own.iter().any(is_wanted));
        let namesake = || {
            let mut names = modules.iter().map(|module| normalized(module));
            names.find(|name| known.plain.has(name) || self.is_locked(source, name))
        };
        let told = installed.map(|(name, _)| name).min().or_else(|| Some(listed()?.0));
        told.cloned().or_else(namesake)
    }

    fn in_go(&self, written: &Written<'p>) -> Meaning<'i> {
        let import = written.module.as_str();
        let modules = Vec::from_iter(std::iter::once(import).chain(path::ancestors(import)));
        let offers = modules.iter().map(|it| self.libraries.offering(Ecosystem::Go, it)).collect();
        let is_own =
            written.target.is_some() || modules.iter().any(|it| self.own_modules.contains(it));
        let is_standard = !import.split('/').next().is_some_and(|host| host.contains('.'));
        let name = (!is_own && !is_standard).then(|| import.to_owned());
        Meaning { name, offers, may_be_any: false }
    }

    fn is_locked(&self, source: &'p Source, name: &str) -> bool {
        let package = self.packages.owner(source);
        package.is_some_and(|package| self.libraries.description(package, name).is_some())
    }

    /// A Python module that nothing is known of has a distribution of its own, unless a dependency
    /// is left over that may be the one. Nothing is said where the requirements are not all read.
    fn name_the_rest(&self, imports: &mut [LibraryImport<'p>]) {
        let matched = FxHashSet::from_iter(imports.iter().flat_map(|it| &it.libraries).copied());
        let libraries = self.libraries.all.iter().enumerate();
        let left_over =
            libraries.filter(|(at, it)| !matched.contains(at) && may_offer_anything(it));
        let vague = FxHashSet::from_iter(left_over.map(|(_, it)| it.package.manifest.as_str()));
        let mut declares_own: FxHashMap<&str, bool> = FxHashMap::default();
        for import in imports.iter_mut().filter(|it| it.declared_in.is_none()) {
            let source = import.source;
            if source.ecosystem != Some(Ecosystem::Pypi) {
                continue;
            }
            let has_metadata = || self.packages.text(&source.path).contains(INLINE_METADATA);
            let mut around = self.packages.around(&source.path);
            if self.packages.owner(source).is_none_or(has_unread_requirements)
                || *declares_own.entry(&source.path).or_insert_with(has_metadata)
            {
                import.name = None;
            } else if import.name.is_none()
                && import.libraries.is_empty()
                && !around.any(|package| vague.contains(package.manifest.as_str()))
            {
                import.name = import.module.split('.').next().map(normalized);
            }
        }
    }
}

fn may_offer_anything(library: &Library) -> bool {
    let Library { package, dependency, .. } = library;
    package.ecosystem == Ecosystem::Pypi
        && !library.has_known_modules
        && dependency.scope != Scope::Build
        && !Known::of(Ecosystem::Pypi).tools.has(&dependency.name)
}

/// A `setup.py` may compute them.
fn has_unread_requirements(package: &Package) -> bool {
    path::file_name(&package.manifest) == "setup.py"
        && package.dependencies.iter().all(|dependency| dependency.scope != Scope::Runtime)
}

/// The package in which DefinitelyTyped has the types of another.
pub fn typings_of(name: &str) -> String {
    format!("@types/{}", name.trim_start_matches('@').replace('/', "__"))
}

/// Aliases, URLs and virtual modules have signs that no name in a registry has.
fn is_package_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|sign: char| sign.is_ascii_alphanumeric())
            && part.chars().all(|sign| sign.is_ascii_alphanumeric() || "-_.".contains(sign))
    };
    name.strip_prefix('@')
        .map_or(is_part(name), |it| it.contains('/') && it.split('/').all(is_part))
}
