//! The edges of names in strings and macros, and of names that are computed.

use memchr::memmem::Finder;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Builder, Site};
use crate::error::Result;
use crate::extract::facts::Kind;
use crate::lang::{Family, fits};
use crate::reach::code::{File, FileId, NameId, SymbolId};
use crate::reach::graph::{How, Hub};
use crate::reach::{outside, words};
use crate::source::path::{self, module_path};
use crate::store::Blocks;

/// A longer string is no path, and no command line that has one.
const MAX_COMMAND_BYTES: usize = 300;

struct ComputedImport {
    site: Site,
    pattern: String,
}

/// All that decides what a computed import may load. Imports that agree on it share a hub.
#[derive(PartialEq, Eq, Hash)]
struct ImportKey<'a> {
    family: Family,
    is_in_test: bool,
    package: &'a str,
    pattern: &'a str,
    hints: &'a [String],
}

impl Builder<'_> {
    #[tracing::instrument(level = "debug", skip_all)]
    pub fn add_strings(&mut self) -> Result<()> {
        let imports = self.add_lookups()?;
        let importers = imports.iter().map(|import| import.site.source).collect();
        self.in_parallel(|fork, blocks, _| fork.add_literals(blocks, &importers))?;
        self.add_computed_imports(&imports)
    }

    /// The other strings of the `importers`, which import by a computed name, may say where they look.
    fn add_literals(&mut self, blocks: &Blocks, importers: &FxHashSet<SymbolId>) -> Result<()> {
        let columns = ["source", "timing", "line", "kind", "text"];
        blocks.scan("literal", columns, |[source, timing, line, kind, text]| {
            let Some(site) = self.site_of_row(source, timing, line) else { return };
            let text = text.text();
            match kind.text() {
                "string" => self.add_string(site, text),
                "tokens" => self.add_words(site, self.code.file_of(site.source).family(), text),
                _ => return,
            }
            if importers.contains(&site.source) && !text.contains(' ') {
                let hints = self.notes.hints.entry(site.source).or_default();
                hints.extend(words::all(text).map(str::to_owned));
            }
        })
    }

    fn add_computed_imports(&mut self, imports: &[ComputedImport]) -> Result<()> {
        let code = self.code;
        let hints = std::mem::take(&mut self.notes.hints);
        let mut numbers = FxHashMap::default();
        for ComputedImport { site, pattern } in imports {
            self.project.cancel.check()?;
            let importer = code.file_of(site.source);
            let hints = hints.get(&site.source).map_or(&[][..], Vec::as_slice);
            let key = ImportKey {
                family: importer.family(),
                is_in_test: importer.is_test,
                package: self.top_package(importer),
                pattern,
                hints,
            };
            let next = numbers.len();
            let hub = Hub::Modules(*numbers.entry(key).or_insert(next));
            if !self.hubs.has(&hub) {
                let node = self.hubs.node(hub.clone());
                for file in self.imported_by(importer, pattern, hints) {
                    self.link(node, self.used(code[file].module), How::Computed);
                }
            }
            self.link_hub_from_site(*site, hub, How::Computed);
        }
        Ok(())
    }

    /// Each word of some code that is not parsed may mean anything of that name.
    pub fn add_words(&mut self, site: Site, family: Family, text: &str) {
        let code = self.code;
        for name in words::all(text).filter_map(|word| code.name_in(family, word)) {
            self.link_hub_from_site(site, Hub::Global(name), How::Name);
            self.link_hub_from_site(site, Hub::Member(name), How::Name);
        }
    }

    fn add_string(&mut self, site: Site, text: &str) {
        let code = self.code;
        let file = code.file_of(site.source);
        if code.is_file(site.source)
            && let Some(name) = code.name(file, text)
        {
            self.notes.top_level_strings.insert((site.source, site.line, name));
        }
        if file.runtime().reflects {
            for name in words::in_string(text).into_iter().filter_map(|word| code.name(file, word))
            {
                self.link_hub_from_site(site, Hub::Quoted(name), How::String);
                self.add_quoted_top_level(site, name);
            }
            if !code[site.source].is_test && file.runtime().duck_typed {
                self.add_generated_uses(site, text);
            }
        } else if file.family() == Family::Rust {
            // A format string can capture a constant.
            let captured = text.split('{').skip(1).filter_map(|rest| words::all(rest).next());
            for name in captured.filter_map(|word| code.name(file, word)) {
                self.link_hub_from_site(site, Hub::Global(name), How::String);
            }
        }
        if file.family() == Family::JavaScript {
            self.add_tag(site, text);
        }
        if code[site.source].is_test {
            self.add_string_of_test(site, text);
        }
        if text.len() <= MAX_COMMAND_BYTES
            && (text.contains(['.', ':']) || code[site.source].kind == Kind::Constant)
        {
            for part in text.split_ascii_whitespace() {
                self.add_path(site, part, part.len() == text.len());
            }
        }
    }

    /// A component that gives its own `name` does not use itself.
    fn add_tag(&mut self, site: Site, text: &str) {
        let code = self.code;
        for &component in self.tables.tags.named_by(text) {
            if code[component].file != code[site.source].file {
                self.link_from_site(site, self.used(component), How::String);
            }
        }
    }

    /// A test may name a fixture, a program, a mock or a plugin.
    fn add_string_of_test(&mut self, site: Site, text: &str) {
        let file = self.code.file_of(site.source);
        if let Some(name) = self.code.name(file, text).filter(|_| file.runtime().reflects) {
            self.notes.quoted_by_tests.push((site.node, name));
        }
        if self.suite.fixtures.contains_key(text) {
            self.link_hub_from_site(site, Hub::Fixture(text.to_owned()), How::Fixture);
        }
        if text.starts_with("CARGO_BIN_EXE_") {
            self.link_hub_from_site(site, Hub::Programs, How::Program);
        }
        self.add_mock(site, text);
        // A library loads a plugin when a test asks for it by name, as in `mysql+driver://`.
        for word in words::all(text) {
            if self.tables.plugin_keys.contains(word) {
                self.link_hub_from_site(site, Hub::Plugins(Some(word.to_owned())), How::String);
            }
        }
    }

    /// Code that is put together as text may use a module's members, as in `runtime.render(%s)`.
    fn add_generated_uses(&mut self, site: Site, text: &str) {
        let code = self.code;
        for (module, member) in words::dotted_pairs(text) {
            let Some(name) = code.name(code.file_of(site.source), member) else { continue };
            let symbols = self.paths.named(module).flat_map(|file| code.named_in(file, name));
            for &symbol in symbols.filter(|&&symbol| code.is_top_level(symbol)) {
                self.link_from_site(site, self.used(symbol), How::String);
            }
        }
    }

    /// The product can look a bare name up among its own file's, where `globals()` or generated code
    /// see it. A test may name anything that is loaded, and an autoloader any class.
    fn add_quoted_top_level(&mut self, site: Site, name: NameId) {
        let code = self.code;
        let source = &code[site.source];
        if source.is_test
            || matches!(code[source.file].family(), Family::Ruby | Family::Php | Family::Bash)
        {
            return self.link_hub_from_site(site, Hub::QuotedGlobal(name), How::String);
        }
        if code[source.file].runtime().duck_typed {
            for &symbol in code.named_in(source.file, name) {
                // At the top level, a function's name is rather a key under which it is offered.
                let is_meant = source.kind != Kind::Module || code[symbol].is_type();
                if is_meant && code.is_top_level(symbol) && code[symbol].kind != Kind::Method {
                    self.link_from_site(site, self.used(symbol), How::String);
                }
            }
        }
    }

    /// `is_whole` says that the string holds nothing else.
    fn add_path(&mut self, site: Site, text: &str, is_whole: bool) {
        let code = self.code;
        let file = code.file_of(site.source);
        for other in self.paths.by_file_name(&file.path, text) {
            // It may be read as text, pasted in, run, or loaded by something that takes its exports.
            self.link_from_site(site, self.loaded(other), How::String);
            if code[other].runtime().imports_run {
                self.link_hub_from_site(site, Hub::Main(other), How::String);
                if text.contains('/') || !code[other].is_imported {
                    self.link_from_site(site, self.used(code[other].module), How::String);
                }
            }
        }
        let is_setting = code[site.source].kind == Kind::Constant && code.is_top_level(site.source);
        let modules = match file.family() {
            Family::Python if text.contains(':') => {
                for target in outside::definitions(code, text) {
                    self.add_dotted_name(site, target);
                }
                Vec::new()
            }
            Family::Python if text.contains('.') || (is_setting && is_whole) => {
                self.paths.by_dotted_name(&file.path, text)
            }
            Family::JavaScript if text.starts_with("./") || text.starts_with("../") => {
                self.paths.by_module_path(&file.path, file.family(), text)
            }
            _ => Vec::new(),
        };
        for module in modules {
            if is_whole {
                self.link_from_site(site, self.used(code[module].module), How::String);
            } else {
                // As in `python -m shop.cli`, or in the imports of generated code.
                self.link_from_site(site, self.loaded(module), How::String);
                self.link_hub_from_site(site, Hub::Main(module), How::String);
            }
        }
    }

    /// `jest.mock("./clock")` puts `__mocks__/clock.js` in the place of that module.
    pub fn add_mock(&mut self, site: Site, module: &str) {
        let code = self.code;
        if code.file_of(site.source).family() != Family::JavaScript {
            return;
        }
        let name = path::file_name(module).trim_start_matches("node:");
        let namesakes = self.paths.named(name).chain(self.paths.named(module_path(name)));
        let is_package_mock = |&file: &FileId| {
            let mut folders = path::ancestors(&code[file].path);
            let package = folders.find(|folder| self.has_manifest(folder, "package.json"));
            code[file].path.contains("__mocks__/")
                && path::is_within(&code.file_of(site.source).path, package.unwrap_or(""))
        };
        let mocks: Vec<FileId> = namesakes.filter(is_package_mock).collect();
        for mock in mocks {
            self.link_from_site(site, self.used(code[mock].module), How::String);
        }
    }

    /// Adds the lookups of members and subclasses, and gives those of modules.
    fn add_lookups(&mut self) -> Result<Vec<ComputedImport>> {
        let code = self.code;
        let mut imports = Vec::new();
        let columns = ["source", "timing", "line", "kind", "holder", "pattern"];
        self.project.blocks.scan("lookup", columns, |row| {
            let [source, timing, line, kind, holder, pattern] = row;
            let Some(site) = self.site_of_row(source, timing, line) else { return };
            let family = code.file_of(site.source).family();
            let holder = code.at(holder);
            let pattern = pattern.text().to_owned();
            let hub = match kind.text() {
                "member" => Hub::Computed { family, holder, pattern },
                "subclass" => Hub::Subclasses(family, holder),
                _ => return imports.push(ComputedImport { site, pattern }),
            };
            self.link_hub_from_site(site, hub, How::Computed);
        })?;
        Ok(imports)
    }

    /// The files that an import of a computed name may load, besides those that a string spells out.
    fn imported_by(&self, importer: &File, pattern: &str, hints: &[String]) -> Vec<FileId> {
        let is_relative = pattern.starts_with('.');
        let pattern = match importer.family() {
            Family::JavaScript => pattern.trim_start_matches(['.', '/']).to_owned(),
            _ => pattern.trim_start_matches('.').replace('.', "/"),
        };
        let fitting = if pattern.contains(char::is_alphanumeric) {
            self.modules_fitting(importer.family(), &pattern, is_relative)
        } else {
            self.modules_near(importer, hints)
        };
        let is_program = |file: FileId| path::stem(&self.code[file].path) == "__main__";
        fitting.into_iter().filter(|&file| !is_program(file) && !self.suite.loads(file)).collect()
    }

    /// The modules whose paths end as a name that is partly spelled out.
    fn modules_fitting(&self, family: Family, pattern: &str, is_relative: bool) -> Vec<FileId> {
        let mut endings = vec![format!("*/{pattern}")];
        // `require.context` takes a folder.
        if is_relative && !pattern.contains('*') {
            endings.push(format!("*/{pattern}/*"));
        }
        // Nearly all paths lack this, and it is found much faster than a pattern is fitted.
        let longest = pattern.split(['*', '/']).max_by_key(|piece| piece.len());
        let longest = Finder::new(longest.unwrap_or_default());
        let is_fitting = |&file: &FileId| {
            let path = &self.code[file].path;
            if longest.find(path.as_bytes()).is_none() {
                return false;
            }
            let spellings = [format!("/{}", module_path(path)), format!("/{path}")];
            endings.iter().any(|end| spellings.iter().any(|whole| fits(end, whole)))
        };
        self.code.files_in(family).filter(is_fitting).collect()
    }

    /// The modules that a wholly computed name may mean: those that nothing imports, and those in a
    /// folder that a hint names. Outside the importer's package, a module must be both.
    fn modules_near(&self, importer: &File, hints: &[String]) -> Vec<FileId> {
        let code = self.code;
        let home = self.top_package(importer);
        let at_home = code.range_under(home);
        let is_hinted = |file: &File| {
            let module = module_path(&file.path);
            let mut folders = path::folder(module).strip_prefix(home).unwrap_or(module).split('/');
            folders.any(|folder| hints.iter().any(|hint| hint == folder))
        };
        let may_load = |file: &FileId| {
            let other = &code[*file];
            let is_unimported = !other.is_imported && other.runtime().imports_run;
            if at_home.contains(file) && (importer.is_test || !other.is_test) {
                is_unimported || is_hinted(other)
            } else {
                is_unimported && !other.is_test && is_hinted(other)
            }
        };
        code.files_in(importer.family()).filter(may_load).collect()
    }

    /// The outermost Python package around a file, or else its folder.
    fn top_package<'f>(&self, file: &'f File) -> &'f str {
        let is_package = |folder: &&str| self.code.is_python_package(folder);
        path::ancestors(&file.path)
            .take_while(is_package)
            .last()
            .unwrap_or(path::folder(&file.path))
    }
}
