//! The edges of calls and references.

use rustc_hash::FxHashMap;

use super::{Builder, Site};
use crate::error::Result;
use crate::extract::facts::{Kind, Timing};
use crate::lang::Family;
use crate::reach::code::SymbolId;
use crate::reach::graph::{How, Hub, Node};
use crate::store::Cell;

/// Receivers that are an instance of the class around them, or of a subclass.
const OWN_RECEIVERS: [&str; 6] = ["self", "cls", "this", "super", "super()", "$this"];

/// A call or a reference, as far as they are alike.
struct Use<'r> {
    site: Site,
    name: &'r str,
    receiver: Option<&'r str>,
    /// The variable, class or module that the receiver names.
    receiver_target: Option<SymbolId>,
}

fn optional(cell: Cell<'_>) -> Option<&str> {
    (cell != Cell::Null).then(|| cell.text())
}

fn grouped(pairs: Vec<(SymbolId, SymbolId)>) -> FxHashMap<SymbolId, Vec<SymbolId>> {
    let mut groups: FxHashMap<SymbolId, Vec<SymbolId>> = FxHashMap::default();
    for (key, value) in pairs {
        groups.entry(key).or_default().push(value);
    }
    groups
}

impl Builder<'_> {
    pub fn add_uses(&mut self) -> Result<()> {
        self.overriders =
            grouped(self.code.pairs(self.snapshot, "dispatches", ["base", "method"])?);
        self.add_calls()?;
        self.add_references()
    }

    fn add_calls(&mut self) -> Result<()> {
        let code = self.code;
        let constructors =
            grouped(code.pairs(self.snapshot, "constructs", ["class", "constructor"])?);
        let handed = self.classes_handed_to_libraries()?;
        let columns = [
            "site",
            "caller",
            "callee",
            "timing",
            "line",
            "name",
            "receiver",
            "receiver_target",
            "certainty",
            "dispatch",
            "external",
        ];
        self.snapshot.scan("call_site", &[], columns, |row| {
            let [
                id,
                caller,
                callee,
                timing,
                line,
                name,
                receiver,
                holder,
                certainty,
                dispatch,
                external,
            ] = row;
            let timing = Timing::parse(timing.text());
            let site = code.at(caller).and_then(|at| self.site(at, timing, line.number() as u32));
            let Some(site) = site else { return };
            let call = Use {
                site,
                name: name.text(),
                receiver: optional(receiver),
                receiver_target: code.at(holder),
            };
            let callee = code.at(callee).filter(|_| certainty.text() != "guess");
            let own_constructors = callee.and_then(|callee| constructors.get(&callee));
            let is_data =
                own_constructors.is_none() && callee.is_some_and(|callee| code[callee].is_type());
            if timing == Timing::Direct && !is_data && !code[site.source].is_function() {
                self.calling.insert(site.source);
            }
            match callee {
                Some(callee) => {
                    self.add_resolved(&call, callee, How::Call, dispatch.text() == "dynamic")
                }
                None => self.add_unresolved_call(&call, certainty.text(), optional(external)),
            }
            for &constructor in own_constructors.into_iter().flatten() {
                self.reach(site, self.used(constructor), How::Call);
            }
            for &class in handed.get(&id.number()).into_iter().flatten() {
                self.reach_hub(site, Hub::Exposed(class), How::Library);
            }
        })
    }

    /// By site.
    fn classes_handed_to_libraries(&self) -> Result<FxHashMap<i64, Vec<SymbolId>>> {
        let mut handed: FxHashMap<i64, Vec<SymbolId>> = FxHashMap::default();
        self.snapshot.scan("argument", &[], ["site", "class"], |[site, class]| {
            if let Some(class) = self.code.at(class) {
                handed.entry(site.number()).or_default().push(class);
            }
        })?;
        Ok(handed)
    }

    fn add_resolved(&mut self, found: &Use, target: SymbolId, how: How, is_dynamic: bool) {
        let code = self.code;
        self.reach(found.site, self.used(target), how);
        if code[target].is_type() {
            self.mentioned.insert(target);
        }
        if is_dynamic && self.overriders.contains_key(&target) {
            self.reach_hub(found.site, Hub::Overrides(target), How::Dispatch);
        }
        let Some(class) = code.class_of(target).filter(|_| code[target].kind != Kind::Constructor)
        else {
            return;
        };
        // The type that was inferred does not bind the object that turns up at run time.
        let file = code.file_of(target);
        let is_structural = file.runtime().duck_typed
            || (file.rules.implicit_interfaces && code[class].kind == Kind::Interface);
        let is_on_instance =
            found.receiver_target.is_none_or(|named| code[named].kind.is_variable());
        let name = code[target].name_id;
        if !is_structural || code[name].symbols.len() == 1 {
            return;
        }
        if found.receiver.is_some_and(|receiver| OWN_RECEIVERS.contains(&receiver)) {
            if let Some(&family) = self.families.get(&class) {
                self.reach_hub(found.site, Hub::Related(family, name), How::Name);
            }
        } else if is_on_instance {
            self.reach_hub(found.site, Hub::Member(name), How::Name);
        }
    }

    fn add_unresolved_call(&mut self, call: &Use, certainty: &str, external: Option<&str>) {
        let code = self.code;
        let file = code.file_of(call.site.source);
        if let Some(external) = external {
            if code[call.site.source].is_test && file.runtime().spawning_calls.has(external) {
                self.reach_hub(call.site, Hub::Programs, How::Program);
            }
            // cgo's way of calling C.
            if let Some(name) = external.strip_prefix("C.").and_then(|c| code.name_in(Family::C, c))
            {
                self.reach_hub(call.site, Hub::Global(name), How::Name);
            }
        }
        let Some(receiver) = call.receiver else {
            // In a language without overloads, what is left unresolved is a variable.
            let may_be_own = certainty == "guess"
                || (certainty == "unresolved"
                    && (file.rules.overloads || file.rules.separate_macros));
            if let Some(name) = code.name(file, call.name).filter(|_| may_be_own) {
                self.reach_hub(call.site, Hub::Global(name), How::Name);
                if file.rules.implicit_receiver || file.rules.calls_index {
                    self.reach_hub(call.site, Hub::Member(name), How::Name);
                }
            }
            return;
        };
        let is_library_path = external
            .and_then(|external| external.strip_suffix(call.name)?.strip_suffix('.'))
            .is_some_and(|holder| holder.ends_with(receiver));
        if !is_library_path {
            self.add_unknown_member(call);
        }
    }

    fn add_unknown_member(&mut self, found: &Use) {
        let code = self.code;
        let file = code.file_of(found.site.source);
        let Some(name) = code.name(file, found.name) else { return };
        self.reach_hub(found.site, Hub::Member(name), How::Name);
        // Where a path is written like a member, its start may be a module that was not found.
        let is_on_module =
            found.receiver_target.is_some_and(|named| code[named].kind == Kind::Module);
        if is_on_module || !file.runtime().reflects {
            self.reach_hub(found.site, Hub::Global(name), How::Name);
        }
    }

    fn add_references(&mut self) -> Result<()> {
        let code = self.code;
        let columns =
            ["source", "target", "timing", "line", "name", "receiver", "receiver_target", "kind"];
        self.snapshot.scan("reference", &[], columns, |row| {
            let [source, target, timing, line, name, receiver, holder, kind] = row;
            let timing = Timing::parse(timing.text());
            let site = code.at(source).and_then(|at| self.site(at, timing, line.number() as u32));
            let Some(site) = site else { return };
            let reference = Use {
                site,
                name: name.text(),
                receiver: optional(receiver),
                receiver_target: code.at(holder),
            };
            match (code.at(target), kind.text()) {
                (Some(target), "type") => self.add_type_use(site, target),
                (Some(target), "string") => self.add_dotted_name(site, target),
                (Some(class), "catch") => self.reach(site, Node::named(class), How::Read),
                (Some(target), _) => self.add_read(&reference, target),
                (None, "type" | "string") => {}
                (None, _) if code.file_of(site.source).runtime().duck_typed => {
                    self.add_unknown_member(&reference);
                }
                // A field of an unknown value cannot be a top-level definition.
                (None, _) => {
                    if let Some(name) = code.name(code.file_of(site.source), reference.name) {
                        self.reach_hub(site, Hub::Member(name), How::Name);
                    }
                }
            }
        })
    }

    fn add_read(&mut self, reference: &Use, target: SymbolId) {
        let code = self.code;
        let source = reference.site.source;
        self.add_resolved(reference, target, How::Read, true);
        // Without arguments, nothing tells which overload is meant.
        if code[target].is_function() && code.file_of(target).rules.overloads {
            let name = code[target].name_id;
            let hub = if code.is_top_level(target) { Hub::Global(name) } else { Hub::Member(name) };
            self.reach_hub(reference.site, hub, How::Name);
        }
        let is_metaclass = |base: &str| base == "type" || base.ends_with("Meta");
        if code[source].is_type() && code.external_lineage(target).any(is_metaclass) {
            self.metaclassed.push(source);
        }
    }

    /// The code that is given a class by its dotted name is likely a framework's.
    pub fn add_dotted_name(&mut self, site: Site, target: SymbolId) {
        self.reach(site, self.used(target), How::String);
        if self.code[target].is_type() {
            self.reach_hub(site, Hub::Exposed(target), How::Library);
        }
    }

    fn add_type_use(&mut self, site: Site, target: SymbolId) {
        let code = self.code;
        let source = site.source;
        let file = code.file_of(source);
        // The header of a Rust `impl` makes no value.
        if file.rules.module_tree && code[source].kind == Kind::Module {
            return;
        }
        let is_class = code[source].is_type();
        let site = if is_class { Site { node: self.used(source), ..site } } else { site };
        let makes_instance = !file.runtime().duck_typed
            || (is_class && !code[target].is_type())
            || code[source].kind == Kind::Alias;
        self.reach(
            site,
            if makes_instance { self.used(target) } else { Node::named(target) },
            How::Read,
        );
        // A framework builds, and reads, the types in the signatures and fields that it is given.
        let is_registered = |symbol: SymbolId| {
            !code[symbol].is_test
                && code[symbol].decorators.iter().any(|decorator| decorator.registers)
        };
        let is_injected = code[source].kind == Kind::Constructor
            && code.class_of(source).is_some_and(is_registered);
        if file.runtime().reflects && (is_registered(source) || is_injected) {
            self.reach(site, self.used(target), How::Read);
        }
        if file.runtime().reflects && is_class && !code[source].bases.contains(&target) {
            for hub in [Hub::Inherited(source), Hub::Exposed(source)] {
                let from = self.hubs.node(hub);
                self.link_if(from, self.used(target), How::Library, Some(site.node));
            }
        }
    }
}
