//! The finer facts: arguments, parameters, decorators, and the uses of names that are more than reads.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::builder::Builder;
use super::captures::{Part, Role, Syntax};
use super::facts::{
    Argument, ArgumentKind, CallStyle, Decorator, DefId, ExprId, Facts, Flags, Form, List, Mention,
    Parameter, Span, SymbolIndex, Usage,
};
use super::marks::Mark;
use super::strings::{Name, Text};
use super::text;

/// A longer string is no name.
const MAX_NAME_BYTES: u32 = 200;

impl Builder<'_> {
    fn excerpt(&mut self, span: Span) -> Text {
        self.shown(&text::expression(self.text.slice(span)))
    }

    /// `values` are those of the mark's `@argument`s.
    pub fn add_arguments(&mut self, call: &Mark, values: List) {
        for (position, mut span) in call.parts(Part::Argument).into_iter().enumerate() {
            let (mut value, mut keyword) = (self.facts.list(values)[position], Name::EMPTY);
            if let Form::Keyword { name, value: inner } = self.facts[value].form {
                let written =
                    self.mark_at(span).and_then(|(index, _)| self.marks[index].part(Part::Value));
                (value, keyword, span) = (inner, name, written.unwrap_or(span));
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
            Form::Spread if flags.is_some_and(|flags| flags.contains(Flags::KEYWORD)) => {
                ArgumentKind::KeywordSpread
            }
            Form::Spread => ArgumentKind::Spread,
            Form::Name(_) | Form::Member { .. } => ArgumentKind::Name,
            _ => ArgumentKind::Expression,
        }
    }

    pub fn add_parameter(&mut self, def: DefId, mark: &Mark) {
        let written = |part| {
            mark.part(part).map(|span| {
                text::expression(self.text.slice(span)).trim_start_matches([':', ' ']).to_owned()
            })
        };
        let [ty, default] = [written(Part::Type), written(Part::Value)]
            .map(|text| self.shown(&text.unwrap_or_default()));
        self.facts.parameters.push(Parameter { def, ty, default });
    }

    /// A decorator is called by its `@name`s, or else by the first path in its text.
    pub fn add_decorators(&mut self, symbol: SymbolIndex, leaders: &[&Mark]) {
        static PATH: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"[\w$]+((\.|::|\\|:)[\w$]+)*").ok());
        for leader in leaders.iter().filter(|leader| leader.role == Role::Decorator) {
            let (Span { start, .. }, mut names) = (leader.span, leader.parts(Part::Name));
            let first = PATH
                .as_ref()
                .and_then(|path| path.find(self.text.slice(leader.span)))
                .filter(|_| names.is_empty());
            names.extend(first.map(|path| Span {
                start: start + path.start() as u32,
                end: start + path.end() as u32,
            }));
            for span in names {
                let written = self.text.slice(span);
                let at = span.start
                    + written.rfind(['.', ':', '\\']).map_or(0, |separator| separator as u32 + 1);
                let (name, text) = (self.shown(written), self.excerpt(leader.span));
                let (line, end_line) =
                    (self.text.line_of(span.start), self.text.end_line_of(leader.span));
                let has_arguments = self.text.between(span.end, leader.span.end).starts_with('(');
                let decorator = Decorator { symbol, name, text, has_arguments, at, line, end_line };
                self.facts.decorators.push(decorator);
            }
        }
    }

    /// Runs after all expressions have been read.
    pub fn refine_uses(&mut self) {
        // The arguments of a macro are read twice, so one name can be two expressions.
        let place = |facts: &Facts, expr: ExprId| {
            (facts[expr].at, matches!(facts[expr].form, Form::Name(_)))
        };
        let (mut known, mut seen) = (FxHashMap::default(), 0);
        for (index, mark) in self.marks.iter().enumerate() {
            match mark.role {
                Role::Expr(Syntax::Literal) => self.add_string(index),
                Role::Use(usage) => {
                    let (whole, mut heads) =
                        (self.expr(mark.span, super::exprs::Position::Value), Vec::new());
                    self.heads(whole, false, &mut heads);
                    let mentions = self.facts.mentions.iter().enumerate().skip(seen);
                    known.extend(
                        mentions.map(|(position, mention)| {
                            (place(&self.facts, mention.expr), position)
                        }),
                    );
                    seen = self.facts.mentions.len();
                    for (expr, is_type) in heads {
                        let line = self.text.line_of(self.facts[expr].at);
                        match known.get(&place(&self.facts, expr)) {
                            Some(&position) => self.facts.mentions[position].usage = usage,
                            None => self.facts.mentions.push(Mention {
                                expr,
                                usage,
                                is_type,
                                line,
                                receiver: Text::default(),
                            }),
                        }
                    }
                }
                _ => {}
            }
        }
    }

    /// The names that say what an expression is, each with whether it stands for a type.
    fn heads(&self, expr: ExprId, is_type: bool, heads: &mut Vec<(ExprId, bool)>) {
        match self.facts[expr].form {
            Form::Member { object, name, .. }
                if self.rules.new_method.as_deref() == Some(&self.facts.names[name]) =>
            {
                self.heads(object, is_type, heads)
            }
            Form::Name(_) | Form::Member { .. } => heads.push((expr, is_type)),
            Form::Call { callee, style, .. } => self.heads(callee, style == CallStyle::New, heads),
            Form::Generic { base: inner, .. } | Form::Via { object: inner, .. } => {
                self.heads(inner, is_type, heads)
            }
            Form::Either(items) | Form::Tuple(items) => {
                self.facts.list(items).iter().for_each(|&item| self.heads(item, is_type, heads))
            }
            _ => {}
        }
    }

    /// A string that holds nothing but a name, or a dotted path, may be how that name is used.
    fn add_string(&mut self, index: usize) {
        let (span, scope) = (self.marks[index].span, self.progress[index].scope);
        let written =
            if span.end - span.start < MAX_NAME_BYTES { self.text.slice(span) } else { "" };
        let path = Some(text::unquoted(written))
            .filter(|inner| inner.len() < written.len() && !written.starts_with('<'));
        let is_name = |part: &str| {
            part.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && part.chars().all(|c| c.is_alphanumeric() || c == '_')
        };
        if let Some(path) =
            path.filter(|path| path.len() > 1 && path.split(['.', ':']).all(is_name))
        {
            let (prefix, name) = path.rsplit_once(['.', ':']).unwrap_or(("", path));
            let (form, receiver) = (Form::Name(self.name(name)), self.shown(prefix));
            let (expr, line) =
                (self.push_expr(form, scope, span.start), self.text.line_of(span.start));
            self.facts.mentions.push(Mention {
                expr,
                usage: Usage::String,
                is_type: false,
                line,
                receiver,
            });
        }
    }
}
