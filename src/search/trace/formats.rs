//! How each runtime, debugger and test runner writes a frame.
//!
//! A pattern names the parts `path`, `line` and `function`. Few are anchored at the start of the
//! line, since a log puts its own words there.

use std::sync::OnceLock;

use regex::{Captures, Regex};

/// What a line of a format is.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A frame that is followed by that of its caller.
    Frame,
    /// A frame that is followed by that of its callee.
    CallerFirst,
    /// A frame within a message, whose words count.
    InMessage,
    /// A frame whose function has a package, which is the folder of its file.
    Jvm,
    /// A place, and the function that is called there.
    Call,
    /// The place of the function that the line before it names.
    Place,
    /// The same, where that line can be told from prose only by this one.
    GoPlace,
    /// The place that follows the source of a function, as pytest prints it.
    AfterSource,
}

pub struct Format {
    pub kind: Kind,
    /// Each line of the format has this text, so most patterns are never compiled.
    needle: &'static str,
    pattern: &'static str,
    regex: OnceLock<Regex>,
}

impl Format {
    const fn new(kind: Kind, needle: &'static str, pattern: &'static str) -> Self {
        Self { kind, needle, pattern, regex: OnceLock::new() }
    }

    pub fn captures<'t>(&self, line: &'t str) -> Option<Captures<'t>> {
        if !line.contains(self.needle) {
            return None;
        }
        let compile = || {
            let pattern =
                SHORTHANDS.iter().fold(self.pattern.to_owned(), |pattern, (short, long)| {
                    pattern.replace(short, long)
                });
            Regex::new(&pattern).unwrap()
        };
        self.regex.get_or_init(compile).captures(line)
    }
}

