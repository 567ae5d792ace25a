//! Finds the stack traces in a text, and the project's symbols that their frames stand in.

mod formats;
mod matching;

use rustc_hash::FxHashSet;

use formats::{FORMATS, Kind};
pub use matching::{Located, locate};

/// A log may have any number. Those after this many distinct ones are passed over.
const MAX_TRACES: usize = 50;
/// Of a deeper trace, the innermost distinct frames count.
const MAX_FRAMES: usize = 200;
const MAX_FRAME_BYTES: usize = 2000;
/// More lines than this between two frames end a trace, unless they may be source.
const MAX_GAP: usize = 3;
/// Lines that start a trace, and say nothing else.
const HEADINGS: [&str; 5] = [
    "Traceback (most recent call last)",
    "stack backtrace:",
    "Stack trace:",
    "Backtrace for this error",
    "[running]:",
];
/// Other lines that part one trace from the next.
const SEPARATORS: [&str; 5] =
    ["Caused by", "End of inner exception", "goroutine ", "_____ ", "During handling of"];

#[derive(Debug, Default, Clone, PartialEq, Eq, Hash)]
pub struct Frame {
    /// With "/".
    path: Option<String>,
    line: Option<u32>,
    /// As the runtime spells it.
    function: Option<String>,
    /// The line of source, if the trace quotes it.
    source: Option<String>,
}

/// Each has its innermost frame first.
pub type Traces = Vec<Vec<Frame>>;

/// The traces, and for each line whether it is only a part of one.
pub fn read(lines: &[&str]) -> (Traces, Vec<bool>) {
    let mut reader = Reader { lines, is_frame: vec![false; lines.len()], ..Reader::default() };
    for number in 0..lines.len() {
        reader.read_line(number);
    }
    reader.end_trace();
    (reader.traces, reader.is_frame)
}

#[derive(Default)]
struct Reader<'a> {
    lines: &'a [&'a str],
    is_frame: Vec<bool>,
    traces: Traces,
    /// Those of the trace that is being read, as they are written.
    frames: Vec<Frame>,
    is_caller_first: bool,
    /// The number of the line of the last frame.
    last: usize,
}

