//! Which routes a URL reaches.

use rustc_hash::FxHashSet;

use super::declared::{Declared, Topic};
use super::deployment::Deployment;
use super::fallbacks::fallbacks;
use super::model::{ANY_METHOD, Endpoint, Matches};
use super::tree::{Fit, NodeId, Tree};
use super::url::{Base, Url, segments};
use crate::lang::Language;
use crate::source::path;

/// How many segments a base URL, or the prefix that a proxy takes off, is taken to have at most.
const MAX_PREFIX: usize = 3;
/// A request that may reach more routes than this is taken to reach all of its method.
const MAX_POSSIBLE: usize = 100;

struct Candidate {
    route: usize,
    fits: Vec<Fit>,
    /// How many segments of the route stand before the URL's, if a base can be taken to have them.
    prefix: Option<usize>,
    /// The URL starts with the route's base path.
    has_base_path: bool,
}

/// How likely it is that a request is for a route. An earlier field counts for more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_of_test: bool,
    has_base_path: bool,
    takes_no_rest: bool,
    needs_no_base: bool,
    is_in_own_package: bool,
    fits: Vec<Fit>,
    has_same_method: bool,
    has_same_end: bool,
    closeness: usize,
}

/// What decides, besides its URL, where a request goes.
#[derive(Clone, Copy)]
pub struct Sender<'s> {
    pub method: &'s str,
    pub file: &'s str,
    pub is_in_process: bool,
}

impl Sender<'_> {
    /// Where a route is written says nothing of a request that goes over the network.
    fn closeness(self, route: &Endpoint) -> usize {
        path::closeness(&route.file, self.file) * usize::from(self.is_in_process)
    }

    fn can_reach(self, Endpoint { method, file, .. }: &Endpoint) -> bool {
        let family = |file| Language::of(file).map(|language| language.family);
        let fits_method = method == self.method
            || [method, self.method].contains(&ANY_METHOD)
            || (self.method == "HEAD" && method == "GET");
        fits_method && (!self.is_in_process || family(file) == family(self.file))
    }
}

pub struct Routes<'e> {
    pub endpoints: &'e [Endpoint],
    pub deployment: Deployment<'e>,
    /// Its paths have no base path.
    tree: Tree,
    fallbacks: FxHashSet<usize>,
    /// The files in which the first route that fits is taken.
    ordered: FxHashSet<&'e str>,
    /// The files that call a client.
    requesting: FxHashSet<&'e str>,
}

impl<'e> Routes<'e> {
    pub fn new(endpoints: &'e [Endpoint], declared: &'e Declared) -> Self {
        let deployment = Deployment::new(endpoints, declared);
        let mut tree = Tree::new();
        for (position, route) in endpoints.iter().enumerate() {
            tree.insert(position, deployment.own_path(route), &route.written);
        }
        Self {
            endpoints,
            tree,
            fallbacks: fallbacks(endpoints, &deployment),
            deployment,
            ordered: declared.about(Topic::Ordered).map(|it| &*it.file).collect(),
            requesting: declared.calls.iter().map(|it| &*it.file).collect(),
        }
    }

    pub fn matches(&self, url: &Url, sender: Sender) -> Matches {
        if url.is_unknown() {
            return Matches { is_unbounded: true, ..Matches::default() };
        }
        let mut candidates = self.as_written(url, sender);
        let mut sure = self.best(&candidates, url, sender);
        let is_inferred = sure.is_empty() || self.lacks_base_path(&sure, &candidates, sender);
        if url.base != Base::Root {
            candidates.extend(self.under_a_base(url, sender));
            if sure.is_empty() || url.base == Base::Unknown {
                sure = self.best(&candidates, url, sender);
            }
        }
        if sure.is_empty() && !sender.is_in_process {
            candidates.extend(self.behind_a_proxy(url, sender));
            sure = self.best(&candidates, url, sender);
        }
        if sure.iter().any(|&route| self.has_unplaced_rival(route, &candidates, url)) {
            sure.clear();
        }
        let is_possible = |candidate: &&Candidate| {
            !sure.contains(&candidate.route)
                && !self.is_outdone(candidate, &sure, &candidates, sender)
        };
        let possible = candidates.iter().filter(is_possible).map(|candidate| candidate.route);
        let mut possible = Vec::from_iter(possible);
        possible.sort_unstable();
        possible.dedup();
        let is_unbounded = sure.is_empty() || possible.len() > MAX_POSSIBLE;
        possible.truncate(MAX_POSSIBLE);
        if sure.is_empty() && !possible.iter().any(|&route| self.is_telling(route)) {
            sure = self.best(&self.of_test_helpers(url, sender), url, sender);
        }
        Matches { is_inferred: is_inferred && !sure.is_empty(), sure, possible, is_unbounded }
    }

