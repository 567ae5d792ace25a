//! The value of the condition of an `#if`, and whether every build agrees on it.

use super::expansion::{self, Macros, Piece};
use super::lexer::{self, Class};
use crate::extract::facts::Activity;

/// How deep brackets and unary operators may nest.
const MAX_DEPTH: usize = 64;
/// From the loosest binding to the tightest.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// A condition that cannot be read is taken to be unlikely.
pub fn evaluate<'a>(condition: &'a str, macros: &mut dyn Macros<'a>) -> Activity {
    let pieces = expansion::expand(expansion::written(&lexer::tokens(condition)), macros);
    let value = pieces.and_then(|pieces| {
        let mut evaluator = Evaluator { rest: &pieces, macros, depth: 0 };
        evaluator.conditional().filter(|_| evaluator.rest.is_empty())
    });
    value.map_or(Activity::Unlikely, |value| Activity::of(value.number != 0, value.is_sure))
}

#[derive(Clone, Copy)]
struct Value {
    /// In the likeliest build.
    number: i64,
    is_sure: bool,
    /// It is the 0 that a name without a definition counts as.
    is_undefined: bool,
}

impl Value {
    fn new(number: impl Into<i64>, is_sure: bool) -> Self {
        Self { number: number.into(), is_sure, is_undefined: false }
    }

    fn is_surely(self, truth: bool) -> bool {
        self.is_sure && (self.number != 0) == truth
    }
}

struct Evaluator<'a, 'p> {
    rest: &'p [Piece<'a>],
    macros: &'p mut dyn Macros<'a>,
    depth: usize,
}

impl<'a, 'p> Evaluator<'a, 'p> {
    fn next(&mut self) -> Option<&'p Piece<'a>> {
        self.rest.split_off_first()
    }

    fn take(&mut self, sign: &str) -> bool {
        self.rest.first().is_some_and(|piece| piece.text == sign) && self.next().is_some()
    }

    fn nested(&mut self, read: fn(&mut Self) -> Option<Value>) -> Option<Value> {
        self.depth += 1;
        let value = if self.depth < MAX_DEPTH { read(self) } else { None };
        self.depth -= 1;
        value
    }

    fn conditional(&mut self) -> Option<Value> {
        let test = self.binary(0)?;
        if !self.take("?") {
            return Some(test);
        }
        let then = self.nested(Self::conditional).filter(|_| self.take(":"))?;
        let otherwise = self.nested(Self::conditional)?;
        let chosen = if test.number != 0 { then } else { otherwise };
        Some(Value::new(chosen.number, chosen.is_sure && test.is_sure))
    }

    fn binary(&mut self, level: usize) -> Option<Value> {
        let Some(signs) = OPERATORS.get(level) else { return self.nested(Self::unary) };
        let mut left = self.binary(level + 1)?;
        while let Some(sign) = signs.iter().find(|sign| self.take(sign)) {
            left = apply(sign, left, self.binary(level + 1)?);
        }
        Some(left)
    }

    fn unary(&mut self) -> Option<Value> {
        let piece = self.next()?;
        let mut operand = |change: fn(i64) -> i64| {
            self.nested(Self::unary).map(|value| Value::new(change(value.number), value.is_sure))
        };
        let mut value = match &*piece.text {
            "!" => operand(|number| (number == 0).into())?,
            "-" => operand(i64::wrapping_neg)?,
            "+" => operand(|number| number)?,
            "~" => operand(|number| !number)?,
            "(" => self.conditional().filter(|_| self.take(")"))?,
            "defined" => self.defined()?,
            "true" => Value::new(1, true),
            text if piece.class == Class::Number => Value::new(integer(text)?, true),
            name if piece.class == Class::Word => self.unknown(name)?,
            _ => return None,
        };
        value.is_sure &= piece.is_sure;
        Some(value)
    }

    fn defined(&mut self) -> Option<Value> {
        let has_bracket = self.take("(");
        let name = self.next().filter(|_| !has_bracket || self.take(")"))?;
        let binding = self.macros.binding(&name.text);
        Some(Value::new(binding.definition.is_some(), binding.is_sure))
    }

