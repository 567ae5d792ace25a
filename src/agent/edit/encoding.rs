//! Reads a file's bytes as UTF-8 for an edit, and writes the result as the file was written.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use regex::bytes::Regex;

use crate::source::path;

const BOM: &str = "\u{feff}";
/// HTML asks for its declaration within this many bytes, and the others come sooner.
const DECLARATION_BYTES: usize = 1024;

/// What an edit works on, and how that was stored.
pub struct Content {
    /// UTF-8 without a byte order mark. If the encoding is not known, the file's own bytes.
    pub text: Vec<u8>,
    stored: Stored,
}

enum Stored {
    /// Nearly every encoding agrees on it, so the new text may choose one by its declaration.
    Ascii,
    Utf8,
    Utf8WithBom,
    Utf16 {
        is_big_endian: bool,
    },
    Declared(Charset),
    /// Only ASCII can be put into it. This says why.
    Unknown(String),
}

/// An encoding as a file names it.
struct Charset {
    label: String,
    encoding: Option<&'static Encoding>,
}

impl Content {
    pub fn empty() -> Self {
        Self { text: Vec::new(), stored: Stored::Ascii }
    }

    /// There is none for binary data. An error is text that cannot be written back.
    pub fn decode(file: &str, bytes: &[u8]) -> Result<Option<Self>, String> {
        if bytes.starts_with(b"\xff\xfe\0\0") || bytes.starts_with(b"\0\0\xfe\xff") {
            return Err("it is UTF-32, which an edit cannot keep".to_owned());
        }
        if let Some((encoding, length)) = Encoding::for_bom(bytes) {
            return Self::after_bom(encoding, &bytes[length..]).map(Some);
        }
        if bytes.contains(&0) {
            if is_bare_utf16(bytes) {
                return Err("it seems to be UTF-16 without a byte order mark".to_owned());
            }
            return Ok(None);
        }
        Self::without_bom(file, bytes).map(Some)
    }

    fn without_bom(file: &str, bytes: &[u8]) -> Result<Self, String> {
        let as_is = |stored| Ok(Self { text: bytes.to_vec(), stored });
        // ISO-2022-JP shifts into Japanese with these, and has only ASCII's bytes.
        let shifts = bytes.windows(3).any(|bytes| matches!(bytes, b"\x1b$B" | b"\x1b$@"));
        if bytes.is_ascii() && !shifts {
            return as_is(Stored::Ascii);
        }
        let is_utf8 = !shifts && str::from_utf8(bytes).is_ok();
        let Some(charset) = declared(file, bytes).filter(|charset| !charset.is_utf8()) else {
            let why = "it is not UTF-8, and declares no other encoding";
            return as_is(if is_utf8 { Stored::Utf8 } else { Stored::Unknown(why.to_owned()) });
        };
        let label = &charset.label;
        if is_utf8 {
            return as_is(Stored::Unknown(format!("it declares {label}, but reads as UTF-8")));
        }
        match charset.decode(bytes) {
            Some(text) => Ok(Self { text: text.into(), stored: Stored::Declared(charset) }),
            None if shifts => Err(format!("it cannot be written back as {label}")),
            None => as_is(Stored::Unknown(format!("it cannot be read as {label}"))),
        }
    }

    fn after_bom(encoding: &'static Encoding, body: &[u8]) -> Result<Self, String> {
        if encoding == UTF_8 {
            return Ok(Self { text: body.to_vec(), stored: Stored::Utf8WithBom });
        }
        let text = encoding.decode_without_bom_handling_and_without_replacement(body);
        let text = text.ok_or("it is not valid UTF-16, and an edit would damage it")?;
        let stored = Stored::Utf16 { is_big_endian: encoding == UTF_16BE };
        Ok(Self { text: text.into_owned().into(), stored })
    }

    /// Whether a match that starts here may start in the middle of a character. In Shift-JIS, GBK
    /// and Big5 the second byte of one can be a letter or a backslash.
    pub fn may_split_character(&self, at: usize) -> bool {
        matches!(self.stored, Stored::Unknown(_))
            && at > 0
            && self.text[at - 1] > 0x80
            && (0x40..0x7f).contains(&self.text[at])
    }

    /// The bytes to store for `edited`, which is this text with the pieces `added` put in.
    pub fn encode(&self, file: &str, edited: Vec<u8>, added: &[&str]) -> Result<Vec<u8>, String> {
        let text = || String::from_utf8_lossy(&edited);
        let unmarked = edited.strip_prefix(BOM.as_bytes()).unwrap_or(&edited);
        let declaration = declared(file, &edited);
        match &self.stored {
            Stored::Utf8WithBom => Ok([BOM.as_bytes(), unmarked].concat()),
            Stored::Utf16 { is_big_endian } => {
                let marked = format!("{BOM}{}", String::from_utf8_lossy(unmarked));
                let order = if *is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                Ok(marked.encode_utf16().flat_map(order).collect())
            }
            Stored::Unknown(why) => {
                match added
                    .iter()
                    .flat_map(|text| text.chars())
                    .find(|character| !character.is_ascii())
                {
                    Some(character) => {
                        Err(format!("{why}, so its encoding of `{character}` is not known"))
                    }
                    None => Ok(edited),
                }
            }
            _ if edited.is_ascii() => Ok(edited),
            Stored::Ascii => match declaration {
                Some(charset) if !charset.is_utf8() => charset.encode(&text()),
                _ => Ok(edited),
            },
            Stored::Utf8 => match declaration {
                Some(charset) if !charset.is_utf8() => {
                    Err(format!("it is UTF-8, and the new text declares {}", charset.label))
                }
                _ => Ok(edited),
            },
            Stored::Declared(charset) => match declaration {
                Some(new) if new.encoding == charset.encoding => new.encode(&text()),
                _ => Err(format!("it is {}, and the new text no longer says so", charset.label)),
            },
        }
    }
}

