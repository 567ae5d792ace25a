//! Source trees as they really are, and a cloned one that is not to be trusted.

use crate::support::{Fixture, SHOP, has, text};

const FILES: &str = "?[path] := *file{path}";

#[test]
fn nested_repositories_are_indexed_but_a_worktree_is_a_root_of_its_own() {
    let project = Fixture::repository("--- a.py\ndef f(): pass\n");
    project.write("vendor/lib/b.py", "");
    project.git("init --quiet vendor/lib");
    project.write("module/.git", "gitdir: ../.git/modules/module\n");
    project.write("module/c.py", "");
    project.git("worktree add --quiet trees/topic");
    assert_eq!(project.ask(FILES), ["a.py", "module/c.py", "vendor/lib/b.py"]);
    let summary = text(&project.shell("cd trees/topic && codalog index --format=csv").stdout);
    assert!(summary.starts_with("files,parsed,") && summary.contains("\n1,0,"), "{summary}");
}

#[test]
fn without_git_dependencies_stay_out_and_the_config_has_the_last_word() {
    let project = Fixture::new(
        "--- a.py\n--- node_modules/b.js\n--- Cargo.toml\n--- target/c.rs\n--- env/pyvenv.cfg\n--- env/d.py\n\
         --- src/target/e.py\n--- made/f.py\n--- .tools/g.py\n",
    );
    assert_eq!(project.ask(FILES), ["Cargo.toml", "a.py", "made/f.py", "src/target/e.py"]);
    project.write(
        ".codalog/config.toml",
        "\u{feff}[index]\r\nexclude = ['made/', '*.toml']\r\ninclude = ['.tools']",
    );
    assert_eq!(project.ask(FILES), [".tools/g.py", "a.py", "src/target/e.py"]);
    project.write(".codalog/config.toml", "[index]\nexlude = []\n");
    has(&project.error(&["status"]), &["config.toml", "line 2", "exclude"]);
}

#[test]
fn an_empty_index_and_a_start_in_the_home_folder_are_explained() {
    let project = Fixture::repository("--- .gitignore\nwork/*\n--- work/a.py\n");
    let output = project.output(&["status", "-C", project.root().join("work").to_str().unwrap()]);
    has(&text(&output.stderr), &["no source files", "a.py", "by a folder above"]);
    has(&text(&project.shell("HOME=$PWD codalog status").stderr), &["is not a project"]);
}

#[test]
fn text_that_would_overwhelm_a_parser_is_skipped_or_bounded() {
    let project = Fixture::new("");
    project.write("bundle.js", "function f(){}".repeat(10_000));
    project.write("angles.cpp", format!("int x = {};", "a<".repeat(5000)));
    project.write("deep.json", "[\n".repeat(100_000));
    project.write(
        "deep.py",
        format!("def kept(): pass\nx = {}{}", "(\n".repeat(100_000), ")\n".repeat(100_000)),
    );
    project.write("long.py", format!("def {0}(): pass\n{0}()\n", "n".repeat(3000)));
    assert_eq!(
        project.ask("?[path, reason] := *skipped{path, reason}"),
        ["angles.cpp nested too deeply", "bundle.js minified", "deep.json nested too deeply"]
    );
    assert_eq!(
        project.ask("?[size] := *symbol{name, kind: 'function'}, size = length(name)"),
        ["4", "3000"]
    );
    has(&project.stdout(&["callers", &"n".repeat(3000)]), &["long.py:2"]);
    has(&project.stdout(&["status"]), &["python", "bundle.js", "minified", "deep.py", "resolved"]);
}

