//! The paths of the routes as a tree of segments, so that a match looks at few of them.

use regex::{Regex, RegexBuilder};
use rustc_hash::{FxHashMap, FxHashSet};

use super::constraint::constraint;
use super::url::segments;
use crate::lang::fits;

/// Stands for any number of segments.
const REST: &str = "**";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeId(usize);

impl NodeId {
    pub const ROOT: Self = Self(0);
}

#[derive(Default)]
struct Node {
    literals: FxHashMap<String, NodeId>,
    /// The segments that have a parameter.
    patterns: FxHashMap<String, NodeId>,
    /// The parameters that take only some values, by their regexes.
    constrained: FxHashMap<String, NodeId>,
    routes: Vec<usize>,
    /// How many segments lead here, if none of them has a parameter.
    literal_depth: Option<usize>,
}

/// How well a segment of a URL fits that of a route.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// Only if an unknown part happens to be the route's text.
    Loose,
    Rest,
    Parameter,
    /// A parameter that takes only some values takes this one.
    Constraint,
    Pattern,
    Same,
}

enum Segment {
    /// With a `*` for each parameter.
    Plain(String),
    Constrained(String),
}

struct Step {
    child: NodeId,
    /// How many segments of the URL it takes.
    taken: usize,
    fit: Fit,
}

pub struct Tree {
    nodes: Vec<Node>,
    /// The nodes below the first level, by their segments.
    inner: FxHashMap<String, Vec<NodeId>>,
    /// Each constraint, unless it is in a dialect that cannot be read.
    regexes: FxHashMap<String, Option<Regex>>,
}

impl Tree {
    pub fn new() -> Self {
        let root = Node { literal_depth: Some(0), ..Node::default() };
        Self { nodes: vec![root], inner: FxHashMap::default(), regexes: FxHashMap::default() }
    }

    /// `path` is as in `endpoints`, and `written` as the framework spells it.
    pub fn insert(&mut self, route: usize, path: &str, written: &str) {
        let mut node = NodeId::ROOT;
        for piece in path.split('/') {
            if let Some(segment) = self.segment(piece, written) {
                node = self.child(node, segment);
            }
        }
        self.nodes[node.0].routes.push(route);
    }

    fn segment(&mut self, piece: &str, written: &str) -> Option<Segment> {
        if piece.starts_with("{*") || (piece.starts_with("{?") && piece.ends_with('}')) {
            return Some(Segment::Plain(REST.to_owned()));
        }
        let name = piece.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
        if let Some(regex) = name.and_then(|name| constraint(written, name))
            && self.regexes.entry(regex.clone()).or_insert_with_key(|it| compiled(it)).is_some()
        {
            return Some(Segment::Constrained(regex));
        }
        segments(piece).pop().map(Segment::Plain)
    }

    fn child(&mut self, parent: NodeId, segment: Segment) -> NodeId {
        let next = NodeId(self.nodes.len());
        let node = &mut self.nodes[parent.0];
        let (children, key, is_literal) = match segment {
            Segment::Constrained(regex) => (&mut node.constrained, regex, false),
            Segment::Plain(text) if text.contains('*') => (&mut node.patterns, text, false),
            Segment::Plain(text) => (&mut node.literals, text, true),
        };
        let child = *children.entry(key.clone()).or_insert(next);
        if child == next {
            let literal_depth = node.literal_depth.filter(|_| is_literal).map(|depth| depth + 1);
            self.nodes.push(Node { literal_depth, ..Node::default() });
            if is_literal && parent != NodeId::ROOT {
                self.inner.entry(key).or_default().push(child);
            }
        }
        child
    }

    /// Whether some path starts with this segment.
    pub fn has_start(&self, segment: &str) -> bool {
        self.nodes[NodeId::ROOT.0].literals.contains_key(segment)
    }

    /// Where a segment stands after others, each with how many those are if all of them are text.
    pub fn inner_nodes(&self, segment: &str) -> impl Iterator<Item = (NodeId, Option<usize>)> {
        let nodes = self.inner.get(segment).into_iter().flatten();
        nodes.map(|&node| (node, self.nodes[node.0].literal_depth.map(|depth| depth - 1)))
    }

    /// The routes that some segments lead to, each with how they fit.
    pub fn routes(
        &self,
        start: NodeId,
        segments: &[String],
        has_open_end: bool,
    ) -> Vec<(usize, Vec<Fit>)> {
        let mut found = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![(start, 0, Vec::new())];
        while let Some((id, done, fits)) = pending.pop() {
            if !seen.insert((id, done)) {
                continue;
            }
            let node = &self.nodes[id.0];
            for Step { child, taken, fit } in self.steps(node, &segments[done..], has_open_end) {
                pending.push((child, done + taken, [&fits[..], &[fit]].concat()));
            }
            if done == segments.len() {
                found.extend(node.routes.iter().map(|&route| (route, fits.clone())));
            }
        }
        found
    }

    /// The best is last.
    fn steps(&self, node: &Node, segments: &[String], has_open_end: bool) -> Vec<Step> {
        let mut steps = Vec::new();
        if let Some(&child) = node.patterns.get(REST) {
            steps.extend((0..=segments.len()).map(|taken| Step { child, taken, fit: Fit::Rest }));
        }
        let Some(segment) = segments.first() else {
            if has_open_end {
                let children = [&node.literals, &node.patterns, &node.constrained];
                let children = children.into_iter().flat_map(|it| it.values());
                steps.extend(children.map(|&child| Step { child, taken: 0, fit: Fit::Loose }));
            }
            return steps;
        };
        let mut take = |child, fit: Option<Fit>| {
            steps.extend(fit.map(|fit| Step { child, taken: 1, fit }));
        };
        for (pattern, &child) in node.patterns.iter().filter(|(pattern, _)| *pattern != REST) {
            take(child, fit_of_pattern(pattern, segment));
        }
        for (regex, &child) in &node.constrained {
            take(child, self.fit_of_constraint(regex, segment));
        }
        // What follows the last text of a URL is most often a query string.
        let text = if segments.len() == 1 { segment.trim_end_matches('*') } else { segment };
        if segment.contains('*') {
            for (own, &child) in &node.literals {
                take(child, (own != text && fits(segment, own)).then_some(Fit::Loose));
            }
        }
        if let Some(&child) = node.literals.get(text) {
            take(child, Some(Fit::Same));
        }
        steps
    }

    /// A value with an unknown part or an escape is not judged.
    fn fit_of_constraint(&self, regex: &str, segment: &str) -> Option<Fit> {
        match &self.regexes[regex] {
            Some(regex) if segment.is_ascii() && !segment.contains(['*', '%']) => {
                regex.is_match(segment).then_some(Fit::Constraint)
            }
            _ => fit_of_pattern("*", segment),
        }
    }
}

fn fit_of_pattern(pattern: &str, segment: &str) -> Option<Fit> {
    let is_unknown = segment.chars().all(|it| it == '*');
    match (pattern == "*", is_unknown) {
        (true, true) => Some(Fit::Same),
        (true, false) => Some(Fit::Parameter),
        (false, true) => Some(Fit::Loose),
        (false, false) => fits(pattern, segment).then_some(Fit::Pattern),
    }
}

/// The segments of a URL have lost their case.
fn compiled(regex: &str) -> Option<Regex> {
    RegexBuilder::new(&format!("^(?:{regex})$")).case_insensitive(true).build().ok()
}
