//! The parts and their strongest dependencies as a Mermaid diagram.

use std::collections::BTreeMap;

use super::names::{counted, split};
use crate::analysis::overview::{How, Overview, Part};
use crate::render::picture::mermaid_label;

/// With more, nothing can be made out. `part-dependencies` draws all.
const MAX_PARTS: usize = 30;
const MAX_ARROWS_PER_PART: usize = 3;

pub fn mermaid(overview: &Overview) -> String {
    let mut ranked = Vec::from_iter(overview.product_parts());
    let is_on_the_wire = |part: &Part| {
        let mut requests = overview.dependencies.iter().filter(|it| it.how == How::Http);
        requests.any(|it| it.from == part.part || it.to == part.part)
    };
    ranked.sort_by_cached_key(|part| !is_on_the_wire(part));
    let drawn = &ranked[..ranked.len().min(MAX_PARTS)];
    let mut text = "flowchart LR\n".to_owned();
    if drawn.len() < ranked.len() {
        text += &format!("    %% {} of {} parts\n", drawn.len(), ranked.len());
    }
    [text, boxes(drawn), arrows(overview, drawn)].concat()
}

/// The parts of one folder stand in a frame.
fn boxes(parts: &[&Part]) -> String {
    let mut by_holder: BTreeMap<&str, Vec<(usize, &Part)>> = BTreeMap::new();
    for (position, part) in parts.iter().enumerate() {
        by_holder.entry(split(&part.part).0).or_default().push((position, part));
    }
    let mut text = String::new();
    for (frame, (holder, members)) in by_holder.into_iter().enumerate() {
        let is_framed = !holder.is_empty() && members.len() > 1;
        if is_framed {
            text += &format!("    subgraph f{frame}[\"{}\"]\n", mermaid_label(holder));
        }
        for (position, part) in members {
            let name = mermaid_label(if is_framed { split(&part.part).1 } else { &part.part });
            let indent = if is_framed { "        " } else { "    " };
            text +=
                &format!("{indent}n{position}[\"{name}<br>{}\"]\n", counted(part.lines, "line"));
        }
        if is_framed {
            text += "    end\n";
        }
    }
    text
}

fn arrows(overview: &Overview, parts: &[&Part]) -> String {
    let position = |name: &str| parts.iter().position(|part| part.part == name);
    let mut counts = vec![0; parts.len()];
    let mut text = String::new();
    for it in &overview.dependencies {
        let Some((from, to)) = position(&it.from).zip(position(&it.to)) else { continue };
        if it.how == How::Http {
            text += &format!("    n{from} -. HTTP .-> n{to}\n");
        } else if counts[from] < MAX_ARROWS_PER_PART {
            counts[from] += 1;
            text += &format!("    n{from} --> n{to}\n");
        }
    }
    text
}
