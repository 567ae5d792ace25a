//! Registering the server with each client, and the help that comes with the program.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::client::{Wire, said};
use crate::support::{Fixture, has, program, text};

const GOOSE: &str = "../settings/goose/config.yaml";

#[test]
fn init_keeps_what_is_there_changes_nothing_twice_and_can_be_undone() {
    for (client, path, original, added) in [
        (
            "claude",
            ".mcp.json",
            "{\n  \"mcpServers\": {\n    \"other\": { \"command\": \"x\" }\n  }\n}\n",
            "\"command\": \"codalog\"",
        ),
        (
            "cursor",
            ".cursor/mcp.json",
            "\u{feff}{\r\n  \"note\": 1\r\n}\r\n",
            "\"mcpServers\": {\r\n",
        ),
        (
            "vscode",
            ".vscode/mcp.json",
            "{\n  // ours\n  \"inputs\": [],\n}\n",
            "${workspaceFolder}",
        ),
        (
            "codex",
            ".codex/config.toml",
            "# ours\nmodel = 'm'\n\n[mcp_servers.other]\ncommand = 'x'\n",
            "[mcp_servers.codalog]",
        ),
        (
            "goose",
            GOOSE,
            "extensions:\n    other:\n        cmd: x\n# ours\nGOOSE_MODE: auto\n",
            "        cmd: x\n    codalog:\n",
        ),
        ("goose", GOOSE, "GOOSE_MODE: auto\n", "auto\nextensions:\n  codalog:\n"),
    ] {
        let project = Fixture::new("");
        project.write(path, original);
        let init = |more: &[&str]| {
            project.stdout(&[&["init", "--user", "--client", client], more].concat())
        };
        has(&init(&["--dry-run"]), &["would change", "\n+ ", "graph"]);
        assert_eq!(project.read(path), original);
        init(&[]);
        has(&project.read(path), &[added]);
        assert_eq!(init(&[]), "");
        init(&["--tools", "graph,structure"]);
        has(&project.read(path), &["graph,structure"]);
        assert_eq!([init(&[]), init(&["--tools", "graph,structure"])], ["", ""]);
        init(&["--remove"]);
        assert_eq!(project.read(path), original);
    }
}

#[test]
fn init_adds_the_hook_the_commands_and_a_check_and_removes_them_all() {
    let project = Fixture::new("--- a.py\ndef f(): pass\n");
    let everything = ["init", "--hook", "--commands", "--check"];
    assert_eq!(
        [project.stdout(&everything).lines().count(), project.stdout(&everything).len()],
        [5, 0]
    );
    let read = |path| serde_json::from_str::<Value>(&project.read(path)).unwrap();
    assert_eq!(
        read(".mcp.json")["mcpServers"]["codalog"]["args"],
        json!(["serve", "--tools", "graph,search,workflow"])
    );
    assert_eq!(
        read(".claude/settings.json")["hooks"]["PreToolUse"][0]["hooks"][0]["command"],
        "codalog hook"
    );
    has(&project.read(".claude/commands/code.md"), &["$ARGUMENTS"]);
    has(&project.stdout(&["check"]), &["a.py:1: f has no description"]);
    project.stdout(&["init", "--remove"]);
    assert_eq!(project.root().read_dir().unwrap().count(), 1);
}

#[test]
fn init_changes_only_the_tools_of_an_entry_that_is_there() {
    let project = Fixture::new("");
    for (before, after) in [
        (
            json!({ "command": "mise", "args": ["x", "codalog", "serve", "--tools", "edit", "-C", "api"] }),
            "search,workflow,edit\",\"-C\",\"api",
        ),
        (json!({ "command": "codalog", "args": ["serve"] }), "[\"serve\"]"),
        (json!({ "type": "http", "url": "u" }), "\"u\"}"),
    ] {
        project.write(".mcp.json", json!({ "mcpServers": { "codalog": before } }).to_string());
        project.stdout(&["init", "--commands"]);
        has(&project.read(".mcp.json").replace(' ', ""), &[after]);
    }
}

/// Each folder, link and file of the project and of the user's settings, with what it holds.
fn tree(project: &Fixture) -> BTreeMap<PathBuf, String> {
    let mut walk = ignore::WalkBuilder::new(project.root());
    walk.add(project.root().join("../settings")).standard_filters(false);
    let held = |path: &Path| match fs::read_link(path) {
        Ok(target) => format!("-> {}", target.display()),
        Err(_) => fs::read_to_string(path).unwrap_or_else(|_| "a folder".to_owned()),
    };
    walk.build().flatten().map(|entry| (entry.path().to_owned(), held(entry.path()))).collect()
}