    /// A route that takes every path says nothing of a URL.
    pub fn is_telling(&self, route: usize) -> bool {
        let own = segments(self.deployment.own_path(&self.endpoints[route]));
        own.iter().any(|it| it.contains(char::is_alphanumeric)) && !self.fallbacks.contains(&route)
    }

    fn as_written(&self, url: &Url, sender: Sender) -> Vec<Candidate> {
        let mut found = self.taking(self.candidates(NodeId::ROOT, &url.segments, url), sender);
        for (rest, folder) in self.deployment.below_base_paths(&url.segments) {
            let mut below = self.taking(self.candidates(NodeId::ROOT, rest, url), sender);
            below.retain(|it| path::is_within(&self.endpoints[it.route].file, folder));
            found.extend(below.into_iter().map(|it| Candidate { has_base_path: true, ..it }));
        }
        found
    }

    /// A client in the same process needs none. For any other, a base URL or a proxy must add it.
    fn lacks_base_path(&self, sure: &[usize], all: &[Candidate], sender: Sender) -> bool {
        let needs_one = |route: &Endpoint| self.deployment.own_path(route) != route.path;
        !sender.is_in_process
            && sure.iter().any(|&route| needs_one(&self.endpoints[route]))
            && !all.iter().any(|it| it.has_base_path && sure.contains(&it.route))
    }

    fn under_a_base(&self, url: &Url, sender: Sender) -> Vec<Candidate> {
        let Some((first, rest)) = url.segments.split_first() else { return Vec::new() };
        let mut found = Vec::new();
        for (node, prefix) in self.tree.inner_nodes(first.trim_end_matches('*')) {
            for mut candidate in self.taking(self.candidates(node, rest, url), sender) {
                candidate.fits.insert(0, Fit::Same);
                candidate.prefix = prefix.filter(|&length| length <= MAX_PREFIX);
                found.push(candidate);
            }
        }
        found
    }

    /// A proxy, or the server's config, may account for a prefix that no route has.
    fn behind_a_proxy(&self, url: &Url, sender: Sender) -> Vec<Candidate> {
        let from = |start: usize| {
            let (prefix, rest) = url.segments.split_at_checked(start)?;
            let is_start = self.tree.has_start(rest.first()?.trim_end_matches('*'));
            is_start.then_some((prefix, rest))
        };
        // The project's own proxy has a route that starts as the URL does.
        let is_own_proxy = || {
            let found = self.candidates(NodeId::ROOT, &url.segments, url);
            found.iter().any(|it| self.fallbacks.contains(&it.route))
        };
        let mut starts = usize::from(!self.fallbacks.is_empty() && is_own_proxy())..=MAX_PREFIX;
        match starts.find_map(from) {
            Some((prefix, rest)) if prefix.iter().any(|it| it.contains("api")) => {
                self.taking(self.candidates(NodeId::ROOT, rest, url), sender)
            }
            _ => Vec::new(),
        }
    }

    /// A test file that has routes and makes no request is there for the others of its package.
    fn of_test_helpers(&self, url: &Url, sender: Sender) -> Vec<Candidate> {
        if !sender.is_in_process || !path::is_test(sender.file) {
            return Vec::new();
        }
        let mut found = self.candidates(NodeId::ROOT, &url.segments, url);
        found.retain(|candidate| {
            let route = &self.endpoints[candidate.route];
            route.is_test
                && !self.requesting.contains(&*route.file)
                && self.deployment.share_package(&route.file, sender.file)
                && sender.can_reach(route)
        });
        found
    }

    fn candidates(&self, start: NodeId, segments: &[String], url: &Url) -> Vec<Candidate> {
        let found = self.tree.routes(start, segments, url.has_open_end).into_iter();
        found
            .map(|(route, fits)| Candidate { route, fits, prefix: Some(0), has_base_path: false })
            .collect()
    }

    /// The routes of a test are for that test's own requests.
    fn taking(&self, mut candidates: Vec<Candidate>, sender: Sender) -> Vec<Candidate> {
        candidates.retain(|candidate| {
            let route = &self.endpoints[candidate.route];
            (!route.is_test || route.file == sender.file) && sender.can_reach(route)
        });
        candidates
    }

