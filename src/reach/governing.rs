//! The files on which all code in a folder depends, though none of it names them.

use super::Reach;
use super::assets::{FIXTURE_FOLDERS, Trace, is_in};
use crate::lang::{Family, Language, is_listed};
use crate::source::path;

/// Manifests, lock files and the settings of runners and compilers, with the code that obeys them.
const GOVERNING: [(Family, &str); 11] = [
    (
        Family::Python,
        "pyproject.toml setup.py setup.cfg tox.ini pytest.* .pytest.* *requirements*.txt *requirements*.in \
         constraints*.txt Pipfile* poetry.lock uv.lock pdm.lock pylock*.toml environment.y*ml \
         .python-version manage.py",
    ),
    (
        Family::JavaScript,
        "package.json package-lock.json npm-shrinkwrap.json yarn.lock pnpm-*.yaml bun.lock* .npmrc .nvmrc \
         .node-version tsconfig*.json jsconfig*.json jest.config.* jest.*.config.* vitest.* vite.config.* \
         .mocharc* mocha.opts babel.config.* .babelrc* .swcrc",
    ),
    (Family::Go, "go.mod go.sum go.work go.work.sum"),
    (Family::Rust, "Cargo.toml Cargo.lock rust-toolchain* build.rs"),
    (
        Family::Jvm,
        "pom.xml *.gradle *.gradle.kts gradle.properties gradle.lockfile *.versions.toml junit-platform.properties",
    ),
    (Family::CSharp, "*.csproj *.sln *.props *.targets packages.lock.json global.json"),
    (Family::Ruby, "Gemfile* *.gemspec .rspec .ruby-version"),
    (Family::Php, "composer.json composer.lock phpunit.xml*"),
    (Family::Swift, "Package.swift Package.resolved"),
    (Family::C, "CMakeLists.txt *.cmake meson.build"),
    (Family::Fortran, "fpm.toml"),
];
/// A folder with one of these is a package, and bounds what an unknown file in it may govern.
const MANIFESTS: &str =
    "pyproject.toml package.json go.mod Cargo.toml pom.xml build.gradle composer.json";

impl Reach {
    /// What a manifest, a lock file or a runner's config governs.
    pub(super) fn governed_by_settings(&self, file: &str) -> Option<Trace> {
        let name = path::file_name(file);
        let is_pinned = path::file_name(path::folder(file)) == "requirements";
        let known = GOVERNING.iter().find(|(_, patterns)| is_listed(patterns, name));
        let family = known.map(|&(family, _)| family).or(is_pinned.then_some(Family::Python))?;
        if is_in(FIXTURE_FOLDERS, file) {
            return None;
        }
        let has_code = |folder: &&str| {
            self.code.files_under(folder).any(|id| self.code[id].family() == family)
        };
        // Without such code, it builds or sets up something else.
        Some(match path::ancestors(file).find(has_code) {
            Some(folder) => Trace::Governs { folder: folder.to_owned(), family: Some(family) },
            None => self.governed_by_unknown(file),
        })
    }

    /// A file whose readers are not known governs the whole package around it.
    pub(super) fn governed_by_unknown(&self, file: &str) -> Trace {
        Trace::Governs { folder: self.package_of(file).to_owned(), family: None }
    }

    pub(super) fn package_of<'f>(&self, file: &'f str) -> &'f str {
        let is_package = |folder: &&str| {
            let has = |name| self.disk.lists(&path::child(folder, name));
            MANIFESTS.split(' ').any(has)
                && !is_in(FIXTURE_FOLDERS, &format!("{folder}/"))
                && self.code.files_under(folder).next().is_some()
        };
        let is_top = |folder: &&str| self.disk.checkouts().is_top(folder);
        path::ancestors(file).find(|folder| is_top(folder) || is_package(folder)).unwrap_or("")
    }

    /// What a source file governs, as a build script does, besides the code that uses it.
    pub(super) fn governed_by_code(&self, file: &str) -> Option<Trace> {
        // A test in another language can reach it through a library or a process.
        let source = &self.code[self.code.file(file)?];
        let is_foreign = source.is_native() && !self.suite.has_family(source.family());
        self.governed_by_settings(file)
            .or_else(|| is_foreign.then(|| self.governed_by_unknown(file)))
    }

    /// Its importers are known from the old index. What loaded it without an import is not, so all
    /// code that could have is taken: a `conftest.py`, a Go file and a plugin serve their folder.
    pub(super) fn governed_by_removed(&self, file: &str) -> Option<Trace> {
        let family = Language::of(file)?.family;
        let is_leaf = path::is_test(file)
            && family != Family::Go
            && ["test", "spec"].iter().any(|word| path::stem(file).to_lowercase().contains(word))
            && path::stem(file) != "conftest";
        let has_code = |folder: &&str| self.code.files_under(folder).next().is_some();
        let folder = path::ancestors(file).find(has_code).unwrap_or("").to_owned();
        let governed = || (!is_leaf).then_some(Trace::Governs { folder, family: Some(family) });
        self.governed_by_settings(file).or_else(governed)
    }
}
