//! The text of some queries to the steps of their patterns.
//!
//! A step names the one after it, so each pattern is compiled from its end to its start.

use pest::Parser;
use pest::error::InputLocation;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use tree_sitter::Language;

use super::predicate::{Condition, LazyRegex, Predicate};
use super::{
    Anchor, CaptureId, FieldId, Gate, Invalid, KindId, KindTest, NodeStep, NodeTest, Pattern,
    Patterns, Property, Step, StepId, Supertypes, Trigger,
};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/pattern.pest"]
struct Grammar;

type Pair<'a> = pest::iterators::Pair<'a, Rule>;
type Result<T> = std::result::Result<T, Invalid>;

const DONE: StepId = 0;

impl Patterns {
    pub fn new(grammar: &Language, queries: &str) -> Result<Self> {
        let pairs = Grammar::parse(Rule::patterns, queries).map_err(|error| {
            let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
            Invalid { offset, why: error.variant.message().into_owned() }
        })?;
        let patterns = Self { steps: vec![Step::Done], ..Self::default() };
        let mut compiler = Compiler { grammar, patterns, kinds: FxHashMap::default() };
        for pair in pairs.filter(|pair| pair.as_rule() == Rule::pattern) {
            compiler.add_pattern(pair)?;
        }
        Ok(compiler.patterns)
    }

    /// The nodes that can come first from `step` on. `None` stands for the pattern's end.
    fn first_nodes(&self, step: StepId) -> Vec<Option<&NodeStep>> {
        match &self.steps[step] {
            Step::Node(step) => vec![Some(step)],
            Step::Fork(branches) => branches.iter().flat_map(|&it| self.first_nodes(it)).collect(),
            Step::Anchored(_, next) => self.first_nodes(*next),
            Step::Done => vec![None],
        }
    }

    /// A node that matches `root` has one of these.
    fn triggers(&self, root: &NodeStep) -> Vec<Trigger> {
        if let KindTest::Is(kind) = root.test.kind {
            return vec![Trigger::Kind(kind)];
        }
        let of_child = |child: &NodeStep| match child.test {
            _ if child.depth == root.depth => Trigger::Nothing,
            NodeTest { kind: KindTest::Is(kind), .. } => Trigger::ChildOfKind(kind),
            NodeTest { field, .. } => field.map_or(Trigger::Nothing, Trigger::ChildInField),
        };
        let next = self.first_nodes(root.next).into_iter();
        next.map(|next| next.map_or(Trigger::Nothing, of_child)).collect()
    }

    fn add(&mut self, pattern: Pattern) {
        let roots = self.first_nodes(pattern.first_step).into_iter().flatten();
        let triggers: FxHashSet<Trigger> = roots.flat_map(|root| self.triggers(root)).collect();
        for trigger in triggers {
            self.has_wildcard_roots |= !matches!(trigger, Trigger::Kind(_));
            self.by_trigger.entry(trigger).or_default().push(self.all.len());
        }
        self.all.push(pattern);
    }
}

struct Compiler<'a> {
    grammar: &'a Language,
    patterns: Patterns,
    /// By a name, and whether it is that of a named node. tree-sitter searches all kinds for each.
    kinds: FxHashMap<(String, bool), KindId>,
}

/// What is written around a pattern, and holds for its first node: that of each branch of a choice,
/// or of the first sibling in a group.
#[derive(Clone, Default)]
struct Lead {
    depth: u16,
    anchor: Anchor,
    field: Option<FieldId>,
    captures: SmallVec<[CaptureId; 3]>,
    is_first_child: bool,
    is_last_child: bool,
}

/// What comes after a pattern.
#[derive(Clone, Copy)]
struct Sequel {
    step: StepId,
    is_anchored: bool,
    is_sibling: bool,
}

