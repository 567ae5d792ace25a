//! Shows the parser an expression of an Angular template as TypeScript of the same length.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

/// Words that TypeScript reserves, and that a template may use for a member or a variable.
static RESERVED: LazyLock<Regex> = LazyLock::new(|| {
    let words = "break|case|catch|class|const|continue|default|delete|do|enum|export|finally|for|\
                 function|import|new|return|switch|throw|try|while|with";
    Regex::new(&format!(r"(?-u)\b(?:{words})\b")).expect("it is a valid regex")
});

/// `| name: first: second`
pub struct Pipe {
    pub name: Range<usize>,
    colons: Vec<usize>,
}

/// What is known of the expression within one pair of brackets.
#[derive(Default)]
struct Level {
    /// The position of the pipe whose arguments these are.
    pipe: Option<usize>,
    /// How many `?` wait for their colon.
    conditions: usize,
}

pub fn pipes(code: &str) -> Vec<Pipe> {
    let bytes = code.as_bytes();
    let mut pipes: Vec<Pipe> = Vec::new();
    let mut outer = Vec::new();
    let mut level = Level::default();
    let mut quote = None;
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match (byte, bytes.get(at)) {
            (b'\\', _) => at += 1,
            _ if quote.is_some() => quote = quote.filter(|&quote| quote != byte),
            (b'"' | b'\'' | b'`', _) => quote = Some(byte),
            (b'|', Some(b'|')) | (b'?', Some(b'?' | b'.')) => at += 1,
            (b'(' | b'[' | b'{', _) => outer.push(std::mem::take(&mut level)),
            (b')' | b']' | b'}', _) => level = outer.pop().unwrap_or_default(),
            (b',' | b';', _) => level = Level::default(),
            (b'?', _) => level.conditions += 1,
            (b':', _) if level.conditions > 0 => level.conditions -= 1,
            (b':', _) if let Some(pipe) = level.pipe => pipes[pipe].colons.push(at - 1),
            (b'|', _) => {
                let start = bytes.len() - bytes[at..].trim_ascii_start().len();
                let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_$".contains(byte);
                let end = start + bytes[start..].iter().take_while(is_in_name).count();
                if start < end {
                    level = Level { pipe: Some(pipes.len()), conditions: 0 };
                    pipes.push(Pipe { name: start..end, colons: Vec::new() });
                }
            }
            _ => {}
        }
    }
    pipes
}

/// A pipe and its arguments become operands of `|`, with a zero for its name.
pub fn as_typescript(code: &str) -> String {
    let mut bytes = code.as_bytes().to_vec();
    for word in RESERVED.find_iter(code.as_bytes()) {
        bytes[word.start()] = b'X';
    }
    for Pipe { name, colons } in pipes(code) {
        bytes[name.clone()].fill(b' ');
        bytes[name.start] = b'0';
        for colon in colons {
            bytes[colon] = b'|';
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
