//! The project's frames of a stack trace, with their source as it is now.

use super::Analysis;
use super::excerpts::Excerpts;
use crate::error::Result;
use crate::search::trace::{self, Located, Traces};

#[derive(Debug)]
pub struct Frame {
    pub file: String,
    pub qualified: String,
    /// The line that the trace means, or the start of the symbol if that is not known.
    pub line: u32,
    /// The line that the trace gives, if it is another.
    pub written_line: Option<u32>,
    pub text: String,
}

impl Analysis {
    /// Those of each trace, the innermost first.
    pub(super) fn frames(&self, traces: &Traces) -> Result<Vec<Vec<Frame>>> {
        let mut excerpts = Excerpts::new(self.root());
        let mut found = Vec::new();
        for trace in trace::locate(traces, self.snapshot())? {
            found.push(trace.into_iter().map(|it| with_source(it, &mut excerpts)).collect());
        }
        Ok(found)
    }
}

fn with_source(located: Located, excerpts: &mut Excerpts) -> Frame {
    let start = *located.lines.start();
    let written = located.line.filter(|line| located.lines.contains(line));
    let lines = (start..).zip(excerpts.lines(&located.file, start, *located.lines.end()));
    let quoted = lines.filter(|(_, text)| Some(text.trim()) == located.source.as_deref());
    let nearest =
        quoted.map(|(line, _)| line).min_by_key(|line| written.map(|it| it.abs_diff(*line)));
    let line = nearest.or(written).unwrap_or(start);
    Frame {
        text: excerpts.joined(&located.file, line, line),
        written_line: located.line.filter(|&written| written != line),
        file: located.file,
        qualified: located.qualified,
        line,
    }
}
