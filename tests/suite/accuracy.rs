//! Runs the cases in `tests/accuracy/cases`. The README beside them describes their notation.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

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

const LABEL: &str = r"(?:#|//|!|/\*|\^\^\^) @(\w+)";
const CALL: &str = r"([\w$]+ (?:=>|<=)) (@\w+|(?:none|external|module)\b)";
const OTHER: &str = r#"((?:import|extends|overrides|defines|doc|signature|(?:type|read|write) [\w$]+) ->) (@\w+|none\b|external\b|"[^"]*")"#;

/// A line that starts with this is no part of the file, and speaks of the line above it.
const NOTE: &str = "^^^";

type Claims = BTreeMap<(String, u64, String), BTreeSet<String>>;

/// Writes the files of a case, and gives what it expects.
fn set_up(case: &str, fixture: &Fixture) -> Claims {
    let mut lines = Vec::new();
    let files = sections("---", case);
    for (path, text) in &files {
        let mut source = String::new();
        let mut number = 0;
        for line in text.lines() {
            if !line.starts_with(NOTE) {
                source.extend([line, "\n"]);
                number += 1;
            }
            lines.push((*path, number, line));
        }
        fixture.write(path, source);
    }
    let [label, call, other] = [LABEL, CALL, OTHER].map(|pattern| Regex::new(pattern).unwrap());
    let mut labels = BTreeMap::new();
    for &(path, number, line) in &lines {
        labels.extend(
            label
                .captures_iter(line)
                .map(|found| (format!("@{}", &found[1]), format!("{path}:{number}"))),
        );
    }
    let mut expected = Claims::new();
    for (path, number, line) in lines {
        for found in call.captures_iter(line).chain(other.captures_iter(line)) {
            let values =
                expected.entry((path.to_owned(), number, found[1].to_owned())).or_default();
            values.extend(match &found[2] {
                "none" => None,
                label if label.starts_with('@') => Some(labels.get(label).expect(label).clone()),
                text => Some(text.trim_matches('"').replace("\\n", "\n")),
            });
        }
    }
    expected
}

fn faults(case: &str) -> Vec<String> {
    let fixture = Fixture::new("");
    let expected = set_up(case, &fixture);
    if expected.values().all(BTreeSet::is_empty) {
        return vec!["it expects nothing, so an empty index would pass".to_owned()];
    }
    let mut found = Claims::new();
    for row in fixture.json(&["query", CLAIMS]) {
        let text = |column: &str| row[column].as_str().unwrap().to_owned();
        found
            .entry((text("file"), row["line"].as_u64().unwrap(), text("key")))
            .or_default()
            .insert(text("value"));
    }
    let fault = |(claim, wanted): ((String, u64, String), BTreeSet<String>)| {
        let mut got = found.remove(&claim).unwrap_or_default();
        got.retain(|value| value != "external" || !wanted.is_empty());
        let (path, line, key) = claim;
        (got != wanted)
            .then(|| format!("{path}:{line}: {key} {wanted:?} was expected, not {got:?}"))
    };
    expected.into_iter().filter_map(fault).collect()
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
