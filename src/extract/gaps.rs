//! The lines of a file that may hold code and are not understood.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::builder::Builder;
use super::facts::Span;
use super::text::Lines;
use crate::lang::Embedded;
use crate::source::GapReason;

/// Lines that are not understood, and why.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct GapLines {
    pub start_line: u32,
    pub end_line: u32,
    pub reason: GapReason,
}

impl GapLines {
    fn of(lines: &Lines, span: Span, reason: GapReason) -> Self {
        let last = lines.count().max(1);
        Self {
            start_line: lines.line_of(span.start).min(last),
            end_line: lines.end_line_of(span).min(last),
            reason,
        }
    }

    /// Makes one of those that have the same reason, and touch.
    pub(super) fn merge(gaps: &mut Vec<Self>) {
        gaps.sort_unstable_by_key(|gap| (gap.reason, gap.start_line));
        gaps.dedup_by(|later, earlier| {
            let touches =
                later.reason == earlier.reason && later.start_line <= earlier.end_line + 1;
            if touches {
                earlier.end_line = earlier.end_line.max(later.end_line);
            }
            touches
        });
    }
}

impl Builder<'_> {
    /// `misread` is what the parser has failed on. In a data file that costs no code.
    /// `unread` are the bytes of the source that it was not shown.
    pub fn add_gaps(&mut self, misread: &[(Span, GapReason)], unread: &[Range<usize>]) {
        let mut gaps = Vec::new();
        for &(span, reason) in misread.iter().filter(|_| !self.rules.outline) {
            if reason != GapReason::Macro || self.text.slice(span).contains(char::is_alphabetic) {
                gaps.push(GapLines::of(&self.text, span, reason));
            }
        }
        for bytes in unread {
            let span = Span { start: bytes.start as u32, end: bytes.end as u32 };
            gaps.push(GapLines::of(&self.source, span, GapReason::Macro));
            self.add_unread_tokens(span);
        }
        for (bytes, kind) in self.rules.embedded(self.source.whole()) {
            let reason = match kind {
                Embedded::Script => GapReason::InlineScript,
                Embedded::Template => GapReason::Template,
            };
            let span = Span { start: bytes.start as u32, end: bytes.end as u32 };
            gaps.push(GapLines::of(&self.source, span, reason));
        }
        GapLines::merge(&mut gaps);
        self.facts.gaps = gaps;
    }
}