impl Charset {
    /// Python, Ruby and Emacs spell the web's labels in ways of their own.
    fn named(label: &str) -> Self {
        let spelled = label.to_ascii_lowercase().replace('_', "-");
        let ends = ["-unix", "-dos", "-mac", "-sig"];
        let spelled = ends.iter().find_map(|end| spelled.strip_suffix(end)).unwrap_or(&spelled);
        let name = match spelled {
            "cp932" => "windows-31j",
            "cp936" => "gbk",
            "cp949" => "euc-kr",
            "cp950" => "big5",
            "eucjp" | "ujis" => "euc-jp",
            "shiftjis" => "shift-jis",
            "iso-latin-1" | "latin" => "latin1",
            "latin-9" | "latin9" => "iso-8859-15",
            other => other,
        };
        let encoding = Encoding::for_label_no_replacement(name.as_bytes())
            .or_else(|| Encoding::for_label_no_replacement(name.replace('-', "").as_bytes()));
        // What declares UTF-16 in single bytes is not UTF-16.
        Self { label: label.to_owned(), encoding: encoding.map(Encoding::output_encoding) }
    }

    fn is_utf8(&self) -> bool {
        self.encoding == Some(UTF_8)
    }

    /// Only a text that gives the same bytes again.
    fn decode(&self, bytes: &[u8]) -> Option<String> {
        let text = self.encoding?.decode_without_bom_handling_and_without_replacement(bytes)?;
        (self.encode(&text).ok()? == bytes).then(|| text.into_owned())
    }

    fn encode(&self, text: &str) -> Result<Vec<u8>, String> {
        let label = &self.label;
        let Some(encoding) = self.encoding else {
            return Err(format!("it declares the encoding {label}, which codalog cannot write"));
        };
        let characters: BTreeSet<char> = text.chars().filter(|c| !c.is_ascii()).collect();
        match characters.into_iter().find(|&character| !self.has(encoding, character)) {
            Some(character) => Err(format!("its encoding, {label}, has no `{character}`")),
            None => Ok(encoding.encode(text).0.into_owned()),
        }
    }

    /// The web reads ASCII and ISO 8859 as Windows' code pages, which have more; compilers do not.
    fn has(&self, encoding: &'static Encoding, character: char) -> bool {
        let label = self.label.to_ascii_lowercase();
        let character = character.to_string();
        let (bytes, ..) = encoding.encode(&character);
        let is_iso =
            encoding.is_single_byte() && (label.contains("8859") || label.contains("latin"));
        let is_addition = label.contains("ascii") || (is_iso && (0x80..0xa0).contains(&bytes[0]));
        !is_addition && encoding.decode_without_bom_handling(&bytes).0 == character
    }
}

fn is_bare_utf16(bytes: &[u8]) -> bool {
    [UTF_16LE, UTF_16BE].iter().any(|encoding| {
        let text = encoding.decode_without_bom_handling_and_without_replacement(bytes);
        text.is_some_and(|text| {
            text.chars().all(|character| !character.is_control() || character.is_whitespace())
        })
    })
}

/// The encoding that a file names near its start, by its language's rule or for an editor.
fn declared(file: &str, bytes: &[u8]) -> Option<Charset> {
    fn regex(pattern: &str) -> Regex {
        Regex::new(&format!("(?-u){pattern}")).expect("the pattern is valid")
    }
    static COMMENT: LazyLock<Regex> =
        LazyLock::new(|| regex(r"\A(?:.*\n)??[ \t\f]*#.*?coding[ \t]*[:=][ \t]*([-\w.]+)"));
    static META: LazyLock<Regex> =
        LazyLock::new(|| regex(r#"(?i)<meta\s[^>]*charset\s*=\s*["']?([-\w.]+)"#));
    static ANYWHERE: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r#"\A<\?xml\s[^>]*encoding\s*=\s*["']([-\w.]+)"#,
            r#"\A@charset "([-\w.]+)""#,
            r"\A(?:.*\n)??.*-\*-.*\bcoding:[ \t]*([-\w.]+)",
            r"\A(?:.*\n)??.*\bvim?:.*\b(?:fileencoding|fenc)=([-\w.]+)",
        ]
        .map(regex)
    });
    let head = &bytes[..bytes.len().min(DECLARATION_BYTES)];
    let own = match &*path::extension(file).to_ascii_lowercase() {
        "py" | "pyi" | "pyw" | "pyx" | "rb" => Some(&*COMMENT),
        "" if head.starts_with(b"#!") => Some(&*COMMENT),
        "htm" | "html" | "xhtml" => Some(&*META),
        _ => None,
    };
    let found = own.into_iter().chain(ANYWHERE.iter()).find_map(|rule| rule.captures(head))?;
    Some(Charset::named(&String::from_utf8_lossy(&found[1])))
}
