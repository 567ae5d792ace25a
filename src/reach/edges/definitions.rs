//! The edges that a definition has by what it is and where it stands.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Builder;
use super::uses::grouped;
use crate::error::Result;
use crate::extract::facts::{Kind, Timing};
use crate::lang::Family;
use crate::reach::code::{Code, SymbolId};
use crate::reach::graph::{How, Hub, Node};
use crate::reach::outside::UseKind;
use crate::source::path;
use crate::store::Cell;

/// For each type with a base or a subtype, the first of all that inheritance connects it to.
pub fn hierarchy_roots(code: &Code) -> FxHashMap<SymbolId, SymbolId> {
    let mut hierarchy_roots = FxHashMap::default();
    let mut pending = Vec::new();
    for first in code.symbol_ids() {
        pending.push(first);
        while let Some(class) = pending.pop() {
            let relatives = code[class].bases.iter().chain(&code[class].subtypes);
            if relatives.clone().next().is_some() && !hierarchy_roots.contains_key(&class) {
                hierarchy_roots.insert(class, first);
                pending.extend(relatives);
            }
        }
    }
    hierarchy_roots
}

impl Builder<'_> {
    #[tracing::instrument(level = "debug", skip_all)]
    pub fn add_definitions(&mut self) -> Result<()> {
        let code = self.code;
        let columns = ["class", "method"];
        let not_called_back =
            grouped(code.pairs(self.project.blocks, "not_called_back", columns)?);
        for symbol in code.symbol_ids().filter(|&symbol| !code.is_file(symbol)) {
            self.project.cancel.check_at(symbol.0 as usize)?;
            self.link(self.used(symbol), Node::named(symbol), How::Part);
            self.link(Node::named(symbol), self.loaded(code[symbol].file), How::Load);
            match code.class_of(symbol) {
                Some(class) => self.add_member(class, symbol),
                None if code.is_top_level(symbol) => self.add_top_level(symbol),
                None => self.add_local(symbol),
            }
            if code[symbol].is_type() {
                self.add_type(symbol, not_called_back.get(&symbol));
            }
            if code[symbol].kind.is_variable() && self.notes.calling.contains(&symbol) {
                self.link(Node::named(symbol), self.used(symbol), How::Part);
            }
            for decorator in code[symbol].decorators.iter().filter_map(|decorator| decorator.target)
            {
                if code[decorator].only_wraps {
                    self.link(self.used(symbol), self.used(decorator), How::Call);
                }
            }
        }
        self.add_twins();
        self.add_outside_uses();
        Ok(())
    }

    /// Of the methods that are added to a type from outside it.
    pub fn add_extensions(&mut self) -> Result<()> {
        self.add_implemented_traits()?;
        self.read_extension_methods()
    }

    fn add_member(&mut self, class: SymbolId, member: SymbolId) {
        let code = self.code;
        let definition = &code[member];
        let runtime = code.file_of(member).runtime();
        let is_implicit = definition.kind == Kind::Constructor
            || is_operator(&definition.name)
            || runtime.implicit_methods.has(&definition.name)
            || (runtime.collection_methods.has(&definition.name)
                && code.external_lineage(class).next().is_some());
        if is_implicit {
            self.link(self.used(class), self.used(member), How::Implicit);
        }
        if !definition.is_type() && !definition.external_bases.is_empty() {
            self.link(self.used(class), self.used(member), How::Library);
        }
        // An annotation alone can lead to a method. Where code is seen to make the instances, it is
        // that code which makes the class live.
        let is_seen_made = runtime.duck_typed && self.notes.mentioned.contains(&class);
        if (definition.is_function() && !is_seen_made) || definition.kind == Kind::Variant {
            self.link(self.used(member), self.used(class), How::Part);
        } else {
            self.link(Node::named(member), Node::named(class), How::Part);
        }
        // To read a trait's constant is to read that of some `impl`.
        if code[class].kind == Kind::Interface && code.is_associated_constant(member) {
            self.link_hub(self.used(member), Hub::Member(definition.name_id), How::Name);
        }
        if definition.kind == Kind::Variant {
            self.link(self.used(class), self.used(member), How::Part);
        }
        if definition.kind.is_variable() {
            self.link(Node::named(class), Node::named(member), How::Part);
            if self.notes.calling.contains(&member) && self.runs_at_load(class) {
                self.link(self.loaded(definition.file), Node::named(member), How::Load);
            }
        }
    }

    fn add_top_level(&mut self, symbol: SymbolId) {
        let definition = &self.code[symbol];
        let runtime = self.code.file_of(symbol).runtime();
        let loaded = self.loaded(definition.file);
        let is_initialised = definition.kind.is_variable()
            && self.notes.calling.contains(&symbol)
            && (runtime.imports_run || runtime.reflects);
        // An `#if` tests a macro without a reference, and a namespace's code is its file's.
        let is_header =
            definition.kind == Kind::Macro && self.code.file_of(symbol).rules.is_c_or_cpp();
        if is_initialised || is_header || (definition.kind == Kind::Module && !definition.is_test) {
            self.link(loaded, Node::named(symbol), How::Load);
        }
        if definition.is_function()
            && (is_operator(&definition.name) || runtime.implicit_functions.has(&definition.name))
        {
            self.link(loaded, self.used(symbol), How::Implicit);
        }
        // Rust's `impl Display for Vec<T>` belongs to no type of the project's.
        if definition.is_function() && !definition.external_bases.is_empty() {
            self.link(loaded, self.used(symbol), How::Library);
        }
    }

    fn add_local(&mut self, symbol: SymbolId) {
        if let Some(parent) = self.code[symbol].parent {
            self.link(self.used(parent), self.used(symbol), How::Inline);
            if self.code[symbol].only_wraps {
                self.link(Node::named(parent), Node::named(symbol), How::Inline);
            }
        }
    }

    fn add_type(&mut self, class: SymbolId, not_called_back: Option<&Vec<SymbolId>>) {
        let code = self.code;
        for &base in &code[class].bases {
            self.link(Node::named(class), Node::named(base), How::Read);
            self.link(self.used(class), self.used(base), How::Read);
        }
        if !code.has_calling_base(class) {
            return;
        }
        // What a decorator is handed, it may call by any name.
        let is_plain = || code.lineage(&[class]).iter().all(|&it| !self.is_decorated(it));
        match not_called_back.filter(|_| is_plain()) {
            Some(methods) => self.add_called_back(class, &methods.iter().copied().collect()),
            None => self.link_hub(self.used(class), Hub::Inherited(class), How::Library),
        }
    }

    /// The members of a class and its ancestors, but for those that its library is known not to call.
    fn add_called_back(&mut self, class: SymbolId, not_called_back: &FxHashSet<SymbolId>) {
        let code = self.code;
        let hub = self.hubs.node(Hub::CalledBack(class));
        self.link(self.used(class), hub, How::Library);
        for &member in code.lineage(&[class]).iter().flat_map(|&it| &code[it].children) {
            if !not_called_back.contains(&member) || self.is_decorated(member) {
                self.link_inherited(hub, member);
            }
        }
    }

    fn is_decorated(&self, symbol: SymbolId) -> bool {
        let inert = &self.code.file_of(symbol).runtime().inert_decorators;
        self.code[symbol].decorators.iter().any(|decorator| !inert.has(decorator.last_name()))
    }

    /// Joins the definitions of which only the build or a condition picks one, and the variables
    /// of one declaration.
    fn add_twins(&mut self) {
        let code = self.code;
        let mut groups = groups_by(code, |symbol| place_and_name(code, symbol));
        groups.extend(groups_by(code, |symbol| {
            let parent = code[symbol].parent.filter(|_| code[symbol].kind.is_variable())?;
            Some((parent, code[symbol].start_line))
        }));
        groups.sort_unstable();
        for group in groups {
            for (&twin, &next) in group.iter().zip(group.iter().cycle().skip(1)) {
                self.link(self.used(twin), self.used(next), How::Read);
            }
        }
    }

    fn add_outside_uses(&mut self) {
        let code = self.code;
        for found in &self.outside.uses {
            let symbol = found.symbol;
            let (hub, how) = match (found.kind, code.class_of(symbol)) {
                (UseKind::Template, Some(class)) if !self.suite.is_case(symbol) => {
                    self.link(self.used(class), self.used(symbol), How::Template);
                    continue;
                }
                (UseKind::Config | UseKind::Migration, _) => {
                    (Hub::Wiring(Some(code.file_of(symbol).family())), How::Config)
                }
                (UseKind::Script, _) => (Hub::Programs, How::Program),
                (UseKind::Plugin, _) => {
                    let all = self.hubs.node(Hub::Plugins(None));
                    self.link_hub(all, Hub::Plugins(found.key.clone()), How::Config);
                    (Hub::Plugins(found.key.clone()), How::Config)
                }
                _ => continue,
            };
            let from = self.hubs.node(hub);
            self.link(from, self.used(symbol), how);
            if code[symbol].is_type() {
                self.link_hub(from, Hub::Exposed(symbol), How::Library);
            }
        }
    }

    pub fn add_inline(&mut self) -> Result<()> {
        for (symbol, holder) in
            self.code.pairs(self.project.blocks, "inline", ["symbol", "holder"])?
        {
            let definition = &self.code[symbol];
            let callee = self.notes.top_level_callees.get(&(holder, definition.line));
            let is_named_so = self.notes.top_level_strings.contains(&(
                holder,
                definition.line,
                definition.name_id,
            ));
            // In `defineGetter(req, "ip", function ip() {})` the function becomes a member.
            if is_named_so && callee.is_some_and(|callee| self.notes.definers.contains(callee)) {
                let members = self.hubs.node(Hub::Member(definition.name_id));
                let guard = self.loaded(definition.file);
                self.link_if(members, self.used(symbol), How::Name, Some(guard));
            } else if let Some(site) = self.site(holder, Timing::Lambda, definition.line) {
                self.link_from_site(site, self.used(symbol), How::Inline);
            }
        }
        Ok(())
    }

    /// A method that is added to a library's type has no class that would lead to its trait.
    fn add_implemented_traits(&mut self) -> Result<()> {
        let code = self.code;
        for (method, base) in code.pairs(self.project.blocks, "overrides", ["method", "base"])? {
            if let Some(interface) = code.class_of(base)
                && code.class_of(method).is_none()
            {
                self.link(self.used(method), self.used(interface), How::Read);
            }
        }
        Ok(())
    }

    fn read_extension_methods(&mut self) -> Result<()> {
        let code = self.code;
        if code.files_in(Family::CSharp).next().is_none() {
            return Ok(());
        }
        let is_receiver = |kind: Cell| kind.text() == "receiver";
        self.project.blocks.scan_where("parameter", "kind", is_receiver, ["symbol"], |[method]| {
            let method = code.at(method).filter(|&at| code.file_of(at).family() == Family::CSharp);
            self.notes.extension_methods.extend(method);
        })
    }
}

