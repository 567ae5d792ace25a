//! The edges of calls and references.

use rustc_hash::{FxHashMap, FxHashSet};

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

/// A top-level statement `receiver.name = value`.
struct Assignment {
    name: String,
    receiver: String,
    /// The same file defines a method of that name on that receiver.
    is_method: bool,
    /// The field that it initialises, as `Engine.parser = Parser` does, if it calls nothing.
    field: Option<SymbolId>,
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
        let decorators = code.symbol_ids().flat_map(|symbol| &code[symbol].decorators);
        let applied: FxHashSet<i64> = decorators.filter_map(|decorator| decorator.site).collect();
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
                self.lines_with_calls.insert((site.source, site.line));
            }
            if callee.is_none() {
                self.add_boot(site, [call.name, receiver.text()]);
            }
            if call.name == "setattr" {
                self.writers.insert(site.source);
            }
            if call.name == "defineProperty" {
                self.definers.insert(site.source);
            }
            if let Some(callee) =
                callee.filter(|_| code.is_file(site.source) && timing == Timing::Direct)
            {
                self.top_level_callees.insert((site.source, site.line), callee);
            }
            match callee {
                Some(decorator) if code[decorator].only_wraps && applied.contains(&id.number()) => {
                    self.link_from_site(site, Node::named(decorator), How::Call);
                }
                Some(callee) => {
                    self.add_resolved(&call, callee, How::Call, dispatch.text() == "dynamic")
                }
                None => self.add_unresolved_call(&call, certainty.text(), optional(external)),
            }
            // It is the value of a property or a field that is called.
            if callee
                .is_some_and(|callee| *code[callee].name != *call.name && !code[callee].is_type())
                && call.receiver.is_some()
            {
                self.add_unknown_member(&call);
            }
            for &constructor in own_constructors.into_iter().flatten() {
                self.link_from_site(site, self.used(constructor), How::Call);
            }
            for hub in handed.get(&id.number()).into_iter().flatten() {
                self.link_hub_from_site(site, hub.clone(), How::Library);
            }
        })
    }

    /// By site, what a library may call on the arguments.
    fn classes_handed_to_libraries(&self) -> Result<FxHashMap<i64, Vec<Hub>>> {
        let code = self.code;
        let mut handed: FxHashMap<i64, Vec<Hub>> = FxHashMap::default();
        self.snapshot.scan(
            "argument",
            &[],
            ["site", "class", "kind", "text"],
            |[site, class, kind, text]| {
                let Some(class) = code.at(class) else { return };
                // An object that passes itself or a part of itself mostly passes a sender or a context.
                let head = text.text().split('.').next().unwrap_or_default();
                let is_own = kind.text() == "name" && OWN_RECEIVERS.contains(&head);
                let hub = if is_own && code.file_of(class).runtime().duck_typed {
                    Hub::Unnamed(class)
                } else {
                    Hub::Exposed(class)
                };
                handed.entry(site.number()).or_default().push(hub);
            },
        )?;
        Ok(handed)
    }

    fn add_resolved(&mut self, found: &Use, target: SymbolId, how: How, is_dynamic: bool) {
        let code = self.code;
        self.link_from_site(found.site, self.used(target), how);
        self.names_in_use.insert(code[target].name_id);
        if code[target].is_type()
            || (!code[target].decorators.is_empty() && !code[found.site.source].is_test)
        {
            self.mentioned.insert(target);
        }
        if is_dynamic && self.overriders.contains_key(&target) {
            self.link_hub_from_site(found.site, Hub::Overrides(target), How::Dispatch);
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
            if let Some(&root) = self.hierarchy_roots.get(&class) {
                self.link_hub_from_site(found.site, Hub::Related(root, name), How::Name);
            }
        } else if is_on_instance {
            self.link_hub_from_site(found.site, Hub::Member(name), How::Name);
        }
    }

    fn add_unresolved_call(&mut self, call: &Use, certainty: &str, external: Option<&str>) {
        let code = self.code;
        let file = code.file_of(call.site.source);
        if let Some(external) = external {
            if code[call.site.source].is_test && file.runtime().spawning_calls.has(external) {
                self.link_hub_from_site(call.site, Hub::Programs, How::Program);
                self.link_hub_from_site(call.site, Hub::Plugins(None), How::Config);
            }
            if call.name.ends_with("entry_points") {
                self.link_hub_from_site(call.site, Hub::Plugins(None), How::Config);
            }
            // cgo's way of calling C.
            if let Some(name) = external.strip_prefix("C.").and_then(|c| code.name_in(Family::C, c))
            {
                self.link_hub_from_site(call.site, Hub::Global(name), How::Name);
            }
        }
        let Some(receiver) = call.receiver else {
            // In a language without overloads, what is left unresolved is a variable.
            let may_be_own = certainty == "guess"
                || (certainty == "unresolved"
                    && (file.rules.overloads || file.rules.separate_macros));
            if let Some(name) = code.name(file, call.name).filter(|_| may_be_own) {
                self.link_hub_from_site(call.site, Hub::Global(name), How::Name);
                if file.rules.implicit_receiver || file.rules.calls_index {
                    self.link_hub_from_site(call.site, Hub::Member(name), How::Name);
                }
            }
            return;
        };
        let is_library_path = external
            .and_then(|external| external.strip_suffix(call.name)?.strip_suffix('.'))
            .is_some_and(|holder| {
                holder.ends_with(receiver)
                    || file.imports.iter().any(|import| import.module == holder)
            });
        if !is_library_path {
            self.add_unknown_member(call);
        }
    }

    fn add_unknown_member(&mut self, found: &Use) {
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

    fn add_references(&mut self) -> Result<()> {
        let code = self.code;
        let assigned = self.assigned_members()?;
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
        self.snapshot.scan("reference", &[], columns, |row| {
            let [source, target, timing, line, name, receiver, holder, kind, certainty] = row;
            let Some(source) = code.at(source) else { return };
            let line = line.number() as u32;
            let timing = match Timing::parse(timing.text()) {
                // The uses of an alias do not resolve if it does not.
                Timing::Alias if certainty.text() == "unresolved" => Timing::Direct,
                timing => timing,
            };
            let assignment = assigned.get(&(source, line)).filter(|_| timing != Timing::Main);
            // `app.run = wrap(app.run)` is a decorator by other means, and runs nothing.
            if assignment.is_some_and(|assignment| {
                assignment.name == name.text()
                    && assignment.receiver == receiver.text()
                    && assignment.is_method
            }) {
                return;
            }
            let field = assignment.and_then(|assignment| assignment.field);
            let Some(site) = self.site(field.unwrap_or(source), timing, line) else { return };
            let reference = Use {
                site: Site { source, ..site },
                name: name.text(),
                receiver: optional(receiver),
                receiver_target: code.at(holder),
            };
            if target == Cell::Null {
                self.add_boot(site, [reference.name, receiver.text()]);
            }
            match (code.at(target), kind.text()) {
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
    fn assigned_members(&self) -> Result<FxHashMap<(SymbolId, u32), Assignment>> {
        let code = self.code;
        let mut assigned = FxHashMap::default();
        let known = [("kind", "write".into()), ("timing", "direct".into())];
        let columns = ["source", "target", "line", "name", "receiver"];
        self.snapshot.scan(
            "reference",
            &known,
            columns,
            |[source, target, line, name, receiver]| {
                let Some(module) = code
                    .at(source)
                    .filter(|&symbol| code.is_file(symbol) && receiver != Cell::Null)
                else {
                    return;
                };
                let key = (module, line.number() as u32);
                let dotted = format!("{}.{}", receiver.text(), name.text());
                let namesakes = code
                    .name(code.file_of(module), name.text())
                    .map_or(&[][..], |name| &code[name].symbols);
                let is_method = |&symbol: &SymbolId| {
                    code[symbol].file == code[module].file
                        && code[symbol].is_function()
                        && *code[symbol].qualified == *dotted
                };
                let is_plain = |&symbol: &SymbolId| {
                    code[symbol].kind == Kind::Field && !self.lines_with_calls.contains(&key)
                };
                assigned.insert(
                    key,
                    Assignment {
                        name: name.text().to_owned(),
                        receiver: receiver.text().to_owned(),
                        is_method: namesakes.iter().any(is_method),
                        field: code.at(target).filter(is_plain),
                    },
                );
            },
        )?;
        Ok(assigned)
    }

    fn add_unresolved_read(&mut self, reference: &Use, is_write: bool) {
        let code = self.code;
        let source = reference.site.source;
        let file = code.file_of(source);
        if is_write {
            self.writers.insert(source);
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
            return self.link_from_site(
                Site { node: self.used(source), ..reference.site },
                self.used(target),
                How::Read,
            );
        }
        if self.url_tables.contains(&code[source].file)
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
            self.metaclassed.push(source);
        }
    }

    /// The code that is given a class by its dotted name is likely a framework's.
    pub fn add_dotted_name(&mut self, site: Site, target: SymbolId) {
        self.link_from_site(site, self.used(target), How::String);
        if self.code[target].is_type() {
            self.link_hub_from_site(site, Hub::Exposed(target), How::Library);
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
        self.link_from_site(
            site,
            if makes_instance { self.used(target) } else { Node::named(target) },
            How::Read,
        );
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
