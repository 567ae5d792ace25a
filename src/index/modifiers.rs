//! The keywords that stand before a definition, by which frameworks tell what they may call.

use super::rows::push;
use crate::store::{BlockBuilder, Cell, schema};

const KEPT: [&str; 8] =
    ["abstract", "internal", "override", "partial", "private", "protected", "public", "static"];
/// These may stand among the others.
const PASSED_OVER: [&str; 12] = [
    "async", "const", "default", "export", "final", "new", "open", "readonly", "sealed", "suspend",
    "unsafe", "virtual",
];

pub fn add_rows<'a>(block: &mut BlockBuilder<'a>, symbol: i64, signature: &'a str) {
    let words = signature.split(' ').filter(|word| !PASSED_OVER.contains(word));
    for name in words.take_while(|word| KEPT.contains(word)) {
        push!(block, schema::relation("modifier"), { symbol: symbol, name: name });
    }
}
