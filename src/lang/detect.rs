//! What a file is: by the config, by its name, or by its first line.

use rustc_hash::FxHashMap;

use super::{Family, Language, modules};
use crate::error::{Error, Result, suggest};
use crate::source::config::{self, Config};
use crate::source::path;

/// Prose, data, settings, styles and media. Text with any other extension may be code.
const INERT_EXTENSIONS: &str = "\
    adoc asciidoc bib log man markdown org pod rdoc rst rtf srt tex text txt vtt \
    arb csv geojson har json5 jsonc jsonl ncx ndjson opf po pot properties resx strings tsv xlf xliff \
    cfg conf config csproj env fsproj ini lock lockb manifest plist pbxproj props sln sum targets \
    vbproj vcxproj webmanifest xcconfig xml xsd dist example sample \
    diff patch snap golden expected out stderr stdout map orig bak \
    less sass scss styl \
    asc cer crt csr der gpg key pem pub sig \
    ai avif bmp eps gif heic icns ico jpeg jpg pdf png ps psd svg tif tiff webp \
    eot otf ttf woff woff2 avi flac m4a mov mp3 mp4 ogg wav webm \
    7z bz2 gz jar rar tar tgz war whl xz zip zst \
    a bin class dat db dll dylib exe lib mo npy o obj parquet pkl pyc rlib so sqlite wasm";

/// What the config calls a file that holds no code.
const PLAIN_TEXT: &str = "text";

#[derive(Debug, Clone, Copy)]
pub enum FileKind {
    Source(&'static Language),
    Notebook,
    /// It is in no language that is indexed, but says where modules are.
    Manifest,
    /// Text that may be code, in a language that is not read.
    Unread,
    /// It holds no code.
    Inert,
}

#[derive(Debug, Default)]
pub struct Detector {
    /// By a file's name, or by its extension in lower case.
    configured: FxHashMap<String, FileKind>,
}

impl Detector {
    pub fn new(config: &Config) -> Result<Self> {
        let mut configured = FxHashMap::default();
        for (written, language) in &config.languages {
            let kind = match Language::named(language) {
                Some(language) => FileKind::Source(language),
                None if language == PLAIN_TEXT => FileKind::Inert,
                None => return Err(unknown_language(language)),
            };
            configured.insert(written.trim_start_matches(['*', '.']).to_ascii_lowercase(), kind);
        }
        Ok(Self { configured })
    }

    /// `start` gives the file's first characters. It is asked only if the name leaves room for doubt.
    pub fn kind(&self, file: &str, start: impl FnOnce() -> Option<String>) -> FileKind {
        let name = path::file_name(file);
        if let Some(kind) = self.by_name(name) {
            return kind;
        }
        let start = start().unwrap_or_default();
        match start.strip_prefix("#!").and_then(|rest| rest.lines().next()) {
            Some(command) => interpreted(command).map_or(FileKind::Unread, FileKind::Source),
            // A man page, or a name that ends with a version.
            None if extension(name).bytes().all(|byte| byte.is_ascii_digit()) => FileKind::Inert,
            None if start.contains('\0') => FileKind::Inert,
            None => FileKind::Unread,
        }
    }

    /// There is none if only the content can tell.
    pub fn by_name(&self, name: &str) -> Option<FileKind> {
        if let Some(kind) = self.configured(name) {
            return Some(kind);
        }
        let by_name = Language::all().iter().find(|language| language.has_file_name(name));
        let extension = extension(name);
        let is_extension = |known: &str| known.eq_ignore_ascii_case(extension);
        if let Some(language) = Language::of(name).or(by_name) {
            Some(FileKind::Source(language))
        } else if modules::is_manifest(name) {
            Some(FileKind::Manifest)
        } else if is_extension("ipynb") {
            Some(FileKind::Notebook)
        } else {
            INERT_EXTENSIONS.split(' ').any(is_extension).then_some(FileKind::Inert)
        }
    }

