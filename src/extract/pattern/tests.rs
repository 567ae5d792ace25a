//! Holds the matches to those of tree-sitter's own cursor.

use std::collections::BTreeSet;
use std::fs;
use std::ops::ControlFlow;

use fastrand::Rng;
use tree_sitter::{Parser, Query, QueryCursor, StreamingIterator, Tree};

use super::{FlatTree, KindTest, Patterns, Step, StepId};
use crate::lang::Language;

/// A pattern's position, and the name, start and end of each capture.
type Matches = BTreeSet<(usize, Vec<(String, usize, usize)>)>;

fn ours(patterns: &Patterns, tree: &Tree, text: &str) -> Matches {
    let tree = FlatTree::new(tree, patterns);
    let mut matches = Matches::new();
    let outcome = patterns.search(&tree, text, u32::MAX, &|| ControlFlow::Continue(()), |found| {
        let captures = found.captures.iter().map(|it| {
            let bytes = tree[it.node].bytes();
            (patterns.capture_names[usize::from(it.capture)].clone(), bytes.start, bytes.end)
        });
        matches.insert((found.pattern, captures.collect()));
    });
    assert!(outcome.is_continue());
    matches
}

fn theirs(query: &Query, tree: &Tree, text: &str) -> Matches {
    let mut cursor = QueryCursor::new();
    let mut stream = cursor.matches(query, tree.root_node(), text.as_bytes());
    let mut matches = Matches::new();
    while let Some(found) = stream.next() {
        let captures = found.captures().iter().map(|it| {
            let name = query.capture_names()[it.index as usize];
            (name.to_owned(), it.node.start_byte(), it.node.end_byte())
        });
        matches.insert((found.pattern_index, captures.collect()));
    }
    matches.retain(|(_, captures)| !captures.is_empty());
    matches
}

/// Whether a pattern can start with `(_ !field)`. tree-sitter skips such a root, and so its condition.
fn negates_at_wildcard_root(patterns: &Patterns, step: StepId) -> bool {
    match &patterns.steps[step] {
        Step::Node(root) => {
            !matches!(root.test.kind, KindTest::Is(_)) && !root.test.absent_fields.is_empty()
        }
        Step::Fork(branches) => branches.iter().any(|&it| negates_at_wildcard_root(patterns, it)),
        Step::Anchored(_, next) => negates_at_wildcard_root(patterns, *next),
        Step::Done => false,
    }
}

#[derive(Default)]
struct Comparison {
    matches: usize,
    /// Those in trees with errors, and how many of them only one side has.
    amid_errors: usize,
    strays: usize,
}

/// In a tree without errors the matches must be the same.
fn compare(language: &Language, queries: &str, texts: &[&str]) -> Comparison {
    let grammar = language.grammar();
    let query = Query::new(&grammar, queries).unwrap();
    let patterns = Patterns::new(&grammar, queries).unwrap();
    let mut parser = Parser::new();
    parser.set_language(&grammar).unwrap();
    let mut comparison = Comparison::default();
    for text in texts {
        let tree = parser.parse(text, None).unwrap();
        let found = ours(&patterns, &tree, text);
        let mut expected = theirs(&query, &tree, text);
        expected.retain(|it| {
            found.contains(it)
                || !negates_at_wildcard_root(&patterns, patterns.all[it.0].first_step)
        });
        let mut strays = found.symmetric_difference(&expected);
        comparison.matches += found.len();
        if tree.root_node().has_error() {
            comparison.amid_errors += expected.len();
            comparison.strays += strays.count();
        } else if let Some(stray) = strays.next() {
            let pattern = queries[patterns.all[stray.0].offset..].lines().next().unwrap();
            let side = if found.contains(stray) { "only ours" } else { "only theirs" };
            panic!("{}: {side}: {pattern}\n{stray:?} in\n{text}", language.id());
        }
    }
    comparison
}

/// The language and the text of each file in the small cases.
fn case_files() -> Vec<(&'static Language, String)> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/accuracy/cases");
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        for file in fs::read_to_string(entry.unwrap().path()).unwrap().split("\n--- ").skip(1) {
            let mut lines = file.split_inclusive('\n');
            let language = Language::of(lines.next().unwrap().trim());
            let code = lines.take_while(|line| !line.starts_with("=== "));
            let text = code.filter(|line| !line.starts_with("^^^")).collect();
            files.extend(language.map(|language| (language, text)));
        }
    }
    files
}

#[test]
fn the_queries_of_every_language_match_as_in_tree_sitter() {
    let mut files = case_files();
    let preludes = Language::all().iter().flat_map(Language::preludes);
    files.extend(preludes.map(|(language, text)| (language, text.to_owned())));
    for language in Language::all() {
        let queries: String = language.queries().map(|(_, text)| text).collect();
        let own = files.iter().filter(|(other, _)| other.name == language.name);
        let texts: Vec<&str> = own.map(|(_, text)| text.as_str()).collect();
        let count = compare(language, &queries, &texts).matches;
        let has_files = language.is_code() && language.extensions().next().is_some();
        assert!(count > 0 || !has_files, "nothing is compared in {}", language.id());
    }
}

/// The text without a few characters, and its first part alone.
fn damaged(text: &str, rng: &mut Rng) -> [String; 2] {
    let start = text.floor_char_boundary(rng.usize(..=text.len()));
    let end = text.floor_char_boundary(start + rng.usize(1..12));
    [[&text[..start], &text[end..]].concat(), text[..start].to_owned()]
}

/// The two can differ at a node that the parser has made up.
#[test]
fn in_trees_with_errors_all_but_a_few_matches_are_tree_sitters() {
    let files = case_files();
    let mut rng = Rng::with_seed(0);
    let mut matches = 0;
    let mut strays = 0;
    for language in Language::all() {
        let queries: String = language.queries().map(|(_, text)| text).collect();
        let own = files.iter().filter(|(other, _)| other.name == language.name);
        let texts = Vec::from_iter(own.flat_map(|(_, text)| damaged(text, &mut rng)));
        let texts = Vec::from_iter(texts.iter().map(String::as_str));
        let comparison = compare(language, &queries, &texts);
        matches += comparison.amid_errors;
        strays += comparison.strays;
    }
    assert!(matches > 5000 && strays * 500 < matches, "{strays} of {matches} differ");
}

#[test]
fn forms_that_no_language_uses_match_as_in_tree_sitter() {
    let python = Language::by_id("python").unwrap();
    let text = "import a\nimport b\nx = f(a, b, 1, c)\ny = y\n";
    for pattern in [
        "(module (import_statement)+ @imports . (_) @next)",
        "(module (import_statement)* @imports (expression_statement) @statement)",
        "(argument_list (string)? @string . (integer) @number)",
        "((assignment left: (_) @left right: (_) @right) (#eq? @left @right))",
    ] {
        assert!(compare(python, pattern, &[text]).matches > 0, "{pattern}");
    }
}

#[test]
fn a_negated_field_holds_at_a_wildcard_root() {
    let python = Language::by_id("python").unwrap();
    let count = |text| compare(python, "(_ (integer) @number !right)", &[text]).matches;
    assert_eq!([count("f(1)\n"), count("x = 1\n")], [1, 0]);
}

#[test]
fn an_unknown_predicate_is_refused_at_its_place() {
    let grammar = Language::by_id("python").unwrap().grammar();
    let invalid = Patterns::new(&grammar, "((identifier) @name (#is? local))").err().unwrap();
    assert_eq!(invalid.offset, "((identifier) @name ".len());
}
