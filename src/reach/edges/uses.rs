//! The edges of references, and what calls have in common with them.

use rustc_hash::FxHashMap;

use super::{Builder, Notes, Site};
use crate::error::Result;
use crate::extract::facts::{Kind, Timing};
use crate::reach::code::{FileId, SymbolId};
use crate::reach::graph::{How, Hub, Node};
use crate::store::{Blocks, Cell};

/// Receivers that are an instance of the class around them, or of a subclass.
pub const OWN_RECEIVERS: [&str; 6] = ["self", "cls", "this", "super", "super()", "$this"];

/// A call or a reference, as far as they are alike.
pub struct Use<'r> {
    pub site: Site,
    pub name: &'r str,
    pub receiver: Option<&'r str>,
    /// The variable, class or module that the receiver names.
    pub receiver_target: Option<SymbolId>,
}

/// A top-level statement `receiver.name = value`.
struct Assignment {
    name: String,
    receiver: String,
    /// The same file defines a method of that name on that receiver.
    is_method: bool,
    /// The field that it initialises, as `Engine.parser = Parser` does, if it calls nothing.
    field: Option<SymbolId>,
}

impl Assignment {
    /// `app.run = wrap(app.run)` is a decorator by other means, and runs nothing.
    fn rewraps(&self, receiver: &str, name: &str) -> bool {
        self.is_method && self.name == name && self.receiver == receiver
    }
}

pub fn grouped(pairs: Vec<(SymbolId, SymbolId)>) -> FxHashMap<SymbolId, Vec<SymbolId>> {
    let mut groups: FxHashMap<SymbolId, Vec<SymbolId>> = FxHashMap::default();
    for (key, value) in pairs {
        groups.entry(key).or_default().push(value);
    }
    groups
}

