//! Replaces macros by their bodies, as section 6.10.5 of C23 has it.

use std::borrow::Cow;

use super::directives::Macro;
use super::lexer::{self, Class, Token};

/// How many tokens one expansion may go through. Macros can double a text at each level.
const MAX_STEPS: usize = 4096;
/// A long body or token costs a step more for each this many bytes.
const BYTES_PER_STEP: usize = 16;
/// How deep macros may stand in the arguments of others.
const MAX_NESTING: usize = 32;

/// What is known of a name at some point.
#[derive(Clone, Copy)]
pub struct Binding<'a> {
    pub definition: Option<&'a Macro>,
    /// No build that the project allows has it otherwise.
    pub is_sure: bool,
}

pub trait Macros<'a> {
    fn binding(&mut self, name: &str) -> Binding<'a>;
}

/// A token on its way through macros.
#[derive(Debug, Clone)]
pub struct Piece<'a> {
    pub class: Class,
    pub text: Cow<'a, str>,
    pub has_space_before: bool,
    pub origin: Origin,
    pub is_sure: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// It stands in this row of the text that is expanded.
    Written(u32),
    Body,
    Pasted,
}

pub fn written<'a>(tokens: &[Token<'a>]) -> Vec<Piece<'a>> {
    let piece = |(position, token): (usize, &Token<'a>)| Piece {
        class: token.class,
        text: token.text.into(),
        has_space_before: position > 0 && tokens[position - 1].bytes().end < token.bytes().start,
        origin: Origin::Written(token.row),
        is_sure: true,
    };
    tokens.iter().enumerate().map(piece).collect()
}

/// There is no result if it takes too many steps. The operand of `defined` stays as it is.
pub fn expand<'a>(pieces: Vec<Piece<'a>>, macros: &mut dyn Macros<'a>) -> Option<Vec<Piece<'a>>> {
    Expander { macros, active: Vec::new(), steps: 0 }.expand(pieces, 0)
}

enum Pending<'a> {
    Piece(Piece<'a>),
    /// The body of the innermost active macro ends here.
    EndOfBody,
}

struct Expander<'a, 'm> {
    macros: &'m mut dyn Macros<'a>,
    /// The macros whose bodies are being read, which do not expand within themselves.
    active: Vec<&'a str>,
    steps: usize,
}

type Arguments<'a> = Vec<Vec<Piece<'a>>>;

