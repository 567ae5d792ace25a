//! From the calls of clients to requests, through the functions that wrap those calls.
//!
//! A request belongs to the innermost function that knows where it goes. So that of
//! ``removePet(id) { send("DELETE", `/pets/${id}`) }`` is `removePet`'s: `send` does not know, and
//! the callers of `removePet` add nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::asking::asked;
use super::callers::{Callers, Usage};
use super::declared::{ClientCall, Declared, Hint, Topic};
use super::model::{ANY_METHOD, Client, Endpoint, Matches, Request, Status};
use super::naming::RouteNames;
use super::routes::{Routes, Sender};
use super::serving::serving_files;
use super::subclasses::Subclasses;
use super::url::{Base, Url};
use crate::cancel::Cancel;
use crate::error::Result;
use crate::index::Ids;
use crate::resolve::partial::{Call, Evaluator, Function};
use crate::source::path;
use crate::store::{Snapshot, schema};

/// How many wrappers may lie between a request and its client.
const MAX_WRAPPERS: usize = 12;
/// How much work the evaluator may do before no further wrapper is followed: this, and some for
/// each call in the project.
const BASE_WORK: u64 = 2_000_000;
const WORK_PER_CALL: u64 = 20;
/// After this much work of the evaluator in which a client's callers gave no route, no further
/// wrapper is followed. A URL from the settings would otherwise be sought along every chain of callers.
const MAX_FRUITLESS_WORK: u64 = 30_000;

/// A request, with what only tracing needs to know of it.
#[derive(Clone)]
struct Traced {
    request: Request,
    site: Option<i64>,
    url: Url,
}

impl Traced {
    fn is_open(&self) -> bool {
        self.url.is_open() || self.request.method == ANY_METHOD
    }

    fn into_possible(self) -> Self {
        Self { request: self.request.into_possible(), ..self }
    }

    /// Whether this request of a caller says more than the one that the wrapper makes by itself.
    fn adds_to(&self, inner: &Self) -> bool {
        let [own, other] = [self, inner].map(|it| &it.url);
        let is_in_test = |it: &Self| path::is_test(&it.request.file);
        self.request.method != inner.request.method
            || own.is_foreign != other.is_foreign
            || (other.is_open() && own.segments.len() > other.segments.len())
            || (other.has_open_end && own.segments != other.segments)
            || (other.is_unknown() && (!own.is_unknown() || is_in_test(self) != is_in_test(inner)))
    }
}

/// How well a request is known. An earlier field counts for more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Grade {
    is_stated: bool,
    is_exact: bool,
    is_matched: bool,
    may_be_unread: bool,
    has_path: bool,
    has_known_client: bool,
    has_known_start: bool,
}

impl Grade {
    fn of(Traced { request, url, .. }: &Traced) -> Self {
        Self {
            is_stated: request.is_stated,
            is_exact: request.is_matched() && !request.matches.is_inferred,
            is_matched: request.is_matched(),
            may_be_unread: request.status == Status::Unread,
            has_path: request.status != Status::Unknown,
            has_known_client: request.client != Client::Apparent,
            has_known_start: request.is_matched() || url.base != Base::Unknown,
        }
    }
}

struct Tracer<'a> {
    evaluator: Evaluator<'a>,
    callers: Callers<'a>,
    routes: Routes<'a>,
    names: RouteNames<'a>,
    max_work: u64,
    /// The work of the evaluator when this client was taken up, or last reached a route.
    last_fruit: u64,
    cancel: &'a Cancel,
}

