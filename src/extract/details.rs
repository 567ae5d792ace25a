//! The finer facts: arguments, parameters, decorators, and the uses of names that are more than reads.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::builder::Builder;
use super::captures::{Part, Role, Syntax};
use super::exprs::Position;
use super::facts::{
    AccessMode, Argument, ArgumentKind, CallStyle, Decorator, DefId, ExprId, Facts, Flags, Form,
    List, LookedUpAs, Parameter, Span, SymbolIndex, Usage,
};
use super::marks::Mark;
use super::strings::{Name, Text};
use super::text;

/// A longer string is no name.
const MAX_NAME_BYTES: u32 = 200;

/// Finds a mention by where its name stands. The arguments of a macro are read twice, so one name can
/// be two expressions.
#[derive(Default)]
struct MentionIndex {
    positions: FxHashMap<(u32, bool), usize>,
    /// How many mentions it has taken in.
    len: usize,
}

impl MentionIndex {
    fn key(facts: &Facts, expr: ExprId) -> (u32, bool) {
        (facts[expr].at, matches!(facts[expr].form, Form::Name(_)))
    }

    fn catch_up(&mut self, facts: &Facts) {
        for (position, mention) in facts.mentions.iter().enumerate().skip(self.len) {
            self.positions.insert(Self::key(facts, mention.expr), position);
        }
        self.len = facts.mentions.len();
    }

    fn position_of(&self, facts: &Facts, expr: ExprId) -> Option<usize> {
        self.positions.get(&Self::key(facts, expr)).copied()
    }
}

