//! The edges that leave the hubs. Most are guarded: a member counts only while its class is live.

use rustc_hash::FxHashMap;

use super::Builder;
use super::uses::grouped;
use crate::error::Result;
use crate::extract::facts::Kind;
use crate::lang::{Family, fits};
use crate::reach::code::{Code, NameId, SymbolId};
use crate::reach::graph::{How, Hub, Node};

/// The lists that many hubs choose from, each made when the first needs it.
#[derive(Default)]
struct Members {
    /// By name, and then by the root of their class's hierarchy.
    related: FxHashMap<NameId, FxHashMap<SymbolId, Vec<SymbolId>>>,
    by_family: FxHashMap<Family, Vec<SymbolId>>,
}

fn members_in(code: &Code, family: Family) -> Vec<SymbolId> {
    let symbols = code.files_in(family).flat_map(|file| code[file].symbols.iter().copied());
    symbols.filter(|&it| code.class_of(it).is_some() || code[it].kind == Kind::Method).collect()
}

impl Builder<'_> {
    /// Expanding one hub may add others.
    #[tracing::instrument(level = "debug", skip_all)]
    pub fn expand_hubs(&mut self) -> Result<()> {
        let mut members = Members::default();
        let mut position = 0;
        while let Some((node, hub)) = self.hubs.nth(position) {
            self.project.cancel.check()?;
            self.expand(node, hub, &mut members);
            position += 1;
        }
        Ok(())
    }

    fn expand(&mut self, node: Node, hub: Hub, members: &mut Members) {
        match hub {
            Hub::Member(name) => self.link_members(node, name, How::Name),
            Hub::Related(root, name) => {
                let related =
                    members.related.entry(name).or_insert_with(|| self.by_hierarchy(name));
                for &member in related.get(&root).into_iter().flatten() {
                    self.link_member(node, member, How::Name);
                }
            }
            Hub::Global(name) => {
                for symbol in self.top_level(name) {
                    self.link(node, self.used(symbol), How::Name);
                }
            }
            Hub::Extensions(name) => {
                for &function in &self.code[name].symbols {
                    if self.is_extension(function) {
                        self.link_member(node, function, How::Name);
                    }
                }
            }
            Hub::Quoted(name) => self.link_members(node, name, How::String),
            Hub::QuotedGlobal(name) => {
                for symbol in self.top_level(name) {
                    self.link_quoted(node, symbol);
                }
            }
            Hub::Overrides(base) => {
                for &method in self.tables.overriders.get(&base).into_iter().flatten() {
                    self.link_member(node, method, How::Dispatch);
                }
            }
            Hub::Inherited(class) => self.expand_inherited(node, class),
            Hub::Exposed(class) => self.expand_exposed(node, class),
            Hub::Unnamed(class) => self.expand_unnamed(node, class),
            Hub::Computed { holder: Some(holder), pattern, .. } => {
                self.expand_computed(node, holder, &pattern);
            }
            Hub::Computed { family, holder: None, pattern } => {
                let all = members
                    .by_family
                    .entry(family)
                    .or_insert_with(|| members_in(self.code, family));
                self.expand_scan(node, all, &pattern);
            }
            Hub::Subclasses(family, base) => self.expand_subclasses(node, family, base),
            Hub::Package { family, folder, with_tests } => {
                self.expand_package(node, family, &folder, with_tests);
            }
            Hub::Component(file_name) => self.expand_component(node, &file_name),
            Hub::Sources(package) => self.expand_sources(node, &package),
            // These get their edges where their targets are found.
            Hub::Modules(_)
            | Hub::CalledBack(_)
            | Hub::Main(_)
            | Hub::Programs
            | Hub::Container(_)
            | Hub::Wiring(_)
            | Hub::Plugins(_)
            | Hub::Fixture(_)
            | Hub::AnyFixture
            | Hub::Route(_)
            | Hub::Routes(..)
            | Hub::Unrestricted(_)
            | Hub::Server(_)
            | Hub::Listening
            | Hub::Serving(_)
            | Hub::WhileServing(..)
            | Hub::Setup(_)
            | Hub::SharedSetup(_) => {}
        }
    }

    fn by_hierarchy(&self, name: NameId) -> FxHashMap<SymbolId, Vec<SymbolId>> {
        let root = |member| self.tables.hierarchy_roots.get(&self.code.class_of(member)?).copied();
        let namesakes = self.code[name].symbols.iter();
        grouped(namesakes.filter_map(|&member| Some((root(member)?, member))).collect())
    }

    fn top_level(&self, name: NameId) -> Vec<SymbolId> {
        let code = self.code;
        let symbols = code[name].symbols.iter().copied();
        let is_free =
            |symbol: SymbolId| code.is_top_level(symbol) && code[symbol].kind != Kind::Method;
        symbols.filter(|&symbol| is_free(symbol) && !self.suite.is_case(symbol)).collect()
    }

    /// In Kotlin the name of one is qualified by the type that it extends, and not by its holder.
    fn is_extension(&self, symbol: SymbolId) -> bool {
        let code = self.code;
        let extended = code[symbol].qualified.rsplit('.').nth(1);
        let holder = code[symbol].parent.map(|parent| &*code[parent].name);
        self.notes.extension_methods.contains(&symbol)
            || (code.file_of(symbol).runtime().extension_functions && extended != holder)
    }

    fn link_members(&mut self, node: Node, name: NameId, how: How) {
        let code = self.code;
        for &symbol in &code[name].symbols {
            let definition = &code[symbol];
            let file = code.file_of(symbol);
            // The exports of a CommonJS module are members of an object like any other.
            let is_offered = file.runtime().extension_functions
                || (file.language.name == "javascript" && definition.exported);
            if code.class_of(symbol).is_some()
                || definition.kind == Kind::Method
                || code.is_associated_constant(symbol)
                || (is_offered && code.is_top_level(symbol))
            {
                self.link_member(node, symbol, how);
            }
        }
        for &(file, symbol) in &code[name].exports {
            if code[file].language.name == "javascript" {
                self.link_if(node, self.used(symbol), how, Some(self.loaded(file)));
            }
        }
    }

    fn link_member(&mut self, node: Node, member: SymbolId, how: How) {
        if !self.suite.is_case(member) && self.code[member].kind != Kind::Constructor {
            self.link_if(node, self.used(member), how, self.holder(member));
        }
    }

    /// What must be live for an object with this member to exist.
    fn holder(&self, member: SymbolId) -> Option<Node> {
        let code = self.code;
        let file = code.file_of(member);
        let loaded = file.runtime().imports_run.then(|| self.loaded(code[member].file));
        match code[member].parent? {
            _ if self.notes.extension_methods.contains(&member) => None,
            // A Ruby class may be the standard library's, whose instances no code makes by name.
            _ if file.rules.is_ruby() => loaded,
            parent if code[parent].kind == Kind::Module => loaded,
            // A Rust trait may be implemented for a library's type.
            parent if code[parent].kind == Kind::Interface && file.rules.is_rust() => None,
            parent => Some(self.used(parent)),
        }
    }

    fn link_quoted(&mut self, node: Node, symbol: SymbolId) {
        let file = self.code.file_of(symbol);
        match file.family() {
            Family::Python | Family::JavaScript | Family::Bash => {
                let loaded = self.loaded(self.code[symbol].file);
                self.link_if(node, self.used(symbol), How::String, Some(loaded));
            }
            // These load a class when its name is first used.
            Family::Ruby | Family::Php => self.link(node, self.used(symbol), How::String),
            _ => {}
        }
    }

    fn expand_inherited(&mut self, node: Node, class: SymbolId) {
        let code = self.code;
        for &member in &code[class].children {
            self.link_inherited(node, member);
        }
        for &base in &code[class].bases {
            self.link_hub(node, Hub::Inherited(base), How::Library);
        }
    }

    pub fn link_inherited(&mut self, node: Node, member: SymbolId) {
        if self.suite.is_case(member) {
            return;
        }
        self.link(node, self.used(member), How::Library);
        // Such as Django's `Meta`, whose fields are settings.
        if self.code[member].is_type() {
            self.link_hub(node, Hub::Inherited(member), How::Library);
        }
    }

    fn expand_unnamed(&mut self, node: Node, class: SymbolId) {
        let code = self.code;
        for member in code.public_members(class) {
            let name = code[member].name_id;
            if !self.notes.names_in_use.contains(&name) && !self.hubs.has(&Hub::Member(name)) {
                self.link_member(node, member, How::Library);
            }
        }
    }

    fn expand_exposed(&mut self, node: Node, class: SymbolId) {
        let code = self.code;
        for ancestor in code.lineage(&[class]) {
            for member in code.public_members(ancestor) {
                self.link_member(node, member, How::Library);
                if code[member].is_type() {
                    self.link_hub(node, Hub::Exposed(member), How::Library);
                }
            }
        }
        for &subtype in &code[class].subtypes {
            self.link_hub(node, Hub::Exposed(subtype), How::Library);
        }
    }

    fn expand_computed(&mut self, node: Node, holder: SymbolId, pattern: &str) {
        let code = self.code;
        let is_fitting = |member: &&SymbolId| fits(pattern, &code[**member].name);
        if code[holder].kind == Kind::Module {
            let members = code[holder].children.iter().chain(&code.file_of(holder).exports);
            for &member in members.filter(is_fitting).filter(|&&it| !self.suite.is_case(it)) {
                self.link(node, self.used(member), How::Computed);
            }
            return;
        }
        let classes = code.lineage(&code.descent(&[holder])).into_iter();
        for &member in classes.flat_map(|class| &code[class].children).filter(is_fitting) {
            self.link_member(node, member, How::Computed);
        }
    }

    /// A scan of all members, as by `dir`, is taken to look for those that a decorator has marked.
    fn expand_scan(&mut self, node: Node, members: &[SymbolId], pattern: &str) {
        let is_spelled = pattern.contains(char::is_alphanumeric);
        for &member in members {
            if (is_spelled || self.is_marked(member)) && fits(pattern, &self.code[member].name) {
                self.link_member(node, member, How::Computed);
            }
        }
    }

    /// A decorator of the project's marks by setting an attribute. A library's may.
    fn is_marked(&self, member: SymbolId) -> bool {
        let code = self.code;
        let inert = &code.file_of(member).runtime().inert_decorators;
        code[member].decorators.iter().any(|decorator| match decorator.target {
            Some(marker) if code[marker].is_function() && !decorator.registers => {
                let mut functions = code[marker].children.iter().chain([&marker]);
                functions.any(|function| self.notes.writers.contains(function))
            }
            _ => !inert.has(decorator.last_name()),
        })
    }

    fn expand_subclasses(&mut self, node: Node, family: Family, base: Option<SymbolId>) {
        let code = self.code;
        let is_unmentioned = |&class: &SymbolId| {
            code.file_of(class).family() == family
                && !code[class].bases.is_empty()
                && !code[class].is_test
                && !self.notes.mentioned.contains(&class)
        };
        let classes = match base {
            Some(base) => code.descent(&[base]),
            None => code.symbol_ids().filter(is_unmentioned).collect(),
        };
        for class in classes {
            let loaded = self.loaded(code[class].file);
            let guard = code.file_of(class).runtime().imports_run.then_some(loaded);
            self.link_if(node, self.used(class), How::Computed, guard);
        }
    }
}
