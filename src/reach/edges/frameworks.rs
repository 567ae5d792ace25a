//! The edges to what a framework finds by itself: by a decorator, by a base, or by a scan.

use rustc_hash::FxHashSet;

use super::{Builder, Site};
use crate::error::Result;
use crate::lang::Family;
use crate::reach::code::{Code, Decorator, File, FileId, Import, Imported, SymbolId};
use crate::reach::graph::{Edge, How, Hub, Node};

/// The files that map the URLs of a Django application to its views.
pub fn url_tables(code: &Code) -> FxHashSet<FileId> {
    let files = code.symbols_named("urlpatterns").map(|table| code[table].file);
    files.filter(|&file| code[file].imports_django()).collect()
}

impl Builder<'_> {
    #[tracing::instrument(level = "debug", skip_all)]
    pub fn add_frameworks(&mut self) -> Result<()> {
        let code = self.code;
        for symbol in code.symbol_ids().filter(|&symbol| code[symbol].is_registered()) {
            self.add_decorated(symbol);
        }
        self.add_discovered_classes();
        for file in code.file_ids() {
            self.project.cancel.check()?;
            if code[file].runtime().scans_classes && !code[file].is_test {
                self.add_scanned(file);
            }
            if self.boots(&code[file]) {
                self.link_hub(self.loaded(file), Hub::Container(code[file].family()), How::Program);
            }
        }
        Ok(())
    }

    /// An application that starts runs its top-level code, and gets the classes that fit a role.
    fn add_scanned(&mut self, id: FileId) {
        let code = self.code;
        let file = &code[id];
        let container = self.hubs.node(Hub::Container(file.family()));
        if self.notes.calling.contains(&file.module) {
            self.link(container, self.loaded(id), How::Program);
        }
        for &class in file.symbols.iter().filter(|&&symbol| code[symbol].is_type()) {
            let definition = &code[class];
            if code.has_calling_base(class)
                || definition.children.iter().any(|&member| code[member].is_registered())
                || (!definition.bases.is_empty() && !self.notes.mentioned.contains(&class))
            {
                self.link(container, self.used(class), How::Library);
                self.link_hub(container, Hub::Exposed(class), How::Library);
            }
        }
    }

    /// Whether a file starts the application by an import or a base.
    fn boots(&self, file: &File) -> bool {
        let code = self.code;
        let modules = file.imports.iter().map(|import| &import.module);
        let bases = file.symbols.iter().flat_map(|&symbol| &code[symbol].external_bases);
        modules.chain(bases).any(|name| file.runtime().booting_names.has(name))
    }

    /// A use of a library's name, or of a member of that, may start the application too.
    pub fn add_boot(&mut self, site: Site, names: [&str; 2]) {
        let file = self.code.file_of(site.source);
        let is_needed = file.family() != Family::Python || !self.tables.url_tables.is_empty();
        if is_needed && names.iter().any(|name| file.runtime().booting_names.has(name)) {
            self.link_hub_from_site(site, Hub::Container(file.family()), How::Program);
        }
    }

    /// To load Django's table of URLs runs no view. That takes a request.
    pub fn add_view(&mut self, site: Site, view: SymbolId) {
        let guard = Some(self.hubs.node(Hub::Container(Family::Python)));
        let to = self.used(view);
        self.edges.push(Edge { from: site.node, to, guard, how: How::Read, line: site.line });
        self.notes.views.insert(view);
        if self.code[view].is_type() {
            self.notes.mentioned.insert(view);
            self.link_from_site(site, Node::named(view), How::Read);
        }
    }

    fn add_decorated(&mut self, symbol: SymbolId) {
        let code = self.code;
        if self.suite.is_case(symbol) {
            return;
        }
        let definition = &code[symbol];
        let file = code.file_of(symbol);
        let holder = match definition.parent.filter(|_| !code.is_top_level(symbol)) {
            Some(parent) => self.used(parent),
            None if file.runtime().reflects && !file.runtime().imports_run => {
                self.hubs.node(Hub::Container(file.family()))
            }
            // A derive in Rust, or an attribute in C, makes no instance.
            None if definition.is_type() && !file.runtime().duck_typed => return,
            None if self.notes.views.contains(&symbol) || self.is_held_by_name(symbol) => return,
            None => self.loaded(definition.file),
        };
        self.link(holder, self.used(symbol), How::Decorator);
        if !definition.is_type() || !file.runtime().reflects {
            return;
        }
        if definition.is_test && !file.runtime().imports_run {
            self.link_hub(self.used(symbol), Hub::Container(file.family()), How::Decorator);
        } else if !definition.is_test {
            self.link_hub(self.used(symbol), Hub::Exposed(symbol), How::Library);
        }
    }

    /// Whether a library's decorator only wraps a function, as `click.command` does. That the product
    /// goes on to use the function by its name is the sign of it.
    fn is_held_by_name(&self, symbol: SymbolId) -> bool {
        let code = self.code;
        let file = code.file_of(symbol);
        let is_wrapper = |decorator: &Decorator| {
            let head = decorator.name.split('.').next().unwrap_or_default();
            let is_library =
                |import: &Import| import.module == head && import.target == Imported::Unknown;
            !decorator.registers
                || (file.imports.iter().any(is_library)
                    && !file.runtime().registering_decorators.has(decorator.last_name()))
        };
        code[symbol].is_function()
            && self.notes.mentioned.contains(&symbol)
            && code[symbol].decorators.iter().all(is_wrapper)
    }

    /// A metaclass, or a base that lists its subclasses, gets a class as soon as it is defined.
    fn add_discovered_classes(&mut self) {
        let code = self.code;
        let mut registries = std::mem::take(&mut self.notes.metaclassed);
        let mut found = Vec::new();
        for class in code.symbol_ids().filter(|&class| code[class].is_type()) {
            let runtime = code.file_of(class).runtime();
            let is_hook = |&member: &SymbolId| {
                matches!(&*code[member].name, "__init_subclass__" | "inherited")
            };
            if code[class].children.iter().any(is_hook)
                || code[class].external_bases.iter().any(|base| runtime.registering_bases.has(base))
            {
                registries.push(class);
            }
            // Only its base's library can have a use for a class that no code mentions.
            let is_unmentioned =
                !self.notes.mentioned.contains(&class) && code[class].subtypes.is_empty();
            if is_unmentioned
                && runtime.class_bodies_run
                && !code[class].is_test
                && code.has_calling_base(class)
            {
                found.push(class);
            }
        }
        found.extend(code.descent(&registries));
        for class in found {
            if self.runs_at_load(class) {
                self.link(self.loaded(code[class].file), self.used(class), How::Library);
            }
        }
    }
}
