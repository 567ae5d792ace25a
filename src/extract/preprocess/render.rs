//! Makes the text that the parser reads of a file: each of its variants in turn, line for line.

use std::ops::Range;

use super::balance::Balance;
use super::branches::Branches;
use super::directives::{Directive, Outline};
use super::lexer::{self, Class, Lexed, Line, Syntax, Token};
use super::uses::{self, InForce, Surroundings};
use super::view::{Variant, View};
use super::{balance, heads, keywords};
use crate::extract::facts::{Condition, Test};

/// The macros of one variant are expanded until they have given as many bytes as the file has, and this many more.
const SPARE_EXPANSION_BYTES: usize = 1_000_000;
/// A text of this size gets no further variant. That keeps each position within what a mark can hold.
const MAX_RENDERED_BYTES: usize = 100_000_000;
/// What is put around Fortran that is no program unit by itself. The queries know the name.
const MODULE_FRAME: [&str; 2] = ["      module $included\n", "      end module\n"];
const PROGRAM_FRAME: [&str; 2] = ["      program $included\n", "      end program\n"];

/// Lines are those of `text`, from 1.
#[derive(Default)]
pub struct Rendered {
    pub text: String,
    /// The file as it is written, in the lines of `text`.
    pub source: String,
    pub parts: Vec<Part>,
    /// Each holds from its line on.
    pub conditions: Vec<(u32, Condition)>,
    pub hidden: Vec<Hidden>,
    pub expanded: Vec<Expanded>,
    pub includes: Vec<Include>,
    pub is_unbuilt: bool,
}

/// The lines of one variant.
pub struct Part {
    pub first_line: u32,
    /// Its first line and its last are not the file's.
    pub is_framed: bool,
    pub is_pasted: bool,
}

/// Code that the parser is not shown.
pub struct Hidden {
    pub lines: Range<u32>,
    pub column: u32,
    pub words: String,
    pub is_gap: bool,
}

/// The name of a macro whose use the parser is not shown.
pub struct Expanded {
    pub line: u32,
    pub column: u32,
    pub name: String,
}

pub struct Include {
    pub line: u32,
    pub path: String,
    pub is_system: bool,
    /// The variant of its file that it pastes in.
    pub pasted: Option<u32>,
}

/// A file, split up.
pub struct Source<'a> {
    pub text: &'a str,
    pub syntax: Syntax,
    pub lexed: &'a Lexed<'a>,
    pub outline: &'a Outline,
}

/// `parses` says whether a text has no syntax error.
pub fn render(
    source: &Source,
    view: &View,
    rereadings: usize,
    parses: &dyn Fn(&str) -> bool,
) -> Rendered {
    let mut branches = Branches::new(source.lexed, source.outline, source.syntax, &view.variants);
    let mut rendered = Rendered { is_unbuilt: view.is_unbuilt, ..Rendered::default() };
    let mut unshown = vec![true; branches.all.len()];
    let rereadings = std::iter::repeat_n(&view.variants[0], rereadings);
    for (number, variant) in view.variants.iter().chain(rereadings).enumerate() {
        if rendered.text.len().max(rendered.source.len()) > MAX_RENDERED_BYTES {
            break;
        }
        let is_rereading = number >= view.variants.len();
        let shown = branches.shown(variant, is_rereading);
        if is_rereading && !shown.iter().zip(&unshown).any(|(&now, &is_new)| now && is_new) {
            break;
        }
        for branch in (0..shown.len()).filter(|&branch| shown[branch]) {
            branches.is_covered[branch] = true;
            unshown[branch] = false;
        }
        let mut pass = Pass::new(source, &branches, variant, &shown);
        pass.run(number as u32);
        rendered.append(pass, parses);
    }
    rendered.add_unshown(source, &branches, &unshown);
    rendered
}

