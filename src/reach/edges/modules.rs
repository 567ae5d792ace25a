//! The edges between files: what loading one loads, and what running it as a program runs.

use super::definitions::is_main;
use super::{Builder, Site};
use crate::error::Result;
use crate::lang::{Family, Language};
use crate::reach::code::{File, FileId, Import, Imported, SymbolId};
use crate::reach::graph::{How, Hub, Node};
use crate::reach::outside;
use crate::source::path;

/// Where JavaScript is built to. What is imported from there has its source somewhere else.
const OUTPUT_FOLDERS: [&str; 6] = ["dist", "build", "lib", "out", "esm", "cjs"];

impl<'a> Builder<'a> {
    #[tracing::instrument(level = "debug", skip_all)]
    pub fn add_modules(&mut self) -> Result<()> {
        let code = self.code;
        for id in code.file_ids() {
            self.project.cancel.check()?;
            let file = &code[id];
            for import in &file.imports {
                // Fortran's `use` runs nothing, but what it includes is its own code.
                if file.runtime().imports_run || (file.rules.is_fortran() && import.name.is_none())
                {
                    self.add_import(file, import);
                }
            }
            if let Some(parent) = self.parent_module(file) {
                self.link(self.loaded(id), self.loaded(parent), How::Load);
            }
            if let Some(package) = self.package(file) {
                self.link_hub(self.loaded(id), package, How::Load);
            }
            self.add_whole_module(id);
            self.add_program(id);
            self.add_bindings(file);
        }
        Ok(())
    }

    fn add_import(&mut self, file: &File, import: &Import) {
        let Some(site) = self.site(import.source, import.timing, import.line) else { return };
        match import.target {
            Imported::Code(target) => {
                self.link_from_site(site, self.loaded(target), How::Load);
                self.add_lazy_name(site, target, import);
            }
            Imported::Data(_) | Imported::Unknown => {
                self.add_unknown_import(site, &file.path, &import.module)
            }
        }
    }

    /// A function that imports another may bind it for other code to call, as under `global`.
    fn add_lazy_name(&mut self, site: Site, target: FileId, import: &Import) {
        let code = self.code;
        let name = import.name.as_deref().filter(|_| code[site.source].is_function());
        let Some(name) = name else { return };
        for member in code.top_level_named(target, name).filter(|&it| code[it].is_function()) {
            self.link_from_site(site, self.used(member), How::Name);
        }
    }

    /// An alias, a search path or a build that the index does not know may lead it to the project.
    pub fn add_unknown_import(&mut self, site: Site, from: &str, module: &str) {
        if outside::is_component(module) {
            let component = Hub::Component(path::file_name(module).to_owned());
            self.link_hub_from_site(site, component, How::Load);
        }
        self.add_mock(site, module);
        let family = self.code.file_of(site.source).family();
        let targets = match family {
            Family::Python => self.paths.by_dotted_name(from, module),
            Family::JavaScript => self.script_targets(from, module),
            Family::Bash | Family::Ruby => self.paths.by_file_name(from, module),
            _ => Vec::new(),
        };
        if family == Family::JavaScript
            && targets.is_empty()
            && let Some(package) = self.built_package(from, module)
        {
            self.link_hub_from_site(site, Hub::Sources(package), How::Load);
        }
        for target in targets {
            self.link_from_site(site, self.used(self.code[target].module), How::Load);
        }
    }

    fn script_targets(&self, from: &str, module: &str) -> Vec<FileId> {
        let code = self.code;
        // A bare name is a package's, and `#config` or `$lib` an alias that names no file.
        if !module.contains('/') && !module.starts_with('.') {
            return Vec::new();
        }
        let is_scoped = module.starts_with('@') && module.split('/').count() == 2;
        let found = self.paths.by_module_path(from, Family::JavaScript, module);
        // `@scope/name` is an alias only if a folder has the name of its scope.
        let scope = path::folder(module).trim_start_matches('@');
        found.into_iter().filter(|&file| !is_scoped || code[file].path.contains(scope)).collect()
    }

    /// The folder of the package into whose build a relative import leads.
    fn built_package(&self, from: &str, module: &str) -> Option<String> {
        let is_data = Language::of(module).is_some_and(|language| !language.is_code());
        if is_data || !module.starts_with('.') {
            return None;
        }
        let whole = path::join(path::folder(from), module)?;
        let output = std::iter::once(&*whole).chain(path::ancestors(&whole));
        let output =
            output.filter(|folder| OUTPUT_FOLDERS.contains(&path::file_name(folder))).last();
        // A package's own folder leads to its `main`, which may be built too.
        let is_package = whole.is_empty() || self.has_manifest(&whole, "package.json");
        output.map(path::folder).or(is_package.then_some(&whole)).map(str::to_owned)
    }

    pub fn expand_sources(&mut self, node: Node, package: &str) {
        let code = self.code;
        for file in code.files_under(package).map(|file| &code[file]) {
            if !file.is_test && file.family() == Family::JavaScript {
                self.link(node, self.used(file.module), How::Load);
            }
        }
    }

    pub fn has_manifest(&self, folder: &str, name: &str) -> bool {
        self.project.disk.lists(&path::child(folder, name))
    }