#[test]
fn a_bundle_is_skipped_though_a_regular_expression_hides_its_code_in_quotes() {
    let project = Fixture::new("");
    let line = "function a(b){return c(b)}".repeat(1000) + "\n";
    project.write("bundle.js", format!("var r=/`/;\n{}", line.repeat(5)));
    project.write("table.js", format!("var t=[{}];\n", "1234,".repeat(30_000)));
    assert_eq!(project.ask(r#"?[path] := *skipped{path, reason: "minified"}"#), ["bundle.js"]);
}

#[test]
fn text_that_would_overrun_a_scanner_is_skipped() {
    let project = Fixture::new("");
    let stairs = |line: &str| {
        String::from_iter((0..600).map(|depth| format!("{}{line}\n", " ".repeat(depth))))
    };
    let files = [
        ("a.yaml", "- ".repeat(300) + "x\n"),
        ("b.yaml", stairs("k:")),
        ("c.py", stairs("if 'x':")),
        ("d.rb", format!("x = <<{}\nx\n", "A".repeat(300))),
        ("e.md", ">".repeat(300) + " x\n"),
        ("f.java", format!("class A {{ int x = {} }}", "a < ".repeat(12_000))),
    ];
    files.iter().for_each(|(path, text)| project.write(path, text));
    assert_eq!(
        project.ask("?[path] := *skipped{path, reason: 'nested too deeply'}"),
        files.map(|(path, _)| path)
    );
}

#[cfg(unix)]
#[test]
fn rules_behind_links_are_followed_only_to_files_of_the_project_and_are_never_stale() {
    let project = Fixture::new(
        "--- a.py\n--- made/b.py\n--- odd/c.py\n--- .tox/d.py\n--- rules.txt\n*\n!*/\n!*.py\n",
    );
    assert!(
        project
            .shell("ln -s rules.txt .gitignore && ln -s /dev/zero odd/.gitignore")
            .status
            .success()
    );
    assert_eq!(
        [project.ask(FILES), project.ask("?[path] := *skipped{path}")],
        [&["a.py", "made/b.py"][..], &["odd"]]
    );
    project.write("rules.txt", "made\n");
    assert_eq!(project.ask(FILES), ["a.py"]);
    has(
        &text(&project.shell("ln -sf /dev/zero .gitignore && codalog status").stderr),
        &[".gitignore leads outside"],
    );
}

#[test]
fn a_change_in_a_submodule_has_an_impact() {
    let project = Fixture::new(
        "--- lib/a.py\ndef f(): pass\n--- main.py\nfrom lib.a import f\nf()\n--- .gitmodules\n",
    );
    for command in
        ["-C lib init --quiet", "-C lib add .", "-C lib commit --quiet --message=a", "init --quiet"]
    {
        project.git(command);
    }
    project.commit();
    project.write("lib/a.py", "def f(): return 1\n");
    has(&project.stdout(&["impact"]), &["lib/a.py:1 f [modified]", "main.py:2"]);
}

#[test]
fn legacy_bytes_in_comments_and_strings_cost_no_symbol_and_are_flagged() {
    let project = Fixture::new("--- clean.py\n# \u{fffd}\n");
    project.write("latin.py", b"# caf\xe9\nx = 'caf\xe9'\ndef after(): pass\n");
    // The second byte of this character is that of a backslash.
    project.write("sjis.c", b"char *s = \"\x95\x5c\"; // \x95\x5c\nvoid after() {}\n");
    let query = "?[file, line] := *file{path: file, has_invalid_bytes: true}, *symbol{file, name: 'after', line}";
    assert_eq!(project.ask(query), ["latin.py 3", "sjis.c 2"]);
    assert_eq!(project.ask("?[path] := *file{path, has_invalid_bytes: false}"), ["clean.py"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_pipe_and_a_name_that_is_not_utf8_are_listed_as_skipped() {
    let project = Fixture::new("--- a.py\n");
    assert!(project.shell(r"mkfifo pipe.py && touch $(printf 'caf\351.py')").status.success());
    assert_eq!(
        project.ask("?[path, reason] := *skipped{path, reason}"),
        ["caf\u{fffd}.py unreadable", "pipe.py unreadable"]
    );
}

#[cfg(unix)]
#[test]
fn a_cloned_repository_cannot_reach_outside_its_root_or_run_a_command() {
    let shop = Fixture::repository(SHOP);
    shop.write("../outside/secret.dl", "SECRET");
    shop.write("../outside/secret.py", "def SECRET(): pass\n");
    for (link, command) in [
        ("config.toml", "status"),
        ("queries", "queries"),
        ("queries/stolen.dl", "queries show stolen"),
        ("baseline.json", "check --update-baseline"),
        ("state", r#"tool start_session '{"intent":"MODIFY","query":"x"}'"#),
        ("filters.toml", r#"tool exec_command '{"command":"true"}'"#),
    ] {
        let target = if link.contains('.') { "outside/secret.dl" } else { "outside" };
        let script = format!(
            "rm -rf .codalog; mkdir -p $(dirname .codalog/{link}); ln -s $PWD/../{target} .codalog/{link}; codalog {command} 2>&1"
        );
        let said = text(&shop.shell(&script).stdout);
        assert!(
            ["outside the project", "symlink"].iter().any(|why| said.contains(why))
                && !said.contains("SECRET"),
            "{link}: {said}"
        );
    }
    assert_eq!(
        (
            shop.read("../outside/secret.dl"),
            shop.root().join("../outside").read_dir().unwrap().count()
        ),
        ("SECRET".to_owned(), 2)
    );
    shop.write(".codalog/config.toml", "[index]\ninclude = ['../outside']\n");
    has(&shop.error(&["status"]), &["outside the project"]);

    shop.write(".codalog/config.toml", "");
    shop.git("config core.fsmonitor touch${IFS}ran");
    shop.git("config filter.x=y.clean touch${IFS}ran");
    shop.write(".gitattributes", "*.py filter=x=y\n");
    assert!(shop.shell("touch -t 200101010000 .git/index && codalog impact").status.success());
    assert!(!shop.root().join("ran").exists());
}