impl Rendered {
    fn append(&mut self, pass: Pass, parses: &dyn Fn(&str) -> bool) {
        let text = pass.edited();
        let Pass { source, variant, notes, .. } = pass;
        let needs_frame = source.syntax.is_fortran()
            && variant.is_pasted
            && !balance::starts_unit(&lexer::lex(&text, source.syntax).code);
        let framed = |[head, tail]: [&str; 2]| format!("{head}{text}\n{tail}");
        if !self.parts.is_empty() {
            self.text.push('\n');
            self.source.push('\n');
        }
        let first_line = 1 + self.text.matches('\n').count() as u32;
        if needs_frame {
            let module = Some(framed(MODULE_FRAME)).filter(|module| parses(module));
            self.text += &module.unwrap_or_else(|| framed(PROGRAM_FRAME));
            self.source.extend(["\n", source.text, "\n\n"]);
        } else {
            self.text += &text;
            self.source += source.text;
        }
        self.parts.push(Part { first_line, is_framed: needs_frame, is_pasted: variant.is_pasted });

        let offset = first_line + u32::from(needs_frame);
        for (position, (row, condition)) in notes.conditions.into_iter().enumerate() {
            self.conditions
                .push((if position == 0 { first_line } else { row + offset }, condition));
        }
        let moved = |rows: Range<u32>| rows.start + offset..rows.end + offset;
        self.hidden
            .extend(notes.hidden.into_iter().map(|it| Hidden { lines: moved(it.lines), ..it }));
        self.expanded
            .extend(notes.expanded.into_iter().map(|it| Expanded { line: it.line + offset, ..it }));
        self.includes
            .extend(notes.includes.into_iter().map(|it| Include { line: it.line + offset, ..it }));
    }

    /// A branch that no variant shows is a gap.
    fn add_unshown(&mut self, source: &Source, branches: &Branches, unshown: &[bool]) {
        let offset = 1 + u32::from(self.parts[0].is_framed);
        for (position, branch) in branches.all.iter().enumerate() {
            let tokens = branches.tokens(position);
            let is_outermost = unshown[position] && branch.parent.is_none_or(|it| !unshown[it]);
            if is_outermost && !branch.is_comment && tokens.iter().any(|it| uses::is_name(it.text))
            {
                let hidden = hidden(source.text, tokens, true);
                let lines = hidden.lines.start + offset..hidden.lines.end + offset;
                self.hidden.push(Hidden { lines, ..hidden });
            }
        }
    }

    /// The line of the file that a line of the text shows.
    pub fn source_line(&self, line: u32) -> u32 {
        let part = &self.parts[self.part_of(line)];
        (line + 1 - part.first_line).saturating_sub(part.is_framed.into()).max(1)
    }

    pub fn part_of(&self, line: u32) -> usize {
        self.parts.partition_point(|part| part.first_line <= line).saturating_sub(1)
    }
}

fn bytes_of(tokens: &[Token]) -> Range<usize> {
    tokens[0].bytes().start..tokens[tokens.len() - 1].bytes().end
}

/// In bytes from 0. In a very long line it is too small, which spares a search from each token.
fn column(text: &str, at: usize) -> u32 {
    text.as_bytes()[..at].iter().rev().take(1000).take_while(|&&byte| byte != b'\n').count() as u32
}

fn hidden(text: &str, tokens: &[Token], is_gap: bool) -> Hidden {
    let bytes = bytes_of(tokens);
    Hidden {
        lines: tokens[0].row..tokens[tokens.len() - 1].row + 1,
        column: column(text, bytes.start),
        words: text[bytes].to_owned(),
        is_gap,
    }
}

/// What replaces some bytes.
enum Edit {
    Blank,
    /// It is padded to their length, so that the columns after it stay if it fits.
    Put(String),
    Cut,
}

/// Renders one variant.
struct Pass<'a> {
    source: &'a Source<'a>,
    branches: &'a Branches<'a>,
    variant: &'a Variant,
    shown: &'a [bool],
    edits: Vec<(Range<usize>, Edit)>,
    /// How many bytes macros may still expand to.
    room: usize,
    /// The tokens that the parser is shown as they are written.
    code: Vec<Token<'a>>,
    /// Its lines are the rows of the file, from 0.
    notes: Rendered,
}