/// For each client, settings that are hard to give back. The word `mine` is the user's to edit.
const ODD_SETTINGS: [(&str, &str, &str); 14] = [
    ("claude", ".mcp.json", ""),
    ("claude", ".mcp.json", "{}"),
    ("claude", ".mcp.json", "\u{feff}{\r\n\t\"x\": \"mine\",\r\n\t\"mcpServers\": {}\r\n}"),
    (
        "claude",
        ".mcp.json",
        "{\"mcpServers\":{\"codalog\":{\n \"command\":\"mine\",\n \"args\":[ \"serve\",\"--tools\",\"edit\" ]\n}}}",
    ),
    (
        "claude",
        ".claude/settings.json",
        "{\n  \"x\": \"mine\",\n  \"hooks\": {\n    \"PreToolUse\": []\n  }\n}\n",
    ),
    ("claude", "CLAUDE.md", "\u{feff}# mine\r\n\r\nNo line end"),
    ("claude", "CLAUDE.md", "mine\r\nmixed\n\n\n"),
    ("codex", "AGENTS.md", ""),
    ("codex", ".codex/config.toml", "model = 'mine'\r\n\r\n[mcp_servers.other]\r\ncommand = 'x'"),
    (
        "codex",
        ".codex/config.toml",
        "[mcp_servers.codalog]\ncommand = 'mine'\n# why\nargs  = [ 'serve' ] # so\ntool_timeout_sec = 5\n",
    ),
    ("cursor", ".cursor/rules/a.md", "mine"),
    ("goose", GOOSE, "mode: mine\nextensions: {}\n"),
    ("goose", GOOSE, "mode: mine\nlast: 1"),
    (
        "goose",
        GOOSE,
        "extensions:\n  codalog:\n    cmd: mine\n    args:\n      - serve\n    enabled: false\n",
    ),
];

#[test]
fn remove_gives_back_each_byte_and_keeps_the_edits_made_since() {
    for (client, path, original) in ODD_SETTINGS {
        for edited in ["mine", "changed"] {
            let project = Fixture::new("");
            let expected = original.replace("mine", edited);
            project.write(path, &expected);
            fs::create_dir_all(project.root().join(".claude/commands")).unwrap();
            let before = tree(&project);
            project.write(path, original);

            let init = |more: &[&str]| {
                project.stdout(&[&["init", "--user", "--client", client], more].concat())
            };
            assert_ne!(init(&["--instructions", "--tools", "graph"]), "");
            project.write(path, project.read(path).replace("mine", edited));
            init(if client == "claude" { &["--hook", "--commands"] } else { &["--commands"] });
            init(&["--remove"]);
            assert_eq!(tree(&project), before, "{client} {original:?}");
            assert_eq!(init(&["--remove"]), "");
        }
    }
}

#[test]
fn remove_keeps_what_the_user_has_added_to_files_that_init_made() {
    let project = Fixture::new("--- .codex/notes\n--- .claude/notes\n");
    project.stdout(&["init", "--instructions"]);
    project.edit(".mcp.json", "\"mcpServers\": {", "\"mcpServers\": {\n    \"other\": {},");
    project.write(
        ".codex/config.toml",
        format!("model = 'm'\n{}", project.read(".codex/config.toml")),
    );
    project.edit("AGENTS.md", "- `codalog explore", "- Mine.\n- `codalog explore");
    project.write("CLAUDE.md", project.read("CLAUDE.md") + "Mine.\n");
    project.stdout(&["init", "--remove"]);
    assert_eq!(
        [".mcp.json", ".codex/config.toml", "AGENTS.md", "CLAUDE.md"]
            .map(|path| project.read(path)),
        [
            "{\n  \"mcpServers\": {\n    \"other\": {}\n  }\n}\n",
            "model = 'm'\n",
            "- Mine.\n",
            "Mine.\n"
        ]
    );
}

#[test]
fn in_a_clone_remove_takes_out_what_has_the_form_that_init_writes() {
    let project = Fixture::new("--- AGENTS.md\nOurs.\n--- .codex/notes\n--- .claude/notes\n");
    let before = tree(&project);
    project.stdout(&["init", "--instructions", "--hook", "--commands", "--check"]);
    fs::remove_dir_all(project.data()).unwrap();
    project.stdout(&["init", "--remove"]);
    assert_eq!(tree(&project), before);
}