impl Compiler<'_> {
    fn add_pattern(&mut self, pair: Pair) -> Result<()> {
        let end = Sequel { step: DONE, is_anchored: false, is_sibling: false };
        let mut pattern = Pattern {
            offset: pair.as_span().start(),
            properties: Vec::new(),
            predicates: Vec::new(),
            first_step: self.pattern(pair.clone(), Lead::default(), end)?,
            gate: None,
        };
        for predicate in pair.into_inner().flatten().filter(|it| it.as_rule() == Rule::predicate) {
            self.add_predicate(&predicate, &mut pattern)?;
        }
        pattern.gate = Gate::of(&pattern, &self.patterns.steps);
        self.patterns.add(pattern);
        Ok(())
    }

    fn pattern(&mut self, pair: Pair, mut lead: Lead, sequel: Sequel) -> Result<StepId> {
        let outer_captures = std::mem::take(&mut lead.captures);
        let mut body = pair.clone();
        let mut quantifier = "";
        for part in pair.into_inner() {
            match part.as_rule() {
                Rule::field => lead.field = Some(self.field(&part)?),
                Rule::quantifier => quantifier = part.as_str(),
                Rule::capture => lead.captures.push(self.capture(&part)),
                _ => body = part,
            }
        }
        lead.captures.extend(outer_captures);
        let present = match quantifier {
            "*" | "+" => self.repetition(body, &lead, sequel)?,
            _ => self.body(body, &lead, sequel)?,
        };
        if !matches!(quantifier, "?" | "*") {
            return Ok(present);
        }
        let absent = self.omission(&lead, sequel);
        Ok(self.push(Step::Fork(vec![present, absent])))
    }

    fn repetition(&mut self, body: Pair, lead: &Lead, sequel: Sequel) -> Result<StepId> {
        let fork = self.push(Step::Done);
        let first = self.body(body, lead, Sequel { step: fork, ..sequel })?;
        let again = self.push(Step::Anchored(Anchor::Nothing, first));
        self.patterns.steps[fork] = Step::Fork(vec![again, sequel.step]);
        Ok(first)
    }

    /// The way past a pattern that is left out. An anchor after it has nothing to hold on to, unless
    /// there is one before it too, and one before a first child passes to the next.
    fn omission(&mut self, lead: &Lead, sequel: Sequel) -> StepId {
        let is_free = lead.anchor == Anchor::Anything;
        if sequel.is_sibling && (is_free || lead.is_first_child) {
            self.push(Step::Anchored(lead.anchor, sequel.step))
        } else {
            sequel.step
        }
    }

    fn body(&mut self, pair: Pair, lead: &Lead, sequel: Sequel) -> Result<StepId> {
        let leaf = |kind| NodeTest { kind, ..NodeTest::default() };
        match pair.as_rule() {
            Rule::choice => {
                let branches = pair.into_inner().map(|it| self.pattern(it, lead.clone(), sequel));
                let fork = Step::Fork(branches.collect::<Result<_>>()?);
                Ok(self.push(fork))
            }
            Rule::group => self.siblings(pair, lead, sequel),
            Rule::node => self.node(pair, lead, sequel),
            Rule::token => {
                let kind = self.kind(&pair, unquoted(pair.as_str()), false)?;
                Ok(self.leaf(leaf(KindTest::Is(kind)), lead, sequel))
            }
            _ => Ok(self.leaf(leaf(KindTest::Any), lead, sequel)),
        }
    }

    /// The patterns directly in a group or a node.
    fn siblings(&mut self, pair: Pair, first: &Lead, mut sequel: Sequel) -> Result<StepId> {
        let is_item = |part: &Pair| matches!(part.as_rule(), Rule::pattern | Rule::anchor);
        let is_anchor = |part: &mut Pair| part.as_rule() == Rule::anchor;
        let mut items: Vec<Pair> = pair.into_inner().filter(is_item).collect();
        let mut is_last_child = items.pop_if(is_anchor).is_some();
        while let Some(item) = items.pop() {
            let has_anchor = items.pop_if(is_anchor).is_some();
            let mut lead = match items.is_empty() {
                true => first.clone(),
                false => Lead { depth: first.depth, ..Lead::default() },
            };
            if has_anchor {
                lead.anchor = Anchor::OnlyTokens;
            }
            lead.is_last_child |= std::mem::take(&mut is_last_child);
            let is_anchored = lead.anchor != Anchor::Anything;
            let step = self.pattern(item, lead, sequel)?;
            sequel = Sequel { step, is_anchored, is_sibling: true };
        }
        Ok(sequel.step)
    }

    fn node(&mut self, pair: Pair, lead: &Lead, sequel: Sequel) -> Result<StepId> {
        let test = self.test(&pair)?;
        if !pair.clone().into_inner().any(|part| part.as_rule() == Rule::pattern) {
            return Ok(self.leaf(test, lead, sequel));
        }
        let first_child = Lead { depth: lead.depth + 1, is_first_child: true, ..Lead::default() };
        let children = self.siblings(pair, &first_child, Sequel { is_sibling: false, ..sequel })?;
        Ok(self.push(Step::Node(node_step(test, lead, children))))
    }

    fn leaf(&mut self, test: NodeTest, lead: &Lead, sequel: Sequel) -> StepId {
        // Where a token may have been matched, an anchor does not pass over one.
        let next = match test.kind {
            KindTest::Any if sequel.is_anchored => {
                self.push(Step::Anchored(Anchor::Nothing, sequel.step))
            }
            _ => sequel.step,
        };
        let takes_first = lead.captures.is_empty() && !sequel.is_anchored;
        self.push(Step::Node(NodeStep { takes_first, ..node_step(test, lead, next) }))
    }

    fn test(&mut self, node: &Pair) -> Result<NodeTest> {
        let mut test = NodeTest::default();
        for part in node.clone().into_inner() {
            match part.as_rule() {
                Rule::kind if part.as_str() == "_" => test.kind = KindTest::Named,
                Rule::kind | Rule::supertype => {
                    let kind = self.kind(&part, part.as_str().to_owned(), true)?;
                    if self.grammar.node_kind_is_supertype(kind) {
                        test.supertypes |= self.supertype(&part, kind)?;
                    } else {
                        test.kind = KindTest::Is(kind);
                    }
                }
                Rule::negation => test.absent_fields.push(self.field(&part)?),
                _ => {}
            }
        }
        Ok(test)
    }

    fn add_predicate(&mut self, pair: &Pair, pattern: &mut Pattern) -> Result<()> {
        let mut parts = pair.clone().into_inner();
        let operator = parts.next().map_or("", |operator| operator.as_str());
        let arguments: Vec<Pair> = parts.collect();
        let is_capture = |argument: &Pair| argument.as_rule() == Rule::capture;
        let text = |argument: &Pair| unquoted(argument.as_str());
        let condition = match (operator.trim_start_matches("not-"), &arguments[..]) {
            ("set!", [key, value @ ..]) if value.len() < 2 => {
                let value = value.first().map(text);
                pattern.properties.push(Property { key: text(key), value });
                return Ok(());
            }
            ("eq?", [_, other]) if is_capture(other) => Condition::SameAs(self.capture(other)),
            ("eq?" | "any-of?", [_, words @ ..]) => {
                Condition::OneOf(words.iter().map(text).collect())
            }
            ("match?", [_, regex]) => Condition::Matches(LazyRegex::new(text(regex))),
            _ => return Err(invalid(pair, "a predicate that codalog has")),
        };
        let capture = self.capture(&arguments[0]);
        let is_negated = operator.starts_with("not-");
        pattern.predicates.push(Predicate { capture, condition, is_negated });
        Ok(())
    }

    fn push(&mut self, step: Step) -> StepId {
        self.patterns.steps.push(step);
        self.patterns.steps.len() - 1
    }

    fn kind(&mut self, pair: &Pair, name: String, is_named: bool) -> Result<KindId> {
        let find = |(name, _): &(String, bool)| self.grammar.id_for_node_kind(name, is_named);
        match *self.kinds.entry((name, is_named)).or_insert_with_key(find) {
            0 => Err(invalid(pair, "a kind of node")),
            kind => Ok(kind),
        }
    }

    fn supertype(&mut self, pair: &Pair, kind: KindId) -> Result<Supertypes> {
        let position = position_in(&mut self.patterns.supertypes, kind) as u32;
        let bit = Supertypes::checked_shl(1, position);
        bit.ok_or_else(|| invalid(pair, "among the 16 supertypes that queries may name"))
    }

    /// Of `name:` or `!name`.
    fn field(&self, pair: &Pair) -> Result<FieldId> {
        let name = pair.clone().into_inner().as_str();
        self.grammar.field_id_for_name(name).ok_or_else(|| invalid(pair, "a field"))
    }

    fn capture(&mut self, pair: &Pair) -> CaptureId {
        let name = pair.as_str().trim_start_matches('@');
        position_in(&mut self.patterns.capture_names, name) as CaptureId
    }
}

fn node_step(test: NodeTest, lead: &Lead, next: StepId) -> NodeStep {
    NodeStep {
        test: NodeTest { field: lead.field, is_last: lead.is_last_child, ..test },
        depth: lead.depth,
        anchor: lead.anchor,
        captures: lead.captures.clone(),
        takes_first: false,
        next,
    }
}

/// It is added if it is not there.
fn position_in<T: PartialEq<U>, U: Into<T>>(list: &mut Vec<T>, item: U) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item.into());
        list.len() - 1
    })
}

fn invalid(pair: &Pair, wanted: &str) -> Invalid {
    Invalid { offset: pair.as_span().start(), why: format!("`{}` is not {wanted}", pair.as_str()) }
}

/// The text of a string, or of a bare word.
fn unquoted(written: &str) -> String {
    let inner = written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let mut chars = inner.unwrap_or(written).chars();
    let mut text = String::new();
    while let Some(char) = chars.next() {
        text.push(match (char == '\\').then(|| chars.next()).flatten() {
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some('0') => '\0',
            escaped => escaped.unwrap_or(char),
        });
    }
    text
}
