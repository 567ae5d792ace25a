//! From a route to its handler, and from a handler to its routes and their requests.

use std::collections::BTreeSet;

use super::Analysis;
use super::explore::Step;
use crate::error::Result;
use crate::http::{Endpoint, RouteFinder, Scope, Traffic, TypedRoute};
use crate::query::naming::{self, Named};
use crate::source::path;

/// How many routes, and how many requests, a line names.
const MAX_NAMED: usize = 5;

/// A text, with the routes that it names taken out.
#[derive(Default)]
pub(super) struct RoutesIn {
    /// Those of each route.
    pub handlers: Vec<Vec<Named>>,
    /// The error for each route that has none.
    pub unknown: Vec<String>,
    pub rest: String,
}

/// What a handler is run for.
#[derive(Debug)]
pub struct Handling {
    /// Each with its method.
    routes: BTreeSet<String>,
    /// The product's first. `text` has the method and the URL.
    pub requests: Vec<Step>,
}

impl Handling {
    pub fn routes(&self) -> String {
        first_of(self.routes.iter().cloned())
    }

    /// For a list of calls, which has no row for a request.
    pub(super) fn note(&self, handler: &Named) -> String {
        let places =
            self.requests.iter().map(|it| format!("{}:{} {}", it.file, it.line, it.qualified));
        let requests = match self.requests.len() {
            0 => "no request in this project is known to reach it".to_owned(),
            1 => format!("1 request reaches it: {}", first_of(places)),
            count => format!("{count} requests reach it: {}", first_of(places)),
        };
        format!("{} handles {}, so the server runs it; {requests}", handler.label(), self.routes())
    }
}

fn first_of(items: impl ExactSizeIterator<Item = String>) -> String {
    let left_out = items.len().saturating_sub(MAX_NAMED);
    let first = Vec::from_iter(items.take(MAX_NAMED)).join(", ");
    if left_out == 0 { first } else { format!("{first} and {left_out} more") }
}

impl Analysis {
    pub(super) fn routes_in(&self, text: &str) -> Result<RoutesIn> {
        let typed = TypedRoute::all_in(text);
        if typed.is_empty() {
            return Ok(RoutesIn { rest: text.to_owned(), ..RoutesIn::default() });
        }
        let traffic = self.traffic(Scope::Routed)?;
        let finder = RouteFinder::new(&traffic.endpoints);
        let mut found = RoutesIn::default();
        let mut done = 0;
        for route in &typed {
            let endpoints = finder.find(route);
            // It may be a file's path, a key or a heading.
            let may_be_name = route.method.is_none()
                || !naming::find(self.snapshot(), &text[route.range.clone()])?.is_empty();
            if endpoints.is_empty() && may_be_name {
                continue;
            }
            let mut handlers = Vec::new();
            for id in BTreeSet::from_iter(endpoints.iter().filter_map(|it| it.handler)) {
                handlers.extend(naming::by_id(self.snapshot(), id)?);
            }
            if handlers.is_empty() {
                found.unknown.push(without_handler(route, &endpoints));
            } else {
                found.handlers.push(handlers);
            }
            found.rest += &text[done..route.range.start];
            done = route.range.end;
        }
        found.rest += &text[done..];
        Ok(found)
    }

    /// None unless it is the handler of one of the product's routes.
    pub(super) fn handling(&self, id: i64) -> Result<Option<Handling>> {
        if !self.library.has_additions("route_on", self.snapshot())? || !self.may_be_handler(id)? {
            return Ok(None);
        }
        let traffic = self.traffic(Scope::Routed)?;
        let own = traffic.endpoints.iter().filter(|it| it.handler == Some(id) && !it.is_test);
        let routes = BTreeSet::from_iter(own.map(|it| format!("{} {}", it.method, it.path)));
        if routes.is_empty() {
            return Ok(None);
        }
        Ok(Some(Handling { routes, requests: self.requests_to(id, &traffic)? }))
    }

    /// To work out the routes is dear. It is spared for what the product calls, and neither
    /// decorates nor passes on.
    fn may_be_handler(&self, id: i64) -> Result<bool> {
        let snapshot = self.snapshot();
        let read = [("target", id.into()), ("kind", "read".into())];
        if !snapshot.select("decorator", &[("symbol", id.into())], [])?.is_empty()
            || !snapshot.select("reference", &read, [])?.is_empty()
        {
            return Ok(true);
        }
        let mut callers = Vec::new();
        snapshot
            .scan("call", &[("callee", id.into())], ["caller"], |[it]| callers.push(it.number()))?;
        for caller in callers {
            if naming::by_id(snapshot, caller)?.is_some_and(|it| !path::is_test(&it.file)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn requests_to(&self, handler: i64, traffic: &Traffic) -> Result<Vec<Step>> {
        let is_own = |&route: &usize| traffic.endpoints[route].handler == Some(handler);
        let mut steps = Vec::new();
        for request in traffic.requests.iter().filter(|it| it.matches.sure.iter().any(is_own)) {
            let caller = naming::by_id(self.snapshot(), request.caller)?;
            steps.push(Step {
                file: request.file.clone(),
                line: request.line,
                qualified: caller.map(|it| it.qualified).unwrap_or_default(),
                text: format!("request {} {}", request.method, request.url),
            });
        }
        steps.sort_by_cached_key(|it| (path::is_test(&it.file), it.file.clone(), it.line));
        steps.dedup_by(|a, b| a.file == b.file && a.line == b.line);
        Ok(steps)
    }
}

fn without_handler(typed: &TypedRoute, endpoints: &[&Endpoint]) -> String {
    let route = format!("{} {}", typed.method.as_deref().unwrap_or_default(), typed.path);
    let route = route.trim_start();
    match endpoints.first() {
        Some(Endpoint { file, line, .. }) => {
            format!("the handler of `{route}` is not known\nhelp: the route is at {file}:{line}")
        }
        None => format!("no known route takes `{route}`\nhelp: `codalog routes` lists them"),
    }
}