impl Builder<'_> {
    pub fn add_resolved(&mut self, found: &Use, target: SymbolId, how: How, is_dynamic: bool) {
        let code = self.code;
        self.link_from_site(found.site, self.used(target), how);
        self.notes.names_in_use.insert(code[target].name_id);
        if code[target].is_type()
            || (!code[target].decorators.is_empty() && !code[found.site.source].is_test)
        {
            self.notes.mentioned.insert(target);
        }
        if is_dynamic && self.tables.overriders.contains_key(&target) {
            self.link_hub_from_site(found.site, Hub::Overrides(target), How::Dispatch);
        }
        if let Some(class) = code.class_of(target)
            && code[target].kind != Kind::Constructor
        {
            self.add_lookalikes(found, class, target);
        }
    }

    /// Where typing is structural, the type that was inferred does not bind the object that turns up
    /// at run time. So other members of the same name may be meant.
    fn add_lookalikes(&mut self, found: &Use, class: SymbolId, target: SymbolId) {
        let code = self.code;
        let file = code.file_of(target);
        let is_structural = file.runtime().duck_typed
            || (file.rules.is_go() && code[class].kind == Kind::Interface);
        let is_on_instance =
            found.receiver_target.is_none_or(|named| code[named].kind.is_variable());
        let name = code[target].name_id;
        if !is_structural || code[name].symbols.len() == 1 {
            return;
        }
        if found.receiver.is_some_and(|receiver| OWN_RECEIVERS.contains(&receiver)) {
            if let Some(&root) = self.tables.hierarchy_roots.get(&class) {
                self.link_hub_from_site(found.site, Hub::Related(root, name), How::Name);
            }
        } else if is_on_instance {
            self.link_hub_from_site(found.site, Hub::Member(name), How::Name);
        }
    }

    pub fn add_unknown_member(&mut self, found: &Use) {
        let code = self.code;
        let file = code.file_of(found.site.source);
        let Some(name) = code.name(file, found.name) else { return };
        self.link_hub_from_site(found.site, Hub::Member(name), How::Name);
        // Where a path is written like a member, its start may be a module that was not found.
        let is_on_module =
            found.receiver_target.is_some_and(|named| code[named].kind == Kind::Module);
        if is_on_module || !file.runtime().reflects {
            self.link_hub_from_site(found.site, Hub::Global(name), How::Name);
        }
    }

    #[tracing::instrument(level = "debug", skip_all)]
    pub fn add_references(&mut self) -> Result<()> {
        self.in_parallel(Self::add_references_in)
    }

    fn add_references_in(&mut self, blocks: &Blocks, of_calls: &Notes) -> Result<()> {
        let code = self.code;
        let assigned = self.assigned_members(blocks, of_calls)?;
        let columns = [
            "source",
            "target",
            "timing",
            "line",
            "name",
            "receiver",
            "receiver_target",
            "kind",
            "certainty",
        ];
        blocks.scan("reference", columns, |row| {
            let [source, target, timing, line, name, receiver, holder, kind, certainty] = row;
            let Some(source) = code.at(source) else { return };
            let line = line.number() as u32;
            let timing = match Timing::parse(timing.text()) {
                // The uses of an alias do not resolve if it does not.
                Timing::Alias if certainty.text() == "unresolved" => Timing::Direct,
                timing => timing,
            };
            let assignment = assigned.get(&(source, line)).filter(|_| timing != Timing::Main);
            if assignment.is_some_and(|assignment| assignment.rewraps(receiver.text(), name.text()))
            {
                return;
            }
            let field = assignment.and_then(|assignment| assignment.field);
            let Some(site) = self.site(field.unwrap_or(source), timing, line) else { return };
            let reference = Use {
                site: Site { source, ..site },
                name: name.text(),
                receiver: receiver.as_text(),
                receiver_target: code.at(holder),
            };
            if target == Cell::Null {
                self.add_boot(site, [reference.name, receiver.text()]);
            }
            let target = code.at(target);
            if let Some(target) = target {
                self.add_part_of_type(site, source, target);
            }
            match (target, kind.text()) {
                (Some(target), "type") => self.add_type_use(site, target),
                (Some(target), "string") => self.add_dotted_name(site, target),
                (Some(class), "catch") => self.link_from_site(site, Node::named(class), How::Read),
                (Some(target), _) => self.add_read(&reference, target),
                (None, "type" | "string") => {}
                (None, kind) => self.add_unresolved_read(&reference, kind == "write"),
            }
        })
    }

    /// The top-level lines that assign to a member, by module and line.
    fn assigned_members(
        &self,
        blocks: &Blocks,
        of_calls: &Notes,
    ) -> Result<FxHashMap<(SymbolId, u32), Assignment>> {
        let code = self.code;
        let mut assigned = FxHashMap::default();
        let is_write = |kind: Cell| kind.text() == "write";
        let columns = ["source", "target", "timing", "line", "name", "receiver"];
        blocks.scan_where("reference", "kind", is_write, columns, |row| {
            let [source, target, timing, line, name, receiver] = row;
            let is_top_level =
                |&source: &SymbolId| code.is_file(source) && timing.text() == "direct";
            let Some(module) = code.at(source).filter(is_top_level) else { return };
            let Some(receiver) = receiver.as_text() else { return };
            let key = (module, line.number() as u32);
            let calls_nothing = !of_calls.lines_with_calls.contains(&key);
            let assignment = Assignment {
                name: name.text().to_owned(),
                receiver: receiver.to_owned(),
                is_method: self.defines_method(code[module].file, receiver, name.text()),
                field: code.at(target).filter(|&it| code[it].kind == Kind::Field && calls_nothing),
            };
            assigned.insert(key, assignment);
        })?;
        Ok(assigned)
    }

    fn defines_method(&self, file: FileId, receiver: &str, name: &str) -> bool {
        let code = self.code;
        let Some(name_id) = code.name(&code[file], name) else { return false };
        let qualified = format!("{receiver}.{name}");
        let mut namesakes = code.named_in(file, name_id).iter().map(|&symbol| &code[symbol]);
        namesakes.any(|it| it.is_function() && *it.qualified == *qualified)
    }

    fn add_unresolved_read(&mut self, reference: &Use, is_write: bool) {
        let code = self.code;
        let source = reference.site.source;
        let file = code.file_of(source);
        if is_write {
            self.notes.writers.insert(source);
        }
        if file.runtime().duck_typed {
            self.add_unknown_member(reference);
        } else if let Some(name) = code.name(file, reference.name) {
            self.link_hub_from_site(reference.site, Hub::Member(name), How::Name);
        }
    }

    fn add_read(&mut self, reference: &Use, target: SymbolId) {
        let code = self.code;
        let source = reference.site.source;
        // A decorator that returns its wrapper does not run it.
        if code[source].only_wraps && code[target].parent == Some(source) {
            let site = Site { node: self.used(source), ..reference.site };
            return self.link_from_site(site, self.used(target), How::Read);
        }
        if self.tables.url_tables.contains(&code[source].file)
            && !code[source].is_function()
            && code.is_top_level(target)
            && (code[target].is_function() || code[target].is_type())
        {
            return self.add_view(reference.site, target);
        }
        self.add_resolved(reference, target, How::Read, true);
        // Without arguments, nothing tells which overload is meant.
        if code[target].is_function() && code.file_of(target).rules.overloads {
            let name = code[target].name_id;
            let hub = if code.is_top_level(target) { Hub::Global(name) } else { Hub::Member(name) };
            self.link_hub_from_site(reference.site, hub, How::Name);
        }
        let is_metaclass = |base: &str| base == "type" || base.ends_with("Meta");
        if code[source].is_type() && code.external_lineage(target).any(is_metaclass) {
            self.notes.metaclassed.push(source);
        }
    }

    /// The code that is given a class by its dotted name is likely a framework's.
    pub fn add_dotted_name(&mut self, site: Site, target: SymbolId) {
        self.link_from_site(site, self.used(target), How::String);
        if self.code[target].is_type() {
            self.link_hub_from_site(site, Hub::Exposed(target), How::Library);
        }
    }

    /// Code that only names an alias or an interface needs all that its declaration names.
    fn add_part_of_type(&mut self, site: Site, source: SymbolId, target: SymbolId) {
        let code = self.code;
        let is_declaration =
            |&it: &SymbolId| matches!(code[it].kind, Kind::Alias | Kind::Interface);
        let mut around = [Some(source), code[source].parent].into_iter().flatten();
        if let Some(declaration) = around.find(is_declaration)
            && code.file_of(source).runtime().duck_typed
        {
            let site = Site { node: Node::named(declaration), source, ..site };
            self.link_from_site(site, Node::named(target), How::Read);
        }
    }

    fn add_type_use(&mut self, site: Site, target: SymbolId) {
        let code = self.code;
        let source = site.source;
        let file = code.file_of(source);
        // The header of a Rust `impl` makes no value.
        if file.rules.is_rust() && code[source].kind == Kind::Module {
            return;
        }
        let is_class = code[source].is_type();
        let site = if is_class { Site { node: self.used(source), ..site } } else { site };
        let makes_instance = !file.runtime().duck_typed
            || (is_class && !code[target].is_type())
            || code[source].kind == Kind::Alias;
        let node = if makes_instance { self.used(target) } else { Node::named(target) };
        self.link_from_site(site, node, How::Read);
        // A framework builds, and reads, the types in the signatures and fields that it is given.
        let is_registered =
            |symbol: SymbolId| !code[symbol].is_test && code[symbol].is_registered();
        let is_injected = code[source].kind == Kind::Constructor
            && code.class_of(source).is_some_and(is_registered);
        if file.runtime().reflects && (is_registered(source) || is_injected) {
            self.link_from_site(site, self.used(target), How::Read);
        }
        if file.runtime().reflects && is_class && !code[source].bases.contains(&target) {
            for hub in [Hub::Inherited(source), Hub::Exposed(source)] {
                let from = self.hubs.node(hub);
                self.link_if(from, self.used(target), How::Library, Some(site.node));
            }
        }
    }
}
