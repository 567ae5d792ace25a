//! The algorithms that spell out chains in a graph of texts, such as the paths of files.
//!
//! A rule that carries a chain along would be iterated once for each step of the longest one.

use std::collections::{BTreeMap, BTreeSet};

use cozo::{DataValue, NamedRows, SimpleFixedRule};
use miette::{IntoDiagnostic, miette};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Tarjan;
use crate::cancel::Cancel;
use crate::error::Result;

/// A longer chain is shown by its start and its end, so that the texts grow no faster than the graph.
const MAX_SHOWN_NODES: usize = 20;
/// How many edges one search for the way back around a cycle may look at, for the same reason.
const MAX_SEARCHED_EDGES: usize = 20_000;

type Node = usize;
type Row = Vec<DataValue>;

/// Each with its name.
pub fn algorithms(cancel: &Cancel) -> [(&'static str, SimpleFixedRule); 2] {
    let for_chains = cancel.clone();
    let for_cycles = cancel.clone();
    [
        (
            "Chains",
            SimpleFixedRule::new(4, move |rules, given| chains(&rules, &given, &for_chains)),
        ),
        ("Cycles", SimpleFixedRule::new(3, move |rules, _| cycles(&rules, &for_cycles))),
    ]
}

/// `Chains(edge[from, to], end[group, node], nearest: n)` gives `[group, node, hops, chain]`.
fn chains(
    rules: &[NamedRows],
    settings: &BTreeMap<String, DataValue>,
    cancel: &Cancel,
) -> miette::Result<NamedRows> {
    let misused =
        || miette!("`Chains` takes the rules [from, to] and [group, node], whose nodes are texts");
    let [edges, ends] = rules else { return Err(misused()) };
    let edges = pairs(edges, DataValue::get_str).ok_or_else(misused)?;
    let ends = pairs(ends, Some).ok_or_else(misused)?;
    let nearest = match settings.get("nearest") {
        Some(given) => given.get_int().ok_or_else(|| miette!("`nearest` is a whole number"))?,
        None => i64::MAX,
    };
    let graph = TextGraph::new(&edges, ends.iter().map(|&(_, node)| node));
    let rows = graph.chains(&ends, nearest, cancel).into_diagnostic()?;
    Ok(NamedRows::new(Vec::new(), rows))
}

/// `Cycles(edge[from, to])` gives `[from, to, chain]` for each edge that lies on a cycle.
fn cycles(rules: &[NamedRows], cancel: &Cancel) -> miette::Result<NamedRows> {
    let misused = || miette!("`Cycles` takes one rule [from, to], whose nodes are texts");
    let [edges] = rules else { return Err(misused()) };
    let edges = pairs(edges, DataValue::get_str).ok_or_else(misused)?;
    let rows = TextGraph::new(&edges, []).cycles(cancel).into_diagnostic()?;
    Ok(NamedRows::new(Vec::new(), rows))
}

/// There are none unless each row is a value that `first` accepts, and a text.
fn pairs<'a, T>(
    rule: &'a NamedRows,
    first: impl Fn(&'a DataValue) -> Option<T>,
) -> Option<Vec<(T, &'a str)>> {
    let pair = |row: &'a Row| match &row[..] {
        [left, right] => Some((first(left)?, right.get_str()?)),
        _ => None,
    };
    rule.rows.iter().map(pair).collect()
}

/// Nodes are numbered in the order of their texts, which decides between chains of one length.
struct TextGraph<'a> {
    texts: Vec<&'a str>,
    numbers: FxHashMap<&'a str, Node>,
    successors: Vec<Vec<Node>>,
    predecessors: Vec<Vec<Node>>,
}

/// A node from which a chain leads to one of a group's ends.
#[derive(Clone, Copy)]
struct Link<'a> {
    group: &'a DataValue,
    node: Node,
    hops: i64,
    /// The position of the following link.
    next: Option<usize>,
    end: Node,
}

impl<'a> TextGraph<'a> {
    fn new(edges: &[(&'a str, &'a str)], further: impl IntoIterator<Item = &'a str>) -> Self {
        let linked = edges.iter().flat_map(|&(from, to)| [from, to]);
        let texts = Vec::from_iter(BTreeSet::from_iter(linked.chain(further)));
        let numbers = FxHashMap::from_iter(texts.iter().copied().zip(0..));
        let mut successors = vec![Vec::new(); texts.len()];
        let mut predecessors = vec![Vec::new(); texts.len()];
        for (from, to) in edges {
            successors[numbers[from]].push(numbers[to]);
            predecessors[numbers[to]].push(numbers[from]);
        }
        Self { texts, numbers, successors, predecessors }
    }

