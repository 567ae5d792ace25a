//! Runs the cases in `tests/accuracy/cases`. The README beside them describes their notation.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use fastrand::Rng;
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
?[file, line, key, value] := *call_site{file, line, name, callee, certainty: "flow"}, place[callee, value], key = concat(name, " ~>")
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
    let call = r"(?<key>[^\s,]+ (?:=>|<=|~>)) (?<value>@\w+|(?:none|external|module)\b)";
    let reference = r"(?:type|read|write|pattern|raise|catch|string) [^\s,]+";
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

    fn is_flow(&self) -> bool {
        self.key.ends_with("~>")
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
    // A case is about the edges of value flow, or else about all the others.
    let is_of_flow = claims.keys().any(Subject::is_flow);
    let edges =
        stated.keys().filter(|subject| subject.is_edge() && subject.is_flow() == is_of_flow);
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

fn cases_of(language: &str) -> String {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/accuracy/cases/{language}.txt"));
    std::fs::read_to_string(path).unwrap()
}

fn check(language: &str) {
    let text = cases_of(language);
    let cases = sections("===", &text);
    assert!(!cases.is_empty());
    let report = |(title, case): &(&str, String)| {
        faults(case).iter().map(|fault| format!("{title}\n    {fault}\n")).collect::<String>()
    };
    let report: String = cases.par_iter().map(report).collect();
    assert!(report.is_empty(), "\n{report}");
}

/// These cases need their folders at the top of the root, so they are not among the languages'.
#[test]
fn libraries() {
    check("libraries");
}

const BROKEN_FILES: &str = r#"?[file] := *gap{file, reason: "syntax error"}"#;
/// The rest must be compared, or the test would say little.
const MAX_BROKEN_PERCENT: usize = 5;

/// What starts a comment that ends with its line.
fn comment_sign(file: &str) -> Option<&'static str> {
    match file.rsplit_once('.')?.1 {
        "py" | "pyi" | "rb" | "sh" => Some("#"),
        "f90" | "F90" => Some("!"),
        "c" | "h" | "cc" | "cpp" | "hpp" | "cs" | "go" | "java" | "kt" | "php" | "rs" | "swift" => {
            Some("//")
        }
        "js" | "cjs" | "mjs" | "jsx" | "ts" | "tsx" => Some("//"),
        _ => None,
    }
}

/// Breaks a line at some of the places within brackets, up to what may start a string or a comment.
fn broken<'a>(line: &'a str, rng: &mut Rng) -> Vec<&'a str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut depth = 0_u32;
    for (at, sign) in line.char_indices().take_while(|&(_, sign)| !"'\"`#/%".contains(sign)) {
        match sign {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > 0 && "([{,".contains(sign) && rng.bool() {
            pieces.push(&line[start..=at]);
            start = at + 1;
        }
    }
    pieces.push(&line[start..]);
    pieces
}

fn without_expectations<'a>(line: &'a str, sign: &str) -> &'a str {
    let expects = |comment: &str| ["@", "=>", "->", "<="].iter().any(|it| comment.contains(it));
    match line.rsplit_once(&format!(" {sign} ")) {
        Some((code, comment)) if expects(comment) => code,
        _ => line,
    }
}

/// A file's code without its expectations, and the same with comments where the first has none.
fn plain_and_commented(file: &str, content: &str, rng: &mut Rng) -> [String; 2] {
    let lines = content.lines().filter(|line| !line.starts_with(NOTE));
    let Some(sign) = comment_sign(file) else {
        let text = String::from_iter(lines.flat_map(|line| [line, "\n"]));
        return [text.clone(), text];
    };
    let brackets_join_lines = sign != "!" && !file.ends_with(".sh");
    let mut plain = String::new();
    let mut commented = String::new();
    for line in lines.map(|line| without_expectations(line, sign)) {
        // To the preprocessor, Fortran's `!` starts no comment.
        let is_directive = sign == "!" && line.starts_with('#');
        if line.ends_with('\\') || line.starts_with("//go:") || is_directive {
            plain.extend([line, "\n"]);
            commented.extend([line, "\n"]);
            continue;
        }
        let pieces = if brackets_join_lines { broken(line, rng) } else { vec![line] };
        for (position, piece) in pieces.into_iter().enumerate() {
            let indent = if position == 0 { "" } else { "                " };
            plain += &format!("{indent}{piece}\n\n");
            commented += &format!("{indent}{piece} {sign} a remark\n{sign} and another\n");
        }
    }
    [plain, commented]
}

/// Each case has a folder.
fn case_of(file: &str) -> &str {
    file.split_once('/').unwrap().0
}

/// `CODALOG_COMMENTS_SEED` breaks the lines elsewhere.
#[test]
fn comments_change_no_edge_and_no_definition() {
    let seed = std::env::var("CODALOG_COMMENTS_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut rng = Rng::with_seed(seed);
    let projects = [Fixture::new(""), Fixture::new("")];
    for language in LANGUAGES {
        for (number, (_, case)) in sections("===", &cases_of(language)).iter().enumerate() {
            for (file, content) in sections("---", case) {
                let texts = plain_and_commented(file, &content, &mut rng);
                for (project, text) in projects.iter().zip(texts) {
                    project.write(&format!("{language}{number}/{file}"), text);
                }
            }
        }
    }
    let (plain, commented) = rayon::join(|| stated(&projects[0]), || stated(&projects[1]));
    assert!(plain.len() > 3000, "only {} claims", plain.len());
    // A line break or a comment can undo the disguise of what a grammar lacks. That is a gap.
    let broken_files = projects.iter().flat_map(|project| project.ask(BROKEN_FILES));
    let broken_files = BTreeSet::from_iter(broken_files);
    let files = projects[0].ask("?[path] := *file{path}").len();
    assert!(100 * broken_files.len() <= MAX_BROKEN_PERCENT * files, "{broken_files:?}");
    let broken_cases = BTreeSet::from_iter(broken_files.iter().map(|file| case_of(file)));

    let mut report = String::new();
    let subjects = BTreeSet::from_iter(plain.keys().chain(commented.keys()));
    for subject in subjects.into_iter().filter(|it| !broken_cases.contains(case_of(&it.file))) {
        let Subject { file, line, key } = subject;
        let [before, after] = [&plain, &commented].map(|claims| claims.get(subject));
        if before != after && !matches!(&**key, "doc ->" | "signature ->") {
            let text = projects[0].read(file);
            let code = text.lines().nth(*line as usize - 1).unwrap_or_default().trim();
            report += &format!("{file}:{line}: {key} {before:?} became {after:?} | {code}\n");
        }
    }
    assert!(report.is_empty(), "\n{report}");
}

macro_rules! cases {
    ($($language:ident)*) => {
        const LANGUAGES: &[&str] = &[$(stringify!($language)),*];
        $(
            #[test]
            fn $language() {
                check(stringify!($language));
            }
        )*
    };
}

cases!(angular astro bash c cpp csharp data flow fortran go implicit java javascript kotlin modules nuxt php python ruby rust svelte swift tsx typescript vue xaml);
