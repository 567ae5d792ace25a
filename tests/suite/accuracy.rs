//! Runs the cases in `tests/accuracy/cases`. The README beside them describes their notation.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;

use crate::support::{Fixture, sections};

/// Everything that a case can expect: the file and line, what is said, and of what.
const CLAIMS: &str = r#"
place[id, at] := *symbol{id, file, line, qualified},
    at = if(qualified == "<module>", "module", concat(file, ":", to_string(line)))
?[file, line, key, value] := *call{file, line, name, callee}, place[callee, value], key = concat(name, " =>")
?[file, line, key, value] := *call_site{file, line, name, certainty: "external"}, key = concat(name, " =>"), value = "external"
?[file, line, key, value] := *call_site{file, line, name, caller}, place[caller, value], key = concat(name, " <=")
?[file, line, key, value] := *reference{file, line, name, kind, target}, place[target, value], key = concat(kind, " ", name, " ->")
?[file, line, key, value] := *import{file, line, target_file}, key = "import ->", value = target_file ~ "external"
?[file, line, key, value] := *extends{sub, base}, *symbol{id: sub, file, line}, place[base, value], key = "extends ->"
?[file, line, key, value] := *overrides{method, base}, *symbol{id: method, file, line}, place[base, value], key = "overrides ->"
?[file, line, key, value] := *symbol{file, line, kind, qualified}, qualified != "<module>", key = "defines ->", value = concat(kind, " ", qualified)
?[file, line, key, value] := *symbol{file, line, doc: value}, value != "", key = "doc ->"
?[file, line, key, value] := *symbol{file, line, signature: value}, value != "", key = "signature ->"
"#;

static LABEL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:#|//|!|/\*|\^\^\^) (@\w+)").unwrap());

/// A call's value is never quoted, so that code such as `Name => "text"` expects nothing.
static EXPECTATIONS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    let call = r"(?<key>[^\s,]+ (?:=>|<=)) (?<value>@\w+|(?:none|external|module)\b)";
    let reference = r"(?:type|read|write|pattern|catch|string) [^\s,]+";
    let key = format!("(?:import|extends|overrides|defines|doc|signature|{reference}) ->");
    let other = format!(r#"(?<key>{key}) (?<value>@\w+|(?:none|external|module)\b|"[^"]*")"#);
    [call, &other]
        .map(|claim| Regex::new(&format!("(?:(?<mark>wrongly|missing) )?{claim}")).unwrap())
});

/// A line that starts with this is no part of the file, and speaks of the line above it.
const NOTE: &str = "^^^";
const EXTERNAL: &str = "external";

/// What a claim is about.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Subject {
    file: String,
    line: u64,
    /// Such as `save =>`.
    key: String,
}

impl Subject {
    /// Every edge must be expected. What only describes a line is checked where a case asks.
    fn is_edge(&self) -> bool {
        let describes = matches!(&*self.key, "defines ->" | "doc ->" | "signature ->");
        !describes && !self.key.ends_with("<=")
    }
}

type Claims = BTreeMap<Subject, BTreeSet<String>>;

#[derive(Default)]
struct Expected {
    /// What the index is to state, rightly or not.
    claims: Claims,
    /// The subjects of which it is known to be wrong.
    known_faults: BTreeSet<Subject>,
}

/// A line of a case. A note has the number of the line that it speaks of.
struct Line<'a> {
    file: &'a str,
    number: u64,
    text: &'a str,
}

fn write_files<'a>(files: &'a [(&str, String)], fixture: &Fixture) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    for (file, content) in files {
        let mut source = String::new();
        let mut number = 0;
        for text in content.lines() {
            if !text.starts_with(NOTE) {
                source.extend([text, "\n"]);
                number += 1;
            }
            lines.push(Line { file, number, text });
        }
        fixture.write(file, source);
    }
    lines
}

/// For each `@label`, its `file:line`.
fn labels(lines: &[Line]) -> BTreeMap<String, String> {
    let mut labels = BTreeMap::new();
    for Line { file, number, text } in lines {
        for found in LABEL.captures_iter(text) {
            labels.insert(found[1].to_owned(), format!("{file}:{number}"));
        }
    }
    labels
}

fn expectations(lines: &[Line]) -> Expected {
    let labels = labels(lines);
    let mut expected = Expected::default();
    for line in lines {
        for found in EXPECTATIONS.iter().flat_map(|pattern| pattern.captures_iter(line.text)) {
            let subject = || Subject {
                file: line.file.to_owned(),
                line: line.number,
                key: found["key"].to_owned(),
            };
            let values = expected.claims.entry(subject()).or_default();
            let mark = found.name("mark").map(|mark| mark.as_str());
            if mark.is_some() {
                expected.known_faults.insert(subject());
            }
            let value = match &found["value"] {
                "none" => continue,
                label if label.starts_with('@') => labels.get(label).expect(label).clone(),
                text => text.trim_matches('"').replace("\\n", "\n"),
            };
            if mark != Some("missing") {
                values.insert(value);
            }
        }
    }
    expected
}

fn stated(fixture: &Fixture) -> Claims {
    let mut claims = Claims::new();
    for row in fixture.json(&["query", CLAIMS]) {
        let text = |column: &str| row[column].as_str().unwrap().to_owned();
        let subject =
            Subject { file: text("file"), line: row["line"].as_u64().unwrap(), key: text("key") };
        claims.entry(subject).or_default().insert(text("value"));
    }
    claims
}

fn faults(case: &str) -> Vec<String> {
    let fixture = Fixture::new("");
    let files = sections("---", case);
    let Expected { claims, known_faults } = expectations(&write_files(&files, &fixture));
    if claims.values().all(BTreeSet::is_empty) {
        return vec!["it expects nothing, so an empty index would pass".to_owned()];
    }
    let stated = stated(&fixture);
    let edges = stated.keys().filter(|subject| subject.is_edge());
    let mut faults = Vec::new();
    for subject in BTreeSet::from_iter(claims.keys().chain(edges)) {
        let wanted = claims.get(subject).cloned().unwrap_or_default();
        let mut got = stated.get(subject).cloned().unwrap_or_default();
        // To know that something is a library's is no edge.
        if wanted.is_empty() {
            got.remove(EXTERNAL);
        }
        if got != wanted {
            let Subject { file, line, key } = subject;
            let hint = if known_faults.contains(subject) {
                "; if it is mended, drop its mark"
            } else {
                ""
            };
            faults.push(format!("{file}:{line}: {key} {wanted:?} was expected, not {got:?}{hint}"));
        }
    }
    faults
}

fn check(language: &str) {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/accuracy/cases/{language}.txt"));
    let text = std::fs::read_to_string(path).unwrap();
    let cases = sections("===", &text);
    assert!(!cases.is_empty());
    let report = |(title, case): &(&str, String)| {
        faults(case).iter().map(|fault| format!("{title}\n    {fault}\n")).collect::<String>()
    };
    let report: String = cases.par_iter().map(report).collect();
    assert!(report.is_empty(), "\n{report}");
}

macro_rules! cases {
    ($($language:ident)*) => {$(
        #[test]
        fn $language() {
            check(stringify!($language));
        }
    )*};
}

cases!(astro bash c cpp csharp data fortran go java javascript kotlin modules php python ruby rust swift tsx typescript);
