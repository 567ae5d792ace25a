//! Which routes a URL reaches. They are kept as a tree of segments, so a match looks at few of them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{ANY_METHOD, Endpoint, Matches};
use super::url::{Base, Url, segments};
use crate::lang::{Language, fits};
use crate::source::path;

/// How many segments a base URL, or the prefix that a proxy takes off, is taken to have at most.
const MAX_PREFIX: usize = 3;
/// A request that may reach more routes than this is taken to reach all of its method.
const MAX_POSSIBLE: usize = 100;
/// Stands for any number of segments.
const REST: &str = "**";

#[derive(Default)]
struct Node {
    literals: FxHashMap<String, usize>,
    /// The segments that have a parameter.
    patterns: FxHashMap<String, usize>,
    routes: Vec<usize>,
    /// How many segments lead here, if none of them has a parameter.
    literal_depth: Option<usize>,
}

/// How well a segment of a URL fits that of a route.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// Only if an unknown part happens to be the route's text.
    Loose,
    Rest,
    Parameter,
    Pattern,
    Same,
}

struct Candidate {
    route: usize,
    fits: Vec<Fit>,
    /// How many segments of the route stand before the URL's, if a base can be taken to have them.
    prefix: Option<usize>,
}

/// How likely it is that a request is for a route. An earlier field counts for more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_of_test: bool,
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
}

pub struct Routes<'e> {
    pub endpoints: &'e [Endpoint],
    nodes: Vec<Node>,
    /// The nodes below the first level, by their segments.
    inner: FxHashMap<String, Vec<usize>>,
    /// The files in which the first route that fits is taken.
    ordered: FxHashSet<&'e str>,
    /// By file, the manifest of its package.
    manifests: FxHashMap<&'e str, &'e str>,
}

impl<'e> Routes<'e> {
    pub fn new(
        endpoints: &'e [Endpoint],
        ordered: FxHashSet<&'e str>,
        manifests: FxHashMap<&'e str, &'e str>,
    ) -> Self {
        let root = Node { literal_depth: Some(0), ..Node::default() };
        let mut routes =
            Self { endpoints, nodes: vec![root], inner: FxHashMap::default(), ordered, manifests };
        for (position, endpoint) in endpoints.iter().enumerate() {
            let mut node = 0;
            for written in endpoint.path.split('/') {
                let is_rest = written.starts_with("{*")
                    || (written.starts_with("{?") && written.ends_with('}'));
                for segment in segments(written) {
                    node = routes.child(node, if is_rest { REST.to_owned() } else { segment });
                }
            }
            routes.nodes[node].routes.push(position);
        }
        routes
    }

    fn child(&mut self, parent: usize, segment: String) -> usize {
        let next = self.nodes.len();
        let is_literal = !segment.contains('*');
        let Node { literals, patterns, literal_depth, .. } = &mut self.nodes[parent];
        let literal_depth = literal_depth.filter(|_| is_literal).map(|depth| depth + 1);
        let children = if is_literal { literals } else { patterns };
        let child = *children.entry(segment.clone()).or_insert(next);
        if child == next {
            self.nodes.push(Node { literal_depth, ..Node::default() });
            if is_literal && parent != 0 {
                self.inner.entry(segment).or_default().push(child);
            }
        }
        child
    }