impl<'a> Pass<'a> {
    fn new(
        source: &'a Source,
        branches: &'a Branches,
        variant: &'a Variant,
        shown: &'a [bool],
    ) -> Self {
        let comments = source.lexed.foreign_comments.iter();
        let edits = comments.map(|bytes| (bytes.clone(), Edit::Blank)).collect();
        Self {
            source,
            branches,
            variant,
            shown,
            edits,
            room: source.text.len() + SPARE_EXPANSION_BYTES,
            code: Vec::new(),
            notes: Rendered::default(),
        }
    }

    fn run(&mut self, number: u32) {
        let Source { text, lexed, outline, syntax } = *self.source;
        let tests = Vec::from_iter((number > 0).then(|| Test::of_variant(number)));
        let outer = Condition { activity: self.variant.activity, tests };
        let conditions = self.branches.conditions(self.variant, &outer);
        let mut changes = self.variant.macros.iter().peekable();
        let mut macros = InForce::default();
        for (stretch, &branch) in self.branches.around.iter().enumerate() {
            while let Some(change) = changes.next_if(|change| change.position as usize <= stretch) {
                match &change.definition {
                    Some(defined) => macros.0.insert(&change.name, defined),
                    None => macros.0.remove(&*change.name),
                };
            }
            let before = stretch.checked_sub(1).map(|line| &lexed.lines[line]);
            let line = lexed.lines.get(stretch);
            if branch.is_some_and(|branch| !self.shown[branch]) {
                let start = before.map_or(0, |line| line.bytes.end);
                self.edits.push((start..line.map_or(text.len(), |it| it.bytes.end), Edit::Blank));
                continue;
            }
            let condition = branch.map_or(&outer, |branch| &conditions[branch]);
            if self.notes.conditions.last().is_none_or(|(_, last)| last != condition) {
                self.notes.conditions.push((before.map_or(0, |it| it.rows.end), condition.clone()));
            }
            self.add_code(lexed.stretch(stretch), &mut macros);
            if let Some(line) = line {
                self.add_directive(stretch as u32, line, &outline.directives[stretch]);
            }
        }
        if syntax == Syntax::C {
            self.keep_braces_matched();
            self.hide_strays();
        }
    }

