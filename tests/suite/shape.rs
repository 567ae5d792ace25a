//! The code keeps the shape that `docs/architecture.md` describes, and the documented commands run.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use serde_json::json;

use crate::support::{Fixture, SHOP, text};

/// Each module imports only from those before it.
const LAYERS: &str = "error cancel memory settings logging web source lang extract resolve store engine index flow http reach query search journal analysis render agent mcp cli";
const HOMES: [(&str, &str); 4] =
    [("cozo", "engine"), ("heed", "store"), ("rmcp", "mcp"), ("clap", "cli")];

fn files(folder: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let paths = ignore::Walk::new(&folder).flatten().map(ignore::DirEntry::into_path);
    let paths = paths.filter(|path| path.extension().is_some_and(|own| own == extension));
    paths
        .map(|path| {
            (path.strip_prefix(&folder).unwrap().to_owned(), fs::read_to_string(&path).unwrap())
        })
        .collect()
}

#[test]
fn imports_run_one_way_and_each_library_has_one_home() {
    let layer = |name: &str| LAYERS.split(' ').position(|layer| layer == name);
    let (path, mut seen) = (Regex::new(r"\bcrate::(\w+|\{[\w, ]+\})").unwrap(), 0);
    for (file, source) in files("src", "rs") {
        let module = file.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        if ["lib", "main", "build", "fuzz"].contains(&module) {
            continue;
        }
        let own = layer(module).unwrap_or_else(|| panic!("{module} has no layer"));
        for used in path
            .captures_iter(&source)
            .flat_map(|found| found.get(1).unwrap().as_str().split(['{', '}', ',', ' ']))
        {
            assert!(layer(used) <= Some(own), "{} uses {used}", file.display());
            seen += 1;
        }
        for (library, home) in HOMES {
            assert!(
                module == home || !source.contains(&format!("{library}::")),
                "{} names {library}",
                file.display()
            );
        }
    }
    assert!(seen > 100);
}

/// The files of `src` that match, outside their comments and tests.
fn sources_matching(pattern: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let mut found = Vec::new();
    for (file, source) in files("src", "rs") {
        let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let mut lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
        if !file.ends_with("tests.rs") && lines.any(|line| pattern.is_match(line)) {
            found.push(file.to_str().unwrap().replace('\\', "/"));
        }
    }
    found.sort();
    found
}

#[test]
fn the_only_queries_that_run_are_saved_ones_and_a_users() {
    let mut parsers = sources_matching(r"\bQuery::parse\(");
    parsers.retain(|file| !file.starts_with("query/") && !file.starts_with("cli/"));
    assert_eq!(parsers, ["agent/graph.rs"], "a query of the program's own belongs in datalog/");
}

#[test]
fn the_faces_read_no_relation() {
    let mut readers = sources_matching(r"\.snapshot\(\)|\.(rows|ask_saved)(::<.*>)?\(\x22");
    assert!(readers.iter().any(|file| file.starts_with("analysis/")));
    readers.retain(|file| ["render/", "mcp/", "cli/"].iter().any(|face| file.starts_with(face)));
    assert_eq!(readers, [""; 0], "a question belongs in analysis/");
}

#[test]
fn no_query_of_a_project_changes_the_programs_own_answers() {
    let shop = Fixture::new(SHOP);
    let questions: [&[&str]; 3] = [
        &["explore", "save", "checkout"],
        &["impact", "save"],
        &["callers", "save", "--format", "dot"],
    ];
    let before = questions.map(|question| shop.stdout(question));
    for (file, _) in files("datalog", "dl") {
        let name = file.file_name().unwrap().display().to_string();
        if name != "callers.dl" {
            shop.write(&format!(".codalog/queries/{name}"), "?[x] := x = 1");
        }
    }
    assert_eq!(shop.rows(&["calls-at"]), ["1"]);
    assert_eq!(questions.map(|question| shop.stdout(question)), before);
}

#[test]
fn a_copy_of_a_built_in_query_gives_the_same_rows() {
    let shop = Fixture::new(SHOP);
    let questions: [&[&str]; 4] = [
        &["callers", "save"],
        &["affected-sites", "save"],
        &["tests-to-run", "save"],
        &["dead-code"],
    ];
    for question in questions {
        shop.write(".codalog/queries/copy.dl", shop.stdout(&["queries", "show", question[0]]));
        let rows = shop.rows(question);
        assert!(!rows.is_empty(), "{question:?}");
        assert_eq!(shop.rows(&[&["copy"], &question[1..]].concat()), rows);
    }
}