#[tracing::instrument(level = "debug", skip_all, fields(calls = declared.calls.len()))]
pub fn requests(
    snapshot: &Snapshot,
    ids: &Ids,
    endpoints: &[Endpoint],
    declared: &Declared,
    cancel: &Cancel,
) -> Result<Vec<Request>> {
    let calls = snapshot.count(schema::relation("call_site"));
    let subclasses = Subclasses::new(snapshot, ids, cancel)?;
    let overriders = |class, name: &str| subclasses.overriding(class, name);
    let mut tracer = Tracer {
        evaluator: Evaluator::new(ids.program, &overriders),
        callers: Callers { snapshot, ids, known: FxHashMap::default() },
        routes: Routes::new(endpoints, declared),
        names: RouteNames::new(snapshot, endpoints, declared)?,
        max_work: BASE_WORK + WORK_PER_CALL * calls,
        last_fruit: 0,
        cancel,
    };
    let mut traced = tracer.of_calls(&declared.calls)?;
    tracing::debug!(work = tracer.evaluator.work, allowed = tracer.max_work);
    tracer.set_outbound_apart(snapshot, &mut traced)?;
    let lines =
        FxHashSet::from_iter(traced.iter().map(|it| (it.request.file.clone(), it.request.line)));
    let hidden = declared.about(Topic::Hidden);
    for hint in
        hidden.filter(|it| it.text.is_empty() || !lines.contains(&(it.file.clone(), it.line)))
    {
        let found = tracer.of_hint(hint).map(Traced::into_possible);
        traced.extend(found.map(|it| if hint.text.is_empty() { it } else { bounded(it) }));
    }
    traced.extend(declared.about(Topic::Declared).filter_map(|hint| tracer.of_hint(hint)));

    let mut requests = Vec::from_iter(traced.into_iter().map(|it| it.request));
    requests.retain(|it| it.is_stated || it.matches != Matches::default());
    requests.sort_unstable();
    requests.dedup();
    Ok(requests)
}

/// For text that need not be a URL at all, which then goes nowhere.
fn bounded(mut traced: Traced) -> Traced {
    traced.request.matches.is_unbounded = false;
    traced
}

