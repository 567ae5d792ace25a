//! JavaScript's and TypeScript's modules, as tsc, Node and the bundlers find them.

mod bundlers;
pub mod exports;
mod files;
mod nuxt;
mod packages;
mod patterns;
mod script;
mod tsconfig;
mod workspaces;

use self::bundlers::{Bundler, Bundlers, Target};
use self::files::{Finder, Wanted};
pub use self::nuxt::{Offer, tag_key};
use self::packages::Packages;
pub use self::packages::{is_built_in, split_specifier};
use self::tsconfig::{Config, Configs};
use super::{Located, Reader, Style, Tree};
use crate::source::path;

/// A manifest names built files, whose sources are looked for under `src`.
const BUILD_FOLDERS: [&str; 7] = ["dist", "build", "lib", "out", "esm", "cjs", "types"];
/// With these values of `module`, tsc writes `require` unless the package or the file is an ES module.
const COMMONJS_OUTPUTS: [&str; 5] = ["commonjs", "node16", "node18", "node20", "nodenext"];

/// Which imports the compiler leaves out of a file, besides each `import type`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Erasure {
    /// None, not even `import { type A }`.
    Verbatim,
    /// Those of interfaces and type aliases. A class that is used as a type may stay, for a decorator.
    Types,
    /// Those too of which the file uses only the type.
    TypeUses,
    /// All, since the file only declares.
    All,
}

pub struct Modules<'a> {
    pub packages: Packages<'a>,
    configs: Configs<'a>,
    bundlers: Bundlers<'a>,
    pub(super) nuxt: nuxt::Apps,
    has_typings: bool,
}

pub fn is_relative(module: &str) -> bool {
    matches!(module.split('/').next(), Some("." | ".."))
}

impl<'a> Modules<'a> {
    pub fn new(tree: &Tree<'a>, reader: &mut Reader) -> Self {
        let packages = Packages::new(tree, reader);
        Self {
            configs: Configs::new(tree, &packages, reader),
            bundlers: Bundlers::new(tree, &packages, reader),
            nuxt: nuxt::Apps::new(tree, &packages, reader),
            has_typings: tree.paths.iter().any(|file| files::is_typings(file)),
            packages,
        }
    }

    /// The code of a module, or its typings if the project has nothing else.
    pub fn locate(
        &self,
        tree: &Tree,
        from: &str,
        module: &str,
        style: Style,
    ) -> Option<Located<'static>> {
        let code = self.search(tree, from, style, Wanted::Code).run(module);
        if is_file(code) || !self.has_typings {
            return code;
        }
        self.search(tree, from, style, Wanted::Typings).run(module)
    }

    pub fn typings(
        &self,
        tree: &Tree,
        from: &str,
        module: &str,
        style: Style,
        code: usize,
    ) -> Option<usize> {
        if !self.has_typings || !files::is_javascript(tree.paths[code]) {
            return None;
        }
        match self.search(tree, from, style, Wanted::Typings).run(module)? {
            Located::File(file) => Some(file),
            _ => None,
        }
    }

    /// The file at a path that a manifest names, or the one from which that is built.
    pub fn named_by(&self, tree: &Tree, manifest: &str, target: &str) -> Option<usize> {
        [Wanted::Code, Wanted::Typings].into_iter().find_map(|wanted| {
            let search = self.search(tree, manifest, Style::Plain, wanted);
            search.source_of(path::folder(manifest), target)
        })
    }

    pub fn erasure(&self, file: &str) -> Erasure {
        if files::is_typings(file) {
            return Erasure::All;
        }
        let declared = self.configs.of(file).next().map(Config::erasure);
        match declared {
            // A component's markup may use what its script does not.
            None | Some(Erasure::TypeUses) if !files::is_typescript(file) => Erasure::Types,
            _ => declared.unwrap_or(Erasure::TypeUses),
        }
    }

    fn search<'s>(
        &'s self,
        tree: &'s Tree<'s>,
        from: &'s str,
        style: Style,
        wanted: Wanted,
    ) -> Search<'s> {
        let config = self.configs.of(from).next();
        let finder = Finder {
            tree,
            wanted,
            is_from_typescript: files::is_typescript(from),
            suffixes: config.map_or(&[], |config| config.suffixes.as_slice()),
        };
        Search { modules: self, finder, from, style, config }
    }
}

type Outcome = Option<Located<'static>>;