/// The groups of several symbols that have one key.
fn groups_by<K: Hash + Eq>(code: &Code, key: impl Fn(SymbolId) -> Option<K>) -> Vec<Vec<SymbolId>> {
    let mut firsts = FxHashMap::default();
    let mut groups: FxHashMap<SymbolId, Vec<SymbolId>> = FxHashMap::default();
    for symbol in code.symbol_ids() {
        let Some(key) = key(symbol) else { continue };
        let first = *firsts.entry(key).or_insert(symbol);
        if first != symbol {
            groups.entry(first).or_insert_with(|| vec![first]).push(symbol);
        }
    }
    groups.into_values().collect()
}

/// Where another definition of the same qualified name would be its twin, and that name.
fn place_and_name(code: &Code, symbol: SymbolId) -> Option<(&str, &str)> {
    let definition = &code[symbol];
    let file = code.file_of(symbol);
    let place = match file.language.name {
        "go" => path::folder(&file.path),
        "c" if definition.exported && definition.is_function() => "/",
        // What is compiled from TypeScript may lie beside its source, and be imported in its place.
        "javascript" | "typescript" => path::without_extension(&file.path),
        _ if file.rules.overloads && definition.is_function() => return None,
        _ => &file.path,
    };
    let may_have_twin = definition.kind != Kind::Module
        && code[definition.name_id].symbols.len() > 1
        && !is_main(&definition.name);
    may_have_twin.then_some((place, &definition.qualified))
}

fn is_operator(name: &str) -> bool {
    !name.contains(char::is_alphanumeric) && !name.contains(['_', '$'])
}

pub fn is_main(name: &str) -> bool {
    name.eq_ignore_ascii_case("main")
}
