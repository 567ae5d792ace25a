//! The rows of `gap` and `skipped` for what is not in the index at all.

use super::manifest::{Content, Entry, Manifest};
use super::rows::push;
use crate::source::{GapReason, Omission, SkipReason};
use crate::store::{Block, BlockBuilder, Cell, schema};

/// No file has this path.
const OMISSIONS_BLOCK: &str = "//";

pub fn of_omissions(omissions: &[Omission]) -> Block {
    let mut block = BlockBuilder::default();
    for Omission { path, reason, detail } in omissions {
        push_whole(&mut block, path, 0, *reason, detail);
    }
    block.finish(OMISSIONS_BLOCK)
}

/// A block for each file that is no source, unless it has the right one already.
pub fn of_unindexed(new: &Manifest, old: Option<&Manifest>) -> Vec<Block> {
    let is_due = |entry: &&Entry| {
        let before = old.and_then(|old| old.find(&entry.path));
        entry.content.language().is_none()
            && entry.content != before.map_or(Content::Inert, |before| before.content)
    };
    new.entries.iter().filter(is_due).map(of_entry).collect()
}

fn of_entry(Entry { path, content, .. }: &Entry) -> Block {
    let mut block = BlockBuilder::default();
    if let Content::Gap { reason, lines } = *content {
        push_whole(&mut block, path, lines, reason, "");
    }
    let skipped = match *content {
        Content::SkippedData(reason) | Content::Gap { reason: GapReason::Skipped(reason), .. } => {
            Some(reason)
        }
        Content::Gap { reason: GapReason::LinkedFolder, .. } => Some(SkipReason::Symlink),
        _ => None,
    };
    if let Some(reason) = skipped {
        push!(block, schema::relation("skipped"), { path: &**path, reason: reason.as_str() });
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
