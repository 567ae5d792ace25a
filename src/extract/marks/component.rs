//! The marks of a single-file component: those of its scripts, and of each piece of its markup.
//!
//! A piece is parsed by itself, within the few signs that make it a program. The marks that lie in
//! the piece are then moved to its place in the file.

use std::sync::LazyLock;

use smallvec::SmallVec;
use tree_sitter::{Point, Range, Tree};

use super::{Collector, MAX_DEPTH, Mark, PLAIN, Precedence, TOKENS};
use crate::extract::Failure;
use crate::extract::captures::{Hints, Part, Role, Settings, Syntax};
use crate::extract::component::{
    Component, OWN_CLASS, Origin, Piece, as_typescript, scan_angular, scan_xaml,
};
use crate::extract::facts::{Flags, ImportKind, Kind, Span};
use crate::extract::parse::parse;
use crate::extract::recover::recover;
use crate::extract::text::Lines;
use crate::lang::Language;
use crate::source::GapReason;

/// What is written before and after a piece.
type Frame = (&'static str, &'static str);

const EXPRESSION: Frame = ("(", "\n)");
const STATEMENTS: Frame = ("", "");
const CONSTANT: Frame = ("const ", "");
const PARAMETERS: Frame = ("(", "\n) => 0");
const TYPE_PARAMETERS: Frame = ("function f<", ">() {}");

/// The entities that are usual in an attribute's code, each with as many signs that mean the same.
const ENTITIES: [(&str, &str); 7] = [
    ("&amp;&amp;", "&&        "),
    ("&lt;=", "<=   "),
    ("&gt;=", ">=   "),
    ("=&gt;", "=>   "),
    ("&lt;", "<   "),
    ("&gt;", ">   "),
    ("&quot;", "\"     "),
];

static ITEM: LazyLock<Settings> = LazyLock::new(|| via("[Symbol.iterator]? __next__"));
static AWAITED: LazyLock<Settings> = LazyLock::new(|| via("__await__?"));

static AS_OWN_CLASS: LazyLock<Settings> =
    LazyLock::new(|| Settings { name: Some(OWN_CLASS.to_owned()), ..Settings::default() });

fn via(steps: &str) -> Settings {
    Settings { via: Some(steps.to_owned().into()), ..Settings::default() }
}

impl Mark {
    fn plain(span: Span, role: Role, hints: Hints, parts: &[(Part, Span)]) -> Self {
        Self {
            span,
            role,
            flags: Flags::empty(),
            hints,
            settings: &PLAIN,
            parts: SmallVec::from_slice(parts),
            precedence: Precedence::default(),
        }
    }

    pub fn is_export_named(&self, name: &str) -> bool {
        self.role == Role::Export && self.settings.name.as_deref() == Some(name)
    }
}