#[cfg(unix)]
#[test]
fn instructions_go_once_into_the_file_that_another_links_to_or_imports() {
    for setup in [
        "echo Ours. > AGENTS.md; ln -s AGENTS.md CLAUDE.md",
        "ln -s AGENTS.md CLAUDE.md",
        "echo Ours. > AGENTS.md; echo @AGENTS.md > CLAUDE.md",
    ] {
        let project = Fixture::new("");
        project.shell(setup);
        let before = tree(&project);
        project.stdout(&["init", "--instructions"]);
        assert_eq!(project.read("AGENTS.md").matches("codalog callers").count(), 1);
        let claude = project.root().join("CLAUDE.md");
        assert_eq!(tree(&project)[&claude], before[&claude]);
        assert_eq!(project.stdout(&["init", "--instructions", "CLAUDE.md"]), "");
        project.stdout(&["init", "--remove"]);
        assert_eq!(tree(&project), before);
    }
}

#[test]
fn remove_keeps_a_line_below_the_instructions_that_is_like_one_of_them() {
    let project = Fixture::new("");
    project.stdout(&["init", "--instructions", "AGENTS.md"]);
    let own = "## Questions about this code\nAsk Ann.\n";
    project.write("AGENTS.md", project.read("AGENTS.md") + own);
    project.stdout(&["init", "--remove"]);
    assert_eq!(project.read("AGENTS.md"), own);
}

#[test]
fn an_entry_starts_a_server_on_the_given_root_with_what_its_client_needs() {
    let project = Fixture::repository("--- api/a.py\ndef f(): pass\n--- b.py\ndef f(): pass\n");
    let api = project.root().join("api");
    let init =
        |more: &[&str]| project.output(&[&["init", "-C", api.to_str().unwrap()], more].concat());
    let in_claude = || {
        serde_json::from_str::<Value>(&project.read("api/.mcp.json")).unwrap()["mcpServers"]["codalog"].take()
    };
    init(&[]);
    has(&text(&init(&["--client", "codex"]).stderr), &["trust_level"]);
    let in_codex: Value = toml::from_str(&project.read("api/.codex/config.toml")).unwrap();
    let in_codex = &in_codex["mcp_servers"]["codalog"];
    for entry in [&in_claude(), in_codex] {
        let mut command = Command::new(program());
        command.envs(project.command(&[]).get_envs().filter_map(|(name, it)| Some((name, it?))));
        command.current_dir(project.root());
        command.args(entry["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()));
        let files = json!({ "query": "?[path] := *file{path, language: 'python'}" });
        assert_eq!(said(&Wire::greeted(command).call("datalog", files)), "path\na.py\n1 row\n");
    }
    assert_eq!(in_codex["tool_timeout_sec"], 300);
    has(&in_codex["env_vars"].to_string(), &["CODALOG_CACHE_DIR"]);
    assert_eq!(in_claude()["alwaysLoad"], true);
    init(&["--client", "claude", "--commands"]);
    assert_eq!(in_claude()["alwaysLoad"], Value::Null);
}

#[test]
fn init_refuses_a_file_that_it_cannot_parse_and_asks_before_leaving_the_project() {
    let project =
        Fixture::new("--- .claude/settings.json\n{ \"hooks\": \n--- .codex/config.toml\nmodel =\n");
    project.write(GOOSE, "a: [\n");
    has(
        &project.error(&["init", "--client=claude", "--hook"]),
        &["settings.json", "nothing has been changed"],
    );
    assert!(!project.root().join(".mcp.json").exists());
    has(&project.error(&["init", "--client=codex"]), &["config.toml"]);
    has(&project.error(&["init", "--client=goose"]), &["--user"]);
    has(&project.error(&["init", "--client=goose", "--user"]), &["not valid YAML"]);
}

#[test]
fn every_command_has_an_example_a_completion_and_a_man_page() {
    let project = Fixture::new("");
    let (help, completions) =
        (project.stdout(&["--help"]), project.stdout(&["completions", "bash"]));
    project.stdout(&["man", project.root().to_str().unwrap()]);
    let listed = help
        .split_once("Commands:\n")
        .unwrap()
        .1
        .lines()
        .map_while(|line| line.split_whitespace().next());
    let commands = Vec::from_iter(listed.filter(|command| *command != "help"));
    assert!(commands.len() > 15);
    for command in commands {
        has(&project.stdout(&[command, "--help"]), &["Example"]);
        has(&completions, &[command]);
        has(&project.read(&format!("codalog-{command}.1")), &[".SH SYNOPSIS"]);
    }
}

#[test]
fn colour_needs_a_terminal_and_gives_way_to_no_color() {
    let project = Fixture::new("");
    let is_coloured = |settings: &[(&str, &str)]| {
        text(
            &project
                .command(&["absent"])
                .env_remove("NO_COLOR")
                .envs(settings.to_vec())
                .output()
                .unwrap()
                .stderr,
        )
        .contains('\x1b')
    };
    let (forced, refused) = (("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1"));
    assert_eq!(
        [is_coloured(&[]), is_coloured(&[forced]), is_coloured(&[forced, refused])],
        [false, true, false]
    );
}
