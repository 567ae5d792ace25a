//! A syntax error costs at most the declaration that holds it.

use std::collections::BTreeSet;

use crate::support::Fixture;

/// A file of a language. It has some members, in each of which `NAME` and `BODY` are filled in.
struct Shape {
    extension: &'static str,
    before: &'static str,
    member: &'static str,
    after: &'static str,
}

const fn shape(
    extension: &'static str,
    before: &'static str,
    member: &'static str,
    after: &'static str,
) -> Shape {
    Shape { extension, before, member, after }
}

const SHAPES: [Shape; 14] = [
    shape("py", "class A:\n", "    def NAME(self):\n        BODY\n        hit()\n\n", ""),
    shape("py", "", "def NAME():\n    hit()\n    BODY\n\n", ""),
    shape("ts", "class A {\n", "  NAME() {\n    BODY\n    hit();\n  }\n", "}\n"),
    shape("js", "", "function NAME() {\n  hit();\n  BODY\n}\n", ""),
    shape("go", "package a\n", "func NAME() {\n\tBODY\n\thit()\n}\n", ""),
    shape("rs", "impl A {\n", "    fn NAME() {\n        BODY\n        hit();\n    }\n", "}\n"),
    shape("java", "class A {\n", "  void NAME() {\n    BODY\n    hit();\n  }\n", "}\n"),
    shape("kt", "class A {\n", "  fun NAME() {\n    BODY\n    hit()\n  }\n", "}\n"),
    shape("kt", "class A {\n", "  @Test\n  fun NAME() {\n    BODY\n    hit(\"z\")\n  }\n\n", "}\n"),
    shape("cs", "class A\n{\n", "  void NAME()\n  {\n    BODY\n    hit();\n  }\n", "}\n"),
    shape("cpp", "namespace n {\n", "void NAME() {\n  BODY\n  hit();\n}\n", "}\n"),
    shape("php", "<?php\nclass A {\n", "  function NAME() {\n    BODY\n    hit();\n  }\n", "}\n"),
    shape("swift", "class A {\n", "  func NAME() {\n    BODY\n    hit()\n  }\n", "}\n"),
    shape("rb", "class A\n", "  def NAME\n    BODY\n    hit()\n  end\n", "end\n"),
];

const ERRORS: [&str; 12] = [
    "x = = 1",
    "f(1,",
    "x = [1, 2",
    "f(1))",
    "if (x) {",
    "f() }",
    "x = \"1 open",
    "class",
    "when x is y if z -> => w",
    "<<<<<<< ours",
    "@@ ?? $$\"${a}\" ::",
    "else",
];

const MEMBERS: [&str; 5] = ["one", "two", "three", "four", "five"];
const BROKEN: [&str; 2] = ["two", "four"];

fn text(shape: &Shape, error: &str) -> String {
    let member = |name: &&str| {
        let body = if BROKEN.contains(name) { error } else { "" };
        shape.member.replace("NAME", name).replace("BODY", body)
    };
    [shape.before, &String::from_iter(MEMBERS.iter().map(member)), shape.after].concat()
}

#[test]
fn the_declarations_around_broken_ones_keep_their_names_and_calls() {
    let project = Fixture::new("");
    for (number, shape) in SHAPES.iter().enumerate() {
        for (case, error) in [""].iter().chain(&ERRORS).enumerate() {
            project.write(&format!("{number}/{case}/a.{}", shape.extension), text(shape, error));
        }
    }
    let found = BTreeSet::from_iter(project.ask(
        "?[file, qualified] := *call_site{name: 'hit', file, caller}, *symbol{id: caller, qualified}",
    ));
    let mut lost = Vec::new();
    for (number, shape) in SHAPES.iter().enumerate() {
        let clean = format!("{number}/0/a.{} ", shape.extension);
        let callers = Vec::from_iter(found.iter().filter_map(|row| row.strip_prefix(&clean)));
        assert_eq!(callers.len(), MEMBERS.len(), "{clean}");
        for (case, error) in (1..).zip(ERRORS) {
            let is_sound = |caller: &&&str| !BROKEN.iter().any(|name| caller.ends_with(name));
            for caller in callers.iter().filter(is_sound) {
                if !found.contains(&format!("{number}/{case}/a.{} {caller}", shape.extension)) {
                    lost.push(format!("{} with `{error}` loses {caller}", shape.extension));
                }
            }
        }
    }
    assert!(lost.is_empty(), "{}", lost.join("\n"));
}

#[test]
fn a_broken_last_statement_stays_within_its_function() {
    let project = Fixture::new(
        "--- a.py\ndef hit(): pass\ndef broken():\n    for x y z in hit():\n        hit(1)\ndef after(): pass\n",
    );
    assert_eq!(
        project.ask("?[line, end_line] := *symbol{name: 'broken', line, end_line}"),
        ["2 4"]
    );
    assert_eq!(
        project.ask("?[from] := *call_site{name: 'hit', caller}, *symbol{id: caller, name: from}"),
        ["broken"]
    );
}

#[test]
fn a_string_that_is_left_open_does_not_swallow_its_class() {
    let project = Fixture::new(
        "--- a.kt\nclass A {\n  fun one() {\n    val x = \"abc\n  }\n\n  fun two() { f(\"z\") }\n}\nfun main() {}\n",
    );
    assert_eq!(
        project.ask("?[qualified] := *symbol{qualified, name}, name in ['A', 'two', 'main']"),
        ["A", "A.two", "main"]
    );
}