    /// With brackets it is a question that only a compiler can answer, such as `__has_include(<a>)`.
    fn unknown(&mut self, name: &str) -> Option<Value> {
        if self.rest.first().is_none_or(|next| next.text != "(") {
            let is_sure = self.macros.binding(name).is_sure;
            return Some(Value { number: 0, is_sure, is_undefined: true });
        }
        let close = lexer::closing(self.rest.iter().map(|piece| &*piece.text), usize::MAX)?;
        self.rest = &self.rest[close + 1..];
        Some(Value::new(name.starts_with("__has_") && name != "__has_feature", false))
    }
}

fn apply(sign: &str, left: Value, right: Value) -> Value {
    let is_sure = left.is_sure && right.is_sure;
    let either_is = |truth| left.is_surely(truth) || right.is_surely(truth);
    let [a, b] = [left.number, right.number];
    let number = match sign {
        "||" => return Value::new(a != 0 || b != 0, is_sure || either_is(true)),
        "&&" => return Value::new(a != 0 && b != 0, is_sure || either_is(false)),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        ">" => (a > b).into(),
        "<=" => (a <= b).into(),
        ">=" => (a >= b).into(),
        "<<" => a.wrapping_shl(b as u32),
        ">>" => a.wrapping_shr(b as u32),
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b).unwrap_or(0),
        _ => a.checked_rem(b).unwrap_or(0),
    };
    // A name that is compared is meant to have a value, as `INT_MAX` has from a system's header.
    Value::new(number, is_sure && !left.is_undefined && !right.is_undefined)
}

fn integer(text: &str) -> Option<i64> {
    let text = text.to_ascii_lowercase().replace('\'', "");
    let digits = text.trim_end_matches(['u', 'l', 'z']);
    let (digits, radix) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (rest, 16),
        Some(("0b", rest)) => (rest, 2),
        _ if digits.starts_with('0') => (digits, 8),
        _ => (digits, 10),
    };
    Some(u64::from_str_radix(digits, radix).ok()?.try_into().unwrap_or(i64::MAX))
}

#[cfg(test)]
mod tests {
    use super::super::directives::Macro;
    use super::super::expansion::Binding;
    use super::*;

    /// The names that start with `MAYBE` are not sure.
    impl<'a> Macros<'a> for &'a [Macro] {
        fn binding(&mut self, name: &str) -> Binding<'a> {
            let definition = self.iter().find(|defined| defined.name == name);
            Binding { definition, is_sure: !name.starts_with("MAYBE") }
        }
    }

    #[test]
    fn a_condition_is_sure_only_if_what_decides_it_is() {
        let flags = [
            "TWO=2",
            "MAYBE_ONE",
            "AT_LEAST(a,b)=(TWO*10>=a##b)",
            "SELF=SELF",
            "HAS_TWO=defined(TWO)",
            "BOMB(x)=x x x x x x x x",
        ];
        let macros: Vec<Macro> = flags.into_iter().filter_map(Macro::of_flag).collect();
        let deep = format!("{}1{}", "(".repeat(500), ")".repeat(500));
        for (condition, expected) in [
            ("1 + TWO * 3 == 7 && 0x10 >> 2 == 4UL && 010 == 8", Activity::On),
            ("TWO > 1 ? -1 < 0 : 0", Activity::On),
            ("AT_LEAST(2, 0) && !AT_LEAST(2, 1)", Activity::On),
            ("HAS_TWO && !defined NONE && !SELF", Activity::On),
            ("MAYBE_ONE || TWO", Activity::On),
            ("MAYBE_ONE && NONE", Activity::Off),
            ("1 / 0", Activity::Off),
            ("MAYBE_ONE && TWO", Activity::Likely),
            ("__has_include(<a/b.h>)", Activity::Likely),
            ("defined(MAYBE_NOT)", Activity::Unlikely),
            ("INT_MAX > 32767", Activity::Unlikely),
            ("1 +", Activity::Unlikely),
            ("BOMB(BOMB(BOMB(BOMB(BOMB(BOMB(BOMB(BOMB(1))))))))", Activity::Unlikely),
            (&deep, Activity::Unlikely),
        ] {
            assert_eq!(evaluate(condition, &mut &macros[..]), expected, "{condition}");
        }
    }
}
