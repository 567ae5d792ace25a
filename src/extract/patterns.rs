//! Takes a language's queries apart into patterns, and says which of them a tree can match at all.

use pest::Parser;
use pest::iterators::Pair;
use rustc_hash::FxHashSet;
use tree_sitter::Tree;

use super::parse::nodes;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/pattern.pest"]
struct Grammar;

pub struct Pattern<'a> {
    pub text: &'a str,
    needs: Need<'a>,
}

/// What a tree must have for a pattern to match in it.
enum Need<'a> {
    Kind(&'a str),
    All(Vec<Need<'a>>),
    Any(Vec<Need<'a>>),
}

/// The kinds of node that a tree has.
pub struct Kinds<'t>(FxHashSet<&'t str>);

/// There are none if the text has a form that the grammar here lacks.
pub fn split(queries: &str) -> Option<Vec<Pattern<'_>>> {
    let pairs = Grammar::parse(Rule::patterns, queries).ok()?;
    let patterns = pairs.filter(|pair| pair.as_rule() == Rule::pattern);
    Some(patterns.map(|pair| Pattern { text: pair.as_str(), needs: Need::of(pair) }).collect())
}

impl Pattern<'_> {
    pub fn may_match(&self, kinds: &Kinds) -> bool {
        self.needs.is_met(kinds)
    }
}

impl<'a> Need<'a> {
    const NOTHING: Self = Self::All(Vec::new());

    fn of(pair: Pair<'a, Rule>) -> Self {
        let text = pair.as_str();
        let rule = pair.as_rule();
        let parts = pair.into_inner();
        match rule {
            Rule::pattern if parts.clone().any(|it| it.as_rule() == Rule::optional) => {
                Self::NOTHING
            }
            Rule::pattern | Rule::node => Self::All(parts.map(Self::of).collect()),
            Rule::choice => Self::Any(parts.map(Self::of).collect()),
            Rule::kind if text != "_" => Self::Kind(text.rsplit('/').next().unwrap_or(text)),
            Rule::token if !text.contains('\\') => Self::Kind(&text[1..text.len() - 1]),
            _ => Self::NOTHING,
        }
    }

    fn is_met(&self, kinds: &Kinds) -> bool {
        match self {
            Self::Kind(kind) => kinds.0.contains(kind),
            Self::All(needs) => needs.iter().all(|need| need.is_met(kinds)),
            Self::Any(needs) => needs.iter().any(|need| need.is_met(kinds)),
        }
    }
}

impl<'t> Kinds<'t> {
    /// No node shows its supertypes, so the tree is taken to have them all.
    pub fn of(tree: &'t Tree, grammar: &'t tree_sitter::Language) -> Self {
        let mut ids: FxHashSet<u16> = nodes(tree, |_| true).map(|node| node.kind_id()).collect();
        let all = 0..grammar.node_kind_count() as u16;
        ids.extend(all.filter(|&id| grammar.node_kind_is_supertype(id)));
        Self(ids.into_iter().filter_map(|id| grammar.node_kind_for_id(id)).collect())
    }
}