impl Collector<'_> {
    /// Gives the tree of the longest script.
    pub(super) fn scan_component(
        &mut self,
        language: &'static Language,
        component: &Component,
    ) -> Result<Tree, Failure> {
        let lines = Lines::new(self.text);
        let mut scripts = Vec::from_iter(component.scripts.iter().map(|script| script.span));
        scripts.retain(|script| script.start < script.end);
        scripts.sort_by_key(|script| script.end - script.start);
        let mut longest = None;
        for script in scripts {
            longest = Some(self.scan_script(language, range_of(&lines, script))?);
        }
        if let Some(template) = component.template {
            self.add(template, Role::Scope, &[]);
        }
        for piece in &component.pieces {
            self.scan_piece(language, piece)?;
        }
        longest.map_or_else(|| parse(language, "", &[], self.deadline), Ok)
    }

    pub(super) fn scan_template(
        &mut self,
        angular: &'static Language,
        template: Span,
    ) -> Result<(), Failure> {
        let pieces = scan_angular(self.text, template)?;
        pieces.iter().try_for_each(|piece| self.scan_piece(angular, piece))
    }

    /// What a binding names hangs on an object that is set at run time, so it all stays a gap too.
    pub(super) fn scan_xaml(&mut self, xaml: &'static Language) -> Result<(), Failure> {
        self.gaps.push((Span { start: 0, end: self.text.len() as u32 }, GapReason::Template));
        scan_xaml(self.text).iter().try_for_each(|piece| self.scan_piece(xaml, piece))
    }

    /// A call of a member of what the alias at `object` stands for, which has a row only if it resolves.
    fn add_tag_on(&mut self, object: Span, settings: &'static Settings, name: Span, whole: Span) {
        let alias = Mark::plain(object, Role::Expr(Syntax::Name), Hints::SILENT, &[]);
        self.marks.push(Mark { settings, ..alias });
        let parts = [(Part::Object, object), (Part::Name, name)];
        self.marks.push(Mark::plain(whole, Role::Expr(Syntax::Call), Hints::TAG, &parts));
    }

    fn scan_script(&mut self, own: &'static Language, range: Range) -> Result<Tree, Failure> {
        let mut language = own;
        let mut tree = parse(own, self.text, &[range], self.deadline)?;
        // Vue 2 takes JSX in any script, whatever its `lang` says.
        if tree.root_node().has_error()
            && let Some(tsx) = Language::by_id("tsx")
            && let with_tags = parse(tsx, self.text, &[range], self.deadline)?
            && !with_tags.root_node().has_error()
        {
            language = tsx;
            tree = with_tags;
        }
        let parsed = recover(language, self.text, Some(range), tree, self.deadline);
        self.scan_recovered(language, &parsed)?;
        Ok(parsed.tree)
    }

    fn add(&mut self, span: Span, role: Role, parts: &[(Part, Span)]) {
        self.marks.push(Mark::plain(span, role, Hints::empty(), parts));
    }

    fn scan_piece(&mut self, language: &'static Language, piece: &Piece) -> Result<(), Failure> {
        match *piece {
            Piece::Expression(code) => self.scan_code(language, code, &[EXPRESSION])?,
            Piece::Statements(code) => self.scan_code(language, code, &[EXPRESSION, STATEMENTS])?,
            Piece::Constant(code) => self.scan_code(language, code, &[CONSTANT])?,
            Piece::TypeParameters(code) => self.scan_code(language, code, &[TYPE_PARAMETERS])?,
            Piece::Name(name) => {
                self.marks.push(Mark::plain(name, Role::Expr(Syntax::Name), Hints::KEBAB, &[]));
            }
            Piece::Call { callee, whole } => {
                self.scan_code(language, callee, &[EXPRESSION])?;
                self.add(whole, Role::Expr(Syntax::Call), &[(Part::Callee, callee)]);
            }
            Piece::Tag { name, whole } => {
                let role = Role::Expr(Syntax::Call);
                self.marks.push(Mark::plain(whole, role, Hints::TAG, &[(Part::Name, name)]));
            }
            Piece::Variables { patterns, visible_from, origin } => {
                let known = self.marks.len();
                self.scan_code(language, patterns, &[PARAMETERS])?;
                make_variables(&mut self.marks[known..], visible_from, origin);
            }
            Piece::Snippet { name, parameters, body, whole } => {
                self.scan_code(language, parameters, &[PARAMETERS])?;
                self.add(
                    whole,
                    Role::Def(Kind::Function),
                    &[(Part::Name, name), (Part::Body, body)],
                );
            }
            Piece::Scope(span) => self.add(span, Role::Scope, &[]),
            Piece::Template(span) => {
                let mark = Mark::plain(span, Role::Def(Kind::Lambda), Hints::empty(), &[]);
                self.marks.push(Mark { flags: Flags::COMPONENT, ..mark });
            }
            Piece::Source(path) => {
                self.add(path, Role::Expr(Syntax::Import), &[(Part::Module, path)]);
            }
            Piece::Alias { name, path, whole } => {
                let parts = [(Part::Alias, name), (Part::Module, path)];
                self.add(whole, Role::Import(ImportKind::Named), &parts);
            }
            Piece::Element { prefix, name, whole } => self.add_tag_on(prefix, &PLAIN, name, whole),
            Piece::Handler { event, name } => {
                self.add_tag_on(event, &AS_OWN_CLASS, name, Span { end: name.end, ..event });
            }
            Piece::Comment(span) => {
                self.marks.push(Mark::plain(span, Role::Comment, Hints::REMARK, &[]));
            }
            Piece::Unread(span) => self.leave_unread(span, GapReason::Template),
        }
        Ok(())
    }

    fn leave_unread(&mut self, span: Span, reason: GapReason) {
        self.gaps.push((span, reason));
        self.add(span, TOKENS, &[]);
    }

    /// Takes the first frame in which the code parses.
    fn scan_code(
        &mut self,
        language: &'static Language,
        code: Span,
        frames: &[Frame],
    ) -> Result<(), Failure> {
        let written = self.text.get(code.start as usize..code.end as usize).unwrap_or_default();
        if written.trim().is_empty() {
            return Ok(());
        }
        let disguised = language.rules()?.is_angular().then(|| as_typescript(written));
        let written = disguised.as_deref().unwrap_or(written);
        for &(before, after) in frames {
            let mut text = [before, written, after].concat();
            if written.contains('&') {
                text =
                    ENTITIES.iter().fold(text, |text, (entity, sign)| text.replace(entity, sign));
            }
            let tree = parse(language, &text, &[], self.deadline)?;
            if !tree.root_node().has_error() {
                let mut apart = Collector::new(&text, self.deadline, MAX_DEPTH);
                apart.scan(language, &tree, Span::EVERYWHERE)?;
                let offset = before.len() as u32;
                self.marks.extend(apart.marks.into_iter().filter_map(|it| moved(it, offset, code)));
                return Ok(());
            }
        }
        self.leave_unread(code, GapReason::SyntaxError);
        Ok(())
    }
}