    pub fn matches(&self, url: &Url, sender: Sender) -> Matches {
        if url.is_unknown() {
            return Matches { is_unbounded: true, ..Matches::default() };
        }
        let mut candidates = self.candidates(0, &url.segments, url, sender, Vec::new(), Some(0));
        let mut sure = self.best(&candidates, url, sender);
        let is_inferred = sure.is_empty();
        if url.base != Base::Root {
            candidates.extend(self.under_a_base(url, sender));
            if is_inferred || url.base == Base::Unknown {
                sure = self.best(&candidates, url, sender);
            }
        }
        if sure.is_empty() && !sender.is_in_process {
            candidates.extend(self.behind_a_proxy(url, sender));
            sure = self.best(&candidates, url, sender);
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
        Matches { is_inferred: is_inferred && !sure.is_empty(), sure, possible, is_unbounded }
    }

    fn under_a_base(&self, url: &Url, sender: Sender) -> Vec<Candidate> {
        let Some((first, rest)) = url.segments.split_first() else { return Vec::new() };
        let start = self.inner.get(first.trim_end_matches('*')).into_iter().flatten();
        let from = |&node: &usize| {
            let prefix = self.nodes[node].literal_depth.map(|depth| depth - 1);
            let prefix = prefix.filter(|&length| length <= MAX_PREFIX);
            self.candidates(node, rest, url, sender, vec![Fit::Same], prefix)
        };
        start.flat_map(from).collect()
    }

    /// A proxy, or the server's config, may account for a prefix that no route has.
    fn behind_a_proxy(&self, url: &Url, sender: Sender) -> Vec<Candidate> {
        let known = &self.nodes[0].literals;
        let start = url.segments.iter().position(|it| known.contains_key(it.trim_end_matches('*')));
        let start = start.filter(|&start| (1..=MAX_PREFIX).contains(&start));
        match start.map(|start| url.segments.split_at(start)) {
            Some((prefix, rest)) if prefix.iter().any(|it| it.contains("api")) => {
                self.candidates(0, rest, url, sender, Vec::new(), Some(0))
            }
            _ => Vec::new(),
        }
    }

    fn candidates(
        &self,
        start: usize,
        segments: &[String],
        url: &Url,
        sender: Sender,
        fits: Vec<Fit>,
        prefix: Option<usize>,
    ) -> Vec<Candidate> {
        let mut found = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![(start, 0, fits)];
        while let Some((node, done, fits)) = pending.pop() {
            if !seen.insert((node, done)) {
                continue;
            }
            let steps = self.steps(&self.nodes[node], &segments[done..], url.has_open_end);
            for (child, taken, fit) in steps {
                pending.push((child, done + taken, [&fits[..], &[fit]].concat()));
            }
            if done == segments.len() {
                let routes = self.nodes[node].routes.iter().filter(|&&it| self.takes(it, sender));
                found.extend(routes.map(|&route| Candidate { route, fits: fits.clone(), prefix }));
            }
        }
        found
    }

    /// The children of a node that fit, each with how many segments it takes. The best is last.
    fn steps(
        &self,
        node: &Node,
        segments: &[String],
        has_open_end: bool,
    ) -> Vec<(usize, usize, Fit)> {
        let mut steps = Vec::new();
        if let Some(&child) = node.patterns.get(REST) {
            steps.extend((0..=segments.len()).map(|taken| (child, taken, Fit::Rest)));
        }
        let Some(segment) = segments.first() else {
            let children = node.literals.values().chain(node.patterns.values());
            steps.extend(children.filter(|_| has_open_end).map(|&child| (child, 0, Fit::Loose)));
            return steps;
        };
        let is_unknown = segment.chars().all(|it| it == '*');
        for (pattern, &child) in node.patterns.iter().filter(|(pattern, _)| *pattern != REST) {
            let fit = match (pattern == "*", is_unknown) {
                (true, true) => Fit::Same,
                (true, false) => Fit::Parameter,
                (false, true) => Fit::Loose,
                (false, false) if fits(pattern, segment) => Fit::Pattern,
                (false, false) => continue,
            };
            steps.push((child, 1, fit));
        }
        // What follows the last text of a URL is most often a query string.
        let text = if segments.len() == 1 { segment.trim_end_matches('*') } else { segment };
        if segment.contains('*') {
            let fitting =
                node.literals.iter().filter(|(own, _)| *own != text && fits(segment, own));
            steps.extend(fitting.map(|(_, &child)| (child, 1, Fit::Loose)));
        }
        steps.extend(node.literals.get(text).map(|&child| (child, 1, Fit::Same)));
        steps
    }

    /// The routes of a test are for that test's own requests.
    fn takes(&self, route: usize, sender: Sender) -> bool {
        let Endpoint { method, file, is_test, .. } = &self.endpoints[route];
        let family = |file| Language::of(file).map(|language| language.family);
        let fits_method = method == sender.method
            || [method, sender.method].contains(&ANY_METHOD)
            || (sender.method == "HEAD" && method == "GET");
        fits_method
            && (!is_test || file == sender.file)
            && (!sender.is_in_process || family(file) == family(sender.file))
    }

    /// The most specific routes, unless it is open which of several is meant.
    fn best(&self, candidates: &[Candidate], url: &Url, sender: Sender) -> Vec<usize> {
        let is_sure = |it: &&Candidate| {
            let has_text = it.fits.iter().any(|&fit| fit >= Fit::Pattern);
            let is_catch_all =
                !has_text && (it.fits.contains(&Fit::Rest) || url.base != Base::Root);
            let is_root = it.fits.is_empty();
            it.prefix.is_some() && !it.fits.contains(&Fit::Loose) && (is_root || !is_catch_all)
        };
        let rank = |candidate: &'_ Candidate| {
            let route = &self.endpoints[candidate.route];
            Rank {
                is_of_test: route.is_test,
                takes_no_rest: !candidate.fits.contains(&Fit::Rest),
                needs_no_base: candidate.prefix == Some(0),
                is_in_own_package: sender.is_in_process
                    && self.package(&route.file) == self.package(sender.file),
                fits: candidate.fits.clone(),
                has_same_method: route.method == sender.method,
                has_same_end: route.path.ends_with('/') == url.text.ends_with('/'),
                closeness: sender.closeness(route),
            }
        };
        let sure = candidates.iter().filter(is_sure);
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

    /// Without a manifest, each folder at the top may be a service or a checkout of its own.
    fn package<'f>(&'f self, file: &'f str) -> &'f str {
        let top = file.split_once('/').map_or("", |(top, _)| top);
        self.manifests.get(file).copied().unwrap_or(top)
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
                    && self.package(&other.file) == self.package(&route.file)
                    && sender.closeness(other) >= sender.closeness(route)
                    && !comes_first)
        };
        !candidate.fits.contains(&Fit::Loose)
            && all.iter().filter(|it| sure.contains(&it.route)).any(outdoes)
    }
}

/// A parameter that only the winner has may refuse its value, as Flask's `<int:id>` does.
fn differs_only_by_text(winner: &str, loser: &str) -> bool {
    let mut others = loser.split('/');
    winner.split('/').all(|own| others.next() == Some(own) || !own.contains('{'))
}
