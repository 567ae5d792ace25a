//! Finds private keys by their content, and blanks them out of a text that is otherwise harmless.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// Takes the place of a key, repeated to its length. Being letters, it changes no syntax.
const REDACTED: &str = "REDACTED";
/// Every armoured key has this in its first line.
const MARK: &str = "PRIVATE KEY";

/// A full line of a key has 64 characters or more, and few names in code come near that.
const MIN_LINE_CHARS: usize = 44;
/// The most code that joins two lines of a key.
const MAX_GAP_BYTES: usize = 200;

static BEGIN: LazyLock<Regex> =
    LazyLock::new(|| regex(r"BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?-{4,5}"));
static END: LazyLock<Regex> = LazyLock::new(|| regex(r"-{4,5} ?END [A-Z0-9 ]*PRIVATE KEY"));
/// An escape, or a run of base64. JSON may write `/` as `\/`.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| regex(r"\\[nrt]|(?:[A-Za-z0-9+/=]|\\/)+"));

/// How a file starts that is a key: PEM and its kin, PuTTY's, age's, and Google's JSON.
static KEY_FILE: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
    let pattern = r#"(?-u)\A\s*(?:-{4,5} ?BEGIN [A-Z0-9 ]*PRIVATE KEY|PuTTY-User-Key-File-|(?:#.*\n){0,4}AGE-SECRET-KEY-1|\{[^{}]*"type"\s*:\s*"(?:service_account|authorized_user)")"#;
    regex::bytes::Regex::new(pattern).expect("the pattern is valid")
});

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

pub fn is_key_file(bytes: &[u8]) -> bool {
    KEY_FILE.is_match(bytes)
}

pub fn has_mark(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, MARK.as_bytes()).is_some()
}

/// Whether a file holds certificates or public keys, and no private key.
pub fn is_public_file(bytes: &[u8]) -> bool {
    let has = |mark: &str| memchr::memmem::find(bytes, mark.as_bytes()).is_some();
    !has_mark(bytes) && (has("-----BEGIN CERTIFICATE") || has("PUBLIC KEY-----"))
}

/// The text without the bodies of its private keys. Every position in it stays the same.
pub fn redacted(text: &str) -> Cow<'_, str> {
    if !has_mark(text.as_bytes()) {
        return text.into();
    }
    let mut result = Cow::Borrowed(text);
    let mut headers = BEGIN.find_iter(text).peekable();
    while let Some(header) = headers.next() {
        let start = header.end();
        let rest = &text[start..headers.peek().map_or(text.len(), |next| next.start())];
        for run in secret_runs(rest) {
            let filler: String = REDACTED.chars().cycle().take(run.len()).collect();
            result.to_mut().replace_range(start + run.start..start + run.end, &filler);
        }
    }
    result
}

/// Whether the text has a key that `redacted` has blanked out.
pub fn has_redacted_key(text: &str) -> bool {
    BEGIN.find_iter(text).any(|header| {
        let end = text.floor_char_boundary(header.end() + MAX_GAP_BYTES);
        text[header.end()..end].contains(&REDACTED.repeat(2))
    })
}

/// The parts of a key, in what follows its first line.
fn secret_runs(rest: &str) -> Vec<Range<usize>> {
    let footer = END.find(rest);
    let body = &rest[..footer.map_or(rest.len(), |footer| footer.start())];
    // Signs alone, such as `//` or `+`, are the code around the key.
    let runs = TOKEN.find_iter(body).filter(|token| {
        !matches!(token.as_str(), r"\n" | r"\r" | r"\t")
            && token.as_str().contains(|sign: char| sign.is_ascii_alphanumeric())
    });
    if footer.is_some() && is_one_literal(body) {
        return runs.map(|run| run.range()).collect();
    }
    // The key is pieced together by code, or this is code that only names the first line.
    let mut lines: Vec<Range<usize>> = Vec::new();
    for run in runs {
        if run.start() - lines.last().map_or(0, |line| line.end) > MAX_GAP_BYTES {
            break;
        }
        if is_full_line(run.as_str()) {
            lines.push(run.range());
        } else if !lines.is_empty() && footer.is_some() && is_last_line(body, run.range()) {
            lines.push(run.range());
            break;
        }
    }
    lines
}

/// Several lines without a quote, a bracket or a placeholder.
fn is_one_literal(body: &str) -> bool {
    let is_plain = |byte: u8| {
        byte.is_ascii_alphanumeric() || byte.is_ascii_whitespace() || br"+/=\_:,.-".contains(&byte)
    };
    body.bytes().all(is_plain) && (body.contains('\n') || body.contains(r"\n"))
}

fn is_full_line(run: &str) -> bool {
    run.len() >= MIN_LINE_CHARS && !run.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// Base64 comes in fours, and the line or its string ends there.
fn is_last_line(body: &str, run: Range<usize>) -> bool {
    let after = &body[run.end..];
    run.len().is_multiple_of(4) && (after.is_empty() || after.starts_with(['\\', '"', '\'', '\n']))
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINE: &str = "bm90IGEga2V5/CBvbmx5IGEgbGluZSBvZiBiYXNlNjQg+G9yIHRoZXNlIHRlc3Rz";

    fn armoured(template: &str) -> String {
        template
            .replace("<B>", "-----BEGIN EC PRIVATE KEY-----")
            .replace("<E>", "-----END EC PRIVATE KEY-----")
    }

    #[test]
    fn a_key_is_blanked_out_however_code_spells_it() {
        for template in [
            "key = '''<B>\n<L>\n<T>\n<E>'''\nuse(key)",
            r#"{"key": "<B>\n<L>\n<T>\n<E>\n"}"#,
            "key: |\n  <B>\n  <L>\n  <T>\n  <E>\n",
            "k = \"<B>\\n\" +\n  \"<L>\\n\" +\n  \"<T>\\n\" +\n  \"<E>\";",
            "b.push(\"<B>\"); b.push(\"<L>\"); b.push(\"<T>\"); b.push(\"<E>\");",
            "// <B>\n// <L>\n// <T>\n// <E>\nfn f() {}",
            "KEY=<B> <L> <E>",
            "cut = '<B>\\n<L>'",
        ] {
            let filled =
                |line: &str, tail| armoured(template).replace("<L>", line).replace("<T>", tail);
            let blank = filled(&REDACTED.repeat(8), REDACTED);
            assert_eq!(redacted(&filled(LINE, "dGFpbA==")), blank);
            assert!(has_redacted_key(&blank), "{blank}");
        }
    }

    #[test]
    fn code_that_handles_keys_stays_as_it_is() {
        for template in [
            "pem.replace(\"<B>\", \"\").replace(\"<E>\", \"\")",
            "return \"<B>\\n\" + body + \"\\n<E>\"",
            "f\"<B>\\n{body}\\n<E>\"",
            "HEAD = '<B>'\ndef strip(text): return text\nFOOT = '<E>'",
            "A key lies between <B> and <E>.",
        ] {
            let text = armoured(template);
            assert_eq!(redacted(&text), text);
        }
    }
}