    fn add_code(&mut self, mut rest: &'a [Token<'a>], macros: &mut InForce<'a>) {
        let Source { text, syntax, .. } = *self.source;
        while let Some(first) = rest.first() {
            let place = Surroundings { before: &self.code, rest };
            let may_expand = first.is_word() && self.room > 0;
            let expansion = may_expand.then(|| uses::expansion(&place, macros, syntax));
            let Some(expansion) = expansion.flatten() else {
                self.code.extend(rest.split_off_first());
                continue;
            };
            self.room = self.room.saturating_sub(expansion.text.len());
            let (written, later) = rest.split_at(expansion.length);
            let column = column(text, first.bytes().start);
            self.notes.expanded.push(Expanded { line: first.row, column, name: first.text.into() });
            self.notes.hidden.extend(expansion.changes_names.then(|| hidden(text, written, false)));
            // What it stands for may be the type or the name of a head, which then is not searched.
            if expansion
                .text
                .split(|it: char| !it.is_alphanumeric() && it != '_')
                .any(is_type_or_name)
            {
                self.code.push(Token { text: "#", class: Class::Sign, ..*first });
            }
            self.edits.push((bytes_of(written), Edit::Put(expansion.text)));
            rest = later;
        }
    }

    fn add_directive(&mut self, position: u32, line: &Line, directive: &Directive) {
        let is_fortran = self.source.syntax.is_fortran();
        let is_kept = match directive {
            Directive::Define(defined) if is_fortran && defined.parameters.is_none() => {
                // In another build it may be what a call runs.
                self.notes.hidden.extend(
                    line.tokens.get(2).map(|_| hidden(self.source.text, &line.tokens[2..], false)),
                );
                false
            }
            Directive::Define(_) => {
                self.hide_comments(line);
                true
            }
            Directive::Include { path, is_system } => {
                let pastes = &self.variant.pastes;
                let pasted = pastes.binary_search_by_key(&position, |&(position, _)| position);
                self.notes.includes.push(Include {
                    line: line.rows.start,
                    path: path.clone(),
                    is_system: *is_system,
                    pasted: pasted.ok().map(|found| pastes[found].1),
                });
                // The grammars take an include only between declarations, and Fortran's not always.
                !is_fortran && !self.is_in_expression()
            }
            Directive::Other => true,
            _ => false,
        };
        if !is_kept {
            self.edits.push((line.bytes.clone(), Edit::Blank));
        }
    }

    /// Whether the code so far ends within a list of values or of enumerators.
    fn is_in_expression(&self) -> bool {
        let mut earlier = self.code.iter().rev().take(4).map(|token| token.text);
        match earlier.next() {
            Some("{") => {
                matches!(earlier.clone().next(), Some("=" | ",")) || earlier.any(|it| it == "enum")
            }
            last => matches!(last, Some("," | "(" | "=")),
        }
    }

    /// The grammar ends the body of a macro at a comment, and after a trailing space it takes the
    /// next line for the body of an empty one.
    fn hide_comments(&mut self, line: &Line) {
        for pair in line.tokens.windows(2) {
            let between = pair[0].bytes().end..pair[1].bytes().start;
            let text = &self.source.text[between.clone()];
            if text.contains('/') {
                let lines: Vec<String> = text.split('\n').map(|it| " ".repeat(it.len())).collect();
                self.edits.push((between, Edit::Put(lines.join("\\\n"))));
            }
        }
        self.edits.push((bytes_of(&line.tokens).end..line.bytes.end, Edit::Cut));
    }

    /// If of two macros that open and close a block only one is expanded, neither must be.
    fn keep_braces_matched(&mut self) {
        let excess = |edit: &Edit| match edit {
            Edit::Put(text) => text.matches('{').count() as i64 - text.matches('}').count() as i64,
            _ => 0,
        };
        if self.edits.iter().map(|(_, edit)| excess(edit)).sum::<i64>() != 0
            && Balance::of(&self.code, Syntax::C).is_even()
        {
            self.edits.retain(|(_, edit)| excess(edit) == 0);
        }
    }

    fn hide_strays(&mut self) {
        let text = self.source.text;
        for stray in heads::strays(&self.code, text) {
            let tokens = &self.code[stray.tokens];
            self.notes.hidden.push(hidden(text, tokens, stray.is_gap));
            self.edits.push((bytes_of(tokens), Edit::Blank));
        }
    }

    fn edited(&self) -> String {
        let source = self.source.text;
        let mut edits = Vec::from_iter(&self.edits);
        edits.sort_by_key(|(bytes, _)| bytes.start);
        let mut text = String::with_capacity(source.len());
        let mut done = 0;
        for (bytes, edit) in edits {
            // One may lie within a larger that is blank.
            if bytes.end <= done {
                continue;
            }
            let start = bytes.start.max(done);
            text += &source[done..start];
            let old = &source[start..bytes.end];
            match edit {
                Edit::Blank => {
                    text.extend(old.bytes().map(|it| if it == b'\n' { '\n' } else { ' ' }))
                }
                Edit::Cut => text.extend(old.matches('\n')),
                Edit::Put(new) => {
                    let last_line = |text: &str| text.rsplit('\n').next().map_or(0, str::len);
                    text += new;
                    text += &" ".repeat(last_line(old).saturating_sub(last_line(new)));
                }
            }
            done = bytes.end;
        }
        text + &source[done..]
    }
}

fn is_type_or_name(word: &str) -> bool {
    uses::is_name(word) || keywords::is_builtin_type(word)
}
