//! Whether the code of a branch can stand beside that of the others in its group.

use std::ops::{Add, AddAssign};

use super::keywords;
use super::lexer::{Class, Syntax, Token};

/// How many more blocks and brackets some code opens than it closes.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Balance {
    blocks: i32,
    brackets: i32,
}

impl Add for Balance {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { blocks: self.blocks + other.blocks, brackets: self.brackets + other.brackets }
    }
}

impl AddAssign for Balance {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Balance {
    pub fn of(code: &[Token], syntax: Syntax) -> Self {
        let excess = |open: &str, close: &str| -> i32 {
            code.iter().map(|it| i32::from(it.text == open) - i32::from(it.text == close)).sum()
        };
        let blocks = match syntax {
            Syntax::C => excess("{", "}"),
            _ => code.chunk_by(|a, b| a.row == b.row && a.text != ";").map(fortran_blocks).sum(),
        };
        Self { blocks, brackets: excess("(", ")") }
    }

    pub fn is_even(self) -> bool {
        self == Self::default()
    }
}

/// Whether other code of the same kind can follow `code`, which comes after the token `before`.
pub fn can_repeat(before: Option<&Token>, code: &[Token], syntax: Syntax) -> bool {
    let (Some(first), Some(last)) = (code.first(), code.last()) else { return true };
    if syntax.is_fortran() {
        return before.is_some_and(|before| before.text == "&") == (last.text == "&");
    }
    let joins = |token: &Token| matches!(token.text, "&&" | "||" | "|" | "+" | "<<" | ",");
    matches!(last.text, ";" | "}" | ":" | "else")
        || matches!(first.text, "if" | "else" | "for" | "while")
        || last.class == Class::String
        || joins(first)
        || joins(last)
}

/// The name of the function whose head `code` is, at the outermost level.
pub fn defined_name<'a>(code: &[Token<'a>], syntax: Syntax) -> Option<&'a str> {
    if syntax.is_fortran() {
        return procedure_name(code);
    }
    let open = code.iter().position(|token| token.text == "(")?;
    let is_in_head = |token: &Token| match token.class {
        Class::Word => !keywords::is_executable(token.text),
        _ => matches!(token.text, "*" | "&" | "::" | "<" | ">"),
    };
    (open > 1 && code[..open].iter().all(is_in_head)).then(|| code[open - 1].text)
}

fn is(token: &Token, word: &str) -> bool {
    token.text.eq_ignore_ascii_case(word)
}

fn procedure_name<'a>(code: &[Token<'a>]) -> Option<&'a str> {
    let is_head = |pair: &&[Token]| {
        (is(&pair[0], "subroutine") || is(&pair[0], "function")) && pair[1].is_word()
    };
    code.windows(2).find(is_head).filter(|_| !is(&code[0], "end")).map(|pair| pair[1].text)
}

/// Whether some Fortran starts with a program unit or a procedure.
pub fn starts_unit(code: &[Token]) -> bool {
    let Some(first) = code.first() else { return true };
    let line = &code[..code.partition_point(|token| token.row == first.row)];
    let is_unit = ["module", "submodule", "program"].iter().any(|word| is(first, word));
    is_unit || procedure_name(line).is_some()
}

/// 1 for a line of Fortran that opens a block, and -1 for one that ends a block.
fn fortran_blocks(line: &[Token]) -> i32 {
    let line = match line {
        [label, rest @ ..] if label.class == Class::Number => rest,
        [_, colon, rest @ ..] if colon.text == ":" => rest,
        _ => line,
    };
    let Some(last) = line.last() else { return 0 };
    let word = |position: usize| line.get(position).map(|it| it.text.to_ascii_lowercase());
    let first = word(0).unwrap_or_default();
    let second = word(1).unwrap_or_default();
    if let Some(joined) = first.strip_prefix("end").filter(|_| !matches!(&*second, "=" | "(")) {
        let ended = if joined.is_empty() { &second } else { joined };
        let counted = "associate block do function if interface module program select submodule \
                       subroutine type";
        return -i32::from(ended.is_empty() || counted.split_whitespace().any(|it| it == ended));
    }
    let opens = match &*first {
        _ if second == "=" => false,
        "else" | "elseif" => false,
        "abstract" | "associate" | "interface" | "program" | "select" | "submodule" => true,
        "selectcase" | "selecttype" => true,
        "block" => line.len() == 1,
        "do" => line.get(1).is_none_or(|label| label.class != Class::Number),
        "module" => second != "procedure",
        "type" => !matches!(&*second, "(" | "is"),
        _ => is(last, "then") || procedure_name(line).is_some(),
    };
    i32::from(opens)
}