impl Tracer<'_> {
    fn of_calls(&mut self, calls: &[ClientCall]) -> Result<Vec<Traced>> {
        let known = calls.iter().filter(|call| call.client != Client::Apparent);
        let known = FxHashSet::from_iter(known.map(|call| call.site));
        let endpoints = self.routes.endpoints.iter();
        let registrations = FxHashSet::from_iter(endpoints.map(|it| (&*it.file, it.line)));
        let mut by_site: FxHashMap<Option<i64>, Vec<Traced>> = FxHashMap::default();
        for client in calls {
            let ClientCall { site, caller, ref file, line, .. } = *client;
            let place = Usage { site: Some(site), caller, file: file.clone(), line };
            let Some(call) = self.callers.call_at(&self.evaluator, &place) else { continue };
            if client.client == Client::Apparent
                && (known.contains(&site)
                    || registrations.contains(&(file, line))
                    || self.evaluator.passes_function(call))
            {
                continue;
            }
            self.last_fruit = self.evaluator.work;
            for traced in self.trace(client, call, &mut Vec::new(), &place)? {
                by_site.entry(traced.site).or_default().extend(vetted(traced, client));
            }
        }
        let others = by_site.remove(&None).unwrap_or_default();
        Ok(by_site.into_values().flat_map(likeliest).chain(others).collect())
    }

    fn of_hint(&self, hint: &Hint) -> Option<Traced> {
        let place =
            Usage { site: None, caller: hint.symbol?, file: hint.file.clone(), line: hint.line };
        let url = Url::parse(&hint.text, Base::Settable);
        Some(self.matched(&place, &hint.method, url, Client::Network))
    }

    fn matched(&self, place: &Usage, method: &str, url: Url, client: Client) -> Traced {
        let is_in_process = matches!(client, Client::Test | Client::Redirect);
        let mut matches =
            self.routes.matches(&url, Sender { method, file: &place.file, is_in_process });
        let status = if url.is_foreign && client != Client::Test {
            Status::External
        } else if url.is_unknown() {
            Status::Unknown
        } else {
            self.status(&url, &matches)
        };
        // The project may be deployed there, and a test may give its own application any host.
        if status == Status::External {
            let is_in_test = path::is_test(&place.file);
            let mut possible = matches.sure;
            possible.extend(matches.possible.into_iter().filter(|_| is_in_test));
            let is_unbounded = is_in_test && url.is_unknown();
            matches = Matches { possible, is_unbounded, ..Matches::default() };
        }
        let request = Request {
            file: place.file.clone(),
            line: place.line,
            caller: place.caller,
            method: method.to_owned(),
            url: url.text.clone(),
            client,
            status,
            is_stated: true,
            matches,
        };
        Traced { request, site: place.site, url }
    }

    fn status(&self, url: &Url, matches: &Matches) -> Status {
        if !matches.sure.is_empty() {
            Status::Matched
        } else if matches.possible.iter().any(|&route| self.routes.is_telling(route)) {
            Status::Ambiguous
        } else if self.routes.deployment.may_be_unread(&url.segments) {
            Status::Unread
        } else {
            Status::Unmatched
        }
    }

    /// A server that sends a request to an address from its settings does not mean itself.
    fn set_outbound_apart(&self, snapshot: &Snapshot, all: &mut [Traced]) -> Result<()> {
        let Routes { endpoints, deployment, .. } = &self.routes;
        let is_doubtful = |Traced { request, url, .. }: &&mut Traced| {
            let is_own = |&it: &usize| deployment.share_package(&endpoints[it].file, &request.file);
            let Matches { sure, is_inferred, .. } = &request.matches;
            url.base != Base::Root
                && matches!(request.client, Client::Network | Client::Apparent)
                && !path::is_test(&request.file)
                && (matches!(request.status, Status::Unmatched | Status::Ambiguous)
                    || (*is_inferred && sure.iter().all(is_own)))
        };
        let doubtful = Vec::from_iter(all.iter_mut().filter(is_doubtful));
        if doubtful.is_empty() {
            return Ok(());
        }
        let serving = serving_files(snapshot, endpoints, deployment, self.cancel)?;
        for Traced { request, .. } in doubtful {
            if !serving.contains(&request.file) {
                continue;
            }
            request.matches.possible.append(&mut request.matches.sure);
            request.matches.is_inferred = false;
            if !deployment.has_other_server(&request.file) {
                request.status = Status::External;
            } else if request.status == Status::Matched {
                request.status = Status::Ambiguous;
            }
        }
        Ok(())
    }

    /// The requests that a client's call makes when it is reached by `chain`, which ends at `place`.
    fn trace(
        &mut self,
        client: &ClientCall,
        call: Call,
        chain: &mut Vec<(Function, Call)>,
        place: &Usage,
    ) -> Result<Vec<Traced>> {
        self.cancel.check()?;
        let mut here = self.evaluate(client, call, chain, place);
        let open = self.evaluator.take_open(chain.last().map_or(call, |&(_, outermost)| outermost));
        // What a caller passes for the end of a URL may hold more segments.
        let may_grow = |it: &Traced| it.is_open() || it.url.text.ends_with('}');
        let is_matched = here.iter().any(|it| it.request.is_matched());
        let is_settled = is_matched && !here.iter().any(|it| it.request.is_stated && may_grow(it));
        if is_matched {
            self.last_fruit = self.evaluator.work;
        }
        if is_settled || !self.may_go_beyond(chain) {
            return Ok(here);
        }
        for function in open {
            // One round of a recursion shows whether a function passes on its callers' URL or another.
            let rounds = chain.iter().filter(|&&(earlier, _)| earlier == function).count();
            match (rounds, here.iter().all(|it| it.url.is_unknown())) {
                (0, _) | (1, true) => {}
                (_, true) => return Ok(Vec::new()),
                (_, false) => continue,
            }
            let uses = self.callers.of(&mut self.evaluator, function, &place.file)?;
            let mut outer = Vec::new();
            for (place, caller) in &uses.calls {
                chain.push((function, *caller));
                outer.extend(self.trace(client, call, chain, place)?);
                chain.pop();
            }
            if !tell_more(&outer, &here) {
                if is_matched {
                    let longest = here.iter().map(|it| it.url.segments.len()).max();
                    outer.retain(|it| Some(it.url.segments.len()) > longest);
                    here.extend(outer.into_iter().map(Traced::into_possible));
                }
                continue;
            }
            for (place, caller) in &uses.namesakes {
                chain.push((function, *caller));
                let found = self.evaluate(client, call, chain, place).into_iter();
                outer.extend(found.filter_map(of_namesake));
                chain.pop();
                self.evaluator.take_open(call);
            }
            for place in &uses.references {
                let open = here.iter().map(|it| (&it.request.method, it.url.clone()));
                let open =
                    open.map(|(method, url)| self.matched(place, method, url, client.client));
                outer.extend(open.map(Traced::into_possible));
            }
            return Ok(outer);
        }
        Ok(here)
    }

    /// Whether the callers at the end of a chain are looked at. The first ones always are.
    fn may_go_beyond(&self, chain: &[(Function, Call)]) -> bool {
        let work = self.evaluator.work;
        let is_worth_it = work <= self.max_work && work - self.last_fruit <= MAX_FRUITLESS_WORK;
        chain.is_empty() || (is_worth_it && chain.len() < MAX_WRAPPERS)
    }

    fn evaluate(
        &mut self,
        client: &ClientCall,
        call: Call,
        chain: &[(Function, Call)],
        place: &Usage,
    ) -> Vec<Traced> {
        let run = self.evaluator.run(call, chain);
        let asked = asked(&mut self.evaluator, &run, client);
        let mut found = Vec::new();
        for text in &asked.urls {
            // Django's `redirect` takes the name of a route too.
            let urls = match self.names.paths(&text.text) {
                paths @ [_, ..]
                    if client.client == Client::Redirect && !text.text.contains('/') =>
                {
                    paths.iter().map(|&path| path.to_owned()).collect()
                }
                _ => self.names.expanded(&text.text),
            };
            for url in urls {
                for method in &asked.methods {
                    let url = Url::parse(&url, asked.base);
                    let traced = self.matched(place, &method.text, url, client.client);
                    let is_doubtful = text.is_doubtful || method.is_doubtful;
                    found.push(if is_doubtful { traced.into_possible() } else { traced });
                }
            }
        }
        found
    }
}

