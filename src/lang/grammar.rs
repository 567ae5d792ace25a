//! Makes a grammar's comments anonymous nodes, like its punctuation.
//!
//! A comment can stand between any two nodes. While it is a named node, a query takes it for a `(_)`,
//! and it parts the nodes that an anchor joins. tree-sitter has no setting for this, but it learns
//! which nodes are named from one table of the grammar. So it is given a copy with another table.

use std::ffi::c_void;
use std::{ptr, slice};

type Pointer = *const c_void;

/// `TSLanguage` of `tree_sitter/parser.h`, as version 14 of the ABI lays it out.
#[repr(C)]
#[derive(Clone, Copy)]
struct Abi14 {
    version_and_counts: [u32; 9],
    max_alias_sequence_length: u16,
    parse_tables_and_names: [Pointer; 8],
    symbol_metadata: *const SymbolMetadata,
    aliases_and_lexers: [Pointer; 6],
    keyword_capture_token: u16,
    external_scanner: [Pointer; 7],
    primary_state_ids: Pointer,
}

/// Version 15 adds to its end.
#[repr(C)]
#[derive(Clone, Copy)]
struct Abi15 {
    base: Abi14,
    name: Pointer,
    reserved_words: Pointer,
    max_reserved_word_set_size: u16,
    supertype_count: u32,
    supertype_tables: [Pointer; 3],
    grammar_version: [u8; 3],
}

#[repr(C)]
#[derive(Clone, Copy)]
struct SymbolMetadata {
    visible: bool,
    named: bool,
    supertype: bool,
}

/// The copy is never freed, so it is made once for each language.
pub fn with_anonymous_comments(grammar: tree_sitter::Language) -> tree_sitter::Language {
    let version = grammar.abi_version();
    assert!(matches!(version, 14 | 15), "the layout of a grammar of version {version} is unknown");
    let kinds = 0..grammar.node_kind_count() as u16;
    let is_comment = |id| grammar.node_kind_for_id(id).is_some_and(|it| it.ends_with("comment"));
    let are_comments = Vec::from_iter(kinds.map(is_comment));

    let original = grammar.into_raw();
    // SAFETY: a grammar that is compiled in is static, and has the layout of its version. Its
    // metadata has an entry for each kind of node.
    let base = unsafe { original.cast::<Abi14>().read() };
    let mut metadata =
        unsafe { slice::from_raw_parts(base.symbol_metadata, are_comments.len()) }.to_vec();
    for (symbol, is_comment) in metadata.iter_mut().zip(are_comments) {
        symbol.named &= !is_comment;
    }
    let base = Abi14 { symbol_metadata: metadata.leak().as_ptr(), ..base };
    let copy = match version {
        14 => leaked(base),
        // SAFETY: as above.
        _ => leaked(Abi15 { base, ..unsafe { original.cast::<Abi15>().read() } }),
    };
    // SAFETY: the copy and all that it points to live as long as the program.
    unsafe { tree_sitter::Language::from_raw(copy.cast()) }
}

fn leaked<T: 'static>(value: T) -> Pointer {
    ptr::from_ref::<T>(Box::leak(Box::new(value))).cast()
}

#[cfg(test)]
mod tests {
    use crate::lang::Language;

    /// The name and the supertypes come last, so a wrong layout would lose them.
    #[test]
    fn the_copy_of_each_grammar_differs_only_in_its_comments() {
        for language in Language::all() {
            let original = (language.original_grammar)();
            let copy = language.grammar();
            assert_eq!(copy.name(), original.name());
            assert_eq!(copy.supertypes(), original.supertypes());
            for id in 0..original.node_kind_count() as u16 {
                let kind = original.node_kind_for_id(id).unwrap();
                let is_named = original.node_kind_is_named(id) && !kind.ends_with("comment");
                assert_eq!(copy.node_kind_is_named(id), is_named, "{kind} of {}", language.id());
            }
        }
    }
}
