//! The rows of `gap` and `skipped` for what is not in the index at all.

use super::manifest::Content;
use super::rows::push;
use crate::source::{GapReason, Omission, SkipReason};
use crate::store::{Block, BlockBuilder, Cell, schema};

/// No file has this path.
const OMISSIONS_BLOCK: &str = "//";

pub fn of_omissions<'a>(omissions: impl Iterator<Item = &'a Omission>) -> Block {
    let mut block = BlockBuilder::default();
    for Omission { path, reason, detail } in omissions {
        push_whole(&mut block, path, 0, *reason, detail);
    }
    block.finish(OMISSIONS_BLOCK)
}

pub fn of_unindexed(path: &str, content: Content) -> Block {
    let mut block = BlockBuilder::default();
    if let Content::Gap { reason, lines } = content {
        push_whole(&mut block, path, lines, reason, "");
    }
    let skipped = match content {
        Content::SkippedData(reason) | Content::Gap { reason: GapReason::Skipped(reason), .. } => {
            Some(reason)
        }
        Content::Gap { reason: GapReason::LinkedFolder, .. } => Some(SkipReason::Symlink),
        _ => None,
    };
    if let Some(reason) = skipped {
        push!(block, schema::relation("skipped"), { path: path, reason: reason.as_str() });
    }
    block.finish(path)
}

fn push_whole<'a>(
    block: &mut BlockBuilder<'a>,
    path: &'a str,
    lines: u32,
    reason: GapReason,
    detail: &'a str,
) {
    push!(block, schema::relation("gap"), {
        file: path,
        start_line: 1_u32,
        end_line: lines.max(1),
        reason: reason.as_str(),
        detail: detail,
    });
}