    /// Searches backward from all ends at once. A node is kept for its `nearest` groups.
    #[expect(clippy::mutable_key_type, reason = "a regex value has a cache, which is not hashed")]
    fn chains(
        &self,
        ends: &[(&DataValue, &str)],
        nearest: i64,
        cancel: &Cancel,
    ) -> Result<Vec<Row>> {
        let mut links = Vec::new();
        for &(group, text) in ends {
            let node = self.numbers[text];
            links.push(Link { group, node, hops: 0, next: None, end: node });
        }
        let mut seen = FxHashSet::from_iter(links.iter().map(|link| (link.group, link.node)));
        let mut group_counts = vec![0; self.texts.len()];
        let mut level = 0..links.len();
        while !level.is_empty() {
            links[level.clone()].sort_unstable_by_key(|link| (link.node, link.group));
            for position in level.clone() {
                cancel.check_at(position)?;
                let link = links[position];
                for &node in &self.predecessors[link.node] {
                    if group_counts[node] < nearest && seen.insert((link.group, node)) {
                        group_counts[node] += 1;
                        links.push(Link {
                            node,
                            hops: link.hops + 1,
                            next: Some(position),
                            ..link
                        });
                    }
                }
            }
            level = level.end..links.len();
        }
        let row = |link: &Link| {
            let onward = std::iter::successors(Some(link), |link| Some(&links[link.next?]));
            let chain = self.spelled(onward.map(|link| link.node), link.end);
            vec![link.group.clone(), self.texts[link.node].into(), link.hops.into(), chain.into()]
        };
        Ok(links.iter().map(row).collect())
    }

    fn cycles(&self, cancel: &Cancel) -> Result<Vec<Row>> {
        let components = self.components()?;
        let mut rows = Vec::new();
        for from in 0..self.texts.len() {
            cancel.check()?;
            let is_within = |node: Node| components[node] == components[from];
            let mut targets = self.successors[from].clone();
            targets.retain(|&node| is_within(node));
            let toward = self.steps_toward(from, &targets, is_within);
            for to in targets {
                let back = std::iter::successors(Some(to), |node| toward.get(node).copied());
                let chain = self.spelled(std::iter::once(from).chain(back), from);
                rows.push(vec![self.texts[from].into(), self.texts[to].into(), chain.into()]);
            }
        }
        Ok(rows)
    }

    /// That of each node.
    fn components(&self) -> Result<Vec<u32>> {
        let mut tarjan = Tarjan::default();
        let add_successors = |node: Node, found: &mut Vec<u32>| {
            found.extend(self.successors[node].iter().map(|&next| next as u32));
            Ok(())
        };
        (0..self.texts.len()).map(|node| tarjan.visit(node, add_successors)).collect()
    }

    /// For nodes near `end`, the next one on a shortest way there. The search stops when it has
    /// come to all `starts`, or at its limit.
    fn steps_toward(
        &self,
        end: Node,
        starts: &[Node],
        may_pass: impl Fn(Node) -> bool,
    ) -> FxHashMap<Node, Node> {
        let mut missing = FxHashSet::from_iter(starts.iter().copied().filter(|&it| it != end));
        let mut toward = FxHashMap::default();
        let mut queue = std::collections::VecDeque::from([end]);
        let mut budget = MAX_SEARCHED_EDGES;
        while !missing.is_empty()
            && let Some(near) = queue.pop_front()
        {
            for &node in self.predecessors[near].iter().take(budget) {
                budget -= 1;
                if node != end && may_pass(node) && !toward.contains_key(&node) {
                    toward.insert(node, near);
                    missing.remove(&node);
                    queue.push_back(node);
                }
            }
        }
        toward
    }

    /// Dots stand for what lies between the nodes that are shown and `end`.
    fn spelled(&self, nodes: impl Iterator<Item = Node>, end: Node) -> String {
        let mut shown = Vec::from_iter(nodes.take(MAX_SHOWN_NODES).map(|node| self.texts[node]));
        if shown.last() != Some(&self.texts[end]) {
            shown.truncate(MAX_SHOWN_NODES - 2);
            shown.extend(["...", self.texts[end]]);
        }
        shown.join(" -> ")
    }
}