fn range_of(lines: &Lines, span: Span) -> Range {
    let point = |at| Point::new(lines.line_of(at) as usize - 1, lines.column_of(at) as usize - 1);
    Range {
        start_byte: span.start as usize,
        end_byte: span.end as usize,
        start_point: point(span.start),
        end_point: point(span.end),
    }
}

/// A mark of some code that was parsed at `offset`, at the place of that code. What reaches into the
/// frame is left out.
fn moved(mut mark: Mark, offset: u32, code: Span) -> Option<Mark> {
    let place = |span: Span| {
        let start = code.start + span.start.checked_sub(offset)?;
        Some(Span { start, end: start + span.end - span.start }).filter(|&it| code.covers(it))
    };
    mark.span = place(mark.span)?;
    mark.parts = mark.parts.iter().filter_map(|&(part, span)| Some((part, place(span)?))).collect();
    Some(mark)
}

/// Turns the outermost parameters into variables.
fn make_variables(marks: &mut [Mark], visible_from: u32, mut origin: Option<Origin>) {
    marks.sort_by_key(|mark| Mark::order(mark.span, mark.role));
    let mut end = 0;
    for mark in marks.iter_mut().filter(|mark| mark.role == Role::Def(Kind::Parameter)) {
        if mark.span.start < end {
            continue;
        }
        end = mark.span.end;
        mark.role = Role::Def(Kind::Variable);
        mark.parts.push((Part::Within, Span { start: visible_from, end: u32::MAX - 1 }));
        let (value, settings) = match origin.take() {
            Some(Origin::Value(value)) => (value, &*PLAIN),
            Some(Origin::ItemOf(items)) => (items, &*ITEM),
            Some(Origin::Awaited(promise)) => (promise, &*AWAITED),
            None => continue,
        };
        mark.parts.push((Part::Value, value));
        mark.settings = settings;
    }
}