const SHORTHANDS: [(&str, &str); 6] = [
    // A path with an extension. Only where it is delimited can it be known to have spaces.
    ("PATH", r#"(?<path>[^ \t"'`(\[]+\.[A-Za-z][A-Za-z0-9+]*)"#),
    ("SPACED", r"(?<path>[^ \t].*?\.[A-Za-z][A-Za-z0-9+]*)"),
    ("LINE", "(?<line>[0-9]+)"),
    ("ADDRESS", "0x[0-9a-fA-F]+"),
    ("QUERY", r"(?:\?[^ :]*)?"),
    ("AT", r"(?:^|[ \t])at "),
];

use Kind::{AfterSource, Call, CallerFirst, Frame, GoPlace, InMessage, Jvm, Place};

/// The first that matches a line is taken.
pub static FORMATS: [Format; 39] = [
    // Python: faulthandler, a traceback, IPython's two layouts, and pytest's.
    Format::new(Frame, "File \"", r#"File "(?<path>[^"]+)", line LINE in (?<function>[^ ]+)"#),
    Format::new(
        CallerFirst,
        "File \"",
        r#"File "(?<path>[^"]+)",? line LINE(?:, in (?<function>[^ ]+))?"#,
    ),
    Format::new(CallerFirst, "File ", r"File SPACED:LINE, in (?<function>[^ (]+)"),
    Format::new(CallerFirst, ".py in ", r"^ *PATH in (?<function>[^ (]+)\(.*\)$"),
    Format::new(CallerFirst, ": in ", r"PATH:LINE: in (?<function>[^ ]+)$"),
    Format::new(AfterSource, ".py:", r"(?:^|[ \t])PATH:LINE:(?: [A-Z][A-Za-z]*)?$"),
    // Java and Kotlin.
    Format::new(
        Jvm,
        "at ",
        r"AT(?:[^ (]*/)?(?<function>[^ (/]+\.[^(/.]+)\((?:(?<path>[^ ():]+\.(?:java|kt|kts))(?::LINE)?|Unknown Source[:0-9]*|Native Method|SourceFile[:0-9]*)\)",
    ),
    // .NET and Mono.
    Format::new(Frame, ":line ", r"AT(?<function>[^ (]+)\(.*\)[^ ]* in SPACED:line LINE"),
    Format::new(Frame, "] in ", r"AT(?<function>[^ (]+) \(.*\) \[ADDRESS\] in (?:SPACED:LINE|<)"),
    // gdb, lldb, Swift, the sanitizers and Valgrind.
    Format::new(
        Frame,
        "frame #",
        r"frame #[0-9]+: (?:ADDRESS )?[^`]+`(?<function>.+?)(?: at SPACED:LINE.*| \+ [0-9]+)?$",
    ),
    Format::new(
        Frame,
        ") at ",
        r"#[0-9]+ +(?:ADDRESS in )?(?<function>[^ ].*?) \(.*\) at SPACED:LINE",
    ),
    Format::new(Frame, " in ", r"#[0-9]+ +ADDRESS in (?<function>.+?) (?:at )?PATH:LINE"),
    Format::new(Frame, " in ", r"#[0-9]+ +ADDRESS in (?<function>[^ ].*)"),
    Format::new(Frame, "+0x", r"#[0-9]+ (?<function>.+?) PATH:LINE(?::[0-9]+)? \("),
    Format::new(Frame, " 0x", r"(?:at|by) ADDRESS: (?<function>.+?) \((?:PATH:LINE|in .*)\)"),
    Format::new(
        Frame,
        " at ",
        r"(?:^|[ \t])[0-9]+ +(?:\[[a-z]+\] +)*(?:ADDRESS +)?(?<function>[^ ].*?)(?: \+ [0-9]+)? in [^ ]+ at SPACED:LINE",
    ),
    Format::new(
        Frame,
        " 0x",
        r"[0-9]+ +[^ ]+[ \t]+ADDRESS (?<function>.+?) \+ [0-9]+(?: \(PATH:LINE\))?",
    ),
    Format::new(InMessage, ": Fatal error", r"PATH:LINE: Fatal error"),
    Format::new(InMessage, ": runtime error", r"PATH:LINE:[0-9]+: runtime error"),
    Format::new(InMessage, ": Assertion ", r"PATH:LINE: (?<function>.+): Assertion "),
    // V8, which Jest and the handlers of Bash scripts follow, and Vitest.
    Format::new(
        Frame,
        "at ",
        r"AT(?:async |new )?(?<function>[^ ()]+(?: [^ ()]+)?)(?: \[as [^ ]+\])? \((?<path>.+?)QUERY:LINE(?::[0-9]+)?\)",
    ),
    Format::new(Frame, "❯ ", r"❯ (?:(?<function>[^ ]+) )?PATH:LINE:[0-9]+"),
    // Rust. gfortran gives a place as it does, and so does V8 for a function without a name.
    Format::new(InMessage, "panicked at ", r"panicked at (?:'.*', )?SPACED:LINE:[0-9]+"),
    Format::new(
        Frame,
        "::",
        r"(?:^|[ \t])[0-9]+: +(?:ADDRESS - )?(?<function><.*>::[^ ]+|[^ ]+::[^ ]+)$",
    ),
    Format::new(Frame, " - ", r"(?:^|[ \t])[0-9]+: +ADDRESS - (?<function>.+)$"),
    Format::new(
        Place,
        "at ",
        r"(?:^[ \t>]*|[ \t][ \t]|\t)at (?:async )?SPACEDQUERY:LINE(?::[0-9]+)?(?: \{)?$",
    ),
    // Firefox and Safari.
    Format::new(Frame, "@", r"(?<function>[^ \t@]*)@PATHQUERY:LINE:[0-9]+$"),
    // Go.
    Format::new(GoPlace, ".go:", r"(?:^|[ \t])PATH:LINE(?: \+ADDRESS.*)?$"),
    // Ruby.
    Format::new(Frame, ":in ", r"PATH:LINE:in [`'](?<function>[^']+)'[^:]*$"),
    Format::new(InMessage, ":in ", r"PATH:LINE:in [`'](?<function>[^']+)'"),
    // PHP.
    Format::new(Call, "): ", r"#[0-9]+ SPACED\(LINE\): (?<function>[^(]+)"),
    Format::new(Call, "[internal function]", r"#[0-9]+ \[internal function\]: (?<function>[^(]+)"),
    Format::new(InMessage, ".php:", r"(?:Exception|Error).* (?:in|at) PATH:LINE"),
    Format::new(InMessage, " on line ", r" in PATH on line LINE"),
    // The runtimes of gfortran and of Intel's Fortran.
    Format::new(Frame, "At line ", r"At line LINE of file PATH"),
    Format::new(Frame, "  0", r"[^ ]+ +[0-9A-F]{16} +(?<function>[^ ]+) +LINE +PATH$"),
    // Bash's own messages, and its `caller`.
    Format::new(InMessage, ": line ", r"(?<path>[^ \t:]+): line LINE: "),
    Format::new(Frame, "sh", r"^[ \t]*LINE (?<function>[^ ]+) (?<path>[^ ]+\.(?:ba)?sh)$"),
    // .NET without debugging symbols.
    Format::new(Frame, "  at ", r"  at (?<function>[A-Z][^ (]*\.[^ (]+)\([^()]*\)$"),
];
