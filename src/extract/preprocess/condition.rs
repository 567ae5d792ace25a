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
    /// The bits of `number` are those of a `u64`.
    is_unsigned: bool,
    is_sure: bool,
    /// It is the 0 that a name without a definition counts as.
    is_undefined: bool,
}

impl Value {
    fn new(number: impl Into<i64>, is_sure: bool) -> Self {
        Self { number: number.into(), is_unsigned: false, is_sure, is_undefined: false }
    }

    fn widened(self, is_unsigned: bool) -> i128 {
        if is_unsigned { self.number.cast_unsigned().into() } else { self.number.into() }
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
        let is_unsigned = then.is_unsigned || otherwise.is_unsigned;
        Some(Value { is_unsigned, ..Value::new(chosen.number, chosen.is_sure && test.is_sure) })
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
            let value = self.nested(Self::unary)?;
            Some(Value { number: change(value.number), is_undefined: false, ..value })
        };
        let mut value = match &*piece.text {
            "!" => Value { is_unsigned: false, ..operand(|number| (number == 0).into())? },
            "-" => operand(i64::wrapping_neg)?,
            "+" => operand(|number| number)?,
            "~" => operand(|number| !number)?,
            "(" => self.conditional().filter(|_| self.take(")"))?,
            "defined" => self.defined()?,
            "true" => Value::new(1, true),
            text if piece.class == Class::Number => integer(text)?,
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
            return Some(Value { is_undefined: true, ..Value::new(0, is_sure) });
        }
        let close = lexer::closing(self.rest.iter().map(|piece| &*piece.text), usize::MAX)?;
        self.rest = &self.rest[close + 1..];
        Some(Value::new(name.starts_with("__has_") && name != "__has_feature", false))
    }
}

fn apply(sign: &str, left: Value, right: Value) -> Value {
    let is_sure = left.is_sure && right.is_sure;
    let either_is = |truth| left.is_surely(truth) || right.is_surely(truth);
    // A shift has the type of its left operand. Otherwise one unsigned operand makes both so.
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !matches!(sign, "<<" | ">>"));
    let [a, b] = [left, right].map(|operand| operand.widened(is_unsigned));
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
    let is_comparison = matches!(sign, "==" | "!=" | "<" | ">" | "<=" | ">=");
    // A name that is compared is meant to have a value, as `INT_MAX` has from a system's header.
    let is_sure = is_sure && !left.is_undefined && !right.is_undefined;
    Value { is_unsigned: is_unsigned && !is_comparison, ..Value::new(number as i64, is_sure) }
}

fn integer(text: &str) -> Option<Value> {
    let text = text.to_ascii_lowercase().replace('\'', "");
    let digits = text.trim_end_matches(['u', 'l', 'z']);
    let (digits, radix) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (rest, 16),
        Some(("0b", rest)) => (rest, 2),
        _ if digits.starts_with('0') => (digits, 8),
        _ => (digits, 10),
    };
    let number = u64::from_str_radix(digits, radix).ok()?.cast_signed();
    Some(Value { is_unsigned: number < 0 || text.contains('u'), ..Value::new(number, true) })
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
            ("~0UL > 0xFFFFFFFFUL && ~0ULL == 0xFFFFFFFFFFFFFFFF && ~0U >> 63 == 1", Activity::On),
            ("-1 > 0U && (1U < 2) - 2 < 0 && -8 >> 1U == -4", Activity::On),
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
