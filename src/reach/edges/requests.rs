//! The edges of HTTP requests and of injection, and the condition on which a handler runs without one.
//!
//! Other passes lead to a handler from the code that registers it, so that to load an application is to
//! run them all. Here those edges get the guard `Hub::Serving`, which is live where requests may come
//! that the code does not show.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Builder;
use crate::error::Result;
use crate::extract::facts::{Kind, Timing};
use crate::http::{ANY_METHOD, Client, Endpoint, Request, Traffic};
use crate::lang::Family;
use crate::reach::code::{FileId, Imported, NameId, Symbol, SymbolId};
use crate::reach::graph::{Edge, How, Hub, Node};

/// Annotations by which a framework runs a method for something other than a request.
const OTHER_TRIGGERS: [&str; 6] =
    ["Scheduled", "Listener", "PostConstruct", "Cron", "OnEvent", "Pattern"];

/// A route of the product's, and the symbol that runs for it.
struct Route<'t> {
    position: usize,
    endpoint: &'t Endpoint,
    handler: SymbolId,
    file: FileId,
}

/// What is known of a handler, or of a class of handlers, that runs only for requests.
#[derive(Default)]
struct Gate {
    /// The symbols that name it only to register it.
    registrars: FxHashSet<SymbolId>,
}

impl Builder<'_> {
    /// It runs when all other edges are there.
    #[tracing::instrument(level = "debug", skip_all)]
    pub fn add_traffic(&mut self, traffic: &Traffic) -> Result<()> {
        let code = self.code;
        for &(user, provider) in &traffic.injections {
            if let Some((user, provider)) = code.symbol(user).zip(code.symbol(provider)) {
                self.link(self.used(user), self.used(provider), How::Injection);
            }
        }
        let routes = traffic.endpoints.iter().enumerate().filter(|(_, it)| !it.is_test);
        let routes = Vec::from_iter(routes.filter_map(|(position, endpoint)| {
            let handler = code.symbol(endpoint.handler?)?;
            Some(Route { position, endpoint, handler, file: code.file(&endpoint.file)? })
        }));
        if routes.is_empty() {
            return Ok(());
        }
        let families = FxHashSet::from_iter(routes.iter().map(|route| code[route.file].family()));
        self.gate_handlers(&routes, traffic)?;
        self.add_servers(&routes, &families, traffic);
        for route in &routes {
            self.add_route(route);
        }
        for request in &traffic.requests {
            self.add_request(request, &families, traffic);
        }
        Ok(())
    }

    fn add_route(&mut self, route: &Route) {
        let code = self.code;
        let Route { position, endpoint, handler, file } = *route;
        let family = code[file].family();
        let node = self.hubs.node(Hub::Route(position));
        let is_module = code[handler].kind == Kind::Module;
        self.link(
            node,
            if is_module { Node::named(handler) } else { self.used(handler) },
            How::Request,
        );
        if let Some(class) = code.class_of(handler) {
            self.link(node, self.used(class), How::Url);
        }
        self.link_hub(node, Hub::Container(family), How::Url);
        for method in [&*endpoint.method, ANY_METHOD] {
            let all = self.hubs.node(Hub::Routes(family, method.to_owned()));
            self.link(all, node, How::Url);
        }
        if endpoint.method == ANY_METHOD {
            let all = self.hubs.node(Hub::Unrestricted(family));
            self.link(all, node, How::Url);
        }
    }

    fn add_request(&mut self, request: &Request, families: &FxHashSet<Family>, traffic: &Traffic) {
        let code = self.code;
        let Some(caller) = code.symbol(request.caller) else { return };
        let Some(site) = self.site(caller, Timing::Lambda, request.line) else { return };
        let own = code.file_of(caller).family();
        let is_in_process = matches!(request.client, Client::Test | Client::Redirect);
        let is_remote = |family| request.client == Client::Network || family != own;
        for (routes, how) in
            [(&request.matches.sure, How::Request), (&request.matches.possible, How::Url)]
        {
            for &route in routes {
                self.link_hub_from_site(site, Hub::Route(route), how);
                let family = code.file(&traffic.endpoints[route].file).map(|it| code[it].family());
                if let Some(family) = family.filter(|&family| is_remote(family)) {
                    self.link_hub_from_site(site, Hub::Server(family), How::Url);
                }
            }
        }
        if !request.matches.is_unbounded {
            return;
        }
        // What the product sends to an address that it is given comes back only if a server listens.
        let needs_listener = !is_in_process && !code[caller].is_test;
        let guard = needs_listener.then(|| self.hubs.node(Hub::Listening));
        for &family in families.iter().filter(|&&family| !is_in_process || family == own) {
            let method = if request.method == "HEAD" { ANY_METHOD } else { &request.method };
            let mut hubs = vec![Hub::Routes(family, method.to_owned()), Hub::Unrestricted(family)];
            hubs.extend(is_remote(family).then_some(Hub::Server(family)));
            for hub in hubs {
                let to = self.hubs.node(hub);
                self.edges.push(Edge {
                    from: site.node,
                    to,
                    guard,
                    how: How::Url,
                    line: site.line,
                });
            }
        }
    }

    /// A server in another process has loaded the files that lead to its routes, and so its middleware.
    fn add_servers(&mut self, routes: &[Route], families: &FxHashSet<Family>, traffic: &Traffic) {
        let code = self.code;
        let listening = self.hubs.node(Hub::Listening);
        for listener in traffic.listeners.iter().filter_map(|&id| code.symbol(id)) {
            if let Some(site) = self.site(listener, Timing::Lambda, 0) {
                self.link(site.node, listening, How::Url);
            }
        }
        for &family in families {
            let serving = self.hubs.node(Hub::Serving(family));
            self.link(serving, listening, How::Url);
            for hub in [Hub::Programs, Hub::Routes(family, ANY_METHOD.to_owned())] {
                let from = self.hubs.node(hub);
                self.link(from, serving, How::Url);
            }
        }
        for id in self.importers(routes.iter().map(|route| route.file).collect()) {
            let file = &code[id];
            let server = self.hubs.node(Hub::Server(file.family()));
            self.link(server, self.loaded(id), How::Url);
            if let Some(main) = self.hubs.find(&Hub::Main(id)) {
                self.link_hub(main, Hub::Serving(file.family()), How::Url);
            }
        }
        self.add_registering_functions(routes);
    }

    fn add_registering_functions(&mut self, routes: &[Route]) {
        let code = self.code;
        let by_place =
            BTreeMap::from_iter(routes.iter().map(|it| ((it.file, it.endpoint.line), it)));
        let files = BTreeSet::from_iter(routes.iter().map(|route| route.file));
        for &function in files.iter().flat_map(|&file| &code[file].symbols) {
            let Symbol { file, line, end_line, .. } = code[function];
            let mut within = by_place.range((file, line)..=(file, end_line.max(line)));
            if within
                .any(|(_, route)| route.handler != function && self.holds_line(function, route))
            {
                let server = self.hubs.node(Hub::Server(code[file].family()));
                self.link(server, self.used(function), How::Url);
            }
        }
    }

    /// Whether a route is registered in the body of a function.
    fn holds_line(&self, function: SymbolId, route: &Route) -> bool {
        let definition = &self.code[function];
        definition.is_function()
            && definition.file == route.file
            && definition.decorators.iter().all(|it| !it.lines.contains(&route.endpoint.line))
            && (definition.line..=definition.end_line).contains(&route.endpoint.line)
    }

    /// Some files, and those of the product that import them at any remove.
    fn importers(&self, mut files: Vec<FileId>) -> FxHashSet<FileId> {
        let code = self.code;
        let mut importers: FxHashMap<FileId, Vec<FileId>> = FxHashMap::default();
        for file in code.file_ids().filter(|&file| !code[file].is_test) {
            for import in &code[file].imports {
                if let Imported::Code(target) = import.target {
                    importers.entry(target).or_default().push(file);
                }
            }
        }
        let mut found = FxHashSet::default();
        while let Some(file) = files.pop() {
            if found.insert(file) {
                files.extend(importers.get(&file).into_iter().flatten());
            }
        }
        found
    }

    fn gate_handlers(&mut self, routes: &[Route], traffic: &Traffic) -> Result<()> {
        let code = self.code;
        let gates = self.gates(routes, traffic)?;
        let mut added = Vec::new();
        let hubs = &mut self.hubs;
        let mentioned = &self.notes.mentioned;
        for edge in self.edges.iter_mut() {
            let Some(target) = hubs.symbol_at(edge.to) else { continue };
            let Some(gate) = gates.get(&target).filter(|_| edge.to == Node::used(code, target))
            else {
                continue;
            };
            // No code gets hold of an instance of a class that it never names.
            let is_out_of_reach = code.file_of(target).runtime().duck_typed
                && code.class_of(target).is_some_and(|class| {
                    code.descent(&[class]).iter().all(|it| !mentioned.contains(it))
                });
            let is_registration = match (edge.how, hubs.hub_at(edge.from)) {
                (How::Decorator | How::Library, _) => true,
                (How::Inline, None) => code[target].is_registered(),
                (How::Read, None) => {
                    hubs.symbol_at(edge.from).is_some_and(|it| gate.registrars.contains(&it))
                }
                (How::String, Some(Hub::Quoted(_) | Hub::QuotedGlobal(_))) => true,
                (How::Name, Some(Hub::Member(_))) => is_out_of_reach,
                _ => false,
            };
            if !is_registration {
                continue;
            }
            let family = code.file_of(target).family();
            let serving = hubs.node(Hub::Serving(family));
            edge.guard = Some(edge.guard.map_or(serving, |from| {
                let both = Hub::WhileServing(family, from);
                let is_new = !hubs.has(&both);
                let to = hubs.node(both);
                added.extend(is_new.then_some(Edge {
                    from,
                    to,
                    guard: Some(serving),
                    how: How::Url,
                    line: 0,
                }));
                to
            }));
        }
        for edge in added {
            self.edges.push(edge);
        }
        let handlers = BTreeSet::from_iter(gates.into_keys().filter(|&it| code[it].is_function()));
        self.add_handlers_of_named_classes(&handlers);
        self.add_quoted_handlers(&handlers);
        Ok(())
    }

    /// A test that names a class can have a library run its handlers, as with `View.as_view()(request)`.
    fn add_handlers_of_named_classes(&mut self, handlers: &BTreeSet<SymbolId>) {
        let code = self.code;
        let mut by_class: FxHashMap<SymbolId, Vec<SymbolId>> = FxHashMap::default();
        for &handler in handlers {
            let Some(class) = code.class_of(handler) else { continue };
            for heir in code.descent(&[class]) {
                by_class.entry(heir).or_default().push(handler);
            }
        }
        let mut added = Vec::new();
        for edge in self.edges.iter_mut() {
            let Some(own) = self.hubs.symbol_at(edge.to).and_then(|it| by_class.get(&it)) else {
                continue;
            };
            if self.hubs.symbol_at(edge.from).is_some_and(|it| code[it].is_test) {
                added.extend(own.iter().map(|&handler| Edge {
                    to: Node::used(code, handler),
                    how: How::Name,
                    ..*edge
                }));
            }
        }
        for edge in added {
            self.edges.push(edge);
        }
    }

    /// A test may look a handler up by its name, as with `getattr`.
    fn add_quoted_handlers(&mut self, handlers: &BTreeSet<SymbolId>) {
        let code = self.code;
        let mut by_name: FxHashMap<NameId, Vec<SymbolId>> = FxHashMap::default();
        for &handler in handlers {
            by_name.entry(code[handler].name_id).or_default().push(handler);
        }
        for (node, name) in std::mem::take(&mut self.notes.quoted_by_tests) {
            for &handler in by_name.get(&name).into_iter().flatten() {
                let holder = match code.class_of(handler) {
                    Some(class) => self.used(class),
                    None => self.loaded(code[handler].file),
                };
                self.link_if(node, self.used(handler), How::String, Some(holder));
            }
        }
    }

    /// Where no test is seen to make a request, the tests have a way that is not known.
    fn gates(&self, routes: &[Route], traffic: &Traffic) -> Result<FxHashMap<SymbolId, Gate>> {
        let code = self.code;
        let mut tested = FxHashSet::default();
        for request in &traffic.requests {
            if code.symbol(request.caller).is_some_and(|caller| code[caller].is_test) {
                let files = request.matches.sure.iter().map(|&it| &traffic.endpoints[it].file);
                tested.extend(files.filter_map(|file| Some(code[code.file(file)?].family())));
            }
        }
        let mut by_handler: FxHashMap<SymbolId, Vec<&Route>> = FxHashMap::default();
        for route in routes.iter().filter(|route| tested.contains(&code[route.file].family())) {
            by_handler.entry(route.handler).or_default().push(route);
        }
        let mut gates = FxHashMap::default();
        for (&handler, own) in by_handler.iter().filter(|(it, own)| self.only_handles(**it, own)) {
            gates.insert(handler, Gate { registrars: self.registrars(handler, own)? });
            // Python's frameworks make an instance for each request, and the others one at the start.
            let class =
                code.class_of(handler).filter(|_| code.file_of(handler).family() == Family::Python);
            if let Some(class) = class.filter(|class| !self.notes.mentioned.contains(class)) {
                gates.entry(class).or_default();
            }
        }
        Ok(gates)
    }

    /// A handler without a name has the definition around it as its symbol, which does more.
    fn only_handles(&self, handler: SymbolId, routes: &[&Route]) -> bool {
        let definition = &self.code[handler];
        let registering = &self.code.file_of(handler).runtime().registering_decorators;
        let has_other_trigger = definition.decorators.iter().any(|decorator| {
            let name = decorator.last_name();
            routes.iter().all(|route| !decorator.lines.contains(&route.endpoint.line))
                && (registering.has(name) || OTHER_TRIGGERS.iter().any(|it| name.ends_with(it)))
        });
        (definition.is_function() || definition.is_type())
            && !has_other_trigger
            && routes.iter().all(|route| !self.holds_line(handler, route))
    }

    fn registrars(&self, handler: SymbolId, routes: &[&Route]) -> Result<FxHashSet<SymbolId>> {
        let code = self.code;
        let snapshot = self.project.snapshot;
        let mut uses = Vec::new();
        let known = [("target", code[handler].id.into())];
        snapshot.scan("reference", &known, ["source", "line"], |[source, line]| {
            uses.extend(code.at(source).map(|source| (source, line.number() as u32)));
        })?;
        let mut registrars = FxHashSet::from_iter(uses.iter().map(|&(source, _)| source));
        for (source, line) in uses {
            let own = routes.iter().filter(|route| route.file == code[source].file);
            let start = own.map(|route| route.endpoint.line).filter(|&start| start <= line).max();
            let mut end = start;
            if let Some(start) = start.filter(|&start| start < line) {
                let known = [("caller", code[source].id.into()), ("line", start.into())];
                snapshot.scan("call_site", &known, ["end_line"], |[last]| {
                    end = end.max(Some(last.number() as u32));
                })?;
            }
            if end < Some(line) {
                registrars.remove(&source);
            }
        }
        Ok(registrars)
    }
}