/// What a string holds, if that is just a name or a dotted path.
fn path_in(string: &str) -> Option<&str> {
    let path = text::unquoted(string);
    let is_quoted = path.len() < string.len() && !string.starts_with('<');
    let is_name = |part: &str| {
        part.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && part.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    (is_quoted && path.len() > 1 && path.split(['.', ':']).all(is_name)).then_some(path)
}

impl Builder<'_> {
    fn excerpt(&mut self, span: Span) -> Text {
        self.shown(&text::expression(self.text.slice(span)))
    }

    /// `values` are those of the mark's `@argument`s.
    pub fn add_arguments(&mut self, call: &Mark, values: List) {
        for (position, mut span) in call.parts(Part::Argument).into_iter().enumerate() {
            let mut value = self.facts.list(values)[position];
            let mut keyword = Name::EMPTY;
            if let Form::Keyword { name, value: inner } = self.facts[value].form {
                let mark = self.mark_at(span).map(|(index, _)| &self.marks[index]);
                span = mark.and_then(|mark| mark.part(Part::Value)).unwrap_or(span);
                keyword = name;
                value = inner;
            }
            let argument = Argument {
                site: self.facts.sites.len() as u32 - 1,
                keyword,
                kind: self.argument_kind(span, value),
                text: self.excerpt(span),
                value,
            };
            self.facts.arguments.push(argument);
        }
    }

    fn argument_kind(&self, span: Span, value: ExprId) -> ArgumentKind {
        let written = self.text.slice(span);
        let is_number = written.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit())
            && written.chars().skip(1).all(|c| c.is_ascii_alphanumeric() || "._".contains(c));
        let is_truth = ["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(written));
        let flags = self.mark_at(span).map(|(index, _)| self.marks[index].flags);
        match self.facts[value].form {
            _ if self.is_string(span) => ArgumentKind::String,
            _ if is_number || is_truth => ArgumentKind::Literal,
            Form::Null => ArgumentKind::Literal,
            Form::Spread if flags.is_some_and(|flags| flags.contains(Flags::VARIADIC_KEYWORDS)) => {
                ArgumentKind::KeywordSpread
            }
            Form::Spread => ArgumentKind::Spread,
            Form::Name(_) | Form::Member { .. } => ArgumentKind::Name,
            _ => ArgumentKind::Expression,
        }
    }

    pub fn add_parameter(&mut self, def: DefId, mark: &Mark) {
        let ty = self.parameter_part(mark, Part::Type);
        let default = self.parameter_part(mark, Part::Value);
        self.facts.parameters.push(Parameter { def, ty, default });
    }

    fn parameter_part(&mut self, mark: &Mark, part: Part) -> Text {
        let written = mark.part(part).map_or("", |span| self.text.slice(span));
        self.shown(text::expression(written).trim_start_matches([':', ' ']))
    }

    pub fn add_decorators(&mut self, symbol: SymbolIndex, leaders: &[&Mark]) {
        for leader in leaders.iter().filter(|leader| leader.role == Role::Decorator) {
            for name in self.decorator_names(leader) {
                let written = self.text.slice(name);
                let last_part =
                    written.rfind(['.', ':', '\\']).map_or(0, |separator| separator + 1);
                if self.rules.is_python()
                    && !self.rules.runtime.inert_decorators.has(&written[last_part..])
                {
                    let def = self.facts[symbol].def;
                    self.facts[def].flags |= Flags::DECORATED;
                }
                let decorator = Decorator {
                    symbol,
                    name: self.shown(written),
                    text: self.excerpt(self.without_last_comment(leader.span)),
                    has_arguments: self.text.between(name.end, leader.span.end).starts_with('('),
                    at: name.start + last_part as u32,
                    line: self.text.line_of(name.start),
                    end_line: self.text.end_line_of(leader.span),
                };
                self.facts.decorators.push(decorator);
            }
        }
    }

    fn without_last_comment(&self, span: Span) -> Span {
        let ending = self.leaders[..self.leaders_ending_by(span.end)].iter().rev();
        let mut ending = ending.take_while(|leader| leader.span.end == span.end);
        let Some(comment) = ending.find(|leader| leader.span.start > span.start) else {
            return span;
        };
        let code = self.text.between(span.start, comment.span.start).trim_end();
        Span { start: span.start, end: span.start + code.len() as u32 }
    }

    /// A decorator is called by its `@name`s, or else by the first path in its text.
    fn decorator_names(&self, decorator: &Mark) -> SmallVec<[Span; 4]> {
        static PATH: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"[\w$]+((\.|::|\\|:)[\w$]+)*").expect("it is a valid regex")
        });
        let mut names = decorator.parts(Part::Name);
        if names.is_empty()
            && let Some(path) = PATH.find(self.text.slice(decorator.span))
        {
            let start = decorator.span.start;
            names.push(Span { start: start + path.start() as u32, end: start + path.end() as u32 });
        }
        names
    }

    /// Runs after all expressions have been read.
    pub fn refine_uses(&mut self) {
        let mut mentions = MentionIndex::default();
        for (index, mark) in self.marks.iter().enumerate() {
            match mark.role {
                Role::Expr(Syntax::Literal) => self.add_string(index),
                Role::Use(usage) => self.set_usage(mark.span, usage, &mut mentions),
                Role::Access(mode) => self.change_access(mark.span, mode, &mut mentions),
                _ => {}
            }
        }
    }

    fn set_usage(&mut self, span: Span, usage: Usage, mentions: &mut MentionIndex) {
        let whole = self.expr(span, Position::Value);
        let mut heads = Vec::new();
        self.heads(whole, false, &mut heads);
        mentions.catch_up(&self.facts);
        for (expr, is_type) in heads {
            match mentions.position_of(&self.facts, expr) {
                Some(position) => self.facts.mentions[position].usage = usage,
                None => {
                    let looked_up_as = if is_type { LookedUpAs::Type } else { LookedUpAs::Value };
                    self.push_mention_as(expr, usage, looked_up_as, Text::default());
                }
            }
        }
    }

    fn change_access(&mut self, span: Span, mode: Option<AccessMode>, mentions: &mut MentionIndex) {
        let whole = self.expr(span, Position::Value);
        let mut heads = Vec::new();
        self.heads(whole, false, &mut heads);
        mentions.catch_up(&self.facts);
        for (expr, _) in heads {
            if let Some(position) = mentions.position_of(&self.facts, expr) {
                let line = self.facts.mentions[position].line;
                let access = mode.map(|mode| self.access(mode, expr, line));
                self.facts.mentions[position].access = access;
            }
        }
    }

    /// The names that say what an expression is, each with whether it stands for a type.
    fn heads(&self, expr: ExprId, is_type: bool, heads: &mut Vec<(ExprId, bool)>) {
        match self.facts[expr].form {
            // Ruby's `Class.new` names the class.
            Form::Member { object, name, .. }
                if self.rules.is_ruby() && &self.facts.names[name] == "new" =>
            {
                self.heads(object, is_type, heads)
            }
            Form::Name(_) | Form::Member { .. } => heads.push((expr, is_type)),
            Form::Call { callee, style, .. } => self.heads(callee, style == CallStyle::New, heads),
            Form::Generic { base: inner, .. } | Form::Via { object: inner, .. } => {
                self.heads(inner, is_type, heads)
            }
            Form::Either(items) | Form::Tuple(items) => {
                for &item in self.facts.list(items) {
                    self.heads(item, is_type, heads);
                }
            }
            _ => {}
        }
    }

    /// A string that holds nothing but a name, or a dotted path, may be how that name is used.
    fn add_string(&mut self, index: usize) {
        let span = self.marks[index].span;
        if span.end - span.start >= MAX_NAME_BYTES {
            return;
        }
        let Some(path) = path_in(self.text.slice(span)) else { return };
        let (prefix, name) = path.rsplit_once(['.', ':']).unwrap_or(("", path));
        let form = Form::Name(self.name(name));
        let receiver = self.shown(prefix);
        let expr = self.push_expr(form, self.progress[index].scope, span.start);
        self.push_mention(expr, Usage::String, receiver);
    }
}
