//! The lines of a file that may hold code and are not understood.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::builder::Builder;
use super::facts::Span;
use super::preprocess::Hidden;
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

/// What a language's `blank` rules have taken out of `text`, at these bytes.
pub fn blanked(text: &str, unread: &[Range<usize>]) -> Vec<Hidden> {
    if unread.is_empty() {
        return Vec::new();
    }
    let lines = Lines::new(text);
    let hidden = |bytes: &Range<usize>| {
        let span = Span { start: bytes.start as u32, end: bytes.end as u32 };
        let GapLines { start_line, end_line, .. } = GapLines::of(&lines, span, GapReason::Macro);
        Hidden {
            lines: start_line..end_line + 1,
            column: lines.column_of(span.start) - 1,
            words: lines.slice(span).to_owned(),
            is_gap: true,
        }
    };
    unread.iter().map(hidden).collect()
}

impl Builder<'_> {
    /// `misread` is what the parser has failed on. In a data file that costs no code.
    /// `unread` is what it was not shown.
    pub fn add_gaps(&mut self, misread: &[(Span, GapReason)], unread: &[Hidden]) {
        let mut gaps = Vec::new();
        for &(span, reason) in misread.iter().filter(|_| !self.rules.outline) {
            if reason != GapReason::Macro || self.text.slice(span).contains(char::is_alphabetic) {
                gaps.push(GapLines::of(&self.text, span, reason));
            }
        }
        let preprocessed = self.rendered.map_or(&[][..], |rendered| &rendered.hidden);
        for hidden in preprocessed.iter().chain(unread) {
            let Hidden { lines, is_gap, .. } = hidden;
            let reason = GapReason::Macro;
            gaps.extend(is_gap.then(|| GapLines {
                start_line: lines.start,
                end_line: lines.end - 1,
                reason,
            }));
            self.add_unread_tokens(hidden);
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