fn is_file(outcome: Outcome) -> bool {
    matches!(outcome, Some(Located::File(_)))
}

/// The search for one import.
struct Search<'s> {
    modules: &'s Modules<'s>,
    finder: Finder<'s>,
    from: &'s str,
    style: Style,
    config: Option<&'s Config>,
}

impl Search<'_> {
    fn run(&self, module: &str) -> Outcome {
        // A query such as `?worker` tells a bundler how to load the file.
        let module = module.split_once('?').map_or(module, |(bare, _)| bare);
        if is_relative(module) {
            return self.relative(module).map(Located::File);
        }
        // Angular's `templateUrl` is relative even without a dot.
        if path::extension(module) == "html"
            && let Some(template) = self.relative(module)
        {
            return Some(Located::File(template));
        }
        // A bundler whose folder lies within the tsconfig's has the first word.
        let is_inner = |folder: &str| self.config.is_none_or(|c| folder.len() > c.folder.len());
        let bundled = |inner: bool| {
            let bundlers = self.modules.bundlers.around(self.from);
            let bundlers = bundlers.filter(move |(folder, _)| is_inner(folder) == inner);
            bundlers.map(move |(_, bundler)| self.by_bundler(bundler, module))
        };
        let configs = self.modules.configs.of(self.from);
        let outcomes = bundled(true)
            .chain(configs.map(|config| self.by_config(config, module)))
            .chain(bundled(false))
            .chain(std::iter::once_with(|| self.by_manifest(module)));
        let mut missing = None;
        for outcome in outcomes {
            if is_file(outcome) {
                return outcome;
            }
            missing = missing.or(outcome);
        }
        missing
    }

    fn relative(&self, module: &str) -> Option<usize> {
        let place = self.finder.tree.follow(path::folder(self.from), module);
        let is_folder = matches!(path::file_name(module), "" | "." | "..");
        let at = |place: &str| if is_folder { self.in_folder(place) } else { self.at(place) };
        at(&place).or_else(|| self.compiled_to(&place)).or_else(|| {
            // `rootDirs` lays several folders over each other.
            let roots = &self.config?.root_dirs;
            let own = roots.iter().filter(|root| path::is_within(&place, root));
            let within = &place[own.map(String::len).max()?..];
            roots.iter().find_map(|root| at(&path::join(root, within)?))
        })
    }

    /// The file or the folder at a path from the root.
    fn at(&self, place: &str) -> Option<usize> {
        self.finder.file(place).or_else(|| self.in_folder(place))
    }

    fn in_folder(&self, folder: &str) -> Option<usize> {
        self.main(folder).or_else(|| self.finder.index(folder))
    }

    /// The first of some places that has a file. An alias that finds none is no library all the same.
    fn at_any(&self, places: &[String], is_alias: bool) -> Outcome {
        let at = |place: &String| self.at(place).or_else(|| self.compiled_to(place));
        if let Some(file) = places.iter().find_map(at) {
            return Some(Located::File(file));
        }
        let is_own = |place: &String| place.split('/').all(|part| part != "node_modules");
        (is_alias && places.iter().any(is_own)).then_some(Located::Missing)
    }

    fn is_dependency(&self, module: &str) -> bool {
        self.modules.packages.is_dependency(self.from, split_specifier(module).0)
    }

    fn by_config(&self, config: &Config, module: &str) -> Outcome {
        match config.mapping(module) {
            Some(mapping) => {
                self.at_any(&mapping.places, mapping.is_specific && !self.is_dependency(module))
            }
            None => self.at(&path::join(config.base_url.as_ref()?, module)?).map(Located::File),
        }
    }

    fn by_bundler(&self, bundler: &Bundler, module: &str) -> Outcome {
        let mut places = Vec::new();
        for target in bundler.targets(self.from, module) {
            match target {
                Target::Place(place) => places.push(place),
                Target::Package(other) => return self.by_name(&other),
            }
        }
        if !places.is_empty() {
            return self.at_any(&places, !self.is_dependency(module));
        }
        let folders = if module.starts_with('/') {
            bundler.web_root.as_slice()
        } else {
            &bundler.module_folders
        };
        folders.iter().find_map(|folder| self.at(&path::join(folder, module)?)).map(Located::File)
    }

    fn by_manifest(&self, module: &str) -> Outcome {
        if !module.starts_with('#') {
            return self.by_name(module);
        }
        let packages = &self.modules.packages;
        let folder = packages.around(self.from)?;
        let table = &packages.manifest(folder)["imports"];
        let mut outcome = None;
        for target in exports::mapped(table, module, &|name| self.holds(name))? {
            if !is_relative(&target) {
                return outcome.or_else(|| self.by_name(&target));
            }
            if let Some(file) = self.source_of(folder, &target) {
                return Some(Located::File(file));
            }
            outcome = Some(Located::Missing);
        }
        outcome
    }

    fn by_name(&self, module: &str) -> Outcome {
        let (name, subpath) = split_specifier(module);
        let folder = self.modules.packages.find(self.from, name)?;
        Some(self.in_package(folder, subpath).map_or(Located::Missing, Located::File))
    }

    /// Older tools ignore `exports`, so a path that it does not list may still be imported.
    fn in_package(&self, folder: &str, subpath: &str) -> Option<usize> {
        let manifest = self.modules.packages.manifest(folder);
        let targets = exports::exported(&manifest["exports"], subpath, &|name| self.holds(name))?;
        if let Some(file) = targets.iter().find_map(|target| self.source_of(folder, target)) {
            return Some(file);
        }
        let found = match subpath {
            "" => self.in_folder(folder),
            _ => {
                self.source_of(folder, subpath).or_else(|| self.main(&path::join(folder, subpath)?))
            }
        };
        found.or_else(|| self.at(&path::join(folder, &format!("src/{subpath}"))?))
    }

    /// The file that the `package.json` in a folder names for the folder itself.
    fn main(&self, folder: &str) -> Option<usize> {
        let manifest = self.modules.packages.manifest(folder);
        let fields = match self.finder.wanted {
            Wanted::Code => ["source", "main", "module", "types", "typings"].as_slice(),
            Wanted::Typings => ["types", "typings", "main"].as_slice(),
        };
        fields.iter().find_map(|field| self.source_of(folder, manifest[field].as_str()?))
    }

    fn holds(&self, condition: &str) -> bool {
        match condition {
            "types" => self.finder.wanted == Wanted::Typings,
            "import" => !self.is_require(),
            "require" => self.is_require(),
            "module-sync" => true,
            _ if self.config.is_some_and(|c| c.conditions.iter().any(|own| own == condition)) => {
                true
            }
            "node" => !self.config.is_some_and(|c| c.is_any("moduleResolution", &["bundler"])),
            _ => false,
        }
    }

    fn is_require(&self) -> bool {
        let packages = &self.modules.packages;
        match path::extension(self.from) {
            _ if self.style == Style::Require => true,
            "cts" => true,
            "ts" | "tsx" => {
                let package = packages.around(self.from);
                self.config.is_some_and(|config| config.is_any("module", &COMMONJS_OUTPUTS))
                    && package.is_none_or(|folder| packages.manifest(folder)["type"] != "module")
            }
            _ => false,
        }
    }

    /// The file that a package's manifest names, or the one from which it is built.
    fn source_of(&self, package: &str, target: &str) -> Option<usize> {
        let place = path::join(package, target)?;
        if let Some(source) = self.compiled_to(&place) {
            return Some(source);
        }
        let named = self.finder.file(&place).or_else(|| self.finder.index(&place));
        let parts: Vec<&str> = target.split('/').filter(|&part| part != ".").collect();
        let built = parts.iter().take_while(|part| BUILD_FOLDERS.contains(part)).count();
        let twin = path::join(package, &format!("src/{}", parts[built..].join("/")));
        let twin = twin.and_then(|twin| self.with_any_extension(&twin));
        // `lib` is as often a folder of sources as of what is built from TypeScript.
        let is_built = |twin: usize| {
            built > 0 && (parts[0] != "lib" || files::is_typescript(self.finder.tree.paths[twin]))
        };
        twin.filter(|&twin| is_built(twin)).or(named).or(twin)
    }

    /// The source that tsc compiles to a place within an `outDir`.
    fn compiled_to(&self, built: &str) -> Option<usize> {
        let mut sources = self.modules.configs.sources_of(built);
        sources.find_map(|source| self.with_any_extension(&source))
    }

    fn with_any_extension(&self, place: &str) -> Option<usize> {
        let bare = files::without_extension(place);
        let file = self.finder.file(place).or_else(|| self.finder.file(bare));
        file.or_else(|| self.finder.index(bare))
    }
}