impl<'a> Expander<'a, '_> {
    fn expand(&mut self, pieces: Vec<Piece<'a>>, nesting: usize) -> Option<Vec<Piece<'a>>> {
        let mut pending: Vec<Pending> = pieces.into_iter().rev().map(Pending::Piece).collect();
        let mut done: Vec<Piece> = Vec::new();
        while let Some(piece) = self.next(&mut pending) {
            self.spend(1)?;
            let is_free = piece.class == Class::Word
                && !self.active.contains(&&*piece.text)
                && !awaits_name(&done);
            let binding = is_free.then(|| self.macros.binding(&piece.text));
            let Some(Binding { definition: Some(defined), is_sure }) = binding else {
                done.push(piece);
                continue;
            };
            let arguments = match defined.parameters {
                None => Vec::new(),
                Some(_) if opens_arguments(&pending) => self.arguments(defined, &mut pending)?,
                Some(_) => {
                    done.push(piece);
                    continue;
                }
            };
            let mut body = self.substituted(defined, &arguments, nesting)?;
            for part in &mut body {
                part.is_sure &= is_sure && piece.is_sure;
            }
            if let Some(first) = body.first_mut() {
                first.has_space_before = piece.has_space_before;
            }
            self.active.push(&defined.name);
            pending.push(Pending::EndOfBody);
            pending.extend(body.into_iter().rev().map(Pending::Piece));
        }
        Some(done)
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps += steps;
        (self.steps <= MAX_STEPS).then_some(())
    }

    fn next(&mut self, pending: &mut Vec<Pending<'a>>) -> Option<Piece<'a>> {
        loop {
            match pending.pop()? {
                Pending::Piece(piece) => return Some(piece),
                Pending::EndOfBody => _ = self.active.pop(),
            }
        }
    }

    fn arguments(
        &mut self,
        called: &Macro,
        pending: &mut Vec<Pending<'a>>,
    ) -> Option<Arguments<'a>> {
        let count = called.parameters.as_ref().map_or(0, Vec::len);
        let mut arguments = vec![Vec::new()];
        let mut depth = 0;
        self.next(pending);
        loop {
            let piece = self.next(pending)?;
            let is_in_last = called.is_variadic && arguments.len() >= count;
            match &*piece.text {
                ")" if depth == 0 => return Some(arguments),
                "," if depth == 0 && !is_in_last => arguments.push(Vec::new()),
                text => {
                    depth += i32::from(text == "(") - i32::from(text == ")");
                    arguments.last_mut()?.push(piece);
                }
            }
        }
    }

    /// The body of a macro, with its arguments in place and its pasting done.
    fn substituted(
        &mut self,
        called: &'a Macro,
        arguments: &Arguments<'a>,
        nesting: usize,
    ) -> Option<Vec<Piece<'a>>> {
        self.spend(called.body.len() / BYTES_PER_STEP)?;
        let body = written(&lexer::tokens(&called.body));
        let text_at =
            |position: Option<usize>| position.and_then(|at| body.get(at)).map(|it| &*it.text);
        let mut result: Vec<Piece> = Vec::new();
        let mut has_left_operand = false;
        for (position, piece) in body.iter().enumerate() {
            if piece.text == "##" || (piece.text == "#" && called.parameters.is_some()) {
                continue;
            }
            let before = text_at(position.checked_sub(1));
            let is_pasted = before == Some("##") || text_at(Some(position + 1)) == Some("##");
            let parameter = called.parameters.iter().flatten().position(|it| *it == piece.text);
            let mut parts = match parameter.map(|at| arguments.get(at).cloned().unwrap_or_default())
            {
                None => vec![Piece { origin: Origin::Body, ..piece.clone() }],
                Some(argument) if before == Some("#") => vec![quoted(&argument)],
                Some(argument) if is_pasted => argument,
                Some(_) if nesting == MAX_NESTING => return None,
                Some(argument) => self.expand(argument, nesting + 1)?,
            };
            self.spend(parts.iter().map(|part| 1 + part.text.len() / BYTES_PER_STEP).sum())?;
            let pastes = before == Some("##") && has_left_operand;
            has_left_operand = pastes || !parts.is_empty();
            if let Some(first) = parts.first_mut() {
                first.has_space_before = piece.has_space_before;
                if let Some(left) = result.last_mut().filter(|left| pastes && left.text != ",") {
                    self.spend(left.text.len())?;
                    paste(left, &parts.remove(0));
                }
            }
            result.append(&mut parts);
        }
        Some(result)
    }
}

fn awaits_name(done: &[Piece]) -> bool {
    let mut before = done.iter().rev().take(2).skip_while(|piece| piece.text == "(");
    before.next().is_some_and(|piece| piece.text == "defined")
}

fn opens_arguments(pending: &[Pending]) -> bool {
    let next = pending.iter().rfind(|next| matches!(next, Pending::Piece(_)));
    matches!(next, Some(Pending::Piece(piece)) if piece.text == "(")
}

fn paste(left: &mut Piece, right: &Piece) {
    left.text.to_mut().push_str(&right.text);
    left.origin = Origin::Pasted;
    left.is_sure &= right.is_sure;
}

fn quoted<'a>(argument: &[Piece]) -> Piece<'a> {
    let words = argument.iter().filter(|piece| piece.class != Class::String);
    let text: Vec<&str> = words.map(|piece| &*piece.text).collect();
    Piece {
        class: Class::String,
        text: format!("\"{}\"", text.join(" ")).into(),
        has_space_before: true,
        origin: Origin::Body,
        is_sure: true,
    }
}