    /// The nearest Python package above a file, or the Rust module that declares it.
    fn parent_module(&self, file: &File) -> Option<FileId> {
        let endings: &[&str] = match file.family() {
            Family::Python => &["/__init__.py"],
            Family::Rust => &["/mod.rs", ".rs", "/lib.rs", "/main.rs"],
            _ => return None,
        };
        let spellings = path::ancestors(&file.path)
            .flat_map(|folder| endings.iter().map(move |ending| format!("{folder}{ending}")));
        let mut others = spellings.filter(|other| other.trim_start_matches('/') != file.path);
        others.find_map(|other| self.code.file(other.trim_start_matches('/')))
    }

    /// The files that are compiled or linked with this one, with no import to say so.
    fn package(&self, file: &File) -> Option<Hub> {
        let family = file.family();
        let folder = match family {
            Family::Go => path::folder(&file.path),
            Family::Rust => path::ancestors(&file.path)
                .find(|dir| self.has_manifest(dir, "Cargo.toml"))
                .unwrap_or(""),
            Family::C => "",
            _ => return None,
        };
        let with_tests = family == Family::Go && file.path.ends_with("_test.go");
        Some(Hub::Package { family, folder: folder.to_owned(), with_tests })
    }

    pub fn expand_package(&mut self, node: Node, family: Family, folder: &str, with_tests: bool) {
        let code = self.code;
        for id in code.files_under(folder).filter(|&id| code[id].family() == family) {
            let file = &code[id];
            let is_loaded = match family {
                Family::Go => {
                    path::folder(&file.path) == folder
                        && (with_tests || !file.path.ends_with("_test.go"))
                }
                _ if file.is_test => false,
                // Macros at the top level define things, and a file of `pub use` lines renames them.
                Family::Rust => {
                    self.notes.calling.contains(&file.module) || file.symbols.len() == 1
                }
                // C++ runs the initialisers of all files before `main`.
                _ => self.has_initialisers(file),
            };
            if is_loaded {
                self.link(node, self.loaded(id), How::Load);
            }
        }
    }

    fn has_initialisers(&self, file: &File) -> bool {
        let makes_call = |symbol| self.notes.calling.contains(&symbol);
        file.symbols.iter().any(|&symbol| !self.code[symbol].is_type() && makes_call(symbol))
    }

    /// Whoever is handed a module can use anything in it.
    fn add_whole_module(&mut self, id: FileId) {
        let code = self.code;
        let file = &code[id];
        let whole = self.used(file.module);
        self.link(whole, self.loaded(id), How::Part);
        let hides_private = file.family() == Family::JavaScript;
        let children = code[file.module].children.iter();
        let offered = children.filter(|&&child| code[child].exported || !hides_private);
        for &member in offered.chain(&file.exports).filter(|&&member| !self.suite.is_case(member)) {
            self.link(whole, self.used(member), How::Computed);
        }
        // What a Python module imports with a star is its own too.
        for import in &file.imports {
            if !hides_private
                && import.name.as_deref() == Some("*")
                && let Imported::Code(other) = import.target
            {
                self.link(whole, self.used(code[other].module), How::Computed);
            }
        }
    }

    fn add_program(&mut self, id: FileId) {
        let code = self.code;
        let file = &code[id];
        let mut mains: Vec<&SymbolId> = Vec::new();
        // Python and JavaScript call no function for its name.
        if !file.runtime().duck_typed {
            let functions = file.symbols.iter().filter(|&&symbol| code[symbol].is_function());
            mains.extend(functions.filter(|&&function| is_main(&code[function].name)));
        }
        let is_program = !mains.is_empty()
            || self.hubs.has(&Hub::Main(id))
            || path::stem(&file.path) == "__main__"
            || path::file_name(path::folder(&file.path)) == "bin";
        if !is_program {
            return;
        }
        let main = self.hubs.node(Hub::Main(id));
        self.link(main, self.loaded(id), How::Program);
        for &function in mains {
            self.link(main, self.used(function), How::Program);
        }
        self.link_hub(main, Hub::Container(file.family()), How::Decorator);
        if !file.is_test {
            let programs = self.hubs.node(Hub::Programs);
            self.link(programs, main, How::Program);
        }
    }

    /// An extension module is called from a language whose calls do not resolve into it.
    fn add_bindings(&mut self, file: &File) {
        let patterns = &file.runtime().binding_imports;
        if file.imports.iter().any(|import| patterns.has(&import.module)) {
            let wiring = self.hubs.node(Hub::Wiring(None));
            for &symbol in file.symbols.iter().filter(|&&symbol| !self.code[symbol].is_test) {
                self.link(wiring, self.used(symbol), How::Library);
            }
        }
    }

    /// The script of a component is not parsed, so its words and its quoted paths stand for it.
    pub fn expand_component(&mut self, node: Node, file_name: &str) {
        let code = self.code;
        let Some(script) = code.files_in(Family::JavaScript).next() else { return };
        let site = Site { source: code[script].module, node, line: 0 };
        for component in self.tables.components.get(file_name).into_iter().flatten() {
            self.add_words(site, Family::JavaScript, &component.text);
            for quoted in component.text.split(['"', '\'']) {
                if quoted.starts_with(['.', '@', '~', '$']) && quoted.contains('/') {
                    self.add_unknown_import(site, &component.path, quoted);
                }
            }
        }
    }
}
