//! Routes as a user types them: `PUT /users/{id}`, `/users/:id` or `http://localhost/users/7`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::declared::Declared;
use super::deployment::Deployment;
use super::fallbacks::fallbacks;
use super::model::{ANY_METHOD, Endpoint};
use super::tree::{Fit, NodeId, Tree};
use super::url::{Base, Url};

/// A shell's words come with commas between them, so one may stand after the method.
static ROUTE: LazyLock<Regex> = LazyLock::new(|| {
    let method = "(?i:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|ANY)";
    let route = format!(r#"(?:^|[\s,`"'(])((?:({method})[\s,]+)?((?:https?:/)?/[^\s,`"']*))"#);
    Regex::new(&route).expect("it is a valid regex")
});

/// The parameters that are not in braces: `(?P<id>\d+)`, `<int:id>`, `[id]` and `:id`.
static PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\(\?P?<\w+>[^()]*\)|<[^<>/]*>|\[+[^\[\]/]*\]+|([/.]):\w+(?:\([^/]*\))?")
        .expect("it is a valid regex")
});

pub struct TypedRoute<'t> {
    /// Where it stands in the text.
    pub range: Range<usize>,
    /// In capitals.
    pub method: Option<String>,
    pub path: &'t str,
}

impl<'t> TypedRoute<'t> {
    /// All in `text` that has the form of a route.
    pub fn all_in(text: &'t str) -> Vec<Self> {
        let mut routes = Vec::new();
        for found in ROUTE.captures_iter(text) {
            let (Some(whole), Some(path)) = (found.get(1), found.get(3)) else { continue };
            let method = found.get(2).map(|it| it.as_str().to_uppercase());
            let path = without_punctuation(path.as_str());
            // Among other words, a slash alone means "or".
            if method.is_some() || path != "/" || text.trim() == "/" {
                routes.push(Self { range: whole.range(), method, path });
            }
        }
        routes
    }

    fn takes(&self, route: &Endpoint) -> bool {
        let fits = |own: &str| own == route.method || [own, &*route.method].contains(&ANY_METHOD);
        !route.is_test && self.method.as_deref().is_none_or(fits)
    }
}

/// What ends a sentence is no part of the path before it.
fn without_punctuation(path: &str) -> &str {
    let has_group = path.contains('(');
    path.trim_end_matches(|c: char| ".?!;:".contains(c) || (c == ')' && !has_group))
}

pub struct RouteFinder<'e> {
    endpoints: &'e [Endpoint],
    tree: Tree,
}

impl<'e> RouteFinder<'e> {
    pub fn new(endpoints: &'e [Endpoint]) -> Self {
        let declared = Declared::default();
        let fallbacks = fallbacks(endpoints, &Deployment::new(endpoints, &declared));
        let mut tree = Tree::new();
        for (position, route) in endpoints.iter().enumerate() {
            if !fallbacks.contains(&position) {
                tree.insert(position, &route.path, &route.written);
            }
        }
        Self { endpoints, tree }
    }

    /// The routes that are spelled just so, or else the most specific that take the URL.
    pub fn find(&self, typed: &TypedRoute) -> Vec<&'e Endpoint> {
        let is_same = |it: &&Endpoint| it.path == typed.path || it.written == typed.path;
        let same = self.endpoints.iter().filter(is_same);
        let mut routes = Vec::from_iter(same.filter(|it| typed.takes(it)));
        if routes.is_empty() {
            routes = self.taking(typed);
        }
        let has_method = |it: &&Endpoint| Some(&it.method) == typed.method.as_ref();
        if routes.iter().any(has_method) {
            routes.retain(has_method);
        }
        routes
    }

    fn taking(&self, typed: &TypedRoute) -> Vec<&'e Endpoint> {
        let endpoints = self.endpoints;
        let url = Url::parse(&PARAMETER.replace_all(typed.path, "${1}*"), Base::Root);
        let mut found = self.tree.routes(NodeId::ROOT, &url.segments, false);
        found.retain(|(route, fits)| typed.takes(&endpoints[*route]) && is_meant(fits, typed));
        let rank = |fits: &[Fit]| (!fits.contains(&Fit::Rest), fits.to_vec());
        let best = found.iter().map(|(_, fits)| rank(fits)).max();
        found.retain(|(_, fits)| Some(rank(fits)) == best);
        found.sort();
        found.into_iter().map(|(route, _)| &endpoints[route]).collect()
    }
}

/// A route without text of its own would also take a misspelt URL, or the path of a file.
fn is_meant(fits: &[Fit], typed: &TypedRoute) -> bool {
    let has_text = fits.iter().any(|&fit| fit >= Fit::Pattern);
    let is_request = typed.method.is_some() && !fits.contains(&Fit::Rest);
    !fits.contains(&Fit::Loose) && (has_text || is_request)
}
