//! Reads the shapes of values, and the stores and yields through which values move.

use std::sync::LazyLock;

use regex::Regex;
use smallvec::SmallVec;

use super::builder::{Builder, UNKNOWN};
use super::captures::{Flow, Hints, Part, Role, Syntax};
use super::exprs::Position;
use super::facts::{ExprId, Flags, Form, Kind, LiteralKind, ScopeId, Shape, Span, Store};
use super::literals::contents;
use super::marks::Mark;
use super::strings::shrink;

/// A longer string is data, and no constant.
const MAX_TEXT_BYTES: usize = 2000;
/// A longer list of strings is data too.
const MAX_PLAIN_ITEMS: usize = 32;

static NAME_IN_STRING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$(\w+|\{[^}]*\}|\([^)]*\))").expect("it is a valid regex"));

impl Builder<'_> {
    /// Notes that `expr` has a shape, if one of the marks from `first` on gives `span` one. The shape
    /// is read last, so that it changes nothing about how its parts are used.
    pub fn with_shape(&mut self, expr: ExprId, span: Span, first: usize) -> ExprId {
        let marks = (first..).zip(&self.marks[first..]).take_while(|(_, mark)| mark.span == span);
        let Some((index, _)) = marks.filter(|(_, mark)| has_shape(mark)).last() else {
            return expr;
        };
        let own = match expr {
            UNKNOWN => self.push_expr(Form::Unknown, self.progress[index].scope, span.start),
            _ if is_plain_wrapper(&self.marks[first]) => {
                // `"%s" % x` and `x[1:]` have the type of their part but another value.
                if !matches!(self.marks[index].role, Role::Flow(Flow::Format | Flow::Slice)) {
                    return expr;
                }
                let inner = self.push_list(&[expr]);
                self.wrap(expr, Form::Either(inner))
            }
            _ => expr,
        };
        self.unread_shapes.push((own, index));
        own
    }

    pub fn add_store(&mut self, target: ExprId, value: ExprId, is_addition: bool) {
        if target != UNKNOWN && value != UNKNOWN {
            self.facts.values.stores.push(Store { target, value, is_addition });
        }
    }

    /// Runs after the names have all been read.
    pub fn add_values(&mut self) {
        for (index, mark) in self.marks.iter().enumerate() {
            match mark.role {
                Role::Flow(Flow::Store) => self.read_store(mark),
                Role::Flow(Flow::Yield) => {
                    let yielded = self.read_result(mark, self.progress[index].scope);
                    self.facts.values.yields.extend(yielded);
                }
                Role::Flow(Flow::Result) => {
                    let returned = self.read_result(mark, self.progress[index].scope);
                    self.facts.values.results.extend(returned);
                }
                Role::Flow(Flow::Block) => self.read_block(mark),
                _ => {}
            }
        }
        while let Some((expr, index)) = self.unread_shapes.pop() {
            if let Some(shape) = self.shape_of(&self.marks[index], expr) {
                self.facts.values.shapes.push((expr, shape));
            }
        }
        self.facts.values.shapes.sort_unstable_by_key(|&(expr, _)| expr);
        shrink(&mut self.facts.values.shapes);
    }

    fn read_store(&mut self, mark: &Mark) {
        let target = self.part(mark, Part::Pattern, Position::Value);
        let value = self.part(mark, Part::Value, Position::Value);
        if let Some((target, value)) = target.zip(value) {
            self.add_store(target, value, mark.hints.contains(Hints::ADDS));
        }
    }

    /// The body of the function around a mark, and the value that leaves it there.
    fn read_result(&mut self, mark: &Mark, scope: ScopeId) -> Option<(ScopeId, ExprId)> {
        let value = self.part(mark, Part::Value, Position::Value)?;
        Some((self.nearest(scope, Kind::is_callable)?, self.via(mark, value)))
    }

    fn read_block(&mut self, mark: &Mark) {
        let call = self.expr(mark.span, Position::Value);
        let block = self.part(mark, Part::Value, Position::Value);
        self.facts.values.blocks.extend(block.map(|block| (call, block)));
    }

    fn shape_of(&mut self, mark: &Mark, whole: ExprId) -> Option<Shape> {
        Some(match mark.role {
            Role::Text(_) => {
                let written = self.text.slice(mark.span);
                match written.as_bytes() {
                    [b'<', b'<', ..] => return None,
                    [b'"', ..] => self.text_with_names(contents(written), whole)?,
                    _ => self.text_shape(contents(written))?,
                }
            }
            Role::Flow(Flow::Template) => self.template(mark, whole)?,
            Role::Flow(Flow::Slice) => Shape::Slice {
                list: self.part(mark, Part::Value, Position::Value)?,
                start: mark.part(Part::Argument).and_then(|it| self.text.slice(it).parse().ok()),
            },
            Role::Flow(Flow::Join) => {
                Shape::Joined(self.list(mark, Part::Argument, Position::Value))
            }
            Role::Flow(Flow::Format) => Shape::Format {
                format: self.part(mark, Part::Value, Position::Value)?,
                values: self.part(mark, Part::Argument, Position::Value)?,
            },
            Role::Flow(Flow::Items) => self.items_shape(mark)?,
            Role::Flow(Flow::Repeat) => {
                Shape::Repeated(self.part(mark, Part::Value, Position::Value)?)
            }
            Role::Flow(Flow::Entry) => Shape::Entry {
                key: match mark.part(Part::Name) {
                    // It names a field, unless the literal turns out to be a map.
                    Some(word) => {
                        let name = Form::Name(self.name(self.text.slice(word)));
                        self.wrap(whole, name)
                    }
                    None => self.key(mark, whole),
                },
                value: self.part(mark, Part::Value, Position::Value)?,
            },
            Role::Flow(Flow::Key) | Role::Expr(Syntax::Same | Syntax::Generic) => {
                Shape::Keyed(self.part(mark, Part::Argument, Position::Value)?)
            }
            Role::Flow(Flow::Spread) | Role::Expr(Syntax::Spread) => Shape::Spread {
                value: self.part(mark, Part::Value, Position::Value)?,
                has_keys: mark.flags.contains(Flags::VARIADIC_KEYWORDS),
            },
            _ => Shape::Same(self.part(mark, Part::Value, Position::Value)?),
        })
    }

    fn key(&mut self, entry: &Mark, whole: ExprId) -> ExprId {
        let Some(key) = entry.part(Part::Argument) else { return UNKNOWN };
        match self.text.slice(key).parse() {
            Ok(position) => self.piece(Some(Shape::Position(position)), whole),
            Err(_) => self.expr(key, Position::Value),
        }
    }

    /// What the `*rest` at a position of a pattern takes from `list`. Its type is not known.
    pub fn rest_of(&mut self, list: ExprId, position: u32) -> ExprId {
        self.piece(Some(Shape::Slice { list, start: Some(position) }), list)
    }

    fn text_shape(&mut self, text: &str) -> Option<Shape> {
        (text.len() <= MAX_TEXT_BYTES).then(|| Shape::Text(self.shown(text)))
    }

    /// Some grammars have no node for the `$name` in a string.
    fn text_with_names(&mut self, text: &str, whole: ExprId) -> Option<Shape> {
        if !self.rules.names_in_strings || !NAME_IN_STRING.is_match(text) {
            return self.text_shape(text);
        }
        let mut pieces = Vec::new();
        let mut start = 0;
        for hole in NAME_IN_STRING.find_iter(text) {
            let shape = self.text_shape(&text[start..hole.start()]);
            pieces.push(self.piece(shape, whole));
            let name = Form::Name(self.name(hole.as_str().trim_matches(['$', '{', '}'])));
            pieces.push(self.wrap(whole, name));
            start = hole.end();
        }
        let shape = self.text_shape(&text[start..]);
        pieces.push(self.piece(shape, whole));
        Some(Shape::Joined(self.push_list(&pieces)))
    }

    fn text_piece(&mut self, text: &str, whole: ExprId) -> ExprId {
        let shape = if self.rules.is_python() && text.contains(['{', '}']) {
            // An f-string doubles the braces that stand for themselves.
            self.text_shape(&text.replace("{{", "{").replace("}}", "}"))
        } else {
            self.text_with_names(text, whole)
        };
        self.piece(shape, whole)
    }

    /// An expression for a part of `whole`.
    fn piece(&mut self, shape: Option<Shape>, whole: ExprId) -> ExprId {
        let piece = self.wrap(whole, Form::Unknown);
        self.facts.values.shapes.extend(shape.map(|shape| (piece, shape)));
        piece
    }

    /// Each `@extent` is a hole, and the `@argument` within it is its value. One without is a bracket.
    fn template(&mut self, mark: &Mark, whole: ExprId) -> Option<Shape> {
        let written = self.text.slice(mark.span);
        let inside = contents(written);
        let mut start = mark.span.start + written.find(inside)? as u32;
        let end = start + inside.len() as u32;
        let mut values = mark.parts(Part::Argument).into_iter().peekable();
        let mut pieces = SmallVec::<[ExprId; 8]>::new();
        for hole in mark.parts(Part::Extent) {
            pieces.push(self.text_piece(self.text.between(start, hole.start), whole));
            let value = values.next_if(|&value| hole.covers(value));
            pieces.extend(value.map(|value| self.expr(value, Position::Value)));
            start = hole.end;
        }
        pieces.push(self.text_piece(self.text.between(start, end), whole));
        Some(Shape::Joined(self.push_list(&pieces)))
    }

    /// A literal of plain numbers and strings holds nothing that flows, but a few strings may be
    /// the setting of a framework.
    fn items_shape(&mut self, mark: &Mark) -> Option<Shape> {
        let spans = mark.parts(Part::Argument);
        let may_flow = |&span: &Span| {
            let is_number =
                self.text.slice(span).bytes().all(|it| it.is_ascii_digit() || it == b'.');
            !is_number && !self.is_string(span)
        };
        let is_setting =
            spans.len() <= MAX_PLAIN_ITEMS && spans.iter().any(|&it| self.is_string(it));
        if !is_setting && !spans.iter().any(may_flow) {
            return None;
        }
        Some(Shape::Items(self.list(mark, Part::Argument, Position::Value)))
    }
}

fn has_shape(mark: &Mark) -> bool {
    match mark.role {
        Role::Text(kind) => kind == LiteralKind::String,
        Role::Flow(flow) => !matches!(flow, Flow::Store | Flow::Yield | Flow::Result | Flow::Block),
        Role::Expr(Syntax::Spread) => mark.part(Part::Value).is_some(),
        Role::Expr(Syntax::Same | Syntax::Generic) => {
            mark.settings.via.is_some() && mark.part(Part::Argument).is_some()
        }
        _ => false,
    }
}

/// Whether a mark stands for the expression inside it, and has none of its own.
fn is_plain_wrapper(mark: &Mark) -> bool {
    mark.role == Role::Expr(Syntax::Same) && mark.settings.via.is_none()
}
