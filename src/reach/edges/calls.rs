//! The edges of calls.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Builder;
use super::uses::{OWN_RECEIVERS, Use, grouped};
use crate::error::Result;
use crate::extract::facts::Timing;
use crate::lang::Family;
use crate::reach::code::SymbolId;
use crate::reach::graph::{How, Hub, Node};
use crate::store::{Blocks, Cell};

const COLUMNS: [&str; 11] = [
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

/// JavaScript's global object, on which a project may keep its own values.
const GLOBAL_OBJECTS: [&str; 3] = ["window", "globalThis", "global"];

/// A row of `call_site`.
struct CallRow<'r> {
    id: i64,
    call: Use<'r>,
    timing: Timing,
    /// There is none if the call is unresolved, or if its target is only a guess.
    callee: Option<SymbolId>,
    certainty: &'r str,
    is_dynamic: bool,
    external: Option<&'r str>,
}

impl Builder<'_> {
    #[tracing::instrument(level = "debug", skip_all)]
    pub fn add_calls(&mut self) -> Result<()> {
        let code = self.code;
        let constructors =
            grouped(code.pairs(self.project.blocks, "constructs", ["class", "constructor"])?);
        let decorators = code.symbol_ids().flat_map(|symbol| &code[symbol].decorators);
        let applied: FxHashSet<i64> = decorators.filter_map(|decorator| decorator.site).collect();
        self.in_parallel(|fork, blocks, _| fork.add_calls_in(blocks, &constructors, &applied))
    }

    fn add_calls_in(
        &mut self,
        blocks: &Blocks,
        constructors: &FxHashMap<SymbolId, Vec<SymbolId>>,
        applied: &FxHashSet<i64>,
    ) -> Result<()> {
        let handed = self.classes_handed_to_libraries(blocks)?;
        blocks.scan("call_site", COLUMNS, |cells| {
            let Some(row) = self.read_call(cells) else { return };
            let site = row.call.site;
            let constructors = row.callee.and_then(|callee| constructors.get(&callee));
            self.note_call(&row, constructors.is_some());
            self.link_call(&row, applied);
            for &constructor in constructors.into_iter().flatten() {
                self.link_from_site(site, self.used(constructor), How::Call);
            }
            for hub in handed.get(&row.id).into_iter().flatten() {
                self.link_hub_from_site(site, hub.clone(), How::Library);
            }
        })
    }

    /// There is no row for a call that nothing can make live.
    fn read_call<'r>(&mut self, cells: [Cell<'r>; 11]) -> Option<CallRow<'r>> {
        let code = self.code;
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
        ] = cells;
        let timing = Timing::parse(timing.text());
        let site = self.site(code.at(caller)?, timing, line.number() as u32)?;
        let call = Use {
            site,
            name: name.text(),
            receiver: receiver.as_text(),
            receiver_target: code.at(holder),
        };
        Some(CallRow {
            id: id.number(),
            call,
            timing,
            callee: code.at(callee).filter(|_| certainty.text() != "guess"),
            certainty: certainty.text(),
            is_dynamic: dispatch.text() == "dynamic",
            external: external.as_text(),
        })
    }

    /// Records what later passes need to know of the caller.
    fn note_call(&mut self, row: &CallRow, has_constructors: bool) {
        let code = self.code;
        let CallRow { ref call, timing, callee, .. } = *row;
        let site = call.site;
        let is_data = !has_constructors && callee.is_some_and(|callee| code[callee].is_type());
        if timing == Timing::Direct && !is_data && !code[site.source].is_function() {
            self.notes.calling.insert(site.source);
            if code.is_file(site.source) {
                self.notes.lines_with_calls.insert((site.source, site.line));
            }
        }
        if call.name == "setattr" {
            self.notes.writers.insert(site.source);
        }
        if call.name == "defineProperty" {
            self.notes.definers.insert(site.source);
        }
        if let Some(callee) = callee
            && code.is_file(site.source)
            && timing == Timing::Direct
        {
            self.notes.top_level_callees.insert((site.source, site.line), callee);
        }
    }

    /// `applied` holds the sites at which a decorator is applied.
    fn link_call(&mut self, row: &CallRow, applied: &FxHashSet<i64>) {
        let code = self.code;
        let CallRow { ref call, callee, .. } = *row;
        let site = call.site;
        match callee {
            Some(decorator) if code[decorator].only_wraps && applied.contains(&row.id) => {
                self.link_from_site(site, Node::named(decorator), How::Call);
            }
            Some(callee) => self.add_resolved(call, callee, How::Call, row.is_dynamic),
            None => {
                self.add_boot(site, [call.name, call.receiver.unwrap_or_default()]);
                self.add_unresolved_call(call, row.certainty, row.external);
            }
        }
        // It is the value of a property or a field that is called.
        if call.receiver.is_some()
            && callee
                .is_some_and(|callee| *code[callee].name != *call.name && !code[callee].is_type())
        {
            self.add_unknown_member(call);
        }
    }

    /// By site, what a library may call on the arguments.
    fn classes_handed_to_libraries(&self, blocks: &Blocks) -> Result<FxHashMap<i64, Vec<Hub>>> {
        let code = self.code;
        let mut handed: FxHashMap<i64, Vec<Hub>> = FxHashMap::default();
        let columns = ["site", "class", "kind", "text"];
        let is_known = |class: Cell| class != Cell::Null;
        blocks.scan_where(
            "argument",
            "class",
            is_known,
            columns,
            |[site, class, kind, text]| {
                let Some(class) = code.at(class) else { return };
                // An object that passes itself or a part of itself mostly passes a sender or a context.
                let head = text.text().split('.').next().unwrap_or_default();
                let is_self = kind.text() == "name" && OWN_RECEIVERS.contains(&head);
                let hub = if is_self && code.file_of(class).runtime().duck_typed {
                    Hub::Unnamed(class)
                } else {
                    Hub::Exposed(class)
                };
                handed.entry(site.number()).or_default().push(hub);
            },
        )?;
        Ok(handed)
    }

    fn add_unresolved_call(&mut self, call: &Use, certainty: &str, external: Option<&str>) {
        if let Some(external) = external {
            self.add_library_call(call, external);
        }
        let Some(receiver) = call.receiver else { return self.add_bare_call(call, certainty) };
        let file = self.code.file_of(call.site.source);
        let holder =
            external.and_then(|external| external.strip_suffix(call.name)?.strip_suffix('.'));
        let is_library_path = holder.is_some_and(|holder| {
            holder.ends_with(receiver) || file.imports.iter().any(|import| import.module == holder)
        });
        let head = receiver.split('.').next().unwrap_or(receiver);
        let is_global = file.family() == Family::JavaScript && GLOBAL_OBJECTS.contains(&head);
        if !is_library_path || is_global {
            self.add_unknown_member(call);
        } else if (file.runtime().extension_functions || file.family() == Family::CSharp)
            && let Some(name) = self.code.name(file, call.name)
        {
            // The project may extend a base of the library's type, and those bases are not known.
            self.link_hub_from_site(call.site, Hub::Extensions(name), How::Name);
        }
    }

    /// Some calls of a library lead back into the project.
    fn add_library_call(&mut self, call: &Use, external: &str) {
        let code = self.code;
        let site = call.site;
        if code[site.source].is_test
            && code.file_of(site.source).runtime().spawning_calls.has(external)
        {
            self.link_hub_from_site(site, Hub::Programs, How::Program);
            self.link_hub_from_site(site, Hub::Plugins(None), How::Config);
        }
        if call.name.ends_with("entry_points") {
            self.link_hub_from_site(site, Hub::Plugins(None), How::Config);
        }
        // cgo's way of calling C.
        if let Some(name) = external.strip_prefix("C.").and_then(|c| code.name_in(Family::C, c)) {
            self.link_hub_from_site(site, Hub::Global(name), How::Name);
        }
    }

    /// An unresolved call without a receiver.
    fn add_bare_call(&mut self, call: &Use, certainty: &str) {
        let code = self.code;
        let file = code.file_of(call.site.source);
        // In a language without overloads, what is left unresolved is a variable.
        let may_be_in_project = certainty == "guess"
            || (certainty == "unresolved" && (file.rules.overloads || file.rules.is_rust()));
        if may_be_in_project && let Some(name) = code.name(file, call.name) {
            self.link_hub_from_site(call.site, Hub::Global(name), How::Name);
            if file.rules.implicit_receiver || file.rules.is_fortran() {
                self.link_hub_from_site(call.site, Hub::Member(name), How::Name);
            }
        }
    }
}
