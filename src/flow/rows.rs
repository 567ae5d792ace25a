//! The edges of one file, with its places, as rows of `call_site`, `flow` and `relay`.

use super::edges::{EdgeKind, FileEdges};
use crate::index::{push, site_id};
use crate::resolve::code::Places;
use crate::store::{Block, BlockBuilder, Cell, schema};

pub fn block(file: &FileEdges, places: &Places) -> Block {
    let mut block = BlockBuilder::default();
    let [call_site, flow, relay] = ["call_site", "flow", "relay"].map(schema::relation);
    let text = |position: u32| places.texts[position as usize].as_str();
    for edge in &file.edges {
        let place = places.sites[edge.site as usize];
        let site = site_id(places.module, place.number.into());
        push!(block, flow, {
            site: site,
            caller: edge.caller,
            callee: edge.callee,
            file: &*places.path,
            line: place.line,
            text: text(place.text),
        });
        if edge.kind != EdgeKind::Implied {
            push!(block, call_site, {
                site: site,
                caller: edge.caller,
                callee: Some(edge.callee),
                file: &*places.path,
                line: place.line,
                column: place.column,
                end_line: place.end_line,
                name: text(place.name),
                receiver: Some(text(place.receiver)).filter(|text| !text.is_empty()),
                certainty: "flow",
                dispatch: if edge.kind == EdgeKind::Dynamic { "dynamic" } else { "static" },
                external: None::<&str>,
                text: text(place.text),
                receiver_target: None::<i64>,
                timing: place.timing.as_str(),
                is_implicit: place.is_implicit,
            });
        }
    }
    for step in &file.relays {
        push!(block, relay, {
            from: step.from,
            to: step.to,
            caller: step.caller,
            file: &*places.path,
            line: places.sites[step.site as usize].line,
        });
    }
    block.finish(&places.path)
}