impl Reader<'_> {
    fn read_line(&mut self, number: usize) {
        let line = self.lines[number].trim_end();
        if let Some((kind, frame)) = frame_of(line) {
            return self.add(number, kind, frame);
        }
        if HEADINGS.iter().any(|heading| line.contains(heading)) {
            self.is_frame[number] = true;
            // PHP and Rust give the innermost place before the heading.
            if self.frames.len() != 1 || self.is_caller_first {
                self.end_trace();
            }
        } else if SEPARATORS.iter().any(|separator| line.contains(separator)) {
            self.end_trace();
        } else if self.is_caller_first && !self.frames.is_empty() {
            self.add_source(number);
        }
    }

    fn add(&mut self, number: usize, kind: Kind, mut frame: Frame) {
        let is_caller_first = matches!(kind, Kind::CallerFirst | Kind::AfterSource);
        let is_apart = !is_caller_first && number - self.last > MAX_GAP + 1;
        if is_apart || is_caller_first != self.is_caller_first || kind == Kind::InMessage {
            self.end_trace();
        }
        let previous = self.frames.last_mut();
        match (kind, previous) {
            (Kind::Place, Some(previous)) if previous.path.is_none() && self.last + 1 == number => {
                frame.function = self.frames.pop().and_then(|previous| previous.function);
            }
            (Kind::Call, previous) => {
                let callee = frame.function.take();
                match previous {
                    Some(previous) => previous.function = callee,
                    None => self.frames.push(Frame { function: callee, ..Frame::default() }),
                }
            }
            (Kind::GoPlace, _) => {
                let before = number.checked_sub(1).map(|before| self.lines[before]);
                frame.function = before.and_then(go_function);
                if frame.function.is_none() {
                    return;
                }
                self.is_frame[number - 1] = true;
            }
            (Kind::AfterSource, _) => {
                let Some(quoted) = self.quoted_before(number) else { return };
                frame = Frame { path: frame.path, line: frame.line, ..quoted };
            }
            (Kind::Jvm, _) => frame.path = jvm_path(&frame),
            _ => {}
        }
        self.frames.push(frame);
        self.is_frame[number] = kind != Kind::InMessage;
        self.is_caller_first = is_caller_first;
        self.last = number;
    }

    /// Python quotes the source below a frame, further indented, and may underline a part of it.
    fn add_source(&mut self, number: usize) {
        let line = self.lines[number];
        let text = line.trim();
        if number == self.last + 1 {
            // A log's prefix is as long on each line.
            let margin = self.lines[self.last].find("File \"").unwrap_or(0);
            let rest = line.get(margin..).filter(|rest| rest.starts_with([' ', '\t']));
            let source = rest.or(line.starts_with('\t').then_some(line));
            if let (Some(source), Some(frame)) = (source, self.frames.last_mut()) {
                frame.source = Some(source.trim().to_owned());
                self.is_frame[number] = true;
            }
        } else if !text.is_empty() && text.chars().all(|it| matches!(it, '^' | '~')) {
            self.is_frame[number] = true;
        }
    }

    /// pytest prints a function down to the line that failed, which it marks.
    fn quoted_before(&self, number: usize) -> Option<Frame> {
        let start = self.last.max(number.saturating_sub(MAX_FRAMES));
        let mut before = self.lines[start..number].iter().rev();
        let (_, marked) = before.find_map(|line| line.split_once(">   "))?;
        // The outermost definition is the one that is printed.
        let definitions =
            before.take_while(|line| !line.contains("_ _ _") && !line.contains("____"));
        let names = definitions.filter_map(|line| line.split_once(" def ")?.1.split_once('('));
        let function = names.last().map(|(name, _)| name.to_owned());
        Some(Frame { function, source: Some(marked.trim().to_owned()), ..Frame::default() })
    }

    fn end_trace(&mut self) {
        if self.frames.is_empty() {
            return;
        }
        let mut frames = std::mem::take(&mut self.frames);
        if self.is_caller_first {
            frames.reverse();
        }
        let mut seen = FxHashSet::default();
        frames.retain(|frame| seen.len() < MAX_FRAMES && seen.insert(frame.clone()));
        if self.traces.len() < MAX_TRACES && !self.traces.contains(&frames) {
            self.traces.push(frames);
        }
    }
}

fn frame_of(line: &str) -> Option<(Kind, Frame)> {
    if line.len() > MAX_FRAME_BYTES {
        return None;
    }
    FORMATS.iter().find_map(|format| {
        let parts = format.captures(line)?;
        let part = |name| parts.name(name).map(|it| it.as_str()).filter(|it| !it.is_empty());
        let frame = Frame {
            path: part("path").map(|path| path.replace('\\', "/")),
            line: part("line").and_then(|line| line.parse().ok()),
            function: part("function").map(str::to_owned),
            source: None,
        };
        Some((format.kind, frame))
    })
}

/// That of `example.com/shop.(*Cart).Total(0x0, {0x1, 0x2})` or `created by main.serve in goroutine 1`.
fn go_function(line: &str) -> Option<String> {
    let line = line.trim_end();
    let name = match line.split_once("created by ") {
        Some((_, creator)) => creator.split(' ').next()?,
        None => {
            let call = line.strip_suffix(')').and_then(|call| call.rsplit_once('('));
            // Loggers leave out the arguments.
            call.map_or(line, |(name, _)| name).rsplit([' ', '\t']).next()?
        }
    };
    let name = name.rsplit('/').next()?;
    let (package, function) = name.split_once('.')?;
    let is_name = !package.is_empty() && !function.is_empty() && !name.contains(':');
    is_name.then(|| name.to_owned())
}

/// The file of `com.shop.Cart.total(Cart.java:12)` is `com/shop/Cart.java`.
fn jvm_path(frame: &Frame) -> Option<String> {
    let file = frame.path.as_ref()?;
    let package = frame.function.as_ref()?.rsplitn(3, '.').nth(2);
    Some(package.map_or(file.clone(), |package| format!("{}/{file}", package.replace('.', "/"))))
}