    /// The longest ending that the config names: the whole name, `blade.php`, then `php`.
    fn configured(&self, name: &str) -> Option<FileKind> {
        if self.configured.is_empty() {
            return None;
        }
        let name = name.to_ascii_lowercase();
        let mut endings = std::iter::successors(Some(&*name), |rest| Some(rest.split_once('.')?.1));
        endings.find_map(|ending| self.configured.get(ending).copied())
    }

    /// Whether a file of this name can change the index.
    pub fn is_relevant(&self, name: &str) -> bool {
        !matches!(self.by_name(name), Some(FileKind::Inert))
    }

    /// Whether the name alone shows that a file is code.
    pub fn is_code(&self, name: &str) -> bool {
        match self.by_name(name) {
            Some(FileKind::Source(language)) => language.is_code(),
            kind => matches!(kind, Some(FileKind::Notebook)),
        }
    }

    /// The language in which a text that is at hand can be parsed as it is.
    pub fn language(&self, file: &str, text: &str) -> Option<&'static Language> {
        match self.kind(file, || text.lines().next().map(str::to_owned)) {
            FileKind::Source(language) => Some(language),
            _ => None,
        }
    }
}

/// The dot that hides a file starts no extension.
fn extension(name: &str) -> &str {
    path::extension(name.trim_start_matches('.'))
}

/// The language of a script whose `#!` line has this command, perhaps behind `env` and its options.
fn interpreted(command: &str) -> Option<&'static Language> {
    command.split_whitespace().find_map(|word| {
        let program = path::file_name(word);
        let program = program.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
        Language::all().iter().find(|language| language.has_interpreter(program))
    })
}

fn unknown_language(name: &str) -> Error {
    let mut known: Vec<&str> = Language::all().iter().map(|language| language.name).collect();
    known.dedup();
    known.push(PLAIN_TEXT);
    Error::Argument(format!(
        "{}: `{name}` is no language that codalog reads\nhelp: {}",
        config::PATH,
        suggest(name, known)
    ))
}

/// A smaller file costs little, however it is written.
const MIN_BUNDLE_BYTES: usize = 100_000;
/// People write a few statements and calls on a line, and a minifier hundreds.
const MAX_SIGNS_PER_LINE: usize = 100;
/// Nobody writes functions on a longer line.
const MAX_WRITTEN_LINE_BYTES: usize = 1000;
/// A minifier leaves far fewer bytes between two.
const MAX_BYTES_PER_FUNCTION: usize = 1000;

/// Whether a text is a minified bundle. Long strings and tables of data do not make it one.
pub fn is_minified(language: &Language, text: &str) -> bool {
    language.family == Family::JavaScript
        && text.len() > MIN_BUNDLE_BYTES
        && (signs_of_code(text) > MAX_SIGNS_PER_LINE * text.lines().count()
            || is_mostly_long_lines_of_functions(text))
}

/// This needs no knowledge of quotes, which a regular expression with one in it throws off.
fn is_mostly_long_lines_of_functions(text: &str) -> bool {
    let long = text.lines().filter(|line| line.len() > MAX_WRITTEN_LINE_BYTES);
    let bytes: usize = long.clone().map(str::len).sum();
    let functions = |line: &str| line.matches("function").count() + line.matches("=>").count();
    2 * bytes > text.len() && MAX_BYTES_PER_FUNCTION * long.map(functions).sum::<usize>() > bytes
}

/// How many `(` and `;` stand outside of quotes.
fn signs_of_code(text: &str) -> usize {
    let mut count = 0;
    let mut quote = None;
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match (quote, byte) {
            (_, b'\\') => _ = bytes.next(),
            (None, b'"' | b'\'' | b'`') => quote = Some(byte),
            (None, b'(' | b';') => count += 1,
            (Some(open), _) if byte == open || (byte == b'\n' && open != b'`') => quote = None,
            _ => {}
        }
    }
    count
}