    fn is_sure(&self, candidate: &Candidate, url: &Url) -> bool {
        let fits = &candidate.fits;
        let is_root = url.segments.is_empty() || fits.is_empty();
        let has_text = fits.iter().any(|&fit| fit >= Fit::Pattern);
        let is_catch_all = self.fallbacks.contains(&candidate.route)
            || (!has_text && (fits.contains(&Fit::Rest) || url.base != Base::Root));
        candidate.prefix.is_some() && !fits.contains(&Fit::Loose) && (is_root || !is_catch_all)
    }

    /// The most specific routes, unless it is open which of several is meant.
    fn best(&self, candidates: &[Candidate], url: &Url, sender: Sender) -> Vec<usize> {
        let rank = |candidate: &'_ Candidate| {
            let route = &self.endpoints[candidate.route];
            Rank {
                is_of_test: route.is_test,
                has_base_path: candidate.has_base_path,
                takes_no_rest: !candidate.fits.contains(&Fit::Rest),
                needs_no_base: candidate.prefix == Some(0),
                is_in_own_package: sender.is_in_process
                    && self.deployment.share_package(&route.file, sender.file),
                fits: candidate.fits.clone(),
                has_same_method: route.method == sender.method,
                has_same_end: route.path.ends_with('/') == url.text.ends_with('/'),
                closeness: sender.closeness(route),
            }
        };
        let sure = candidates.iter().filter(|it| self.is_sure(it, url));
        let top = sure.clone().map(rank).max();
        let best = Vec::from_iter(sure.filter(|it| Some(rank(it)) == top));
        let differ = |pair: &[&Candidate]| {
            let [a, b] = [pair[0], pair[1]].map(|it| &self.endpoints[it.route]);
            (sender.method == ANY_METHOD && a.handler != b.handler)
                || (pair[0].prefix != Some(0) && a.path != b.path)
        };
        let mut routes = Vec::from_iter(best.iter().map(|candidate| candidate.route));
        routes.sort_unstable();
        routes.dedup();
        if best.windows(2).any(differ) { Vec::new() } else { routes }
    }

    /// Whether a route wins by a parameter, while one with an unknown part may have the URL's text.
    fn has_unplaced_rival(&self, winner: usize, all: &[Candidate], url: &Url) -> bool {
        let path = |route: usize| self.deployment.own_path(&self.endpoints[route]);
        let has_parameter = path(winner).split('{').skip(1).any(|it| !it.starts_with('?'));
        let is_rival = |it: &Candidate| {
            path(it.route).contains("{?")
                && self.is_sure(it, url)
                && self.is_telling(it.route)
                && specificity(path(it.route)) > specificity(path(winner))
        };
        has_parameter && !self.endpoints[winner].is_test && all.iter().any(is_rival)
    }

    /// Whether a route cannot get a request, because one of the same application has its text.
    fn is_outdone(
        &self,
        candidate: &Candidate,
        sure: &[usize],
        all: &[Candidate],
        sender: Sender,
    ) -> bool {
        let route = &self.endpoints[candidate.route];
        let outdoes = |winner: &Candidate| {
            let other = &self.endpoints[winner.route];
            let comes_first = route.file == other.file
                && route.line < other.line
                && self.ordered.contains(&*route.file);
            other.is_test
                || (winner.prefix == candidate.prefix
                    && winner.fits > candidate.fits
                    && differs_only_by_text(&other.path, &route.path)
                    && self.deployment.share_package(&other.file, &route.file)
                    && sender.closeness(other) >= sender.closeness(route)
                    && !comes_first)
        };
        !candidate.fits.contains(&Fit::Loose)
            && all.iter().filter(|it| sure.contains(&it.route)).any(outdoes)
    }
}

/// How many segments of a path have text, and whether it is no catch-all.
fn specificity(path: &str) -> (usize, bool) {
    let texts = segments(path).iter().filter(|it| it.contains(char::is_alphanumeric)).count();
    (texts, !path.contains("{*"))
}

/// A parameter that only the winner has may refuse its value, as Flask's `<int:id>` does.
fn differs_only_by_text(winner: &str, loser: &str) -> bool {
    let mut others = loser.split('/');
    winner.split('/').all(|own| others.next() == Some(own) || !own.contains('{'))
}