/// Whether the requests of a function's callers tell more than those that it makes by itself.
fn tell_more(outer: &[Traced], here: &[Traced]) -> bool {
    let known = FxHashSet::from_iter(here.iter().flat_map(|it| &it.request.matches.sure));
    let mut reached = outer.iter().flat_map(|it| &it.request.matches.sure);
    if reached.any(|route| !known.contains(route)) {
        return true;
    }
    let mut stated = here.iter().filter(|it| it.request.is_stated);
    let is_new = |it: &Traced| stated.clone().all(|own| it.adds_to(own));
    known.is_empty() && outer.iter().any(is_new) && stated.any(Traced::is_open)
}

/// A call that only has a wrapper's name counts if it is given a path, or stands in a test and is given
/// what is not known.
fn of_namesake(traced: Traced) -> Option<Traced> {
    let is_in_test = path::is_test(&traced.request.file);
    match (traced.url.is_unknown(), is_in_test) {
        (true, true) => Some(traced.into_possible()),
        (true, false) => None,
        (false, _) => Some(bounded(traced.into_possible())),
    }
}

/// A call that only looks like a request must have a URL that looks like one too.
fn vetted(traced: Traced, call: &ClientCall) -> Option<Traced> {
    let is_path = traced.url.has_slash() && !traced.url.is_unknown();
    match call.client {
        Client::Network | Client::Test => Some(traced),
        Client::Redirect => Some(traced.into_possible()),
        Client::Apparent if is_path || (traced.request.is_matched() && !call.is_resolved) => {
            Some(traced)
        }
        Client::Apparent if call.is_resolved => None,
        Client::Apparent => of_namesake(traced),
    }
}

/// Of the requests that one site may make, those that are stated are the best known. A URL that is put
/// together by conditions has forms that cannot happen, and those match no route. But a test's
/// URL that fits none may be for a route whose path is not known rightly.
fn likeliest(mut all: Vec<Traced>) -> Vec<Traced> {
    let Some(best) = all.iter().map(Grade::of).max() else { return all };
    let has_match = all.iter().any(|it| it.request.is_matched());
    all.sort_by_cached_key(|it| {
        (it.url.base == Base::Unknown, std::cmp::Reverse(it.url.text.len()), it.request.clone())
    });
    let mut seen = FxHashSet::default();
    let mut kept = Vec::new();
    for traced in all {
        let Request { method, matches, is_stated, .. } = &traced.request;
        let path = if has_match { Vec::new() } else { traced.url.segments.clone() };
        let is_best = *is_stated && Grade::of(&traced) == best;
        let is_of_test = *is_stated && path::is_test(&traced.request.file);
        if is_best && seen.insert((method.clone(), matches.sure.clone(), path)) {
            kept.push(traced);
        } else if has_match && !is_of_test && !traced.url.is_unknown() {
            kept.push(bounded(traced.into_possible()));
        } else {
            kept.push(traced.into_possible());
        }
    }
    kept
}