/// Each way to call `deliver` or the constructor: plainly, through a base, by a guess, and from a gap.
const CALLS: &str = "--- a.py
class Base:
    def deliver(self): pass
class Mail(Base):
    def __init__(self): pass
    def deliver(self): pass
class Other:
    def deliver(self): helper()
def helper(): pass
def top(): unknown(1, 2)
def known(mail: Mail, base: Base, other: Other):
    mail.deliver()
    base.deliver()
    other.deliver()
    return Mail()
def unknown(thing, more):
    thing.deliver(thing.deliver())
    more.deliver()
--- b.lisp
(deliver (Mail))
";

/// The number that stands before `words` in what a command says besides its rows.
fn count_in_notes(project: &Fixture, command: &[&str], words: &str) -> usize {
    let notes = text(&project.output(command).stderr);
    let found = Regex::new(&format!(r"(\d+) {words}")).unwrap().captures(&notes);
    found.unwrap_or_else(|| panic!("no count of `{words}` in: {notes}"))[1].parse().unwrap()
}

/// Rust reads these counts from the index, because they come with every answer.
#[test]
fn the_counts_under_an_answer_are_those_of_the_saved_queries() {
    let project = Fixture::new(CALLS);
    let pointer = Regex::new(r"(\d+) in `codalog (possible-[^`]+)`").unwrap();
    for (command, named) in [
        ("callers Mail.deliver", "possible-callers Mail.deliver"),
        ("callers Mail.__init__", "possible-callers __init__"),
        ("callees unknown", "possible-callees unknown"),
        ("blast-radius helper", "possible-callers helper depth=3"),
        ("blast-radius top depth=2", "possible-callees top depth=2"),
    ] {
        let notes = text(&project.output(&Vec::from_iter(command.split(' '))).stderr);
        let found = pointer.captures(&notes).unwrap_or_else(|| panic!("{command}: {notes}"));
        assert_eq!(&found[2], named);
        let listing = Vec::from_iter(named.split(' '));
        assert_eq!(found[1], project.rows(&listing).len().to_string(), "{command}");
        assert!(!pointer.is_match(&text(&project.output(&listing).stderr)));
    }
    let callers = ["callers", "Mail.deliver"];
    assert_eq!(count_in_notes(&project, &callers, "calls of it"), project.rows(&callers).len());
}

#[test]
fn the_hook_opens_no_index() {
    let project = Fixture::new("--- a.py\n");
    let start = r#"{"intent": "MODIFY", "query": "mend the login"}"#;
    project.stdout(&["tool", "start_session", start]);
    fs::remove_dir_all(project.cache()).ok();
    let event =
        json!({ "tool_name": "Edit", "tool_input": { "file_path": project.root().join("a.py") } });
    assert!(project.piped(&["hook"], &event.to_string()).contains("deny"));
    assert!(!project.cache().exists());
}

/// Each page's `sh` blocks run in turn on the project in `manual.txt`. Exit code 1 means findings.
#[cfg(unix)]
#[test]
fn the_documented_commands_run() {
    let mut count = 0;
    let pages = files("docs", "md").into_iter().filter(|(path, _)| path != Path::new("queries.md"));
    for (path, page) in
        pages.chain([("README.md".into(), include_str!("../../README.md").to_owned())])
    {
        let project = Fixture::repository(include_str!("manual.txt"));
        let blocks =
            page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
        for (info, content) in blocks {
            if let Some((_, file)) = info.split_once(' ') {
                project.write(file, format!("{content}\n"));
            }
            for command in content
                .replace("\\\n", "")
                .lines()
                .filter(|line| info == "sh" && line.starts_with("codalog "))
            {
                let output = project.shell(command);
                assert!(
                    matches!(output.status.code(), Some(0 | 1)),
                    "{}: {command}\n{}",
                    path.display(),
                    text(&output.stderr)
                );
                count += 1;
            }
        }
    }
    assert!(count > 20);
}
